"""Looking after a cluster from the window: certificates, backups, restores, a rebuild and a hand-over."""

import contextlib
import sqlite3
from collections.abc import Callable
from pathlib import Path

import pytest

from support.cli import Slipway
from support.lab import Machine, check, kubectl, lab, lab_key
from support.leaks import leaks_below
from window.driver import CONTROL, ENTER, ESCAPE, TAB, Window
from window.flows import DIALOG, LONG, await_nodes

pytestmark = pytest.mark.slow

NAME = "harbour"
PASSPHRASE = "backup-for-tests"
WEEK_MS = 7 * 86_400_000


def test_a_cluster_is_renewed_backed_up_restored_rebuilt_and_adopted(
    machines: Callable[..., list[Machine]], slipway: Slipway, open_window: Callable[..., Window]
) -> None:
    control, worker = machines("10.77.3.101", "10.77.3.102")
    slipway.apply(slipway.profile(NAME, control, worker))
    _record_an_expiry_within_a_week(slipway)
    window = open_window()
    _renew(window, control, worker)

    kubectl(slipway.kubeconfig(NAME), "create", "configmap", "precious", "--from-literal=kept=yes")
    precious = _uid(slipway, "configmap", "precious")
    backup, scheduled = slipway.folder / "by hand.backup", slipway.folder / "scheduled.backup"
    _back_up(window, backup)
    _schedule(window, control, scheduled)
    kubectl(slipway.kubeconfig(NAME), "delete", "configmap", "precious")
    _restore(window, backup)
    assert _uid(slipway, "configmap", "precious") == precious

    before = _uid(slipway, "node", worker.name)
    _rebuild(window, worker)
    assert _uid(slipway, "node", worker.name) != before
    assert leaks_below(slipway.data, [PASSPHRASE]) == []

    identity = _uid(slipway, "namespace", "kube-system")
    window = _on_another_computer(window, slipway, open_window, "second")
    _adopt(window, control, worker)
    assert _uid(slipway, "namespace", "kube-system") == identity
    check(slipway.kubeconfig(NAME), 2)

    _lose(window, control, worker)
    window = _on_another_computer(window, slipway, open_window, "third")
    _restore_elsewhere(window, scheduled, *machines("10.77.3.103"))
    assert _uid(slipway, "configmap", "precious") == precious


def _on_another_computer(window: Window, slipway: Slipway, open_window: Callable[..., Window], name: str) -> Window:
    window.press(CONTROL, "k")
    window.click_to_quit("Quit")
    slipway.environment["SLIPWAY_HOME"] = str(slipway.folder / name)
    return open_window()


def _uid(slipway: Slipway, kind: str, name: str) -> str:
    return kubectl(slipway.kubeconfig(NAME), "get", kind, name, "-o=jsonpath={.metadata.uid}")


def _record_an_expiry_within_a_week(slipway: Slipway) -> None:
    """The warning comes from the date last seen, which spares this test a year's wait."""
    with contextlib.closing(sqlite3.connect(next(slipway.data.glob("*.db")))) as database, database:
        database.execute("UPDATE clusters SET expires_at = unixepoch() * 1000 + ?", [WEEK_MS])


def _await_success(window: Window, note: str) -> None:
    """A failure ends the wait at once, with what the window says about it."""

    def done() -> bool:
        text = window.text()
        assert "The operation failed" not in text, text
        assert "Nothing was started" not in text, text
        return note in text

    window.wait(f"it says {note!r}", done, LONG)


def _choose_passphrase(window: Window) -> None:
    window.see("A lost passphrase cannot be recovered", DIALOG)
    window.fill("New passphrase", PASSPHRASE)
    window.fill("Repeat it", "mistyped")
    assert not window.offers("Use this passphrase")
    window.fill("Repeat it", PASSPHRASE)
    window.photograph("question-backup")
    window.click("Use this passphrase")


def _renew(window: Window, control: Machine, worker: Machine) -> None:
    window.see("6 days left", "table")
    window.photograph("clusters-expiring")
    window.click(NAME)
    await_nodes(window, 2)
    window.photograph("cluster-expiring")
    serial = "openssl x509 -in /etc/kubernetes/pki/apiserver.crt -noout -serial"
    before = control.run(serial)
    window.click("Renew…")
    window.see(control.address, ".changes")
    window.see(f"slipway renew {NAME}", DIALOG)
    window.photograph("renew-plan")
    assert control.run(serial) == before
    window.click("Renew certificates")
    _await_success(window, f"Renewed the certificates of {NAME}")
    assert control.run(serial) != before
    for words in (control.address, worker.address, "This computer", "apiserver", "Authority", "days left"):
        window.see(words, "table")
    assert "A certificate expires" not in window.text()
    window.photograph("certificates")


def _back_up(window: Window, backup: Path) -> None:
    window.click("Backups")
    window.see("no schedule is set")
    window.photograph("backups-empty")
    window.choose_file("Back up now…", "Save the backup", backup)
    _choose_passphrase(window)
    window.see(f"slipway backup {NAME} --to '{backup}'", DIALOG)
    window.see("step", ".changes")
    window.photograph("backup-plan")
    window.click("Back up")
    _await_success(window, f"Backed up {NAME}")
    assert b"precious" not in backup.read_bytes()


