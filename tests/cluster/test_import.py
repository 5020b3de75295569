"""Importing kubeconfigs. Each is given to the real kubectl too, against a real API server."""

import base64
import json
import shutil
import subprocess
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from addons.samples import wanting
from support.apiserver import KUBECTL, ApiServer, apiserver, encoded, rule
from support.authority import Authority, Pair
from support.cli import Slipway
from support.go_betweens import LOGIN, PASSWORD, USER, gateway, proxy
from support.importing import Plugin, combined, kubectl_nodes, nodes, problem, script
from support.lab import run
from support.leaks import leaks_below
from support.waiting import until

NODES = ["control-0000", "general-0001"]
LIST = rule("list watch", "nodes")
ARN = "arn:aws:eks:eu-west-1:1:cluster/x"


@pytest.fixture(scope="module")
def server() -> Iterator[ApiServer]:
    with apiserver(nodes=2, names=("IP:127.0.0.1", "DNS:localhost", "DNS:api.test")) as running:
        yield running


def works_as_in_kubectl(slipway: Slipway, kubeconfig: Path, name: str = "test") -> None:
    assert kubectl_nodes(slipway, kubeconfig) == NODES
    slipway.run("import", kubeconfig, "--yes")
    assert nodes(slipway, name) == NODES


def fails_as_in_kubectl(slipway: Slipway, kubeconfig: Path, name: str = "test") -> str:
    assert kubectl_nodes(slipway, kubeconfig) is None
    slipway.run("import", kubeconfig, "--yes")
    found = problem(slipway, name)
    return f"{found['cause']} {found['remedy']}"


def names(slipway: Slipway) -> list[str]:
    return [cluster["name"] for cluster in slipway.json("list")]


def test_each_usable_context_becomes_a_cluster_and_the_others_say_why(server: ApiServer, slipway: Slipway) -> None:
    viewer = server.user(rule("list", "nodes"), context="kubernetes-admin@kubernetes")
    pair = server.ca.client("ann", "system:masters", days=2)
    file = combined(
        slipway.home / "all.json",
        server.kubeconfig(pair, ARN),
        viewer.kubeconfig,
        server.kubeconfig(pair, "down", {"server": f"https://127.0.0.1:{server.closed_port}"}),
        server.kubeconfig({"auth-provider": {"name": "gcp"}}, "old-gke"),
        server.kubeconfig({"client-certificate": "gone.crt", "client-key": "gone.key"}, "moved"),
    )
    done = slipway.json("import", file)
    assert server.audit.count(user="ann") == 0
    causes = {each["context"]: each["problem"]["cause"] for each in done["skipped"]}
    assert causes.keys() == {"old-gke", "moved"}
    assert "`gcp`" in causes["old-gke"]
    assert str(slipway.home / "gone.crt") in causes["moved"]
    file.unlink()
    assert names(slipway) == [ARN, "down", "kubernetes-admin@kubernetes"]
    assert nodes(slipway, ARN) == nodes(slipway, "kubernetes-admin@kubernetes") == NODES
    assert problem(slipway, "down")["code"] == "unreachable"
    expiry = datetime.fromtimestamp(slipway.json("list")[0]["expiresAt"] / 1000, UTC)
    assert expiry.strftime("notAfter=%b %e %T %Y GMT\n") == run(
        "openssl", "x509", "-noout", "-enddate", "-in", pair.certificate
    )
    assert leaks_below(slipway.folder, [viewer.token]) == []


