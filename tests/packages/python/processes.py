"""Forks, and the children of multiprocessing."""

import io
import multiprocessing
import os
import subprocess
import sys
import threading
from pathlib import Path

import idmint
import pytest

needs_fork = pytest.mark.left_out(not hasattr(os, "fork"), reason="there is no fork here")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.mark.parametrize(
    ("method", "way", "opener", "count"),
    [
        ("fork", "in_processes", "parent", 100),
        ("fork", "in_processes", "child", 5),
        ("fork", "in_late_threads", "parent", 5),
        ("fork", "in_executor", "parent", 100),
        ("fork", "in_worker_pool", "parent", 10),
        ("forkserver", "in_processes", "child", 5),
        ("forkserver", "in_executor", "child", 100),
        ("spawn", "in_processes", "child", 3),
        ("spawn", "in_late_threads", "child", 2),
        ("spawn", "in_executor", "child", 100),
    ],
)
@pytest.mark.left_out(lambda case: case["method"] not in multiprocessing.get_all_start_methods())
def test_children_that_end_cleanly_lose_no_value(store, method, way, opener, count):
    program = [sys.executable, Path(__file__).with_name("children.py")]
    result = subprocess.run([*program, method, way, opener, str(count)], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
    assert len(set(result.stdout.split())) == 20 * count
    assert idmint.Pool(store, "p").status().used == 20 * count


@needs_fork
def test_a_child_repeats_nothing_of_its_parents(pool):
    def keys():
        return [key for _ in range(2000) for key in (idmint.new(), pool.draw())]

    context = multiprocessing.get_context("fork")
    found, queue = keys(), context.Queue()
    children = [context.Process(target=lambda: queue.put(keys())) for _ in range(3)]
    for child in children:
        child.start()
    found += keys()
    for _ in children:
        found += queue.get(timeout=60)
    for child in children:
        child.join()
    assert len(set(found)) == 20000


@needs_fork
def test_a_child_closes_without_waiting_for_its_parents_threads(store, pool):
    entered, forked = threading.Event(), threading.Event()

    class Lingering(io.BytesIO):
        def write(self, data):
            if data:
                entered.set()
                forked.wait()

    drawing = threading.Thread(target=pool.export, args=[Lingering(), 1])
    drawing.start()
    assert entered.wait(60)
    child = multiprocessing.get_context("fork").Process(target=store.close, daemon=True)
    child.start()
    child.join(60)
    forked.set()
    drawing.join()
    assert child.exitcode == 0
