"""Completing what Alembic's autogenerate writes, with pools, defaults and triggers.

The order is: pools, dropping triggers, Alembic's own operations, filling new columns, attaching.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from alembic import util
from alembic.autogenerate import comparators, renderers
from alembic.operations import ops
from sqlalchemy import DefaultClause, String, text

from idmint._databases import VENDORS, DeclaredPool
from idmint.errors import InvalidError
from idmint.sqlalchemy.columns import Declaration, declarations
from idmint.sqlalchemy.connections import load_into
from idmint.sqlalchemy.migrations import KeyColumn, SqliteDefault
from idmint.sqlalchemy.old_columns import is_in_24, refuse
from idmint.sqlalchemy.types import Code, Id

# Before release 1.18, Alembic runs comparisons in the order in which they were registered.
_LAST = {"priority": util.DispatchPriority.LAST} if hasattr(util, "DispatchPriority") else {}
_TRIGGERS = {
    "sqlite": "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = :table",
    "postgresql": "SELECT tgname, pg_get_triggerdef(oid) FROM pg_trigger "
    "WHERE tgrelid = to_regclass(:source)",
}


def is_ours(kind: str, name: str | None) -> bool:
    if kind == "schema":
        return name in ("idmint", "idmint_internal")
    return kind == "table" and (name or "").startswith("idmint_")


class _Call(ops.MigrateOperation):
    """A call of this package in a migration, and the one that undoes it. Either may be empty."""

    def __init__(self, forwards: str, backwards: str = "") -> None:
        self.forwards, self.backwards = forwards, backwards

    def reverse(self) -> "_Call":
        return _Call(self.backwards, self.forwards)

    def to_diff_tuple(self) -> tuple[str, str]:
        return "idmint", self.forwards


@renderers.dispatch_for(_Call)
def _render_call(context: Any, call: _Call) -> list[str]:
    context.imports.add("import idmint.sqlalchemy")
    return [f"idmint.sqlalchemy.{call.forwards}"] if call.forwards else []


def _method(key: KeyColumn, name: str) -> str:
    return f"{key!r}.{name}(op.get_bind())"


def _creation(pool: DeclaredPool) -> _Call:
    """Migrating backwards leaves a pool as it is, so that its values never come again."""
    given = {name: getattr(pool, name) for name in ("min", "max", "code", "warn_below", "grow_to")}
    options = "".join(f", {name}={value!r}" for name, value in given.items() if value is not None)
    return _Call(
        f"create_pool(op.get_bind(), {pool.name!r}{options}{', scoped=True' * pool.scoped})"
    )


def _stored_pools(connection: Any) -> dict[str, tuple[DeclaredPool, int, int]] | None:
    """Each as it was first made, and its lowest and highest values. None if there is no idmint."""
    load_into(connection.connection)
    is_sqlite = connection.dialect.name == "sqlite"
    if not is_sqlite and not connection.scalar(text("SELECT to_regclass('idmint_pools')")):
        return None
    found = {}
    hidden = ", format, scoped" if is_sqlite else ""
    for row in connection.execute(text(f"SELECT *{hidden} FROM idmint_pools")).mappings():
        ends = [int(end) for end in row["ranges"].replace("..", ",").split(",")]
        low, high = (None, None) if row["format"] else ends[:2]
        settings = row["warn_below"], row["grow_to"], bool(row.get("scoped"))
        pool = DeclaredPool(row["name"], low, high, row["format"], *settings)
        found[pool.name] = pool, min(ends), max(ends)
    return found


@dataclass
class _Plan:
    context: Any
    stored: dict[str, tuple[DeclaredPool, int, int]]
    # A PostgreSQL database with only IDs may be one where idmint cannot be installed.
    has_functions: bool
    pools: dict[str, DeclaredPool] = field(default_factory=dict)
    before: list[Any] = field(default_factory=list)
    after: list[Any] = field(default_factory=list)
    attaching: list[Any] = field(default_factory=list)

    def attach(self, declared: Declaration, is_undone: bool = True) -> None:
        key = declared.key
        self.attaching.append(_Call(_method(key, "attach"), _method(key, "detach") * is_undone))
        # Even if this database has the pool, which a migration that was undone may have left.
        if declared.pool and declared.pool.is_complete:
            self.pools[declared.pool.name] = declared.pool

    def compare_pool(self, pool: DeclaredPool, subject: str, maker: str) -> None:
        """`maker` is the default or the trigger that has filled the column so far."""
        stored = self.stored
        former = [] if f"'{pool.name}'" in maker else [n for n in stored if f"'{n}'" in maker]
        for name in [*former, pool.name]:
            if name in stored and pool.is_complete:
                earlier, low, high = stored[name]
                if name != pool.name and not earlier.code:
                    earlier = replace(earlier, min=low, max=high)
                if objection := pool.objection(earlier):
                    raise InvalidError(f"{subject} cannot change in this way: {objection}")
        if pool.is_complete and not (pool.name in stored and _fulfils(*stored[pool.name], pool)):
            self.pools[pool.name] = pool

    def create_table(self, table: Any, creation: Any) -> None:
        for column, declared in declarations(table):
            if declared.pool:
                self.compare_pool(declared.pool, str(column), "")
            if column.server_default is None:
                made = _copy(column, declared.key.default("sqlite"))
                creation.columns = [made if each is column else each for each in creation.columns]
                self.attach(declared, is_undone=False)

    def change_table(self, table: Any, changes: list[Any]) -> None:
        vendor, whole = self.context.dialect.name, KeyColumn(table.name, "", schema=table.schema)
        names = {"table": table.name, "source": whole.drawn._source}
        triggers = dict(self.context.connection.execute(text(_TRIGGERS[vendor]), names).all())
        found = self.context.inspector.get_columns(table.name, table.schema)
        defaults = {column["name"]: column["default"] for column in found}
        for change in changes:
            if isinstance(change, ops.DropColumnOp):
                dropped = replace(whole, column=change.column_name)
                if dropped.drawn.trigger_name(vendor) in triggers:
                    self.before.append(_Call(_method(dropped, "detach")))
        ours = [each for each in declarations(table) if each[0].server_default is None]
        for column, _ in ours:
            _leave_alone(column, changes)
        alterations = [self._alteration(*each, defaults, changes) for each in ours]
        if alterations := [each for each in alterations if each]:
            self.after.append(ops.ModifyTableOps(table.name, alterations, schema=table.schema))
        for column, declared in ours:
            key = declared.key
            trigger = triggers.get(key.drawn.trigger_name(vendor))
            maker = trigger or defaults.get(column.name) or ""
            if declared.pool:
                self.compare_pool(declared.pool, str(column), maker)
            if trigger and key.scope and not _names(trigger, key.scope):
                raise InvalidError(f"{column} could repeat values under the scope {key.scope!r}")
            is_current = _is_made_by(key, maker) and bool(trigger or not key.drawn.has_trigger)
            # SQLite loses a trigger when it copies a table; in PostgreSQL one holds its columns.
            if trigger and (changes or alterations):
                undoing = _method(key, "attach") if is_current else ""
                self.before.append(_Call(_method(key, "detach"), undoing))
                self.attach(declared)
            elif not is_current and (self.has_functions or column.name not in defaults):
                # In SQLite, IDs have only a default, which comes with a copy of the table.
                if key.pool or vendor != "sqlite" or alterations:
                    self.attach(declared)

    def _alteration(
        self, column: Any, declared: Declaration, defaults: dict[str, str], changes: list[Any]
    ) -> Any:
        key, stored = declared.key, defaults.get(column.name)
        added = [c for c in changes if isinstance(c, ops.AddColumnOp) and c.column is column]
        alteration = ops.AlterColumnOp(
            key.table,
            key.column,
            schema=key.schema,
            existing_type=column.type,
            existing_server_default=text(stored) if stored else None,
        )
        for addition in added:
            # The table may have rows, which get their values before the column must have one.
            addition.column = _copy(column, None)
            addition.column.nullable, alteration.existing_nullable = True, True
            alteration.modify_nullable = None if column.nullable else False
            self.after.append(_Call(_method(key, "fill")))
        if key.drawn.has_trigger:
            # Only SQLite has a default beside the trigger.
            is_due = added or (self.context.dialect.name == "sqlite" and not stored)
        else:
            is_due = (added or self.has_functions) and not _is_made_by(key, stored or "")
        # SQLite changes a default by copying the table, which the project must have asked for.
        if is_due and self.context.opts.get("render_as_batch"):
            alteration.modify_server_default = SqliteDefault(key.default("sqlite"))
        return alteration if alteration.has_changes() else None


def _fulfils(stored: DeclaredPool, low: int, high: int, pool: DeclaredPool) -> bool:
    covers = pool.min is None or pool.max is None or low <= pool.min <= pool.max <= high
    warns = pool.warn_below in (None, stored.warn_below)
    return covers and warns and pool.grow_to in (None, stored.grow_to)


def _names(sql: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sql))


def _is_made_by(key: KeyColumn, sql: str) -> bool:
    is_same = "idmint_" in sql and f"'{key.pool or key.layout}'" in sql
    return is_same and (not key.date or _names(sql, key.date))


def _copy(column: Any, default: str | None) -> Any:
    copy = column._copy()
    copy.default, copy.unique = None, False
    copy.server_default = DefaultClause(SqliteDefault(default)) if default else None
    return copy


def _leave_alone(column: Any, changes: list[Any]) -> None:
    """Takes back what Alembic gets wrong about a key column."""
    for change in list(changes):
        if isinstance(change, ops.CreateUniqueConstraintOp) and column.name in change.columns:
            # One with no name can neither be added in SQLite nor dropped again.
            name = "_".join([change.table_name, *change.columns, "key"])[-63:]
            change.constraint_name = change.constraint_name or name
        if not isinstance(change, ops.AlterColumnOp) or change.column_name != column.name:
            continue
        change.kw.pop("autoincrement", None)
        if re.search("idmint_|x''", str(getattr(change.existing_server_default, "arg", ""))):
            change.modify_server_default = False
        # Old codes may be longer than the format's.
        if isinstance(change.modify_type, Code) and isinstance(change.existing_type, String):
            room = change.existing_type.length
            if room is None or room >= change.modify_type.length:
                change.modify_type = None
        if not change.has_changes():
            changes.remove(change)


def _render_ours(context: Any) -> None:
    theirs = context.opts.get("render_item")

    def render(kind: str, item: Any, context: Any) -> Any:
        ours = getattr(item, "arg", item) if kind == "server_default" else item
        if isinstance(ours, Id | Code | SqliteDefault):
            context.imports.add("import idmint.sqlalchemy")
            return f"idmint.sqlalchemy.{ours!r}"
        return theirs(kind, item, context) if theirs else False

    context.opts["render_item"] = render


@comparators.dispatch_for("schema", **_LAST)
def _complete(context: Any, upgrade: Any, _: object) -> None:
    _render_ours(context)
    theirs = [
        each
        for each in upgrade.ops
        if not is_ours("table", getattr(each, "table_name", None))
        and not is_ours("schema", getattr(each, "schema", None))
    ]
    upgrade.ops[:] = theirs
    # A table that is changed may be losing its last key column.
    changed = {
        (each.table_name, each.schema) for each in theirs if isinstance(each, ops.ModifyTableOps)
    }
    tables = [
        table
        for table in context.sorted_tables
        if (any(declarations(table)) or (table.name, table.schema) in changed)
        and context.run_object_filters(table, table.name, "table", False, None)
    ]
    if not tables or context.dialect.name not in VENDORS:
        return
    pools = [each.pool for table in tables for _, each in declarations(table) if each.pool]
    for pool in pools:
        if len({each for each in pools if each.name == pool.name and each.is_complete}) > 1:
            raise InvalidError(f"columns declare the pool {pool.name!r} in different ways")
    # Only pools need SQLite's extension, which not every Python can load.
    is_sqlite = context.dialect.name == "sqlite"
    stored = _stored_pools(context.connection) if pools or not is_sqlite else {}
    plan = _Plan(context, stored or {}, stored is not None or bool(pools))
    for table in tables:
        found = {
            type(each): each
            for each in theirs
            if (getattr(each, "table_name", None), getattr(each, "schema", None))
            == (table.name, table.schema)
        }
        if creation := found.get(ops.CreateTableOp):
            plan.create_table(table, creation)
        elif context.inspector.has_table(table.name, table.schema):
            plan.change_table(table, getattr(found.get(ops.ModifyTableOps), "ops", []))
    theirs = [each for each in theirs if getattr(each, "ops", True)]
    first = map(_creation, plan.pools.values())
    upgrade.ops[:] = [*first, *plan.before, *theirs, *plan.after, *plan.attaching]


@comparators.dispatch_for("column")
def _check_layout(*arguments: Any) -> None:
    """Or else Alembic would offer to widen the column."""
    *_, stored, declared = arguments
    if is_in_24(declared) and getattr(stored.type, "length", None) == 20:
        refuse(declared)
