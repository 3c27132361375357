"""IDs: the package's functions, copies, times and state."""

import copy
import dataclasses
import inspect
import os
import pickle
import random
import re
import sys
import uuid
from datetime import UTC, date, datetime, timedelta, timezone

import idmint
import pytest

KNOWN = "D657BHF6ZI6EZ3A2"
LONG = KNOWN + "K9QXM4TB"
MADE = datetime(2012, 5, 21, 15, 24, 8, 821278, UTC)
LAST = datetime.max.replace(tzinfo=timezone(timedelta(hours=-5)))


def test_a_clock_and_a_store_for_tests():
    idmint.set_clock(MADE)
    try:
        ids = [idmint.new(), idmint.new_many(1, "16")[0], idmint.new("24,prefix=a_")[2:]]
        assert [id[:10] for id in ids] == [KNOWN[:10]] * 3
        assert idmint.parse(idmint.Generator().new()).time > MADE
        (store := idmint.Store(":memory:")).create_code_pool("c", "{yyyy}{mm}{dd}-#")
        assert idmint.Pool(store, "c").draw_code()[:8] == "20120521"
    finally:
        idmint.set_clock(None)
    assert idmint.Pool(store, "c").draw_code() > "2020"
    assert (
        idmint.parse(idmint.new("24,prefix=b_")[2:]).time > MADE < idmint.parse(idmint.new()).time
    )
    for _ in range(2):
        with idmint.Store(":memory:") as store:
            store.create_pool("p", 7, 7)
            assert idmint.Pool(store, "p").draw() == 7


def test_parse_format_and_bounds():
    layout = idmint.Layout()
    fields = layout.parse(id=KNOWN)
    assert fields == idmint.Fields(MADE, int("6E", 36), int("3A2", 36), 0)
    assert fields.time.tzinfo is UTC and {dataclasses.replace(fields)} == {fields}
    with pytest.raises(dataclasses.FrozenInstanceError):
        fields.era = 1
    assert layout.format(KNOWN.lower()) == "D657-BHF6-ZI6E-Z3A2"
    elsewhere = MADE.astimezone(timezone(timedelta(hours=9, seconds=59)))
    low, high = layout.bounds(elsewhere, "2012-05-21 15:24:08.821279")
    assert (low[:10], high[:10]) == ("D657BHF6ZI", "D657BHF6ZJ")
    assert layout.candidates(KNOWN, latest=elsewhere) == layout.candidates(KNOWN, latest=MADE)


def test_ids_ascend_and_carry_their_options(tmp_path):
    with idmint.Generator("20", host_code="ABCD", state_directory=tmp_path / "own") as generator:
        ids = [generator.new(), *generator.new_many(100), *generator.new_many(0), generator.new()]
    assert ids == sorted(set(ids))
    assert {(len(id), id[11:15]) for id in ids} == {(20, "ABCD")}
    assert any((tmp_path / "own").iterdir())


def test_new_serves_as_a_default():
    assert pickle.loads(pickle.dumps(idmint.new)) is idmint.new
    assert (idmint.new.__module__, idmint.new.__qualname__) == ("idmint", "new")
    assert str(inspect.signature(idmint.new)) == "(layout='24')"
    ids = [idmint.new(), idmint.new("24"), *idmint.new_many(3), idmint.new(layout="16")]
    assert ids == sorted(set(ids)) and list(map(len, ids)) == [24] * 5 + [16]
    assert abs(idmint.parse(ids[0]).time - datetime.now(UTC)) < timedelta(minutes=5)
    assert idmint.parse(id=idmint.new("20"), layout="20").era == 0


def test_a_star_import_hides_no_builtin():
    names = {}
    exec("from idmint import *", names)
    assert "Generator" in names and "format" not in names


