"""SQLAlchemy, Alembic and FastAPI from PyPI, with the wheel. The tests are in sqlalchemy/."""

import os
import re
from pathlib import Path

import pytest
from frameworks import examples, use
from frameworks import server as server
from postgres_extension import ExtensionServer, Session
from postgres_releases import install_old
from product import run

TESTS = Path(__file__).with_name("sqlalchemy")


@pytest.fixture(autouse=True)
def newest(packages, monkeypatch):
    use("sqlalchemy21", packages, monkeypatch)


def passes(*names):
    options = ["-Werror", "--tb=short", f"--confcutdir={TESTS}", "-o", f"pythonpath={TESTS}"]
    run("python", "-m", "pytest", *options, *(TESTS / name for name in names))


@pytest.mark.parametrize("release", ["20", "21"])
def test_the_shop_and_its_migrations(server, release, packages, monkeypatch):
    use(f"sqlalchemy{release}", packages, monkeypatch)
    if server:
        server.execute("CREATE ROLE server LOGIN")
        monkeypatch.setenv("SHOP_HOST", str(server.host))
    is_whole = not server or release == "21" or os.environ.get("IDMINT_LONG")
    passes("behaviour.py", *["migrating.py"] if is_whole else [])


def test_fastapi():
    passes("web.py")


def test_a_migration_meets_release_0_1_0():
    script = run("python", "-c", "import idmint._databases as it; print(it.postgres_script())")
    with ExtensionServer("15") as server:
        owner = server.new_role()
        plain, extension = (Session(server, server.new_database(owner), owner) for _ in range(2))
        install_old("plain", plain)
        plain.run("SELECT idmint_pool_create('p', 1, 1000000); SELECT idmint_draw('p')")
        plain.run(script)
        plain.run("SELECT idmint_pool_create('p', 1, 1000000, if_not_exists => true)")
        assert plain.value("SELECT used FROM idmint_pools") == 1
        install_old("extension", extension)
        with pytest.raises(Exception, match="ALTER EXTENSION idmint UPDATE"):
            extension.run(script)


def test_the_frameworks_stay_optional():
    program = "import idmint, sys; print({'django', 'sqlalchemy', 'pydantic'} & sys.modules.keys())"
    assert run("python", "-c", program) == "set()\n"


def test_the_guide():
    model, hook, scoped, queries = examples("sqlalchemy.md")
    program = f"""
from datetime import UTC, date, datetime, timedelta
from alembic.config import Config
from alembic.autogenerate import compare_metadata
from alembic.runtime.environment import EnvironmentContext
from sqlalchemy import ForeignKey, create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

class Base(DeclarativeBase): pass
{model}
{scoped}
connection = create_engine("sqlite:///shop.db").connect()
context = EnvironmentContext(Config(), None)
{hook}
Base.metadata.create_all(connection)
session = Session(connection)
session.add_all([Customer(id="D657BHF6ZI6EZ3A2K9QXM4TB"), Customer()])
today = datetime.now(UTC) + timedelta(days=1)
last_week = today - timedelta(days=7)
found, recent = (session.scalar(eval(line)) for line in {queries.splitlines()!r})
session.add(order := Order(customer_id=found.id, placed=date(2025, 1, 1)))
session.flush()
changes = compare_metadata(context.get_context(), Base.metadata)
print(found.number, found.card, order.code, bool(recent), changes)
"""
    expected = r"\d{6} C-\w{4}-\w{5} ORD-2025-\d{5} True \[\]\n"
    assert re.fullmatch(expected, run("python", "-c", program))
