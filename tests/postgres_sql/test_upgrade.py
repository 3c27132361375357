"""From each release to this one: with clients alone, the plain edition or the extension."""

import contextlib
import re
import threading

import psycopg2.errors
import pytest
from postgres_catalog import description, dump_of
from postgres_editions import (
    FULL,
    KEY,
    Edition,
    PoolSession,
    at_once,
    every_edition,
    plain_script,
    shuffled,
    usual_editions,
)
from postgres_extension import built_versions, refused
from postgres_releases import RELEASES, install_old
from postgres_server import SUPERUSER
from product import SANITIZED, idmint, lines
from servers import wait_until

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
needs_the_extension = pytest.mark.left_out(SANITIZED, reason="that build has none")
from_the_first_release = pytest.mark.parametrize("release", ["0.1.0"])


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


def client_draw(db, release, count=1):
    """A store of 0.1.0 gets the call that its own client makes, since this one refuses it."""
    if release != "0.1.0":
        return pool(db, "draw", "-n", count)
    query = f"SELECT runs FROM idmint.reserve('p', NULL, {count}, {count})"
    try:
        runs = db.value(query)
    except psycopg2.errors.UndefinedFunction:  # an upgrade dropped it, and a client tries again
        runs = db.value(query)
    return [n for run in zip(runs[::2], runs[1::2], strict=True) for n in shuffled(1, FULL, *run)]


def check(db):
    return idmint("store", "upgrade", "--check", "--store", db.uri, status=None)


