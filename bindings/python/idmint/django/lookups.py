"""Look-ups on columns of IDs and codes."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any

from django.core.exceptions import FieldError
from django.db.models import ForeignObject, Lookup, Model, Transform, Value, lookups
from django.db.models.sql import DeleteQuery, UpdateQuery
from django.http import Http404
from django.utils import timezone

from idmint._arguments import Time
from idmint._id_columns import first_id_after, first_id_at
from idmint.django.layouts import check_column
from idmint.errors import BadIdError


class AsWritten(str):
    """Text that a CodeField is to take as it is."""


class _BadBound(BadIdError, Http404):
    """In a view it comes from the request, as a paginator's cursor does."""


def sendable(text: str) -> str:
    """Drivers refuse a NUL, and half of a surrogate pair."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


def _compared_field(lookup: Any) -> Any:
    """Through any relations. None if it holds no IDs."""
    field = lookup.lhs.output_field
    while hasattr(field, "path_infos"):
        field = field.path_infos[-1].target_fields[-1]
    return field if field.get_lookup("lt") is ID_LOOKUPS["lt"] else None


def _check_column(lookup: Any, compiler: Any, connection: Any) -> None:
    writes = isinstance(compiler.query, DeleteQuery | UpdateQuery)
    check_column(_compared_field(lookup), connection, writes)


class _Search(Lookup):
    """As the admin's search box makes."""

    rhs: Any

    def get_prep_lookup(self) -> Any:
        if isinstance(self.rhs, str):
            self.rhs = self.lhs.output_field.search_term(self.rhs)
        return super().get_prep_lookup()


class _Comparison(Lookup):
    """Refuses other text, such as a date, which would quietly select the wrong rows."""

    def get_prep_lookup(self) -> Any:
        field = _compared_field(self)
        is_pair = self.lookup_name == "range" and isinstance(self.rhs, list | tuple)
        for value in self.rhs if is_pair else [self.rhs]:
            value = value.value if isinstance(value, Value) else value
            is_text = not (isinstance(value, Model | tuple) or hasattr(value, "resolve_expression"))
            if field and is_text and value:
                try:
                    field.normalize(str(value))
                except BadIdError as error:
                    raise _BadBound(*error.args) from None
        return super().get_prep_lookup()

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        _check_column(self, compiler, connection)
        return super().as_sql(compiler, connection)


class _InEitherSpelling(lookups.In):
    """A column of codes may hold old ones, in any spelling."""

    rhs: Any

    def get_prep_lookup(self) -> Any:
        if isinstance(self.rhs, Iterable) and not hasattr(self.rhs, "resolve_expression"):
            self.rhs = [spelling for value in self.rhs for spelling in self._spellings(value)]
        return super().get_prep_lookup()

    def _spellings(self, value: Any) -> list[Any]:
        if not isinstance(value, str):
            return [value]
        return [AsWritten(sendable(value)), AsWritten(self.lhs.output_field.tidied(value))]


class _EitherSpelling(lookups.Exact):
    def as_sql(self, compiler: Any, connection: Any) -> Any:
        if isinstance(self.rhs, str):
            return compiler.compile(_InEitherSpelling(self.lhs, [self.rhs]))
        return super().as_sql(compiler, connection)


def _mixed(mixin: type, *bases: type) -> list[Any]:
    """They are made attributes of this module, so that queries can be pickled."""
    mixed = [type(base.__name__, (mixin, base), {"__module__": __name__}) for base in bases]
    globals().update({lookup.__name__: lookup for lookup in mixed})
    return mixed


_SEARCHES = _mixed(
    _Search,
    lookups.IExact,
    lookups.Contains,
    lookups.IContains,
    lookups.StartsWith,
    lookups.IStartsWith,
)
_COMPARISONS = _mixed(
    _Comparison,
    lookups.GreaterThan,
    lookups.GreaterThanOrEqual,
    lookups.LessThan,
    lookups.LessThanOrEqual,
    lookups.Range,
)

# In customer_id__lt, or a child model's pk__lt, Django asks the relation and not its target.
for _name in ("gt", "gte", "lt", "lte"):
    ForeignObject.register_lookup(*_mixed(_Comparison, ForeignObject.get_lookups()[_name]))


def _aware(value: Any) -> Time:
    """As for a DateTimeField, a date or a time with no zone is in the project's zone."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = datetime.fromisoformat(value)
    if isinstance(value, date) and not isinstance(value, datetime):
        value = datetime.combine(value, time.min)
    if isinstance(value, datetime) and timezone.is_naive(value):
        value = timezone.make_aware(value, timezone.get_default_timezone())
    aware: Time = value
    return aware


class _TimeComparison(Lookup):
    """Compares the column itself with IDs, so that its index serves."""

    prepare_rhs = False
    edges: tuple[tuple[str, Any], ...]

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, column_parameters = compiler.compile(self.lhs.lhs)
        _check_column(self, compiler, connection)
        layout = self.lhs.output_field.reader
        times = self.rhs if self.lookup_name == "range" else [self.rhs]
        conditions, parameters = [], []
        for (operator, edge), value in zip(self.edges, times, strict=True):
            conditions.append(f"{column} {operator} %s")
            parameters += [*column_parameters, edge(layout, _aware(value))]
        return f"({' AND '.join(conditions)})", parameters


class _Since(_TimeComparison):
    lookup_name, edges = "gte", ((">=", first_id_at),)


class _After(_TimeComparison):
    lookup_name, edges = "gt", ((">=", first_id_after),)


class _Before(_TimeComparison):
    lookup_name, edges = "lt", (("<", first_id_at),)


class _Until(_TimeComparison):
    lookup_name, edges = "lte", (("<", first_id_after),)


class _Within(_TimeComparison):
    lookup_name, edges = "range", _Since.edges + _Until.edges


class IdTime(Transform):
    """The `time` of `id__time__gte`."""

    lookup_name = "time"
    _comparisons = {each.lookup_name: each for each in (_Since, _After, _Before, _Until, _Within)}
    _usage = "an ID's time only serves in a filter, with gte, gt, lt, lte or range"

    def get_lookup(self, name: str) -> type:
        if name not in self._comparisons:
            raise FieldError(self._usage)
        return self._comparisons[name]

    def get_transform(self, name: str) -> None:
        raise FieldError(self._usage)

    def as_sql(self, compiler: Any, connection: Any) -> None:
        raise FieldError(self._usage)


ID_LOOKUPS = {each.lookup_name: each for each in (*_SEARCHES, *_COMPARISONS, IdTime)}
CODE_LOOKUPS = {each.lookup_name: each for each in (*_SEARCHES, _EitherSpelling, _InEitherSpelling)}
