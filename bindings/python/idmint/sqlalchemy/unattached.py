"""Columns that the database does not yet know to draw from a pool, so that no draw looks at them.

That is so until a migration attaches them. Meanwhile, a value that is given is excluded.
"""

from dataclasses import replace
from typing import Any, SupportsInt
from weakref import WeakKeyDictionary

from sqlalchemy import false, text

from idmint.sqlalchemy.migrations import KeyColumn

_IS_ATTACHED = {
    "sqlite": "SELECT 1 FROM pragma_table_info(:table, :schema) WHERE name = :column "
    "AND dflt_value LIKE '%idmint_draw%' UNION SELECT 1 FROM sqlite_master WHERE name = :trigger",
    "postgresql": "SELECT 1 FROM pg_attrdef, pg_attribute WHERE attrelid = to_regclass(:source) "
    "AND attname = :column AND (adrelid, adnum) = (attrelid, attnum) "
    "AND pg_get_expr(adbin, adrelid) LIKE '%idmint_draw%'",
}
# Each engine has a dialect object of its own.
_attached_by_dialect: WeakKeyDictionary[Any, set[KeyColumn]] = WeakKeyDictionary()


def exclude_given(
    name: str, table: Any, key: KeyColumn, mapper: Any, connection: Any, row: Any
) -> None:
    value, vendor = vars(row).get(name), connection.dialect.name
    if not isinstance(value, str | SupportsInt) or vendor not in _IS_ATTACHED:
        return
    key = replace(key, schema=connection.schema_for_object(table))
    if key in (attached := _attached_by_dialect.setdefault(connection.dialect, set())):
        return
    if vendor == "sqlite":
        # A transaction that reads before it writes fails at once, rather than wait for a lock.
        connection.execute(table.delete().where(false()))
    names = vars(key) | {"source": key.drawn._source, "trigger": key.drawn.trigger_name(vendor)}
    if connection.execute(text(_IS_ATTACHED[vendor]), names).all():
        attached.add(key)
        return
    values = f"ARRAY[CAST(:value AS {'text' if key.code else 'bigint'})]"
    if vendor == "sqlite":
        values = "json_array(:value)"
    given = {"pool": key.pool, "value": str(value) if key.code else int(value)}
    connection.execute(text(f"SELECT idmint_exclude(:pool, {values})"), given).all()
