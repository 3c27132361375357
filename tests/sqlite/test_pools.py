"""What is particular to pools in SQLite's SQL. tests/behaviours has what all pools share."""

import json
import sqlite3

import pytest
from product import idmint, lines
from sqlite_extension import Database, refused, series, shell

KEY = "f37fdae86d3446572300f681f3c80a44"


def numbers(first, last):
    return list(range(first, last + 1))


def status(database, column):
    return database.value(f"SELECT {column} FROM idmint_pools WHERE name = 'numbers'")


@pytest.mark.parametrize(("low", "high"), [(-5, 5), (7, 7), (2**63 - 3, 2**63 - 1)])
def test_each_value_once_and_then_exhausted(database, low, high):
    database.call("pool_create", "edge", low, high)
    assert sorted(database.draw_the_rest("edge")) == numbers(low, high)


def test_a_new_column_gets_a_value_for_each_row(shop):
    shop.execute(f"CREATE TABLE old AS {series(1000)} SELECT n FROM series")
    shop.executescript("""
        ALTER TABLE old ADD COLUMN number; ALTER TABLE old ADD COLUMN id;
        UPDATE old SET number = idmint_draw('numbers'), id = idmint_new()""")
    assert shop.rows("SELECT count(DISTINCT number), count(DISTINCT id) FROM old") == [(1000, 1000)]


def test_released_values_come_last(shop):
    shop.execute("""CREATE TRIGGER free AFTER DELETE ON customer
                    BEGIN SELECT idmint_release('numbers', old.number); END""")
    freed = shop.value("INSERT INTO customer DEFAULT VALUES RETURNING number")
    shop.execute("DELETE FROM customer")
    for value in (freed, freed % 1000 + 1):
        with refused(f"{value}"):
            shop.call("release", "numbers", value)
    assert shop.call("remaining", "numbers") == 1000
    assert shop.draw_the_rest("numbers")[999:] == [freed]


def test_excluding_a_column(database):
    database.executescript(f"""
        SELECT idmint_pool_create('numbers', 1, 1000000, '{KEY}');
        CREATE TABLE customer (number INT UNIQUE DEFAULT (idmint_draw('numbers')));
        INSERT INTO customer VALUES (122724), (NULL), (2000000)""")
    for options, remaining in [(", 'skip_misfits', 'dry_run'", 1000000), ("", 999999)]:
        report = database.value(
            f"SELECT idmint_exclude('numbers', json_group_array(number){options}) FROM customer"
        )
        assert json.loads(report) == dict(added=1, known=0, outside=1, issued=0)
        assert database.call("remaining", "numbers") == remaining
    assert database.value("INSERT INTO customer DEFAULT VALUES RETURNING number") == 376511


def test_excluding_all_or_nothing(shop):
    for bad, cause in [("[1, 2.5]", "'2.5'"), ("[1, true]", "'true'"), ("[1, 2", "JSON")]:
        with refused(cause):
            shop.call("exclude", "numbers", bad)
    assert shop.call("remaining", "numbers") == 1000
    shop.call("exclude", "numbers", "[]")
    shop.call("exclude", "numbers", json.dumps([*range(1, 900), "0900"]))
    assert sorted(shop.draw_the_rest("numbers")) == numbers(901, 1000)


def test_growth_inside_one_insert(shop):
    shop.call("pool_grow_to", "numbers", 5000)
    shop.execute(f"{series(5000)} INSERT INTO customer (name) SELECT n FROM series")
    assert shop.value("SELECT last_insert_rowid()") == shop.value("SELECT changes()") == 5000
    assert shop.column("SELECT number FROM customer ORDER BY 1") == numbers(1, 5000)
    with refused("exhausted"):
        shop.call("draw", "numbers")


def test_the_status_table_and_settings(database):
    assert database.rows("SELECT * FROM idmint_pools") == []
    database.call("pool_create", "numbers", 1, 3000, None, 2500, 3100)
    database.call("exclude", "numbers", 5)
    database.draw("numbers", 600)
    assert database.rows("SELECT * FROM idmint_pools") == [
        ("numbers", "1..3000", 3000, 600, 1, 0, 2399, 20.0, 2500, 3100, 1, 0)
    ]
    database.call("pool_warn_below", "numbers", 2400)
    assert (status(database, "low"), status(database, "grow_to")) == (0, 3100)
    database.call("pool_grow_to", "numbers", None)
    assert (status(database, "low"), status(database, "grow_to")) == (1, None)


