"""From an empty window to a cluster on a cloud, and back to an empty account, by clicks alone."""

from pathlib import Path

from clouds.machines import LabMachines
from support.cli import Slipway
from support.lab import check
from support.leaks import leaks_below
from window.cloud_flows import LANES, PROVIDER, choose_size, delete, give_credentials, price, running_cloud, value_of
from window.driver import Window
from window.flows import DIALOG, LONG, await_nodes, tiles


def test_an_account_becomes_a_cluster_and_nothing_is_left(slipway: Slipway, window: Window, tmp_path: Path) -> None:
    with running_cloud(LabMachines("10.77.15"), tmp_path / "cloud") as cloud:
        before = cloud.resources()
        window.click(PROVIDER)
        give_credentials(window, cloud, cloud.credentials())
        window.see("Signed in", DIALOG)
        window.click("Continue")

        for pool in ("control", "workers"):
            choose_size(window, pool, cloud.size)
        window.click("Fewer in workers")
        monthly = price(window)
        window.click("Continue")
        allowed = window.wait("this computer is allowed", lambda: value_of(window, "Who may reach SSH and the API"))
        window.click("Continue")
        window.see(f"€{monthly:.2f}", "[aria-label=Price] header")
        assert cloud.resources() == before
        window.click("Create cluster")

        window.see("steps so far", "main")
        window.see("hetzner/", LANES)
        window.photograph("cloud-operation-early")
        # A short bar has no room for its title.
        window.wait("a machine has its steps", lambda: window.texts(f"{LANES} [aria-label^='Start containerd']"), LONG)
        window.photograph("cloud-operation")
        await_nodes(window, 2)
        check(slipway.kubeconfig("my-cluster"), 2)
        assert set(tiles(window)) == set(cloud.instances())
        assert all(cloud.admitted(name, 22) == {allowed} for name in cloud.instances())
        window.photograph("cloud-nodes")

        [worker] = [name for name in cloud.instances() if "workers" in name]
        window.click(worker)
        window.click("More for this node")
        window.click("Shrink its pool by one…")
        window.see("drains and deletes 1 machine")
        window.photograph("cloud-edit")
        window.click("Discard")

        window.click(worker)
        window.click("More for this node")
        window.click("Replace…")
        window.see(f"slipway rotate my-cluster --only {worker}", DIALOG)
        window.wait("the plan is there", lambda: window.offers("Replace machine"))
        window.photograph("cloud-replace")
        window.click("Replace machine")
        window.see(worker, LANES)
        await_nodes(window, 2)
        assert worker not in cloud.instances()
        assert set(tiles(window)) == set(cloud.instances())

        window.click("More actions")
        window.click("Delete…")
        delete(window, "my-cluster")
        window.see("Where should it run?", seconds=LONG)
        assert cloud.resources() == before
        for folder in (slipway.data, slipway.home, slipway.temporary):
            assert leaks_below(folder, cloud.secrets()) == []