def test_the_shared_generator_takes_options():
    idmint.set_generator("16,check", host_code="K7")
    assert idmint.new("16,check")[10:12] == "K7"


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: idmint.new("17"), idmint.InvalidError, "17"),
        (lambda: idmint.parse(KNOWN + "\0"), idmint.BadIdError, "17"),
        (lambda: idmint.parse("\ud800" + KNOWN[1:]), idmint.BadIdError, "U.D800"),
        (lambda: idmint.to_words("\ud800" + KNOWN[1:]), idmint.BadIdError, "U.D800"),
        (lambda: idmint.format(KNOWN, delimiter="\0"), idmint.InvalidError, "NUL"),
        (lambda: idmint.Layout().parse(), TypeError, "missing"),
        (lambda: idmint.Layout().parse(KNOWN, id=KNOWN), TypeError, "repeated"),
        (lambda: idmint.Layout().parse(KNOWN, "16"), TypeError, "takes 1"),
        (lambda: idmint.parse("ZZZZZZ", "time=6,unit=day"), idmint.OutOfRangeError, "years"),
        (lambda: idmint.new_many(-1), idmint.OutOfRangeError, "-1"),
        (lambda: idmint.new_many(1.0), TypeError, "float"),
        (lambda: idmint.new_many(2**55), MemoryError, None),
        (lambda: idmint.bounds(datetime(2020, 1, 1), MADE), ValueError, "no time zone"),
        (lambda: idmint.bounds(MADE, LAST), idmint.OutOfRangeError, "last era"),
        (lambda: idmint.new(16), TypeError, "int"),
        (lambda: idmint.new([]), TypeError, "list"),
        (lambda: idmint.new(format="16"), TypeError, "format"),
        (lambda: idmint.parse(KNOWN.encode()), TypeError, "bytes"),
        (lambda: idmint.parse(KNOWN, "20"), idmint.BadIdError, "20"),
        (lambda: idmint.bounds(2020, 2021), TypeError, "date"),
        (lambda: idmint.backfill("2020-01-01", 2**63), idmint.OutOfRangeError, "key"),
        (lambda: idmint.candidates(KNOWN, most=1001), idmint.InvalidError, "1000"),
        (lambda: idmint.Generator(largest_lead=60), TypeError, "timedelta"),
        (lambda: idmint.bounds("2100-01-01", "2101-01-01"), idmint.OutOfRangeError, "era"),
        (lambda: idmint.bounds("2020-01-01", "2100-01-01"), idmint.OutOfRangeError, "split"),
        (lambda: idmint.backfill(datetime(2020, 1, 1), 1), idmint.InvalidError, "no time zone"),
        (lambda: idmint.new_at(datetime(2020, 1, 1)), idmint.InvalidError, "no time zone"),
        (lambda: idmint.Permutation(b"short", 1, 9), idmint.InvalidError, "16 bytes"),
        (lambda: idmint.Permutation(None, 1, 9), TypeError, "key"),
        (lambda: idmint.Permutation(bytes(16), 1, 9).value(9), idmint.OutOfRangeError, "9"),
        (lambda: idmint.Pool(idmint.Layout(), "p"), TypeError, "Layout"),
        (lambda: idmint.Pool("pools.db", "p"), TypeError, "str"),
        (lambda: idmint.Generator.__new__(idmint.Generator).new(), idmint.InvalidError, "closed"),
    ],
)
def test_mistakes_are_refused_with_their_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


@pytest.mark.parametrize("id", [KNOWN, LONG])
def test_other_forms_keep_the_length(id):
    assert idmint.format(id.lower(), delimiter=" ") == " ".join(re.findall("....", id))
    assert idmint.to_words(id).startswith("Delta six five seven - Bravo")
    assert len(idmint.to_words(id).replace(" - ", " ").split()) == len(id)
    as_uuid = idmint.to_uuid(id)
    assert isinstance(as_uuid, uuid.UUID) and as_uuid.version == 8
    assert idmint.from_uuid(as_uuid) == idmint.from_uuid(as_uuid.hex) == id
    assert id in idmint.candidates("B" + id[1:])
    assert len(idmint.candidates(id, most=3)) == 3


@pytest.mark.parametrize("id", [KNOWN, LONG, KNOWN + "00000000"])
def test_the_fields_hold_all_of_an_id(id):
    fields = idmint.Layout().parse(id)
    assert idmint.backfill(fields.time, fields.host * 36**3 + fields.random, "16") == KNOWN
    assert fields.tail == (int(id[16:], 36) if id[16:] else None)
    assert fields == idmint.parse(id, str(len(id))) == pickle.loads(pickle.dumps(fields))


def test_ids_for_one_date_differ():
    assert len({idmint.new_at(date(2024, 2, 29)) for _ in range(2000)}) == 2000


