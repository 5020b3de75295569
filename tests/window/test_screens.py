"""The screens that need no cluster."""

import contextlib
import shutil
import sqlite3
from collections.abc import Callable

import pytest

from support.cli import Slipway
from support.lab import Machine, lab_key, run
from support.leaks import leaks_below
from window.driver import CONTROL, ENTER, ESCAPE, TAB, Window
from window.flows import DIALOG, save_key

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"
PROFILE = f"""# {MARKUP}
name: edge
ssh: {{user: ops, credential: deploy}}
pools:
  - {{name: control, role: control-plane, labels: {{tier: gold}}, hosts: [10.77.3.41]}}
"""


def test_credentials_are_added_tested_renamed_and_removed(
    machines: Callable[..., list[Machine]], slipway: Slipway, window: Window
) -> None:
    (machine,) = machines("10.77.3.41")
    window.click("Accounts")
    window.see("No keys or passwords yet")
    window.photograph("accounts-empty")
    save_key(window, "deploy", lab_key())
    window.click("Generate a key")
    window.fill("Name", "fresh" + ENTER)
    window.see("ssh-ed25519 ", DIALOG)
    window.click("Done")

    window.click("Test deploy")
    window.fill("Address", f"ops@{machine.address}" + ENTER)
    window.click("Trust")
    window.see("became root", DIALOG)
    window.click("Close")
    window.click("Test fresh")
    window.fill("Address", f"ops@{machine.address}" + ENTER)
    window.see(machine.address, f"{DIALOG} [role=alert]")
    window.photograph("test-refused")
    window.press(ESCAPE)

    (slipway.folder / "edge.yaml").write_text(PROFILE)
    slipway.run("profile", "import", slipway.folder / "edge.yaml")
    window.see("edge", "table")
    window.photograph("accounts")
    window.click("Actions for deploy")
    window.click("Rename…")
    window.fill("New name", "lab" + ENTER)
    window.gone(DIALOG)
    assert "credential: lab" in slipway.run("profile", "show", "edge").stdout
    window.click("Actions for fresh")
    window.click("Remove…")
    window.click("Remove")
    window.wait("one key is left", lambda: len(window.texts("tbody tr")) == 1)
    assert [each["name"] for each in slipway.json("credential", "list")] == ["lab"]

    window.click("Settings")
    window.see("System keyring")
    window.see(machine.address)
    window.photograph("settings")
    window.click(f"Forget the key of {machine.address}")
    window.click("Forget key")
    window.see("None yet.")


def test_profiles_are_edited_as_text_and_as_a_form(slipway: Slipway, window: Window) -> None:
    window.click("Profiles")
    window.see("No saved profiles")
    (slipway.folder / "edge.yaml").write_text(PROFILE)
    slipway.run("profile", "import", slipway.folder / "edge.yaml")
    window.see(MARKUP, "pre")

    window.click("Edit YAML")
    window.fill("Profile as YAML", PROFILE.replace("ssh:", "shh:").replace("\n", ENTER))
    window.see("line 3", f"{DIALOG} [role=alert]")
    assert window.texts(".faulty") == ["3"]
    window.photograph("profile-yaml-error")
    window.click("Cancel")

    window.click("Edit")
    window.fill("Addresses", "10.77.3.42" + ENTER)
    window.fill("Node name of 10.77.3.42", "big" + TAB)
    window.click("Continue")
    window.click("Save profile")
    window.see("name: big", "pre")
    assert "tier: gold" in window.text("pre")

    window.click("More actions")
    window.click("Duplicate")
    window.wait("there are two", lambda: len(window.texts("[aria-label='Saved profiles'] li")) == 2)
    window.photograph("profiles")
    window.click("More actions")
    window.click("Remove…")
    window.click("Remove")
    window.wait("the copy is gone", lambda: len(window.texts("[aria-label='Saved profiles'] li")) == 1)
    assert [saved["profile"]["name"] for saved in slipway.json("profile", "list")] == ["edge"]


