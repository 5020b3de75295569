"""An EKS cluster's life, through the real command line."""

import base64
import email
import json

import pytest

from addons.repositories import served
from addons.samples import chart, config_map, states
from clouds.tenant import ALLOWED, NAME
from eks.contents import DAEMONS, EBS, addon_versions
from eks.owner import actions

pytestmark = pytest.mark.slow

OPS, DEV = (f"arn:aws:iam::123456789012:role/teams/{name}" for name in ("ops", "dev"))
POLICY = "arn:aws:eks::aws:cluster-access-policy/AmazonEKS{}Policy"
BATCH = {
    "name": "batch",
    "otherSizes": ["t3.large"],
    "spot": True,
    "count": 1,
    "min": 0,
    "max": 5,
    "labels": {"team": "data"},
    "taints": ["batch=yes:NoSchedule"],
    "maxPods": 60,
    "disk": 80,
    "zone": "eu-west-1b",
}


def run_pod(owner, node, **metadata):
    """With no grace period it goes at once, though no kubelet runs."""
    spec = {"nodeName": node, "terminationGracePeriodSeconds": 0, "containers": [{"name": "a", "image": "a.test"}]}
    owner.server.api.post("/api/v1/namespaces/default/pods", {"metadata": {"name": "web", **metadata}, "spec": spec})


def test_a_cluster_is_made_as_its_profile_says_and_deleted_without_a_trace(owner, tmp_path):
    greeter = {"name": "greeter", "chart": str(chart(tmp_path / "chart"))}
    plan = owner.slipway.json("plan", owner.profile({}, BATCH))
    assert {item["what"]: item["monthly"] for item in plan["estimate"]["items"]}["EKS control plane"] == 73
    assert any("preview" in warning["cause"] for warning in plan["warnings"])
    assert owner.fake.changes == []

    owner.apply({}, BATCH, addons=[greeter])
    network = owner.cluster.fields["resourcesVpcConfig"]
    assert (owner.cluster.fields["version"], network["publicAccessCidrs"]) == ("1.34", [ALLOWED])
    subnets = owner.eks.subnets(network["subnetIds"])
    assert len({subnet["AvailabilityZone"] for subnet in subnets}) == 3
    assert all(subnet["MapPublicIpOnLaunch"] for subnet in subnets)
    assert owner.cluster.addons.keys() == {*DAEMONS, "coredns", EBS}

    batch = owner.groups()["batch"]
    assert (batch["capacityType"], batch["instanceTypes"]) == ("SPOT", ["t3.medium", "t3.large"])
    assert batch["scalingConfig"] == {"minSize": 0, "desiredSize": 1, "maxSize": 5}
    template = owner.eks.template(batch["launchTemplate"]["id"])
    assert template["MetadataOptions"]["HttpTokens"] == "required"
    assert template["BlockDeviceMappings"][0]["Ebs"]["VolumeSize"] == 80
    [part] = email.message_from_bytes(base64.b64decode(template["UserData"])).get_payload()
    assert part.get_content_type() == "application/node.eks.aws"
    assert json.loads(part.get_payload())["spec"]["kubelet"] == {"config": {"maxPods": 60}, "flags": ["--max-pods=60"]}
    assert template["NetworkInterfaces"][0]["AssociatePublicIpAddress"] is True
    assert "ENABLE_PREFIX_DELEGATION" in owner.cluster.addons["vpc-cni"].fields["configurationValues"]

    nodes = owner.nodes()
    assert sorted((node["pool"], node["ready"]) for node in nodes) == [("batch", True), *[("workers", True)] * 2]
    [node] = [node for node in nodes if node["pool"] == "batch"]
    assert (node["zone"], node["labels"]["team"], node["taints"]) == ("eu-west-1b", "data", BATCH["taints"])
    assert owner.server.api.get("/apis/storage.k8s.io/v1/storageclasses/ebs")["provisioner"] == "ebs.csi.aws.com"
    assert states(owner.slipway, NAME) == {"greeter": "ready"}
    owner.delete()


