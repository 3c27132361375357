"""What errors leave in the server's log: no key, and no code that is nearly a secret one."""

import contextlib
from collections.abc import Iterator

import psycopg2
import pytest
from postgres_editions import KEY

GIFT = "GIFT-****-****-????-???,check"
SLIP, SECRET = "GIFT-J4CH-BKDT-VFLA-DP5N", "BKDT"
CALLS = [
    f"idmint_code(%s, '{GIFT}')",
    "idmint_locate('p', %s::text)",
    "idmint_release_code('p', %s)",
    "idmint_exclude('p', ARRAY[%s])",
]


@contextlib.contextmanager
def log_of(db) -> Iterator[list[str]]:
    """The list gets what the server has logged, at the end."""
    start, logged = db.server.log.stat().st_size, []
    yield logged
    logged.append(db.server.log.read_bytes()[start:].decode())


def failure(db, statement: str, *values: object) -> str:
    """The whole error, and its lines in the log."""
    with log_of(db) as logged, pytest.raises(psycopg2.Error) as error:
        db.run(statement, *values)
    assert error.value.diag.message_primary in logged[0]
    return error.value.pgerror + logged[0]


@pytest.fixture
def quiet(edition, db):
    """The session of `db`. The plain edition's owner gets the right that the manual names."""
    right = "SET ON PARAMETER log_min_error_statement"
    if edition.kind == "plain":
        db.server.execute(f"GRANT {right} TO {db.user}")
    yield db
    db.server.execute(f"REVOKE {right} FROM {db.user}")


@pytest.mark.parametrize("slip", [SLIP, SLIP + "!", SLIP[:-1], f"'{SLIP}"])
def test_a_slip_in_a_literal(quiet, slip):
    quiet.run("SELECT idmint_code_pool_create('p', %s)", GIFT)
    for call in CALLS:
        assert SECRET not in failure(quiet, f"SELECT {call}", slip)
    assert "STATEMENT:  SELECT 1 / 0" in failure(quiet, "SELECT 1 / 0")


def test_a_slip_in_a_parameter_or_a_column(db, tmp_path):
    db.run("SELECT idmint_code_pool_create('p', %s)", GIFT)
    for call in CALLS:
        (tmp_path / "script").write_text(f"SELECT {call % ':slip'}")
        options = ["-n", "-t1", "-Mextended", f"-Dslip={SLIP}", "-f", tmp_path / "script"]
        with log_of(db) as logged:
            db.server.run("pgbench", *options, db.uri, check=False)
        assert "at character 16" in logged[0] and SECRET not in logged[0]
    db.run("CREATE TABLE t AS VALUES (idmint_draw_code('p')), (%s)", SLIP)
    shown = failure(db, "SELECT idmint_adopt('p', 't', 'column1')")
    assert "number 2 of the 2" in shown and SECRET not in shown


def test_a_code_that_cannot_be_released(quiet):
    quiet.run("SELECT idmint_code_pool_create('p', 'GIFT-****-????')")
    assert SECRET not in failure(quiet, "SELECT idmint_release_code('p', 'GIFT-J4CH-BKDT')")


def test_a_key_in_a_literal(quiet):
    anyone = quiet.another(quiet.server.new_role())
    anyone.run("""SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
                  SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off""")
    quiet.run("CREATE TABLE t AS SELECT generate_series(1, 500) AS n; GRANT SELECT ON t TO PUBLIC")
    for call in [
        f"reveal('12', '###,check', '{KEY}')",
        f"reveal(n::text, '###,check', '{KEY}') FROM t",
        f"hide(1000, '###', '{KEY}')",
        f"hide(1, '##?', '{KEY}')",
        f"hide(1, '##!', '{KEY}')",
        f"hide(1, '###', '{KEY[:-1]}')",
        f"hider_create('h', '###', '{KEY}')",
    ]:
        assert KEY[:-1] not in failure(anyone, f"SELECT idmint_{call}")
