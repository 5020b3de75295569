"""What others make in the account: strangers, and a cluster's own controllers."""

from clouds.fakes.aws.gaps import Gaps, tags
from clouds.fakes.aws.offer import IMAGES
from clouds.fakes.aws.server import Moto
from clouds.fakes.aws.wire import Json

KEY = b"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILM+rvN+ot98qgEN796jTiQfZfG1KaT0PtFDJ/XFSqti theirs"


def _listed(pairs: dict[str, str]) -> list[Json]:
    return [{"Key": key, "Value": value} for key, value in pairs.items()]


def _tagged(kind: str, pairs: dict[str, str]) -> Json:
    return {"TagSpecifications": [{"ResourceType": kind, "Tags": _listed(pairs)}]}


def add_strangers(moto: Moto) -> str:
    """Another installer's cluster, in a VPC with a private subnet before its two public ones."""

    def ec2(action: str, **params: object) -> Json:
        return moto.do("ec2", action, **params)

    vpc = ec2("CreateVpc", CidrBlock="10.9.0.0/16", **_tagged("vpc", {"Name": "R & D"}))["Vpc"]["VpcId"]
    gateway = ec2("CreateInternetGateway")["InternetGateway"]["InternetGatewayId"]
    table = ec2("CreateRouteTable", VpcId=vpc)["RouteTable"]["RouteTableId"]
    ec2("AttachInternetGateway", InternetGatewayId=gateway, VpcId=vpc)
    ec2("CreateRoute", RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", GatewayId=gateway)
    made = [
        ec2("CreateSubnet", VpcId=vpc, CidrBlock=f"10.9.{number}.0/24", AvailabilityZone=moto.region + zone)
        for number, zone in enumerate("aab")
    ]
    public = [each["Subnet"]["SubnetId"] for each in made[1:]]
    for subnet in public:
        ec2("AssociateRouteTable", RouteTableId=table, SubnetId=subnet)
    ec2("ImportKeyPair", KeyName="theirs", PublicKeyMaterial=KEY)
    launch = {"ImageId": IMAGES[0]["ami_id"], "InstanceType": "t3.large", "MinCount": 1, "MaxCount": 1}
    [instance] = ec2("RunInstances", **launch, SubnetId=public[0], **_tagged("instance", {"Name": "theirs"}))[
        "Instances"
    ]
    _serve(moto, "theirs", instance)
    return vpc


def act_as_controller(gaps: Gaps, cluster_id: str) -> None:
    instance = next(each for each in gaps.instances() if tags(each).get("slipway-cluster") == cluster_id)
    group = _serve(gaps.moto, cluster_id, instance)
    # cloud-provider-aws opens the one group of an instance that has the cluster's tag.
    own = gaps.moto.do("ec2", "DescribeSecurityGroups", GroupIds=[g["GroupId"] for g in instance["SecurityGroups"]])
    marked = [each for each in own["SecurityGroups"] if f"kubernetes.io/cluster/{cluster_id}" in tags(each)]
    assert len(marked) == (f"kubernetes.io/cluster/{cluster_id}" in tags(instance))
    for each in marked:
        rule = {"IpProtocol": "-1", "UserIdGroupPairs": [{"GroupId": group}]}
        gaps.moto.do("ec2", "AuthorizeSecurityGroupIngress", GroupId=each["GroupId"], IpPermissions=[rule])


def _serve(moto: Moto, cluster: str, instance: Json) -> str:
    """Both kinds of balancer, and an attached volume. Returns the classic balancer's security group."""
    owned, name = {f"kubernetes.io/cluster/{cluster}": "owned"}, f"a{cluster.replace('-', '')[:20]}"
    vpc, marks = instance["VpcId"], _listed({**owned, "kubernetes.io/service-name": "default/web"})
    group = {"GroupName": f"k8s-elb-{name}", "Description": "For a Service", **_tagged("security-group", owned)}
    group_id = moto.do("ec2", "CreateSecurityGroup", VpcId=vpc, **group)["GroupId"]
    placed = {"Subnets": [instance["SubnetId"]], "Tags": marks}
    listeners = [{"Protocol": "TCP", "LoadBalancerPort": 80, "InstancePort": 30080}]
    moto.do(
        "elb", "CreateLoadBalancer", LoadBalancerName=name, Listeners=listeners, SecurityGroups=[group_id], **placed
    )

    [balancer] = moto.do("elbv2", "CreateLoadBalancer", Name=f"{name}2", Type="network", **placed)["LoadBalancers"]
    targets = moto.do("elbv2", "CreateTargetGroup", Name=f"k8s-{name}", Protocol="TCP", Port=80, VpcId=vpc, Tags=marks)
    forward = [{"Type": "forward", "TargetGroupArn": targets["TargetGroups"][0]["TargetGroupArn"]}]
    arn = balancer["LoadBalancerArn"]
    moto.do("elbv2", "CreateListener", LoadBalancerArn=arn, Protocol="TCP", Port=80, DefaultActions=forward)

    claim = _tagged("volume", {**owned, "Name": f"{cluster}-dynamic-pvc-1", "ebs.csi.aws.com/cluster": "true"})
    volume = moto.do("ec2", "CreateVolume", AvailabilityZone=instance["Placement"]["AvailabilityZone"], Size=8, **claim)
    moto.do("ec2", "AttachVolume", VolumeId=volume["VolumeId"], InstanceId=instance["InstanceId"], Device="/dev/xvdba")
    return group_id
