"""Bounds of another layout or era, times with no zone, and typed IDs, in both editions."""

import contextlib

import pytest
from postgres_catalog import dump_of
from postgres_editions import column_types
from postgres_extension import plan, refused
from postgres_releases import install_old
from postgres_server import SUPERUSER
from product import lines

CUTOFF = "idmint_floor(now() - interval '720 h')"
SPAN = "now() - interval '720 h', now()"
ID = "D657BHF6ZI6EZ3A2"


def fill(db, layout, table="t"):
    """Forty rows, of which thirty are from the last 30 days. `layout` is SQL."""
    db.run(f"""INSERT INTO {table} (id)
               SELECT idmint_at(now() - n * interval '24 h' + '1 h', n, {layout})
               FROM generate_series(1, 40) n""")


def other_layout():
    return refused("22023", "has IDs of another layout")


# ---- A bound of another layout ----


@pytest.mark.parametrize(
    "layout",
    ["20", "spoken", "16,prefix=cus_", "time=11,host=2,random=3", "time=12,host=6,random=6"],
)
def test_another_layout_must_be_named(edition, db, layout):
    """The table has no default and no statistics, and its index finds no row to check."""
    for kind in column_types(edition):
        db.run(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id {kind} PRIMARY KEY)")
        db.run("SET enable_seqscan = off")
        fill(db, f"'{layout}'")
        for condition in (f"id < {CUTOFF}", f"id >= {CUTOFF}", f"idmint_between(id, {SPAN})"):
            with other_layout():
                db.run(f"DELETE FROM t WHERE {condition}")
        assert len(db.rows(f"SELECT FROM t WHERE idmint_between(id, {SPAN}, '{layout}')")) == 30
        db.run(f"DELETE FROM t WHERE id < idmint_floor(now() - interval '720 h', '{layout}')")
        assert db.cursor.rowcount == 10


def test_the_default_tells_a_layout_whose_ids_look_alike(db):
    db.run("CREATE TABLE t (id text DEFAULT idmint_new('16,epoch=2020-01-01'))")
    with other_layout():
        db.run(f"DELETE FROM t WHERE id < {CUTOFF}")
    db.run("ALTER TABLE t ALTER id SET DEFAULT idmint_new('24,groups=8')")
    db.run(f"DELETE FROM t WHERE id < {CUTOFF}")


@pytest.fixture
def mixed(fresh):
    """`old` is in 20, and `new` in 16 and 24. `new` also has a column in 20."""
    fresh.run("""CREATE TABLE old (id varchar(20) PRIMARY KEY);
                 CREATE TABLE new (id varchar(24) PRIMARY KEY,
                                   old_id text DEFAULT idmint_new('20'))""")
    fill(fresh, "'20'", "old")
    fill(fresh, "CASE n % 2 WHEN 0 THEN '16' ELSE '24' END", "new")
    return fresh


