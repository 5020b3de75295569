"""The forms of CB-Tumblebug's errors, and its rule for names."""

import re
from typing import Any

from clouds.fake import RefusedError, Response

Record = dict[str, Any]


def refused(status: int, message: str) -> RefusedError:
    return RefusedError(Response(status, {"message": message}))


def relayed(said: str, path: str) -> str:
    """A cloud's error, once CB-Spider and the server have passed it on."""
    return f"{said} (from cb-spider:1024/spider/{path} (500 Internal Server Error))"


def check_name(name: str) -> None:
    if not re.fullmatch(r"(?i)[a-z]([-a-z0-9+]*[a-z0-9])?", name):
        raise refused(500, f"{name}: The name must follow these rules")
