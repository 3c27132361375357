"""The draw in C, and its memory of pools. tests/postgres_sql has what both editions share."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from postgres_extension import refused
from product import lines

KEY = "000102030405060708090a0b0c0d0e0f"


def order(low, high, *more):
    return [
        int(line) for line in lines("shuffle", "--min", low, "--max", high, "--key", KEY, *more)
    ]


def create(db, low, high, name="p"):
    db.run("SELECT idmint_pool_create(%s, %s, %s, %s)", name, low, high, KEY)


def draw(db, count, name="p"):
    return db.column("SELECT idmint_draw(%s) FROM generate_series(1, %s)", name, count)


def exclude(db, values):
    db.run("SELECT idmint_exclude('p', %s::bigint[])", values)


def test_the_example_works_in_psql(server):
    db = server.new_session(extension=False)
    script = """
        CREATE EXTENSION idmint;
        SELECT idmint_pool_create('customers', 100000, 999999);
        CREATE TABLE customer (id idmint PRIMARY KEY DEFAULT idmint_new(),
                               number int UNIQUE NOT NULL DEFAULT idmint_draw('customers'));
        INSERT INTO customer DEFAULT VALUES RETURNING *;"""
    id, number = server.psql(script, db.database).stdout.strip().split("|")
    assert db.rows("SELECT * FROM customer WHERE id = %s", id.lower()) == [(id, int(number))]
    assert len(id) == 16 and 100000 <= int(number) <= 999999


@pytest.mark.parametrize(("low", "high"), [(-5, 94), (100000, 999999), (-(2**62), 2**62 - 2)])
def test_values_are_those_of_the_command_line(db, low, high):
    create(db, low, high)
    assert draw(db, 100) == order(low, high, "-n", 100)


def test_more_pools_than_are_remembered(db):
    names = [f"{'n' * (number % 60)}{number}" for number in range(70)]
    for name in names:
        create(db, 1, 2**20, name)
    for expected in order(1, 2**20, "-n", 2):
        assert db.column("SELECT idmint_draw(unnest(%s))", names) == [expected] * 70


def test_a_long_name_is_not_cut_to_that_of_a_pool(db):
    create(db, 1, 1000, "n" * 63)
    draw(db, 1, "n" * 63)
    for name in ("n" * 64, "n" * 62, "", None):
        with refused("42704"):
            draw(db, 1, name)


@pytest.mark.parametrize("isolation", ["READ COMMITTED", "REPEATABLE READ"])
def test_an_exclusion_by_another_session_is_seen(db, isolation):
    create(db, 1, 1000)
    values = order(1, 1000)
    assert draw(db, 1) == values[:1]
    db.run(f"BEGIN ISOLATION LEVEL {isolation}; SELECT 1")
    other = db.another()
    exclude(other, values[1:500])
    assert draw(other, 1) + draw(db, 1) == values[500:502]


def test_own_exclusions_count_until_they_are_rolled_back(db):
    create(db, 1, 1000)
    values = order(1, 1000)
    db.run("BEGIN")
    query = "SELECT idmint_draw('p'), idmint_exclude('p', %s::bigint[]), idmint_draw('p')"
    assert db.row(query, values[1:3])[::2] == (values[0], values[3])
    db.run("SAVEPOINT s")
    exclude(db, values[4:5] + values[6:9])
    assert draw(db, 1) == values[5:6]
    db.run("ROLLBACK TO s")
    assert draw(db, 1) == values[6:7]


def test_the_gate_is_held_again_after_a_rollback_to_a_savepoint(db):
    create(db, 1, 1000)
    other = db.another()
    other.run("SET lock_timeout = '50ms'")
    db.run("BEGIN; SAVEPOINT s; SELECT idmint_draw('p'); ROLLBACK TO s; SELECT idmint_draw('p')")
    with refused("55P03"):
        other.run("SELECT idmint_pool_drop('p')")


def test_a_pool_or_store_made_again_is_told_apart(db):
    other = db.another()
    for number, removal in enumerate(
        ["SELECT idmint_pool_drop('p', true)", "DROP SCHEMA idmint CASCADE"]
    ):
        create(other, number * 1000, number * 1000 + 999)
        assert draw(db, 3) == order(number * 1000, number * 1000 + 999, "-n", 3)
        other.run(removal)
        with refused("42704"):
            draw(db, 1)


def test_a_row_that_moves_to_the_place_of_another_is_told_apart(db):
    db.run("BEGIN")
    for name in "pqrs":
        create(db, 1, 1000, name)
    db.run("COMMIT")
    db.run("VACUUM FULL idmint.pool")
    values = order(1, 1000)
    assert draw(db, 1) == values[:1]
    exclude(db.another(), values[1:9])
    db.run("VACUUM FULL idmint.pool")
    assert draw(db, 1) == values[9:10]


def test_rights_are_those_of_the_role_at_each_draw(db):
    create(db, 1, 1000)
    role = db.server.new_role()
    db.run("SELECT idmint_grant('p', %s)", role)
    db.run(f"BEGIN; SET LOCAL ROLE {role}")
    assert draw(db, 1) and db.value("SELECT current_user") == role
    db.run("COMMIT")
    db.run("SELECT idmint_revoke('p', %s)", role)
    db.run(f"""CREATE FUNCTION as_role() RETURNS bigint LANGUAGE sql SECURITY DEFINER
               RETURN idmint_draw('p'); ALTER FUNCTION as_role OWNER TO {role}""")
    with refused("42501", role):
        db.run("SELECT idmint_draw('p'), as_role()")


def test_eight_sessions_empty_a_pool_with_exclusions_and_ranges(db):
    create(db, 1, 20000)
    db.run("SELECT idmint_pool_extend('p', 30000)")
    taken = list(range(3, 30001, 3))
    exclude(db, taken)

    def empty(session):
        return [value for _ in range(25) for value in draw(session, 100)]

    with ThreadPoolExecutor(8) as threads:
        drawn = sum(threads.map(empty, [db.another() for _ in range(8)]), [])
    assert sorted(drawn + taken) == list(range(1, 30001))
    with refused("2200H"):
        draw(db, 1)


def test_the_warning_starts_at_the_right_value_amid_exclusions(db):
    create(db, 1, 1000)
    exclude(db, order(1, 1000)[200:700])
    db.run("SELECT idmint_pool_warn_below('p', 350)")
    draw(db, 150)
    assert db.connection.notices == []
    draw(db, 100)
    assert [notice.splitlines()[0] for notice in db.connection.notices] == [
        "WARNING:  pool 'p' is low: 349 values are left"
    ]


def test_parallel_plans(db):
    create(db, 1, 20000)
    db.run("""CREATE TABLE source WITH (parallel_workers = 2) AS SELECT generate_series(1, 20000);
              SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
              SET parallel_leader_participation = off; SET idmint.host_code = 'K7'""")
    query = "SELECT idmint_new() AS id FROM source"
    assert "Gather" in db.column(f"EXPLAIN CREATE TABLE ids AS {query}")[0]
    db.run(f"CREATE TABLE ids AS {query}")
    assert db.value("SELECT count(DISTINCT id) FROM ids WHERE id LIKE '__________K7%'") == 20000
    db.run("CREATE TABLE t AS SELECT idmint_new() AS id, idmint_draw('p') AS number FROM source")
    assert db.row("SELECT count(DISTINCT id), count(DISTINCT number) FROM t") == (20000, 20000)


def test_a_draw_in_a_procedure_and_a_prepared_transaction(db):
    create(db, 1, 1000)
    db.run("""CREATE TABLE t (n serial, number int DEFAULT idmint_draw('p'))""")
    db.run(
        """DO $$ BEGIN FOR i IN 1..3 LOOP INSERT INTO t DEFAULT VALUES; COMMIT; END LOOP; END $$"""
    )
    db.run("BEGIN; INSERT INTO t DEFAULT VALUES; PREPARE TRANSACTION 'one'")
    db.run("COMMIT PREPARED 'one'")
    assert db.column("SELECT number FROM t ORDER BY n") == order(1, 1000, "-n", 4)


def test_draws_pass_between_c_and_sql_for_released_values_and_growth(db):
    db.run("SELECT idmint_pool_create('p', 1, 100, grow_to => 400)")
    db.run("CREATE TABLE t (number int UNIQUE); INSERT INTO t SELECT generate_series(51, 150)")
    db.run("SELECT idmint_adopt('p', 't', 'number')")
    db.run("INSERT INTO t SELECT FROM generate_series(1, 50)")
    db.run("DELETE FROM t WHERE number = 7; SELECT idmint_release('p', 7)")

    role = db.server.new_role()
    db.run(f"GRANT INSERT ON t TO {role}; SELECT idmint_grant('p', %s)", role)
    ordinary = db.another(role)
    ordinary.run("INSERT INTO t SELECT FROM generate_series(1, 251)")
    assert db.column("SELECT number FROM t ORDER BY 1") == list(range(1, 401))
    with refused("2200H"):
        draw(ordinary, 1)
    with refused("42501"):
        ordinary.run("SELECT key FROM idmint.pool")