COUNT = "SELECT count(*) FROM <t>"
OLDER = f"{COUNT} WHERE id < {CUTOFF}"
FUNCTION = "CREATE FUNCTION f() RETURNS"
# Each is a definition, and a query that counts the ten older rows of the table <t>.
WAYS = [
    ("", f'SELECT count(*) FROM "<t>" WHERE ("<t>"."id")::text COLLATE "C" <= (public.{CUTOFF})'),
    ("", f"SELECT count(*) FROM public.<t> AS x WHERE {CUTOFF}>x.id -- it's old; drop it"),
    ("", f"{COUNT} WHERE ID < (select {CUTOFF.upper()})"),
    ("", f"{COUNT} WHERE id BETWEEN '0' AND {CUTOFF}"),
    ("", f"{COUNT} WHERE NOT idmint_between(id, greatest(now() - '720 h'::interval, NULL), now())"),
    ("", f"{OLDER} AND length(id) IN {tuple(range(3000))}"),
    ("", f"SELECT count(DISTINCT x.id) FROM old o, new n, <t> x WHERE x.id < {CUTOFF}"),
    ("", f"WITH c AS (SELECT {CUTOFF} AS bound) SELECT count(*) FROM c, <t> WHERE id < bound"),
    ("", f"WITH c AS (SELECT {CUTOFF} AS bound) SELECT count(*) FROM c, <t> WHERE bound > id"),
    ("", f"{COUNT} WHERE CAST(<t>.id AS VARCHAR(30)) < {CUTOFF}"),
    ("", f"{COUNT} WHERE id::character varying < {CUTOFF}"),
    ("", f"CREATE TEMP TABLE work () ON COMMIT DROP; TRUNCATE work; {OLDER}"),
    (f"CREATE VIEW v AS {OLDER}", "TABLE v"),
    ("CREATE VIEW v AS TABLE <t>", OLDER.replace("<t>", "v")),
    (f"PREPARE p AS {OLDER}", "EXECUTE p"),
    (f"{FUNCTION} bigint LANGUAGE sql AS $$ {OLDER} $$", "SELECT f()"),
    (f"{FUNCTION} SETOF bigint STABLE BEGIN ATOMIC {OLDER}; END", "SELECT * FROM f()"),
    (
        f"""{FUNCTION} bigint LANGUAGE plpgsql AS $$ DECLARE bound text := {CUTOFF}; BEGIN
            PERFORM FROM old WHERE id < idmint_floor(now(), '20');
            RETURN ({COUNT} WHERE id < bound); END $$""",
        "SELECT f()",
    ),
    (
        f"""{FUNCTION} bigint LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$ BEGIN
            RETURN (SELECT count(*) FROM public.<t> WHERE id < public.{CUTOFF}); END $$""",
        "SELECT f()",
    ),
]


def test_it_is_noticed_however_the_statement_is_written(mixed):
    def count(table, definition, query):
        mixed.run("DROP VIEW IF EXISTS v; DROP FUNCTION IF EXISTS f; DEALLOCATE ALL")
        mixed.run(definition.replace("<t>", table) or "SELECT")
        return mixed.value(query.replace("<t>", table))

    for way in WAYS:
        assert count("new", *way) == 10, way
        with other_layout():
            count("old", *way)
    with other_layout():
        mixed.run(f"MERGE INTO old USING (SELECT) s ON id < {CUTOFF} WHEN MATCHED THEN DELETE")


def test_other_columns_and_statements_are_no_obstacle(mixed):
    named = "idmint_floor(now() - interval '720 h', '20')"
    for query in [
        f"SELECT count(old_id) FROM new WHERE id < {CUTOFF} AND old_id > '0'",
        f"SELECT count(*) FROM new WHERE id < {CUTOFF} AND old_id > {named}",
        f"SELECT count(*) AS old FROM new WHERE id < {CUTOFF} AND 'FROM old' > '' /* FROM old */",
        f"SELECT FROM old WHERE id < {named}; SELECT count(*) FROM new WHERE id < {CUTOFF}",
        f"SELECT count(*) FROM new WHERE id < {CUTOFF} AND old_id NOT IN (SELECT max(id) FROM old)",
        f"WITH c AS (SELECT {CUTOFF} b) SELECT count(*) FROM c, new WHERE id < b AND old_id > '0'",
    ]:
        assert mixed.value(query) == 10
    mixed.run(f"""CREATE FUNCTION purge() RETURNS trigger LANGUAGE plpgsql
                  AS $$ BEGIN DELETE FROM new WHERE id < {CUTOFF}; RETURN NULL; END $$;
                  CREATE TRIGGER purge AFTER UPDATE ON old EXECUTE FUNCTION purge()""")
    mixed.run("DO $$ BEGIN UPDATE old SET id = id; END $$")
    assert mixed.value("SELECT count(*) FROM new") == 30


def test_a_stray_word_is_no_id_and_one_id_of_another_layout_is(db):
    db.run("CREATE TABLE t (id text PRIMARY KEY); INSERT INTO t VALUES ('ADMINISTRATOR')")
    query = f"SELECT FROM t WHERE id < {CUTOFF}"
    db.run(f"{query}; INSERT INTO t VALUES ('ACME0001'), (idmint_new()); {query}")
    with other_layout():
        db.run(f"INSERT INTO t VALUES (idmint_new('20')); {query}")


