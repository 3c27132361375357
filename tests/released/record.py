"""Records what this release stores, in a new folder named for it, and its PostgreSQL scripts.

make build-tests && bench/python tests/released/record.py
"""

import base64
import contextlib
import io
import json
import lzma
import os
import shutil
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from clocks import false_clock
from etcd_server import EtcdCluster, etcd_program
from mariadb_server import MariaDBServer
from postgres_extension import ExtensionServer
from postgres_releases import current_scripts
from product import IDMINT, ROOT, VERSION, idmint, lines, run
from sqlite_extension import shell

FOLDER = Path(__file__).resolve().parent / VERSION
KEY = "0123456789abcdef" * 2
# For each store, what each of its pools and scopes has issued or excluded.
TAKEN: dict[str, dict[str, list[str]]] = {}


def use_state(folder: Path | str) -> None:
    os.environ["IDMINT_STATE"] = str(Path(folder).resolve())


def draw(store: str, arguments: str, count: int) -> list[str]:
    taken = TAKEN.setdefault(store, {}).setdefault(arguments, [])
    taken += lines("pool", "draw", *arguments.split(), "-n", count)
    return taken


def fill(name: str, store: Path | str) -> None:
    """Pools with every kind of entry, with codes, with scopes, set back and dropped; a claim."""
    use_state(name + "-state")
    os.environ["IDMINT_STORE"] = str(store)
    settings = ["--key", KEY, "--warn-below=3", "--grow-to=300000"]
    idmint("pool", "create", "p", "--min=1", "--max=100000", *settings)
    idmint("pool", "extend", "p", "--min=-500", "--max=-1")
    idmint("pool", "exclude", "p", input="".join(f"{n}\n" for n in [*range(1, 900, 7), 100001]))
    idmint("pool", "release", "p", *lines("pool", "draw", "p", "-n", 1000)[:5])
    with open("/dev/full", "w") as full:
        idmint("pool", "draw", "p", "-n", 50, stdout=full, status=1)
    idmint("pool", "create", "c", "--code", "C-**#,check", "--key", KEY)
    idmint("pool", "draw", "c", "-n", 100)

    idmint("pool", "create", "scoped", "--code", "S-{yyyy}-##", "--scoped")
    for scope, year in [("acme", 2025), ("acme", 2026), ("zoë", 2026), ("gone", 2026)]:
        taken = draw(name, f"scoped --scope={scope} --date={year}-03-07", 6)
        idmint("pool", "release", "scoped", taken.pop(), f"--scope={scope}")
        excluded = f"S-{year}-42"
        idmint("pool", "exclude", "scoped", f"--scope={scope}", input=excluded)
        taken.append(excluded)
    idmint("pool", "drop", "scoped", "--scope=gone", "--yes")
    for pool in ("set_back", "dropped"):
        idmint("pool", "create", pool, "--min=1", "--max=100")
        draw(name, pool, 10)
    idmint("pool", "drop", "dropped", "--yes")
    for pool in ("set_back", "scoped"):
        idmint("pool", "setback", pool)
    draw(name, "set_back", 10)
    draw(name, "scoped --scope=acme --date=2026-03-07", 3)

    # A claim holds the name of its host.
    namespace = ["unshare", "--uts", *["--map-root-user"] * (os.geteuid() != 0)]
    run(*namespace, "sh", "-c", 'hostname web01 && exec "$0" hosts claim', IDMINT)


def record_state() -> None:
    """Made from 2080 on, so that only the mark can keep today's IDs above these. The default
    layout comes last, as it leaves the mark of `16` above the ceiling that was synced."""
    use_state(FOLDER / "state")
    ids = {}
    for layout in ("16", "20", "25", "spoken", "public", "24"):
        later = false_clock(FAKETIME=f"@{2081 if layout == '24' else 2080}-01-01 00:00:00")
        (made,) = lines("new", "--layout", layout, "--hostname=web01", env=os.environ | later)
        ids[layout] = json.loads(idmint("parse", "--layout", layout, "--json", made).stdout)
    write_json("ids.json", ids)


