"""What the maker of a kept data folder and its test agree on. No secret here opens anything real."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

from support.cli import Slipway

HERE = Path(__file__).parent
PASSPHRASE = "known-to-the-tests"
PASSWORD = "a-dummy-password"
TOKEN = "a-dummy-token"


def with_known_passphrase(folder: Path, data: Path | None = None) -> Slipway:
    """On a copy of `data`, or else on a new data folder."""
    slipway = Slipway(folder)
    slipway.passphrase = slipway.environment["SLIPWAY_PASSPHRASE"] = PASSPHRASE
    if data:
        shutil.copytree(data, slipway.data)
        slipway.data.chmod(0o700)  # Git keeps no modes.
    return slipway


def query(data: Path, sql: str, *parameters: object) -> list[tuple[object, ...]]:
    with contextlib.closing(sqlite3.connect(data / "slipway.db", isolation_level=None)) as database:
        return database.execute(sql, parameters).fetchall()


def place_of(data: Path) -> Path:
    """Where a folder of this one's format is kept."""
    [(version,)] = query(data, "PRAGMA user_version")
    return HERE / f"version-{version}"
