"""Scopes and dated codes, where PostgreSQL matters: transactions, rights, triggers and work."""

import csv
import random
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from jobs import LONG
from postgres_editions import KEY, PoolSession, at_once, await_lock_wait
from postgres_extension import refused
from postgres_server import SUPERUSER
from product import ROOT, idmint, lines

BAD = "22023"
EXHAUSTED = 3  # an exit status
ORDERS = "ORD-{yyyy}-##"


def create(db: PoolSession, high: int = 100, settings: str = "") -> None:
    db.create(1, high, ", scoped => true" + settings)


def create_dated(db: PoolSession, scoped: bool, code_format: str = ORDERS) -> None:
    db.run("SELECT idmint_code_pool_create('p', %s, %s, scoped => %s)", code_format, KEY, scoped)


def draw(db: PoolSession, scope: str, count: int = 1) -> list[int]:
    return db.column("SELECT idmint_draw('p', %s) FROM generate_series(1, %s)", scope, count)


def drain(db: PoolSession, scope: str, count: int) -> list[int]:
    values = draw(db, scope, count)
    with refused("2200H", "of pool 'p' is exhausted"):
        draw(db, scope)
    return values


def order_of(db: PoolSession, scope: str, count: int) -> list[int]:
    db.run("BEGIN")
    values = draw(db, scope, count)
    db.run("ROLLBACK")
    return values


def impatient(db: PoolSession, user: str | None = None) -> PoolSession:
    """A session for which any wait is an error."""
    session = db.another(user)
    session.run("SET lock_timeout = 1")
    return session


def drawer(db: PoolSession) -> PoolSession:
    role = db.server.new_role()
    db.run("SELECT idmint_grant('p', %s)", role)
    return db.another(role)


def lose_era(db: PoolSession) -> None:
    """As a crash or a promotion does."""
    db.run("SELECT setval('idmint.era', 0)")


def test_a_drawer_cannot_claim_any_number_of_setbacks(db):
    create(db)
    recover = "SELECT idmint.recover(current_user, 'p', NULL, 1, %s::bigint[], '{}', '{}')"
    app = drawer(db)
    app.run(recover, [10, 255, 0, 0])
    for seen in [20, 1000, 0, 0], [20, 256, 0, 0], [2**63 - 2, 0, 0, 0]:
        with refused("42501", "may not report so many"):
            app.run(recover, seen)
    assert sorted(drain(app, "a", 100)) == list(range(1, 101))
    db.run(recover, [20, 256, 0, 0])
    app.run(recover, [30, 256, 0, 0])  # a setback that is on record
    assert db.value("SELECT setbacks FROM idmint_pools") == 257


def test_the_order_is_that_of_the_vectors(db):
    with (ROOT / "tests/shuffle/scope-permutation.tsv").open() as file:
        vectors = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert len(vectors) > 100
    create(db)
    for each in vectors:
        low, high, index, value = (int(each[name]) for name in ("min", "max", "index", "value"))
        assert db.row(
            f"""SELECT idmint_internal.permute(key, {low}, {high}, {index}, true),
                       idmint_internal.permute_all(key, {low}, {high}, %s::bigint[], true),
                       idmint_internal.unpermute(key, {low}, {high}, ARRAY[{value}]::bigint[], true)
                FROM substr(idmint.scope_digest(%s, %s, idmint.to_date(%s)), 1, 16) AS key""",
            *([index] * 32, bytes.fromhex(each["key"]), each["scope"].encode(), each["period"]),
        ) == (value, [value] * 32, [index])


