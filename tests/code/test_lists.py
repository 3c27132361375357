"""Lists of codes as people save them: no code is lost, and nothing else is taken for one."""

import contextlib
import json
import os
import re

import pytest
from behaviour_drivers import Library
from code_vectors import quotes, vectors
from pool_commands import as_lines, exclude, remaining
from product import ROOT, idmint, lines

INPUTS = ROOT / "tests/files/inputs"
KEY = ["--key-file", "hide.key"]
CROCKFORD = "****,alphabet=crockford"
BASE36 = "****,alphabet=base36"
GIFT = "GIFT-****-****-????-???,check"


def saved(file):
    return (INPUTS / file).read_text(encoding="utf-8")


def create(name, code_format):
    idmint("pool", "create", name, "--code", code_format)


def create_used(name, code_format, *codes):
    """A pool that would take these codes back."""
    create(name, code_format)
    exclude(name, codes)
    with contextlib.closing(Library(os.environ["IDMINT_STORE"])) as library:
        library.skip(name, remaining(name))


def locate(name, code):
    return json.loads(idmint("pool", "locate", name, "--json", "--", code).stdout)


def test_the_vectors_hold_in_lists(name):
    pools = {}
    for row in vectors("read", "padded", "misfit", "lost", "secret"):
        if row.format not in pools:
            create(pools.setdefault(row.format, f"{name}_{len(pools)}"), row.format)
        pool, listed = pools[row.format], f"my list\n{row.text}\n"
        options = ["--separator", "none", "--column", "my list"]
        command = ["pool", "exclude", pool, "--json", *options]
        if row.kind == "read":
            assert lines("code", "--code", row.format, *options, input=listed) == [row.result]
        else:
            refused = idmint("pool", "release", pool, "--force", *options, input=listed, status=1)
            assert "line 2: " in refused.stderr, row
        if row.kind == "secret":
            assert not quotes(refused.stderr, row.text)
        elif row.kind == "lost":
            assert row.result in idmint(*command, "--skip-misfits", input=listed, status=1).stderr
        elif row.kind == "misfit":
            report = json.loads(idmint(*command, "--skip-misfits", input=listed).stdout)
            assert (report["read"], report["misfits"]) == ("0", "1"), row
        else:
            leniency = ["--skip-misfits"] if row.kind == "padded" else []
            both = f"{listed}{row.result}\n"
            report = json.loads(idmint(*command, *leniency, input=both).stdout)
            assert (report["read"], report["repeated"]) == ("2", "1"), row


def test_floats_are_the_codes_that_they_were(name):
    create(name, "######")
    listed = saved("pins_from_floats.csv")
    assert "line 2" in idmint("pool", "exclude", name, input=listed, status=1).stderr
    assert exclude(name, listed.split(), "--skip-misfits") == {"read": 3, "added": 3}
    assert exclude(name, ["012345", "234567", "001234"]) == {"read": 3, "known": 3}


def test_groups_of_digits_need_their_sign(name):
    create(name, "######")
    listed = ["12,345", "234,567.00"]
    idmint("pool", "exclude", name, "--skip-misfits", input=as_lines(listed), status=1)
    exclude(name, listed, "--skip-misfits", "--thousands", ",")
    assert exclude(name, ["012345", "234567"]) == {"read": 2, "known": 2}


@pytest.mark.parametrize("text", ["12.0", "-120", "1.20"])
def test_a_mangled_argument_frees_nothing(name, text):
    create_used(name, "###", "120", "012")
    for command in ["release", "locate"]:
        assert "not a code" in idmint("pool", command, name, "--", text, status=1).stderr
    assert locate(name, "120")["state"] == locate(name, "012")["state"] == "excluded"


@pytest.mark.parametrize(
    ("code_format", "text", "line", "doubt"),
    [
        ("######", saved("pins_with_total.txt"), 4, "total"),
        ("###,check=damm", "3009\n3102\n6111\n", 3, "total"),
        ("##.##", "10.25\n20.50\n30.75\n", 3, "total"),
        ("####", "2024\n4711\n0815\n", 1, "header"),
        (CROCKFORD, saved("crockford_header.txt"), 1, "header"),
        (BASE36, "NAME\n2MP5\n", 1, "header"),
        (BASE36, "Kode\n2MP5\n", 1, "header"),
        ("GIFT-" + CROCKFORD, "gift_code\ngift-2mp5\n", 1, "header"),
        (BASE36, "2MP5\nNULL\n", 2, "missing value"),
    ],
)
def test_a_code_in_doubt_stops_the_release_unless_forced(name, code_format, text, line, doubt):
    codes = text.removeprefix("pin\n").split()
    create_used(name, code_format, *codes)
    before = remaining(name)
    refused = idmint("pool", "release", name, input=text, status=1).stderr
    assert re.search(f"line {line}: .*{doubt}.*--force", refused), refused
    assert remaining(name) == before
    idmint("pool", "release", name, "--force", input=text)
    assert remaining(name) == before + len(codes)


