"""Keys, hiders and rights through each kind of dump and copy, in both editions."""

import contextlib
import subprocess
from collections.abc import Iterator

import pytest
from postgres_editions import KEY, Edition, PoolSession, every_edition, new_server
from postgres_extension import refused
from postgres_server import AS_SERVER_USER, SUPERUSER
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
    for kind in ("TABLES", "SEQUENCES", "FUNCTIONS"):
        copy.another(SUPERUSER).run(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO app")
    copy.server.psql(dump, copy.database)
    if options:
        copy.another(SUPERUSER).run("GRANT USAGE ON SCHEMA idmint, idmint_internal TO PUBLIC")
    check_roles(copy, secrets(source))

    app, tables = copy.another("app"), copy.column(TABLES)
    assert set(tables) <= set(copy.column("SELECT object FROM idmint.wide_rights()"))
    for table in tables:
        assert app.rows(f"TABLE {table}") == app.rows(f"DELETE FROM {table} RETURNING 1") == []
        with refused(DENIED):
            app.run(f"TRUNCATE {table}")
    with refused(DENIED, "row-level security"):
        app.run("INSERT INTO idmint.manager VALUES ('app')")
    copy.run("SELECT idmint.hand_over('idmint', %s)", copy.user)
    assert copy.rows("SELECT FROM idmint.wide_rights() WHERE object LIKE 'idmint.%'") == []


def test_data_alone_is_restored_after_the_migrations(edition, source, copy):
    edition.install(copy.database)
    copy.run(MIGRATION)
    dump = source.server.run("pg_dump", "--data-only", source.uri).stdout
    copy.server.psql(dump, copy.database, copy.user)
    check_roles(copy, secrets(source))


def test_a_role_that_reads_everything_dumps_the_keys_or_fails(source):
    reader = source.server.new_role()
    source.server.execute(f"GRANT pg_read_all_data TO {reader}")
    uri = source.server.uri(source.database, reader)
    assert "row-level security" in source.server.run("pg_dump", uri, check=False).stderr
    assert secrets(source)[0] in source.server.run("pg_dump", "--enable-row-security", uri).stdout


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
        old.stop()
        as_server = {"cwd": new.directory, "check": True, **AS_SERVER_USER}
        options = ["--no-sync", "--encoding=UTF8", "--locale=C", "--wal-segsize=1", "-U", SUPERUSER]
        subprocess.run([new.binaries / "initdb", *options, new.data], **as_server)
        places = ["-b", old.binaries, "-B", new.binaries, "-d", old.data, "-D", new.data]
        subprocess.run([new.binaries / "pg_upgrade", "-N", "-U", SUPERUSER, *places], **as_server)
        new.start()
        with contextlib.closing(PoolSession(new, db.database, db.user)) as upgraded:
            check_roles(upgraded, expected)
