"""Stopping, resuming, growing and deleting a cluster from the window."""

import subprocess
from collections.abc import Callable

import pytest

from support.cli import APPROVE, Slipway
from support.lab import Machine, check, lab
from support.waiting import until
from window.desktop import running
from window.driver import CONTROL, ENTER, ESCAPE, Window
from window.flows import DIALOG, DRAWER, LONG, await_nodes, create_from_draft

pytestmark = pytest.mark.slow

Machines = Callable[..., list[Machine]]


def test_work_is_cancelled_by_the_command_line_then_interrupted_by_quitting_and_resumed(
    machines: Machines, slipway: Slipway, open_window: Callable[..., Window]
) -> None:
    window = open_window(slipway.profile("solo", *machines("10.77.3.21")))
    create_from_draft(window)

    slipway.run("cancel", "solo")
    window.see("The operation was cancelled")
    window.photograph("operation-cancelled")
    window.click("Resume")
    window.see("Running", "main > header")

    window.press(CONTROL, "q")
    window.see("Create solo", DIALOG)
    window.photograph("quit")
    window.click("Keep working")
    assert slipway.json("list")[0]["state"] == "creating"
    window.press(CONTROL, "q")
    window.see("Quit while work is running?")
    window.click_to_quit("Quit anyway")
    assert slipway.json("list")[0]["state"] == "interrupted"

    window = open_window()
    window.see("Interrupted", DRAWER)
    window.photograph("interrupted")
    window.click("Resume")
    window.see("Running", "main > header")
    await_nodes(window, 1)
    kubeconfig = slipway.kubeconfig("solo")

    window.click("Settings", "[role=tab]")
    window.click("Forget…")
    window.click("Forget cluster")
    window.see("Where should it run?")
    check(kubeconfig, 1)


def test_a_failure_stays_in_view_with_its_cause_until_it_is_resumed(
    machines: Machines, slipway: Slipway, open_window: Callable[..., Window]
) -> None:
    (machine,) = machines("10.77.3.25")
    # A file where the CNI plugins' folder has to go.
    machine.run("touch /opt/cni")
    window = open_window(slipway.profile("solo", machine))
    create_from_draft(window)
    window.see("The operation failed", seconds=LONG)
    window.see(f"{machine.address}: ", "[role=alert]")
    window.see("/opt/cni", "[role=alert]")
    window.fill("Search the log", "/opt/cni")
    window.see("/opt/cni", "[role=log] mark")
    window.photograph("operation-failed")

    machine.run("rm /opt/cni")
    window.click("Resume")
    window.see("Running", "main > header")
    await_nodes(window, 1)


def test_three_control_planes_are_chosen_and_a_dead_one_is_replaced_from_its_tile(
    machines: Machines, slipway: Slipway, open_window: Callable[..., Window]
) -> None:
    first, *others, spare = machines("10.77.3.71", "10.77.3.72", "10.77.3.73", "10.77.3.74")
    window = open_window(slipway.profile("trio", first, *others))
    for machine in others:
        window.click("Control plane", f"[aria-label='Role of {machine.address}'] option")
    create_from_draft(window)
    await_nodes(window, 3)

    lab("stop", first)
    window.wait("another control plane reports it", lambda: "stopped reporting" in window.text("main"), LONG)
    window.script("document.querySelector('[data-node]').click()")
    window.photograph("node-lost")
    window.click("More for this node")
    window.click("Replace…")
    window.fill("Address of the new machine", spare.address + ENTER)
    window.see(f"{first.address} will leave the cluster")
    window.click(f"Trust {spare.address}")
    window.see("Debian", f"[aria-label='{spare.address}']")
    window.click("Continue")
    window.photograph("update-options")
    window.click("Continue")
    window.see("Remove its member from etcd", seconds=LONG)
    window.photograph("replace-plan")
    window.click("Apply changes")
    window.see("Running", "main > header", LONG)
    await_nodes(window, 3)
    nodes = slipway.json("status", "trio")["nodes"]
    assert [(node["name"], node["role"]) for node in nodes] == [(m.name, "control-plane") for m in (*others, spare)]
    check(slipway.kubeconfig("trio"), 3)


