"""Work that must not grow with the pool. It is counted in pages, locks and log, and never timed."""

import pytest
from postgres_editions import FULL, at_once, shuffled
from product import lines


def work(db, query):
    """Pages touched and bytes logged, without the images that a checkpoint brings."""
    plan = db.value(f"EXPLAIN (ANALYZE, BUFFERS, WAL, FORMAT JSON) {query}")[0]["Plan"]
    pages = plan["Shared Hit Blocks"] + plan["Shared Read Blocks"]
    return pages, plan["WAL Bytes"] - 8192 * plan["WAL FPI"]


def draws(count):
    return f"SELECT idmint_draw('p') FROM generate_series(1, {count})"


def test_the_view_keeps_no_lock_for_a_pool_and_reads_only_those_asked_for(db):
    db.run("SELECT idmint_pool_create('p' || n, 1, 9) FROM generate_series(1, 100) AS n")
    assert len(db.rows("BEGIN; TABLE idmint_pools")) == 100
    assert db.value("SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()") < 40
    one, _ = work(db, "SELECT * FROM idmint_pools WHERE name = 'p7'")
    assert one < work(db, "TABLE idmint_pools")[0] / 5


def with_long_runs_excluded(db, size):
    db.create()
    db.exclude_indices(f"SELECT n FROM generate_series(0::bigint, {size}) n WHERE n % 10007 > 0")
    return [shuffled(1, FULL, position, 1)[0] for position in range(0, size, 10007)]


def test_a_draw_passes_a_long_run_of_excluded_values_in_one_step(db):
    left = with_long_runs_excluded(db, 200000)
    assert db.draw(5) == left[:5]
    pages, _ = work(db, draws(10))
    assert pages < 20000  # a step for each would touch 100,000
    assert db.draw(5) == left[15:]


def test_sessions_that_pass_long_runs_together_lose_and_repeat_nothing(db):
    left = with_long_runs_excluded(db, 400000)
    drawn = at_once(
        lambda session: [session.draw()[0] for _ in range(10)], [db.another() for _ in range(4)]
    )
    assert sorted(sum(drawn, [])) == sorted(left)


def test_a_client_passes_over_a_million_excluded_values_in_few_steps(db):
    db.create(1, 2 * FULL)
    db.exclude_indices("SELECT n FROM generate_series(0::bigint, 1200000) n WHERE n % 100000 > 0")
    before = db.value("SELECT pg_current_wal_insert_lsn()")
    drawn = lines("pool", "draw", "p", "-n", 13, "--store", db.uri)
    assert db.value("SELECT pg_current_wal_insert_lsn() - %s", before) < 500000
    assert list(map(int, drawn)) == [shuffled(1, 2 * FULL, n * 100000, 1)[0] for n in range(13)]


def test_a_few_exclusions_log_little_and_the_counts_stay_true(db):
    db.create()
    db.exclude_indices("SELECT generate_series(0::bigint, 399999, 2)")
    few = shuffled(1, FULL, 1, 1) + shuffled(1, FULL, 399991, 1)
    assert work(db, f"SELECT idmint_exclude('p', ARRAY{few})")[1] < 50000
    assert db.remaining() == FULL - 200002


@pytest.mark.parametrize("level", [5, FULL], ids=["not low", "low"])
def test_released_values_cost_the_same_however_many_were_drawn(db, level):
    db.create(settings=f", warn_below => {level}")
    db.reserve()
    db.release_indices(range(0, 40000, 2))
    db.run("BEGIN")
    early, _ = work(db, draws(200))
    db.run(draws(600))
    assert work(db, draws(200))[0] < 2 * early
    # So many are counted only at random, about once in as many draws as their table has pages.
    for _ in range(15):
        if level == FULL and not db.connection.notices:
            db.run(draws(1000))
    assert len(db.connection.notices) == (level == FULL)


def test_the_warning_comes_with_the_right_released_value(db):
    db.create_with_few_left(10, ", warn_below => 0")
    for value in db.draw(10):
        db.release(value)
    db.run("SELECT idmint_pool_warn_below('p', 5)")
    db.draw(9)
    (warning,) = db.connection.notices
    assert "4 values are left" in warning


def test_a_reservation_reads_no_released_values_with_plans_from_before_them(fresh):
    reserve = "SELECT idmint.reserve(current_user, 'p', NULL, false, 1, 10, 0, '{0,0,0,0}', '{}')"
    fresh.create()
    fresh.reserve(40000)
    fresh.run("ANALYZE idmint.returned")
    before = [work(fresh, reserve)[0] for _ in range(10)][-1]
    fresh.release_indices(range(40000))
    assert min(work(fresh, reserve)[0] for _ in range(3)) < before + 100
