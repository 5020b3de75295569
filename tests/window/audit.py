"""Judges what the window shows: by axe-core's rules for WCAG 2.1 AA, and by whether it fits the smallest window."""

import contextlib
import json

from support.lab import ROOT
from support.waiting import until
from window.driver import Window

AXE = ROOT / "node_modules/axe-core/axe.min.js"
[_SETTINGS] = json.loads((ROOT / "tauri.conf.json").read_text())["app"]["windows"]
SMALLEST = (_SETTINGS["minWidth"], _SETTINGS["minHeight"])

RUN_AXE = """
window.violations = null;
// The table's rows scroll with its cursor, and the table itself takes the focus.
const counts = (rule, {element}) => !(rule === "scrollable-region-focusable" && element.closest("[role=grid]"));
const describe = ({id, nodes}) =>
  nodes.filter((node) => counts(id, node)).map((node) => `${id}: ${node.html.slice(0, 160)} ${node.failureSummary}`);
// What a dialog covers was judged before it opened.
const scope = [...document.querySelectorAll("[role=dialog], [role=menu]")].at(-1) ?? document;
const rules = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
axe.run(scope, {runOnly: rules, resultTypes: ["violations"], elementRef: true, preload: false}).then(
  ({violations}) => { window.violations = {found: violations.flatMap(describe)} },
  (error) => { window.violations = {found: [`axe failed: ${error}`]} },
);
"""
OVERFLOWS = """
const AXES = [["overflowX", "left", "right"], ["overflowY", "top", "bottom"]];
const screen = {left: 0, top: 0, right: innerWidth, bottom: innerHeight};
function isCut(element, [overflow, from, to]) {
  const own = element.getBoundingClientRect(), exceeds = (box) => own[from] < box[from] - 1 || own[to] > box[to] + 1;
  for (let at = element; at.parentElement && getComputedStyle(at).position !== "fixed"; at = at.parentElement) {
    const style = getComputedStyle(at.parentElement);
    if (["auto", "scroll"].includes(style[overflow])) return isCut(at.parentElement, [overflow, from, to]);
    if (style.textOverflow === "ellipsis") return false;
    if (style[overflow] !== "visible" && exceeds(at.parentElement.getBoundingClientRect())) return true;
  }
  return exceeds(screen);
}
const shown = (selector) =>
  [...document.querySelectorAll(selector)].filter((each) => each.offsetWidth && !each.closest("[inert], .xterm"));
const say = (fault) => (element) => `${fault}: ${element.outerHTML.slice(0, 160)}`;
return [
  ...shown("button, input, select, textarea, h1, h2, p, [role=dialog], [role=menu]")
    .filter((each) => AXES.some((axis) => isCut(each, axis))).map(say("cut off")),
  ...shown("body, main, .content, [role=dialog] .body")
    .filter((each) => each.scrollWidth > each.clientWidth + 1).map(say("too wide")),
];
"""
IS_BUSY = "return document.querySelector('[aria-busy=true], [aria-label=Loading]') !== null"


class Audit:
    """Gathers findings, so that one run tells of every screen. Call it with a name for what is being shown."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self.findings: list[str] = []

    def __call__(self, name: str) -> None:
        window = self._window
        # What is on its way is dimmed. A screen that stays so is judged as it is.
        with contextlib.suppress(TimeoutError):
            until("the screen has loaded", lambda: not window.script(IS_BUSY), 20)
        if not window.script("return 'axe' in window"):
            window.script(AXE.read_text())
        with window.sized(*SMALLEST):
            for theme in window.themes():
                window.screenshot(f"small-{name}-{theme}")
                window.script(RUN_AXE)
                found = window.wait("axe has judged", lambda: window.script("return window.violations"), 180)["found"]
                self.findings += [f"{name}, {theme}: {each}" for each in found + window.script(OVERFLOWS)]

    def conclude(self) -> None:
        assert not self.findings, "\n".join(self.findings)
