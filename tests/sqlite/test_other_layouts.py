"""idmint_floor with no layout, in a database that has IDs of another."""

import sqlite3

import pytest
from sqlite_extension import Database, refused, series

PURGE = "DELETE FROM event WHERE id < idmint_floor(datetime('now', '-30 days'))"
TABLES = ["(id TEXT PRIMARY KEY)", "(id TEXT PRIMARY KEY) WITHOUT ROWID", "(id)"]


def add(database, layout, age=0, table="event"):
    query = f"INSERT INTO {table} (id) VALUES (idmint_at(datetime('now', ?), 7, ?))"
    database.execute(query, (f"-{age} days", layout))


def count(database):
    return database.value("SELECT count(*) FROM event")


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("layout", ["20", "25", "spoken", "public"])
def test_a_purge_is_refused_until_it_names_the_layout(database, layout, table):
    database.execute(f"CREATE TABLE event {table}")
    add(database, layout, 40), add(database, layout)
    with refused(f"table 'event' has IDs of the layout '{layout}'"):
        database.execute(PURGE)
    assert count(database) == 2
    database.execute(f"{PURGE[:-1]}, '{layout}')")
    assert count(database) == 1


@pytest.mark.parametrize("key", ["id", "id COLLATE nocase DESC"])
def test_an_index_shows_what_the_first_and_last_rows_do_not(database, key):
    database.executescript(f"CREATE TABLE event (id); CREATE INDEX by_id ON event ({key})")
    database.execute("INSERT INTO event VALUES (NULL), (''), (idmint_new('20')), (idmint_new())")
    with refused("'20'"):
        database.execute(PURGE)


@pytest.mark.parametrize("layout", ["16,epoch=2020-01-01", "16,prefix=ACC_"])
def test_a_default_shows_a_layout_that_is_no_preset(database, layout):
    database.execute(f"CREATE TABLE event (id DEFAULT ( IDMINT_NEW( '{layout}' ) ))")
    with refused(f"idmint_floor(time, '{layout}')"):
        database.call("floor", "2020-01-01")


def test_both_lengths_and_other_text_are_no_obstacle(database):
    database.executescript("""
        CREATE TABLE event (id TEXT PRIMARY KEY DEFAULT (idmint_new()));
        CREATE TABLE "o'd""d" (a DEFAULT (idmint_new('24')), b DEFAULT (idmint_new('16,check')),
                               c UNIQUE, d, e, f, g AS (idmint_floor('2020-01-01')));
        INSERT INTO "o'd""d" (c, d, e, f) VALUES
            ('07123456789012345678', 'AKIAIOSFODNN7EXAMPLE', '0hplcb7d8px0slks7a7i', x'00');""")
    for age, layout in enumerate(["16", "24"]):
        add(database, layout, 40 + age), add(database, layout, age)
    database.execute(PURGE)
    assert count(database) == 2


@pytest.mark.parametrize("change", ["own", "another's", "attached", "copied", "rolled back"])
def test_a_later_change_is_seen(database, path, tmp_path, change):
    database.execute("CREATE TABLE event (id TEXT PRIMARY KEY)")
    database.call("floor", "2020-01-01")
    if change == "attached":
        other = Database(tmp_path / "other.db")
        other.execute("CREATE TABLE old AS SELECT idmint_new('20')")
        database.execute("ATTACH ? AS other", (str(other.path),))
    elif change == "copied":
        database.execute("CREATE TABLE copy AS SELECT idmint_new('20')")
    else:
        add(Database(path) if change == "another's" else database, "20")
    if change == "rolled back":
        database.executescript("BEGIN; DELETE FROM event; SELECT idmint_floor(date()); ROLLBACK")
    with refused("'20'"):
        database.call("floor", "2020-01-01")


def test_the_tables_are_searched_once_while_nothing_changes(database):
    database.execute("CREATE TABLE event (id TEXT PRIMARY KEY)")
    statements = []
    database.set_trace_callback(statements.append)
    for _ in range(3):
        database.rows(f"{series(100)} SELECT idmint_floor(date(n, 'unixepoch')) FROM series")
    assert sum("_rowid_" in statement for statement in statements) == 1
    assert sum("database_list" in statement for statement in statements) == 4


def test_a_locked_database_is_busy(database, path):
    reader = Database(path, timeout=0)
    database.executescript("CREATE TABLE event (id); BEGIN EXCLUSIVE")
    with refused("locked", sqlite3.SQLITE_BUSY):
        reader.call("floor", "2020-01-01")
