"""From each release to this one: with clients alone, the plain edition or the extension."""

import contextlib

import psycopg2
import pytest
from postgres_catalog import description, dump_of
from postgres_editions import (
    FULL,
    KEY,
    Edition,
    every_edition,
    plain_script,
    shuffled,
    usual_editions,
)
from postgres_extension import built_versions, refused
from postgres_releases import RELEASES, install_old
from postgres_server import SUPERUSER
from product import SANITIZED, idmint, lines

KINDS = ("client", "plain", "extension")


class Installation(Edition):
    def install(self, database):
        if self.kind == "client":
            idmint("pool", "list", "--store", self.server.uri(database, self.owner))
        else:
            super().install(database)

    def upgrade(self, db):
        if self.kind == "client":
            assert "was upgraded" in idmint("store", "upgrade", "--store", db.uri).stdout
        elif self.kind == "plain":
            db.run(plain_script())
        else:
            db.another(SUPERUSER).run("ALTER EXTENSION idmint UPDATE")


@pytest.fixture(scope="module", params=usual_editions(*KINDS))
def edition(request, server_of):
    kind, version = request.param.split("-")
    if kind == "extension" and version not in built_versions():
        pytest.skip(f"the extension is not built for PostgreSQL {version}")
    return Installation(kind, server_of(version))


def only(*kinds):
    return pytest.mark.parametrize("edition", usual_editions(*kinds), indirect=True)


with_an_edition = only("plain", "extension")


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def empty(edition):
    with contextlib.closing(edition.new_session(install=False)) as db:
        yield db


@pytest.fixture
def old(edition, empty, release):
    """A database that the release made, with the pool `p`."""
    install_old(edition.kind, empty, release)
    if edition.kind == "client":
        creation = "SELECT idmint.create_pool('p', %s, %s, 1, 0, NULL, '{1}', ARRAY[%s])"
        empty.run(creation, bytes(16), bytes.fromhex(KEY), FULL)
    else:
        empty.create()
    return empty


def pool(db, command, *arguments):
    return [int(n) for n in lines("pool", command, "p", *arguments, "--store", db.uri)]


def old_draw(db, count):
    """The call of a client of 0.1.0 or 0.2.0."""
    runs = db.value(f"SELECT runs FROM idmint.reserve('p', NULL, {count}, {count})")
    return [n for run in zip(runs[::2], runs[1::2], strict=True) for n in shuffled(1, FULL, *run)]


def check(db):
    return idmint("store", "upgrade", "--check", "--store", db.uri, status=None)


