"""The part of frameworks.py that runs in a Python with Django: DATABASE_AS_JSON SIZE."""

import json
import sys
import uuid
from functools import partial
from typing import Any

import django
from django.conf import settings
from django.db import connection, migrations, models, transaction
from django.db.migrations.state import ProjectState
from idmint.django import CreatePool, IdField, PoolField
from measure import compare, nanoseconds_each, report

ROUNDS = 41


def committed(model: Any, count: int) -> None:
    for _ in range(count):
        model.objects.create(name="Ada")


def in_one_transaction(model: Any, count: int) -> None:
    with transaction.atomic():
        committed(model, count)


def in_bulk(model: Any, count: int) -> None:
    model.objects.bulk_create(model(name="Ada") for _ in range(count))


def migrate() -> list[Any]:
    keys = {
        "Ours": {"id": IdField(primary_key=True), "number": PoolField("customers")},
        "Theirs": {"id": models.UUIDField(primary_key=True, default=uuid.uuid4)},
    }
    migration = migrations.Migration("tables", "shop")
    migration.operations = [CreatePool("customers", 10**7, 10**8 - 1)] + [
        migrations.CreateModel(name, [*fields.items(), ("name", models.CharField(max_length=50))])
        for name, fields in keys.items()
    ]
    with connection.schema_editor() as editor:
        apps = migration.apply(ProjectState(), editor).apps
    return [apps.get_model("shop", name) for name in keys]


def main() -> None:
    settings.configure(DATABASES={"default": json.loads(sys.argv[1])})
    django.setup()
    tables = migrate()
    for label, insert, count, target in (
        ("an insert", committed, 50, 1.3),
        ("one of many in a transaction", in_one_transaction, 200, None),
        ("a row of bulk_create", in_bulk, 500, None),
    ):
        count = max(1, int(count * float(sys.argv[2])))
        ours, theirs = (
            partial(nanoseconds_each, partial(insert, table, count), count) for table in tables
        )
        report(label, "one with a UUID key", compare(ours, theirs, ROUNDS), target)


if __name__ == "__main__":
    main()
