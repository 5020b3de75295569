"""Fixtures for the end-to-end tests, which run as root inside `lab exec`."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.cli import Slipway  # noqa: E402
from support.lab import Machine, booted, interrupt_once  # noqa: E402


def pytest_configure() -> None:
    interrupt_once()


@pytest.fixture
def machines() -> Iterator[Callable[..., list[Machine]]]:
    """`machines("10.77.4.11", ...)` boots new machines, which are removed when the test ends."""
    with contextlib.ExitStack() as cleanup:
        yield lambda *addresses: cleanup.enter_context(booted(*addresses))


@pytest.fixture
def slipway(tmp_path: Path) -> Iterator[Slipway]:
    with contextlib.closing(Slipway(tmp_path)) as runner:
        yield runner
