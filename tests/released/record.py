"""Records what this release stores, in a new folder named for it.

make build && bench/python tests/released/record.py
"""

import base64
import json
import os
import shutil
from pathlib import Path

from clocks import false_clock
from etcd_server import EtcdCluster, etcd_program
from mariadb_server import MariaDBServer
from postgres_server import PostgresServer, installation
from product import idmint, lines, run

FOLDER = Path(__file__).parent / idmint("--version").stdout.split()[1]


def fill(store):
    """A pool with every kind of entry, and one of codes."""
    os.environ["IDMINT_STORE"] = str(store)
    settings = ["--key", "0123456789abcdef" * 2, "--warn-below=3", "--grow-to=300000"]
    idmint("pool", "create", "p", "--min=1", "--max=100000", *settings)
    idmint("pool", "extend", "p", "--min=-500", "--max=-1")
    idmint("pool", "exclude", "p", input="".join(f"{n}\n" for n in [*range(1, 900, 7), 100001]))
    idmint("pool", "release", "p", *lines("pool", "draw", "p", "-n", 1000)[:5])
    with open("/dev/full", "w") as full:
        idmint("pool", "draw", "p", "-n", 50, stdout=full, status=1)
    idmint("pool", "create", "c", "--code", "C-**#,check", *settings[:2])
    idmint("pool", "draw", "c", "-n", 100)


def record_state():
    """Made in 2080, so that only the mark can keep today's IDs above these."""
    os.environ["IDMINT_STATE"] = str(FOLDER / "state")
    later = os.environ | false_clock(FAKETIME="@2080-01-01 00:00:00")
    ids = {}
    for layout in ("16", "20", "25", "spoken", "public"):
        (made,) = lines("new", "--layout", layout, "--hostname=web01", env=later)
        ids[layout] = json.loads(idmint("parse", "--layout", layout, "--json", made).stdout)
    (FOLDER / "ids.json").write_text(json.dumps(ids, indent=1) + "\n")


def claim(name):
    os.environ["IDMINT_STATE"] = str(FOLDER / name)
    idmint("hosts", "claim")


def main():
    FOLDER.mkdir()
    record_state()

    fill(FOLDER / "pools.db")
    claim("claimed")
    (FOLDER / "dump.json").write_text(idmint("pool", "dump", "p").stdout)
    (FOLDER / "code_dump.json").write_text(idmint("pool", "dump", "c").stdout)
    with MariaDBServer() as server:
        fill(server.url())
        claim("spare")
        options = ["--no-defaults", f"--socket={server.socket}", "--user=root", "--compact"]
        (FOLDER / "mariadb.sql").write_text(run("mariadb-dump", *options, "shop"))
    shutil.rmtree(FOLDER / "spare")
    with PostgresServer(installation("15")) as server:
        fill(server.uri())
        claim("spare")
        (FOLDER / "postgres.sql").write_text(server.run("pg_dump", server.uri()).stdout)
    shutil.rmtree(FOLDER / "spare")
    with EtcdCluster(etcd_program("debian")) as cluster:
        fill(cluster.url())
        claim("spare")
        keys = {
            key: base64.b64encode(value).decode() for key, value in cluster.contents("/").items()
        }
        (FOLDER / "etcd.json").write_text(json.dumps(keys, indent=1) + "\n")
    shutil.rmtree(FOLDER / "spare")


if __name__ == "__main__":
    main()
