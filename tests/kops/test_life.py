"""One cluster from its first plan to its deletion. The tests share it, and run in this order."""

import json

import pytest
import yaml

from clouds.tenant import NAME
from kops.scene import scene_in
from support.lab import kubectl

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    with scene_in(tmp_path_factory.mktemp("kops")) as made:
        yield made


def kinds(plan, action):
    return sorted(each["subject"].split(".")[0] for each in plan["changes"] if each["action"] == action)


def test_the_first_plan_shows_terraforms_and_changes_nothing(scene):
    plan = scene.plan()
    added = kinds(plan, "add")
    assert (added.count("aws_autoscaling_group"), added.count("aws_ebs_volume"), added.count("aws_lb")) == (2, 2, 1)
    assert "aws_vpc" not in added, "The VPC is Slipway's to make."
    assert {"balancer", "20 GiB volume of etcd"} <= {item["what"] for item in plan["estimate"]["items"]}
    assert any("preview" in warning["cause"] for warning in plan["warnings"])
    assert scene.world.account.resources() == scene.at_first


def test_it_is_created_and_a_second_apply_changes_nothing(scene):
    # Neither program may see the user's own settings.
    own = ("AWS_PROFILE", "KOPS_CLUSTER_NAME", "TF_WORKSPACE", "HCLOUD_TOKEN", "OS_PASSWORD")
    scene.slipway.environment |= dict.fromkeys(own, "other")
    policies = ["arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"]
    scene.profile["kops"] = {"nodePolicies": policies}
    scene.apply()
    registered = yaml.safe_load(scene.world.account.read(*scene.stored(".k8s.local/config")))
    assert registered["spec"]["externalPolicies"] == {"node": policies}
    assert [len(scene.new(kind)) for kind in ("bucket", "vpc", "balancer", "scaling-group")] == [1, 1, 1, 2]
    assert len(kubectl(scene.slipway.kubeconfig(NAME), "get", "nodes", "-o", "name").split()) == 3
    assert not any("other" in call.environment.values() for call in scene.world.kops.calls)
    logs = scene.slipway.run("logs", NAME).stdout
    assert "Creation complete" in logs
    assert "Terraform output has been placed" in logs
    scene.world.kops.registries_answer = False
    assert scene.plan()["changes"] == []


def test_planning_an_edit_leaves_the_state_store_alone(scene):
    s3, [bucket] = scene.world.account.client("s3"), scene.new("bucket")
    before = s3.list_object_versions(Bucket=bucket)["Versions"]
    scene.workers["size"] = "t3.large"
    plan = scene.plan()
    assert {"aws_launch_template", "aws_autoscaling_group"} <= set(kinds(plan, "change"))
    assert any("machineType from t3.medium to t3.large" in each["summary"] for each in plan["changes"])
    assert kinds(plan, "remove") == ["group workers"]
    assert s3.list_object_versions(Bucket=bucket)["Versions"] == before


def test_a_resize_rolls_only_that_group(scene):
    control, workers = scene.nodes("control-1"), scene.nodes("workers")
    scene.workers["count"] = 3
    scene.apply()
    assert scene.nodes("control-1") == control
    assert len(scene.nodes("workers")) == 3
    assert not scene.nodes("workers").keys() & workers.keys()


def test_an_upgrade_holds_the_workers_back_until_the_control_plane_has_rolled(scene):
    def template():
        groups = scene.world.account.scaling_groups()
        return next(group["LaunchTemplate"]["Version"] for name, group in groups.items() if name.startswith("workers."))

    scene.profile["kubernetes"] = "1.36.1"
    assert scene.refusal("plan", scene.file)["remedy"] == "Apply 1.35 first."
    before, scene.profile["kubernetes"] = template(), "1.35.2"
    scene.world.kops.stuck = {"control-1"}
    scene.refusal("apply", scene.file, "--yes")
    assert "failed to drain" in scene.failure()["cause"]
    assert template() == before
    scene.world.kops.stuck, scene.world.kops.rolled = set(), []
    scene.json("resume", NAME)
    assert scene.world.kops.rolled == ["control-1", "workers"]
    assert {*scene.nodes("control-1").values(), *scene.nodes("workers").values()} == {"v1.35.2"}


def test_a_rotation_that_stopped_goes_on_where_it_was(scene):
    workers = scene.nodes("workers")
    assert scene.refusal("rotate", NAME, "--only", next(iter(workers)), "--yes")["code"] == "unsupported"
    scene.world.kops.stuck, scene.world.kops.rolled = {"workers"}, []
    scene.refusal("rotate", NAME, "--batch", 2, "--yes")
    scene.world.kops.stuck = set()
    scene.json("resume", NAME)
    assert scene.world.kops.rolled == ["control-1", "workers"]
    assert not scene.nodes("workers").keys() & workers.keys()
    group = yaml.safe_load(scene.world.account.read(*scene.stored("instancegroup/workers")))
    assert group["spec"]["rollingUpdate"] == {"maxSurge": 1}


