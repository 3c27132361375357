"""Every build opens what each release stored."""

import json
import shutil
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


def check_pool(store):
    """The pool of record.py goes on with just the values that it had left, in their order."""
    found = status("p", "--store", store)
    counts = [found[key] for key in ("used", "returned", "released", "outside", "warn_below")]
    assert (counts, found["grow_to"]) == (["995", "55", "5", "1", "3"], "300000")
    key = ("--key", "0123456789abcdef" * 2)
    order = lines("shuffle", "--min=1", "--max=100000", *key)
    order += lines("shuffle", "--min=-500", "--max=-1", *key)
    order = [int(value) for value in order if int(value) not in range(1, 900, 7)]
    rest = draw_rest("p", "--store", store)
    assert rest[:-5] == order[1000:] and sorted(rest[-5:]) == sorted(order[:5])


def check_code_pool(store):
    order = lines("shuffle", "--min=0", "--max=7289", "--key", "0123456789abcdef" * 2)[100:]
    rest = lines("pool", "draw", "c", "-n", len(order), "--store", store)
    safe = "2456789BCDFGHJKLMNPQRSTVWXZ"
    assert [code[:-1] for code in rest] == [
        f"C-{safe[value // 270]}{safe[value // 10 % 27]}{value % 10}" for value in map(int, order)
    ]


def check_store(release, store):
    check_pool(store)
    if (release / "code_dump.json").exists():
        check_code_pool(store)
    (claim,) = map(json.loads, lines("hosts", "list", "--json", "--store", store))
    assert (claim["expired"], claim["own"]) == (False, False)


def test_the_sqlite_store(release):
    check_store(release, release / "pools.db")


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
        check_store(release, cluster.url())


def test_the_dump(release, tmp_path):
    idmint("pool", "restore", release / "dump.json", "--store", tmp_path / "new.db")
    check_pool(tmp_path / "new.db")
    if (release / "code_dump.json").exists():
        idmint("pool", "restore", release / "code_dump.json", "--store", tmp_path / "new.db")
        check_code_pool(tmp_path / "new.db")


@pytest.mark.parametrize(
    "folder", [each for each in RELEASES if each.name != "0.1.0"], ids=lambda path: path.name
)
def test_the_odbc_store(folder):
    with MariaDBServer() as server:
        server.execute((folder / "mariadb.sql").read_text())
        check_store(folder, server.url())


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
