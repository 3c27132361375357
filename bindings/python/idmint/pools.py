"""Stores, and the pools and host claims in them."""

import json
from collections.abc import Callable, Iterable
from datetime import timedelta
from functools import partial
from operator import index
from os import fsencode
from types import EllipsisType
from typing import Any, Literal

from idmint import _native
from idmint._arguments import (
    Day,
    PathText,
    Readable,
    ScopeText,
    Writable,
    day_text,
    key_text,
    milliseconds,
    optional_integer,
    optional_text,
    scope_text,
    utf8,
    writer,
)
from idmint._awaiting import Turns
from idmint._calls import Member, Reply, call, date_in, open_handle, readable, record, time_in
from idmint._exit import STORES, give_back_at_exit
from idmint._handle import Connected
from idmint.codes import CodeFormat
from idmint.errors import InvalidError
from idmint.records import (
    Claim,
    ExcludeReport,
    Left,
    PoolStatus,
    RestoreReport,
    ScopeStatus,
    UpgradeReport,
    ValueLocation,
)

ExportFormat = Literal["csv", "postgres", "sqlite", "mysql", "sqlserver", "spreadsheet"]


def after_snapshot() -> None:
    """Call this first in a process that has resumed from a snapshot of its memory."""
    call(None, "after_snapshot")


class Store(Connected):
    """An SQLite file's path, or a URL such as postgresql://...; by default the command's store.

    Closing it closes its pools. ":memory:" is a new, empty store for a test.
    """

    def __init__(
        self, location: PathText | None = None, time_limit: timedelta | None = None
    ) -> None:
        place, limit = optional_text(location), milliseconds(time_limit)
        members = {"location": place, "time_limit_ms": limit, "in_memory": location == ":memory:"}
        open_handle(self, "store.open", STORES, **members)
        give_back_at_exit()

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
        scoped: bool = False,
    ) -> None:
        """Both ends are included. The key, which sets the order, is a fresh one by default.

        The pool is low at a tenth by default, and never with a `warn_below` of 0. With
        `if_not_exists`, a pool that was made in the same way is left as it is. A `scoped` pool
        has its whole range once for each scope, such as a tenant.
        """
        members = _new_pool(name, min, warn_below, grow_to, key, if_not_exists)
        call(self, "pool.create", max=index(max), scoped=bool(scoped), **members)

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
        scoped: bool = False,
    ) -> None:
        """A pool of all the codes in a format, or of those for the numbers from `min` to `max`."""
        text = fsencode(format.text if isinstance(format, CodeFormat) else format)
        members = _new_pool(name, min, warn_below, grow_to, key, if_not_exists)
        members |= {"format": text, "max": optional_integer(max), "scoped": bool(scoped)}
        call(self, "pool.create", **members)

    def drop_pool(self, name: str, *, forget: bool = False) -> None:
        """If it is made again, it goes on where it was. After `forget`, its values may repeat."""
        call(self, "pool.drop", name=fsencode(name), forget=bool(forget))

    def pool_names(self) -> list[str]:
        """The names of all its pools."""
        return list(call(self, "pool.list")["names"])

    def dump_pool(self, name: str, file: Writable, *, retire: bool = False) -> None:
        """Writes a pool, with its secret key, to a binary file. `retire` first ends its draws."""
        call(self, "pool.dump", writer(file), name=fsencode(name), retire=bool(retire))

    def restore_pool(self, file: Readable) -> RestoreReport:
        """Creates the pool of a dump, from a binary file."""
        return record(RestoreReport, call(self, "pool.restore", file.read))

    def upgrade(self, *, dry_run: bool = False) -> UpgradeReport:
        """Brings a PostgreSQL store's schema up to this release. Other stores need no upgrade."""
        return record(UpgradeReport, call(self, "store.upgrade", dry_run=bool(dry_run)))

    def claim_host(
        self,
        layout: str = "24",
        *,
        state_directory: PathText | None = None,
        duration: timedelta | None = None,
    ) -> Claim:
        """Claims a host code for a state directory, or renews its claim; by default for good."""
        span = None if duration is None else milliseconds(duration)
        holder = _holder(layout, state_directory)
        return _claim(call(self, "hosts.claim", duration_ms=span, **holder))

    def release_host(self, layout: str = "24", *, state_directory: PathText | None = None) -> None:
        """Stops the generators that use the claim, and frees its code."""
        call(self, "hosts.release", **_holder(layout, state_directory))

    def revoke_host(
        self, host_code: str, layout: str = "24", *, state_directory: PathText | None = None
    ) -> Claim:
        """Ends a claim within a day, on your word that its holder makes no more IDs."""
        holder = _holder(layout, state_directory)
        return _claim(call(self, "hosts.revoke", host_code=fsencode(host_code), **holder))

    def host_claims(
        self, layout: str = "24", *, state_directory: PathText | None = None
    ) -> list[Claim]:
        """The latest claim on each code that was ever claimed."""
        reply = call(self, "hosts.list", **_holder(layout, state_directory))
        return list(map(_claim, reply["claims"]))