@pytest.mark.parametrize("edition", every_edition(*KINDS), indirect=True)
def test_an_upgraded_database_equals_a_new_one_and_refuses_earlier_releases(
    edition, empty, release
):
    manager, stranger = edition.server.new_role(), edition.server.new_role()

    def prepare(db, install):
        for kind in ("TABLES", "SEQUENCES"):
            db.run(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {stranger}")
        install()
        if edition.kind != "client":
            db.create()
        db.run("SELECT idmint.set_manager(%s, true)", manager)

    prepare(empty, lambda: install_old(edition.kind, empty, release))
    with contextlib.closing(edition.new_session(install=False)) as new:
        prepare(new, lambda: edition.install(new.database))
        edition.upgrade(empty)
        current = description(empty)
        for upgraded, expected in zip(current, description(new), strict=True):
            assert upgraded == expected
    assert empty.column("TABLE idmint.manager") == [manager]

    # How the clients of both releases begin each transaction.
    with refused("IDM01", "upgrade idmint"):
        empty.run("SELECT idmint.begin_call(1, 1000)")
    install_old("client", empty, release)
    with pytest.raises(psycopg2.Error, match="cannot install idmint"):
        install_old("plain", empty, release)
    assert description(empty) == current


def test_a_client_upgrades_nothing_unasked_and_the_pool_goes_on(edition, old):
    drawn = old_draw(old, 300)
    old.run("SELECT idmint.release('p', NULL, %s)", list(range(200)))
    remedy = "idmint store upgrade" if edition.kind == "client" else "idmint sql postgres"
    assert check(old).returncode == 4 and remedy in check(old).stdout
    for command in ("pool draw p", "pool create q --min=1 --max=9", "hosts claim"):
        assert remedy in idmint(*command.split(), "--store", old.uri, status=1).stderr
    if edition.kind != "client":
        assert remedy in idmint("store", "upgrade", "--store", old.uri, status=1).stderr
    if edition.kind == "extension":
        with refused("55000", "ALTER EXTENSION idmint UPDATE"):
            old.draw()
    edition.upgrade(old)
    assert (check(old).returncode, check(old).stdout) == (0, "")
    assert "up to date" in idmint("store", "upgrade", "--store", old.uri).stdout
    assert pool(old, "draw", "-n", 2) == shuffled(1, FULL, 300, 2)
    for value, state in zip(drawn[199:201], ("released", "used"), strict=True):
        assert state in idmint("pool", "locate", "p", value, "--store", old.uri).stdout


@pytest.mark.parametrize("edition", every_edition("plain", "extension"), indirect=True)
def test_grants_and_dependants_are_kept_in_place_and_through_a_dump(edition, old):
    clerk, manager, stranger = (old.server.new_role() for _ in range(3))
    old.run(f"""
        CREATE TABLE t (id text DEFAULT idmint_new(), n int UNIQUE DEFAULT idmint_draw('p'));
        CREATE INDEX ON t (idmint_time(id));
        CREATE VIEW levels AS SELECT name, idmint_remaining(name) FROM idmint_pools;
        GRANT ALL ON t, levels TO {clerk};
        SELECT idmint_grant('p', '{clerk}'), idmint.set_manager('{manager}', true)""")
    old.another(SUPERUSER).run(f"""REVOKE ALL ON FUNCTION idmint_new FROM PUBLIC;
                                   GRANT ALL ON FUNCTION idmint_new TO {clerk}, {old.user}""")
    old.run("INSERT INTO t (n) SELECT unnest(%s)", old_draw(old, 50))

    with contextlib.closing(edition.new_session(install=False)) as copy:
        copy.server.psql(dump_of(old), copy.database)
        edition.upgrade(old)
        if edition.kind == "plain":
            edition.upgrade(copy)
        else:
            assert copy.value("SELECT idmint_upgrade_due()")
            for call in ("draw('p')", "remaining('p')", "hide(1, 'h')"):
                with refused("55000", "SELECT idmint_upgrade()"):
                    copy.run(f"SELECT idmint_{call}")
            copy.run("SELECT idmint_upgrade()")
        for db in (old, copy):
            assert not db.value("SELECT idmint_upgrade_due()")
            # The owner's session has the old functions in its caches.
            for session in (db, db.another(clerk)):
                session.run("INSERT INTO t SELECT FROM generate_series(1, 25)")
            assert session.rows("TABLE levels") == [("p", FULL - 100)]
            db.another(manager).release(shuffled(1, FULL, count=1)[0])
            for call in ("draw('p')", "new()"):
                with refused("42501"):
                    db.another(stranger).run(f"SELECT idmint_{call}")


@with_an_edition
@pytest.mark.parametrize("release", ["0.2.0"])
def test_what_holds_a_key_goes_on_and_a_hider_takes_it_over(edition, old):
    secret = f"'c_********,check', '{KEY}'"
    old.run(f"""
        CREATE TABLE t (id int, code text GENERATED ALWAYS AS (idmint_hide(id, {secret})) STORED);
        CREATE INDEX ON t (idmint_reveal(code, {secret})); INSERT INTO t VALUES (1);
        CREATE VIEW v AS SELECT idmint_hide(id, {secret}), idmint_reveal(code, {secret}) FROM t""")
    before = old.rows("TABLE v")
    edition.upgrade(old)
    old.run(f"INSERT INTO t VALUES (2); SELECT idmint_hider_create('h', {secret})")
    named = old.rows("SELECT idmint_hide(id, 'h'), idmint_reveal(code, 'h') FROM t")
    assert old.rows("TABLE v") == named and named[:1] == before
    assert old.value("SELECT warn_below FROM idmint_pools") == 0


@with_an_edition
@pytest.mark.parametrize("release", ["0.2.0"])
def test_a_watched_column_goes_on_in_place_and_through_a_dump(edition, old):
    order = shuffled(1, FULL, count=4)
    old.run("""CREATE TABLE t (n int UNIQUE DEFAULT idmint_draw_watched('p'));
               SELECT idmint_watch('p', 't', 'n')""")
    old.run("INSERT INTO t VALUES (%s)", order[0])
    with contextlib.closing(edition.new_session(install=False)) as copy:
        copy.server.psql(dump_of(old), copy.database)
        edition.upgrade(old)
        copy.run(plain_script() if edition.kind == "plain" else "SELECT idmint_upgrade()")
        for db in (old, copy):
            assert db.rows("SELECT FROM pg_trigger WHERE tgrelid = 't'::regclass") == []
            db.run("INSERT INTO t VALUES (%s)", order[2])
            drawn = db.column("INSERT INTO t SELECT FROM generate_series(1, 2) RETURNING n")
            assert db is copy or drawn == order[1::2]


@only("extension")
@pytest.mark.left_out(SANITIZED, reason="that build has none")
def test_the_upgraded_store_is_no_part_of_the_extension(edition, old):
    old_draw(old, 1)
    edition.upgrade(old)
    old.another(SUPERUSER).run("DROP EXTENSION idmint")
    assert pool(old, "draw") == shuffled(1, FULL, 1, 1)


@with_an_edition
def test_installing_an_edition_upgrades_the_clients_store(edition, empty, release):
    install_old("client", empty, release)
    edition.install(empty.database)
    assert check(empty).returncode == 0 and not empty.value("SELECT idmint_upgrade_due()")


@only("plain")
def test_the_plain_edition_stays_its_owners_in_every_schema(old, release):
    old.run("CREATE SCHEMA other; SET search_path = other")
    install_old("plain", old, release)
    old.another(SUPERUSER).run(plain_script())
    assert old.exclude([5], dry_run=True) == {"added": 1}
    old.run(plain_script())


def test_nothing_is_downgraded(edition, empty):
    edition.install(empty.database)
    pool(empty, "create", "--min", 1, "--max", 9)
    for name in ("code_version", "require_version"):
        definition = empty.value("SELECT pg_get_functiondef(%s::regproc)", f"idmint.{name}")
        empty.run(definition.replace(" 3", " 99"))
    assert "up to date" in idmint("store", "upgrade", "--store", empty.uri).stdout
    assert "later release" in idmint("pool", "draw", "p", "--store", empty.uri, status=1).stderr
    if edition.kind != "client":
        with refused("IDM01", "later release"):
            empty.run(plain_script() if edition.kind == "plain" else "SELECT idmint_draw('p')")


@only("client")
def test_only_the_owner_upgrades(old):
    manager = old.another(old.server.new_role())
    old.run("SELECT idmint.set_manager(%s, true)", manager.user)
    refusal = idmint("store", "upgrade", "--store", manager.uri, status=1).stderr
    assert f"only {old.user}" in refusal and "set_manager" not in refusal
    assert check(manager).returncode == 4


@only("plain")
def test_an_upgrade_refuses_an_old_snapshot(old):
    old.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
    with refused("0A000", "READ COMMITTED"):
        old.run(plain_script())


@only("plain")
def test_an_insert_that_waited_for_the_upgrade_goes_through(edition, old):
    old.run("CREATE TABLE t (id text DEFAULT idmint_new(), n int DEFAULT idmint_draw('p'))")
    writer = old.another()
    writer.run("PREPARE add AS INSERT INTO t DEFAULT VALUES RETURNING n")
    drawn = writer.column("EXECUTE add")
    old.run("BEGIN")
    edition.upgrade(old)
    waiting = writer.waiting_for(writer.column, "EXECUTE add")
    old.run("COMMIT")
    assert drawn + waiting.result() == shuffled(1, FULL, count=2)
