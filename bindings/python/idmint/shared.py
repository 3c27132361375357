"""The functions that need no object: the process shares a layout and a generator for each text."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, TypeVar
from uuid import UUID

from idmint import _native
from idmint._arguments import Time, instant, time_text
from idmint._calls import call
from idmint._native import new as new
from idmint._native import parse as parse
from idmint.ids import Generator, Layout

_Opened = TypeVar("_Opened")


class _OpenedOnDemand(dict[str, _Opened]):
    def __init__(self, open: Callable[[str], _Opened]) -> None:
        self._open = open

    def __missing__(self, layout: str) -> _Opened:
        # With no lock, which a fork could leave held: a thread that loses the race drops its own.
        return self.setdefault(layout, self._open(layout))


def _open_generator(layout: str, **options: Any) -> Generator:
    generator = Generator(layout, **options)
    generator.set_clock(_set_time)
    return generator


_set_time: Time | None = None
_layouts = _OpenedOnDemand(Layout)
_generators = _OpenedOnDemand(_open_generator)
_native.share(_layouts, _generators)


def set_generator(layout: str = "24", **options: object) -> None:
    """Gives `new` and its like a generator with these options of Generator's, for this layout."""
    _generators[layout] = _open_generator(layout, **options)


def set_clock(time: Time | None) -> None:
    """For tests: IDs and dated codes get this time, until None brings back the real one."""
    global _set_time
    # With one generator at least, a bad time is refused here.
    for generator in [*_generators.values()] or [_generators["24"]]:
        generator.set_clock(time)
    call(None, "code.set_today", time=None if time is None else time_text(time))
    _set_time = time


def set_time() -> datetime | None:
    """Where `set_clock` has stopped the clock, if it has."""
    return None if _set_time is None else datetime.fromtimestamp(instant(_set_time)[0], UTC)


def new_many(count: int, layout: str = "24") -> list[str]:
    """New IDs, in ascending order."""
    return _generators[layout].new_many(count)


def new_at(time: Time, layout: str = "24") -> str:
    """An ID for a given time. Only its random characters keep it apart within that tick."""
    return _generators[layout].new_at(time)


def format(id: str, layout: str = "24", *, delimiter: str = "-") -> str:
    """The ID in groups, or plain with an empty delimiter."""
    return _layouts[layout].format(id, delimiter)


def bounds(start: Time, stop: Time, layout: str = "24") -> tuple[str, str]:
    """The IDs made from `start` until `stop` are those with low <= id < high."""
    return _layouts[layout].bounds(start, stop)


def backfill(time: Time, key: int, layout: str = "24") -> str:
    """The ID of an old row, which depends only on its time and its integer key."""
    return _layouts[layout].backfill(time, key)


def candidates(text: str, layout: str = "24", *, most: int = 300) -> list[str]:
    """The IDs that a misheard or misread text could be, likeliest first."""
    return _layouts[layout].candidates(text, most=most)


def to_words(id: str, layout: str = "24") -> str:
    """The ID in the NATO alphabet."""
    return _layouts[layout].to_words(id)


def to_uuid(id: str, layout: str = "24") -> UUID:
    """A version 8 UUID. UUIDs compare as their IDs do."""
    return _layouts[layout].to_uuid(id)


def from_uuid(uuid: UUID | str, layout: str = "24") -> str:
    """Undoes `to_uuid`."""
    return _layouts[layout].from_uuid(uuid)


# Django writes a default into its migrations by this name, as pickle does, so it must be public.
for _function in (new, parse, new_many, new_at):
    _function.__module__ = "idmint"
