"""Reading, writing and hiding codes, in both editions, against the vectors and the C library."""

import os
import random
from collections import Counter

import pytest
from code_vectors import date_vectors, vectors
from postgres_editions import KEY, VERSIONS, Edition
from postgres_extension import built_versions, refused

BAD_ARGUMENT, BAD_CODE, OUT_OF_RANGE = "22023", "22P02", "22003"
WRITE = "SELECT idmint_internal.write_code(%s, %s)"


def test_the_vectors_that_succeed(db):
    for row in vectors("write"):
        assert db.value(WRITE, row.format, row.number) == row.text
    for row in vectors("write", "read"):
        assert db.row(
            "SELECT idmint_code(%s, %s), idmint_internal.code_value(%s, %s, true)",
            *[row.text, row.format] * 2,
        ) == (row.result if row.kind == "read" else row.text, int(row.number))
    for row in vectors("hide"):
        secret = row.format, row.key
        assert db.value("SELECT idmint_hide(%s, %s, %s)", row.number, *secret) == row.text
        assert db.value("SELECT idmint_reveal(%s, %s, %s)", row.text, *secret) == int(row.number)


def test_the_vectors_with_dates(db):
    anyone = db.another(db.server.new_role())
    anyone.run("SET DateStyle = 'ISO, DMY'; SET TimeZone = 'Pacific/Apia'")
    read = "SELECT idmint_code(%s, %s), idmint_code_date(%s, %s)::text"
    recover = """SELECT idmint_internal.recover_code(%s, %s, true, false),
                        idmint_internal.recover_period(%s, %s)::text"""
    for row in date_vectors("write"):
        assert db.row(
            "SELECT idmint_internal.write_code(%s, %s, %s), "
            "idmint_internal.code_period(%s, %s)::text",
            *(row.format, row.number, row.date, row.format, row.date),
        ) == (row.text, row.result)
        assert anyone.row(read, *[row.text, row.format] * 2) == (row.text, row.result)
    for row in date_vectors("read"):
        assert anyone.row(read, *[row.text, row.format] * 2) == (row.result, row.date)
    for row in date_vectors("read", "padded", "misfit", "lost"):
        failed = {"misfit": (None, None), "lost": (-1, None)}.get(row.kind)
        found = db.row(recover, *[row.text, row.format] * 2)
        assert found == (failed or (int(row.number), row.date)), row
    for row in date_vectors("bad_code", "bad_format"):
        with refused(BAD_ARGUMENT if row.kind == "bad_format" else BAD_CODE, row.result):
            anyone.run("SELECT idmint_code_date(%s, %s)", row.text, row.format)


def test_a_date_is_today_in_utc_by_default_and_must_fit_the_format(db):
    # At any hour, one of these zones has another date than UTC.
    for zone in ("Etc/GMT-14", "Etc/GMT+12"):
        db.run("SET TimeZone = %s", zone)
        assert db.value("""SELECT idmint_internal.write_code('{yyyy}{mm}{dd}#', 7)
                                  = to_char(now() AT TIME ZONE 'UTC', 'YYYYMMDD7')""")
    assert db.row(
        "SELECT idmint_code_date('7', '#'), idmint_code_date(NULL, '{yy}#'), "
        "idmint_internal.code_period('#', NULL), idmint_internal.write_code(NULL, 1)"
    ) == (None, None, None, None)
    write = "SELECT idmint_internal.write_code(%s, 1, %s)"
    for date in ("infinity", "-infinity", "10000-01-01", "0001-12-31 BC"):
        with refused(BAD_ARGUMENT, "from 0001-01-01 to 9999-12-31"):
            db.run(write, "{yy}#", date)
    with refused(BAD_ARGUMENT, "has no {yyyy}"):
        db.run(write, "#", "2026-03-07")
    with refused(BAD_ARGUMENT, "its date would give it many codes"):
        db.run("SELECT idmint_hide(1, '{yy}#', %s)", KEY)


