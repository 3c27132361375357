"""The part that is written in C, in ../native."""

from collections.abc import Callable, Iterable
from typing import Any

from idmint._arguments import Day, ScopeText
from idmint.records import Fields

_Instant = tuple[int, int]

class Handle: ...

class Layout(Handle):
    def parse(self, id: str) -> Fields:
        """The fields of an ID. Ignores case, white space and delimiters."""

class Generator(Handle):
    def new(self) -> str:
        """A new ID."""

class Pool(Handle):
    def draw(self, *, scope: ScopeText | None = None, on_date: Day | None = None) -> int:
        """A value that nobody else gets."""

def share(layouts: dict[str, Any], generators: dict[str, Any], /) -> None: ...
def instant_parse(text: str, /) -> _Instant: ...

# call.c
def call(
    handle: Handle | None,
    operation: str,
    request: bytes,
    data: bytes | Callable[[Any], object],
    ticket: int,
    /,
) -> bytes: ...
def open(
    handle: Handle,
    operation: str | None,  # None for a group
    request: bytes,
    parent: Handle | None,
    on_low: Callable[[int, bytes], object] | None,  # gets what is left, and the call's reply
    /,
) -> bytes: ...
def close(handle: Handle, waits: bool, /) -> None: ...
def pack(numbers: Iterable[object], /) -> bytes: ...

# layout.c
def parse(id: str, layout: str = "24") -> Fields:
    """The fields of an ID. Ignores case, white space and delimiters."""

def format(layout: Layout, id: str, delimiter: bytes, /) -> str: ...
def to_uuid(layout: Layout, id: str, /) -> str: ...
def from_uuid(layout: Layout, uuid: str, /) -> str: ...
def bounds(layout: Layout, start: _Instant, stop: _Instant, /) -> tuple[str, str]: ...
def backfill(layout: Layout, time: _Instant, key: int, /) -> str: ...

# generator.c
def new(layout: str = "24") -> str:
    """A new ID, from a generator that the whole process shares."""

def new_many(generator: Generator, count: int, time: _Instant = ..., /) -> list[str]: ...
def new_at(generator: Generator, time: _Instant, /) -> str: ...

# code.c
def code_write(format_or_hider: Handle, number: int, /) -> str: ...
def code_read(format_or_hider: Handle, code: str, /) -> int: ...
def code_normalize(format: Handle, code: str, /) -> str: ...
def permute(permutation: Handle, numbers: Iterable[int], reverse: bool, /) -> list[int]: ...

# pool.c
def try_draw(pool: Pool, /) -> int | None: ...
def draw_many(pool: Pool, count: int, ticket: int = ..., /) -> list[int]: ...
def ticket() -> int: ...
