"""IDs in the SQLite extension."""

import itertools
import json
import sqlite3
from datetime import UTC, datetime, timedelta

import pytest
from id_vectors import wrong_answers
from product import lines
from sqlite_extension import Database, refused, series

ID = "D657BHF6ZI6EZ3A2"
LONG_ID = ID + "K9QXM4TB"
TIME = "2012-05-21 15:24:08.821278"


def as_iso(time):
    whole, _, fraction = time.partition(".")
    return f"{whole.replace(' ', 'T')}.{fraction.rstrip('0'):0<6}Z"


def test_defaults_ascend_across_connections_and_the_command_line(database, path):
    database.execute("CREATE TABLE event (id TEXT PRIMARY KEY DEFAULT (idmint_new()), n)")
    database.execute(f"{series(1000)} INSERT INTO event (n) SELECT n FROM series")
    ids = database.column("SELECT id FROM event ORDER BY n")
    ids += [*lines("new"), Database(path).call("new"), database.call("new", "16")]
    assert ids == sorted(set(ids)) and len(ids) == 1003


@pytest.mark.parametrize(
    ("layout", "length"), [(20, 20), ("25", 25), ("spoken", 20), ("public,prefix=cus_", 24)]
)
def test_a_new_id_carries_the_time(database, layout, length):
    before = datetime.now(UTC)
    made = database.call("new", layout)
    time = database.call("time", made, layout)
    assert len(made) == length
    assert before <= datetime.fromisoformat(f"{time}Z") <= datetime.now(UTC) + timedelta(seconds=1)
    assert json.loads(*lines("parse", "--json", "--layout", layout, made))["time"] == as_iso(time)


def test_the_vectors(database):
    def answer(row):
        key = [int(row.key)] if row.call == "at" else []
        try:
            found = database.call(row.call, row.text, *key, row.layout)
            return as_iso(found) if row.call == "time" else found
        except sqlite3.Error:
            return "-"

    assert wrong_answers(answer, ("at", "time", "format")) == []


def test_reading_and_showing(database):
    assert database.call("time", "d657-bhf6-zi6e-z3a2") == TIME
    assert database.call("format", ID.lower()) == "D657-BHF6-ZI6E-Z3A2"
    assert database.value("SELECT datetime(idmint_time(?))", ID) == "2012-05-21 15:24:08"


def test_ids_are_made_short_and_read_in_both_lengths(database):
    assert len(database.call("new")) == len(database.call("at", TIME, 7)) == 16
    for stored in (ID, LONG_ID):
        typed = database.call("format", stored).lower()
        assert "-" in typed and database.call("plain", typed) == stored
        assert database.call("time", typed) == TIME
        assert database.call("between", stored, TIME, "2013-01-01") == 1
        assert database.call("floor", TIME) <= stored < database.call("floor", f"{TIME[:-1]}9")
    with refused("24 characters"):
        database.call("plain", LONG_ID, "16")


@pytest.mark.parametrize("operator", ["<", "<=", "=", ">=", ">"])
def test_a_time_compares_in_order_with_sqlites_own(database, operator):
    day = "2012-05-21"
    clocks = ["00:00:00.000001", "15:24:08", "15:24:08.82", "15:24:08.820001", "23:00:00"]
    others = {f"datetime('{day} {clock}')": f"{day} {clock}" for clock in clocks[1::3]}
    others[f"strftime('%Y-%m-%d %H:%M:%f', '{day} {clocks[2]}')"] = f"{day} {clocks[2]}"
    others |= {f"date('{day}')": day, f"date('{day}', '+1 day')": "2012-05-22"}
    others["CURRENT_TIMESTAMP"] = "2025-01-01"
    for clock, (other, its_time) in itertools.product(clocks, others.items()):
        gap = datetime.fromisoformat(f"{day} {clock}") - datetime.fromisoformat(its_time)
        query = f"SELECT idmint_time(idmint_at(?, 7)) {operator} {other}, ? {operator} 0"
        ((found, right),) = database.rows(query, f"{day} {clock}", gap.total_seconds())
        assert found == right, (clock, other)


def test_a_span_of_time_is_a_search_of_the_index(database):
    database.execute("CREATE TABLE event (id TEXT PRIMARY KEY)")
    for day in (20, 21, 22):
        database.execute("INSERT INTO event VALUES (idmint_at(?, 7))", (f"2012-05-{day}",))
    query = """SELECT date(idmint_time(id)) FROM event
               WHERE id >= idmint_floor('2012-05-21') AND id < idmint_floor('2012-05-22')"""
    assert database.column(query) == ["2012-05-21"]
    assert "SEARCH" in str(database.rows(f"EXPLAIN QUERY PLAN {query}"))


def test_between_is_right_for_any_span(database):
    times = ["1975-01-01", "2012-05-21", "2026-01-01", "2090-01-01", "2300-01-01"]
    for start, end in itertools.product(["1900-01-01", *times, "9999-12-31"], repeat=2):
        found = [
            t for t in times if database.call("between", database.call("at", t, 7), start, end)
        ]
        assert found == [t for t in times if start <= t < end]
    assert database.call("between", "0" * 20, "1970-01-01", "1970-01-02", "20") == 1
    assert database.call("between", ID, None, TIME) is None
    with refused("20 characters"):
        database.call("between", "0" * 20, TIME, TIME)


def test_back_filling_rows_of_one_timestamp(database):
    query = f"{series(10000)} SELECT idmint_at('2012-05-21 15:24:08.821278', n) FROM series"
    ids = database.column(query)
    assert ids == sorted(set(ids)) == database.column(query) and len(ids) == 10000
    assert database.call("time", ids[-1]) == TIME


def test_null_gives_null(database):
    for call in [("time", None), ("format", ID, None), ("floor", None), ("at", TIME, None)]:
        assert database.call(*call) is None


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (("new", "17"), "idmint_new: "),
        (("new", None), "the layout must be text, not NULL"),
        (("time", ID + "!"), "'!'"),
        (("time", ID + "\0"), "NUL"),
        (("time", ""), "idmint_time: "),
        (("format", ID.encode()), "not a blob"),
        (("floor", 1337613848), "unixepoch"),
        (("floor", "now"), "now"),
        (("floor", "2100-01-01"), "era"),
        (("plain", "postgresql://me:hunter2@db/shop"), "'postgresql://me:***'"),
        (("at", "1969-12-31", 1), "epoch"),
        (("at", TIME, -1), "the key must be 0 or more, not -1"),
        (("at", TIME, 36**5), "60466176"),
    ],
)
def test_bad_input_names_its_cause(database, call, cause):
    with refused(cause):
        database.call(*call)


def test_many_layouts(database):
    for year in [*range(1950, 2000)] * 2:
        assert database.call("time", "0000000000ZZZ000", f"16,epoch={year}-01-01")[:4] == str(year)
    for code in range(32):
        database.call("new", f"16,reserved={code:02}")
    with refused("at most 32 layouts"):
        database.call("new")