def test_any_role_can_hide_and_reveal(db):
    anyone = db.another(db.server.new_role())
    for pattern in ("####", "#########"):
        secret = pattern, KEY
        assert (
            anyone.value("SELECT idmint_reveal(idmint_hide(5, %s, %s), %s, %s)", *secret * 2) == 5
        )


def test_the_vectors_that_are_refused(db):
    for row in vectors("range"):
        with refused(OUT_OF_RANGE, "does not fit"):
            db.run(WRITE, row.format, row.number)
        with refused(OUT_OF_RANGE, "does not fit"):
            db.run("SELECT idmint_hide(%s, %s, %s)", row.number, row.format, KEY)
    for row in vectors("bad_code", "secret", "bad_format"):
        with refused(BAD_ARGUMENT if row.kind == "bad_format" else BAD_CODE, row.result):
            db.run("SELECT idmint_code(%s, %s)", row.text, row.format)


def test_the_vectors_of_mangled_codes(db):
    exclude = "SELECT added, misfits FROM idmint_exclude('p', %s, skip_misfits => %s)"
    for row in vectors("read", "padded", "misfit", "lost"):
        db.run("SELECT idmint_code_pool_create('p', %s)", row.format)
        if row.kind != "read":
            for call in ("release_code('p', %s)", "locate('p', %s)", "exclude('p', ARRAY[%s])"):
                with refused(BAD_CODE):
                    db.run(f"SELECT idmint_{call}", row.text)
        if row.kind == "lost":
            with refused(BAD_CODE, row.result):
                db.run(exclude, [row.text], True)
        elif row.kind == "misfit":
            assert db.row(exclude, [row.text], True) == (0, 1), row
        else:
            assert db.row(exclude, [row.text], row.kind == "padded") == (1, 0), row
            assert db.value("SELECT idmint_locate('p', %s)", row.result) == "excluded", row
        db.run("SELECT idmint_pool_drop('p', forget => true)")


def test_hiding_needs_a_key_and_a_format_without_chance(db):
    for function in ("idmint_hide(1, %s, %s)", "idmint_reveal('1', %s, %s)"):
        for key in ("", KEY[1:], KEY + "0", KEY[1:] + "g", KEY[2:] + "  ", KEY + "\n"):
            with refused(BAD_ARGUMENT, "32 hexadecimal digits"):
                db.run(f"SELECT {function}", "#", key)
        with refused(BAD_ARGUMENT, "the ? at position 4"):
            db.run(f"SELECT {function}", "A-#?", KEY)
    assert db.row(
        "SELECT idmint_code(NULL, '#'), idmint_code('1', NULL), idmint_hide(NULL, '#', %s), "
        "idmint_reveal('1', '#', NULL)",
        KEY,
    ) == (None, None, None, None)


def test_the_format_and_the_key_may_differ_by_row(db):
    rows = vectors("hide")
    found = db.rows(
        "SELECT idmint_hide(n::bigint, f, k), idmint_reveal(t, f, k)::text, idmint_code(t, f) "
        "FROM unnest(%s, %s, %s, %s) AS given (f, k, n, t)",
        *map(list, list(zip(*rows, strict=True))[1:5]),
    )
    assert found == [(row.text, row.number, row.text) for row in rows]


def test_a_column_may_ignore_case(db):
    db.run("""CREATE COLLATION pg_temp.loose (provider = icu, locale = 'tr-u-ks-level1',
                                              deterministic = false);
              CREATE TEMP TABLE typed (code text COLLATE pg_temp.loose);
              INSERT INTO typed VALUES ('"inv-i0"')""")
    code_format = "INV-*#,alphabet=base36"
    assert db.value("SELECT idmint_code(code, %s) FROM typed", code_format) == "INV-I0"
    assert (
        db.value("SELECT idmint_code('i', ('*' || left(code, 0) || ',chars=IJ')) FROM typed") == "I"
    )


