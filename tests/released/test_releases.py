"""Every build opens what each release stored."""

import base64
import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import pytest
from etcd_server import EtcdCluster, encoded, etcd_program
from mariadb_server import MariaDBServer
from pool_commands import draw_rest, status
from postgres_editions import every_edition, new_server, plain_script
from postgres_extension import built_versions
from product import BUILD, idmint, lines, run

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/pools.db"))
assert RELEASES


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / request.param.name)


def check_pool(store, restored=False):
    """The pool of record.py goes on with just the values that it had left, in their order."""
    found = status("p", "--store", store)
    counts = [found[key] for key in ("used", "returned", "released", "outside", "warn_below")]
    assert (counts, found["grow_to"]) == (["995", "55", "5", "1", "3"], "300000")
    key = ("--key", "0123456789abcdef" * 2)
    order = lines("shuffle", "--min=1", "--max=100000", *key)
    order += lines("shuffle", "--min=-500", "--max=-1", *key)
    order = [int(value) for value in order if int(value) not in range(1, 900, 7)]
    rest = draw_rest("p", "--store", store)
    assert sorted(rest[-5:]) == sorted(order[:5])
    if restored:
        # That is a setback: it starts elsewhere, and what had been given back comes last.
        start = order.index(rest[0])
        assert start > 30000 and rest[:1000] == order[start : start + 1000]
        assert sorted(rest[:-55]) == sorted(order[1050:]) and rest[-55:-5] == order[1000:1050]
    else:
        assert rest[:-5] == order[1000:]
    assert status("p", "--store", store)["setbacks"] == str(int(restored))


def check_code_pool(store, arrange=list):
    order = lines("shuffle", "--min=0", "--max=7289", "--key", "0123456789abcdef" * 2)[100:]
    rest = lines("pool", "draw", "c", "-n", len(order), "--store", store)
    safe = "2456789BCDFGHJKLMNPQRSTVWXZ"
    assert arrange(code[:-1] for code in rest) == arrange(
        f"C-{safe[value // 270]}{safe[value // 10 % 27]}{value % 10}" for value in map(int, order)
    )


def check_store(release, store):
    check_pool(store)
    if (release / "code_dump.json").exists():
        check_code_pool(store)
    (claim,) = map(json.loads, lines("hosts", "list", "--json", "--store", store))
    assert (claim["expired"], claim["own"]) == (False, False)


def check_upgrade(release, store, formats):
    """`formats` gives the number that guards the store, and that of the head of pool p. The
    releases up to 0.2.0 refuse more than 1 for the first, and more than 2 for the second."""
    status("p", "--store", store)
    assert formats() == (1, 1)
    idmint("pool", "set", "p", "--warn-below=3", "--store", store)
    assert formats() == (2, 3)
    check_store(release, store)


def test_the_sqlite_store(release):
    def formats():
        query = "SELECT version, head FROM idmint_format, idmint_heads WHERE name = 'p'"
        with contextlib.closing(sqlite3.connect(release / "pools.db")) as database:
            version, head = database.execute(query).fetchone()
        return version, head[0]

    check_upgrade(release, release / "pools.db", formats)


@pytest.mark.parametrize("way", every_edition("none", "command", "plain", "extension"))
def test_the_postgres_store(release, way):
    upgrade, version = way.split("-")
    if upgrade == "extension" and version not in built_versions():
        pytest.skip(f"the extension is not built for PostgreSQL {version}")
    with new_server(version) as server:
        server.psql((release / "postgres.sql").read_text())
        if upgrade == "command":
            idmint("store", "upgrade", "--store", server.uri())
        elif upgrade != "none":
            server.psql(plain_script() if upgrade == "plain" else "CREATE EXTENSION idmint")
        if upgrade == "none":
            refusal = idmint("pool", "draw", "p", "--store", server.uri(), status=1).stderr
            assert "run 'idmint store upgrade'" in refusal
        else:
            check_store(release, server.uri())
        is_due = upgrade == "none"
        idmint("store", "upgrade", "--check", "--store", server.uri(), status=4 * is_due)


def test_the_etcd_store(release):
    with EtcdCluster(etcd_program("debian")) as cluster:
        for key, value in json.loads((release / "etcd.json").read_text()).items():
            cluster.leader().request("kv/put", key=encoded(key), value=value)

        def formats():
            stored = json.loads(cluster.contents("/idmint/@pools/")["/idmint/@pools/p"])
            return stored["version"], base64.b64decode(stored["head"])[0]

        check_upgrade(release, cluster.url(), formats)


def test_the_dump(release, tmp_path):
    idmint("pool", "restore", release / "dump.json", "--store", tmp_path / "new.db")
    check_pool(tmp_path / "new.db", restored=True)
    if (release / "code_dump.json").exists():
        idmint("pool", "restore", release / "code_dump.json", "--store", tmp_path / "new.db")
        check_code_pool(tmp_path / "new.db", sorted)


@pytest.mark.parametrize(
    "folder", [each for each in RELEASES if each.name != "0.1.0"], ids=lambda path: path.name
)
def test_the_odbc_store(folder):
    with MariaDBServer() as server:
        server.execute((folder / "mariadb.sql").read_text())

        def formats():
            query = "SELECT max(version), max(left(head, 2)) FROM idmint_format, idmint_heads"
            (row,) = server.execute(f"{query} WHERE pool = '{b'p'.hex()}'")
            return tuple(map(int, row))

        check_upgrade(folder, server.url(), formats)


def test_ids_and_their_marks(release, monkeypatch):
    monkeypatch.setenv("IDMINT_STATE", str(release / "state"))
    for layout, fields in json.loads((release / "ids.json").read_text()).items():
        (parsed,) = lines("parse", "--layout", layout, "--json", fields["id"])
        assert json.loads(parsed).items() >= fields.items()
        assert lines("new", "--layout", layout, "--hostname=web01")[0] > fields["id"]


def test_a_claim_is_read_and_known_for_a_copy(release, monkeypatch):
    monkeypatch.setenv("IDMINT_STATE", str(release / "claimed"))
    assert "copied" in idmint("new", status=1).stderr


def test_only_our_names_are_exported():
    offered = run("nm", "--dynamic", "--defined-only", "-j", BUILD / "lib/libidmint.so").split()
    assert offered and all(name.lower().startswith("idmint_") for name in offered)
