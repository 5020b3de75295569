"""Installations with real PostgreSQL, SeaweedFS, rclone and nginx. The tests follow each other."""

import json
from collections.abc import Iterator
from typing import Any

import pytest

from addons.programs import DATABASE_IMAGE, S3_IMAGE, require_images
from addons.samples import save_password
from installations.stand_in import catalogue_with_crd, operating
from support.cluster import Cluster, problems, site
from support.waiting import until

pytestmark = pytest.mark.slow

PASSWORD, SECRET_KEY = "p@ss of the database", "key-of-the-bucket"
DATABASE = f"""
initdb --no-sync --username=postgres --auth-local=trust --auth-host=scram-sha-256 /tmp/data
echo 'host all all all scram-sha-256' >>/tmp/data/pg_hba.conf
postgres --single -D /tmp/data postgres <<'END'
CREATE ROLE app LOGIN PASSWORD '{PASSWORD}'
CREATE DATABASE chat OWNER app
CREATE DATABASE copy OWNER app
END
exec postgres -D /tmp/data -h '*' -k /tmp
"""
IDENTITY = {"name": "a", "credentials": [{"accessKey": "access", "secretKey": SECRET_KEY}], "actions": ["Admin"]}
STORE = f"""
echo '{json.dumps({"identities": [IDENTITY]})}' >/tmp/s3.json
weed server -dir=/tmp -ip=127.0.0.1 -ip.bind=0.0.0.0 -master.telemetry=false -master.volumeSizeLimitMB=16 \\
  -s3 -s3.config=/tmp/s3.json &
until echo s3.bucket.list | timeout 20 weed shell | grep -q dumps; do
  echo s3.bucket.create -name dumps | timeout 20 weed shell || true
done
touch /tmp/ready
wait
"""
ROWS = ["1|hello", "2|it's ü"]


def serve(cluster: Cluster, name: str, image: str, script: str, port: int, probe: Any) -> None:
    container = {"name": name, "image": image, "command": ["sh", "-ec", script]}
    container |= {"readinessProbe": probe | {"periodSeconds": 1}, "securityContext": {"runAsUser": 65534}}
    # SeaweedFS would take the Service's S3_PORT for a setting.
    pod = {"spec": {"containers": [container], "enableServiceLinks": False}}
    cluster.kubectl("run", name, f"--image={image}", f"--overrides={json.dumps(pod)}")
    cluster.kubectl("expose", f"pod/{name}", f"--port={port}")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    require_images()
    catalogue = catalogue_with_crd(tmp_path_factory.mktemp("catalogue"))
    with site(tmp_path_factory, "host", "10.77.62.11") as cluster:
        slipway = cluster.slipway
        slipway.apply(cluster.profile(addons=["mattermost-operator"], catalogues=[str(catalogue)]))
        serve(cluster, "db", DATABASE_IMAGE, DATABASE, 5432, {"tcpSocket": {"port": 5432}})
        serve(cluster, "s3", S3_IMAGE, STORE, 8333, {"exec": {"command": ["cat", "/tmp/ready"]}})
        save_password(slipway, "keys", f"access:{SECRET_KEY}")
        with operating(slipway.kubeconfig(cluster.name), pods_run=True):
            for name in ("chat", "copy"):
                password = PASSWORD.replace("@", "%40").replace(" ", "%20")
                save_password(slipway, name, f"postgres://app:{password}@db.default.svc/{name}?sslmode=disable")
                secrets = (f"--database-url=credential:{name}", "--backup-keys=credential:keys")
                bucket = "--backups=http://s3.default.svc:8333/dumps/team"
                do(cluster, "create", name, f"--domain={name}.example.com", "--env=NOTE=$(a) b", bucket, *secrets)
            cluster.kubectl("wait", "pod/db", "pod/s3", "--for=condition=Ready", "--timeout=300s")
            yield cluster


def do(cluster: Cluster, verb: str, *arguments: object) -> Any:
    return cluster.slipway.json("installation", verb, cluster.name, *arguments, "--yes")


def failure(cluster: Cluster, verb: str, *arguments: object) -> Any:
    [problem] = problems(cluster.slipway, "installation", verb, cluster.name, *arguments, "--yes", status=1)
    return problem


def sql(cluster: Cluster, database: str, statements: str) -> list[str]:
    psql = ("psql", "-h", "/tmp", "-U", "app", "-qAt", "-d", database, "-c", statements)
    return cluster.kubectl("exec", "db", "--", *psql).splitlines()


def posts(cluster: Cluster, database: str) -> list[str]:
    return sql(cluster, database, "SELECT * FROM posts ORDER BY id")


