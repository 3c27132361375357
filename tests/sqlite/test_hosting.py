"""Loading, closing, copying a database, and where each function may be called from."""

import ctypes
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from sqlite_extension import EXTENSION, Database, refused, series, shell

SHOP = f"""
    SELECT idmint_pool_create('numbers', 1, 1000);
    CREATE TABLE customer (id TEXT PRIMARY KEY DEFAULT (idmint_new()),
                           number INT NOT NULL DEFAULT (idmint_draw('numbers')), name);
    SELECT idmint_exclude('numbers', '[1000]');
    {series(500)} INSERT INTO customer (name) SELECT n FROM series;"""
FINISH = f"""
    {series(499)} INSERT INTO customer (name) SELECT n FROM series;
    SELECT count(DISTINCT number), min(number), max(number), remaining FROM customer, idmint_pools;
    PRAGMA integrity_check;"""
FINISHED = "999|1|999|0\nok\n"


def test_it_uses_only_the_hosts_sqlite():
    listing = subprocess.check_output(
        ["readelf", "-Wd", "--dyn-syms", f"{EXTENSION}.so"], text=True
    )
    assert [word for word in listing.split() if "sqlite3" in word] == ["sqlite3_idmintsqlite_init"]


def test_a_second_copy_of_sqlite_is_refused(shop, tmp_path):
    loaded = re.search(r"/\S*/libsqlite3\.so\S*", Path("/proc/self/maps").read_text())[0]
    second = ctypes.CDLL(shutil.copy(loaded, tmp_path))
    connection, message = ctypes.c_void_p(), ctypes.c_char_p()
    second.sqlite3_open(b":memory:", ctypes.byref(connection))
    second.sqlite3_enable_load_extension(connection, 1)
    assert second.sqlite3_load_extension(connection, bytes(EXTENSION), None, ctypes.byref(message))
    assert b"another copy of SQLite" in message.value
    assert second.sqlite3_close(connection) == 0
    assert shop.call("remaining", "numbers") == 1000


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16be"])
def test_dump_and_reload(path, tmp_path, encoding):
    shell(path, f"PRAGMA encoding = '{encoding}'; {SHOP}")
    dump = shell(path, ".dump").stdout
    assert shell(tmp_path / "copy.db", dump + FINISH).stdout == FINISHED


def test_vacuum(path):
    assert shell(path, f"{SHOP} PRAGMA page_size = 512; VACUUM; {FINISH}").stdout.endswith(FINISHED)


def test_loading_again_and_in_memory():
    again = f"SELECT load_extension('{EXTENSION}');"
    script = f"{SHOP}\n.load '{EXTENSION}'\n{again}\nBEGIN; {FINISH}"
    assert shell(":memory:", script).stdout.endswith(FINISHED)


def test_pools_are_those_of_the_main_database(shop, tmp_path):
    other = Database(tmp_path / "other.db")
    other.call("pool_create", "theirs", 1, 9)
    shop.execute("ATTACH ? AS other", (str(other.path),))
    with refused("no pool 'theirs'"):
        shop.call("draw", "theirs")


def test_an_untrusted_schema_may_read_but_not_draw(shop):
    shop.executescript("""
        CREATE TABLE event (id DEFAULT (idmint_new('20')), made AS (idmint_time(id, '20')));
        CREATE INDEX shown ON event (idmint_format(id, '20'));
        CREATE VIEW stock AS SELECT remaining + idmint_remaining(name) FROM idmint_pools;""")
    script = """PRAGMA trusted_schema = OFF;
        INSERT INTO event DEFAULT VALUES;
        INSERT INTO customer (number) VALUES (idmint_draw('numbers'));
        SELECT date(made) > 0, stock.* FROM event, stock;
        INSERT INTO customer DEFAULT VALUES;"""
    result = shell(shop.path, script, status=1)
    assert result.stdout == "1|1998\n"
    assert "unsafe use of idmint_draw()" in result.stderr


@pytest.mark.parametrize(
    "call",
    [
        "pool_drop('numbers')",
        "pool_setback('numbers')",
        "pool_create('more', 1, 2)",
        "pool_extend('numbers', 2000)",
        "pool_warn_below('numbers', 5)",
        "pool_grow_to('numbers', 2000)",
        "exclude('numbers', '[1]')",
    ],
)
def test_no_schema_may_manage_a_pool(shop, call):
    shop.execute(f"CREATE VIEW managing AS SELECT idmint_{call}")
    with refused("unsafe use"):
        shop.rows("SELECT * FROM managing")


@pytest.mark.parametrize("call", ["new()", "draw('numbers')", "remaining('numbers')"])
def test_changing_results_stay_out_of_indexes(shop, call):
    with refused("non-deterministic"):
        shop.execute(f"CREATE INDEX wrong ON customer (idmint_{call})")


def test_a_trigger_on_the_pool_tables_cannot_hang_the_connection(shop):
    shop.execute("""CREATE TRIGGER audit AFTER INSERT ON idmint_pages
                    BEGIN SELECT idmint_remaining('numbers'); END""")
    with refused("from a trigger"):
        shop.call("pool_extend", "numbers", 2000)
    assert shop.call("remaining", "numbers") == 1000


def test_a_damaged_pool_is_refused(shop):
    shop.call("draw", "numbers")
    shop.execute("UPDATE idmint_heads SET head = zeroblob(length(head))")
    for query in ("SELECT idmint_draw('numbers')", "SELECT * FROM idmint_pools"):
        with refused("is damaged"):
            shop.rows(query)
