"""A namespace's vNets, security groups and SSH keys."""

import copy
import itertools
import re
from ipaddress import IPv4Network

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from clouds.fakes.tumblebug.answers import Record, check_name, refused, relayed
from clouds.fakes.tumblebug.offer import CONNECTIONS

OUTBOUND = {"Port": "", "Protocol": "ALL", "Direction": "outbound", "CIDR": "0.0.0.0/0"}


class Resources:
    def __init__(self) -> None:
        self.records: dict[str, dict[str, Record]] = {"vNet": {}, "securityGroup": {}, "sshKey": {}}
        # The server's records of nodes by infra, and the cloud's machines by the name that the server gave them.
        self.nodes: dict[str, Record] = {}
        self.vms: dict[str, Record] = {}
        # How many more looks it takes to finish what a caller stopped waiting for, by kind and id.
        self.unfinished: dict[tuple[str, str], int] = {}
        self.newest = ("", "")
        self._numbers = itertools.count(1)

    def uid(self) -> str:
        return f"tb{next(self._numbers):018}"

    def is_unfinished(self, kind: str, name: str) -> bool:
        """Counts as a look."""
        left = self.unfinished.pop((kind, name), 0)
        if left > 1:
            self.unfinished[kind, name] = left - 1
        return left > 0

    def shown(self, kind: str, name: str) -> Record | None:
        """A vNet has its record from the start; the others get theirs when the cloud is done."""
        record = copy.deepcopy(self.records[kind].get(name))
        if record and self.is_unfinished(kind, name):
            return {**record, "status": "Creating", "cidrBlock": ""} if kind == "vNet" else None
        if record and kind == "vNet":
            subnets = record["subnetInfoList"]
            subnets[:] = [each for each in subnets if not self.is_unfinished("subnet", f"{name}/{each['id']}")]
        return record

    def get(self, kind: str, name: str) -> Record:
        if record := self.shown(kind, name):
            return record
        if kind == "vNet":
            raise refused(404, f"does not exist, vNet: {name}")
        raise refused(400, f"Failed to find {kind} {name}")

    def create(self, kind: str, body: Record) -> Record:
        name = body["name"]
        check_name(name)
        if name in self.records[kind] and kind == "vNet":
            raise refused(409, f"already exists, vNet: {name}")
        if name in self.records[kind]:
            self.unfinished.pop((kind, name), None)  # The second call waits for the first one's lock.
            raise refused(500, f"The {kind} {name} already exists.")
        if not (connection := CONNECTIONS.get(body["connectionName"])):
            raise refused(500, relayed(f"{body['connectionName']}: does not exist!", kind))
        own = {"vNet": self._network, "securityGroup": self._group, "sshKey": _key_pair}[kind](body)
        self.records[kind][name] = {
            "resourceType": kind,
            "id": name,
            "name": name,
            "uid": self.uid(),
            "description": body.get("description", ""),
            "connectionName": body["connectionName"],
            "connectionConfig": connection,
            "keyValueList": None,
            **own,
        }
        self.newest = (kind, name)
        return self.records[kind][name]

    def delete(self, kind: str, name: str, action: str) -> bool:
        """False while the cloud still lists it."""
        if not (record := self.records[kind].get(name)):
            raise refused(404 if kind == "vNet" else 500, f"The {kind} {name} does not exist.")
        if any(name in _used(node, kind) for node in self.nodes.values() if node["cspResourceName"]):
            raise refused(500, f"cannot delete {kind} '{name}': still referenced by 1 object(s)")
        if kind == "vNet" and action != "withsubnets":
            raise refused(500, f"cannot delete vNet ({name}): has subnet(s); use action=withSubnets or action=force")
        users = [*self.vms.values(), *self.records["securityGroup"].values()]
        if kind != "sshKey" and any(name in _used(each, kind) for each in users):
            raise refused(500 if kind == "vNet" else 409, relayed("DependencyViolation: it has dependencies", kind))
        if kind == "securityGroup" and "deletionRequestedAt" not in record:
            record |= {"status": "Deleting", "deletionRequestedAt": "2026-08-20T00:00:00Z"}
            return False
        del self.records[kind][name]
        return True

    def subnet(self, network: str, name: str) -> Record:
        for subnet in self.records["vNet"].get(network, {}).get("subnetInfoList", []):
            if subnet["id"] == name:
                return subnet
        raise refused(404, f"does not exist, subnet: {name}")

    def add_subnet(self, name: str, body: Record) -> Record:
        if not (network := self.records["vNet"].get(name)):
            raise refused(404, f"does not exist, vNet: {name}")
        if any(each["id"] == body["name"] for each in network["subnetInfoList"]):
            raise refused(409, f"already exists, subnet: {body['name']}")
        self.newest = ("subnet", f"{name}/{body['name']}")
        return _add_subnet(network, network["connectionName"], body)

    def change_rules(self, name: str, body: Record, *, add: bool) -> Record:
        if not (group := self.records["securityGroup"].get(name)):
            raise refused(400, f"The securityGroup {name} does not exist.")
        asked, rules = _rules(body), group["firewallRules"]
        if add and any(rule in rules for rule in asked):
            raise refused(400, f"one of submitted firewall rules already exists in the SG {name}.")
        if not add and not any(rule in rules for rule in asked):
            raise refused(400, f"Any of submitted firewall rules does not exist in the SG {name}.")
        rules[:] = [*rules, *asked] if add else [rule for rule in rules if rule not in asked]
        return {"id": name, "name": name, "success": True, "updated": group, "previous": group}

    def _network(self, body: Record) -> Record:
        if not body.get("subnetInfoList"):
            raise refused(400, "at least one subnet is required")
        network = {"cidrBlock": body["cidrBlock"], "status": "Available", "subnetInfoList": []}
        for subnet in body["subnetInfoList"]:
            _add_subnet(network, body["connectionName"], subnet)
        return network

    def _group(self, body: Record) -> Record:
        network = self.records["vNet"].get(body.get("vNetId", ""))
        if not network or network["connectionName"] != body["connectionName"]:
            raise refused(500, f"Failed to get the VNetInfo {body.get('vNetId')}.")
        return {"vNetId": network["id"], "firewallRules": [*_rules(body), OUTBOUND]}


