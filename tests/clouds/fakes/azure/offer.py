"""Regions, sizes, images and prices."""

import re
from typing import Any

from clouds.fake import RefusedError, Response
from clouds.fakes.azure.store import REGION, SCOPE, Resource, refused

SIZE, OTHER_SIZE, HOURLY = "Standard_B2s", "Standard_D4s_v5", 0.048
UNZONED_REGION = "westcentralus"

LOCATIONS = [
    {"id": f"{SCOPE}/locations/{name}", "name": name, "displayName": title, "metadata": {"regionType": kind}}
    for name, title, kind in [
        (REGION, "West Europe", "Physical"),
        ("europe", "Europe", "Logical"),
        (UNZONED_REGION, "West Central US", "Physical"),
    ]
]


def _sku(name: str, cores: int, gib: float, barred: Resource | None = None, **more: str) -> Resource:
    capabilities = {"vCPUs": cores, "MemoryGB": gib, "HyperVGenerations": "V1,V2", "CpuArchitectureType": "x64", **more}
    restriction = {"values": [REGION], "reasonCode": "NotAvailableForSubscription"}
    kind = {"type": "Zone" if barred else "Location", "restrictionInfo": {"locations": [REGION], **(barred or {})}}
    return {
        "resourceType": "virtualMachines",
        "name": name,
        "locations": [REGION],
        "locationInfo": [{"location": REGION, "zones": ["3", "1", "2"], "zoneDetails": []}],
        "capabilities": [{"name": key, "value": str(value)} for key, value in capabilities.items()],
        "restrictions": [] if barred is None else [restriction | kind],
    }


SKUS = [
    {"resourceType": "availabilitySets", "name": "Aligned", "locations": [REGION], "restrictions": []},
    _sku(OTHER_SIZE, 4, 16),
    _sku(SIZE, 2, 4),
    _sku("Standard_D2ps_v5", 2, 8, HyperVGenerations="V2", CpuArchitectureType="Arm64"),
    _sku("Standard_E8-4s_v5", 8, 64, {"zones": ["1"]}, vCPUsAvailable="4"),
    _sku("Standard_F4s_v2", 4, 8, {"zones": ["1", "2", "3"]}),
    _sku("Standard_M128s", 128, 2048, {}),
    _sku("Standard_A2_v2", 2, 4, HyperVGenerations="V1"),
    _sku("Standard_DC2as_v5", 2, 8, HyperVGenerations="V2", ConfidentialComputingType="SNP"),
    _sku(SIZE, 2, 4) | {"locations": [UNZONED_REGION], "locationInfo": [{"location": "WestCentralUS", "zones": []}]},
]

# By publisher, offer and SKU. The versions are in the order of text, as Azure lists them.
IMAGES = {
    ("Canonical", "ubuntu-24_04-lts", "server"): ["24.04.202404230", "24.04.202608060"],
    ("Canonical", "ubuntu-24_04-lts", "server-arm64"): ["24.04.202404230", "24.04.202608060"],
    ("Canonical", "0001-com-ubuntu-server-jammy", "22_04-lts-gen2"): ["22.04.202607110"],
    ("Debian", "debian-12", "12-gen2"): ["0.20260801.1000", "0.20260801.999"],
    ("resf", "rockylinux-x86_64", "9-base"): ["9.6.20250531"],
}


def skus(odata: str | None) -> list[Resource]:
    if odata is None:
        return SKUS
    if not (match := re.fullmatch(r"location eq '([^']*)'", odata)):
        raise refused(400, "InvalidParameter", "Only a filter on the location is supported.")
    return [sku for sku in SKUS if match[1] in sku["locations"]]


def versions(path: str, region: str, *key: str) -> list[Resource]:
    if key not in IMAGES:
        raise refused(404, "NotFound", "Artifact: VMImage was not found.")
    return [{"id": f"{path}/{name}", "name": name, "location": region} for name in IMAGES[key]]


def image(path: str, region: str, publisher: str, offer: str, sku: str, version: str) -> Resource:
    if version not in IMAGES.get((publisher, offer, sku), ()):
        raise refused(404, "NotFound", "Artifact: VMImage was not found.")
    properties = {"hyperVGeneration": "V2", "architecture": "Arm64" if "arm64" in sku else "x64"}
    plan = {"plan": {"publisher": publisher, "product": offer, "name": sku}} if publisher == "resf" else {}
    return {"id": path, "name": version, "location": region, "properties": properties | plan}


