"""Refusing to use a column in the layout 20 as one in 24, which only the database can tell."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

from sqlalchemy import Engine, TableClause, event
from sqlalchemy.sql import visitors

from idmint._id_columns import DEFAULT_LAYOUT, is_in_former_layout
from idmint.errors import InvalidError

EDIT = 'write id_column("20", ...) in the model, or Id("20") and new_id("20")'

_columns_by_statement: WeakKeyDictionary[Any, set[Any]] = WeakKeyDictionary()
# Each engine has a dialect object of its own.
_passed_by_dialect: WeakKeyDictionary[Any, set[Any]] = WeakKeyDictionary()


@cache
def check_every_statement() -> None:
    event.listen(Engine, "before_cursor_execute", _check_statement)


def is_in_24(column: Any) -> bool:
    return getattr(column.type, "layout", None) == DEFAULT_LAYOUT


def refuse(column: Any) -> NoReturn:
    raise InvalidError(
        f"the column {column.table.name}.{column.name} is in the layout 20, whose IDs do not sort "
        f"with those of 24; for it, or for the key that it refers to, {EDIT}"
    )


def _columns_in_24(statement: Any) -> Iterator[Any]:
    for part in visitors.iterate(statement):
        is_table = isinstance(part, TableClause)
        for column in part.columns if is_table else getattr(part, "base_columns", ()):
            if isinstance(getattr(column, "table", None), TableClause) and is_in_24(column):
                yield column


def _quote(dialect: Any, name: str) -> str:
    """For a statement with no parameters, in which a percent sign is not doubled."""
    quoted: str = dialect.identifier_preparer.quote(name)
    return quoted.replace("%%", "%") if dialect.paramstyle.endswith("format") else quoted


def _rows(connection: Any, statement: str) -> Any:
    result = connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
    return result.all() if result.returns_rows else []


def _check_statement(connection: Any, _: Any, sql: str, values: Any, run: Any, many: bool) -> None:
    if run is None or run.compiled is None or run.isddl:
        return
    if (columns := _columns_by_statement.get(run.compiled)) is None:
        columns = _columns_by_statement[run.compiled] = set(_columns_in_24(run.compiled.statement))
    dialect, schemas = connection.dialect, run.execution_options.get("schema_translate_map") or {}
    for column in columns:
        table, passed = column.table, _passed_by_dialect.setdefault(dialect, set())
        names = schemas.get(table.schema, table.schema), table.name, column.name
        if names in passed:
            continue
        rows, quote = partial(_rows, connection), partial(_quote, dialect)
        found = is_in_former_layout(rows, dialect.name, quote, names, run.is_crud)
        if found:
            refuse(column)
        if found is not None:
            passed.add(names)
