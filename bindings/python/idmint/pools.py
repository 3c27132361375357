"""Stores, and the pools and host claims in them."""

import weakref
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import fields
from datetime import timedelta
from functools import partial
from types import EllipsisType
from typing import Any, Literal, get_args, overload

from idmint import _native
from idmint._arguments import (
    PathText,
    Readable,
    Writable,
    c_text,
    milliseconds,
    optional_text,
    writer,
)
from idmint._awaiting import Turns
from idmint._children import give_back_when_a_child_ends
from idmint._handle import Connected
from idmint.codes import CodeFormat, read_codes
from idmint.errors import InvalidError
from idmint.records import (
    Claim,
    ExcludePreview,
    MisfitReport,
    PoolInfo,
    RestoreReport,
    UpgradeReport,
    ValueLocation,
    ValueState,
)
from idmint.records import ExcludeReport as ExcludeReport
from idmint.records import PoolStatus as PoolStatus

# In the order of idmint_export_format.
ExportFormat = Literal["csv", "postgres", "sqlite", "mysql", "sqlserver", "spreadsheet"]


class Store(Connected):
    """An SQLite file's path, or a URL such as postgresql://...; by default the command's store."""

    def __init__(
        self, location: PathText | None = None, time_limit: timedelta | None = None
    ) -> None:
        super().__init__(_native.store_open, optional_text(location), milliseconds(time_limit))
        self._pools: weakref.WeakSet[Pool] = weakref.WeakSet()

    def create_pool(
        self,
        name: str,
        min: int,
        max: int,
        *,
        warn_below: int | EllipsisType = ...,
        grow_to: int | None = None,
        key: bytes | str | None = None,
        if_not_exists: bool = False,
    ) -> None:
        """Both ends are included. The key, which sets the order, is a fresh one by default.

        The pool is low at a tenth by default, and never with a `warn_below` of 0. With
        `if_not_exists`, a pool that was made in the same way is left as it is.
        """
        settings = warn_below, grow_to, key, if_not_exists
        _native.pool_create(self, c_text(name), None, min, max, *settings)

    def create_code_pool(
        self,
        name: str,
        format: str | CodeFormat,
        *,
        min: int = 0,
        max: int | None = None,
        warn_below: int | EllipsisType = ...,
        grow_to: int | None = None,
        key: bytes | str | None = None,
        if_not_exists: bool = False,
    ) -> None:
        """A pool of all the codes in a format, or of those for the numbers from `min` to `max`."""
        format = format if isinstance(format, CodeFormat) else CodeFormat(format)
        span = min, format.capacity - 1 if max is None else max
        texts = c_text(name), c_text(format.text)
        _native.pool_create(self, *texts, *span, warn_below, grow_to, key, if_not_exists)

    def drop_pool(self, name: str) -> None:
        _native.pool_drop(self, c_text(name))

    def pool_names(self) -> list[str]:
        return _native.pool_list(self)

    def dump_pool(self, name: str, file: Writable, *, retire: bool = False) -> None:
        """Writes a pool, with its secret key, to a binary file. `retire` first ends its draws."""
        _native.pool_dump(self, c_text(name), writer(file), retire)

    def restore_pool(self, file: Readable) -> RestoreReport:
        """Creates the pool of a dump, from a binary file."""
        return RestoreReport(*_native.pool_restore(self, file.read))

    def upgrade(self, *, dry_run: bool = False) -> UpgradeReport:
        """Brings a PostgreSQL store's schema up to this release. Other stores need no upgrade."""
        return UpgradeReport(*_native.store_upgrade(self, dry_run))

    def claim_host(
        self,
        layout: str = "24",
        *,
        state_directory: PathText | None = None,
        duration: timedelta | None = None,
    ) -> Claim:
        """Claims a host code for a state directory, or renews its claim; by default for good."""
        if duration is not None and not duration:
            raise InvalidError("a claim's duration must be above zero, or None for good")
        holder = _holder(layout, state_directory)
        return Claim(*_native.host_claim(self, holder, milliseconds(duration)))

    def release_host(self, layout: str = "24", *, state_directory: PathText | None = None) -> None:
        """Stops the generators that use the claim, and frees its code."""
        _native.host_release(self, _holder(layout, state_directory))

    def revoke_host(
        self, host_code: str, layout: str = "24", *, state_directory: PathText | None = None
    ) -> Claim:
        """Ends a claim within a day, on your word that its holder makes no more IDs."""
        holder = _holder(layout, state_directory)
        return Claim(*_native.host_revoke(self, holder, c_text(host_code)))

    def host_claims(
        self, layout: str = "24", *, state_directory: PathText | None = None
    ) -> list[Claim]:
        """The latest claim on each code that was ever claimed."""
        claims = _native.host_list(self, _holder(layout, state_directory))
        return [Claim(*claim) for claim in claims]

    def close(self) -> None:
        """Closes its pools first."""
        # The stack closes all the rest even if one fails.
        with ExitStack() as steps:
            steps.callback(super().close)
            for pool in self._pools.copy():
                steps.callback(pool.close)


def _holder(layout: str, state_directory: PathText | None) -> tuple[bytes, bytes | None]:
    return c_text(layout), optional_text(state_directory)


