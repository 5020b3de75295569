"""A lab machine: systemd and sshd in namespaces of their own, on a disk that outlives a power cut."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
import uuid
from pathlib import Path
from typing import NoReturn

from common import HOSTS, HUB, HUB_ADDRESS, MACHINES, ROOTFS, run, write

CGROUPS = Path("/sys/fs/cgroup")
# The clock, the kernel's modules and the power switch belong to the whole computer.
CONFINED = ["setpriv", "--bounding-set=-sys_time,-sys_module,-sys_boot"]


def own_cgroups() -> list[Path]:
    """This process's cgroup in each hierarchy. Machines nest below them, so its limits still hold."""
    unified = "" if (CGROUPS / "cgroup.controllers").exists() else "unified"
    rows = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    return [CGROUPS / (names.removeprefix("name=") or unified) / path.lstrip("/") for _, names, path in rows]


def remove_cgroup(cgroup: str) -> None:
    """A cgroup stays busy for a moment after its last process is killed."""
    deadline = time.monotonic() + 10
    while os.path.exists(cgroup) and time.monotonic() < deadline:
        for folder, _, _ in os.walk(cgroup, topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
        time.sleep(0.01)


class Machine:
    def __init__(self, address: str) -> None:
        octets = address.split(".")
        if len(octets) != 4 or octets[:2] != ["10", "77"] or address == HUB_ADDRESS:
            raise SystemExit(f"lab: {address} is not a machine address (10.77.0.2 to 10.77.255.254)")
        self.address = address
        self.name = f"m{octets[2]}-{octets[3]}"
        self.namespace = f"{HUB}-{self.name}"
        self.folder = MACHINES / address

    def create(self) -> None:
        upper = self.folder / "upper"
        for name in ("upper/etc/ssh", "work", "root"):
            (self.folder / name).mkdir(parents=True)
        run("cp", "-a", ROOTFS / "var", self.folder / "var")
        write(upper / "etc/hostname", f"{self.name}\n")
        write(upper / "etc/machine-id", f"{uuid.uuid4().hex}\n")
        write(upper / "etc/hosts", f"{HOSTS}{self.address} {self.name}\n")
        write(upper / "etc/resolv.conf", f"nameserver {HUB_ADDRESS}\n")
        kernel_config = Path(f"/boot/config-{os.uname().release}")
        if kernel_config.exists():  # kubeadm's preflight reads it where there is no /proc/config.gz.
            write(upper / "boot" / kernel_config.name, kernel_config.read_text())
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", upper / "etc/ssh/ssh_host_ed25519_key")

    def start(self) -> None:
        if self.init_pid():
            return
        self.stop()
        if not self.folder.exists():
            self.create()
        self.connect()
        cgroups = [parent / self.namespace for parent in own_cgroups()]
        write(self.folder / "cgroups", "\n".join(map(str, cgroups)))
        for cgroup in cgroups:
            cgroup.mkdir(exist_ok=True)
            for name in ("cpuset.cpus", "cpuset.mems"):
                if (cgroup / "tasks").exists() and (cgroup / name).exists():
                    (cgroup / name).write_text((cgroup.parent / name).read_text())

        def enter_cgroups() -> None:
            for cgroup in cgroups:
                (cgroup / "cgroup.procs").write_text("0")

        command = ["nsenter", f"--net=/run/netns/{self.namespace}", "unshare", "--mount", "--pid", "--uts"]
        command += ["--ipc", "--cgroup", "--kill-child", *CONFINED]
        command += ["sh", str(Path(__file__).with_name("boot.sh")), str(ROOTFS), str(self.folder)]
        with (self.folder / "boot.log").open("w") as log:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                start_new_session=True, preexec_fn=enter_cgroups,
            )  # fmt: skip
        write(self.folder / "pid", str(process.pid))

    def connect(self) -> None:
        run("ip", "netns", "add", self.namespace)
        run("ip", "-n", HUB, "link", "add", self.name, "type", "veth", "peer", "eth0", "netns", self.namespace)
        run("ip", "-n", HUB, "link", "set", self.name, "master", "br0", "up")
        for words in (f"addr add {self.address}/16 dev eth0", "link set eth0 up", "link set lo up"):
            run("ip", "-n", self.namespace, *words.split())
        run("ip", "-n", self.namespace, "route", "add", "default", "via", HUB_ADDRESS)
        self.forget_failed_lookups()

    def wait_for_ssh(self) -> None:
        deadline = time.monotonic() + 90
        while not run("ip", "netns", "exec", self.namespace, "ss", "-Hltn", "sport = 22"):
            if time.monotonic() > deadline:
                raise SystemExit(f"lab: {self.address} did not boot:\n{(self.folder / 'boot.log').read_text()}")
            time.sleep(0.1)

    def init_pid(self) -> int | None:
        with contextlib.suppress(OSError, IndexError):
            pid = (self.folder / "pid").read_text()
            if str(self.folder) in Path(f"/proc/{pid}/cmdline").read_text().split("\0"):
                return int(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0])
        return None

    def become(self, command: list[str]) -> NoReturn:
        """Replace this process with a command inside the machine."""
        if not (pid := self.init_pid()):
            raise SystemExit(f"lab: {self.address} is not running")
        clean = ["env", "-i", "HOME=/root", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"]
        os.execvp("nsenter", ["nsenter", f"--target={pid}", "--all", *clean, *CONFINED, *command])

    def stop(self) -> None:
        """Cut the power: every process dies at once, and the disk stays."""
        if pid := self.init_pid():
            os.kill(pid, signal.SIGKILL)
        while self.init_pid():
            time.sleep(0.05)
        if (listing := self.folder / "cgroups").exists():
            for cgroup in listing.read_text().splitlines():
                remove_cgroup(cgroup)
        for words in (["-n", HUB, "link", "del", self.name], ["netns", "del", self.namespace]):
            subprocess.run(["ip", *words], capture_output=True)

    def remove(self) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def set_link(self, state: str) -> None:
        run("ip", "-n", HUB, "link", "set", self.name, state)
        if state == "up":
            self.forget_failed_lookups()

    def forget_failed_lookups(self) -> None:
        """An address lookup that began while the machine was away would still fail the next connection to it."""
        deadline = time.monotonic() + 10
        while "state forwarding" not in run("bridge", "-n", HUB, "link", "show", "dev", self.name):
            if time.monotonic() > deadline:
                raise SystemExit(f"lab: the link of {self.address} did not come up")
            time.sleep(0.02)
        run("ip", "-n", HUB, "neigh", "flush", "to", self.address)


def all_machines() -> list[Machine]:
    return [Machine(folder.name) for folder in sorted(MACHINES.glob("*"))]
