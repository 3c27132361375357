"""Changing the store is all it takes: the tests of pools and claims pass on each server."""

import contextlib
import os
import sys
import uuid
from itertools import permutations

import pytest
from etcd_server import EtcdCluster, etcd_program
from mariadb_server import MariaDBServer, MySQLServer
from pool_commands import draw, draw_rest, exclude, figures
from postgres_server import PostgresServer, installation
from product import BUILD, ROOT, SANITIZED, idmint, run

pytestmark = pytest.mark.left_out(SANITIZED, reason="each store's own tests run under sanitizers")

SUITES = ["files/test_export.py", "files/test_dump.py", "claim/test_commands.py"]
SUITES += ["code/test_pools.py", "pool_scopes"]
SERVERS, MOVES = ["postgres", "etcd", "mariadb"], [("sqlite", "mariadb"), ("mariadb", "sqlite")]
MOVES += permutations(["sqlite", "postgres", "etcd"], 2)
if os.environ.get("IDMINT_LONG"):
    SERVERS += ["mysql"]
    MOVES += [("mariadb", "mysql"), ("mysql", "postgres")]
    # tests/behaviours already takes the calls beneath these two to each store.
    SUITES += ["pool/test_commands.py", "files/test_exclude.py"]
    SUITES += ["pool/test_stopping.py", "pool_model", "claim_claims"]


@pytest.fixture(scope="module")
def empty_store(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(PostgresServer(installation("15")))
        etcd = stack.enter_context(EtcdCluster(etcd_program("debian")))
        mariadb = stack.enter_context(MariaDBServer())
        mysql = "mysql" in SERVERS and stack.enter_context(MySQLServer())
        makers = {
            "sqlite": lambda: str(tmp_path_factory.mktemp("store") / "pools.db"),
            "postgres": lambda: server.uri(server.new_database()),
            "etcd": lambda: etcd.url(uuid.uuid4().hex),
            "mariadb": lambda: mariadb.url(mariadb.new_database()),
            "mysql": lambda: mysql.url(mysql.new_database()),
        }
        yield lambda kind: makers[kind]()


@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.parametrize("kind", SERVERS)
def test_a_suite_passes(empty_store, kind, suite):
    in_python = [sys.executable, "-m", "pytest", ROOT / "tests" / suite]
    command = in_python if suite.endswith(".py") else [BUILD / "tests" / suite]
    run(*command, env=os.environ | {"IDMINT_TEST_STORE": empty_store(kind)})


@pytest.mark.parametrize("kinds", MOVES, ids=" to ".join)
def test_a_pool_moves(empty_store, kinds):
    old, new = (("--store", empty_store(kind)) for kind in kinds)
    idmint("pool", "create", "p", "--min=1", "--max=20000", "--warn-below=5", *old)
    idmint("pool", "extend", "p", "--max=40000", *old)
    exclude("p", [*range(1, 40001, 4), 40001], *old)
    drawn = draw("p", 20000, *old)
    idmint("pool", "release", "p", *drawn[:10], *old)
    before = figures("p", *old)

    idmint("pool", "restore", *new, input=idmint("pool", "dump", "p", "--retire", *old).stdout)
    assert "retired" in idmint("pool", "draw", "p", *old, status=1).stderr
    assert figures("p", *new) == before
    idmint("pool", "extend", "p", "--max=50000", *new)
    rest = draw_rest("p", *new)
    assert sorted(drawn[10:] + rest) == [n for n in range(1, 50001) if n % 4 != 1 or n > 40001]
