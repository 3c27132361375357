"""What the type idmint makes of dates, junk, and a search_path that lacks it."""

import io

import pytest
from postgres_extension import binary_copy, plan, refused
from postgres_releases import install_old

ID = "D657BHF6ZI6EZ3A2"
DATES = [
    "2026-12-20",
    " 2026/2/3\n",
    "2026-02-30",
    "2026-12",
    "2026-12-20 10:00",
    "2026-12-20T10:00:00.000Z",
    "2026-12-20 10:00:00.123456+09",
    "12/20/2026",
    "20.12.26",
    "10:30:00",
    "20-DEC-2026",
    "December 20, 2026",
    "Sun Dec 20 2026 10:00:00 GMT+0000 (Coordinated Universal Time)",
]


@pytest.mark.parametrize("column", ["idmint", "idmint(16)", "idmint(24)"])
def test_a_date_is_not_compared_as_an_id(db, column):
    db.run(f"CREATE TABLE t (id {column} DEFAULT idmint_new()); INSERT INTO t DEFAULT VALUES")
    bare = ["20261220", "yesterday", "now", "-infinity"]
    numbers = ["2026", "1766188800", "20261220100000"] if "(" in column else []
    for date in DATES + bare + numbers:
        for condition in ("id >= %s", "id < %s::text", "%s <= id", "id BETWEEN '0' AND %s"):
            with refused("22P02", "idmint_between"):
                db.run(f"DELETE FROM t WHERE {condition}", date)
    assert db.value("SELECT count(*) FROM t WHERE id > '0000' AND id >= 'D657'") == 1


def test_ids_that_resemble_dates_are_read(db):
    texts = ["2026-1220-1030-0000", "2026 1220 1030 0000", "20261220", "DEC-2026-A1B2", "NOW"]
    assert db.column("SELECT unnest(%s::idmint[])", texts) == [
        text.upper().replace("-", "").replace(" ", "") for text in texts
    ]
    db.run("CREATE TABLE t AS SELECT '20261220'::idmint(8) AS id")
    assert db.value("SELECT id >= '20261220' FROM t")


@pytest.mark.parametrize("junk", ["UNDEFINED", ID[:8], ID + "0"])
def test_a_length_refuses_any_other(db, junk):
    db.run("CREATE TABLE t (id idmint(16), ids idmint(16)[]); CREATE DOMAIN d AS idmint(16)")
    for statement in [
        "INSERT INTO t VALUES (%s)",
        "INSERT INTO t VALUES (%s::text)",
        "INSERT INTO t VALUES (%s::idmint)",
        "INSERT INTO t (ids) VALUES (ARRAY[%s])",
        "SELECT %s::idmint(16)",
        "SELECT %s::d",
        "SELECT json_populate_record(NULL::t, json_build_object('id', %s))",
    ]:
        with refused("22P02", f"{len(junk)} characters, and idmint(16)"):
            db.run(statement, junk)
    for form, data in [("text", io.StringIO(junk)), ("binary", binary_copy(junk.encode()))]:
        with refused("22P02", "idmint(16)"):
            db.cursor.copy_expert(f"COPY t (id) FROM STDIN (FORMAT {form})", data)
    assert db.value("INSERT INTO t VALUES ('d657-bhf6-zi6e-z3a2') RETURNING id") == ID


def test_a_column_of_short_ids_is_widened_to_take_both_lengths(db):
    db.run("CREATE TABLE t AS SELECT %s::idmint(16) AS id", ID)
    with refused("22P02", "idmint(16) takes exactly 16"):
        db.run("INSERT INTO t VALUES (idmint_new('24'))")
    db.run("ALTER TABLE t ALTER id TYPE idmint(24); INSERT INTO t VALUES (idmint_new('24'))")
    db.cursor.copy_expert("COPY t FROM STDIN", io.StringIO(ID))
    assert db.column("SELECT length(id::text) FROM t ORDER BY id") == [16, 16, 24]
    with refused("22P02", "idmint(24) takes 16 or 24"):
        db.run("INSERT INTO t VALUES (idmint_new('20'))")


def test_a_length_is_shown_checked_and_can_be_added(db):
    for length in ("0", "25", "-1", "16, 2"):
        with refused("22023", "from 1 to 24"):
            db.run(f"CREATE TABLE t (id idmint({length}))")
    db.run("CREATE TABLE t AS SELECT unnest(%s::idmint[]) AS id", [ID, "NA"])
    with refused("22P02", "'NA'"):
        db.run("ALTER TABLE t ALTER id TYPE idmint(16)")
    db.run("DELETE FROM t WHERE id = 'NA'; ALTER TABLE t ALTER id TYPE idmint(16)")
    assert "id public.idmint(16)" in dump(db)


