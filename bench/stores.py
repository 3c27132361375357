"""Sustained draws through each store, and how many reservations it can make in a second."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from etcd_server import EtcdCluster, etcd_program
from mariadb_server import MariaDBServer
from measure import compare, nanoseconds_each, report, size_factor
from postgres_server import PostgresServer, installation
from product import BUILD, idmint, run
from table import print_table

ROUNDS = 5
CLIENTS = [1, 4, 16]


def draw(store: str, count: int, largest_block: int = 0) -> float:
    return float(run(BUILD / "bench" / "tool_draw", store, count, largest_block))


def reservations_a_second(store: str, clients: int, count: int) -> float:
    """With blocks of one value, each draw is a reservation."""
    each = max(1, count // clients)
    with ThreadPoolExecutor(clients) as threads:
        return 1e9 * clients / max(threads.map(lambda _: draw(store, each, 1), range(clients)))


def main() -> None:
    size = size_factor(__doc__)
    values, reservations = round(20_000_000 * size) + 1, round(800 * size)
    print("\nStores, each with its default durability")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/var/tmp"))
        postgres = stack.enter_context(PostgresServer(installation("15"), {"fsync": "on"}, True))
        etcd = stack.enter_context(EtcdCluster(etcd_program("debian"), size=3))
        stores = {"SQLite": f"{folder}/pools.db", "PostgreSQL": postgres.uri(), "etcd": etcd.url()}
        stores["MariaDB"] = stack.enter_context(MariaDBServer(tcp=True, parent="/var/tmp")).url()
        for store in stores.values():
            idmint("pool", "create", "bench", "--min=1", f"--max={2**32}", "--store", store)
        through = {name: partial(draw, store, values) for name, store in stores.items()}

        found = compare(through["etcd"], through["SQLite"], ROUNDS)
        report("a draw through etcd, of three members", "SQLite", found, 0.5, as_speed=True)
        found = compare(through["MariaDB"], through["SQLite"], ROUNDS)
        report("a draw through MariaDB", "SQLite", found, 0.5, as_speed=True)
        # A series in the select list is not stored first, so this is nextval at its fastest.
        postgres.execute("CREATE SEQUENCE bare")
        query = f"SELECT count(nextval('bare')) FROM (SELECT generate_series(1, {values})) series"
        bare = partial(nanoseconds_each, partial(postgres.execute, query), values)
        found = compare(through["PostgreSQL"], bare, ROUNDS)
        report("a draw through PostgreSQL", "bare nextval", found, 0.5, as_speed=True)

        print_table(
            ["reservations a second, by clients", *map(str, CLIENTS)],
            (
                [name, *(f"{reservations_a_second(store, n, reservations):,.0f}" for n in CLIENTS)]
                for name, store in stores.items()
            ),
        )


if __name__ == "__main__":
    main()
