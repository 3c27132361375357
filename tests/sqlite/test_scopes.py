"""Scopes and dates in SQL, and idmint_adopt. tests/behaviours has what every store shares."""

import contextlib
import json
import random
import shutil
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from product import ROOT, idmint
from sqlite_extension import Database, refused, series, shell


@pytest.fixture
def pool(database):
    database.call("pool_create", "p", 1, 10, "scoped")
    return database


@pytest.fixture
def orders(database):
    database.executescript("""
        SELECT idmint_code_pool_create('p', 'O-{yyyy}-##', 'scoped');
        CREATE TABLE t (s INT, day TEXT, v TEXT NOT NULL DEFAULT x'', UNIQUE (s, v));
        SELECT idmint_adopt('p', 't', 'v', 's', 'day');
    """)
    return database


def scopes(database, *arguments):
    return database.rows(
        f"SELECT * FROM idmint_scopes({', '.join('?' * len(arguments))})", *arguments
    )


def test_a_number_is_the_scope_of_its_digits(pool):
    for scope in (7, "7", 7.0, "07", "it's\n%s"):
        pool.call("draw", "p", scope)
    assert scopes(pool, "p") == [("07", None, 9, 0), ("7", None, 7, 0), ("it's\n%s", None, 9, 0)]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("draw_code('p', NULL)", "no scope was given"),
        ("draw_code('p', 7.5)", "not '7.5'"),
        ("draw_code('p', x'37')", "not a blob"),
        ("draw_code('p', 'a' || char(0))", "NUL"),
        ("draw_code('p', CAST(x'ff' AS TEXT))", "UTF-8"),
        ("draw_code('p', 'a', 20260101)", "must be text"),
        ("draw_code('p', 'a', '2026-02-30')", "2026-02-30"),
        ("remaining('p')", "no scope was given"),
        ("exclude('p', '[]', 'scope')", "and then the scope"),
        ("scope_drop('p', NULL)", "name the scope"),
        ("pool_create('q', 1, 9, NULL, NULL, NULL, 1)", "only be 'scoped'"),
        ("code_pool_create('q', '#', NULL, 1, 9, 1)", "only be 'scoped'"),
    ],
)
def test_bad_arguments(orders, call, cause):
    with refused(cause):
        orders.execute(f"SELECT idmint_{call}")
    assert orders.rows("SELECT name, scoped, scopes, remaining FROM idmint_pools") == [
        ("p", 1, 0, None)
    ]


def test_a_time_stands_for_its_day_in_utc(database):
    database.call("code_pool_create", "p", "{yyyy}{mm}{dd}-#")
    times = ["2026-03-07", "2026-03-07 23:59:59.5", "2026-03-08T01:00+02:00", "1969-12-31 12:00"]
    days = [database.call("draw_code", "p", None, time)[:8] for time in times]
    assert days == ["20260307"] * 3 + ["19691231"]
    before, code = database.value("SELECT date()"), database.call("draw_code", "p")
    after = database.value("SELECT date()")
    assert database.call("code_date", code, "{yyyy}{mm}{dd}-#") in (before, after)


def test_low_scopes_are_named(pool, path):
    pool.call("pool_create", "plain", 1, 10)
    pool.call("draw", "p", "fine")
    log = shell(path, f".log stderr\n{series(10)} SELECT idmint_draw('p', 7) FROM series;").stderr
    assert log.count("is low") == 1 and "scope '7' of pool 'p' is low: 1 left" in log
    query = "SELECT name, scope FROM idmint_pools, idmint_scopes(name, true)"
    assert pool.rows(query) == [("p", "7")]
    for arguments, cause in [([], "give the pool's name"), (["q"], "no pool")]:
        with refused(cause):
            scopes(pool, *arguments)


def test_a_draw_rolls_back_with_its_transaction(pool):
    first = pool.call("draw", "p", "a")
    pool.executescript("""BEGIN; SELECT idmint_pool_extend('p', 20);
        SELECT idmint_draw('p', 'a'), idmint_draw('p', 'b'); ROLLBACK""")
    assert {first, *(pool.call("draw", "p", "a") for _ in range(9))} == set(range(1, 11))
    assert pool.rows("SELECT size, scopes, setbacks FROM idmint_pools") == [(10, 1, 0)]


# ---- Columns ----


def assert_drains(database, insert, left):
    for _ in range(left):
        database.execute(insert)
    with refused("exhausted"):
        database.execute(insert)


