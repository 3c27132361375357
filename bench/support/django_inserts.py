"""The part of frameworks.py that runs in a Python with Django: DATABASE_AS_JSON SIZE."""

import json
import sys
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import django
import idmint
from django.conf import settings
from django.core.management import call_command
from django.db import connection, models, transaction
from idmint.django import IdField, PoolField
from measure import compare, nanoseconds_each, report

ROUNDS = 21
# Any module will do for the app that loaddata needs.
APP = "measure"


def committed(model: Any, count: int) -> None:
    for _ in range(count):
        model.objects.create(name="Ada")


def in_one_transaction(model: Any, count: int) -> None:
    with transaction.atomic():
        committed(model, count)


def in_bulk(model: Any, count: int) -> None:
    model.objects.bulk_create(model(name="Ada") for _ in range(count))


def table(name: str, **fields: Any) -> Any:
    meta = type("Meta", (), {"app_label": APP})
    fields |= {"name": models.CharField(max_length=50), "Meta": meta, "__module__": __name__}
    model = type(name, (models.Model,), fields)
    with connection.schema_editor() as editor:
        editor.create_model(model)
    return model


def loading(model: Any, count: int) -> Callable[[], float]:
    """Gives a function that times loaddata into the empty table."""
    fixture = Path(f"{model.__name__}.json")
    rows = [
        {"model": model._meta.label, "pk": id, "fields": {"number": number, "name": "Ada"}}
        for number, id in enumerate(idmint.new_many(count), 2 * 10**7)
    ]
    fixture.write_text(json.dumps(rows))

    def load() -> float:
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {model._meta.db_table}")
        return nanoseconds_each(partial(call_command, "loaddata", fixture.name, verbosity=0), count)

    return load


def main() -> None:
    database, size = json.loads(sys.argv[1]), float(sys.argv[2])
    settings.configure(DATABASES={"default": database}, INSTALLED_APPS=[APP])
    django.setup()
    number = PoolField("customers", min=10**7, max=10**8 - 1)
    ours = table("Ours", id=IdField(primary_key=True), number=number)
    with_uuid = table("Theirs", id=models.UUIDField(primary_key=True, default=uuid.uuid4))
    for label, insert, count, target in (
        ("an insert", committed, 50, 1.3),
        ("one of many in a transaction", in_one_transaction, 200, None),
        ("a row of bulk_create", in_bulk, 500, None),
    ):
        count = max(1, int(count * size))
        timings = [
            partial(nanoseconds_each, partial(insert, model, count), count)
            for model in (ours, with_uuid)
        ]
        report(label, "one with a UUID key", compare(timings[0], timings[1], ROUNDS), target)

    key = models.CharField(max_length=24, primary_key=True)
    ordinary = table("Ordinary", id=key, number=models.BigIntegerField(unique=True))
    count = max(1, int(3000 * size))
    found = compare(loading(ours, count), loading(ordinary, count), 3)
    report(f"a row of loaddata, of {count}", "one of ordinary columns", found, 1.5)


if __name__ == "__main__":
    main()