def jobs(cluster: Cluster, name: str, verb: str) -> list[tuple[int, int]]:
    """The retries and the time to live of each."""
    found = cluster.get("jobs", "-n", f"mm-{name}", "-l", f"slipway.dev/part={verb}")
    return [(job["spec"]["backoffLimit"], job["spec"]["ttlSecondsAfterFinished"]) for job in found]


def test_mmctl_and_jobs_run_and_a_failed_job_is_reported_with_its_log(cluster):
    def run(verb, *command, status=0):
        return cluster.slipway.run("installation", verb, cluster.name, "chat", "--yes", "--", *command, status=status)

    assert run("mmctl", "user", "a b; $(c)").stdout == "[--local][user][a b; $(c)]"
    assert run("exec", "sh", "-c", "echo no >&2; exit 7", status=7).stderr == "no\n"
    assert "the note is $(a) b" in run("job", "sh", "-c", 'echo "the note is $NOTE"').text
    failed = run("job", "sh", "-c", "echo the $((6 * 7))nd row is bad; exit 3", status=1)
    assert "ended with status 3" in failed.stderr
    assert "the 42nd row is bad" in failed.stderr


def test_the_rows_come_back_into_the_same_installation_and_into_another(cluster):
    sql(
        cluster,
        "chat",
        "CREATE TABLE posts (id int PRIMARY KEY, t text); INSERT INTO posts VALUES (1, 'hello'), (2, 'it''s ü')",
    )
    # As in Mattermost's schema, a view comes after many tables.
    tables = "".join(f"CREATE TABLE other{number} (id int);" for number in range(80))
    sql(cluster, "chat", f"{tables} CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM posts")
    do(cluster, "backup", "chat")
    [backup] = do(cluster, "backups", "chat")
    assert (backup["state"], backup["key"]) == ("succeeded", f"team/chat/backup-{backup['id']}.dump")
    assert backup["bytes"] > 0

    sql(cluster, "chat", "DELETE FROM posts WHERE id = 1; CREATE TABLE later (post int REFERENCES posts)")
    assert "not hibernating" in failure(cluster, "restore", "chat", backup["id"])["cause"]
    for name in ("chat", "copy"):
        do(cluster, "hibernate", name)
        do(cluster, "restore", name, backup["id"], "--from=chat")
        assert posts(cluster, name) == ROWS
    assert sql(cluster, "chat", "SELECT to_regclass('later') IS NULL") == ["t"]
    assert (jobs(cluster, "chat", "backup"), jobs(cluster, "chat", "restore")) == ([(0, 3600)], [(1, 3600)])


def test_a_hibernating_one_answers_410(cluster):
    ask = "printf 'GET /a HTTP/1.0\\r\\n\\r\\n' | nc hibernating.mm-chat.svc 8065"
    assert cluster.kubectl("exec", "db", "--", "sh", "-c", ask).startswith("HTTP/1.1 410")


def test_a_failed_backup_or_restore_says_why_and_harms_nothing(cluster):
    assert "`download` ended" in failure(cluster, "restore", "chat", "--object=team/absent.dump")["cause"]
    assert posts(cluster, "chat") == ROWS
    sql(cluster, "copy", "ALTER ROLE app PASSWORD 'another'")
    assert "password authentication failed" in failure(cluster, "backup", "chat")["cause"]
    sql(cluster, "copy", f"ALTER ROLE app PASSWORD '{PASSWORD}'")
    newest, oldest = do(cluster, "backups", "chat")
    assert (newest["state"], oldest["state"]) == ("failed", "succeeded")
    assert "password authentication failed" in newest["reason"]


def test_a_deleted_ones_backup_can_still_be_restored(cluster):
    key = do(cluster, "backups", "chat")[-1]["key"]
    do(cluster, "delete", "chat")
    assert "mm-chat" not in cluster.kubectl("get", "namespaces")
    assert do(cluster, "delete", "chat")["changes"] == []
    sql(cluster, "copy", "DROP TABLE posts CASCADE")
    earlier = jobs(cluster, "copy", "restore")
    do(cluster, "update", "copy", "--keep-jobs=0")
    do(cluster, "restore", "copy", f"--object={key}")
    assert posts(cluster, "copy") == ROWS
    until("the restore's Job has gone", lambda: jobs(cluster, "copy", "restore") == earlier)
    do(cluster, "wake", "copy")
    assert [each["state"] for each in do(cluster, "list")["installations"]] == ["stable"]

    do(cluster, "backup", "copy")
    until("the backup's Job has gone", lambda: not jobs(cluster, "copy", "backup"))
    assert [each["state"] for each in do(cluster, "backups", "copy")] == ["succeeded"]
    until("the Jobs' secrets have gone", lambda: len(cluster.get("secrets", "-n", "mm-copy")) == 2)
    assert cluster.leaks(PASSWORD, SECRET_KEY) == []
