"""IDs for the public: the safe alphabet and prefixes, in every command that takes a layout."""

import json
import re

import pytest
from id_vectors import wrong_answers
from product import ROOT, idmint, lines

SAFE = "2456789BCDFGHJKLMNPQRSTVWXZ"
CUSTOMER = ("--layout", "public,prefix=cus_")
ID = "cus_CQV2PWMPN82KZGHQ9CRM"
FORMS = {"format": "grouped", "words": "words", "to_uuid": "uuid", "from_uuid": "plain"}


def answer(row):
    layout = ("--layout", row.layout)
    if row.call == "at":
        columns = ("--time-column=1", "--key-column=2")
        result = idmint("backfill", *layout, *columns, input=f"{row.text},{row.key}", status=None)
    elif row.call == "time":
        result = idmint("parse", *layout, row.text, status=None)
    else:
        result = idmint("convert", *layout, "--to", FORMS[row.call], row.text, status=None)
    if result.returncode in (1, 2):
        return "-"
    last = result.stdout.splitlines()[-1]
    return re.split("[ ,]", last)[1] if row.call in ("at", "time") else last


def test_the_vectors():
    assert wrong_answers(answer) == []


@pytest.mark.parametrize("when", [(), ("--at", "2026-01-01")])
def test_new_ids_ascend_and_pass_the_manuals_check(when):
    manual = {}
    page = (ROOT / "docs/internals/formulas.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], manual)
    ids = lines("new", *CUSTOMER, "-n", 5000, *when)
    assert ids == sorted(set(ids)) and len(ids) == 5000
    for id in ids:
        assert re.fullmatch(f"cus_[{SAFE}]{{20}}", id)
        assert id[-1] == SAFE[manual["check_safe"](map(SAFE.index, id[4:-1]))]


def test_groups_start_after_the_prefix():
    [id] = lines("new", *CUSTOMER, "--delimiter", "-", "--host", "bcdf")
    assert re.fullmatch(r"cus_\w{5}-\w{5}-\wBCDF-\w{5}", id)


def test_parse_finds_the_fields_after_the_prefix():
    assert lines("parse", *CUSTOMER, ID.lower()) == [
        f"{ID} 2026-12-29T04:30:15.123456Z host=KZGH random=Q9CR"
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ID[4:], "does not have the layout's prefix, 'cus_'"),
        ("ord_" + ID[4:], "does not have the layout's prefix"),
        ("cust_" + ID[4:], "does not have the layout's prefix"),
        (ID[:-1], "19 characters after the prefix, and the layout has 20"),
        (ID.replace("W", "O"), "'O' at position 10 is not in the alphabet"),
        (ID.replace("W", "V"), "check character"),
    ],
)
def test_a_bad_id_names_its_cause(text, cause):
    assert cause in idmint("parse", *CUSTOMER, text, status=1).stderr


@pytest.mark.parametrize("header", ["id", "cus_id", "customer_reference_number"])
def test_a_header_is_skipped_and_a_foreign_id_is_not(header):
    plain = ("convert", *CUSTOMER, "--to", "plain")
    no_digit = lines("new", *CUSTOMER, "--at=2040-01-01", "--host=BBBB")[0]
    assert lines(*plain, input=f"{header}\n{no_digit}\n{ID}\n") == [no_digit, ID]
    for foreign in ("ord_" + "B" * 20, "B" * 20):
        assert "line 1" in idmint(*plain, input=f"{foreign}\n{ID}\n", status=1).stderr


def test_bounds_hold_the_ids_of_their_span():
    low, high = lines("bounds", *CUSTOMER, "2026-12-29", "2026-12-30")
    assert low < ID < high and high == lines("bounds", *CUSTOMER, "2026-12-30", "2027-01-01")[0]
    [last] = lines("new", *CUSTOMER, "--at=2146-02-27T23:29:26.555522Z", "--host=ZZZZ")
    _, high = lines("bounds", *CUSTOMER, "2100-01-01", "2146-02-27T23:29:26.555523Z")
    assert last < high and high.startswith("cus_")


@pytest.mark.parametrize(
    "heard",
    [ID.replace("M", "N", 1), ID.replace("Q", "O", 1), ID.replace("82", "28"), ID[:-1], ID + "M"],
)
@pytest.mark.parametrize("prefix", ["cus_", "c_s_"])
def test_candidates_mend_all_but_the_prefix(heard, prefix):
    layout = ("--layout", f"public,prefix={prefix}")
    found = lines("candidates", *layout, prefix + heard[4:].lower())
    assert prefix + ID[4:] in found[:30]
    assert lines("convert", *layout, "--to", "plain", *found) == found
    assert "prefix" in idmint("candidates", *layout, "ord_" + heard[4:], status=1).stderr


def test_odds_count_in_radix_27_and_a_prefix_changes_nothing():
    fleet = ("odds", "--json", "--hosts=859", "--rate=1000", "--years=10")
    odds = json.loads(*lines(*fleet, "--layout=public"))
    assert int(odds["host_codes"]) == 27**4 and 0.5 <= odds["host_clash_probability"] < 0.501
    assert odds["lifespan_years"] == pytest.approx(27**11 / 1e6 / 86400 / 365.25)
    assert json.loads(*lines(*fleet, *CUSTOMER))["hashed"] == odds["hashed"]


def test_hosts_check_offers_codes_of_the_alphabet():
    names = "".join(f"web{number}\n" for number in range(27))
    rows = lines("hosts", "check", "--json", "--layout=public,host=1", input=names, status=1)
    assert sorted(row["proposed_code"] or row["code"] for row in map(json.loads, rows)) == [*SAFE]


def test_one_claim_serves_every_prefix(tmp_path):
    store = ("--store", tmp_path / "pools.db")
    [code] = lines("hosts", "claim", "--layout=public", *store)
    assert json.loads(*lines("state", "--json", *CUSTOMER))["claimed"]
    assert lines("new", *CUSTOMER)[0][15:19] == code
    assert not json.loads(*lines("state", "--json", "--layout=20"))["claimed"]


def test_every_prefix_counts_on_one_mark():
    """So their IDs differ as UUIDs too, and whatever the case of the prefix."""
    slow = "public,unit=day,random=1,prefix="
    ids = [
        id[len(prefix) :]
        for prefix in ("", "cus_", "CUS_", "ord_", "")
        for id in lines("new", "--layout", slow + prefix, "-n", 100)
    ]
    assert ids == sorted(set(ids))