def test_a_column_with_both_lengths_is_in_time_order():
    chance, start = random.Random(1), datetime(2024, 2, 29, tzinfo=UTC)
    times = [start + timedelta(microseconds=tick) for tick in range(200)]
    ids = [idmint.backfill(time, 0, chance.choice(["16", "24"])) for time in times[::2]]
    ids += [idmint.new_at(time, chance.choice(["16", "24"])) for time in times[1::2]]
    ids.sort()
    assert [idmint.parse(id).time for id in ids] == times
    assert sorted(ids, key=idmint.to_uuid) == ids
    for first in range(190):
        low, high = idmint.bounds(times[first], times[first + 10])
        assert [id for id in ids if low <= id < high] == ids[first : first + 10]
        low, high = idmint.to_uuid(low), idmint.to_uuid(high)
        assert [id for id in ids if low <= idmint.to_uuid(id) < high] == ids[first : first + 10]


def test_times_are_datetimes_dates_or_text():
    day = datetime(2024, 2, 29, tzinfo=UTC)
    low, high = idmint.bounds(date(2024, 2, 29), date(2024, 3, 1))
    assert (low, high) == idmint.bounds(day, "2024-03-01")
    series = idmint.Generator().new_many_at(day.date(), 50)
    assert series == sorted(set(series)) and len(series) == 50
    for id in (idmint.new_at(day), idmint.backfill(day, 5), *series):
        assert low <= id < high and idmint.parse(id).time == day
    assert idmint.parse(idmint.backfill(day, 5)).random == 5


def test_a_parsed_time_is_right_in_every_year():
    layout, chance = idmint.Layout("20,time=12,epoch=0001-01-01"), random.Random(1)
    first, last = (edge.replace(tzinfo=UTC) for edge in (datetime.min, datetime.max))
    times = [first, last, *(first + (last - first) * chance.random() for _ in range(2000))]
    for year in (1600, 1900, 2000, 2024):
        times += [datetime(year, 1, 1, tzinfo=UTC) + timedelta(day) for day in range(366)]
    assert [layout.parse(layout.backfill(time, 0)).time for time in times] == times


class Tagged(idmint.Generator):
    def __init__(self, tag, **options):
        super().__init__("20", **options)
        self.tag = tag


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.copy,
        copy.deepcopy,
        lambda original: pickle.loads(pickle.dumps(original)),
        lambda original: pickle.loads(pickle.dumps(original, 0)),
    ],
)
def test_a_copy_outlives_its_original_and_shares_its_mark(duplicate, tmp_path):
    os.mkdir("elsewhere")
    with Tagged("x", host_code="ABCD", state_directory="own", coarse_clock=True) as original:
        ids = original.new_many(1000)
        os.chdir("elsewhere")
        twin = duplicate(original)
    assert twin.new() > ids[-1] and (type(twin), twin.tag) == (Tagged, "x")
    assert twin.state().host_code == "ABCD"
    assert os.path.samefile(twin.state().directory, tmp_path / "own")
    with idmint.Layout("20") as layout, idmint.Permutation(bytes(16), 1, 99) as order:
        twins, expected = duplicate(layout), (layout.parse(ids[0]), order.value(7))
        other_order = duplicate(order)
    assert (twins.parse(ids[0]), other_order.value(7)) == expected and twins.length == 20


def test_state_lead_and_reset():
    slow = "time=8,unit=s,random=1"
    generator = idmint.Generator(slow, state_directory="состояние 状態")
    generator.new_many(10_000)
    state = generator.state()
    assert (state.scope, state.fallback_cause, state.claimed) == ("named", None, False)
    assert state.lead > timedelta(minutes=3)
    strict = idmint.Generator(slow, state_directory=state.directory, largest_lead=timedelta(0, 9))
    with pytest.raises(idmint.OutOfRangeError, match="ahead"):
        strict.new()
    assert idmint.reset_state(state_directory="состояние 状態") == 1
    assert len(strict.new()) == 9


@pytest.mark.left_out(sys.platform != "linux", reason="a path must be Unicode here")
def test_a_path_may_be_any_bytes():
    name = b'\xff "\\\n\xc3\xa9'
    assert os.fsencode(idmint.Generator(state_directory=name).state().directory).endswith(name)
    idmint.Store(name + b".db").create_pool("p", 1, 2)
    assert os.path.exists(name + b".db")