def _named(setting: int | EllipsisType) -> int | None:
    return None if isinstance(setting, EllipsisType) else index(setting)


def _new_pool(
    name: str,
    min: int,
    warn_below: int | EllipsisType,
    grow_to: int | None,
    key: bytes | str | None,
    if_not_exists: bool,
) -> dict[str, Member]:
    return {
        "name": fsencode(name),
        "min": index(min),
        "warn_below": _named(warn_below),
        "grow_to": optional_integer(grow_to),
        "key": None if key is None else key_text(key),
        "if_not_exists": bool(if_not_exists),
    }


def _holder(layout: str, state_directory: PathText | None) -> dict[str, Member]:
    return {"layout": fsencode(layout), "state_directory": optional_text(state_directory)}


def _claim(reply: Reply) -> Claim:
    names = {"host_code": reply["host"], "hostname": readable(reply["hostname"])}
    return record(
        Claim, reply, start=time_in(reply["from"]), until=time_in(reply["until"]), **names
    )


def _range(reply: Reply) -> tuple[int, int]:
    return int(reply["min"]), int(reply["max"])


def _where(scope: ScopeText | None, on_date: Day | None = None) -> dict[str, Any]:
    return {"scope": scope_text(scope), "date": day_text(on_date)}


def _scope(reply: Reply) -> ScopeStatus:
    return record(ScopeStatus, reply, on_date=date_in(reply["date"]))


def _code(code: object) -> str:
    # 40712846 could be a code with its check digit, or the number in one.
    if not isinstance(code, str):
        raise TypeError(f"the pool issues codes, so each must be a str, not {type(code)}")
    return code


