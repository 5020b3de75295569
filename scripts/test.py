"""Run the linters and the tests; with --all, the slow ones too.

Further arguments go to pytest, and then only the end-to-end tests that they choose are run, slow or not.
"""

import json
import shlex
import tempfile
from pathlib import Path

from scripts.build import build_ui
from scripts.lint import lint
from scripts.package import package
from scripts.setup import Needs, prepare
from scripts.shell import PYTHON, ROOT, TARGET, as_root, cargo, in_lab, is_newer, options, run

# A file's tests share a cluster, and keep their order.
SIDE_BY_SIDE = ["--dist=loadfile", "--no-loadscope-reorder"]
# Much of a slow scenario is waiting, so it takes three to fill two cores.
ALL, QUICK = ["--numprocesses=3"], ["--numprocesses=2", "-m", "not slow"]


def build_everything() -> list[list[str]]:
    """Both programs and the Rust tests, since cargo cannot download inside the lab. Returns a command for each test."""
    build_ui()
    with tempfile.TemporaryFile("w+") as report:
        flags = ["--workspace", "--all-targets", "--locked", "--message-format=json-render-diagnostics"]
        cargo("build", *flags, stdout=report)
        report.seek(0)
        built = [json.loads(line) for line in report]
    tests = [each for each in built if each.get("executable") and each["profile"]["test"] and each["target"]["test"]]
    return sorted(as_cargo_would(each["executable"], Path(each["manifest_path"]).parent) for each in tests)


def as_cargo_would(test: str, crate: Path) -> list[str]:
    """The tests that are marked `ignore` are those that need the lab."""
    settings = [f"CARGO_MANIFEST_DIR={crate}", f"INSTA_WORKSPACE_ROOT={ROOT}", "INSTA_UPDATE=no"]
    return ["env", f"--chdir={crate}", *settings, test, "--include-ignored", "--test-threads=4"]


def build_what_users_install() -> None:
    """For tests/cluster/test_installed.py. `cargo install --git` takes the last commit, not the work tree."""
    package("deb")
    places = ["--root", TARGET / "installed", "--target-dir", TARGET / "install"]
    cargo("install", "--git", ROOT.as_uri(), "slipway", "--locked", *places)


def main(arguments: list[str]) -> None:
    parser = options("test", __doc__)
    parser.add_argument("--all", action="store_true", help="also build the packages and run the slow tests")
    chosen, for_pytest = parser.parse_known_args(arguments)
    prepare(Needs.BUILD | Needs.LINTERS | Needs.LAB | Needs.TEST_TOOLS)
    if not is_newer(TARGET / "openstack-specs.json", ROOT / "tests/clouds/openstack_specs.py"):
        run(PYTHON, "-m", "clouds.openstack_specs", cwd=ROOT / "tests")
    if not is_newer(TARGET / "alibaba-specs.json", ROOT / "tests/ack/specs.py"):
        run(PYTHON, "-m", "ack.specs", cwd=ROOT / "tests")
    pytest = [str(PYTHON), "-m", "pytest", "--verbose"]
    if for_pytest:
        build_everything()
        commands = [[*pytest, *for_pytest]]
    else:
        lint()
        run("npm", "test")
        commands = [*build_everything(), [*pytest, *SIDE_BY_SIDE, *(ALL if chosen.all else QUICK)]]
        cargo("test", "--workspace", "--locked", "--doc")
    if chosen.all:
        build_what_users_install()
        as_root("env", f"--chdir={ROOT / 'tests'}", PYTHON, "-B", "-m", "clouds.real_openstack", downloads=True)
        as_root("env", f"--chdir={ROOT / 'tests'}", PYTHON, "-B", "-m", "addons.programs", downloads=True)
        as_root("env", f"--chdir={ROOT / 'tests'}", PYTHON, "-B", "-m", "kops.programs", downloads=True)
    # One visit to the lab, so that sudo asks once.
    in_lab("sh", "-exc", "\n".join(map(shlex.join, commands)))
