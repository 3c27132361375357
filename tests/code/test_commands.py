"""code, hide and reveal, and the checks against other implementations."""

import random
import re
from itertools import groupby
from pathlib import Path

import pytest
from code_vectors import date_vectors, vectors
from product import ROOT, idmint, lines
from stdnum import damm, luhn, verhoeff
from stdnum.iso7064 import mod_97_10

KEY = ["--key-file", "hide.key"]


def hide(code_format, numbers):
    listed = "".join(f"{number}\n" for number in numbers)
    return lines("hide", "--code", code_format, *KEY, input=listed)


def test_the_vectors_hold():
    for row in vectors("read"):
        assert lines("code", "--code", row.format, "--", row.text) == [row.result]
    for row in vectors("bad_code", "secret"):
        refused = idmint("code", "--code", row.format, "--", row.text, status=1)
        assert row.result in refused.stderr and refused.stdout == ""
    for row in vectors("padded", "misfit", "lost"):
        assert idmint("code", "--code", row.format, "--", row.text, status=1).stdout == ""
    for row in vectors("bad_format"):
        assert row.result in idmint("code", "--code", row.format, "1", status=2).stderr
    for (code_format, key), group in groupby(vectors("hide"), lambda row: (row.format, row.key)):
        numbers, codes = zip(*((row.number, row.text) for row in group), strict=True)
        Path("hide.key").write_text(key)
        assert hide(code_format, numbers) == list(codes)
        assert lines("reveal", "--code", code_format, *KEY, *codes) == list(numbers)


def test_a_code_can_be_printed_with_its_date():
    for row in date_vectors("read"):
        shown = lines("code", "--code", row.format, "--show-date", "--", row.text)
        assert shown == [f"{row.result}\t{row.date}"]
    listed = "order\nord 2026 48213\n"
    assert lines("code", "--code", "ORD-{yyyy}-#####", input=listed) == ["ORD-2026-48213"]
    assert "does not exist" in idmint("code", "--code", "{mm}#", "131", status=1).stderr
    assert "needs a format" in idmint("code", "--code", "#", "--show-date", "1", status=2).stderr


@pytest.mark.parametrize(
    "scheme, peer", [("luhn", luhn), ("damm", damm), ("verhoeff", verhoeff), ("mod97", mod_97_10)]
)
def test_the_standard_checks_agree_with_stdnum(scheme, peer):
    chance = random.Random(scheme)
    for pattern in ["#", "###", "40-######", "9##7-####-####-###", "AB" + "#" * 18]:
        numbers = [chance.randrange(10 ** pattern.count("#")) for _ in range(500)]
        codes = hide(f"{pattern},check={scheme}", numbers)
        assert len(codes) == 500
        assert all(peer.is_valid(re.sub(r"\D", "", code)) for code in codes)

    tried = [f"{number:04}" for number in range(10000)]
    pattern = "##" if scheme == "mod97" else "###"
    kept = lines("code", "--code", f"{pattern},check={scheme}", input="\n".join(tried), status=1)
    # MOD 97-10 as stdnum reads it also lets 00, 01 and 99 by, which its calculation never gives.
    assert kept == [
        code
        for code in tried
        if peer.is_valid(code) and (scheme != "mod97" or code[2:] not in ("00", "01", "99"))
    ]


def test_the_manuals_function_gives_the_check():
    scope = {}
    page = (ROOT / "docs/internals/formulas.md").read_text()
    exec(re.search(r"```python\n(def check_character.*?)```", page, re.DOTALL)[1], scope)
    everything = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    for size in range(3, 37):
        alphabet = everything[-size:]
        pattern = "***#*#**" if size >= 10 else "********"
        for code in hide(f"{pattern},check,chars={alphabet}", range(200)):
            assert scope["check_character"](code[:-1], alphabet) == code[-1]


def test_each_number_has_one_code_and_each_code_one_number():
    codes = hide("t_**#,lower,check", range(7290))
    assert len(set(codes)) == 7290
    revealed = lines("reveal", "--code", "t_**#,lower,check", *KEY, input="\n".join(codes))
    assert revealed == [str(number) for number in range(7290)]


def test_a_code_of_another_type_is_refused():
    (order,) = hide("ord_********,lower", [42])
    (customer,) = hide("cus_********,lower", [42])
    assert order[4:] != customer[4:]
    refused = idmint("reveal", "--code", "cus_********,lower", *KEY, order, status=1)
    assert "where the format has 'c'" in refused.stderr


def test_a_list_is_read_as_it_was_saved(tmp_path):
    path = tmp_path / "codes.csv"
    path.write_text('Name;Gift code\r\nAda;"gift 7kwm q9xd"\r\nBo;GIFT-7KWM\r\n', "utf-8-sig")
    result = idmint(
        "code", "--code", "GIFT-****-****", "--column", "Gift code", "--file", path, status=1
    )
    assert result.stdout == "GIFT-7KWM-Q9XD\n" and "line 3: 'GIFT-7KWM'" in result.stderr


@pytest.mark.parametrize(
    "words, status, cause",
    [
        (["code", "X"], 2, "--code is missing"),
        (["hide", "--code", "####", 1], 2, "--key-file"),
        (["hide", "--code", "##??", *KEY, 1], 2, "the ? at position 3"),
        (["hide", "--code", "####", *KEY, 10000], 1, "holds 0 to 9999"),
        (["hide", "--code", "####", *KEY, "4x"], 1, "'4x' is not a whole number"),
    ],
)
def test_misuse_names_its_cause(words, status, cause):
    assert cause in idmint(*words, status=status).stderr
