"""What the checks of Django and SQLAlchemy share."""

import json
import os
import socket
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from pathlib import Path
from zipfile import ZipFile

import pytest
from manual import blocks
from postgres_server import PostgresServer, installation
from product import ROOT, run
from servers import wait_until

WORKERS = 4
# It puts AA after ZZ. A test's database is a copy of template1, so that one gets it.
DANISH = "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'da' IS_TEMPLATE true"


@cache
def _unpacked(wheels, parent):
    (wheel,) = wheels.glob("idmint-*-manylinux*_x86_64.whl")
    with ZipFile(wheel) as archive:
        archive.extractall(parent / "idmint-wheel")
    return parent / "idmint-wheel"


def use(group, packages, monkeypatch):
    """Makes `python` that of a group of scripts/pip-tool, with the wheel and warnings as errors."""
    tools = run(ROOT / "scripts/pip-tool", group).strip()
    package = _unpacked(packages("python", "linux-x64"), Path.cwd().parent)
    run(f"{tools}/bin/python", "-m", "compileall", "-q", package)
    monkeypatch.setenv("PATH", f"{tools}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("PYTHONPATH", f"{package}:.")
    monkeypatch.setenv("PYTHONWARNINGS", "error")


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


def examples(page):
    return [text for _, text in blocks((ROOT / "docs/guides" / page).read_text())]
