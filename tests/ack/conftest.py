"""The real command line, with an account in a world of its own."""

from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("ack.owner")

from ack.owner import Owner  # noqa: E402
from ack.world import world  # noqa: E402
from support.cli import Slipway  # noqa: E402
from support.sweep import swept  # noqa: E402


@pytest.fixture
def owner(slipway: Slipway, tmp_path: Path) -> Iterator[Owner]:
    with world(tmp_path) as around, swept(slipway, around.fake.secrets):
        around.prepare(slipway)
        yield Owner(slipway, around)


@pytest.fixture
def planner(slipway: Slipway, tmp_path: Path) -> Iterator[Owner]:
    """For what ends before a cluster has an API, and so needs no API server."""
    with world(tmp_path, has_api=False) as around:
        around.prepare(slipway)
        yield Owner(slipway, around)
