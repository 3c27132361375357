"""Keeping the fields that are in the layout 20 from being used in 24."""

from functools import cache, partial
from typing import Any

from django.apps import apps
from django.core.exceptions import ImproperlyConfigured

from idmint._id_columns import DEFAULT_LAYOUT, FORMER_LAYOUT, is_in_former_layout
from idmint.django.connections import rows
from idmint.django.recorded import recorded

_passed_columns: set[object] = set()


def implied_layout(field: Any) -> str:
    """Of a field that names none: 24, unless its migrations say 20."""
    return FORMER_LAYOUT if field in _fields_in_20() else DEFAULT_LAYOUT


@cache
def _fields_in_20() -> set[Any]:
    history = recorded()
    in_20 = {
        key: getattr(field, "layout", None) == FORMER_LAYOUT
        for key, field in history.fields.items()
    }
    present = {
        (model._meta.app_label, model._meta.model_name, field.name): field
        for model in apps.get_models(include_swapped=True)
        for field in model._meta.local_fields
    }
    # While a field in 20 is missing, one that awaits its migration may be that field, renamed or
    # moved. In another layout, makemigrations would not see the likeness, and would drop its rows.
    is_missing = any(in_20[key] for key in in_20.keys() - present.keys())
    return {
        field
        for key, field in present.items()
        if in_20.get(key, is_missing and key[0] in history.apps and field.model._meta.managed)
    }


def check_column(field: Any, connection: Any, writes: bool) -> None:
    """Migrations may be absent or made anew, so a field in 24 looks at its column once."""
    if getattr(field, "layout", None) != DEFAULT_LAYOUT:
        return
    if not hasattr(field, "model"):
        if field._layout is None and _fields_in_20():
            raise ImproperlyConfigured(
                "the project has IDs in the layout 20, so an output_field must name its layout; "
                'write IdField(layout="20") or IdField(layout="24")'
            )
        return
    names = None, field.model._meta.db_table, field.column
    if (connection.alias, names) in _passed_columns:
        return
    ask, quote = partial(rows, connection), connection.ops.quote_name
    found = is_in_former_layout(ask, connection.vendor, quote, names, writes)
    if found:
        raise ImproperlyConfigured(
            f"the column of {field} is in the layout 20, whose IDs do not sort with those of 24; "
            'write IdField(layout="20", ...) in the model'
        )
    if found is not None:
        _passed_columns.add((connection.alias, names))