@pytest.mark.parametrize(
    ("table", "imported"),
    [
        ("(s INT, v INT, UNIQUE (s, v))", "7"),
        ("(s TEXT, v INT NOT NULL DEFAULT x'', UNIQUE (v, s))", "7"),
        ("(s, v NOT NULL DEFAULT '', UNIQUE (s, v))", "iif(n % 2, 7, '7')"),
        ("(s INT, v INT NOT NULL DEFAULT 0) STRICT", "7"),
        ("(s INT, v INT DEFAULT 0, PRIMARY KEY (s, v)) WITHOUT ROWID", "7"),
        ("(rowid, s INT, v INT DEFAULT NULL, UNIQUE (s, v))", "7"),
    ],
)
def test_an_adopted_column_is_filled_and_looked_at_by_scope(pool, table, imported):
    pool.execute(f"CREATE TABLE t {table}")
    pool.execute("INSERT INTO t (s, v) VALUES (7, 10), (8, 10), (8, 9)")
    assert json.loads(pool.call("adopt", "p", "t", "v", "s"))["added"] == 3
    pool.execute(f"{series(6)} INSERT INTO t (s, v) SELECT {imported}, n FROM series")
    pool.execute("INSERT INTO t (s, v) VALUES (7, idmint_draw('p', 7))")
    assert_drains(pool, "INSERT INTO t (s) VALUES (7)", 2)
    assert_drains(pool, "INSERT INTO t (s) VALUES (8)", 8)
    assert sorted(pool.column("SELECT v FROM t")) == sorted([*range(1, 11)] * 2)


def test_scopes_clash_as_the_index_compares_them(pool):
    pool.executescript("""CREATE TABLE t (s TEXT, v INT, UNIQUE (v, s COLLATE NOCASE));
        SELECT idmint_adopt('p', 't', 'v', 's')""")
    pool.execute(f"{series(7)} INSERT INTO t SELECT 'ACME', n FROM series")
    assert_drains(pool, "INSERT INTO t (s) VALUES ('acme')", 3)


def test_a_default_with_a_constant_scope(pool):
    pool.execute("CREATE TABLE t (v INT UNIQUE DEFAULT (idmint_draw('p', 'it''s (a)')))")
    pool.execute(f"{series(7)} INSERT INTO t SELECT n FROM series")
    assert_drains(pool, "INSERT INTO t DEFAULT VALUES", 3)
    assert_drains(pool, "SELECT idmint_draw('p', 'other')", 10)


def test_a_scope_that_is_computed_is_reported_and_left(pool, path):
    pool.executescript("""CREATE TABLE t (s, v); INSERT INTO t VALUES ('a', 1);
        CREATE TRIGGER own AFTER INSERT ON t BEGIN
            UPDATE t SET v = idmint_draw('p', lower(s)) WHERE rowid = NEW.rowid; END""")
    result = shell(path, f".log stderr\n{series(10)} INSERT INTO t (s) SELECT 'B' FROM series;")
    assert "neither a column nor a constant" in result.stderr


def test_the_date_comes_from_the_row(orders):
    orders.execute(f"{series(97)} INSERT INTO t SELECT 1, 0, printf('O-2025-%02d', n) FROM series")
    assert_drains(orders, "INSERT INTO t (s, day) VALUES (1, '2025-12-31 23:59:59')", 3)
    row = orders.execute("INSERT INTO t (s, day) VALUES (1, '2026-01-01')").lastrowid
    assert orders.value("SELECT v FROM t WHERE rowid = ?", row).startswith("O-2026-")
    for values, cause in [("NULL, NULL", "no scope"), ("1, 'soon'", "soon")]:
        with refused(cause):
            orders.execute(f"INSERT INTO t (s, day) VALUES ({values})")
    assert orders.value("SELECT count(*) FROM t") == 101


def test_odd_names_renames_and_adopting_again(pool, path):
    pool.execute("""CREATE TABLE "a"" %s" ("s' ]" INT, "v"" ?" INT, UNIQUE ("s' ]", "v"" ?"))""")
    pool.call("adopt", "p", 'a" %s', 'v" ?', "s' ]")
    pool.execute(f'{series(5)} INSERT INTO "a"" %s" SELECT 1, n FROM series')
    assert_drains(pool, 'INSERT INTO "a"" %s" VALUES (1, NULL)', 5)
    pool.executescript("""ALTER TABLE "a"" %s" RENAME TO t;
        ALTER TABLE t RENAME "s' ]" TO s; ALTER TABLE t RENAME "v"" ?" TO v""")
    pool.execute(f"{series(5)} INSERT INTO t SELECT 2, n FROM series")
    assert_drains(pool, "INSERT INTO t (s) VALUES (2)", 5)
    pool.call("adopt", "p", "t", "v", "s")
    assert pool.column("SELECT name FROM sqlite_master WHERE type = 'trigger'") == ["idmint_t_v"]
    refusal = idmint("pool", "drop", "p", "--yes", "--store", path, status=None).stderr
    assert "the trigger 'idmint_t_v'" in refusal
    pool.executescript("DROP TRIGGER idmint_t_v; SELECT idmint_pool_drop('p')")
    with refused("no pool"):
        pool.call("adopt", "p", "t", "v", "s")


