"""A draw looks at its column, and idmint_check() says where it cannot."""

import re

import pytest
from postgres_editions import FULL, KEY, extension_only, shuffled
from postgres_extension import refused
from postgres_server import SUPERUSER
from product import ROOT

INSERT = "INSERT INTO t SELECT FROM generate_series(1, %s) RETURNING n"
ORDER_SIZE = 12


@pytest.fixture
def order(db):
    db.create()
    return shuffled(1, FULL, count=ORDER_SIZE)


def problems(db):
    return db.rows("SELECT problem, pool, table_name::text, column_name FROM idmint_check()")


@pytest.mark.parametrize(
    ("column", "default", "shown"),
    [
        ("int", "idmint_draw('p')", int),
        ("numeric(9)", "idmint_draw('p')", int),
        ("varchar(9)", "idmint_draw('p')", str),
        ("bigint", "idmint_draw_watched('p')", int),
        ("text", "'INV-' || idmint_draw('p')", "INV-{}".format),
        ("bigint", "idmint_draw('p') * 10 + 1", lambda value: value * 10 + 1),
    ],
)
def test_taking_over_a_live_column_is_one_command(db, order, column, default, shown):
    db.run(f"CREATE TABLE t (n {column} UNIQUE)")
    db.draw()
    db.run("INSERT INTO t VALUES (%s)", shown(order[1]))
    db.run(f"ALTER TABLE t ALTER n SET DEFAULT {default}")
    assert db.column(INSERT, 1) == [shown(order[2])]
    db.another().run("INSERT INTO t VALUES (%s), (%s)", shown(order[3]), shown(order[4]))
    assert db.column(INSERT, 2) == [shown(order[5]), shown(order[6])]
    assert problems(db) == []


def test_a_default_that_another_session_sets_during_a_transaction(db, order):
    db.run("CREATE TABLE t (n int UNIQUE); INSERT INTO t VALUES (%s)", order[2])
    db.run("BEGIN")
    assert [db.value("SELECT idmint_draw('p')") for _ in range(2)] == order[:2]
    db.another().run("ALTER TABLE t ALTER n SET DEFAULT idmint_draw('p')")
    assert db.value("SELECT idmint_draw('p')") == order[3]
    db.run("COMMIT")


def test_codes(db):
    db.run("SELECT idmint_code_pool_create('p', 'C-######', %s)", KEY)
    order = [f"C-{value:06}" for value in shuffled(0, 999999, count=2)]
    db.run("CREATE TABLE t (n text UNIQUE DEFAULT idmint_code(idmint_draw_code('p'), 'C-######'))")
    db.run("INSERT INTO t VALUES (%s)", order[0])
    assert db.column(INSERT, 1) == [order[1]]


def test_partitions(db, order):
    db.run("""CREATE TABLE t (n int UNIQUE DEFAULT idmint_draw('p')) PARTITION BY HASH (n);
              CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
              CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1)""")
    db.run("INSERT INTO t SELECT unnest(%s)", order[:10])
    assert db.column(INSERT, 2) == order[10:]


def test_a_role_that_sees_no_row(db, order):
    clerk = db.another(db.server.new_role())
    db.run(f"""CREATE TABLE t (n int UNIQUE DEFAULT idmint_draw('p'));
               ALTER TABLE t ENABLE ROW LEVEL SECURITY;
               CREATE POLICY only_add ON t FOR INSERT WITH CHECK (true);
               GRANT INSERT ON t TO {clerk.user}; SELECT idmint_grant('p', '{clerk.user}')""")
    db.run("INSERT INTO t VALUES (%s)", order[0])
    clerk.run("INSERT INTO t DEFAULT VALUES")
    assert sorted(db.column("TABLE t")) == sorted(order[:2])


@pytest.mark.parametrize("default", ["idmint_draw('p')", "idmint_draw('p') + 0"])
@pytest.mark.parametrize("partitioned", [False, True])
def test_a_unique_column_is_added_to_a_table_with_rows(db, default, partitioned):
    """While the rows are filled in, the index is in the catalog but not yet built."""
    db.create()
    order = shuffled(1, FULL, count=102)
    db.run(f"CREATE TABLE t (old int) {'PARTITION BY LIST (old)' * partitioned}")
    if partitioned:
        db.run("CREATE TABLE part PARTITION OF t DEFAULT")
    db.run("INSERT INTO t SELECT generate_series(1, 100)")
    db.run(f"ALTER TABLE t ADD n int DEFAULT {default}, ADD UNIQUE (n, old)")
    db.run("INSERT INTO t (n) VALUES (%s)", order[100])
    db.run(INSERT, 1)
    assert sorted(db.column("SELECT n FROM t")) == sorted(order)


