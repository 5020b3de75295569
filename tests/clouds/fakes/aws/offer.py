"""What the account is offered: sizes, images and the price list, each with look-alikes that must not be picked."""

import json
from typing import Any

Json = dict[str, Any]

HOURLY = {"t3.medium": 0.0456, "t3.large": 0.0912, "t4g.medium": 0.0368, "m5.xlarge": 0.214}
SIZES = [*HOURLY, "c5.large", "mac1.metal"]

CANONICAL, DEBIAN, ROCKY, IMPOSTOR = "099720109477", "136693071363", "792107900819", "999999999999"
NOBLE = "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04"
IMAGES = [
    {
        "ami_id": f"ami-{number:017x}",
        "owner_id": owner,
        "name": name,
        "architecture": "arm64" if "arm64" in name else "x86_64",
        "creation_date": f"{day}T00:00:00.000Z",
        "public": True,
        "virtualization_type": "hvm",
        "root_device_type": "ebs",
        "root_device_name": "/dev/xvda" if owner == DEBIAN else "/dev/sda1",
    }
    for number, (owner, name, day) in enumerate(
        [
            (CANONICAL, f"{NOBLE}-amd64-server-20250115", "2025-01-15"),
            (CANONICAL, f"{NOBLE}-amd64-server-20260801", "2026-08-01"),
            (CANONICAL, f"{NOBLE}-amd64-server-20260301", "2026-03-01"),
            (CANONICAL, f"{NOBLE}-arm64-server-20260801", "2026-08-01"),
            (IMPOSTOR, f"{NOBLE}-amd64-server-20260901", "2026-09-01"),
            (CANONICAL, "ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-amd64-server-20260801", "2026-08-01"),
            (DEBIAN, "debian-12-amd64-20260801-2555", "2026-08-01"),
            (DEBIAN, "debian-12-backports-amd64-20260802-2556", "2026-08-02"),
            (DEBIAN, "debian-13-amd64-20260801-2555", "2026-08-01"),
            (DEBIAN, "debian-13-amd64-daily-20260803-2557", "2026-08-03"),
            (ROCKY, "Rocky-9-EC2-Base-9.7-20251123.2.x86_64", "2025-11-23"),
        ],
        start=1,
    )
]

LINUX = {
    "operatingSystem": "Linux",
    "operation": "RunInstances",
    "tenancy": "Shared",
    "preInstalledSw": "NA",
    "capacitystatus": "Used",
}
NOT_PLAIN_LINUX = [
    {"operatingSystem": "Windows", "operation": "RunInstances:0002"},
    {"preInstalledSw": "SQL Web", "operation": "RunInstances:0200"},
    {"regionCode": "us-east-1"},
]


def _product(service: str, family: str, usage: str, unit: str, price: float, **attributes: str) -> Json:
    attributes = {"servicecode": service, "regionCode": "eu-west-1", "usagetype": f"EU-{usage}", **attributes}
    dimension = {"unit": unit, "beginRange": "0", "endRange": "Inf", "pricePerUnit": {"USD": f"{price:.10f}"}}
    reserved = {**dimension, "pricePerUnit": {"USD": f"{price / 2:.10f}"}}
    return {
        "serviceCode": service,
        "product": {"sku": "SKU", "productFamily": family, "attributes": attributes},
        "terms": {
            "OnDemand": {"SKU.A": {"priceDimensions": {"SKU.A.1": dimension}}},
            "Reserved": {"SKU.B": {"priceDimensions": {"SKU.B.1": reserved}}},
        },
    }


def _machine(size: str, price: float, **other: str) -> Json:
    attributes = {**LINUX, "instanceType": size, **other}
    return _product("AmazonEC2", "Compute Instance", f"BoxUsage:{size}", "Hrs", price, **attributes)


PRODUCTS = [
    *(_machine(size, price * 2, **other) for size, price in HOURLY.items() for other in NOT_PLAIN_LINUX),
    *(_machine(size, price) for size, price in HOURLY.items()),
    _product("AmazonEC2", "Storage", "EBS:VolumeUsage.gp3", "GB-Mo", 0.088, volumeApiName="gp3"),
    _product("AmazonEC2", "System Operation", "EBS:VolumeP-IOPS.gp3", "IOPS-Mo", 0.0055, volumeApiName="gp3"),
    _product("AmazonVPC", "", "PublicIPv4:IdleAddress", "Hrs", 0.006, group="VPCPublicIPv4Address"),
    _product("AmazonVPC", "", "PublicIPv4:InUseAddress", "Hrs", 0.005, group="VPCPublicIPv4Address"),
    _product("AWSELB", "Load Balancer-Network", "LCUUsage", "LCU-Hrs", 0.006),
    _product("AWSELB", "Load Balancer-Network", "Outposts-LoadBalancerUsage", "Hrs", 0),
    _product("AWSELB", "Load Balancer-Network", "LoadBalancerUsage", "Hrs", 0.0252),
    _product("AWSELB", "Load Balancer", "LoadBalancerUsage", "Hrs", 0.028),
    _product("AmazonEKS", "Compute", "AmazonEKS-Hours:extendedSupport", "Hours", 0.5, operation="ExtendedSupport"),
    _product("AmazonEKS", "Compute", "AmazonEKS-Hours:perCluster", "Hours", 0.1, operation="CreateOperation"),
]


def products(params: Json) -> Json:
    def matches(product: Json) -> bool:
        fields = {"productFamily": product["productFamily"], **product["attributes"]}
        return all(fields.get(term["Field"]) == term["Value"] for term in params.get("Filters", []))

    listed = (each for each in PRODUCTS if each["serviceCode"] == params["ServiceCode"] and matches(each["product"]))
    return {"FormatVersion": "aws_v1", "PriceList": [json.dumps(each) for each in listed]}
