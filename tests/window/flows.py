"""Short walks through the window that several tests take."""

from pathlib import Path

from window.driver import Window

DIALOG = "[role=dialog]"
DRAWER = "[aria-label=Operations]"
LONG = 600


def save_key(window: Window, name: str, key: Path) -> None:
    window.click("Accounts")
    window.click("Add key or password")
    window.fill("Name", name)
    window.fill("Private key file", str(key))
    window.photograph("add-key")
    window.click("Save")
    window.see("SHA256:", "table")


def create_from_draft(window: Window) -> None:
    """From the Machines stage to a running operation, trusting the host keys when the plan asks."""
    window.click("Continue")
    window.click("Continue")
    window.see("Trust th", DIALOG)
    window.photograph("question-host-key")
    window.click("Trust all" if window.offers("Trust all") else "Trust")
    window.click("Create cluster")
    window.see("Running", "main > header")


def await_nodes(window: Window, count: int) -> None:
    """Success leads to the node map. A failure ends the wait at once, with what the window says about it."""

    def all_ready() -> bool:
        assert not window.offers("Resume"), window.text("main")
        tiles = window.texts("[data-node]")
        return len(tiles) == count and all("Ready" in tile for tile in tiles)

    window.wait(f"{count} nodes are Ready", all_ready, LONG)
