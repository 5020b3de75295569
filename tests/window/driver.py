"""Drives the real window by WebDriver. Controls are found as a user finds them: by their words."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from PIL import ImageGrab

from support.waiting import until
from window import dragging
from window.desktop import running

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
CONTROL, ENTER, ESCAPE, TAB, DOWN, RELEASE = "\ue009", "\ue007", "\ue00c", "\ue004", "\ue015", "\ue000"
SHIFT, HOME, RIGHT = "\ue008", "\ue011", "\ue014"
OWN_TITLE = "^Slipway$"
PATIENCE = 60

# While a menu or a dialog is open, only the topmost one can be used.
FIND = """
const [selector, name] = arguments;
const scope = [...document.querySelectorAll("[role=dialog], [role=menu]")].at(-1) ?? document;
const names = (element) => [element.ariaLabel, element.labels?.[0]?.innerText, ...element.innerText.split("\\n")];
const usable = [...scope.querySelectorAll(selector)].filter((element) => !element.disabled);
return usable.find((element) => names(element).some((text) => text?.trim() === name)) ?? null;
"""
FIND_OPTION = """
const [label, value] = arguments;
const scope = [...document.querySelectorAll("[role=dialog]")].at(-1) ?? document;
const list = [...scope.querySelectorAll("select:enabled")].find((each) => each.labels[0]?.innerText.trim() === label);
return [...(list?.options ?? [])].find((option) => option.value === value) ?? null;
"""
# A page may write to the clipboard only in answer to the user.
ON_NEXT_KEY_COPY = """
window.copied = false;
const copy = () => navigator.clipboard.writeText(arguments[0]).then(() => { window.copied = true });
addEventListener("keydown", copy, {once: true});
"""
AFTER_PAINTING = "requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(arguments[0], 200)))"
SIZE = "return [innerWidth, innerHeight]"
CLICKABLE = "button, [role=menuitem], [role=option], input[type=checkbox]"
PASSING_ERRORS = ("stale element reference", "element click intercepted", "element not interactable")


class WebDriverError(RuntimeError):
    pass


def _request(method: str, url: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"}, method=method)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE) as response:
            return json.load(response)["value"]
    except urllib.error.HTTPError as error:
        raise WebDriverError(error.read().decode()) from None


class Window:
    def __init__(self, session: str, pid: int, environment: dict[str, str]) -> None:
        self._session = session
        self._environment = environment
        self.pid = pid
        self.on_photograph: Callable[[str], None] = lambda _: None

    def script(self, source: str, *arguments: object) -> Any:
        return self._post("execute/sync", {"script": source, "args": arguments})

    def texts(self, selector: str) -> list[str]:
        source = "return [...document.querySelectorAll(arguments[0])].map((element) => element.innerText)"
        return list(self.script(source, selector))

    def text(self, selector: str = "body") -> str:
        return "\n".join(self.texts(selector))

    def wait(self, what: str, look: Callable[[], Any], seconds: float = PATIENCE) -> Any:
        try:
            return until(what, look, seconds, pause=0.1)
        except TimeoutError as error:
            raise AssertionError(f"{error} The window shows:\n{self.text()}") from None

    def see(self, words: str, within: str = "body", seconds: float = PATIENCE) -> None:
        self.wait(f"{within} shows {words!r}", lambda: words in self.text(within), seconds)

    def gone(self, selector: str) -> None:
        self.wait(f"{selector} is gone", lambda: not self.texts(selector))

    def offers(self, name: str) -> bool:
        return self.script(FIND, CLICKABLE, name) is not None

    def click(self, name: str, selector: str = CLICKABLE) -> None:
        self._use(selector, name, "click", {})

    def fill(self, label: str, text: str) -> None:
        """Replace a field's text by typing."""
        self._use("input, textarea", label, "value", {"text": f"{CONTROL}a{RELEASE}"})
        self._use("input, textarea", label, "value", {"text": text})

    def paste(self, label: str, text: str) -> None:
        """Paste into a field, through the desktop's real clipboard."""
        self._use("input, textarea", label, "click", {})
        self._copy(text)
        self.press(CONTROL, "v")

    def choose(self, option: str) -> None:
        """Pick an option of whichever drop-down list has it."""
        self.click(option, "option")

    def pick(self, label: str, value: str) -> None:
        """Pick from the drop-down list with this label the option that has this value, whatever its words."""
        self._use(label, value, "click", {}, FIND_OPTION)

    def press(self, *keys: str) -> None:
        """Hold these keys down in order, and let go."""
        down = [{"type": "keyDown", "value": key} for key in keys]
        up = [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self._post("actions", {"actions": [{"type": "key", "id": "keyboard", "actions": down + up}]})

    def point(self, element: str, x: int = 8, y: int = 8, holding: str = "") -> None:
        """Click this far from the top left corner of what a selector finds, with a key held down."""
        box = self.script("return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", element)
        move = {"type": "pointerMove", "x": round(box["left"]) + x, "y": round(box["top"]) + y}
        mouse = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}, {"type": "pause"}]
        sources = [{"type": "pointer", "id": "mouse", "actions": mouse}]
        if holding:
            keys = [
                {"type": "keyDown", "value": holding},
                *2 * [{"type": "pause"}],
                {"type": "keyUp", "value": holding},
            ]
            sources.append({"type": "key", "id": "keyboard", "actions": keys})
        self._post("actions", {"actions": sources})

    def choose_file(self, button: str, title: str, path: Path) -> None:
        """Answer the dialog that `button` opens. It is out of WebDriver's reach, so this presses real keys."""

        xdotool = self._xdotool

        def shown() -> str:
            return self._titled(title)

        self._copy(str(path))
        self.click(button)
        self.wait(f"the dialog {title!r} opens", shown)

        def accepted() -> bool:
            """On a busy computer the dialog loses its first keys, and closes late."""
            if dialog := shown():
                # Pasted, since GTK's completion garbles a path that is typed fast.
                xdotool("windowfocus", "--sync", dialog, "key", "ctrl+l", "sleep", "0.3", "key", "ctrl+a", "ctrl+v")
                xdotool("sleep", "0.5", "key", "Return")
            with contextlib.suppress(TimeoutError):
                return until("it closes", lambda: not shown(), 5)
            return False

        self.wait(f"the dialog {title!r} closes", accepted)
        self._take_focus()

    @contextlib.contextmanager
    def dropping(self, path: Path, offer: str) -> Iterator[None]:
        """Holds a file from another window over this one, which must say `offer`, and lets go after the block."""

        def is_over() -> bool:
            self._xdotool("mousemove_relative", "20", "15")
            return offer in self.text()

        with running([sys.executable, dragging.__file__, str(path)], self._environment):
            self.wait("the file is shown", lambda: self._titled(dragging.TITLE))
            self._xdotool("mousemove", "50", "50", "sleep", "0.3", "mousedown", "1")
            self.wait("the window offers to take the file", is_over)
            yield
            self._xdotool("mouseup", "1")
            self.see(str(path), "[role=dialog]")
        self._take_focus()

    def photograph(self, name: str) -> None:
        """Marks a moment that is worth looking at. With SLIPWAY_SCREENSHOTS, it is saved in both themes."""
        if os.environ.get("SLIPWAY_SCREENSHOTS"):
            for theme in self.themes():
                self.screenshot(f"{name}-{theme}")
        self.on_photograph(name)

    def screenshot(self, name: str) -> None:
        """Into the folder that SLIPWAY_SCREENSHOTS names, if it names one."""
        if folder := os.environ.get("SLIPWAY_SCREENSHOTS"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            # From the screen, once the painting has reached it: WebDriver can take only what is composited.
            time.sleep(0.25)
            shell = self._titled(OWN_TITLE, "getwindowgeometry", "--shell")
            at = {key: int(value) for key, value in (line.split("=") for line in shell.splitlines())}
            box = (at["X"], at["Y"], at["X"] + at["WIDTH"], at["Y"] + at["HEIGHT"])
            ImageGrab.grab(box, xdisplay=self._environment["DISPLAY"]).save(Path(folder, f"{name}.png"))

    def themes(self) -> Iterator[str]:
        """Shows each in turn, without changing the setting."""
        swap = "const d = document.documentElement.dataset, was = d.theme; d.theme = arguments[0]; return was"
        for theme in ("light", "dark"):
            before = self.script(swap, theme)
            self._post("execute/async", {"script": AFTER_PAINTING, "args": []})
            yield theme
            self.script(swap, before)

    @contextlib.contextmanager
    def sized(self, width: int, height: int) -> Iterator[None]:
        def resize(size: list[int]) -> None:
            self._titled(OWN_TITLE, "windowsize", *map(str, size))
            self.wait(f"the window measures {size}", lambda: self.script(SIZE) == size)

        before = self.script(SIZE)
        resize([width, height])
        yield
        resize(before)

    def click_to_quit(self, name: str) -> None:
        # The program may be gone before it has answered the click.
        with contextlib.suppress(WebDriverError):
            self.click(name)
        until("the program has quit", self._has_quit, PATIENCE)

    def _xdotool(self, *arguments: str) -> str:
        argv = ["xdotool", *arguments]
        return subprocess.run(argv, env=self._environment, capture_output=True, text=True).stdout.strip()

    def _titled(self, title: str, *command: str) -> str:
        return self._xdotool("search", "--onlyvisible", "--name", title, *command)

    def _take_focus(self) -> None:
        """No window manager is there to give it back."""
        self._titled(OWN_TITLE, "windowfocus")

    def _copy(self, text: str) -> None:
        self.script(ON_NEXT_KEY_COPY, text)
        self.press(CONTROL)
        self.wait("the text is on the clipboard", lambda: self.script("return window.copied"))

    def _has_quit(self) -> bool:
        try:
            return "State:\tZ" in Path(f"/proc/{self.pid}/status").read_text()
        except (FileNotFoundError, ProcessLookupError):
            return True

    def _post(self, path: str, body: object) -> Any:
        return _request("POST", f"{self._session}/{path}", body)

    def _use(self, among: str, name: str, action: str, body: object, find: str = FIND) -> None:
        def attempt() -> bool:
            if not (element := self.script(find, among, name)):
                return False
            try:
                self._post(f"element/{element[ELEMENT]}/{action}", body)
            except WebDriverError as error:
                if any(kind in str(error) for kind in PASSING_ERRORS):
                    return False
                raise
            return True

        self.wait(f"{name!r} can be used", attempt)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def launch(binary: Path, environment: dict[str, str], *arguments: object) -> Iterator[Window]:
    """Open the window on the desktop that `environment` names, and end it afterwards."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    argv = ["WebKitWebDriver", f"--port={port}", "--host=127.0.0.1"]
    automated = environment | {"TAURI_WEBVIEW_AUTOMATION": "true"}
    with running(argv, automated, stdin=subprocess.DEVNULL, cwd=environment["HOME"]) as driver:
        until("WebDriver listens", lambda: _listens(port), PATIENCE, pause=0.01)
        options = {"webkitgtk:browserOptions": {"binary": str(binary), "args": [str(each) for each in arguments]}}
        url = f"http://127.0.0.1:{port}/session"
        session = _request("POST", url, {"capabilities": {"alwaysMatch": options}})["sessionId"]
        children = "".join(path.read_text() for path in Path(f"/proc/{driver.pid}/task").glob("*/children"))
        window = Window(f"{url}/{session}", int(children.split()[0]), environment)
        window.wait("the first screen is drawn", lambda: window.text("main"))
        yield window
