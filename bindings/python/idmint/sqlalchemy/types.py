"""Types whose values have one spelling in the database, and many for people."""

from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any

from sqlalchemy import BindParameter, Engine, String, TypeDecorator, and_, event, true, type_coerce
from sqlalchemy.exc import DontWrapMixin, StatementError
from sqlalchemy.sql import operators

from idmint._arguments import Time
from idmint._id_columns import DEFAULT_LAYOUT, first_id_at
from idmint.codes import CodeFormat
from idmint.errors import BadCodeError, BadIdError
from idmint.ids import Layout
from idmint.sqlalchemy.old_columns import EDIT, check_every_statement

_MATCHES = (operators.eq, operators.ne, operators.in_op, operators.not_in_op)
_ORDERS = (
    *(operators.lt, operators.le, operators.gt, operators.ge),
    # The operator for the two ends of BETWEEN.
    operators.and_,
)


class _BadCodeInStatement(DontWrapMixin, StatementError):
    """SQLAlchemy's own would list the parameters, and so put a nearly right secret into the log."""


class _OldCode(str):
    """Text that a column of codes held before it had a format. It goes back as it came."""


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else str(value)


class _Text(TypeDecorator):
    """Storing bad text, or comparing its order, is an error. Looking it up finds no row."""

    impl = String

    def __init__(self, length: int) -> None:
        super().__init__(length)
        _tidy_every_insert()

    @property
    def python_type(self) -> type:
        return str

    def normalize(self, text: str) -> str:
        raise NotImplementedError

    def load_dialect_impl(self, dialect: Any) -> Any:
        # Czech and Danish, among others, put IDs out of time order. SQLite compares bytes already.
        collation = "C" if dialect.name == "postgresql" else None
        return dialect.type_descriptor(String(self.impl_instance.length, collation=collation))

    def process_bind_param(self, value: Any, dialect: Any) -> str | None:
        try:
            return None if value is None else self.normalize(_as_text(value))
        except BadCodeError as error:
            raise _BadCodeInStatement(
                f"(idmint.errors.BadCodeError) {error}", None, None, error
            ) from error

    def coerce_compared_value(self, op: Any, value: Any) -> Any:
        if op in _MATCHES:
            return _Sought(self)
        return self if op in _ORDERS else String()


class _Sought(TypeDecorator):
    impl = String
    cache_ok = True

    def __init__(self, stored: _Text) -> None:
        super().__init__()
        self.stored = stored

    def process_bind_param(self, value: Any, dialect: Any) -> str | None:
        try:
            return None if value is None else self.stored.normalize(_as_text(value))
        except (BadIdError, BadCodeError):
            # Not empty text, which an old column may hold.
            return "\x7f"


class Id(_Text):
    """A time-ordered ID."""

    cache_ok = True

    def __init__(self, layout: str = DEFAULT_LAYOUT) -> None:
        self.layout = layout
        self.reader = Layout(layout)
        super().__init__(self.reader.length)
        if layout == DEFAULT_LAYOUT:
            check_every_statement()

    def __repr__(self) -> str:
        return f"Id({self.layout!r})"

    def normalize(self, text: str) -> str:
        try:
            return self.reader.format(text, "")
        except BadIdError as error:
            # A statement's values are read before its columns are checked.
            if self.layout == DEFAULT_LAYOUT and sum(map(str.isalnum, text)) == 20:
                raise BadIdError(f"{error}; if the column is in the layout 20, {EDIT}") from None
            raise

    class Comparator(TypeDecorator.Comparator):
        def operate(self, op: Any, *others: Any, **options: Any) -> Any:
            # literal() and bindparam() bring their own type, which would let any bound through.
            if op in _ORDERS or op is operators.between_op:
                others = tuple(
                    type_coerce(other, self.type) if isinstance(other, BindParameter) else other
                    for other in others
                )
            return super().operate(op, *others, **options)

        def made_between(self, start: Time | None = None, stop: Time | None = None) -> Any:
            """From `start` until just before `stop`. It uses the column's index."""

            def edge(time: Time) -> Any:
                return type_coerce(first_id_at(self.type.reader, time), String())

            return and_(
                true() if start is None else self.expr >= edge(start),
                true() if stop is None else self.expr < edge(stop),
            )

    comparator_factory = Comparator


class Code(_Text):
    """A code in this format."""

    cache_ok = True

    def __init__(self, format: str) -> None:
        self.format = format
        self.reader = CodeFormat(format)
        super().__init__(self.reader.length)

    def __repr__(self) -> str:
        return f"Code({self.format!r})"

    def normalize(self, text: str) -> str:
        return text if isinstance(text, _OldCode) else self.reader.normalize(text)

    def process_result_value(self, value: str | None, dialect: Any) -> str | None:
        with suppress(BadCodeError):
            if value is None or self.reader.normalize(value) == value:
                return value
        return _OldCode(value)

    class Comparator(TypeDecorator.Comparator):
        def operate(self, op: Any, *others: Any, **options: Any) -> Any:
            """Looks for typed text as it is, too, which is how an old code is stored."""
            if op in _MATCHES:
                sought = others[0] if isinstance(others[0], list | tuple | set) else others
                # A key that came from the database means its own row and no other.
                if typed := [text for text in sought if type(text) is str and text.isprintable()]:
                    is_among = op in (operators.eq, operators.in_op)
                    op = operators.in_op if is_among else operators.not_in_op
                    others = ([*sought, *map(_OldCode, typed)],)
            return super().operate(op, *others, **options)

    comparator_factory = Comparator


@cache
def _tidy_every_insert() -> None:
    event.listen(Engine, "before_execute", _tidy_keys, retval=True)


def _tidy_keys(connection: Any, statement: Any, rows: Any, row: Any, options: Any) -> Any:
    """SQLAlchemy pairs the rows that come back with those that were given by their keys' text."""
    if rows and getattr(statement, "_sort_by_parameter_order", False):
        keys = [column for column in statement.table.primary_key if isinstance(column.type, _Text)]
        rows = [dict(each) for each in rows]
        for column, each in product(keys, rows):
            with suppress(BadIdError, BadCodeError):
                if isinstance(text := each.get(column.key), str):
                    each[column.key] = column.type.normalize(text)
    return statement, rows, row
