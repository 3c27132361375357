"""Threads and tasks."""

import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta

import idmint
import pytest

HOLD = """import sqlite3, sys
connection = sqlite3.connect("pools.db")
connection.execute("BEGIN IMMEDIATE")
print(flush=True)
sys.stdin.read()"""


@contextmanager
def store_held():
    """Another process keeps every draw waiting, until this one runs Python again."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD], **pipes) as holder:
        assert holder.stdout.readline()
        yield


def test_threads_repeat_nothing(pool):
    def keys(_):
        singles = [key for _ in range(5000) for key in (idmint.new(), pool.draw())]
        return singles + pool.draw_many(100) + idmint.new_many(100)

    with ThreadPoolExecutor(8) as threads:
        assert len({key for some in threads.map(keys, range(8)) for key in some}) == 81_600


def test_only_calls_that_may_wait_let_other_threads_run(pool):
    """With no switching by time, the other thread runs only when a call lets go of the lock."""
    generator, turns, done = idmint.Generator(), [0], threading.Event()

    def count_turns():
        while not done.wait(0.0001):
            turns[0] += 1

    def calls_that_let_go(work):
        count = 0
        for _ in range(20_000):
            before = turns[0]
            work()
            count += turns[0] != before
        return count

    usual = sys.getswitchinterval()
    sys.setswitchinterval(100)
    other = threading.Thread(target=count_turns)
    other.start()
    try:
        assert calls_that_let_go(generator.new) < 10
        assert 0 < calls_that_let_go(pool.draw) < 60
    finally:
        done.set()
        other.join()
        sys.setswitchinterval(usual)


def test_closing_while_threads_draw_loses_nothing(store):
    pool, started = idmint.Pool(store, "p", largest_block=50), threading.Barrier(5)

    def draw_until_closed():
        values = [pool.draw()]
        started.wait()
        with suppress(idmint.InvalidError):
            while True:
                values.append(pool.draw())
        return values

    with ThreadPoolExecutor(4) as threads:
        futures = [threads.submit(draw_until_closed) for _ in range(4)]
        started.wait()
        store.close()
    values = [value for future in futures for value in future.result()]
    with idmint.Store() as again:
        assert idmint.Pool(again, "p").status().used == len(values) == len(set(values))


def test_the_loop_runs_while_draws_wait(pool):
    async def main():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2))
        with store_held():
            draws = [asyncio.create_task(pool.draw_async()) for _ in range(500)]
            many = asyncio.create_task(pool.draw_many_async(500))
            await asyncio.sleep(0.1)
            assert await asyncio.to_thread(str, "a thread is free") == "a thread is free"
            assert not any(draw.done() for draw in (*draws, many))
        return await asyncio.gather(*draws) + await many

    assert len({*asyncio.run(main()), asyncio.run(pool.draw_async())}) == 1001


def test_a_cancelled_await_leaves_a_gap_and_no_repeat(store):
    store.create_pool("small", 1, 300)
    pool = idmint.Pool(store, "small", largest_block=4)

    async def main():
        with store_held():
            draws = [asyncio.create_task(pool.draw_async()) for _ in range(100)]
            await asyncio.sleep(0.1)
            for draw in draws[::2]:
                draw.cancel()
        return await asyncio.gather(*draws[1::2])

    values = asyncio.run(main())
    values += pool.draw_many(pool.status().remaining)
    assert len(values) == len(set(values)) == 299


@pytest.mark.parametrize(("name", "scope"), [("p", None), ("s", "a")])
def test_tasks_that_wait_through_an_outage_fail_with_the_first(store, name, scope):
    """If each had a time limit of its own, the last would draw once the store is free again."""
    store.create_pool("s", 1, 100, scoped=True)
    pool = idmint.Pool(idmint.Store(time_limit=timedelta(seconds=0.3)), name)

    async def main():
        with store_held():
            draws = [asyncio.create_task(pool.draw_async(scope=scope)) for _ in range(20)]
            await asyncio.wait(draws[:1])
        return await asyncio.gather(*draws, return_exceptions=True)

    assert {type(result) for result in asyncio.run(main())} == {idmint.UnavailableError}
    assert idmint.Pool(store, name).status(scope=scope).used == 0


def test_an_outage_is_shared_between_pools(store):
    """If each pool had a time limit of its own, some would draw once the store is free again."""
    hasty = idmint.Store(time_limit=timedelta(seconds=0.3))
    pools = [idmint.Pool(hasty, "p") for _ in range(12)]

    async def main():
        with store_held():
            draws = [asyncio.create_task(pool.draw_async()) for pool in pools]
            await asyncio.wait(draws, return_when=asyncio.FIRST_COMPLETED)
        return await asyncio.gather(*draws, return_exceptions=True)

    assert {type(result) for result in asyncio.run(main())} == {idmint.UnavailableError}


def test_an_exit_in_an_outage_asks_the_store_no_more(store):
    """If each pool asked again as it is freed, the program would hang until the store is free."""
    program = """import datetime, idmint, sys
store = idmint.Store(time_limit=datetime.timedelta(seconds=1))
pools = [idmint.Pool(store, "p") for _ in range(40)]
for pool in pools * 4:
    pool.draw()
print(flush=True)
sys.stdin.read()"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as child:
        assert child.stdout.readline()
        with store_held():
            child.stdin.close()
            assert child.wait(timeout=30) == 0
