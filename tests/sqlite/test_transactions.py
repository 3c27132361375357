"""Draws under commits, rollbacks, other connections and crashes."""

import multiprocessing.pool
import os
import signal
import sqlite3
import time

import pytest
from product import idmint
from sqlite_extension import Database, refused, series

pytestmark = pytest.mark.usefixtures("journal")
INSERT = "INSERT INTO customer DEFAULT VALUES RETURNING number"
FORK = multiprocessing.get_context("fork")


def assert_table_and_pool_make_the_range(database, lost, size=1000):
    used = database.column("SELECT number FROM customer")
    assert sorted(lost + used + database.draw_the_rest("numbers")) == list(range(1, size + 1))


def test_a_rollback_leaves_a_gap(shop, path):
    shop.execute("BEGIN")
    undone = shop.value(INSERT)
    shop.execute("ROLLBACK")
    Database(path).value(INSERT), shop.value(INSERT)
    assert_table_and_pool_make_the_range(shop, [undone])


@pytest.mark.parametrize("released", [False, True])
def test_a_value_that_a_rollback_used_up_is_located_as_used(shop, path, released):
    if released:
        idmint("pool", "release", "numbers", shop.draw_the_rest("numbers")[0], "--store", path)
    shop.execute("BEGIN")
    undone = shop.value(INSERT)
    shop.execute("ROLLBACK")
    assert "state     used" in idmint("pool", "locate", "numbers", undone, "--store", path).stdout


@pytest.mark.parametrize("begin", ["", "BEGIN"])
@pytest.mark.parametrize(("conflict", "kept"), [("ABORT", 0), ("FAIL", 49), ("ROLLBACK", 0)])
def test_a_statement_that_fails_halfway(shop, begin, conflict, kept):
    shop.execute("CREATE UNIQUE INDEX names ON customer (name)")
    shop.execute(begin)
    with refused("UNIQUE"):
        shop.execute(
            f"{series(99)} INSERT OR {conflict} INTO customer (name) SELECT n % 49 FROM series"
        )
    used = shop.column("SELECT number FROM customer")
    assert len(used) == kept and not set(used) & set(shop.draw_the_rest("numbers"))


def test_an_insert_that_exhausts_the_pool_is_undone_but_for_its_draws(shop):
    with refused("exhausted"):
        shop.execute(f"{series(1001)} INSERT INTO customer (name) SELECT n FROM series")
    assert (shop.call("remaining", "numbers"), shop.rows("SELECT * FROM customer")) == (0, [])


@pytest.mark.parametrize("size", [1100, 1200])
def test_an_extension_that_was_rolled_back(shop, path, size):
    shop.execute(f"{series(1000)} INSERT INTO customer (name) SELECT n FROM series")
    shop.executescript("BEGIN; SELECT idmint_pool_extend('numbers', 1100)")
    undone = shop.value(INSERT)
    shop.execute("ROLLBACK")
    other = Database(path)
    other.call("pool_extend", "numbers", size)
    for _ in range(20):
        shop.value(INSERT), other.value(INSERT)
    assert_table_and_pool_make_the_range(shop, [undone], size)


def test_the_first_pool_is_rolled_back_with_its_tables(database):
    database.executescript(
        "BEGIN; SELECT idmint_pool_create('a', 1, 999); SELECT idmint_draw('a'); ROLLBACK"
    )
    assert database.rows("SELECT * FROM sqlite_master") == []
    database.call("pool_create", "a", 5000, 5999)
    assert database.call("draw", "a") >= 5000


def test_pythons_implicit_transactions(shop, path):
    with Database(path, isolation_level="DEFERRED") as usual:
        usual.executemany("INSERT INTO customer (name) VALUES (?)", [("Ada",), ("Alan",)])
        usual.rollback()
        usual.execute("INSERT INTO customer (name) VALUES ('Ada')")
    assert shop.rows("SELECT remaining, setbacks FROM idmint_pools") == [(997, 0)]


def test_a_bare_draw_is_committed_before_its_row_is_seen(shop, path):
    rows = shop.execute(f"{series(100)} SELECT idmint_draw('numbers') FROM series")
    seen = [rows.fetchone()[0] for _ in range(5)]
    other = Database(path, timeout=0)
    assert other.call("remaining", "numbers") <= 995
    rows.close()
    shop.rollback()
    assert not set(seen) & set(other.draw_the_rest("numbers"))