def test_an_imported_cluster_is_used_but_never_changed_or_deleted(server: ApiServer, slipway: Slipway) -> None:
    slipway.environment["PATH"] += f":{KUBECTL.parent}"
    slipway.run("import", server.kubeconfig(server.ca.client("bo", "system:masters"), ARN), server.admin)
    assert "node/general-0001" in slipway.run("kubectl", ARN, "--", "get", "nodes", "-o", "name").stdout
    slipway.run("drain", ARN, "general-0001", "--yes")
    assert server.api.get("/api/v1/nodes/general-0001")["spec"]["unschedulable"]
    slipway.run("uncordon", ARN, "general-0001")
    before = slipway.json("list")
    namesake = slipway.profile("test", {"address": "127.0.0.1"})
    posing = slipway.profile("other", {"address": "127.0.0.1"}, backend="imported")
    backup = slipway.home / "test.backup"
    for command in (
        *((verb, profile) for verb in ("plan", "apply") for profile in (namesake, posing)),
        *((verb, "test") for verb in ("renew", "rotate", "resume", "tunnel", "certificates", "backups")),
        ("backup", "test", "--to", backup),
        ("restore", "test", "--from", backup),
        ("restore", "test", "--from", backup, "--profile", namesake),
    ):
        assert "imported" in slipway.run(*command, "--yes", status=2).stderr, command
    assert slipway.json("list") == before
    assert slipway.json("profile", "list") == slipway.json("credential", "list") == []
    assert "Forget test?" in slipway.run("delete", "test", status=2).stderr
    slipway.run("delete", ARN, "--yes")
    slipway.run("forget", "test", "--yes")
    assert names(slipway) == []
    assert kubectl_nodes(slipway, server.admin) == NODES


@pytest.mark.parametrize(
    ("pods", "services", "overlapping"),
    [
        ("10.244.0.0/16", "10.96.0.0/12", []),
        ("10.0.0.0/8", "10.96.0.0/12", ["10.0.0.0/8"]),
        ("10.244.0.0/16,fd00:10::/64", "10.96.0.0/12,fd00:10::/108", ["fd00:10::/64"]),
    ],
)
def test_overlapping_ranges_are_only_a_warning(server, slipway, pods, services, overlapping):
    config = json.dumps({"networking": {"podSubnet": pods, "serviceSubnet": services}})
    record = ("configmap", "kubeadm-config", "-n", "kube-system")
    server.kubectl("create", *record, f"--from-literal=ClusterConfiguration={config}")
    slipway.run("import", server.admin)
    warnings = slipway.json("plan", wanting(slipway))["warnings"]
    server.kubectl("delete", *record)
    assert [each["cause"].split()[3] for each in warnings if "overlaps" in each["cause"]] == overlapping


def test_files_beside_the_kubeconfig_and_standard_input_are_read(server: ApiServer, slipway: Slipway) -> None:
    pair, folder = server.ca.client("cy", "system:masters"), slipway.folder / "my cluster"
    beside = {"certificate-authority-data": None, "certificate-authority": "pki/ca.crt"}
    user = {"client-certificate": "pki/me.crt", "client-key": "./pki/me.key"}
    file = combined(folder / "config", server.kubeconfig(user, cluster=beside))
    (folder / "pki").mkdir()
    for source, name in ((server.ca.certificate, "ca.crt"), (pair.certificate, "me.crt"), (pair.key, "me.key")):
        shutil.copy(source, folder / "pki" / name)
    works_as_in_kubectl(slipway, file)
    shutil.rmtree(folder)
    assert nodes(slipway, "test") == NODES
    piped = server.user(LIST, context="piped").kubeconfig.read_text().encode("utf-16")
    subprocess.run([slipway.binaries / "slipway", "import", "-"], env=slipway.environment, input=piped, check=True)
    assert nodes(slipway, "piped") == NODES


def test_kubeconfig_lists_merge_and_the_first_definition_wins(server: ApiServer, slipway: Slipway) -> None:
    users, contexts, empty = (slipway.home / name for name in ("users", "contexts", "empty"))
    whole = json.loads(server.admin.read_text())
    users.write_text(json.dumps(whole | {"contexts": []}))
    contexts.write_text(json.dumps(whole | {"users": [{"name": "test", "user": {"token": "wrong"}}]}))
    empty.touch()
    listed = f"{empty}:{users}::{slipway.home / 'missing'}:{contexts}"
    assert kubectl_nodes(slipway, listed) == NODES
    assert "cannot be read" in slipway.run("import", status=2).stderr
    slipway.environment["KUBECONFIG"] = listed
    assert "hides its own" in slipway.run("import").stderr
    assert nodes(slipway, "test") == NODES
    assert "Choose from test" in slipway.run("import", "--context", "tset", status=2).stderr
    assert "no contexts" in slipway.run("import", empty, status=2).stderr


