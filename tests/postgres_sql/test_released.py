"""The order in which released values come again, and their count."""

import collections
import random

from postgres_editions import FULL, at_once, shuffled
from postgres_extension import refused
from product import idmint, lines


def use_up_and_release(db, count):
    """All of the pool is issued, and then the first `count` positions are released."""
    db.create()
    db.reserve()
    db.release_indices(range(count))
    return shuffled(1, FULL, count=count)


def test_the_value_just_released_seldom_comes_next(db):
    use_up_and_release(db, 10000)
    hits, (value,) = 0, db.draw()
    for _ in range(100):
        db.release(value)
        released, (value,) = value, db.draw()
        hits += value == released
    assert hits <= 3 and db.remaining() == 9999


def test_any_value_may_come_next_however_long_it_has_waited(db):
    """Of four values, the newest to the oldest each come about 75 times in 300."""
    waiting = use_up_and_release(db, 4)
    ages = collections.Counter()
    for _ in range(300):
        (value,) = db.draw()
        ages[waiting.index(value)] += 1
        waiting.remove(value)
        waiting.append(value)
        db.release(value)
    assert all(25 < ages[age] < 135 for age in range(4)), ages


def test_a_client_gets_them_mixed_and_a_dump_keeps_them(db, tmp_path, monkeypatch):
    values = use_up_and_release(db, 500)
    dump = idmint("pool", "dump", "p", "--store", db.uri).stdout
    orders = []
    for _ in range(2):
        orders.append([int(n) for n in lines("pool", "draw", "p", "-n", 500, "--store", db.uri)])
        assert sorted(orders[-1]) == sorted(values)
        db.run("SELECT idmint_pool_drop('p', forget => true)")
        monkeypatch.setenv("IDMINT_STATE", str(tmp_path))  # which has no witness
        idmint("pool", "restore", "--store", db.uri, input=dump)
    assert values != orders[0] != orders[1]


def test_open_draws_of_released_values_hold_up_nobody(db):
    values = use_up_and_release(db, 3)
    sessions = [db.another() for _ in values]
    drawn = [s.value("SET lock_timeout = '20s'; BEGIN; SELECT idmint_draw('p')") for s in sessions]
    assert sorted(drawn) == sorted(values)
    sessions[0].run("COMMIT")
    db.run("SET lock_timeout = '20s'")
    db.release(drawn[0])
    sessions[1].run("ROLLBACK")
    sessions[2].run("COMMIT")
    assert db.remaining() == 1 and db.draw() == drawn[:1]


def test_the_count_stays_true_amid_rollbacks_and_exclusions(db):
    values = use_up_and_release(db, 300)
    db.exclude(values[:20])

    def work(numbered):
        seed, session = numbered
        chance, kept = random.Random(seed), []
        for _ in range(10):
            session.run("BEGIN; SELECT idmint_draw('p'); SAVEPOINT s")
            session.run("SELECT idmint_draw('p'); ROLLBACK TO s; ROLLBACK")
            kept += session.draw(2)
            if chance.random() < 0.5:
                session.release(kept.pop())
        return kept

    kept = sum(at_once(work, [(seed, db.another()) for seed in range(4)]), [])
    assert db.remaining() == 280 - 80 - len(kept)
    kept += db.draw(db.remaining())
    assert len(set(kept)) == 200 and set(kept) < set(values[20:])
    with refused("2200H"):
        db.draw()


def test_too_many_at_once_are_refused(db):
    db.create()
    with refused("54000", "at most 100000000"):
        db.run("SELECT idmint.add_returned(pool, '{[0,100000001)}', -1) FROM idmint.pool")