def test_a_newer_release_is_offered_and_upgraded_to(machines: Machines, slipway: Slipway, window: Window) -> None:
    slipway.apply(slipway.profile("aging", *machines("10.77.3.81"), kubernetes="1.33"))
    window.click("aging")
    window.click("Upgrade to 1.34.3…")
    window.photograph("upgrade-options")
    window.click("Continue")
    window.see("Save a snapshot of etcd")
    window.click("Apply changes")
    window.see("Running", "main > header")
    await_nodes(window, 1)
    window.see("1.34.3", "[data-node]")
    assert not window.offers("Upgrade to 1.34.3…")
    check(slipway.kubeconfig("aging"), 1)


def test_a_cluster_from_the_command_line_is_followed_grown_and_deleted(
    machines: Machines, slipway: Slipway, window: Window
) -> None:
    control, worker = machines("10.77.3.31", "10.77.3.32")
    notifications = slipway.folder / "notifications"
    monitor = ["dbus-monitor", "interface=org.freedesktop.Notifications"]
    with notifications.open("w") as log, running(monitor, slipway.environment, stdout=log, stderr=subprocess.STDOUT):
        slipway.start("apply", slipway.profile("my-cluster", control), *APPROVE)
        window.click("Create my-cluster")
        await_nodes(window, 1)
        until("the desktop is notified", lambda: "my-cluster is ready" in notifications.read_text(), 30)

    window.press(CONTROL, "n")
    window.click("My machines")
    window.fill("Addresses", worker.address + ENTER)
    window.click("Continue")
    window.fill("Name", "my-cluster")
    window.see("A cluster has this name already.")
    window.click("Continue")
    window.see("exists already")
    assert not window.offers("Create cluster")

    window.click("Edit that cluster")
    window.see("In the cluster")
    window.fill("Addresses", worker.address + ENTER)
    window.click(f"Trust {worker.address}")
    window.see("Debian", f"[aria-label='{worker.address}']")
    window.photograph("add-workers")
    window.click("Continue")
    window.click("Continue")
    window.click("Apply changes")
    await_nodes(window, 2)

    window.click("Kubeconfig")
    window.click("Merge into my kubeconfig")
    window.see("Added the context")
    check(slipway.home / ".kube/config", 2)
    window.click("Settings", "[role=tab]")
    window.see(control.address, ".facts")
    window.click("SSH tunnel")
    window.see("Open at https://127.0.0.1:")
    window.photograph("cluster-settings")
    window.click("Show…")
    window.see("client-key-data", DIALOG)
    window.click("Copy the kubeconfig")
    window.wait("it is copied", lambda: window.offers("Copied"))
    window.press(ESCAPE)
    window.click("Forget…")
    window.see(worker.address, DIALOG)
    window.photograph("forget")
    window.click("Cancel")

    window.click("Nodes")
    lab("cut", control)
    window.see("Unreachable", "main > header", LONG)
    window.see("As last seen")
    window.photograph("cluster-unreachable")
    lab("mend", control)
    lab("stop", worker)

    window.click("More actions")
    window.click("Delete…")
    window.fill("Type my-cluster to confirm", "my-cluster")
    window.see(worker.address, f"{DIALOG} [role=alert]")
    assert not window.offers("Delete cluster")
    window.click("Skip machines that cannot be reached, and leave them as they are")
    window.see("This will be left behind")
    window.photograph("delete")
    window.click("Delete cluster")
    window.see("Where should it run?", seconds=LONG)
    assert slipway.json("list") == []
    control.run("test ! -e /etc/kubernetes/admin.conf")

    window.click("Activity")
    window.see("Delete my-cluster", "table")
    window.photograph("activity")
