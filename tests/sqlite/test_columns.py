"""A draw passes over what its columns hold, keeps to its own database, and keeps its pool alive."""

import sqlite3

import pytest
from product import idmint
from sqlite_extension import EXTENSION, Database, refused, series, shell

DRAW = "DEFAULT (idmint_draw('p'))"


@pytest.fixture
def pool(database):
    database.call("pool_create", "p", 1, 100)
    return database


def fill(database, table, value="n", count=97):
    database.execute(f"{series(count)} INSERT INTO {table} SELECT {value} FROM series")


def assert_three_are_left(database, insert="INSERT INTO t DEFAULT VALUES"):
    for _ in range(3):
        database.execute(insert)
    with refused("exhausted"):
        database.execute(insert)
    assert database.call("remaining", "p") == 0


def test_no_insert_fails_after_an_import(database):
    database.call("pool_create", "p", 1, 11000)
    database.execute(f"CREATE TABLE t (v INT UNIQUE {DRAW})")
    fill(database, "t", count=9000)
    with database.one_commit():
        database.executemany("INSERT INTO t DEFAULT VALUES", [()] * 1997)
    assert_three_are_left(database)


@pytest.mark.parametrize(
    ("column", "value"),
    [
        (f"v INT PRIMARY KEY {DRAW}", "n"),
        (f"v TEXT UNIQUE {DRAW}", "n"),
        (f"v REAL UNIQUE {DRAW}", "n"),
        (f"v UNIQUE {DRAW}", "iif(n % 2, n, n || '')"),
        (f"v INT {DRAW}", "n"),
        ("[a \"b' %s] INT UNIQUE DEFAULT ( \"IDMINT_Draw\" /* ' */ ( 'p' ) -- '\n)", "n"),
        ("v TEXT UNIQUE DEFAULT ('INV-' || idmint_draw('p'))", "'INV-' || n"),
        ("v TEXT UNIQUE COLLATE NOCASE DEFAULT ('a' || idmint_draw('p'))", "'A' || n"),
        ("v TEXT COLLATE NOCASE DEFAULT ('a' || idmint_draw('p'))", "'A' || n"),
        ("v TEXT DEFAULT ('a' || idmint_draw('p')), UNIQUE (v COLLATE NOCASE)", "'A' || n"),
        ("v TEXT UNIQUE DEFAULT (printf('%05d', idmint_draw('p')))", "printf('%05d', n)"),
        ("v TEXT UNIQUE DEFAULT (CAST(idmint_draw('p') + 500 AS INT))", "n + 500"),
    ],
)
def test_kinds_of_column(pool, column, value):
    pool.execute(f'CREATE TABLE "t"" x" ({column})')
    fill(pool, '"t"" x"', value)
    assert_three_are_left(pool, 'INSERT INTO "t"" x" DEFAULT VALUES')


@pytest.mark.parametrize("kind", ["TEXT", "INT"])
@pytest.mark.parametrize("default", ["{}", "idmint_code({}, '##')"])
def test_codes(database, kind, default):
    database.call("code_pool_create", "p", "##")
    drawn = default.format("idmint_draw_code('p')")
    database.execute(f"CREATE TABLE t (v {kind} UNIQUE DEFAULT ({drawn}))")
    fill(database, "t", "printf('%02d', n)")
    assert_three_are_left(database)


def test_any_draw_looks_at_all_the_pools_columns_and_no_others(pool):
    pool.executescript(f"""
        CREATE TABLE t (v INT UNIQUE {DRAW}); CREATE TEMP TABLE u (v INT UNIQUE {DRAW});
        CREATE TABLE others (a DEFAULT (idmint_draw('P')), b DEFAULT 'idmint_draw(''p'')');
        CREATE TABLE signal (x);
        CREATE TRIGGER copy AFTER INSERT ON signal BEGIN INSERT INTO t SELECT idmint_draw('p'); END
    """)
    fill(pool, "t", count=50), fill(pool, "u", "n + 50", 47), fill(pool, "others", "n, n", 100)
    assert_three_are_left(pool, "INSERT INTO signal DEFAULT VALUES")
    assert pool.column("SELECT v FROM t WHERE v > 50 ORDER BY v") == [98, 99, 100]


def test_a_column_that_is_added_later(pool):
    pool.executescript("""CREATE TABLE t (w); INSERT INTO t VALUES (1), (2);
        ALTER TABLE t ADD v INT; CREATE UNIQUE INDEX i ON t (v);
        SELECT idmint_adopt('p', 'T', 'V')""")
    fill(pool, "t (v)", count=95)
    pool.execute("UPDATE t SET v = idmint_draw('p') WHERE v IS NULL")
    assert_three_are_left(pool)


@pytest.mark.parametrize("maker", ["same", "temp", "other"])
def test_changes_to_the_schema(pool, path, maker):
    pool.execute(f"CREATE TABLE old (v INT UNIQUE {DRAW})")
    first = pool.call("draw", "p")
    changing = Database(path) if maker == "other" else pool
    changing.executescript(f"""DROP TABLE old;
        CREATE {"TEMP" * (maker == "temp")} TABLE new (w INT UNIQUE {DRAW});
        ALTER TABLE new RENAME w TO v; ALTER TABLE new RENAME TO t""")
    fill(changing, "t", f"(n + {first}) % 100 + 1", 96)
    assert_three_are_left(pool)


