"""Each of EKS, kOps and Cluster API is created from the window alone, in the world of its own tests."""

import pytest

from cluster_api.cloud import IMAGE_ID
from cluster_api.world import world as cluster_api_world
from eks.world import world as eks_world
from kops.world import world as kops_world
from window.backend_flows import (
    ALLOW,
    BACKEND,
    HEADER,
    actions,
    choose_machines,
    choose_options,
    open_in,
    recorded_profile,
)
from window.cloud_flows import DIAGRAM, PRICE, delete
from window.driver import ESCAPE, TAB
from window.flows import DETAILS, DIALOG, LONG, await_nodes, tiles

RESOURCES = "[aria-label=Resources]"
OPERATOR = "arn:aws:iam::123456789012:role/operator"


@pytest.mark.slow
def test_eks_is_created_refreshed_and_deleted(slipway, open_window, tmp_path):
    with eks_world(tmp_path) as world:
        window, before = open_in(world, slipway, open_window), world.fake.resources()
        window.see("Preview")
        window.photograph("backends-first-run")
        window.click("Amazon EKS")
        choose_machines(window, world.profile)
        window.see("Preview", BACKEND)
        assert not window.offers("Add my own machines")
        window.fill("Most in workers", "4" + TAB)
        window.see("Run by Amazon EKS", DIAGRAM)
        window.see("Scales from 2 to 4", DIAGRAM)
        window.wait("the price is known", lambda: "$" in window.text(PRICE))
        assert "control plane" in window.text("[aria-label='Monthly price']").lower()
        window.photograph("eks-machines")

        window.click("Continue")
        choose_options(window, world.profile)
        assert not any(words in window.text("main") for words in ("Pod range", "Extra packages", "Scheduled backups"))
        window.click("Add access")
        window.fill("IAM user or role", "operator" + TAB)
        window.see("not the ARN of an IAM user or role")
        window.fill("IAM user or role", OPERATOR + TAB)
        window.photograph("eks-options")
        window.click("Continue")
        window.see("is a preview", "main")
        assert world.fake.resources() == before
        window.click("Create cluster")
        await_nodes(window, 2)

        profile = recorded_profile(slipway)
        assert profile["eks"] == {"access": [{"principal": OPERATOR, "policy": "view"}]}
        assert [(pool["role"], pool["count"], pool["max"]) for pool in profile["pools"]] == [("worker", 2, 4)]
        window.see("Preview", HEADER)
        assert not window.offers("Certificates")
        assert not window.offers("Backups")
        window.click(min(tiles(window)))
        window.see("Usage", DETAILS)
        assert not window.offers("Shell")
        window.click("More for this node")
        window.click("Rotate its pool…")
        window.see("slipway rotate my-cluster", DIALOG)
        window.click("Cancel")

        window.click("Settings", "[role=tab]")
        window.see("AWS gives no access to etcd", BACKEND)
        window.photograph("eks-settings")
        window.click("Refresh…")
        window.see("There is nothing to do", DIALOG)
        window.click("Cancel")

        assert actions(window) == [
            "Edit cluster",
            "New cluster inside…",
            "Rotate machines…",
            "Refresh the profile…",
            "Delete…",
        ]
        window.click("Delete…")
        delete(window, "my-cluster")
        window.see("Where should it run?", seconds=LONG)
        assert world.fake.resources() == before


@pytest.mark.slow
def test_kops_is_created_with_terraforms_plan_in_view(slipway, open_window, tmp_path):
    with kops_world(tmp_path) as world:
        window = open_in(world, slipway, open_window)
        window.click("kOps")
        choose_machines(window, world.profile)
        window.see("Preview", BACKEND)
        window.click("Continue")
        choose_options(window, world.profile)
        window.pick("Applied by", "opentofu")
        window.photograph("kops-options")
        window.click("Continue")
        window.see("to add", RESOURCES, LONG)
        assert "aws_autoscaling_group." in window.text(RESOURCES)
        window.photograph("kops-review")
        window.click("Create cluster")
        await_nodes(window, 3)

        profile = recorded_profile(slipway)
        assert (profile["backend"], profile["kops"]) == ("kops", {"program": "opentofu"})
        assert "Unlock the state…" in actions(window)
        window.click("Unlock the state…")
        window.see("There is nothing to do", DIALOG)
        assert not window.offers("Unlock state")


