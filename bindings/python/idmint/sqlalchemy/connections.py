"""Giving SQLAlchemy's SQLite connections idmint's functions."""

import sqlite3
from functools import cache
from typing import Any

from sqlalchemy import event
from sqlalchemy.pool import Pool

from idmint._databases import SQLITE_EXTENSION, load_extension


@cache
def load_into_every_connection() -> None:
    """Not done on import, because a program that has only IDs needs nothing in its database."""
    # Unlike "connect", this also meets connections that were opened earlier.
    event.listen(Pool, "checkout", lambda _, record, connection: load_into(connection))


def load_into(pooled: Any) -> None:
    if pooled.info.get(__name__):
        return
    driver = pooled.driver_connection
    if isinstance(driver, sqlite3.Connection):
        load_extension(driver)
    elif type(driver).__module__.startswith("aiosqlite"):
        pooled.dbapi_connection.run_async(_load_into_aiosqlite)
    pooled.info[__name__] = True


async def _load_into_aiosqlite(connection: Any) -> None:
    await connection.enable_load_extension(True)
    try:
        await connection.load_extension(SQLITE_EXTENSION)
    finally:
        await connection.enable_load_extension(False)
