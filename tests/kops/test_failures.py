"""Refusals, cancelling, crashes, and the user's own bucket and VPC."""

import hashlib
import os
import signal
import time
from pathlib import Path

import pytest
import yaml

from clouds.fake import Response
from clouds.tenant import NAME
from kops import schemas, stand_in
from kops.account import action_of
from kops.scene import PATIENCE
from support.published import published

pytestmark = pytest.mark.slow
DOWNLOAD = f"https://github.com/kubernetes/kops/releases/download/v{stand_in.VERSION}/kops-linux-amd64"


def tofu_of(pid):
    children = [each for file in Path(f"/proc/{pid}/task").glob("*/children") for each in file.read_text().split()]
    [tofu] = [int(each) for each in children if b"tofu" in Path(f"/proc/{each}/cmdline").read_bytes()]
    return tofu


def locks(scene):
    return [path for path in scene.new("object") if path.endswith(".tflock")]


def test_the_vpc_is_released_when_kops_refuses(scene):
    scene.world.kops.refusal = "spec.image: Invalid value"
    assert any("cannot be shown yet" in each["cause"] for each in scene.plan()["warnings"])
    scene.refusal("apply", scene.file, "--yes")
    cause = scene.failure()["cause"]
    assert cause.startswith("kOps says: spec.image: Invalid value. The VPC was released")
    assert [scene.new(kind) for kind in ("vpc", "subnet", "gateway")] == [[], [], []]
    scene.delete()


def test_kops_refusing_the_accounts_endpoint_is_explained(scene):
    scene.world.kops.refusal = "endpoint rule error, Cannot set dual-stack in combination with a custom endpoint."
    scene.refusal("apply", scene.file, "--yes")
    assert "without --endpoint" in scene.failure()["remedy"]


def test_every_key_is_rendered_as_the_real_crds_want_it(scene):
    if not schemas.FOLDER.is_dir():
        pytest.skip(f"{schemas.FOLDER} is not there")
    replace, rendered = scene.world.kops._replace, []

    def keep(call):
        rendered.extend(yaml.safe_load_all(Path(call.flags["filename"]).read_text()))
        return replace(call)

    scene.world.kops._replace, scene.world.kops.refusal = keep, "enough"
    network = {"plugin": "cilium", "pods": "10.32.0.0/14", "services": "10.40.0.0/16", "domain": "corp.local"}
    scene.profile["network"] |= network
    scene.profile |= {"api": {"names": ["k8s.example.test"]}, "upgrade": {"batch": 2}}
    scene.profile["pools"][0]["count"] = 3
    scene.workers.update(min=0, max=5, disk=80, maxPods=200, labels={"team": "shop"}, taints=["gpu=yes:NoSchedule"])
    scene.plan()
    cluster, *groups = rendered
    assert [problem for each in rendered for problem in schemas.problems(each)] == []
    assert len({each["spec"]["subnets"][0] for each in groups if each["spec"]["role"] == "Master"}) == 3
    assert (cluster["spec"]["additionalSans"], cluster["spec"]["podCIDR"]) == (["k8s.example.test"], "10.32.0.0/14")
    cluster["spec"]["podCidr"] = "misspelt"
    assert schemas.problems(cluster)


def test_a_missing_bucket_or_an_old_terraform_is_refused_with_a_remedy(scene):
    scene.profile["kops"] = {"state": "s3://nobody-has-this"}
    error = scene.refusal("plan", scene.file)
    assert (error["code"], error["subject"]) == ("bad-input", "kops.state")
    scene.profile["kops"] = {"program": "terraform"}
    too_old = Path(scene.world.environment["PATH"].split(os.pathsep)[0], "terraform")
    too_old.write_text("#!/bin/sh\necho Terraform v1.5.7\n")
    too_old.chmod(0o755)
    assert "program: opentofu" in scene.refusal("plan", scene.file)["remedy"]


def test_a_downloaded_kops_must_match_its_checksum(scene):
    scene.world.kops.refusal = "the download ran"
    Path(scene.world.environment["PATH"].split(os.pathsep)[0], "kops").unlink()
    with published(DOWNLOAD, stand_in.PROGRAM.encode()) as checksum:
        with published(f"{DOWNLOAD}.sha256", hashlib.sha256(b"another").hexdigest().encode()):
            assert scene.refusal("plan", scene.file)["code"] == "download"
        assert scene.world.kops.calls == []
        with published(f"{DOWNLOAD}.sha256", checksum.encode()):
            assert any("the download ran" in each["cause"] for each in scene.plan()["warnings"])


