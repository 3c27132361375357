"""Pools of codes, in both editions."""

import contextlib

import pytest
from pool_commands import status
from postgres_editions import KEY, extension_only, plain_script, shuffled
from postgres_extension import refused
from postgres_server import SUPERUSER
from product import idmint, lines

BAD_ARGUMENT, BAD_CODE, OUT_OF_RANGE, REFUSED = "22023", "22P02", "22003", "55000"
INVOICE = "INV-######"


def create(db, code_format=INVOICE, settings=""):
    db.run(f"SELECT idmint_code_pool_create('p', %s, %s {settings})", code_format, KEY)


def draw(db, count=1):
    return db.column("SELECT idmint_draw_code('p') FROM generate_series(1, %s)", count)


def invoices(count, start=0):
    return [f"INV-{value:06}" for value in shuffled(0, 999999, start, count)]


def counts(db, call, *values):
    row = db.row(f"SELECT * FROM {call}", *values)
    names = [column.name for column in db.cursor.description]
    return {name: count for name, count in zip(names, row, strict=True) if count}


def states(db, *codes):
    return db.column("SELECT idmint_locate('p', unnest(%s))", list(codes))


def test_a_drawer_and_clients_share_one_order(db):
    create(db)
    clerk = db.another(db.server.new_role())
    db.run(
        f"CREATE TABLE t (code text DEFAULT idmint_draw_code('p')); GRANT ALL ON t TO {clerk.user}"
    )
    with refused("42501"):
        draw(clerk)
    db.run("SELECT idmint_grant('p', %s)", clerk.user)
    drawn = clerk.column("INSERT INTO t SELECT FROM generate_series(1, 3) RETURNING code")
    for client in (clerk, db):
        drawn += lines("pool", "draw", "p", "-n", 2, "--store", client.uri)
        assert status("p", "--store", client.uri)["format"] == INVOICE
    assert drawn == invoices(7)
    for call in ("locate('p', 'INV-000001')", "release_code('p', 'INV-000001')"):
        with refused("42501"):
            clerk.run(f"SELECT idmint_{call}")


def test_each_kind_of_pool_has_its_own_draw(db):
    create(db)
    with refused(BAD_ARGUMENT, "Use idmint_draw_code"):
        db.draw()
    assert draw(db) == invoices(1)
    db.run("BEGIN; SELECT idmint_pool_drop('p', true)")
    create(db, "A######")
    assert draw(db)[0] == "A" + invoices(1)[0][4:]
    db.run("COMMIT; SELECT idmint_pool_drop('p', true)")
    db.create()
    with refused(BAD_ARGUMENT, "issues numbers"):
        draw(db)
    for name in ("q", None):
        with refused("42704"):
            db.run("SELECT idmint_draw_code(%s)", name)


def test_ranges_and_growth_stay_within_the_format(db):
    for settings in ("min => -1", "max => 1000000", "grow_to => 1000000"):
        with refused(OUT_OF_RANGE, "holds 0 to 999999"):
            create(db, settings=", " + settings)
    for code_format, cause in [("##!", "position 3"), (None, "needs a format"), ("", "no # or *")]:
        with refused(BAD_ARGUMENT, cause):
            create(db, code_format)
    create(db, settings=", min => 100000, max => 399999")
    for call in ("extend('p', 1000000)", "extend('p', -1, 5)", "grow_to('p', 1000000)"):
        with refused(OUT_OF_RANGE, "holds 0 to 999999"):
            db.run(f"SELECT idmint_pool_{call}")
    db.run("SELECT idmint_pool_extend('p', 599999), idmint_pool_grow_to('p', 999999)")
    db.reserve()
    assert draw(db, 3) == [f"INV-{value}" for value in shuffled(600000, 999999, count=3)]
    db.reserve()
    with refused("2200H"):
        draw(db)


def test_if_not_exists_wants_the_same_pool(db):
    again = ", if_not_exists => true"
    create(db, settings=again)
    first = draw(db)
    create(db, settings=again)
    assert first + draw(db) == invoices(2)
    for code_format, settings, cause in [
        (INVOICE, "", "exists already"),
        ("ORD-######", again, INVOICE),
        (INVOICE, again + ", min => 5", "0..999999"),
    ]:
        with refused("42710", cause):
            create(db, code_format, settings)
    with refused("42710", INVOICE):
        db.create(0, 999999, again)


