"""VPCs with what is in them, and balancers. ACK makes and removes them; a client only lists them."""

import itertools

from clouds.fakes.alibaba.wire import Call, Json, page

REGION, OTHER_REGION = "cn-hangzhou", "eu-central-1"
ZONES = ["cn-hangzhou-h", "cn-hangzhou-i"]
# By the prefix of an id: the call that lists them, the key of the id, the keys around the list, and ACK's type.
SORTS = {
    "vpc": ("DescribeVpcs", "VpcId", "Vpcs", "Vpc", "ALIYUN::ECS::VPC"),
    "vsw": ("DescribeVSwitches", "VSwitchId", "VSwitches", "VSwitch", "ALIYUN::ECS::VSwitch"),
    "ngw": ("DescribeNatGateways", "NatGatewayId", "NatGateways", "NatGateway", "ALIYUN::VPC::NatGateway"),
    "eip": ("DescribeEipAddresses", "AllocationId", "EipAddresses", "EipAddress", "ALIYUN::VPC::EIP"),
    "lb": ("DescribeLoadBalancers", "LoadBalancerId", "LoadBalancers", "LoadBalancer", "ALIYUN::SLB::LoadBalancer"),
}


def sort_of(thing: str) -> str:
    return thing.partition("-")[0]


class Network:
    """All of it is in `REGION`."""

    def __init__(self) -> None:
        self.things: dict[str, Json] = {}
        self._numbers = itertools.count(1)

    def add(self, sort: str, **fields: str) -> str:
        made = f"{sort}-dummy{next(self._numbers):04}"
        self.things[made] = {SORTS[sort][1]: made, **fields}
        return made

    def add_vpc(self, name: str, first_two: str, zones: list[str]) -> tuple[str, list[str]]:
        """A /16, with a vSwitch in each of the zones."""
        vpc = self.add("vpc", VpcName=name, CidrBlock=f"{first_two}.0.0/16")
        ranges = {zone: f"{first_two}.{number}.0/24" for number, zone in enumerate(zones)}
        return vpc, [self.add("vsw", VpcId=vpc, ZoneId=zone, CidrBlock=block) for zone, block in ranges.items()]

    def answer(self, call: Call) -> Json:
        is_here = call.params["RegionId"] == REGION
        if call.action == "DescribeZones":
            return {"Zones": {"Zone": [{"ZoneId": zone} for zone in (ZONES if is_here else [f"{OTHER_REGION}a"])]}}
        [(sort, (_, key, outer, inner, _))] = [each for each in SORTS.items() if each[1][0] == call.action]
        assert call.params.get("PageSize", 10) <= 50
        wanted = [name for name in self.things if sort_of(name) == sort and call.params.get(key, name) == name]
        found = [self.things[name] for name in wanted if is_here]
        return {"TotalCount": len(found), outer: {inner: page(found, call.params.get("PageNumber", 1))}}
