"""Users' paths, times and files, in the forms that the C part takes."""

import os
import stat
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Any, Protocol

from idmint import _native
from idmint.errors import InvalidError

PathText = str | os.PathLike[str]
Time = datetime | date | str

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


def c_text(value: PathText) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise InvalidError("a name, layout or path cannot hold a NUL")
    return encoded


def optional_text(value: PathText | None) -> bytes | None:
    return None if value is None else c_text(value)


def instant(time: Time) -> tuple[int, int]:
    """Seconds and nanoseconds. A date is the first moment of its day in UTC."""
    if isinstance(time, str):
        return _native.instant_parse(time)
    if not isinstance(time, date):
        raise TypeError(f"a datetime, date or str is needed, not {type(time)}")
    if not isinstance(time, datetime):
        time = datetime(time.year, time.month, time.day, tzinfo=UTC)
    if time.utcoffset() is None:
        raise InvalidError(f"{time} has no time zone; give it a tzinfo")
    seconds, rest = divmod(time - _EPOCH, timedelta(seconds=1))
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
