"""Gives a PostgreSQL table every number of 1..1,000,000, one row a transaction, in each way."""

import csv
import time
from array import array
from bisect import bisect_left
from math import log
from statistics import fmean

from chart import Line, line_chart, short_time
from fill_methods import EXTENSION, KEY, METHODS, OTHER_RANDOM, PLAIN, POPPED, SCATTERED, Method
from measure import options
from postgres_extension import ExtensionServer, built_versions
from product import BUILD, idmint, lines
from table import megabytes, print_table, verdict

TURNS = 100
TARGETS = [(EXTENSION, SCATTERED, 1.25), (PLAIN, POPPED, 1.75)]
# With no syncs, a commit costs every method the same, and the disk hides none of the work.
SETTINGS = {"fsync": "off", "shared_buffers": "1GB", "autovacuum": "on", "autovacuum_naptime": "1s"}
FILL = """
CREATE PROCEDURE fill(first int, last int, scattered int[],
                      INOUT durations int[] DEFAULT '{{}}', INOUT retries int[] DEFAULT '{{}}')
LANGUAGE plpgsql AS $$
DECLARE
    started timestamptz; collisions int; drawn int;
BEGIN
    FOR n IN first..last LOOP
        collisions := 0;
        started := clock_timestamp();
        {add}
        COMMIT;
        durations[n - first + 1] := date_part('epoch', clock_timestamp() - started) * 1e6;
        retries[n - first + 1] := collisions;
    END LOOP;
END $$"""
STORAGE = """SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
             WHERE relkind IN ('r', 'S') AND oid >= 16384 AND relname <> 'customer'"""


class Fill:
    """One method, in a database of its own, and the log of its calls."""

    def __init__(self, server: ExtensionServer, method: Method, size: int) -> None:
        self.method = method
        self.microseconds, self.collisions = array("q"), array("q")
        self.session = server.new_session(extension=method.edition == "extension")
        if method.edition == "plain":
            server.psql(idmint("sql", "postgres").stdout, self.session.database)
        self.session.run(method.table)
        before = self.session.value(STORAGE) or 0
        started = time.perf_counter_ns()
        self.session.run(method.setup.format(size=size) or "SELECT")
        self.setup = time.perf_counter_ns() - started
        self.storage = (self.session.value(STORAGE) or 0) - before
        self.session.run(FILL.format(add=method.add.format(size=size)))

    def add(self, first: int, last: int, scattered: list[str]) -> None:
        keys = "{" + ",".join(scattered[first - 1 : last]) + "}"
        durations, retries = self.session.row("CALL fill(%s, %s, %s)", first, last, keys)
        self.microseconds.extend(durations)
        self.collisions.extend(retries)

    def mean(self, start: int, stop: int) -> float:
        return fmean(self.microseconds[start:stop]) * 1000


def report_phases(fills: dict[Method, Fill], size: int) -> None:
    part, tail = size // 100, max(1, size // 1000)
    middle = (size - part) // 2
    spans = [
        (0, part),
        (middle, middle + part),
        (size - part, size),
        (size - tail, size),
        (0, size),
    ]
    names = [f"first {part:,}", f"middle {part:,}", f"last {part:,}", f"last {tail:,}", "all"]
    print_table(
        ["mean of a call", *names, "set-up", "storage"],
        (
            [method.name, *(short_time(fill.mean(*span)) for span in spans)]
            + [short_time(fill.setup), megabytes(fill.storage)]
            for method, fill in fills.items()
        ),
    )
    ours = fills[EXTENSION]
    flatness = ours.mean(size - tail, size) / ours.mean(0, part)
    whole = {method: fill.mean(0, size) for method, fill in fills.items()}
    rival = min((method for method in OTHER_RANDOM if method in fills), key=whole.__getitem__)
    ratios = [(f"{EXTENSION.name}, {names[3]} against {names[0]}", flatness, 1.5)] + [
        (f"{one.name} against {other.name}", whole[one] / whole[other], target)
        for one, other, target in [(EXTENSION, rival, 1), *TARGETS]
    ]
    print_table(
        ["time", "ratio", "target"],
        (
            [name, f"{ratio:.2f}", f"{most} {verdict(ratio <= most)}"]
            for name, ratio, most in ratios
        ),
    )


