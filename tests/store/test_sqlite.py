"""The SQLite store's file: other people's, damaged, newer, old, locked and crowded."""

import contextlib
import fcntl
import sqlite3
import time

import pytest
from product import idmint, lines
from store_client import UNAVAILABLE, Client, StoreError, create_pool


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("IDMINT_STORE", str(tmp_path / "pools.db"))
    return tmp_path / "pools.db"


def connect(path):
    return contextlib.closing(sqlite3.connect(path, isolation_level=None))


def assert_refused_and_left_alone(path, cause, commands=("draw", "status")):
    before = path.read_bytes()
    for command in commands:
        arguments = ["--min", 1, "--max", 5] if command == "create" else []
        failed = idmint("pool", command, "p", *arguments, status=1)
        assert cause in failed.stderr and str(path) in failed.stderr
    assert path.read_bytes() == before


@pytest.mark.parametrize("contents", [b"\n", b"1\n2\n", b"number,name\n" * 1000], ids=len)
def test_a_file_of_another_kind(path, contents):
    path.write_bytes(contents)
    assert_refused_and_left_alone(path, "not an SQLite database", ("create", "draw"))


def test_a_file_that_was_cut_short(path):
    create_pool(path)
    path.write_bytes(path.read_bytes()[:6000])
    assert_refused_and_left_alone(path, "is damaged", ("create", "draw"))


@pytest.mark.parametrize(
    "change, cause",
    [
        ("UPDATE idmint_format SET version = 3", "has format 3"),
        ("UPDATE idmint_format SET version = -1", "is damaged"),
        ("DROP TABLE idmint_format", "is damaged"),
        ("UPDATE idmint_heads SET head = substr(head, 1, 200)", "is damaged"),
        ("UPDATE idmint_heads SET head = x''", "is damaged"),
        ("UPDATE idmint_heads SET head = 7", "not as idmint wrote it"),
        ("DELETE FROM idmint_pages", "is damaged"),
        ("DROP TABLE idmint_pages", "not as idmint wrote it"),
    ],
)
def test_tables_that_were_changed(path, change, cause):
    create_pool(path)
    with connect(path) as database:
        database.execute(change)
    assert_refused_and_left_alone(path, cause)


@pytest.mark.parametrize("journal_mode", ["delete", "wal"])
def test_a_users_own_database_keeps_its_settings(path, journal_mode):
    settings = {"journal_mode": journal_mode, "user_version": 7, "application_id": 99}
    with connect(path) as database:
        for name, value in settings.items():
            database.execute(f"PRAGMA {name} = {value}")
        database.execute("CREATE TABLE customer AS SELECT 5 AS number")
        create_pool(path, size=3)
        assert sorted(lines("pool", "draw", "p", "-n", 3)) == ["1", "2", "3"]
    with connect(path) as database:
        for name, value in settings.items():
            assert database.execute(f"PRAGMA {name}").fetchall() == [(value,)]
        others = "SELECT name FROM sqlite_master WHERE tbl_name NOT LIKE 'idmint_%'"
        assert database.execute(others).fetchall() == [("customer",)]


def test_a_locked_file_is_waited_for_until_the_time_limit(path):
    create_pool(path)
    with Client(path, 200) as hasty, Client(path) as patient, connect(path) as database:
        database.execute("BEGIN IMMEDIATE")
        patient.send("reserve 1")
        began = time.monotonic()
        with pytest.raises(StoreError, match="busy") as failure:
            hasty.ask("reserve 1")
        assert failure.value.status == UNAVAILABLE and time.monotonic() - began >= 0.2
        database.execute("ROLLBACK")
        assert patient.answer() == 0
        assert hasty.ask("reserve 1") == 1


def test_the_command_takes_a_time_limit(path):
    create_pool(path)
    with connect(path) as database:
        database.execute("BEGIN IMMEDIATE")
        assert "time limit" in idmint("pool", "draw", "p", "--time-limit", "50ms", status=1).stderr
    assert "units" in idmint("pool", "draw", "p", "--time-limit", 5, status=2).stderr


def test_a_removed_file_is_not_drawn_from(path):
    create_pool(path)
    with Client(path) as client:
        assert client.ask("reserve 1") == 0
        path.unlink()
        with pytest.raises(StoreError, match="no pool 'p'"):
            client.ask("reserve 1")
        create_pool(path)
        with pytest.raises(StoreError, match="another has taken its name"):
            client.ask("reserve 1")


def test_a_crowd_queues_at_a_lock_file(path):
    create_pool(path)
    path.chmod(0o660)
    queue = path.with_name("pools.db-idmint")
    assert lines("pool", "draw", "p") and not queue.exists()
    with connect(path) as database:
        database.execute("BEGIN IMMEDIATE")
        idmint("pool", "draw", "p", "--time-limit", "50ms", status=1)
    assert queue.stat().st_mode & 0o777 == 0o660

    # The next in line was stopped, and then the holder of the turn. Neither blocks the store.
    for place in (0, 1):
        with queue.open("r+") as file:
            fcntl.lockf(file, fcntl.LOCK_EX, 1, place)
            assert lines("pool", "draw", "p", "--time-limit", "200ms")


def test_writers_that_never_rest_let_another_in(path):
    create_pool(path, size=10**12)
    with contextlib.ExitStack() as stack:
        greedy = [stack.enter_context(Client(path)) for _ in range(3)]
        latecomer = stack.enter_context(Client(path))
        for client in greedy:
            client.send("hog")
        turns = set()
        for reserved in range(10**6):
            turns.add(latecomer.ask("reserve 1") - reserved)
            if len(turns) == 5:
                break
        assert all(client.process.poll() is None for client in greedy)
        for client in greedy:
            client.process.kill()
    assert len(turns) == 5
