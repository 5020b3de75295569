"""Where AWS is stricter or slower than moto. A method named after a service and an action stands in for that call."""

import base64
import copy
import re
from typing import Any

from botocore import xform_name

from clouds.fakes.aws.offer import IMAGES, SIZES, products
from clouds.fakes.aws.server import Moto
from clouds.fakes.aws.wire import AwsError, Call, Json
from clouds.machines import Machines

MOST_USER_DATA = 16 * 1024
# Moto fills these with addresses that belong to someone.
REAL_LOOKING = {"PublicIp", "PublicIpAddress", "PublicDnsName", "PrivateDnsName", "Endpoint", "CanonicalHostedZoneName"}


def tags(item: Json) -> dict[str, str]:
    return {tag["Key"]: tag.get("Value", "") for tag in item.get("Tags", [])}


def _harmless(value: Any) -> Any:
    if isinstance(value, list):
        return [_harmless(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {key: _harmless(item) for key, item in value.items() if key not in REAL_LOOKING}
    return kept | ({"DNSName": f"{kept.get('LoadBalancerName', 'classic')}.elb.test"} if "DNSName" in kept else {})


class Gaps:
    def __init__(self, moto: Moto, machines: Machines) -> None:
        self.moto, self.machines = moto, machines
        self.addresses: dict[str, str] = {}
        # The next instance is accepted, and then terminated with this reason.
        self.fails_with: str | None = None
        self._reasons: dict[str, Json] = {}
        self._launches: dict[str, tuple[Json, Json]] = {}
        # What the next looks at a resource show, before its true state. `None` hides it.
        self._stages: dict[str, list[str | None]] = {}
        self._seen: set[str] = set()
        self._lingering: set[str] = set()

    def answer(self, call: Call) -> Json:
        method = getattr(self, f"{call.service}_{xform_name(call.action)}", self._forward)
        return method(call)

    def _forward(self, call: Call) -> Json:
        return _harmless(self.moto.forward(call))

    def _is_new(self, name: str) -> bool:
        is_new = name not in self._seen
        self._seen.add(name)
        return is_new

    def _stage(self, key: str, true_state: str) -> str | None:
        stages = self._stages.get(key)
        return stages.pop(0) if stages else true_state

    def instances(self) -> list[Json]:
        reservations = self.moto.do("ec2", "DescribeInstances")["Reservations"]
        live = [each for group in reservations for each in group["Instances"] if each["State"]["Name"] != "terminated"]
        # Moto leaves out the groups that were given with the network interface.
        return [each | {"SecurityGroups": each["NetworkInterfaces"][0]["Groups"]} for each in live]

    def balancers(self) -> list[Json]:
        return self.moto.do("elbv2", "DescribeLoadBalancers")["LoadBalancers"]

    def classic_balancers(self) -> list[Json]:
        return self.moto.do("elb", "DescribeLoadBalancers")["LoadBalancerDescriptions"]

    def terminate(self, instance_id: str) -> Json:
        result = self.moto.do("ec2", "TerminateInstances", InstanceIds=[instance_id])
        if address := self.addresses.pop(instance_id, None):
            self.machines.destroy(address)
        return result

    def pricing_get_products(self, call: Call) -> Json:
        return products(call.params)

    def ec2_describe_regions(self, call: Call) -> Json:
        """Moto's are those of all partitions. Only the fake's own has machines."""
        return self.moto.do("ec2", call.action, RegionNames=[self.moto.region, "us-east-1"])

    def ec2_describe_instance_types(self, call: Call) -> Json:
        """A few of moto's many hundreds, which take it seconds to list."""
        return self.moto.do("ec2", call.action, **{**call.params, "InstanceTypes": SIZES})

    def ec2_describe_instance_type_offerings(self, call: Call) -> Json:
        filters = [*call.params.get("Filters", []), {"Name": "instance-type", "Values": SIZES}]
        return self.moto.do("ec2", call.action, **{**call.params, "Filters": filters})

    def ec2_run_instances(self, call: Call) -> Json:
        params = call.params
        if earlier := self._launches.get(params.get("ClientToken")):
            if earlier[0] != params:
                raise AwsError("IdempotentParameterMismatch", "Arguments on this idempotent request are inconsistent")
            return copy.deepcopy(earlier[1])
        script = base64.b64decode(params.get("UserData", ""), validate=True)
        if len(script) > MOST_USER_DATA:
            raise AwsError("InvalidParameterValue", "User data is limited to 16384 bytes")
        if (profile := params.get("IamInstanceProfile", {}).get("Name")) and self._is_new(profile):
            message = f"Value ({profile}) for iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name"
            raise AwsError("InvalidParameterValue", message)
        if profile and self._is_new(f"role of {profile}"):
            raise AwsError("InvalidParameterValue", f'IAM Instance Profile "{profile}" has no associated IAM Roles')
        roots = [image["root_device_name"] for image in IMAGES if image["ami_id"] == params["ImageId"]]
        assert [disk["DeviceName"] for disk in params["BlockDeviceMappings"]] == roots, "AWS would add a second disk"

        result = self._forward(call)
        [instance] = result["Instances"]
        instance["State"], key = {"Code": 0, "Name": "pending"}, instance["InstanceId"]
        self._stages[key] = [None, "pending"]
        if reason := self.fails_with:
            self.fails_with, self._reasons[key] = None, {"Code": reason, "Message": f"{reason}: it did not start"}
            self.terminate(key)
        else:
            self.addresses[key] = self.machines.boot(tags(instance)["Name"], script.decode())
        if token := params.get("ClientToken"):
            self._launches[token] = (params, copy.deepcopy(result))
        return result

    def ec2_describe_instances(self, call: Call) -> Json:
        result = self._forward(call)
        for reservation in result["Reservations"]:
            reservation["Instances"] = [each for each in reservation["Instances"] if self._show(each)]
        return result

    def _show(self, instance: Json) -> bool:
        key = instance["InstanceId"]
        state = instance["State"]["Name"] = self._stage(key, instance["State"]["Name"])
        if key in self._reasons:
            instance["StateReason"] = self._reasons[key]
        if address := self.addresses.get(key):
            instance["PrivateIpAddress"] = address
            if state == "running" and self._has_public_address(key):
                instance["PublicIpAddress"], instance["PublicDnsName"] = address, f"{key}.compute.test"
        return state is not None

    def _has_public_address(self, instance_id: str) -> bool:
        launches = (
            params for params, made in self._launches.values() if made["Instances"][0]["InstanceId"] == instance_id
        )
        return any(params["NetworkInterfaces"][0].get("AssociatePublicIpAddress") for params in launches)

    def ec2_terminate_instances(self, call: Call) -> Json:
        [key] = call.params["InstanceIds"]
        self._stages[key] = ["shutting-down"]
        return self.terminate(key)

    def ec2_describe_volumes(self, call: Call) -> Json:
        """Moto tells only with the instance whether a volume goes with it."""
        result = self._forward(call)
        disks = [disk["Ebs"] for each in self.instances() for disk in each["BlockDeviceMappings"]]
        going = {disk["VolumeId"] for disk in disks if disk["DeleteOnTermination"]}
        for volume in result["Volumes"]:
            for attachment in volume.get("Attachments", []):
                attachment["DeleteOnTermination"] = volume["VolumeId"] in going
        return result

    def ec2_create_security_group(self, call: Call) -> Json:
        name, description = call.params["GroupName"], call.params["Description"]
        if name.startswith("sg-") or not re.fullmatch(r"[\w .:/()#,@\[\]+=&;{}!$*-]+", name + description, re.ASCII):
            raise AwsError("InvalidParameterValue", "The group's name or description is invalid")
        return self._forward(call)

    def ec2_attach_internet_gateway(self, call: Call) -> Json:
        if self._is_new(gateway := call.params["InternetGatewayId"]):
            raise AwsError("InvalidInternetGatewayID.NotFound", f"The internetGateway ID '{gateway}' does not exist")
        return self._forward(call)

    def _unless_used(self, call: Call, key: str, *users: list[Json]) -> Json:
        if key in self._lingering or any(repr(key) in repr(each) for each in users):
            self._lingering.discard(key)
            raise AwsError("DependencyViolation", f"resource {key} has a dependent object")
        return self._forward(call)

    def _residents(self) -> list[Json]:
        return [*self.instances(), *self.balancers(), *self.classic_balancers()]

    def ec2_delete_security_group(self, call: Call) -> Json:
        key, groups = call.params["GroupId"], self.moto.do("ec2", "DescribeSecurityGroups")["SecurityGroups"]
        return self._unless_used(call, key, self._residents(), [each for each in groups if each["GroupId"] != key])

    def ec2_delete_subnet(self, call: Call) -> Json:
        return self._unless_used(call, call.params["SubnetId"], self._residents())

    def ec2_detach_internet_gateway(self, call: Call) -> Json:
        return self._unless_used(call, call.params["VpcId"], self._residents())

    def ec2_delete_vpc(self, call: Call) -> Json:
        gateways = self.moto.do("ec2", "DescribeInternetGateways")["InternetGateways"]
        groups = self.moto.do("ec2", "DescribeSecurityGroups")["SecurityGroups"]
        return self._unless_used(
            call, call.params["VpcId"], gateways, [g for g in groups if g["GroupName"] != "default"]
        )

    def elbv2_create_load_balancer(self, call: Call) -> Json:
        name = call.params["Name"]
        if name.startswith("internal-") or not re.fullmatch(r"(?!-)[A-Za-z0-9-]{1,32}(?<!-)", name):
            raise AwsError("ValidationError", f"The load balancer name '{name}' is invalid")
        same = [each for each in self.balancers() if each["LoadBalancerName"] == name]
        result = _harmless({"LoadBalancers": same}) if same else self._forward(call)
        self._stages[result["LoadBalancers"][0]["LoadBalancerArn"]] = ["provisioning"]
        return result

    def elbv2_describe_load_balancers(self, call: Call) -> Json:
        result = self._forward(call)
        for balancer in result["LoadBalancers"]:
            balancer["State"] = {"Code": self._stage(balancer["LoadBalancerArn"], "active")}
        return result

    def elbv2_describe_tags(self, call: Call) -> Json:
        """The model allows no empty list of tags."""
        described = self._forward(call)["TagDescriptions"]
        return {"TagDescriptions": [{key: value for key, value in each.items() if value} for each in described]}

    elb_describe_tags = elbv2_describe_tags

    def elbv2_delete_load_balancer(self, call: Call) -> Json:
        """Its network interfaces hold its security groups for a while longer."""
        for balancer in self.balancers():
            if balancer["LoadBalancerArn"] == call.params["LoadBalancerArn"]:
                self._lingering.update(balancer.get("SecurityGroups", []))
        return self._forward(call)

    def elbv2_register_targets(self, call: Call) -> Json:
        running = {each["InstanceId"] for each in self.instances() if each["State"]["Name"] == "running"}
        if others := {target["Id"] for target in call.params["Targets"]} - running:
            raise AwsError("InvalidTarget", f"The following targets are not in a running state: {others}")
        return self._forward(call)

    def iam_list_roles(self, call: Call) -> Json:
        return self._below_path(call, "Roles")

    def iam_list_instance_profiles(self, call: Call) -> Json:
        return self._below_path(call, "InstanceProfiles")

    def _below_path(self, call: Call, key: str) -> Json:
        """AWS's lists leave tags out."""
        result, prefix = self._forward(call), call.params.get("PathPrefix", "/")
        below = [each for each in result[key] if each["Path"].startswith(prefix)]
        return {**result, key: [{name: value for name, value in each.items() if name != "Tags"} for each in below]}