@pytest.mark.parametrize("default", ["idmint_draw('p') % 2", "substr(idmint_draw('p'), 1, 1)"])
def test_an_expression_that_merges_values_does_not_use_up_the_pool(database, default):
    database.call("pool_create", "p", 1, 10000)
    database.execute(f"CREATE TABLE t (v DEFAULT ({default}), w)")
    fill(database, "t (w)", count=100)
    assert database.call("remaining", "p") > 9000


def test_looking_runs_no_function_of_a_foreign_schema(pool):
    calls = []
    pool.create_function("note", 1, calls.append)
    pool.execute("CREATE TABLE t (v UNIQUE DEFAULT (note(idmint_draw('p'))))")
    pool.call("draw", "p")
    assert calls == []


def test_a_large_column_with_no_index_is_reported_and_left(path):
    script = f""".log stderr
        SELECT idmint_pool_create('p', 1, 9999); CREATE TABLE t (v INT {DRAW}, w);
        {series(1100)} INSERT INTO t (w) SELECT n FROM series;
        CREATE INDEX i ON t (v); {series(9990)} INSERT INTO t SELECT n, n FROM series;
        SELECT idmint_draw('p') > 9990;"""
    result = shell(path, script)
    assert result.stderr.count("t.v: it needs an index") == 1 and result.stdout == "\n1\n"


@pytest.mark.parametrize("action", ["PRAGMA", "DELETE", "CREATE_VTABLE"])
def test_an_authorizer_does_not_stop_draws(pool, action):
    pool.execute(f"CREATE TABLE t (v INT UNIQUE {DRAW})")
    denied = getattr(sqlite3, f"SQLITE_{action}")
    pool.set_authorizer(lambda asked, *_: sqlite3.SQLITE_DENY * (asked == denied))
    pool.execute("INSERT INTO t DEFAULT VALUES")
    pool.set_authorizer(None)
    fill(pool, "t", "(n + (SELECT min(v) FROM t)) % 100 + 1", 96)
    assert_three_are_left(pool)


@pytest.mark.parametrize("shadow", ["", "CREATE TABLE idmint_pools (x);"])
def test_the_connection_closes(path, shadow):
    insert = "INSERT INTO t DEFAULT VALUES;"
    script = f"""{shadow} SELECT idmint_pool_create('p', 1, 9); CREATE TABLE t (v UNIQUE {DRAW});
        BEGIN; {insert}\n.load '{EXTENSION}'\n{insert} SELECT count(*) FROM t;"""
    assert shell(path, script).stdout == "\n2\n"


@pytest.mark.parametrize("begin", ["", "BEGIN IMMEDIATE"])
def test_an_attached_database_never_gets_mains_pool_for_its_own(pool, tmp_path, begin):
    other = Database(tmp_path / "other.db")
    other.executescript(f"""SELECT idmint_pool_create('p', 1, 9); CREATE TABLE theirs (v {DRAW});
        INSERT INTO theirs DEFAULT VALUES;
        CREATE TRIGGER free AFTER DELETE ON theirs BEGIN SELECT idmint_release('p', old.v); END""")
    pool.execute(f"CREATE TABLE t (v {DRAW}, w)")
    pool.execute('ATTACH ? AS "an other"', (str(other.path),))
    pool.execute(begin)
    pool.execute("INSERT INTO t (w) SELECT v FROM theirs")
    for write in ("DEFAULT VALUES", "VALUES (idmint_draw('p'))", None):
        with refused("'an other', which has a pool 'p'"):
            pool.execute(f"INSERT INTO theirs {write}" if write else "DELETE FROM theirs")
    assert pool.call("remaining", "p") == 99


def test_an_attached_database_with_no_such_pool_uses_mains(pool):
    pool.executescript(f"ATTACH ':memory:' AS other; CREATE TABLE other.t (v INT UNIQUE {DRAW})")
    fill(pool, "t")
    assert_three_are_left(pool)


@pytest.mark.parametrize("forget", [False, True])
def test_a_pool_that_a_default_uses_is_not_dropped(pool, path, forget):
    pool.execute("CREATE TABLE t (v DEFAULT (hex(randomblob(2)) || idmint_draw('p')))")
    pool.call("draw", "p")
    command = ["pool", "drop", "p", "--yes", "--store", path, *["--forget"] * forget]
    assert "column 'v' in table 't'" in idmint(*command, status=None).stderr
    pool.executescript(f"DROP TABLE t; CREATE TEMP TABLE u (w {DRAW})")
    with refused("column 'w' in table 'u'"):
        pool.call("pool_drop", "p", forget)
    pool.execute("DROP TABLE u")
    pool.call("pool_drop", "p", forget)
    pool.call("pool_create", "p", 1, 100)
    assert pool.call("remaining", "p") == (100 if forget else 99)
