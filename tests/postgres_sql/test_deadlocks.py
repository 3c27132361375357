"""Transactions that draw, release and grow in any order never wait for each other in a circle."""

from postgres_editions import FULL, KEY, shuffled
from postgres_extension import refused

GROWING = f", grow_to => {2 * FULL}"


def two_transactions(db):
    sessions = db.another(), db.another()
    for session in sessions:
        session.run("SET lock_timeout = '20s'; BEGIN")
    return sessions


def with_two_released(db, settings=""):
    values = db.create_with_few_left(2, settings)
    for value in db.draw(2):
        db.release(value)
    return values


def test_a_pool_grows_rather_than_wait_for_released_values(db):
    values = with_two_released(db, GROWING)
    first, second = two_transactions(db)
    drawn = first.draw() + second.draw() + first.draw() + second.draw()
    assert sorted(drawn) == sorted(values + shuffled(FULL + 1, 2 * FULL, 0, 2))


def test_a_transaction_that_holds_released_values_does_not_wait_for_more(db):
    with_two_released(db)
    first, second = two_transactions(db)
    first.draw()
    second.draw()
    with refused("2200H"):
        first.draw()


def test_two_pools_grow_in_opposite_order(db):
    for name in "pq":
        db.run(f"SELECT idmint_pool_create(%s, 1, %s, %s {GROWING})", name, FULL, KEY)
        db.reserve(name=name)
    first, second = two_transactions(db)
    drawn = first.draw()
    drawn += second.row("SELECT idmint_draw('q'), idmint_draw('p')")
    drawn += first.row("SELECT idmint_draw('q')")
    one, two = shuffled(FULL + 1, 2 * FULL, count=2)
    assert drawn == [one, one, two, two]


def test_releases_do_not_wait_for_each_other(db):
    db.create()
    for session, value in zip(two_transactions(db), db.draw(2), strict=True):
        session.release(value)


def test_of_two_releases_of_one_value_the_later_is_refused(db):
    db.create()
    (value,) = db.draw()
    first, second = two_transactions(db)
    first.release(value)
    waiting = second.waiting_for(second.release, value)
    first.run("COMMIT")
    with refused("55000", "returned already"):
        waiting.result()
    assert db.remaining() == FULL


def test_a_block_cannot_bring_back_what_is_being_excluded(db):
    db.create()
    block = "idmint.reserve(current_user, 'p', NULL, false, 1, 10, 0, '{0,0,0,0}', '{}')"
    give_back = "SELECT idmint.give_back(current_user, 'p', NULL, %s::bigint[], %s)"
    first, second = (db.row(f"SELECT runs, ticket FROM {block}") for _ in range(2))
    db.run(give_back, *second)
    user = db.another()
    user.run("BEGIN")
    assert user.exclude(shuffled(1, FULL, 5, 1)) == {"issued": 1}
    db.run(give_back, *first)
    user.run("COMMIT")
    assert db.remaining() == FULL - 10


def test_a_value_is_never_both_released_and_given_back(db):
    db.create()
    values = db.draw(2)
    user, client = two_transactions(db)
    user.release(values[0])
    give_back = "SELECT idmint.give_back(current_user, 'p', NULL, '{0,2}', 0)"
    waiting = client.waiting_for(client.run, give_back)
    user.run("COMMIT")
    waiting.result()
    client.run("COMMIT")
    assert db.remaining() == FULL
