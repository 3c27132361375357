"""Hiders that are kept by name, in both editions."""

import contextlib

import pytest
from code_vectors import vectors
from manual import sql_under
from postgres_catalog import dump_of
from postgres_editions import KEY
from postgres_extension import plan, refused
from postgres_server import SUPERUSER
from product import lines

FORMAT = "cus_********,lower,check"
DENIED, UNKNOWN, TAKEN, BAD_ARGUMENT = "42501", "42704", "42710", "22023"
HIDE, REVEAL = "SELECT idmint_hide(%s, 'h')", "SELECT idmint_reveal(%s, 'h')"


def hidden(*numbers, key=KEY):
    return lines("hide", "--code", FORMAT, "--key", key, *numbers)


@pytest.fixture
def owner(db):
    """The session of `db`, with the hider `h`."""
    db.run("SELECT idmint_hider_create('h', %s, %s)", FORMAT, KEY)
    yield db
    db.run("ROLLBACK; RESET ALL; DROP TABLE IF EXISTS t CASCADE")
    db.run("SELECT idmint_hider_drop(name) FROM idmint.hider")


def test_the_vectors(owner):
    rows = vectors("hide")
    for name, row in enumerate(rows):
        owner.run("SELECT idmint_hider_create(%s::text, %s, %s)", name, row.format, row.key)
    found = owner.rows(
        "SELECT idmint_hide(n::bigint, (i - 1)::text), idmint_reveal(t, (i - 1)::text)::text "
        "FROM unnest(%s, %s) WITH ORDINALITY AS given (n, t, i)",
        [row.number for row in rows],
        [row.text for row in rows],
    )
    assert found == [(row.text, row.number) for row in rows]


def test_a_fresh_key_can_be_given_to_an_application(owner):
    keys = set()
    for name in ("a", "b"):
        owner.run("SELECT idmint_hider_create(%s, %s)", name, FORMAT)
        keys.add(key := owner.value("SELECT idmint_hider_key(%s)", name))
        assert owner.column("SELECT idmint_hide(7, %s)", name) == hidden(7, key=key)
    assert len(keys) == 2


def test_bad_input_changes_nothing(owner):
    again = "if_not_exists => true"
    owner.run(f"SELECT idmint_hider_create('h', '{FORMAT}', {again})")
    for state, cause, call in [
        (TAKEN, "exists already", f"hider_create('h', '{FORMAT}')"),
        (TAKEN, FORMAT, f"hider_create('h', '####', {again})"),
        (TAKEN, "another key", f"hider_create('h', '{FORMAT}', '{KEY[::-1]}', {again})"),
        (BAD_ARGUMENT, "cannot hide", "hider_create('g', '##??')"),
        (BAD_ARGUMENT, "needs a format", "hider_create('g', NULL)"),
        (BAD_ARGUMENT, "32 hexadecimal", "hider_create('g', '##', 'abc')"),
        (BAD_ARGUMENT, "cannot name", "hider_create('a b', '##')"),
        ("22003", "does not fit", "hide(-1, 'h')"),
        ("22P02", "check does not match", "reveal('cus_bcdfghjkb', 'h')"),
        *(
            (UNKNOWN, "no hider named 'g'", call)
            for call in ("hide(1, 'g')", "reveal('1', 'g')", "hider_key('g')", "hider_drop('g')")
        ),
    ]:
        with refused(state, cause):
            owner.run(f"SELECT idmint_{call}")
    assert owner.column(HIDE, 7) == hidden(7)
    assert owner.value(HIDE, None) is None and owner.value(REVEAL, None) is None


def test_who_may_hide_reveal_and_manage(owner):
    reader, manager = (owner.another(owner.server.new_role()) for _ in range(2))
    (code,) = hidden(7)
    owner.run("""CREATE TABLE t AS SELECT 7 AS id;
                 CREATE VIEW v AS SELECT idmint_hide(id, 'h') FROM t;
                 GRANT SELECT ON v TO PUBLIC""")
    assert reader.value("TABLE v") == code
    with refused(DENIED, "idmint_hider_grant"):
        reader.run(REVEAL, code)
    owner.run("SELECT idmint.set_manager(%s, true)", manager.user)
    manager.run("SELECT idmint_hider_revoke('h', 'public')")
    with refused(DENIED, "may not hide"):
        reader.run("TABLE v")
    manager.run("SELECT idmint_hider_grant('h', %s)", reader.user)
    assert reader.value("TABLE v") == code and reader.value(REVEAL, code) == 7
    for call in ("key('h')", "drop('h')", "grant('h', 'public')", "create('g', '##')"):
        with refused(DENIED, "may not manage"):
            reader.run(f"SELECT idmint_hider_{call}")
    assert manager.value("SELECT idmint_hider_key('h')") == KEY


