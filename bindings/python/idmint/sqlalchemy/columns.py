"""Columns that declare how their keys are made. A value is made when its row is inserted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnDefault,
    ColumnElement,
    Date,
    DefaultClause,
    Index,
    String,
    Table,
    UniqueConstraint,
    bindparam,
    event,
    false,
    select,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Mapper, mapped_column
from sqlalchemy.schema import conv
from sqlalchemy.sql.visitors import InternalTraversal

from idmint._databases import DeclaredPool
from idmint._id_columns import DEFAULT_LAYOUT
from idmint.errors import InvalidError
from idmint.ids import Layout
from idmint.shared import new, set_time
from idmint.sqlalchemy.connections import load_into_every_connection
from idmint.sqlalchemy.migrations import KeyColumn, SqliteDefault, make_pool
from idmint.sqlalchemy.old_columns import check_every_statement
from idmint.sqlalchemy.types import Code, Id


@dataclass(frozen=True)
class Declaration:
    """It travels as the attribute `idmint` of a column's default, which copies of columns keep."""

    key: KeyColumn
    pool: DeclaredPool | None = None


class _Draw(ColumnElement):
    inherit_cache = True
    _traverse_internals = [
        ("idmint", InternalTraversal.dp_plain_obj),
        ("scope", InternalTraversal.dp_clauseelement),
        ("date", InternalTraversal.dp_clauseelement),
    ]

    def __init__(self, declared: Declaration, scope: Any = None, date: Any = None) -> None:
        if date is None and declared.pool and declared.pool.dated:
            date = bindparam(None, type_=Date(), callable_=lambda: _day_of(None))
        self.idmint, self.scope, self.date = declared, scope, date
        self.type = String() if declared.key.code else BigInteger()


@compiles(_Draw)
def _compile(element: _Draw, compiler: Any, **options: Any) -> str:
    # "default" is the dialect of str(statement).
    vendor = "postgresql" if compiler.dialect.name == "default" else compiler.dialect.name
    given = [each for each in (element.scope, element.date) if each is not None]
    places = ("\0" if each is not None else None for each in (element.scope, element.date))
    sql: str = compiler.post_process_text(element.idmint.key.drawn.draw(vendor, *places))
    for each in given:
        sql = sql.replace("\0", compiler.process(each, **options), 1)
    return sql


def new_id(layout: str = DEFAULT_LAYOUT) -> Callable[[], str]:
    """The default for a column of the type `Id(layout)`."""
    Layout(layout)

    def default() -> str:
        return new(layout)

    vars(default)["idmint"] = Declaration(KeyColumn("", "", layout=layout))
    return default


def draw(
    pool: str,
    format: str | None = None,
    *,
    min: int | None = None,
    max: int | None = None,
    scope: str | None = None,
    date: str | None = None,
    warn_below: int | None = None,
    grow_to: int | None = None,
) -> Any:
    """A default that declares a pool: of the numbers from `min` to `max`, or of a format's codes.

    With neither, it draws from a pool that something else makes. `scope` and `date` name other
    columns of the table.
    """
    is_scoped = scope is not None and (format, min, max) != (None, None, None)
    declared = DeclaredPool(pool, min, max, format, warn_below, grow_to, is_scoped)
    if date and not declared.dated:
        raise InvalidError(f"the pool {pool!r} prints no date, so it cannot take one from {date!r}")
    load_into_every_connection()
    check_every_statement()
    key = KeyColumn("", "", pool=pool, code=format, scope=scope, date=date)
    return _Draw(Declaration(key, declared))


def _column(kind: Any, default: Any, options: dict[str, Any]) -> Any:
    if options.get("primary_key"):
        options.setdefault("autoincrement", False)
    elif not default.idmint.key.scope:
        options.setdefault("unique", True)
    # Not as insert_default, which SQLAlchemy 2.1 refuses beside the default of a dataclass.
    return mapped_column(kind, ColumnDefault(default), **options)


def _of_pool(options: dict[str, Any]) -> dict[str, Any]:
    names = ("min", "max", "scope", "date", "warn_below", "grow_to")
    return {name: options.pop(name) for name in names if name in options}


def id_column(layout: str = DEFAULT_LAYOUT, **options: Any) -> Any:
    """A unique column of time-ordered IDs. The options are those of `mapped_column`."""
    return _column(Id(layout), new_id(layout), options)


def pool_column(pool: str, **options: Any) -> Any:
    """A unique column of integers. The options are those of `draw` and of `mapped_column`."""
    return _column(BigInteger(), draw(pool, **_of_pool(options)), options)


def code_column(pool: str, format: str, **options: Any) -> Any:
    """A unique column of codes. The options are those of `draw` and of `mapped_column`."""
    return _column(Code(format), draw(pool, format, **_of_pool(options)), options)


def _declaration(column: Any) -> Declaration | None:
    return getattr(getattr(column.default, "arg", None), "idmint", None)


def declarations(table: Any) -> Iterator[tuple[Any, Declaration]]:
    for column in table.columns:
        if declared := _declaration(column):
            yield column, declared