@pytest.mark.parametrize("off", [0, None])
def test_a_new_pool_is_low_at_a_tenth_unless_told_otherwise(database, off):
    database.call("pool_create", "a", 1, 1000)
    database.call("pool_create", "b", 1, 1000, None, None, 5000)
    database.call("pool_create", "c", 1, 1000, None, 0)
    database.call("code_pool_create", "d", "####")
    levels = "SELECT coalesce(warn_below, 0) FROM idmint_pools ORDER BY name"
    assert database.rows(levels) == [(100,), (500,), (0,), (1000,)]
    database.call("pool_warn_below", "a", off)
    assert database.rows(levels)[0] == (0,)


def test_a_pool_that_is_made_again_has_its_new_format(database):
    for letter in "AB":
        database.call("code_pool_create", "p", f"{letter}#")
        database.call("exclude", "p", f'["{letter}1"]')
        assert database.call("remaining", "p") == 9
        database.call("pool_drop", "p", True)


def test_low_water_is_logged_once(path):
    script = f""".log stderr
        BEGIN; SELECT idmint_pool_create('numbers', 1, 1000, NULL, 990);
        {series(50)} SELECT idmint_draw('numbers') FROM series; COMMIT;"""
    assert shell(path, script).stderr.count("pool 'numbers' is low: 989 left") == 1
    idmint("pool", "status", "numbers", "--check", "--store", path, status=4)


def test_the_command_line_shares_the_pools(shop, path):
    drawn = shop.draw("numbers", 10)
    idmint("pool", "extend", "numbers", "--max", 1100, "--store", path)
    drawn += map(int, lines("pool", "draw", "numbers", "-n", 1000, "--store", path))
    assert sorted(drawn + shop.draw_the_rest("numbers")) == numbers(1, 1100)
    shop.execute("DROP TABLE customer")
    idmint("pool", "drop", "numbers", "--yes", "--store", path)
    with refused("no pool 'numbers'"):
        shop.call("draw", "numbers")


def test_a_name_that_another_pool_has_taken(shop, path):
    shop.call("draw", "numbers")
    other = Database(path)
    other.execute("DROP TABLE customer")
    other.call("pool_drop", "numbers", True)
    other.call("pool_create", "numbers", 2001, 2100)
    assert sorted(shop.draw_the_rest("numbers")) == numbers(2001, 2100)


def test_more_pools_than_a_connection_keeps_open(database):
    starts = range(0, 40 * 10**6, 10**6)
    for start in starts:
        database.call("pool_create", f"tenant-{start}", start, start + 10**6 - 1)
    drawn = [database.call("draw", f"tenant-{start}") for start in [*starts] * 2]
    assert [value // 10**6 for value in drawn] == [*range(40)] * 2 and len(set(drawn)) == 80
    assert database.value("SELECT sum(used) FROM idmint_pools") == 80


def test_numbers_as_drivers_bind_them(database):
    database.call("pool_create", "numbers", "1", 1e3)
    assert status(database, "ranges") == "1..1000"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("draw('nope')", "idmint_draw: there is no pool 'nope'"),
        ("draw(NULL)", "the pool's name must be text, not NULL"),
        ("draw('numbers' || char(0))", "NUL"),
        ("draw('x''; DROP TABLE customer')", "name"),
        ("pool_drop('nope')", "no pool 'nope'"),
        ("pool_create('numbers', 1, 5)", "already exists"),
        ("pool_create('a', 5, 4)", "above"),
        ("pool_create('a', 1, 9223372036854775808)", "the maximum must be a 64-bit integer"),
        ("pool_create('a', 1, 9007199254740993.0)", "the maximum must be a 64-bit integer"),
        ("pool_create('a', '1,000', 5000)", "not '1,000'"),
        (f"pool_create('a', 1, 5, '{KEY}0')", "has 33 characters"),
        ("pool_warn_below('numbers', -1)", "0 or more"),
        ("pool_grow_to('numbers', 999)", "below its maximum"),
        ("pool_extend('numbers', 1000)", "1000"),
        ("exclude('numbers', '[1]', true)", "there is no advance"),
        ("exclude('numbers', '[1]', 0, 0, 1)", "there is no advance"),
        ("pool_drop('numbers', 'yes')", "forget must be"),
        ("release('numbers', NULL)", "not NULL"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(shop, call, cause):
    before = list(shop.iterdump())
    with pytest.raises(sqlite3.OperationalError) as caught:
        shop.execute(f"SELECT idmint_{call}")
    assert cause in str(caught.value) and KEY not in str(caught.value)
    assert list(shop.iterdump()) == before
