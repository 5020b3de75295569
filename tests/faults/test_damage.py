"""A damaged database is reported by the command line and the window, and neither changes it."""

import contextlib
import sqlite3

import pytest

from support.cluster import problems
from window.desktop import desktop
from window.driver import launch

PAGE = 4096


def cut_short(database):
    database.write_bytes(database.read_bytes()[: 3 * PAGE])


def emptied(database):
    database.write_bytes(b"")


def another_header(database):
    database.write_bytes(b"\xa5" * 100 + database.read_bytes()[100:])


def inner_page(database):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'logs'").fetchone()
    with database.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(b"\xa5" * PAGE)


def bad_log(database):
    database.with_name("slipway.db-wal").write_bytes(b"\xa5" * 3 * PAGE)


@pytest.fixture
def damaged(slipway, damage):
    """Afterwards the files are as the damage left them."""

    def files():
        return [file.read_bytes() for file in sorted(slipway.data.glob("slipway.db*")) if is_data(file)]

    def is_data(file):
        return file.name == "slipway.db" or (file.name.endswith("-wal") and file.stat().st_size)

    slipway.run("settings", "--theme", "dark")
    damage(slipway.data / "slipway.db")
    before = files()
    yield
    assert files() == before


@pytest.mark.usefixtures("damaged")
@pytest.mark.parametrize("damage", [cut_short, emptied, another_header, inner_page, bad_log])
def test_the_command_line(slipway):
    for command in (["list"], ["settings", "--theme", "light"]):
        (problem,) = problems(slipway, *command, status=1)
        assert (problem["code"], problem["subject"]) == ("storage", str(slipway.data / "slipway.db"))
        assert problem["cause"].startswith("The database is damaged")
        assert "backup" in problem["remedy"]


@pytest.mark.slow
@pytest.mark.usefixtures("damaged")
@pytest.mark.parametrize("damage", [emptied, inner_page])
def test_the_window(slipway):
    with (
        desktop(slipway.environment, keyring=False) as added,
        launch(slipway.binaries / "slipway-desktop", slipway.environment | added) as window,
    ):
        window.see("Slipway cannot open its data folder")
        window.see("The database is damaged", "[role=alert]")