def test_each_scope_drains_by_itself_whatever_its_text_and_collation(db):
    create(db, 40)
    db.run("""CREATE COLLATION IF NOT EXISTS blind
              (provider = icu, locale = 'und-u-ks-level1', deterministic = false)""")
    query = "SELECT idmint_draw('p', %s COLLATE blind) FROM generate_series(1, 40)"
    names = ["acme", "ACME", "acme ", "O'Brien\\ %s $$ \n", "é" * 100]
    orders = [db.column(query, name) for name in names]
    assert all(sorted(order) == list(range(1, 41)) for order in orders)
    assert len({tuple(order) for order in orders}) == len(names)
    with refused("2200H", "scope 'O'Brien\\ %s $$ ?' of pool 'p' is exhausted"):
        draw(db, names[3])
    assert db.column("SELECT scope FROM idmint_scopes('p')") == sorted(names)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("idmint_draw('p')", "no scope was given"),
        ("idmint_draw('p', '')", "empty"),
        ("idmint_draw('p', repeat('é', 101))", "at most 200 bytes"),
        ("idmint_draw('plain', 'a')", "not scoped"),
        ("idmint_draw_code('dated', '')", "not scoped"),
        ("idmint_draw_code('codes', on_date => '2026-01-01')", "date"),
        ("idmint_draw_code('dated', on_date => 'infinity')", "date"),
        ("idmint_exclude('p', ARRAY[1])", "no scope was given"),
        ("idmint_release('plain', 1, 'a')", "not scoped"),
        ("idmint_remaining('p', 'a', '2026-01-01')", "no date"),
        ("idmint_scopes('plain')", "has no scopes"),
        ("idmint_scope_drop('dated')", "name the"),
        ("idmint_adopt('p', 't', 'n')", "needs a scope_column"),
        ("idmint_adopt('p', 't', 'n', scope_column => 's', date_column => 'd')", "no date"),
    ],
)
def test_a_scope_or_date_that_does_not_suit_the_pool(db, call, cause):
    create(db)
    db.run("""SELECT idmint_pool_create('plain', 1, 1048576), idmint_draw('p', 'a'),
                     idmint_code_pool_create('codes', '######'),
                     idmint_code_pool_create('dated', '{yy}##'), idmint_draw_code('dated');
              CREATE TABLE t (n int, s text, d date)""")
    with refused(BAD, cause):
        db.run(f"SELECT {call}")


def test_excluding_releasing_growing_and_dropping(db):
    create(db, 10, ", grow_to => 40")
    assert db.exclude([3, 3, 15, 33], scope="'a'") == {"added": 1, "outside": 2}
    assert sorted(drain(drawer(db), "b", 40)) == list(range(1, 41))
    assert db.value("SELECT idmint_remaining('p', 'a')") == 37
    assert db.value("SELECT idmint_locate('p', 15, scope => 'a')") == "excluded"
    first = draw(db, "a", 5)
    db.run("SELECT idmint_release('p', %s, 'a'), idmint_scope_drop('p', 'a')", first[0])
    assert db.rows("SELECT * FROM idmint_scopes('p')") == [("b", None, 40, 0, 0, True)]
    assert order_of(db, "a", 33)[-1] == first[0]
    assert sorted(first[1:] + drain(db, "a", 33) + [3, 15, 33]) == list(range(1, 41))
    db.run("SELECT idmint_scope_drop('p', 'a', forget => true)")
    assert not db.rows("SELECT FROM idmint.excluded")
    with refused("42704", "scope 'a' of pool 'p'"):
        db.run("SELECT idmint_scope_drop('p', 'a')")
    assert sorted(drain(db, "a", 40)) == list(range(1, 41))


def test_a_new_key_keeps_what_each_scope_has_issued(db):
    create(db, 30)
    old, before = order_of(db, "a", 30), {name: draw(db, name, 10) for name in "ab"}
    db.run("SELECT idmint_pool_rekey('p')")
    after = {name: drain(db, name, 20) for name in "ab"}
    assert after["a"] != old[10:]
    assert all(sorted(before[name] + after[name]) == list(range(1, 31)) for name in "ab")


# ---- Transactions ----


@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
def test_two_first_draws_of_a_scope_take_turns(db, ending):
    create(db)
    order, second = order_of(db, "a", 2), db.another()
    db.run("BEGIN")
    assert draw(db, "a") == order[:1]
    waiting = second.waiting_for(draw, second, "a")
    db.run(ending)
    assert waiting.result() == [order[ending == "COMMIT"]]


