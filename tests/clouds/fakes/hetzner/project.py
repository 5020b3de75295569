"""What one project holds, in the API's own shapes, and the rules for changing it."""

import base64
import hashlib
import itertools
import re
from ipaddress import ip_network

from clouds.fakes.hetzner import offer
from clouds.fakes.hetzner.actions import Actions, insist, refused
from clouds.fakes.hetzner.offer import NOW, Json
from clouds.machines import Machines

KINDS = ["ssh_keys", "networks", "placement_groups", "firewalls", "volumes", "servers", "primary_ips", "load_balancers"]
WORD = r"[a-zA-Z0-9]([\w.-]{0,61}[a-zA-Z0-9])?"


def pick(things: list[Json], name: object) -> Json:
    thing = next((each for each in things if str(name) in (str(each["id"]), each["name"])), None)
    insist(thing, f"{name} is unknown")
    return thing


def checked_rules(rules: list[Json]) -> list[Json]:
    insist(len(rules) <= 50, "too many rules", "resource_limit_exceeded")
    for rule in rules:
        insist(bool(rule.get("port")) == (rule["protocol"] in ("tcp", "udp")), "only tcp and udp have ports")
        ranges = rule.get("source_ips" if rule["direction"] == "in" else "destination_ips", [])
        insist(0 < len(ranges) <= 100, "a rule has 1 to 100 ranges")
        insist(all(str(ip_network(each, strict=False)) == each for each in ranges), "a range has host bits")
    return [{"description": None, "port": None, "source_ips": [], "destination_ips": [], **rule} for rule in rules]


