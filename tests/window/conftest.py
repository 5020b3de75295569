"""The window and the command line share one data folder and one real keyring."""

import contextlib
from collections.abc import Callable, Iterator

import pytest

from support.cli import Slipway
from window.desktop import desktop
from window.driver import Window, launch


@pytest.fixture
def keyring() -> bool:
    """Parametrise a test with `keyring` to give it a desktop that has none."""
    return True


@pytest.fixture
def open_window(slipway: Slipway, keyring: bool) -> Iterator[Callable[..., Window]]:
    """`open_window(ARGUMENT...)` starts the program. From here on the command line uses the desktop's keyring too."""
    del slipway.environment["SLIPWAY_PASSPHRASE"]
    with contextlib.ExitStack() as cleanup:
        slipway.environment |= cleanup.enter_context(desktop(slipway.environment, keyring))
        binary = slipway.binaries / "slipway-desktop"
        yield lambda *arguments: cleanup.enter_context(launch(binary, slipway.environment, *arguments))


@pytest.fixture
def window(open_window: Callable[..., Window]) -> Window:
    return open_window()
