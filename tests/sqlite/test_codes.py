import json

import pytest
from code_vectors import vectors
from product import lines
from sqlite_extension import refused, series

KEY = "000102030405060708090a0b0c0d0e0f"


def exclude(database, codes, skips=False):
    report = database.call("exclude", "p", json.dumps(codes), 0, 0, 0, skips)
    return {name: count for name, count in json.loads(report).items() if count}


def draw_the_rest(database):
    left = database.call("remaining", "p")
    with database.one_commit():
        return [database.call("draw_code", "p") for _ in range(left)]


def test_the_vectors_hold(database):
    for place, row in enumerate(vectors("write")):
        database.call("code_pool_create", f"p{place}", row.format, None, *[row.number] * 2)
        assert database.call("draw_code", f"p{place}") == row.text
    for row in vectors("range"):
        with refused("does not fit the format"):
            database.call("code_pool_create", "p", row.format, None, *[row.number] * 2)
    for row in vectors("read"):
        assert database.call("code", row.text, row.format) == row.result
    for row in vectors("bad_code", "bad_format"):
        with refused(row.result):
            database.call("code", row.text, row.format)
    for row in vectors("hide"):
        assert database.call("hide", int(row.number), row.format, row.key) == row.text
        assert database.call("reveal", row.text, row.format, row.key) == int(row.number)


def test_a_default_draws_codes_that_the_command_knows(database, path):
    database.executescript(f"""
        SELECT idmint_code_pool_create('p', 'G-**-??,check');
        CREATE TABLE gift (code TEXT UNIQUE NOT NULL DEFAULT (idmint_draw_code('p')), owner);
        {series(700)} INSERT INTO gift (owner) SELECT n FROM series;
    """)
    drawn = database.column("SELECT code FROM gift")
    assert database.rows("SELECT format, round(guess_chance * 729 * 729) FROM idmint_pools") == [
        ("G-**-??,check", 700)
    ]
    with refused("issues codes"):
        database.call("draw", "p")
    database.call("release_code", "p", drawn.pop().lower())
    drawn += lines("pool", "draw", "p", "-n", 30, "--store", path)
    assert len({code[:4] for code in drawn}) == 729


def test_misfits_are_refused_or_counted(database):
    database.call("code_pool_create", "p", "A#")
    with refused("'SUMMER' is not a code"):
        exclude(database, ["A1", "SUMMER"])
    assert exclude(database, ["a-1", "SUMMER", None, 7], True) == {"added": 1, "misfits": 2}
    assert sorted(draw_the_rest(database)) == [f"A{n}" for n in range(10) if n != 1]


@pytest.mark.parametrize("format, code", [("##", "07"), ("#.#", "7.0")])
def test_a_zero_fraction_is_no_digit_of_a_code(database, format, code):
    database.call("code_pool_create", "p", format)
    assert exclude(database, ["7.0"], True) == {"added": 1}
    assert code not in draw_the_rest(database)


def test_codes_that_a_column_of_numbers_holds_are_excluded(database):
    database.call("code_pool_create", "p", "###")
    assert exclude(database, [7, 12.0, 345]) == {"added": 3}
    with refused("'8' is not a code"):
        exclude(database, ["8"])
    assert exclude(database, ["8", "1000"], True) == {"added": 1, "misfits": 1}
    left = {f"{n:03}" for n in range(1000)} - set(draw_the_rest(database))
    assert left == {"007", "008", "012", "345"}
    with refused("must be text, not the real number 12"):
        database.call("release", "p", 12.0)


def test_a_hidden_key_can_be_a_generated_column(database):
    database.executescript(f"""
        CREATE TABLE customer (id INTEGER, public AS (idmint_hide(id, 'cus_******', '{KEY}')));
        INSERT INTO customer VALUES (42), (NULL);
    """)
    (code,) = lines("hide", "--code", "cus_******", "--key", KEY, 42)
    assert database.column("SELECT public FROM customer") == [code, None]
    with refused("32 hexadecimal"):
        database.call("reveal", code, "cus_******", "secret")
