"""Crashes, dumps, standbys and upgrades."""

import contextlib
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg2
import pytest
from postgres_extension import ExtensionServer, Session, refused
from postgres_server import AS_SERVER_USER
from servers import wait_until

CUSTOMERS = """
    SELECT idmint_pool_create('p', 1, %s);
    CREATE TABLE customer (id idmint PRIMARY KEY DEFAULT idmint_new(),
                           number int UNIQUE NOT NULL DEFAULT idmint_draw('p'))"""
ADD = "INSERT INTO customer SELECT FROM generate_series(1, %s) RETURNING id, number"


@pytest.fixture(scope="module")
def crashing(major):
    """A server that writes its log only when a commit makes it."""
    settings = {"wal_writer_delay": "10s", "bgwriter_delay": "10s", "bgwriter_lru_maxpages": 0}
    with ExtensionServer(major, settings) as server:
        yield server


@pytest.mark.parametrize("commit", ["on", "off"])
def test_a_committed_draw_outlasts_a_crash_though_another_wrote_the_log(crashing, commit):
    db = crashing.new_session()
    db.run("SELECT idmint_pool_create('p', 1, 1000)")
    db.run(f"SET synchronous_commit = {commit}")
    unfinished = db.another()
    unfinished.run("BEGIN; SELECT idmint_draw('p')")
    committed = db.value("SELECT idmint_draw('p')")
    crashing.restart(immediate=True)
    assert committed not in db.another().column(
        "SELECT idmint_draw('p') FROM generate_series(1, 99)"
    )


def test_immediate_shutdown_under_load(crashing):
    db = crashing.new_session()
    db.run(CUSTOMERS, 9_000_000)
    seen = []

    def work(number):
        try:
            session = db.another()
            while True:
                if number % 3 == 0:
                    seen.extend(session.rows(ADD, 3))
                elif number % 3 == 1:
                    seen.append(session.row("SELECT idmint_new(), idmint_draw('p')"))
                else:
                    session.run("BEGIN; SELECT idmint_draw('p'); ROLLBACK")
        except psycopg2.Error as error:
            assert error.pgcode in (None, "57P03"), "an error other than the end of the connection"

    for round in range(1, 4):
        goal = len(seen) + 500 * round
        with ThreadPoolExecutor(6) as threads:
            workers = [threads.submit(work, number) for number in range(6)]
            try:
                wait_until(lambda goal=goal: len(seen) > goal, "more values came")
            finally:
                crashing.stop(immediate=True)
        crashing.start()
        for worker in workers:
            worker.result()
        after = db.another().rows(ADD, 200)
        assert min(after)[0] > max(seen)[0]
        seen.extend(after)
    assert len({id for id, _ in seen}) == len({number for _, number in seen}) == len(seen)


def test_dump_and_restore_keep_values_and_grants(server):
    db, role = server.new_session(), server.new_role()
    db.run(CUSTOMERS, 1000)
    db.run(f"SELECT idmint_grant('p', %s); GRANT ALL ON customer TO {role}", role)
    db.run("SELECT idmint_pool_create('other', 1, 9)")
    before = db.rows(ADD, 500)
    restored = server.new_session(extension=False)
    server.psql(server.run("pg_dump", server.uri(db.database)).stdout, restored.database)

    restored = restored.another(role)
    assert restored.rows("SELECT * FROM customer ORDER BY id") == before
    restored.run(ADD, 500)
    assert restored.column("SELECT number FROM customer ORDER BY 1") == list(range(1, 1001))
    with refused("42501"):
        restored.run("SELECT idmint_draw('other')")


