"""Waiting for something to become true."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def until(what: str, look: Callable[[], T | None], seconds: float = 180, pause: float = 0.2) -> T:
    """The first true value of `look`. The deadline only ends a hang: it is no measure of speed."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds:g} s until {what}.")
        time.sleep(pause)
    return found
