"""Installations against Mattermost's real CRD on a real API server, which runs no pods."""

import base64
import contextlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from addons.samples import save_password, wanting
from installations.stand_in import GROUP, Operator, catalogue_with_crd, operating
from support.apiserver import ApiServer, apiserver
from support.cli import Slipway
from support.cluster import problems
from support.leaks import leaks_below
from support.waiting import until

PASSWORD = "kept-from-every-log"
DATABASE = f"postgres://chat:{PASSWORD}@db.example.com:5432/chat"
AWKWARD = 'a: "b"\n- $(HOME) ü'


@pytest.fixture(scope="module")
def server() -> Iterator[ApiServer]:
    with apiserver("test", nodes=2) as server:
        yield server


@pytest.fixture(scope="module")
def slipway(tmp_path_factory: pytest.TempPathFactory, server: ApiServer) -> Iterator[Slipway]:
    catalogue = catalogue_with_crd(tmp_path_factory.mktemp("catalogue"))
    with contextlib.closing(Slipway(tmp_path_factory.mktemp("installations"))) as slipway:
        slipway.run("import", server.admin)
        save_password(slipway, "db", DATABASE)
        refusal = slipway.run("installation", "create", "test", *flags("early"), status=2)
        assert "slipway addon add test mattermost-operator" in refusal.stderr
        slipway.apply(wanting(slipway, "mattermost-operator", catalogues=[str(catalogue)]))
        yield slipway


@pytest.fixture(autouse=True)
def operator(server: ApiServer) -> Iterator[Operator]:
    with operating(server.admin, pods_run=False) as operator:
        yield operator


@pytest.fixture
def objectives(server: ApiServer) -> Iterator[Callable[[str], list[Any]]]:
    """An installation's. Meanwhile the cluster has Sloth's kind, with any contents."""
    group, plural = "sloth.slok.dev", "prometheusservicelevels"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    kind = {"group": group, "scope": "Namespaced", "names": {"kind": "PrometheusServiceLevel", "plural": plural}}
    definition = {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": kind | {"versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}]},
    }
    server.kubectl("create", "-f", "-", stdin=json.dumps(definition))
    until("the kind is served", lambda: plural in server.kubectl("api-resources", "-o", "name"))

    def of(name: str) -> list[Any]:
        levels = server.api.get(f"/apis/{group}/v1/namespaces/mm-{name}/{plural}")["items"]
        return [each for level in levels for each in level["spec"]["slos"]]

    yield of
    server.kubectl("delete", "crd", f"{plural}.{group}")


def flags(name: str) -> list[str]:
    return [name, f"--domain={name}.example.com", "--database-url=credential:db", "--yes"]


def do(slipway: Slipway, verb: str, *arguments: object) -> Any:
    return slipway.json("installation", verb, "test", *arguments)


def spec(server: ApiServer, name: str) -> Any:
    return server.api.get(f"{GROUP}/namespaces/mm-{name}/mattermosts/mm-{name}")["spec"]


def names(server: ApiServer, name: str, kind: str) -> list[str]:
    return server.kubectl("get", kind, "-n", f"mm-{name}", "-o", "jsonpath={.items[*].metadata.name}").split()


def secret(server: ApiServer, name: str, which: str) -> dict[str, str]:
    data = server.api.get(f"/api/v1/namespaces/mm-{name}/secrets/{which}")["data"]
    return {key: base64.b64decode(value).decode() for key, value in data.items()}


def saved(folder: Path, name: str, text: str) -> Path:
    (folder / name).write_bytes(text.encode())
    return folder / name


