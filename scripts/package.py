"""Build a .deb with both programs, in target/release/bundle/."""

import shutil

from scripts.build import build_programs
from scripts.setup import Needs, prepare
from scripts.shell import TARGET, options, run, say

BUNDLES = TARGET / "release/bundle"
LARGEST_DEB_BYTES = 25_000_000


def package(bundles: str) -> None:
    build_programs(release=True)
    shutil.rmtree(BUNDLES, ignore_errors=True)
    run("npx", "--no", "--", "tauri", "bundle", "--ci", "--bundles", bundles)
    for deb in BUNDLES.glob("deb/*.deb"):
        size = deb.stat().st_size
        say(f"{deb} is {size / 1e6:.1f} MB")
        if size >= LARGEST_DEB_BYTES:
            raise SystemExit(f"x: the package must stay under {LARGEST_DEB_BYTES / 1e6:g} MB.")


def main(arguments: list[str]) -> None:
    parser = options("package", __doc__)
    parser.add_argument("--bundles", default="deb", help="any of deb, rpm and appimage, joined by commas")
    bundles = parser.parse_args(arguments).bundles
    prepare(Needs.BUILD)
    package(bundles)
