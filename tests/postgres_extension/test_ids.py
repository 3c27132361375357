"""The ID functions."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from clocks import false_clock
from postgres_extension import refused
from product import lines
from servers import wait_until

ID = "D657BHF6ZI6EZ3A2"
TIME = datetime(2012, 5, 21, 15, 24, 8, 821278, UTC)


@pytest.mark.parametrize(
    ("column", "layout", "length"),
    [
        ("idmint", "", 16),
        ("idmint(24)", "'24'", 24),
        ("idmint", "'20'", 20),
        ("idmint", "'spoken'", 20),
        ("char(16)", "", 16),
        ("varchar(20)", "'20'", 20),
        ('text COLLATE "C"', "'25'", 25),
    ],
)
def test_default_of_each_kind_of_column(db, column, layout, length):
    db.run("CREATE TABLE t AS SELECT generate_series(1, 1000) AS n")
    before = db.value("SELECT clock_timestamp()")
    db.run(f"ALTER TABLE t ADD id {column} PRIMARY KEY DEFAULT idmint_new({layout})")
    assert db.column("SELECT n FROM t ORDER BY id") == list(range(1, 1001))
    assert db.column("SELECT DISTINCT length(id::text) FROM t") == [length]
    more = f", {layout}" if layout else ""
    made = db.value(f"SELECT min(idmint_time(id{more})) FROM t")
    assert before <= made <= db.value("SELECT clock_timestamp() + '1 s'")
    assert db.value(f"SELECT count(*) FROM t WHERE id >= idmint_floor(%s{more})", before) == 1000
    assert db.value(f"SELECT bool_and(idmint_format(id{more}) ~ '^\\w+(-\\w+)+$') FROM t")


def test_ids_ascend_across_sessions_and_spellings(db):
    sessions = [db.another() for _ in range(3)]
    spellings = ["16", "time=10,host=2,era,random=3"]
    ids = [sessions[n % 3].value("SELECT idmint_new(%s)", spellings[n % 2]) for n in range(300)]
    assert ids == sorted(set(ids))


def test_sessions_share_the_mark_within_one_tick(db):
    """With a tick of a day, the clock cannot be what keeps the order."""
    query = "SELECT idmint_new('time=4,unit=day,random=5') FROM generate_series(1, %s)"
    sessions = [db.another() for _ in range(4)]
    ids = [id for session in sessions * 5 for id in session.column(query, 2)]
    assert ids == sorted(set(ids))
    with ThreadPoolExecutor(4) as threads:
        batches = list(threads.map(lambda session: session.column(query, 5000), sessions))
    assert all(batch == sorted(batch) for batch in batches)
    assert len(set().union(*batches)) == 20000


def test_many_layouts_in_one_statement(db):
    query = """SELECT length(idmint_new('time=11,random=' || (n % 10 + 3)))
               FROM generate_series(0, 99) n"""
    assert db.column(query) == [14 + n % 10 for n in range(100)]


def test_reading_and_bounds(db):
    assert db.value("SELECT idmint_time('d657-bhf6-zi6e-z3a2')") == TIME
    assert db.value("SELECT idmint_format(%s::idmint)", ID) == "D657-BHF6-ZI6E-Z3A2"
    assert db.value("SELECT idmint_floor(%s)", TIME) == "D657BHF6ZI00Z000"
    assert db.value("SELECT idmint_at(%s, %s)", TIME, int("6E3A2", 36)) == ID
    assert db.row("SELECT idmint_time(NULL), idmint_at(NULL, 1)") == (None, None)
    last = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=36**10 - 1)
    assert db.value("SELECT idmint_time('ZZZZZZZZZZZZZZZZ')") == last


@pytest.mark.parametrize("moment", ["1970-01-01 00:00Z", "1999-12-31 23:59:59.25Z", "2090-01-01 Z"])
def test_times_round_trip(db, moment):
    assert db.value("SELECT idmint_time(idmint_at(%s, 0)) = %s", moment, moment)


def test_the_command_line_reads_the_same(db):
    id, made = db.row("SELECT id, idmint_time(id) FROM idmint_new() id")
    parsed = json.loads(lines("parse", "--json", id)[0])
    assert datetime.fromisoformat(parsed["time"]) == made
    name = f"{socket.gethostname()}:{db.server.data}"
    assert parsed["host"] == lines("new", "--hostname", name)[0][10:12]


def test_backfill_keeps_rows_of_one_time_distinct_and_in_order(db):
    query = "SELECT idmint_at(%s, n) FROM generate_series(1, 10000) n"
    ids = db.column(query, TIME)
    assert ids == sorted(set(ids)) == db.another().column(query, TIME)


def test_time_can_be_indexed_and_generated(db):
    db.run("""CREATE TABLE t (id idmint, made timestamptz
                              GENERATED ALWAYS AS (idmint_time(id)) STORED);
              CREATE INDEX ON t (idmint_time(id));
              INSERT INTO t VALUES (%s)""", ID)  # fmt: skip
    assert db.value("SELECT made FROM t") == TIME


@pytest.mark.parametrize(
    ("call", "sqlstate", "cause"),
    [
        ("idmint_new('17')", "22023", "17"),
        ("idmint_new(repeat('x', 5000))", "22023", "at most 1024"),
        ("idmint_new('time=8,host=2,random=3')", "22003", "time"),
        (f"idmint_time('{ID}A')", "22P02", "17"),
        (f"idmint_format('{ID}'::idmint, '20')", "22P02", "20"),
        ("idmint_time('ZZZZZZZZZZ', 'time=10,unit=s')", "22008", "timestamp"),
        ("idmint_floor('1969-12-31 23:59:59.999999Z')", "22003", "epoch"),
        ("idmint_floor('infinity')", "22003", "infinite"),
        ("idmint_at(now(), -1)", "22003", "-1"),
        ("idmint_at(now(), 60466176)", "22003", "60466176"),
    ],
)
def test_errors(db, call, sqlstate, cause):
    for _ in range(2):
        with refused(sqlstate, cause):
            db.run(f"SELECT {call}")
    assert len(db.value("SELECT idmint_new()")) == 16


def test_host_code_is_padded_to_each_layout(db):
    default = db.value("SELECT substr(idmint_new(), 11, 2)")
    db.run("SET idmint.host_code = 'a'")
    query = "SELECT substr(idmint_new(), 11, 2), substr(idmint_new('20'), 12, 4)"
    assert db.row(query) == ("0A", "000A")
    assert len(db.value("SELECT idmint_new('time=11,random=5')")) == 16
    db.run("SET idmint.host_code = 'ABC'")
    with refused("22023", "holds 2 characters"):
        db.run(query)
    with refused("22023", "letters and digits"):
        db.run("SET idmint.host_code = 'A!'")
    db.run("RESET idmint.host_code")
    assert db.row(query)[0] == default


def test_host_code_follows_the_configuration_and_not_ordinary_roles(db):
    query = "SELECT substr(idmint_new('25'), 13, 6)"
    db.run("LOAD 'idmint'")
    db.run("ALTER SYSTEM SET idmint.host_code = 'K7'")
    try:
        db.run("SELECT pg_reload_conf()")
        wait_until(lambda: db.value(query) == "0000K7", "the setting was read")
        ordinary = db.another(db.server.new_role())
        # Until the library is loaded, the server takes this for a setting of the role's own.
        ordinary.run("SET idmint.host_code = 'ZZ'")
        assert ordinary.value(query) == "0000K7"
        with refused("42501"):
            ordinary.run("SET idmint.host_code = 'ZZ'")
    finally:
        db.run("ALTER SYSTEM RESET idmint.host_code")
        db.run("SELECT pg_reload_conf()")


def test_a_clock_that_was_far_ahead_is_reported_and_can_be_reset(db):
    state = "SELECT lead FROM idmint_state('20')"
    assert db.value(state) < timedelta(seconds=10)
    directory = str(db.server.data / "idmint")
    clock = false_clock(FAKETIME="+50d") | {"IDMINT_STATE": directory}
    (ahead,) = lines("new", "--layout", "20", env=clock)
    # The server has a host code of its own, so only the time fields are in order.
    assert db.value("SELECT idmint_new('20')")[:11] >= ahead[:11]

    ordinary = db.another(db.server.new_role())
    assert timedelta(days=49) < ordinary.value(state) < timedelta(days=51)
    with refused("42501"):
        ordinary.run("SELECT idmint_state_reset()")
    assert db.value("SELECT idmint_state_reset()") == 1
    assert ordinary.value("SELECT idmint_time(idmint_new('20'), '20') < now() + '1 min'")


def test_state_shows_the_host_code(db):
    db.run("SET idmint.host_code = 'k7'")
    assert db.row("SELECT host_code, claimed_until FROM idmint_state()") == ("K7", None)
