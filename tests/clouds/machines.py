"""What stands behind a fake cloud's instances."""

import contextlib
import itertools
import shlex
from concurrent.futures import Future, ThreadPoolExecutor

from support.lab import Machine, booted
from support.network import dropping_pod_packets

MOST = 40


class Machines:
    """Addresses on loopback at which nothing answers, for tests that end before the cluster is built."""

    prefix = "127.77.0"

    def __init__(self) -> None:
        self._numbers = itertools.count(11)
        self.first_boots: dict[str, str] = {}

    def boot(self, name: str, first_boot: str = "", *, user: str = "root", key: str = "") -> str:
        """Returns at once with the address, which is both public and private. `key` is authorised for `user`."""
        self.first_boots[name] = first_boot
        return f"{self.prefix}.{next(self._numbers)}"

    def destroy(self, address: str) -> None:
        pass

    def close(self) -> None:
        pass


class LabMachines(Machines):
    """A lab machine for each instance, on a network that drops pod-addressed packets."""

    def __init__(self, prefix: str) -> None:
        super().__init__()
        self.prefix = prefix
        self._pool, self._network = ThreadPoolExecutor(4), contextlib.ExitStack()
        self._booting: dict[str, Future[contextlib.ExitStack]] = {}
        self._network.enter_context(dropping_pod_packets(*(Machine(f"{prefix}.{11 + each}") for each in range(MOST))))

    def boot(self, name: str, first_boot: str = "", *, user: str = "root", key: str = "") -> str:
        address = super().boot(name, first_boot)
        self._booting[address] = self._pool.submit(_boot, address, first_boot, user, key)
        return address

    def destroy(self, address: str) -> None:
        if booting := self._booting.pop(address, None):
            booting.result().close()

    def close(self) -> None:
        with self._network, self._pool, contextlib.ExitStack() as cleanup:
            for address in self._booting:
                cleanup.callback(self.destroy, address)


def _boot(address: str, first_boot: str, user: str, key: str) -> contextlib.ExitStack:
    """Does what cloud-init would. The lab's own key is taken away, so that only the cloud's can work."""
    with contextlib.ExitStack() as cleanup:
        [machine] = cleanup.enter_context(booted(address))
        machine.run(f"""
            rm -f /root/.ssh/authorized_keys /home/*/.ssh/authorized_keys
            id {user} || useradd --create-home --shell /bin/bash --password '*' {user}
            echo '{user} ALL=(ALL) NOPASSWD:ALL' >/etc/sudoers.d/cloud
            install -d -m 700 -o {user} ~{user}/.ssh
            echo {shlex.quote(key)} >~{user}/.ssh/authorized_keys
        """)
        if first_boot:
            script = "/var/lib/first-boot"
            machine.run(f"umask 077; printf %s {shlex.quote(first_boot)} >{script}; chmod 700 {script}; {script}")
        return cleanup.pop_all()