class Project:
    def __init__(self, machines: Machines) -> None:
        self.machines, self.actions = machines, Actions()
        self.things: dict[str, dict[int, Json]] = {kind: {} for kind in KINDS}
        self._numbers = itertools.count(5_000_000_001)

    def get(self, kind: str, number: object) -> Json:
        insist(int(str(number)) in self.things[kind], f"{kind} has no {number}", "not_found")
        return self.things[kind][int(str(number))]

    def check_name(self, kind: str, body: Json) -> None:
        names = [each["name"] for each in self.things[kind].values()]
        insist(body["name"] not in names, "name is already used", "uniqueness_error")
        insist(0 < len(body["name"]) <= 128, "name is too long")
        for key, value in body.get("labels", {}).items():
            insist(re.fullmatch(rf"([a-z0-9.-]+/)?{WORD}", key) and re.fullmatch(f"({WORD})?", value), "bad label")

    def add(self, kind: str, body: Json, **more: object) -> Json:
        self.check_name(kind, body)
        named = {"id": next(self._numbers), "name": body["name"], "labels": body.get("labels", {})}
        self.things[kind][named["id"]] = {**named, "created": NOW, **more}
        return self.things[kind][named["id"]]

    def create_ssh_key(self, body: Json) -> Json:
        blob = base64.b64decode(body["public_key"].split()[1])
        insist(len(blob) == 51 and blob[4:15] == b"ssh-ed25519", "public_key is not valid")
        fingerprint = hashlib.md5(blob).digest().hex(":")
        known = [each["fingerprint"] for each in self.things["ssh_keys"].values()]
        insist(fingerprint not in known, "SSH key with the same fingerprint already exists", "uniqueness_error")
        return {"ssh_key": self.add("ssh_keys", body, public_key=body["public_key"], fingerprint=fingerprint)}

    def create_network(self, body: Json) -> Json:
        whole, subnets = ip_network(body["ip_range"]), body.get("subnets", [])
        insist(whole.is_private and whole.prefixlen <= 24, "ip_range is not valid")
        for subnet in subnets:
            insist(ip_network(subnet["ip_range"]).subnet_of(whole), "a subnet is outside the network")
            insist(subnet["network_zone"] in [each["network_zone"] for each in offer.LOCATIONS], "no such network zone")
        more = {"routes": [], "servers": [], "load_balancers": [], "expose_routes_to_vswitch": False}
        more |= {"subnets": [{**each, "gateway": str(whole[1])} for each in subnets], "protection": {"delete": False}}
        return {"network": self.add("networks", body, ip_range=str(whole), **more)}

    def create_placement_group(self, body: Json) -> Json:
        return {"placement_group": self.add("placement_groups", body, type=body["type"], servers=[])}

    def create_firewall(self, body: Json) -> Json:
        rules = checked_rules(body.get("rules", []))
        return {"firewall": self.add("firewalls", body, rules=rules, applied_to=[]), "actions": []}

    def create_volume(self, body: Json) -> Json:
        server = self.get("servers", body["server"])
        more = {"format": None, "linux_device": "/dev/sdb", "protection": {"delete": False}, "status": "available"}
        place = {"server": server["id"], "location": server["location"]}
        return {"volume": self.add("volumes", body, size=body["size"], **place, **more)}

    def create_server(self, body: Json, *, address: str | None = None, fails: str | None = None) -> Json:
        """One that is given an `address` has no machine behind it."""
        self.check_name("servers", body)
        insist(re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?", body["name"]), "name is no host name")
        insist(len(body.get("user_data", "").encode()) <= 32 << 10, "user_data is too long")
        location, size = pick(offer.LOCATIONS, body["location"]), pick(offer.SERVER_TYPES, body["server_type"])
        image = pick(offer.IMAGES, body["image"])
        insist(not pick(size["locations"], location["name"])["deprecation"], "server type is deprecated")
        insist(image["architecture"] == size["architecture"] and not image["deprecated"], "image does not fit")
        # Here, text is always a name.
        keys = [
            key["public_key"] for key in self.things["ssh_keys"].values() if key["name"] in body.get("ssh_keys", [])
        ]
        insist(len(keys) == len(body.get("ssh_keys", [])), "SSH key not found")
        firewalls = [self.get("firewalls", each["firewall"]) for each in body.get("firewalls", [])]
        groups = [self.get("placement_groups", body["placement_group"])] if "placement_group" in body else []
        insist(all(len(group["servers"]) < 10 for group in groups), "placement group is full", "placement_error")
        networks = [self._reachable(each, location) for each in body.get("networks", [])]

        address = address or self.machines.boot(body["name"], body.get("user_data", ""), key="\n".join(keys))
        place = {"location": location, "datacenter": offer.datacenter(location)}
        server = self.add("servers", body, server_type=size, image=image, status="initializing", **place)
        primary = self.add("primary_ips", {"name": f"primary_ip-{server['id']}"}, ip=address, assignee_id=server["id"])
        server |= dict.fromkeys(["backup_window", "included_traffic", "ingoing_traffic", "outgoing_traffic", "iso"])
        server |= {"locked": False, "rescue_enabled": False, "primary_disk_size": size["disk"], "private_net": []}
        server["protection"] = {"delete": False, "rebuild": False}
        server["public_net"] = {
            "ipv4": {"id": primary["id"], "ip": address, "blocked": False, "dns_ptr": "server.example"},
            "ipv6": None,
            "floating_ips": [],
            "firewalls": [{"id": each["id"], "status": "applied"} for each in firewalls],
        }
        for firewall in firewalls:
            firewall["applied_to"].append({"type": "server", "server": {"id": server["id"]}})
        for group in groups:
            group["servers"].append(server["id"])

        answer = {"server": server, "root_password": None if keys else "e-mailed", "next_actions": []}
        effect = (lambda: self.destroy(server)) if fails else lambda: server.update(status="off")
        answer["action"] = self.actions.begin("create_server", "servers", server, effect, fails=fails)
        if not fails:
            answer["next_actions"] += [self._attach("servers", server, network, 3) for network in networks]
            answer["next_actions"] += [self._start(server, 4)] if body.get("start_after_create", True) else []
        return answer

    def create_load_balancer(self, body: Json) -> Json:
        location = pick(offer.LOCATIONS, body["location"])
        size = pick(offer.BALANCER_TYPES, body["load_balancer_type"])
        insist(not size["deprecated"], "the type is deprecated", "invalid_load_balancer_type")
        for check in (service["health_check"] for service in body.get("services", [])):
            insist(3 <= check["interval"] <= 60 and 1 <= check["timeout"] <= check["interval"], "bad health check")
        networks = [self._reachable(body["network"], location)] if "network" in body else []
        balancer = self.add("load_balancers", body, location=location, load_balancer_type=size, targets=[])
        balancer |= {"services": body.get("services", []), "algorithm": {"type": "round_robin"}, "private_net": []}
        balancer |= {"included_traffic": 0, "ingoing_traffic": None, "outgoing_traffic": None}
        balancer |= {"protection": {"delete": False}, "public_net": {"enabled": True, "ipv4": {"ip": None}, "ipv6": {}}}

        def ready() -> None:
            balancer["public_net"]["ipv4"]["ip"] = f"127.78.0.{balancer['id'] % 250 + 1}"
            for network in networks:
                self._join("load_balancers", balancer, network)

        action = self.actions.begin("create_load_balancer", "load_balancers", balancer, ready)
        return {"load_balancer": balancer, "action": action}

    def act(self, kind: str, thing: Json, command: str, body: Json) -> Json:
        self.actions.insist_on_none(thing)
        match command:
            case "poweron":
                return {"action": self._start(thing, 2)}
            case "attach_to_network":
                network = self._reachable(body["network"], thing["location"], body.get("ip_range"))
                insist(thing["id"] not in network[kind], "it is attached", f"{kind.removesuffix('s')}_already_attached")
                return {"action": self._attach(kind, thing, network, 2)}
            case "set_rules":
                change = {"rules": checked_rules(body["rules"])}
            case "detach":
                change = {"server": None}
            case "add_target":
                server = self.get("servers", body["server"]["id"])
                mine, its = ({net["network"] for net in each["private_net"]} for each in (thing, server))
                insist(mine & its or not body.get("use_private_ip"), "no network", "server_not_attached_to_network")
                insist(body["server"] not in targets_of(thing), "it is a target", "target_already_defined")
                change = {"targets": [*thing["targets"], body]}
            case "remove_target":
                insist(body["server"] in targets_of(thing), "it is no target", "load_balancer_target_not_found")
                change = {"targets": [each for each in thing["targets"] if each["server"] != body["server"]]}
            case _:
                raise NotImplementedError(command)
        action = self.actions.begin(command, kind, thing, lambda: thing.update(change))
        return {"actions": [action]} if kind == "firewalls" else {"action": action}

    def delete(self, kind: str, thing: Json) -> Json | None:
        insist(not thing.get("protection", {}).get("delete"), "it is protected", "protected")
        insist(not thing.get("applied_to") and not thing.get("server"), "it is still in use", "resource_in_use")
        if kind == "servers":
            thing["status"] = "deleting"
            return {"action": self.actions.begin("delete_server", kind, thing, lambda: self.destroy(thing))}
        del self.things[kind][thing["id"]]
        for network in self.things["networks"].values():
            network["load_balancers"] = [each for each in network["load_balancers"] if each != thing["id"]]
        for member in [*self.things["servers"].values(), *self.things["load_balancers"].values()]:
            member["private_net"] = [each for each in member["private_net"] if each["network"] != thing["id"]]
        return None

    def destroy(self, server: Json) -> None:
        number, address = server["id"], server["public_net"]["ipv4"]
        if self.things["servers"].pop(number, None) is None:
            return
        self.machines.destroy(address["ip"])
        del self.things["primary_ips"][address["id"]]
        for thing in (thing for things in self.things.values() for thing in things.values()):
            for key in thing.keys() & {"applied_to", "targets"}:
                thing[key] = [each for each in thing[key] if each["server"]["id"] != number]
            if number in thing.get("servers", []):
                thing["servers"].remove(number)
            if thing.get("server") == number:
                thing["server"] = None

    def _reachable(self, number: int, location: Json, wanted: str | None = None) -> Json:
        network = self.get("networks", number)
        for subnet in network["subnets"]:
            is_near = subnet["network_zone"] == location["network_zone"] and subnet["type"] != "vswitch"
            if is_near and wanted in (None, subnet["ip_range"]):
                return network
        raise refused("no_subnet_available", "no subnet is available")

    def _start(self, server: Json, looks: int) -> Json:
        return self.actions.begin("start_server", "servers", server, lambda: server.update(status="running"), looks)

    def _attach(self, kind: str, thing: Json, network: Json, looks: int) -> Json:
        return self.actions.begin("attach_to_network", kind, thing, lambda: self._join(kind, thing, network), looks)

    def _join(self, kind: str, thing: Json, network: Json) -> None:
        if thing["id"] in self.things[kind]:
            network[kind].append(thing["id"])
            thing["private_net"].append({"network": network["id"], "ip": thing["public_net"]["ipv4"]["ip"]})


def targets_of(balancer: Json) -> list[Json]:
    return [target["server"] for target in balancer["targets"]]
