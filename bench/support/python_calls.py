"""The part of python.py that runs in a Python with the peers: SIZE."""

import secrets
import sys
import time
import timeit
import uuid
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

import idmint
import uuid_utils
from measure import Comparison, compare, nanoseconds_each, report
from sqids import Sqids

# Long enough for the ceiling on the disk to run out, which a default ID must not wait for.
PAUSE_SECONDS = 4
ROUNDS = 31


def in_loops(ours: str, theirs: str, names: dict[str, object], count: int) -> Comparison:
    def timing(statement: str, times: int) -> Callable[[], float]:
        timer = timeit.Timer(statement, globals=names)
        return lambda: timer.timeit(times) * 1e9 / times

    return compare(timing(ours, count), timing(theirs, count), ROUNDS)


def after_pause(work: Callable[[], object], seconds: float) -> float:
    time.sleep(seconds)
    return nanoseconds_each(work, 1)


def main() -> None:
    size = float(sys.argv[1])
    print(f"\nPython {sys.version.split()[0]}, through the installed package")
    for name in ("uuid-utils", "sqids"):
        print(f"  peer: {name} {version(name)}")
    store = idmint.Store("pools.db")
    store.create_pool("numbers", 0, 10**9 - 1)
    hider, sqids = idmint.Hider("cus_********,lower", idmint.new_key()), Sqids()
    names = {
        "idmint": idmint,
        "secrets": secrets,
        "uuid": uuid,
        "uuid_utils": uuid_utils,
        "coarse": idmint.Generator(coarse_clock=True),
        "pool": idmint.Pool(store, "numbers"),
        "id": idmint.new(),
        "text": str(uuid.uuid4()),
        "hider": hider,
        "sqids": sqids,
        "hidden": hider.hide(123456),
        "encoded": sqids.encode([123456]),
    }
    for ours, theirs, count, target in (
        ("idmint.new()", "str(uuid.uuid4())", 20_000, 25),
        ("idmint.new()", "str(uuid.uuid7())", 20_000, None),
        ("idmint.new()", "str(uuid_utils.uuid7())", 100_000, 1),
        ("idmint.new()", "uuid_utils.uuid7()", 100_000, None),
        ("coarse.new()", "str(uuid_utils.uuid7())", 100_000, None),
        ("idmint.parse(id)", "uuid.UUID(text)", 20_000, 3),
        ("idmint.parse(id)", "uuid_utils.UUID(text)", 100_000, None),
        ("pool.draw()", "secrets.randbelow(10**9)", 100_000, 5),
        ("hider.hide(123456)", "sqids.encode([123456])", 2000, 5),
        ("hider.reveal(hidden)", "sqids.decode(encoded)", 2000, None),
    ):
        found = in_loops(ours, theirs, names, max(1, int(count * size)))
        report(ours, theirs, found, target, as_speed=True)
    store.close()

    pause = PAUSE_SECONDS * min(size, 1)
    found = compare(
        partial(after_pause, idmint.new, pause),
        partial(after_pause, lambda: str(uuid.uuid4()), pause),
        5,
    )
    report(f"idmint.new() after {pause:g} s", "a cold uuid4", found, 1.5)


if __name__ == "__main__":
    main()
