"""Keys, hiders and rights through each kind of dump and copy, in both editions."""

import contextlib
from collections.abc import Iterator

import pytest
from postgres_editions import KEY, Edition, PoolSession, every_edition, new_server
from postgres_extension import refused
from postgres_server import SUPERUSER
from servers import wait_until

DENIED = "42501"
TABLES = """SELECT oid::regclass FROM pg_class
            WHERE relnamespace = 'idmint'::regnamespace AND relkind = 'r'"""
MIGRATION = """
    SELECT idmint_pool_create('p', 1, 1000000), idmint_pool_create('q', 1, 9),
           idmint_hider_create('h', '######');
    CREATE TABLE t (id text DEFAULT idmint_new(), n int UNIQUE DEFAULT idmint_draw('p'));
    SELECT idmint_grant('p', 'app'), idmint.set_manager('ops', true)"""
INSERT = "INSERT INTO t SELECT FROM generate_series(1, 20)"


@pytest.fixture(scope="module", params=every_edition("plain", "extension"))
def edition(request: pytest.FixtureRequest) -> Iterator[Edition]:
    kind, version = request.param.split("-")
    with new_server(version) as server:
        server.execute("CREATE ROLE app LOGIN; CREATE ROLE ops LOGIN")
        server.execute("ALTER SYSTEM SET wal_level = logical")
        server.restart()
        yield Edition(kind, server, version)


@pytest.fixture(scope="module")
def source(edition: Edition) -> Iterator[PoolSession]:
    with contextlib.closing(edition.new_session()) as db:
        db.run(f"{MIGRATION}; {INSERT}")
        yield db


@pytest.fixture
def copy(edition: Edition) -> Iterator[PoolSession]:
    with contextlib.closing(edition.new_session(install=False)) as db:
        yield db


def secrets(db: PoolSession) -> tuple:
    return db.row("SELECT idmint_hider_key('h'), idmint_hide(7, 'h')")


def check_roles(db: PoolSession, expected: tuple) -> None:
    db.run("GRANT ALL ON t TO app")
    app = db.another("app")
    app.run(INSERT)
    assert db.value("SELECT count(DISTINCT id) FROM t") == 40
    assert secrets(db.another("ops")) == expected
    for call in (
        "idmint_draw('q')",
        "idmint_pool_drop('p')",
        "idmint_grant('q', 'app')",
        "idmint_hider_key('h')",
        "idmint_reveal('000000', 'h')",
        "idmint.set_manager('app', true)",
    ):
        with refused(DENIED):
            app.run(f"SELECT {call}")


