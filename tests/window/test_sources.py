"""Lists of machines, sources and bundles, in a draft whose machines do not exist."""

import contextlib
import socket
from collections.abc import Iterator

import pytest

from support.cli import Slipway
from window.driver import ENTER, TAB, Window
from window.flows import DIALOG, LONG

pytestmark = pytest.mark.slow

ADDRESSES = ("127.0.0.11", "127.0.0.12")
VALUE = "return document.querySelector(arguments[0]).value"
SOURCES = "No internet, a proxy, mirrors or private CAs"


@pytest.fixture
def ports() -> Iterator[list[int]]:
    """One at each address, held and not listened on, so that the window's probes are refused."""
    with contextlib.ExitStack() as cleanup:
        sockets = [cleanup.enter_context(socket.socket()) for _ in ADDRESSES]
        for each, address in zip(sockets, ADDRESSES, strict=True):
            each.bind((address, 0))
        yield [each.getsockname()[1] for each in sockets]


def draft(window: Window) -> str:
    window.click("Edit as YAML")
    window.see("Use this", DIALOG)
    text = window.script(VALUE, f"{DIALOG} textarea")
    window.click("Cancel")
    window.gone(DIALOG)
    return str(text)


def open_sources(window: Window, ports: list[int]) -> None:
    window.click("My machines")
    window.fill("Addresses", f"ops@{ADDRESSES[0]}:{ports[0]}" + ENTER)
    window.see(ADDRESSES[0], "article")
    window.click("Continue")
    window.click(SOURCES)


def test_a_spreadsheet_gives_its_machines_and_names_its_bad_row(
    slipway: Slipway, window: Window, ports: list[int]
) -> None:
    rows = [
        "Rack 7;;;",
        "IP address;Name;Role;Port",
        f"{ADDRESSES[0]};small;worker;{ports[0]}",
        f"{ADDRESSES[1]};big;Master;{ports[1]}",
        "127.0.0.999;odd;worker;22",
    ]
    (sheet := slipway.folder / "machines.csv").write_text("\r\n".join(rows), encoding="utf-16", newline="")
    window.click("My machines")
    window.choose_file("From a file…", "Choose a list of machines", sheet)
    window.see("127.0.0.999", "[role=alert]")
    assert len(window.texts("article.machine")) == 2
    for address, wanted in zip(ADDRESSES, (["small", "worker"], ["big", "control-plane"]), strict=True):
        assert [window.script(VALUE, f"[aria-label='{what} of {address}']") for what in ("Node name", "Role")] == wanted
    window.photograph("machines-from-a-file")
    assert f"port: {ports[1]}" in draft(window)

    window.choose_file("From a file…", "Choose a list of machines", sheet)
    window.see("Already in the list")
    assert len(window.texts("article.machine")) == 2


def test_a_proxy_and_mirrors_are_checked_and_reach_the_profile(window: Window, ports: list[int]) -> None:
    open_sources(window, ports)
    window.fill("Registry mirrors", "docker.io" + TAB)
    window.see("The mirror of docker.io has no valid address")
    window.fill("Registry mirrors", "docker.io=https://mirror.example" + TAB)
    window.fill("Proxy", "http://proxy.example:3128" + TAB)
    window.fill("Reached without the proxy", ".corp.example" + TAB)
    window.wait("the problem is gone", lambda: "no valid address" not in window.text())
    window.photograph("sources")
    text = draft(window).replace('"', "")
    for words in ("docker.io: https://mirror.example", "url: http://proxy.example:3128", ".corp.example"):
        assert words in text


def test_a_bundle_is_saved_chosen_and_verified(slipway: Slipway, window: Window, ports: list[int]) -> None:
    bundle, packages = slipway.folder / "saved.bundle", slipway.folder / "packages"
    packages.mkdir()
    open_sources(window, ports)
    window.click("Save a bundle…")
    window.fill("Folder of packages", str(packages) + TAB)
    window.see(f"--packages {packages}", DIALOG)
    window.choose_file("Save…", "Save the bundle", bundle)
    window.see("It holds no package", DIALOG)
    window.photograph("bundle-refused")
    assert not bundle.exists()

    (packages / "tool_1_all.deb").write_bytes(b"Only a machine opens a package.")
    window.choose_file("Save…", "Save the bundle", bundle)
    window.see("The bundle is sound", DIALOG, LONG)
    window.photograph("bundle-saved")
    summary = slipway.json("bundle", "--inspect", bundle)
    assert summary["packages"] == ["tool_1_all.deb"]
    assert summary["fingerprint"] in window.text(DIALOG)

    window.click("Install from it")
    window.click("Verify")
    window.see(summary["fingerprint"], "main")
    assert str(bundle) in draft(window)
    bundle.unlink()
    window.click("Verify")
    window.see("The bundle cannot be read", "main")
    assert summary["fingerprint"] not in window.text("main")