def _used(user: Record, kind: str) -> list[str]:
    return user.get("securityGroupIds", []) if kind == "securityGroup" else [user.get(f"{kind}Id", "")]


def _add_subnet(network: Record, connection: str, body: Record) -> Record:
    check_name(body["name"])
    # As the real server does, though another holder's connections begin with the holder's name.
    if (provider := connection.split("-")[0]) not in ("aws", "ncp"):
        raise refused(400, f"cloudType '{provider}' not found")
    zones, others = CONNECTIONS[connection]["regionDetail"]["zones"], network["subnetInfoList"]
    zone, own = body.get("zone") or zones[0], IPv4Network(body["ipv4_CIDR"])
    if zone not in zones or (provider == "ncp" and any(each["zone"] != zone for each in others)):
        raise refused(400, f"invalid zone: {zone}")
    overlaps = any(own.overlaps(IPv4Network(each["ipv4_CIDR"])) for each in others)
    if overlaps or not own.subnet_of(IPv4Network(network["cidrBlock"])):
        raise refused(400, f"invalid subnet {own}")
    others.append({"id": body["name"], "name": body["name"], "ipv4_CIDR": str(own), "zone": zone, "description": ""})
    return others[-1]


def _rules(body: Record) -> list[Record]:
    rules = [
        # CB-Spider takes a rule without a range to be for everyone.
        {"Port": port, "Protocol": r["Protocol"], "Direction": r["Direction"], "CIDR": r.get("CIDR") or "0.0.0.0/0"}
        for r in body["firewallRules"]
        for port in r.get("Ports", "").split(",")
    ]
    for rule in rules:
        if rule["Protocol"] != "ICMP" and not re.fullmatch(r"\d+(-\d+)?", rule["Port"]):
            raise refused(500, f"invalid port range in rule: {rule}")
        if ":" in rule["CIDR"] or rules.count(rule) > 1:
            raise refused(500, relayed(f"InvalidParameterValue: {rule['CIDR']}", "securitygroup"))
    return rules


def _key_pair(_: Record) -> Record:
    """The cloud makes it, whatever key the request has."""
    key, encoding = rsa.generate_private_key(65537, 2048), serialization.Encoding
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return {
        "privateKey": key.private_bytes(encoding.PEM, form, serialization.NoEncryption()).decode(),
        "publicKey": key.public_key().public_bytes(encoding.OpenSSH, serialization.PublicFormat.OpenSSH).decode(),
    }
