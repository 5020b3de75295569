"""The rules of Microsoft.Compute, and the machine behind each virtual machine."""

import base64
import re

from clouds.fake import Fake
from clouds.fakes.azure import offer
from clouds.fakes.azure.network import setting
from clouds.fakes.azure.store import DISK, VM, Failure, Resource, Store, group_of, refused

RESERVED_USERS = {"root", "admin", "administrator", "user", "test", "guest"}
MOST_CUSTOM_DATA = 65535


class Compute:
    def __init__(self, fake: Fake, store: Store) -> None:
        self.fake, self.store = fake, store
        self.addresses: dict[str, str] = {}
        self.stopped: set[str] = set()
        # The interfaces of machines that failed. Azure refuses the first attempt to delete one.
        self.reserved: set[str] = set()
        self._failures: dict[str, dict[str, str]] = {}
        self._first_boots: dict[str, str] = {}

    def interface(self, machine: Resource) -> Resource:
        return self.store.need(machine["properties"]["networkProfile"]["networkInterfaces"][0]["id"])

    def prepare(self, machine_id: str, body: Resource) -> None:
        """Refuses what Azure would at once."""
        if refusal := self.fake.refusal:
            self.fake.refused += 1
            if refusal == "permission":
                raise refused(403, "AuthorizationFailed", f"The client may not perform {VM}/write.")
            if refusal == "quota":
                raise refused(409, "OperationNotAllowed", "It would exceed the approved Total Regional Cores quota.")
        properties, key = body["properties"], machine_id.lower()
        system, storage = properties["osProfile"], properties["storageProfile"]
        offer.check_machine(properties["hardwareProfile"]["vmSize"], body.get("zones", []), storage["imageReference"])
        first_boot = base64.b64decode(system.pop("customData", ""), validate=True)
        [public_key] = system["linuxConfiguration"]["ssh"]["publicKeys"]
        for target, is_valid in {
            "computerName": re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]{0,63}", system["computerName"]),
            "adminUsername": system["adminUsername"] not in RESERVED_USERS,
            "path": public_key["path"] == f"/home/{system['adminUsername']}/.ssh/authorized_keys",
            "keyData": public_key["keyData"].startswith(("ssh-rsa ", "ssh-ed25519 ")),
            "customData": len(first_boot) <= MOST_CUSTOM_DATA,
            "diskSizeGB": 30 <= storage["osDisk"].get("diskSizeGB", 30) <= 4095,
        }.items():
            if not is_valid:
                raise refused(400, "InvalidParameter", f"The value of {target} is invalid.")
        interface = self.interface(body)
        if self.store.users_of(interface["id"]):
            raise refused(400, "NicInUse", f"{interface['id']} belongs to another machine.")
        if (address := self._public_address(interface)) and address.get("zones") not in (None, body.get("zones")):
            raise refused(400, "ComputeResourceZoneConstraintDoesNotMatchPublicIPAddressZoneConstraint", "They differ.")
        if self.store.find(disk_id := _disk_id(machine_id, body)):
            raise refused(409, "ConflictingUserInput", f"{disk_id} exists, so it can only be attached.")

        # The disk gets none of the machine's tags, and its owner's group is in upper case.
        size = {"diskSizeGB": storage["osDisk"].get("diskSizeGB", 30), "osType": "Linux"}
        place = {name: body[name] for name in ("location", "zones") if name in body}
        self.store.put(disk_id, DISK, {**place, "managedBy": shouting(machine_id), "properties": size})
        self._first_boots[key] = first_boot.decode()
        if refusal == "capacity":
            self._failures[key] = {"code": "ZonalAllocationFailed", "message": "The zone has no room for this size."}

    def boot(self, machine: Resource) -> Failure:
        key, system, interface = machine["id"].lower(), machine["properties"]["osProfile"], self.interface(machine)
        if failure := self._failures.get(key):
            self.reserved.add(interface["id"].lower())
            return failure
        [public_key] = system["linuxConfiguration"]["ssh"]["publicKeys"]
        self.addresses[key] = self.fake.machines.boot(
            machine["name"], self._first_boots.pop(key), user=system["adminUsername"], key=public_key["keyData"]
        )
        # Azure knows these earlier, but the machine behind them has no address until it boots.
        setting(interface)["privateIPAddress"] = self.addresses[key]
        if address := self._public_address(interface):
            address["properties"]["ipAddress"] = self.addresses[key]
        return None

    def destroy(self, machine: Resource) -> None:
        key = machine["id"].lower()
        self._failures.pop(key, None)
        if address := self.addresses.pop(key, None):
            self.fake.machines.destroy(address)
        for disk in self.store.of_type(DISK):
            if disk.get("managedBy", "").lower() == key:
                del disk["managedBy"]
        if machine["properties"]["storageProfile"]["osDisk"].get("deleteOption") == "Delete":
            self.store.drop(_disk_id(machine["id"], machine))

    def view(self, machine: Resource) -> Resource:
        state = machine["properties"]["provisioningState"].lower()
        if state == "failed" and (failure := self._failures.get(machine["id"].lower())):
            return {"statuses": [{**failure, "code": f"ProvisioningState/failed/{failure['code']}", "level": "Error"}]}
        power = "deallocated" if machine["name"] in self.stopped else "running"
        codes = [f"ProvisioningState/{state}", f"PowerState/{power}"]
        return {"statuses": [{"code": code, "level": "Info"} for code in codes]}

    def status(self, machine: Resource) -> Resource:
        """As in a list with `statusOnly`."""
        brief = {key: machine[key] for key in ("name", "type", "location")}
        return {**brief, "id": shouting(machine["id"]), "properties": {"instanceView": self.view(machine)}}

    def _public_address(self, interface: Resource) -> Resource | None:
        address = setting(interface).get("publicIPAddress")
        return address and self.store.need(address["id"])


def _disk_id(machine_id: str, machine: Resource) -> str:
    return f"{group_of(machine_id)}/providers/{DISK}/{machine['properties']['storageProfile']['osDisk']['name']}"


def shouting(resource_id: str) -> str:
    """Microsoft.Compute often writes a group's name in upper case."""
    return re.sub(r"(?<=/resourceGroups/)[^/]+", lambda name: name[0].upper(), resource_id)