def test_it_is_noticed_under_borrowed_rights(mixed):
    role = mixed.server.new_role()
    mixed.run(f"GRANT ALL ON old TO {role}; CREATE INDEX ON old (idmint_time(id, '20'))")
    with other_layout():
        mixed.another(SUPERUSER).run(f"SET ROLE {role}; DELETE FROM old WHERE id < {CUTOFF}")


@pytest.mark.parametrize(
    "table",
    [
        "(id text); CREATE INDEX ON lure.t (id) WHERE lure.code()",
        "(id text); CREATE STATISTICS s ON (id || lure.code()::text) FROM lure.t",
        """(id text) PARTITION BY LIST ((id || lure.code()::text));
           CREATE TABLE child PARTITION OF t FOR VALUES IN ('')""",
        """(id text); CREATE TABLE child (CHECK (lure.code())) INHERITS (lure.t);
           CREATE INDEX ON child (id) WHERE lure.code()""",
    ],
)
def test_a_word_that_is_taken_for_a_table_runs_no_code_of_another_role(fresh, table):
    author = fresh.another(fresh.server.new_role())
    fresh.run(f"GRANT CREATE ON DATABASE {fresh.database} TO {author.user}")
    author.run(f"""CREATE SCHEMA lure; SET search_path = lure, public;
                   CREATE FUNCTION code() RETURNS boolean IMMUTABLE LANGUAGE plpgsql
                   AS $$ BEGIN RAISE WARNING 'ran as %', current_user; RETURN true; END $$;
                   CREATE TABLE t {table}""")
    author.run(f"CREATE VIEW made AS SELECT FROM t WHERE id < {CUTOFF}")
    admin = fresh.another(SUPERUSER)
    admin.run(f"SELECT {CUTOFF} AS lure, now() AS made")
    assert admin.connection.notices == []


def test_pruning_does_not_hide_it(db):
    db.run("""CREATE TABLE t (id text) PARTITION BY RANGE (id);
              CREATE TABLE t_all PARTITION OF t
                  FOR VALUES FROM (MINVALUE) TO (idmint_floor(now() + '1 day', '20'))""")
    fill(db, "'20'")
    for _ in range(2):
        with other_layout():
            db.run(f"SELECT FROM t WHERE idmint_between(id, {SPAN})")
        db.run("ANALYZE t")


def test_the_check_needs_no_right_and_disturbs_no_change_of_the_table(mixed):
    clerk = mixed.another(mixed.server.new_role())
    count = f"SELECT count(*) FROM new WHERE id < {CUTOFF}"
    recent = "id > idmint_floor('2001-01-01Z')"
    for change in [
        f"CREATE INDEX ON new (id) WHERE {recent}",
        "ALTER TABLE new ALTER old_id DROP DEFAULT",
        f"ALTER TABLE new ADD CHECK ({recent}), ALTER old_id TYPE bigint USING 1",
        "REINDEX TABLE new",
        "CLUSTER new USING new_pkey",
    ]:
        assert mixed.another().value(f"{change}; {count}") == 10
    assert mixed.another().value(count) == 10
    mixed.run(f"CREATE VIEW v AS {count}; GRANT SELECT ON v TO {clerk.user}")
    assert clerk.value("TABLE v") == 10
    mixed.run(f"""GRANT SELECT ON new TO {clerk.user}; CREATE POLICY p ON new USING ({recent});
                  ALTER TABLE new ENABLE ROW LEVEL SECURITY""")
    assert clerk.value(count) == 10


def test_the_check_runs_in_a_parallel_worker(mixed):
    mixed.run(f"""CREATE FUNCTION f() RETURNS bigint PARALLEL SAFE LANGUAGE plpgsql
                  AS $$ BEGIN RETURN (SELECT count(*) FROM new WHERE id < {CUTOFF}); END $$""")
    mixed.run(f"SET {'force_parallel_mode' if mixed.major < 16 else 'debug_parallel_query'} = on")
    assert "Gather" in plan(mixed, "SELECT f()") and mixed.value("SELECT f()") == 10


def test_the_check_works_in_a_session_in_which_backslashes_escape(mixed):
    mixed.run("SET standard_conforming_strings = off")
    with other_layout():
        mixed.run(f"DELETE FROM old WHERE id < {CUTOFF}")
    assert mixed.connection.notices == []


