"""The system checks of the fields that draw."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.core import checks
from django.db import connections, models, router

from idmint._databases import VENDORS
from idmint.django.fields import DrawnField
from idmint.django.operations import created_pools, drawn_fields
from idmint.django.recorded import recorded

_WAY_OUT = "Undo the change, or name a new pool whose values differ from all the old ones."


@checks.register(checks.Tags.models)
def check_pools(app_configs: Any, databases: Any = None, **_: object) -> Iterator[Any]:
    fields = drawn_fields(apps)
    for field in fields:
        if app_configs is not None and field.model._meta.app_config not in app_configs:
            continue
        for alias in databases or []:
            is_there = router.allow_migrate_model(alias, field.model)
            if is_there and connections[alias].vendor not in VENDORS:
                message = f"Pools need SQLite or PostgreSQL, and the database {alias!r} is neither."
                yield checks.Error(message, obj=field, id="idmint.E001")
        for message in _mistakes(field, fields):
            yield checks.Error(message, obj=field, id="idmint.E002")
        for reason in sorted(set(filter(None, _objections(field)))):
            message = f"This change could repeat values: {reason}."
            yield checks.Error(message, _WAY_OUT, obj=field, id="idmint.E003")


def _mistakes(field: DrawnField, fields: list[DrawnField]) -> Iterator[str]:
    scope, date = field.named_fields(field.model)
    if field.scope and (not scope or scope.generated or isinstance(scope, DrawnField)):
        yield f"The scope {field.scope!r} must be a field of the same table, with a given value."
    if field.scope and field.primary_key:
        yield "A field with a scope is unique only within it, so it cannot be the primary key."
    if field.date and not isinstance(date, models.DateField):
        yield f"The date {field.date!r} must be a DateField or DateTimeField of the same table."
    for other in fields:
        mine, theirs = field.pool, other.pool
        differs = mine != theirs if theirs.is_complete else mine.code or mine.scoped
        if mine.name == theirs.name and mine.is_complete and differs:
            yield f"{other} declares the pool {mine.name!r} in another way."


def _objections(field: DrawnField) -> Iterator[str | None]:
    history, meta = recorded().fields, field.model._meta
    model = meta.app_label, meta.model_name
    pools = [each.pool for each in history.values() if isinstance(each, DrawnField)]
    pools += created_pools()
    if isinstance(old := history.get((*model, field.name)), DrawnField):
        # A field with only a name has its range from elsewhere.
        known = [pool for pool in pools if pool.name == old.pool.name and pool.is_complete]
        yield from map(field.pool.objection, known or [old.pool])
        # If the old scope's field is gone, it may have been renamed.
        if old.scope != field.scope and field.scope and old.named_fields(field.model)[0]:
            yield f"the pool {old.pool.name!r} has its scopes by {old.scope!r}"
    yield from (field.pool.objection(pool) for pool in pools if pool.name == field.pool.name)
