"""Run by an interpreter that has the wheel installed."""

import gc
import threading
import time
from datetime import UTC, datetime, timedelta, timezone

import idmint
import pytest

KNOWN = "D657-BHF6-ZI6E-Z3A2"
MADE = datetime(2012, 5, 21, 15, 24, 8, 821278, UTC)


def test_parse_format_and_bounds():
    layout = idmint.Layout()
    assert layout.parse(KNOWN) == idmint.Fields(MADE, int("6E", 36), int("3A2", 36), 0)
    assert layout.format("d657bhf6zi6ez3a2") == KNOWN
    elsewhere = MADE.astimezone(timezone(timedelta(hours=9)))
    low, high = layout.bounds(elsewhere, "2012-05-21 15:24:08.821279")
    assert (low[:10], high[:10]) == ("D657BHF6ZI", "D657BHF6ZJ")


def test_ids_ascend_and_carry_their_options(tmp_path):
    with idmint.Generator("20", host_code="ABCD", state_directory=tmp_path / "own") as generator:
        ids = [generator.new(), *generator.new_many(100), *generator.new_many(0), generator.new()]
    assert ids == sorted(set(ids))
    assert {(len(id), id[11:15]) for id in ids} == {(20, "ABCD")}
    assert any((tmp_path / "own").iterdir())


def test_a_pool_from_start_to_end():
    warnings = []
    with idmint.Store() as store:
        store.create_pool("p", 1, 10, warn_below=3, grow_to=12)
        pool = idmint.Pool(store, "p", largest_block=1, on_low=warnings.append)
        assert pool.exclude([1, 2, 2, 99]) == idmint.ExcludeReport(2, 0, 1, 0, 1, 0)
        assert pool.status() == idmint.PoolStatus(10, 0, 2, 8, 0)
        assert sorted([*pool.draw_many(7), *(pool.draw() for _ in range(3))]) == [*range(3, 13)]
        assert warnings == [2]
        with pytest.raises(idmint.ExhaustedError, match="'p'"):
            pool.draw()
        pool.release([5])
        pool.extend(-7, min=-7)
        pool.extend(13)
        assert pool.draw_many(3) == [-7, 13, 5]
        assert store.pool_names() == ["p"]
        store.drop_pool("p")
        assert store.pool_names() == []


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: idmint.Layout("17"), idmint.InvalidError, "17"),
        (lambda: idmint.Layout().parse(KNOWN + "\0"), idmint.BadIdError, "20"),
        (lambda: idmint.Layout().bounds(datetime(2020, 1, 1), MADE), ValueError, "no time zone"),
        (lambda: idmint.Store().create_pool("p", 1, 2**64 + 5), idmint.OutOfRangeError, "64-bit"),
        (lambda: idmint.Store().create_pool("p\0q", 1, 5), idmint.InvalidError, "NUL"),
        (lambda: idmint.Pool(idmint.Store(), "none"), idmint.NotFoundError, "none"),
    ],
)
def test_errors_are_exceptions(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_closing_waits_for_another_thread():
    entered, events = threading.Event(), []

    def linger(_):
        entered.set()
        time.sleep(0.1)
        events.append("left")

    with idmint.Store() as store:
        store.create_pool("p", 1, 10, warn_below=100)
        threading.Thread(target=idmint.Pool(store, "p", on_low=linger).draw).start()
        assert entered.wait(60)
    assert events == ["left"]


@pytest.mark.parametrize("collected", [False, True])
def test_disposal_gives_back_the_block(collected):
    store = idmint.Store()
    store.create_pool("p", 1, 1_000_000)
    pool = idmint.Pool(store, "p")
    assert len({pool.draw() for _ in range(1000)}) == 1000
    if collected:
        del store, pool
        gc.collect()
    else:
        store.close()
        with pytest.raises(idmint.InvalidError, match="closed"):
            pool.draw()
    assert idmint.Pool(idmint.Store(), "p").status().remaining == 999_000
