"""Add-ons with the real Helm on a real API server, which runs no pods: sources, options, secrets and ownership."""

import base64
import contextlib
import hashlib
import json
import os
from collections.abc import Iterator

import pytest

from addons.samples import archive, chart, config_map, entry, in_registry, manifest, save_password, states, wanting
from support.apiserver import ApiServer, apiserver
from support.cli import Slipway
from support.cluster import problems
from support.lab import LAB_HOME, run
from support.leaks import leaks_below
from support.published import published

HOSTILE = 'a: "b"\n- {{ c }} (( d )) $(e) ü'


@pytest.fixture(scope="module")
def server() -> Iterator[ApiServer]:
    with apiserver("test") as server:
        yield server


@pytest.fixture
def slipway(slipway: Slipway, server: ApiServer) -> Iterator[Slipway]:
    slipway.run("import", server.admin)
    yield slipway
    slipway.apply(wanting(slipway))
    assert states(slipway) == {}


def data(server: ApiServer, namespace: str, name: str, kind: str = "configmap") -> dict[str, str] | None:
    text = server.kubectl("get", kind, name, "-n", namespace, "--ignore-not-found", "-o", "json")
    return json.loads(text)["data"] if text else None


def password(server: ApiServer, namespace: str, name: str) -> str:
    return base64.b64decode(data(server, namespace, name, "secret")["password"]).decode()


def summaries(slipway: Slipway, profile) -> list[str]:
    return [change["summary"] for change in slipway.json("plan", profile)["changes"]]


def definition(kind: str, **notes: str):
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"size": {"type": "integer"}}}}
    versions, plural = [{"name": "v1", "served": True, "storage": True, "schema": schema}], f"{kind.lower()}s"
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.shop.test", "annotations": notes},
        "spec": {
            "group": "shop.test",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": versions,
        },
    }


def test_a_catalogue_brings_what_is_needed_in_order_and_takes_it_away(slipway, server, tmp_path):
    catalogue = tmp_path / "catalogue"
    entry(catalogue, "bakery", objects=[definition("Cake"), config_map("oven", heat="high")])
    cake = {"apiVersion": "shop.test/v1", "kind": "Cake", "metadata": {"name": "one"}, "size": "(( options.size ))"}
    options = [
        {"key": "size", "label": "Size", "type": "integer", "default": 2, "max": 9},
        {"key": "greeting", "label": "Greeting", "type": "text", "required": True},
        {"key": "password", "label": "Password", "type": "secret", "generate": True},
    ]
    values = {"greeting": "(( options.greeting ))", "auth": {"password": "(( options.password ))"}}
    entry(catalogue, "cafe", needs=["bakery"], options=options, chart={"folder": "c"}, values=values, afterwards=[cake])
    chart(catalogue / "cafe/c")

    slipway.run("addon", "add", "test", "cafe", "--catalogue", catalogue, "--set", f"greeting={HOSTILE}", "--yes")
    assert states(slipway) == {"bakery": "ready", "cafe": "ready"}
    assert data(server, "cafe", "cafe")["greeting"] == HOSTILE
    made_up = slipway.json("addon", "secret", "test", "cafe", "password")["secret"]
    assert password(server, "cafe", "cafe") == made_up
    assert len(made_up) == 32
    assert slipway.json("addon", "add", "test", "cafe")["changes"] == []

    slipway.run("addon", "add", "test", "cafe", "--set", "size=7", "--yes")
    assert server.api.get("/apis/shop.test/v1/namespaces/cafe/cakes/one")["size"] == 7
    assert password(server, "cafe", "cafe") == made_up
    slipway.run("logs", "test")
    told = [file for file in slipway.output.iterdir() if made_up in file.read_text()]
    assert len(told) == 1
    assert leaks_below(slipway.data, [made_up]) == leaks_below(slipway.temporary, [made_up]) == []

    server.kubectl("create", "configmap", "mine", "-n", "bakery", "--from-literal=a=b")
    removal = slipway.json("addon", "remove", "test", "cafe", "--yes")
    steps = slipway.json("activity", "--operation", removal["operation"]["id"])["steps"]
    assert {step["lane"]: step["after"] for step in steps}["add-on bakery"] == ["add-on cafe/addon-remove"]
    assert data(server, "bakery", "oven") is data(server, "cafe", "cafe") is None
    assert server.api.get("/apis/shop.test/v1/cakes")["items"] == []
    assert data(server, "bakery", "mine") == {"a": "b"}


