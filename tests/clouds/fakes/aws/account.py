"""The account as the contract sees it, and the way of a request through the front."""

import functools
import secrets
from pathlib import Path
from typing import Any

from clouds.fake import Fake, Request, Response
from clouds.fakes.aws import others, wire
from clouds.fakes.aws.gaps import Gaps, tags
from clouds.fakes.aws.gate import Gate
from clouds.fakes.aws.offer import HOURLY
from clouds.fakes.aws.server import Moto
from clouds.fakes.aws.wire import AwsError, Call, Json

MARK = "slipway-cluster"
PAGE = 3
REFUSALS = {
    "quota": ("VcpuLimitExceeded", "You have requested more vCPU capacity than your current vCPU limit allows.", 400),
    "capacity": ("InsufficientInstanceCapacity", "We currently do not have sufficient capacity.", 500),
    "permission": ("UnauthorizedOperation", "Not authorized. Encoded authorization failure message: 4GIOHlTk", 403),
}
THROTTLES = {
    "ec2": ("RequestLimitExceeded", 503),
    "query": ("Throttling", 400),
    "json": ("ThrottlingException", 400),
    "rest-json": ("TooManyRequestsException", 429),
}
# Each kind's service, list, and id.
KINDS = {
    "vpc": ("ec2", "DescribeVpcs", "Vpcs", "VpcId"),
    "subnet": ("ec2", "DescribeSubnets", "Subnets", "SubnetId"),
    "gateway": ("ec2", "DescribeInternetGateways", "InternetGateways", "InternetGatewayId"),
    "route-table": ("ec2", "DescribeRouteTables", "RouteTables", "RouteTableId"),
    "group": ("ec2", "DescribeSecurityGroups", "SecurityGroups", "GroupId"),
    "interface": ("ec2", "DescribeNetworkInterfaces", "NetworkInterfaces", "NetworkInterfaceId"),
    "volume": ("ec2", "DescribeVolumes", "Volumes", "VolumeId"),
    "key": ("ec2", "DescribeKeyPairs", "KeyPairs", "KeyName"),
    "balancer": ("elbv2", "DescribeLoadBalancers", "LoadBalancers", "LoadBalancerArn"),
    "target-group": ("elbv2", "DescribeTargetGroups", "TargetGroups", "TargetGroupArn"),
    "classic-balancer": ("elb", "DescribeLoadBalancers", "LoadBalancerDescriptions", "LoadBalancerName"),
    "role": ("iam", "ListRoles", "Roles", "RoleName"),
    "profile": ("iam", "ListInstanceProfiles", "InstanceProfiles", "InstanceProfileName"),
}
NAMES = ("LoadBalancerName", "TargetGroupName", "RoleName", "InstanceProfileName")
# These change in what nobody has touched.
DRIFTING = ("AvailableIpAddressCount", "RoleLastUsed", "State")


@functools.cache
def _paginators(service: str) -> Json:
    return wire.LOADER.load_service_model(service, "paginators-1")["pagination"]


def _opens(rule: Json, port: int) -> bool:
    return rule["IpProtocol"] == "-1" or (rule["IpProtocol"] == "tcp" and rule["FromPort"] <= port <= rule["ToPort"])


