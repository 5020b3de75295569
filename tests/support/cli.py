"""Runs the real `slipway` apart from the developer's data, keys, agent and keyring."""

import json
import os
import secrets
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.lab import ROOT, Machine, lab_key

BINARIES = Path(os.environ.get("SLIPWAY_BIN", ROOT / "target/debug")).resolve()
APPROVE = ("--yes", "--accept-new-host-keys")


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def text(self) -> str:
        return self.stdout + self.stderr


def profile_of(
    name: str,
    *hosts: Machine | dict[str, Any],
    control_planes: int = 1,
    worker_pool: dict[str, Any] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """A profile whose first hosts are the control planes, logging in as `ops`. `settings` are top-level keys."""
    listed = [host.address if isinstance(host, Machine) else host for host in hosts]
    pools = [{"name": "control", "role": "control-plane", "hosts": listed[:control_planes]}]
    if workers := listed[control_planes:]:
        pools.append({"name": "workers", "role": "worker", "hosts": workers, **(worker_pool or {})})
    return {"name": name, "ssh": {"user": "ops", "key": str(lab_key())}, "pools": pools, **settings}


class Slipway:
    """Everything lives below `folder`: `data` is SLIPWAY_HOME, and `output` keeps what each command printed."""

    def __init__(self, folder: Path, binaries: Path = BINARIES) -> None:
        lab_key()
        self.folder = folder
        self.binaries = binaries
        self.home, self.data, self.output, self.temporary = (
            folder / name for name in ("home", "data", "output", "tmp")
        )
        for each in (self.home, self.output, self.temporary):
            each.mkdir(parents=True, exist_ok=True)
        self.passphrase = secrets.token_urlsafe()
        self.environment = {
            "PATH": os.environ["PATH"],
            "SSL_CERT_FILE": os.environ["SSL_CERT_FILE"],
            "HOME": str(self.home),
            "TMPDIR": str(self.temporary),
            "SLIPWAY_HOME": str(self.data),
            "SLIPWAY_PASSPHRASE": self.passphrase,
        }
        self._started: list[subprocess.Popen[bytes]] = []

    def run(self, *arguments: object, status: int | None = 0, timeout: float = 600) -> Result:
        """Run a command with no terminal. It must exit with `status`, unless that is None."""
        argv = self._argv(arguments)
        done = subprocess.run(
            argv, env=self.environment, cwd=self.home, input="", capture_output=True, text=True, timeout=timeout
        )
        result = Result(done.returncode, done.stdout, done.stderr)
        # A kubeconfig is the one secret that the user asks to have printed.
        self._transcript(argv).write_text(result.stderr if argv[1] == "kubeconfig" else result.text)
        assert status in (None, result.status), f"{' '.join(argv)} exited {result.status}:\n{result.text}"
        return result

    def json(self, *arguments: object, status: int | None = 0, timeout: float = 600) -> Any:
        return json.loads(self.run(*arguments, "--json", status=status, timeout=timeout).stdout)

    def start(self, *arguments: object) -> subprocess.Popen[bytes]:
        """Run a command in the background, until `close` at the latest."""
        argv = self._argv(arguments)
        with self._transcript(argv).open("w") as log:
            process = subprocess.Popen(
                argv, env=self.environment, cwd=self.home, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self._started.append(process)
        return process

    def close(self) -> None:
        for process in self._started:
            process.kill()
            process.wait()

    def profile(self, name: str, *hosts: Machine | dict[str, Any], **settings: Any) -> Path:
        """Write `profile_of` these arguments to a file."""
        path = self.folder / f"{name}.json"
        path.write_text(json.dumps(profile_of(name, *hosts, **settings), indent=2))
        return path

    def apply(self, profile: Path, *flags: object) -> Result:
        return self.run("apply", profile, *APPROVE, *flags)

    def kubeconfig(self, name: str) -> Path:
        path = self.folder / f"{name}.kubeconfig"
        path.touch(0o600)
        path.write_text(self.run("kubeconfig", name).stdout)
        return path

    def _argv(self, arguments: tuple[object, ...]) -> list[str]:
        return [str(self.binaries / "slipway"), *map(str, arguments)]

    def _transcript(self, argv: list[str]) -> Path:
        return self.output / f"{len(os.listdir(self.output)):04}-{argv[1]}.txt"
