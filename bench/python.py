"""The Python package, installed from its wheel, against the standard library."""

import os
import secrets
import sys
import time
import timeit
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from measure import Comparison, compare, nanoseconds_each, report, size_factor
from product import BUILD
from wheels import install_wheel

PAUSE_SECONDS = 5
ROUNDS = 31


def install(folder: Path) -> Any:
    install_wheel(folder)
    sys.path.insert(0, str(folder))
    return __import__("idmint")


def in_loops(ours: str, theirs: str, names: dict[str, object], count: int) -> Comparison:
    def timing(statement: str, times: int) -> Callable[[], float]:
        timer = timeit.Timer(statement, globals=names)
        return lambda: timer.timeit(times) * 1e9 / times

    return compare(timing(ours, 5 * count), timing(theirs, count), ROUNDS)


def after_pause(work: Callable[[], object], seconds: float) -> float:
    time.sleep(seconds)
    return nanoseconds_each(work, 1)


def measure(idmint: Any, folder: Path, size: float) -> None:
    store = idmint.Store(folder / "pools.db")
    store.create_pool("numbers", 0, 10**9 - 1)
    names = {
        "idmint": idmint,
        "secrets": secrets,
        "uuid": uuid,
        "generator": idmint.Generator(),
        "coarse": idmint.Generator(coarse_clock=True),
        "layout": idmint.Layout(),
        "pool": idmint.Pool(store, "numbers"),
        "id": idmint.new(),
        "text": str(uuid.uuid4()),
    }
    for label, ours, theirs, target in (
        ("an ID", "idmint.new()", "str(uuid.uuid4())", 25),
        ("an ID", "generator.new()", "str(uuid.uuid4())", 25),
        ("an ID on the coarse clock", "coarse.new()", "str(uuid.uuid4())", None),
        ("parsing", "idmint.parse(id)", "uuid.UUID(text)", 3),
        ("parsing", "layout.parse(id)", "uuid.UUID(text)", 3),
        ("a draw", "pool.draw()", "secrets.randbelow(10**9)", 5),
    ):
        found = in_loops(ours, theirs, names, max(1, int(20_000 * size)))
        report(f"{label}: {ours}", theirs, found, target, as_speed=True)
    store.close()

    pause = PAUSE_SECONDS * min(size, 1)
    found = compare(
        partial(after_pause, idmint.new, pause),
        partial(after_pause, lambda: str(uuid.uuid4()), pause),
        9,
    )
    report(f"an ID after {pause:g} s: idmint.new()", "a cold uuid4", found, 1.5)


def main() -> None:
    size = size_factor(__doc__)
    # In the build's folder, because /tmp may be in memory, where a sync costs nothing.
    with TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        os.environ["IDMINT_STATE"] = str(folder / "state")
        print(f"Python {sys.version.split()[0]}")
        measure(install(folder / "packages"), folder, size)


if __name__ == "__main__":
    main()
