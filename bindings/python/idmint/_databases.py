"""Pools in an application's own database: what the frameworks' modules share.

A `vendor` is "sqlite" or "postgresql", as both frameworks call them. Statements have no parameters,
so that a migration can print them, and read nothing first.
"""

import operator
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from idmint.codes import CodeFormat
from idmint.errors import InvalidError

VENDORS = ("sqlite", "postgresql")

_FOLDER = Path(__file__).with_name("databases")
# With no suffix: SQLite adds that of the platform.
SQLITE_EXTENSION = str(_FOLDER / "idmint_sqlite")


def load_extension(connection: Any) -> None:
    """Gives an sqlite3 connection the functions, which run in that connection's own SQLite."""
    if not hasattr(connection, "load_extension"):
        raise InvalidError(
            "pools in SQLite need a Python whose sqlite3 can load extensions; take Debian's, or "
            "build yours with --enable-loadable-sqlite-extensions"
        )
    connection.enable_load_extension(True)
    try:
        connection.load_extension(SQLITE_EXTENSION)
    finally:
        connection.enable_load_extension(False)


@cache
def postgres_script() -> str:
    """Installs or upgrades the plain SQL edition, unless the database has no need of it."""
    return (_FOLDER / "idmint_postgres.sql").read_text("utf-8")


def require_vendor(vendor: str) -> None:
    if vendor not in VENDORS:
        raise InvalidError(f"a column can draw from a pool in SQLite or PostgreSQL, not {vendor}")


def _literal(text: str) -> str:
    """The database has the whole rule for names and formats; this keeps them from being SQL."""
    if not re.fullmatch(r"[\w .:/,=#*?{}+-]+", text, re.ASCII):
        raise InvalidError(f"{text!r} is neither a pool's name nor a code format")
    return f"'{text}'"


def _text(text: str | None) -> str:
    return "NULL" if text is None else "'" + text.replace("'", "''") + "'"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _number(value: int | None) -> str:
    return "NULL" if value is None else str(operator.index(value))


def new_id_sql(layout: str) -> str:
    return f"idmint_new({_literal(layout)})"


