"""An AWS account with EKS, in which other people have things too. A cluster's endpoint is a real API server."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clouds.fakes.aws.wire import Json
from clouds.machines import Machines
from clouds.tenant import ALLOWED, NAME, add_account
from eks.clusters import DEFAULT_VERSION, Thing
from eks.front import Eks
from eks.plane import Plane
from support.cli import Slipway

ACCOUNT = "mine"


def _finish(thing: Thing) -> None:
    while thing.then:
        thing.look()


@dataclass
class World:
    fake: Eks
    their_network: str
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def profile(self) -> dict[str, Any]:
        place = {"account": ACCOUNT, "region": self.fake.region, "size": self.fake.size}
        pool = {"name": "workers", "role": "worker", **place, "count": 2}
        return {"name": NAME, "backend": "eks", "network": {"allow": [ALLOWED]}, "pools": [pool]}

    def prepare(self, cli: Slipway) -> None:
        add_account(cli, self.fake, ACCOUNT)

    def add_foreign_cluster(self, name: str, *, has_api: bool = True) -> Plane | None:
        """One that another tool made with the account's key, with two nodes. Without an API it stays CREATING."""
        gaps, plane = self.fake.gaps, self.fake.add_plane() if has_api else None
        with self.fake.lock:
            theirs = [{"Name": "vpc-id", "Values": [self.their_network]}]
            listed = self.fake.moto.do("ec2", "DescribeSubnets", Filters=theirs)["Subnets"]
            network = {"subnetIds": [each["SubnetId"] for each in listed], "endpointPublicAccess": True}
            params = {"name": name, "version": DEFAULT_VERSION, "roleArn": self.fake.gate.role_arn("operator")}
            params |= {"resourcesVpcConfig": network, "accessConfig": {"authenticationMode": "API"}}
            cluster = gaps.add_cluster(params, plane)
            if plane is None:
                cluster.then = None
                return None
            _finish(cluster)
            self.add_foreign_group(name, "theirs")
            plane.start_dns()
        return plane

    def add_foreign_group(self, cluster: str, name: str) -> None:
        with self.fake.lock:
            subnets = self.fake.gaps.clusters[cluster].fields["resourcesVpcConfig"]["subnetIds"]
            params = {"clusterName": cluster, "nodegroupName": name, "subnets": subnets}
            params |= {"nodeRole": self.fake.gate.role_arn("operator"), "instanceTypes": [self.fake.size]}
            params["scalingConfig"] = {"minSize": 2, "desiredSize": 2, "maxSize": 2}
            _finish(self.fake.gaps.add_group(params))

    def set_host_names(self, *, on: bool) -> None:
        self.fake.moto.do("ec2", "ModifyVpcAttribute", VpcId=self.their_network, EnableDnsHostnames={"Value": on})

    def add_private_subnets(self) -> list[str]:
        """Two in their network, behind a NAT gateway."""

        def ec2(action: str, **params: Any) -> Json:
            return self.fake.moto.do("ec2", action, **params)

        vpc, made = self.their_network, []
        [public] = ec2("DescribeSubnets", Filters=[{"Name": "cidr-block", "Values": ["10.9.1.0/24"]}])["Subnets"]
        address = ec2("AllocateAddress", Domain="vpc")["AllocationId"]
        nat = ec2("CreateNatGateway", SubnetId=public["SubnetId"], AllocationId=address)["NatGateway"]["NatGatewayId"]
        table = ec2("CreateRouteTable", VpcId=vpc)["RouteTable"]["RouteTableId"]
        ec2("CreateRoute", RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", NatGatewayId=nat)
        for number, zone in enumerate("ab", 10):
            placed = {"CidrBlock": f"10.9.{number}.0/24", "AvailabilityZone": self.fake.region + zone}
            made.append(ec2("CreateSubnet", VpcId=vpc, **placed)["Subnet"]["SubnetId"])
            ec2("AssociateRouteTable", RouteTableId=table, SubnetId=made[-1])
        return made

    def act_as_controllers(self, cluster: str) -> str:
        """Leaves a Service's balancer, a dead node's network interface and a claim's volume, whose id it returns."""
        do, network = self.fake.moto.do, self.fake.gaps.clusters[cluster].fields["resourcesVpcConfig"]
        owned, subnet = [{"Key": f"kubernetes.io/cluster/{cluster}", "Value": "owned"}], network["subnetIds"][0]

        def make(action: str, kind: str, tags: list[Json], **params: Any) -> Json:
            return do("ec2", action, TagSpecifications=[{"ResourceType": kind, "Tags": tags}], **params)

        with self.fake.lock:
            named = {"GroupName": "k8s-elb-a1", "Description": "For a Service", "VpcId": network["vpcId"]}
            group = make("CreateSecurityGroup", "security-group", owned, **named)["GroupId"]
            rules = [{"IpProtocol": "-1", "UserIdGroupPairs": [{"GroupId": group}]}]
            do("ec2", "AuthorizeSecurityGroupIngress", GroupId=network["clusterSecurityGroupId"], IpPermissions=rules)
            listeners = [{"Protocol": "TCP", "LoadBalancerPort": 80, "InstancePort": 30080}]
            placed = {"Subnets": [subnet], "SecurityGroups": [group], "Tags": owned}
            do("elb", "CreateLoadBalancer", LoadBalancerName="a1", Listeners=listeners, **placed)
            of_cni = [{"Key": "cluster.k8s.amazonaws.com/name", "Value": cluster}]
            make("CreateNetworkInterface", "network-interface", of_cni, SubnetId=subnet, Description="aws-K8S-i-1")
            return make("CreateVolume", "volume", owned, AvailabilityZone=f"{self.fake.region}a", Size=8)["VolumeId"]


@contextlib.contextmanager
def world(tmp_path: Path) -> Iterator[World]:
    """It has room for one cluster of Slipway's at a time."""
    (folder := tmp_path / "cloud").mkdir()
    with contextlib.closing(Machines()) as machines, Eks(machines, folder).running() as fake:
        around = World(fake, fake.add_strangers())
        around.set_host_names(on=True)
        fake.add_plane()
        yield around
