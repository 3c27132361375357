"""The plain edition on a managed server, its removal, and the switch to the extension."""

import contextlib
import os
import re
import subprocess
import threading
from types import SimpleNamespace

import psycopg2
import pytest
from manual import sql_under
from pgbouncer import pgbouncer
from postgres_catalog import description, dump_of
from postgres_editions import VERSIONS, Edition, at_once, plain_script, shuffled
from postgres_extension import built_versions, refused
from postgres_releases import install_old
from postgres_server import SUPERUSER
from product import BUILD, ROOT, idmint
from servers import wait_until

LONG = bool(os.environ.get("IDMINT_LONG"))
PARTITIONED = """
    CREATE TABLE event (id text COLLATE "C" DEFAULT idmint_new())
        PARTITION BY RANGE (idmint_time(id));
    CREATE TABLE event_old PARTITION OF event FOR VALUES FROM (MINVALUE) TO ('2020-01-01Z');
    CREATE TABLE event_new PARTITION OF event FOR VALUES FROM ('2020-01-01Z') TO (MAXVALUE);
    CREATE INDEX event_shown ON event (idmint_format(id))"""
DEPENDANTS = {
    "table event": PARTITIONED,
    "default value for column n": "CREATE TABLE numbered (n int DEFAULT idmint_draw('p'))",
    "index recent": "CREATE TABLE indexed (id text); "
    "CREATE INDEX recent ON indexed (id) WHERE idmint_time(id) > '2020-01-01Z'",
    "column at": "CREATE TABLE timed "
    "(id text, at timestamptz GENERATED ALWAYS AS (idmint_time(id)) STORED)",
    "constraint valid": "CREATE DOMAIN known AS text "
    "CONSTRAINT valid CHECK (idmint_time(VALUE) > '2001-01-01Z'); CREATE TABLE checked (id known)",
    "policy late": "CREATE TABLE guarded (id text); "
    "CREATE POLICY late ON guarded USING (id >= idmint_floor('2020-01-01Z'))",
    "view today": "CREATE VIEW today AS SELECT idmint_plain(id) FROM idmint_new('24') AS id "
    "WHERE idmint_between(id, current_date, now())",
    "view levels": "CREATE VIEW levels AS SELECT name, remaining FROM idmint_pools",
    "idmint_mine()": "CREATE FUNCTION idmint_mine() RETURNS text RETURN idmint_new('20')",
    "quoted()": "CREATE FUNCTION quoted() RETURNS text LANGUAGE sql AS 'SELECT idmint_new()'",
}
USES = """
    INSERT INTO event DEFAULT VALUES; INSERT INTO event_new DEFAULT VALUES;
    INSERT INTO indexed VALUES (quoted()); INSERT INTO timed VALUES (quoted());
    INSERT INTO checked VALUES (quoted()); SELECT idmint_mine() FROM levels; TABLE today;
    INSERT INTO numbered DEFAULT VALUES RETURNING n"""
REMOVAL = ";".join(sql_under("reference/postgres-sql.md", "Removing it"))
SWITCH = sql_under("reference/postgres-extension.md", "Switching to the extension")


@pytest.fixture(scope="module", params=VERSIONS if LONG else VERSIONS[:1])
def edition(request, server_of):
    return Edition("plain", server_of(request.param), request.param)


@pytest.fixture
def switchable(edition):
    if edition.version not in built_versions():
        pytest.skip("the extension is not built")


def switch(db):
    admin = db.another(SUPERUSER)
    for statement in SWITCH:
        admin.run(statement)
    return admin


def switch_back(db):
    db.another(SUPERUSER).run(idmint("sql", "postgres", "--replace-extension").stdout)


# ---- Removal ----


def test_removal_is_refused_while_anything_depends_on_the_edition(fresh):
    fresh.create()
    inner = {"idmint_internal.notes": "CREATE TABLE idmint_internal.notes ()"}
    for named, statement in {**DEPENDANTS, **inner}.items():
        with pytest.raises(psycopg2.errors.DependentObjectsStillExist) as refusal:
            fresh.run(f"{statement}; {REMOVAL}")
        assert named in refusal.value.diag.message_detail.replace("public.", "")
        assert "CASCADE" not in refusal.value.pgerror
    with refused("42501"):
        fresh.another(fresh.server.new_role()).run(REMOVAL)
    assert fresh.draw() == shuffled(1, 2**20, count=1)


