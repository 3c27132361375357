import json
import sqlite3

import pytest
from code_vectors import date_vectors, quotes, vectors
from product import lines
from sqlite_extension import refused, series

KEY = "000102030405060708090a0b0c0d0e0f"


def exclude(database, codes, skips=False):
    report = database.call("exclude", "p", json.dumps(codes), *["skip_misfits"] * skips)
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
    for row in vectors("bad_code", "secret", "bad_format"):
        with refused(row.result):
            database.call("code", row.text, row.format)
    for row in vectors("hide"):
        assert database.call("hide", int(row.number), row.format, row.key) == row.text
        assert database.call("reveal", row.text, row.format, row.key) == int(row.number)


def test_the_vectors_with_dates_hold(database):
    for row in date_vectors("write"):
        assert database.call("code_date", row.text, row.format) == row.result
    for row in date_vectors("read"):
        assert database.call("code", row.text, row.format) == row.result
        assert database.call("code_date", row.text, row.format) == row.date
    for row in date_vectors("bad_code", "bad_format"):
        with refused(row.result):
            database.call("code_date", row.text, row.format)
    assert database.call("code_date", 26030012, "{yy}{mm}####") == "2026-03-01"
    assert database.call("code_date", "7", "#") is database.call("code_date", None, "{yy}#") is None


def test_the_vectors_hold_in_a_pool(database):
    rows = vectors("read", "padded", "misfit", "lost", "secret")
    with database.one_commit():
        for row in rows:
            database.call("code_pool_create", "p", row.format)
            if row.kind != "read":
                with pytest.raises(sqlite3.Error, match="not a code") as released:
                    database.call("release", "p", row.text)
                with pytest.raises(sqlite3.Error, match="a code") as excluded:
                    exclude(database, [row.text])
            if row.kind == "secret":
                assert not quotes(f"{released.value} {excluded.value}", row.text)
            elif row.kind == "lost":
                with refused(row.result):
                    exclude(database, [row.text], True)
            elif row.kind == "misfit":
                assert exclude(database, [row.text], True) == {"misfits": 1}
            else:
                assert exclude(database, [row.text], row.kind == "padded") == {"added": 1}
                assert exclude(database, [row.result]) == {"known": 1}
            database.call("pool_drop", "p", True)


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
    for twelve in [12, 12.0, "12.0"]:
        with refused("without its leading zeros"):
            database.call("release", "p", twelve)
    database.call("release", "p", 120.0)
    assert draw_the_rest(database) == ["120"]


@pytest.mark.parametrize(
    ("code_format", "number", "code"),
    [
        ("######", 123456, "123456"),
        ("######", 123456.0, "123456"),
        ("#" * 18, 10**17 + 1, str(10**17 + 1)),
        ("######", 12345.0, None),
        ("######", 123.456, None),
        ("######", -654321, None),
        ("#####.#", 12345.0, None),
        ("#" * 17, 1e16, None),
        # What a numeric column makes of the code 1234E2.
        ("******,alphabet=crockford", 123400, None),
    ],
)
def test_a_number_is_the_code_that_it_surely_was_or_an_error(database, code_format, number, code):
    if code:
        assert database.call("code", number, code_format) == code
        revealed = database.call("reveal", number, code_format, KEY)
        assert database.call("hide", revealed, code_format, KEY) == code
    else:
        for call in [("code", number, code_format), ("reveal", number, code_format, KEY)]:
            with refused("a code"):
                database.call(*call)


def test_a_hidden_key_can_be_a_generated_column(database, tmp_path):
    database.executescript(f"""
        CREATE TABLE customer (id INTEGER, public AS (idmint_hide(id, 'cus_******', '{KEY}')));
        INSERT INTO customer VALUES (42), (NULL);
    """)
    (tmp_path / "key").write_text(KEY)
    (code,) = lines("hide", "--code", "cus_******", "--key-file", tmp_path / "key", 42)
    assert database.column("SELECT public FROM customer") == [code, None]
    with refused("32 hexadecimal"):
        database.call("reveal", code, "cus_******", "secret")
