"""The window and the command line share one data folder and one real keyring."""

import contextlib
from collections.abc import Callable, Iterator

import pytest

from support.cli import Slipway
from window.audit import Audit
from window.desktop import desktop
from window.driver import Window, launch


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--audit", action="store_true", help="judge the accessibility of all that is photographed")


@pytest.fixture
def keyring() -> bool:
    """Parametrise a test with `keyring` to give it a desktop that has none."""
    return True


@pytest.fixture
def open_window(slipway: Slipway, keyring: bool, pytestconfig: pytest.Config) -> Iterator[Callable[..., Window]]:
    """`open_window(ARGUMENT...)` starts the program. From here on the command line uses the desktop's keyring too."""
    del slipway.environment["SLIPWAY_PASSPHRASE"]
    with contextlib.ExitStack() as cleanup:
        slipway.environment |= cleanup.enter_context(desktop(slipway.environment, keyring))
        binary = slipway.binaries / "slipway-desktop"

        def open_one(*arguments: object) -> Window:
            window = cleanup.enter_context(launch(binary, slipway.environment, *arguments))
            if pytestconfig.getoption("audit", False):
                window.on_photograph = audit = Audit(window)
                cleanup.callback(audit.conclude)
            return window

        yield open_one


@pytest.fixture
def window(open_window: Callable[..., Window]) -> Window:
    return open_window()
