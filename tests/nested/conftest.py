"""One host for each file, on the machines that its `ADDRESSES` names."""

import contextlib
from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("nested.workloads")

from nested.world import World, world  # noqa: E402
from support.cli import Slipway  # noqa: E402


@pytest.fixture(scope="module")
def lab(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[World]:
    folder = tmp_path_factory.mktemp("nested")
    with contextlib.closing(Slipway(folder)) as cli, world(folder, *request.module.ADDRESSES) as around:
        around.prepare(cli)
        yield around
