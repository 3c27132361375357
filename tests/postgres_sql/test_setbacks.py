"""Noticing a setback, in both editions. test_durability.py has what needs a second server."""

import json

import pytest
from postgres_editions import FULL, at_once, shuffled
from postgres_extension import refused
from postgres_server import SUPERUSER
from product import idmint, lines

SETBACKS = "SELECT setbacks, setback_cause FROM idmint_pools"


def session_in(db, database):
    db.others.append(type(db)(db.server, database, db.user))
    return db.others[-1]


def dump_of(db, *options):
    return db.server.run("pg_dump", *options, db.server.uri(db.database)).stdout


def warnings_of(*sessions):
    return [text for one in sessions for text in one.connection.notices if "set back" in text]


def move(db):
    """Gives the pool's row another xmin, as a logical restore does."""
    db.run("UPDATE idmint.pool SET name = name")


def client_draws(db, count, uri=None):
    return [int(line) for line in lines("pool", "draw", "p", "-n", count, "--store", uri or db.uri)]


@pytest.mark.parametrize("options", [[], ["--no-privileges"]], ids=["whole", "no privileges"])
def test_a_restored_dump_goes_on_elsewhere_and_loses_nothing(fresh, options):
    left = fresh.create_with_few_left(600)
    role = fresh.server.new_role()
    fresh.run("SELECT idmint_grant('p', %s)", role)
    fresh.draw(100)
    dump = dump_of(fresh, *options)
    lost = fresh.draw(100)
    copy = session_in(fresh, fresh.server.new_database(fresh.user))
    fresh.server.psql(dump, copy.database)
    assert copy.row(SETBACKS) == (1, "moved")
    assert copy.column("SELECT problem FROM idmint_check()").count("setback") == 1
    drawn = copy.draw(200)
    assert not set(drawn) & set(lost) and len(warnings_of(copy)) == 1
    assert sorted(drawn + copy.draw(300)) == sorted(left[100:])


@pytest.mark.parametrize("options", [[], ["--disable-triggers"]], ids=["triggers", "no triggers"])
def test_migrations_and_then_the_data_alone(edition, fresh, options):
    migration = """SELECT idmint_pool_create('p', 100000, 999999);
                   CREATE TABLE t (n int UNIQUE DEFAULT idmint_draw('p'))"""
    insert = "INSERT INTO t SELECT FROM generate_series(1, 300) RETURNING n"
    fresh.run(migration + "; SELECT idmint_pool_create('later', 1, 1e9::bigint)")
    drawn = fresh.column(insert) + fresh.draw(50)
    later = fresh.value("SELECT idmint_draw('later')")
    copy = edition.new_session()
    fresh.others.append(copy)
    copy.run(migration + "; SELECT idmint_draw('p')")
    # The pool `later` is in no migration, so its sequences are not there to be set.
    dump = dump_of(fresh, "--data-only", *options)
    dump = "\n".join(line for line in dump.split("\n") if ':later"' not in line)
    fresh.server.psql(dump, copy.database)
    assert not set(copy.column(insert)) & set(drawn)
    assert copy.remaining() == 900000 - 650
    # As a dump of this database brings both rows at once, here with the migration's ahead.
    copy.run("""UPDATE idmint.pool SET revision = revision
                    + CASE id WHEN ((idmint.find(name)).pool).id THEN 0 ELSE 1e9 END""")
    assert copy.remaining() == 900000 - 650
    assert copy.value("SELECT idmint_draw('later')") != later
    assert copy.value("SELECT idmint_remaining('later')") == 10**9 - 9


def test_a_counter_that_was_reset_goes_on_from_its_ceiling(db):
    db.create()
    drawn = db.draw(200)
    db.run("""ALTER SEQUENCE idmint."pool:p" RESTART""")
    assert not set(db.draw(200)) & set(drawn)


def test_copies_of_a_database_part_ways(edition):
    first = edition.new_session()
    first.create()
    first.draw()
    first.close()
    copies = [edition.server.new_database(first.user, first.database) for _ in range(2)]
    drawn = [session_in(first, name).draw(5) for name in [first.database, *copies]]
    first.close()
    assert drawn[0] == shuffled(1, FULL, 1, 5) and len(set(sum(drawn, []))) == 15


def test_noticing_survives_a_rollback_and_waits_for_nobody(db):
    db.create()
    db.draw(10)
    move(db)
    first, old_snapshot, serializable = db.another(), db.another(), db.another()
    old_snapshot.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    serializable.run("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT 1")
    first.run("BEGIN")
    drawn = first.draw(3)
    db.run("SET lock_timeout = '20s'; BEGIN")
    drawn += db.draw(3)
    first.run("ROLLBACK")
    db.run("ROLLBACK")
    drawn += db.draw(3) + old_snapshot.draw(3) + serializable.draw(3)
    start = db.value("SELECT run_first FROM idmint.step LIMIT 1")
    assert start > FULL * 0.39 and drawn == shuffled(1, FULL, start, 15)
    assert len(warnings_of(db, first, old_snapshot, serializable)) == 1
    assert db.row(SETBACKS) == (1, "moved")


