"""The model fields. Each is None on a new object, and gets its value when the row is inserted."""

from datetime import UTC, date, datetime
from functools import cached_property
from os.path import commonprefix
from typing import Any

import django
from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import connections, models, router
from django.db.backends.utils import split_identifier, strip_quotes
from django.db.models.constants import OnConflict
from django.db.models.sql.compiler import SQLInsertCompiler
from django.utils import timezone

from idmint import _native
from idmint._databases import DeclaredPool, DrawnColumn
from idmint._id_columns import DEFAULT_LAYOUT, first_id_at
from idmint.django.connections import load_into_every_connection, rows
from idmint.django.layouts import check_column, implied_layout
from idmint.django.lookups import CODE_LOOKUPS, ID_LOOKUPS, AsWritten, sendable
from idmint.errors import BadCodeError, BadIdError
from idmint.ids import Layout
from idmint.shared import _layouts, new, set_time

_Deconstructed = tuple[str, str, list[Any], dict[str, Any]]

# Each is the opposite of Django's default.
_DEFAULTS = {"blank": True, "editable": False, "unique": True}


class Sql(models.Expression):
    allowed_default = True

    def __init__(self, sql: str) -> None:
        super().__init__(models.Field())
        self.sql = sql

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return self.sql, []


class _Missing:
    """Stands for None until the statement is compiled, when the row's other values are final."""

    def __init__(self, field: "KeyField", row: Any = None) -> None:
        self.field, self.row = field, row

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        if not isinstance(compiler, SQLInsertCompiler):
            return "NULL", []
        # Only loaddata skips pre_save, and it inserts one row at a time.
        row = compiler.query.objs[0] if self.row is None else self.row
        return self.field.new_value_sql(row, compiler, connection)


