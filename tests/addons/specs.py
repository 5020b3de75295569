"""The catalogue's entries, and upstream's manifests for them, which are kept beside the project and never in it."""

import contextlib
import fcntl
import functools
import hashlib
import lzma
from collections.abc import Iterator
from typing import Any

import pytest
import yaml

from support.lab import LAB_HOME, ROOT
from support.published import published

SPECS = ROOT.parent / "shared/specs"


@functools.cache
def catalogue() -> dict[str, dict[str, Any]]:
    return {file.parent.name: yaml.safe_load(file.read_text()) for file in sorted(ROOT.glob("addons/*/addon.yaml"))}


def pins(name: str) -> dict[str, str]:
    """The checksum of each manifest that the entry may fetch, by URL."""
    return {each["url"]: each["sha256"] for each in catalogue()[name].get("manifests", []) if "url" in each}


@functools.cache
def _by_checksum() -> dict[str, bytes]:
    files = (file for pattern in ("*.yaml", "*.yml", "*.yaml.xz") for file in SPECS.rglob(pattern))
    contents = (lzma.decompress(file.read_bytes()) if file.suffix == ".xz" else file.read_bytes() for file in files)
    return {hashlib.sha256(content).hexdigest(): content for content in contents}


def manifests(name: str) -> dict[str, bytes]:
    """By URL. Skips the test if the specs lack the entry's release, and fails it if they have that under other sums."""
    if not SPECS.is_dir():
        pytest.skip(f"{SPECS} is not there")
    held, sources = _by_checksum(), (SPECS / "SOURCES.md").read_text()
    for url in (url for url, checksum in pins(name).items() if checksum not in held):
        commit = url.split("/")[5]
        assert f"`{commit}`" not in sources, f"No file in the specs has the checksum that {name} pins for {url}."
        pytest.skip(f"{SPECS} lacks the manifests of {name}")
    return {url: held[checksum] for url, checksum in pins(name).items()}


@contextlib.contextmanager
def served(*names: str) -> Iterator[None]:
    """The lab's mirror serves these entries' manifests. Tests take turns, since one's end withdraws the files."""
    files = {url: content for name in names for url, content in manifests(name).items()}
    with (LAB_HOME / "specs.lock").open("w") as lock, contextlib.ExitStack() as stack:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for url, content in files.items():
            stack.enter_context(published(url, content))
        yield
