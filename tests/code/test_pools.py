"""Pools of codes, on $IDMINT_TEST_STORE or else on an SQLite file."""

import json
import re

import pytest
from pool_commands import as_lines, exclude, remaining, status
from product import idmint, lines

KEY = ["--key-file", "hide.key"]


def create(name, code_format, *options, **expected):
    return idmint("pool", "create", name, "--code", code_format, *options, **expected)


def draw(name, count):
    return lines("pool", "draw", name, "-n", count)


def draw_rest(name):
    return draw(name, remaining(name))


def state(name, code):
    return json.loads(idmint("pool", "locate", name, code, "--json").stdout)["state"]


def test_a_pool_issues_each_code_once_in_the_order_of_its_key(name):
    create(name, "INV-####", *KEY)
    order = lines("shuffle", "--min", 0, "--max", 9999, *KEY)
    assert draw(name, 1) + draw_rest(name) == [f"INV-{int(value):04}" for value in order]
    idmint("pool", "draw", name, status=3)


def test_a_range_narrows_a_pool_and_never_passes_its_format(name):
    assert "holds 0 to 999" in create(name, "###", "--max", 1000, status=1).stderr
    assert "holds 0 to 999" in create(name, "###", "--min", -1, status=1).stderr
    assert "holds 0 to 999" in create(name, "###", "--grow-to", 1000, status=1).stderr
    assert "position 3" in create(name, "##!", status=2).stderr
    create(name, "###", "--min", 100, "--max", 199)
    assert "holds 0 to 999" in idmint("pool", "extend", name, "--max", 1000, status=1).stderr
    assert "holds 0 to 999" in idmint("pool", "set", name, "--grow-to", 1000, status=1).stderr
    idmint("pool", "set", name, "--grow-to", 999)
    assert sorted(draw(name, 900)) == [str(number) for number in range(100, 1000)]
    assert status(name)["format"] == "###"


def test_old_vouchers_are_never_met_again(name):
    create(name + "_old", "V-***#-??,check")
    old = draw(name + "_old", 50000)
    create(name, "V-***#-??,check")
    typed = [code.lower().replace("-", " ") if i % 2 else code for i, code in enumerate(old)]
    assert exclude(name, ["voucher_code", *typed]) == {"read": 50000, "added": 50000}
    assert status(name)["guess_chance"] == pytest.approx(50000 / 27**5 / 10)
    assert "once in 2870" in idmint("pool", "status", name).stdout
    assert sorted(code[:6] for code in old + draw_rest(name)) == sorted(
        f"V-{a}{b}{c}{d}"
        for safe in ["2456789BCDFGHJKLMNPQRSTVWXZ"]
        for a in safe
        for b in safe
        for c in safe
        for d in range(10)
    )


def test_a_misfit_is_an_error_with_its_line_or_is_skipped_and_counted(name):
    create(name, "GIFT-****")
    listed = ["GIFT-BBBB", "SUMMER2019", "GIFT-CCCC", "GIFT-AAAA"]
    refused = idmint("pool", "exclude", name, input=as_lines(listed), status=1).stderr
    assert "line 2: 'SUMMER2019'" in refused and "--skip-misfits" in refused
    assert state(name, "gift bbbb") == "fresh"
    assert exclude(name, listed, "--skip-misfits") == {"read": 2, "added": 2, "misfits": 2}
    assert state(name, "gift bbbb") == "excluded"


def test_codes_that_were_saved_as_numbers_are_not_skipped(name):
    create(name, "######")
    assert exclude(name, ["123456.0", "222 222"]) == {"read": 2, "added": 2}
    for short in ["4711", "12345.0"]:
        refused = idmint("pool", "exclude", name, input=short, status=1)
        assert "without its leading zeros" in refused.stderr
    exclude(name, ["4711", "12345.0", "1234567"], "--skip-misfits")
    assert [state(name, code) for code in ["004711", "012345", "123456", "123450"]] == [
        *["excluded"] * 3,
        "fresh",
    ]
    refused = idmint("pool", "exclude", name, "--skip-misfits", input="4.07E+05\n", status=1)
    assert "scientific notation" in refused.stderr
    assert "a fraction" in idmint("pool", "exclude", name, input="1234.56\n", status=1).stderr


def test_release_takes_codes_and_names_them(name):
    create(name, "R-##-??,check")
    drawn = draw(name, 100)
    idmint("pool", "release", name, drawn[0].lower())
    idmint("pool", "release", name, input=as_lines(drawn[1:3]))
    refused = idmint("pool", "release", name, drawn[0], status=1)
    assert f"cannot release {drawn[0][:4]}-??? to pool" in refused.stderr
    assert "is not a code" in idmint("pool", "release", name, 7, status=1).stderr
    assert sorted(code[:4] for code in draw_rest(name)) == sorted(code[:4] for code in drawn[:3])


def test_a_dump_keeps_the_format(name):
    create(name, "A*##,check")
    drawn = draw(name, 1000)
    dump = idmint("pool", "dump", name, "--retire").stdout
    assert json.loads(dump)["code"] == "A*##,check"
    changed = dump.replace("A*##,check", "B*##,check")
    assert "checksum" in idmint("pool", "restore", input=changed, status=1).stderr
    idmint("pool", "drop", name, "--yes")
    idmint("pool", "restore", input=dump)
    drawn += draw_rest(name)
    assert len(set(drawn)) == 2700 and all(re.fullmatch(r"A\w\d\d\w", code) for code in drawn)
