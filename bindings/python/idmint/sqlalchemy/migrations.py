"""Making pools, and keeping Alembic off them."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import DDL, Connection

from idmint._databases import DeclaredPool, DrawnColumn, postgres_script
from idmint.sqlalchemy.connections import load_into
from idmint.sqlalchemy.layouts import check_every_comparison
from idmint.sqlalchemy.types import Code, Id


def _execute(connection: Any, statement: str) -> None:
    # In Alembic's offline mode the connection is a stand-in that prints, and gives no result.
    is_real = isinstance(connection, Connection)
    if is_real:
        load_into(connection.connection)
    result = connection.execute(DDL(statement.replace("%", "%%")))
    if is_real:
        result.close()


def create_pool(
    connection: Any,
    name: str,
    min: int | None = None,
    max: int | None = None,
    *,
    code: str | None = None,
    warn_below: int | None = None,
    grow_to: int | None = None,
) -> None:
    """Makes a pool of the numbers from `min` to `max`, or of the codes in the format `code`.

    It gives the database idmint's functions, and keeps a pool that exists. In a migration, the
    connection is `op.get_bind()`.
    """
    pool = DeclaredPool(name, min, max, code, warn_below, grow_to)
    if connection.dialect.name == "postgresql":
        _execute(connection, postgres_script())
    for statement in pool.statements(connection.dialect.name):
        _execute(connection, statement)


def exclude_existing(
    connection: Any,
    pool: str,
    table: str,
    column: str,
    *,
    code: str | None = None,
    schema: str | None = None,
) -> None:
    """Keeps a pool from issuing the values in a column. `code` is the format of a pool of codes."""
    drawn = DrawnColumn(DeclaredPool(pool, code=code), table, column, schema=schema)
    _execute(connection, drawn.exclusion(connection.dialect.name))


def alembic_hook(
    include_name: Callable[..., bool] | None = None,
    render_item: Callable[..., Any] | None = None,
) -> dict[str, Any]:
    """Options for `context.configure`. They wrap your own two functions, if you have them.

    Alembic then leaves idmint's tables and schemas alone, and imports the types that it writes.
    """
    check_every_comparison()

    def include(name: str | None, kind: str, parents: Any) -> bool:
        if kind == "schema" and name in ("idmint", "idmint_internal"):
            return False
        if kind == "table" and name and name.startswith("idmint_"):
            return False
        return include_name(name, kind, parents) if include_name else True

    def render(kind: str, item: Any, context: Any) -> Any:
        if kind == "type" and isinstance(item, Id | Code):
            context.imports.add("import idmint.sqlalchemy")
            return f"idmint.sqlalchemy.{item!r}"
        return render_item(kind, item, context) if render_item else False

    return {"include_name": include, "render_item": render}