def test_each_machine_shows_its_own_problem(machines: Callable[..., list[Machine]], window: Window) -> None:
    good, refusing = machines("10.77.3.51", "10.77.3.52")
    refusing.run("rm /home/ops/.ssh/authorized_keys")
    window.click("My machines")
    window.fill("User", "ops" + TAB)
    window.choose("Another key file")
    window.fill("Key file", str(lab_key()) + TAB)
    window.fill("Addresses", "10.77.3.999" + ENTER)
    window.see("10.77.3.999", "[role=alert]")
    window.fill("Addresses", "10.77.3.51-53" + ENTER)
    window.click("Trust all 2 keys")
    window.see("Debian", f"[aria-label='{good.address}']")
    window.see("Unauthorised", f"[aria-label='{refusing.address}']")
    window.see("Unreachable", "[aria-label='10.77.3.53']")
    window.photograph("machines-problems")

    window.click("Continue")
    window.fill("Pod range", "10.96.0.0/16" + TAB)
    window.see("overlaps the service range")
    window.click("Continue")
    window.see("There is no plan yet")
    assert not window.offers("Create cluster")


def test_a_passphrase_and_a_sudo_password_are_asked_once_for_all_machines(
    machines: Callable[..., list[Machine]], slipway: Slipway, window: Window
) -> None:
    both = machines("10.77.3.61", "10.77.3.62")
    for machine in both:
        machine.run("echo ops:sudo-for-tests | chpasswd; echo 'ops ALL=(ALL) PASSWD: ALL' >/etc/sudoers.d/zz-tests")
    key = slipway.home / ".ssh/work"
    key.parent.mkdir()
    shutil.copy(lab_key(), key)
    run("ssh-keygen", "-p", "-P", "", "-N", "key-for-tests", "-f", key)

    window.click("My machines")
    window.fill("User", "ops" + TAB)
    window.choose(key.name)
    window.paste("Addresses", "10.77.3.61,10.77.3.62\r\n")
    window.click("Trust all 2 keys")
    window.click("Enter it…")
    window.fill("Passphrase", "mistyped" + ENTER)
    window.see("passphrase", f"{DIALOG} [role=status], {DIALOG} [role=alert]")
    window.photograph("question-passphrase")
    window.fill("Passphrase", "key-for-tests" + ENTER)
    window.gone(DIALOG)
    for machine in both:
        window.see("sudo asks", f"[aria-label='{machine.address}']")
    window.photograph("machines-asking")
    window.click("Enter it…")
    window.fill("Password", "sudo-for-tests" + ENTER)
    for machine in both:
        window.see("Debian", f"[aria-label='{machine.address}']")
    assert leaks_below(slipway.data, ["key-for-tests", "sudo-for-tests"]) == []


@pytest.mark.parametrize("keyring", [False])
def test_with_no_keyring_the_window_says_so_and_offers_a_vault(slipway: Slipway, window: Window) -> None:
    password = "correct horse battery"
    window.see("This computer has no keyring")
    window.photograph("no-keyring")
    window.click("Accounts")
    window.click("Add key or password")
    window.fill("Name", "root")
    window.click("Password")
    window.fill("Password", password + ENTER)
    window.fill("New passphrase", slipway.passphrase)
    window.fill("Repeat it", slipway.passphrase)
    window.photograph("question-vault")
    window.click("Create vault")
    window.see("root", "table")
    assert "no keyring" not in window.text()
    assert leaks_below(slipway.folder, [password, slipway.passphrase]) == []


def test_the_keyboard_alone_reaches_sections_and_commands(slipway: Slipway, window: Window) -> None:
    window.see("Where should it run?")
    window.press(ENTER)
    window.see("New cluster", "h1")
    window.press(CONTROL, "4")
    window.see("Nothing has happened yet")
    window.press(CONTROL, "k")
    window.see("New cluster", DIALOG)
    window.photograph("palette")
    for letter in "dark":
        window.press(letter)
    window.see("dark theme", "[data-selected]")
    window.press(ENTER)
    window.wait("it is dark", lambda: window.script("return document.documentElement.dataset.theme") == "dark")
    assert slipway.json("settings")["theme"] == "dark"


