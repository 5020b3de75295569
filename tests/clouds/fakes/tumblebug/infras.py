"""A namespace's infras and their nodes, and the cloud's machines behind them."""

from clouds.fakes.tumblebug.answers import Record, check_name, refused, relayed
from clouds.fakes.tumblebug.offer import CONNECTIONS, IMAGES, SPECS
from clouds.fakes.tumblebug.resources import Resources
from clouds.machines import Machines

USER = "cb-user"
KEPT = ("connectionName", "specId", "imageId", "vNetId", "subnetId", "securityGroupIds", "sshKeyId")


class Infras:
    def __init__(self, namespace: str, resources: Resources, machines: Machines) -> None:
        self.namespace, self.resources, self.machines = namespace, resources, machines
        self.nodes, self.vms = resources.nodes, resources.vms
        self.records: dict[str, Record] = {}
        self.labels: dict[str, dict[str, str]] = {}
        # While it is set, the cloud makes each machine and CB-Spider then fails with these words.
        self.fails_late = ""

    def create(self, body: Record, refusal: str = "", *, boot: bool = True) -> Record:
        name, [group] = body["name"], body["nodeGroups"]
        assert group.get("nodeGroupSize", 1) == 1, "the fake has one node for each infra"
        assert body.get("policyOnPartialFailure", "continue") == "continue", "the fake has no other policy"
        check_name(name)
        check_name(group["name"])
        if group["connectionName"] not in CONNECTIONS:
            raise refused(500, f"invalid connection config '{group['connectionName']}'")
        if name in self.records:
            raise refused(500, f"Infra '{name}' already exists in namespace '{self.namespace}'")
        self.records[name] = {"id": name, "name": name, "description": body.get("description", ""), "node": None}
        self.labels[name] = {"sys.namespace": self.namespace, "sys.id": name, **body.get("label", {})}
        node = self.nodes[name] = {
            **{key: group[key] for key in KEPT},
            **_unmade("Creating"),
            "id": f"{group['name'].lower()}-1",
            "nodeGroupId": group["name"].lower(),
            "uid": self.resources.uid(),
            "description": group.get("description", ""),
            "label": group.get("label"),
            "rootDiskSize": group.get("rootDiskSize", 0),
        }
        self.resources.newest = ("infra", name)
        error = self._unknown(node) or (relayed(refusal, "vm") if refusal else self._start(name, node, boot))
        if error:
            node |= {"status": "Failed", "systemMessage": error}
            summary = f"Infra '{name}' creation failed: all 1 VMs failed to create."
            raise refused(500, f"{summary}\n\nError: VM {node['id']}: {error}")
        node |= {"status": "Running", "cspResourceName": node["uid"], "nodeUserName": USER, **self.access(name, node)}
        node["region"] = {"zone": self.vms[node["uid"]]["zone"]}
        return {**self.records[name], "status": "Running:1 (R:1/1)", "node": [node]}

    def _unknown(self, node: Record) -> str:
        wanted = [("vNet", node["vNetId"]), ("sshKey", node["sshKeyId"])]
        for kind, name in [*wanted, *(("securityGroup", each) for each in node["securityGroupIds"])]:
            if self.resources.records[kind].get(name, {}).get("connectionName") != node["connectionName"]:
                return f"cannot find the key /ns/{self.namespace}/resources/{kind}/{name}"
        if not any(image["id"] == node["imageId"] for image in IMAGES):
            return f"The imageKey {node['imageId']} not found by any of ID, CspImageName, GuestOS"
        return "" if any(spec["id"] == node["specId"] for spec in SPECS) else f"The specKey {node['specId']} not found"

    def _start(self, name: str, node: Record, boot: bool) -> str:
        spec = next(spec for spec in SPECS if spec["id"] == node["specId"])
        image = next(image for image in IMAGES if image["id"] == node["imageId"])
        listed = all(image["id"] in detail["value"].split(",") for detail in spec.get("details", []))
        if (
            not listed
            or image["osArchitecture"] != spec["architecture"]
            or spec["regionName"] not in image["regionList"]
        ):
            return relayed("InvalidParameterValue: the image does not fit the instance type", "vm")
        zone = self.resources.subnet(node["vNetId"], node["subnetId"])["zone"]
        key = self.resources.records["sshKey"][node["sshKeyId"]]["publicKey"]
        address = self.machines.boot(name, user=USER, key=key) if boot else ""
        own = {"name": name, "size": spec["cspSpecName"], "zone": zone, "address": address}
        self.vms[node["uid"]] = {**{key: node[key] for key in KEPT}, **own}
        return self.fails_late and relayed(self.fails_late, "vm")

    def access(self, name: str, node: Record | None = None) -> Record:
        """Asks the cloud, unlike the lists."""
        node = node or self.nodes.get(name)
        if not node or node["uid"] not in self.vms:
            raise refused(500, f"The infra {name} does not exist.")
        address = self.vms[node["uid"]]["address"]
        return {"publicIP": address, "privateIP": address, "sshPort": 22}

    def listed_nodes(self) -> list[Record]:
        unfinished = self.resources.is_unfinished
        return [
            {"infraId": name, **node, **(_unmade("Creating") if unfinished("infra", name) else {})}
            for name, node in self.nodes.items()
        ]

    def selected(self, selector: str) -> list[Record]:
        def holds(term: str, labels: dict[str, str]) -> bool:
            key, equals, value = term.partition("=")
            return labels.get(key) == value if equals else term.endswith(" exists") and term[:-7] in labels

        terms = selector.split(",")
        return [each for name, each in self.records.items() if all(holds(term, self.labels[name]) for term in terms)]

    def reconcile(self, name: str) -> None:
        """It takes back a machine that it had lost, without its private address or its user."""
        if name not in self.records:
            raise refused(500, f"The infra {name} does not exist.")
        node = self.nodes.get(name)
        if node and node["status"] in ("Failed", "Undefined") and node["uid"] in self.vms:
            node |= {"status": "Running", "cspResourceName": node["uid"], "publicIP": self.access(name)["publicIP"]}
        elif node and node["status"] == "Failed":
            node["systemMessage"] = "presumed not created"

    def delete(self, name: str, option: str) -> Record:
        """A machine that the server has no name for yet is left running, as on the real one."""
        if name not in self.records:
            raise refused(500, f"The infra {name} does not exist.")
        node, unfinished = self.nodes.get(name), self.resources.unfinished.pop(("infra", name), 0)
        if node and node["status"] == "Running" and not option:
            raise refused(500, f"Infra {name} is Running:1 (R:1/1), which is not a deletable status")
        if node and node["cspResourceName"] and option == "terminate" and not unfinished:
            self.destroy(node)
        self.nodes.pop(name, None)
        del self.records[name], self.labels[name]
        return {"output": [f"[Done] Infra: {name}"]}

    def destroy(self, node: Record) -> None:
        if vm := self.vms.pop(node["uid"], None):
            self.machines.destroy(vm["address"])
        node["status"] = "Terminated"


def _unmade(status: str) -> Record:
    return {"status": status, "cspResourceName": "", "publicIP": "", "privateIP": "", "sshPort": 0, "region": {}}
