"""Backups on demand and on a schedule, files that must be refused, and a restore onto all-new machines."""

import secrets
from collections.abc import Iterator
from pathlib import Path

import pytest

from support.cli import APPROVE
from support.cluster import Cluster, another_computer, problems, site
from support.interrupting import kill_during
from support.lab import booted, lab
from support.state import unchanged
from support.waiting import until

pytestmark = pytest.mark.slow

PASSPHRASE = secrets.token_urlsafe()
FOLDER = "/var/backups/it's $here"
SCHEDULE = {"schedule": "*:*:0/5", "keep": 2, "folder": FOLDER}
# The killed operation's `kubeadm init`, at its slowest: it holds the step's locks, and has yet to start the kubelet.
LINGERING_INIT = """
    exec 8>/run/slipway/init.run.$$ 9>/run/slipway/init.lock; flock 8; flock 9
    while sleep 0.1; do systemctl start kubelet; done
"""
# As docs/backups.md has it. `script` gives age the terminal that it wants for a passphrase.
BY_HAND = """
cd "$(mktemp -d)"; file=/root/copy.backup
sed '/END AGE/q' "$file" >key.age
sed '1,/END AGE/d' "$file" >archive.age
(sleep 2; echo {passphrase}) | script -qec 'age -d -i key.age -o archive.tar.gz archive.age' /dev/null >/dev/null
tar -tzf archive.tar.gz
"""


def passphrase(cluster: Cluster) -> tuple[str, Path]:
    file = cluster.slipway.folder / "passphrase"
    file.write_text(f"\ufeff{PASSPHRASE}\r\n")
    return "--backup-passphrase-file", file


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    with site(tmp_path_factory, "kept", "10.77.11.21", "10.77.11.22") as cluster:
        cluster.slipway.apply(cluster.profile())
        cluster.kubectl("create", "secret", "generic", "precious", "--from-literal=worth=findable-if-plain")
        # Too large and too random for one piece of a transfer.
        for number in range(5):
            (bulk := cluster.slipway.folder / "bulk").write_bytes(secrets.token_bytes(900_000))
            cluster.kubectl("create", "configmap", f"bulk-{number}", f"--from-file={bulk}")
        yield cluster


def uids(cluster: Cluster) -> tuple[str, str]:
    return cluster.uid("namespace", "kube-system"), cluster.uid("secret", "precious")


@pytest.fixture(scope="module", autouse=True)
def identity(cluster: Cluster) -> tuple[str, str]:
    return uids(cluster)


@pytest.fixture(scope="module")
def backup(cluster: Cluster) -> Path:
    file = cluster.slipway.folder / "kept.backup"
    cluster.slipway.run("backup", "kept", "--to", file, *passphrase(cluster))
    return file


def test_a_backup_is_encrypted_and_leaves_nothing_behind(cluster: Cluster, backup: Path) -> None:
    assert backup.stat().st_size > 4_500_000
    assert backup.stat().st_mode & 0o077 == 0
    assert b"findable-if-plain" not in backup.read_bytes()
    assert cluster.machines[0].run("find /var/lib/slipway -size +100k") == ""
    assert cluster.slipway.json("list")[0]["operation"]["kind"] == "create"


def test_a_wrong_file_is_refused_before_anything_is_touched(cluster: Cluster, backup: Path) -> None:
    slipway, wrong, whole = cluster.slipway, cluster.slipway.folder / "wrong.backup", backup.read_bytes()
    cluster.await_quiet()
    with unchanged(*cluster.machines):
        for content, cause in (
            (whole[:-1], "cut short"),
            (whole[:99999], "cut short"),
            (b"name: kept", "not a backup"),
        ):
            wrong.write_bytes(content)
            (problem,) = problems(slipway, "restore", "kept", "--from", wrong, "--yes", *passphrase(cluster), status=2)
            assert cause in problem["cause"]
        (problem,) = problems(slipway, "backup", "kept", "--to", wrong, "--yes", status=2)
        assert wrong.read_text() == "name: kept"
        (problem,) = problems(slipway, "restore", "kept", "--from", backup, "--yes", status=1)
        assert "does not open" in problem["cause"]
        (problem,) = problems(slipway, "restore", "other", "--from", backup, "--yes", *passphrase(cluster), status=2)
        assert "`kept`" in problem["cause"]