@pytest.mark.parametrize("size", [3, 27, 33])
def test_random_places_are_even(db, size):
    alphabet = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[:size]
    codes = db.column(
        WRITE + " FROM generate_series(1, 500), setseed(0)", f"#{'?' * 60},chars={alphabet}", 0
    )
    counts = Counter("".join(code[1:] for code in codes))
    expected = 500 * 60 / size
    # Chance passes this limit less than once in 10^9 runs.
    assert sum((counts[one] - expected) ** 2 / expected for one in alphabet) < 120
    again = db.value(WRITE + " FROM setseed(0)", f"#{'?' * 60},chars={alphabet}", 0)
    assert len({*codes, again}) == 501


def random_format(chance):
    letters = list("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    own = [
        chance.choice([one, one.lower()]) for one in chance.sample(letters, chance.randint(2, 36))
    ]
    only_digits = chance.random() < 0.3
    marks = "#####" + ("" if only_digits else "****" + "??" * chance.randint(0, 1)) + "aZ07-_.:/ "
    marks = [*marks, *["{yyyy}", "{yy}", "{mm}", "{dd}"] * (chance.random() < 0.3)]
    pattern = "".join(chance.choices(marks, k=chance.choice([2, 8, 12, 16, 20, 40])))
    pattern += chance.choice(["?", "-", "x"]) * chance.choice([0] * 30 + [50, 60, 120])
    standard = [f"check={name}" for name in ("luhn", "damm", "verhoeff", "mod97")]
    settings = [
        chance.choice(["", "alphabet=safe", "alphabet = crockford", "alphabet=base36"]),
        chance.choice(["", " lower "]),
        chance.choice(["", "check", "check", "check"] + standard * only_digits),
    ]
    if chance.random() < 0.5:
        settings[0] = "chars= " + "".join(own)
    if chance.random() < 0.05:
        settings.append(chance.choice([*standard, "alphabet", "chars=", "lower=", "chars=a1", " "]))
    chance.shuffle(settings)
    text = ",".join([pattern, *filter(None, settings)])
    return mangled(chance, text, ",=#*?%\\ é{}!") if chance.random() < 0.15 else text


def mangled(chance, text, extras):
    for _ in range(chance.randint(1, 2)):
        at = chance.randint(0, len(text))
        one = chance.choice(chance.choice([extras, "0123456789oilOILabcxyzABCXYZ"]))
        text = chance.choice(
            [
                text[:at] + one + text[at:],
                text[:at] + one + text[at + 1 :],
                text[:at] + text[at + 1 :],
                text[:at] + text[at : at + 2][::-1] + text[at + 2 :],
                text.swapcase() if at % 4 == 0 else text,
            ]
        )
    return text


def as_saved(chance, code):
    """As a spreadsheet, a column of numbers or a wide keyboard may leave it."""
    text = chance.choice([code, code, "".join(filter(str.isalnum, code))])
    text = chance.choice([text, text.lstrip("0"), text.rstrip("0"), text[1:], text[:-1]])
    if chance.random() < 0.4:
        text = mangled(chance, text, "..--/,E0 ")
    text = chance.choice(["", "", "", "-", "+"]) + text + chance.choice(["", "", ".0", ".000", "0"])
    if chance.random() < 0.1:
        return "".join(chr(ord(one) + 0xFEE0) if one > " " else one for one in text)
    return text


def as_typed(chance, code):
    if chance.random() < 0.7:
        code = mangled(
            chance, code, "-/ \t\n\x01\x7f\xa0\u200b\u200c\u2013\ufeff'\"}+\u0131\U0001f600"
        )
    while chance.random() < 0.35:
        start, end = chance.choice(
            ["''", '""', "{}", "``", "\u201e\u201c", "\u201c\u201d", "«»", "  "]
        )
        code = start + code + end
    return code


