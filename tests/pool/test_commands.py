"""The pool commands, on any store."""

import json

import pytest
from pool_commands import draw, draw_rest, figures, remaining, status
from product import idmint, lines

KEY = "000102030405060708090a0b0c0d0e0f"


def create(name, low, high, *options):
    idmint("pool", "create", name, "--min", low, "--max", high, *options)


def locate(name, value):
    return json.loads(idmint("pool", "locate", name, value, "--json").stdout)


def test_a_pool_follows_the_shuffle_of_its_key(name):
    create(name, 100000, 999999, "--key", KEY)
    drawn = lines("pool", "draw", name) + lines("pool", "draw", name, "-n", 9999)
    assert drawn == lines("shuffle", "--min", 100000, "--max", 999999, "--key", KEY, "-n", 10000)
    assert KEY not in idmint("pool", "status", name, "--json").stdout


def test_creating_can_be_repeated_but_not_changed(name):
    def again(*options, **expected):
        return idmint("pool", "create", name, "--if-not-exists", *options, **expected).stderr

    again("--min=1", "--max=9", "--key", KEY)
    drawn = draw(name, 4)
    idmint("pool", "extend", name, "--max=20")
    again("--min=1", "--max=9")
    assert "another range" in again("--min=1", "--max=20", status=1)
    assert "another format" in again("--min=1", "--max=9", "--code=#", status=1)
    assert "another key" in again("--min=1", "--max=9", "--key", KEY[::-1], status=1)
    assert sorted(drawn + draw_rest(name)) == list(range(1, 21))


def test_a_draw_is_all_or_nothing(name):
    create(name, -5, 5)
    assert draw(name, 0) == []
    refused = idmint("pool", "draw", name, "-n", 12, status=3)
    assert refused.stdout == "" and "has 11 values left and 12" in refused.stderr
    assert sorted(draw(name, 11)) == list(range(-5, 6))
    assert "exhausted" in idmint("pool", "draw", name, status=3).stderr
    assert "exhausted" in idmint("pool", "status", name, "--check", status=3).stderr


def test_each_block_is_all_or_nothing(name):
    create(name, 1, 1000)
    drawn = draw(name, 250, "--block", 100)
    drawn += map(int, lines("pool", "draw", name, "-n", 900, "--block", 100, status=3))
    assert len(drawn) == 950
    assert sorted(drawn + draw_rest(name)) == list(range(1, 1001))


def test_padding_is_to_the_widest_value_after_growth(name):
    create(name, -20, 900, "--grow-to", 1000)
    assert {len(line.lstrip("-")) for line in lines("pool", "draw", name, "--pad", "-n", 900)} == {
        3
    }
    assert {len(line.lstrip("-")) for line in lines("pool", "draw", name, "--pad", "-n", 100)} == {
        4
    }


def test_large_integers_survive_a_reader_that_uses_doubles(name):
    low, high = 9007199254740990, 9007199254740999
    create(name, low, high)
    assert status(name)["ranges"] == [{"min": str(low), "max": str(high)}]
    found = [
        json.loads(idmint("pool", "locate", name, value, "--json").stdout, parse_int=float)
        for value in draw(name, 10)
    ]
    assert sorted(int(each["value"]) for each in found) == list(range(low, high + 1))
    assert [each["position"] for each in found] == [str(i) for i in range(10)]


def test_status_shows_the_figures(name):
    create(name, 1, 1000, "--warn-below", 100, "--grow-to", 2500)
    idmint("pool", "extend", name, "--max", 2000)
    idmint("pool", "release", name, *draw(name, 502)[:2])
    assert lines("pool", "status", name) == [
        f"pool        {name}",
        "range       1..1000",
        "range       1001..2000",
        "size        2000",
        "used        500",
        "excluded    0",
        "returned    2 (2 of them released)",
        "remaining   1500 (500 more by growing)",
        "grows to    2500",
        "warn below  100",
        "full        [##########..............................] 25.0%",
    ]
    assert status(name) == {
        "name": name,
        "ranges": [{"min": "1", "max": "1000"}, {"min": "1001", "max": "2000"}],
        "size": "2000",
        "used": "500",
        "excluded": "0",
        "remaining": "1500",
        "returned": "2",
        "released": "2",
        "outside": "0",
        "grow_to": "2500",
        "room": "500",
        "warn_below": "100",
        "low": False,
        "retired": False,
        "setbacks": "0",
        "setback_time": None,
        "setback_cause": None,
    }