def test_a_draw_that_has_waited_goes_on_in_the_range_that_was_added_meanwhile(db):
    create(db, 4, ", grow_to => 8")
    second = db.another()
    values = draw(db, "a", 4)
    db.run("BEGIN")
    values += draw(db, "a", 2)
    waiting = second.waiting_for(draw, second, "a", 2)
    db.run("COMMIT")
    assert sorted(values + waiting.result()) == list(range(1, 9))


@pytest.mark.parametrize("level", ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"])
def test_draws_in_different_scopes_neither_wait_nor_conflict(db, level):
    create(db, 1000)
    sessions = {name: impatient(db) for name in "ab"}
    drawn = defaultdict(list)
    for session in sessions.values():
        session.run(f"BEGIN ISOLATION LEVEL {level}")
    for turn in range(3):
        for name, session in sessions.items():
            drawn[name] += draw(session, name, 30)
            draw(session, f"{name}{turn}")
    for name, session in sessions.items():
        session.run("COMMIT")
        assert len({*drawn[name], *draw(db, name, 5)}) == 95


@pytest.mark.parametrize("change", ["draw('p', 'a')", "exclude('p', ARRAY[1], scope => 'a')"])
def test_a_snapshot_that_has_missed_a_change_to_the_scope_is_refused(db, change):
    create(db)
    draw(db, "b")
    db.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    db.another().run(f"SELECT idmint_{change}")
    draw(db, "b")
    with refused("40001"):
        draw(db, "a")


@pytest.mark.parametrize("change", ["extend('p', 41, 50)", "warn_below('p', 0)"])
def test_a_change_keeps_the_growth_that_its_snapshot_has_missed(db, change):
    create(db, 10, ", grow_to => 20")
    db.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    values = draw(db.another(), "a", 15)
    db.run(f"SELECT idmint_pool_{change}; COMMIT")
    expected = [*range(1, 21), *(range(41, 51) if "extend" in change else ())]
    assert sorted(values + drain(db, "a", len(expected) - 15)) == expected


def test_a_snapshot_is_refused_where_it_could_overlook_a_scope_or_its_growth(db):
    create(db, 10, ", grow_to => 20")
    db.run("SET default_transaction_isolation = 'repeatable read'")
    with refused("0A000", "READ COMMITTED"):
        db.run("SELECT idmint_pool_rekey('p')")
    db.run("""DROP SEQUENCE idmint."pool:p", idmint."anchor:p", idmint."sweep:p" """)  # a cut-over
    with refused("0A000", "READ COMMITTED"):
        db.run("SELECT idmint_pool_extend('p', 30)")


def test_a_setback_keeps_the_growth_of_a_transaction_that_outlives_it(db):
    """As a prepared one outlives a crash."""
    create(db, 10, ", grow_to => 20")
    db.run("BEGIN")
    values, other = draw(db, "a", 15), impatient(db)
    lose_era(other)
    draw(other, "b")
    db.run("COMMIT")
    assert sorted(values + drain(db, "a", 5)) == list(range(1, 21))


def test_growth_exclusions_and_a_setback_in_an_open_transaction_hold_up_no_other_scope(db):
    create(db, 8, ", grow_to => 16")
    before = draw(db, "b", 2)
    db.run("""DROP SEQUENCE idmint."pool:p", idmint."anchor:p", idmint."sweep:p" """)  # a cut-over
    db.run("BEGIN; SELECT idmint_exclude('p', ARRAY[1, 9], scope => 'a')")
    draw(db, "a", 12)
    other = impatient(db)
    other.exclude([99], scope="'b'")
    assert sorted(before + drain(other, "b", 14)) == list(range(1, 17))
    db.run("COMMIT")
    assert db.row("SELECT size, setbacks FROM idmint_pools") == (16, 1)


def test_all_who_notice_a_setback_make_the_same_move(db):
    create(db, 10000)
    old = order_of(db, "a", 200)
    draw(db, "a", 5)
    lose_era(db)
    watcher = db.another()
    watcher.run("SET default_transaction_read_only = on")
    assert watcher.row("SELECT setbacks, idmint_remaining('p', 'a') FROM idmint_pools") == (1, 9995)
    moved = {name: order_of(db, name, 3) for name in "abcd"}
    assert not set(moved["a"]) & set(old)

    def notice(name: str) -> list[int]:
        session = db.another()
        return draw(session, name, 3)

    assert at_once(notice, list(moved)) == list(moved.values())
    assert db.value("SELECT setbacks FROM idmint_pools") == 1


def test_of_two_pools_that_a_dump_brings_at_once_the_fuller_counts(db):
    """One is a migration's, which drew for its seed data. It has the later revision."""
    create(db, 1000)
    draw(db, "a", 20)
    db.run("""BEGIN; UPDATE idmint.pool SET name = 'restored';
              SELECT idmint_pool_create('seeded', 1, 1000, scoped => true);
              SELECT idmint_draw('seeded', 'b');
              UPDATE idmint.pool SET name = 'p', revision = (name = 'seeded')::int; COMMIT""")
    assert db.value("SELECT idmint_remaining('p', 'a')") == 980
    db.run("SELECT idmint_pool_warn_below('p', 0)")  # which leaves one


def test_a_draw_commits_synchronously(db):
    create(db)
    draw(db, "a")
    db.run("SET synchronous_commit = off")
    flushed = "SELECT pg_current_wal_flush_lsn() >= %s"
    for _ in range(5):
        _, position = db.row("SELECT idmint_draw('p', 'a'), pg_current_wal_insert_lsn()")
        assert db.value(flushed, position)


def test_32_sessions_serve_1000_tenants_with_rollbacks_and_a_new_year(db):
    """A few tenants are busy enough to run out."""
    create_dated(db, True, "{yyyy}-#")
    db.run("""CREATE TABLE t (tenant int, day date, code text NOT NULL);
              GRANT SELECT, INSERT ON t TO PUBLIC;
              SELECT idmint_adopt('p', 't', 'code', scope_column => 'tenant',
                                  date_column => 'day')""")
    role, turns = drawer(db).user, 1000 if LONG else 64

    def serve(number: int) -> list[tuple[int, str]]:
        session, chance, committed = db.another(role), random.Random(number), []
        for turn in range(turns):
            tenant = (number + 32 * turn) % 1000 if turn % 4 else chance.randrange(8)
            day = "2025-12-31" if turn < turns / 2 + number % 5 else "2026-01-01"
            rolls_back = chance.random() < 0.25
            session.run("BEGIN")
            try:
                query = "INSERT INTO t VALUES (%s, %s) RETURNING tenant, code"
                committed += [session.row(query, tenant, day)] * (not rolls_back)
            except session.connection.DataError as error:
                assert f"scope '{tenant}' of pool 'p' for {day[:4]}-01-01 is exh" in error.pgerror
            session.run("ROLLBACK" if rolls_back else "COMMIT")
        return committed

    issued = sum(at_once(serve, range(32)), [])
    assert len(set(issued)) == len(issued) > 1000
    assert {code for tenant, code in issued if tenant == 0} == {
        f"{year}-{digit}" for year in (2025, 2026) for digit in range(10)
    }
    counted = "SELECT tenant::text, date_trunc('year', day)::date, count(*) FROM t GROUP BY 1, 2"
    assert sorted(db.rows(counted)) == db.rows(
        "SELECT scope, on_date, used FROM idmint_scopes('p')"
    )


# ---- Rights and alarms ----


def test_a_drawer_sees_no_key_and_no_other_tenants_name(db):
    create(db, 10)
    draw(db, "secret tenant", 10)
    app, monitor = drawer(db), db.another(db.server.new_role())
    db.another(SUPERUSER).run(f"GRANT pg_monitor TO {monitor.user}")
    db.run(f"GRANT SELECT ON idmint.scope, idmint.page TO {app.user}")
    app.run("SET debug_print_plan = on; SET client_min_messages = log")
    app.connection.notices = []
    draw(app, "mine", 3)
    assert app.value("SELECT idmint_remaining('p', 'mine')") == 7
    assert " 0 1 2 3 4 5 6 7 8 9 10 " not in " ".join("".join(app.connection.notices).split())
    app.run("RESET ALL")
    status = "SELECT scoped, scopes, low, low_scopes FROM idmint_pools"
    assert app.row(status) == (True, 2, True, None)
    assert monitor.row(status) == (True, 2, True, ["secret tenant"])
    assert monitor.column("SELECT scope FROM idmint_scopes('p', true)") == ["secret tenant"]
    for forbidden in [
        "TABLE idmint.scope",
        "TABLE idmint.page",
        "SELECT idmint_scopes('p', true)",
        "SELECT idmint_scope_drop('p', 'mine')",
        "SELECT idmint_release('p', 1, 'secret tenant')",
    ]:
        with refused("42501"):
            app.run(forbidden)
    db.run(f"REVOKE SELECT ON idmint.scope, idmint.page FROM {app.user}")
    db.run("SELECT idmint_revoke('p', %s)", app.user)
    with refused("42501"):
        draw(app, "mine")


def test_low_scopes_warn_and_are_named_until_their_period_is_over(db):
    create_dated(db, True)
    query = "SELECT idmint_draw_code('p', %s, %s) FROM generate_series(1, %s)"
    db.run(query, "past", "2020-06-01", 100)
    db.run(query, "a", "9999-06-01", 90)
    assert db.connection.notices == [] and not db.value("SELECT low FROM idmint_pools")
    db.run("BEGIN")
    for name, count in ("a", 2), ("b", 95):
        db.run(query, name, "9999-06-01", count)
    db.run("COMMIT")
    assert [notice.splitlines()[0] for notice in db.connection.notices] == [
        f"WARNING:  scope '{name}' of pool 'p' for 9999-01-01 is low: 9 values are left"
        for name in "ab"
    ]
    assert db.value("SELECT low_scopes FROM idmint_pools") == ["a 9999-01-01", "b 9999-01-01"]
    db.run("SELECT idmint_pool_warn_below('p', 6)")
    assert db.rows("SELECT problem, detail FROM idmint_check()") == [
        ("low", "scope 'b' of pool 'p' for 9999-01-01 has 5 values left; extend the pool")
    ]


def test_the_work_of_draws_and_alarms_does_not_grow(db):
    def rows_read(statement: str) -> tuple[int, int]:
        """And the updates that wrote to an index."""
        counts = """SELECT idx_tup_fetch + seq_tup_read, n_tup_upd - n_tup_hot_upd
                    FROM pg_stat_xact_user_tables WHERE relid = 'idmint.scope'::regclass"""
        db.run("BEGIN")
        before = db.row(counts)
        db.run(statement)
        after = db.row(counts)
        db.run("COMMIT")
        return after[0] - before[0], after[1] - before[1]

    def pages(count: int) -> int:
        query = f"SELECT idmint_draw('p', 'bulk {count}') FROM generate_series(1, {count})"
        plan = db.value(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {query}")[0]["Plan"]
        return plan["Shared Hit Blocks"]

    create(db, 2**16, ", warn_below => 60000")
    db.run("SELECT idmint_draw('p', n::text) FROM generate_series(1, 1000) AS n")
    assert pages(6000) / 6000 < 1.5 * pages(600) / 600
    assert rows_read("SELECT idmint_check(); SELECT low_scopes FROM idmint_pools")[0] < 20
    assert db.value("SELECT low_scopes FROM idmint_pools") == ["bulk 6000"]
    assert sum(rows_read("SELECT idmint_draw('p', '7')")[1] for _ in range(30)) <= 3


# ---- Columns ----


@pytest.mark.parametrize(
    ("kind", "index", "tenants"),
    [
        ("int", "tenant, n", ["1", "2"]),
        ("uuid", "n, tenant", [str(uuid.UUID(int=number)) for number in (1, 2)]),
        ("varchar(9)", "tenant, n", ["a'; --", "b"]),
        ("numeric", "tenant, n", ["1", "2"]),
    ],
)
def test_a_trigger_draws_and_looks_by_scope_and_value(db, kind, index, tenants):
    create(db, 20)
    (one, other), order = tenants, order_of(db, tenants[0], 20)
    db.run(f"CREATE TABLE t (tenant {kind}, n int NOT NULL DEFAULT 0, UNIQUE ({index}))")
    db.run("INSERT INTO t VALUES (%s, %s), (%s, %s), (NULL, 1)", one, order[0], other, order[1])
    assert db.value("SELECT added FROM idmint_adopt('p', 't', 'n', scope_column => 'tenant')") == 2
    db.run("INSERT INTO t VALUES (%s, %s), (%s, %s)", one, order[2], one, order[4])
    db.run('ALTER TABLE t RENAME tenant TO "shop; id"; GRANT INSERT, SELECT (n) ON t TO PUBLIC')
    app = drawer(db)
    query = "INSERT INTO t VALUES (%s), (%s) RETURNING n"
    assert app.column(query, one, one) == [order[1], order[3]]
    assert draw(app, one) == [order[5]]
    draw(app, "a scope that the column cannot hold")
    with refused(BAD, "no scope was given"):
        app.run("INSERT INTO t DEFAULT VALUES")
    assert db.rows("SELECT * FROM idmint_check()") == []
    with refused("2BP01", "the trigger idmint_n on public.t draws from pool 'p'"):
        db.run("SELECT idmint_pool_drop('p')")


def test_the_look_covers_the_partitions_of_another_roles_table(db):
    create(db, 20)
    order, superuser = order_of(db, "7", 4), db.another(SUPERUSER)
    superuser.run("""CREATE TABLE other (n int, tenant int, UNIQUE (tenant, n))
                         PARTITION BY LIST (tenant);
                     SELECT idmint_adopt('p', 'other', 'n', scope_column => 'tenant');
                     CREATE TABLE part (tenant int, n int);
                     ALTER TABLE other ATTACH PARTITION part DEFAULT;
                     GRANT INSERT, SELECT ON other TO PUBLIC""")
    try:
        db.run("INSERT INTO other VALUES (%s, 7), (%s, 8)", order[0], order[1])
        assert db.value("INSERT INTO other VALUES (NULL, 7) RETURNING n") == order[1]
    finally:
        superuser.run("DROP TABLE other")


def test_a_trigger_takes_the_date_from_a_column_in_the_time_zone_that_it_was_given(db):
    create_dated(db, False)
    db.run("""CREATE TABLE t (made timestamptz, code text UNIQUE); SET timezone = 'Asia/Tokyo';
              INSERT INTO t VALUES (NULL, 'ord 2025 17'), (NULL, 'ORD-2026-17')""")
    adopt = "SELECT added, known FROM idmint_adopt('p', 't', 'code', date_column => 'made', {})"
    insert = "INSERT INTO t VALUES (%s) RETURNING left(code, 8)"
    assert db.row(adopt.format("time_zone => NULL")) == (2, 0)
    assert db.value(insert, "2025-12-31 23:00Z") == "ORD-2025"
    db.row(adopt.format("time_zone => 'Pacific/Auckland'"))
    assert db.value(insert, "2025-12-31 12:00Z") == "ORD-2026"
    today = "to_char(now() AT TIME ZONE 'Pacific/Auckland', '\"ORD-\"YYYY')"
    assert db.value(f"{insert} = {today}", None)
    db.run("UPDATE t SET code = NULL")
    assert db.value("SELECT count(code) FROM t") == 0
    assert db.value("SELECT idmint_remaining('p', on_date => '2025-05-05')") == 98
    assert db.value("SELECT idmint_locate('p', 'ORD-2025-17')") == "excluded"
    assert db.value("SELECT idmint_locate('p', 'ORD-2024-17')") == "fresh"


def test_a_column_must_hold_the_codes_of_every_day(db):
    create_dated(db, False, "{dd}{mm}{yy}####")
    db.run("CREATE TABLE t (code int)")
    with refused("42804", "cannot hold all codes"):
        db.run("SELECT idmint_adopt('p', 't', 'code')")


def test_a_dated_pool_is_a_bare_default_with_the_look(db):
    create_dated(db, False)
    db.run("""BEGIN; CREATE TABLE t (code text UNIQUE DEFAULT idmint_draw_code('p'));
              INSERT INTO t SELECT to_char(now() AT TIME ZONE 'UTC', '"ORD-"YYYY-') || n
              FROM generate_series(10, 99) AS n""")
    codes = db.column("INSERT INTO t SELECT FROM generate_series(1, 10) RETURNING code")
    assert sorted(code[-2:] for code in codes) == [f"0{digit}" for digit in range(10)]
    with refused("2200H", "pool 'p' for "):
        db.run("INSERT INTO t DEFAULT VALUES")


# ---- Clients ----


def client(db: PoolSession, *words: object, status: int = 0) -> str:
    done = idmint("pool", *words, "--store", db.uri, status=status)
    return done.stdout + done.stderr


def test_clients_and_sql_share_a_scopes_order(db):
    create(db, 20, ", grow_to => 40, warn_below => 5")
    db.exclude([25], scope="'é'")
    order, app, drawn = order_of(db, "é", 39), drawer(db), []
    for _ in range(3):
        drawn += draw(db, "é", 3)
        for session in db, app:
            drawn += map(
                int, lines("pool", "draw", "p", "--scope=é", "-n5", "--store", session.uri)
            )
    assert drawn == order
    assert "é" in client(db, "status", "p", "--check", status=EXHAUSTED)
    assert "é" not in client(app, "status", "p", "--check", status=EXHAUSTED)
    assert "may not list the scopes" in client(app, "scopes", "p", status=1)


def test_a_clients_draw_waits_for_no_other_scope(db):
    create(db)
    db.run("BEGIN; SELECT idmint_draw('p', 'a')")
    with ThreadPoolExecutor(1) as executor:
        waiting = executor.submit(client, db, "draw", "p", "--scope=a")
        await_lock_wait(db.server, waiting.done)
        client(db, "draw", "p", "--scope=b")
        assert not waiting.done()
        db.run("COMMIT")
    assert db.column("SELECT used FROM idmint_scopes('p')") == [2, 1]


def test_a_witness_finds_a_setback_that_no_sign_shows_and_those_that_were_lost(db):
    create(db, 1000)
    draw(db, "a", 5)
    tables = ["pool", "scope", "visit"]
    for table in tables:
        db.run(f"CREATE TEMP TABLE old_{table} AS TABLE idmint.{table}")
    lost = client(db, "draw", "p", "--scope=a", "-n20").split()
    db.run("SELECT idmint_pool_setback('p')")
    lost += client(db, "draw", "p", "--scope=a", "-n20").split()
    db.run("BEGIN")
    for table in tables:
        db.run(f"DELETE FROM idmint.{table}; INSERT INTO idmint.{table} TABLE old_{table}")
    db.run("UPDATE idmint.pool SET home = idmint.home('p'); COMMIT")
    assert not set(lost) & set(lines("pool", "draw", "p", "--scope=a", "-n20", "--store", db.uri))
    assert db.row("SELECT setbacks, setback_cause FROM idmint_pools") == (2, "witnessed")


def test_scopes_move_to_sqlite_and_back(db, tmp_path):
    create_dated(db, True)
    query = "SELECT idmint_draw_code('p', %s, '2026-05-05') FROM generate_series(1, %s)"
    codes = {name: db.column(query, name, 10) for name in ("a", 'b\t"(é)",\\', "gone")}
    db.run("SELECT idmint_pool_setback('p')")
    codes["a"] += db.column(query, "a", 5)
    db.run("SELECT idmint_release_code('p', %s, 'a')", codes["a"].pop())
    db.run("SELECT idmint_scope_drop('p', 'gone')")
    listed, file = db.rows("SELECT * FROM idmint_scopes('p')"), ("--store", tmp_path / "pools.db")
    idmint("pool", "restore", *file, input=client(db, "dump", "p", "--retire"))
    db.run("SELECT idmint_pool_drop('p', forget => true)")
    dump = idmint("pool", "dump", "p", "--retire", *file).stdout
    idmint("pool", "restore", "--store", db.uri, input=dump)
    assert db.rows("SELECT * FROM idmint_scopes('p')") == listed
    for name, issued in codes.items():
        issued += db.column(query, name, 100 - len(issued))
        assert sorted(issued) == [f"ORD-2026-{number:02}" for number in range(100)]