ATTEMPT = """
CREATE FUNCTION pg_temp.attempt(kind text, code_format text, given text, key text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE kind
        WHEN 'describe' THEN (SELECT concat_ws(' ', capacity, digits, ln(variants)::numeric(9, 6))
                              FROM idmint_internal.describe_format(code_format))
        WHEN 'write' THEN idmint_internal.write_code(
            code_format, given::bigint, CASE WHEN code_format ~ '[{]'
            THEN date '1990-01-01' + (given::bigint % 99991)::integer END)
        WHEN 'read' THEN idmint_code(given, code_format) || ' '
                         || idmint_internal.code_value(given, code_format, false)
        WHEN 'recover' THEN idmint_internal.recover_code(given, code_format, true, true)
                            || concat(' ', idmint_internal.recover_period(given, code_format))
        WHEN 'hide' THEN idmint_hide(given::bigint, code_format, key)
        ELSE idmint_reveal(given, code_format, key)::text END;
EXCEPTION WHEN data_exception THEN
    RETURN '!' || SQLSTATE || ' ' || SQLERRM;
END $$"""


def test_the_plain_edition_agrees_with_the_library(server_of):
    """Results and whole messages. The extension stands for the library, which it calls."""
    version = VERSIONS[-1]
    if version not in built_versions():
        pytest.skip(f"the extension is not built for PostgreSQL {version}")
    library, plain = (
        Edition(kind, server_of(version)).new_session() for kind in ("extension", "plain")
    )
    for db in (library, plain):
        db.run(ATTEMPT)

    def attempt(db, kind, cases):
        return db.column(
            "SELECT pg_temp.attempt(%s, f, g, %s) FROM unnest(%s, %s) AS given (f, g)",
            kind,
            KEY,
            [code_format for code_format, _ in cases],
            [str(given) for _, given in cases],
        )

    def compare(kind, cases):
        results = attempt(library, kind, cases)
        for case, ours, theirs in zip(cases, attempt(plain, kind, cases), results, strict=True):
            # The library cuts a long message short, and masks what may be a password in a URL.
            is_masked = "://" in theirs and "***" in theirs and ours[:7] == theirs[:7]
            is_cut = len(theirs) > 250 and ours.startswith(theirs)
            assert ours == theirs or is_cut or is_masked, case
        return [(case[0], one) for case, one in zip(cases, results, strict=True) if one[0] != "!"]

    chance = random.Random(16)
    count = 30000 if os.environ.get("IDMINT_LONG") else 800
    formats = compare("describe", [(random_format(chance), 0) for _ in range(count)])
    values = [(text, chance.randrange(int(facts.split()[0]))) for text, facts in formats]
    assert count * 0.4 < len(formats) < count * 0.9

    # Codes with random places differ, so each side reads those of the other.
    written = [
        (text, code)
        for db in (library, plain)
        for (text, _), code in zip(values, attempt(db, "write", values), strict=True)
    ]
    assert compare("read", written) == [
        (text, f"{code} {value}")
        for (text, code), (_, value) in zip(written, values * 2, strict=True)
    ]
    typed = [(text, as_typed(chance, code)) for text, code in written * 2]
    assert 0.2 < len(compare("read", typed)) / len(typed) < 0.8

    numeric = ["######", "##-#", "###.###", "-####", "##-##-##", "##-##-#,check", "#" * 17, "##E##"]
    numeric += ["****,alphabet=crockford", "###???,chars=0123456789", "A-#.##", "#.#.#,check=mod97"]
    numeric += ["{yy}-{mm}-###", "{dd}/#/##", "{yyyy}.###", "{mm}{dd}###"]
    numbers = [(text, chance.randrange(1000)) for text in numeric for _ in range(count // 20)]
    numbers += [("#" * 17, chance.randrange(10**17)) for _ in range(count // 20)]
    codes = zip(numbers, attempt(library, "write", numbers), strict=True)
    saved = [(text, as_saved(chance, code)) for (text, _), code in codes for _ in range(5)]
    assert 0 < len(compare("read", saved)) < len(compare("recover", saved)) < len(saved) * 0.8
    compare("recover", typed)

    # The plain edition's permutation is slow on a small range, and is compared elsewhere.
    large = [(text, value) for text, value in values if value > 200000][: count // 8]
    hidden = compare("hide", large)
    assert len(compare("reveal", hidden)) == len(hidden) > count // 20
    library.close()
    plain.close()
