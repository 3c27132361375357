"""How the pool commands show and take scopes and dates. tests/behaviours has what they do."""

import json
import time

import pytest
from product import idmint

ODD = 'a"\t\n\x1b[2J\x9bé\\,"low":true'
SHOWN = 'a"???[2J?é\\,"low":true'


@pytest.fixture
def pool(tmp_path):
    def run(verb, *arguments, **options):
        return idmint("pool", verb, "p", *arguments, "--store", tmp_path / "pools.db", **options)

    return run


@pytest.fixture
def orders(pool):
    pool("create", "--scoped", "--code", "O-{yyyy}-#")
    return pool


def test_a_scope_stays_text(orders):
    label = f"scope '{SHOWN}' of pool 'p' for 2090-01-01"
    where = ["--scope", ODD, "--date", "2090-05-05"]
    assert f"{label} is low, with 1 left" in orders("draw", *where, "-n", 9).stderr
    assert orders("scopes").stdout == f"{SHOWN}\t2090-01-01\t1\tlow\n"
    exact = {"scope": ODD, "date": "2090-01-01", "remaining": "1", "low": True}
    assert json.loads(orders("scopes", "--json").stdout) == exact
    assert json.loads(orders("status", "--json").stdout)["low_scopes"] == [exact]
    assert (
        f"\nscope       {SHOWN}\ndate        2090-01-01\nused " in orders("status", *where).stdout
    )
    for named in ([], where):
        alarm = orders("status", "--check", *named, status=4).stderr
        assert alarm == f"idmint: {label} is low: 1 left, and it warns below 2\n"


def test_a_whole_scoped_pool_has_no_counts(orders, tmp_path):
    for scope, count in [("fine", 1), ("low", 9)]:
        orders("draw", "--scope", scope, "--date=2090-01-01", "-n", count)
    assert orders("status").stdout.splitlines()[3:] == [
        "size        10",
        "scopes      2",
        "low         scope 'low' of pool 'p' for 2090-01-01: 1 remaining",
        "warn below  2 (LOW)",
    ]
    printed = orders("status", "--json").stdout
    assert not {"used", "remaining", "guess_chance"} & set(json.loads(printed))
    assert idmint("pool", "list", "--json", "--store", tmp_path / "pools.db").stdout == printed


def test_the_alarm_names_the_first_hundred(pool, tmp_path):
    pool("create", "--code", "{yyyy}-#")
    assert pool("status", "--check").stderr == ""
    codes = [f"{year}-{value}" for year in range(2090, 2200) for value in range(9)]
    pool("exclude", input="\n".join([*codes, "2091-9\n"]))
    store = tmp_path / "pools.db"
    alarms = idmint("pool", "status", "--check", "--store", store, status=3).stderr.splitlines()
    assert alarms[1] == "idmint: pool 'p' for 2091-01-01 is exhausted"
    assert alarms[100:] == ["idmint: more may be low; see 'idmint pool scopes p --low'"]
    assert len(pool("scopes", "--low").stdout.splitlines()) == 110


def test_a_period_that_is_over_does_not_warn(orders):
    assert orders("draw", "--scope=a", "--date=2020-01-01", "-n9").stderr == ""
    assert orders("status", "--check", "--scope=a", "--date=2020-01-01").stderr == ""


def test_the_date_is_todays_unless_given(orders):
    year = time.gmtime().tm_year
    code = orders("draw", "--scope=a").stdout.strip()
    assert int(code[2:6]) in (year, time.gmtime().tm_year)
    assert orders("scopes").stdout == f"a\t{code[2:6]}-01-01\t9\tok\n"
    assert "state     used" in orders("locate", code, "--scope=a").stdout
    orders("release", "--scope=a", "--column=order", input=f"order,name\n{code},Ada\n")
    assert "state     released" in orders("locate", code, "--scope=a").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["draw", "--scope=a", "--date=2090-02-30"], "2090-02-30"),
        (["draw", "--scope=a", "--date="], "date"),
        (["draw", "--scope=\udcff"], "UTF-8"),
        (["status", "--scope=\udcff"], "UTF-8"),
        (["status", "--date=2090-01-01"], "no scope was given"),
        (["exclude", "--scope=a", "--date=2090-01-01"], "no codes for 2091"),
        (["release", "--scope=a"], "each period's by themselves"),
        (["locate", "O-2091-1", "--scope=a", "--date=2090-01-01"], "no codes for 2091"),
        (["drop", "--scope=a"], "dropping scope 'a' of pool 'p' takes it out"),
        (["drop", "--scope=", "--yes", "--forget"], "1 to 200 bytes"),
        (["drop", "--date=2090-01-01", "--yes", "--forget"], "name the scope"),
    ],
)
def test_a_refusal_changes_nothing(orders, arguments, cause):
    orders("draw", "--scope=a", "--date=2090-01-01", "-n5")
    result = orders(*arguments, input="O-2090-1\nO-2091-1\n", status=None)
    assert result.returncode and cause in result.stderr
    assert orders("scopes").stdout == "a\t2090-01-01\t5\tok\n"