def test_a_low_pool_warns_and_fails_its_check(name):
    create(name, 1, 1000, "--warn-below", 100)
    assert idmint("pool", "draw", name, "-n", 900).stderr == ""
    healthy = idmint("pool", "status", name, "--check")
    assert healthy.stdout + healthy.stderr == ""
    assert "is low, with 99 left" in idmint("pool", "draw", name).stderr
    low = idmint("pool", "status", name, "--check", "--json", status=4)
    assert json.loads(low.stdout)["low"] and "99 left" in low.stderr

    idmint("pool", "set", name, "--grow-to", 2000)
    idmint("pool", "status", name, "--check")
    idmint("pool", "set", name, "--warn-below", 1100)
    assert status(name)["grow_to"] == "2000"
    idmint("pool", "status", name, "--check", status=4)
    idmint("pool", "set", name, "--no-grow")
    assert (status(name)["grow_to"], status(name)["warn_below"]) == (None, "1100")
    idmint("pool", "set", name, "--warn-below", 0)
    idmint("pool", "status", name, "--check")


@pytest.mark.parametrize(("options", "check"), [([], 4), (["--warn-below", 0], 0)])
def test_a_new_pool_is_low_at_a_tenth_unless_told_otherwise(name, options, check):
    create(name, 1, 1000, *options)
    draw(name, 900)
    idmint("pool", "status", name, "--check")
    draw(name, 1)
    idmint("pool", "status", name, "--check", status=check)
    before, dump = figures(name), idmint("pool", "dump", name, "--retire").stdout
    idmint("pool", "drop", name, "--yes")
    idmint("pool", "restore", input=dump)
    assert figures(name) == before


def test_extending_releasing_and_locating(name):
    create(name, -1000, -1)
    first = draw(name, 500)
    assert "overlaps" in idmint("pool", "extend", name, "--min", -1, "--max", 9, status=1).stderr
    assert locate(name, 0) == {
        "value": "0",
        "state": "outside",
        "belongs": False,
        "reached": False,
        "position": None,
        "range": None,
    }
    idmint("pool", "extend", name, "--max", 999)
    assert locate(name, 0)["state"] == "fresh"
    assert "not been drawn" in idmint("pool", "release", name, first[7], 0, status=1).stderr
    idmint("pool", "release", name, first[7])
    assert "already" in idmint("pool", "release", name, first[7], status=1).stderr
    assert lines("pool", "locate", name, first[7]) == [
        f"value     {first[7]}",
        "state     released",
        "range     -1000..-1",
        "position  7",
        "reached   yes",
    ]
    rest = draw_rest(name)
    assert rest.pop() == first[7]
    assert sorted(first + rest) == list(range(-1000, 1000))


def test_listing_and_dropping(name):
    create(name, 1, 1000)
    assert name in idmint("pool", "create", name, "--min", 1, "--max", 5, status=1).stderr
    assert "--yes" in idmint("pool", "drop", name, status=2).stderr
    assert name in lines("pool", "list")
    assert status(name) in map(json.loads, lines("pool", "list", "--json", status=None))
    idmint("pool", "drop", name, "--yes")
    assert name not in lines("pool", "list")
    for command in ("draw", "status"):
        assert name in idmint("pool", command, name, status=1).stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("create NAME2 --min 5 --max 4", "5..4"),
        ("create NAME2 --min 1", "--max is required"),
        ("create NAME2 --min 1 --max 9223372036854775808", "--max must be from"),
        ("create NAME2 --min 1 --max 1e6", "digits only"),
        ("create NAME2 --min 1 --max 9 --key 00", "32"),
        ("create NAME2 --min 1 --max 9 --grow-to 8", "below its maximum"),
        ("create NAME2 --min 1 --max 9 --warn-below 9223372036854775808", "at most"),
        ("create NAME/2 --min 1 --max 9", "cannot name a pool"),
        ("draw NAME -n -1", "0 or more"),
        ("draw NAME --block 0", "1 or more"),
        ("set NAME", "say what to change"),
        ("set NAME --grow-to 5000 --no-grow", "not both"),
        ("extend NAME --min 3000 --max 2000", "empty"),
        ("release NAME 12,345", "digits only"),
        ("locate NAME", "missing"),
    ],
)
def test_bad_usage_changes_nothing(name, words, cause):
    create(name, 1, 1000)
    assert cause in idmint("pool", *words.replace("NAME", name).split(), status=2).stderr
    assert remaining(name) == 1000
    assert f"{name}2" not in lines("pool", "list")
