"""Pools' upkeep, dumps and exports, and host claims."""

import asyncio
import copy
import gc
import io
import logging
import os
import pickle
import shutil
import sqlite3
import sys
import weakref
from datetime import UTC, datetime, timedelta

import idmint
import pytest
from idmint._databases import load_extension


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda s, p: s.create_pool("q", 1, 2**64 + 5), idmint.OutOfRangeError, "64-bit"),
        (lambda s, p: s.create_pool("q\0r", 1, 5), idmint.InvalidError, "NUL"),
        (lambda s, p: s.create_pool("q", "1", 5), TypeError, "str"),
        (lambda s, p: s.create_pool(7, 1, 5), TypeError, "int"),
        (lambda s, p: p.configure(warn_below=None), TypeError, "None"),
        (lambda s, p: p.exclude([1, 2**63]), idmint.OutOfRangeError, "64-bit"),
        (lambda s, p: p.release(["1"]), TypeError, "str"),
        (lambda s, p: p.locate("1"), TypeError, "str"),
        (lambda s, p: idmint.Store(time_limit=timedelta(-1)), idmint.OutOfRangeError, "limit"),
    ],
)
def test_mistakes_are_refused_and_change_nothing(store, pool, call, error, cause):
    before = pool.status()
    with pytest.raises(error, match=cause):
        call(store, pool)
    assert (store.pool_names(), pool.status()) == (["p"], before)


def test_a_list_is_any_iterable(pool):
    report = pool.exclude(iter([1, 2, 2, -9]))
    assert report == idmint.ExcludeReport(2, 0, 1, 0, 1, 0)
    pool.release({pool.draw()})
    assert copy.copy(pool).status().released == 1


