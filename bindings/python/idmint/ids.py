"""Making and reading IDs."""

import os
from ctypes import (
    Structure,
    byref,
    c_char_p,
    c_int64,
    c_size_t,
    c_uint64,
    create_string_buffer,
)
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from idmint._native import Handle, Sized, c_text, call, library, unsigned
from idmint.errors import InvalidError, OutOfRangeError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ROOM = 320  # IDMINT_GROUPED_SIZE


class _Instant(Structure):
    _fields_ = [("seconds", c_int64), ("nanoseconds", c_int64)]


class _Fields(Structure):
    _fields_ = [("time", _Instant), ("host", c_uint64), ("random", c_uint64), ("era", c_uint64)]


class _GeneratorOptions(Sized):
    _fields_ = [
        ("size", c_size_t),
        ("layout", c_char_p),
        ("host_code", c_char_p),
        ("hostname", c_char_p),
        ("state_directory", c_char_p),
    ]


def _counted(text: str) -> tuple[bytes, c_size_t]:
    encoded = text.encode(errors="surrogatepass")
    return encoded, c_size_t(len(encoded))


def _instant(time: datetime | str) -> _Instant:
    if isinstance(time, str):
        instant = _Instant()
        call("idmint_instant_parse", *_counted(time), None, byref(instant))
        return instant
    if time.utcoffset() is None:
        raise InvalidError(f"{time} has no time zone; give it a tzinfo")
    seconds, rest = divmod(time - _EPOCH, timedelta(seconds=1))
    return _Instant(seconds, rest.microseconds * 1000)


@dataclass(frozen=True)
class Fields:
    time: datetime  # in UTC, rounded down to a microsecond
    host: int
    random: int
    era: int  # how often the time field has wrapped


class Layout(Handle):
    """A preset, settings or both, such as "16,epoch=2012-01-01"."""

    def __init__(self, text: str = "16") -> None:
        super().__init__(library.idmint_layout_close, "idmint_layout_open", c_text(text))
        self.length: int = library.idmint_layout_length(self._handle)

    def parse(self, id: str) -> Fields:
        """Ignores case, white space and delimiters."""
        fields = _Fields()
        self._call("idmint_parse", *_counted(id), byref(fields))
        seconds, microseconds = fields.time.seconds, fields.time.nanoseconds // 1000
        try:
            time = _EPOCH + timedelta(seconds=seconds, microseconds=microseconds)
        except OverflowError:
            raise OutOfRangeError(f"the time of {id} is outside the years of datetime") from None
        return Fields(time, fields.host, fields.random, fields.era)

    def format(self, id: str, delimiter: str = "-") -> str:
        """The ID in groups, or plain with an empty delimiter."""
        out = create_string_buffer(_ROOM)
        self._call("idmint_format", *_counted(id), c_text(delimiter), out, c_size_t(_ROOM))
        return out.value.decode()

    def bounds(self, start: datetime | str, stop: datetime | str) -> tuple[str, str]:
        """The IDs made from `start` until `stop` are those with low <= id < high."""
        low, high = create_string_buffer(_ROOM), create_string_buffer(_ROOM)
        span = _instant(start), _instant(stop)
        self._call("idmint_bounds", *span, low, high, c_size_t(_ROOM))
        return low.value.decode(), high.value.decode()


class Generator(Handle):
    """Makes IDs that ascend, among all who share a state directory."""

    def __init__(
        self,
        layout: str = "16",
        *,
        host_code: str | None = None,
        hostname: str | None = None,
        state_directory: str | os.PathLike[str] | None = None,
    ) -> None:
        self.layout = Layout(layout)
        options = _GeneratorOptions(
            layout=c_text(layout),
            host_code=c_text(host_code),
            hostname=c_text(hostname),
            state_directory=c_text(state_directory),
        )
        super().__init__(library.idmint_generator_close, "idmint_generator_open", byref(options))

    def new(self) -> str:
        out = create_string_buffer(_ROOM)
        self._call("idmint_new", out, c_size_t(_ROOM))
        return out.value.decode()

    def new_many(self, count: int) -> list[str]:
        wanted, length = unsigned(count), self.layout.length
        out = create_string_buffer(count * length)
        self._call("idmint_new_many", out, c_size_t(len(out)), wanted)
        ids = out.raw.decode()
        return [ids[start : start + length] for start in range(0, len(ids), length)]