def test_codes_are_excluded_released_and_located_as_text(db):
    create(db)
    first, second, third, fourth = invoices(4)
    listed = [first.lower(), None, first, third.replace("-", " "), "SUMMER19", "INV-12"]
    with refused(BAD_CODE, "'INV-12' is not a code"):
        db.run("SELECT idmint_exclude('p', %s)", listed)
    assert states(db, first) == ["fresh"]
    found = counts(db, "idmint_exclude('p', %s, skip_misfits => true)", listed)
    assert found == {"added": 2, "misfits": 2}
    assert draw(db, 2) == [second, fourth]
    db.run("SELECT idmint_release_code('p', %s)", second.lower())
    assert states(db, first, second, fourth, None) == ["excluded", "released", "used", None]
    with refused(REFUSED, f"cannot take back {second}: it has been returned"):
        db.run("SELECT idmint_release_code('p', %s)", second)
    for call in ("release_code('p', '7')", "locate('p', '7')"):
        with refused(BAD_CODE, "'7' is not a code"):
            db.run(f"SELECT idmint_{call}")
    for call in ("release('p', '7')", "locate('p', 7)", "exclude('p', '{7}')"):
        with refused("42804", "Give the codes as text"):
            db.run(f"SELECT idmint_{call}")


def test_an_integer_is_a_code_that_lost_its_zeros(db):
    create(db, "######,check=luhn")
    assert counts(db, "idmint_exclude('p', '{0000018, 26}')") == {"added": 2}
    assert states(db, "0000018", "0000026", "0000182") == ["excluded", "excluded", "fresh"]
    (drawn,) = draw(db)
    db.run("SELECT idmint_release('p', %s)", drawn)
    assert (
        states(db, drawn) == ["released"] == db.column("SELECT idmint_locate('p', %s)", int(drawn))
    )
    for numbers, cause in [("{19}", "'19'"), ("{-18}", "'-18'"), ("{-4000006}", "a sign")]:
        with refused(BAD_CODE, cause):
            db.run("SELECT idmint_exclude('p', %s)", numbers)
    with refused(BAD_CODE, "restores leading zeros"):
        db.run("SELECT idmint_exclude('p', ARRAY['34'])")
    db.run("SELECT idmint_exclude('p', ARRAY['34', '42.0'], skip_misfits => true)")
    assert states(db, "0000034", "0000042") == ["excluded"] * 2


def test_calls_on_numbers_keep_their_types(db):
    """As for drivers that let the server choose the types of parameters."""
    db.create()
    for call, types in [
        ("exclude($1, $2)", "{text,bigint[]}"),
        ("exclude($1::varchar, $2)", '{"character varying",bigint[]}'),
        ("exclude($1, $2, dry_run => true)", "{text,bigint[]}"),
        ("release($1, $2)", "{text,bigint}"),
    ]:
        db.run(f"DEALLOCATE ALL; PREPARE call AS SELECT idmint_{call}")
        assert db.value("SELECT parameter_types::text FROM pg_prepared_statements") == types
    assert counts(db, "idmint_exclude('p', ARRAY['0123'])") == {"added": 1}
    assert db.row("SELECT idmint_locate('p', 123), idmint_locate('p', '0')") == (
        "excluded",
        "outside",
    )


def test_adopting_a_column_of_vouchers(db):
    code_format = "V-****#-??,check"
    create(db, code_format)
    db.run("CREATE TABLE t (code varchar(20) UNIQUE)")
    old = db.column(
        "INSERT INTO t SELECT lower(idmint_draw_code('p')) FROM generate_series(1, 50) "
        "RETURNING code"
    )
    db.run("INSERT INTO t VALUES (NULL), ('SUMMER19'); SELECT idmint_pool_drop('p', true)")
    create(db, code_format)
    with refused(BAD_CODE, "number 52 of the 52"):
        db.run("SELECT idmint_adopt('p', 't', 'code')")
    found = counts(db, "idmint_adopt('p', 't', 'code', skip_misfits => true)")
    assert found == {"added": 50, "misfits": 1}
    new = db.column("INSERT INTO t SELECT FROM generate_series(1, 50) RETURNING code")
    assert len({code[:7].upper() for code in old + new}) == 100
    assert db.rows("SELECT * FROM idmint_check()") == []

    shown = db.row("SELECT format, guess_chance FROM idmint_pools")
    assert shown == (code_format, pytest.approx(100 / 27**6 / 10, rel=1e-9, abs=0))
    assert shown[1] == pytest.approx(
        status("p", "--store", db.uri)["guess_chance"], rel=1e-9, abs=0
    )
    db.run("SELECT idmint_release_code('p', %s)", new[0])
    with refused(REFUSED, f"take back {new[0][:7]}-???:"):
        db.run("SELECT idmint_release_code('p', %s)", new[0])


@pytest.mark.parametrize("kind", ["integer", "numeric(9, 2)", "real", "double precision"])
def test_adopting_a_column_of_numbers(db, kind):
    db.run(f"CREATE TABLE t (code {kind}); INSERT INTO t VALUES (18), (4000006)")
    db.run("SET extra_float_digits = -10")
    for code_format in (INVOICE, "###-###"):
        create(db, code_format)
        with refused("42804", "not only digits"):
            db.run("SELECT idmint_adopt('p', 't', 'code')")
        db.run("SELECT idmint_pool_drop('p', true)")
    create(db, "######,check=luhn")
    assert counts(db, "idmint_adopt('p', 't', 'code')") == {"added": 2}
    assert states(db, "0000018", "4000006") == ["excluded"] * 2
    drawn = db.value("INSERT INTO t DEFAULT VALUES RETURNING code::bigint")
    assert drawn // 10 == int(invoices(1)[0][4:])