def test_removal_takes_the_edition_from_every_schema_and_nothing_else(fresh):
    fresh.run("CREATE FUNCTION idmint_new(int) RETURNS int RETURN 1; CREATE SCHEMA other")
    fresh.another().run("SET search_path = other;" + plain_script())
    fresh.create()
    drawn = fresh.draw()
    fresh.run(REMOVAL)
    left = """SELECT oid::regprocedure::text FROM pg_proc WHERE starts_with(proname, 'idmint_')
              UNION ALL SELECT relname FROM pg_class WHERE starts_with(relname, 'idmint_')
              UNION ALL SELECT nspname FROM pg_namespace WHERE starts_with(nspname, 'idmint_')"""
    assert fresh.column(left) == ["idmint_new(integer)"]
    fresh.run(plain_script())
    assert drawn + fresh.draw() == shuffled(1, 2**20, count=2)


# ---- The switch ----


@pytest.mark.parametrize("edition", VERSIONS, indirect=True)
def test_a_database_that_is_switched_either_way_equals_one_that_never_was(
    edition, switchable, fresh
):
    clerk = edition.server.new_role()

    def build_on(db):
        db.run("CREATE EXTENSION IF NOT EXISTS pgcrypto")
        db.create()
        db.run(";".join(DEPENDANTS.values()))
        db.another(SUPERUSER).run(f"""
            REVOKE ALL ON FUNCTION idmint_release(text, bigint) FROM PUBLIC;
            GRANT ALL ON FUNCTION idmint_release(text, bigint) TO {clerk};
            GRANT ALL ON FUNCTION idmint_release(text, bigint) TO {db.user};
            REVOKE ALL ON idmint_pools FROM PUBLIC;
            GRANT SELECT ON idmint_pools TO {db.user}""")

    build_on(fresh)
    drawn = fresh.column(USES)
    files = "SELECT relfilenode FROM pg_class WHERE relnamespace = 'public'::regnamespace"
    before, as_plain = set(fresh.column(files)), description(fresh)
    assert switch(fresh).connection.notices == []
    # This session has the old functions in its caches.
    drawn += fresh.column(USES)
    assert drawn == shuffled(1, 2**20, count=2)
    assert set(fresh.column(files)) == before
    assert fresh.value("SELECT count(*) FROM event_new") == 4

    with contextlib.closing(edition.new_session(install=False)) as always:
        always.another(SUPERUSER).run("CREATE EXTENSION idmint")
        build_on(always)
        for switched, expected in zip(description(fresh), description(always), strict=True):
            assert switched == expected
    with contextlib.closing(edition.new_session(install=False)) as copy:
        copy.server.psql(dump_of(fresh), copy.database)
        assert copy.value("SELECT count(*) FROM event_new") == 4

    switch_back(fresh)
    assert drawn + fresh.column(USES) == shuffled(1, 2**20, count=3)
    assert set(fresh.column(files)) == before
    for switched, expected in zip(description(fresh), as_plain, strict=True):
        assert switched == expected


def test_the_way_back_is_refused_while_a_column_has_the_type(switchable, fresh):
    switch(fresh).run("CREATE TABLE typed (id idmint)")
    with refused("2BP01", "column id of table public.typed"):
        switch_back(fresh)
    assert fresh.value("SELECT idmint_version()")


def test_a_switch_leaves_other_tables_alone(switchable, fresh):
    fresh.run("CREATE TABLE other (name text); CREATE INDEX ON other (lower(name))")
    fresh.run("BEGIN; TRUNCATE other")
    switch(fresh)
    switch_back(fresh)
    fresh.run("COMMIT")
    assert fresh.value("SELECT count(*) FROM pg_extension WHERE extname = 'idmint'") == 0


def test_a_switch_that_would_lose_something_is_refused(switchable, fresh):
    admin = fresh.another(SUPERUSER)
    for obstacle, sqlstate, cause in [
        ("CREATE VIEW v AS SELECT idmint_internal.host_seed()", "2BP01", "view public.v"),
        ("CREATE VIEW v AS SELECT idmint_set_host_code('K') IS NULL", "2BP01", "view public.v"),
        ("CREATE RULE r AS ON DELETE TO idmint_pools DO INSTEAD NOTHING", "55000", "a rule"),
        ("CREATE SCHEMA other; SET LOCAL search_path = other", "42710", "SCHEMA public"),
        ("SELECT setval('idmint_internal.mark_us', 4e18::bigint)", "55000", "ahead of the clock"),
    ]:
        with refused(sqlstate, cause):
            admin.run(f"{obstacle}; CREATE EXTENSION idmint")
    fresh.run("SELECT setval('idmint_internal.mark_us', 0), idmint_set_host_code('K7')")
    fresh.run("CREATE SCHEMA other; SET LOCAL search_path = other;" + plain_script())
    host_code, schema = switch(fresh).connection.notices
    assert "idmint.host_code" in host_code and "not in other" in schema