@pytest.mark.parametrize("begin", ["", "BEGIN"])
@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["u", "v", "s"], "no such table"),
        (["t", "w", "s"], "no such column: t.w"),
        (["t", "v", "w"], "no such column: t.w"),
        (["t", "v"], "no scope column"),
        (["t", "v", "s", "s"], "prints no date"),
        (["t", "id", "s"], "the rowid"),
        (["t", "U", "s"], "unique by itself"),
        (["t", "five", "s"], "has a default"),
        (["t", "v", "s", None, "dry_run"], "only option"),
        (["t", "v", "s"], "not 'many'"),
    ],
)
def test_an_adoption_that_fails_changes_nothing(pool, names, cause, begin):
    pool.executescript("""CREATE TABLE t (id INTEGER PRIMARY KEY, s, v, five DEFAULT 5, u UNIQUE);
        INSERT INTO t (s, v) VALUES (1, 1), (2, 'many')""")
    pool.execute(begin)
    before = list(pool.iterdump())
    with refused(cause):
        pool.call("adopt", "p", *names)
    assert list(pool.iterdump()) == before and pool.in_transaction == bool(begin)


def test_an_adoption_that_cannot_commit_leaves_no_transaction(pool, path):
    pool.executescript("CREATE TABLE t (s, v); BEGIN; SELECT * FROM t")
    other = Database(path, timeout=0)
    with refused("locked", sqlite3.SQLITE_BUSY):
        other.call("adopt", "p", "t", "v", "s")
    assert not other.in_transaction


def test_adopting_old_codes(orders):
    orders.execute("INSERT INTO t (s, v) VALUES (1, 'o 2024 07'), (1, 'O-2025-07'), (1, 'n/a')")
    report = json.loads(orders.call("adopt", "p", "t", "v", "s", "day", "skip_misfits"))
    assert (report["added"], report["misfits"]) == (2, 1)
    assert scopes(orders, "p") == [("1", "2024-01-01", 99, 0), ("1", "2025-01-01", 99, 0)]


# ---- The order, and the promise ----


def test_the_frozen_vectors(database):
    """All that a short run of draws reaches, in a range that a format with a date can hold."""
    lines = (ROOT / "tests/shuffle/scope-permutation.tsv").read_text("utf-8").split("\n")[1:-1]
    checked = 0
    for number, (key, scope, *figures) in enumerate(line.split("\t") for line in lines):
        period, low, high, index, value = map(int, figures)
        if index > 1000 or (period and low < 0):
            continue
        name, scoped = f"p{number}", ["scoped"] * bool(scope)
        if period:
            code = "{yyyy}{mm}{dd}-" + "#" * 12
            database.call("code_pool_create", name, code, key, low, high, *scoped)
            day = f"{period // 10000}-{period // 100 % 100:02}-{period % 100:02}"
            draw, value = f"idmint_draw_code(?, ?, '{day}')", f"{period}-{value:012}"
        else:
            database.call("pool_create", name, low, high, key, *scoped)
            draw = "idmint_draw(?, ?)"
        with database.one_commit():
            query = f"{series(index + 1)} SELECT {draw} FROM series"
            assert database.column(query, name, scope or None)[-1] == value
        checked += 1
    assert checked > 90


def test_many_sessions_over_many_tenants_and_a_new_year(database, path):
    """No trigger and no index, so that nothing but the pool keeps the codes apart."""
    database.executescript("""PRAGMA journal_mode = WAL; CREATE TABLE t (tenant, code);
        SELECT idmint_code_pool_create('p', 'O-{yyyy}-#', 'scoped')""")
    insert = "INSERT INTO t VALUES (?1, idmint_draw_code('p', ?1, ?2))"
    days = ["2030-12-31", "2031-01-01"]

    def serve(seed):
        session, chance, kept = Database(path), random.Random(seed), 0
        for step in range(60):
            session.execute("BEGIN IMMEDIATE")
            before = session.execute("SELECT count(*) FROM t").fetchone()[0]
            for _ in range(3):
                tenant = chance.randrange(1000 if chance.random() < 0.9 else 5)
                try:
                    session.execute(insert, (tenant, days[step + chance.randrange(-5, 5) >= 30]))
                except sqlite3.OperationalError as error:
                    assert f"scope '{tenant}' of pool 'p' for " in str(error)
                    assert "exhausted" in str(error)
            added, commits = session.value("SELECT count(*) FROM t") - before, chance.random() < 0.8
            session.execute("COMMIT" if commits else "ROLLBACK")
            kept += added * commits
        session.close()
        return kept

    with ThreadPoolExecutor(32) as threads:
        kept = sum(threads.map(serve, range(32)))
    assert kept == len(set(database.rows("SELECT * FROM t"))) > 4000
    stored = database.rows("""SELECT tenant || '', substr(code, 3, 4) || '-01-01', 10 - count(*)
        FROM t GROUP BY 1, 2 ORDER BY 1, 2""")
    assert stored == [row[:3] for row in scopes(database, "p")]
    assert database.value("SELECT setbacks FROM idmint_pools") == 0


