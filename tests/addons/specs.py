"""The catalogue's entries, and upstream's manifests and charts, which are kept beside the project and never in it."""

import contextlib
import fcntl
import functools
import hashlib
import json
import lzma
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
import yaml

from support.lab import LAB_HOME, ROOT
from support.published import published

SPECS = ROOT.parent / "shared/specs"
VARIABLE = "SLIPWAY_ADDON_SOURCES"
# It holds `charts/ADDON`, and anywhere else in it the manifests that the specs lack.
SOURCES = Path(os.environ[VARIABLE]).resolve() if os.environ.get(VARIABLE) else None


@functools.cache
def catalogue() -> dict[str, dict[str, Any]]:
    return {file.parent.name: yaml.safe_load(file.read_text()) for file in sorted(ROOT.glob("addons/*/addon.yaml"))}


def pins(name: str) -> dict[str, str]:
    """The checksum of each manifest that the entry may fetch, by URL."""
    return {each["url"]: each["sha256"] for each in catalogue()[name].get("manifests", []) if "url" in each}


@functools.cache
def _by_checksum() -> dict[str, bytes]:
    folders, patterns = filter(None, (SPECS, SOURCES)), ("*.yaml", "*.yml", "*.yaml.xz")
    files = (file for folder in folders for pattern in patterns for file in folder.rglob(pattern))
    contents = (lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes() for file in files)
    return {hashlib.sha256(content).hexdigest(): content for content in contents}


def manifests(name: str) -> dict[str, bytes]:
    """By URL. Skips the test if one is not at hand, and fails it if the specs have that release under other sums."""
    held, listed = _by_checksum(), (SPECS / "SOURCES.md").read_text() if SPECS.is_dir() else ""
    for url in (url for url, checksum in pins(name).items() if checksum not in held):
        commit = url.split("/")[5]
        assert f"`{commit}`" not in listed, f"No file in the specs has the checksum that {name} pins for {url}."
        pytest.skip(f"Neither {SPECS} nor ${VARIABLE} has {url}")
    return {url: held[checksum] for url, checksum in pins(name).items()}


def chart(name: str) -> Path:
    """Skips the test if it is not at hand."""
    if not SOURCES or not (SOURCES / "charts" / name / "Chart.yaml").is_file():
        pytest.skip(f"${VARIABLE} names no folder with charts/{name}")
    return SOURCES / "charts" / name


def chart_version(name: str) -> str:
    return str(next(yaml.safe_load_all((chart(name) / "Chart.yaml").read_text()))["version"])


def require_pinned_chart(name: str) -> None:
    found, pinned = chart_version(name), catalogue()[name]["version"]
    if found.removeprefix("v") != pinned.removeprefix("v"):
        pytest.skip(f"${VARIABLE} has {name} {found}, and the catalogue pins {pinned}")


def with_charts_at_hand(folder: Path, *names: str) -> Path:
    """A catalogue of these entries, in which only the chart's source and its version are those at hand."""
    for name in names:
        shutil.copytree(ROOT / "addons" / name, folder / name)
        shutil.copytree(chart(name), folder / name / "chart")
        entry = catalogue()[name] | {"chart": {"folder": "chart"}, "version": chart_version(name)}
        (folder / name / "addon.yaml").write_text(json.dumps(entry))
    return folder


@contextlib.contextmanager
def served(*names: str) -> Iterator[None]:
    """The lab's mirror serves these entries' manifests. Tests take turns, since one's end withdraws the files."""
    files = {url: content for name in names for url, content in manifests(name).items()}
    with (LAB_HOME / "specs.lock").open("w") as lock, contextlib.ExitStack() as stack:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for url, content in files.items():
            stack.enter_context(published(url, content))
        yield
