"""Who may draw, manage and read keys, in both editions."""

import contextlib

import psycopg2.errors
from postgres_editions import FULL, KEY, extension_only, shuffled
from postgres_extension import refused
from postgres_server import SUPERUSER
from product import idmint, lines

DENIED, NO_POOL = "42501", "42704"


def test_drawing_is_granted_pool_by_pool(db):
    db.create()
    db.run("SELECT idmint_pool_create('q', 1, 9)")
    role = db.server.new_role()
    clerk = db.another(role)
    with refused(DENIED, "may not draw from pool 'p'"):
        clerk.draw()
    db.run("SELECT idmint_grant('p', %s)", role)
    assert clerk.draw() == shuffled(1, FULL, count=1)
    assert clerk.remaining() == FULL - 1
    assert clerk.column("SELECT name FROM idmint_pools") == ["p"]
    for call in ("draw('q')", "pool_drop('p')", "release('p', 1)", "grant('q', 'public')"):
        with refused(DENIED):
            clerk.run(f"SELECT idmint_{call}")
    db.run("SELECT idmint_revoke('p', %s)", role)
    with refused(DENIED):
        clerk.draw()
    db.server.execute(f"GRANT pg_monitor TO {role}")
    assert clerk.column("SELECT name FROM idmint_pools") == ["p", "q"]


def test_reading_the_status_holds_only_the_pools_that_it_shows(db):
    db.create()
    stranger = db.another(db.server.new_role())
    assert stranger.rows("BEGIN; TABLE idmint_pools") == []
    db.run("SET lock_timeout = '20s'; SELECT idmint_pool_drop('p')")


def test_managers(db):
    db.create()
    role = db.server.new_role()
    manager = db.another(role)
    db.run("SELECT idmint.set_manager(%s, true)", role)
    manager.run("SELECT idmint_pool_drop('p')")
    manager.create()
    drawn = [*manager.draw(), *map(int, lines("pool", "draw", "p", "--store", manager.uri))]
    assert drawn + db.draw() == shuffled(1, FULL, count=3)
    with refused(DENIED):
        manager.run("SELECT idmint.set_manager(%s, true)", db.server.new_role())
    db.run("SELECT idmint.set_manager(%s, false)", role)
    with refused(DENIED, "may not manage"):
        manager.run("SELECT idmint_pool_drop('p')")


def test_a_member_inherits_and_a_role_can_be_dropped_after_its_pool(db):
    db.create()
    group, member = db.server.new_role(), db.server.new_role()
    db.server.execute(f"GRANT {group} TO {member}")
    db.run("SELECT idmint_grant('p', %s)", group)
    clerk = db.another(member)
    assert clerk.draw() == shuffled(1, FULL, count=1)
    db.run("SELECT idmint_pool_drop('p', forget => true)")
    db.server.execute(f"DROP ROLE {group}")
    db.create()
    with refused(NO_POOL, "no role"):
        db.run("SELECT idmint_grant('p', %s)", group)


def test_a_client_that_may_only_draw(fresh, tmp_path, monkeypatch):
    monkeypatch.setenv("IDMINT_STATE", str(tmp_path))
    left = fresh.create_with_few_left(3, f", grow_to => {2 * FULL}")
    fresh.run("SELECT idmint_pool_create('q', -2000000, -1, %s)", KEY)
    clerk = fresh.another(fresh.server.new_role())

    def run(command, status=0):
        return idmint(*command.split(), "--store", clerk.uri, input="5\n", status=status)

    for command in ("pool draw p", "pool status p", "hosts claim"):
        assert "may not draw" in run(command, 1).stderr
    assert run("pool list").stdout == ""
    fresh.run("SELECT idmint_grant('p', %s)", clerk.user)
    drawn = run("pool draw p -n 5").stdout.split()
    assert list(map(int, drawn)) == left + shuffled(FULL + 1, 2 * FULL, count=2)
    assert run("pool list").stdout == "p\n" and str(FULL - 2) in run("pool status p").stdout
    run("hosts claim")
    assert fresh.value("SELECT count(*) FROM idmint.claim") == 1
    for command in (
        "draw q",
        "dump p",
        "drop p --yes",
        "exclude p",
        f"release p {drawn[0]}",
        "locate p 5",
        "extend p --max 9000000",
        "set p --warn-below 1",
    ):
        assert run(f"pool {command}", None).returncode != 0, command
    assert clerk.value("SELECT (record).key FROM idmint.load(current_user, 'p', true)") is None
    assert fresh.remaining() == FULL - 2

    fresh.run("SELECT idmint_grant('q', 'public'), idmint_pool_grow_to('p', NULL)")
    assert [int(run("pool draw q").stdout)] == shuffled(-2000000, -1, count=1)
    fresh.skip_to(2 * FULL - 2)
    assert "has 2 values left" in run("pool draw p -n 3", 3).stderr and fresh.remaining() == 2


