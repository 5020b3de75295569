"""A cluster inside a real lab cluster, from the window alone."""

import pytest

from nested.world import HOST, NAME, Api, world
from window.backend_flows import BACKEND, HEADER, actions, open_in, recorded_profile
from window.cloud_flows import DIAGRAM, delete
from window.driver import CONTROL, ESCAPE, TAB
from window.flows import DETAILS, DIALOG, LONG, await_nodes, tiles

CAUTIONS = "[aria-label=Cautions]"
GUESTS = "[aria-label='Hosted clusters']"
SIDEBAR = "nav .clusters button"


def open_cluster(window, name):
    window.click(name, SIDEBAR)
    window.see(name, "h1")


def test_a_tenant_needs_a_host_and_no_machines(window):
    window.click("Inside a cluster")
    window.see("This needs a host cluster", BACKEND)
    assert not window.offers("Continue")
    assert "Machines" not in window.text(HEADER)
    assert not any(words in window.text("main") for words in ("Pod range", "Pools", "Who may reach the API"))
    window.fill("Cores", "0" + TAB)
    window.see("could not run with none", "[aria-label=Isolation]")

    window.click("Back")
    window.click("My machines")
    window.see("Machines", HEADER)
    assert not window.texts("[aria-label=Isolation]")


@pytest.mark.slow
def test_a_tenant_is_created_shared_paused_and_deleted(slipway, open_window, tmp_path):
    with world(tmp_path, "10.77.14.201") as lab:
        window = open_in(lab, slipway, open_window)
        open_cluster(window, HOST)
        window.click("More actions")
        window.click("New cluster inside…")
        window.see(f"On the nodes of {HOST}", DIAGRAM)
        window.fill("Name", NAME + TAB)
        window.fill("Pods", "20" + TAB)
        window.click("Node ports")
        window.photograph("tenant-options")
        window.click("Continue")
        window.see("tenants can reach each other", "main")
        window.photograph("tenant-review")
        window.click("Create cluster")
        await_nodes(window, 1)

        profile = recorded_profile(slipway, NAME)
        assert (profile["host"], profile["nested"]) == (HOST, {"quota": {"pods": 20}, "allow": ["node-ports"]})
        window.see("Tenants can reach each other", CAUTIONS)
        assert "Pods sync only" not in window.text(CAUTIONS)
        assert not window.offers("Add machines")
        window.click(min(tiles(window)))
        window.see("Usage", DETAILS)
        assert not any(map(window.offers, ("Cordon", "Drain…", "Shell")))
        window.photograph("tenant")

        root = lab.tenancy()["rootNamespace"]
        window.click("Settings", "[role=tab]")
        window.see(root, BACKEND)
        window.photograph("tenant-settings")
        window.click("Share…")
        window.fill("Who it is for", "system:admin")
        window.click("Save kubeconfig…")
        window.see("kept for the cluster's own components", DIALOG)
        window.fill("Who it is for", "ada")
        window.choose_file("Save kubeconfig…", "Save their kubeconfig", shared := tmp_path / "ada.kubeconfig")
        window.gone(DIALOG)
        assert Api(shared).kubectl("auth", "whoami", "-o", "jsonpath={.status.userInfo.username}").strip() == "ada"

        window.click("Pause…")
        window.click("Pause cluster")
        window.see("It is paused", "main", LONG)
        assert not window.texts("[role=alert]")
        assert actions(window) == ["Edit cluster", "Wake…", "Renew certificates…", "Delete…"]
        window.press(ESCAPE)
        window.click("Clusters")
        window.see("All are answering, 1 more paused")
        assert [text.strip() for text in window.texts("tbody .link")] == [HOST, NAME]
        window.photograph("tenant-fleet")

        open_cluster(window, HOST)
        window.see(NAME, GUESTS)
        window.click("More actions")
        window.click("Delete…")
        window.see("It runs or manages 1 cluster", DIALOG)
        assert not window.offers("Delete cluster")
        window.click(NAME)
        window.click("Wake…")
        window.click("Wake cluster")
        window.see(f"Woke {NAME}", seconds=LONG)
        await_nodes(window, 1)

        window.click("More actions")
        window.click("Delete…")
        window.see("Delete the volumes too", DIALOG)
        delete(window, NAME)
        window.see(f"Deleted {NAME}", seconds=LONG)
        assert lab.host.get("namespace", root) is None


@pytest.mark.slow
def test_the_window_syncs_a_tenant_and_says_so_before_it_quits(slipway, open_window, tmp_path):
    with world(tmp_path, "10.77.14.202") as lab:
        window = open_in(lab, slipway, open_window)
        tenant = lab.create(nested={"syncer": "app"})
        open_cluster(window, NAME)
        window.see("Pods sync only while Slipway is open", CAUTIONS)
        tenant.kubectl("run", "idle", "--image=registry.k8s.io/busybox:1.27.2", "--", "sleep", "3600")
        window.wait("the pod runs", lambda: tenant.get("pod", "idle")["status"]["phase"] == "Running", LONG)

        window.press(CONTROL, "q")
        window.see(f"Sync the pods of {NAME}", DIALOG)
        window.photograph("tenant-quit")
        window.click_to_quit("Quit anyway")