def test_edits_change_only_what_they_name(owner):
    owner.apply({"labels": {"a": "1", "b": "1"}, "taints": ["old:PreferNoSchedule"]})
    group = owner.groups()["workers"]["nodegroupName"]
    pool = {"count": 3, "labels": {"a": "2"}}
    assert actions(owner.apply(pool)) == ["UpdateNodegroupConfig"]
    assert owner.groups()["workers"]["nodegroupName"] == group
    assert [(node["labels"]["a"], "b" in node["labels"], node["taints"]) for node in owner.nodes()] == [
        ("2", False, [])
    ] * 3

    ranges = {"network": {"allow": ["198.51.100.0/24"]}}
    assert actions(owner.apply(pool, **ranges)) == ["UpdateClusterConfig"]
    assert owner.cluster.fields["resourcesVpcConfig"]["publicAccessCidrs"] == ["198.51.100.0/24"]

    entries = [{"principal": OPS, "policy": "admin"}, {"principal": DEV, "policy": "edit", "namespaces": ["dev-*"]}]
    owner.apply(pool, eks={"access": entries}, **ranges)
    assert owner.cluster.policies[DEV] == {POLICY.format("Edit"): {"type": "namespace", "namespaces": ["dev-*"]}}
    entries = [
        {"principal": OPS, "policy": "view", "groups": ["ops"]},
        {"principal": owner.eks.caller, "policy": "view"},
    ]
    owner.apply(pool, eks={"access": entries, "storage": False}, **ranges)
    assert {principal: list(policies) for principal, policies in owner.cluster.policies.items()} == {
        OPS: [POLICY.format("View")],
        owner.eks.caller: [POLICY.format("ClusterAdmin")],
    }
    assert owner.cluster.entries[OPS]["kubernetesGroups"] == ["ops"]
    assert (EBS in owner.cluster.addons, owner.made()["role"]) == (False, 2)
    assert owner.server.api.get("/apis/storage.k8s.io/v1/storageclasses")["items"] == []

    error = owner.refused("apply", owner.profile(pool, network={"allow": [ALLOWED], "services": "172.20.0.0/16"}))
    assert error["subject"] == "network.services"


def test_an_upgrade_goes_one_minor_in_order_and_a_failed_one_resumes(owner):
    plan = owner.slipway.json("plan", owner.profile(kubernetes="1.33"))
    assert 365 in [item["monthly"] for item in plan["estimate"]["items"]], "Extended support costs more"
    owner.apply(kubernetes="1.33")
    assert owner.refused("apply", owner.profile(kubernetes="1.35"), status=2)["remedy"] == "Apply 1.34 first."

    calls = owner.apply(kubernetes="1.34")
    assert actions(calls) == ["UpdateClusterVersion", *["UpdateAddon"] * 5, "UpdateNodegroupVersion"]
    assert {addon.fields["addonVersion"] for addon in owner.cluster.addons.values()} == {addon_versions("1.34")[1]}
    assert {node["version"][:4] for node in owner.nodes()} == {"1.34"}
    assert owner.refused("apply", owner.profile(kubernetes="1.33"), status=2)["subject"] == "kubernetes"

    owner.eks.updates_failing["UpdateNodegroupVersion"] = "PodEvictionFailure"
    failed = owner.slipway.run("apply", owner.profile(kubernetes="1.35"), "--yes", status=1)
    assert "PodEvictionFailure" in failed.text
    assert "drain.force" in failed.text
    assert "1.35 first" in owner.refused("apply", owner.profile(kubernetes="1.36"))["remedy"]
    before = len(owner.fake.changes)
    owner.slipway.run("resume", NAME, "--yes")
    assert actions(owner.fake.changes[before:]) == ["UpdateNodegroupVersion"]
    assert {node["version"][:4] for node in owner.nodes()} == {"1.35"}


def test_resizing_and_rotating_replace_a_group_once_its_pods_have_left(owner):
    other, larger = {"name": "other", "count": 1}, {"size": owner.fake.other_size}
    owner.apply({}, other)
    first = owner.groups()
    old = [node["name"] for node in owner.nodes() if node["pool"] == "workers"]
    run_pod(owner, old[0])
    failed = owner.slipway.run("apply", owner.profile(larger, other, drain={"timeout": 1}), "--yes", status=1)
    assert "default/web" in failed.text
    assert first["workers"]["nodegroupName"] in owner.cluster.groups
    assert {node["name"] for node in owner.nodes() if node["cordoned"]} == set(old)

    calls = owner.apply(larger, other, drain={"force": True})
    assert actions(calls) == ["DeleteNodegroup", "DeleteLaunchTemplate"]
    assert owner.server.api.get("/api/v1/namespaces/default/pods")["items"] == []
    second = owner.groups()
    assert (second["workers"]["instanceTypes"], second["other"]) == ([owner.fake.other_size], first["other"])

    assert "as a whole" in owner.refused("rotate", NAME, "--only", owner.nodes()[0]["name"])["cause"]
    owner.slipway.run("rotate", NAME, "--only", "other", "--yes")
    third = owner.groups()
    assert third["workers"] == second["workers"]
    assert third["other"]["nodegroupName"] != second["other"]["nodegroupName"]

    assert actions(owner.apply(larger)) == ["DeleteNodegroup", "DeleteLaunchTemplate"]
    assert (list(owner.groups()), owner.made()["template"]) == (["workers"], 1)
    owner.delete()


