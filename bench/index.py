"""Ten million rows under each kind of primary key, in PostgreSQL and SQLite."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import index_postgres
import index_sqlite
from chart import Bar, dot_chart, short_time
from measure import nanoseconds_each, size_factor
from postgres_extension import ExtensionServer, built_versions
from product import BUILD
from table import megabytes, print_table

Table = index_postgres.PostgresTable | index_sqlite.SQLiteTable
Timings = dict[str, float]  # nanoseconds, by the table's name

TURNS, ROUNDS = 100, 3


def quiet_moment() -> float:
    """A whole millisecond that is well clear of every row's time."""
    time.sleep(0.002)
    moment = round(time.time(), 3)
    time.sleep(0.002)
    return moment


def load(tables: Sequence[Table], batch: int) -> tuple[Timings, list[float]]:
    """In turns, so that all meet the same noise. Also gives the times between the turns."""
    each = {table.name: 0.0 for table in tables}
    edges = [quiet_moment()]
    for _ in range(TURNS):
        for table in tables:
            each[table.name] += nanoseconds_each(table.inserter(batch, 1), batch * TURNS)
        edges.append(quiet_moment())
    return each, edges


def in_turns(tables: Sequence[Table], timing: Callable[[Table], float]) -> Timings:
    rounds = [[timing(table) for table in tables] for _ in range(ROUNDS)]
    return {table.name: median(row[i] for row in rounds) for i, table in enumerate(tables)}


def query(
    tables: Sequence[Table], is_right: Callable[[Table], bool], count: int = 1, warm_ups: int = 0
) -> Timings:
    def ask(table: Table) -> None:
        if not is_right(table):
            raise SystemExit(f"a query on the table keyed by {table.name} gave a wrong answer")

    def timing(table: Table) -> float:
        for _ in range(warm_ups):
            ask(table)
        return nanoseconds_each(lambda: ask(table), count)

    return in_turns(tables, timing)


def inserts(tables: Sequence[Table], rows: int) -> Timings:
    return in_turns(tables, lambda table: nanoseconds_each(table.inserter(1, rows), rows))


def measure(title: str, sizes: str, tables: Sequence[Table], batch: int) -> dict[str, list[Bar]]:
    rows = batch * TURNS
    loading, edges = load(tables, batch)
    for table in tables:
        table.settle(one_in=10)
    size_row = [sizes, *(megabytes(table.size()) for table in tables)]
    row = rows * 9 // 10
    by_time = "a count of a tenth of the rows, by time"
    found = {
        "a row, over the whole load": loading,
        # The tables share the server's buffers, and a cold one would pay for its place in the turn.
        "a look-up by key": query(tables, lambda t: t.look_up(batch) == batch, batch, warm_ups=3),
        f"the time of row {row:,}": query(
            tables, lambda t: edges[89] < t.time_of_row(row - 1) < edges[90]
        ),
        by_time: query(tables, lambda t: t.count_by_time(edges[45:56]) == [batch] * 10),
        f"sorting {rows // 10:,} keys": query(tables, lambda t: t.sort() == rows // 10),
        "a further row, committed alone": inserts(tables, batch // 10),
    }
    print_table(
        [title, *(table.name for table in tables)],
        [size_row, *([name, *map(short_time, each.values())] for name, each in found.items())],
    )
    totals = {name: each * rows for name, each in loading.items()}
    return {
        f"{title}: loading {rows:,} rows": [Bar(*bar) for bar in totals.items()],
        f"{title}: counting a tenth by time": [Bar(*bar) for bar in found[by_time].items()],
    }


def main() -> None:
    batch = 10 * max(1, round(10_000 * size_factor(__doc__)))
    print(f"\nKeys in an index, {batch * TURNS:,} rows")
    groups: dict[str, list[Bar]] = {}
    for major in built_versions()[-1:]:
        kinds = [kind for kind in index_postgres.KINDS if int(major) >= 18 or kind.name != "UUIDv7"]
        with ExtensionServer(major, index_postgres.SETTINGS) as server:
            tables = [index_postgres.PostgresTable(server, kind) for kind in kinds]
            groups |= measure(f"PostgreSQL {major}", "size of the indexes", tables, batch)
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.environ["IDMINT_STATE"] = folder
        files = [index_sqlite.SQLiteTable(Path(folder), kind) for kind in index_sqlite.KINDS]
        groups |= measure("SQLite", "size of the file", files, batch)
    chart = BUILD / "charts" / "index.svg"
    dot_chart(chart, "Keys in an index", "The scale is logarithmic; left is better.", groups)
    print(f"\nThe chart is {chart}.")


if __name__ == "__main__":
    main()