def test_no_function_of_the_old_owner_becomes_a_superusers(switchable, fresh):
    fresh.run("""
        CREATE FUNCTION idmint_extra() RETURNS name SECURITY DEFINER RETURN current_user;
        COMMENT ON FUNCTION idmint_extra IS 'part of the plain SQL edition of idmint';
        ALTER FUNCTION idmint_draw(text) SECURITY DEFINER""")
    switch(fresh)
    assert fresh.value("SELECT to_regproc('idmint_extra')") is None
    assert not fresh.value("SELECT bool_or(prosecdef) FROM pg_proc WHERE proname = 'idmint_draw'")


# ---- A managed database ----


def test_a_managed_database_is_upgraded_and_switched_while_it_is_written_to(edition, switchable):
    inserts = 3000 if LONG else 40
    db = edition.new_session(install=False)
    server, app = db.server, db.server.new_role()
    page = (ROOT / "docs/reference/postgres-sql.md").read_text()
    command = re.search(r"```sh\n(idmint sql postgres .*)\n", page)[1]
    made, finished = [], threading.Event()

    with contextlib.closing(db), pgbouncer(server, db.database, [db.user, app, SUPERUSER]) as port:

        def through_pooler(user):
            connection = psycopg2.connect(host="127.0.0.1", port=port, dbname="shop", user=user)
            connection.autocommit = True
            return connection.cursor()

        def write():
            cursor = through_pooler(app)
            while not finished.is_set():
                cursor.execute("INSERT INTO customer DEFAULT VALUES RETURNING id, number")
                made.append(cursor.fetchone())
                cursor.execute("INSERT INTO event DEFAULT VALUES")

        def let_them_write():
            goal = len(made) + inserts
            wait_until(lambda: len(made) >= goal or finished.is_set(), "rows were inserted")

        def administer():
            let_them_write()
            with refused("42710", "upgraded first"):
                db.another(SUPERUSER).run("CREATE EXTENSION idmint")
            path = f"{BUILD / 'bin'}:{server.binaries}:{os.environ['PATH']}"
            settings = {"PGHOST": "127.0.0.1", "PGPORT": str(port), "PGUSER": db.user, "PATH": path}
            subprocess.run(["bash", "-o", "pipefail", "-c", command], env=settings, check=True)
            owner.execute("SELECT idmint_set_host_code('K7')")
            let_them_write()
            assert made[-1][0][10:12] == "K7" and not db.value("SELECT idmint_upgrade_due()")
            admin = through_pooler(SUPERUSER)
            for statement in SWITCH:
                admin.execute(statement)
            let_them_write()

        def until_one_ends(work):
            try:
                work()
            finally:
                finished.set()

        owner = through_pooler(db.user)
        install_old("plain", SimpleNamespace(run=owner.execute))
        owner.execute(";".join(sql_under("reference/postgres-sql.md", page.splitlines()[0][2:])))
        made.append(db.row("SELECT id, number FROM customer"))
        owner.execute(f"{PARTITIONED}; GRANT ALL ON customer, event TO {app}")
        owner.execute("SELECT idmint_grant('customers', %s)", [app])
        at_once(until_one_ends, [administer, write, write, write])

        languages = "SELECT DISTINCT lanname FROM pg_proc JOIN pg_language AS l ON l.oid = prolang"
        assert db.value(f"{languages} WHERE proname = 'idmint_draw'") == "c"
        assert db.value("SELECT count(*) FROM customer") == len(made) > 3 * inserts
        assert db.value("SELECT count(DISTINCT id) FROM event_new") == len(made) - 1
        db.run("SET enable_seqscan = off")
        plan = db.column("""EXPLAIN SELECT * FROM event
                            WHERE idmint_time(id) > '2021-01-01Z' AND idmint_format(id) = 'A'""")
        assert "event_new_idmint_format_idx" in str(plan) and "event_old" not in str(plan)
