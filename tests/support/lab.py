"""The lab, from inside `lab exec`: its machines, its network and its verdict on a cluster."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LAB = ROOT / "tests/lab"
LAB_HOME = Path(os.environ.get("LAB_HOME", "/var/lib/kubelab"))


def run(*argv: object, stdin: str = "", timeout: float = 600) -> str:
    """Run a program that must succeed, and return what it printed."""
    words = [str(word) for word in argv]
    done = subprocess.run(words, input=stdin, capture_output=True, text=True, errors="replace", timeout=timeout)
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} exited {done.returncode}:\n{stdin}\n{done.stdout}{done.stderr}")
    return done.stdout


def lab_key() -> Path:
    """The private key of `root` and `ops` on every machine. Refuses to go on outside the lab's network."""
    if "LAB_KEY" not in os.environ:
        raise RuntimeError("This must run inside the lab: use ./x, or tests/lab/lab exec.")
    return Path(os.environ["LAB_KEY"])


@dataclass(frozen=True)
class Machine:
    address: str

    @property
    def name(self) -> str:
        """Its host name, which is also the name of its port on the lab's bridge."""
        return "m" + "-".join(self.address.split(".")[2:])

    @property
    def namespace(self) -> str:
        return f"kubelab-{self.name}"

    @property
    def folder(self) -> Path:
        return LAB_HOME / "machines" / self.address

    def run(self, script: str) -> str:
        """Run a bash script as root at the machine's console, which needs no network and leaves no login behind."""
        return run(LAB / "lab", "console", self.address, "bash", "-euo", "pipefail", stdin=script)


def lab(verb: str, *machines: Machine) -> None:
    """`up`, `stop`, `cut`, `mend` or `rm`."""
    run(LAB / "lab", verb, *(machine.address for machine in machines))


@contextlib.contextmanager
def booted(*addresses: str) -> Iterator[list[Machine]]:
    """New machines, removed afterwards whatever happens. Somebody else's machine is never taken over."""
    lab_key()
    machines = [Machine(address) for address in addresses]
    with contextlib.ExitStack() as cleanup:
        for machine in machines:
            cleanup.enter_context(_reserved(machine))
        lab("up", *machines)
        yield machines


@contextlib.contextmanager
def _reserved(machine: Machine) -> Iterator[None]:
    """The note of who booted a machine tells what a killed run left behind from a machine that is in use."""
    owner = LAB_HOME / "owners" / machine.address
    abandoned = owner.exists() and not Path("/proc", owner.read_text()).exists()
    if machine.folder.exists():
        if not abandoned:
            raise RuntimeError(f"{machine.address} is in use. To destroy it: tests/lab/lab rm {machine.address}")
        lab("rm", machine)
    owner.parent.mkdir(exist_ok=True)
    owner.write_text(str(os.getpid()))
    try:
        yield
    finally:
        # In a session of its own, so that Ctrl-C cannot stop it halfway.
        subprocess.run([LAB / "lab", "rm", machine.address], check=True, start_new_session=True)
        owner.unlink()


def interrupt_once() -> None:
    """Turn the first signal to stop into KeyboardInterrupt and ignore the rest, so that cleaning up finishes."""
    stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def interrupt(*_: object) -> None:
        for number in stops:
            signal.signal(number, lambda *_: None)
        raise KeyboardInterrupt

    for number in stops:
        signal.signal(number, interrupt)


def check(kubeconfig: Path, nodes: int) -> str:
    """The lab's proof that a cluster of this many nodes works. Raises if it does not."""
    return run(LAB / "check", kubeconfig, nodes).strip()


def kubectl(kubeconfig: Path, *arguments: str) -> str:
    return run("kubectl", "--kubeconfig", kubeconfig, "--cache-dir", kubeconfig.with_name("cache"), *arguments)
