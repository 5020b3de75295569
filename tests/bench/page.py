"""What is timed inside the page, where WebDriver's own delays do not count."""

import math
import time
from dataclasses import dataclass

from window.driver import Window

VIEWS = {"Map": '[role=listbox][aria-label="Node map"]', "Table": '[role=grid][aria-label="Node table"]'}
LONG_FRAME_MS = 50
# Before and after the timing, so that WebDriver's calls fall outside it.
MARGIN_SECONDS = 1

NOTE_CLICK = "addEventListener('click', () => { window.clickedAt = Date.now() }, {capture: true, once: true})"
DRAWN = """
const [mark] = performance.getEntriesByName("node-map-drawn");
return mark && {nodes: mark.detail.nodes, at: Date.now() - performance.now() + mark.startTime, click: window.clickedAt};
"""
NOT_READY = """
const count = document.querySelector('[aria-label="Filter by status"] [aria-label="Not ready"] strong');
return count && Number(count.textContent.replace(/\\D/g, ""));
"""
SCROLL_TABLE = """
const [table, rows] = arguments, list = document.querySelector(`${table} .rows > div`);
list.scrollTop = rows * list.querySelector("[role=row]").offsetHeight;
"""
# Small nodes are painted on a canvas, where no observer sees them, so that call is noted too. The clock is read in
# each frame because the time that a frame is given may be when it was due.
TIME_FRAMES = """
const [selector, duration, margin] = arguments;
const root = document.querySelector(selector), pen = CanvasRenderingContext2D.prototype, put = pen.putImageData;
const timing = {intervals: [], redraws: 0};
let changed = false, first, last;
// A group's title counts its unwell nodes, and may change while they do not.
const isOfNodes = ({target}) => !(target.closest ? target : target.parentElement)?.closest("button");
const observer = new MutationObserver((all) => { changed ||= all.some(isOfNodes) });
function frame() {
  const now = performance.now();
  const isShown = root?.isConnected !== false;
  if (last && isShown) timing.intervals.push(now - last);
  timing.redraws += changed;
  [first, last, changed] = [first ?? now, now, false];
  if (isShown && now - first < duration) return requestAnimationFrame(frame);
  observer.disconnect();
  pen.putImageData = put;
  window.timing = timing;
}
window.timing = null;
setTimeout(() => {
  if (root) observer.observe(root, {subtree: true, childList: true, attributes: true, characterData: true});
  pen.putImageData = function (...given) { changed = true; return put.apply(this, given) };
  requestAnimationFrame(frame);
}, margin);
"""


@dataclass(frozen=True)
class Frames:
    """`redraws` counts the frames in which a node was drawn anew."""

    intervals: list[float]
    redraws: int

    def __str__(self) -> str:
        ordered = sorted(self.intervals)
        p99, long = ordered[math.ceil(len(ordered) * 0.99) - 1], sum(each > LONG_FRAME_MS for each in ordered)
        return f"max {ordered[-1]:.0f} ms, p99 {p99:.0f} ms, {long} of {len(ordered)} over {LONG_FRAME_MS} ms"


def start_timing(window: Window, seconds: float, root: str) -> None:
    """For this long, or until `root` leaves the page."""
    window.script(TIME_FRAMES, root, seconds * 1000, MARGIN_SECONDS * 1000)


def timed_frames(window: Window) -> Frames:
    return Frames(**window.wait("the frames are timed", lambda: window.script("return window.timing")))


def time_frames(window: Window, seconds: float, root: str = "main") -> Frames:
    start_timing(window, seconds, root)
    time.sleep(seconds + 2 * MARGIN_SECONDS)
    return timed_frames(window)


def open_map(window: Window, cluster: str, nodes: int) -> tuple[float, float]:
    """The Unix times of the click on the cluster, and of the first painting of all its nodes."""
    window.script(NOTE_CLICK)
    window.click(cluster, "main button, main a")
    drawn = window.wait("the map is drawn", lambda: window.script(DRAWN), 300)
    assert drawn["nodes"] == nodes, f"The map was drawn with {drawn['nodes']} of {nodes} nodes."
    assert window.texts(VIEWS["Map"]), "There is no map."
    return drawn["click"] / 1000, drawn["at"] / 1000


def show(window: Window, view: str) -> None:
    window.click(view)
    window.wait(f"the {view} is shown", lambda: window.texts(VIEWS[view]))


def scroll_to_changes(window: Window, silent: int) -> None:
    """The table begins with the nodes that never report. Those that change follow them."""
    window.script(SCROLL_TABLE, VIEWS["Table"], silent)


def await_not_ready(window: Window, count: int) -> None:
    window.wait(f"the legend counts {count} not ready", lambda: window.script(NOT_READY) == count)
