"""What the fake DigitalOcean sells."""

from typing import Any

Json = dict[str, Any]
NOW = "2026-01-01T00:00:00Z"
OPEN = ["ams3", "fra1", "nyc3"]


def _size(slug: str, cores: int, monthly: float, regions: list[str] = OPEN, **more: object) -> Json:
    shape = {"vcpus": cores, "memory": 2048 * cores, "disk": 40 * cores, "transfer": 4.0, "description": "Basic"}
    prices = {"price_monthly": monthly, "price_hourly": round(monthly / 672, 5)}
    return {"slug": slug, **shape, **prices, "regions": regions, "available": True, **more}


def _image(number: int, slug: str | None, distribution: str, name: str, status: str = "available") -> Json:
    origin = {"type": "base", "public": True, "regions": OPEN} if slug else {"type": "snapshot", "regions": ["fra1"]}
    named = {"id": number, "slug": slug, "distribution": distribution, "name": name}
    return {**named, **origin, "status": status, "created_at": NOW, "min_disk_size": 7}


SIZES = [
    _size("s-2vcpu-4gb", 2, 24.0),
    _size("s-2vcpu-4gb-amd", 2, 28.0, ["nyc3"]),
    _size("s-4vcpu-8gb", 4, 48.0),
    _size("s-8vcpu-16gb", 8, 96.0, available=False),
    _size("gpu-4000adax1-20gb", 8, 565.0, gpu_info={"count": 1, "model": "nvidia_rtx4000_ada"}),
]
REGIONS = [
    {"slug": slug, "name": name, "available": slug in OPEN, "features": ["metadata"]}
    | {"sizes": [size["slug"] for size in SIZES if slug in size["regions"]]}
    for slug, name in {
        "ams2": "Amsterdam 2",
        "ams3": "Amsterdam 3",
        "fra1": "Frankfurt 1",
        "nyc3": "New York 3",
    }.items()
]
IMAGES = [
    _image(101, "ubuntu-20-04-x64", "Ubuntu", "20.04 (LTS) x64"),
    _image(102, "ubuntu-22-04-x64", "Ubuntu", "22.04 (LTS) x64"),
    _image(103, "ubuntu-24-04-x64", "Ubuntu", "24.04 (LTS) x64", "retired"),
    _image(104, "rockylinux-9-x64", "Rocky Linux", "9 x64"),
    _image(105, "debian-12-x64", "Debian", "12 x64"),
    _image(106, "ubuntu-24-04-x64", "Ubuntu", "24.04 (LTS) x64"),
    _image(107, None, "Debian", "our own"),
]
ACCOUNT = {
    "uuid": "00000000-0000-4000-8000-000000000001",
    "email": "ops@example.com",
    "email_verified": True,
    "status": "active",
    "status_message": "",
    "droplet_limit": 50,
    "floating_ip_limit": 3,
    "team": {"uuid": "00000000-0000-4000-8000-000000000002", "name": "Shop"},
}
