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
    server.execute(idmint(*export, "-n", ROUNDS * (single + bulk)).stdout)
    for what, statement, count, target in [
        ("a committed insert", "INSERT INTO {0} (name) VALUES ('Ada');" * single, single, 2),
        (
            "a row in bulk",
            "INSERT INTO {0} (name) VALUES " + ",".join(["('Ada')"] * bulk),
            bulk,
            None,
        ),
    ]:
        ours, theirs = (
            partial(nanoseconds_each, partial(server.execute, statement.format(table)), count)
            for table in ("drawn", "counted")
        )
        report(f"{name}: {what}", "AUTO_INCREMENT", compare(ours, theirs, ROUNDS), target)


def main() -> None:
    size = size_factor(__doc__)
    print("\nA key from an export's trigger, with each server's default durability")
    for name, kind in {"MariaDB": MariaDBServer, "MySQL": MySQLServer}.items():
        with kind(accounts=True, parent="/var/tmp") as server:
            measure(name, server, round(2000 * size) + 1, round(20_000 * size) + 1)


if __name__ == "__main__":
    main()