def test_a_manifest_is_pruned_mended_and_rolled_back(slipway, server, tmp_path):
    file = tmp_path / "shelf.yaml"
    profile = wanting(slipway, {"name": "shelf", "manifest": "shelf.yaml"})
    manifest(file, config_map("kept", a="1"), config_map("dropped", a="1"))
    slipway.apply(profile)
    manifest(file, config_map("kept", a="2"))
    assert states(slipway) == {"shelf": "outdated"}
    slipway.apply(profile)
    assert (data(server, "shelf", "kept"), data(server, "shelf", "dropped")) == ({"a": "2"}, None)

    server.kubectl("delete", "configmap", "kept", "-n", "shelf")
    assert summaries(slipway, profile) == ["Apply shelf again: the ConfigMap kept is gone"]
    slipway.apply(profile)

    # Nothing here runs a Deployment, so it never becomes ready.
    pods = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    never = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "never"}}
    manifest(
        file, config_map("kept", a="3"), never | {"spec": {"selector": {"matchLabels": {"a": "b"}}, "template": pods}}
    )
    hurried = wanting(slipway, {"name": "shelf", "manifest": "shelf.yaml", "timeout": 10})
    [failure] = problems(slipway, "apply", hurried, "--yes", status=1)
    assert "Deployment never" in failure["cause"]
    assert "It was rolled back" in failure["cause"]
    assert data(server, "shelf", "kept") == {"a": "2"}
    assert server.api.get("/apis/apps/v1/namespaces/shelf/deployments")["items"] == []


def test_charts_come_from_a_repository_and_a_registry(slipway, server, tmp_path):
    repository = "https://mirror.lab/sample-charts"
    packed = {
        version: archive(chart(tmp_path / version, version)) for version in ("1.9.0", "1.10.0", "2.0.0-rc.1", "3.0.0")
    }

    def index(*versions):
        listed = [
            {"version": v, "urls": [f"{v}.tgz"], "digest": hashlib.sha256(packed[v]).hexdigest()} for v in versions
        ]
        return published(f"{repository}/index.yaml", json.dumps({"entries": {"greeter": listed}}).encode())

    with contextlib.ExitStack() as stack:
        for version, content in packed.items():
            stack.enter_context(published(f"{repository}/{version}.tgz", content))
        address = stack.enter_context(in_registry("charts/greeter", "1.9.0", packed["1.9.0"]))
        listed = {"name": "listed", "chart": "greeter", "repository": repository}
        pulled = {"name": "pulled", "chart": address, "version": "1.9.0"}
        with index("1.9.0", "2.0.0-rc.1", "1.10.0"):
            slipway.apply(wanting(slipway, listed, pulled))
        assert [data(server, name, name)["version"] for name in ("listed", "pulled")] == ["1.10.0", "1.9.0"]
        # An unchanged add-on asks no repository.
        assert summaries(slipway, wanting(slipway, listed, pulled)) == []
        with index("3.0.0", "1.10.0"):
            slipway.apply(wanting(slipway, listed | {"values": {"greeting": "hi"}}))
            assert data(server, "listed", "listed") == {"greeting": "hi", "version": "1.10.0"}
            newer = wanting(slipway, listed | {"version": "3.0.0"})
            assert summaries(slipway, newer) == ["Change from 1.10.0 to listed 3.0.0"]
        packed["1.9.0"] = b"what the index vouches for"
        with index("1.9.0"):
            [refusal] = problems(slipway, "apply", wanting(slipway, listed | {"version": "1.9.0"}), "--yes", status=1)
        assert "checksum" in refusal["cause"]


def test_bad_input_is_refused_before_anything_changes(slipway, server, tmp_path):
    good = {"name": "good", "manifest": manifest(tmp_path / "good.yaml", config_map("good", a="b"))}
    own = {"name": "own", "chart": str(chart(tmp_path / "chart"))}
    misspelt = manifest(tmp_path / "misspelt.yaml", config_map("a") | {"dat": {}})
    save_password(slipway, "db", "kept-out-of-errors")
    url = "https://mirror.lab/sample-manifest.yaml"
    cases = [
        ("cert-manger", 2, "Did you mean `cert-manager`?"),
        ("promtail", 2, "Use `alloy`."),
        ("flannel", 2, "pod network"),
        ({"name": "pgbouncer", "options": {"nonsense": 1}}, 2, "`nonsense` is not an option of pgbouncer"),
        (own | {"values": {"greeting": 3}}, 2, "greeting"),
        (own | {"secrets": {"frozen": "db"}, "namespace": "default"}, 2, "immutable"),
        (own | {"secrets": {"auth.password": "typed-in-place"}}, 2, "not the name of a saved password"),
        (own | {"chart": str(tmp_path)}, 2, "Chart.yaml"),
        ({"name": "own", "manifest": misspelt, "namespace": "default"}, 2, ".dat"),
        ({"name": "own", "manifest": url}, 2, "needs its checksum"),
        ({"name": "own", "manifest": url, "sha256": "a" * 64}, 1, "Its checksum is"),
    ]
    with published(url, json.dumps(config_map("a")).encode()):
        for addon, status, words in cases:
            said = slipway.run("apply", wanting(slipway, good, addon), "--yes", status=status).text
            assert words in said, addon
            assert "kept-out-of-errors" not in said
            assert "typed-in-place" not in said
    assert slipway.json("activity") == []
    assert data(server, "good", "good") is None


