"""What the fake sells: regions, machine types, images and SKUs."""

from clouds.fakes.gce.common import HOME, REGION, ROOT, ZONES
from clouds.fakes.gce.discovery import Json

CORE, GIBIBYTE = 0.024, 0.0032


def regions() -> list[Json]:
    return [
        {"name": name, "description": name, "status": "UP", "zones": [f"{HOME}zones/{zone}" for zone in zones]}
        for name, zones in ZONES.items()
    ]


def machine_types(zone: str) -> list[Json]:
    def size(name: str, cores: int, gibibytes: int, **more: object) -> Json:
        return {"name": name, "zone": zone, "guestCpus": cores, "memoryMb": gibibytes * 1024, **more}

    everywhere = [
        size("e2-medium", 2, 4, isSharedCpu=True),
        size("e2-standard-2", 2, 8),
        size("e2-standard-4", 4, 16),
        size("n2-standard-2", 2, 8, architecture="X86_64"),
        size("c3-standard-4-lssd", 4, 16, bundledLocalSsds={"partitionCount": 1}),
    ]
    rare = [
        size("c4a-standard-2", 2, 8, architecture="ARM64"),
        size("g2-standard-4", 4, 16, accelerators=[{"guestAcceleratorType": "nvidia-l4", "guestAcceleratorCount": 1}]),
        size("n1-standard-2-d", 2, 8, deprecated={"state": "OBSOLETE"}),
    ]
    return everywhere + (rare if zone.endswith("-a") else [])


def _image(project: str, family: str, day: str, **more: object) -> Json:
    name, architecture = f"{family}-v{day}", "ARM64" if family.endswith("arm64") else "X86_64"
    link = f"{ROOT}projects/{project}/global/images/{name}"
    return {"name": name, "family": family, "architecture": architecture, "status": "READY", "selfLink": link, **more}


IMAGES = [
    _image("ubuntu-os-cloud", "ubuntu-2404-lts-amd64", "20250101", deprecated={"state": "DEPRECATED"}),
    _image("ubuntu-os-cloud", "ubuntu-2404-lts-amd64", "20261201"),
    _image("ubuntu-os-cloud", "ubuntu-2404-lts-arm64", "20261201"),
    _image("debian-cloud", "debian-12", "20250101", deprecated={"state": "DEPRECATED"}),
    _image("debian-cloud", "debian-12", "20261210"),
    _image(HOME.split("/")[-2], "hardened", "20260601"),
]


def _sku(description: str, unit: str, *prices: float, region: str = REGION, usage: str = "OnDemand") -> Json:
    def money(price: float) -> Json:
        return {"currencyCode": "USD", "units": str(int(price)), "nanos": round(price % 1 * 1e9)}

    tiers = [{"startUsageAmount": 720 * index, "unitPrice": money(price)} for index, price in enumerate(prices)]
    return {
        "description": description,
        "category": {"usageType": usage},
        "serviceRegions": [region],
        "pricingInfo": [{"pricingExpression": {"usageUnit": unit, "tieredRates": tiers}}],
    }


SKUS = {
    "6F81-5844-456A": [
        _sku("Spot Preemptible E2 Instance Core running in Netherlands", "h", 0.007, usage="Preemptible"),
        _sku("E2 Custom Instance Core running in Netherlands", "h", 0.025),
        _sku("E2 Instance Core running in Americas", "h", 0.021, region="us-east1"),
        _sku("E2 Instance Core running in Netherlands", "h", CORE),
        _sku("E2 Instance Ram running in Netherlands", "GiBy.h", GIBIBYTE),
        _sku("C4A Arm Instance Core running in Netherlands", "h", 0.03),
        _sku("C4A Arm Instance Ram running in Netherlands", "GiBy.h", 0.004),
        _sku("C3 Instance Core running in Netherlands", "h", 0.036),
        _sku("C3 Instance Ram running in Netherlands", "GiBy.h", 0.004),
        # Two entries that disagree leave N2's price unknown.
        _sku("N2 Instance Core running in Netherlands", "h", 0.034),
        _sku("N2 Instance Core running in EMEA", "h", 0.035),
        _sku("N2 Instance Ram running in Netherlands", "GiBy.h", 0.0046),
        _sku("Regional Balanced PD Capacity in Netherlands", "GiBy.mo", 0.22),
        _sku("Balanced PD Capacity in Netherlands", "GiBy.mo", 0.11),
        _sku("External IP Charge on a Standard VM", "h", 0, 0.005, region="global"),
    ],
    "E505-1604-58F8": [
        _sku("Cloud Load Balancer Forwarding Rule Minimum Global", "h", 0.025, region="global"),
        _sku("Cloud Load Balancer Forwarding Rule Minimum for Netherlands (europe-west4)", "h", 0.028),
    ],
}