@pytest.mark.parametrize("edition", every_edition(*KINDS), indirect=True)
def test_an_upgraded_database_equals_a_new_one(edition, empty, release):
    manager, stranger = edition.server.new_role(), edition.server.new_role()

    def prepare(db, install):
        for kind in ("TABLES", "SEQUENCES", "FUNCTIONS"):
            db.run(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {stranger}")
        install()
        if edition.kind != "client":
            db.create()
            db.run("SELECT idmint_pool_drop('p')")
        db.run("SELECT idmint.set_manager(%s, true)", manager)

    prepare(empty, lambda: install_old(edition.kind, empty, release))
    with contextlib.closing(edition.new_session(install=False)) as new:
        prepare(new, lambda: edition.install(new.database))
        assert description(empty) != description(new)
        edition.upgrade(empty)
        for upgraded, expected in zip(description(empty), description(new), strict=True):
            assert upgraded == expected


def test_a_client_upgrades_nothing_unasked_and_the_pool_goes_on(edition, old, release):
    drawn = client_draw(old, release, 300)
    old.run("SELECT idmint.release('p', NULL, %s)", list(range(200)))
    assert check(old).returncode == 4
    assert ("SQL functions" in check(old).stdout) == (edition.kind != "client")
    edition.upgrade(old)
    assert (check(old).returncode, check(old).stdout) == (0, "")
    assert "up to date" in idmint("store", "upgrade", "--store", old.uri).stdout

    assert pool(old, "draw", "-n", 2) == shuffled(1, FULL, 300, 2)
    old.run("SELECT idmint.reserve('p', NULL, 1, 1e9::bigint)")
    again = pool(old, "draw", "-n", 200)
    assert sorted(again) == sorted(drawn[:200]) and again != drawn[:200]
    idmint("pool", "draw", "p", "--store", old.uri, status=3)


@with_an_edition
def test_grants_and_dependent_objects_are_kept(edition, old):
    clerk, manager = (old.another(old.server.new_role()) for _ in range(2))
    admin = old.another(SUPERUSER)
    old.run(f"""
        CREATE TABLE t (id text DEFAULT idmint_new(), n int DEFAULT idmint_draw('p'));
        CREATE INDEX ON t (idmint_time(id));
        CREATE VIEW levels AS SELECT name, idmint_remaining(name) FROM idmint_pools;
        CREATE VIEW counts AS SELECT known FROM idmint_exclude('p', '{{0}}');
        CREATE FUNCTION adopt() RETURNS bigint RETURN (idmint_adopt('p', 't', 'n')).issued;
        GRANT ALL ON t, levels TO {clerk.user};
        SELECT idmint_grant('p', '{clerk.user}'), idmint.set_manager('{manager.user}', true);
        REVOKE ALL ON FUNCTION idmint.status FROM PUBLIC;
        GRANT EXECUTE ON FUNCTION idmint.status TO {clerk.user}""")
    short_exclude = "idmint_exclude(text, bigint[], boolean)"
    admin.run(f"""REVOKE ALL ON idmint_pools FROM PUBLIC;
                  GRANT SELECT ON idmint_pools TO {old.user};
                  REVOKE ALL ON FUNCTION {short_exclude} FROM PUBLIC;
                  GRANT ALL ON FUNCTION {short_exclude} TO {old.user}""")
    insert = "INSERT INTO t DEFAULT VALUES RETURNING n"
    drawn = clerk.column(insert)

    def grants_and_dependants():
        wanted = (
            r"^(?:GRANT|REVOKE|CREATE (?:INDEX|VIEW)) .*|.* DEFAULT public.*|.*idmint_adopt\('.*"
        )
        found = re.findall(wanted, dump_of(old, "-s"), re.M)
        dropped = r"\.(jump|step|leap|take_runs|install_store)\("
        opened = r"^REVOKE .* idmint\.(begin_call|commit_synchronously)\(.* FROM PUBLIC"
        return {line for line in found if not re.search(f"{dropped}|{opened}", line)}

    before = grants_and_dependants()
    edition.upgrade(old)
    assert before - grants_and_dependants() == set()
    assert drawn + clerk.column(insert) + pool(manager, "draw") == shuffled(1, FULL, count=3)
    assert clerk.rows("TABLE levels") == [("p", FULL - 3)]
    assert old.value("TABLE counts") == 0 and old.value("SELECT adopt()") == 2
    for query in ("idmint_pools", "idmint.released_count", "idmint.take_released(1, 1)"):
        with refused("42501"):
            clerk.run(f"SELECT FROM {query}")
    manager.release(drawn[0])


@with_an_edition
def test_old_functions_work_on_an_upgraded_store(old):
    idmint("store", "upgrade", "--store", old.uri)
    assert check(old).returncode == 4
    old.run("SELECT idmint.reserve('p', NULL, %s, %s)", FULL - 2, FULL - 2)
    drawn = old.draw(2)
    old.run("SELECT idmint_release('p', unnest(%s)), idmint_pool_grow_to('p', %s)", drawn, 2 * FULL)
    assert old.remaining() == 2 and sorted(old.draw(2)) == sorted(drawn)
    assert old.draw() == shuffled(FULL + 1, 2 * FULL, count=1)


@from_the_first_release
def test_a_client_uses_pools_only_in_an_upgraded_store(old):
    create = "pool", "create", "q", "--code", "A######", "--store", old.uri
    assert "run 'idmint store upgrade'" in idmint(*create, status=1).stderr
    for command in ("create q --min=1 --max=9", "draw p", "status p", "dump p --retire"):
        refusal = idmint("pool", *command.split(), "--store", old.uri, status=1).stderr
        assert "run 'idmint store upgrade'" in refusal
    assert old.rows("SELECT name, retired, idmint.cursor(pool) FROM idmint.pool") == [
        ("p", False, 0)
    ]
    idmint("hosts", "claim", "--store", old.uri)
    idmint("store", "upgrade", "--store", old.uri)
    idmint(*create)
    assert re.fullmatch(r"A\d{6}\n", idmint("pool", "draw", "q", "--store", old.uri).stdout)


@with_an_edition
@from_the_first_release
def test_old_functions_refuse_a_pool_of_codes(old):
    idmint("store", "upgrade", "--store", old.uri)
    idmint("pool", "create", "q", "--code", "######", "--store", old.uri)
    for call in (
        "draw('q')",
        "exclude('q', '{1}')",
        "release('q', 1)",
        "pool_extend('q', 2000000)",
    ):
        with refused("IDM01", "upgrade idmint"):
            old.run(f"SELECT idmint_{call}")
    clerk = old.another(old.server.new_role())
    old.run("SELECT idmint_grant('q', %s)", clerk.user)
    assert "too old" in idmint("pool", "draw", "q", "--store", clerk.uri, status=1).stderr


@only("extension")
@needs_the_extension
def test_an_old_dump_is_restored_beneath_the_new_extension(edition, old, release):
    old.release(old.draw(2)[0])
    with contextlib.closing(edition.new_session(install=False)) as copy:
        copy.server.psql(dump_of(old), copy.database)
        assert copy.value("SELECT idmint_upgrade_due()")
        last = shuffled(1, FULL, FULL - 1)
        with refused("55000", "does not seem to have issued"):
            copy.exclude(last, advance=True)
        assert copy.draw() == shuffled(1, FULL, 2, 1)
        if release == "0.1.0":
            with refused("55000", "idmint_upgrade()"):
                copy.run("SELECT idmint_code_pool_create('q', '#')")
        with refused("55000", "idmint_upgrade()"):
            copy.run("SELECT idmint_hider_create('h', '#')")
        with refused("42704", "no hider"):
            copy.run("SELECT idmint_hide(1, 'h')")
        copy.run("SELECT idmint_upgrade(); SELECT idmint_hider_create('h', '#')")
        assert not copy.value("SELECT idmint_upgrade_due()")
        assert copy.draw() == shuffled(1, FULL, 3, 1) and copy.remaining() == FULL - 3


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


@only("extension")
@needs_the_extension
def test_the_upgraded_store_is_no_part_of_the_extension(edition, old):
    old.release(old.draw()[0])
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


def test_nothing_is_downgraded(edition, empty, release):
    edition.install(empty.database)
    pool(empty, "create", "--min", 1, "--max", 9)
    current = description(empty)
    install_old("client", empty, release)
    if edition.kind == "plain":
        with refused("42P16" if release == "0.1.0" else "IDM01"):
            install_old("plain", empty, release)
    assert description(empty) == current

    later = "CREATE OR REPLACE FUNCTION %s.code_version() RETURNS int LANGUAGE sql AS 'SELECT 99'"
    empty.run(later % "idmint")
    assert "up to date" in idmint("store", "upgrade", "--store", empty.uri).stdout
    if edition.kind == "plain":
        empty.run(plain_script())
        empty.run(later % "idmint_internal")
        with refused("IDM01", "later release"):
            empty.run(plain_script())
    assert empty.value("SELECT idmint.code_version()") == 99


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


def test_an_upgraded_copy_of_a_database_outlasts_a_crash(edition, old, release):
    client_draw(old, release)
    old.close()
    database = old.server.new_database(old.user, template=old.database)
    copy = PoolSession(old.server, database, old.user)
    edition.upgrade(copy)
    before = pool(copy, "draw", "-n", 3)
    copy.server.restart(immediate=True)
    assert before == shuffled(1, FULL, 1, 3) and not set(before) & set(pool(copy, "draw", "-n", 40))


@pytest.mark.parametrize("released", [0, 3000])
def test_upgrading_while_others_draw(edition, old, release, released):
    """Nothing fails, repeats or is lost, whether fresh values are going out or released ones."""
    if released:
        old.run("SELECT idmint.reserve('p', NULL, 1, 1e9::bigint)")
        old.run("SELECT idmint.release('p', NULL, %s)", list(range(released)))
    drawn, finished = [], threading.Event()

    def by_client(db):
        return client_draw(db, release)

    def work(job):
        while not finished.is_set() and len(drawn) < 2900:
            drawn.extend(job[0](job[1]))

    def upgrade(_):
        try:
            wait_until(lambda: len(drawn) > 20, "values were drawn")
            edition.upgrade(old)
            goal = min(len(drawn) + 20, 2900)
            wait_until(lambda: len(drawn) >= goal, "more were drawn")
        finally:
            finished.set()

    draw = by_client if edition.kind == "client" else PoolSession.draw
    jobs = [(by_client, old.another()), *((draw, old.another()) for _ in range(3))]
    at_once(lambda job: work(job) if job else upgrade(job), [None, *jobs])
    if released:
        drawn += pool(old, "draw", "-n", released - len(drawn))
    assert sorted(drawn) == sorted(shuffled(1, FULL, count=len(drawn)))


def test_an_upgrade_leaves_the_type_of_a_pools_row(edition, old):
    """A call that has been planned and waits for the upgrade would fail if that changed."""
    columns = (
        "SELECT attname FROM pg_attribute WHERE attrelid = 'idmint.pool'::regclass ORDER BY attnum"
    )
    before = old.rows(columns)
    edition.upgrade(old)
    assert old.rows(columns) == before


def test_calls_that_waited_for_the_upgrade_go_through(edition, old, release):
    old.run(
        "SELECT idmint.reserve('p', NULL, 1, 1e9::bigint), idmint.release('p', NULL, '{0,1,2}')"
    )
    holder, other = old.another(), old.another()
    draw = (lambda: pool(old, "draw")) if edition.kind == "client" else other.draw
    drawn = client_draw(old, release) if edition.kind == "client" else draw()
    holder.run("BEGIN; SELECT FROM idmint.pool")

    def after_waiters(count, action):
        query = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        with contextlib.closing(old.server.connect()) as watcher, watcher.cursor() as cursor:
            wait_until(
                lambda: cursor.execute(query) or cursor.fetchone()[0] >= count, "they waited"
            )
        return action()

    jobs = [
        lambda: edition.upgrade(old),
        draw,
        lambda: pool(old, "draw"),
        lambda: holder.run("END"),
    ]
    _, first, second, _ = at_once(lambda job: after_waiters(*job), list(enumerate(jobs)))
    assert sorted(drawn + first + second) == sorted(shuffled(1, FULL, count=3))