def test_a_pool_is_replaced_by_one_that_an_autoscaler_may_size(scene):
    scene.workers.update(name="batch", count=2, min=1, max=4)
    scene.world.kops.broken = {"workers"}
    detached = scene.world.kops.detach(scene.scaling_group("workers"))
    scene.apply()
    assert f"instance/{detached}" not in scene.world.account.resources()
    assert scene.ran_in_turn("group batch/count", f"{NAME}/room", "group workers/drain")
    assert [name.split(".")[0] for name in scene.new("scaling-group")] == ["batch", "control-1"]
    assert (len(scene.nodes("batch")), scene.nodes("workers")) == (2, {})
    assert not any("instancegroup/workers" in path for path in scene.new("object"))


def test_an_autoscalers_count_is_left_alone_and_recorded_by_a_refresh(scene):
    name = scene.scaling_group("batch")
    scene.world.account.client("autoscaling").set_desired_capacity(AutoScalingGroupName=name, DesiredCapacity=4)
    assert scene.plan()["changes"] == []
    assert [each["summary"] for each in scene.json("refresh", NAME, "--yes")["changes"]] == [
        "Record count of batch as 4, not 2"
    ]
    assert scene.json("refresh", NAME, "--yes")["changes"] == []


def test_a_new_pool_comes_up_before_the_old_one_is_drained_in_an_upgrade_too(scene):
    scene.workers["name"], scene.profile["kubernetes"] = "next", "1.36.1"
    changes = scene.apply()["changes"]
    [made] = [each["step"] for each in changes if each["subject"].startswith("aws_autoscaling_group.next-")]
    assert scene.ran_in_turn("group control-1/roll", made, f"{NAME}/room", "group batch/drain")


@pytest.mark.parametrize(
    ("edit", "key"),
    [({"kops": {"state": "s3://another"}}, "kops.state"), ({"network": {"plugin": "cilium"}}, "network")],
)
def test_what_is_fixed_is_refused(scene, edit, key):
    path = scene.slipway.folder / "edited.json"
    network = scene.profile["network"] | edit.get("network", {})
    path.write_text(json.dumps(scene.profile | edit | {"network": network}))
    error = scene.refusal("plan", path)
    assert (error["code"], error["subject"]) == ("unsupported", key)


def test_another_clusters_state_is_neither_applied_nor_destroyed(scene):
    account, (bucket, key) = scene.world.account, scene.stored(".tfstate")
    own, before = account.read(bucket, key), account.resources()
    foreign = json.loads(own)
    foreign["outputs"]["cluster_name"]["value"] = "other.k8s.local"
    account.client("s3").put_object(Bucket=bucket, Key=key, Body=json.dumps(foreign).encode())
    for command in (("apply", scene.file), ("delete", NAME)):
        assert "that of other.k8s.local" in scene.refusal(*command, "--yes")["cause"]
    account.client("s3").put_object(Bucket=bucket, Key=key, Body=own)
    assert account.resources() == before


def test_nothing_is_planned_while_a_newer_state_is_only_on_this_computer(scene):
    account, (bucket, key) = scene.world.account, scene.stored(".tfstate")
    newer = json.loads(account.read(bucket, key))
    newer["serial"] += 1
    kept = scene.slipway.data / key.rpartition("/")[2]
    kept.write_text(json.dumps(newer))
    for command in (("apply", scene.file), ("delete", NAME)):
        assert f"s3://{bucket}/{key}" in scene.refusal(*command, "--yes")["remedy"]
    account.client("s3").put_object(Bucket=bucket, Key=key, Body=kept.read_bytes())
    scene.plan()
    assert not kept.exists()


def test_deleting_keeps_a_claims_disk_and_nothing_else(scene):
    ec2, name = scene.world.account.client("ec2"), scene.stored("/config")[1].split("/")[0]
    tags = [{"Key": f"kubernetes.io/cluster/{name}", "Value": "owned"}, {"Key": "CSIVolumeName", "Value": "pvc-1"}]
    marked = [{"ResourceType": "volume", "Tags": tags}]
    disk = ec2.create_volume(AvailabilityZone="eu-west-1a", Size=1, TagSpecifications=marked)["VolumeId"]
    scene.world.kops.detach(scene.scaling_group("next"))
    deleted = scene.json("delete", NAME, "--yes")
    assert "aws_lb" in kinds(deleted, "remove")
    assert [each["subject"] for each in deleted["left"]] == [disk]
    ec2.delete_volume(VolumeId=disk)
    assert scene.world.account.resources() == scene.at_first