@dataclass(frozen=True)
class DeclaredPool:
    """A pool as a model describes it. With only a name, it is one that something else makes."""

    name: str
    min: int | None = None
    max: int | None = None
    code: str | None = None
    warn_below: int | None = None
    grow_to: int | None = None
    scoped: bool = False

    def __post_init__(self) -> None:
        _literal(self.name)
        is_bare = (self.warn_below, self.grow_to, self.scoped) == (None, None, False)
        given = (self.min is not None) + (self.max is not None)
        if given not in ((0,) if self.format else (0, 2) if is_bare else (2,)):
            raise InvalidError(f"the pool {self.name!r} needs either min and max, or code")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InvalidError(f"the range {self.min}..{self.max} holds no values")

    @cached_property
    def format(self) -> CodeFormat | None:
        return None if self.code is None else CodeFormat(self.code)

    @property
    def dated(self) -> bool:
        return "{" in (self.code or "")

    @property
    def is_complete(self) -> bool:
        return self.code is not None or self.min is not None

    @cached_property
    def draw(self) -> str:
        return f"idmint_draw{'_code' if self.code else ''}({_literal(self.name)})"

    def statements(self, vendor: str, before: "DeclaredPool | None" = None) -> list[str]:
        """They make the pool, or widen it, and fail if another kind of pool has the name."""
        require_vendor(vendor)
        if not self.is_complete:
            return []
        name, low, high = _literal(self.name), _number(self.min), _number(self.max)
        listed = "replace(ranges, '..', ',')"
        bounds = (
            f"(SELECT value AS bound, key + 1 AS place FROM json_each('[' || {listed} || ']'))"
            if vendor == "sqlite"
            else f"unnest(string_to_array({listed}, ',')::bigint[]) WITH ORDINALITY b(bound, place)"
        )
        lowest, highest = (f"(SELECT {end}(bound) FROM {bounds})" for end in ("min", "max"))
        pool = f"FROM idmint_pools WHERE name = {name}"
        if self.code:
            same, changes = f"format = {_literal(self.code)}", []
        else:
            # Later ranges do not count: growth adds them, and migrating backwards leaves them.
            strays = f"{bounds} WHERE place <= 2 AND bound NOT BETWEEN {low} AND {high}"
            same = f"format IS NULL AND NOT EXISTS (SELECT 1 FROM {strays})"
            changes = [
                f"idmint_pool_extend({name}, {high}) {pool} AND {highest} < {high}",
                f"idmint_pool_extend({name}, {low}, {lowest} - 1) {pool} AND {lowest} > {low}",
            ]
        if self.warn_below is not None:
            changes.append(f"idmint_pool_warn_below({name}, {_number(self.warn_below)})")
        if self.grow_to is not None or (before and before.grow_to is not None):
            changes.append(f"idmint_pool_grow_to({name}, {_number(self.grow_to)})")
        same += " AND scoped" if self.scoped else " AND NOT scoped"
        creation = f"{self._creation(vendor)} WHERE NOT EXISTS (SELECT 1 {pool} AND {same})"
        return [f"SELECT {each}" for each in (creation, *changes)]

    def _creation(self, vendor: str) -> str:
        if self.code:
            call = f"idmint_code_pool_create({_literal(self.name)}, {_literal(self.code)}"
        else:
            # The default alarm counts the room to grow, so that is given at once.
            numbers = ", ".join(map(_number, (self.min, self.max, None, None, self.grow_to)))
            call = f"idmint_pool_create({_literal(self.name)}, {numbers}"
        if vendor == "sqlite":
            return call + (", 'scoped')" if self.scoped else ")")
        return f"{call}, if_not_exists => true{', scoped => true' if self.scoped else ''})"

    def objection(self, earlier: "DeclaredPool") -> str | None:
        """Why a column that drew from `earlier` cannot draw from this pool, if so."""
        if self.name != earlier.name:
            if self._is_apart_from(earlier):
                return None
            return f"a pool {self.name!r} could issue again what the pool {earlier.name!r} has"
        subject = f"the pool {self.name!r}"
        if self.code != earlier.code:
            return f"{subject} issues {f'codes as {earlier.code!r}' if earlier.code else 'numbers'}"
        if self.scoped != earlier.scoped:
            return f"{subject} was made {'with' if earlier.scoped else 'without'} scopes"
        ends = [end for end in (self.min, earlier.min, earlier.max, self.max) if end is not None]
        if ends != sorted(ends) and len(ends) == 4:
            return f"{subject} has the range {earlier.min}..{earlier.max}, which can only widen"
        return None

    def _is_apart_from(self, other: "DeclaredPool") -> bool:
        if self.format and other.format:
            (start, length), (other_start, other_length) = map(_shape, (self.format, other.format))
            alike = start.startswith(other_start) or other_start.startswith(start)
            return length != other_length or not alike
        if format := self.format or other.format:
            return any(map(str.isalpha, _shape(format)[0]))
        if self.min is None or self.max is None or other.min is None or other.max is None:
            return False
        return (other.grow_to or other.max) < self.min or (self.grow_to or self.max) < other.min


def _shape(format: CodeFormat) -> tuple[str, int]:
    """The fixed start of its codes, and their length, as reading sees them."""
    pattern = format.text.partition(",")[0]
    bare = re.sub(r"[-_.:/ ]", "", pattern)
    return re.split(r"[#*?{]", bare)[0].upper(), format.length - len(pattern) + len(bare)


