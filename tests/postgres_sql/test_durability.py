"""What was reported as done outlasts a crash, and is known to a synchronous standby."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from postgres_editions import FULL, PoolSession, every_edition, extension_only
from postgres_extension import Session, refused
from postgres_server import SUPERUSER
from product import idmint, lines
from servers import wait_until

# What the log holds differs from version to version.
pytestmark = pytest.mark.parametrize(
    "edition", every_edition("plain", "extension"), indirect=True, scope="module"
)


@contextlib.contextmanager
def restarted_with(server, **settings):
    before = server.settings
    server.settings = before | settings
    try:
        server.restart()
        yield
    finally:
        server.settings = before
        server.restart()


def by_client(db, count):
    return [int(line) for line in lines("pool", "draw", "p", "-n", count, "--store", db.uri)]


def assert_no_repeat_after_a_crash(db, draw=PoolSession.draw):
    before = draw(db, 3)
    db.server.restart(immediate=True)
    assert not set(before) & set(draw(db.another(), 40))


# ---- Sequences whose page the log holds as a copy ----


def grown(db):
    db.create_with_few_left(1, f", grow_to => {2 * FULL}")
    db.draw(2)


def extended_and_drawn_from(db):
    db.create_with_few_left(1)
    db.run("BEGIN; SELECT idmint_pool_extend('p', %s)", 2 * FULL)
    db.draw(2)
    db.run("COMMIT")


def created_and_drawn_from(db):
    db.run("BEGIN")
    db.create()
    db.draw()
    db.run("COMMIT")


def restored(db):
    db.create()
    db.draw(5)
    dump = idmint("pool", "dump", "p", "--retire", "--store", db.uri).stdout
    db.run("SELECT idmint_pool_drop('p')")
    idmint("pool", "restore", "--store", db.uri, input=dump)


def reserved_in_bulk(db):
    db.create(1, 2**40)
    db.reserve(10**7)


def test_new_sequences_with_a_minimal_log(edition):
    ways = [grown, extended_and_drawn_from, created_and_drawn_from]
    ways += [restored, reserved_in_bulk]
    with restarted_with(edition.server, wal_level="minimal", max_wal_senders=0):
        sessions = {way.__name__: edition.new_session() for way in ways}
        for way in ways:
            way(sessions[way.__name__])
        before = {name: set(db.draw(3)) for name, db in sessions.items()}
        edition.server.restart(immediate=True)
        assert [
            name for name, db in sessions.items() if before[name] & {*db.another().draw(9)}
        ] == []


def copy_of_a_pool_in_use(edition):
    with contextlib.closing(edition.new_session()) as db:
        db.create()
        db.draw(2)
    copy = edition.server.new_database(edition.owner, template=db.database)
    return contextlib.closing(PoolSession(edition.server, copy, edition.owner))


@pytest.mark.parametrize("draw", [PoolSession.draw, by_client])
def test_a_database_made_from_a_template(edition, draw):
    with copy_of_a_pool_in_use(edition) as db:
        assert_no_repeat_after_a_crash(db, draw)


def test_a_setback_that_only_a_prepared_transaction_knows_of(edition):
    with restarted_with(edition.server, max_prepared_transactions=1):
        db = edition.new_session()
        left = db.create_with_few_left(60)
        edition.server.restart(immediate=True)
        prepared = db.another()
        prepared.run("BEGIN")
        drawn = prepared.draw(10)
        prepared.run("PREPARE TRANSACTION 'draw'")
        edition.server.restart(immediate=True)
        early, old_snapshot = db.another(), db.another()
        old_snapshot.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        try:
            waiting = early.waiting_for(early.draw, 50)
        finally:
            db.another().run("COMMIT PREPARED 'draw'")
        assert sorted(drawn + waiting.result()) == sorted(left)
        with refused("40001", "may have been set back"):
            old_snapshot.draw()


# ---- A synchronous standby that is away ----


class AbsentStandby:
    def __init__(self, server):
        self.admin = Session(server, "postgres", SUPERUSER)

    def __enter__(self):
        self.admin.run("ALTER SYSTEM SET synchronous_standby_names = 'absent'")
        self.admin.run("SELECT pg_reload_conf()")
        probe = "SELECT pg_logical_emit_message(true, 'probe', '')"
        wait_until(lambda: self.waits(self.admin.server.execute, probe)[0], "commits waited")
        return self

    def __exit__(self, *_):
        self.admin.run("ALTER SYSTEM RESET synchronous_standby_names")
        self.admin.run("SELECT pg_reload_conf()")
        self.admin.connection.close()

    def waits(self, action, *arguments, **options):
        """Whether the action waited for the standby, and its result. Each wait is cancelled."""
        cancel = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
        waited = False
        with ThreadPoolExecutor(1) as executor:
            running = executor.submit(action, *arguments, **options)
            while not running.done():
                waited |= bool(self.admin.rows(cancel))
                time.sleep(0.005)
        return waited, running.result()


def test_a_prepared_draw_waits(edition):
    with restarted_with(edition.server, max_prepared_transactions=1):
        db = edition.new_session()
        db.create()
        db.draw()
        db.run("SET synchronous_commit = local")
        with AbsentStandby(db.server) as standby:
            db.run("BEGIN; SELECT idmint_draw('p')")
            waited, _ = standby.waits(db.run, "PREPARE TRANSACTION 'draw'")
            db.run("COMMIT PREPARED 'draw'")
            assert waited


def test_every_change_waits_whatever_the_session_has_set(fresh):
    first, second = fresh.create_with_few_left(2)
    fresh.run("CREATE TABLE t (n int); SET synchronous_commit = local")
    calls = [
        "draw('p')",
        f"exclude('p', '{{{second}}}')",
        f"exclude('p', '{{{second}}}')",
        "adopt('p', 't', 'n')",
        f"release('p', {first})",
        "draw('p')",
        f"pool_extend('p', {2 * FULL})",
        "pool_grow_to('p', NULL)",
        "pool_warn_below('p', NULL)",
        "pool_setback('p')",
        "pool_create('q', 1, 9)",
        "pool_drop('q', true)",
    ]
    with AbsentStandby(fresh.server) as standby:
        hasty = [call for call in calls if not standby.waits(fresh.run, f"SELECT idmint_{call}")[0]]
        assert hasty == []
        assert not standby.waits(fresh.run, "TABLE idmint_pools; INSERT INTO t VALUES (1)")[0]


@extension_only("SQL cannot act at the commit")
def test_the_extension_waits_though_the_setting_is_changed_after_a_draw(edition, fresh):
    fresh.create_with_few_left(2)
    fresh.release(fresh.draw()[0])
    script = "BEGIN; SELECT idmint_draw('p'); SET LOCAL synchronous_commit = off; COMMIT"
    with AbsentStandby(fresh.server) as standby:
        for kind in ("fresh", "released"):
            assert standby.waits(fresh.run, script)[0], kind


def test_no_command_reports_what_the_standby_lacks(fresh, tmp_path, monkeypatch):
    monkeypatch.setenv("IDMINT_STATE", str(tmp_path))
    fresh.create()
    (value,) = fresh.draw()
    dump = idmint("pool", "dump", "p", "--store", fresh.uri).stdout
    # A command that is run twice finds its work done, on the primary alone.
    commands = [
        *["hosts claim"] * 2,
        *["pool exclude p"] * 2,
        f"pool release p {value}",
        f"pool extend p --max {2 * FULL}",
        *["pool set p --warn-below 5"] * 2,
        "pool draw p",
        *["pool dump p --retire"] * 2,
        "pool dump p",
        "pool drop p --yes --forget",
        "pool restore",
        "pool create q --min 1 --max 9",
    ]

    def is_refused(command):
        text = dump if command == "pool restore" else "5\n"
        words = [*command.split(), "--store", fresh.uri]
        _, result = standby.waits(idmint, *words, input=text, status=None)
        return result.returncode == 1 and not result.stdout and "standby" in result.stderr

    with AbsentStandby(fresh.server) as standby:
        assert [command for command in commands if not is_refused(command)] == []
        assert not standby.waits(idmint, "pool", "dump", "p", "--store", fresh.uri)[0]
