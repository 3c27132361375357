"""The applications in examples/orms, with their migration tools, on SQLite and PostgreSQL."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import tarfile
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import pytest
from manual import sql_under
from postgres_server import PostgresServer, installation
from product import ROOT, idmint, lines, run

EXAMPLES = ROOT / "examples/orms"
CUSTOMERS = 200
PAIRS = [("drizzle", "postgres"), ("typeorm", "sqlite"), ("prisma", "postgres")]
if os.environ.get("IDMINT_LONG"):
    PAIRS += [("drizzle", "sqlite"), ("typeorm", "postgres"), ("prisma", "sqlite")]
PUSH = ["drizzle-kit", "push", "--force", "--config", "drizzle/config.mjs"]
TYPEORM_SOURCE = ["-d", "typeorm/data-source.mjs"]


def tool(kind, name):
    return Path(run(ROOT / "scripts" / f"{kind}-tool", name).strip())


@pytest.fixture(scope="module")
def project(packages, tmp_path_factory):
    """The examples with their packages, and the PATH of their programs."""
    folder = shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("orms") / "shop")
    (tarball,) = packages("node", "linux-x64").glob("idmint-*.tgz")
    with tarfile.open(tarball) as archive:
        archive.extractall(folder.parent / "modules")
    modules, orms = folder.parent / "modules", tool("npm", "orms")
    (modules / "package").rename(modules / "idmint")
    for package in orms.iterdir():
        (modules / package.name).symlink_to(package)
    (folder / "node_modules").symlink_to(modules)
    run(tool("npm", "lint") / ".bin/tsc", "-p", folder / "typeorm")
    return folder, f"{tool('conda', 'node')}/bin:{orms}/.bin:{os.environ['PATH']}"


@pytest.fixture(scope="module")
def server():
    with PostgresServer(installation("15"), tcp=True) as started:
        yield started


class Sqlite:
    """Its file also has a pool, as with the SQLite extension."""

    def __init__(self):
        self.url = self.other_store = os.path.abspath("shop.db")
        self.store = f"{self.url}.pools"
        self.rows("PRAGMA journal_mode = wal")

    def move_pools_out(self):
        self.other_store = shutil.move(self.url, self.store)
        self.rows("PRAGMA journal_mode = wal")

    def rows(self, query, path=None):
        with contextlib.closing(sqlite3.connect(path or self.url)) as connection:
            return connection.execute(query).fetchall()

    def idmint_objects(self):
        query = "SELECT sql FROM sqlite_schema WHERE name LIKE 'idmint%' ORDER BY 1"
        return self.rows(query, self.other_store)


class Postgres:
    """Its owner is no superuser. It also has the plain edition, in the schema of the tables."""

    def __init__(self, server):
        role = server.new_role()
        self.server, self.login = server, (server.new_database(role), role)
        self.url = self.store = self.other_store = server.uri(*self.login)
        server.psql(idmint("sql", "postgres").stdout, *self.login)

    def rows(self, query):
        return self.server.execute(query, None, *self.login)

    def idmint_objects(self):
        return self.rows("""
            SELECT pg_describe_object(classid, objid, 0) FROM pg_depend
            WHERE refclassid = 'pg_namespace'::regclass
              AND pg_describe_object(classid, objid, 0) LIKE '%idmint%' ORDER BY 1""")


@pytest.fixture
def database(request, project, monkeypatch):
    folder, path = project
    shutil.copytree(folder, ".", symlinks=True, dirs_exist_ok=True)
    made = Sqlite() if request.param == "sqlite" else Postgres(request.getfixturevalue("server"))
    idmint("pool", "create", "other", "--min=1", "--max=9", "--store", made.url)
    for name, value in {"PATH": path, "DATABASE_URL": made.url, "PORT": "0"}.items():
        monkeypatch.setenv(name, value)
    # Most of the time goes into loading the same modules again.
    monkeypatch.setenv("NODE_COMPILE_CACHE", str(folder.parent / "compiled"))
    return made


def migrate_with_drizzle():
    run(*PUSH)
    run("drizzle-kit", "generate", "--config", "drizzle/config.mjs")
    (script,) = Path("drizzle/migrations").glob("*.sql")
    return script.read_text()


def migrate_with_typeorm():
    run("typeorm", "migration:generate", "first", *TYPEORM_SOURCE)
    run("typeorm", "schema:sync", *TYPEORM_SOURCE)
    (script,) = Path().glob("*-first.ts")
    return script.read_text()


def migrate_with_prisma():
    return run("node", "prisma/update.mjs")


MIGRATE = {
    "drizzle": migrate_with_drizzle,
    "typeorm": migrate_with_typeorm,
    "prisma": migrate_with_prisma,
}
IS_SETTLED = {
    "drizzle": lambda: "No changes detected" in run(*PUSH),
    "typeorm": lambda: "up to date" in run("typeorm", "schema:log", *TYPEORM_SOURCE),
    "prisma": lambda: migrate_with_prisma() == "",
}


def add_customers(orm):
    """Gives the workers that answered, and the customers that they reported."""

    def post(number):
        with contextlib.closing(HTTPConnection(address, timeout=60)) as connection:
            connection.request("POST", "/", f"name {number}")
            response = connection.getresponse()
            assert response.status == 201
            return response.getheader("worker"), json.load(response)

    with subprocess.Popen(["node", "server.mjs", orm], stdout=subprocess.PIPE, text=True) as node:
        try:
            (url,) = {node.stdout.readline() for _ in range(4)}
            address = url.strip().removeprefix("http://")
            with ThreadPoolExecutor(16) as threads:
                workers, customers = zip(*threads.map(post, range(CUSTOMERS)), strict=True)
        finally:
            node.terminate()
    assert node.returncode == 0
    return set(workers), customers


@pytest.mark.parametrize(("orm", "database"), PAIRS, indirect=["database"])
def test_four_workers_repeat_nothing_and_migrations_leave_idmint_alone(database, orm):
    if orm == "prisma" and isinstance(database, Sqlite):
        asked = subprocess.run(["node", "prisma/update.mjs"], capture_output=True, text=True)
        assert asked.returncode == 1 and "Drop table idmint_" in asked.stderr
        database.move_pools_out()
    before = database.idmint_objects()
    script = MIGRATE[orm]()
    assert "customer" in script and "idmint" not in script.replace("DEFAULT idmint_draw", "")
    assert database.idmint_objects() == before != []
    for _ in range(2):
        run("node", "create-pools.mjs")

    workers, customers = add_customers(orm)
    assert len(workers) == 4
    if isinstance(database, Postgres):
        database.rows(*sql_under("guides/node-orms.md", "Time order"))
    assert IS_SETTLED[orm]()
    rows = database.rows("SELECT id, number, referral, name FROM customer")
    assert sorted(rows) == sorted(
        (one["id"], one["number"], one["referral"], one["name"]) for one in customers
    )
    ids, numbers, referrals, _ = map(set, zip(*rows, strict=True))
    assert len(ids) == len(numbers) == len(referrals) == CUSTOMERS
    assert all(re.fullmatch("[0-9A-Z]{24}", id) for id in ids)
    assert all(re.fullmatch(r"REF-\w{4}-\w{5}", code) for code in referrals)
    # The workers gave their blocks back, so each pool has lost just what the rows have.
    for pool in ("customers", "referrals"):
        status = idmint("pool", "status", pool, "--json", "--store", database.store).stdout
        assert int(json.loads(status)["used"]) == CUSTOMERS
    assert len(lines("pool", "draw", "other", "-n", 9, "--store", database.other_store)) == 9


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_drizzle_needs_its_filters(database):
    # With its table in place, it has no need to ask whether that is one of idmint's, renamed.
    run(*PUSH)
    config = Path("drizzle/config.mjs")
    config.write_text(re.sub(r"\w+Filter: .*", "", config.read_text()))
    before = database.idmint_objects()
    run(*PUSH)
    assert set(database.idmint_objects()) < set(before)


def test_the_manual_quotes_the_examples():
    def words(text):
        return "".join(text.split())

    sources = [words(path.read_text()) for path in EXAMPLES.rglob("*.m[jt]s")]
    manual = (ROOT / "docs/guides/node-orms.md").read_text()
    blocks = re.findall(r"```[jt]s\n(.*?)```", manual, re.DOTALL)
    assert blocks
    assert not [block for block in blocks if not any(words(block) in each for each in sources)]
