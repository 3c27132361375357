"""The jobs of docs/guides/postgres-operations.md. IDMINT_LONG=1 runs them at full size."""

import contextlib
import random
import subprocess
import time

import psycopg2.errors
from jobs import LONG, beside, run_patiently, timed
from manual import sql_under
from postgres_editions import FULL, KEY, Edition, PoolSession, new_server, shuffled
from postgres_extension import refused
from postgres_server import AS_SERVER_USER, SUPERUSER, PostgresServer
from servers import wait_until

INSERT = "INSERT INTO customer DEFAULT VALUES RETURNING number"


def commands(heading):
    return sql_under("guides/postgres-operations.md", heading)


# ---- From a retry loop to a pool ----


def test_a_retry_loop_is_replaced_while_both_kinds_of_writer_insert(edition, fresh):
    rows, inserts = (300000, 3000) if LONG else (2000, 150)
    chance = random.Random(1)
    with contextlib.suppress(psycopg2.errors.DuplicateObject):
        fresh.server.execute("CREATE ROLE app LOGIN")
    fresh.run(
        "CREATE TABLE customer (number int UNIQUE NOT NULL); GRANT ALL ON customer TO app;"
        "INSERT INTO customer SELECT unnest(%s)",
        chance.sample(range(100000, 1000000), rows),
    )
    # With a known key, the old writer can be unlucky: it often picks what the pool gives next.
    fresh.run("SELECT idmint_pool_create('customers', 100000, 999999, %s)", KEY)
    order = shuffled(100000, 999999)
    position = {value: place for place, value in enumerate(order)}
    old, reader, *new = (fresh.another("app") for _ in range(4))
    by_old, by_new, reads, phase = [], [], [], ["before"]

    def old_writer():
        if phase[0] in ("stopping", "after"):
            phase[0] = "after"
            return time.sleep(0.01)
        near = (position[by_new[-1]] if by_new else 0) + chance.randrange(12)
        number = chance.choice([order[near], chance.choice(order)])
        old.run("BEGIN; SELECT FROM customer WHERE number = %s", number)
        with contextlib.suppress(psycopg2.errors.UniqueViolation):
            old.run("INSERT INTO customer VALUES (%s)", number)
            by_old.append(number)
        time.sleep(0.002)
        old.run("COMMIT")

    def new_writer(session):
        if phase[0] != "before":
            by_new.append(session.value(INSERT))
        time.sleep(0.001)

    def read():
        reads.append(timed(reader.run, "SELECT FROM customer WHERE number = 123456")[0])
        time.sleep(0.002)

    def await_more(made):
        goal = len(made) + inserts
        wait_until(lambda: len(made) >= goal, "rows were inserted")

    def migrate():
        await_more(by_old)
        run_patiently(fresh, commands("Before the deploy"))
        phase[0] = "deploying"
        await_more(by_new)
        await_more(by_old)
        phase[0] = "stopping"
        wait_until(lambda: phase[0] == "after", "the old writer stopped")
        run_patiently(fresh, commands("Once the old writers are gone"))
        await_more(by_new)

    beside(migrate, old_writer, read, lambda: new_writer(new[0]), lambda: new_writer(new[1]))
    assert fresh.value("SELECT count(*) FROM customer") == rows + len(by_old) + len(by_new)
    assert fresh.row("SELECT at_risk, (SELECT count(*) FROM idmint.seen) FROM idmint_check()") == (
        0,
        0,
    )
    assert not fresh.rows("SELECT FROM pg_trigger WHERE tgrelid = 'customer'::regclass")
    print(
        f"\n{edition.kind}: {rows} rows, {len(by_old)} old and {len(by_new)} new inserts, "
        f"longest of {len(reads)} reads {max(reads) * 1000:.0f} ms"
    )


def test_a_watched_draw_passes_over_a_number_that_is_not_yet_committed(db):
    db.create()
    first, second, third, fourth = shuffled(1, FULL, count=4)
    db.run("CREATE TABLE t (n int UNIQUE); SELECT idmint_watch('p', 't', 'n')")
    old = db.another()
    old.run("BEGIN; INSERT INTO t VALUES (%s), (NULL)", first)
    drawing = db.waiting_for(db.value, "SELECT idmint_draw_watched('p')")
    old.run("COMMIT; UPDATE t SET n = %s WHERE n IS NULL", third)
    assert drawing.result() == second
    assert db.value("SELECT idmint_unwatch('p', 't', 'n')") == 1
    assert db.value("INSERT INTO t DEFAULT VALUES RETURNING n") == fourth
    with refused("42704", "does not watch"):
        db.run("SELECT idmint_unwatch('p', 't', 'n')")
    with refused("42704", "no pool"):
        db.run("SELECT idmint_watch('q', 't', 'n')")
    with refused("42501"):
        db.another(db.server.new_role()).run("SELECT idmint.note_drawn(current_user, 'p', 5)")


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
    pools = db.value("SELECT cardinality(idmint.names(current_user)) - 1")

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
            db.run("SELECT idmint.reserve(%s, NULL, %s, %s)", f"p{number}", 1, 10**9)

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


