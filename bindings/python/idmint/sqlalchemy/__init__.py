"""Column types and defaults for SQLAlchemy, and a hook for Alembic."""

from idmint.sqlalchemy.columns import code_column, draw, id_column, new_id, pool_column
from idmint.sqlalchemy.migrations import alembic_hook, create_pool, exclude_existing
from idmint.sqlalchemy.types import Code, Id

__all__ = [
    "Code",
    "Id",
    "alembic_hook",
    "code_column",
    "create_pool",
    "draw",
    "exclude_existing",
    "id_column",
    "new_id",
    "pool_column",
]