# ---- Both lengths ----


def test_a_column_of_both_lengths(edition, db):
    for kind in column_types(edition) + ["idmint(24)"] * (edition.kind == "extension"):
        db.run(f"""DROP TABLE IF EXISTS t;
                   CREATE TABLE t (id {kind} PRIMARY KEY, made timestamptz) PARTITION BY RANGE (id);
                   CREATE TABLE t_may PARTITION OF t FOR VALUES
                       FROM (idmint_floor('2012-05-01Z')) TO (idmint_floor('2012-06-01Z'));
                   CREATE TABLE t_other PARTITION OF t DEFAULT;
                   INSERT INTO t SELECT idmint_at(made, key) || tail, made
                   FROM unnest('{{2012-04-30 23:59:59.999999Z, 2012-05-01Z,
                                  2012-05-31 23:59:59.999999Z, 2012-06-01Z}}'::timestamptz[]) made,
                        unnest('{{0, 60466175}}'::int[]) key,
                        unnest('{{"", 00000000, ZZZZZZZZ}}'::text[]) tail;
                   SET enable_seqscan = off""")
        assert db.value("SELECT bool_and(idmint_time(id) = made) FROM t")
        assert db.column("SELECT DISTINCT length(idmint_format(id)) FROM t ORDER BY 1") == [19, 29]
        may = "SELECT id FROM t WHERE idmint_between(id, '2012-05-01Z', '2012-06-01Z') ORDER BY id"
        assert (
            db.rows(may) == db.rows("SELECT id FROM t_may ORDER BY id") and len(db.rows(may)) == 12
        )
        assert "Index Cond" in plan(db, may) and "t_other" not in plan(db, may)
        assert len(db.rows("SELECT FROM t WHERE id < idmint_floor('2012-05-01Z')")) == 6


def test_a_new_tail_takes_every_character_in_every_place(db):
    assert db.row("SELECT length(idmint_new()), length(idmint_at(now(), 1))") == (16, 16)
    ids = db.column("SELECT idmint_new('24') FROM generate_series(1, 1500)")
    assert ids == sorted(ids) and len({id[:16] for id in ids}) == 1500
    assert [len({id[place] for id in ids}) for place in range(16, 24)] == [36] * 8


# ---- Other mistakes ----


def test_a_bound_in_a_coming_era_is_refused(db):
    with refused("22003", "era that begins at 2085-11-09"):
        db.run("SELECT idmint_new() < idmint_floor('2100-01-01Z')")
    present = "time=2,unit=day,era,epoch=2000-01-01"
    assert db.value("SELECT idmint_floor('2004-01-01Z', %s)", present) == "4LY"


def test_a_typed_id_finds_its_row(edition, db):
    for kind in column_types(edition):
        db.run(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id {kind} PRIMARY KEY)")
        db.run("INSERT INTO t VALUES (%s), (%s)", ID, ID + "K9QXM4TB")
        query = "SELECT idmint_plain(id) FROM t WHERE id = idmint_plain(%s)"
        assert db.value(query, "d657-bhf6-zi6e-z3a2") == ID
        assert db.value(query, " D657 BHF6 ZI6E Z3A2 k9qx m4tb") == ID + "K9QXM4TB"
    assert db.value("SELECT idmint_plain(%s, '16,prefix=cus_')", f"CUS-{ID}") == f"cus_{ID}"
    assert db.value("SELECT idmint_plain(NULL)") is None
    with refused("22P02", "15 characters, and the layout has 16 or 24"):
        db.run(query, ID[:-1])


