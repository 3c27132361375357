"""Keeping the fields that are in the layout 20 from being used in 24."""

from functools import cache, partial
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from idmint._id_columns import DEFAULT_LAYOUT, FORMER_LAYOUT, is_in_former_layout
from idmint.django.connections import rows
from idmint.django.recorded import recorded

_passed_columns: set[object] = set()


@cache
def apps_in_20() -> set[str]:
    """Release 0.2.0 took 20 for a field that names no layout, so theirs must name one."""
    layouts = ((key[0], getattr(field, "layout", None)) for key, field in recorded().fields.items())
    return {app for app, layout in layouts if layout == FORMER_LAYOUT}


def check_column(field: Any, connection: Any, writes: bool) -> None:
    """Migrations may be absent or made anew, so a field in 24 looks at its column once."""
    if getattr(field, "layout", None) != DEFAULT_LAYOUT:
        return
    if not hasattr(field, "model"):
        if not field.names_layout and apps_in_20():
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
