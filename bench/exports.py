"""Inserts whose key comes from an export's trigger, against AUTO_INCREMENT."""

from functools import partial

from mariadb_server import MariaDBServer, MySQLServer
from measure import compare, nanoseconds_each, report, size_factor
from product import idmint

ROUNDS = 5


def measure(name: str, server: MariaDBServer, single: int, bulk: int) -> None:
    for table in ("drawn", "counted"):
        server.execute(f"CREATE TABLE {table} (id int AUTO_INCREMENT PRIMARY KEY, name text)")
    idmint("pool", "create", name, "--min=1", "--max=999999999")
    export = ("pool", "export", name, "--format=mysql", "--default-for=drawn.id")
    server.execute(idmint(*export, "-n", single + ROUNDS * bulk).stdout)
    with server.session() as insert:
        # Statement by statement in turns, so that both meet the same disk and the same load.
        for what, rows, rounds, target in [
            ("a committed insert", 1, single, 2),
            ("a row in bulk", bulk, ROUNDS, None),
        ]:
            values = "(name) VALUES " + ",".join(["('Ada')"] * rows)
            ours, theirs = (
                partial(nanoseconds_each, partial(insert, f"INSERT INTO {table} {values}"), rows)
                for table in ("drawn", "counted")
            )
            report(f"{name}: {what}", "AUTO_INCREMENT", compare(ours, theirs, rounds), target)


def main() -> None:
    size = size_factor(__doc__)
    print("\nA key from an export's trigger, with each server's default durability")
    for name, kind in {"MariaDB": MariaDBServer, "MySQL": MySQLServer}.items():
        with kind(accounts=True, parent="/var/tmp") as server:
            measure(name, server, round(2000 * size) + 1, round(20_000 * size) + 1)


if __name__ == "__main__":
    main()
