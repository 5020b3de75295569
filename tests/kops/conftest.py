from collections.abc import Iterator
from pathlib import Path

import pytest

from kops.scene import Scene, scene_in
from support.sweep import swept


@pytest.fixture
def scene(tmp_path: Path) -> Iterator[Scene]:
    with scene_in(tmp_path) as made, swept(made.slipway, made.world.account.secrets):
        yield made
