"""Tokens that Slipway makes, at a real API server, for a cluster that something else made."""

import json
import subprocess

import pytest

from eks.world import ACCOUNT
from support.apiserver import KUBECTL
from support.leaks import leaks_in
from support.waiting import until

pytestmark = pytest.mark.slow

FOREIGN = "Shop_1"


def import_foreign(owner, account=ACCOUNT, name="shop"):
    owner.slipway.run("cloud-cluster", "import", account, FOREIGN, "--region", owner.fake.region, "--name", name)


def test_an_accounts_cluster_is_listed_imported_and_only_forgotten(owner):
    slipway = owner.slipway
    owner.world.add_foreign_cluster(FOREIGN)
    for number in range(3):
        owner.world.add_foreign_cluster(f"new-{number}", has_api=False)
    before = owner.fake.resources()

    def listed():
        found = slipway.json("cloud-cluster", "list", ACCOUNT, "--region", owner.fake.region)["clusters"]
        return {each["name"]: (each["status"], each["knownAs"]) for each in found}

    assert listed() == {FOREIGN: ("ACTIVE", None)} | {f"new-{number}": ("CREATING", None) for number in range(3)}
    error = owner.refused("cloud-cluster", "import", ACCOUNT, "new-0", "--region", owner.fake.region)
    assert "CREATING" in error["cause"]
    import_foreign(owner)
    assert listed()[FOREIGN] == ("ACTIVE", "shop")
    nodes = slipway.json("status", "shop")["nodes"]
    assert [(node["pool"], node["ready"]) for node in nodes] == [("theirs", True)] * 2

    kubeconfig = slipway.kubeconfig("shop")
    assert "client.authentication.k8s.io/v1beta" not in kubeconfig.read_text()
    assert leaks_in(kubeconfig.read_bytes(), [*owner.fake.secrets(), "k8s-aws-v1."]) == []
    argv = [KUBECTL, "--kubeconfig", kubeconfig, "auth", "whoami", "-o", "json"]
    whoami = subprocess.run(argv, env=slipway.environment, stdout=subprocess.PIPE, check=True, timeout=120).stdout
    assert json.loads(whoami)["status"]["userInfo"]["username"] == owner.eks.caller

    slipway.run("delete", "shop", "--yes")
    assert (owner.fake.resources(), owner.fake.changes) == (before, [])


def test_a_token_is_for_one_cluster_and_one_identity(owner, tmp_path):
    slipway, plane = owner.slipway, owner.world.add_foreign_cluster(FOREIGN)
    owner.eks.planes[0].cluster = "other"
    owner.eks.clusters["other"] = owner.eks.clusters[FOREIGN]
    import_foreign(owner)
    printed = json.loads(slipway.run("token", "shop").stdout)
    assert printed["apiVersion"] == "client.authentication.k8s.io/v1"

    def takes(server):
        review = {"spec": {"token": printed["status"]["token"]}}
        return server.api.post("/apis/authentication.k8s.io/v1/tokenreviews", review)["status"].get("authenticated")

    assert (takes(plane.server), takes(owner.server)) == (True, None)

    key, file = owner.fake.gate.temporary_key(), tmp_path / "role.json"
    issued = {"AccessKeyId": key.access_key, "SecretAccessKey": key.secret_key, "SessionToken": key.token}
    file.write_text(json.dumps({"Credentials": issued}))
    slipway.run("forget", "shop", "--yes")
    slipway.run("account", "add", "role", "--provider", "aws", "--from", file, "--endpoint", owner.fake.endpoint)
    import_foreign(owner, "role")

    def status():
        return slipway.json("status", "shop", status=None)

    assert "access entry" in status()["problem"]["remedy"]
    cluster, role = owner.eks.clusters[FOREIGN], owner.fake.gate.role_arn("operator")
    cluster.policies[role], cluster.entries[role] = cluster.policies[owner.eks.caller], {"principalArn": role}
    assert len(until("the role is let in", lambda: status()["nodes"])) == 2