class KeyField(models.Field):
    empty_strings_allowed = False

    def __init__(self, **options: Any) -> None:
        if {"default", "db_default"} & options.keys():
            raise TypeError(f"{type(self).__name__} makes its own values, and takes no default")
        # Django then reads the value back after an insert, and asks for none when the field is
        # added. The schema editor knows the database, and puts the real default in its place.
        super().__init__(**_DEFAULTS | options, db_default=Sql("NULL"))

    def get_default(self) -> None:
        return None

    def _check_db_default(self, **options: Any) -> list[Any]:
        return []

    def new_value_sql(self, row: Any, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        raise NotImplementedError

    def deconstruct(self) -> _Deconstructed:
        name, path, arguments, options = super().deconstruct()
        for option, default in _DEFAULTS.items():
            if option in options:
                del options[option]
            else:
                options[option] = not default
        options.pop("db_default", None)
        return name, path, arguments, options

    def contribute_to_class(self, model: Any, name: str, **options: Any) -> None:
        """A copy of another model's field, as django-simple-history makes, only holds values."""
        is_copy = hasattr(self, "model") and not self.model._meta.abstract
        if not (is_copy and model._meta.apps is apps):
            return self._contribute(model, name, **options)
        kept = models.Field.deconstruct(self)[3]
        del kept["db_default"]
        if isinstance(self, _TextField):
            plain = models.CharField(**kept | {"max_length": 128})
        else:
            plain = models.BigIntegerField(**kept)
        plain.creation_counter = self.creation_counter
        plain.contribute_to_class(model, name, **options)

    def _contribute(self, model: Any, name: str, **options: Any) -> None:
        super().contribute_to_class(model, name, **options)

    def get_db_prep_save(self, value: Any, connection: Any) -> Any:
        if hasattr(value, "as_sql"):
            return value
        if value is None or value == "":
            return _Missing(self) if not self.null and hasattr(self, "model") else None
        return self._saved(value, connection)

    def _saved(self, value: Any, connection: Any) -> Any:
        return self.get_db_prep_value(value, connection)


class _TextField(KeyField, models.CharField):
    """A field whose values have one spelling in the database, and many for people.

    It has no max_length, since what is typed may be longer, through its dashes.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=None, **options)
        self.validators.append(self._validate)

    def normalize(self, text: str) -> str:
        raise NotImplementedError

    def search_term(self, text: str) -> str:
        return self.tidied(text)

    def tidied(self, text: str) -> str:
        """For look-ups, where bad text is no error and matches no row."""
        try:
            return self.normalize(text)
        except (BadIdError, BadCodeError):
            return sendable(text)

    def _spelling(self, value: Any, row: Any) -> str:
        """As it would be saved."""
        return self.normalize(str(value))

    def _validate(self, value: Any, row: Any = None) -> str | None:
        try:
            return None if value in (None, "") else self._spelling(value, row)
        except (BadIdError, BadCodeError) as error:
            raise ValidationError(str(error), code="invalid") from error

    def _check_max_length_attribute(self, **options: Any) -> list[Any]:
        return []

    def _check_backend_specific_checks(self, **options: Any) -> list[Any]:
        """MySQL's would take the column to have no limit."""
        return []

    def _column_type(self, connection: Any, length: int | None) -> Any:
        # For "varchar", Django would add a second index for LIKE, which "C" makes needless.
        kind = models.CharField(max_length=length).db_type(connection)
        is_postgresql = connection.vendor == "postgresql"
        return kind.replace("varchar", "character varying") if is_postgresql else kind

    def cast_db_type(self, connection: Any) -> Any:
        return models.CharField().cast_db_type(connection)

    def db_parameters(self, connection: Any) -> Any:
        parameters = super().db_parameters(connection)
        # Czech and Danish, among others, put IDs out of time order. SQLite compares bytes already.
        if connection.vendor == "postgresql":
            parameters["collation"] = self.db_collation or "C"
        return parameters

    def formfield(self, **options: Any) -> Any:
        return super().formfield(**{"empty_value": None} | options)


class IdField(_TextField):
    """A time-ordered ID, which is made in this process."""

    description = "Time-ordered ID"
    class_lookups = ID_LOOKUPS

    def __init__(self, *, layout: str | None = None, **options: Any) -> None:
        self._layout = layout
        _layouts[self.layout]  # refuses a bad one
        super().__init__(**options)
        load_into_every_connection(for_pools=False)

    @property
    def layout(self) -> str:
        # Migrations may import the models, so they cannot be read sooner.
        if self._layout is None and apps.models_ready and hasattr(self, "model"):
            self._layout = implied_layout(self)
        return self._layout or DEFAULT_LAYOUT

    @property
    def reader(self) -> Layout:
        return _layouts[self.layout]

    def db_type(self, connection: Any) -> Any:
        return self._column_type(connection, self.reader.length)

    def deconstruct(self) -> _Deconstructed:
        name, path, arguments, options = super().deconstruct()
        return name, path, arguments, options | {"layout": self.layout}

    def normalize(self, text: str) -> str:
        return _native.format(_layouts[self.layout], text, b"")

    def search_term(self, text: str) -> str:
        try:
            return self.normalize(text)
        except BadIdError:
            # A stored ID has dashes only in its prefix.
            stored = first_id_at(self.reader, datetime.now(UTC))
            prefix = stored[: stored.rfind("-") + 1]
            kept = len(commonprefix([prefix.lower(), text.lower()]))
            return text[:kept] + text[kept:].replace("-", "") or text

    def to_python(self, value: Any) -> str | None:
        return self._validate(value)

    def get_prep_value(self, value: Any) -> Any:
        return None if value is None else self.tidied(str(value))

    def get_pk_value_on_save(self, instance: Any) -> str | None:
        # Before Django 6.1, an upserted object gets its row's key only if it had none here.
        if django.VERSION < (6, 1):
            connection = connections[router.db_for_write(type(instance), instance=instance)]
            if connection.features.can_return_rows_from_bulk_insert:
                return None
        return new(self.layout)

    def pre_save(self, instance: Any, add: bool) -> Any:
        value = getattr(instance, self.attname)
        if is_missing := value is None or value == "":
            value = new(self.layout) if add else None
        elif isinstance(value, str):
            value = self.normalize(value)
        setattr(instance, self.attname, value)
        return _Missing(self, instance) if is_missing and add and self.primary_key else value

    def new_value_sql(self, row: Any, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        # Django would take an object that came with no key, and got none back, to be unsaved.
        if self.primary_key and compiler.query.on_conflict is OnConflict.IGNORE:
            row._state.adding, row._state.db = False, connection.alias
        setattr(row, self.attname, value := getattr(row, self.attname) or new(self.layout))
        return "%s", [self._saved(value, connection)]

    def _saved(self, value: Any, connection: Any) -> str:
        check_column(self, connection, writes=True)
        return self.normalize(str(value))


def day_of(value: Any) -> date:
    """In the project's time zone. None is today."""
    value = value or set_time() or timezone.now()
    if isinstance(value, datetime) and timezone.is_aware(value):
        value = timezone.localtime(value, timezone.get_default_timezone())
    return date(value.year, value.month, value.day)


class DrawnField(KeyField):
    """The insert itself draws the value, so from the row's database and in its transaction."""

    def __init__(
        self, pool: DeclaredPool, scope: str | None, date: str | None, **options: Any
    ) -> None:
        self.pool, self.scope, self.date = pool, scope, date
        self._wants_unique = options.pop("unique", True)
        if not self._wants_unique:
            # A draw looks for its value in the column's index.
            options["db_index"] = True
        super().__init__(unique=self._wants_unique and not scope, **options)
        load_into_every_connection()

    def deconstruct(self) -> _Deconstructed:
        name, path, _, options = super().deconstruct()
        if self.scope and self._wants_unique:
            del options["unique"]
        pool = {key: getattr(self.pool, key) for key in ("min", "max", "warn_below", "grow_to")}
        given = pool | {"scope": self.scope, "date": self.date}
        options |= {key: value for key, value in given.items() if value is not None}
        return name, path, [each for each in (self.pool.name, self.pool.code) if each], options

    def _contribute(self, model: Any, name: str, **options: Any) -> None:
        super()._contribute(model, name, **options)
        meta = model._meta
        self.__dict__.pop("_place", None)
        # The models of migrations have the constraint from their own operations.
        if self.scope and self._wants_unique and meta.apps is apps and not meta.abstract:
            declared = [*meta.unique_together, *(c.fields for c in meta.total_unique_constraints)]
            if {name, self.scope} not in [set(each) for each in declared]:
                meta.unique_together = (*meta.unique_together, (name, self.scope))
                meta.original_attrs["unique_together"] = meta.unique_together

    def named_fields(self, model: Any) -> list[Any]:
        """Those of the scope and the date, each None if it is not named or not in the table."""
        fields = {field.name: field for field in model._meta.local_concrete_fields}
        return [fields.get(self.scope), fields.get(self.date)]

    def place_in(self, model: Any, table: str | None = None) -> DrawnColumn | None:
        """None while a migration has yet to add the field of the scope or the date."""
        scope, date = (field and field.column for field in self.named_fields(model))
        if (self.scope and not scope) or (self.date and not date):
            return None
        schema, table = split_identifier(table or model._meta.db_table)
        zone = timezone.get_default_timezone_name() if self.pool.dated else None
        return DrawnColumn(self.pool, strip_quotes(table), self.column, scope, date, schema, zone)

    @cached_property
    def _place(self) -> tuple[Any, ...]:
        return self.place_in(self.model), *self.named_fields(self.model)

    def pre_save(self, instance: Any, add: bool) -> Any:
        value = getattr(instance, self.attname)
        return _Missing(self, instance) if add and (value is None or value == "") else value

    def new_value_sql(self, row: Any, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        place, scope_field, date_field = self._place
        if not place:
            raise TypeError(f"{self} cannot draw without the field {self.scope or self.date!r}")
        scope_sql, parameters = None, []
        if scope_field:
            scope = getattr(row, scope_field.attname)
            if hasattr(scope, "resolve_expression"):
                scope_sql, listed = compiler.compile(scope.resolve_expression(compiler.query))
                parameters += listed
            else:
                scope_sql = "%s"
                parameters.append(scope_field.get_db_prep_save(scope, connection))
        if self.pool.dated:
            day = date_field and getattr(row, date_field.attname)
            is_known = day and not hasattr(day, "resolve_expression")
            parameters.append(day_of(is_known and date_field.to_python(day)).isoformat())
        date_sql = "%s" if self.pool.dated else None
        return place.draw(connection.vendor, scope_sql, date_sql), parameters


class PoolField(DrawnField, models.BigIntegerField):
    """An integer from `min` to `max`, out of the pool of this name, which `migrate` makes.

    With `scope`, each value of that field has the whole range for itself.
    """

    description = "Integer from a pool"

    def __init__(
        self,
        pool: str,
        *,
        min: int | None = None,
        max: int | None = None,
        scope: str | None = None,
        warn_below: int | None = None,
        grow_to: int | None = None,
        **options: Any,
    ) -> None:
        declared = DeclaredPool(pool, min, max, None, warn_below, grow_to, bool(scope))
        super().__init__(declared, scope, None, **options)


class CodeField(DrawnField, _TextField):
    """A code in this format, out of the pool of this name, which `migrate` makes.

    A date in the format is that of the field that `date` names, or else today. Text that the
    column has from before is found and saved as it is.
    """

    description = "Code from a pool"
    class_lookups = CODE_LOOKUPS

    def __init__(
        self,
        pool: str,
        format: str,
        *,
        scope: str | None = None,
        date: str | None = None,
        warn_below: int | None = None,
        **options: Any,
    ) -> None:
        declared = DeclaredPool(pool, code=format, warn_below=warn_below, scoped=bool(scope))
        if date and not declared.dated:
            raise TypeError(f"the format {format!r} has no date to take from {date!r}")
        self.format: Any = declared.format
        super().__init__(declared, scope, date, **options)

    def db_type(self, connection: Any) -> Any:
        # Old text may be longer than a code, and PostgreSQL would cut it.
        is_unlimited = connection.vendor == "postgresql"
        return self._column_type(connection, None if is_unlimited else self.format.length)

    def normalize(self, text: str) -> str:
        normal: str = self.format.normalize(text)
        return normal

    def _is_normal(self, text: str) -> bool:
        try:
            return self.normalize(text) == text
        except BadCodeError:
            return False

    def _is_kept(self, value: Any, connection: Any) -> bool:
        """Whether it is in another spelling than the format's, and must stay so."""
        if isinstance(value, AsWritten):
            return True
        text = str(value)
        if self._is_normal(text) or sendable(text) != text or not hasattr(self, "model"):
            return False
        table, column = map(connection.ops.quote_name, (self.model._meta.db_table, self.column))
        return bool(rows(connection, f"SELECT 1 FROM {table} WHERE {column} = %s LIMIT 1", [text]))

    def _saved(self, value: Any, connection: Any) -> str:
        return str(value) if self._is_kept(value, connection) else self.normalize(str(value))

    def _spelling(self, value: Any, row: Any) -> str:
        if not hasattr(self, "model"):
            return self.normalize(str(value))
        hints = {} if row is None else {"instance": row}
        return self._saved(value, connections[router.db_for_write(self.model, **hints)])

    def to_python(self, value: Any) -> str | None:
        """For loaddata, which must bring old text back as it was dumped."""
        if value in (None, ""):
            return None
        return str(value) if self._is_normal(str(value)) else AsWritten(sendable(str(value)))

    def clean(self, value: Any, model_instance: Any) -> Any:
        return super().clean(self._validate(value, model_instance), model_instance)

    def get_prep_value(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else str(value)

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> Any:
        if value is None or hasattr(value, "as_sql"):
            return value
        return str(value) if self._is_kept(value, connection) else self.tidied(str(value))

    def pre_save(self, instance: Any, add: bool) -> Any:
        value = getattr(instance, self.attname)
        if not add and isinstance(value, str):
            setattr(instance, self.attname, self._spelling(value, instance) if value else None)
        return super().pre_save(instance, add)