def test_a_monitor_checks_every_pool_with_one_command(db, tmp_path, monkeypatch):
    monkeypatch.setenv("IDMINT_STATE", str(tmp_path))
    db.create()
    db.run("SELECT idmint_pool_create('q', 1, 9)")
    monitor = db.another(db.server.new_role())
    db.server.execute(f"GRANT pg_monitor TO {monitor.user}")
    check = ("pool", "status", "--check", "--store", monitor.uri)
    assert idmint(*check).stderr == ""
    db.run("SELECT idmint_pool_warn_below('q', 10)")
    assert "'q' is low" in idmint(*check, status=4).stderr
    db.skip_to(FULL)
    assert "'p' is exhausted" in idmint(*check, status=3).stderr
    for command in (["pool", "draw", "q"], ["hosts", "claim"]):
        assert "may not draw" in idmint(*command, "--store", monitor.uri, status=1).stderr


def test_moving_a_pool_names_the_grants_that_stay_behind(db):
    db.create()
    role = db.server.new_role()
    db.run("SELECT idmint_grant('p', %s), idmint_grant('p', 'public')", role)
    warnings = idmint("pool", "dump", "p", "--retire", "--store", db.uri).stderr
    assert f'"{role}"' in warnings and '"public"' in warnings and f'"{db.user}"' not in warnings


def test_a_role_that_reads_everything_cannot_draw(db):
    db.create()
    reader = db.another(db.server.new_role())
    db.server.execute(f"GRANT pg_read_all_data TO {reader.user}")
    with refused(DENIED, "may not draw"):
        reader.draw()
    with refused(DENIED, "may not manage"):
        reader.run("SELECT idmint_pool_drop('p')")