def test_one_is_created_with_every_setting_and_a_second_time_changes_nothing(slipway, server, tmp_path):
    keys = saved(tmp_path, "keys", "\ufeffaccess\r\nthe-secret-key\r\n")
    settings = [
        *flags("full"), "--version=11.6.1", "--size=1000users", "--tls-secret=own", f"--env=NOTE={AWKWARD}",
        "--file-store=https://s3.example.com:9000/files/chat?region=north", f"--file-store-keys={keys}",
        f"--licence={saved(tmp_path, 'licence', 'a licence')}", "--secret-env=MM_SMTP_PASSWORD=credential:db",
        "--ndots=2",
    ]  # fmt: skip
    do(slipway, "create", *settings)
    made = spec(server, "full")
    assert (made["version"], made["replicas"], made["ingress"]["host"]) == ("11.6.1", 2, "full.example.com")
    assert made["fileStore"]["external"] == {"url": "s3.example.com:9000", "bucket": "files", "secret": "file-store"}
    assert {"name": "NOTE", "value": AWKWARD.replace("$", "$$")} in made["mattermostEnv"]
    assert made["dnsConfig"]["options"] == [{"name": "ndots", "value": "2"}]
    apart = made["scheduling"]["affinity"]["podAntiAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"]
    topologies = [each["podAffinityTerm"]["topologyKey"] for each in apart]
    assert topologies == ["kubernetes.io/hostname", "topology.kubernetes.io/zone"]
    assert secret(server, "full", made["licenseSecret"]) == {"license": "a licence"}
    assert secret(server, "full", "database") == {"DB_CONNECTION_STRING": DATABASE}
    assert secret(server, "full", "file-store") == {"accesskey": "access", "secretkey": "the-secret-key"}
    assert names(server, "full", "networkpolicies") == ["no-cloud-metadata", "web-only"]
    shown = do(slipway, "show", "full")
    assert (shown["state"], shown["ready"], shown["podsReady"], shown["drift"]) == ("stable", True, 2, [])
    assert do(slipway, "create", *settings)["changes"] == []

    slipway.run("logs", "test")
    assert leaks_below(slipway.folder, [PASSWORD, "the-secret-key"]) == []
    assert PASSWORD not in server.kubectl("get", "namespaces,mattermosts,configmaps", "-A", "-o", "json")


def test_it_hibernates_through_an_update_and_wakes(slipway, server, objectives):
    do(slipway, "create", *flags("sleepy"), "--slo=99.5")
    [objective] = objectives("sleepy")
    assert objective["objective"] == 99.5
    assert 'namespace="mm-sleepy"' in objective["sli"]["events"]["errorQuery"]
    do(slipway, "hibernate", "sleepy", "--yes")
    assert objectives("sleepy") == []
    do(slipway, "update", "sleepy", "--version=11.8.0", "--network-policies=false", "--yes")
    asleep = spec(server, "sleepy")
    assert (asleep["replicas"], asleep["ingress"]["enabled"], asleep["version"]) == (0, False, "11.8.0")
    assert (names(server, "sleepy", "ingresses"), names(server, "sleepy", "networkpolicies")) == (["hibernating"], [])
    shown = do(slipway, "show", "sleepy")
    assert (shown["state"], shown["ready"]) == ("hibernating", False)
    assert "hibernating" in slipway.run("installation", "mmctl", "test", "sleepy", status=1).stderr
    do(slipway, "wake", "sleepy", "--yes")
    assert (spec(server, "sleepy")["replicas"], names(server, "sleepy", "ingresses")) == (1, [])
    assert objectives("sleepy") == [objective]
    do(slipway, "update", "sleepy", "--without=slo", "--yes")
    assert objectives("sleepy") == []


def test_drift_is_shown_and_undone_and_an_unseen_change_is_not_ready(slipway, server, operator):
    do(slipway, "create", *flags("loose"))
    operator.working.clear()
    edit = {"spec": {"version": "10.0.0", "mattermostEnv": [{"name": "BY_HAND", "value": PASSWORD}]}}
    server.kubectl("patch", "mattermost", "mm-loose", "-n", "mm-loose", "--type=merge", "-p", json.dumps(edit))
    server.kubectl("delete", "networkpolicy", "web-only", "-n", "mm-loose")
    shown = do(slipway, "show", "loose")
    drift = {each["what"]: (each["wanted"], each["actual"]) for each in shown["drift"]}
    assert drift["Mattermost mm-loose: spec.version"] == (shown["settings"]["version"], "10.0.0")
    assert drift["Mattermost mm-loose: spec.mattermostEnv[BY_HAND]"] == ("not set", "set")
    assert drift["NetworkPolicy web-only"] == ("present", "absent")
    assert (shown["ready"], shown["stable"]) == (False, False)

    updating = slipway.start("installation", "update", "test", "loose", "--yes")
    until("the resource is put back", lambda: spec(server, "loose")["version"] != "10.0.0")
    assert updating.poll() is None
    operator.working.set()
    assert updating.wait(120) == 0
    assert do(slipway, "show", "loose")["drift"] == []