class Pool(_native.Pool, Connected):
    """Closing gives back what it reserved ahead; a crash loses at most `largest_block` values.

    `on_low` gets the number of values left, when a draw first finds the pool low.
    """

    def __init__(
        self,
        store: Store,
        name: str,
        *,
        largest_block: int = 0,
        on_low: Callable[[int], object] | None = None,
    ) -> None:
        if on_low and not callable(on_low):
            raise TypeError(f"on_low must be callable, not {type(on_low)}")
        arguments = store, c_text(name), largest_block, on_low or None
        Connected.__init__(self, _native.pool_open, *arguments)
        self.__turns = Turns()
        format = _native.pool_format(self)
        self.__format = self.format = None if format is None else CodeFormat(format)
        store._pools.add(self)
        give_back_when_a_child_ends(self)

    def draw_many(self, count: int) -> list[int]:
        """All `count` values, or none."""
        return _native.draw_many(self, count)

    async def draw_async(self) -> int:
        """Waits for the store on a thread. Cancelling may leave a gap, never a repeat."""
        value = _native.try_draw(self)
        if value is not None:
            return value
        return await self.__turns.take(partial(_native.try_draw, self), super().draw)

    async def draw_many_async(self, count: int) -> list[int]:
        return await self.__turns.take(lambda: None, partial(_native.draw_many, self, count))

    def draw_code(self) -> str:
        return self.__codes().write(super().draw())

    def draw_codes(self, count: int) -> list[str]:
        """All `count` codes, or none."""
        return list(map(self.__codes().write, _native.draw_many(self, count)))

    async def draw_code_async(self) -> str:
        return self.__codes().write(await Pool.draw_async(self))

    def __codes(self) -> CodeFormat:
        if self.__format is None:
            raise InvalidError("this is a pool of numbers, and has no codes")
        return self.__format

    def __numbers(self, values: Iterable[int | str]) -> Iterable[Any]:
        return values if self.__format is None else read_codes(self.__format, values)[0]

    def give_back(self) -> None:
        """Gives back what it reserved ahead and stays open, for a process that may be frozen."""
        _native.give_back(self)

    def status(self) -> PoolStatus:
        return PoolStatus(*_native.pool_info(self)[: len(fields(PoolStatus))])

    def info(self) -> PoolInfo:
        """The status, with the pool's settings and ranges."""
        return PoolInfo(*_native.pool_info(self))

    def configure(
        self, *, warn_below: int | EllipsisType = ..., grow_to: int | None | EllipsisType = ...
    ) -> None:
        """Changes the settings that are given. A `grow_to` of None ends the pool's growth."""
        _native.configure(self, warn_below, grow_to)

    def extend(self, max: int, *, min: int | None = None) -> None:
        """Appends a range, by default from just above the highest value."""
        if min is None:
            _native.extend(self, max)
        else:
            _native.extend(self, max, min)

    @overload
    def exclude(
        self,
        values: Iterable[int | str],
        *,
        advance: bool = False,
        force: bool = False,
        dry_run: Literal[True],
    ) -> ExcludePreview: ...

    @overload
    def exclude(
        self,
        values: Iterable[int | str],
        *,
        advance: bool = False,
        force: bool = False,
        dry_run: bool = False,
    ) -> ExcludeReport: ...

    def exclude(
        self,
        values: Iterable[int | str],
        *,
        advance: bool = False,
        force: bool = False,
        dry_run: bool = False,
    ) -> ExcludeReport:
        """Keeps values that are in use from being drawn. `advance` repairs an old backup.

        An advance to values that the pool does not seem to have issued needs `force`.
        """
        numbers = self.__numbers(values)
        counts, strays, stray_values = _native.exclude(self, numbers, advance, force, dry_run)
        return ExcludePreview(*counts, strays, stray_values) if dry_run else ExcludeReport(*counts)

    def exclude_skipping_misfits(
        self,
        codes: Iterable[str],
        *,
        advance: bool = False,
        force: bool = False,
        dry_run: bool = False,
    ) -> MisfitReport:
        """As `exclude`, but it restores lost zeros, and skips and counts what never was a code."""
        numbers, misfits = read_codes(self.__codes(), codes, skip_misfits=True)
        counts, strays, stray_values = _native.exclude(self, numbers, advance, force, dry_run)
        return MisfitReport(*counts, strays, stray_values, misfits)

    def release(self, values: Iterable[int | str]) -> None:
        """Gives your word that these values are free, to be drawn again."""
        _native.release(self, self.__numbers(values))

    def locate(self, value: int | str) -> ValueLocation:
        state, reached, position, covering = _native.locate(self, *self.__numbers([value]))
        return ValueLocation(get_args(ValueState)[state], reached, position, covering)

    def export(
        self,
        file: Writable,
        count: int,
        *,
        format: ExportFormat = "csv",
        table: str | None = None,
        first_row: int = 1,
        default_for: str | None = None,
        top_up: bool = False,
        take_over: bool = False,
    ) -> None:
        """Draws `count` values, and writes them to a binary file as CSV or as an SQL script."""
        formats = get_args(ExportFormat)
        if format not in formats:
            raise InvalidError(f"{format!r} is not a format; use one of {', '.join(formats)}")
        options = formats.index(format), optional_text(table), first_row
        more = optional_text(default_for), top_up, take_over
        _native.pool_export(self, writer(file), count, *options, *more)