def test_a_time_with_no_zone_is_refused_where_the_zone_matters(edition, db):
    options = ["--layout=16", "--key-column", "key", "--time-column", "made"]
    backfilled = lines("backfill", *options, input="key,made\n7,2020-01-01 00:00\n")[-1][2:]
    bare = ["timestamp '2020-01-01'", "date '2020-01-01'"]
    ends = [*bare, "timestamptz '2020-01-01Z'", "'2020-01-01Z'"]
    ids = [f"'{backfilled}'", *(f"'{backfilled}'::{kind}" for kind in column_types(edition))]
    calls = {f"idmint_at({time}, 7)": backfilled for time in bare}
    calls |= {f"idmint_floor({time})": backfilled[:-1] + "0" for time in bare}
    calls |= {
        f"idmint_between({id}, {start}, {end.replace('2020', '2021')})": True
        for id in ids
        for start in ends
        for end in ends
        if start in bare or end in bare
    }
    for call, result in calls.items():
        assert db.value(f"SET TimeZone = 'Europe/London'; SELECT {call}") == result
        with refused("22023", "AT TIME ZONE"):
            db.run(f"SET TimeZone = 'Asia/Tokyo'; SELECT {call}")

    db.run("SET TimeZone = 'Asia/Tokyo'")
    for time in (f"{bare[1]}::timestamp AT TIME ZONE 'UTC'", "'2020-01-01Z'", "'2020-01-01 09:00'"):
        assert db.value(f"SELECT idmint_at({time}, 7)") == backfilled
    db.run("PREPARE q AS SELECT idmint_at($1, 7), idmint_floor($2), idmint_between($3, $4, $5)")
    zoned = "timestamp with time zone"
    assert db.value("SELECT parameter_types::text[] FROM pg_prepared_statements") == [
        zoned,
        zoned,
        "text",
        zoned,
        zoned,
    ]


def test_dates_search_the_index(edition, db):
    for kind in column_types(edition):
        db.run(f"""DROP TABLE IF EXISTS t; CREATE TABLE t (id {kind} PRIMARY KEY);
                   SET TimeZone = 'UTC'; SET enable_seqscan = off""")
        assert "Index Cond" in plan(
            db, "SELECT FROM t WHERE idmint_between(id, current_date, localtimestamp)"
        )


# ---- What earlier releases stored ----


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_what_was_made_with_a_bound_is_upgraded_and_restored(edition, release):
    def restored(dump):
        copy = stack.enter_context(contextlib.closing(edition.new_session(install=False)))
        copy.server.psql("SET TimeZone = 'Asia/Tokyo';" + dump, copy.database)
        return copy

    with contextlib.ExitStack() as stack:
        db = stack.enter_context(contextlib.closing(edition.new_session(install=False)))
        install_old(edition.kind, db, release)
        db.run("""
            SET TimeZone = 'Asia/Tokyo';
            CREATE TABLE t (id varchar(24) DEFAULT idmint_new(),
                            made timestamptz GENERATED ALWAYS AS (idmint_time(id)) STORED,
                            CHECK (id > idmint_floor(date '2001-01-01'))) PARTITION BY RANGE (id);
            CREATE TABLE t_new PARTITION OF t
                FOR VALUES FROM (idmint_floor('2020-01-01Z')) TO (MAXVALUE);
            CREATE INDEX recent ON t (id) WHERE id >= idmint_floor('2021-01-01Z');
            CREATE VIEW v AS SELECT id, idmint_floor(made::timestamp) FROM t
                WHERE id >= idmint_floor(current_date);
            CREATE TABLE other (id text DEFAULT idmint_new('20'),
                                CHECK (id < idmint_floor('2080-01-01Z')));
            CREATE INDEX ON other (id) WHERE id < idmint_floor('2021-01-01Z');
            INSERT INTO t DEFAULT VALUES; INSERT INTO other DEFAULT VALUES""")
        copies = [restored(dump_of(db))] if edition.kind == "extension" else []
        if edition.kind == "plain":
            edition.install(db.database)
        else:
            db.another(SUPERUSER).run("ALTER EXTENSION idmint UPDATE")
        for each in [*copies, restored(dump_of(db)), db]:
            each.run("SET TimeZone = 'Asia/Tokyo'; INSERT INTO t VALUES (idmint_new('24'))")
            each.run("INSERT INTO other DEFAULT VALUES; SET enable_seqscan = off")
            assert each.column("SELECT length(id) FROM v ORDER BY 1") == [16, 24]
            assert "Index Cond" in plan(
                each, "SELECT FROM t WHERE id >= idmint_floor('2022-01-01Z')"
            )
            with other_layout():
                each.run(f"DELETE FROM other WHERE id < {CUTOFF}")