def record_sqlite() -> None:
    fill("sqlite", "pools.db")
    shutil.copy("pools.db", FOLDER)
    shutil.copytree("sqlite-state", FOLDER / "claimed", ignore=shutil.ignore_patterns("[!h]*"))
    for pool, prefix in [
        ("p", ""),
        ("c", "code_"),
        ("scoped", "scoped_"),
        ("set_back", "set_back_"),
    ]:
        (FOLDER / f"{prefix}dump.json").write_text(idmint("pool", "dump", pool).stdout)


def record_sqlite_extension() -> None:
    """A database, and both its witnesses, which have seen draws that the database lacks."""
    use_state("witnesses")
    shell(
        "shop.db",
        """SELECT idmint_pool_create('numbers', 1, 100);
        SELECT idmint_code_pool_create('orders', 'S-{yyyy}-##', 'scoped');
        CREATE TABLE t (id TEXT DEFAULT (idmint_at('2026-03-07 12:00:00', 1)), shop TEXT, day TEXT,
                        number INT UNIQUE DEFAULT (idmint_draw('numbers')), code TEXT,
                        UNIQUE (shop, code));
        CREATE INDEX by_time ON t (idmint_time(id));
        SELECT idmint_adopt('orders', 't', 'code', 'shop', 'day');
        INSERT INTO t (shop, day) VALUES ('acme', '2026-03-07'), ('acme', '2026-03-08');""",
    )
    shutil.copy("shop.db", FOLDER)
    os.environ["IDMINT_STORE"] = "shop.db"
    draw("shop.db", "numbers", 20)
    shutil.copy("shop.db-idmint-numbers", FOLDER)
    shutil.copytree("witnesses", FOLDER / "witnesses", ignore=shutil.ignore_patterns("[!w]*"))


def record_postgres() -> None:
    with ExtensionServer("15") as server:
        installs = {"plain": current_scripts()["plain"], "extension": "CREATE EXTENSION idmint"}
        for name in ("postgres", *installs):
            database = server.new_database()
            if name in installs:
                server.psql(installs[name], database)
            fill(name, server.uri(database))
            if name in installs:
                server.psql(
                    f"""SELECT idmint_pool_create('numbers', 1, 1048576, '{KEY}');
                    SELECT idmint_code_pool_create('orders', 'S-{{yyyy}}-##', scoped => true);
                    SELECT idmint_hider_create('keys', 'k_******,check', '{KEY}');
                    CREATE TABLE t (shop text, day date, code text, UNIQUE (shop, code),
                                    number int UNIQUE DEFAULT idmint_draw('numbers'));
                    SELECT idmint_adopt('orders', 't', 'code', scope_column => 'shop',
                                        date_column => 'day');
                    CREATE VIEW hidden AS SELECT idmint_hide(42, 'keys');
                    INSERT INTO t VALUES ('acme', '2026-03-07'), ('acme', '2026-03-08')""",
                    database,
                )
            dump = server.run("pg_dump", server.uri(database)).stdout
            (FOLDER / f"{name}.sql.xz").write_bytes(lzma.compress(dump.encode()))
    with tarfile.open(ROOT / f"tests/old_scripts/{VERSION}.tar.xz", "x:xz") as archive:
        for kind, script in current_scripts().items():
            entry = tarfile.TarInfo(f"{kind}.sql")
            entry.size = len(script.encode())
            archive.addfile(entry, io.BytesIO(script.encode()))


def write_json(name: str, content: object) -> None:
    (FOLDER / name).write_text(json.dumps(content, indent=1) + "\n")


def main() -> None:
    FOLDER.mkdir()
    record_state()
    record_sqlite()
    record_sqlite_extension()
    record_postgres()
    with MariaDBServer() as server:
        fill("mariadb", server.url())
        (FOLDER / "mariadb.sql").write_text(server.dump("--compact", "shop"))
    with EtcdCluster(etcd_program("debian")) as cluster:
        fill("etcd", cluster.url())
        keys = cluster.contents("/").items()
        write_json("etcd.json", {key: base64.b64encode(value).decode() for key, value in keys})
    write_json("taken.json", TAKEN)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        main()