@dataclass(frozen=True)
class DrawnColumn:
    """A column that draws from a pool. The names are not quoted."""

    pool: DeclaredPool
    table: str
    column: str
    scope_column: str | None = None
    date_column: str | None = None
    schema: str | None = None
    # That of a raw INSERT's date, in PostgreSQL. Otherwise it is UTC.
    time_zone: str | None = None

    @property
    def has_trigger(self) -> bool:
        """A default cannot see the row."""
        return bool(self.scope_column or self.date_column or self.time_zone)

    @property
    def _source(self) -> str:
        return ".".join(_quoted(name) for name in (self.schema, self.table) if name)

    def default(self, vendor: str) -> str | None:
        if not self.has_trigger:
            return self.pool.draw
        # SQLite's trigger comes after the insert, and so after NOT NULL. It replaces this.
        return "x''" if vendor == "sqlite" else None

    def draw(self, vendor: str, scope_sql: str | None = None, date_sql: str | None = None) -> str:
        """For an INSERT or an UPDATE. Each piece of SQL is used once, and the scope first."""
        require_vendor(vendor)
        if not (scope_sql or date_sql):
            return self.pool.draw
        arguments = [f"CAST({scope_sql or 'NULL'} AS text)"]
        if self.pool.code:
            day = date_sql or "NULL"
            arguments.append(day if vendor == "sqlite" else f"CAST({day} AS date)")
        return f"{self.pool.draw[:-1]}, {', '.join(arguments)})"

    def fill(self, vendor: str, date_sql: str | None = None) -> str:
        """Draws for the rows that have no value. `date_sql` stands in for the date's column."""
        scope, date = (name and _quoted(name) for name in (self.scope_column, self.date_column))
        column, draw = _quoted(self.column), self.draw(vendor, scope, date_sql or date)
        return f"UPDATE {self._source} SET {column} = {draw} WHERE {column} IS NULL"

    def exclusion(self, vendor: str, condition: str = "") -> str:
        """Keeps the pool, if it exists yet, from issuing what the column holds in any spelling."""
        require_vendor(vendor)
        name, column = _literal(self.pool.name), _quoted(self.column)
        if vendor == "sqlite":
            arguments = f"json_group_array({column}), 'skip_misfits'"
        else:
            kind = "text[], skip_misfits => true" if self.pool.code else "bigint[]"
            arguments = f"array_agg({column})::{kind}"
        scope = "NULL + 0"
        if self.scope_column:
            scope = f"CAST({_quoted(self.scope_column)} AS text)"
            arguments += f", 'scope', {scope}" if vendor == "sqlite" else f", scope => {scope}"
        # As one row, since SQLite would work out only the scopes whose rows are fetched.
        return (
            f"SELECT count(report) FROM (SELECT idmint_exclude({name}, {arguments}) AS report "
            f"FROM {self._source} "
            f"WHERE {column} IS NOT NULL AND {name} IN (SELECT name FROM idmint_pools) "
            f"{condition and f'AND {condition} '}GROUP BY {scope}) AS scopes"
        )

    def attach(self, vendor: str) -> list[str]:
        """Excludes what the column holds, and makes the trigger that fills it in new rows."""
        if not self.has_trigger:
            return []
        if vendor == "sqlite":
            given = self.pool.name, self.table, self.column, self.scope_column, self.date_column
            return [f"SELECT idmint_adopt({', '.join(map(_text, given))}, 'skip_misfits')"]
        names = ", ".join(map(_text, (self.pool.name, self._source, self.column)))
        keys = ("scope_column", "date_column", "time_zone")
        options = ", ".join(f"{key} => {_text(getattr(self, key))}" for key in keys)
        return [f"SELECT idmint_adopt({names}, skip_misfits => true, {options})"]

    def detach(self, vendor: str) -> list[str]:
        if not self.has_trigger:
            return []
        place = "" if vendor == "sqlite" else f" ON {self._source}"
        return [f"DROP TRIGGER IF EXISTS {_quoted(self.trigger_name(vendor))}{place}"]

    def trigger_name(self, vendor: str) -> str:
        table = f"{self.table}_" if vendor == "sqlite" else ""
        return f"idmint_{table}{self.column}"

    def grant(self) -> str:
        """For PostgreSQL: lets each role that may insert into the table draw from the pool."""
        role = "CASE grantee WHEN 0 THEN 'public' ELSE pg_get_userbyid(grantee)::text END"
        return (
            f"SELECT idmint_grant(name, {role}) FROM idmint_pools, pg_class, aclexplode(relacl) "
            f"WHERE name = {_literal(self.pool.name)} AND oid = to_regclass({_text(self._source)}) "
            "AND privilege_type = 'INSERT' AND grantee <> relowner "
            "AND idmint.is_manager(current_user)"
        )