@pytest.mark.slow
def test_cluster_api_is_created_through_a_management_cluster(slipway, open_window, tmp_path):
    with cluster_api_world(tmp_path) as world:
        window, host = open_in(world, slipway, open_window), world.profile["host"]
        window.click("New cluster")
        window.click("Cluster API")
        choose_machines(window, world.profile)
        window.see("Choose a management cluster to continue")
        window.pick("Management cluster", host)
        window.see(host, DIAGRAM)
        window.see("Choose an image to continue")
        assert not window.offers("Continue")
        window.pick("Image of control", IMAGE_ID)
        window.photograph("cluster-api-machines")
        window.click("Continue")
        choose_options(window, world.profile)
        window.click("Add a file to workers")
        window.fill("Path", "/etc/motd")
        window.fill("Content", "Welcome")
        window.photograph("cluster-api-options")
        window.click("Continue")
        window.see("is a preview", "main")
        window.click("Create cluster")
        await_nodes(window, 3)

        profile = recorded_profile(slipway)
        assert (profile["backend"], profile["host"]) == ("cluster-api", host)
        assert [pool["image"] for pool in profile["pools"]] == [IMAGE_ID] * 2
        assert profile["pools"][1]["files"] == [{"path": "/etc/motd", "content": "Welcome"}]
        window.click(min(name for name in tiles(window) if "workers" in name))
        window.click("More for this node")
        window.click("Replace…")
        window.wait("the plan is there", lambda: window.offers("Replace machine"))
        window.click("Cancel")
        window.click("Settings", "[role=tab]")
        window.click(host, f"{BACKEND} button")
        window.see(host, "h1")


def test_a_draft_changes_backend_and_stays_valid(slipway, open_window, tmp_path):
    with eks_world(tmp_path) as world:
        window = open_in(world, slipway, open_window)
        window.click("Amazon EKS")
        choose_machines(window, world.profile)
        window.pick("Capacity of workers", "spot")
        window.see("Spot", DIAGRAM)
        window.click("Continue")
        window.see(ALLOW)
        window.click("EBS storage")
        window.click("Back")
        window.click("kubeadm", "[role=radio]")
        window.see("Control planes", "main")
        assert "Preview" not in window.text("main")
        window.click("Continue")
        window.see("Who may reach SSH and the API")
        window.click("Continue")
        window.click("Save as profile")
        window.see("Saved the profile")

        profile = recorded_profile(slipway)
        assert not profile.keys() & {"backend", "eks"}
        assert [(pool["role"], "spot" in pool) for pool in profile["pools"]] == [
            ("control-plane", False),
            ("worker", False),
        ]


def test_an_accounts_eks_cluster_is_imported(slipway, open_window, tmp_path):
    with eks_world(tmp_path) as world:
        world.add_foreign_cluster("Their_Shop")
        world.add_foreign_cluster("unfinished", has_api=False)
        window, before = open_in(world, slipway, open_window), world.fake.resources()
        window.click("Import from Amazon EKS")
        window.pick("Region", world.fake.region)
        window.see("unfinished", DIALOG)
        assert not window.offers("Import cluster")
        assert len(window.texts(f"{DIALOG} [type=radio]:enabled")) == 1
        window.click("Their_Shop", "input")
        window.see(f"Their_Shop --region {world.fake.region} --name their-shop", DIALOG)
        window.photograph("eks-import")
        window.click("Import cluster")
        window.see("their-shop", "h1")
        await_nodes(window, 2)
        assert actions(window) == ["New cluster inside…", "Forget…"]
        window.press(ESCAPE)

        window.click("Accounts")
        window.click(f"Actions for the account {world.profile['pools'][0]['account']}")
        window.click("Import from Amazon EKS…")
        window.pick("Region", world.fake.region)
        window.click("Open their-shop")
        window.see("their-shop", "h1")
        assert world.fake.resources() == before
