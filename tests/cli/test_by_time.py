"""idmint bounds and backfill, and the zones that they take."""

import json
import sqlite3
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from product import idmint, lines

BACKFILL = ("backfill", "--time-column", "created_at", "--key-column", "id")
ERA_END = "2085-11-09T15:34:00.062976Z"


def times_of(ids):
    return [json.loads(line)["time"] for line in lines("parse", "--json", input="\n".join(ids))]


def ids_of(rows):
    assert rows[0] == "key,id"
    return [row.split(",")[1] for row in rows[1:]]


def test_bounds_are_the_least_ids_of_their_times():
    assert lines("bounds", "1970-01-01", "2012-05-21 15:24:08.821278999+00") == [
        "000000000000Z000",
        "D657BHF6ZI00Z000",
    ]


@pytest.mark.parametrize("machine", ["UTC", "Asia/Tokyo", "right/America/New_York"])
@pytest.mark.parametrize(
    ("zone", "hours"),
    [
        ([], ["12:00", "12:00"]),
        (["--zone", "UTC"], ["12:00", "12:00"]),
        (["--zone", "Europe/Berlin"], ["11:00", "10:00"]),
        (["--zone", "-03:30"], ["15:30", "15:30"]),
    ],
)
def test_only_the_named_zone_counts(monkeypatch, machine, zone, hours):
    monkeypatch.setenv("TZ", machine)
    found = times_of(lines("bounds", *zone, "2024-01-15 12:00", "2024-07-15 12:00"))
    assert [time[11:19] for time in found] == [f"{hour}:00" for hour in hours]


@pytest.mark.parametrize(
    "zone",
    ["Europe/Berlim", "Europe", "", "PST", "localtime", "/etc/localtime", "right/UTC", "+25"],
)
def test_an_unknown_zone_is_never_taken_for_utc(zone):
    result = idmint("bounds", "--zone", zone, "2024-01-01", "2024-02-01", status=2)
    assert f"'{zone}'" in result.stderr


@pytest.mark.parametrize(
    ("start", "status", "cause"),
    [
        ("2024-03-31 02:30", 2, "clocks skip it"),
        ("2024-10-27 02:30", 2, "+02:00 for the first time or +01:00 for the second"),
        ("01/02/2024", 2, "ambiguous"),
        ("2024-02-30", 2, "does not exist"),
        ("9223372036854775808", 2, "not a time"),
        ("@9223372036854775808", 2, "not a time"),
        ("2026-01-01", 2, "before it starts"),
        ("1969-12-31", 1, "before the layout's epoch"),
    ],
)
def test_bounds_say_why_a_time_will_not_do(start, status, cause):
    result = idmint("bounds", "--zone", "Europe/Berlin", start, "2025-01-01", status=status)
    assert cause in result.stderr
    assert result.stdout == ""


def test_a_span_across_eras_is_refused_and_can_be_split():
    result = idmint("bounds", "2085-01-01", "2086-01-01", status=1)
    assert f"era Y at {ERA_END}" in result.stderr
    assert result.stdout == ""
    assert lines("bounds", "2085-01-01", ERA_END)[1] > "Z" * 24


def test_a_later_era_has_bounds_only_once_it_has_begun():
    assert f"begins at {ERA_END}" in idmint("bounds", ERA_END, "2086-01-01", status=1).stderr
    begun = idmint("bounds", "--layout", "24,epoch=1900-01-01", "2024-01-01", "2025-01-01")
    assert [bound[10:] for bound in begun.stdout.split()] == ["00Y000"] * 2
    assert "earlier eras" in begun.stderr


def test_bounds_warn_of_an_end_inside_a_tick():
    arguments = ("bounds", "--layout", "time=4,unit=day,random=5", "2024-01-01")
    assert "ends at 2024-01-03T00:00" in idmint(*arguments, "2024-01-03 12:00").stderr
    assert idmint(*arguments, "2024-01-03").stderr == ""


def test_bounds_warn_of_an_empty_range():
    result = idmint("bounds", "2024-02-01", "2024-02-01")
    assert len(set(result.stdout.split())) == 1
    assert "the range is empty" in result.stderr


def test_bounds_find_the_same_back_filled_rows_as_their_times_do():
    start = datetime(2024, 1, 30)
    rows = [(key, str(start + timedelta(minutes=30 * key))) for key in range(300)]
    text = "id,created_at\n" + "".join(f"{key},{time}\n" for key, time in rows)
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE orders (id TEXT PRIMARY KEY, created_at TEXT)")
    pairs = zip(ids_of(lines(*BACKFILL, input=text)), (time for _, time in rows), strict=True)
    database.executemany("INSERT INTO orders VALUES (?, ?)", pairs)
    query = "SELECT id FROM orders WHERE {0} >= ? AND {0} < ? ORDER BY id"
    span = ("2024-02-01", "2024-02-03")
    by_id = database.execute(query.format("id"), lines("bounds", *span)).fetchall()
    assert by_id == database.execute(query.format("created_at"), span).fetchall()
    assert len(by_id) == 96


def backfill_dates(dates, *options, status=0):
    text = "id;created_at\n" + "".join(f"{key};{date}\n" for key, date in enumerate(dates))
    return idmint(*BACKFILL, *options, input=text, status=status)


@pytest.mark.parametrize(("order", "day"), [("dmy", "2012-05-03"), ("mdy", "2012-03-05")])
def test_the_order_of_day_and_month_can_be_given(order, day):
    dates = ["03.05.2012", "3/5/2012 2:30 PM", "03-05-2012 14:30:00", "2012-05-03", "3 May 2012"]
    plain = [day, f"{day} 14:30", f"{day} 14:30", "2012-05-03", "2012-05-03"]
    assert backfill_dates(dates, "--date-order", order).stdout == backfill_dates(plain).stdout


