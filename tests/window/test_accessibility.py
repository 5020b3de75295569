"""Screens and dialogs under axe-core in the smallest window, in both themes; and a cluster made without a pointer.

`pytest tests/window --audit` also judges all that the other tests photograph: clouds, backends, tenants and failures.
"""

from collections.abc import Iterator

import pytest

from support.apiserver import apiserver
from support.lab import check, lab_key
from window.audit import SMALLEST, Audit
from window.cloud_flows import LANES
from window.driver import CONTROL, ENTER, ESCAPE, TAB, Window
from window.flows import DETAILS, DIALOG, await_nodes, tiles
from window.keyboard import activate, type_into

pytestmark = pytest.mark.slow

A_TAB = "[role=tab]"
FAULTS = """
document.querySelector("main").insertAdjacentHTML("afterbegin", `
  <button id="nameless" style="width: 20px; height: 20px"></button>
  <p id="pale" style="color: light-dark(#ddd, #fff)">Too pale on white</p>
  <button id="outside" style="position: relative; left: 2000px">Out of reach</button>`);
"""


@pytest.fixture
def audit(window: Window) -> Iterator[Audit]:
    with window.sized(*SMALLEST):
        yield (audit := Audit(window))
    audit.conclude()


def dialog(window: Window, audit: Audit, name: str, *clicks: str, awaited: str = DIALOG) -> None:
    """Opens it by these clicks, judges it once `awaited` is there, and closes it by keyboard."""
    for each in clicks:
        window.click(each)
    window.wait(f"{name} is open", lambda: window.texts(awaited))
    audit(name)
    window.press(ESCAPE)
    window.gone(f"{DIALOG}, [role=menu]")


def tabs(window: Window, audit: Audit, prefix: str, *names: str) -> None:
    for name in names:
        window.click(name, A_TAB)
        window.see(name, f"{A_TAB}[aria-selected=true]")
        audit(f"{prefix}-{name.lower()}")


def test_the_audit_finds_what_is_planted(window):
    window.script(FAULTS)
    audit = Audit(window)
    audit("planted")
    for finding, element in {
        "light: button-name": "nameless",
        "light: color-contrast": "pale",
        "dark: cut off": "outside",
    }.items():
        assert any(finding in each and element in each for each in audit.findings), audit.findings
    assert not any("dark: color-contrast" in each and "pale" in each for each in audit.findings)


def test_the_screens_that_need_no_cluster(window, audit):
    window.see("Where should it run?")
    audit("first-run")
    dialog(window, audit, "import", "Import a kubeconfig")
    window.press(CONTROL, "k")
    dialog(window, audit, "palette")
    window.click("Restore from a backup")
    window.wait("a file is asked for", lambda: window.offers("Browse…"))
    audit("restore")

    window.click("Accounts")
    window.see("No keys or passwords yet")
    audit("accounts-empty")
    dialog(window, audit, "add-key", "Add key or password")
    window.click("Generate a key")
    window.fill("Name", "deploy" + ENTER)
    window.see("ssh-ed25519 ", DIALOG)
    dialog(window, audit, "key-saved")
    audit("accounts")
    dialog(window, audit, "test-key", "Test deploy")
    dialog(window, audit, "key-menu", "Actions for deploy", awaited="[role=menu]")
    dialog(window, audit, "rename-key", "Actions for deploy", "Rename…")
    dialog(window, audit, "remove-key", "Actions for deploy", "Remove…")
    window.press(CONTROL, "k")
    window.fill("Command", "Add a cloud account" + ENTER)
    window.see("Which provider", DIALOG)
    audit("providers")
    dialog(window, audit, "add-account", "Amazon Web Services", "Type them")

    for section, words in {
        "Activity": "Nothing has happened yet",
        "Settings": "System keyring",
        "Profiles": "No saved profiles",
    }.items():
        window.click(section)
        window.see(words)
        audit(section.lower())
    window.click("New profile")
    window.fill("Addresses", "10.77.56.21-22" + ENTER)
    window.see("10.77.56.22", "article")
    audit("profile-machines")
    dialog(window, audit, "draft-yaml", "Edit as YAML")
    window.click("Continue")
    dialog(window, audit, "draft-catalogue", "Catalogue…")
    window.click("Save profile")
    window.see("10.77.56.22", "pre")
    audit("profile")
    dialog(window, audit, "profile-yaml", "Edit YAML")


def test_the_screens_of_a_watched_cluster(slipway, window, audit):
    with apiserver("staging", nodes=100, pods_each=2) as server:
        slipway.run("import", server.admin)
        window.see("of 100 ready", "table")
        audit("fleet")
        window.click("staging")
        window.wait("the map is drawn", lambda: tiles(window))
        audit("map")
        dialog(window, audit, "keys", "Keys")
        window.click("Table")
        audit("node-table")
        window.click("Select all")
        audit("selection")
        dialog(window, audit, "cordon", "Cordon")
        window.click("Clear the selection")
        window.point("[aria-rowindex='2'] .Name")
        window.wait("the details are open", lambda: window.texts(DETAILS))
        tabs(window, audit, "node", "Usage", "Conditions", "Pods", "Events", "About")
        window.click("Close the details")

        tabs(window, audit, "watched", "Capacity", "Installations", "Diagnosis", "Activity", "Settings", "Add-ons")
        window.click("Browse the catalogue")
        window.see("cert-manager")
        audit("catalogue")
        dialog(window, audit, "add-on", "PgBouncer")
        dialog(window, audit, "forget", "More actions", "Forget…")
        window.click("Nodes", A_TAB)
        server.stop()
        window.see("As last seen")
        audit("stale")


def test_a_cluster_is_created_by_keyboard_alone_and_its_screens_pass(machines, slipway, window, audit):
    both = machines("10.77.56.11", "10.77.56.12")
    (slipway.home / ".ssh").mkdir()
    (slipway.home / ".ssh/config").write_text(f"IdentityFile {lab_key()}\n")
    window.script("addEventListener('pointerdown', () => { window.pointed = true }, true)")

    activate(window, "My machines")
    type_into(window, "User", "ops" + TAB)
    type_into(window, "Addresses", "10.77.56.11-12" + ENTER)
    window.see("Trust all 2 keys")
    audit("machines-untrusted")
    activate(window, "Trust all 2 keys")
    for machine in both:
        window.see("Debian", f"[aria-label='{machine.address}']")
    audit("machines")
    activate(window, "Continue")
    type_into(window, "Name", "keys" + TAB)
    audit("options")
    activate(window, "Continue")
    window.see("containerd", ".changes")
    audit("review")
    activate(window, "Create cluster")
    await_nodes(window, 2)
    assert window.script("return window.pointed") is None
    check(slipway.kubeconfig("keys"), 2)

    audit("nodes")
    window.click(both[1].name)
    window.click("Logs")
    window.wait("the log has lines", lambda: window.text("[role=log]"))
    audit("node-logs")
    window.click("Shell")
    window.see(f"ops@{both[1].name}", "[data-dock]")
    audit("node-shell")
    for title in ("Shell on", "Logs of"):
        window.click(f"Close {title} {both[1].name}")
    dialog(window, audit, "replace", "More for this node", "Replace…")
    dialog(window, audit, "rotate", "More actions", "Rotate machines…", awaited=".changes")
    dialog(window, audit, "delete", "More actions", "Delete…")
    tabs(window, audit, "cluster", "Diagnosis", "Certificates", "Settings", "Backups")
    dialog(window, audit, "schedule", "Set a schedule…")
    tabs(window, audit, "cluster", "Activity")
    window.click("Create keys")
    window.see(both[1].address, LANES)
    audit("operation")
