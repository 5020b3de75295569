"""Walks through the window's screens for the backends that leave the making of machines to another system."""

from collections.abc import Callable
from typing import Any, Protocol

from support.cli import Slipway
from window.cloud_flows import choose_size, value_of
from window.driver import TAB, Window

ALLOW = "Who may reach the API"
BACKEND = "[aria-label=Backend]"
HEADER = "main > header"


class World(Protocol):
    """What each backend's `world` yields."""

    environment: dict[str, str]

    @property
    def profile(self) -> dict[str, Any]: ...

    def prepare(self, cli: Slipway) -> None: ...


def open_in(world: World, slipway: Slipway, open_window: Callable[..., Window]) -> Window:
    slipway.environment |= world.environment
    world.prepare(slipway)
    return open_window()


def choose_machines(window: Window, profile: dict[str, Any]) -> None:
    """The profile's region and size, for the pools that the window suggests."""
    first = profile["pools"][0]
    window.pick("Region", first["region"])
    has_control_plane = any(pool["role"] == "control-plane" for pool in profile["pools"])
    for pool in ["control", "workers"] if has_control_plane else ["workers"]:
        choose_size(window, pool, first["size"])


def choose_options(window: Window, profile: dict[str, Any]) -> None:
    window.wait("this computer is allowed", lambda: value_of(window, ALLOW))
    # Here this computer has only a loopback address, which no cloud would take.
    window.fill(ALLOW, ", ".join(profile["network"]["allow"]) + TAB)
    if release := profile.get("kubernetes"):
        window.pick("Kubernetes", release)


def recorded_profile(slipway: Slipway, name: str = "my-cluster") -> Any:
    [profile] = [saved["profile"] for saved in slipway.json("profile", "list") if saved["profile"]["name"] == name]
    return profile


def actions(window: Window) -> list[str]:
    """Opens the cluster's menu."""
    window.click("More actions")
    return [text.strip() for text in window.wait("the menu is open", lambda: window.texts("[role=menuitem]"))]