def test_many_sessions_notice_at_once_and_drain_the_pool(db):
    left = db.create_with_few_left(400)
    db.run("SELECT idmint_pool_setback('p')")
    drawn = db.draw(40)
    move(db)
    sessions = [db.another() for _ in range(6)]
    for session in sessions[::2]:
        session.run("SET default_transaction_isolation = 'repeatable read'")
    drawn += sum(at_once(lambda one: sum((one.draw(6) for _ in range(10)), []), sessions), [])
    assert sorted(drawn) == sorted(left) and len(warnings_of(*sessions)) == 1


def test_a_second_change_in_a_transaction_outdates_its_pages(db):
    left = db.create_with_few_left(40)
    db.run("BEGIN; SELECT idmint_pool_warn_below('p', 0)")
    drawn = db.draw(1)
    db.run("SELECT idmint_pool_setback('p'); COMMIT")
    assert sorted(drawn + db.draw(39)) == sorted(left)


def test_the_plan_is_that_of_the_library(db, tmp_path, monkeypatch):
    db.create(1, 70000)
    for _ in range(3):
        db.run("SELECT idmint_pool_setback('p')")
        db.draw(7)
    dump = idmint("pool", "dump", "p", "--store", db.uri).stdout
    elsewhere = ("--store", tmp_path / "pools.db")
    idmint("pool", "restore", *elsewhere, input=dump)
    # A restore is a setback, so the plan that it chose is put in place here too.
    plan = json.loads(idmint("pool", "dump", "p", *elsewhere).stdout)
    runs = [(run + ".." + run).split("..")[:2] for run in " ".join(plan["waiting"]).split()]
    db.run(
        """UPDATE idmint.pool
           SET (taken, run_start, run_first, run_end, waiting) = (21, 21, %s, %s, %s::int8range[]);
           UPDATE idmint.pool SET home = idmint.home('p')""",
        *(plan["cursor"], plan["run_end"], [f"[{first},{last}]" for first, last in runs]),
    )
    order = lines("pool", "draw", "p", "-n", 70000 - 21, *elsewhere)
    monkeypatch.setenv("IDMINT_STATE", str(tmp_path))  # which has no witness
    assert lines("pool", "draw", "p", "-n", 70000 - 21, "--store", db.uri) == order


def test_the_plan_stays_small(db):
    db.create()
    db.run("SELECT idmint_pool_setback('p') FROM generate_series(1, 100)")
    assert db.value("SELECT cardinality(waiting) FROM idmint.pool") <= 65
    assert db.row(SETBACKS) == (100, "declared") and db.remaining() == FULL


def test_a_pool_that_was_set_back_grows_once_half_is_gone(db):
    db.create_with_few_left(10, f", grow_to => {4 * FULL}")
    move(db)
    assert min(db.draw(10)) > FULL
    assert db.value("SELECT size FROM idmint_pools") == 2 * FULL


@pytest.mark.parametrize("keyless", [False, True], ids=["with the key", "keyless"])
def test_a_witness_sees_what_no_sign_shows(db, keyless):
    left = db.create_with_few_left(300)
    role = db.server.new_role()
    db.run("SELECT idmint_grant('p', %s)", role)
    uri = db.server.uri(db.database, role if keyless else db.user)
    drawn = client_draws(db, 200, uri)
    # As when the whole machine is put back.
    db.run("DELETE FROM idmint.ceiling; UPDATE idmint.visit SET steps = 0")
    db.skip_to(FULL - 300)
    assert "witnessed" in idmint("pool", "status", "p", "--json", "--store", uri).stdout
    assert sorted(drawn + client_draws(db, 100, uri)) == sorted(left)
    assert db.row(SETBACKS) == (1, "witnessed")


def test_a_client_notices_too(db):
    db.create()
    move(db)
    assert client_draws(db, 1) != shuffled(1, FULL, count=1)
    assert db.row(SETBACKS) == (1, "moved")


def test_a_crash_is_a_false_alarm_that_loses_nothing(fresh):
    fresh.create()
    fresh.draw(5)
    fresh.server.restart(immediate=True)
    after = fresh.another(SUPERUSER)
    assert after.draw() != shuffled(1, FULL, 5, 1) and len(warnings_of(after)) == 1
    assert after.remaining() == FULL - 6


def test_old_and_new_sessions_agree_once_the_servers_identity_is_hidden(fresh):
    fresh.create()
    fresh.draw()
    fresh.another(SUPERUSER).run("REVOKE EXECUTE ON FUNCTION pg_control_system() FROM PUBLIC")
    for session in [fresh.another(), fresh] * 2:
        session.draw()
    assert fresh.row(SETBACKS) == (1, "moved")


def test_a_dropped_pool_goes_on_where_it_was(db):
    db.create()
    db.draw(3)
    db.run("SELECT idmint_pool_drop('p')")
    with refused("42704", "it was dropped"):
        db.draw()
    with refused("55000", "had the range 1..1048576"):
        db.create(1, 9)
    db.run("SELECT idmint_pool_create('p', 1, %s)", FULL)
    assert db.draw() == shuffled(1, FULL, 3, 1)
    db.run("SELECT idmint_pool_drop('p'); SELECT idmint_pool_drop('p', forget => true)")
    db.create()
    assert db.draw() == shuffled(1, FULL, count=1)
