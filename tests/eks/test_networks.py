"""A cluster in a VPC of the user's."""

import pytest

pytestmark = pytest.mark.slow


def test_nodes_in_private_subnets_get_no_public_address(owner):
    subnets = owner.world.add_private_subnets()
    owner.at_first = owner.fake.resources()
    pool = {"network": owner.world.their_network, "subnets": subnets}
    priced = [item["what"] for item in owner.slipway.json("plan", owner.profile(pool))["estimate"]["items"]]
    assert "EKS control plane" in priced
    assert "public IPv4 address" not in priced

    owner.apply(pool)
    group = owner.groups()["workers"]
    assert group["subnets"] == owner.cluster.fields["resourcesVpcConfig"]["subnetIds"] == subnets
    [interface] = owner.eks.template(group["launchTemplate"]["id"])["NetworkInterfaces"]
    assert interface["AssociatePublicIpAddress"] is False
    owner.delete()


def test_a_network_that_nodes_could_not_work_in_is_refused(owner):
    network, private = owner.world.their_network, owner.world.add_private_subnets()
    listed = owner.fake.moto.do("ec2", "DescribeSubnets", Filters=[{"Name": "vpc-id", "Values": [network]}])["Subnets"]
    by_range = {each["CidrBlock"]: each["SubnetId"] for each in listed}
    without_route, public = by_range["10.9.0.0/24"], by_range["10.9.1.0/24"]

    def cause(**keys):
        return owner.refused("apply", owner.profile({"network": network, **keys}), status=2)["cause"]

    assert "some private" in cause(subnets=[public, private[1]])
    assert without_route in cause(subnets=[without_route, private[1]])
    owner.world.set_host_names(on=False)
    assert "enableDnsHostnames" in cause()
