"""What a cloud cluster meets later: another cloud and the user's own host, an upgrade, a lost control plane."""

import json

import pytest

from clouds.machines import LabMachines
from clouds.tenant import NAME, add_account, tenant_of
from support.cli import APPROVE
from support.lab import check, lab_key

pytestmark = pytest.mark.slow

ADDRESSES = "10.77.16"
OWN_HOST = f"{ADDRESSES}.101"


def test_one_cluster_spans_two_clouds_and_a_host_of_the_users(machines, tmp_path):
    [own], behind = machines(OWN_HOST), LabMachines(ADDRESSES)
    (tmp_path / "other").mkdir()
    with tenant_of("hetzner", tmp_path, behind) as home, tenant_of("aws", tmp_path / "other", behind) as away:
        slipway, far = home.slipway, away.fake
        add_account(slipway, far, "far")
        path = home.profile(worker_pool={"account": "far", "region": far.region, "size": far.size})
        profile = json.loads(path.read_text()) | {"ssh": {"user": "ops", "key": str(lab_key())}}
        profile["pools"].append({"name": "own", "role": "worker", "hosts": [own.address], "region": "cellar"})
        profile["network"]["plugin"] = "routed"
        path.write_text(json.dumps(profile))

        assert "separate networks" in slipway.apply(path).text
        check(slipway.kubeconfig(NAME), 3)
        labels = [node["metadata"]["labels"] for node in home.cluster.get("nodes")]
        places = {each["topology.kubernetes.io/region"]: each["slipway.dev/provider"] for each in labels}
        assert places == {home.fake.region: "hetzner", far.region: "aws", "cellar": "own"}
        assert slipway.json("plan", path)["changes"] == []
        assert f"{own.address}/32" in far.admitted(away.machines()[0], 10250)

        del profile["pools"][1]
        path.write_text(json.dumps(profile))
        slipway.apply(path)
        assert far.resources() == away.at_first
        slipway.run("account", "remove", "far", "--yes")
        assert home.fake.admitted(home.machines()[0], 10250) == {f"{own.address}/32"}
        assert slipway.json("plan", path)["changes"] == []

        profile["pools"][1]["hosts"].append("rack-7.example")
        path.write_text(json.dumps(profile))
        assert "`internal`" in slipway.run("plan", path, status=2).stderr
        assert slipway.json("delete", NAME, "--yes")["left"] == []
        assert home.fake.resources() == home.at_first
    assert own.run("ls /etc/kubernetes/kubelet.conf 2>/dev/null || true") == ""


def test_a_cluster_is_upgraded_and_restored_after_losing_its_control_plane(tmp_path):
    with tenant_of("gce", tmp_path, LabMachines(ADDRESSES)) as tenant:
        slipway, cluster, backup = tenant.slipway, tenant.cluster, tmp_path / "demo.backup"
        slipway.apply(tenant.profile(kubernetes="1.33.4", backups={}))
        slipway.apply(profile := tenant.profile(backups={}))
        assert {node["status"]["nodeInfo"]["kubeletVersion"] for node in cluster.get("nodes")} == {"v1.34.3"}
        cluster.kubectl("create", "configmap", "kept")
        uid = cluster.uid("configmap", "kept")
        slipway.run("backup", NAME, "--to", backup)

        with tenant.fake.lock:
            tenant.fake.terminate(tenant.machines("control")[0])
        assert "restore" in slipway.run("apply", profile, "--yes", status=1).text
        slipway.run("restore", NAME, "--from", backup, *APPROVE)
        slipway.apply(profile)
        assert cluster.uid("configmap", "kept") == uid
        assert sorted(node["metadata"]["name"] for node in cluster.get("nodes")) == tenant.machines()
        check(slipway.kubeconfig(NAME), 2)
        tenant.delete()