def test_a_bare_draw_waits_for_an_unfinished_write(shop, path):
    pending = shop.execute("INSERT INTO customer (name) VALUES (1), (2), (3) RETURNING number")
    shop.call("draw", "numbers")
    head = "SELECT head FROM idmint_heads"
    drawn = shop.value(head)
    assert Database(path).value(head) != drawn
    pending.fetchall()
    assert Database(path).value(head) == drawn


def test_a_draw_that_cannot_commit_gives_no_value(shop, path, journal):
    impatient = Database(path, timeout=0)
    impatient.call("draw", "numbers")
    # With a rollback journal, a reader lets the draw begin and blocks only its commit.
    shop.execute("BEGIN IMMEDIATE" if journal == "wal" else "BEGIN")
    shop.rows("SELECT * FROM customer")
    with refused("busy", sqlite3.SQLITE_BUSY):
        impatient.call("draw", "numbers")
    shop.execute("COMMIT")
    assert len(impatient.draw_the_rest("numbers")) == 999


def test_a_read_only_connection(shop):
    shop.execute("PRAGMA query_only = ON")
    with refused("readonly", sqlite3.SQLITE_READONLY):
        shop.call("draw", "numbers")
    assert shop.call("remaining", "numbers") == 1000


def test_a_full_database_loses_one_value(shop):
    shop.execute(f"PRAGMA max_page_count = {shop.value('PRAGMA page_count') + 2}")
    with refused("full", sqlite3.SQLITE_FULL):
        while True:
            shop.execute("INSERT INTO customer (name) VALUES (zeroblob(500))")
    shop.execute("PRAGMA max_page_count = 1000")
    values = shop.column("SELECT number FROM customer") + shop.draw_the_rest("numbers")
    assert len(values) == len(set(values)) == 999


def empty_the_pool(path, statement):
    database, values = Database(path), []
    with refused("exhausted"):
        while True:
            values.append(database.value(statement))
    database.close()
    return values


def empty_the_pool_by_command(path):
    values = []
    while (result := idmint("pool", "draw", "race", "--store", path, status=None)).returncode == 0:
        values.append(int(result.stdout))
    assert result.returncode == 3, result.stderr
    return values


@pytest.mark.parametrize("workers", [FORK.Pool, multiprocessing.pool.ThreadPool])
def test_many_empty_one_growing_pool(database, path, workers):
    size = 2000 if os.environ.get("IDMINT_LONG") else 400
    database.call("pool_create", "race", 1, size // 4, None, None, size)
    database.execute("CREATE TABLE customer (number INT DEFAULT (idmint_draw('race')))")
    database.close()
    statements = [INSERT, "SELECT idmint_draw('race')"] * 3
    threads = set(os.listdir("/proc/self/task"))
    with workers(len(statements) + 1) as pool:
        by_command = pool.apply_async(empty_the_pool_by_command, [path])
        by_sql = pool.starmap(empty_the_pool, [(path, statement) for statement in statements], 1)
        assert sorted(sum(by_sql, by_command.get())) == list(range(1, size + 1))
    # The next test forks, and a thread that is still ending may hold the sanitizer's lock.
    while set(os.listdir("/proc/self/task")) - threads:
        time.sleep(0.01)


def draw_and_die(path, sender):
    database = Database(path)
    shown = [database.call("draw", "numbers"), database.value(INSERT)]
    database.executescript("PRAGMA cache_size = 1; BEGIN")
    rows = f"{series(300)} INSERT INTO customer (name) SELECT zeroblob(999) FROM series"
    sender.send(shown + database.column(f"{rows} RETURNING number"))
    os.kill(os.getpid(), signal.SIGKILL)


def test_a_killed_process_leaves_a_gap(shop, path):
    shop.close()
    receiver, sender = FORK.Pipe(duplex=False)
    child = FORK.Process(target=draw_and_die, args=(path, sender))
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL
    assert sorted(receiver.recv() + Database(path).draw_the_rest("numbers")) == [*range(1, 1001)]
    assert Database(path).value("SELECT setbacks FROM idmint_pools") == 0
