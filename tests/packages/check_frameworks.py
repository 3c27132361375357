"""Django and SQLAlchemy, each as a small application that has only the wheel."""

import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from manual import blocks
from postgres_extension import ExtensionServer, Session
from postgres_releases import install_old
from postgres_server import PostgresServer, installation
from product import ROOT, run
from servers import wait_until

HERE = Path(__file__).parent
OLD = HERE / "from_0.2.0"
WORKERS = 4
POOLS = [
    '"customers", 100000, 999999',
    '"orders", 1, 10**6',
    '"vouchers", code="GIFT-****-????,check"',
]
# It puts AA after ZZ. A test's database is a copy of template1, so that one gets it.
DANISH = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'da' IS_TEMPLATE true"


@pytest.fixture(scope="module")
def tools():
    return Path(run(ROOT / "scripts/conda-tool", "frameworks").strip(), "bin")


@pytest.fixture(scope="module")
def package(packages, tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    source = ["--no-index", "--find-links", packages("python", "linux-x64")]
    run(tools / "pip", "install", *source, "--target", folder, "idmint")
    return folder


@pytest.fixture(autouse=True)
def environment(package, tools, monkeypatch):
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", f"{package}:.")
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "settings")
    monkeypatch.setenv("PYTHONWARNINGS", "error::DeprecationWarning")


@pytest.fixture(params=["sqlite", "postgresql"])
def server(request):
    """None for SQLite. A server has no idmint, and its role `shop` is no superuser."""
    if request.param == "sqlite":
        yield None
        return
    with PostgresServer(installation("15")) as server:
        server.execute("ALTER DATABASE template1 IS_TEMPLATE false")
        server.execute("DROP DATABASE template1")
        server.execute(f"CREATE DATABASE template1 {DANISH}")
        server.execute("CREATE ROLE shop LOGIN CREATEDB")
        server.execute("CREATE DATABASE shop", user="shop")
        yield server


def sign_up(_=None):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect("web.socket")
        connection.sendall(b"GET /sign-up HTTP/1.0\r\nHost: shop\r\n\r\n")
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert b" 200 " in head, body
    return json.loads(body)


def is_listening():
    with socket.socket(socket.AF_UNIX) as connection:
        return connection.connect_ex("web.socket") == 0


def serve_with_no_repeat(application):
    """Gives the count of customers that were made."""
    options = ["--preload", f"--workers={WORKERS}", "--bind=unix:web.socket", "--no-control-socket"]
    answers = []

    def all_have_served():
        answers.extend(clients.map(sign_up, range(200)))
        return len({answer["worker"] for answer in answers}) == WORKERS

    with subprocess.Popen(["gunicorn", *options, application]) as web:
        try:
            wait_until(lambda: web.poll() is not None or is_listening(), "it listened")
            with ThreadPoolExecutor(2 * WORKERS) as clients:
                wait_until(all_have_served, "every worker had served")
        finally:
            web.terminate()
    for kind, each in (("ids", 3), ("numbers", 3), ("codes", 1)):
        assert len({key for answer in answers for key in answer[kind]}) == each * len(answers)
    return 3 * len(answers)


def test_a_migration_meets_release_0_1_0(package):
    script = (package / "idmint/databases/idmint_postgres.sql").read_text()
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


def alembic_project(server, monkeypatch):
    shutil.copytree(HERE / "sqlalchemy", ".", dirs_exist_ok=True)
    url = (
        f"postgresql+psycopg://shop@/shop?host={server.host}"
        if server
        else "sqlite:///shop.db?timeout=100"
    )
    monkeypatch.setenv("SHOP_URL", url)
    run("alembic", "init", "migrations")
    shutil.move("env.py", "migrations/env.py")


def test_sqlalchemy(server, monkeypatch):
    alembic_project(server, monkeypatch)
    run("alembic", "revision", "--autogenerate")
    (revision,) = Path("migrations/versions").glob("*.py")
    pools = "".join(f"    idmint.sqlalchemy.create_pool(op.get_bind(), {pool})\n" for pool in POOLS)
    revision.write_text(revision.read_text().replace("    # ### end", pools + "    # ### end", 1))
    assert "idmint.sqlalchemy.Id('24')" in revision.read_text()

    script = run("alembic", "upgrade", "head", "--sql")
    assert "idmint_pool_create('customers'" in script
    if server:
        server.psql(script, server.new_database("shop"), "shop")
    run("alembic", "upgrade", "head")
    table = "Table('not_ours', MetaData(), Column('a', Integer)).create(engine)"
    run("python", "-c", f"from sqlalchemy import *; from shop import engine; {table}")
    assert "No new upgrade operations" in run("alembic", "check")
    unhooked = subprocess.run(["alembic", "-x", "no-hook", "check"], capture_output=True, text=True)
    assert "remove_table" in unhooked.stdout and "idmint" in unhooked.stdout

    assert "skipped" not in run("pytest", "-W", "error::sqlalchemy.exc.SAWarning", "behaviour.py")
    serve_with_no_repeat("shop")


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def in_database(server, script):
    if server:
        server.psql(script, "shop", "shop")
    else:
        with closing(sqlite3.connect("shop.db")) as database:
            database.executescript(script)


def in_sqlalchemy(program):
    prelude = """
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session, aliased
from shop import Base, Customer, Order, engine
session = Session(engine)
"""
    return run("python", "-c", prelude + program)


