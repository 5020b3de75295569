"""What one team holds, in the API's own shapes, and the rules for changing it."""

import base64
import hashlib
import itertools
import uuid
from collections.abc import Callable
from ipaddress import ip_network

from clouds.fake import RefusedError, Response
from clouds.fakes.digitalocean import offer
from clouds.fakes.digitalocean.offer import NOW, Json
from clouds.machines import Machines

KINDS = ["tags", "ssh_keys", "vpcs", "firewalls", "volumes", "droplets", "load_balancers"]
RESERVED = ["10.19.0.0/16", "10.229.0.0/16", "10.244.0.0/16", "10.245.0.0/16", "10.246.0.0/24"]
ERRORS = {401: "unauthorized", 403: "forbidden", 404: "not_found", 422: "unprocessable_entity"}


def insist(condition: object, message: str, status: int = 422) -> None:
    if not condition:
        raise RefusedError(Response(status, {"id": ERRORS[status], "message": message}))


def pick(things: list[Json], name: object, status: int = 422) -> Json:
    thing = next((each for each in things if str(name) in (str(each.get("id")), each.get("slug"))), None)
    insist(thing, f"{name} could not be found.", status)
    return thing


class Team:
    def __init__(self, machines: Machines) -> None:
        self.machines = machines
        self.things: dict[str, dict[str, Json]] = {kind: {} for kind in KINDS}
        self.actions: list[Json] = []
        self._numbers = itertools.count(5_000_000_001)
        self._work: list[tuple[int, Callable[[], object]]] = []
        self._addresses: dict[int, str] = {}
        # A VPC holds on to a deleted member for a while.
        self.members: dict[str, str] = {}

    def later(self, effect: Callable[[], object], looks: int = 2) -> None:
        self._work.append((looks, effect))

    def look(self) -> None:
        due = [effect for looks, effect in self._work if looks == 1]
        self._work = [(looks - 1, effect) for looks, effect in self._work if looks > 1]
        for effect in due:
            effect()

    def finish(self) -> None:
        while self._work:
            self.look()

    def all(self, kind: str) -> list[Json]:
        return [*self.things[kind].values()]

    def get(self, kind: str, key: object, status: int = 404) -> Json:
        insist(str(key) in self.things[kind], "The resource you were accessing could not be found.", status)
        return self.things[kind][str(key)]

    def add(self, kind: str, thing: Json) -> Json:
        key = next(self._numbers) if kind in ("droplets", "ssh_keys") else str(uuid.uuid4())
        return self.things[kind].setdefault(str(key), {"id": key, **thing})

    def create_tag(self, body: Json) -> Json:
        return self.things["tags"].setdefault(body["name"], {"name": body["name"]})

    def create_ssh_key(self, body: Json) -> Json:
        blob = base64.b64decode(body["public_key"].split()[1])
        insist(len(blob) == 51 and blob[4:15] == b"ssh-ed25519", "Key invalid type")
        fingerprint = hashlib.md5(blob).digest().hex(":")
        known = [each["fingerprint"] for each in self.all("ssh_keys")]
        insist(fingerprint not in known, "SSH Key is already in use on your account")
        return self.add("ssh_keys", {**body, "fingerprint": fingerprint})

    def create_vpc(self, body: Json) -> Json:
        others, wanted = self.all("vpcs"), ip_network(body["ip_range"])
        insist(body["region"] in offer.OPEN, "invalid region")
        insist(all(other["name"] != body["name"] for other in others), "a VPC with the same name already exists")
        insist(wanted.is_private and 16 <= wanted.prefixlen <= 28, "invalid ip_range")
        taken = [*RESERVED, *(other["ip_range"] for other in others)]
        insist(not any(wanted.overlaps(ip_network(each)) for each in taken), "This range/size overlaps with another")
        is_first = all(other["region"] != body["region"] for other in others)
        return self.add("vpcs", {"description": "", **body, "default": is_first, "created_at": NOW})

    def create_firewall(self, body: Json) -> Json:
        self._check_firewall(body)
        return self.update_firewall(self.add("firewalls", {}), body)

    def update_firewall(self, firewall: Json, body: Json) -> Json:
        self._check_firewall(body)
        firewall |= {"tags": [], "droplet_ids": [], "inbound_rules": [], "outbound_rules": []} | body
        firewall["status"] = "waiting"
        self.later(lambda: firewall.update(status="succeeded"))
        return firewall

    def _check_firewall(self, body: Json) -> None:
        rules = [*body.get("inbound_rules", []), *body.get("outbound_rules", [])]
        insist(0 < len(rules) <= 50, "must have 1 to 50 rules")
        ends = [rule.get("sources") or rule["destinations"] for rule in rules]
        insist(all(any(end.values()) for end in ends), "a rule has no source or destination")
        for holder in [body, *ends]:
            for tag in holder.get("tags", []):
                insist(tag in self.things["tags"], f"tag {tag} does not exist")
            for balancer in holder.get("load_balancer_uids", []):
                self.get("load_balancers", balancer, 422)

    def create_droplet(self, body: Json, *, address: str | None = None, fails: bool = False) -> Json:
        """One that is given an `address` has no machine behind it."""
        region, size = pick(offer.REGIONS, body["region"]), pick(offer.SIZES, body["size"])
        image, vpc = pick(offer.IMAGES, body["image"]), self.get("vpcs", body["vpc_uuid"])
        insist(size["available"] and region["slug"] in size["regions"], "Size is not available in this region.")
        insist(image["status"] == "available" and region["slug"] in image["regions"], "The image is not available.")
        insist(vpc["region"] == region["slug"], "The VPC is in another region.")
        insist(len(body.get("user_data", "").encode()) <= 64 << 10, "User data is too long.")
        keys = "\n".join(self.get("ssh_keys", each, 422)["public_key"] for each in body.get("ssh_keys", []))
        droplet = {"name": body["name"], "status": "new", "locked": False, "created_at": NOW, "vpc_uuid": vpc["id"]}
        droplet |= {"region": region, "image": image, "size": size, "size_slug": size["slug"]}
        droplet |= {key: size[key] for key in ("memory", "vcpus", "disk")}
        droplet |= {key: [] for key in ("features", "backup_ids", "snapshot_ids", "volume_ids")}
        droplet |= {"next_backup_window": None, "networks": {"v4": [], "v6": []}, "tags": self._tags(body)}
        droplet = self.add("droplets", droplet)
        self.members[f"do:droplet:{droplet['id']}"] = vpc["id"]
        address = address or self.machines.boot(body["name"], body.get("user_data", ""), key=keys)
        self._addresses[droplet["id"]] = address
        action = {"id": next(self._numbers), "type": "create", "status": "in-progress", "resource_id": droplet["id"]}
        self.actions.append(action)

        def ready() -> None:
            action["status"] = "errored" if fails else "completed"
            if not fails:
                droplet["status"] = "active"
                droplet["networks"]["v4"] = [{"ip_address": address, "type": side} for side in ("private", "public")]

        self.later(ready)
        return droplet

    def create_volume(self, body: Json) -> Json:
        return self.add("volumes", {**body, "region": pick(offer.REGIONS, body["region"]), "tags": self._tags(body)})

    def create_load_balancer(self, body: Json) -> Json:
        names = [each["name"] for each in self.all("load_balancers")]
        insist(body["name"] not in names, "There is already a load balancer with that name for your account.")
        settings = self._balancer_settings(body)
        balancer = self.add("load_balancers", {**settings, "status": "new", "ip": "", "created_at": NOW})
        self._tags(body)
        self.members[f"do:loadbalancer:{balancer['id']}"] = body["vpc_uuid"]
        self.later(lambda: balancer.update(status="active", ip=f"127.78.0.{len(names) + 1}"))
        return balancer

    def update_load_balancer(self, balancer: Json, body: Json) -> Json:
        insist(
            balancer["status"] == "active", "Load Balancer can't be updated while it processes previous actions", 403
        )
        insist(all(body.get(key) == balancer.get(key) for key in ("vpc_uuid", "type")), "That cannot be changed.")
        balancer |= self._balancer_settings(body)
        return balancer

    def retarget(self, balancer: Json, ids: list[int], *, add: bool) -> None:
        others = [each for each in balancer["droplet_ids"] if each not in ids]
        wanted = {"region": balancer["region"]["slug"], "droplet_ids": others + ids if add else others}
        self.update_load_balancer(balancer, balancer | wanted)

    def _balancer_settings(self, body: Json) -> Json:
        insist(self.get("vpcs", body["vpc_uuid"])["region"] == body["region"], "The VPC is in another region.")
        for number in body["droplet_ids"]:
            insist(self.get("droplets", number, 422)["vpc_uuid"] == body["vpc_uuid"], "A Droplet is in another VPC.")
        for rule in itertools.chain(*body.get("firewall", {}).values()):
            form, _, value = rule.partition(":")
            insist(form in ("ip", "cidr") and ip_network(value).version == 4, f"{rule} is no firewall rule")
        return {"size_unit": 1, "firewall": {}, **body, "region": pick(offer.REGIONS, body["region"])}

    def _tags(self, body: Json) -> list[str]:
        return [self.create_tag({"name": name})["name"] for name in body.get("tags", [])]

    def delete(self, kind: str, key: str) -> None:
        thing = self.get(kind, key)
        insist(not thing.get("default"), "Can not delete default VPCs", 403)
        insist(key not in self.members.values(), "Can not delete VPC with members", 403)
        insist(kind != "volumes" or not thing["droplet_ids"], "A volume that's attached cannot be deleted.")
        if kind == "droplets":
            self.later(lambda: self.destroy(thing))
            return
        del self.things[kind][key]
        self.later(lambda: self.members.pop(f"do:loadbalancer:{key}", None), 4)
        self._forget("tags", key)

    def destroy(self, droplet: Json) -> None:
        if self.things["droplets"].pop(str(droplet["id"]), None):
            self.machines.destroy(self._addresses.pop(droplet["id"]))
            self.later(lambda: self.members.pop(f"do:droplet:{droplet['id']}"), 12)
            self._forget("droplet_ids", droplet["id"])

    def _forget(self, field: str, value: object) -> None:
        for thing in (thing for kind in KINDS for thing in self.all(kind) if field in thing):
            thing[field] = [each for each in thing[field] if each != value]
