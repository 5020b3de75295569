"""EKS's clusters. Moto keeps them; this adds the rules, the delays and the calls that it lacks."""

import functools
import json
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import unquote

from clouds.fakes.aws.gaps import Gaps
from clouds.fakes.aws.server import Moto
from clouds.fakes.aws.wire import AwsError, Call, Json
from clouds.machines import Machines
from eks.plane import Plane

VERSIONS = {
    "1.32": "UNSUPPORTED",
    "1.33": "EXTENDED_SUPPORT",
    "1.34": "STANDARD_SUPPORT",
    "1.35": "STANDARD_SUPPORT",
    "1.36": "STANDARD_SUPPORT",
}
DEFAULT_VERSION = "1.34"
ADMIN = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"


def invalid(message: str) -> AwsError:
    return AwsError("InvalidParameterException", message)


def in_use(message: str) -> AwsError:
    return AwsError("ResourceInUseException", message, 409)


def not_found(message: str) -> AwsError:
    return AwsError("ResourceNotFoundException", message, 404)


def plain(value: Any) -> Any:
    """As JSON has it."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value.timestamp() if isinstance(value, datetime) else value


@functools.cache
def _managed_policies() -> set[str]:
    """Moto takes seconds to load them into each account."""
    from moto.iam.aws_managed_policies import aws_managed_policies_data

    listed = json.loads(aws_managed_policies_data)
    return {f"arn:aws:iam::aws:policy{policy['Path']}{name}" for name, policy in listed.items()}


@dataclass
class Thing:
    """A cluster, group or add-on. `fields` go over moto's. What it is busy with ends after two looks."""

    fields: Json
    looks: int = 0
    then: Callable[[], None] | None = None

    def begin(self, status: str, then: Callable[[], None]) -> None:
        if self.then:
            raise in_use(f"It is {self.fields['status']}, so it cannot be changed now")
        self.fields["status"], self.looks, self.then = status, 2, then

    def look(self) -> None:
        self.looks -= 1
        if self.then and self.looks < 0:
            then, self.then, self.fields["status"] = self.then, None, "ACTIVE"
            then()


@dataclass
class Cluster(Thing):
    plane: Plane | None = None
    groups: dict[str, Thing] = field(default_factory=dict)
    addons: dict[str, Thing] = field(default_factory=dict)
    associations: dict[str, Json] = field(default_factory=dict)
    entries: dict[str, Json] = field(default_factory=dict)
    policies: dict[str, dict[str, Json]] = field(default_factory=dict)