def _schedule(window: Window, control: Machine, copy: Path) -> None:
    window.click("Set a schedule…")
    window.choose("At times of my own")
    window.fill("Times", "minutely" + TAB)
    window.fill("Folder on the control planes", "backups" + ENTER)
    window.see("is not a full path", DIALOG)
    window.fill("Folder on the control planes", "/srv/backups" + TAB)
    window.photograph("schedule")
    window.click("Continue")
    _choose_passphrase(window)
    window.see(control.address, ".changes")
    window.photograph("schedule-plan")
    window.click("Apply changes")
    _await_success(window, f"Updated {NAME}")

    window.wait("the schedule has made one", lambda: control.run("find /srv/backups -name '*.backup'"), LONG)
    window.click("Backups")
    window.see("/srv/backups")
    window.see(control.address, "table")
    window.photograph("backups")
    window.choose_file("Save a copy…", "Save the backup", copy)
    window.see("Saved the backup as")
    assert copy.stat().st_size in map(int, control.run("stat -c %s /srv/backups/*.backup").split())

    window.click("Turn off…")
    window.click("Apply changes")
    _await_success(window, f"Updated {NAME}")
    window.click("Backups")
    window.see("Set a schedule…")


def _restore(window: Window, backup: Path) -> None:
    window.click("Restore…")
    window.fill("Backup file", str(backup) + ENTER)
    window.fill("Passphrase", "mistyped" + ENTER)
    window.see("does not open this backup", DIALOG)
    window.fill("Passphrase", PASSPHRASE + ENTER)
    window.see("Where should it be restored?")
    window.see(NAME, ".facts")
    window.photograph("restore")

    window.click("Change them…")
    window.see(f"Machines for {NAME}", "h1")
    window.see("Debian", "article")
    window.photograph("restore-machines")
    window.click("Restore")

    window.click("Review the plan…")
    window.see("step", ".changes")
    assert not window.offers("Restore cluster")
    window.fill(f"Type {NAME} to confirm", NAME)
    window.photograph("restore-plan")
    window.click("Restore cluster")
    _await_success(window, f"Restored {NAME}")
    await_nodes(window, 2)


def _rebuild(window: Window, worker: Machine) -> None:
    window.click("More actions")
    window.click("Rotate machines…")
    window.click("control")
    window.see(f"slipway rotate {NAME} --only workers", DIALOG)
    window.see(worker.address, ".changes")
    window.photograph("rotate-plan")
    window.press(ESCAPE)

    window.click(worker.name)
    window.photograph("node-actions")
    window.click("More for this node")
    window.click("Rebuild…")
    window.see(f"--only {worker.name}", DIALOG)
    window.click("Rebuild node")
    _await_success(window, f"Rebuilt machines of {NAME}")
    await_nodes(window, 2)


def _list_machines(window: Window, *machines: Machine) -> None:
    window.fill("User", "ops" + TAB)
    window.choose("Another key file")
    window.fill("Key file", str(lab_key()) + TAB)
    window.fill("Addresses", " ".join(machine.address for machine in machines) + ENTER)


def _adopt(window: Window, control: Machine, worker: Machine) -> None:
    window.click("Adopt a cluster")
    window.fill("Name of the cluster", "another" + TAB)
    _list_machines(window, control, worker)
    window.click("Trust all 2 keys")
    window.see(NAME, f"[aria-label='{control.address}']")
    window.photograph("adopt-wrong-name")
    window.fill("Name of the cluster", NAME + TAB)
    window.wait("both pass", lambda: not window.texts("article [data-tone=bad], article .spin"))
    window.click("Continue")
    window.click("Continue")
    window.see(f"These machines are the cluster {NAME} already")
    window.photograph("adopt-plan")
    window.click("Adopt")
    await_nodes(window, 2)


def _lose(window: Window, control: Machine, worker: Machine) -> None:
    lab("stop", control)
    window.click("Certificates")
    window.see(worker.address, "table", LONG)
    window.see("Not every machine could be read")
    window.see("Unreachable", "main > header", LONG)
    assert window.offers("Renew…")
    window.photograph("certificates-unreachable")
    lab("stop", worker)


def _restore_elsewhere(window: Window, backup: Path, machine: Machine) -> None:
    window.photograph("first-run")
    window.click("Restore from a backup")
    window.choose_file("Browse…", "Choose a backup", backup)
    window.fill("Passphrase", PASSPHRASE + ENTER)
    window.see("This backup names no machines")
    window.click("Choose machines…")
    _list_machines(window, machine)
    window.click(f"Trust {machine.address}")
    window.see("Debian", "article")
    window.click("Continue")
    window.click("Review the plan…")
    window.fill(f"Type {NAME} to confirm", NAME)
    window.see(machine.address, ".changes")
    window.photograph("restore-elsewhere-plan")
    window.click("Restore cluster")
    _await_success(window, f"Restored {NAME}")
    await_nodes(window, 1)
