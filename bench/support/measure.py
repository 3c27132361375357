"""Timing one piece of work against another, in the same run. Rows print as in measure.c."""

import argparse
import atexit
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple


class Comparison(NamedTuple):
    ours: float  # nanoseconds for one piece of work
    theirs: float
    ratio: float  # ours over theirs


def options(description: str | None, **switches: str) -> argparse.Namespace:
    """Reads --size and the switches, and points $IDMINT_STATE at a temporary directory."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--size", type=float, default=1, metavar="FACTOR", help="scales the work")
    for name, meaning in switches.items():
        parser.add_argument(f"--{name}", action="store_true", help=meaning)
    given = parser.parse_args()
    if not given.size > 0:
        parser.error("--size must be above 0")
    state = os.environ["IDMINT_STATE"] = tempfile.mkdtemp(prefix="idmint-bench-")
    atexit.register(shutil.rmtree, state, ignore_errors=True)
    return given


def size_factor(description: str | None) -> float:
    return float(options(description).size)


def nanoseconds_each(run: Callable[[], object], count: int) -> float:
    """Times a call that does some work `count` times."""
    start = time.perf_counter_ns()
    run()
    return (time.perf_counter_ns() - start) / count


def compare(ours: Callable[[], float], theirs: Callable[[], float], rounds: int) -> Comparison:
    """Takes the two timings in turns, so that both meet the same noise, and gives the medians."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    return Comparison(
        median(our for our, _ in pairs),
        median(their for _, their in pairs),
        median(our / their for our, their in pairs),
    )


def time_text(nanoseconds: float) -> str:
    unit, scale = next(
        (unit, scale)
        for unit, scale in (("s", 1e9), ("ms", 1e6), ("us", 1e3), ("ns", 1))
        if nanoseconds >= scale or unit == "ns"
    )
    return f"{nanoseconds / scale:6.2f} {unit:<2}"


def report(
    ours: str,
    theirs: str,
    found: Comparison,
    target: float | None = None,
    *,
    as_speed: bool = False,
    show: Callable[[float], str] = time_text,
) -> None:
    """Prints a row. The target is the highest ratio, or with `as_speed` the least speed-up."""
    figure = 1 / found.ratio if as_speed else found.ratio
    times = "times as fast as" if as_speed else "times"
    row = f"  {ours:<44} {show(found.ours)} {figure:7.3f} {times} {theirs} ({show(found.theirs)})"
    if target is not None:
        met = figure >= target if as_speed else figure <= target
        row += f"; target {target:g} {'met' if met else 'MISSED'}"
    print(row, flush=True)
