"""The database from outside: what the journal holds, and its write lock."""

import contextlib
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Step:
    operation: int
    key: str
    state: str
    expected_ms: int


def _reader(data: Path) -> contextlib.AbstractContextManager[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(f"{(data / 'slipway.db').as_uri()}?mode=ro", uri=True))


def steps_after(operation: int, data: Path) -> list[Step]:
    """Those of all later operations, in order."""
    query = "SELECT operation, key, state, expected_ms FROM steps WHERE operation > ? ORDER BY operation, position"
    with _reader(data) as database:
        return [Step(*row) for row in database.execute(query, [operation])]


def latest_operation(data: Path) -> int:
    with _reader(data) as database:
        return int(database.execute("SELECT coalesce(max(id), 0) FROM operations").fetchone()[0])


def has_cluster(data: Path) -> bool:
    with _reader(data) as database:
        return bool(database.execute("SELECT count(*) FROM clusters").fetchone()[0])


class WriteLock:
    """While it is held, steps go on having effects, and nothing about them can be recorded."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @property
    def is_held(self) -> bool:
        return self._database.in_transaction

    def hold(self, wanted: bool) -> None:
        """Does not wait for a write that is under way, so call it again."""
        if wanted and not self.is_held:
            with contextlib.suppress(sqlite3.OperationalError):
                self._database.execute("BEGIN IMMEDIATE")
        elif not wanted:
            self._database.rollback()


@contextlib.contextmanager
def write_lock(data: Path) -> Iterator[WriteLock]:
    # The last writer to close tidies up after a crash, which is Slipway's job. So a reader outlasts it.
    with _reader(data) as last, contextlib.closing(sqlite3.connect(data / "slipway.db", timeout=0)) as database:
        last.execute("SELECT count(*) FROM clusters").fetchall()
        yield WriteLock(database)
