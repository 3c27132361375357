"""The pool functions, in both editions."""

import contextlib
import random
import time

import psycopg2.errors
import pytest
from postgres_editions import FULL, KEY, at_once, shuffled
from postgres_extension import refused
from postgres_server import SUPERUSER
from product import idmint, lines

EXHAUSTED, REFUSED, DENIED, NO_POOL, BAD_ARGUMENT = "2200H", "55000", "42501", "42704", "22023"
HIGHEST = 2**63 - 1


# ---- Drawing ----


@pytest.mark.parametrize(
    "low, high",
    [(100000, 999999), (-5000, 5000), (1, 200), (0, FULL), (1, HIGHEST), (-HIGHEST - 1, -2)],
)
def test_values_are_those_of_the_library(db, low, high):
    db.create(low, high)
    count = min(80, (high - low) // 20)  # past the first page, which is worked out in another way
    order = shuffled(low, high, count=2 * count)
    assert db.draw(count) == order[:count]
    assert db.exclude(order[1:-1]) == {"issued": count - 1, "added": count - 1}
    assert db.draw() == order[-1:] and db.remaining() == high - low + 1 - 2 * count


def test_too_many_draws_are_refused_before_the_first(db):
    many = "SELECT idmint_draw('p') FROM generate_series(1, idmint_enough('p', %s))"
    db.run("SELECT idmint_pool_create('p', 1, 9, grow_to => 20)")
    db.exclude([1, 2])
    db.run("SELECT idmint_release('p', idmint_draw('p'))")
    with pytest.raises(psycopg2.errors.SequenceGeneratorLimitExceeded, match="18 values left"):
        db.column(many, 19)
    assert sorted(db.column(many, 18)) == list(range(3, 21))


def test_pools_without_a_key_differ(db):
    db.run("SELECT idmint_pool_create(name, 1, 1e15::bigint) FROM unnest('{p,q}'::text[]) AS name")
    assert db.value("SELECT idmint_draw('p') <> idmint_draw('q')")


BAD_CALLS = [
    ("idmint_pool_create('p', 1, 9)", "42710", "exists already"),
    ("idmint_pool_create('q', 5, 4)", BAD_ARGUMENT, "5..4"),
    ("idmint_pool_create('q', NULL, 4)", BAD_ARGUMENT, "holds no values"),
    (f"idmint_pool_create('q', 0, {HIGHEST})", "54000", "2^63 - 1"),
    ("idmint_pool_create('-q', 1, 9)", BAD_ARGUMENT, "cannot name a pool"),
    ("idmint_pool_create(repeat('q', 64), 1, 9)", BAD_ARGUMENT, "cannot name a pool"),
    ("idmint_pool_create(E'q\\n', 1, 9)", BAD_ARGUMENT, "cannot name a pool"),
    ("idmint_pool_create('q', 1, 9, 'abc')", BAD_ARGUMENT, "32 hexadecimal"),
    ("idmint_pool_create('q', 1, 9, warn_below => -1)", BAD_ARGUMENT, "negative"),
    ("idmint_pool_create('q', 1, 9, grow_to => 8)", BAD_ARGUMENT, "grow_to is 8"),
    ("idmint_draw('q')", NO_POOL, "no pool named 'q'"),
    ("idmint_draw(NULL)", NO_POOL, "no pool named NULL"),
    ("idmint_remaining('q')", NO_POOL, "no pool named 'q'"),
    ("idmint_pool_drop('q')", NO_POOL, "no pool named 'q'"),
    ("idmint_pool_extend('p', 7)", BAD_ARGUMENT, "adds nothing"),
    ("idmint_pool_extend('p', -5, 1)", REFUSED, "overlaps 1..1048576"),
    ("idmint_release('p', 0)", BAD_ARGUMENT, "in no range"),
    ("idmint_release('p', 1)", REFUSED, "not reached"),
    ("idmint_grant('p', 'nobody')", NO_POOL, "no role named"),
]


def test_bad_calls_change_nothing(db):
    db.create()
    for call, sqlstate, cause in BAD_CALLS:
        with refused(sqlstate, cause):
            db.run(f"SELECT {call}")
        assert db.rows("SELECT name, size, remaining FROM idmint_pools") == [("p", FULL, FULL)], (
            call
        )


def test_making_a_pool_can_be_replayed(db):
    for _ in range(2):
        db.create(settings=", if_not_exists => true")
        db.draw()
    assert db.remaining() == FULL - 2
    with refused("42710", "1..1048576, not 1..9"):
        db.create(1, 9, ", if_not_exists => true")
    with refused("42710", "another key"):
        db.run("SELECT idmint_pool_create('p', 1, %s, %s, if_not_exists => true)", FULL, "f" * 32)
    with refused("42710"):
        db.create(settings=", if_not_exists => false")


def test_a_new_column_gets_a_value_for_each_row(db):
    db.create()
    db.run("CREATE TABLE t AS SELECT generate_series(1, 1000) AS row")
    db.run("ALTER TABLE t ADD n int DEFAULT idmint_draw('p'), ADD id text DEFAULT idmint_new()")
    assert db.row("SELECT count(DISTINCT n), count(DISTINCT id) FROM t") == (1000, 1000)


def test_parallel_plans_repeat_nothing(db):
    db.create()
    force = "force_parallel_mode" if db.major < 16 else "debug_parallel_query"
    for setting in ("parallel_setup_cost", "parallel_tuple_cost", "min_parallel_table_scan_size"):
        db.run(f"SET {setting} = 0")
    db.run(f"SET {force} = on; CREATE TABLE t AS SELECT generate_series(1, 500) AS row")
    db.run("CREATE TEMP TABLE made AS SELECT idmint_draw('p') AS n, idmint_new() AS id FROM t")
    assert db.row("SELECT count(DISTINCT n), count(DISTINCT id) FROM made") == (500, 500)
    reading = "SELECT count(idmint_time(idmint_at('2020-01-01', row))) FROM t"
    assert "Gather" in str(db.column(f"EXPLAIN {reading}")) and db.value(reading) == 500


def test_draws_on_an_empty_pool_cost_the_next_range_nothing(db):
    left = db.create_with_few_left(3)
    assert db.draw(3) == left
    for _ in range(40):
        with refused(EXHAUSTED, "pool 'p' is exhausted"):
            db.draw()
    db.run("SELECT idmint_pool_extend('p', %s)", 2 * FULL)
    assert db.remaining() == FULL
    assert db.draw(5) == shuffled(FULL + 1, 2 * FULL, count=5)


def test_a_rollback_leaves_a_gap(db):
    db.create()
    db.run("BEGIN; SELECT idmint_draw('p'); ROLLBACK")
    assert db.draw() == shuffled(1, FULL, 1, 1)


def test_a_rollback_across_growth_leaves_a_gap(db):
    db.create_with_few_left(1, f", grow_to => {4 * FULL}")
    db.run("BEGIN")
    db.draw(4)
    db.run("ROLLBACK")
    assert db.draw() == shuffled(FULL + 1, 2 * FULL, 3, 1)


@pytest.mark.parametrize("upkeep", ["ANALYZE", "VACUUM FREEZE", "VACUUM FULL"])
@pytest.mark.parametrize("way", ["released", "returned"])
def test_a_rollback_of_a_value_that_came_back_leaves_a_gap(db, way, upkeep):
    left = db.create_with_few_left(5)
    for value in db.draw(5):
        if way == "released":
            db.release(value)
    if way == "returned":
        db.run("SELECT idmint.give_back(current_user, 'p', NULL, %s, 0)", [FULL - 5, 5])
    db.run(f"{upkeep} idmint.returned")
    db.run("BEGIN")
    undone = db.draw(2)
    db.run("ROLLBACK")
    db.run(f"{upkeep} idmint.returned")
    assert db.remaining() == 3
    assert sorted(db.draw(3) + undone) == sorted(left)
    with refused(EXHAUSTED):
        db.draw()
    db.release(undone[0])
    assert db.draw() == undone[:1]


def test_a_release_that_commits_late_is_not_lost(db):
    db.create_with_few_left(40)
    values = db.draw(40)
    slow = db.another()
    slow.run("BEGIN; SELECT idmint_release('p', unnest(%s))", values[:20])
    db.run("SELECT idmint_release('p', unnest(%s))", values[20:])
    drawn = db.draw(20)
    slow.run("COMMIT")
    assert db.remaining() == 20 and sorted(drawn + db.draw(20)) == sorted(values)


def test_frozen_values_of_one_rank_are_all_drawn(db):
    db.create_with_few_left(4)
    values = db.draw(4)
    db.run("SELECT idmint_release('p', unnest(%s))", values)
    db.run("UPDATE idmint.returned SET rank = 7")
    db.run("VACUUM FREEZE idmint.returned")
    assert sorted(db.draw(4)) == sorted(values)


# ---- Excluding, adopting and releasing ----


def test_exclude_reports_each_kind_of_value(db):
    left = db.create_with_few_left(10)
    db.draw(2)
    db.release(left[0])
    listed = [left[0], left[1], left[5], left[5], None, -7]
    assert db.exclude(listed) == {"added": 2, "issued": 1, "outside": 1}
    assert db.exclude(listed) == {"known": 3, "issued": 1}
    assert db.remaining() == 7
    assert db.draw(7) == left[2:5] + left[6:]


def test_a_new_range_leaves_out_values_that_were_outside(db):
    db.create_with_few_left(1)
    order = shuffled(-FULL, -1, count=4)
    db.exclude([order[0], order[2], -FULL - 1])
    db.run("SELECT idmint_pool_extend('p', %s, -1)", -FULL)
    assert db.remaining() == 1 + FULL - 2
    assert db.draw(3)[1:] == [order[1], order[3]]


def test_adoption(db):
    order = shuffled(100000, 999999, count=3000)
    live = set(random.Random(1).sample(order, 2000))
    db.create(100000, 999999)
    db.run('CREATE TABLE t ("Number" int UNIQUE DEFAULT 0)')
    db.run("INSERT INTO t SELECT unnest(%s)", [*live, None, 5])
    with refused("42703"):
        db.run("SELECT idmint_adopt('p', 't', 'number')")
    assert db.row("SELECT * FROM idmint_adopt('p', 't', 'Number')") == (2000, 0, 1, 0, 0)
    assert db.remaining() == 900000 - 2000
    new = db.column('INSERT INTO t SELECT FROM generate_series(1, 1000) RETURNING "Number"')
    assert new == [value for value in order if value not in live]


@pytest.mark.parametrize("constraint", ["", "UNIQUE"])
def test_an_adopted_column_has_an_index_for_draws_to_look_in(db, constraint):
    db.create()
    first, second = shuffled(1, FULL, count=2)
    db.run(f"CREATE TABLE t (n int {constraint})")
    db.run("SELECT idmint_adopt('p', 't', 'n') FROM generate_series(1, 2)")
    db.run("INSERT INTO t VALUES (%s)", first)
    assert db.value("INSERT INTO t DEFAULT VALUES RETURNING n") == second
    assert db.value("SELECT count(*) FROM pg_indexes WHERE tablename = 't'") == 1
    db.run("CREATE UNIQUE INDEX t_n_idx ON t (n)")  # the usual name is left free


def test_adoption_waits_for_rows_that_are_on_their_way(db):
    db.create()
    first, second = shuffled(1, FULL, count=2)
    db.run("CREATE TABLE t (n int)")
    writer = db.another()
    writer.run("BEGIN; INSERT INTO t VALUES (%s)", first)
    adoption = db.waiting_for(db.run, "SELECT idmint_adopt('p', 't', 'n')")
    writer.run("COMMIT")
    adoption.result()
    assert db.draw() == [second]


def test_adoption_refuses_to_overlook_rows(db):
    db.create()
    db.run("CREATE TABLE t (n int)")
    db.run("ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    with refused(DENIED, "row-level security"):
        db.run("SELECT idmint_adopt('p', 't', 'n')")


def test_released_values_come_last_and_once(db):
    left = db.create_with_few_left(4)
    db.exclude([left[1]])
    assert db.draw(2) == [left[0], left[2]]
    db.release(left[0])
    db.release(left[1])
    with refused(REFUSED, "returned already"):
        db.release(left[0])
    assert db.remaining() == 3
    assert db.draw() == [left[3]]
    assert sorted(db.draw(2)) == sorted(left[:2])
    assert db.exclude([left[1]]) == {"issued": 1}
    with refused(EXHAUSTED):
        db.draw()


# ---- Running low ----


def test_low_water(db):
    db.create_with_few_left(10, ", warn_below => 5")
    db.draw(5)
    assert not db.connection.notices and not db.value("SELECT low FROM idmint_pools")
    db.draw(3)
    (warning,) = db.connection.notices
    assert "pool 'p' is low: 4 values are left" in warning
    assert db.value("SELECT low FROM idmint_pools")
    db.run("SELECT idmint_pool_grow_to('p', %s)", FULL + 10)
    db.draw()
    assert len(db.connection.notices) == 1 and not db.value("SELECT low FROM idmint_pools")
    db.run("SELECT idmint_pool_grow_to('p', NULL), idmint_pool_warn_below('p', NULL)")
    db.draw()
    assert len(db.connection.notices) == 1


def test_each_low_pool_warns_once_in_a_transaction(db):
    db.run(
        "SELECT idmint_pool_create(unnest('{p,q}'::text[]), 1, %s, warn_below => %s)", FULL, FULL
    )
    both = "SELECT idmint_draw('p'), idmint_draw('q');"
    for _ in range(2):
        db.run(f"BEGIN; {both} {both} COMMIT")
    assert [notice.split("'")[1] for notice in db.connection.notices] == ["p", "q", "p", "q"]


def test_a_draw_of_a_released_value_commits_synchronously(db):
    db.create_with_few_left(1)
    db.release(db.draw()[0])
    db.run("SET synchronous_commit = off")
    db.run("BEGIN; SELECT idmint_draw('p')")
    assert db.value("SHOW synchronous_commit") == "on"
    assert db.value("COMMIT; SHOW synchronous_commit") == "off"


def test_the_status_view(db):
    left = db.create_with_few_left(10, ", warn_below => 3")
    db.exclude([left[9]])
    db.release(db.draw(2)[0])
    assert db.row(
        "SELECT ranges, used, excluded, returned, remaining, percent_full::text, warn_below "
        "FROM idmint_pools"
    ) == ("1..1048576", FULL - 9, 1, 1, 8, "99.9", 3)


def test_racing_sessions_grow_a_pool_once(db):
    left = db.create_with_few_left(20, f", grow_to => {3 * FULL}")
    grown = shuffled(FULL + 1, 2 * FULL, count=61)
    db.exclude([grown.pop(7)])
    drawn = at_once(lambda session: session.draw(10), [db.another() for _ in range(8)])
    assert sorted(sum(drawn, [])) == sorted(left + grown)
    assert db.value("SELECT ranges FROM idmint_pools") == "1..1048576, 1048577..2097152"


def test_growth_stops_at_its_ceiling(db):
    db.create_with_few_left(1, f", grow_to => {FULL + 50000}")
    assert db.draw(2)[1] > FULL
    db.skip_to(FULL + 50000)
    with refused(EXHAUSTED):
        db.draw()
    assert db.value("SELECT size FROM idmint_pools") == FULL + 50000


# ---- Sessions side by side ----


def draw_until_exhausted(session):
    values = []
    with refused(EXHAUSTED):
        while True:
            values.append(session.value("INSERT INTO t DEFAULT VALUES RETURNING n"))
    return values


def test_eight_sessions_empty_a_pool(db):
    left = db.create_with_few_left(200)
    db.run("CREATE TABLE t (n int DEFAULT idmint_draw('p'))")
    drawn = at_once(draw_until_exhausted, [db.another() for _ in range(8)])
    assert sorted(sum(drawn, [])) == sorted(left)
    db.run("SELECT idmint_pool_extend('p', %s)", 2 * FULL)
    assert db.remaining() == FULL


def test_clients_and_column_defaults_share_a_pool(db):
    left = db.create_with_few_left(1500)
    db.exclude(left[::3])
    db.run("CREATE TABLE t (n int DEFAULT idmint_draw('p'))")

    def draw(session):
        if session:
            return draw_until_exhausted(session)
        values = []
        while taken := lines("pool", "draw", "p", "-n", 70, "--store", db.uri, status=None):
            assert len(taken) == 70
            values += map(int, taken)
        return values

    drawn = sum(at_once(draw, [None, None, db.another(), db.another()]), [])
    assert sorted(drawn + db.draw(db.remaining())) == sorted(set(left) - set(left[::3]))


def test_draws_amid_exclusions_and_releases(db):
    left = db.create_with_few_left(600)
    db.exclude(left[::2])
    kept, freed = [], []

    def draw(session, isolation):
        session.run(f"SET default_transaction_isolation = '{isolation}'")
        with refused(EXHAUSTED):
            while True:
                with contextlib.suppress(psycopg2.errors.SerializationFailure):
                    kept.extend(session.draw())

    def release_as_soon_as_passed(session):
        for value in left[:100:2]:
            for _ in range(20):
                with contextlib.suppress(psycopg2.errors.ObjectNotInPrerequisiteState):
                    session.release(value)
                    freed.append(value)
                    break

    def exclude(session):
        return [value for value in left[:300:-14] if "added" in session.exclude([value])]

    *_, excluded = at_once(
        lambda job: job[0](*job[1:]),
        [
            (draw, db.another(), "read committed"),
            (draw, db.another(), "repeatable read"),
            (release_as_soon_as_passed, db.another()),
            (exclude, db.another()),
        ],
    )
    kept += db.draw(db.remaining())
    # A draw that runs beside an exclusion may still take its value.
    assert len(set(kept)) == len(kept) and {*kept, *excluded} == {*left[1::2], *freed}


def test_open_transactions_hold_up_neither_draws_nor_extending_nor_releasing(db):
    db.create()
    other = db.another()
    other.run("BEGIN; SELECT idmint_draw('p')")
    db.run("SET lock_timeout = '20s'; BEGIN")
    db.release(db.draw()[0])
    db.run("SELECT idmint_pool_extend('p', %s)", 2 * FULL)
    other.run("SET lock_timeout = '20s'")
    assert other.draw() == shuffled(1, FULL, 2, 1)


@pytest.mark.parametrize("change", ["idmint_pool_setback('p')", "idmint_pool_drop('p')"])
def test_a_setback_and_a_drop_wait_for_open_draws(db, change):
    db.create()
    drawer = db.another()
    drawer.run("BEGIN; SELECT idmint_draw('p')")
    changing = db.waiting_for(db.run, f"SELECT {change}")
    drawer.run("COMMIT")
    changing.result()


def test_an_exclusion_and_draws_do_not_wait_for_each_other(db):
    db.create()
    order = shuffled(1, FULL, count=6)
    drawer = db.another()
    for session in (db, drawer):
        session.run("SET lock_timeout = '20s'; BEGIN")
        session.draw()
    db.exclude([order[3], order[4]])
    assert drawer.draw() == [order[2]]
    db.run("COMMIT")
    assert drawer.draw() == [order[5]]


def test_excluding_row_by_row_is_linear(db):
    db.create()
    reads = """SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) FROM pg_class
               WHERE relnamespace = 'idmint'::regnamespace"""
    exclude = "SELECT count(idmint_exclude('p', ARRAY[n, -n])) FROM generate_series(%s, %s) AS n"
    db.run("BEGIN")
    costs = []
    for start in range(1, 1200, 300):
        before = db.value(reads)
        db.run(exclude, start, start + 299)
        costs.append(db.value(reads) - before)
    db.run("COMMIT")
    assert 2 * costs[3] < 3 * costs[1] and db.remaining() == FULL - 1200


@pytest.mark.parametrize("change", ["exclude('p', '{%s}')", "pool_setback('p')"])
def test_an_old_snapshot_fails_rather_than_miss_a_change(db, change):
    db.create()
    first, second = shuffled(1, FULL, count=2)
    drawer = db.another()
    drawer.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    db.run(f"BEGIN; SELECT idmint_{change.replace('%s', str(first))}; ROLLBACK")
    db.run("SELECT idmint_pool_extend('p', %s)", 2 * FULL)
    assert drawer.draw() == [first]
    drawer.run("ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    db.run(f"SELECT idmint_{change.replace('%s', str(second))}")
    with refused("40001"):
        drawer.draw()


def test_serializable_draws_do_not_conflict(db):
    db.create()
    sessions = [db.another(), db.another()]
    for step in ("BEGIN ISOLATION LEVEL SERIALIZABLE", "SELECT idmint_draw('p')", "COMMIT"):
        for session in sessions:
            session.run(step)
    assert db.remaining() == FULL - 2


def test_an_old_snapshot_cannot_release_or_draw_a_value_twice(db):
    (value,) = db.create_with_few_left(1)
    db.draw()
    late = db.another()
    late.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    db.release(value)
    with refused("40001"):
        late.release(value)
    late.run("ROLLBACK; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    assert db.draw() == [value]
    with refused(EXHAUSTED):
        late.draw()


def test_a_retired_pool_gives_nothing(db):
    db.create()
    db.draw()
    idmint("pool", "dump", "p", "--retire", "--store", db.uri)
    with refused(REFUSED, "retired"):
        db.draw()


# ---- Backups, crashes and installing ----


def after_a_lost_log_record(db, draw):
    """A value drawn and committed while another transaction's log record covers it, and the values
    that come after a crash."""
    db.run("CHECKPOINT")
    other = db.another()

    def both_draw():
        other.run(f"BEGIN; SELECT {draw}; ROLLBACK")
        return db.value(f"SELECT {draw}")

    committed = db.server.crash_with_unflushed_log(both_draw)
    return committed, db.another().column(f"SELECT {draw} FROM generate_series(1, 40)")


def test_a_committed_draw_outlasts_a_crash_where_bare_nextval_does_not(fresh):
    fresh.create()
    fresh.run("CREATE SEQUENCE bare")
    committed, later = after_a_lost_log_record(fresh.another(SUPERUSER), "idmint_draw('p')")
    assert committed not in later
    committed, later = after_a_lost_log_record(fresh.another(SUPERUSER), "nextval('bare')")
    assert committed in later


def test_an_immediate_shutdown_under_load(fresh):
    fresh.create()
    received = []

    def work(session):
        if session is None:
            while len(received) < 200:
                time.sleep(0.01)
            return fresh.server.restart(immediate=True)
        with pytest.raises(psycopg2.Error):
            while True:
                session.run("BEGIN; SELECT idmint_draw('p'); ROLLBACK")
                received.extend(session.draw())

    at_once(work, [None, *(fresh.another() for _ in range(4))])
    received += fresh.another().draw(300)
    assert len(set(received)) == len(received)


def test_an_edition_installed_after_a_client_keeps_the_pools(edition):
    db = edition.new_session(install=False)
    idmint("pool", "create", "p", "--min", 1, "--max", FULL, "--key", KEY, "--store", db.uri)
    drawn = [int(line) for line in lines("pool", "draw", "p", "-n", 3, "--store", db.uri)]
    edition.install(db.database)
    assert drawn + db.draw(2) == shuffled(1, FULL, count=5)
    db.close()


def test_what_a_superuser_made_serves_the_owners_clients(fresh):
    assert fresh.rows("TABLE idmint_pools") == []
    fresh.another(SUPERUSER).create()
    assert lines("pool", "draw", "p", "--store", fresh.uri) == [str(*shuffled(1, FULL, count=1))]


@pytest.mark.parametrize(
    ("call", "warn_below"),
    [
        ("pool_create('p', 1, 101)", 11),
        ("pool_create('p', 1, 5)", 2),
        ("pool_create('p', 1, 100, grow_to => 1000, if_not_exists => true)", 100),
        ("pool_create('p', -9, 0, grow_to => 9223372036854775807)", 922337203685477581),
        ("pool_create('p', 1, 100, warn_below => 0)", 0),
        ("code_pool_create('p', '###')", 100),
        ("code_pool_create('p', '###', warn_below => 0)", 0),
    ],
)
def test_a_new_pool_is_low_at_a_tenth(db, call, warn_below):
    db.run(f"SELECT idmint_{call}")
    assert db.value("SELECT warn_below FROM idmint_pools") == warn_below


@pytest.mark.parametrize("order", [1, -1])
def test_settings_that_change_at_once_are_both_kept(db, order):
    db.create()
    first, second = ["warn_below('p', 7)", f"grow_to('p', {2 * FULL})"][::order]
    other = db.another()
    db.run(f"BEGIN; SELECT idmint_pool_{first}")
    change = other.waiting_for(other.run, f"SELECT idmint_pool_{second}")
    db.run("COMMIT")
    change.result()
    assert db.row("SELECT warn_below, grow_to FROM idmint_pools") == (7, 2 * FULL)
