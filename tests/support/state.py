"""A machine's state as a set of lines, to prove that a command changed nothing."""

import contextlib
from collections.abc import Iterator

from support.lab import Machine

# Left out is what a running machine or any look at it changes: logs, sessions, pods' data, a heartbeat and a lock.
SNAPSHOT = r"""
find / /var /run -xdev \( -path /var/log -o -path /var/lib/etcd -o -path /var/lib/containerd \
  -o -path /var/lib/kubelet/pods -o -path /run/containerd -o -path /run/systemd -o -path /run/log -o -path /run/user \
  -o -path /run/sudo -o -path /run/utmp -o -path '/run/motd*' -o -path /run/slipway/routed \
  -o -path /run/ufw.lock \) -prune \
  -o -type d -printf 'folder %p %m %u\n' -o -printf 'file %p %m %u %s %T@\n' 2>/dev/null || true
systemctl show '*.service' --property=Id,MainPID,ExecMainStartTimestampMonotonic |
  awk -v RS= '!/Id=(user|systemd-)/ { $1 = $1; print "service", $0 }'
pgrep --list-name 'kube-|etcd|coredns|haproxy' | sed 's/^/process /' || true
ip -brief -4 address | sed 's/^/address /'
ip route | sed 's/^/route /'
sysctl net.ipv4.ip_forward
awk '$2 !~ "^/run/(user|credentials)" { print "mount", $2, $4 }' /proc/mounts
"""


def state_of(machine: Machine) -> set[str]:
    return set(machine.run(SNAPSHOT).splitlines())


@contextlib.contextmanager
def unchanged(*machines: Machine, but_for: tuple[str, ...] = ()) -> Iterator[None]:
    """Fails if the block changes any of these machines, apart from lines that start with one of `but_for`."""
    before = {machine: state_of(machine) for machine in machines}
    yield
    changes = [
        f"{machine.address} {'-' if line in old else '+'} {line}"
        for machine, old in before.items()
        for line in sorted(old ^ state_of(machine))
        if not line.startswith(but_for)
    ]
    assert not changes, "\n".join(changes[:60])
