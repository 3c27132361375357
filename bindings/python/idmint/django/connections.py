"""Django's connections: giving those to SQLite idmint's functions, and asking them quietly."""

import os
from functools import cache
from typing import Any

from django.db import connections
from django.db.backends.signals import connection_created

from idmint._databases import load_extension


@cache
def load_into_every_connection() -> None:
    """Not done on import, because a project that has only IDs needs nothing in its database."""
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
    if connection.vendor == "sqlite" and connection.connection is not None:
        load_extension(connection.connection)


def rows(connection: Any, statement: str, *parameters: Any) -> Any:
    with connection.cursor() as cursor, connection.wrap_database_errors:
        # The driver's own cursor, which assertNumQueries does not count.
        cursor.cursor.execute(statement, *parameters)
        return cursor.fetchall()