def test_a_version_1_client_certificate_connects(server: ApiServer, slipway: Slipway, tmp_path: Path) -> None:
    old, request = Pair(tmp_path / "old.crt", tmp_path / "old.key"), tmp_path / "old.csr"
    subject = "/O=system:masters/CN=old"
    run(
        "openssl", "req", "-new", "-nodes", "-newkey", "rsa:2048", "-subj", subject, "-keyout", old.key, "-out", request
    )
    authority = ("-CA", server.ca.certificate, "-CAkey", server.ca.certificate.with_suffix(".key"))
    # OpenSSL 3.2 began to write version 3 unless it is asked not to.
    as_v1 = ["-x509v1"] if "-x509v1" in subprocess.getoutput("openssl req -help") else None
    sign = ("req", "-config", "/dev/null", *as_v1) if as_v1 else ("x509", "-req")
    run("openssl", *sign, "-in", request, *authority, "-out", old.certificate)
    assert "Version: 1 " in run("openssl", "x509", "-noout", "-text", "-in", old.certificate)
    works_as_in_kubectl(slipway, server.kubeconfig(old))
    stranger = {"certificate-authority-data": encoded(Authority(tmp_path / "other").certificate.read_bytes())}
    assert "not from an authority" in fails_as_in_kubectl(slipway, server.kubeconfig(old, cluster=stranger))


def test_a_leaf_as_authority_is_trusted_exactly(server: ApiServer, slipway: Slipway) -> None:
    def trusting(leaf: Pair, **more: str) -> Path:
        cluster = {"certificate-authority-data": encoded(leaf.certificate.read_bytes())}
        return server.kubeconfig({"token": server.user(LIST).token}, cluster=cluster | more)

    works_as_in_kubectl(slipway, trusting(server.serving))
    assert "not from an authority" in fails_as_in_kubectl(slipway, trusting(server.ca.server("IP:127.0.0.1")))
    assert "another name" in fails_as_in_kubectl(slipway, trusting(server.serving, **{"tls-server-name": "x.test"}))


def test_the_server_is_verified_as_the_file_says(server: ApiServer, slipway: Slipway) -> None:
    user, no_authority = {"token": server.user(LIST).token}, {"certificate-authority-data": None}
    unnamed = {"server": f"https://0.0.0.0:{server.port}"}
    assert "tls-server-name" in fails_as_in_kubectl(slipway, server.kubeconfig(user, "named", unnamed), "named")
    works_as_in_kubectl(slipway, server.kubeconfig(user, "named", unnamed | {"tls-server-name": "api.test"}), "named")
    public = server.kubeconfig(user, cluster=no_authority)
    assert "not from an authority" in fails_as_in_kubectl(slipway, public)
    insecure = server.kubeconfig(user, cluster=no_authority | {"insecure-skip-tls-verify": True})
    works_as_in_kubectl(slipway, insecure)
    assert "turns off the check" in slipway.run("import", insecure).stderr
    slipway.environment["SSL_CERT_FILE"] = str(server.ca.certificate)
    works_as_in_kubectl(slipway, public)


def test_a_refused_token_is_refreshed_by_importing_again(server: ApiServer, slipway: Slipway) -> None:
    claims = base64.urlsafe_b64encode(b'{"exp":1600000000}').decode().rstrip("=")
    assert "import it" in fails_as_in_kubectl(slipway, server.kubeconfig({"token": f"e30.{claims}.c2ln"}))
    (before,) = slipway.json("list")
    assert before["expiresAt"] == 1_600_000_000_000
    works_as_in_kubectl(slipway, server.user(LIST).kubeconfig)
    assert slipway.json("list") == [before | {"expiresAt": None}]


