"""The catalogue's utilities: what their options refuse, where their secrets go, and PgBouncer at work."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from addons.programs import DATABASE_IMAGE, DATABASE_PROGRAMS, require_images
from support.cli import APPROVE, Slipway
from support.cluster import Cluster, problems, site
from support.lab import run
from support.waiting import until

ADDRESS = "10.77.61.11"
# What each cannot do without. A secret's value is the name of a saved password.
REQUIRED: dict[str, dict[str, Any]] = {
    "alloy": {"url": "https://loki.example.com/loki/api/v1/push"},
    "fluent-bit": {"host": "logs.example.com"},
    "teleport-agent": {"proxy": "teleport.example.com:443", "token": "saved"},
    "velero": {"bucket": "backups"},
}


def profile(slipway: Slipway, addon: str, **options: Any) -> Path:
    entry = {"name": addon, "options": REQUIRED.get(addon, {}) | options}
    return slipway.profile("tools", {"address": ADDRESS}, addons=[entry])


def render(slipway: Slipway, addon: str, **options: Any) -> Any:
    return slipway.json("addon", "render", profile(slipway, addon, **options), addon)


def refusals(slipway: Slipway, addon: str, **options: Any) -> list[Any]:
    return problems(slipway, "addon", "render", profile(slipway, addon, **options), addon, status=2)


@pytest.mark.parametrize(
    ("addon", "successor"),
    [("ingress-nginx", "traefik"), ("nginx", "traefik"), ("nginx-internal", "traefik-internal"), ("promtail", "alloy")],
)
def test_a_retired_utility_names_its_successor(slipway: Slipway, addon: str, successor: str) -> None:
    (problem,) = refusals(slipway, addon)
    assert "March 2026" in problem["cause"]
    assert successor in problem["remedy"]


@pytest.mark.parametrize(
    ("addon", "successor"), [("mysql-operator", "cloudnative-pg"), ("minio-operator", "seaweedfs")]
)
def test_a_retired_operator_names_its_successor(slipway: Slipway, addon: str, successor: str) -> None:
    (problem,) = refusals(slipway, addon)
    assert "stopped supporting it" in problem["cause"]
    assert successor in problem["remedy"]


def test_bifrost_signs_for_the_bucket_in_its_region(slipway: Slipway) -> None:
    options = {"bucket": "files", "region": "eu-west-1", "accessKey": "access", "secretKey": "saved"}
    [secret] = [each for each in render(slipway, "bifrost", **options)["objects"] if each["kind"] == "Secret"]
    store = json.loads(secret["stringData"]["config.json"])["S3Settings"]
    assert (store["Bucket"], store["Endpoint"]) == ("files", "s3.eu-west-1.amazonaws.com")


@pytest.mark.parametrize(
    "addon", ["alloy", "cloudprober", "fluent-bit", "pgbouncer", "rtcd", "teleport-agent", "thanos", "velero"]
)
def test_no_text_can_leave_its_line(slipway: Slipway, addon: str) -> None:
    """These write options into configuration files, as do their charts."""
    offered = slipway.json("addon", "catalogue", addon)["options"]
    texts = [option for option in offered if option["type"] in ("text", "list")]
    good = {option["key"]: option["example"] or option["default"] or "word" for option in texts}
    assert good

    def refused(ending: str) -> set[str]:
        options = {key: text + ending for key, text in good.items()}
        result = slipway.json("addon", "render", profile(slipway, addon, **options), addon, status=None)
        found = (result["error"]["problems"] or [result["error"]]) if "error" in result else []
        return {key for key in good for problem in found if problem["subject"].endswith(f".options.{key}")}

    assert refused("") == set()
    assert refused("\n") == refused("\nauth_type = trust") == set(good)


@pytest.mark.parametrize(
    ("addon", "options", "complaint"),
    [
        ("pgbouncer", {"defaultPoolSize": 0}, "`defaultPoolSize` should be a whole number from 1"),
        ("pgbouncer", {"maxDatabaseConnections": 0}, "`maxDatabaseConnections` should be a whole number from 1"),
        ("pgbouncer", {"serverResetQueryAlways": 2}, "true or false"),
        ("pgbouncer", {"databases": ["chat=db user=postgres"]}, "not in the form"),
        ("pgbouncer", {"databases": ["chat=one", "chat=two"]}, "the same name"),
        ("pgbouncer", {"databases": ["chat=one", "chat-ro=two"]}, "kept for readers"),
        ("pgbouncer", {"databases": ["pgbouncer=one"]}, "the console's name"),
        ("pgbouncer", {"authUser": "admin"}, "the console's user"),
        ("alloy", {"url": "https://loki.example.com/{{.Values}}"}, "not in the form"),
        ("cloudprober", {"interval": 2}, "longer than the time between"),
        ("fluent-bit", {"user": "shipper"}, "Only one of `user` and `password`"),
        ("prometheus", {"storageClass": "fast"}, "no disk"),
        ("rtcd", {"replicas": 2, "publicAddress": "203.0.113.7"}, "cannot share"),
        ("thanos", {"bucket": "metrics"}, "Only one of `bucket` and `endpoint`"),
        ("velero", {"endpoint": "https://s3.example.com"}, "needs keys"),
    ],
)
def test_bad_options_are_refused(slipway: Slipway, addon: str, options: dict[str, Any], complaint: str) -> None:
    (problem,) = refusals(slipway, addon, **options)
    assert complaint in problem["cause"]


@pytest.mark.parametrize(
    ("addon", "options"),
    [
        ("alloy", {"user": "shipper", "password": "saved"}),
        ("fluent-bit", {"user": "shipper", "password": "saved"}),
        ("pgbouncer", {}),
        ("teleport-agent", {}),
        ("thanos", {"bucket": "metrics", "endpoint": "http://s3", "accessKey": "key", "secretKey": "saved"}),
        ("velero", {"accessKey": "key", "secretKey": "saved", "volumesPassword": "saved"}),
    ],
)
def test_secrets_go_only_into_secrets(slipway: Slipway, addon: str, options: dict[str, Any]) -> None:
    mask = render(slipway, "prometheus")["values"]["grafana"]["adminPassword"]
    rendered = render(slipway, addon, **options)
    parts = [("values", rendered["values"]), *((each["kind"], each) for each in rendered["objects"])]
    assert {kind for kind, part in parts if mask in json.dumps(part, ensure_ascii=False)} == {"Secret"}


def test_neither_traefik_serves_the_other_class(slipway: Slipway) -> None:
    for addon in ("traefik", "traefik-internal"):
        values = render(slipway, addon)["values"]
        assert values["ingressClass"] == {"name": addon, "isDefaultClass": addon == "traefik"}
        assert values["providers"]["kubernetesIngress"]["ingressClass"] == addon


# Two servers, told apart by their ports. The authentication user may only call a function.
SERVERS = """
export PATH=$PROGRAMS:$PATH
initdb --no-sync --username=postgres --auth-local=trust --auth-host=scram-sha-256 /tmp/5432
echo 'host all all all scram-sha-256' >>/tmp/5432/pg_hba.conf
postgres --single -D /tmp/5432 postgres <<'END'
CREATE ROLE finder LOGIN PASSWORD 'a "quoted" password'
CREATE ROLE app LOGIN PASSWORD 'its own password'
CREATE DATABASE chat
END
postgres --single -D /tmp/5432 chat <<'END'
CREATE FUNCTION find(text) RETURNS TABLE (a name, b text) LANGUAGE sql SECURITY DEFINER \\
  AS 'SELECT usename, passwd FROM pg_shadow WHERE usename = $1'
