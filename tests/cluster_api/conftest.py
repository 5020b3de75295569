from collections.abc import Iterator
from pathlib import Path

import pytest

from cluster_api import world as worlds
from support.cli import Slipway
from support.sweep import swept


@pytest.fixture
def world(slipway: Slipway, tmp_path: Path) -> Iterator[worlds.World]:
    with worlds.world(tmp_path) as made, swept(slipway, made.fake.secrets):
        made.prepare(slipway)
        yield made
