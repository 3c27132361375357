"""drivers.py KIND URL: idmint.pg through one kind of connection, on an empty database."""

import asyncio
import re
import sys
from datetime import date, datetime, timedelta, timezone
from importlib import import_module
from pathlib import Path

import idmint
import pytest
from idmint import pg

kind, url = sys.argv[1:]
driver = import_module("psycopg2" if kind == "psycopg2" else "psycopg")
loop = asyncio.new_event_loop()
if kind == "async":
    connecting = driver.AsyncConnection.connect(url, row_factory=driver.rows.dict_row)
    connection = loop.run_until_complete(connecting)
else:
    connection = driver.connect(url)


def finished(result):
    return loop.run_until_complete(result) if kind == "async" else result


def call(name, *arguments, commit=True, **options):
    function = getattr(pg, f"{name}_async" if kind == "async" else name)
    try:
        return finished(function(connection, *arguments, **options))
    finally:
        finished(connection.commit() if commit else connection.rollback())


def fails(error, part, *arguments, **options):
    with pytest.raises(error, match=part):
        call(*arguments, **options)


def rows(sql):
    with driver.connect(url) as other, other.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall()


call("install", commit=False)
fails(idmint.NotFoundError, "install", "draw", "small")
call("install")
rows(Path(__file__).with_name("pools.sql").read_text())
call("install")

fails(idmint.ExhaustedError, "5 values left", "draw_many", "small", 6)
assert sorted([call("draw", "small"), *call("draw_many", "small", 4)]) == [1, 2, 3, 4, 5]
fails(idmint.ExhaustedError, "small", "draw", "small")
assert sorted(call("draw_many", "large", 2)) == [2**63 - 3, 2**63 - 2]

scope = "ü'\\ $1 ? %s; --"
call("draw_many", "tills", 3, scope=scope, commit=False)
assert sorted(call("draw_many", "tills", 3, scope=scope)) == [1, 2, 3]
assert rows("SELECT scope FROM idmint_scopes('tills')") == [(scope,)]
late = datetime(2031, 12, 31, 23, tzinfo=timezone(timedelta(hours=-9)))
assert re.fullmatch(r"O-2031-\d", call("draw_code", "orders", scope=7, on_date=late))
assert len(set(call("draw_codes", "days", 10, on_date=date(2031, 12, 31)))) == 10
assert re.fullmatch(r"\d{8}-\d", call("draw_code", "days"))

fails(idmint.NotFoundError, "absent", "draw", "absent")
fails(idmint.OutOfRangeError, "negative", "draw_many", "small", -1)
for wrong in (None, "", "a\0", "\ud800"):
    fails(idmint.InvalidError, None, "draw", "tills", scope=wrong)
for wrong in ("today", "2031-02-30"):
    fails(idmint.InvalidError, "date", "draw_code", "days", on_date=wrong)
finished(connection.cursor().execute("SET default_transaction_read_only = on"))
finished(connection.commit())
fails(driver.errors.ReadOnlySqlTransaction, None, "draw", "tills", scope=1)