END
cp -a /tmp/5432 /tmp/5433
for port in 5432 5433; do postgres -D /tmp/$port -p $port -h '*' -k /tmp & done
wait
"""
APP_PASSWORD, AUTH_PASSWORD = "its own password", 'a "quoted" password'


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    """One machine, made with PgBouncer at its defaults, and PostgreSQL as the pod and Service `db`."""
    require_images()
    with site(tmp_path_factory, "tools", ADDRESS) as cluster:
        cluster.slipway.apply(cluster.profile(addons=["pgbouncer"]))
        container = {
            "name": "db",
            "image": DATABASE_IMAGE,
            "command": ["sh", "-ec", SERVERS.replace("$PROGRAMS", DATABASE_PROGRAMS)],
            "readinessProbe": {"tcpSocket": {"port": 5433}, "periodSeconds": 1},
            "securityContext": {"runAsUser": 65534},
        }
        overrides = json.dumps({"spec": {"containers": [container]}})
        cluster.kubectl("run", "db", f"--image={DATABASE_IMAGE}", f"--overrides={overrides}")
        cluster.kubectl("expose", "pod/db", "--port=5432,5433")
        cluster.kubectl("wait", "pod/db", "--for=condition=Ready", "--timeout=300s")
        yield cluster


def ask(cluster: Cluster, database: str, user: str, password: str, query: str) -> list[list[str]]:
    """The rows of the answer, through PgBouncer's Service."""
    psql = f'read -r PGPASSWORD; export PGPASSWORD; exec {DATABASE_PROGRAMS}/psql "$@"'
    arguments = ["-wAt", "-h", "pgbouncer.pgbouncer.svc", "-U", user, "-d", database, "-c", query]
    kubeconfig = cluster.slipway.kubeconfig(cluster.name)
    kubectl = ["kubectl", "--kubeconfig", kubeconfig, "--cache-dir", kubeconfig.with_name("cache")]
    rows = run(*kubectl, "exec", "-i", "db", "--", "sh", "-c", psql, "-", *arguments, stdin=f"{password}\n")
    return [row.split("|") for row in rows.splitlines()]


