"""Making pools in migrations, and keeping them from issuing what a table has already."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps as present_apps
from django.db import connections, router
from django.db.migrations.operations.base import Operation, OperationCategory
from django.db.models.signals import pre_migrate
from django.dispatch import receiver

from idmint._databases import NewPool, postgres_script
from idmint.django.connections import load_into_every_connection
from idmint.django.fields import DrawnField


def _drawn_fields(apps: Any, alias: str) -> Iterator[DrawnField]:
    for model in apps.get_models():
        if router.allow_migrate_model(alias, model):
            yield from (each for each in model._meta.local_fields if isinstance(each, DrawnField))


def _exclusion(field: DrawnField, connection: Any) -> str:
    table, column = map(connection.ops.quote_name, (field.model._meta.db_table, field.column))
    return field.pool.exclude_column(connection.vendor, table, column)


def _has_column(field: DrawnField, connection: Any) -> bool:
    table, introspection = field.model._meta.db_table, connection.introspection
    with connection.cursor() as cursor:
        return table in introspection.table_names(cursor) and any(
            column.name == field.column
            for column in introspection.get_table_description(cursor, table)
        )


def exclude_existing(model: Any, using: str | None = None) -> None:
    """Keeps the model's pools from issuing the values in its table, as after an import in SQL."""
    connection = connections[using or router.db_for_write(model)]
    with connection.cursor() as cursor:
        for field in model._meta.concrete_fields:
            if isinstance(field, DrawnField):
                cursor.execute(_exclusion(field, connection))


class CreatePool(Operation):
    """Makes a pool of the numbers from `min` to `max`, or of the codes in the format `code`.

    It gives the database idmint's functions, and excludes what the pool's columns hold already.
    `hints` go to database routers.
    """

    category = OperationCategory.ADDITION

    def __init__(
        self,
        name: str,
        min: int | None = None,
        max: int | None = None,
        *,
        code: str | None = None,
        warn_below: int | None = None,
        grow_to: int | None = None,
        hints: dict[str, Any] | None = None,
    ) -> None:
        self.pool = NewPool(name, min, max, code, warn_below, grow_to)
        self.hints = hints or {}
        load_into_every_connection()

    def state_forwards(self, app_label: str, state: Any) -> None:
        """A pool is no part of the models."""

    def database_forwards(self, app_label: str, editor: Any, before: Any, after: Any) -> None:
        connection = editor.connection
        if not router.allow_migrate(connection.alias, app_label, **self.hints):
            return
        # Today's models too, for a column that only a later operation makes a PoolField.
        exclusions = {
            _exclusion(field, connection)
            for apps in (before.apps, present_apps)
            for field in _drawn_fields(apps, connection.alias)
            if field.pool.name == self.pool.name and _has_column(field, connection)
        }
        for statement in self.pool.statements(connection.vendor) + sorted(exclusions):
            editor.execute(statement, None)

    def database_backwards(self, app_label: str, editor: Any, before: Any, after: Any) -> None:
        """The pool stays, for other apps' columns may draw from it, and goes on where it was."""

    def describe(self) -> str:
        return f"Create pool {self.pool.name}"


@receiver(pre_migrate)
def _install_before_any_table(app_config: Any, using: str, plan: Any = (), **_: object) -> None:
    """A column's default names idmint's functions, and its table may come before CreatePool."""
    connection = connections[using]
    if connection.vendor != "postgresql":
        return
    label = app_config.label
    makes_a_pool = any(
        isinstance(operation, CreatePool) and router.allow_migrate(using, label, **operation.hints)
        for migration, backwards in plan or ()
        if migration.app_label == label and not backwards
        for operation in migration.operations
    )
    if makes_a_pool or any(_drawn_fields(app_config, using)):
        with connection.cursor() as cursor:
            cursor.execute("SELECT to_regprocedure('idmint_draw(text)') IS NULL")
            if cursor.fetchone()[0] or makes_a_pool:
                cursor.execute(postgres_script())
