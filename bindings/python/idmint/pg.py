"""Pools in PostgreSQL, through the application's own DB-API connection.

Nothing here commits: a value is yours once your transaction does. The `_async` forms take
psycopg's AsyncConnection.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from operator import index
from typing import Any
from uuid import uuid4

from idmint import errors
from idmint._arguments import Day, ScopeText, day_text, scope_text, utf8
from idmint._databases import postgres_script


def install(connection: Any) -> None:
    """Installs or upgrades idmint's SQL, unless the database has no need of it."""
    _values(connection, postgres_script())


def draw(connection: Any, pool: str, *, scope: ScopeText | None = None) -> int:
    """One number. A scoped pool needs the scope."""
    return draw_many(connection, pool, 1, scope=scope)[0]


def draw_many(
    connection: Any, pool: str, count: int, *, scope: ScopeText | None = None
) -> list[int]:
    """All `count` numbers, or an error that may leave a gap."""
    return list(map(int, _values(connection, _draw("idmint_draw", pool, count, scope))))


def draw_code(
    connection: Any, pool: str, *, scope: ScopeText | None = None, on_date: Day | None = None
) -> str:
    """One code. A format that prints a date gets the server's in UTC, unless `on_date` is given."""
    return draw_codes(connection, pool, 1, scope=scope, on_date=on_date)[0]


def draw_codes(
    connection: Any,
    pool: str,
    count: int,
    *,
    scope: ScopeText | None = None,
    on_date: Day | None = None,
) -> list[str]:
    """All `count` codes, or an error that may leave a gap."""
    return _values(connection, _draw("idmint_draw_code", pool, count, scope, on_date))


async def install_async(connection: Any) -> None:
    """`install` for an AsyncConnection."""
    await _values_async(connection, postgres_script())


async def draw_async(connection: Any, pool: str, *, scope: ScopeText | None = None) -> int:
    """`draw` for an AsyncConnection."""
    return (await draw_many_async(connection, pool, 1, scope=scope))[0]


async def draw_many_async(
    connection: Any, pool: str, count: int, *, scope: ScopeText | None = None
) -> list[int]:
    """`draw_many` for an AsyncConnection."""
    return list(map(int, await _values_async(connection, _draw("idmint_draw", pool, count, scope))))


async def draw_code_async(
    connection: Any, pool: str, *, scope: ScopeText | None = None, on_date: Day | None = None
) -> str:
    """`draw_code` for an AsyncConnection."""
    return (await draw_codes_async(connection, pool, 1, scope=scope, on_date=on_date))[0]


async def draw_codes_async(
    connection: Any,
    pool: str,
    count: int,
    *,
    scope: ScopeText | None = None,
    on_date: Day | None = None,
) -> list[str]:
    """`draw_codes` for an AsyncConnection."""
    return await _values_async(connection, _draw("idmint_draw_code", pool, count, scope, on_date))


def _literal(text: bytes | None) -> str:
    """Drivers differ in how they take parameters. Hexadecimal is text whatever the settings."""
    return "NULL::text" if text is None else f"convert_from(decode('{text.hex()}', 'hex'), 'UTF8')"


def _draw(
    function: str, pool: str, count: int, scope: ScopeText | None, on_date: Day | None = None
) -> str:
    if index(count) < 0:
        raise errors.OutOfRangeError(f"the count is {count}, and cannot be negative")
    given = [_literal(utf8(pool))]
    if scope is not None or on_date is not None:
        given.append(_literal(scope_text(scope)))
    if (day := day_text(on_date)) is not None:
        # PostgreSQL would also read other forms, by the session's time zone and date style.
        if not re.fullmatch(rb"\d{4}-\d\d-\d\d", day):
            raise errors.InvalidError("a date is written as YYYY-MM-DD")
        given.append(f"DATE '{day.decode()}'")
    # A caching proxy keeps no answer that calls random(), and one that did would never see the
    # same statement again.
    return (
        f"SELECT {function}({', '.join(given)})::text AS value "
        f"FROM generate_series(1, idmint_enough({given[0]}, {index(count):d})) "
        f"WHERE random() < 1 AND '{uuid4()}' <> ''"
    )


@contextmanager
def _own_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Django wraps the driver's error.
        details = getattr(error, "diag", None) or getattr(error.__cause__, "diag", None)
        if not details or not (own := re.search(rf"#{details.sqlstate}=(\d)", postgres_script())):
            raise
        advice = "; call install(), or check search_path" if details.sqlstate == "42883" else ""
        raise errors.error_for(int(own[1]), details.message_primary + advice) from error


def _value(row: Any) -> str:
    """The connection may give its rows as dictionaries, or as bare values."""
    if isinstance(row, Mapping):
        return str(row["value"])
    return row if isinstance(row, str) else str(row[0])


def _values(connection: Any, sql: str) -> list[str]:
    with _own_errors(), closing(connection.cursor()) as cursor:
        cursor.execute(sql)
        return list(map(_value, cursor.fetchall())) if sql.startswith("SELECT") else []


async def _values_async(connection: Any, sql: str) -> list[str]:
    with _own_errors():
        async with connection.cursor() as cursor:
            await cursor.execute(sql)
            return list(map(_value, await cursor.fetchall())) if sql.startswith("SELECT") else []
