"""Django's connections: giving those to SQLite idmint's functions, and asking them quietly."""

import os
from functools import cache
from typing import Any

from django.db import connections
from django.db.backends.signals import connection_created

from idmint._databases import load_extension

_has_pools = False


def load_into_every_connection(for_pools: bool = True) -> None:
    """IDs need the functions only for their column's default, and can do without."""
    global _has_pools
    _has_pools |= for_pools
    _start_loading()


@cache
def _start_loading() -> None:
    connection_created.connect(_load)
    for connection in connections.all(initialized_only=True):
        _load(connection)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_load_again_in_memory)


def _load_again_in_memory() -> None:
    """The extension refuses a parent's connection, but a database in memory is the child's own.

    `manage.py test --parallel` gives one to each of its workers in this way.
    """
    for connection in connections.all(initialized_only=True):
        if connection.vendor == "sqlite" and connection.is_in_memory_db():
            _load(connection)


def _load(connection: Any, **_: object) -> None:
    is_open = connection.vendor == "sqlite" and connection.connection is not None
    if is_open and (_has_pools or can_load(connection)):
        load_extension(connection.connection)


def can_load(connection: Any) -> bool:
    return connection.vendor == "sqlite" and hasattr(connection.connection, "load_extension")


def rows(connection: Any, statement: str, *parameters: Any) -> Any:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        # The driver's own cursor, which assertNumQueries does not count.
        cursor.cursor.execute(statement, *parameters)
        return cursor.fetchall()