def test_a_saved_password_reaches_only_the_cluster(slipway, server, tmp_path):
    secret = 'p@ss "word" of a user'
    save_password(slipway, "db", secret)
    folder = chart(tmp_path / "chart")
    slipway.run("addon", "add", "test", "vault", "--chart", folder, "--secret", "auth.password=db", "--yes")
    assert password(server, "vault", "vault") == secret
    assert "in use by the cluster test" in slipway.run("credential", "remove", "db", "--yes", status=1).stderr
    slipway.run("credential", "rename", "db", "database")
    assert states(slipway) == {"vault": "ready"}
    slipway.run("logs", "test")
    assert leaks_below(slipway.folder, [secret]) == []


def test_what_others_installed_is_neither_taken_nor_removed(slipway, server, tmp_path):
    folder = chart(tmp_path / "chart")
    helm = ("helm", "--kubeconfig", server.admin, "--namespace", "default")
    run(*helm, "install", "theirs", folder)
    rivals = [
        {"name": "theirs", "chart": str(folder)},
        {"name": "mine", "manifest": manifest(tmp_path / "m.yaml", config_map("theirs", greeting="mine"))},
        {"name": "theirs", "manifest": "m.yaml"},
    ]
    for rival in rivals:
        [refusal] = problems(slipway, "apply", wanting(slipway, rival | {"namespace": "default"}), "--yes", status=1)
        assert refusal["code"] == "conflict"

    profile = wanting(slipway, {"name": "ours", "chart": str(folder), "namespace": "default"})
    slipway.apply(profile)
    with contextlib.closing(Slipway(tmp_path / "colleague")) as colleague:
        colleague.run("import", server.admin)
        assert summaries(colleague, wanting(colleague)) == []
        assert states(colleague) == {"ours": "unwanted"}
    run(*helm, "upgrade", "ours", folder, "--set", "greeting=by hand")
    assert states(slipway) == {"ours": "drifted"}
    slipway.apply(profile)
    assert data(server, "default", "ours")["greeting"] == "hello"
    slipway.apply(wanting(slipway))
    assert run(*helm, "list", "--short").split() == ["theirs"]


def test_a_charts_definitions_are_upgraded_unless_they_are_someone_elses(slipway, server, tmp_path):
    server.kubectl("create", "-f", "-", stdin=json.dumps(definition("Pie", edition="theirs")))
    for version in ("1.0.0", "2.0.0"):
        folder = chart(tmp_path / "chart", version)
        (folder / "crds").mkdir(exist_ok=True)
        manifest(folder / "crds/all.yaml", *(definition(kind, edition=version) for kind in ("Pie", "Bun")))
        slipway.apply(wanting(slipway, {"name": "pastry", "chart": str(folder)}))
        editions = "jsonpath={.items[*].metadata.annotations.edition}"
        assert server.kubectl("get", "crd", "pies.shop.test", "buns.shop.test", "-o", editions) == f"theirs {version}"


def test_a_chart_may_change_a_port_and_the_plan_names_a_claim_that_it_drops(slipway, tmp_path):
    folder = chart(tmp_path / "chart")
    profile = wanting(slipway, {"name": "store", "chart": str(folder)})

    def service(port):
        spec = {"ports": [{"name": "web", "port": port}]}
        return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "store"}, "spec": spec}

    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": spec}
    manifest(folder / "templates/more.yaml", service(80), claim)
    slipway.apply(profile)
    manifest(folder / "templates/more.yaml", service(8080))
    change, loss = slipway.json("plan", profile)["changes"]
    assert (change["action"], loss["action"]) == ("change", "remove")
    assert "PersistentVolumeClaim data" in loss["summary"]


@pytest.mark.slow
def test_helm_is_downloaded_and_verified_where_there_is_none(slipway, server, tmp_path):
    slipway.environment["PATH"] = os.defpath
    profile = wanting(slipway, {"name": "fetched", "chart": str(chart(tmp_path / "chart"))})
    [missing] = problems(slipway, "plan", profile, status=1)
    url = missing["subject"].split("(")[1].removesuffix(".sha256sum)")
    with published(url, archive(LAB_HOME / "bin/helm", "linux-amd64/helm")) as checksum:
        with published(f"{url}.sha256sum", b"0" * 64):
            assert "Its checksum is" in slipway.run("plan", profile, status=1).stderr
        with published(f"{url}.sha256sum", f"{checksum}  {url.rsplit('/', 1)[1]}\n".encode()):
            slipway.apply(profile)
    assert data(server, "fetched", "fetched")["greeting"] == "hello"
