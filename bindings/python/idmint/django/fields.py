"""The model fields. Each is None on a new object, and gets its value when the row is inserted."""

from datetime import UTC, datetime
from os.path import commonprefix
from typing import Any

from django.core import checks
from django.core.exceptions import ValidationError
from django.db import connections, models, router
from django.db.models.sql.compiler import SQLInsertCompiler

from idmint._databases import VENDORS, PoolSql, require_vendor
from idmint._id_columns import first_id_at
from idmint.codes import CodeFormat
from idmint.django.connections import load_into_every_connection
from idmint.django.layouts import check_column, implied_layout
from idmint.django.lookups import TEXT_LOOKUPS, IdTime
from idmint.errors import BadCodeError, BadIdError
from idmint.ids import Layout
from idmint.shared import _layouts, new

_Deconstructed = tuple[str, str, list[Any], dict[str, Any]]

# Each is the opposite of Django's default.
_DEFAULTS = {"blank": True, "editable": False, "unique": True}


class _KeyField(models.Field):
    empty_strings_allowed = False

    def __init__(self, **options: Any) -> None:
        if {"default", "db_default"} & options.keys():
            raise TypeError(f"{type(self).__name__} makes its own values, and takes no default")
        super().__init__(**_DEFAULTS | options)

    def get_default(self) -> None:
        return None

    def deconstruct(self) -> _Deconstructed:
        name, path, arguments, options = super().deconstruct()
        for option, default in _DEFAULTS.items():
            if option in options:
                del options[option]
            else:
                options[option] = not default
        options.pop("db_default", None)
        return name, path, arguments, options


class _TextField(_KeyField, models.CharField):
    """A field whose values have one spelling in the database, and many for people."""

    def normalize(self, text: str) -> str:
        raise NotImplementedError

    def search_term(self, text: str) -> str:
        prepared: str = self.get_prep_value(text)
        return prepared

    def deconstruct(self) -> _Deconstructed:
        name, path, arguments, options = super().deconstruct()
        del options["max_length"]
        return name, path, arguments, options

    def db_type(self, connection: Any) -> Any:
        # For "varchar", Django would add a second index for LIKE, which "C" makes needless.
        if connection.vendor == "postgresql":
            return f"character varying({self.max_length})"
        return super().db_type(connection)

    def db_parameters(self, connection: Any) -> Any:
        parameters = super().db_parameters(connection)
        # Czech and Danish, among others, put IDs out of time order. SQLite compares bytes already.
        if connection.vendor == "postgresql":
            parameters["collation"] = self.db_collation or "C"
        return parameters

    def to_python(self, value: Any) -> str | None:
        try:
            return None if value in (None, "") else self.normalize(str(value))
        except (BadIdError, BadCodeError) as error:
            raise ValidationError(str(error), code="invalid") from error

    def get_prep_value(self, value: Any) -> Any:
        """For look-ups, where bad text is no error and matches no row."""
        try:
            return None if value is None else self.normalize(str(value))
        except (BadIdError, BadCodeError):
            # Drivers refuse a NUL, and half of a surrogate pair.
            return str(value).replace("\0", "\ufffd").encode(errors="replace").decode()

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        if hasattr(value, "as_sql"):
            return value
        return None if value in (None, "") else self.normalize(str(value))

    def pre_save(self, instance: Any, add: bool) -> Any:
        value = getattr(instance, self.attname)
        if isinstance(value, str):
            value = self.normalize(value) if value else None
            setattr(instance, self.attname, value)
        return value

    def formfield(self, **options: Any) -> Any:
        # What is typed may be longer, through its dashes.
        return super().formfield(**{"max_length": None, "empty_value": None} | options)


for _lookup in TEXT_LOOKUPS:
    _TextField.register_lookup(_lookup)


