"""What etcd and the ODBC servers show of a setback to a client that has no witness."""

import json
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from etcd_relay import Relay
from etcd_server import EtcdCluster, encoded
from mariadb_server import MariaDBServer, MySQLServer
from pool_commands import status
from postgres_server import PostgresServer, installation
from product import SANITIZED, idmint, lines, run
from store_client import Client, create_pool

TABLES = ["format", "heads", "pages", "claims"]


class Strangers:
    """Each draws once, from a state directory of its own."""

    def __init__(self, folder: Path, patch: pytest.MonkeyPatch) -> None:
        self.folder, self.patch, self.values = folder, patch, []

    def draw(self, store: str) -> int:
        """Gives the number of setbacks on record."""
        self.patch.setenv("IDMINT_STATE", tempfile.mkdtemp(dir=self.folder))
        self.values += lines("pool", "draw", "p", "-n", 5, "--store", store)
        assert len(set(self.values)) == len(self.values)
        return int(status("p", "--store", store)["setbacks"])


@pytest.fixture
def strangers(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Strangers:
    return Strangers(tmp_path, monkeypatch)


@pytest.fixture(scope="module", params=[MariaDBServer] + ([] if SANITIZED else [MySQLServer]))
def server(request: pytest.FixtureRequest) -> Iterator[MariaDBServer]:
    with request.param(tcp=True, accounts=True) as running:
        yield running


def test_etcd_is_restored_under_its_old_cluster_id(program: Path, strangers: Strangers) -> None:
    with EtcdCluster(program) as cluster:
        store = cluster.url()
        create_pool(store, size=10**9)
        for setbacks in range(2):
            assert [strangers.draw(store) for _ in range(3)] == [setbacks] * 3
            snapshot, before = cluster.back_up(), cluster.leader().request("maintenance/status")
            strangers.draw(store)
            cluster.restore(snapshot)
            # Other programs' writes take the revision and the log past where they were.
            for _ in range(30):
                after = cluster.leader().request("kv/put", key=encoded("other"))
            for same in ("cluster_id", "raft_term"):
                assert after["header"][same] == before["header"][same]
            assert strangers.draw(store) == setbacks + 1
        cluster.members[0].restart()
        cluster.leader()
        assert strangers.draw(store) == 2


def test_etcd_that_hides_its_status_is_judged_by_its_term(
    program: Path, strangers: Strangers
) -> None:
    with EtcdCluster(program) as cluster, Relay(cluster.members[0]) as relay:
        relay.status = (403, json.dumps({"code": 7, "message": "permission denied"}).encode())
        store = cluster.url(endpoints=[relay.endpoint])
        create_pool(store, size=10**9)
        cluster.members[0].restart()
        cluster.leader()
        assert [strangers.draw(each) for each in (cluster.url(), store)] == [0, 0]
        snapshot = cluster.back_up()
        strangers.draw(store)
        cluster.restore(snapshot)
        cluster.leader()
        assert [strangers.draw(each) for each in (store, cluster.url(), store)] == [1, 1, 1]


def test_a_busy_client_seldom_asks_for_etcds_status(cluster: EtcdCluster, prefix: str) -> None:
    create_pool(cluster.url(prefix))
    with (
        Relay(cluster.members[0]) as relay,
        Client(cluster.url(prefix, [relay.endpoint])) as client,
    ):
        before, start = relay.requests, time.monotonic()
        for _ in range(50):
            client.ask("reserve 1")
        assert relay.requests - before <= 2 * 50 + 1 + (time.monotonic() - start) / 2


@pytest.mark.parametrize("program", ["conda"], indirect=True)
def test_an_etcd_that_can_lose_a_write_is_only_read(program: Path) -> None:
    with EtcdCluster(program) as old:
        assert "etcd 3.4.16 at" in create_pool(old.url(), status=1).stderr
        assert "can lose a write" in idmint("hosts", "claim", "--store", old.url(), status=1).stderr
        assert lines("pool", "list", "--store", old.url()) == []
        assert old.contents("/") == {}


def test_the_least_releases_of_etcd(cluster: EtcdCluster, prefix: str) -> None:
    refused = ["3.3.27", "3.4.3", "3.4.21", "3.5.0-rc.1", "3.5.5"]
    create_pool(cluster.url(prefix))
    with Relay(cluster.members[0]) as relay:
        store = cluster.url(prefix, [relay.endpoint])
        for release in [*refused, "3.4.22", "3.5.6", "3.5.21", "3.6.0", "3.10.1", "4.0.0"]:
            relay.status = (200, json.dumps({"header": {}, "version": release}).encode())
            drawn = idmint("pool", "draw", "p", "--store", store, status=int(release in refused))
            assert (f"etcd {release} at" in drawn.stderr) == (release in refused)


def test_a_dump_is_loaded_at_once(server: MariaDBServer, strangers: Strangers) -> None:
    """The account has the rights that the manual names, on tables of the previous format."""
    database = server.new_database()
    create_pool(server.url(database), size=10**9)
    grants = [f"GRANT SELECT, INSERT, UPDATE, DELETE ON idmint_{t} TO {database}" for t in TABLES]
    setup = [f"CREATE USER {database}", *grants, "UPDATE idmint_format SET version = 1"]
    server.execute("; ".join(setup), database)
    store, dump = server.url(database, user=database), server.dump(database)
    assert strangers.draw(store) == 0
    server.execute(dump, database)
    assert strangers.draw(store) == 1
    assert server.execute("SELECT MAX(version) FROM idmint_format", database) == [["2"]]

    server.execute("SET GLOBAL time_zone = '+09:00'")
    assert strangers.draw(store) == 1
    server.crash_and_restart()
    assert strangers.draw(store) == 1


@pytest.mark.parametrize("server", [MariaDBServer], indirect=True)
def test_a_draw_waits_for_the_pages_of_a_dump(server: MariaDBServer, strangers: Strangers) -> None:
    database = server.new_database()
    store = server.url(database)
    create_pool(store, size=10**9)
    dump = server.dump(database)
    strangers.draw(store)
    pages = "DROP TABLE IF EXISTS `idmint_pages`"
    slow = dump.replace(pages, f"DO SLEEP(0.5); {pages}")
    with ThreadPoolExecutor() as threads:
        loading = threads.submit(server.execute, slow, database)
        while not loading.done() and "SLEEP" not in str(server.execute("SHOW PROCESSLIST")):
            time.sleep(0.01)
        drawn = idmint("pool", "draw", "p", "--store", store, status=None)
        loading.result()
    # On a slow machine the draw may come just when there is no table of pages.
    assert drawn.returncode == 0 or "idmint_pages" in drawn.stderr
    assert strangers.draw(store) == 1
    idmint("pool", "dump", "p", "--store", store)


@pytest.mark.left_out(SANITIZED, reason="the driver is not built with sanitizers")
def test_postgres_through_odbc(strangers: Strangers) -> None:
    settings = {"fsync": "on", "synchronous_commit": "on"}
    with PostgresServer(installation("15"), settings, tcp=True) as server:

        def store(database: str = "shop", user: str = "postgres") -> str:
            driver = "odbc:Driver={PostgreSQL Unicode};Server=127.0.0.1"
            return f"{driver};Port={server.port};Database={database};UID={user}"

        server.execute("CREATE DATABASE shop")
        create_pool(store(), size=10**9)
        rights = "CREATE ROLE app LOGIN; GRANT ALL ON ALL TABLES IN SCHEMA public TO app"
        server.psql(f"{rights}; REVOKE ALL ON FUNCTION pg_control_system FROM PUBLIC", "shop")
        dump = run(server.binaries / "pg_dump", "--clean", "-d", server.uri("shop"))
        assert [strangers.draw(store(user=user)) for user in ("app", "postgres", "app")] == [0] * 3
        server.psql(dump, "shop")
        assert strangers.draw(store(user="app")) == 1
        assert [strangers.draw(store(user=user)) for user in ("postgres", "app")] == [2, 2]

        server.execute("CREATE DATABASE copy TEMPLATE shop")
        strangers.draw(store())
        assert strangers.draw(store("copy")) == 3
        server.stop()
        (server.data / "standby.signal").touch()
        server.start()
        server.execute("SELECT pg_promote()")
        assert strangers.draw(store("copy")) == 4