def test_cancelling_lets_go_of_the_lock_and_a_crash_is_explained_and_unlocked(scene):
    with scene.holding("CreateLoadBalancer") as arrived:
        process = scene.slipway.start("apply", scene.file, "--yes")
        assert arrived.wait(PATIENCE)
        tofu = tofu_of(process.pid)
        assert locks(scene)
        scene.slipway.run("cancel", NAME)
        process.wait()
    assert not Path(f"/proc/{tofu}").exists()
    assert locks(scene) == []

    with scene.holding("CreateLoadBalancer") as arrived:
        process = scene.slipway.start("resume", NAME)
        assert arrived.wait(PATIENCE)
        assert locks(scene)
        # Slipway alone crashes, and OpenTofu is stopped in good order all the same.
        process.kill()
        process.wait()
        deadline = time.monotonic() + 120
        while locks(scene):
            assert time.monotonic() < deadline, "The lock was left behind."
            time.sleep(0.5)

    with scene.holding("CreateLoadBalancer") as arrived:
        process = scene.slipway.start("resume", NAME)
        assert arrived.wait(PATIENCE)
        tofu = tofu_of(process.pid)
        os.killpg(tofu, signal.SIGSTOP)
        process.kill()
        os.killpg(tofu, signal.SIGKILL)
        process.wait()
    error = scene.refusal("resume", NAME)
    assert (error["code"], f"slipway unlock {NAME}" in error["remedy"]) == ("busy", True)
    [change] = scene.json("unlock", NAME, "--yes")["changes"]
    assert change["summary"].removeprefix("Release the lock ") in error["cause"]
    assert scene.json("unlock", NAME, "--yes")["changes"] == []

    scene.json("resume", NAME, "--yes")
    assert [len(scene.new(kind)) for kind in ("bucket", "vpc", "balancer")] == [1, 1, 1]
    assert [each["Size"] for each in scene.world.account.client("ec2").describe_volumes()["Volumes"]].count(20) == 2
    scene.delete()


def test_a_removal_that_appears_after_the_approval_is_not_made(scene):
    scene.apply()
    kops, update = scene.world.kops, scene.world.kops._update_cluster
    renderings = []

    def drop_a_rule_after_the_plan(call):
        if renderings:
            config = Path(call.base.removeprefix("file://"), "config")
            cluster = yaml.safe_load(config.read_text())
            cluster["spec"]["kubernetesApiAccess"] = []
            config.write_text(yaml.safe_dump(cluster))
        renderings.append(call)
        return update(call)

    kops._update_cluster, before = drop_a_rule_after_the_plan, scene.world.account.resources()
    scene.workers["count"] = 3
    scene.refusal("apply", scene.file, "--yes")
    error = scene.failure()
    assert (error["code"], error["subject"].split(".")[0]) == ("plan-changed", "aws_security_group_rule")
    assert scene.world.account.resources() == before
    assert scene.refusal("resume", NAME)["code"] == "needs-answer"


def test_the_users_bucket_and_vpc_stay_and_kops_sweeps_what_terraform_never_knew(scene):
    account = scene.world.account
    network, s3, ec2 = account.add_strangers(), account.client("s3"), account.client("ec2")
    s3.create_bucket(Bucket="ours", CreateBucketConfiguration={"LocationConstraint": account.region})
    s3.put_object(Bucket="ours", Key="kops/other.k8s.local/config", Body=b"kind: Cluster")
    scene.at_first = account.resources()
    scene.profile["kops"] = {"state": "s3://ours/kops"}
    for pool in scene.profile["pools"]:
        pool["network"] = network
    scene.apply()
    assert (scene.new("vpc"), scene.new("bucket")) == ([], [])
    name = scene.stored("-kops.k8s.local/config")[1].split("/")[1]
    tags = [{"ResourceType": "security-group", "Tags": [{"Key": f"kubernetes.io/cluster/{name}", "Value": "owned"}]}]
    stray = ec2.create_security_group(GroupName="k8s-elb-1", Description="left", VpcId=network, TagSpecifications=tags)
    pass_on, refused = account._pass_on, []

    def refuse_while_the_stray_is_there(request):
        """With a code at which the provider gives up at once, and not after a quarter of an hour."""
        found = [{"Name": "group-id", "Values": [stray["GroupId"]]}]
        if (
            action_of(request) == "DeleteSecurityGroup"
            and ec2.describe_security_groups(Filters=found)["SecurityGroups"]
        ):
            refused.append(request)
            error = "<Error><Code>CannotDelete</Code><Message>It is in use.</Message></Error>"
            return Response(400, f"<Response><Errors>{error}</Errors></Response>".encode())
        return pass_on(request)

    account._pass_on = refuse_while_the_stray_is_there
    scene.delete()
    assert refused