class Aws(Fake):
    provider, region, size, other_size = "aws", "eu-west-1", "t3.medium", "t3.large"
    monthly = HOURLY[size] * 730

    def start(self) -> None:
        self.moto = Moto(self.region)
        self.cleanup.enter_context(self.moto.opened())
        self.gate, self.gaps = Gate(self.moto), Gaps(self.moto, self.machines)
        self._pages: dict[str, tuple[Json, Json]] = {}

    def handle(self, request: Request) -> Response:
        call = wire.read(request)
        try:
            return wire.written(call.operation, self._answer(call))
        except AwsError as error:
            return wire.refused(call.operation, error)

    def _answer(self, call: Call) -> Json:
        if call.service in ("sso", "sso-oidc"):
            return self.gate.sign_on(call)
        self.gate.admit(call)
        if call.params.get("DryRun"):
            if call.action == "TerminateInstances":
                raise AwsError("InvalidInstanceID.NotFound", "The instance ID does not exist")
            raise AwsError("DryRunOperation", "Request would have succeeded, but DryRun flag is set.", 412)
        if call.action == "RunInstances" and self.refusal:
            self.refused += 1
            raise AwsError(*REFUSALS[self.refusal])
        if paginator := _paginators(call.service).get(call.action):
            return self._page(call, paginator)
        result = self.gaps.answer(call)
        if call.action == "AssumeRole":
            self.gate.remember(result["Credentials"])
        return result

    def _page(self, call: Call, paginator: Json) -> Json:
        """Moto gives most lists whole."""
        asked, key = dict(call.params), paginator["result_key"]
        if token := asked.pop(paginator["input_token"], None):
            first, result = self._pages[token]
            assert asked == first, "The parameters changed between pages"
        else:
            result = self.gaps.answer(call)
            result.pop(paginator["output_token"], None)
        page, rest = {**result, key: result[key][:PAGE]}, result[key][PAGE:]
        if rest:
            token = page[paginator["output_token"]] = secrets.token_urlsafe() + "+/="
            self._pages[token] = (asked, {**result, key: rest})
        return page | ({paginator["more_results"]: bool(rest)} if "more_results" in paginator else {})

    def creates(self, request: Request) -> bool:
        operation = wire.operation_of(request)
        is_real = operation.name != "CreateToken" and b"DryRun=true" not in request.body
        return is_real and operation.name.startswith(("Create", "RunInstances"))

    def throttled(self, request: Request) -> Response:
        operation = wire.operation_of(request)
        code, status = THROTTLES[operation.metadata["protocol"]]
        return wire.refused(operation, AwsError(code, "Rate exceeded", status))

    def credentials(self, *, valid: bool = True) -> Path:
        path, key = self.folder / "slipway_accessKeys.csv", self.gate.user
        secret = key.secret_key if valid else key.secret_key[::-1]
        path.write_bytes(f"\ufeffAccess key ID,Secret access key\r\n{key.access_key},{secret}\r\n".encode())
        return path

    def secrets(self) -> list[str]:
        return [part for key in self.gate.keys.values() for part in (key.secret_key, key.token) if part]

    def expire_tokens(self) -> None:
        self.gate.expired.update(name for name, key in self.gate.keys.items() if key.token)

    def resources(self) -> dict[str, Any]:
        with self.lock:
            listed = {f"instance/{each['InstanceId']}": each for each in self.gaps.instances()}
            for kind, (service, action, key, id_key) in KINDS.items():
                listed |= {f"{kind}/{each[id_key]}": each for each in self.moto.do(service, action)[key]}
        return {
            key: {"name": tags(item).get("Name") or next((item[name] for name in NAMES if name in item), None)}
            | {field: repr(value) for field, value in item.items() if field not in DRIFTING}
            for key, item in listed.items()
        }

    def add_strangers(self) -> str:
        return others.add_strangers(self.moto)

    def marked(self) -> dict[str, Json]:
        """Moto's own description of each of Slipway's instances, by name. Its addresses must not be dialled."""
        instances = [each for each in self.gaps.instances() if MARK in tags(each)]
        by_name = {tags(each)["Name"]: each for each in instances}
        assert len(by_name) == len(instances), "Two instances have one name"
        return by_name

    def instances(self) -> dict[str, str]:
        return {name: each["InstanceType"] for name, each in self.marked().items()}

    def admitted(self, name: str, port: int) -> set[str]:
        return self.admitted_by([group["GroupId"] for group in self.marked()[name]["SecurityGroups"]], port)

    def admitted_by(self, groups: list[str], port: int) -> set[str]:
        rules = self.moto.do("ec2", "DescribeSecurityGroupRules")["SecurityGroupRules"]
        inbound = (rule for rule in rules if rule["GroupId"] in groups and not rule["IsEgress"])
        return {rule.get("CidrIpv4") or rule.get("CidrIpv6") for rule in inbound if _opens(rule, port)} - {None}

    def balanced(self) -> set[str]:
        names, behind = {each["InstanceId"]: name for name, each in self.marked().items()}, set()
        for balancer in self.gaps.balancers():
            arn = balancer["LoadBalancerArn"]
            if MARK not in tags(self.moto.do("elbv2", "DescribeTags", ResourceArns=[arn])["TagDescriptions"][0]):
                continue
            for listener in self.moto.do("elbv2", "DescribeListeners", LoadBalancerArn=arn)["Listeners"]:
                group = listener["DefaultActions"][0]["TargetGroupArn"]
                health = self.moto.do("elbv2", "DescribeTargetHealth", TargetGroupArn=group)
                behind |= {names[each["Target"]["Id"]] for each in health["TargetHealthDescriptions"]}
        return behind

    def terminate(self, name: str) -> None:
        with self.lock:
            self.gaps.terminate(self.marked()[name]["InstanceId"])

    def act_as_controller(self, cluster_id: str) -> None:
        with self.lock:
            others.act_as_controller(self.gaps, cluster_id)