def test_an_autoscalers_size_stays_and_refresh_records_what_others_changed(owner):
    pool = {"min": 1, "max": 6}
    owner.apply(pool)
    group = owner.groups()["workers"]["nodegroupName"]
    with owner.fake.lock:
        owner.eks.configure(owner.name, group, scalingConfig={"minSize": 1, "desiredSize": 4, "maxSize": 6})
    assert owner.apply(pool) == []

    with owner.fake.lock:
        owner.eks.configure(owner.name, group, labels={"addOrUpdateLabels": {"by": "hand"}})
        owner.cluster.fields["resourcesVpcConfig"]["publicAccessCidrs"] = ["198.51.100.0/24"]
    before = len(owner.fake.changes)
    recorded = owner.slipway.run("refresh", NAME, "--yes").text
    assert "count of workers as 4" in recorded
    assert '{"by":"hand"}' in recorded
    assert owner.slipway.json("refresh", NAME, "--yes")["changes"] == []
    # It applies the recorded profile.
    owner.slipway.run("resume", NAME, "--yes")
    assert owner.fake.changes[before:] == []

    owner.apply(pool)
    assert (len(owner.nodes()), "by" in owner.groups()["workers"]["labels"]) == (2, False)


def test_deleting_takes_what_the_cluster_made_and_nothing_of_others(owner):
    owner.apply({"network": owner.world.their_network})
    assert owner.made().keys() == {"role", "cluster", "group", "template", "node-group"}
    owner.world.add_foreign_group(owner.name, "theirs")
    assert owner.refused("delete", NAME)["subject"] == "theirs"
    volume = owner.world.act_as_controllers(owner.name)
    with owner.fake.lock:
        owner.eks.drop_group(owner.name, "theirs")

    assert [left["subject"] for left in owner.slipway.json("delete", NAME, "--yes")["left"]] == [volume]
    owner.fake.moto.do("ec2", "DeleteVolume", VolumeId=volume)
    owner.check_nothing_is_left()


def test_a_group_that_fails_is_explained_and_made_anew(owner):
    owner.eks.group_fails_with = "AsgInstanceLaunchFailures"
    assert "AsgInstanceLaunchFailures" in owner.slipway.run("apply", owner.profile(), "--yes", status=1).text
    owner.slipway.run("resume", NAME, "--yes")
    assert [group["status"] for group in owner.groups().values()] == ["ACTIVE"]
    for command in (("renew", NAME), ("unlock", NAME), ("backup", NAME, "--to", owner.slipway.folder / "backup")):
        assert owner.refused(*command)["code"] == "unsupported"
    owner.world.act_as_controllers(owner.name)
    owner.delete("--delete-volumes")


def test_a_driver_that_fails_is_made_anew_with_its_identity(owner):
    owner.eks.addon_failing = EBS
    assert "AdmissionRequestDenied" in owner.slipway.run("apply", owner.profile(), "--yes", status=1).text
    calls = owner.apply()
    assert actions(calls) == ["DeleteAddon", "DeletePodIdentityAssociation", "CreateAddon"]
    assert (owner.cluster.addons[EBS].fields["status"], len(owner.cluster.associations)) == ("ACTIVE", 1)


def test_volumes_of_the_catalogues_driver_are_found_by_the_clusters_id(owner):
    owner.apply(eks={"storage": False})
    cluster_id = owner.groups()["workers"]["tags"]["slipway-cluster"]
    tags = [{"ResourceType": "volume", "Tags": [{"Key": f"kubernetes.io/cluster/{cluster_id}", "Value": "owned"}]}]
    owner.fake.moto.do("ec2", "CreateVolume", AvailabilityZone="eu-west-1a", Size=8, TagSpecifications=tags)
    owner.delete("--delete-volumes")


def test_the_autoscaler_is_told_the_name_that_finds_the_groups(owner, tmp_path):
    def plan(**options):
        addon = {"name": "cluster-autoscaler", "options": {"provider": "aws", **options}}
        planned = owner.slipway.json("plan", owner.profile(addons=[addon]))
        return [each["remedy"] for each in planned["warnings"] if "find no node group" in each["cause"]]

    with served(tmp_path / "charts", {"cluster-autoscaler": [config_map("autoscaler", a="b")]}) as environment:
        owner.slipway.environment |= environment
        [remedy] = plan()
        assert plan(clusterName=remedy.removesuffix(".").split()[-1]) == []


def test_what_eks_does_not_offer_is_refused_before_anything_is_made(owner):
    for profile, subject, remedy in [
        (lambda: owner.profile(kubernetes="1.37"), "kubernetes", "1.36, 1.35"),
        (lambda: owner.profile({"size": "t3.medum"}), "pools[0].size", "t3.medium"),
        (lambda: owner.profile({"otherSizes": ["t4g.medium"]}), "pools[0].otherSizes", "one architecture"),
        (lambda: owner.profile({"zone": "eu-west-1z"}), "pools[0].zone", "eu-west-1a"),
    ]:
        error = owner.refused("apply", profile(), status=2)
        assert subject in error["subject"]
        assert remedy in error["remedy"]
    assert owner.slipway.json("list") == []
