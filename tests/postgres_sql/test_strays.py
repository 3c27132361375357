"""The guard on an advance, `force` and `dry_run`, in both editions."""

import random
import re

from postgres_editions import FULL, shuffled
from postgres_extension import refused
from product import ROOT, idmint

REFUSED = "55000"


def ranks_in(text):
    bounds = ([int(end) for end in word.split("..")] for word in text.split())
    return [rank for ends in bounds for rank in range(ends[0], ends[-1] + 1)]


def test_the_rule_agrees_with_the_vectors(db):
    rows = (ROOT / "tests/pool/strays.tsv").read_text().splitlines()
    cases = [row.split("\t") for row in rows if not row.startswith("#")]
    assert len(cases) > 20
    query = "SELECT idmint_internal.count_strays(%s::bigint[], %s, %s)"
    for case, cursor, end, strays, ranks in cases:
        assert db.value(query, ranks_in(ranks), cursor, end) == int(strays), case


def test_a_stray_is_named_and_nothing_changes(db):
    db.create()
    issued, (stray,) = shuffled(1, FULL, count=1000), shuffled(1, FULL, 400000, 1)
    db.run("CREATE TABLE t AS SELECT unnest(%s) AS n", [*issued, stray])
    objection = f"skip 399000 values of pool 'p' to reach {stray}, which"
    for call in (
        "exclude('p', ARRAY(TABLE t), true)",
        "exclude('p'::varchar, ARRAY(TABLE t), true)",
        "exclude('p', ARRAY(TABLE t), advance => true, force => NULL, dry_run => NULL)",
        "adopt('p', 't', 'n', true)",
        "adopt('p', 't', 'n', advance => true, force => false)",
    ):
        with refused(REFUSED, objection):
            db.run(f"SELECT idmint_{call}")
    for call in ("exclude('p', ARRAY(TABLE t)", "adopt('p', 't', 'n'"):
        counts = db.row(f"SELECT * FROM idmint_{call}, advance => true, dry_run => true)")
        assert counts[:5] == (1001, 0, 0, 0, 399000) and objection in db.connection.notices.pop()
    assert db.remaining() == FULL and db.value("INSERT INTO t DEFAULT VALUES RETURNING n") is None

    db.exclude([stray])
    assert db.row("SELECT * FROM idmint_adopt('p', 't', 'n', true)") == (1000, 1, 0, 0, 0)
    assert db.draw() == shuffled(1, FULL, 1000, 1)


def test_force(db):
    db.create()
    stray, following = shuffled(1, FULL, 400000, 2)
    db.run("CREATE TABLE t AS SELECT %s AS n", stray)
    assert db.row("SELECT * FROM idmint_adopt('p', 't', 'n', true, force => true)")[4] == 400000
    assert db.draw() == [following]


def test_a_dry_run_keeps_no_lock(db):
    db.create()
    db.run("BEGIN")
    assert db.exclude([*shuffled(1, FULL, count=1), 0], dry_run=True) == {"added": 1, "outside": 1}
    other = db.another()
    other.run("SET lock_timeout = '20s'")
    assert other.draw() == shuffled(1, FULL, count=1)


def test_calls_of_any_types_find_one_function(db):
    db.create()
    for name in ("'p'", "'p'::text", "'p'::varchar", "'p'::char(1)", "name => 'p'"):
        for numbers in ("'{0}'", "ARRAY[0]", "ARRAY[0::bigint]", "NULL"):
            for more in ("", ", advance => true", ", dry_run => true"):
                db.run(f"SELECT idmint_exclude({name}, numbers => {numbers}{more})")
    db.run(
        "PREPARE untyped AS SELECT idmint_exclude($1, $2, $3); EXECUTE untyped('p', '{1}', false)"
    )
    assert db.remaining() == FULL - 1


def test_sql_and_the_command_name_the_same_strays(db):
    """In a pool with two ranges, values drawn, and values excluded on both sides of the cursor."""
    chance = random.Random(1)
    db.create()
    db.run("SELECT idmint_pool_extend('p', %s)", 2 * FULL)
    order = shuffled(1, FULL, count=3000)
    db.exclude(chance.sample(order, 500) + chance.sample(range(1, 2 * FULL), 300))
    db.draw(100)
    objections = set()
    for strays in (0, 1, 2, 3, 5, 12):
        listed = chance.sample(order, 200) + chance.sample(range(1, 2 * FULL), strays)
        db.exclude(listed, advance=True, dry_run=True)
        warnings = "".join(db.connection.notices)
        db.connection.notices.clear()
        text = "".join(f"{value}\n" for value in listed)
        command = ["pool", "exclude", "p", "--advance", *["--dry-run"] * (not strays)]
        refusal = idmint(*command, "--store", db.uri, input=text, status=None).stderr
        found = [re.findall("an advance would .*? issued", each) for each in (warnings, refusal)]
        assert found[0] == found[1]
        objections.update(found[0])
    assert len(objections) == 5