@pytest.mark.parametrize(
    ("code_format", "value", "state"),
    [
        ("######", "123.456", BAD_CODE),
        ("######", "-654321", BAD_CODE),
        ("######", "'1234.56'", BAD_CODE),
        ("#########", "123456789::real", "42804"),
        ("#" * 17, "12345678901234567::float8", "42804"),
    ],
)
def test_a_column_that_has_lost_a_code_is_refused(db, code_format, value, state):
    create(db, code_format)
    db.run(f"CREATE TABLE t AS SELECT {value} AS code")
    with refused(state):
        db.run("SELECT idmint_adopt('p', 't', 'code', skip_misfits => true)")
    assert db.value("SELECT excluded FROM idmint_pools") == 0


def test_a_new_key_keeps_the_format_and_what_is_in_use(db):
    create(db)
    drawn = draw(db, 30)
    db.run("SELECT idmint_pool_rekey('p')")
    assert states(db, *drawn) == ["excluded"] * 30 and draw(db)[0].startswith("INV-")
    db.run("SELECT idmint_exclude('p', ARRAY['X1'], skip_misfits => true)")
    assert "none of the 1 codes fits" in db.connection.notices[-1]


def test_a_release_reads_its_code_by_the_format_of_the_pool_that_it_changes(db):
    create(db)
    (code,) = draw(db)
    db.run("BEGIN; SELECT idmint_pool_drop('p', true)")
    create(db, "A######")
    draw(db)
    late = db.another()
    release = late.waiting_for(late.run, "SELECT idmint_release_code('p', %s)", code)
    db.run("COMMIT")
    with refused(BAD_CODE):
        release.result()


def test_a_dump_of_the_database_keeps_the_format(edition, fresh):
    create(fresh)
    fresh.run(
        "CREATE TABLE t (code text DEFAULT idmint_draw_code('p')); INSERT INTO t DEFAULT VALUES"
    )
    dump = fresh.server.run("pg_dump", fresh.server.uri(fresh.database)).stdout
    with contextlib.closing(edition.new_session(install=False)) as copy:
        copy.server.psql(dump, copy.database)
        copy.run("INSERT INTO t DEFAULT VALUES")
        first, second = copy.column("TABLE t")
        assert [first] == invoices(1) and second.startswith("INV-")
        assert f'"{INVOICE}"' in idmint("pool", "dump", "p", "--store", copy.uri).stdout


@extension_only("the plain edition is itself the owner's code")
def test_the_owners_code_never_runs_as_a_superuser(edition, fresh):
    fresh.create()
    fresh.run("""CREATE OR REPLACE FUNCTION idmint.require_manager(caller name) RETURNS void
                 LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE '%', caller; END $$""")
    superuser = fresh.another(SUPERUSER)
    superuser.connection.notices = seen = []
    superuser.run("""
        CREATE TABLE t (code text);
        SELECT idmint_code_pool_create('q', 'A######');
        SELECT idmint_exclude('q', ARRAY['A000001']), idmint_adopt('q', 't', 'code');
        SELECT idmint_release_code('q', idmint_draw_code('q')), idmint_locate('q', 'A000001');
        SELECT idmint_hider_create('h', '####'), idmint_hider_grant('h', 'public');
        SELECT idmint_reveal(idmint_hide(1, 'h'), 'h'), idmint_hider_key('h');
        SELECT idmint_check(); TABLE idmint_pools""")
    assert set(seen) == {f"NOTICE:  {fresh.user}\n"}


@extension_only("this ends with the extension")
def test_a_switch_to_the_extension_keeps_what_uses_codes(edition):
    with contextlib.closing(edition.new_session(install=False)) as db:
        db.run(plain_script())
        create(db)
        secret = f"'c_********', '{KEY}'"
        db.run(f"""
            CREATE TABLE t (id serial, code text DEFAULT idmint_draw_code('p'),
                            public text GENERATED ALWAYS AS (idmint_hide(id, {secret})) STORED);
            CREATE UNIQUE INDEX ON t (idmint_code(code, '{INVOICE}'));
            CREATE VIEW rows AS SELECT idmint_reveal(public, {secret}), code FROM t;
            CREATE VIEW counts AS SELECT added FROM idmint_exclude('p', ARRAY['INV-000001']);
            SELECT idmint_hider_create('h', {secret});
            CREATE VIEW named AS SELECT idmint_hide(id, 'h'), idmint_reveal(public, 'h') FROM t;
            INSERT INTO t DEFAULT VALUES""")
        db.another(SUPERUSER).run("CREATE EXTENSION idmint")
        db.run("INSERT INTO t DEFAULT VALUES")
        assert db.rows("TABLE rows") == list(enumerate(invoices(2), 1))
        assert db.value("TABLE counts") == 1
        assert db.rows("TABLE named") == db.rows("SELECT public, id FROM t")
