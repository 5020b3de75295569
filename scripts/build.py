"""Build `slipway` and `slipway-desktop` in target/release/."""

from pathlib import Path

from scripts.setup import Needs, prepare
from scripts.shell import ROOT, TARGET, cargo, is_newer, options, run, say


def build_ui() -> None:
    """The window's program embeds ui/dist, so a needless build here would compile that program again."""
    dist = ROOT / "ui/dist"
    tops = [path for path in dist.parent.iterdir() if path.name not in ("dist", "node_modules")]
    sources = [*tops, *(path for top in tops for path in top.rglob("*")), ROOT / "package-lock.json"]
    if not is_newer(dist / "index.html", *sources):
        run("npm", "run", "build")


def build_programs(*, release: bool) -> Path:
    """Returns the folder that holds both. Always the whole workspace: a part would build its own dependencies."""
    build_ui()
    cargo("build", "--workspace", "--locked", *(["--release"] if release else []))
    return TARGET / ("release" if release else "debug")


def main(arguments: list[str]) -> None:
    options("build", __doc__).parse_args(arguments)
    prepare(Needs.BUILD)
    say(f"slipway and slipway-desktop are in {build_programs(release=True)}")
