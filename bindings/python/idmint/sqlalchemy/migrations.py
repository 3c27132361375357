"""What migrations call. Each takes a connection, which there is `op.get_bind()`."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import DDL, ColumnElement, Connection
from sqlalchemy.ext.compiler import compiles

from idmint._databases import DeclaredPool, DrawnColumn, _quoted, _text, new_id_sql, postgres_script
from idmint.errors import InvalidError
from idmint.sqlalchemy.connections import load_into

_scripts_by_transaction: WeakKeyDictionary[Any, set[bool]] = WeakKeyDictionary()


def _execute(connection: Any, *statements: str) -> None:
    # In Alembic's offline mode the connection is a stand-in that prints, and gives no result.
    is_real = isinstance(connection, Connection)
    for statement in statements:
        if is_real:
            load_into(connection.connection)
        result = connection.execute(DDL(statement.replace("%", "%%")))
        if is_real:
            result.all() if result.returns_rows else result.close()


def _unless(condition: str, statement: str) -> str:
    """For PostgreSQL, where a failure would otherwise end the transaction."""
    body = f"BEGIN EXECUTE {_text(statement)}; EXCEPTION WHEN {condition} THEN NULL; END"
    return f"DO {_text(body)}"


def _install(connection: Any, is_needed: bool = True) -> None:
    """IDs can do without idmint in the database, so they ask for no right to install it."""

    def done() -> set[bool]:
        is_real = isinstance(connection, Connection)
        current = is_real and (connection.get_nested_transaction() or connection.get_transaction())
        if is_real and not current:
            return set()
        return _scripts_by_transaction.setdefault(current or connection, set())

    if connection.dialect.name == "postgresql" and not done() & {True, is_needed}:
        script = postgres_script()
        _execute(connection, script if is_needed else _unless("OTHERS", script))
        done().add(is_needed)


def make_pool(connection: Any, pool: DeclaredPool, before: DeclaredPool | None = None) -> None:
    statements = pool.statements(connection.dialect.name, before)
    _install(connection)
    _execute(connection, *statements)


def create_pool(
    connection: Any,
    name: str,
    min: int | None = None,
    max: int | None = None,
    *,
    code: str | None = None,
    warn_below: int | None = None,
    grow_to: int | None = None,
    scoped: bool = False,
) -> None:
    """Makes a pool of the numbers from `min` to `max`, or of the codes in the format `code`.

    It keeps or widens a pool that exists, and fails where that could repeat a value.
    """
    pool = DeclaredPool(name, min, max, code, warn_below, grow_to, scoped)
    if not pool.is_complete:
        raise InvalidError(f"the pool {name!r} needs either min and max, or code")
    make_pool(connection, pool)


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


class SqliteDefault(ColumnElement):
    """SQLite takes a default only as a table is made. Other databases get theirs afterwards."""

    inherit_cache = False

    def __init__(self, sql: str | None) -> None:
        self.sql = sql

    def __repr__(self) -> str:
        return f"SqliteDefault({self.sql!r})"


@compiles(SqliteDefault)
def _compile(element: SqliteDefault, compiler: Any, **_: object) -> str | None:
    return {"sqlite": f"({element.sql})", "postgresql": "NULL"}.get(compiler.dialect.name)


@dataclass(frozen=True)
class KeyColumn:
    """A column of IDs in a layout, or of a pool's values, as it is at one point of history."""

    table: str
    column: str
    layout: str | None = None
    pool: str | None = None
    code: str | None = None
    scope: str | None = None
    date: str | None = None
    schema: str | None = None

    def __repr__(self) -> str:
        named = {field.name: getattr(self, field.name) for field in fields(self)[2:]}
        options = "".join(f", {name}={value!r}" for name, value in named.items() if value)
        return f"KeyColumn({str(self.table)!r}, {str(self.column)!r}{options})"

    @property
    def drawn(self) -> DrawnColumn:
        pool = DeclaredPool(self.pool or "none", code=self.code)
        return DrawnColumn(pool, self.table, self.column, self.scope, self.date, self.schema)

    def default(self, vendor: str) -> str | None:
        return new_id_sql(self.layout) if self.layout else self.drawn.default(vendor)

    def _alter(self, change: str) -> str:
        return f"ALTER TABLE {self.drawn._source} ALTER {_quoted(self.column)} {change}"

    def fill(self, connection: Any) -> None:
        """Gives a value to each row that has none."""
        vendor, column = connection.dialect.name, _quoted(self.column)
        _install(connection)
        if self.layout:
            change = f"{column} = {new_id_sql(self.layout)} WHERE {column} IS NULL"
            _execute(connection, f"UPDATE {self.drawn._source} SET {change}")
        else:
            _execute(connection, self.drawn.fill(vendor))

    def attach(self, connection: Any) -> None:
        """Makes the database fill the column, and keeps the pool off the values that it holds."""
        vendor = connection.dialect.name
        _install(connection, is_needed=not self.layout)
        self.detach(connection)
        if vendor == "postgresql" and (default := self.default(vendor)):
            change = self._alter(f"SET DEFAULT {default}")
            _execute(connection, _unless("undefined_function", change) if self.layout else change)
        if not self.pool:
            return
        _execute(connection, *self.drawn.attach(vendor) or [self.drawn.exclusion(vendor)])
        if vendor == "postgresql":
            _execute(connection, self.drawn.grant())
        elif not self.drawn.has_trigger:
            # A table that was made without the default needs a trigger for draws to look at it.
            table, column = _text(self.table), _text(self.column)
            default = f"SELECT dflt_value FROM pragma_table_info({table}) WHERE name = {column}"
            adoption = f"idmint_adopt(name, {table}, {column}, NULL, NULL, 'skip_misfits')"
            pool = f"FROM idmint_pools WHERE name = {_text(self.pool)}"
            _execute(connection, f"SELECT {adoption} {pool} AND ({default}) IS NULL")

    def detach(self, connection: Any) -> None:
        """Undoes `attach`, so that the table can be changed. The pool stays as it is."""
        vendor = connection.dialect.name
        if not self.layout:
            # Whatever it is now, it may have had a trigger.
            _execute(connection, *replace(self, scope=self.column).drawn.detach(vendor))
        if vendor == "postgresql":
            _execute(connection, self._alter("DROP DEFAULT"))


def alembic_hook(include_name: Callable[..., bool] | None = None) -> dict[str, Any]:
    """Options for `context.configure`. Give it your own `include_name`, if you have one."""
    from idmint.sqlalchemy.autogenerate import is_ours

    def include(name: str | None, kind: str, parents: Any) -> bool:
        return not is_ours(kind, name) and (not include_name or include_name(name, kind, parents))

    return {"include_name": include}