def test_a_restore_in_place_undoes_later_changes_in_spite_of_a_kill(cluster: Cluster, backup: Path) -> None:
    slipway, control = cluster.slipway, cluster.machines[0]
    precious = cluster.uid("secret", "precious")
    cluster.kubectl("delete", "secret", "precious")
    cluster.kubectl("create", "namespace", "later")
    restoring = slipway.start("restore", "kept", "--from", backup, "--yes", *passphrase(cluster))
    kill_during(cluster, restoring, control, "init", "etc/slipway/marks/restoring")
    (problem,) = problems(slipway, "plan", cluster.profile(), status=1)
    assert "restore has begun" in problem["cause"]
    control.run(f"setsid -f bash -c '{LINGERING_INIT}' </dev/null &>/dev/null")
    slipway.run("resume", "kept", *passphrase(cluster))
    assert cluster.uid("secret", "precious") == precious
    assert control.run("grep -ac namespaces/later /var/lib/slipway/snapshots/before-restore.db") != "0\n"
    assert "later" not in cluster.kubectl("get", "namespaces")
    assert slipway.json("plan", cluster.profile())["changes"] == []
    cluster.check()


def test_the_schedule_runs_without_slipway_and_keeps_the_newest(cluster: Cluster) -> None:
    slipway, control = cluster.slipway, cluster.machines[0]
    slipway.apply(cluster.profile(backups=SCHEDULE), *passphrase(cluster))
    assert slipway.json("plan", cluster.profile(backups=SCHEDULE))["changes"] == []
    seen: set[str] = set()

    def has_pruned() -> bool:
        listed = {each["file"] for each in slipway.json("backups", "kept")["backups"]}
        seen.update(listed)
        return len(seen) > 3 and listed == set(sorted(seen)[-2:])

    until("old backups are pruned", has_pruned, pause=1)
    slipway.apply(cluster.profile())
    assert "slipway-backup" not in control.run("systemctl list-timers --all")
    slipway.apply(cluster.profile(backups={**SCHEDULE, "schedule": "daily"}), *passphrase(cluster))

    newest = slipway.json("backups", "kept")["backups"][0]["file"]
    slipway.run("backups", "kept", "--fetch", newest, "--to", slipway.folder / "scheduled.backup")
    control.run(f"cp /var/backups/*/{newest} /root/copy.backup")
    assert {"pki/ca.key", "snapshot.db"} <= set(control.run(BY_HAND.format(passphrase=PASSPHRASE)).split())
    assert control.run(f"grep -rlF -e {PASSPHRASE} /etc /var/lib/slipway /var/log || true") == ""
    assert cluster.leaks(PASSPHRASE) == []


def test_an_etcd_that_lost_its_data_is_named_and_pushes_out_no_backup(cluster: Cluster) -> None:
    slipway, control = cluster.slipway, cluster.machines[0]
    before = slipway.json("backups", "kept")["backups"]
    control.run("pkill -STOP -x etcd; rm -rf /var/lib/etcd/member; pkill -9 -x etcd")
    until("it starts anew", lambda: control.run("curl -s 127.0.0.1:2381/health | grep true || true"), pause=1)
    control.run("! systemctl start slipway-backup.service")
    after = slipway.json("backups", "kept")
    assert after["backups"] == before
    assert "lost the cluster's data" in after["problems"][0]["cause"]
    (problem,) = problems(slipway, "plan", cluster.profile(), status=1)
    assert problem["remedy"] == "Restore a backup."
    with another_computer(cluster, "rescuer") as rescuer:
        problems(
            rescuer.slipway, "apply", rescuer.profile(backups={**SCHEDULE, "schedule": "daily"}), *APPROVE, status=1
        )
        assert rescuer.slipway.json("backups", "kept")["backups"] == before


def test_another_computer_restores_a_scheduled_backup_onto_new_machines(
    cluster: Cluster, identity: tuple[str, str]
) -> None:
    scheduled = cluster.slipway.folder / "scheduled.backup"
    lab("stop", *cluster.machines)
    with booted("10.77.11.23", "10.77.11.24") as new, another_computer(cluster, "heir") as heir:
        heir.machines = new
        restore = ("restore", "kept", "--from", scheduled, *APPROVE, *passphrase(heir))
        (problem,) = problems(heir.slipway, *restore, status=2)
        assert "does not list its machines" in problem["cause"]
        heir.slipway.run(*restore, "--profile", heir.profile())
        assert uids(heir) == identity
        assert heir.slipway.json("plan", heir.profile())["changes"] == []
        heir.check()
        assert heir.leaks(PASSPHRASE) == []