def admin_password(cluster: Cluster) -> str:
    return cluster.slipway.run("addon", "secret", cluster.name, "pgbouncer", "adminPassword").stdout.strip()


def settings(cluster: Cluster, password: str) -> dict[str, str]:
    return {row[0]: row[1] for row in ask(cluster, "pgbouncer", "admin", password, "SHOW CONFIG")}


def poolers(cluster: Cluster) -> set[str]:
    return {pod["metadata"]["name"] for pod in cluster.get("pods", "-n", "pgbouncer")}


def change(cluster: Cluster, **options: object) -> None:
    """Returns once the pods from before have gone."""
    before = poolers(cluster)
    flags = [f"--set={key}={value}" for key, value in options.items()]
    cluster.slipway.run("addon", "add", cluster.name, "pgbouncer", *flags, *APPROVE)
    until("the old pods have gone", lambda: not before & poolers(cluster), pause=1)


def save_password(slipway: Slipway, name: str, password: str) -> None:
    file = slipway.folder / name
    file.write_text(password)
    slipway.run("credential", "add", name, "--password", "--password-file", file)


@pytest.mark.slow
def test_pgbouncer_s_console_takes_the_generated_password_and_shows_the_defaults(cluster: Cluster) -> None:
    password = admin_password(cluster)
    defaults = {
        "pool_mode": "transaction", "min_pool_size": "1", "default_pool_size": "5", "reserve_pool_size": "10",
        "max_client_conn": "20000", "max_db_connections": "20", "server_idle_timeout": "30", "server_lifetime": "300",
        "server_reset_query_always": "0",
    }  # fmt: skip
    shown = settings(cluster, password)
    assert {key: shown[key] for key in defaults} == defaults
    with pytest.raises(RuntimeError, match="authentication failed"):
        settings(cluster, password[::-1])

    visible = cluster.kubectl("get", "all,configmaps,events", "-A", "-o", "json")
    assert password not in visible + cluster.kubectl("logs", "-n", "pgbouncer", "deployment/pgbouncer")
    holders = {leak.split()[0] for leak in cluster.leaks(password)}
    assert holders == {str(file) for file in cluster.slipway.output.glob("*-addon.txt")}
    assert cluster.slipway.json("plan", cluster.profile(addons=["pgbouncer"]))["changes"] == []


@pytest.mark.slow
def test_pgbouncer_restarts_with_new_settings_and_reaches_writer_and_reader(cluster: Cluster) -> None:
    password = admin_password(cluster)
    save_password(cluster.slipway, "finder", AUTH_PASSWORD)
    change(cluster, replicas=1, authUser="finder", authPassword="finder")
    change(
        cluster,
        databases="chat=db.default.svc+db.default.svc:5433",
        authQuery="SELECT * FROM find($1)",
        minPoolSize=0,
        defaultPoolSize=7,
        reservePoolSize=3,
        maxClientConnections=900,
        maxDatabaseConnections=11,
        serverIdleTimeout=45,
        serverLifetime=600,
        serverResetQueryAlways="true",
    )
    wanted = {
        "min_pool_size": "0", "default_pool_size": "7", "reserve_pool_size": "3", "max_client_conn": "900",
        "max_db_connections": "11", "server_idle_timeout": "45", "server_lifetime": "600",
        "server_reset_query_always": "1",
    }  # fmt: skip
    shown = settings(cluster, password)
    assert {key: shown[key] for key in wanted} == wanted

    who = "SELECT current_user, current_database(), inet_server_port()"
    assert ask(cluster, "chat", "app", APP_PASSWORD, who) == [["app", "chat", "5432"]]
    assert ask(cluster, "chat-ro", "app", APP_PASSWORD, who) == [["app", "chat", "5433"]]
    with pytest.raises(RuntimeError, match="authentication failed"):
        ask(cluster, "chat", "app", "another password", who)


@pytest.mark.slow
def test_pgbouncer_restarts_with_a_new_password(cluster: Cluster) -> None:
    generated = admin_password(cluster)
    save_password(cluster.slipway, "console", "chosen by hand")
    change(cluster, adminPassword="console")
    assert settings(cluster, "chosen by hand")["admin_users"] == "admin"
    with pytest.raises(RuntimeError, match="authentication failed"):
        settings(cluster, generated)
