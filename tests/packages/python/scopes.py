"""Scopes and dates. What pools do with them is in tests/behaviours."""

import asyncio
from datetime import UTC, date, datetime, timedelta, timezone
from uuid import UUID

import idmint
import pytest


def test_each_scope_has_the_whole_range(store):
    store.create_pool("s", 1, 10, scoped=True, warn_below=3)
    heard = []
    pool = idmint.Pool(store, "s", on_low=lambda left: heard.append((left, left.scope)))
    for scope in (7, UUID(int=1), "ü'\"; --"):
        values = [pool.draw(scope=scope), *pool.draw_many(4, scope=str(scope))]
        values.append(asyncio.run(pool.draw_async(scope=scope)))
        values += asyncio.run(pool.draw_many_async(4, scope=scope))
        assert sorted(values) == list(range(1, 11))
        assert heard.pop() == (0, str(scope)) and not heard
    with pytest.raises(idmint.ExhaustedError, match="'7'"):
        pool.draw(scope=7)
    pool.release([4], scope=7)
    assert pool.exclude([4, 5], scope="a").added == 2
    assert [pool.locate(4, scope=scope).state for scope in (7, "a")] == ["released", "excluded"]
    assert (pool.status(scope="a").remaining, pool.status(scope="a").scope) == (8, "a")
    pool.drop_scope(UUID(int=1))
    low = [idmint.ScopeStatus("7", None, 1, True), idmint.ScopeStatus("ü'\"; --", None, 0, True)]
    assert pool.scopes(low_only=True) == list(pool.status().low_scopes) == low
    assert (pool.status().scoped, pool.status().scopes, len(pool.scopes())) == (True, 3, 3)
    pool.drop_scope(7, forget=True)
    assert pool.status(scope=7).remaining == 10


def test_a_wrong_scope_draws_nothing(store, pool):
    store.create_pool("s", 1, 10, scoped=True)
    scoped = idmint.Pool(store, "s")
    for scope in (None, "", "a\0", "\ud800", "x" * 201):
        with pytest.raises(idmint.InvalidError):
            scoped.draw(scope=scope)
    for wrong in (scoped.draw, lambda: scoped.drop_scope(None), lambda: pool.draw(scope="a")):
        with pytest.raises(idmint.InvalidError, match="scope"):
            wrong()
    for scope in (True, 1.0, b"a"):
        with pytest.raises(TypeError):
            scoped.draw(scope=scope)
    assert (scoped.scopes(), pool.status().used, pool.status().scopes) == ([], 0, 0)


def test_a_code_prints_the_day_that_was_given(store):
    store.create_code_pool("d", "{yyyy}{mm}{dd}-#", warn_below=8)
    heard = []
    pool = idmint.Pool(store, "d", on_low=lambda left: heard.append((left, left.on_date)))
    day, late = date(2999, 12, 31), datetime(2999, 12, 31, 23, tzinfo=timezone(timedelta(hours=-9)))
    codes = [pool.draw_code(on_date=late), *pool.draw_codes(8, on_date="2999-12-31")]
    codes.append(asyncio.run(pool.draw_code_async(on_date=day)))
    assert sorted(codes) == [f"29991231-{digit}" for digit in range(10)]
    assert heard == [(1, day)] and pool.status(on_date=day).on_date == day
    before = datetime.now(UTC).date()
    assert before <= pool.format.read_date(pool.draw_code()) <= datetime.now(UTC).date()
    with pytest.raises(idmint.InvalidError):
        pool.draw_code(on_date="2026-02-30")


def test_a_format_writes_and_reads_a_date():
    format = idmint.CodeFormat("ORD-{yy}{mm}-###")
    assert format.write(7, date(2026, 3, 9)) == "ORD-2603-007"
    assert (format.read("ord 2603 007"), format.read_date("ord2603007")) == (7, date(2026, 3, 1))
    assert idmint.CodeFormat("###").read_date("007") is None
    with pytest.raises(idmint.InvalidError, match="date"):
        format.write(7)
    with pytest.raises(idmint.BadCodeError):
        format.read_date("ORD-2613-007")