@pytest.mark.parametrize("witnessed", [True, False])
def test_a_file_that_is_put_back(path, tmp_path, witnessed):
    def draw(file, *names):
        database = Database(file)
        with database.one_commit():
            drawn = [(name, database.call("draw", "p", name)) for name in names * 100]
        database.close()
        return drawn

    shell(path, "SELECT idmint_pool_create('p', 1, 1000, 'scoped');")
    drawn = draw(path, "old", "idle")
    shutil.copy(path, backup := tmp_path / "backup.db")
    drawn += draw(path, "old", "new")
    restored = shutil.copy(backup, path) if witnessed else backup
    drawn += draw(restored, "idle", "old", "new")
    assert len(set(drawn)) == 700
    assert Database(restored).value("SELECT setbacks FROM idmint_pools") == 1


@pytest.mark.parametrize(
    ("steps", "is_kept"),
    [
        ("BEGIN; draw; SAVEPOINT a; draw; ROLLBACK TO a; COMMIT", True),
        ("BEGIN; SAVEPOINT a; draw; RELEASE a; SAVEPOINT b; ROLLBACK TO b; COMMIT", True),
        ("BEGIN; SAVEPOINT a; draw; ROLLBACK TO a; draw; fail; COMMIT", True),
        ("BEGIN; draw; SELECT idmint_draw('p', ''); COMMIT", True),
        ("BEGIN; SAVEPOINT a; SAVEPOINT b; draw; RELEASE b; ROLLBACK TO a; COMMIT", False),
        ("SAVEPOINT a; draw; ROLLBACK TO a; RELEASE a", False),
        ("BEGIN; fail; COMMIT", False),
        ("BEGIN; draw; SELECT idmint_draw('p', ''); draw; ROLLBACK", False),
    ],
)
def test_a_restore_is_told_from_a_rollback(path, tmp_path, steps, is_kept):
    shell(path, "SELECT idmint_pool_create('p', 1, 99, 'scoped'); CREATE TABLE t (v NOT NULL);")
    shutil.copy(path, backup := tmp_path / "backup.db")
    draw = "INSERT INTO t VALUES (idmint_draw('p', 'a'))"
    database = Database(path)
    for step in steps.split("; "):
        with contextlib.suppress(sqlite3.Error):
            database.execute({"draw": draw, "fail": draw + ", (NULL)"}.get(step, step))
    lost = database.column("SELECT v FROM t")
    database.close()
    assert len(lost) == is_kept
    database = Database(shutil.copy(backup, path))
    assert database.call("draw", "p", "a") not in lost
    assert database.value("SELECT setbacks FROM idmint_pools") == is_kept


def test_a_restore_shows_to_programs_that_keep_no_state(path, tmp_path, monkeypatch):
    def draw():
        monkeypatch.setenv("IDMINT_STATE", tempfile.mkdtemp(dir=tmp_path))
        return shell(path, "BEGIN; SELECT idmint_draw('p', 'a'); COMMIT;").stdout

    shell(path, "SELECT idmint_pool_create('p', 1, 99, 'scoped');")
    shutil.copy(path, backup := tmp_path / "backup.db")
    lost = [draw(), draw()]
    shutil.copy(backup, path)
    assert draw() not in lost


def test_a_copy_that_lacks_one_transaction_is_noticed_with_no_state_directory(
    path, tmp_path, state_directory
):
    copy, draw = tmp_path / "copy", "BEGIN; SELECT idmint_draw('p', 7); COMMIT;"
    shell(path, f"SELECT idmint_pool_create('p', 1, 1000, 'scoped'); {draw}")
    shutil.copyfile(path, copy)
    lost = shell(path, draw).stdout
    shutil.copyfile(copy, path)
    shutil.rmtree(state_directory)
    assert shell(path, draw).stdout != lost
    assert shell(path, "SELECT setback_cause FROM idmint_pools;").stdout == "witnessed\n"
