"""Hostile networks. Each rule names the machines that it is for, so the rest of the lab is left alone."""

import contextlib
from collections.abc import Iterator

from support.lab import Machine, run

PODS = "10.244.0.0/16"


def turn_ufw_on(machine: Machine) -> None:
    """With SSH alone let in."""
    install = "apt-get update -qq; apt-get install -qy --no-install-recommends ufw </dev/null"
    machine.run(f"export DEBIAN_FRONTEND=noninteractive; {install}; ufw allow 22/tcp; ufw --force enable")


@contextlib.contextmanager
def _dropping(family: str, hook: str, machines: tuple[Machine, ...], *matches: str) -> Iterator[None]:
    table = f"{family} {machines[0].name}"
    rules = "".join(f"{match} drop\n" for match in matches)
    chain = f"chain filtered {{ type filter hook {hook} priority 0\n{rules}}}"
    # Deleted first, in case a killed run left it behind.
    run("nft", "-f", "-", stdin=f"add table {table}\ndelete table {table}\ntable {table} {{\n{chain}\n}}\n")
    try:
        yield
    finally:
        run("nft", f"delete table {table}")


def _ports(machines: tuple[Machine, ...]) -> str:
    return "{" + ", ".join(f'"{machine.name}"' for machine in machines) + "}"


def dropping_pod_packets(*machines: Machine) -> contextlib.AbstractContextManager[None]:
    """As a cloud's network does, which knows only the machines' own addresses."""
    matches = (f"iifname {_ports(machines)} ip {end} {PODS}" for end in ("saddr", "daddr"))
    return _dropping("bridge", "forward", machines, *matches)


def dropping_vxlan(*machines: Machine) -> contextlib.AbstractContextManager[None]:
    return _dropping("bridge", "forward", machines, f"iifname {_ports(machines)} udp dport 4789")


def dropping_all_packets(*machines: Machine) -> contextlib.AbstractContextManager[None]:
    """Nothing that these machines send reaches this computer, though their cables are in."""
    addresses = ", ".join(machine.address for machine in machines)
    return _dropping("ip", "input", machines, f"ip saddr {{{addresses}}}")


def kept_apart(*machines: Machine) -> contextlib.AbstractContextManager[None]:
    """No frame passes straight from one of these machines to another on the lab's bridge."""
    return _dropping("bridge", "forward", machines, f"iifname {_ports(machines)} oifname {_ports(machines)}")


def out_of_reach(*machines: Machine) -> contextlib.AbstractContextManager[None]:
    """This computer cannot open a connection to these machines. They can still download from the mirror."""
    addresses = ", ".join(machine.address for machine in machines)
    return _dropping("ip", "output", machines, f"ip daddr {{{addresses}}} tcp flags & (syn | ack) == syn")


def route_through(router: Machine, *machines: Machine) -> None:
    """Narrow each machine's subnet to its /24, whose gateway is `router`."""
    router.run("sysctl net.ipv4.ip_forward=1 net.ipv4.conf.{all,eth0}.send_redirects=0")
    for machine in machines:
        gateway = machine.address.rsplit(".", 1)[0] + ".254"
        router.run(f"ip address replace {gateway}/16 dev eth0")
        machine.run(f"""
            ip -4 address flush dev eth0
            ip address add {machine.address}/24 dev eth0
            ip route add default via {gateway}
        """)


def second_cable(ends: dict[Machine, str]) -> None:
    """Join two machines by an eth1 with these addresses."""
    one, other = ends
    run("ip", "-n", one.namespace, "link", "add", "eth1", "type", "veth", "peer", "eth1", "netns", other.namespace)
    for machine, address in ends.items():
        machine.run(f"ip address add {address}/24 dev eth1; ip link set eth1 up")


def pod_route_devices(machine: Machine) -> list[str]:
    """The device of each route to another node's pods."""
    routes = [line.split() for line in machine.run(f"ip route show root {PODS}").splitlines()]
    return [route[route.index("dev") + 1] for route in routes if "via" in route]
