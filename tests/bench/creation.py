"""Times the making of one cluster, from booted bare machines until the nodes are Ready and DNS is available."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from support.cli import Slipway
from support.cluster import Cluster
from support.lab import LAB, booted, run

KUBERNETES = "1.34.3"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def addresses(size: int) -> list[str]:
    return [f"10.77.9.{21 + number}" for number in range(size)]


def with_baseline(size: int) -> dict[str, float]:
    with booted(*addresses(size)):
        return {"baseline": seconds(lambda: run(LAB / "baseline", "--parallel", KUBERNETES, *addresses(size)))}


def with_slipway(size: int) -> dict[str, float]:
    """A time counts only if the cluster then passes `check`, and the second apply only if it started nothing."""
    with booted(*addresses(size)) as machines, tempfile.TemporaryDirectory() as folder:
        slipway = Slipway(Path(folder))
        cluster = Cluster(slipway, "bench", machines)
        profile = cluster.profile(kubernetes=KUBERNETES)
        creation = seconds(lambda: slipway.apply(profile))
        again = seconds(lambda: slipway.apply(profile))
        assert len(slipway.json("activity")) == 1, "The second apply started an operation."
        cluster.check()
        return {"slipway": creation, "again": again}
