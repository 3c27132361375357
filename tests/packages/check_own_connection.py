"""Installing and drawing through an application's own client. check_dotnet.py has that of .NET."""

import os
import shutil
import tarfile
from pathlib import Path

import pytest
from postgres_server import PostgresServer, installation
from product import ROOT, run

PROGRAMS = Path(__file__).with_name("own_connection")
LONG = bool(os.environ.get("IDMINT_LONG"))


def tool(kind, name):
    return Path(run(ROOT / "scripts" / f"{kind}-tool", name).strip())


@pytest.fixture(scope="module")
def server():
    with PostgresServer(installation("15"), tcp=True) as started:
        yield started


@pytest.fixture
def url(server):
    """Of an empty database, for an owner who is no superuser."""
    role = server.new_role()
    return server.uri(server.new_database(role), role)


@pytest.fixture(scope="module")
def node_project(packages, tmp_path_factory):
    folder = shutil.copytree(PROGRAMS, tmp_path_factory.mktemp("node") / "project")
    modules = folder / "node_modules"
    (tarball,) = packages("node", "linux-x64").glob("idmint-*.tgz")
    with tarfile.open(tarball) as archive:
        archive.extractall(modules)
    (modules / "package").rename(modules / "idmint")
    for name in ("pg", "drizzle-orm", "kysely", "typeorm"):
        (modules / name).symlink_to(tool("npm", "orms") / name)
    return folder


@pytest.fixture(scope="module")
def wheel(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    source = ["--no-index", "--no-compile", "--find-links", packages("python", "linux-x64")]
    run("/usr/bin/python3", "-m", "pip", "install", *source, "--target", folder, "idmint")
    return folder


@pytest.mark.parametrize("client", ["pg", "kysely", *["drizzle", "typeorm"] * LONG])
def test_node(node_project, url, client):
    run(tool("conda", "node") / "bin/node", node_project / "clients.mjs", client, url)


@pytest.mark.parametrize("driver", ["psycopg2", "async", *["psycopg"] * LONG])
def test_python(wheel, url, driver):
    home = Path("/usr") if driver == "psycopg2" else tool("pip", "sqlalchemy20")
    environment = os.environ | {"PYTHONPATH": str(wheel)}
    run(home / "bin/python3", PROGRAMS / "drivers.py", driver, url, env=environment)
