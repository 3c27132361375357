"""What a pool needs beside the changes to its tables."""

from dataclasses import dataclass
from typing import Any

from django.apps import apps as present_apps
from django.core.exceptions import ImproperlyConfigured
from django.db import connections, router, transaction
from django.db.migrations.operations.base import Operation, OperationCategory
from django.db.models.signals import post_migrate, post_save, pre_migrate
from django.dispatch import receiver

from idmint._databases import DeclaredPool, DrawnColumn, postgres_script
from idmint.django.connections import load_into_every_connection, rows
from idmint.django.fields import DrawnField
from idmint.django.lookups import AsWritten
from idmint.django.recorded import recorded
from idmint.django.schema import _drawn, declare
from idmint.errors import InvalidError


def drawn_fields(apps: Any) -> list[DrawnField]:
    return [field for model in apps.get_models() for field in _drawn(model)]


def _columns(apps: Any, alias: str) -> list[DrawnColumn]:
    fields = (each for each in drawn_fields(apps) if router.allow_migrate_model(alias, each.model))
    return [column for field in fields if (column := field.place_in(field.model))]


def _execute(alias: str, statement: str, parameters: Any = None) -> None:
    with connections[alias].cursor() as cursor:
        cursor.execute(statement, parameters)


def exclude_existing(model: Any, using: str | None = None) -> None:
    """Keeps the model's pools from issuing the values in its table, even once they are deleted."""
    alias = using or router.db_for_write(model)
    for field in model._meta.concrete_fields:
        if isinstance(field, DrawnField) and (column := field.place_in(field.model)):
            _execute(alias, column.exclusion(connections[alias].vendor))


class CreatePool(Operation):
    """Makes a pool that no field declares: the numbers from `min` to `max`, or codes as `code`.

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
        self.pool = DeclaredPool(name, min, max, code, warn_below, grow_to)
        if not self.pool.is_complete:
            raise InvalidError(f"the pool {name!r} needs either min and max, or code")
        self.hints = hints or {}
        load_into_every_connection()

    def state_forwards(self, app_label: str, state: Any) -> None:
        """A pool is no part of the models."""

    def database_forwards(self, app_label: str, editor: Any, before: Any, after: Any) -> None:
        connection = editor.connection
        if router.allow_migrate(connection.alias, app_label, **self.hints):
            declare(editor, self.pool)
            for field in drawn_fields(before.apps):
                is_there = self.allow_migrate_model(connection.alias, field.model)
                column = field.place_in(field.model)
                if is_there and column and column.pool.name == self.pool.name:
                    editor.execute(column.exclusion(connection.vendor), None)

    def database_backwards(self, app_label: str, editor: Any, before: Any, after: Any) -> None:
        """The pool stays, for other apps' columns may draw from it, and goes on where it was."""

    def describe(self) -> str:
        return f"Create pool {self.pool.name}"


def created_pools() -> list[DeclaredPool]:
    return [each.pool for each in recorded().operations if isinstance(each, CreatePool)]


@receiver(pre_migrate)
def _upgrade(app_config: Any, using: str, **_: object) -> None:
    """A new release of the package brings its edition, though no migration may be due."""
    if connections[using].vendor == "postgresql" and _columns(app_config, using):
        _execute(using, postgres_script())


@receiver(post_migrate)
def _finish(app_config: Any, using: str, apps: Any = None, **_: object) -> None:
    # `flush` sends the signal too, with no apps.
    if apps is None or app_config.label not in apps.app_configs:
        return
    connection = connections[using]
    declared = [field.pool for field in drawn_fields(present_apps)] + created_pools()
    for column in _columns(apps.get_app_config(app_config.label), using):
        name = column.pool.name
        is_made = any(pool.name == name and pool.is_complete for pool in [*declared, column.pool])
        if not (is_made or rows(connection, "SELECT 1 FROM idmint_pools WHERE name = %s", [name])):
            raise ImproperlyConfigured(
                f"there is no pool {name!r} for {column.table}.{column.column}; "
                "give its PoolField a min and a max, and run makemigrations"
            )
        if connection.vendor == "postgresql":
            _execute(using, column.grant())


@dataclass
class _Loaded:
    """Rows that loaddata brings. Their values were issued, by a pool that no fixture carries."""

    model: Any
    alias: str
    # A draw would not find a code that is in another spelling than the format's.
    has_old_codes: bool
    keys: list[Any]

    def __call__(self) -> None:
        connection, may = connections[self.alias], ""
        if connection.vendor == "postgresql" and not self.has_old_codes:
            # Only a manager may exclude. Draws still pass over the values while their rows stay.
            may = " AND idmint.is_manager(current_user)"
        for start in range(0, len(self.keys), 10_000):
            query = self.model._base_manager.filter(pk__in=self.keys[start : start + 10_000]).query
            loaded, keys = query.get_compiler(self.alias).compile(query.where)
            for field in _drawn(self.model):
                if place := field.place_in(self.model):
                    _execute(self.alias, place.exclusion(connection.vendor, loaded + may), keys)


@receiver(post_save)
def _exclude_loaded(instance: Any, raw: bool, using: str, **_: object) -> None:
    if not raw or not (fields := _drawn(model := instance._meta.concrete_model)):
        return
    values = ((field, getattr(instance, field.attname)) for field in fields)
    is_old = any(isinstance(v, AsWritten) and field.tidied(v) != v for field, v in values)
    for due in (each[1] for each in connections[using].run_on_commit):
        if isinstance(due, _Loaded) and (due.model, due.has_old_codes) == (model, is_old):
            return due.keys.append(instance.pk)
    transaction.on_commit(_Loaded(model, using, is_old, [instance.pk]), using)
