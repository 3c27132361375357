"""Columns for SQLAlchemy, and what Alembic's migrations call."""

import sys

from idmint.sqlalchemy.columns import code_column, draw, id_column, new_id, pool_column
from idmint.sqlalchemy.migrations import (
    KeyColumn,
    SqliteDefault,
    alembic_hook,
    create_pool,
    exclude_existing,
)
from idmint.sqlalchemy.types import Code, Id

__all__ = [
    "Code",
    "Id",
    "KeyColumn",
    "SqliteDefault",
    "alembic_hook",
    "code_column",
    "create_pool",
    "draw",
    "exclude_existing",
    "id_column",
    "new_id",
    "pool_column",
]

# An env.py that lacks the hook must still make the pools, and never drop their tables.
if "alembic" in sys.modules:
    alembic_hook()
