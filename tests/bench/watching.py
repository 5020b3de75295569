"""The real window on one loaded API server. Each measurement checks that what it measures has happened."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass

from bench import page
from bench.changes import changing, well_nodes
from bench.processes import cpu_seconds, memory_mib
from bench.window import SETTLING_SECONDS
from support.apiserver import ApiServer
from support.cli import Slipway
from support.waiting import until
from window.driver import Window, launch

MEMORY_EVERY_SECONDS = 10


@dataclass(frozen=True)
class Drawing:
    """Seconds until the map was drawn."""

    from_list: float
    from_click: float
    from_import: float


@dataclass(frozen=True)
class Watching:
    server: ApiServer
    slipway: Slipway
    window: Window

    def draw(self) -> Drawing:
        """Import with the command line, and click the cluster as soon as the window lists it."""
        began = time.time()
        self.slipway.run("import", self.server.admin)
        clicked, drawn = page.open_map(self.window, self.server.context, len(self.server.nodes))
        pages = [each for each in self.server.audit.requests("admin", "list", "nodes", began) if each.received < drawn]
        assert pages, "The audit log has no list of nodes."
        assert all(each.status == 200 for each in pages), pages
        return Drawing(drawn - max(each.completed or 0 for each in pages), drawn - clicked, drawn - began)

    def await_pods(self, since: float) -> None:
        """A watch begins when its list has been read."""
        audit = self.server.audit
        until("the window watches pods", lambda: audit.count("admin", "watch", "pods", since), 900, pause=1)
        time.sleep(SETTLING_SECONDS)

    def always(self, ready: str) -> int:
        """How many nodes were loaded with this status of Ready."""
        return sum(each["status"]["conditions"][-1]["status"] == ready for each in self.server.nodes)

    def check_live(self) -> None:
        """The page agrees with the server, and follows one more change."""
        node = well_nodes(self.server)[0]
        unwell = self.always("False")
        page.await_not_ready(self.window, unwell)
        for ready in (False, True):
            self.server.set_ready(node, ready)
            page.await_not_ready(self.window, unwell + (not ready))

    def frames(self, view: str, seconds: float) -> tuple[page.Frames, float]:
        """With the changes a second that were reached."""
        page.show(self.window, view)
        if view == "Table":
            page.scroll_to_changes(self.window, self.always("Unknown"))
        with changing(self.server) as changes:
            began = time.monotonic()
            frames = page.time_frames(self.window, seconds, page.VIEWS[view])
            rate = changes.rate(began)
        assert frames.redraws >= seconds / 2, f"The {view} was redrawn only {frames.redraws} times."
        self.check_live()
        return frames, rate

    def memory(self, seconds: float) -> tuple[list[float], list[float], float]:
        """All MiB and the anonymous ones, at even intervals under changes; and the changes a second."""
        page.show(self.window, "Map")
        samples, anonymous, counts = [], [], set()
        with changing(self.server) as changes:
            began = time.monotonic()
            for _ in range(int(seconds / MEMORY_EVERY_SECONDS)):
                time.sleep(MEMORY_EVERY_SECONDS)
                now = memory_mib(self.window.pid)
                samples.append(now["Pss"])
                anonymous.append(now["Pss_Anon"])
                counts.add(self.window.script(page.NOT_READY))
            rate = changes.rate(began)
        assert len(counts) > 1, "The page did not follow the changes."
        self.check_live()
        return samples, anonymous, rate

    def cpu(self, seconds: float) -> float:
        """In per cent of a core. WebDriver is silent meanwhile."""
        time.sleep(SETTLING_SECONDS)
        began, before = time.monotonic(), cpu_seconds(self.window.pid)
        time.sleep(seconds)
        return 100 * (cpu_seconds(self.window.pid) - before) / (time.monotonic() - began)


@contextlib.contextmanager
def watching(server: ApiServer, slipway: Slipway) -> Iterator[Watching]:
    with launch(slipway.binaries / "slipway-desktop", slipway.environment) as window:
        time.sleep(SETTLING_SECONDS)
        yield Watching(server, slipway, window)
