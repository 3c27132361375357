"""Defaults, and whole columns for the ORM. A value is made when its row is inserted."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sqlalchemy import BigInteger, Column, ColumnElement, String, event
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Mapper, mapped_column
from sqlalchemy.sql.visitors import InternalTraversal

from idmint._databases import DeclaredPool, require_vendor
from idmint._id_columns import DEFAULT_LAYOUT
from idmint.ids import Layout
from idmint.shared import new
from idmint.sqlalchemy.connections import load_into_every_connection
from idmint.sqlalchemy.types import Code, Id


def new_id(layout: str = DEFAULT_LAYOUT) -> Callable[[], str]:
    """The default for a column of the type `Id(layout)`."""
    Layout(layout)
    return lambda: new(layout)


class _Draw(ColumnElement):
    inherit_cache = True
    _traverse_internals = [("sql", InternalTraversal.dp_string)]

    def __init__(self, pool: DeclaredPool) -> None:
        self.pool = pool
        self.sql = pool.draw
        self.type = String() if pool.format else BigInteger()


@compiles(_Draw)
def _compile(element: _Draw, compiler: Any, **_: object) -> str:
    # "default" is the dialect of str(statement).
    if compiler.dialect.name != "default":
        require_vendor(compiler.dialect.name)
    return element.sql


def draw(pool: str, format: str | None = None) -> Any:
    """SQL that draws a number, or with the pool's format a code. It serves as a default."""
    load_into_every_connection()
    return _Draw(DeclaredPool(pool, code=format))


def _column(kind: Any, default: Any, options: dict[str, Any]) -> Any:
    defaults = {"autoincrement": False} if options.get("primary_key") else {"unique": True}
    return mapped_column(kind, insert_default=default, **defaults | options)


def id_column(layout: str = DEFAULT_LAYOUT, **options: Any) -> Any:
    """A unique column of time-ordered IDs. The options are those of `mapped_column`."""
    return _column(Id(layout), new_id(layout), options)


def pool_column(pool: str, **options: Any) -> Any:
    """A unique column of integers from the pool of this name, which `create_pool` makes."""
    return _column(BigInteger(), draw(pool), options)


def code_column(pool: str, format: str, **options: Any) -> Any:
    """A unique column of codes from a pool that `create_pool` makes with the same format."""
    return _column(Code(format), draw(pool, format), options)


@event.listens_for(Mapper, "mapper_configured")
def _watch_inserts(mapper: Any, _: type) -> None:
    for name, column in mapper.columns.items():
        if not isinstance(column, Column):
            continue
        if isinstance(column.type, Id | Code):
            event.listen(mapper, "before_insert", partial(_normalize_given, name, column.type))


def _normalize_given(name: str, kind: Id | Code, mapper: Any, connection: Any, row: Any) -> None:
    """The session knows an object by its key, which must be spelt as in the database."""
    value = vars(row).get(name)
    if isinstance(value, str) and (normal := kind.normalize(value)) != value:
        setattr(row, name, normal)
