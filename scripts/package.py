"""Build a .deb with both programs, and the syncer's image, in target/release/bundle/."""

import platform
import shutil
import tempfile
from pathlib import Path

from scripts.build import build_programs
from scripts.setup import Needs, prepare
from scripts.shell import TARGET, options, run, say

BUNDLES = TARGET / "release/bundle"
LARGEST_DEB_BYTES = 25_000_000
ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def recompress(deb: Path) -> None:
    """Tauri can only gzip a .deb, and xz saves over a third. Its largest window finds what the two programs share."""
    with tempfile.TemporaryDirectory() as folder:
        run("dpkg-deb", "--raw-extract", deb, f"{folder}/files", quiet=True)
        run("dpkg-deb", "--root-owner-group", "-Zxz", "-z9", "--build", f"{folder}/files", deb, quiet=True)


def write_syncer_image() -> None:
    """For registries, and for computers that are not Linux. The .deb has none: its `slipway` packs itself."""
    architecture = ARCHITECTURES.get(platform.machine(), platform.machine())
    run(TARGET / "release/slipway", "sync", "--write-image", BUNDLES / f"slipway-syncer-{architecture}.tar")


def package(bundles: str) -> None:
    build_programs(release=True)
    shutil.rmtree(BUNDLES, ignore_errors=True)
    run("npx", "--no", "--", "tauri", "bundle", "--ci", "--bundles", bundles)
    for deb in BUNDLES.glob("deb/*.deb"):
        recompress(deb)
        size = deb.stat().st_size
        say(f"{deb} is {size / 1e6:.1f} MB")
        if size >= LARGEST_DEB_BYTES:
            raise SystemExit(f"x: the package must stay under {LARGEST_DEB_BYTES / 1e6:g} MB.")
    write_syncer_image()


def main(arguments: list[str]) -> None:
    parser = options("package", __doc__)
    parser.add_argument("--bundles", default="deb", help="any of deb, rpm and appimage, joined by commas")
    bundles = parser.parse_args(arguments).bundles
    prepare(Needs.BUILD)
    package(bundles)