def test_impersonation_limits_the_rights(server: ApiServer, slipway: Slipway) -> None:
    admin = json.loads(server.admin.read_text())["users"][0]["user"]
    assert "may not" in fails_as_in_kubectl(slipway, server.kubeconfig(admin | {"as": "nobody"}))
    acting = {"as": "nobody", "as-groups": ["a", "system:masters"], "as-user-extra": {"acme.io/why": ["test"]}}
    works_as_in_kubectl(slipway, server.kubeconfig(admin | acting))


def test_a_gateway_with_a_path_and_a_password(server: ApiServer, slipway: Slipway) -> None:
    with gateway(server, "/k8s/clusters/c-1", server.user(LIST).token) as front:
        cluster = {"server": f"https://127.0.0.1:{front.port}/k8s/clusters/c-1/"}
        slipway.run("import", server.kubeconfig({"username": USER, "password": PASSWORD}, cluster=cluster))
        assert nodes(slipway, "test") == NODES


def test_a_busy_server_is_asked_again_unless_it_wants_too_long(server: ApiServer, slipway: Slipway) -> None:
    pauses, token = [1, 0], server.user(rule("list", "secrets")).token
    with gateway(server, "/k8s", token, lambda path: pauses.pop() if pauses and "/secrets" in path else None) as front:
        cluster = {"server": f"https://127.0.0.1:{front.port}/k8s"}
        slipway.run("import", server.kubeconfig({"username": USER, "password": PASSWORD}, cluster=cluster))
        assert slipway.json("addon", "list", "test") == []
        assert not pauses
        pauses.append(2**64 - 1)
        assert "too busy" in slipway.json("addon", "list", "test", status=1)["error"]["cause"]


@pytest.mark.parametrize("scheme", ["http", "https", "socks5"])
def test_the_kubeconfigs_proxy_is_used(server: ApiServer, slipway: Slipway, scheme: str) -> None:
    slipway.environment["PATH"] += f":{KUBECTL.parent}"
    user = {"token": server.user(LIST).token}
    with proxy(scheme, server) as between:
        cluster = {"server": "https://api.test:6443", "proxy-url": f"{scheme}://{LOGIN}@127.0.0.1:{between.port}"}
        works_as_in_kubectl(slipway, server.kubeconfig(user, cluster=cluster))
        assert NODES[0] in slipway.run("kubectl", "test", "--", "get", "nodes").stdout
        assert set(between.asked) == {"api.test:6443"}
    assert f"The proxy 127.0.0.1:{between.port}" in problem(slipway, "test")["cause"]
    assert leaks_below(slipway.folder, [LOGIN]) == []


def test_the_environments_proxy_is_used_unless_the_server_is_exempt(server: ApiServer, slipway: Slipway) -> None:
    # This computer, by an address that does not count as loopback.
    cluster = {"server": f"https://0.0.0.0:{server.port}", "tls-server-name": "localhost"}
    far = server.kubeconfig({"token": server.user(LIST).token}, "far", cluster)
    slipway.run("import", far, server.admin)
    with proxy("http", server) as between:
        slipway.environment["HTTPS_PROXY"] = f"http://{LOGIN}@127.0.0.1:{between.port}"
        exempt = ("0.0.0.0", "a.test, 0.0.0.0/8", f"0.0.0.0:{server.port}", "*")
        cases = [(far, "far", "", True), (far, "far", "0.0.0.0:1", True), (server.admin, "test", "", False)]
        for file, name, no_proxy, is_used in cases + [(far, "far", each, False) for each in exempt]:
            slipway.environment["NO_PROXY"] = no_proxy
            assert (kubectl_nodes(slipway, file), bool(between.asked)) == (NODES, is_used), no_proxy
            between.asked.clear()
            assert (nodes(slipway, name), bool(between.asked)) == (NODES, is_used), no_proxy
            between.asked.clear()