def check_machine(size: str, zones: list[str], reference: Resource) -> None:
    if not (sku := next((sku for sku in SKUS if sku["name"] == size), None)):
        raise refused(400, "InvalidParameter", f"{size} is no size.")
    barred = [restriction["restrictionInfo"] for restriction in sku["restrictions"]]
    if any("zones" not in places or set(zones) & set(places["zones"]) for places in barred):
        raise refused(409, "SkuNotAvailable", f"{size} is not available there for this subscription.")
    if not set(zones) <= {"1", "2", "3"}:
        raise refused(400, "InvalidAvailabilityZone", f"{zones} is no zone.")
    chosen = image("", REGION, *(reference[key] for key in ("publisher", "offer", "sku", "version")))["properties"]
    if {"name": "CpuArchitectureType", "value": chosen["architecture"]} not in sku["capabilities"]:
        raise refused(400, "BadRequest", f"{size} cannot boot an image for {chosen['architecture']}.")


def _meter(service: str, product: str, name: str, price: float, **more: Any) -> Resource:
    return {
        "currencyCode": "USD",
        "tierMinimumUnits": 0.0,
        "retailPrice": price,
        "unitPrice": price,
        "armRegionName": REGION,
        "effectiveStartDate": "2025-10-01T00:00:00Z",
        "serviceName": service,
        "productName": product,
        "meterName": name,
        "armSkuName": "",
        "unitOfMeasure": "1 Hour",
        "type": "Consumption",
    } | more


def _machine(product: str, name: str, price: float, **more: Any) -> Resource:
    return _meter("Virtual Machines", product, name, price, **{"armSkuName": SIZE, **more})


DISK_TIERS = {"E4": 32, "E6": 64, "E10": 128, "E15": 256, "E20": 512, "E30": 1024, "E40": 2048, "E50": 4096}
METERS = [
    _machine("Virtual Machines BS Series Windows", "B2s", 0.056),
    _machine("Virtual Machines BS Series", "B2s Spot", 0.009),
    _machine("Virtual Machines BS Series", "B2s Low Priority", 0.01),
    _machine("Virtual Machines BS Series", "B2s", 245, type="Reservation"),
    _machine("Virtual Machines BS Series", "B2s", 0.052, effectiveStartDate="2020-01-01T00:00:00Z"),
    _machine("BS Series Cloud Services", "B2s", 0.061),
    _machine("Virtual Machines BS Series", "B2s", HOURLY),
    _machine("Virtual Machines BS Series", "B2s", 0.05, armRegionName=UNZONED_REGION),
    _machine("Virtual Machines Dsv5 Series", "D4s v5", 0.23, armSkuName=OTHER_SIZE),
    *(
        _meter("Storage", "Standard SSD Managed Disks", f"{tier} LRS Disk", 0.075 * gib, unitOfMeasure="1/Month")
        for tier, gib in DISK_TIERS.items()
    ),
    _meter("Storage", "Standard SSD Managed Disks", "E6 LRS Disk Mount", 0.51, unitOfMeasure="1/Month"),
    _meter("Virtual Network", "IP Addresses", "Standard IPv4 Static Public IP", 0.005),
    _meter("Load Balancer", "Load Balancer", "Standard Included LB Rules and Outbound Rules", 0.025)
    | {"armRegionName": "Global"},
]
FILTERS = {"priceType": "type"} | {
    name: name for name in ("armRegionName", "armSkuName", "serviceName", "productName", "meterName")
}


def meters(odata: str) -> list[Resource]:
    """The filter is comparisons joined by `and`, or by `or` within brackets."""
    chosen = METERS
    for clause in re.findall(r"(?:^| and )((?:'[^']*'|(?! and ).)+)", odata):
        choices = [re.fullmatch(r"(\w+) eq '((?:[^']|'')*)'", each) for each in clause.strip("()").split(" or ")]
        if not all(choice and choice[1] in FILTERS for choice in choices):
            raise RefusedError(Response(400, {"Error": {"Code": "BadRequest", "Message": "Invalid OData parameters"}}))
        chosen = [meter for meter in chosen if any(meter[FILTERS[choice[1]]] == choice[2] for choice in choices)]
    return chosen