def test_an_exception_in_on_low_is_only_reported(monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", lambda event: reported.append(event.exc_type))
    with idmint.Store() as store:
        store.create_pool("p", 7, 7, warn_below=9)
        assert idmint.Pool(store, "p", on_low=lambda left: 1 / left).draw() == 7
    assert reported == [ZeroDivisionError]


def test_an_export_may_find_the_pool_low(store):
    store.create_pool("small", 1, 10, warn_below=5)
    left = []
    idmint.Pool(store, "small", on_low=left.append).export(io.BytesIO(), 7)
    assert left == [3]


def test_a_pool_follows_its_permutation(store):
    key = idmint.new_key()
    store.create_pool("keyed", -(2**63), -(2**63) + 999, key=key.hex())
    order = idmint.Permutation(key, -(2**63), -(2**63) + 999)
    values = idmint.Pool(store, "keyed").draw_many(1000)
    assert values == order.values(range(1000))
    assert order.indices(values) == list(range(1000)) and order.index(values[5]) == 5


def test_creating_a_pool_only_if_it_is_missing(store, pool):
    pool.draw_many(5)
    store.create_pool("p", 1, 1_000_000, if_not_exists=True)
    assert pool.status().used >= 5
    with pytest.raises(idmint.ExistsError):
        store.create_pool("p", 1, 2, if_not_exists=True)
    for _ in range(2):
        store.create_code_pool("codes", "###", if_not_exists=True)


def test_the_wheel_has_the_sqlite_extension():
    database = sqlite3.connect(":memory:")
    load_extension(database)
    database.execute("SELECT idmint_pool_create('p', 1, 3)").fetchall()
    drawn = database.execute("SELECT idmint_draw('p') FROM (VALUES (1), (2), (3))").fetchall()
    database.close()
    assert sorted(drawn) == [(1,), (2,), (3,)]


def test_settings_change_one_at_a_time(pool):
    pool.configure(grow_to=3_000_000)
    pool.configure(warn_below=5)
    pool.extend(-1, min=-9)
    assert pool.status() == idmint.PoolStatus(
        *(1_000_009, 0, 0, 1_000_009, 0, "p", 0, 0, 2_000_000, 5, 3_000_000, False, False),
        [(1, 1_000_000), (-9, -1)],
    )
    pool.configure(grow_to=None)
    assert (pool.status().warn_below, pool.status().grow_to) == (5, None)
    pool.configure(grow_to=2_000_000)
    pool.configure(warn_below=0)
    pool.configure()
    assert (pool.status().warn_below, pool.status().grow_to) == (0, 2_000_000)


@pytest.mark.parametrize(("settings", "calls"), [({}, [9]), ({"warn_below": 0}, [])])
def test_a_pool_is_low_at_a_tenth_unless_told_otherwise(store, settings, calls):
    store.create_pool("numbers", 1, 100, **settings)
    store.create_code_pool("codes", "##", **settings)
    for name in ("numbers", "codes"):
        left = []
        pool = idmint.Pool(store, name, largest_block=1, on_low=left.append)
        pool.draw_many(90), pool.draw(), pool.draw()
        assert (left, pool.status().low) == (calls, bool(calls))


def test_locate_and_give_back(store, pool):
    values = [pool.draw() for _ in range(20)]
    pool.give_back()
    assert idmint.Pool(store, "p").status().used == 20
    assert pool.locate(values[3]) == idmint.ValueLocation("used", True, 3, (1, 1_000_000))
    assert pool.locate(0) == idmint.ValueLocation("outside", False, None, None)
    pool.release(values[:1])
    assert pool.locate(values[0]).state == "released" and pool.draw() not in values


def moved(store, name):
    """The pool p in a copy of the store's file."""
    store.close()
    return idmint.Pool(idmint.Store(shutil.copy("pools.db", name)), "p")


def test_each_setback_is_logged_once(store, caplog):
    def draw_too_many(pool):
        with pytest.raises(idmint.ExhaustedError):
            pool.draw_many(1_000_001)

    calls = [
        idmint.Pool.draw,
        lambda pool: asyncio.run(pool.draw_async()),
        lambda pool: pool.export(io.BytesIO(), 1),
        draw_too_many,
    ]
    for count, call in enumerate(calls, 1):
        with moved(store, f"{count}.db") as pool:
            call(pool)
            pool.draw_many(100)
        assert [each[:2] for each in caplog.record_tuples] == [("idmint", logging.WARNING)] * count
        assert "pool 'p' was set back" in caplog.messages[-1]


def test_a_logger_that_fails_loses_no_value(store, monkeypatch):
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", lambda event: reported.append(event.exc_type))
    monkeypatch.setattr(logging.getLogger("idmint"), "filters", [lambda record: 1 / 0])
    with moved(store, "copy.db") as pool:
        assert pool.locate(pool.draw()).state == "used" and reported == [ZeroDivisionError]
        assert pool.status().setback_cause == "moved"


def test_a_declared_setback(pool):
    pool.declare_setback()
    status = pool.status()
    assert (status.setbacks, status.setback_cause, status.used) == (1, "declared", 0)
    assert abs(datetime.now(UTC) - status.setback_time) < timedelta(hours=1)


class Trickle(io.BytesIO):
    def write(self, data):
        return super().write(data[:7])


def test_a_pool_moves_through_a_dump(store, pool):
    drawn, dump = pool.draw_many(10), Trickle()
    with pytest.raises(TypeError):
        store.dump_pool("p", io.StringIO(), retire=True)
    assert not pool.status().retired
    store.dump_pool("p", dump, retire=True)
    assert pool.status().retired
    with idmint.Store("другое 別.db") as other:
        with pytest.raises(TypeError, match="binary"):
            other.restore_pool(io.StringIO(dump.getvalue().decode()))
        with pytest.raises(idmint.DamagedError):
            other.restore_pool(io.BytesIO(dump.getvalue()[:-9]))
        assert other.restore_pool(io.BytesIO(dump.getvalue())) == idmint.RestoreReport("p", True)
        assert idmint.Pool(other, "p").locate(drawn[9]).position == 9
        assert other.upgrade() == idmint.UpgradeReport(False, False)


@pytest.mark.left_out(os.name != "posix", reason="files have no such mode here")
def test_a_dump_or_an_export_makes_its_file_private(store, pool):
    for write in (lambda file: store.dump_pool("p", file), lambda file: pool.export(file, 5)):
        with open("secret", "wb") as file:
            os.chmod("secret", 0o644)
            write(file)
        assert os.stat("secret").st_mode & 0o777 == 0o600 and os.stat("secret").st_size


def test_an_export_draws_only_for_a_file_that_can_take_it(pool):
    with pytest.raises(TypeError):
        pool.export(io.StringIO(), 5)
    with pytest.raises(idmint.InvalidError, match="csv"):
        pool.export(io.BytesIO(), 5, format="excel")
    assert pool.status().used == 0
    pool.export(file := io.BytesIO(), 2, first_row=8)
    assert [row.split(b",")[0] for row in file.getvalue().split()] == [b"RowID", b"8", b"9"]
    pool.export(file := io.BytesIO(), 2, format="mysql", table="t")
    assert b"`t`" in file.getvalue()
    pool.export(file := io.BytesIO(), 0, format="mysql", default_for="a.b", take_over=True)
    assert b"NEW.`b`" in file.getvalue() and b"IF 1 = 0" in file.getvalue()
    with pytest.raises(idmint.InvalidError, match="only a script"):
        pool.export(io.BytesIO(), 0, format="spreadsheet", top_up=True)


def test_a_file_may_fail_or_close_the_store_midway(store, pool):
    class Full:
        def write(self, data):
            if data:
                store.close()
                raise OSError("the disk is full")

    with pytest.raises(OSError, match="full"):
        pool.export(Full(), 500_000)
    with pytest.raises(idmint.InvalidError, match="closed"):
        pool.draw()
    with idmint.Store() as again:
        assert idmint.Pool(again, "p").status().used < 10_000


def test_a_cycle_through_on_low_is_collected(store):
    class Owner:
        def __init__(self):
            self.pool = idmint.Pool(idmint.Store(), "p", on_low=self.warn)

        def warn(self, left):
            raise AssertionError(left)

    owner = Owner()
    assert len({owner.pool.draw() for _ in range(20)}) == 20
    gone = weakref.ref(owner)
    del owner
    gc.collect()
    assert gone() is None and idmint.Pool(store, "p").status().used == 20


def test_a_pool_cannot_be_pickled(pool):
    with pytest.raises(TypeError, match="each process"):
        pickle.dumps(pool)


def test_claims(store):
    first = store.claim_host(state_directory="a")
    second = store.claim_host(state_directory="b", duration=timedelta(days=30))
    assert first.host_code != second.host_code and first.until is None
    state = idmint.Generator(state_directory="b").state()
    assert (state.host_code, state.claimed_until) == (second.host_code, second.until)
    claims = store.host_claims(state_directory="a")
    assert len(claims) == 2 and [claim for claim in claims if claim.own] == [first]
    assert store.revoke_host(second.host_code).until < second.until
    store.release_host(state_directory="a")
    assert not idmint.Generator(state_directory="a").state().claimed
    with pytest.raises(idmint.InvalidError, match="above zero"):
        store.claim_host(duration=timedelta(0))
