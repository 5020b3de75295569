"""Run the formatters' checks and the linters: Rust, TypeScript, Python and shell."""

from scripts.build import build_ui
from scripts.setup import Needs, prepare
from scripts.shell import ROOT, VENV, cargo, options, run

OWN_SHELL_SCRIPTS = ("x", ".ci/run", "tests/lab/baseline", "tests/lab/boot.sh", "tests/lab/check")


def lint() -> None:
    """The quick ones go first."""
    cargo("fmt", "--all", "--check")
    run(VENV / "bin/ruff", "format", "--check")
    run(VENV / "bin/ruff", "check")
    run("shellcheck", *OWN_SHELL_SCRIPTS)
    run("shellcheck", "--shell=bash", *sorted((ROOT / "src-tauri").rglob("*.sh")))
    run("npm", "run", "lint")
    run("npm", "run", "check")
    build_ui()
    cargo("clippy", "--workspace", "--all-targets", "--locked", "--", "-D", "warnings")


def main(arguments: list[str]) -> None:
    options("lint", __doc__).parse_args(arguments)
    prepare(Needs.BUILD | Needs.LINTERS)
    lint()
