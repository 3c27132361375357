"""Indexes and generated columns that hold idmint_time as release 0.2.0 wrote it."""

import sqlite3
from datetime import datetime

import pytest
from sqlite_extension import EXTENSION, Database, refused, shell

TABLE = "CREATE TABLE event (id TEXT, note"
INDEX = f"{TABLE}); CREATE INDEX by_time ON event"
SCHEMAS = [
    f"{INDEX} (idmint_time(id))",
    f"{INDEX} /* ( */ (note DESC, IDMINT_TIME(id, '16') COLLATE nocase ASC) -- where",
    f"{TABLE}, desc); CREATE INDEX by_time ON event (desc DESC, idmint_time(id))",
    f"{INDEX} (substr(idmint_time(id), 1, 13)) WHERE note = ')' OR id IS NOT NULL",
    f"{TABLE}, made AS (idmint_time(id)) UNIQUE)",
    f"{TABLE}, made AS (idmint_time(id)) STORED CHECK (CAST(1 AS char(3))))",
    f"""{TABLE}, made GENERATED ALWAYS AS /* as */ (idmint_time(id)),
        "the ""hour" TEXT AS(substr(made, 1, 13)) STORED);
        CREATE INDEX by_hour ON event ("the ""hour", made)""",
    f"""{TABLE}, n INT DEFAULT (random()) PRIMARY KEY, made AS (idmint_time(id))) WITHOUT ROWID;
        CREATE INDEX by_time ON event (made, id, note)""",
]
TIMES = ["2012-05-21 15:24:08.821278", "2012-05-21 23:30:00"]
ON_THE_DAY = "SELECT count(*) FROM event WHERE idmint_time(id) < datetime('2012-05-21 23:00')"


def fill(connection, schema, ids):
    connection.executescript(f"""{schema}
        ; CREATE TABLE log (n);
        CREATE TRIGGER audit AFTER UPDATE ON event BEGIN INSERT INTO log VALUES (1); END""")
    connection.executemany("INSERT INTO event (id) VALUES (?)", [[each] for each in ids])


def make_old(path, schema, gaps=True):
    """Gives the IDs of its rows."""
    maker = Database(":memory:")
    times = {maker.call("at", time, 7): datetime.fromisoformat(time) for time in TIMES}
    old = sqlite3.connect(path, isolation_level=None)
    old.create_function(
        "idmint_time",
        -1,
        lambda id, *_: id and f"{times[id]:%Y-%m-%dT%H:%M:%S.%fZ}",
        deterministic=True,
    )
    ids = [None, *times, None] if gaps else [*times]
    fill(old, schema, ids)
    old.close()
    return ids


def contents(database):
    columns = database.column("SELECT name FROM pragma_table_xinfo('event') WHERE name <> 'n'")
    listed = ", ".join('"' + name.replace('"', '""') + '"' for name in columns)
    return database.rows(f"SELECT {listed} FROM event ORDER BY id")


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("schema", SCHEMAS, ids=range(len(SCHEMAS)))
def test_loading_rebuilds_them_once(path, schema, gaps):
    new = Database(":memory:")
    fill(new, schema, make_old(path, schema, gaps))
    database = Database(path)
    assert database.value("PRAGMA integrity_check") == "ok"
    assert contents(database) == contents(new)
    assert database.value(ON_THE_DAY) == 1
    assert database.rows("SELECT * FROM log") == []
    database.execute("UPDATE event SET note = 1 WHERE id IS NOT NULL")
    assert database.value("SELECT count(*) FROM log") == 2

    before = path.read_bytes()
    Database(path).close()
    assert path.read_bytes() == before


def test_what_the_new_form_does_not_change_is_left_alone(path):
    schema = f"{TABLE}, day AS (date(idmint_time(id))) STORED); "
    make_old(path, schema + "CREATE INDEX by_time ON event (datetime(idmint_time(id)))")
    before = path.read_bytes()
    assert Database(path).value(ON_THE_DAY) == 1 and path.read_bytes() == before


def connect(location, **options):
    connection = sqlite3.connect(location, isolation_level=None, **options)
    connection.enable_load_extension(True)
    return connection


def test_a_load_that_cannot_rebuild_them_fails(path):
    make_old(path, SCHEMAS[0])
    reader = connect(f"file:{path}?mode=ro", uri=True)
    with refused("once with write access"):
        reader.load_extension(str(EXTENSION))
    with refused("no such function"):
        reader.execute(ON_THE_DAY)
    reader.execute("SELECT load_extension(?)", [str(EXTENSION)])
    with refused("once with write access"):
        reader.execute("SELECT idmint_time(idmint_new())")


def test_loading_in_a_statement_or_again_after_attaching(path):
    make_old(path, SCHEMAS[6])
    script = (
        f"ATTACH '{path}' AS old; SELECT load_extension('{EXTENSION}'); PRAGMA integrity_check;"
    )
    assert shell(":memory:", script).stdout.split() == ["ok"]


@pytest.mark.parametrize("is_old", [False, True])
def test_a_locked_database_is_looked_at_later(path, is_old):
    make_old(path, SCHEMAS[0])
    holder = connect(path) if is_old else Database(path)
    holder.execute("BEGIN EXCLUSIVE")
    late = connect(path, timeout=0)
    late.load_extension(str(EXTENSION))
    holder.execute("COMMIT")
    insert = "INSERT INTO event (id) VALUES (idmint_new())"
    if is_old:
        with refused("once with write access"):
            late.execute(insert)
        late.load_extension(str(EXTENSION))
    late.execute(insert)
    assert late.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
