"""ACK Serverless from the window alone, against the fake of Alibaba Cloud."""

import pytest

from ack.world import ACCOUNT, world
from window.backend_flows import BACKEND, HEADER, actions, open_in, recorded_profile
from window.cloud_flows import DIAGRAM, delete, value_of
from window.flows import DIALOG, LONG, await_nodes


def test_an_account_without_machines_leads_to_its_backend(slipway, open_window, tmp_path):
    with world(tmp_path, has_api=False) as cloud:
        window = open_in(cloud, slipway, open_window)
        window.see("Hetzner Cloud")
        assert not window.offers("Alibaba Cloud")
        window.click("Accounts")
        window.click(f"Actions for the account {ACCOUNT}")
        window.click("New cluster here")
        window.see("closed to new users", BACKEND)
        assert "Machines" not in window.text(HEADER)
        window.pick("Region", cloud.fake.region)
        window.pick("VPC", cloud.their_network)
        window.see("vSwitches")
        window.click("Keep the API private")
        window.see("within the VPC", DIAGRAM)
        window.photograph("ack-options")
        window.click("Continue")
        window.click("Save as profile")
        window.see("Saved the profile")

        settings = recorded_profile(slipway)["ack"]
        [vswitch] = settings.pop("vswitches")
        assert vswitch in cloud.their_vswitches
        assert settings == {**cloud.profile["ack"], "vpc": cloud.their_network, "privateEndpoint": True}


@pytest.mark.slow
def test_a_serverless_cluster_is_created_and_deleted(slipway, open_window, tmp_path):
    with world(tmp_path) as cloud:
        window = open_in(cloud, slipway, open_window)
        window.click("ACK Serverless")
        window.wait("a region is suggested", lambda: value_of(window, "Region"))
        window.pick("Region", cloud.fake.region)
        window.click("Continue")
        window.see("Make an ACK Serverless cluster", "main")
        window.photograph("ack-review")
        window.click("Create cluster")
        await_nodes(window, 1)

        assert recorded_profile(slipway)["ack"] == cloud.profile["ack"]
        assert not window.offers("Add machines")
        window.click("Kubeconfig")
        window.click("Show and copy…")
        window.see("Whoever has this is an administrator", DIALOG)
        window.click("Close")

        assert actions(window) == ["Edit cluster", "Refresh the profile…", "Delete…"]
        window.click("Delete…")
        delete(window, "my-cluster")
        window.see("Where should it run?", seconds=LONG)
        assert slipway.json("account", "search", ACCOUNT, "--region", cloud.fake.region)["resources"] == []
