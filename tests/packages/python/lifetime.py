"""Closing, collection and exit."""

import _thread
import gc
import io
import signal
import subprocess
import sys
import threading
import time
import weakref

import idmint
import pytest


def test_closing_waits_for_another_thread(store, pool):
    entered, events = threading.Event(), []

    class Lingering(io.BytesIO):
        def write(self, data):
            if data and not entered.is_set():
                entered.set()
                time.sleep(0.1)
                events.append("left")

    threading.Thread(target=pool.export, args=[Lingering(), 1]).start()
    assert entered.wait(60)
    store.close()
    assert events == ["left"]


def test_ctrl_c_ends_the_wait_and_the_other_thread_finishes_closing(store, pool):
    # A shell starts background jobs with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    entered, interrupted, events = threading.Event(), threading.Event(), []
    other = idmint.Pool(store, "p")
    drawn = [other.draw() for _ in range(20)]

    class Stuck(io.BytesIO):
        def write(self, data):
            if data and not entered.is_set():
                entered.set()
                with pytest.raises(idmint.InvalidError, match="closed"):
                    while True:
                        pool.status()
                _thread.interrupt_main()
                events.append(interrupted.wait(60))

    exporting = threading.Thread(target=pool.export, args=[Stuck(), 1])
    exporting.start()
    assert entered.wait(60)
    with pytest.raises(KeyboardInterrupt):
        store.close()
    interrupted.set()
    exporting.join()
    assert events == [True]
    assert idmint.Pool(idmint.Store(), "p").status().used == len(drawn) + 1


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


def test_subclasses_keep_their_own_names_and_methods():
    class Tagged(idmint.Generator):
        def __init__(self, tag):
            self._tag = self._options = self._open = tag
            super().__init__("20")

        def new(self):
            return self._tag + super().new()

    class Numbers(idmint.Pool):
        name = property(lambda self: "mine")

        def draw(self):
            return self._draw()

        def _draw(self):
            return -super().draw()

    with Tagged("x") as tagged, idmint.Store() as store:
        assert len(tagged.new()) == 21 and len(tagged.new_many(1)[0]) == 20
        assert weakref.ref(tagged)() is tagged
        store.create_pool("p", 7, 7)
        pool = Numbers(store, "p")
        assert pool.draw() == -7
    with pytest.raises(idmint.InvalidError, match="pool 'p' is closed"):
        pool.draw()
    with pytest.raises(idmint.InvalidError, match="this Tagged is closed"):
        tagged.new()
    assert tagged.layout.parse("0" * 15 + "Z0000").era == 0
    tagged.__init__("y")
    assert tagged.new()[0] == "y"


AT_EXIT = """
import idmint, threading
pool = idmint.Pool(idmint.Store(), "p")
busy = idmint.Pool(idmint.Store(), "q", largest_block=1)
started = threading.Barrier(4)
def repeat(work):
    started.wait()
    while True:
        work()
for work in (busy.draw, busy.status, idmint.Generator().new):
    threading.Thread(target=repeat, args=[work], daemon=True).start()
for _ in range(20):
    pool.draw()
started.wait()
busy.draw()
"""


def test_exit_gives_back_blocks_while_daemon_threads_work():
    with idmint.Store() as store:
        for name in "pq":
            store.create_pool(name, 1, 10**9)
        for _ in range(3):
            result = subprocess.run([sys.executable, "-c", AT_EXIT], capture_output=True)
            assert (result.returncode, result.stderr) == (0, b"")
        assert idmint.Pool(store, "p").status().used == 60


LATE = """
import atexit, io, sys, threading, weakref
atexit.register(lambda: [pool.draw() for _ in range(20)])
import idmint
# This stands for a TemporaryDirectory, and is older than the latest store.
idmint.Store().close()
weakref.finalize(sys, lambda: print(idmint.Pool(idmint.Store(), "p").status().used))
pool = idmint.Pool(idmint.Store(), "p")
for _ in range(20):
    pool.draw()
entered = threading.Event()
class Stuck(io.BytesIO):
    def write(self, data):
        if data:
            entered.set()
            threading.Event().wait()
other = idmint.Pool(idmint.Store(), "q")
threading.Thread(target=other.export, args=[Stuck(), 1], daemon=True).start()
entered.wait()
"""


def test_exit_comes_before_older_finalizers_and_lets_later_handlers_draw(store, pool):
    store.create_pool("q", 1, 10)
    result = subprocess.run([sys.executable, "-c", LATE], capture_output=True, timeout=300)
    assert (result.returncode, result.stderr, result.stdout.split()) == (0, b"", [b"20"])
    assert pool.status().used == 40