@pytest.mark.parametrize(
    ("date", "options", "advice"),
    [
        ("03.05.2012", [], "add --date-order"),
        ("21.05.2012", ["--date-order", "mdy"], "no month 21; check --date-order"),
        ("5/21/2012", ["--date-order", "dmy"], "no month 21; check --date-order"),
        ("03.05.12", ["--date-order", "dmy"], "four-digit year"),
        ("41032.41667", [], "spreadsheet's day number"),
    ],
)
def test_a_spreadsheets_date_that_is_in_doubt_says_what_helps(date, options, advice):
    result = backfill_dates([date], *options, status=1)
    assert advice in result.stderr
    assert "--unix" not in result.stderr
    assert result.stdout == "key,id\n"


def test_a_date_order_that_cannot_be_used():
    backfill_dates([], "--date-order", "ymd", status=2)
    backfill_dates([], "--date-order", "dmy", "--unix", "s", status=2)


def test_a_key_comes_out_fit_for_an_integer_column():
    rows = lines(*BACKFILL, input="id,created_at\n41.0,2012-05-03\n042,2012-05-03\n")
    assert [row.split(",")[0] for row in rows] == ["key", "41", "042"]


def test_rows_with_one_time_get_distinct_ids_in_key_order_every_run():
    text = "id,created_at\n" + "".join(f"{k},2011-06-01 00:00:00+00\n" for k in range(40000, 50000))
    rows = lines(*BACKFILL, input=text)
    ids = ids_of(rows)
    assert len(ids) == 10000
    assert ids == sorted(set(ids))
    assert lines(*BACKFILL, input=text) == rows


def test_the_key_goes_out_as_it_came():
    text = 'note;Created At;ID\r\n"a;\nb";2012-05-21 15:24:08.821278;"0010735130"\r\n'
    assert lines(*BACKFILL, input=text) == ["key,id", "0010735130,D657BHF6ZI6EZ3A200000000"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,2024-01-01 01:00:00.0000009+01", "an earlier row has this key and this time"),
        ("2,", "key 2: the time is NULL"),
        ("2,\\N", "key 2: the time is NULL"),
        ("2,1969-12-31 23:59:59", "before the layout's epoch"),
        ("2,01/02/2024", "ambiguous"),
        ("2,1337613848", "--unix"),
        (",2024-01-01", "the key is NULL"),
        ("-2,2024-01-01", "from 0 to"),
        ("=1+1,2024-01-01", "not a whole number"),
        ("60466176,2024-01-01", "keys up to 60466175"),
        ("9223372036854775808,2024-01-01", "2^63 - 1"),
        ("0" * 100 + ",2024-01-01", "at most 64"),
    ],
)
def test_a_bad_row_is_named_and_the_others_come_out(row, cause):
    result = idmint(
        *BACKFILL, input=f"id,created_at\n1,2024-01-01\n{row}\n3,2024-01-01\n", status=1
    )
    assert [line.split(",")[0] for line in result.stdout.splitlines()] == ["key", "1", "3"]
    assert "line 3: " in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(("before", "between"), [(0, 10), (700000, 500000)])
def test_a_row_that_comes_again_later_gets_no_id(before, between):
    keys = [*range(before + between), before, before + between]
    text = "id,created_at\n" + "".join(f"{key},2024-01-01\n" for key in keys)
    result = idmint(*BACKFILL, input=text, status=1)
    assert f"line {len(keys)}: key {before}: an earlier row" in result.stderr
    assert result.stdout.count("\n") == len(keys)


def test_columns_by_number_need_no_header():
    rows = lines("backfill", "--time-column", 1, "--key-column", 2, input="1970-01-01\t1\n")
    assert rows == ["key,id", "1,000000000000Z00100000000"]


def test_a_missing_column_writes_nothing():
    result = idmint(*BACKFILL, input="id,made\n1,2024-01-01\n", status=1)
    assert "created_at" in result.stderr
    assert result.stdout == ""
    assert "--key-column is required" in idmint(*BACKFILL[:3], status=2).stderr


@pytest.mark.parametrize(
    ("unit", "count", "fraction"),
    [
        ("s", 1337613848, "000000"),
        ("s", "1337613848.8212789999", "821278"),
        ("ms", 1337613848821, "821000"),
        ("ms", "1337613848821.25", "821250"),
        ("ns", 1337613848821278999, "821278"),
    ],
)
def test_unix_times(unit, count, fraction):
    rows = lines(*BACKFILL, "--unix", unit, input=f"id,created_at\n1,{count}\n")
    assert times_of(ids_of(rows)) == [f"2012-05-21T15:24:08.{fraction}Z"]


@pytest.mark.parametrize("name", ["America/New_York", "Australia/Lord_Howe", "Pacific/Apia"])
def test_a_year_of_local_times_agrees_with_python(name):
    zone = ZoneInfo(name)
    times = [datetime(2011, 1, 1, tzinfo=zone) + timedelta(minutes=45 * i) for i in range(11700)]
    text = "id,created_at\n" + "".join(f"1,{time:%F %T}\n" for time in times)
    clear = [time for time in times if time.utcoffset() == time.replace(fold=1).utcoffset()]
    result = idmint(*BACKFILL, "--zone", name, input=text, status=1)
    assert times_of(ids_of(result.stdout.splitlines())) == [
        f"{time.astimezone(UTC):%FT%T.%fZ}" for time in clear
    ]


def test_backfill_reports_a_full_disk():
    with open("/dev/full", "w") as full:
        result = idmint(*BACKFILL, input="id,created_at\n1,2024-01-01\n", stdout=full, status=1)
    assert "No space left" in result.stderr
