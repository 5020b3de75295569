"""What the fake Hetzner sells. The prices are made up."""

from typing import Any

Json = dict[str, Any]
NOW = "2026-01-01T00:00:00Z"
ENDED = {"announced": "2025-01-01T00:00:00Z", "unavailable_after": "2025-04-01T00:00:00Z"}
PLACES = [
    ("fsn1", "Falkenstein", "DE", "eu-central"),
    ("nbg1", "Nuremberg", "DE", "eu-central"),
    ("ash", "Ashburn, VA", "US", "us-east"),
]
LOCATIONS = [
    {"id": number, "name": name, "description": city, "city": city, "country": country, "network_zone": zone}
    | {"latitude": 0.0, "longitude": 0.0}
    for number, (name, city, country, zone) in enumerate(PLACES, 1)
]


def _amount(net: float) -> Json:
    return {"net": f"{net:.10f}", "gross": f"{net * 1.19:.10f}"}


def _prices(monthly: float, *, traffic: bool = True) -> list[Json]:
    """America is dearer, and a month's hours come to more than its price."""
    more = {"included_traffic": 20 << 40, "price_per_tb_traffic": _amount(1)} if traffic else {}
    costs = {"ash": monthly * 1.5, "fsn1": monthly, "nbg1": monthly}
    return [
        {"location": name, "price_hourly": _amount(cost / 624), "price_monthly": _amount(cost), **more}
        for name, cost in costs.items()
    ]


def _server_type(number: int, name: str, cores: int, monthly: float, deprecation: Json | None = None) -> Json:
    places = LOCATIONS[:2] if name.startswith("cax") else LOCATIONS
    return {
        "id": number,
        "name": name,
        "description": name.upper(),
        "cores": cores,
        "memory": 2.0 * cores,
        "disk": 20 * cores,
        "architecture": "arm" if name.startswith("cax") else "x86",
        "cpu_type": "shared",
        "storage_type": "local",
        "deprecated": deprecation is not None,
        "prices": _prices(monthly),
        "locations": [{"id": each["id"], "name": each["name"], "deprecation": deprecation} for each in places],
    }


def _image(number: int, name: str | None, architecture: str, created: str, deprecated: str | None = None) -> Json:
    flavour, version = name.split("-") if name else ("unknown", None)
    return {
        "id": number,
        "name": name,
        "description": f"{flavour.title()} {version}" if name else "Our own",
        "type": "system" if name else "snapshot",
        "status": "available",
        "architecture": architecture,
        "os_flavor": flavour,
        "os_version": version,
        "created": f"{created}T00:00:00Z",
        "deprecated": deprecated,
        "disk_size": 5,
        "labels": {},
        "protection": {"delete": False},
        **dict.fromkeys(["bound_to", "created_from", "deleted", "image_size"]),
    }


def _balancer_type(number: int, name: str, monthly: float, deprecated: str | None = None) -> Json:
    limits = {"max_assigned_certificates": 10, "max_connections": 10000, "max_services": 5, "max_targets": 25}
    named = {"id": number, "name": name, "description": name.upper()}
    return {**named, "deprecated": deprecated, "prices": _prices(monthly), **limits}


SERVER_TYPES = [
    _server_type(1, "cx21", 2, 3.0, ENDED),
    _server_type(2, "cax11", 2, 4.0),
    _server_type(3, "cx23", 2, 4.5),
    _server_type(4, "cx33", 4, 7.0),
    _server_type(5, "cx43", 8, 12.0),
]
IMAGES = [
    _image(11, "ubuntu-20.04", "x86", "2020-04-23"),
    _image(12, "ubuntu-22.04", "x86", "2022-04-21"),
    _image(13, "ubuntu-24.04", "x86", "2024-04-01", deprecated=NOW),
    _image(14, "debian-12", "x86", "2023-06-13"),
    _image(15, "ubuntu-24.04", "arm", "2024-04-25"),
    _image(16, "ubuntu-24.04", "x86", "2024-04-25"),
    _image(17, None, "x86", "2025-05-05"),
]
BALANCER_TYPES = [_balancer_type(1, "lb21", 16.0), _balancer_type(2, "lb01", 2.0, NOW), _balancer_type(3, "lb11", 5.5)]
PRICING = {
    "currency": "EUR",
    "vat_rate": "19.00",
    "server_types": [{key: each[key] for key in ("id", "name", "prices")} for each in SERVER_TYPES],
    "load_balancer_types": [{key: each[key] for key in ("id", "name", "prices")} for each in BALANCER_TYPES],
    "primary_ips": [{"type": "ipv4", "prices": _prices(0.5, traffic=False)}],
    "floating_ip": {"price_monthly": _amount(3)},
    "floating_ips": [],
    "image": {"price_per_gb_month": _amount(0.011)},
    "volume": {"price_per_gb_month": _amount(0.044)},
    "server_backup": {"percentage": "20.00"},
}


def datacenter(location: Json) -> Json:
    sold = {"available": [], "available_for_migration": [], "supported": []}
    named = {"id": location["id"], "name": f"{location['name']}-dc1", "description": location["city"]}
    return {**named, "location": location, "server_types": sold}