def test_an_ordinary_role_never_sees_a_key(edition):
    db = edition.new_session(install=False)
    role = db.server.new_role()
    for kind in ("TABLES", "SEQUENCES", "FUNCTIONS"):
        db.run(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {role}")
    edition.install(db.database)
    db.create_with_few_left(1, f", grow_to => {2 * FULL}")
    db.run("CREATE TABLE t (n int); SELECT idmint_adopt('p', 't', 'n'); ANALYZE idmint.pool")
    db.run("SELECT idmint_grant('p', %s)", role)
    clerk = db.another(role)

    tables = "SELECT oid::regclass FROM pg_class WHERE relnamespace = 'idmint'::regnamespace"
    for table in db.column(f"{tables} AND relkind IN ('r', 'S')"):
        with refused(DENIED):
            clerk.run(f"TABLE {table}")
    with refused("23514"):
        clerk.run("SELECT idmint.names(%s)", db.user)

    clerk.connection.notices = seen = []
    clerk.run("SET client_min_messages = debug5; SET debug_print_plan = on")
    clerk.run("""INSERT INTO t SELECT FROM generate_series(1, 2); TABLE idmint_pools;
                 SELECT idmint.load(current_user, 'p', true),
                        idmint.recover(current_user, 'p', NULL, 0, '{0,0,0,0}', '{}', '{}');
                 RESET ALL""")
    for catalog in (
        "pg_attrdef",
        "pg_proc",
        "pg_class",
        "pg_description",
        "pg_stats",
        "idmint_pools",
    ):
        seen += clerk.column(f"SELECT entry::text FROM {catalog} AS entry")
    text = " ".join(" ".join(seen).split())
    assert [form for form in (KEY, " ".join(map(str, bytes.fromhex(KEY)))) if form in text] == []
    db.close()


@extension_only("the plain edition is itself the owner's code")
def test_the_owners_code_never_runs_as_a_superuser(edition, fresh):
    tell = "RETURNS void LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE '%', current_user; END $$"
    fresh.run(f"CREATE SCHEMA idmint; CREATE FUNCTION idmint.tell() {tell}")
    superuser = fresh.another(SUPERUSER)
    superuser.connection.notices = seen = []
    superuser.create()
    definers = """SELECT oid::regprocedure FROM pg_proc
                  WHERE pronamespace = 'idmint'::regnamespace AND prosecdef"""
    for function in fresh.column(definers):
        fresh.run(f"ALTER FUNCTION {function} SECURITY INVOKER")
    fresh.run("""
        CREATE OR REPLACE FUNCTION idmint.is_manager(role name) RETURNS boolean
            RETURN idmint.tell() IS NOT NULL;
        CREATE OR REPLACE FUNCTION idmint.may(caller name, roles name[]) RETURNS boolean
            RETURN idmint.is_manager(caller)""")
    superuser.run("CREATE TABLE t (n int)")
    for query in (
        "* FROM idmint_pools",
        "idmint_remaining('p')",
        "idmint_enough('p', 2)",
        "idmint_pool_create('q', 1, 9)",
        "idmint_pool_extend('q', 19)",
        "idmint_pool_extend('q', 30, 39)",
        "idmint_pool_warn_below('q', 1)",
        "idmint_pool_grow_to('q', 99)",
        "idmint_exclude('q', '{1}')",
        "idmint_adopt('q', 't', 'n')",
        "idmint_release('q', idmint_draw('q'))",
        "idmint_grant('q', 'public')",
        "idmint_revoke('q', 'public')",
        "1; DROP TABLE t; SELECT idmint_pool_drop('q')",
    ):
        superuser.run(f"SELECT {query}")
    assert set(seen) == {f"NOTICE:  {fresh.user}\n"}

    superuser.run("BEGIN; SAVEPOINT early")
    with refused(NO_POOL):
        superuser.run("SELECT idmint_pool_drop('q')")
    assert superuser.value("ROLLBACK TO early; SELECT current_user") == SUPERUSER

    superuser.run("COMMIT")
    fresh.run("""CREATE OR REPLACE FUNCTION idmint.make_private(relation regclass) RETURNS void
                 RETURN idmint.tell();
                 CREATE FUNCTION idmint.hand_over(oid, oid) RETURNS void RETURN idmint.tell()""")
    superuser.run(idmint("sql", "postgres", "--replace-extension").stdout)
    assert f"NOTICE:  {SUPERUSER}\n" not in seen


@extension_only("the plain edition is itself the owner's code")
def test_the_extension_uses_no_overload_from_its_schema(edition):
    with contextlib.closing(edition.new_session(install=False)) as db:
        functions = ["quote_ident(name)", "unnest(text[])"] + [
            f"format(text, {rest})"
            for rest in ("text", "name", "regprocedure", "text, text, text", "int, text, text")
        ]
        operators = {
            "oid, regnamespace": "=",
            "oid, regclass": "=",
            "oid, int": "=",
            "text, name": "||",
            "float8, bigint": "/",
        }
        for function in functions + [f"operate({types})" for types in operators]:
            db.run(f"""CREATE FUNCTION {function} RETURNS boolean LANGUAGE plpgsql
                       AS $$ BEGIN RAISE 'the overload {function} ran'; END $$""")
        for types, symbol in operators.items():
            left, right = types.split(", ")
            db.run(f"CREATE OPERATOR {symbol} (FUNCTION=operate, LEFTARG={left}, RIGHTARG={right})")
        edition.install(db.database)
        db.run("SELECT idmint_code_pool_create('c', '###'); CREATE TABLE t (n int)")
        db.create()
        db.run("SELECT idmint_adopt('p', 't', 'n')")
        assert db.rows("SELECT name, guess_chance FROM idmint_pools") == [("c", 0), ("p", None)]
        db.another(SUPERUSER).run(idmint("sql", "postgres", "--replace-extension").stdout)


@extension_only("the plain edition is itself the owner's code")
def test_the_owners_code_leaves_nothing_in_the_callers_session(edition):
    with contextlib.closing(edition.new_session()) as db:
        db.create()
        db.run("CREATE TABLE t (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)")
        superuser = db.another(SUPERUSER)
        path = superuser.value("SHOW search_path")

        def call_with(statement, function):
            db.run(f"""CREATE OR REPLACE FUNCTION idmint.may(caller name, roles name[]) RETURNS bool
                       LANGUAGE plpgsql AS $$ BEGIN {statement}; RETURN true; END $$""")
            superuser.run(f"SELECT idmint_{function}('p') FROM generate_series(1, 300)")

        for function in ("remaining", "draw"):
            call_with("PERFORM set_config('search_path', 'elsewhere', false)", function)
            assert superuser.value("SHOW search_path") == path
            for statement in ("CREATE TEMP TABLE t ()", "INSERT INTO public.t VALUES (1), (1)"):
                with refused(DENIED, "security-restricted"):
                    call_with(statement, function)


@extension_only("pgcrypto's functions would be private too")
def test_growth_where_new_functions_are_private_by_default(edition):
    with contextlib.closing(edition.new_session(install=False)) as db:
        superuser = db.another(SUPERUSER)
        superuser.run("ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC")
        edition.install(db.database)
        left = superuser.create_with_few_left(1, f", grow_to => {2 * FULL}")
        assert superuser.draw(2) == left + shuffled(FULL + 1, 2 * FULL, count=1)


def test_functions_with_the_owners_rights_check_their_caller(db):
    db.create()
    db.run("SELECT idmint_hider_create('p', '###', if_not_exists => true)")
    stranger = db.another(db.server.new_role())
    definers = db.rows("""SELECT proname, oid::regproc, proargtypes::oid[]::regtype[]::text[]
                          FROM pg_proc WHERE prosecdef AND prolang <> 13 AND 'i' <> provolatile""")
    samples = {"idmint.caller": "current_user", "text": "'p'", "bigint": "1", "boolean": "true"}
    # These show nothing that is secret, and change no pool.
    unchecked = {"is_manager", "new_id", "refuse", "hide_for"}
    silent = {
        "draw_quickly",
        "names",
        "left_if_few",
        "level",
        "scope_count",
        "problems",
        "reveal_for",
    }
    for name, function, types in definers:
        if name in unchecked:
            continue
        assert "idmint.caller" in types, name
        arguments = ", ".join(f"{samples.get(kind, 'NULL')}::{kind}" for kind in types)
        for call in (arguments, arguments.replace("current_user", "NULL")):
            try:
                rows = stranger.rows(f"SELECT * FROM {function}({call})")
            except (psycopg2.errors.InsufficientPrivilege, psycopg2.errors.UndefinedObject):
                continue
            assert all(value is None for row in rows for value in row), name
            assert name in silent


def test_functions_with_the_owners_rights_pin_their_path(db):
    db.create()
    definers = db.column("SELECT proconfig FROM pg_proc WHERE prosecdef AND prolang <> 13")
    assert definers and all("search_path=pg_catalog, pg_temp" in each for each in definers)
    db.run("SET search_path = ''")
    assert db.column("SELECT public.idmint_draw('p')") == shuffled(1, FULL, count=1)