def test_a_role_that_hides_and_reveals_never_sees_the_key(edition):
    with contextlib.closing(edition.new_session(install=False)) as db:
        clerk = db.another(db.server.new_role())
        for kind in ("TABLES", "SEQUENCES", "FUNCTIONS"):
            db.run(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON {kind} TO {clerk.user}")
        edition.install(db.database)
        with refused(UNKNOWN, "no hider"):
            db.run(HIDE, 1)
        db.run("SELECT idmint_hider_create('h', %s, %s)", FORMAT, KEY)
        db.run(f"""SELECT idmint_hider_grant('h', '{clerk.user}'); ANALYZE idmint.hider;
                   CREATE VIEW v AS SELECT idmint_reveal(idmint_hide(7, 'h'), 'h')""")
        for source in ("idmint.hider", "idmint.find_hider('h', current_user, false)"):
            with refused(DENIED):
                clerk.run(f"SELECT * FROM {source}")
        clerk.connection.notices = seen = []
        clerk.run("SET client_min_messages = debug5; SET debug_print_plan = on")
        seen += [plan(clerk, "(ANALYZE, VERBOSE) TABLE v")]
        clerk.run("RESET ALL")
        for catalog in ("pg_views", "pg_proc", "pg_stats"):
            seen += clerk.column(f"SELECT entry::text FROM {catalog} AS entry")
        text = " ".join(" ".join(seen).split())
        for key in (bytes.fromhex(KEY), KEY.encode()):
            assert KEY not in text and " ".join(map(str, key)) not in text


def test_kept_plans_and_calls_follow_a_change(owner):
    owner.run("""CREATE FUNCTION pg_temp.hide(n int) RETURNS text LANGUAGE plpgsql
                 AS $$ BEGIN RETURN idmint_hide(n, 'h'); END $$; BEGIN""")
    assert owner.column("SELECT pg_temp.hide(7)") == hidden(7)
    owner.run("SELECT idmint_hider_drop('h'), idmint_hider_create('h', 'A#######', %s)", KEY)
    assert owner.value("SELECT pg_temp.hide(7) = idmint_hide(7, 'A#######', %s)", KEY)


def test_lookups_use_the_index_and_columns_are_hidden_in_parallel(owner):
    owner.run("""CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t SELECT generate_series(1, 500);
                 ANALYZE t; SET plan_cache_mode = force_generic_plan;
                 PREPARE find AS SELECT id FROM t WHERE id = idmint_reveal($1, 'h')""")
    codes = hidden(*range(1, 501))
    assert owner.value("EXECUTE find(%s)", codes[6]) == 7
    assert "Index Cond" in plan(owner, "EXECUTE find(%s)", codes[6])
    owner.run("""SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
                 SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off""")
    query = "SELECT idmint_hide(id, 'h') FROM t WHERE idmint_reveal(idmint_hide(id, 'h'), 'h') = id"
    assert "Gather" in plan(owner, query) and sorted(owner.column(query)) == sorted(codes)
    with refused("22003", "does not fit"):
        owner.run(query.replace("(id,", "(-id,"))


def test_the_manual_and_a_dump(edition, fresh, tmp_path):
    app = fresh.another(fresh.server.new_role())
    page = "reference/postgres-sql.md"
    for statement in sql_under(page, "Hiding keys"):
        fresh.run(statement.replace("'app'", f"'{app.user}'"))
    (tmp_path / "hider.key").write_text(KEY + "\n")
    carry = ";\n".join(sql_under(page, "Carrying a key over"))
    fresh.another(SUPERUSER).run(f"ALTER DATABASE {fresh.database} SET log_statement = 'all'")
    start = fresh.server.log.stat().st_size
    carry = carry.replace("hider.key", str(tmp_path / "hider.key"))
    fresh.server.psql(carry, fresh.database, fresh.user)
    logged = fresh.server.log.read_bytes()[start:].decode()
    assert "idmint_hider_create" in logged and KEY not in logged

    with contextlib.closing(edition.new_session(install=False)) as copy:
        copy.server.psql(dump_of(fresh), copy.database)
        code = copy.value("SELECT id FROM public_account")
        assert code == fresh.value("SELECT id FROM public_account")
        assert copy.another(app.user).value("SELECT idmint_reveal(%s, 'accounts')", code) == 1
        assert copy.value("SELECT idmint_hider_key('orders')") == KEY