def test_the_web_view_has_no_dialogs_and_runs_no_inline_script(window: Window) -> None:
    window.script(
        """window.__TAURI_INTERNALS__.invoke("plugin:dialog|open", {options: {}}).catch((e) => { window.refusal = e });
        document.head.append(Object.assign(document.createElement("script"), {textContent: "window.ran = true"}))"""
    )
    assert "not allowed" in window.wait("the call is refused", lambda: window.script("return window.refusal"))
    assert window.script("return window.ran") is None


def test_a_backup_is_written_only_where_the_dialog_chose(slipway: Slipway, window: Window) -> None:
    to = str(slipway.folder / "unchosen.backup")
    ask = "window.__TAURI_INTERNALS__.invoke('call', arguments[0]).catch((e) => { window.refusal = e.cause })"
    for name, arguments in {
        "fetch_backup": {"name": "demo", "file": "a.backup", "to": to},
        "start_task": {"name": "demo", "task": {"kind": "backup", "to": to}, "approved": []},
    }.items():
        window.script(f"window.refusal = null; {ask}", {"name": name, "arguments": arguments})
        assert "chosen in the dialog" in window.wait("it is refused", lambda: window.script("return window.refusal"))


def test_control_plane_backup_and_pool_settings_need_no_yaml(slipway: Slipway, window: Window) -> None:
    window.click("Profiles")
    window.click("New profile")
    window.fill("Addresses", "10.77.3.111-113" + ENTER)
    window.click("etcd only", "[aria-label='Role of 10.77.3.113'] option")
    window.click("Continue")
    window.see("External", "[aria-label='The cluster to be']")
    window.click("Scheduled backups")
    window.choose("At times of my own")
    window.fill("Times", "0 3 * * *" + TAB)
    window.see("is not a schedule")
    for label, text in {
        "Times": "Mon 03:30",
        "Backups to keep": "3",
        "Seconds to wait for each node": "60",
        "Workers to upgrade or rotate at once": "2",
    }.items():
        window.fill(label, text + TAB)
    window.photograph("options-care")
    for label, text in {
        "Labels of workers": "disk=ssd",
        "Taints of workers": "gpu=yes:NoSchedule",
        "Most pods on a node": "50",
        "More names for the API": "a.example.com, 192.0.2.1",
        "Your balancer or DNS name": "k8s.example.com:443",
    }.items():
        window.fill(label, text + TAB)
    window.photograph("options-control-plane")
    window.click("Save profile")
    window.see("role: etcd", "pre")

    (profile,) = (saved["profile"] for saved in slipway.json("profile", "list"))
    control, workers, etcd = profile["pools"]
    assert etcd == {"name": "etcd", "role": "etcd", "hosts": ["10.77.3.113"]}
    assert (control["maxPods"], workers["labels"], workers["taints"]) == (50, {"disk": "ssd"}, ["gpu=yes:NoSchedule"])
    assert profile["api"] == {"address": "k8s.example.com:443", "names": ["a.example.com", "192.0.2.1"]}
    assert profile["backups"] == {"schedule": "Mon 03:30", "keep": 3}
    assert (profile["drain"], profile["upgrade"]) == ({"timeout": 60}, {"batch": 2})


def test_a_file_that_is_no_backup_is_refused(slipway: Slipway, window: Window) -> None:
    (slipway.folder / "notes.backup").write_text("Not a backup.")
    window.click("Restore from a backup")
    window.choose_file("Browse…", "Choose a backup", slipway.folder / "notes.backup")
    window.see("notes.backup", "[role=alert]")
    window.photograph("restore-refused")
    assert not window.offers("Choose machines…")


def test_a_newer_data_folder_is_explained(slipway: Slipway, open_window: Callable[..., Window]) -> None:
    slipway.run("list")
    with contextlib.closing(sqlite3.connect(next(slipway.data.glob("*.db")))) as database:
        database.execute("PRAGMA user_version = 9999")
    window = open_window()
    window.see("Slipway cannot open its data folder")
    window.see("newer", "[role=alert]")
    window.photograph("newer-data")