def test_a_token_file_is_approved_first_and_read_each_time(server: ApiServer, slipway: Slipway) -> None:
    token = slipway.home / "token"
    token.write_text("stale\n")
    file = server.kubeconfig({"tokenFile": str(token)})
    assert str(token) in slipway.run("import", file, status=2).stderr
    assert "Unauthorized" in fails_as_in_kubectl(slipway, file)
    token.write_text(server.user(LIST).token + "\n")
    assert nodes(slipway, "test") == NODES


def test_a_plugin_runs_only_as_it_was_approved(server: ApiServer, slipway: Slipway) -> None:
    plugin = Plugin(slipway.home / "sign-in")
    plugin.give(token=server.user(LIST).token)

    def in_region(region: str) -> Path:
        env = [{"name": "REGION", "value": region}]
        user = plugin.user(args=["a b", "--client-secret=hunter2"], env=env, provideClusterInfo=True)
        return server.kubeconfig(
            user, cluster={"extensions": [{"name": "client.authentication.k8s.io/exec", "extension": {"n": 1}}]}
        )

    refused = slipway.run("import", in_region("eu"), status=2).stderr
    assert f"REGION=eu {plugin.path} 'a b' --client-secret=HIDDEN" in refused
    assert "--yes" in refused
    assert names(slipway) == []
    slipway.run("import", in_region("eu"), "--yes")
    slipway.run("import", in_region("eu"))
    slipway.run("import", in_region("us"), status=2)
    assert plugin.runs() == []
    assert nodes(slipway, "test") == kubectl_nodes(slipway, in_region("eu")) == NODES
    ours, kubectls = (line.split("|") for line in plugin.runs())
    assert ours[:3] == ["a b --client-secret=hunter2", "eu", ""]
    assert json.loads(ours[3]) == json.loads(kubectls[3])
    assert leaks_below(slipway.data, ["hunter2"]) == leaks_below(slipway.output, ["hunter2"]) == []


def test_a_plugin_may_give_a_certificate_or_fail(server: ApiServer, slipway: Slipway) -> None:
    plugin = Plugin(slipway.home / "sign-in", "client.authentication.k8s.io/v1beta1")
    pair = server.ca.client("di", "system:masters")
    plugin.give(clientCertificateData=pair.certificate.read_text(), clientKeyData=pair.key.read_text())
    file = server.kubeconfig(plugin.user())
    works_as_in_kubectl(slipway, file)
    script(plugin.path, "echo 'Your session has expired.' >&2; exit 3")
    assert "status 3: Your session has expired." in fails_as_in_kubectl(slipway, file)
    script(plugin.path, "echo hunter2")
    assert "hunter2" not in fails_as_in_kubectl(slipway, file)


@pytest.mark.parametrize("reason", ["expiry", "refusal"])
def test_a_running_watch_renews_its_plugins_token(server: ApiServer, slipway: Slipway, reason: str) -> None:
    plugin, second = Plugin(slipway.home / "sign-in"), server.user(LIST)
    server.api.post("/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": reason}})
    server.grant(first := f"system:serviceaccount:default:{reason}", rule("list", "nodes"))
    expiry = datetime.now(UTC) + timedelta(seconds=3 if reason == "expiry" else 3600)
    plugin.give(token=server.kubectl("create", "token", reason).strip(), expirationTimestamp=expiry.isoformat())
    slipway.run("import", server.kubeconfig(plugin.user()), "--yes")
    slipway.start("fleet", "--watch")
    until("the first token is used", lambda: server.audit.count(user=first, verb="list", resource="nodes"), 60)
    plugin.give(token=second.token)
    if reason == "refusal":
        server.api.delete(f"/api/v1/namespaces/default/serviceaccounts/{reason}")
    until("the second token is used", lambda: server.audit.count(user=second.name), 120)
    (transcript,) = slipway.output.glob("*-fleet.txt")
    assert all("All 2 nodes are Ready" in line for line in transcript.read_text().splitlines())