@event.listens_for(Column, "after_parent_attach")
def _meet_table(column: Any, table: Any) -> None:
    if not isinstance(table, Table) or not (declared := _declaration(column)):
        return
    key = replace(declared.key, table=table.name, column=column.name, schema=table.schema)
    declared = replace(declared, key=key)
    default: Any
    if key.layout:
        default = new_id(key.layout)
    elif key.scope or key.date:
        default = _drawer_by_row(table, declared)
    else:
        default = _Draw(declared)
    vars(default)["idmint"] = declared
    column.default = ColumnDefault(default)
    column.default.column = column
    if all(name is None or _named(table, name) is not None for name in (key.scope, key.date)):
        _constrain(column, key)
    else:
        event.listen(table, "after_parent_attach", lambda *_: _constrain(column, key))
    if key.pool:
        _index(column, key.scope)


def _index(column: Any, scope: str | None) -> None:
    """A draw looks for its value in an index, so the column gets one unless the table has one."""
    table = column.table
    ours = Index(conv(f"ix_{table.name}_{column.name}_draws"), column, _column_flag=True)

    def drop_if_needless(*_: object) -> None:
        keys = (each for each in table.constraints if isinstance(each, UniqueConstraint))
        for other in (table.primary_key, *keys, *table.indexes - {ours}):
            names = [each.name for each in other.columns][:2]
            is_partial = any(option.endswith("_where") for option in other.dialect_kwargs)
            if not is_partial and (names[:1] == [column.name] or names == [scope, column.name]):
                table.indexes.discard(ours)

    drop_if_needless()
    event.listen(table, "after_parent_attach", drop_if_needless)


def _named(table: Any, name: str) -> Any:
    return next((column for column in table.columns if column.name == name), None)


def _constrain(column: Any, key: KeyColumn) -> None:
    table, subject = column.table, f"{key.table}.{key.column}"
    for name in (key.scope, key.date):
        if name and _named(table, name) is None:
            raise InvalidError(f"{subject} draws by the column {name!r}, which its table lacks")
    if not key.scope:
        return
    scope = _named(table, key.scope)
    if column.unique or (column.primary_key and not scope.primary_key):
        raise InvalidError(f"{subject} can be unique only together with its scope, {key.scope!r}")
    if column.unique is None and not column.primary_key:
        # The flag is that of unique=True: a copy of the table gets its own from its column.
        UniqueConstraint(scope, column, _column_flag=True)


def _drawer_by_row(table: Any, declared: Declaration) -> Callable[[Any], Any]:
    def default(context: Any) -> Any:
        scope, date = (
            _value_in_row(_named(table, name), context, is_date) if name else None
            for name, is_date in ((declared.key.scope, False), (declared.key.date, True))
        )
        connection, driver = context.connection, context.connection.connection.driver_connection
        # sqlite3 begins only before a write that it knows of, or the draw would commit by itself.
        if connection.dialect.name == "sqlite" and not driver.in_transaction:
            connection.execute(table.delete().where(false()))
        return connection.scalar(select(_Draw(declared, scope, date)))

    return default


def _value_in_row(column: Any, context: Any, is_date: bool) -> Any:
    # Not get_current_parameters(), which fails for insert(Model).values() with several rows.
    given, drawn = context.current_parameters, context.current_column
    row = drawn.index + 1 if drawn._is_multiparam_column else 0
    value = given.get(f"{column.key}_m{row}", None if row else given.get(column.key))
    # SQLAlchemy works out the defaults in the order of the columns, so this one may be still due.
    if value is None and (default := column.default or column.server_default) is not None:
        is_callable = getattr(default, "is_callable", False)
        value = default.arg(context) if is_callable else getattr(default, "arg", None)
    if hasattr(value, "compile"):
        return value
    if not is_date:
        return bindparam(None, value, column.type)
    return bindparam(None, _day_of(value), Date())


def _day_of(value: Any) -> Any:
    """None leaves today to the database."""
    if isinstance(value := value or set_time(), datetime):
        # PostgreSQL keeps only the moment, so a raw INSERT could know no other zone.
        return (value.astimezone(UTC) if value.tzinfo else value).date()
    return value


@event.listens_for(Table, "before_create")
def _before_create(table: Any, connection: Any, **_: object) -> None:
    for column, declared in declarations(table):
        if declared.pool:
            make_pool(connection, declared.pool)
        if column.server_default is None and (sql := declared.key.default("sqlite")):
            column.server_default = DefaultClause(SqliteDefault(sql))


@event.listens_for(Table, "after_create")
def _after_create(table: Any, connection: Any, **_: object) -> None:
    for column, declared in declarations(table):
        # It does not stay, since Alembic compares defaults by running them, which would draw.
        if isinstance(getattr(column.server_default, "arg", None), SqliteDefault):
            column.server_default = None
        if column.server_default is None:
            replace(declared.key, schema=connection.schema_for_object(table)).attach(connection)


@event.listens_for(Mapper, "mapper_configured")
def _watch_inserts(mapper: Any, _: type) -> None:
    for name, column in mapper.columns.items():
        if isinstance(column, Column) and isinstance(column.type, Id | Code):
            event.listen(mapper, "before_insert", partial(_normalize_given, name, column.type))


def _normalize_given(name: str, kind: Id | Code, mapper: Any, connection: Any, row: Any) -> None:
    """The session knows an object by its key, which must be spelt as in the database."""
    value = vars(row).get(name)
    if isinstance(value, str) and (normal := kind.normalize(value)) != value:
        setattr(row, name, normal)
