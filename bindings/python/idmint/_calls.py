"""The library's operations, which the tables in src/ops list."""

import json
from collections.abc import Callable
from dataclasses import MISSING, fields
from datetime import date, datetime
from functools import partial
from typing import Any, TypeVar

from idmint import _native
from idmint.errors import OutOfRangeError
from idmint.records import Left

# Text is bytes, because a path need not be UTF-8.
Member = bytes | int | bool | None
Reply = dict[str, Any]
_Record = TypeVar("_Record")
_INTEGERS = int, int | None


def call(
    handle: _native.Handle | None,
    operation: str,
    data: bytes | Callable[[Any], object] = b"",
    ticket: int = 0,
    /,
    **members: Member,
) -> Reply:
    """`data` is the input, or a function that reads it or that writes the output."""
    return _reply(_native.call(handle, operation, _request(members), data, ticket))


def open_handle(
    handle: _native.Handle,
    operation: str,
    parent: _native.Handle | None = None,
    on_low: Callable[[Left], object] | None = None,
    /,
    **members: Member,
) -> Reply:
    _native.close(handle, True)
    told = on_low and partial(_tell_low, on_low)
    return _reply(_native.open(handle, operation, _request(members), parent, told))


def _tell_low(on_low: Callable[[Left], object], count: int, reply: bytes) -> None:
    left, drawn = Left(count), _reply(reply)
    left.scope, left.on_date = drawn.get("scope"), date_in(drawn.get("date"))
    on_low(left)


def _request(members: dict[str, Member]) -> bytes:
    # Latin-1 takes any bytes through JSON unchanged.
    request = {
        name: value.decode("latin-1") if isinstance(value, bytes) else _exact(value)
        for name, value in members.items()
    }
    return json.dumps(request, ensure_ascii=False).encode("latin-1")


def _exact(value: int | None) -> object:
    return value if value is None or isinstance(value, bool) else str(value)


def _reply(reply: bytes) -> Reply:
    members: Reply = json.loads(reply.decode(errors="surrogateescape"))
    return members


def bytes_in(text: str) -> bytes:
    """What the library wrote as this text of a reply."""
    return text.encode(errors="surrogateescape")


def readable(text: str) -> str:
    return bytes_in(text).decode(errors="replace")


def date_in(text: str | None) -> date | None:
    return None if text is None else date.fromisoformat(text)


def time_in(text: str | None) -> datetime | None:
    try:
        return None if text is None else datetime.fromisoformat(text)
    except ValueError:
        raise OutOfRangeError(f"the time {text} is outside the years of datetime") from None


def record(kind: type[_Record], reply: Reply, **others: object) -> _Record:
    """A dataclass from the members that have its fields' names, and from `others`."""
    for field in fields(kind):
        value = reply.get(field.name, None if field.default is MISSING else field.default)
        others.setdefault(field.name, int(value) if value and field.type in _INTEGERS else value)
    return kind(**others)