@pytest.mark.parametrize("options", [[], ["-x"]], ids=["whole", "no-privileges"])
def test_no_grant_gives_a_key_or_a_right(source, copy, options):
    dump = source.server.run("pg_dump", *options, source.uri).stdout
    for kind in ["TABLES", "SEQUENCES", "FUNCTIONS", "TYPES"] + ["SCHEMAS"] * (not options):
        copy.another(SUPERUSER).run(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO app")
    copy.server.psql(dump, copy.database)
    check_roles(copy, secrets(source))

    app = copy.another("app")
    with refused(DENIED):
        app.run("""SELECT setval('idmint."pool:p"', 1)""")
    assert not app.value("SELECT has_schema_privilege('idmint', 'CREATE')")
    for table in copy.column(TABLES):
        assert not app.value("SELECT has_table_privilege(%s, 'TRIGGER')", table)
        # Also where no row matches, or the error would tell that one does.
        for statement in (f"SELECT FROM {table} WHERE ctid = '(99,1)'", f"TRUNCATE {table}"):
            with refused(DENIED):
                app.run(statement)
        app.run(f"DELETE FROM {table}")
        assert app.cursor.rowcount == 0
    with refused(DENIED):
        app.run("INSERT INTO idmint.manager VALUES ('app')")
    copy.run("SELECT idmint.hand_over('idmint', %s)", copy.user)
    assert copy.rows("SELECT FROM idmint.wide_rights() WHERE object LIKE 'idmint.%'") == []


def test_a_granted_trigger_never_runs_with_the_owners_rights(edition, copy):
    edition.install(copy.database)
    copy.run(f"{MIGRATION}; GRANT ALL ON ALL TABLES IN SCHEMA idmint TO app")
    app = copy.another("app")
    app.run("""CREATE FUNCTION pg_temp.audit() RETURNS trigger LANGUAGE plpgsql
               AS $$ BEGIN RAISE 'ran as %', current_user; END $$;
               CREATE TRIGGER audit BEFORE INSERT ON idmint.page
               EXECUTE FUNCTION pg_temp.audit()""")
    with refused(DENIED, "trigger audit"):
        app.draw()
    copy.run("DROP TRIGGER audit ON idmint.page")
    assert app.draw()


def test_data_alone_is_restored_after_the_migrations(edition, source, copy):
    edition.install(copy.database)
    copy.run(MIGRATION)
    dump = source.server.run("pg_dump", "--data-only", source.uri).stdout
    copy.server.psql(dump, copy.database, copy.user)
    check_roles(copy, secrets(source))


def test_a_backup_role_dumps_the_keys_or_fails(source):
    reader = source.server.new_role()
    uri = source.server.uri(source.database, reader)
    dump = ["pg_dump", "--enable-row-security", "--schema=idmint", uri]
    for kind in ("TABLES", "SEQUENCES"):
        source.run(f"GRANT SELECT ON ALL {kind} IN SCHEMA idmint TO {reader}")
    assert "pg_read_all_data" in source.server.run(*dump, check=False).stderr
    source.server.execute(f"GRANT pg_read_all_data TO {reader}")
    assert "row-level security" in source.server.run("pg_dump", uri, check=False).stderr
    assert secrets(source)[0] in source.server.run(*dump).stdout


def test_rights_follow_a_renamed_role_and_end_with_a_dropped_one(edition, copy):
    server, role = edition.server, edition.server.new_role()
    grant = f"""SELECT idmint_grant('p', '{role}'), idmint_hider_grant('h', '{role}')"""
    calls = ["idmint_draw('p')", "idmint_reveal('000000', 'h')", "idmint_hider_key('h')"]

    def check(db: PoolSession, name: str, allowed: int) -> None:
        session = db.another(name)
        for place, call in enumerate(calls):
            with contextlib.nullcontext() if place < allowed else refused(DENIED):
                session.run(f"SELECT {call}")

    with contextlib.closing(edition.new_session()) as db:
        db.run(f"{MIGRATION}; {grant}, idmint.set_manager('{role}', true)")
        server.execute(f"ALTER ROLE {role} RENAME TO renamed; CREATE ROLE {role} LOGIN")
        server.psql(server.run("pg_dump", db.uri).stdout, copy.database)
        for each in (db, copy):
            check(each, role, 0)
            check(each, "renamed", 3)
        db.run(grant)
        check(db, role, 2)
        db.run(f"{grant.replace('grant', 'revoke')}")
        for each in (db, copy):
            each.another(SUPERUSER).run("DROP OWNED BY renamed")
        server.execute(f"DROP ROLE renamed, {role}; CREATE ROLE {role} LOGIN")
        check(db, role, 0)


def test_logical_replication_carries_the_tables(source, copy):
    server, admin, subscriber = source.server, source.another(SUPERUSER), copy.another(SUPERUSER)
    server.psql(server.run("pg_dump", "-s", source.uri).stdout, copy.database)
    admin.run("""CREATE ROLE carrier LOGIN REPLICATION;
                 CREATE PUBLICATION everything FOR ALL TABLES;
                 GRANT SELECT ON ALL TABLES IN SCHEMA public, idmint, idmint_internal TO carrier""")
    admin.run("SELECT pg_create_logical_replication_slot('everything', 'pgoutput')")
    subscriber.run(
        "CREATE SUBSCRIPTION everything CONNECTION %s PUBLICATION everything "
        "WITH (create_slot = false)",
        server.uri(source.database, "carrier"),
    )
    source.run("SELECT idmint_hider_create('later', '###', %s)", KEY)
    source.run("SELECT idmint_hider_grant('later', 'app')")
    ready = """SELECT bool_and(srsubstate IN ('r', 's'))
               AND EXISTS (SELECT FROM idmint.hider WHERE users = '{app}')
               FROM pg_subscription_rel"""
    wait_until(lambda: subscriber.value(ready), "the subscriber caught up")
    subscriber.run("DROP SUBSCRIPTION everything")
    check_roles(copy, secrets(source))


def test_pg_upgrade(edition):
    with (
        new_server(edition.version) as old,
        contextlib.closing(new_server(edition.version)) as new,
    ):
        old.execute("CREATE ROLE app LOGIN; CREATE ROLE ops LOGIN")
        with contextlib.closing(Edition(edition.kind, old).new_session()) as db:
            db.run(f"{MIGRATION}; {INSERT}")
            expected = secrets(db)
        new.upgrade_from(old)
        new.start()
        with contextlib.closing(PoolSession(new, db.database, db.user)) as upgraded:
            check_roles(upgraded, expected)
