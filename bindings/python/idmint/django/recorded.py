"""What the project's migrations say."""

from functools import cache
from typing import Any, NamedTuple

from django.db.migrations.loader import MigrationLoader


class Recorded(NamedTuple):
    apps: set[str]
    # By the names of the app, the model and the field, after the last migration.
    fields: dict[tuple[str, ...], Any]
    operations: list[Any]


@cache
def recorded() -> Recorded:
    try:
        loader = MigrationLoader(None, ignore_no_migrations=True)
        models = loader.project_state().models
    except Exception:
        # `migrate` reports this. A server can go on, since it changes no pool.
        return Recorded(set(), {}, [])
    return Recorded(
        loader.migrated_apps,
        {
            (*key, name): each
            for key, model in models.items()
            for name, each in model.fields.items()
        },
        [operation for each in loader.graph.nodes.values() for operation in each.operations],
    )