@pytest.mark.parametrize(
    ("code_format", "codes"),
    [("######", ["002024", "471100"]), ("####", ["0000", "4711"]), (BASE36, ["axqe", "2mp5"])],
)
def test_ordinary_codes_raise_no_doubt(name, code_format, codes):
    create_used(name, code_format, *codes)
    assert "released 2" in idmint("pool", "release", name, input=as_lines(codes)).stderr


def test_what_may_have_been_a_code_is_not_skipped(name):
    create(name, "******,alphabet=crockford")
    file = INPUTS / "crockford_from_spreadsheet.csv"
    refused = idmint("pool", "exclude", name, "--skip-misfits", file, status=1).stderr
    assert "line 2: '1.23E+47' may have been a code" in refused


@pytest.mark.parametrize("code_format", [BASE36, BASE36 + ",lower"])
def test_a_code_that_is_a_word_is_excluded(name, code_format):
    create(name, code_format)
    assert exclude(name, ["NULL", "code", "2MP5", "\\N"]) == {"read": 3, "added": 3}
    assert exclude(name, ["name", "name"], "--column", "name") == {"read": 1, "added": 1}
    assert len(lines("code", "--code", code_format, input="2MP5\nNULL\nnull\n")) == 3


def test_a_header_that_reads_as_a_code_is_not_revealed():
    listed = saved("crockford_header.txt")
    assert lines("code", "--code", CROCKFORD, input=listed) == ["2MP5", "903V"]
    assert len(lines("reveal", "--code", CROCKFORD, *KEY, input=listed)) == 2
    assert lines("code", "--code", BASE36, input="CODE\n2MP5\n") == ["CODE", "2MP5"]


@pytest.mark.parametrize(
    ("code_format", "first", "second"),
    [
        ("cus_********,lower", *saved("first_code_mistyped.txt").split()),
        *[
            ("GIFT-****-****", first, "GIFT-QTRD-GFBB")
            for first in ["GIFT-QTRD-GF", "gift-qtrd-gaoe", "QTRD-GFBB", "GOFT-QTRD-GFBB"]
        ],
        ("********", "BCDFG", "BCDFGHJK"),
        ("********", "bcdfghja", "BCDFGHJK"),
        ("********,alphabet=base36", "AEXQOB", "AEXQOB12"),
        ("ORD-####", "ＯＲＤ-６３０", "ORD-6300"),
        ("###", "l2O", "120"),
    ],
)
def test_a_mistyped_first_code_is_an_error(name, code_format, first, second):
    create_used(name, code_format, second)
    for command in [
        ["code", "--code", code_format],
        ["reveal", "--code", code_format, *KEY],
        ["pool", "exclude", name],
        ["pool", "release", name],
    ]:
        refused = idmint(*command, input=f"{first}\n{second}\n", status=1).stderr
        assert re.search("line 1: .* is not a code.*--skip 1", refused), refused


@pytest.mark.parametrize(
    ("code_format", "code", "headers"),
    [
        ("GIFT-****", "GIFT-BBBB", ["gift_code", "Gift cards", "Gutschein", "礼品卡"]),
        ("cus_********,lower", "cus_bcdfghjk", ["cus_id", "customer", "public_id"]),
        ("######", "123456", ["pin", "#", "Kundennummer"]),
        ("*****,alphabet=base36", "2MP5A", ["code", "Order no.", "Gutscheine"]),
    ],
)
def test_a_header_is_skipped(code_format, code, headers):
    for header in headers:
        assert lines("code", "--code", code_format, input=f"{header}\n{code}\n") == [code]


def test_codes_are_read_as_people_type_and_save_them():
    assert lines("code", "--code", "ORD-####-###,check=damm", input=saved("full_width.txt")) == [
        "ORD-6300-2174"
    ]
    listed = saved("bar_on_the_right.txt")
    assert lines("code", "--code", "######", input=listed) == ["482113", "907254", "118830"]


def test_ids_are_read_so_too():
    listed = "id              |\n----------------+\nＤ６５７ＢＨＦ６ＺＩ６ＥＺ３Ａ２|\n"
    assert idmint("parse", input=listed).stdout.startswith("D657BHF6ZI6EZ3A2 2012")


def test_no_message_about_a_list_shows_a_secret_code(name):
    create(name, GIFT)
    code = "GIFT-J4CH-BKDT-VFLM-DP5N"
    commands = [["code", "--code", GIFT], ["pool", "exclude", name], ["pool", "release", name]]
    for listed, options in [
        (f"{code},Al\n", []),
        (f"{code}\n{code}\n", ["--skip", 1]),
        (f"Sent {code} to Al\nOur gift cards\n{code}\n", []),
        (f"{code},Al\n", ["--column", "code"]),
        (f"{code}\ncode\n", ["--column", "code"]),
        (f"{code[:-1]}\n", []),
    ]:
        for command in commands:
            said = idmint(*command, *options, input=listed, status=None).stderr
            assert said and "VFLM" not in said
    for words in [[code[:-1] + "."], [code, "--skip", 1]]:
        assert "VFLM" not in idmint("pool", "release", name, *words, status=None).stderr
