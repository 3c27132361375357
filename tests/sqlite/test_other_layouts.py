"""idmint_floor with no layout, in a database that has IDs of another."""

import random
import sqlite3
import string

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


def test_rows_that_were_filled_with_no_time_do_not_hide_the_layout(database):
    filled = "SELECT idmint_at('1970-01-01', n, '20') AS id FROM series"
    database.execute(f"CREATE TABLE event AS {series(10)} {filled}")
    add(database, "20")
    with refused("'20'"):
        database.execute(PURGE)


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
                               c UNIQUE, d, e, f, g AS (idmint_floor('2020-01-01')),
                               h DEFAULT (idmint_new() || hex(1)));
        INSERT INTO "o'd""d" (c, d, e, f) VALUES
            ('07123456789012345678', 'AKIAIOSFODNN7EXAMPLE', '0hplcb7d8px0slks7a7i', x'00');""")
    for age, layout in enumerate(["16", "24"]):
        add(database, layout, 40 + age), add(database, layout, age)
    database.call("floor", "2020-01-01")
    database.execute(PURGE)
    assert count(database) == 2


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("length, lucky", [(20, "0HP"), (25, "00H")])
def test_codes_are_no_obstacle_though_some_read_as_ids(database, table, length, lucky):
    chance, characters = random.Random(length), string.digits + string.ascii_uppercase
    codes = ["".join(chance.choices(characters, k=length)) for _ in range(500)]
    database.execute(f"CREATE TABLE event {table}")
    for code in [lucky.ljust(length, "X"), *codes]:
        database.execute("INSERT INTO event VALUES (?)", [code])
    assert database.call("floor", "2024-02-01") == "GSZO3RDHC000Z000"


@pytest.mark.parametrize(
    "use",
    [
        "SELECT count(*) FROM {} WHERE id < idmint_floor(date())",
        "SELECT * FROM old_{}",
        "INSERT INTO request_{} VALUES (1)",
    ],
)
@pytest.mark.parametrize("schema", ["main", "temp"])
def test_only_the_tables_of_the_statement_count(database, use, schema):
    for table, layout in [("event", "24"), ("invoice", "public")]:
        database.executescript(f"""
            CREATE TABLE {schema}.{table} (id TEXT PRIMARY KEY, note);
            CREATE TABLE {schema}.request_{table} (n);
            CREATE VIEW {schema}.old_{table} AS
                SELECT note FROM {table} WHERE id < idmint_floor(date());
            CREATE TRIGGER {schema}.purge_{table} AFTER INSERT ON request_{table}
                BEGIN {PURGE.replace("event", table)}; END""")
        add(database, layout, table=table)
    database.rows(use.format("event"))
    with refused("table 'invoice' has IDs of the layout 'public'"):
        database.rows(use.format("invoice"))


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
