"""Makes a data folder with the real command line, and keeps it with what the commands then said about it.

Run it inside the lab, as `python -m formats.make`, once for each new format.
"""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from clouds.fakes.hetzner import FAKE
from clouds.machines import Machines
from clouds.tenant import Tenant, add_account
from formats.kept import PASSPHRASE, PASSWORD, TOKEN, place_of, query, with_known_passphrase
from support.cli import Slipway, profile_of
from support.lab import LAB_HOME, ROOT, booted, interrupt_once
from support.leaks import leaks_below

SAVED_PROFILE = """\
# A comment, which only the saved text has: Zürich.
name: edge
ssh: {user: ops, credential: deploy, sudoCredential: login}
pools:
  - {name: control, role: control-plane, labels: {tier: gold}, hosts: [192.0.2.11]}
  - {name: workers, role: worker, hosts: [{address: 192.0.2.12, name: big}]}
addons: [metrics-server]
"""
KUBECONFIG = {
    "apiVersion": "v1",
    "kind": "Config",
    "clusters": [{"name": "abroad", "cluster": {"server": "https://127.0.0.1:1"}}],
    "users": [{"name": "abroad", "user": {"token": TOKEN}}],
    "contexts": [{"name": "abroad", "context": {"cluster": "abroad", "user": "abroad"}}],
}


def _written(slipway: Slipway, name: str, text: str) -> Path:
    (path := slipway.folder / name).write_text(text)
    return path


def _add_own_machines(slipway: Slipway) -> None:
    """A cluster that is made and then grown, with a saved key, since a key file's path would be recorded."""
    slipway.run("credential", "add", "deploy", "--generate")
    [key] = slipway.json("credential", "list")
    with booted("10.77.54.11", "10.77.54.12") as machines:
        for machine in machines:
            machine.run(f"echo '{key['publicKey']}' >>/home/ops/.ssh/authorized_keys")
        for count in (1, 2):
            profile = profile_of("harbour", *machines[:count], ssh={"user": "ops", "credential": "deploy"})
            slipway.apply(_written(slipway, "harbour.json", json.dumps(profile)))


def _add_cloud(slipway: Slipway) -> None:
    """An account, and a cluster whose creation was cancelled with its resources in the ledger."""
    with FAKE(Machines(), slipway.folder).running() as fake:
        add_account(slipway, fake, "mine")
        slipway.run("account", "check", "mine")
        tenant = Tenant(slipway, fake, "", {})
        tenant.make("apply", tenant.profile())


def _add_the_rest(slipway: Slipway) -> None:
    # From standard input, for the same reason.
    importing = [slipway.binaries / "slipway", "import", "-", "--yes"]
    subprocess.run(importing, env=slipway.environment, input=json.dumps(KUBECONFIG), text=True, check=True)
    slipway.run("credential", "add", "login", "--password", "--password-file", _written(slipway, "password", PASSWORD))
    slipway.run("profile", "import", _written(slipway, "edge.yaml", SAVED_PROFILE))
    slipway.run("settings", "--theme", "dark", "--concurrency", 37)


def _questions(slipway: Slipway) -> list[str]:
    """They contact nothing. Forgetting lists the ledger, and comes last."""
    asked = [
        "list",
        "activity",
        "settings",
        *(f"{noun} list" for noun in ("profile", "credential", "account", "host-key")),
    ]
    for operation in slipway.json("activity"):
        asked += [f"{verb} --operation {operation['id']}" for verb in ("activity", f"logs {operation['cluster']}")]
    return [*asked, *(f"forget {cluster['name']} --yes" for cluster in slipway.json("list"))]


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        slipway, data = with_known_passphrase(folder / "making"), folder / "kept/data"
        slipway.run("list")
        if (place := place_of(slipway.data)).exists():
            raise SystemExit(f"{place} is there already. A folder of a released format is never made again.")
        for add in (_add_own_machines, _add_cloud, _add_the_rest):
            add(slipway)
        query(slipway.data, "PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.copytree(slipway.data, data, ignore=shutil.ignore_patterns("logs", "*.lock", "*-shm", "*-wal"))

        reader = with_known_passphrase(folder / "reading", data)
        answers = {question: reader.json(*question.split()) for question in _questions(reader)}
        del answers["settings"]["dataFolder"]  # Each copy has another.
        data.with_name("answers.json").write_text(json.dumps(answers, indent=1) + "\n")
        private = [temporary, str(ROOT), str(LAB_HOME), PASSPHRASE, PASSWORD, TOKEN]
        if leaks := leaks_below(data.parent, private):
            raise SystemExit("\n".join([*leaks, f"The known secrets are, from 1: {private}"]))
        shutil.copytree(data.parent, place)
        owner = place.parent.stat()
        for path in (place, *place.rglob("*")):
            shutil.chown(path, owner.st_uid, owner.st_gid)
        print(f"Made {place}")


if __name__ == "__main__":
    interrupt_once()
    main()
