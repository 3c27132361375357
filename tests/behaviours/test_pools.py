"""Runs each behaviour of pools.txt through each way to reach a pool."""

import contextlib
import os

import pytest
from behaviour_drivers import Command, Library, Postgres, Sqlite
from behaviour_runs import TABLE, failures
from etcd_server import EtcdCluster, etcd_program
from mariadb_server import MariaDBServer
from postgres_editions import Edition, new_server
from product import SANITIZED
from servers import memory_or_disk
from sqlite_extension import Database

LIBRARY = ["library-sqlite", "library-etcd", "library-postgres"]
LIBRARY += ["library-odbc"] if os.environ.get("IDMINT_LONG") else []
SQL = ["sqlite-extension", "postgres-extension", "postgres-plain"]
FIRST_WITH_SCOPES = "each scope has the whole range, in an order of its own"


@pytest.fixture(scope="module")
def server():
    with new_server("15") as running:
        yield running


# The servers' stores and the extensions have tests of their own that run under sanitizers.
@pytest.fixture(scope="module", params=LIBRARY[:1] if SANITIZED else LIBRARY + SQL)
def driver(request, tmp_path_factory):
    name, path = request.param, tmp_path_factory.mktemp("store") / "pools.db"
    with contextlib.ExitStack() as stack:
        if name == "library-sqlite":
            made = Library(path)
        elif name == "library-etcd":
            cluster = EtcdCluster(etcd_program("debian"), parent=memory_or_disk())
            made = Library(stack.enter_context(cluster).url())
        elif name == "library-postgres":
            server = request.getfixturevalue("server")
            made = Library(server.uri(server.new_database()))
        elif name == "library-odbc":
            made = Library(stack.enter_context(MariaDBServer()).url())
        elif name == "sqlite-extension":
            made = Sqlite(Database(path), path)
        else:
            edition = Edition(name.removeprefix("postgres-"), request.getfixturevalue("server"))
            session = edition.new_session()
            made = Postgres(session.connection, session.uri)
        made.name = name
        yield made
        made.close()


@pytest.mark.parametrize("title", TABLE)
def test_behaviour(driver, title):
    if wrong := failures(driver, title):
        pytest.fail("\n".join(wrong), pytrace=False)


@pytest.mark.parametrize("title", list(TABLE)[list(TABLE).index(FIRST_WITH_SCOPES) :])
def test_scopes_in_the_command(tmp_path, title):
    with contextlib.closing(Command(tmp_path / "pools.db")) as driver:
        if wrong := failures(driver, title):
            pytest.fail("\n".join(wrong), pytrace=False)
