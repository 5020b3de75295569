"""The project's names, Google's form for errors, and its lists."""

import re
from typing import Any

from clouds.fake import RefusedError, Response
from clouds.fakes.gce.discovery import Json

PROJECT = "shop-481516"
REGION = "europe-west4"
AI_ZONE = f"{REGION}-ai1a"
ZONES = {REGION: [f"{REGION}-b", f"{REGION}-a", AI_ZONE], "us-east1": ["us-east1-b"]}
ROOT = "https://www.googleapis.com/compute/v1/"
HOME = f"{ROOT}projects/{PROJECT}/"
PAGE = 2


def refused(code: int, reason: str, message: str) -> RefusedError:
    """Compute Engine gives a `camelCase` reason, and the newer services an `UPPER_CASE` status."""
    detail = {"message": message, "domain": "global", "reason": reason}
    more = {"status": reason} if reason.isupper() else {"errors": [detail]}
    return RefusedError(Response(code, {"error": {"code": code, "message": message, **more}}))


def require(holds: Any, what: str) -> None:
    if not holds:
        raise refused(400, "invalid", f"Invalid value: {what}")


def last(link: str) -> str:
    return link.rsplit("/", 1)[-1]


def page(items: list[Json], query: dict[str, str], key: str = "items") -> Json:
    """An empty list is left out, as Google does."""
    items = [item for item in items if _passes(item, query.get("filter"))]
    start = int(query.get("pageToken", "page-0").removeprefix("page-"))
    end = start + min(PAGE, int(query.get("maxResults", query.get("pageSize", PAGE))))
    more = {"nextPageToken": f"page-{end}"} if end < len(items) else {}
    return ({key: items[start:end]} if items[start:end] else {}) | more


def _passes(item: Json, expression: str | None) -> bool:
    if expression is None:
        return True
    if match := re.fullmatch(r'(name|description) eq "([^"]*)"', expression):
        return bool(re.fullmatch(match[2], item.get(match[1], "")))
    match = re.fullmatch(r'labels\.([\w-]+)(?::\*| = "([^"]*)")', expression)
    assert match, f"the fake does not know the filter {expression}"
    value = item.get("labels", {}).get(match[1])
    return value is not None and match[2] in (None, value)
