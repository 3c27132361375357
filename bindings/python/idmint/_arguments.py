"""Users' paths, keys, times and files, in the forms that the library takes."""

import operator
import os
import stat
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Any, Protocol
from uuid import UUID

from idmint import _native
from idmint.errors import InvalidError

PathText = str | os.PathLike[str]
Time = datetime | date | str
Day = date | str
ScopeText = str | int | UUID

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


def optional_text(value: PathText | None) -> bytes | None:
    return None if value is None else os.fsencode(value)


def optional_integer(value: int | None) -> int | None:
    return None if value is None else operator.index(value)


def utf8(text: str) -> bytes:
    """Half a surrogate pair gives bytes that the library refuses as an ID, a code or a time."""
    if not isinstance(text, str):
        raise TypeError(f"a str is needed, not {type(text)}")
    return text.encode(errors="surrogatepass")


def scope_text(scope: ScopeText | None) -> bytes | None:
    """An integer or a UUID is the scope that its column gives in PostgreSQL."""
    if isinstance(scope, bool) or not isinstance(scope, str | int | UUID | None):
        raise TypeError(f"a scope is a str, an int or a UUID, not {type(scope)}")
    if isinstance(scope, int | UUID):
        scope = str(int(scope) if isinstance(scope, int) else scope)
    return None if scope is None else utf8(scope)


def day_text(day: Day | None) -> bytes | None:
    """A datetime gives the day that it shows, in its own time zone."""
    if not isinstance(day, date | str | None):
        raise TypeError(f"a date or a str is needed, not {type(day)}")
    return None if day is None else utf8(day if isinstance(day, str) else date.isoformat(day))


def key_text(key: bytes | str | None) -> bytes:
    if key is None:
        raise TypeError("this needs a key, not None")
    if isinstance(key, bytes) and len(key) != 16:
        raise InvalidError(f"a key has 16 bytes, not {len(key)}")
    return utf8(key.hex() if isinstance(key, bytes) else key)


def _aware(time: date) -> datetime:
    """A date is the first moment of its day in UTC."""
    if not isinstance(time, date):
        raise TypeError(f"a datetime, date or str is needed, not {type(time)}")
    if not isinstance(time, datetime):
        return datetime(time.year, time.month, time.day, tzinfo=UTC)
    if time.utcoffset() is None:
        raise InvalidError(f"{time} has no time zone; give it a tzinfo")
    return time


def time_text(time: Time) -> bytes:
    return utf8(time if isinstance(time, str) else datetime.isoformat(_aware(time)))


def instant(time: Time) -> tuple[int, int]:
    """Seconds and nanoseconds."""
    if isinstance(time, str):
        return _native.instant_parse(time)
    seconds, rest = divmod(_aware(time) - _EPOCH, timedelta(seconds=1))
    return seconds, rest.microseconds * 1000


def milliseconds(span: timedelta | None) -> int:
    """Rounded up, because zero means the default."""
    if span and not isinstance(span, timedelta):
        raise TypeError(f"a timedelta is needed, not {type(span)}")
    return -(-span // timedelta(milliseconds=1)) if span else 0


def _make_private(file: Any) -> None:
    """A dump holds a pool's key, and an export its coming values."""
    try:
        mode = os.fstat(file.fileno()).st_mode
    except (AttributeError, OSError):
        return
    if os.name == "posix" and stat.S_ISREG(mode) and mode & (stat.S_IRWXG | stat.S_IRWXO):
        os.fchmod(file.fileno(), mode & stat.S_IRWXU)


def writer(file: Writable) -> Callable[[bytes], None]:
    """A file that is closed, or not binary, fails here: before any value is drawn for it."""
    file.write(b"")
    _make_private(file)

    def write_all(data: bytes) -> None:
        # An unbuffered file may take only a part.
        while data and isinstance(taken := file.write(data), int):
            data = data[taken:]

    return write_all