class IdField(_TextField):
    """A time-ordered ID. It is made in this process, and needs nothing in the database."""

    description = "Time-ordered ID"

    def __init__(self, *, layout: str | None = None, **options: Any) -> None:
        self._layout = layout
        super().__init__(max_length=self.reader.length, **options)

    @property
    def layout(self) -> str:
        return implied_layout(self) if self._layout is None else self._layout

    @property
    def reader(self) -> Layout:
        return _layouts[self.layout]

    @property
    def max_length(self) -> int:
        return self.reader.length

    @max_length.setter
    def max_length(self, _: int) -> None:
        """Django sets it before the migrations can be read."""

    def db_type_parameters(self, connection: Any) -> Any:
        # Django takes these from the dictionary, not through the attributes.
        self.__dict__["max_length"] = self.max_length
        return super().db_type_parameters(connection)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        check_column(self, connection, writes=True)
        return super().get_db_prep_save(value, connection)

    def deconstruct(self) -> _Deconstructed:
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, options | {"layout": self.layout}

    def normalize(self, text: str) -> str:
        return self.reader.format(text, "")

    def search_term(self, text: str) -> str:
        try:
            return self.normalize(text)
        except BadIdError:
            # A stored ID has dashes only in its prefix.
            stored = first_id_at(self.reader, datetime.now(UTC))
            prefix = stored[: stored.rfind("-") + 1]
            kept = len(commonprefix([prefix.lower(), text.lower()]))
            return text[:kept] + text[kept:].replace("-", "") or text

    def has_default(self) -> bool:
        """Django then inserts a new object at once, and never overwrites a row with it."""
        return bool(self.primary_key)

    def get_pk_value_on_save(self, instance: Any) -> str:
        return new(self.layout)

    def pre_save(self, instance: Any, add: bool) -> Any:
        if add and getattr(instance, self.attname) in (None, ""):
            setattr(instance, self.attname, new(self.layout))
        return super().pre_save(instance, add)


IdField.register_lookup(IdTime)


class _Draw(models.Expression):
    allowed_default = True

    def __init__(self, sql: str, output_field: Any) -> None:
        super().__init__(output_field)
        self.sql = sql

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        require_vendor(connection.vendor)
        return self.sql, []


class DrawnField(_KeyField):
    """The insert itself draws the value, so from the row's database and in its transaction.

    The column's default draws too. It fills the rows that a table has when the field is added.
    """

    def _draw_from(self, pool: PoolSql, kind: Any) -> None:
        self.pool = pool
        self.db_default = _Draw(pool.draw, kind)
        load_into_every_connection()

    def get_placeholder(self, value: Any, compiler: Any, connection: Any) -> str:
        """Of Django's hooks, only this one has the connection in save, bulk_create and loaddata."""
        if not isinstance(compiler, SQLInsertCompiler):
            return "%s"
        require_vendor(connection.vendor)
        if value is not None:
            self._exclude_given(compiler, connection)
            return "%s"
        is_null_in_fixture = self.null and compiler.query.raw
        return "%s" if is_null_in_fixture else f"coalesce(%s, {self.pool.draw})"

    def _exclude_given(self, compiler: Any, connection: Any) -> None:
        """Keeps the pool from issuing the values that this insert brings, in one call."""
        done = vars(compiler).setdefault("idmint_excluded", set())
        if self.attname in done:
            return
        done.add(self.attname)
        values = [getattr(row, self.attname) for row in compiler.query.objs]
        given = [
            self.get_prep_value(value)
            for value in values
            if value not in (None, "") and not hasattr(value, "resolve_expression")
        ]
        with connection.cursor() as cursor:
            cursor.execute(self.pool.exclude_values(connection.vendor, given))

    def check(self, **options: Any) -> Any:
        return super().check(**options) + [
            checks.Error(
                f"Pools need SQLite or PostgreSQL, and the database {alias!r} is neither.",
                obj=self,
                id="idmint.E001",
            )
            for alias in options.get("databases") or []
            if connections[alias].vendor not in VENDORS
            and router.allow_migrate_model(alias, self.model)
        ]


class PoolField(DrawnField, models.BigIntegerField):
    """An integer from the pool of this name, which `CreatePool` makes."""

    description = "Integer from a pool"

    def __init__(self, pool: str, **options: Any) -> None:
        super().__init__(**options)
        self._draw_from(PoolSql(pool), models.BigIntegerField())

    def deconstruct(self) -> _Deconstructed:
        name, path, _, options = super().deconstruct()
        return name, path, [self.pool.name], options


class CodeField(DrawnField, _TextField):
    """A code from the pool of this name, which `CreatePool` makes with the same format."""

    description = "Code from a pool"

    def __init__(self, pool: str, format: str, **options: Any) -> None:
        self.format = CodeFormat(format)
        super().__init__(max_length=self.format.length, **options)
        self._draw_from(PoolSql(pool, format), models.CharField())

    def deconstruct(self) -> _Deconstructed:
        name, path, _, options = super().deconstruct()
        return name, path, [self.pool.name, self.format.text], options

    def normalize(self, text: str) -> str:
        return self.format.normalize(text)
