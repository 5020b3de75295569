"""Walks through the window's cloud screens, against the Hetzner fake."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from clouds.fake import Fake
from clouds.fakes.hetzner import FAKE
from clouds.machines import Machines
from window.driver import ENTER, Window
from window.flows import DIALOG

PROVIDER = "Hetzner Cloud"
PRICE = "[aria-label='Monthly price'][aria-busy=false] .total"
DIAGRAM = "[aria-label='The cluster to be']"
LANES = "[aria-label='Steps by machine']"


@contextlib.contextmanager
def running_cloud(machines: Machines, folder: Path) -> Iterator[Fake]:
    folder.mkdir()
    with contextlib.closing(machines), FAKE(machines, folder).running() as cloud:
        yield cloud


def give_credentials(window: Window, cloud: Fake, file: Path) -> None:
    """In the form for a new account, up to its check."""
    window.click("Advanced")
    window.fill("Endpoint", cloud.endpoint)
    window.choose_file("Choose a file", "Choose a file of credentials", file)
    window.see(f"1 account in {file}", DIALOG)
    window.photograph("cloud-account-form")
    window.click("Save and check")


def choose_size(window: Window, pool: str, size: str) -> None:
    window.click(f"Size of {pool}")
    window.fill("Search sizes", size)
    window.click(size, "[role=option]")
    window.gone(DIALOG)


def value_of(window: Window, label: str) -> str:
    source = "return [...document.querySelectorAll('label')].find((e) => e.innerText === arguments[0])?.control.value"
    return str(window.script(source, label) or "")


def price(window: Window) -> float:
    """Once it has caught up with the last edit."""
    shown = window.wait("the price is known", lambda: window.text(PRICE).partition("€")[2])
    return float(shown.replace(",", ""))


def delete(window: Window, name: str) -> None:
    window.fill(f"Type {name} to confirm", name)
    window.wait("the plan is there", lambda: window.offers("Delete cluster"))
    window.press(ENTER)
