"""Every build opens what each release stored."""

import base64
import contextlib
import json
import lzma
import re
import shutil
import sqlite3
from pathlib import Path

import pytest
from etcd_server import EtcdCluster, encoded, etcd_program
from mariadb_server import MariaDBServer
from pool_commands import draw_rest, status
from postgres_editions import every_edition, new_server, plain_script, usual_editions
from postgres_extension import built_versions
from postgres_releases import current_scripts, released_script
from product import BUILD, SANITIZED, VERSION, idmint, lines, run
from sqlite_extension import shell

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/pools.db"))
assert RELEASES
KEY = ("--key", "0123456789abcdef" * 2)
ORDERS = [f"S-2026-{number:02}" for number in range(100)]


def is_early(release):
    """Those releases had no scopes, setbacks or witnesses. The pools of the others know where they
    were made, so here they are set back."""
    return release.name in ("0.1.0", "0.2.0")


not_early = pytest.mark.left_out(lambda case: is_early(case["release"]), reason="it had none")


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / request.param.name)


def check_pool(store, restored=False):
    """The pool of record.py goes on with just the values that it had left, in their order."""
    found = status("p", "--store", store)
    counts = [found[key] for key in ("used", "returned", "released", "outside", "warn_below")]
    assert (counts, found["grow_to"]) == (["995", "55", "5", "1", "3"], "300000")
    order = lines("shuffle", "--min=1", "--max=100000", *KEY)
    order += lines("shuffle", "--min=-500", "--max=-1", *KEY)
    order = [int(value) for value in order if int(value) not in range(1, 900, 7)]
    if restored:
        idmint("pool", "set", "p", "--no-grow", "--store", store)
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
    order = lines("shuffle", "--min=0", "--max=7289", *KEY)[100:]
    rest = lines("pool", "draw", "c", "-n", len(order), "--store", store)
    safe = "2456789BCDFGHJKLMNPQRSTVWXZ"
    assert arrange(code[:-1] for code in rest) == arrange(
        f"C-{safe[value // 270]}{safe[value // 10 % 27]}{value % 10}" for value in map(int, order)
    )


def check_rest(release, name, store, pools="", also_taken=()):
    """Each pool or scope whose name starts with `pools` gives all that it had not, and no more."""
    recorded = json.loads((release / "taken.json").read_text())[name]
    chosen = {words: taken for words, taken in recorded.items() if words.startswith(pools)}
    assert chosen
    for words, taken in chosen.items():
        arguments = [*words.split(), "--store", store]
        if words == "dropped":
            idmint("pool", "draw", *arguments, status=1)
            idmint("pool", "create", *arguments, "--min=1", "--max=100")
        left = {f"{taken[0][:7]}{n:02}" if "scope" in words else str(n + 1) for n in range(100)}
        left -= {*taken, *also_taken}
        assert sorted(lines("pool", "draw", *arguments, "-n", len(left))) == sorted(left)
        idmint("pool", "draw", *arguments, status=3)


def check_store(release, name, store):
    check_pool(store, restored=not is_early(release))
    if (release / "code_dump.json").exists():
        check_code_pool(store, list if is_early(release) else sorted)
    (claim,) = map(json.loads, lines("hosts", "list", "--json", "--store", store))
    assert (claim["expired"], claim["own"]) == (False, False)
    if not is_early(release):
        scopes = map(json.loads, lines("pool", "scopes", "scoped", "--json", "--store", store))
        assert sorted(scope["scope"] for scope in scopes) == ["acme", "acme", "zoë"]
        check_rest(release, name, store)
        assert status("set_back", "--store", store)["setbacks"] == "2"


def check_upgrade(release, name, store, formats):
    """`formats` gives the number that guards the store, and that of the head of pool p. The
    releases up to 0.2.0 refuse more than 1 for the first, and more than 2 for the second."""
    status("p", "--store", store)
    assert formats() == ((1, 1) if is_early(release) else (2, 3))
    idmint("pool", "set", "p", "--warn-below=3", "--store", store)
    assert formats() == (2, 3)
    check_store(release, name, store)


def check_too_new(store):
    refusal = idmint("pool", "draw", "p", "--store", store, status=1).stderr
    assert "upgrade idmint" in refusal


def test_the_sqlite_store(release):
    store = release / "pools.db"
    with contextlib.closing(sqlite3.connect(store, isolation_level=None)) as database:
        query = "SELECT version, head FROM idmint_format, idmint_heads WHERE name = 'p'"

        def formats():
            version, head = database.execute(query).fetchone()
            return version, head[0]

        check_upgrade(release, "sqlite", store, formats)
        version, head = database.execute(query).fetchone()
        for stored in [(99, head), (version, b"\x63" + head[1:])]:
            database.execute("UPDATE idmint_format SET version = ?", stored[:1])
            database.execute("UPDATE idmint_heads SET head = ? WHERE name = 'p'", stored[1:])
            check_too_new(store)


@not_early
@pytest.mark.left_out(SANITIZED, reason="the shell cannot load sanitized code")
def test_a_database_of_the_sqlite_extension(release):
    printed = shell(
        release / "shop.db",
        """WITH rows (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM rows LIMIT 78)
        INSERT INTO t (shop, day) SELECT 'acme', '2026-12-31' FROM rows;
        PRAGMA integrity_check;
        SELECT count(DISTINCT number), idmint_remaining('numbers'), count(DISTINCT code),
               idmint_remaining('orders', 'acme', '2026-01-01') FROM t;""",
    )
    assert printed.stdout.split() == ["ok", "80|0|80|20"]


