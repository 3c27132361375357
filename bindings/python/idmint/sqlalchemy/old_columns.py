"""Refusing to misuse a column that release 0.2.0 made, which only the database can tell."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, NoReturn
from weakref import WeakKeyDictionary

from sqlalchemy import Engine, Table, TableClause, event
from sqlalchemy.sql import visitors

from idmint._databases import _text
from idmint._id_columns import DEFAULT_LAYOUT, is_in_former_layout
from idmint.errors import InvalidError

EDIT = 'write id_column("20", ...) in the model, or Id("20") and new_id("20")'

_IS_ATTACHED = {
    "sqlite": "SELECT 1 FROM pragma_table_info({table}, {schema}) WHERE name = {column} "
    "AND dflt_value LIKE '%idmint_draw%' UNION SELECT 1 FROM sqlite_master WHERE name = {trigger}",
    "postgresql": "SELECT 1 FROM pg_attrdef, pg_attribute WHERE attrelid = to_regclass({source}) "
    "AND attname = {column} AND (adrelid, adnum) = (attrelid, attnum) "
    "AND pg_get_expr(adbin, adrelid) LIKE '%idmint_draw%'",
}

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


def _columns_at_risk(compiled: Any) -> Iterator[Any]:
    """Those in 24, and those of a pool to which the statement gives a value."""
    for part in visitors.iterate(compiled.statement):
        is_table = isinstance(part, TableClause)
        for column in part.columns if is_table else getattr(part, "base_columns", ()):
            if isinstance(getattr(column, "table", None), TableClause) and is_in_24(column):
                yield column
    table = not compiled.isdelete and getattr(compiled.statement, "table", None)
    for column in table.columns if isinstance(table, Table) else ():
        declared: Any = getattr(getattr(column.default, "arg", None), "idmint", None)
        is_given = {column.key, f"{column.key}_m0"} & compiled.binds.keys()
        is_drawn = declared and declared.pool and compiled.dialect.name in _IS_ATTACHED
        if is_given and is_drawn and not declared.key.drawn.has_trigger:
            yield column


def _require_attached(rows: Any, vendor: str, key: Any) -> None:
    """Until then no draw looks at the column, so one could repeat a value that is given."""
    if vendor == "sqlite":
        # A transaction that reads before it writes fails at once, rather than wait for a lock.
        rows(f"DELETE FROM {key.drawn._source} WHERE 0")
    names = vars(key) | {"source": key.drawn._source, "trigger": key.drawn.trigger_name(vendor)}
    if not rows(_IS_ATTACHED[vendor].format_map({n: _text(each) for n, each in names.items()})):
        raise InvalidError(
            f"{key.table}.{key.column} cannot be given a value until draws look at it; run alembic "
            f"revision --autogenerate and upgrade, or call {key!r}.attach(connection)"
        )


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
        columns = _columns_by_statement[run.compiled] = set(_columns_at_risk(run.compiled))
    dialect, schemas = connection.dialect, run.execution_options.get("schema_translate_map") or {}
    for column in columns:
        table, passed = column.table, _passed_by_dialect.setdefault(dialect, set())
        names = schemas.get(table.schema, table.schema), table.name, column.name
        if names in passed:
            continue
        rows, quote = partial(_rows, connection), partial(_quote, dialect)
        if not is_in_24(column):
            key = replace(column.default.arg.idmint.key, schema=names[0])
            _require_attached(rows, dialect.name, key)
        elif found := is_in_former_layout(rows, dialect.name, quote, names, run.is_crud):
            refuse(column)
        elif found is None:
            continue
        passed.add(names)