def sqlalchemy_refusals():
    program = """
for work in (
    lambda: (session.add(Customer()), session.flush()),
    lambda: session.execute(insert(Customer), [{}, {}]),
    lambda: session.execute(delete(Customer).where(Customer.id.made_between(None, "2025-01-01"))),
    lambda: session.execute(select(aliased(Customer).id)),
    lambda: session.get(Customer, "0GWP2SF7K000SLKV2IA0"),
):
    try:
        work()
    except Exception as error:
        print(error)
    session.rollback()"""
    return in_sqlalchemy(program).count('write id_column("20"')


def test_sqlalchemy_stops_until_a_column_in_20_is_named(server, monkeypatch):
    alembic_project(server, monkeypatch)
    shutil.copy(OLD / "sqlalchemy_models.py", "shop.py")
    shutil.copy(OLD / "alembic_migration.txt", "migrations/versions/0001_initial.py")
    run("alembic", "upgrade", "head")
    # By the width alone, and with nothing of Alembic's.
    assert sqlalchemy_refusals() == 5
    in_database(server, (OLD / "rows.sql").read_text())
    widening = subprocess.run(
        ["alembic", "revision", "--autogenerate"], capture_output=True, text=True
    )
    assert 'write id_column("20"' in widening.stderr
    assert len(list(Path("migrations/versions").glob("*.py"))) == 1

    edit("shop.py", "id_column(primary_key", 'id_column("20", primary_key')
    assert "No new upgrade operations" in run("alembic", "check")
    edit("shop.py", '"16", ', "")
    edit("migrations/env.py", "compare_server_default=True", "render_as_batch=True")
    run("alembic", "revision", "--autogenerate")
    run("alembic", "upgrade", "head")
    program = """
session.add(new := Customer())
session.flush()
session.add(Order(customer_id=new.id))
for model in (Order, Customer):
    session.execute(delete(model).where(model.id.made_between(None, "2025-01-01")))
    print([len(id) for id in session.scalars(select(model.id).order_by(model.id))])"""
    assert in_sqlalchemy(program) == "[16, 24]\n[20, 20]\n"


def test_sqlalchemy_knows_the_rows_of_20_in_a_wider_column(server, monkeypatch):
    alembic_project(server, monkeypatch)
    shutil.copy(OLD / "sqlalchemy_models.py", "shop.py")
    in_sqlalchemy("Base.metadata.create_all(engine)")
    in_database(server, (OLD / "rows.sql").read_text())
    assert sqlalchemy_refusals() == 5


LOG_TABLE = """
from idmint.sqlalchemy import Id, new_id
from sqlalchemy import *
log = Table("5% 's", MetaData(), Column("id", Id(), default=new_id()))
entry = insert(log)"""


def test_the_look_at_a_column_needs_no_right_to_read():
    with PostgresServer(installation("15")) as server:
        server.execute("CREATE ROLE shop LOGIN")
        server.execute('CREATE TABLE "5% \'s" (id varchar(24)); GRANT INSERT ON "5% \'s" TO shop')
        url = f"postgresql+psycopg://shop@/postgres?host={server.host}"
        run(
            "python",
            "-c",
            f"{LOG_TABLE}\nwith create_engine({url!r}).begin() as c: c.execute(entry)",
        )
        assert server.execute('SELECT length(id) FROM "5% \'s"') == [(24,)]


def test_the_look_at_a_column_lets_sqlite_wait_for_a_lock():
    program = f"""{LOG_TABLE}
import sqlite3
engine = create_engine("sqlite:///log.db")
log.create(engine)
other = sqlite3.connect("log.db", isolation_level=None, timeout=0)
other.execute("PRAGMA journal_mode = WAL")

def write_meanwhile(connection, cursor, statement, *_):
    if statement.startswith("INSERT"):
        try:
            other.execute("CREATE TABLE meanwhile (a)")
        except sqlite3.OperationalError as error:
            print(error)

event.listen(Engine, "before_cursor_execute", write_meanwhile)
with engine.begin() as connection:
    connection.exec_driver_sql("BEGIN")
    connection.execute(entry)"""
    assert run("python", "-c", program) == "database is locked\n"


def test_the_frameworks_stay_optional():
    program = "import idmint, sys; print({'django', 'sqlalchemy'} & sys.modules.keys())"
    assert run("python", "-c", program) == "set()\n"


def examples(page):
    return [text for _, text in blocks((ROOT / "docs/guides" / page).read_text())]


def test_the_sqlalchemy_guide():
    model, migration, hook, queries = examples("sqlalchemy.md")
    program = f"""
import datetime
from alembic import op
from alembic.config import Config
from alembic.autogenerate import compare_metadata
from alembic.operations import Operations
from alembic.runtime.environment import EnvironmentContext
from sqlalchemy import create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session

class Base(DeclarativeBase): pass
{model}
{migration}
connection = create_engine("sqlite:///shop.db").connect()
context = EnvironmentContext(Config(), None)
{hook}
Base.metadata.create_all(connection)
with Operations.context(context.get_context()):
    upgrade()
session = Session(connection)
session.add_all([Customer(id="D657BHF6ZI6EZ3A2K9QXM4TB"), Customer()])
today = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=1)
last_week = today - datetime.timedelta(days=7)
found, recent = (session.scalar(eval(line)) for line in {queries.splitlines()!r})
changes = compare_metadata(context.get_context(), Base.metadata)
print(found.number, found.card, bool(recent), changes)
"""
    assert re.fullmatch(r"\d{6} C-\w{4}-\w{5} True \[\]\n", run("python", "-c", program))