def report_collisions(fills: list[Fill]) -> None:
    most = [0, 1, 10, 100, 1000, 10000, 100000]
    rows, last_rows = [], []
    for fill in fills:
        groups: list[list[int]] = [[] for _ in range(len(most) + 1)]
        calls = list(zip(fill.collisions, fill.microseconds, strict=True))
        for collisions, microseconds in calls:
            groups[bisect_left(most, collisions)].append(microseconds)
        means = [short_time(fmean(group) * 1000) if group else "" for group in groups]
        rows.append([fill.method.name, *means])
        ends = [f"{count:,} in {short_time(took * 1000)}" for count, took in calls[-3:]]
        last_rows.append([fill.method.name, *ends, f"{sum(fill.collisions):,}"])
    print_table(["mean by collisions", "0", "1", *(f"to {n:,}" for n in most[2:]), "more"], rows)
    print_table(["collisions", "third last row", "second last row", "last row", "all"], last_rows)


def draw(fills: list[Fill], size: int) -> None:
    """Free numbers go along a log scale too, since the trouble is in the last thousandth."""
    steps = 3 * (len(str(size)) - 1)
    free = sorted({round(size ** (1 - step / steps)) for step in range(steps + 1)}, reverse=True)
    spans = [(size - more, size - fewer) for more, fewer in zip(free, [*free[1:], 0], strict=True)]
    shares = [1 - log(more) / log(size) for more in free]
    line_chart(
        BUILD / "charts" / "fill.svg",
        f"The time to add one row, as 1..{size:,} fills up",
        "PostgreSQL, one row a transaction. Both scales are logarithmic; lower is better.",
        "numbers still free",
        [(1 - log(10**n) / log(size), f"{10**n:,}") for n in range(len(str(size)))],
        [
            Line(
                *fill.method[:3],
                [(share, fill.mean(*span)) for share, span in zip(shares, spans, strict=True)],
            )
            for fill in fills
        ],
    )


def save_log(fills: list[Fill]) -> None:
    with (BUILD / "charts" / "fill.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        kinds = ("microseconds", "collisions")
        writer.writerow(f"{fill.method.name}: {kind}" for fill in fills for kind in kinds)
        columns = (getattr(fill, kind) for fill in fills for kind in kinds)
        writer.writerows(zip(*columns, strict=True))


def main() -> None:
    given = options(__doc__, brief="only idmint, and the two methods that it is held to")
    size = max(TURNS, round(1_000_000 * given.size))
    methods = [POPPED, PLAIN, EXTENSION, SCATTERED] if given.brief else METHODS
    if not built_versions():
        print("The PostgreSQL extension was not built.")
        raise SystemExit(77)
    major = built_versions()[-1]
    print(f"\nFilling 1..{size:,} on PostgreSQL {major}")
    scattered = lines("shuffle", "--min", 1, "--max", size, "--key", KEY)
    with ExtensionServer(major, SETTINGS) as server:
        fills = {method: Fill(server, method, size) for method in methods}
        # In turns, so that all methods meet the same noise.
        for turn in range(TURNS):
            for fill in fills.values():
                fill.add(turn * size // TURNS + 1, (turn + 1) * size // TURNS, scattered)
        for method, fill in fills.items():
            found = fill.session.row("SELECT count(*), min(number), max(number) FROM customer")
            if found != (size, 1, size):
                raise SystemExit(f"{method.name} did not fill the range: {found}")
    report_phases(fills, size)
    if given.brief:
        return
    report_collisions([fill for fill in fills.values() if any(fill.collisions)])
    draw(list(fills.values()), size)
    save_log(list(fills.values()))
    print(f"\nThe chart and the log of every call are in {BUILD / 'charts'}.")


if __name__ == "__main__":
    main()