def test_new_secrets_restart_the_pods_and_the_old_licence_goes(slipway, server, tmp_path):
    do(slipway, "create", *flags("keyed"), f"--licence={saved(tmp_path, 'old', 'the old one')}")
    before = spec(server, "keyed")
    moved = saved(tmp_path, "url", DATABASE.replace("db.", "new.") + "\n")
    given = (f"--licence={saved(tmp_path, 'new', 'the new one')}", f"--database-url={moved}")
    do(slipway, "refresh-secrets", "keyed", *given, "--yes")
    after = spec(server, "keyed")
    assert after["podTemplate"]["extraAnnotations"] != before["podTemplate"]["extraAnnotations"]
    assert names(server, "keyed", "secrets") == ["database", after["licenseSecret"]]
    assert secret(server, "keyed", after["licenseSecret"]) == {"license": "the new one"}
    assert "@new.example.com" in secret(server, "keyed", "database")["DB_CONNECTION_STRING"]


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--size=100user", "Did you mean `100users`?"),
        ("--size=1000users", "cannot share this volume"),
        ("--version=a b", "is no tag"),
        ("--slo=100", "below 100"),
        ("--slo=99.5", "addon add test sloth"),
        ("--env=MM_SQLSETTINGS_DATASOURCE=x", "is a secret"),
        ("--backups=https://s3.example.com/dumps", "the keys of the backups' bucket"),
        (f"--file-store=https://key:{PASSWORD}@s3.example.com/files", "not the address of a bucket"),
        (f"--licence={PASSWORD}", "The file cannot be read"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_made(slipway, server, flag, words):
    refusal = slipway.run("installation", "create", "test", *flags("bad"), flag, status=None)
    assert refusal.status
    assert words in refusal.stderr
    assert PASSWORD not in refusal.text
    assert "mm-bad" not in server.kubectl("get", "namespaces")


def test_a_strangers_namespace_and_another_installations_domain_are_left_alone(slipway, server):
    server.kubectl("create", "namespace", "mm-theirs")
    for command in (("create", "test", *flags("theirs")), ("delete", "test", "theirs", "--yes")):
        assert problems(slipway, "installation", *command, status=1)[0]["code"] == "conflict"
    do(slipway, "create", *flags("first"))
    second = ("second", *flags("first")[1:])
    [taken] = problems(slipway, "installation", "create", "test", *second, status=2)
    assert taken["cause"] == "The installation `first` has that domain."


def test_a_volume_keeps_its_size(slipway):
    do(slipway, "create", *flags("fixed"), "--volume=5Gi")
    [refusal] = problems(slipway, "installation", "update", "test", "fixed", "--volume=20Gi", "--yes", status=2)
    assert refusal["cause"] == "The operator cannot resize its volume of 5Gi."


def test_a_namespace_that_holds_another_operators_database_is_not_deleted(slipway, server):
    do(slipway, "create", *flags("lodger"))
    owner = {"apiVersion": "postgresql.cnpg.io/v1", "kind": "Cluster", "name": "db", "uid": "1"}
    owned = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db-app", "ownerReferences": [owner]}}
    server.kubectl("create", "-n", "mm-lodger", "-f", "-", stdin=json.dumps(owned))
    assert "Secret db-app" in [each["subject"] for each in do(slipway, "delete", "lodger", "--yes")["left"]]
    assert names(server, "lodger", "secrets") == ["db-app"]
    assert server.api.get("/api/v1/namespaces/mm-lodger")["status"]["phase"] == "Active"


def test_a_database_that_two_share_is_not_restored(slipway, tmp_path):
    backups = ("--backups=https://s3.example.com/dumps", f"--backup-keys={saved(tmp_path, 'keys', 'a:b')}")
    for name in ("live", "staging"):
        do(slipway, "create", *flags(name), *backups)
    do(slipway, "hibernate", "staging", "--yes")
    [refusal] = problems(slipway, "installation", "restore", "test", "staging", "--object=a.dump", "--yes", status=1)
    assert "uses the database db.example.com:5432/chat too" in refusal["cause"]


def test_the_cluster_with_room_is_suggested(slipway, server):
    assert [(each["cluster"], each["fits"]) for each in slipway.json("installation", "suggest")] == [("test", True)]
    slipway.run("cordon", "test", *(node["metadata"]["name"] for node in server.nodes))
    [place] = slipway.json("installation", "suggest", status=1)
    assert "too little CPU" in place["problem"]["cause"]
