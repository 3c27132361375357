"""Making pools, defaults and triggers as part of Django's own changes to tables.

Django has no hook by which a field could run a statement, so its schema editors get a mixin. Thus
migrations need no operation of ours, and databases that are made with no migrations are served too.
"""

import copy
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from django.conf import settings
from django.db import DatabaseError, models, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.base.schema import BaseDatabaseSchemaEditor, _related_non_m2m_objects
from django.utils import timezone

from idmint._databases import DeclaredPool, DrawnColumn, new_id_sql, postgres_script
from idmint.django.connections import can_load
from idmint.django.fields import DrawnField, IdField, KeyField, Sql, day_of


def declare(editor: Any, pool: DeclaredPool, before: DeclaredPool | None = None) -> None:
    editor._install_idmint()
    editor._run(pool.statements(editor.connection.vendor, before))


def _drawn(model: Any) -> list[DrawnField]:
    return [field for field in model._meta.local_fields if isinstance(field, DrawnField)]


def _triggered(model: Any, table: str | None = None) -> dict[DrawnField, DrawnColumn]:
    places = {field: field.place_in(model, table) for field in _drawn(model)}
    return {field: place for field, place in places.items() if place and place.has_trigger}


class _Editor(BaseDatabaseSchemaEditor):
    _has_installed = False
    _unfilled: list[str] = []

    def _run(self, statements: list[str]) -> None:
        for statement in statements:
            self.execute(statement, None)

    def _install_idmint(self) -> None:
        if self.connection.vendor == "postgresql" and not self._has_installed:
            self._run([postgres_script()])
        self._has_installed = True

    @cached_property
    def _can_make_ids(self) -> bool:
        """IDs are made in Python, so they do without a default where the database has none."""
        if self.connection.vendor != "postgresql":
            return can_load(self.connection)
        try:
            with transaction.atomic(self.connection.alias):
                self._install_idmint()
        except DatabaseError:
            return False
        return True

    def _as_column(self, model: Any, field: Any) -> Any:
        """The field with the default that this database can give it."""
        if not isinstance(field, KeyField):
            return field
        column, default = copy.copy(field), None
        if isinstance(field, DrawnField):
            place = field.place_in(model)
            if place and field.name not in self._unfilled:
                default = place.default(self.connection.vendor)
            else:
                column.null = True
        # A column that may be NULL is left so, for the rows to be filled with IDs of their time.
        elif isinstance(field, IdField) and not field.null and self._can_make_ids:
            default = new_id_sql(field.layout)
        column.db_default = Sql(default) if default else models.NOT_PROVIDED
        column.__dict__.pop("_db_default_expression", None)
        return column

    def column_sql(self, model: Any, field: Any, include_default: bool = False) -> Any:
        return super().column_sql(model, self._as_column(model, field), include_default)

    def effective_default(self, field: Any) -> Any:
        return None if isinstance(field, KeyField) else super().effective_default(field)

    def create_model(self, model: Any) -> Any:
        # SQLite changes a table by copying it to one of this name, which it then renames.
        if self.connection.vendor == "sqlite" and model._meta.db_table.startswith("new__"):
            return super().create_model(model)
        for field in _drawn(model):
            declare(self, field.pool)
        super().create_model(model)
        for place in _triggered(model).values():
            self._run(place.attach(self.connection.vendor))

    def alter_db_table(self, model: Any, old_table: str, new_table: str) -> None:
        is_sqlite = self.connection.vendor == "sqlite"
        for place in _triggered(model, old_table).values() if is_sqlite else ():
            self._run(place.detach("sqlite"))
        super().alter_db_table(model, old_table, new_table)
        for place in _triggered(model, new_table).values() if is_sqlite else ():
            self._run(place.attach("sqlite"))

    def add_field(self, model: Any, field: Any) -> None:
        if isinstance(field, DrawnField):
            declare(self, field.pool)
        after = getattr(field, "model", model)
        with self._changing(model, None, after, field):
            super().add_field(model, self._as_column(after, field))

    def remove_field(self, model: Any, field: Any) -> None:
        with self._changing(model, field, model, None):
            super().remove_field(model, field)

    def alter_field(self, model: Any, old: Any, new: Any, strict: bool = False) -> Any:
        after, vendor = getattr(new, "model", model), self.connection.vendor
        if not self._field_should_be_altered(old, new):
            return super().alter_field(model, old, new, strict)
        if isinstance(new, DrawnField):
            before = old.pool if isinstance(old, DrawnField) else None
            declare(self, new.pool, before)
            place = new.place_in(after)
            if place and not place.has_trigger and (not before or before.name != new.pool.name):
                self._run([replace(place, column=old.column).exclusion(vendor)])
        column = self._as_column(model, old)
        with ExitStack() as stack:
            # The foreign keys to it change their type too, and one may be a scope.
            if old.db_parameters(self.connection) != new.db_parameters(self.connection):
                for was, now in _related_non_m2m_objects(old, new):
                    models_and_keys = was.related_model, was.field, now.related_model, now.field
                    stack.enter_context(self._changing(*models_and_keys))
            stack.enter_context(self._changing(model, old, after, new))
            super().alter_field(model, column, self._as_column(after, new), strict)

    @contextmanager
    def _changing(self, before: Any, old: Any, after: Any, new: Any) -> Iterator[None]:
        """Takes away the triggers that use a field while it changes."""
        vendor = self.connection.vendor
        had = {field.name: place for field, place in _triggered(before).items()}
        for place in had.values():
            if old and old.column in (place.column, place.scope_column, place.date_column):
                self._run(place.detach(vendor))
        if old and new and old.name in had:
            had[new.name] = had.pop(old.name)
        touched = {
            field: place
            for field, place in _triggered(after).items()
            if new and new.name in (field.name, field.scope, field.date)
        }
        # Their values depend on the row, so they may be NULL until it is whole.
        unfilled = self._unfilled = [
            field.name
            for field in touched
            if (field.name not in had or (field.name == new.name and old.null))
            and (not field.null or (field.name == new.name and not old))
        ]
        yield
        self._unfilled = []
        for field, place in touched.items():
            self._run(place.attach(vendor))
            if field.name in unfilled:
                self._fill(after, field, place)

    def _fill(self, model: Any, field: DrawnField, place: DrawnColumn) -> None:
        day, parameters, date_field = None, [], field.named_fields(model)[1]
        if isinstance(date_field, models.DateTimeField):
            zone = timezone.get_default_timezone_name() if settings.USE_TZ else None
            column = self.quote_name(date_field.column)
            day, parameters = self.connection.ops.datetime_cast_date_sql(column, (), zone)
        elif field.pool.dated and not date_field:
            day = f"'{day_of(None)}'"
        self.execute(place.fill(self.connection.vendor, day), parameters or None)
        if self.connection.vendor == "postgresql":
            # A table cannot be altered while checks of its foreign keys are due.
            self._run(["SET CONSTRAINTS ALL IMMEDIATE"])
        loose, final = self._as_column(model, field), self._as_column(model, field)
        loose.null = True
        super().alter_field(model, loose, final)


@cache
def _with_mixin(editor: type) -> type:
    return type(editor.__name__, (_Editor, editor), {})


def _schema_editor(connection: Any, *arguments: Any, **options: Any) -> Any:
    if connection.SchemaEditorClass and not issubclass(connection.SchemaEditorClass, _Editor):
        connection.SchemaEditorClass = _with_mixin(connection.SchemaEditorClass)
    return _djangos_schema_editor(connection, *arguments, **options)


_djangos_schema_editor = BaseDatabaseWrapper.schema_editor
BaseDatabaseWrapper.schema_editor = _schema_editor
