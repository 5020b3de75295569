"""Without a graphics card, the page is drawn with no emulated OpenGL, unless the user asks for it."""

from collections.abc import Callable
from pathlib import Path

import pytest

from bench.processes import family
from support.cli import Slipway
from window.driver import Window

pytestmark = pytest.mark.skipif(any(Path("/dev/dri").glob("renderD*")), reason="This computer has a graphics card.")


@pytest.mark.parametrize("asked", [False, True])
def test_the_page_is_composited_only_on_request(
    slipway: Slipway, open_window: Callable[..., Window], asked: bool
) -> None:
    if asked:
        slipway.environment["WEBKIT_DISABLE_COMPOSITING_MODE"] = "0"
    window = open_window()
    window.see("Clusters")
    threads = [path.read_text() for pid in family(window.pid) for path in Path(f"/proc/{pid}/task").glob("*/comm")]
    assert any("Compositor" in name for name in threads) == asked
