"""Uses the window with keys alone. Scripts only look: they move no focus."""

from window.driver import CLICKABLE, ENTER, FIND, SHIFT, TAB, Window

MOST_PRESSES = 120
WHERE_IS = f"""
const target = (function () {{ {FIND} }}).apply(null, arguments), focused = document.activeElement;
if (!target) return null;
if (target === focused) return focused.matches(":focus-visible") ? "here" : "here, with no sign of it";
return focused.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_PRECEDING ? "before" : "after";
"""


def tab_to(window: Window, name: str, selector: str = CLICKABLE) -> None:
    for _ in range(MOST_PRESSES):
        where = window.wait(f"{name!r} can be used", lambda: window.script(WHERE_IS, selector, name), 180)
        if where.startswith("here"):
            assert where == "here", f"{name!r} has the focus, and does not show it."
            return
        window.press(*((SHIFT, TAB) if where == "before" else (TAB,)))
    raise AssertionError(f"Tab does not lead to {name!r}.")


def activate(window: Window, name: str) -> None:
    tab_to(window, name)
    window.press(ENTER)


def type_into(window: Window, label: str, text: str) -> None:
    """Over what a one-line field holds, since Tab selects that."""
    tab_to(window, label, "input, textarea")
    for key in text:
        window.press(key)