# ---- Checking, repairing and copying ----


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


def assert_is_found_and_repaired(db, at_risk, issued):
    (check,), (repair,) = commands("Checking"), commands("Repairing")
    took, found = timed(db.rows, check)
    assert found == [("customers", "customer", "number", at_risk)]
    mending, repaired = timed(db.rows, repair)
    assert [row[:2] for row in repaired] == [("customers", at_risk)]
    assert db.row(check)[3] == 0 and db.rows(repair) == []
    assert not set(add_customers(db, 500)) & set(issued)
    print(f"\n{len(issued)} rows: the check took {took:.2f} s, and the repair {mending:.2f} s")


ROWS = 50000 if LONG else 300


def test_a_pool_that_was_restored_from_before_its_table(fresh):
    early = with_customers(fresh, ROWS)
    copy = copy_of(fresh)
    late = add_customers(fresh, ROWS)
    assert fresh.row(*commands("Checking"))[3] == 0
    copy.run("INSERT INTO customer SELECT unnest(%s)", late[1::2])
    assert_is_found_and_repaired(copy, ROWS // 2, early + late)


def test_a_standby_that_lagged_is_promoted(fresh):
    early = with_customers(fresh, ROWS)
    with contextlib.closing(PostgresServer(fresh.server.binaries)) as standby:
        backup = [standby.binaries / "pg_basebackup", "-R", "-N", "-c", "fast", "-D", standby.data]
        subprocess.run(
            [*backup, "-d", fresh.server.uri()], check=True, cwd=standby.directory, **AS_SERVER_USER
        )
        (standby.data / "postgresql.auto.conf").write_text("")  # it hears no more
        late = add_customers(fresh, ROWS)
        standby.start()
        standby.execute("SELECT pg_promote()")
        promoted = PoolSession(standby, fresh.database, fresh.user)
        promoted.run("CREATE TABLE invoiced AS SELECT unnest(%s) AS number", late)
        names = "('customers', 'invoiced', 'number')"
        assert promoted.value(f"SELECT at_risk FROM idmint_check{names}") >= ROWS - 32
        promoted.run(f"SELECT idmint_repair{names}")
        assert promoted.value(f"SELECT at_risk FROM idmint_check{names}") == 0
        assert not set(add_customers(promoted, 500)) & {*early, *late}


def test_a_logical_cut_over(edition):
    with new_server(edition.version) as server:
        server.settings["wal_level"] = "logical"
        server.restart()
        source = Edition(edition.kind, server).new_session()
        early = with_customers(source, ROWS)
        target = copy_of(source)
        target.run("TRUNCATE customer")
        source.run("CREATE PUBLICATION shop FOR TABLE customer")
        source.another(SUPERUSER).run(
            "SELECT pg_create_logical_replication_slot('shop', 'pgoutput')"
        )
        target.another(SUPERUSER).run(
            "CREATE SUBSCRIPTION shop CONNECTION %s PUBLICATION shop WITH (create_slot = false)",
            server.uri(source.database),
        )
        late = add_customers(source, ROWS)
        count = "SELECT count(*) FROM customer"
        wait_until(lambda: target.value(count) == 2 * ROWS + 2, "the subscriber caught up")
        assert_is_found_and_repaired(target, ROWS, early + late)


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
    assert copy.row(*commands("Checking"))[3] == 0
    assert copy.value("SELECT known FROM idmint_exclude('customers', '{5}')") == 1
    assert len(set(add_customers(copy, 50)) & set(add_customers(fresh, 50))) < 5
    assert copy.another(role).value("SELECT idmint_draw('customers')")
    print(f"\n{ROWS} rows: the new key took {took:.2f} s")


def test_the_check_finds_each_column_once_and_refuses_to_find_none(db):
    db.create()
    with refused("42704", "no column"):
        db.run("SELECT idmint_check('p')")
    with refused("22023"):
        db.run("SELECT idmint_check('p', 'pg_class')")
    db.run("""CREATE TABLE t ("N" int DEFAULT idmint_draw('p'),
                              words text DEFAULT idmint_draw('p')::text,
                              other bigint DEFAULT idmint_draw('p') + 1) PARTITION BY HASH ("N");
              CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0);
              INSERT INTO t DEFAULT VALUES""")
    db.release(db.value('SELECT "N" FROM t'))
    found = db.rows("SELECT * FROM idmint_check('p')")
    assert found == [("p", "t", "N", 1), ("p", "t", "words", 0)]
    db.run("INSERT INTO t VALUES (%s)", *shuffled(1, FULL, 400000, 1))
    with refused("55000", "does not seem to have issued"):
        db.run("SELECT idmint_repair('p')")
    assert db.value("SELECT added FROM idmint_repair('p', force => true)") == 2
