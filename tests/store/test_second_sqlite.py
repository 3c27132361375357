"""A program that has SQLite open itself, through the library's copy of SQLite or its own."""

import contextlib
import re
import sqlite3
import subprocess
import time

import pytest
from product import BUILD, IDMINT, ROOT, SANITIZED, idmint, run

pytestmark = pytest.mark.left_out(SANITIZED, reason="the program is built without sanitizers")

LINKS = {
    "shared": ["-lsqlite3"],
    # The linker lets the library use this copy too.
    "exported": ["-l:libsqlite3.a"],
    "hidden": ["-l:libsqlite3.a", "-Wl,--exclude-libs,ALL", "-s"],
}


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosts")
    source = ROOT / "tests/store/second_sqlite/host.c"
    library = [f"-I{ROOT}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lidmint"]
    for name, flags in LINKS.items():
        run("cc", source, "-o", folder / name, *library, *flags, "-lm", "-pthread")
    return folder


@pytest.mark.parametrize("mode", ["wal", "delete"])
@pytest.mark.parametrize(
    "link, store", [(link, "app.db") for link in LINKS] + [("hidden", "pools.db")]
)
def test_no_commit_is_lost_and_no_value_repeats(hosts, tmp_path, link, store, mode):
    database, store = tmp_path / "app.db", tmp_path / store
    idmint("pool", "create", "p", "--min=1", "--max=1000", "--store", store)
    setup = f"PRAGMA journal_mode = {mode}; CREATE TABLE orders (id)"
    other = [IDMINT, "pool", "draw", "p", "--store", store]
    output = run(hosts / link, database, setup, store, *other).splitlines()

    refusals = [line for line in output if not line.isdigit()]
    assert len(refusals) == (13 if (link, store) == ("hidden", database) else 0)
    assert all("status 7" in line and "its own copy of SQLite" in line for line in refusals)
    values = [line for line in output if line.isdigit()]
    assert len(set(values)) == len(values) == 18 - len(refusals)
    with contextlib.closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT count(*) FROM orders").fetchone() == (5,)


@pytest.mark.parametrize("link", ["shared", "hidden"])
def test_opening_the_file_by_a_link_during_a_draw(hosts, tmp_path, link):
    store, alias = tmp_path / "pools.db", tmp_path / "alias.db"
    idmint("pool", "create", "p", "--min=1", "--max=1000", "--store", store)
    alias.symlink_to(store)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with contextlib.closing(sqlite3.connect(store)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        with subprocess.Popen([hosts / link, alias], **pipes) as host:
            # A call that has to wait makes the queue.
            while not (queues := [*tmp_path.glob("*-idmint")]) and host.poll() is None:
                time.sleep(0.01)
            host.stdin.close()
            assert host.stdout.readline() == "open\n"
            holder.rollback()
            result = host.stdout.read().strip()
    # The call has written, so it fails as one whose outcome is unknown, and is no refusal.
    expected = r"status 11: .*its own copy of SQLite.*" if link == "hidden" else r"\d+"
    assert re.fullmatch(expected, result)
    assert [queue.name for queue in queues] == ["pools.db-idmint"]


def test_tables_of_sqlite_and_of_a_backup_tool_are_not_the_programs(hosts, tmp_path):
    store = tmp_path / "pools.db"
    idmint("pool", "create", "p", "--min=1", "--max=1000", "--store", store)
    with contextlib.closing(sqlite3.connect(store)) as connection:
        connection.executescript("CREATE TABLE _litestream_seq (id); ANALYZE")
    output = run(hosts / "hidden", ":memory:", "CREATE TABLE orders (id)", store, "/bin/true")
    assert [line.isdigit() for line in output.splitlines()] == [True] * 13
