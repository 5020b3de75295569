"""The connections, sizes and images of a server that has been initialised."""

from clouds.fakes.tumblebug.answers import Record

SEOUL = "ap-northeast-2"
NCP_KVM_IMAGE, NCP_XEN_IMAGE = "104630229", "16187005"


def _connection(provider: str, region: str, zones: list[str], holder: str = "admin", verified: bool = True) -> Record:
    return {
        "configName": f"{provider}-{region}" if holder == "admin" else f"{holder}-{provider}-{region}",
        "providerName": provider,
        "credentialHolder": holder,
        "regionZoneInfo": {"assignedRegion": region, "assignedZone": zones[0]},
        "regionDetail": {"regionId": region, "regionName": region, "description": f"Region {region}", "zones": zones},
        "regionRepresentative": True,
        "verified": verified,
    }


def _spec(provider: str, region: str, name: str, cores: int, cost: float, **more: object) -> Record:
    return {
        "id": f"{provider}+{region}+{name}",
        "cspSpecName": name,
        "providerName": provider,
        "regionName": region,
        "architecture": "x86_64",
        "vCPU": cores,
        "memoryGiB": cores * 2,
        "costPerHour": cost,
        **more,
    }


def _image(provider: str, region: str, name: str, version: str, date: str, **more: object) -> Record:
    return {
        "id": name,
        "cspImageName": name,
        "providerName": provider,
        "regionList": [region],
        "osType": f"Ubuntu {version}",
        "osArchitecture": "x86_64",
        "osDistribution": f"ubuntu/images/ubuntu-{version}-server-{date}",
        "creationDate": f"{date}T00:00:00.000Z",
        "isBasicImage": True,
        "imageStatus": "Available",
        "details": None,
        **more,
    }


def _booting(image: str) -> list[Record]:
    return [{"key": "CorrespondingImageIds", "value": f"23214590,{image}"}]


CONNECTIONS = {
    each["configName"]: each
    for each in (
        _connection("aws", SEOUL, [f"{SEOUL}{letter}" for letter in "abc"]),
        _connection("aws", SEOUL, [f"{SEOUL}{letter}" for letter in "abc"], holder="team_a"),
        _connection("aws", "me-south-1", ["me-south-1a"], verified=False),
        _connection("ncp", "kr", ["KR-1", "KR-2"]),
    )
}
SPECS = [
    _spec("aws", SEOUL, "t3.medium", 2, 0.052),
    _spec("aws", SEOUL, "c5.xlarge", 4, 0.192),
    _spec("aws", SEOUL, "t4g.medium", 2, 0.0416, architecture="arm64"),
    _spec("aws", SEOUL, "mac1.metal", 12, 1.3, architecture="x86_64_mac"),
    _spec("aws", "me-south-1", "t3.medium", 2, 0.05),
    _spec("ncp", "kr", "c2-g3", 2, 0.07, details=_booting(NCP_KVM_IMAGE)),
    _spec("ncp", "kr", "c4-g3", 4, -1, details=_booting(NCP_KVM_IMAGE)),
    _spec("ncp", "kr", "c2-g2-s50", 2, 0.07, details=_booting(NCP_XEN_IMAGE)),
]
IMAGES = [
    _image("aws", SEOUL, "ami-0000000000000001", "24.04", "2025-03-01"),
    _image("aws", SEOUL, "ami-0000000000000002", "24.04", "2026-08-01"),
    _image("aws", SEOUL, "ami-0000000000000003", "24.04", "2026-08-01", osArchitecture="arm64"),
    _image("aws", SEOUL, "ami-0000000000000004", "22.04", "2026-08-02"),
    _image("aws", SEOUL, "ami-0000000000000005", "20.04", "2025-05-01"),
    _image("aws", SEOUL, "ami-0000000000000006", "24.04", "2026-08-15", isBasicImage=False),
    _image("aws", "me-south-1", "ami-0000000000000007", "24.04", "2026-08-16"),
    _image("ncp", "kr", NCP_KVM_IMAGE, "24.04", "2026-01-01"),
    _image("ncp", "kr", NCP_XEN_IMAGE, "24.04", "2026-02-01"),
]


def connections(query: dict[str, str]) -> Record:
    holder, verified = query.get("filterCredentialHolder"), query.get("filterVerified", "true") == "true"
    found = [c for c in CONNECTIONS.values() if holder in (None, c["credentialHolder"]) and c["verified"] >= verified]
    return {"connectionconfig": found or None}


def filter_specs(body: Record) -> Record:
    exact = {key: body[key].lower() for key in ("providerName", "regionName") if body.get(key)}
    found = [s for s in SPECS if exact.items() <= s.items() and body.get("cspSpecName", "").lower() in s["cspSpecName"]]
    return {"spec": found[: body.get("limit") or None]}


def search_images(body: Record) -> Record:
    found = [
        image
        for image in IMAGES
        if body.get("providerName") in (None, image["providerName"])
        and body.get("regionName", "").lower() in "".join(image["regionList"])
        and body.get("osType", "").lower() in image["osType"].lower()
        and image["isBasicImage"] >= body.get("includeBasicImageOnly", False)
    ]
    return {"imageCount": len(found), "imageList": found}
