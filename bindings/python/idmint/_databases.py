"""Pools in an application's own database: what the frameworks' modules share.

A `vendor` is "sqlite" or "postgresql", as both frameworks call them. Statements have no parameters,
so that a migration can print them, and hold no percent sign, except for the edition's script.
"""

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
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
        raise InvalidError("pools in SQLite need a Python whose sqlite3 can load extensions")
    connection.enable_load_extension(True)
    try:
        connection.load_extension(SQLITE_EXTENSION)
    finally:
        connection.enable_load_extension(False)


def postgres_script() -> str:
    """Installs or upgrades the plain SQL edition, unless the database has no need of it."""
    return (_FOLDER / "idmint_postgres.sql").read_text("utf-8")


def require_vendor(vendor: str) -> None:
    if vendor not in VENDORS:
        raise InvalidError(f"a column can draw from a pool in SQLite or PostgreSQL, not {vendor}")


def _literal(text: str) -> str:
    """The database has the whole rule for names and formats; this keeps them from being SQL."""
    if not re.fullmatch(r"[\w .:/,=#*?-]+", text, re.ASCII):
        raise InvalidError(f"{text!r} is neither a pool's name nor a code format")
    return f"'{text}'"


def _number(value: int | None) -> str:
    return "NULL" if value is None else str(operator.index(value))


class PoolSql:
    """The SQL for one pool. `code` is its format, if it is a pool of codes."""

    def __init__(self, name: str, code: str | None = None) -> None:
        self.name = name
        self.format = None if code is None else CodeFormat(code)
        self._name = _literal(name)
        self._type = "bigint" if code is None else "text"
        self.draw = f"idmint_draw({self._name})"
        if code is not None:
            # Reading the code again refuses a pool whose codes the column could not look up.
            self.draw = f"idmint_code(idmint_draw_code({self._name}), {_literal(code)})"

    def exclude_values(self, vendor: str, values: Iterable[Any]) -> str:
        if self.format:
            listed = ",".join(f'"{self.format.normalize(code)}"' for code in values)
        else:
            listed = ",".join(map(_number, values))
        array = f"'[{listed}]'" if vendor == "sqlite" else f"'{{{listed}}}'::{self._type}[]"
        return f"SELECT idmint_exclude({self._name}, {array})"

    def exclude_column(self, vendor: str, table: str, column: str) -> str:
        """Both names must be quoted already."""
        require_vendor(vendor)
        if vendor == "sqlite":
            return f"SELECT idmint_exclude({self._name}, json_group_array({column})) FROM {table}"
        values = f"array_agg({column}::{self._type})"
        # An exclusion needs READ COMMITTED, which a new table should not ask of its migration.
        return f"SELECT idmint_exclude({self._name}, {values}) FROM {table} HAVING count(*) > 0"


@dataclass(frozen=True)
class NewPool:
    name: str
    min: int | None
    max: int | None
    code: str | None
    warn_below: int | None
    grow_to: int | None

    def __post_init__(self) -> None:
        given = [value is not None for value in (self.min, self.max, self.code)]
        if given not in ([True, True, False], [False, False, True]):
            raise InvalidError(f"the pool {self.name!r} needs either min and max, or code")
        PoolSql(self.name, self.code)

    def statements(self, vendor: str) -> list[str]:
        """They keep a pool that was made in the same way, and refuse another of that name."""
        require_vendor(vendor)
        name = _literal(self.name)
        if self.code is None:
            low, high = _number(self.min), _number(self.max)
            # The default alarm counts the room to grow, so that is given at once.
            call = f"idmint_pool_create({name}, {low}, {high}, NULL, NULL, {_number(self.grow_to)}"
            same = f"format IS NULL AND ranges || ',' GLOB '{low}..{high},*'"
        else:
            call = f"idmint_code_pool_create({name}, {_literal(self.code)}"
            same = f"format = {_literal(self.code)}"
        if vendor == "sqlite":
            exists = f"EXISTS (SELECT 1 FROM idmint_pools WHERE name = {name} AND {same})"
            creation = [f"SELECT {call}) WHERE NOT {exists}"]
        else:
            creation = [postgres_script(), f"SELECT {call}, if_not_exists => true)"]
        settings = {"warn_below": self.warn_below, "grow_to": self.grow_to}
        return creation + [
            f"SELECT idmint_pool_{setting}({name}, {_number(value)})"
            for setting, value in settings.items()
            if value is not None
        ]