@not_early
@pytest.mark.parametrize("place", ["beside the store", "in the state directory"])
def test_a_witness(release, place, monkeypatch):
    store, witness = release / "shop.db", release / "shop.db-idmint-numbers"
    if place == "in the state directory":
        witness.unlink()
        monkeypatch.setenv("IDMINT_STATE", str(release / "witnesses"))
    stored = run("sqlite3", "-init", "/dev/null", store, "SELECT number FROM t").split()
    check_rest(release, "shop.db", store, also_taken=stored)


@not_early
def test_a_later_witness_is_left_alone(release):
    witness = release / "shop.db-idmint-numbers"
    later = bytearray(witness.read_bytes())
    later[8] = 99
    witness.write_bytes(later)
    assert len(draw_rest("numbers", "--store", release / "shop.db")) == 98
    assert witness.read_bytes() == later


def postgres_dump(release, name):
    if is_early(release):
        return (release / f"{name}.sql").read_text()
    return lzma.decompress((release / f"{name}.sql.xz").read_bytes()).decode()


def postgres_server(edition):
    kind, version = edition.split("-")
    if kind == "extension" and version not in built_versions():
        pytest.skip(f"the extension is not built for PostgreSQL {version}")
    return new_server(version)


@pytest.mark.parametrize("way", every_edition("none", "command", "plain", "extension"))
def test_the_postgres_store(release, way):
    upgrade = way.split("-")[0]
    is_due = upgrade == "none" and release.name != VERSION
    with postgres_server(way) as server:
        server.psql(postgres_dump(release, "postgres"))
        if upgrade == "command":
            idmint("store", "upgrade", "--store", server.uri())
        elif upgrade != "none":
            server.psql(plain_script() if upgrade == "plain" else "CREATE EXTENSION idmint")
        if is_due:
            refusal = idmint("pool", "draw", "p", "--store", server.uri(), status=1).stderr
            assert "run 'idmint store upgrade'" in refusal
        else:
            check_store(release, "postgres", server.uri())
        idmint("store", "upgrade", "--check", "--store", server.uri(), status=4 * is_due)


@not_early
@pytest.mark.parametrize("edition", usual_editions("plain", "extension"))
def test_a_postgres_database_with_an_edition(release, edition):
    kind = edition.split("-")[0]
    upgrade = plain_script() if kind == "plain" else "SELECT idmint_upgrade()"
    with postgres_server(edition) as server:
        server.psql(postgres_dump(release, kind))
        server.psql(upgrade)
        check_store(release, kind, server.uri())
        server.psql("INSERT INTO t SELECT 'acme', '2026-12-31' FROM generate_series(1, 98)")
        assert server.execute("SELECT code FROM t ORDER BY 1") == [(code,) for code in ORDERS]
        assert status("numbers", "--store", server.uri())["used"] == "100"
        (hidden,) = lines("hide", "--code", "k_******,check", *KEY, 42)
        assert server.execute("TABLE hidden") == [(hidden,)]

        for name in ("code_version", "require_version"):
            ((text,),) = server.execute(f"SELECT pg_get_functiondef('idmint.{name}'::regproc)")
            server.execute(re.sub(r" \d+\b", " 99", text))
        check_too_new(server.uri())
        assert "later release" in server.psql(upgrade, check=False).stderr


@pytest.mark.left_out(lambda case: case["release"].name != VERSION, reason="it is an earlier one")
@pytest.mark.left_out(SANITIZED, reason="that build has no extension")
def test_changed_postgres_scripts_have_a_new_version(release):
    changed = [
        kind
        for kind, script in current_scripts().items()
        if script != released_script(kind, release.name)
    ]
    assert not changed


def test_the_etcd_store(release):
    with EtcdCluster(etcd_program("debian")) as cluster:
        for key, value in json.loads((release / "etcd.json").read_text()).items():
            cluster.leader().request("kv/put", key=encoded(key), value=value)
        key = "/idmint/@pools/p"

        def formats():
            stored = json.loads(cluster.contents(key)[key])
            return stored["version"], base64.b64decode(stored["head"])[0]

        check_upgrade(release, "etcd", cluster.url(), formats)
        later = json.loads(cluster.contents(key)[key]) | {"version": 99}
        cluster.leader().request("kv/put", key=encoded(key), value=encoded(json.dumps(later)))
        check_too_new(cluster.url())


def test_the_dump(release, tmp_path):
    store = tmp_path / "new.db"
    later = json.loads((release / "dump.json").read_text()) | {"version": 99}
    refusal = idmint("pool", "restore", "--store", store, input=json.dumps(later), status=1)
    assert "newer release" in refusal.stderr
    for dump in release.glob("*dump.json"):
        idmint("pool", "restore", dump, "--store", store)
    check_pool(store, restored=True)
    if (release / "code_dump.json").exists():
        check_code_pool(store, sorted)
    if not is_early(release):
        check_rest(release, "sqlite", store, ("scoped", "set_back"))


@pytest.mark.left_out(lambda case: case["release"].name == "0.1.0", reason="it had none")
def test_the_odbc_store(release):
    with MariaDBServer() as server:
        server.execute((release / "mariadb.sql").read_text())

        def formats():
            query = "SELECT max(version), max(left(head, 2)) FROM idmint_format, idmint_heads"
            (row,) = server.execute(f"{query} WHERE pool = '{b'p'.hex()}'")
            return tuple(map(int, row))

        check_upgrade(release, "mariadb", server.url(), formats)
        server.execute("INSERT INTO idmint_format VALUES (99)")
        check_too_new(server.url())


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
