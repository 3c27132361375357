"""The jobs of docs/guides/postgres-operations.md. IDMINT_LONG=1 runs them at full size."""

import random
import time

from jobs import LONG, beside, timed
from manual import sql_under
from postgres_editions import FULL, Edition, PoolSession, new_server

INSERT = "INSERT INTO customer DEFAULT VALUES RETURNING number"


def commands(heading):
    return sql_under("guides/postgres-operations.md", heading)


# ---- Many pools ----


def make_pools(db, first, last):
    for start in range(first, last, 500):
        db.run(
            "SELECT idmint_pool_create('p' || n, 1, %s, grow_to => 1e15::bigint) "
            "FROM generate_series(%s, %s) AS n",
            *(FULL, start, min(start + 500, last) - 1),
        )


def test_many_pools(edition):
    dumped, pools, sessions, seconds = (3000, 10000, 64, 60) if LONG else (20, 40, 8, 1.5)
    with new_server(edition.version) as server:
        server.settings["shared_buffers"] = "128MB"  # PostgreSQL's default
        server.restart()
        db = Edition(edition.kind, server).new_session()
        make_pools(db, 0, dumped)
        assert server.run("pg_dump", server.uri(db.database)).stdout.count("setval(") > 2 * dumped
        make_pools(db, dumped, pools)
        db.run("SELECT idmint_pool_create('customers', 1, 9); ANALYZE")
        db.run("CREATE TABLE t (pool text, number bigint, PRIMARY KEY (pool, number))")

        everything, by_name = commands("Many pools")
        monitor = db.another()
        for session in ("a new session", "again"):
            took, low = timed(monitor.rows, everything)
            print(f"\n{edition.kind}: the view of {pools} pools, {session}: {took:.2f} s", end="")
            assert low == []
        took, rows = min(timed(monitor.rows, by_name) for _ in range(5))
        print(f"; one by name: {took * 1000:.1f} ms")
        assert [row[0] for row in rows] == ["customers"]

        grown = insert_release_and_grow(db, sessions, seconds, lambda: monitor.run(everything))
        assert grown > 0
        if LONG:
            server.settings["max_locks_per_transaction"] = 256
            server.restart()
            server.run("pg_dump", server.uri(db.database))


def insert_release_and_grow(db, sessions, seconds, monitor):
    """Each transaction uses three pools in any order, of eight that are about to grow."""
    commits, front = [], [0]
    pools = db.value("SELECT count(*) - 1 FROM idmint.pool")

    def transact(session, chance):
        mine = []
        session.run("BEGIN")
        for pool in (f"p{front[0] + number}" for number in chance.sample(range(8), 3)):
            query = "INSERT INTO t VALUES (%s, idmint_draw(%s)) RETURNING *"
            mine.append(session.row(query, pool, pool))
            if chance.random() < 0.4:
                session.run(
                    "WITH gone AS (DELETE FROM t WHERE (pool, number) = %s RETURNING *) "
                    "SELECT idmint_release(pool, number) FROM gone",
                    mine.pop(chance.randrange(len(mine))),
                )
        session.run("COMMIT" if chance.random() < 0.9 else "ROLLBACK")
        commits.append(None)

    def use_up(first):
        for number in range(first, first + 8):
            db.reserve(name=f"p{number}")

    def move_on():
        end = time.monotonic() + seconds
        while time.monotonic() < end or len(commits) < 50:
            if front[0] + 16 <= pools:
                use_up(front[0] + 8)
                front[0] += 8
            time.sleep(0.3)

    use_up(0)
    workers = [(db.another(), random.Random(seed)) for seed in range(sessions)]
    beside(move_on, monitor, *(lambda worker=worker: transact(*worker) for worker in workers))
    grown = db.value("SELECT count(*) FROM idmint_pools WHERE size > %s", FULL)
    print(f"{sessions} sessions, {seconds} s: {len(commits)} transactions, {grown} pools grew")
    return grown


# ---- Copying ----


def with_customers(db, count):
    db.run("SELECT idmint_pool_create('customers', 100000, 999999, grow_to => 9999999)")
    db.run("CREATE TABLE customer (number int PRIMARY KEY)")
    db.run("INSERT INTO customer VALUES (5), (123456)")
    db.run("SELECT idmint_adopt('customers', 'customer', 'number')")
    return add_customers(db, count)


def add_customers(db, count):
    return db.column("INSERT INTO customer SELECT FROM generate_series(1, %s) RETURNING *", count)


def copy_of(db, server=None):
    server = server or db.server
    copy = PoolSession(server, server.new_database(db.user), db.user)
    db.others.append(copy)
    server.psql(db.server.run("pg_dump", db.server.uri(db.database)).stdout, copy.database)
    return copy


ROWS = 50000 if LONG else 300


def test_a_copy_gets_a_key_of_its_own(fresh):
    issued = with_customers(fresh, ROWS)
    role = fresh.server.new_role()
    fresh.run("DELETE FROM customer WHERE number = %s", issued[0])
    fresh.run(
        "SELECT idmint_release('customers', %s), idmint_grant('customers', %s)", issued[0], role
    )
    copy = copy_of(fresh)
    level = "SELECT ranges, remaining, grow_to FROM idmint_pools"
    took, _ = timed(copy.run, *commands("A copy for staging"))
    assert copy.row(level) == fresh.row(level)
    assert copy.value("SELECT idmint_locate('customers', %s)", issued[1]) == "excluded"
    assert copy.value("SELECT known FROM idmint_exclude('customers', '{5}')") == 1
    assert len(set(add_customers(copy, 50)) & set(add_customers(fresh, 50))) < 5
    assert copy.another(role).value("SELECT idmint_draw('customers')")
    print(f"\n{ROWS} rows: the new key took {took:.2f} s")
