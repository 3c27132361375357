"""Each guide's commands, run from top to bottom in one shell, as a reader would."""

import os
import re
import shlex
import subprocess

import pytest
from manual import blocks, readme_step, shape, sql_under, steps_in, steps_of
from postgres_server import PostgresServer, installation
from product import BUILD, ROOT

GUIDES = ROOT / "docs/guides"
HERE = ["ids.md", "pools.md", "codes.md", "postgres.md"]
# These need a framework or a table under load. Their tests take the examples from the page.
ELSEWHERE = {
    "deployment.md": "cli/test_deployment.py",
    "django.md": "packages/check_django.py",
    "sqlalchemy.md": "packages/check_sqlalchemy.py",
    "mysql.md": "manual/test_mysql_guide.py",
    "node-orms.md": "packages/check_node_orms.py",
    "postgres-ids.md": "postgres_sql/test_id_jobs.py",
}
END = "--end of step--"


@pytest.fixture(scope="module")
def postgres():
    with PostgresServer(installation("15")) as server:
        server.execute("CREATE ROLE owner LOGIN; CREATE ROLE app LOGIN")
        yield server


@pytest.fixture
def shell(postgres, tmp_path):
    """Runs a script in an empty folder, as one who owns the database "shop"."""
    postgres.execute("DROP DATABASE IF EXISTS shop")
    postgres.execute("CREATE DATABASE shop OWNER owner")
    (tmp_path / "build").symlink_to(BUILD)
    settings = {"PGHOST": postgres.host, "PGUSER": "owner", "PSQLRC": os.devnull}
    settings["PATH"] = f"{BUILD}/bin:{postgres.binaries}:{os.environ['PATH']}"

    def run(script):
        return subprocess.run(
            ["bash", "-o", "pipefail", "-c", script],
            cwd=tmp_path,
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        ).stdout

    return run


def follow(shell, steps):
    output = shell("".join(f'{command}\necho "{END}$?"\n' for command, _ in steps))
    results = re.findall(rf"(.*?){END}(\d+)\n", output, re.S)
    for (command, shown), (printed, status) in zip(steps, results, strict=True):
        is_refusal = re.fullmatch(r"idmint: .*\n", shown or "") is not None
        assert (status != "0") == is_refusal, f"{command}\n{printed}"
        assert shown is None or shape(printed) == shape(shown), f"{command}\n{printed}"
    return [printed for printed, _ in results]


@pytest.mark.parametrize("page", HERE)
def test_a_guide(shell, page):
    assert follow(shell, steps_in((GUIDES / page).read_text()))


def test_running_pools_in_postgres(shell):
    follow(shell, steps_in((GUIDES / "postgres.md").read_text()))
    health = follow(shell, steps_in((GUIDES / "postgres-operations.md").read_text()))[0]
    assert health == ""


def test_idmint_in_a_schema_of_its_own(shell):
    schema = ";".join(sql_under("guides/postgres-operations.md", "Migration tools"))
    install = "(echo 'SET search_path = ext;'; idmint sql postgres) | psql -v ON_ERROR_STOP=1 shop"
    draw = "SELECT ext.idmint_pool_create('p', 7, 7, warn_below => 0); SELECT ext.idmint_draw('p')"
    steps = steps_of("sql", schema) + steps_of("sh", install) + steps_of("sql", draw)
    assert follow(shell, steps)[-1].split() == ["7"]


def test_every_guide_is_run_somewhere():
    apart = ["postgres-operations.md"]
    assert {page.name for page in GUIDES.iterdir()} == {*HERE, *ELSEWHERE, *apart}
    for page, test in ELSEWHERE.items():
        assert page in (ROOT / "tests" / test).read_text()


def test_the_readmes_restored_backup(shell):
    (demo,) = [block for block in blocks((ROOT / "README.md").read_text()) if block[0] == "console"]
    printed = follow(shell, steps_of(*demo))
    assert printed[3].strip() != printed[-1].splitlines()[-1]


def test_the_page_of_the_sqlite_extension(shell):
    script = "".join(text for _, text in blocks((ROOT / "docs/reference/sqlite.md").read_text()))
    script += "SELECT code FROM purchase"
    (printed,) = follow(shell, [(f"sqlite3 -bail shop.db <<< {shlex.quote(script)}", None)])
    assert re.search(r"^(\w{4}-){3}\w{4}\|\d{6}\n1\n.*^ORD-2026-\d{5}$", printed, re.M | re.S)


def test_the_readmes_sql(shell):
    install, program = readme_step("PostgreSQL")
    printed = follow(shell, steps_of("sh", install) + steps_of("sql", program))
    assert re.search(r"^[0-9A-Z]{16}\|\d{6}$", printed[-1], re.M)