def test_a_table_that_the_stores_owner_cannot_read(fresh):
    fresh.create()
    first, second = shuffled(1, FULL, count=2)
    app = fresh.another(fresh.server.new_role())
    fresh.run(f"GRANT CREATE ON SCHEMA public TO {app.user}; SELECT idmint_grant('p', 'public')")
    app.run("CREATE TABLE t (n int UNIQUE DEFAULT idmint_draw('p'))")
    app.run("INSERT INTO t VALUES (%s)", first)
    assert app.column(INSERT, 1) == [second]


@extension_only("SQL cannot see a row that is not committed")
def test_a_row_that_is_not_committed(db, order):
    db.run("CREATE TABLE t (n int UNIQUE DEFAULT idmint_draw('p')); SET lock_timeout = '20s'")
    db.another().run("BEGIN; INSERT INTO t VALUES (%s)", order[0])
    assert db.column(INSERT, 1) == [order[1]]


def test_a_column_that_is_renamed_reindexed_or_dropped(db, order):
    db.run("CREATE TABLE t (m int UNIQUE DEFAULT idmint_draw('p'))")
    db.run("INSERT INTO t DEFAULT VALUES; INSERT INTO t VALUES (%s), (%s)", order[1], order[3])
    db.run("ALTER TABLE t RENAME m TO n")
    assert db.column(INSERT, 1) == [order[2]]
    db.run("REINDEX TABLE CONCURRENTLY t")
    assert db.column(INSERT, 1) == [order[4]]
    db.run("DROP TABLE t")
    assert db.draw() == [order[5]]


def test_a_draw_leaves_lastval_alone(db, order):
    db.run("CREATE TABLE t (id serial, n int UNIQUE DEFAULT idmint_draw('p'))")
    db.run(INSERT, 501)
    assert db.value("SELECT lastval()") == 501


@pytest.mark.parametrize(
    ("column", "high", "fits"),
    [("int", 2**31, False), ("int", 2**31 - 1, True), ("numeric(6)", 10**6, False)]
    + [("numeric(8, 2)", 999999, True), ("varchar(6)", 10**6, False), ("real", 10**8, False)],
)
def test_a_narrow_column_is_refused_and_reported(db, column, high, fits):
    db.create(1, 1000, f", grow_to => {high}")
    db.run(f"CREATE TABLE t (n {column} UNIQUE DEFAULT idmint_draw('p'))")
    assert problems(db) == ([] if fits else [("narrow", "p", "t", "n")])
    if not fits:
        with refused("42804", f"cannot hold the value {high}"):
            db.run("SELECT idmint_adopt('p', 't', 'n')")


def test_the_health_report(fresh):
    fresh.create(settings=f", warn_below => {FULL + 1}")
    fresh.run("""CREATE TABLE t (bare int DEFAULT idmint_draw('p'),
                                 gone text UNIQUE DEFAULT 'INV-' || idmint_draw('q'),
                                 mixed text UNIQUE DEFAULT random() || '-' || idmint_draw('p'));
                 GRANT SELECT ON idmint.pool TO PUBLIC; SELECT idmint_pool_setback('p')""")
    monitor = fresh.another(fresh.server.new_role())
    with refused("42501"):
        problems(monitor)
    fresh.another(SUPERUSER).run(f"GRANT pg_monitor TO {monitor.user}")
    fresh.run("BEGIN; LOCK TABLE t")
    monitor.run("SET lock_timeout = '20s'")
    assert problems(monitor) == [
        ("low", "p", None, None),
        ("setback", "p", None, None),
        ("no index", "p", "t", "bare"),
        ("unseen", "p", "t", "mixed"),
        ("no pool", "q", "t", "gone"),
        ("rights", None, None, None),
    ]


def test_a_pool_that_a_default_uses_is_dropped_only_once_retired(db):
    db.create()
    db.run("CREATE TABLE t (n text DEFAULT 'N' || idmint_draw('p'))")
    for forget in False, True:
        with refused("2BP01", "the default of column n of public.t draws from pool 'p'"):
            db.run("SELECT idmint_pool_drop('p', %s)", forget)
    db.run("SELECT idmint.retire(current_user, 'p', true), idmint_pool_drop('p')")


def test_the_manual_draws_in_a_form_that_no_proxy_caches():
    """Such a proxy keeps the answer to a SELECT unless it names a function that it knows of."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/*/postgres*.md")]
    draws = [
        statement
        for page in pages
        for statement in re.findall(r"^SELECT [^;]*idmint_draw[^;]*;", page.read_text(), re.M)
    ]
    assert draws and [statement for statement in draws if "random()" not in statement] == []