def test_the_ways_round_in_the_manual(db):
    db.run("CREATE TABLE t AS SELECT unnest(%s::idmint(16)[]) AS id", [ID, None])
    for word in ("n/a", "none", "not assigned yet"):
        with refused("22P02", "id::text"):
            db.run("SELECT coalesce(id, %s) FROM t", word)
    assert db.column("SELECT coalesce(id, 'NONE') FROM t") == [ID, "NONE"]
    assert db.value("SELECT 'dabc-bhfg-zije-zkal'::idmint") == "DABCBHFGZIJEZKAL"
    assert db.column("SELECT coalesce(id::text, 'n/a') FROM t") == [ID, "n/a"]
    assert db.value("SELECT array_agg(id::text) FROM t WHERE id::text LIKE 'D6%'") == [ID]
    assert db.value("SELECT 'cus_d657'::idmint") == "CUSD657"

    db.run("""CREATE TABLE django (id varchar(16) PRIMARY KEY);
              CREATE INDEX django_like ON django (id varchar_pattern_ops)""")
    with refused("42804", "varchar_pattern_ops"):
        db.run("ALTER TABLE django ALTER id TYPE idmint(16)")
    db.run("DROP INDEX django_like; ALTER TABLE django ALTER id TYPE idmint(16)")


DEPENDANTS = """
    CREATE TABLE t (id idmint PRIMARY KEY, other idmint CHECK (other <> id),
                    third idmint GENERATED ALWAYS AS (NULLIF(other, '0')) STORED);
    INSERT INTO t VALUES ('A', 'B');
    CREATE TRIGGER changed BEFORE UPDATE ON t FOR EACH ROW WHEN (OLD.id IS DISTINCT FROM NEW.id)
        EXECUTE FUNCTION suppress_redundant_updates_trigger();
    CREATE VIEW joined AS SELECT id, CASE id WHEN 'A' THEN 1 END AS n FROM t JOIN t u USING (id)
        WHERE (id, 1) > ('A', 0) AND id = (SELECT max(id) FROM t)"""


def dump(db):
    return db.server.run("pg_dump", db.server.uri(db.database)).stdout


def restored(db):
    copy = db.server.new_session(extension=False)
    db.server.psql(dump(db), copy.database)
    return copy


@pytest.mark.parametrize("upgraded", [False, True])
def test_what_cannot_name_an_operator_is_restored(server, upgraded):
    db = server.new_session(extension=not upgraded)
    if upgraded:
        install_old("extension", db)
    db.run(DEPENDANTS)
    db.run("ALTER EXTENSION idmint UPDATE")
    copy = restored(db)
    assert copy.rows("SELECT * FROM t, joined") == [("A", "B", "B", "A", 1)]
    assert copy.column("SELECT tgname FROM pg_trigger") == ["changed"]


def test_a_dump_that_names_the_operators_old_schema_is_restored(server):
    db = server.new_session(extension=False)
    install_old("extension", db)
    db.run("""CREATE TABLE t (id idmint PRIMARY KEY, CHECK (id <> 'B' AND id IN ('A', 'C')));
              INSERT INTO t VALUES ('A'), ('C');
              CREATE VIEW later AS SELECT id FROM t WHERE id > 'A' AND (id, id) >= ('A', 'B');
              CREATE VIEW last AS SELECT max(id) FROM t""")
    assert "OPERATOR(public.>)" in dump(db)
    copy = restored(db)
    copy.run("SET enable_seqscan = off")
    assert copy.value("TABLE last") == "C"
    assert copy.column("TABLE later") == ["C"] and "Index Cond" in plan(copy, "TABLE later")


def test_operators_are_found_off_the_path(server):
    db = server.new_session(extension=False)
    db.run("""CREATE SCHEMA ext; CREATE EXTENSION idmint SCHEMA ext; SET enable_seqscan = off;
              CREATE TABLE t (id ext.idmint(16) PRIMARY KEY, plain text UNIQUE)""")
    db.run("INSERT INTO t VALUES (%s, %s)", ID, ID)
    for condition in [
        f"id = '{ID.lower()}'",
        f"id = ANY ('{{{ID}}}'::text[])",
        "ext.idmint_between(id, '2012-01-01', '2013-01-01')",
        "ext.idmint_between(plain, '2012-01-01', '2013-01-01')",
    ]:
        query = f"SELECT id FROM t WHERE {condition}"
        assert db.column(query) == [ID] and "Index Cond" in plan(db, query)
    extremes = "SELECT min(id), max(id) FROM t"
    assert db.row(extremes) == (ID, ID) and plan(db, extremes).count("Index Only Scan") == 2
    db.run("DROP EXTENSION idmint CASCADE")
    assert db.value("SELECT count(*) FROM pg_operator WHERE oid >= 16384") == 0