@pytest.mark.parametrize(
    ("folder", "profile"),
    [
        ("tools", "echo Welcome; PATH=$HOME/tools:$PATH"),
        ("tools", "PATH=$HOME/tools:$PATH; case $- in *i*) exec sleep 600;; esac"),
        ("tools", "case $- in *i*) PATH=$HOME/tools:$PATH;; esac"),
        (".local/bin", "exec sleep 600"),
    ],
    ids=["profile", "tmux-if-interactive", "only-if-interactive", "tmux-always"],
)
def test_a_plugin_is_found_as_the_login_shell_would(
    server: ApiServer, slipway: Slipway, folder: str, profile: str
) -> None:
    plugin = Plugin(slipway.home / folder / "cloud-sign-in")
    plugin.give(token=server.user(LIST).token)
    (slipway.home / ".profile").write_text(profile)
    slipway.environment["SHELL"] = "/bin/bash"
    file = server.kubeconfig(plugin.user(command=plugin.path.name))
    assert kubectl_nodes(slipway, file) is None
    # As from a menu: with no terminal of its own.
    for command in (("import", file, "--yes"), ("status", "test")):
        argv = [slipway.binaries / "slipway", *command]
        shown = subprocess.check_output(argv, env=slipway.environment, start_new_session=True, text=True, timeout=120)
    assert NODES[1] in shown


def test_a_plugin_that_is_not_found_can_be_pointed_to(server: ApiServer, slipway: Slipway) -> None:
    plugin = Plugin(slipway.home / "odd place" / "cloud-sign-in")
    plugin.give(token=server.user(LIST).token)
    file = server.kubeconfig(plugin.user(command=plugin.path.name, installHint="Ask the platform team."))
    assert "Ask the platform team." in slipway.run("import", file, "--yes").stderr
    assert "--plugin" in problem(slipway, "test")["remedy"]
    slipway.run("import", file, "--plugin", slipway.home, status=2)
    slipway.run("import", file, "--plugin", plugin.path)
    slipway.run("import", file)
    assert nodes(slipway, "test") == kubectl_nodes(slipway, slipway.kubeconfig("test")) == NODES


def test_namesakes_are_both_kept_and_all_work_after_merging(server: ApiServer, slipway: Slipway) -> None:
    files = []
    for label, host in (("prod", "127.0.0.1"), ("staging", "localhost"), ("dev", "0.0.0.0")):
        cluster = {"server": f"https://{host}:{server.port}", "tls-server-name": "localhost"}
        source = server.kubeconfig(server.ca.client(label, "system:masters"), "kubernetes-admin", cluster)
        files.append(combined(slipway.home / f"{label}.yaml", source))
    slipway.environment["KUBECONFIG"] = f"{files[0]}:{files[1]}"
    slipway.run("import")
    slipway.run("import", *files)
    expected = {"kubernetes-admin": "prod", "kubernetes-admin-dev": "dev", "kubernetes-admin-staging": "staging"}
    assert names(slipway) == list(expected)

    own = combined(slipway.home / "own", files[1])
    slipway.environment["KUBECONFIG"], before = str(own), own.read_text()
    merged = {name: slipway.json("kubeconfig", name, "--merge") for name in expected}
    assert Path(merged["kubernetes-admin"]["backup"]).read_text() == before
    assert slipway.json("kubeconfig", "kubernetes-admin", "--merge")["context"] == "kubernetes-admin-2"
    users = {merged[name]["context"]: user for name, user in expected.items()} | {"kubernetes-admin": "staging"}
    for context, user in users.items():
        whoami = ("auth", "whoami", "-o", "jsonpath={.status.userInfo.username}")
        assert (
            run(KUBECTL, "--kubeconfig", own, "--cache-dir", slipway.temporary, "--context", context, *whoami) == user
        )