def test_a_promoted_standby_goes_on(crashing, major):
    db = crashing.new_session()
    db.run(CUSTOMERS, 1000)
    before = db.rows(ADD, 100)
    with contextlib.closing(ExtensionServer(major)) as standby:
        backup = [crashing.binaries / "pg_basebackup", "-d", crashing.uri(), "-D", standby.data]
        options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
        subprocess.run([*backup, *options], check=True, cwd=standby.directory, **AS_SERVER_USER)
        standby.start()
        copy = Session(standby, db.database)
        assert copy.value("SELECT idmint_new()") > before[-1][0]
        with refused("25006"):
            copy.run("SELECT idmint_draw('p')")

        # Even a commit that writes no row waits for a synchronous standby.
        db.run("ALTER SYSTEM SET synchronous_standby_names = '*'")
        db.run("SELECT pg_reload_conf()")
        try:
            wait_until(
                lambda: db.column("SELECT sync_state FROM pg_stat_replication") == ["sync"],
                "the standby was in step",
            )
            db.run("SELECT idmint_draw('p')")  # logs for the next draw too
            with standby.paused(), ThreadPoolExecutor(1) as threads:
                draw = threads.submit(db.another().value, "SELECT idmint_draw('p')")
                waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
                wait_until(lambda: draw.done() or db.column(waiting), "the draw ended or waited")
                assert not draw.done()
                db.run(f"SELECT pg_cancel_backend(pid) FROM ({waiting}) AS waiting")
            before += db.rows(ADD, 100)
        finally:
            db.run("ALTER SYSTEM RESET synchronous_standby_names")
            db.run("SELECT pg_reload_conf()")

        assert copy.value("SELECT pg_promote(true, 120)")
        after = copy.rows(ADD, 700)
        assert copy.value("SELECT count(*) FROM customer") == 900
        assert after[0][0] > before[-1][0]


def test_dropping_the_extension_keeps_the_pools(db):
    db.run("SELECT idmint_pool_create('p', 1, 100)")
    query = "SELECT idmint_draw('p') FROM generate_series(1, 50)"
    before = db.column(query)
    db.run("DROP EXTENSION idmint; CREATE EXTENSION idmint")
    assert sorted(before + db.column(query)) == list(range(1, 101))


def test_the_extension_can_have_a_schema_of_its_own(server):
    db = server.new_session(extension=False)
    db.run('CREATE SCHEMA idmint; CREATE SCHEMA "My keys"')
    with refused("42939"):
        db.run("CREATE EXTENSION idmint SCHEMA idmint")
    db.run("""DROP SCHEMA idmint; CREATE EXTENSION idmint SCHEMA "My keys";
              SELECT "My keys".idmint_pool_create('p', 7, 8);
              CREATE TABLE t AS SELECT 7 AS number;
              SELECT "My keys".idmint_adopt('p', 't', 'number')""")
    assert db.value("INSERT INTO t DEFAULT VALUES RETURNING number") == 8
    assert db.value('SELECT "My keys".idmint_time("My keys".idmint_new()::"My keys".idmint)')


def test_a_script_later_than_the_library_is_noticed(db):
    db.run("SELECT idmint_pool_create('p', 1, 100)")
    shared = db.value("SELECT setting FROM pg_config WHERE name = 'SHAREDIR'")
    control = Path(shared) / "extension" / "idmint.control"
    version = db.value("SELECT extversion FROM pg_extension WHERE extname = 'idmint'")
    update = control.with_name(f"idmint--{version}--99.0.sql")
    try:
        later = """CREATE OR REPLACE FUNCTION idmint_internal.code_version() RETURNS integer
                   LANGUAGE sql AS 'SELECT 99';"""
        update.write_text(f"{later} SELECT idmint_version();")
        shutil.copymode(control, update)
        with refused("IDM01", "later release"):
            db.run("ALTER EXTENSION idmint UPDATE TO '99.0'")
        db.run("SELECT idmint_new(), idmint_draw('p')")

        # As a standby sees an update that the primary's library allowed.
        update.write_text(later)
        db.run("ALTER EXTENSION idmint UPDATE TO '99.0'")
        with refused("IDM01"):
            db.run("SELECT idmint_draw('p')")
        with refused("IDM01"):
            db.another().run("SELECT idmint_new()")
    finally:
        update.unlink()
        db.run("DROP EXTENSION idmint CASCADE")