class Clusters(Gaps):
    def __init__(self, moto: Moto, machines: Machines) -> None:
        super().__init__(moto, machines)
        self.planes: list[Plane] = []
        self.clusters: dict[str, Cluster] = {}
        self.attached: dict[str, set[str]] = {}
        self.caller = f"arn:aws:iam::{moto.id}:user/slipway"
        # The next update by each of these actions fails, with this code.
        self.updates_failing: dict[str, str] = {}
        self._updates: dict[str, tuple[Thing, Json]] = {}

    def eks(self, action: str, /, **params: Any) -> Json:
        return plain(self.moto.rest("eks", action, **params))

    def cluster(self, name: str) -> Cluster:
        if name not in self.clusters:
            raise not_found(f"No cluster found for name: {name}.")
        return self.clusters[name]

    def active(self, name: str) -> Cluster:
        cluster = self.cluster(name)
        if cluster.fields["status"] != "ACTIVE":
            raise in_use(f"Cluster {name} is {cluster.fields['status']}")
        return cluster

    def described(self, name: str) -> Json:
        """Moto's endpoint looks real, and must not be dialled."""
        kept = self.eks("DescribeCluster", name=name)["cluster"]
        del kept["endpoint"], kept["certificateAuthority"]
        return kept | self.clusters[name].fields

    def check_role(self, arn: str, service: str, *policies: str) -> None:
        role = self.moto.do("iam", "GetRole", RoleName=arn.rsplit("/", 1)[1])["Role"]
        assert role["Arn"] == arn
        assert f'"{service}"' in unquote(role["AssumeRolePolicyDocument"])
        assert {each.rsplit("/", 1)[1] for each in self.attached.get(role["RoleName"], ())} >= set(policies)

    def subnets(self, ids: list[str]) -> list[Json]:
        return self.moto.do("ec2", "DescribeSubnets", SubnetIds=ids)["Subnets"]

    def update(self, call: Call, thing: Thing, effect: Callable[[], None]) -> Json:
        update = {"id": str(uuid.uuid4()), "status": "InProgress", "createdAt": time.time(), "errors": []}
        code = self.updates_failing.pop(call.action, None)

        def end() -> None:
            if code:
                update.update(status="Failed", errors=[{"errorCode": code, "errorMessage": "Reached max retries"}])
            else:
                update["status"] = "Successful"
                effect()

        thing.begin("UPDATING", end)
        self._updates[update["id"]] = (thing, update)
        return {"update": dict(update)}

    def add_cluster(self, params: Json, mine: Plane | None) -> Cluster:
        name, network = params["name"], params["resourcesVpcConfig"]
        self.eks("CreateCluster", **params)
        vpc = self.subnets(network["subnetIds"])[0]["VpcId"]
        owned = [{"Key": f"kubernetes.io/cluster/{name}", "Value": "owned"}]
        group = {"GroupName": f"eks-cluster-sg-{name}-1", "Description": "EKS created", "VpcId": vpc}
        group["TagSpecifications"] = [{"ResourceType": "security-group", "Tags": owned}]
        made = {"vpcId": vpc, "clusterSecurityGroupId": self.moto.do("ec2", "CreateSecurityGroup", **group)["GroupId"]}
        fields = {"version": params["version"], "resourcesVpcConfig": network | made}
        cluster = self.clusters[name] = Cluster(fields | {"accessConfig": params["accessConfig"]}, plane=mine)
        if params["accessConfig"].get("bootstrapClusterCreatorAdminPermissions", True):
            cluster.entries[self.caller] = {"principalArn": self.caller, "type": "STANDARD", "tags": {}}
            cluster.policies[self.caller] = {ADMIN: {"type": "cluster"}}
        if mine:
            mine.cluster = name
        cluster.begin("CREATING", lambda: cluster.fields.update(mine.endpoint() if mine else {}))
        return cluster

    def eks_create_cluster(self, call: Call) -> Json:
        params, network = call.params, call.params["resourcesVpcConfig"]
        if params["name"] in self.clusters:
            raise in_use(f"Cluster already exists with name: {params['name']}")
        if self._is_new(params["roleArn"]):
            raise invalid(f"roleArn, {params['roleArn']}, does not exist")
        self.check_role(params["roleArn"], "eks.amazonaws.com", "AmazonEKSClusterPolicy")
        if VERSIONS.get(params["version"], "UNSUPPORTED") == "UNSUPPORTED":
            raise invalid("unsupported Kubernetes version")
        if len({subnet["AvailabilityZone"] for subnet in self.subnets(network["subnetIds"])}) < 2:
            raise invalid("Subnets specified must be in at least two different AZs")
        assert network["endpointPrivateAccess"], "Nodes are not among the allowed ranges, and could not join"
        self.add_cluster(params, next(each for each in self.planes if each.cluster is None))
        return {"cluster": self.described(params["name"])}

    def eks_describe_cluster(self, call: Call) -> Json:
        self.cluster(name := call.params["name"]).look()
        self.cluster(name)
        return {"cluster": self.described(name)}

    def eks_list_clusters(self, call: Call) -> Json:
        return self.eks("ListClusters")

    def eks_update_cluster_config(self, call: Call) -> Json:
        cluster, wanted = self.cluster(call.params["name"]), call.params["resourcesVpcConfig"]
        network = cluster.fields["resourcesVpcConfig"]
        if network | wanted == network:
            raise invalid("Cluster is already at the desired configuration")
        return self.update(call, cluster, lambda: network.update(wanted))

    def eks_update_cluster_version(self, call: Call) -> Json:
        cluster, version = self.cluster(call.params["name"]), call.params["version"]
        before = cluster.fields["version"]
        if version not in VERSIONS or int(version[2:]) != int(before[2:]) + 1:
            raise invalid(f"Unsupported Kubernetes minor version update from {before} to {version}")
        if any(group.fields["version"] != before for group in cluster.groups.values()):
            raise invalid("Nodegroups must be updated to match cluster version before updating cluster version")
        return self.update(call, cluster, lambda: cluster.fields.update(version=version))

    def eks_describe_update(self, call: Call) -> Json:
        params = call.params
        cluster, (thing, update) = self.cluster(params["name"]), self._updates[params["updateId"]]
        named = cluster.groups.get(params.get("nodegroupName")) or cluster.addons.get(params.get("addonName"))
        if (named or cluster) is not thing:
            raise not_found("No update found for ID")
        thing.look()
        return {"update": update}

    def eks_describe_cluster_versions(self, call: Call) -> Json:
        def described(version: str, status: str) -> Json:
            ends = datetime.fromisoformat(f"{1993 + int(version[2:])}-07-01T00:00:00Z").timestamp()
            named = {"clusterVersion": version, "clusterType": "eks", "versionStatus": status}
            return named | {"defaultVersion": version == DEFAULT_VERSION, "endOfStandardSupportDate": ends}

        return {"clusterVersions": [described(*each) for each in VERSIONS.items()]}

    def eks_delete_cluster(self, call: Call) -> Json:
        cluster = self.cluster(name := call.params["name"])
        if cluster.groups:
            raise in_use("Cluster has nodegroups attached")

        def end() -> None:
            self.eks("DeleteCluster", name=name)
            group = cluster.fields["resourcesVpcConfig"]["clusterSecurityGroupId"]
            self.moto.do("ec2", "DeleteSecurityGroup", GroupId=group)
            del self.clusters[name]
            if cluster.plane:
                cluster.plane.vacate()

        cluster.begin("DELETING", end)
        return {"cluster": self.described(name)}

    def _residents(self) -> list[Json]:
        interfaces = self.moto.do("ec2", "DescribeNetworkInterfaces")["NetworkInterfaces"]
        leaked = [each for each in interfaces if each.get("Description", "").startswith("aws-K8S-")]
        return [*super()._residents(), *leaked, *(each.fields for each in self.clusters.values())]

    def iam_attach_role_policy(self, call: Call) -> Json:
        self.moto.do("iam", "GetRole", RoleName=call.params["RoleName"])
        assert call.params["PolicyArn"] in _managed_policies()
        self.attached.setdefault(call.params["RoleName"], set()).add(call.params["PolicyArn"])
        return {}

    def iam_list_attached_role_policies(self, call: Call) -> Json:
        attached = sorted(self.attached.get(call.params["RoleName"], ()))
        return {"AttachedPolicies": [{"PolicyArn": arn, "PolicyName": arn.rsplit("/", 1)[1]} for arn in attached]}

    def iam_detach_role_policy(self, call: Call) -> Json:
        name = call.params["RoleName"]
        for cluster in self.clusters.values():
            users = [*cluster.groups.values(), *cluster.addons.values()]
            assert not any(each.fields.get("role", "").endswith(f"/{name}") for each in users), f"{name} is in use"
        assert not any(self.described(each)["roleArn"].endswith(f"/{name}") for each in self.clusters)
        self.attached[name].remove(call.params["PolicyArn"])
        return {}

    def iam_delete_role(self, call: Call) -> Json:
        if self.attached.get(call.params["RoleName"]):
            raise AwsError("DeleteConflict", "Cannot delete entity, must detach all policies first.", 409)
        return self._forward(call)