class Pool(_native.Pool, Connected):
    """Closing gives back what it reserved ahead; a crash loses at most `largest_block` values.

    `on_low` gets the number of values left, when a draw first finds the pool or a scope low. A
    setback is a warning of the logger "idmint".
    """

    def __init__(
        self,
        store: Store,
        name: str,
        *,
        largest_block: int = 0,
        on_low: Callable[[Left], object] | None = None,
    ) -> None:
        if on_low and not callable(on_low):
            raise TypeError(f"on_low must be callable, not {type(on_low)}")
        if not isinstance(store, Store):
            raise TypeError(f"a Store is needed, not {type(store)}")
        members: dict[str, Member] = {"name": fsencode(name), "largest_block": index(largest_block)}
        reply = open_handle(self, "pool.open", store, on_low or None, **members)
        format, self.__has_scopes = reply["format"], reply["has_scopes"]
        self.__format = self.format = None if format is None else CodeFormat(format)
        self.__turns = Turns()

    def draw_many(
        self, count: int, *, scope: ScopeText | None = None, on_date: Day | None = None
    ) -> list[int]:
        """All `count` values, or none."""
        return self.__draw(count, False, scope, on_date)

    async def draw_async(
        self, *, scope: ScopeText | None = None, on_date: Day | None = None
    ) -> int:
        """Waits for the store on a thread. Cancelling may leave a gap, never a repeat."""
        if scope is None and on_date is None and (value := _native.try_draw(self)) is not None:
            return value
        return int((await self.__draw_async(1, False, scope, on_date))[0])

    async def draw_many_async(
        self, count: int, *, scope: ScopeText | None = None, on_date: Day | None = None
    ) -> list[int]:
        """`draw_many`, which waits for the store on a thread."""
        return await self.__draw_async(count, False, scope, on_date)

    def draw_code(self, *, scope: ScopeText | None = None, on_date: Day | None = None) -> str:
        """A format that prints a date gets today's in UTC, unless `on_date` is given."""
        if self.__has_scopes or scope is not None or on_date is not None:
            return str(self.__draw(1, True, scope, on_date)[0])
        return self.__codes().write(super().draw())

    def draw_codes(
        self, count: int, *, scope: ScopeText | None = None, on_date: Day | None = None
    ) -> list[str]:
        """All `count` codes, or none."""
        return self.__draw(count, True, scope, on_date)

    async def draw_code_async(
        self, *, scope: ScopeText | None = None, on_date: Day | None = None
    ) -> str:
        """`draw_code`, which waits for the store on a thread."""
        if self.__has_scopes or scope is not None or on_date is not None:
            return str((await self.__draw_async(1, True, scope, on_date))[0])
        return self.__codes().write(await Pool.draw_async(self))

    def __draw_one(self, scope: ScopeText | None, on_date: Day | None) -> int:
        """For native/pool.c, when `draw` has arguments."""
        return int(self.__draw(1, False, scope, on_date)[0])

    def __draw(
        self, count: int, codes: bool, scope: ScopeText | None, on_date: Day | None, ticket: int = 0
    ) -> list[Any]:
        if self.__has_scopes or scope is not None or on_date is not None:
            members = _where(scope, on_date) | {"count": index(count), "codes": codes}
            values = call(self, "pool.draw", b"", ticket, **members)["values"]
            return list(map(str if codes else int, values))
        if codes:
            return list(map(self.__codes().write, _native.draw_many(self, count, ticket)))
        return _native.draw_many(self, count, ticket)

    async def __draw_async(
        self, count: int, codes: bool, scope: ScopeText | None, on_date: Day | None
    ) -> list[Any]:
        is_plain = (index(count), codes, scope, on_date) == (1, False, None, None)
        at_once = partial(_native.try_draw, self) if is_plain else None
        return await self.__turns.draw(partial(self.__draw, count, codes, scope, on_date), at_once)

    def __codes(self) -> CodeFormat:
        if self.__format is None:
            raise InvalidError("this is a pool of numbers, and has no codes")
        return self.__format

    def __call_with_list(
        self, operation: str, values: Iterable[int | str], **members: Member
    ) -> Reply:
        if self.__format is None:
            return call(self, operation, _native.pack(values), **members)
        if isinstance(values, str):
            raise TypeError("a list of codes is needed, not one str")
        codes = json.dumps(list(map(_code, values))).encode()
        return call(self, operation, codes, codes=True, **members)

    def give_back(self) -> None:
        """Gives back what it reserved ahead and stays open, for a process that may be frozen."""
        call(self, "pool.give_back")

    def status(self, *, scope: ScopeText | None = None, on_date: Day | None = None) -> PoolStatus:
        """The counts and settings of the pool, or of one scope or date."""
        reply = call(self, "pool.status", **_where(scope, on_date))
        return record(
            PoolStatus,
            reply,
            values=int(reply["size"]),
            ranges=list(map(_range, reply["ranges"])),
            setback_time=time_in(reply["setback_time"]),
            on_date=date_in(reply.get("date")),
            low_scopes=tuple(map(_scope, reply.get("low_scopes", ()))),
        )

    def scopes(self, *, low_only: bool = False) -> list[ScopeStatus]:
        """Each scope that was used, once for each of its periods."""
        return list(map(_scope, call(self, "scope.list", low_only=bool(low_only))["scopes"]))

    def drop_scope(
        self, scope: ScopeText | None, *, on_date: Day | None = None, forget: bool = False
    ) -> None:
        """If it is used again, it goes on where it was. After `forget`, its values may repeat."""
        call(self, "scope.drop", forget=bool(forget), **_where(scope, on_date))

    def declare_setback(self) -> None:
        """For a store that went back in time with nothing to show it. It is harmless in doubt."""
        call(self, "pool.setback")

    def configure(
        self, *, warn_below: int | EllipsisType = ..., grow_to: int | None | EllipsisType = ...
    ) -> None:
        """Changes the settings that are given. A `grow_to` of None ends the pool's growth."""
        alarm, limit = _named(warn_below), None if grow_to is None else _named(grow_to)
        call(self, "pool.configure", warn_below=alarm, grow_to=limit, never_grows=grow_to is None)

    def extend(self, max: int, *, min: int | None = None) -> None:
        """Appends a range, by default from just above the highest value."""
        call(self, "pool.extend", min=optional_integer(min), max=index(max))

    def exclude(
        self,
        values: Iterable[int | str],
        *,
        scope: ScopeText | None = None,
        skip_misfits: bool = False,
        dry_run: bool = False,
    ) -> ExcludeReport:
        """Keeps values that are in use from being drawn.

        Among codes, `skip_misfits` restores lost zeros, and skips and counts what never was a code.
        """
        options = {"skip_misfits": bool(skip_misfits), "dry_run": bool(dry_run)}
        reply = self.__call_with_list("pool.exclude", values, scope=scope_text(scope), **options)
        return record(ExcludeReport, reply)

    def release(self, values: Iterable[int | str], *, scope: ScopeText | None = None) -> None:
        """Gives your word that these values are free, to be drawn again."""
        self.__call_with_list("pool.release", values, scope=scope_text(scope))

    def locate(self, value: int | str, *, scope: ScopeText | None = None) -> ValueLocation:
        """Whether a value or a code was issued, and its place in the order."""
        locate = partial(call, self, "pool.locate", scope=scope_text(scope))
        if self.__format is None:
            reply = locate(value=index(value))  # type: ignore[arg-type]
        else:
            reply = locate(code=utf8(_code(value)))
        return record(ValueLocation, reply, range=reply["range"] and _range(reply["range"]))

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
        call(
            self,
            "pool.export",
            writer(file),
            count=index(count),
            format=utf8(format),
            table=optional_text(table),
            first_row=index(first_row),
            default_for=optional_text(default_for),
            top_up=bool(top_up),
            take_over=bool(take_over),
        )
