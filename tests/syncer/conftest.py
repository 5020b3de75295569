"""A file's tests share two API servers and a syncer. Each test has a namespace of the tenant to itself."""

import contextlib
import secrets
from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("syncer.space", "syncer.world")

from support.cli import Slipway  # noqa: E402
from syncer.space import Space  # noqa: E402
from syncer.world import World, two_clusters  # noqa: E402


@pytest.fixture(scope="module")
def world(tmp_path_factory: pytest.TempPathFactory) -> Iterator[World]:
    with contextlib.closing(Slipway(tmp_path_factory.mktemp("syncer"))) as cli, two_clusters(cli) as both:
        yield both
        assert both.forbidden() == []


@pytest.fixture
def space(world: World) -> Space:
    world.start()
    return Space(world, f"team-{secrets.token_hex(3)}")
