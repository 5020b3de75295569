"""Boot three lab machines and open the window on them; with no display, make the cluster from the command line."""

import json
import os

from scripts.build import build_programs
from scripts.setup import Needs, prepare
from scripts.shell import PYTHON, in_lab, options

DESKTOP_VARIABLES = (
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP",
    "XDG_DATA_DIRS", "DBUS_SESSION_BUS_ADDRESS", "GDK_BACKEND", "GDK_SCALE", "GTK_THEME", "LANG",
)  # fmt: skip


def desktop() -> dict[str, object] | None:
    """Who the window runs as, and how it finds their screen. A display over TCP is out of the lab's reach."""
    if not os.environ.get("WAYLAND_DISPLAY") and not os.environ.get("DISPLAY", "").startswith(":"):
        return None
    variables = {"XAUTHORITY": os.path.expanduser("~/.Xauthority")}
    variables |= {name: os.environ[name] for name in DESKTOP_VARIABLES if name in os.environ}
    return {"user": os.getuid(), "group": os.getgid(), "groups": os.getgroups(), "variables": variables}


def main(arguments: list[str]) -> None:
    options("demo", __doc__).parse_args(arguments)
    prepare(Needs.BUILD | Needs.LAB)
    in_lab(PYTHON, "-m", "scripts.demo_in_lab", build_programs(release=False), json.dumps(desktop()))
