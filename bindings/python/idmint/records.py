"""The results that have several parts."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

Scope = Literal["named", "machine", "user", "process", "private", "temporary"]
SetbackCause = Literal["moved", "witnessed", "restored", "declared"]
ValueState = Literal["outside", "fresh", "used", "excluded", "returned", "released"]


@dataclass(frozen=True)
class Fields:
    """The parts of an ID. They are filled in by native/layout.c, which skips __init__."""

    time: datetime  # in UTC, rounded down to a microsecond
    host: int
    random: int
    era: int  # how often the time field has wrapped
    tail: int | None = None  # None for an ID that has none, such as a short one


@dataclass(frozen=True)
class GeneratorState:
    """Where a generator keeps its mark, the counter that keeps IDs apart."""

    scope: Scope  # who shares the generator's mark
    directory: str | None
    fallback_cause: str | None  # why the scope is "temporary" or "process"
    lead: timedelta  # how far the newest ID is ahead of the clock
    host_code: str
    claimed: bool
    claimed_until: datetime | None  # None also for a claim that is for good


@dataclass(frozen=True)
class Claim:
    """A host code is its holder's for the IDs whose time is from `start` up to `until`."""

    host_code: str
    hostname: str  # of the holder, when it last claimed
    start: datetime
    until: datetime | None  # None for good
    expired: bool
    own: bool  # the caller's state directory holds it


class Left(int):
    """What `on_low` gets: how many values are left, and where."""

    scope: str | None = None
    on_date: date | None = None


@dataclass(frozen=True)
class ScopeStatus:
    """What is left in one period of one scope."""

    scope: str | None  # None in a pool that has dates and is not scoped
    on_date: date | None  # the first of the days that print alike
    remaining: int
    low: bool


@dataclass(frozen=True)
class PoolStatus:
    """values = used + excluded + remaining"""

    values: int
    used: int
    excluded: int
    remaining: int
    returned: int  # those of the remaining that were given back or released
    name: str
    released: int  # those of the returned that were released
    outside: int  # excluded values that no range covers yet
    room: int  # the values that growth can still add
    warn_below: int
    grow_to: int | None
    low: bool
    retired: bool  # it was dumped to move elsewhere, and refuses every draw and change
    ranges: list[tuple[int, int]]  # in the order of use, with both ends included
    format: str | None = None  # of a pool of codes
    guess_chance: float | None = None  # that a blind guess at a code is one that is in use
    setbacks: int = 0  # how often its store was found to be older than what it had issued
    setback_time: datetime | None = None  # when the latest was noticed
    setback_cause: SetbackCause | None = None
    scoped: bool = False
    scopes: int = 0  # each period of a scope counts as one
    scope: str | None = None  # whose counts these are
    on_date: date | None = None
    low_scopes: tuple[ScopeStatus, ...] = ()  # the first 100, in the status of a whole pool


@dataclass(frozen=True)
class ExcludeReport:
    """What `exclude` found, as counts of the values that it was given."""

    added: int  # could have been drawn, and now cannot
    known: int  # were excluded before
    outside: int  # are in no range, and are kept for a later one
    issued: int  # were drawn before, or are in a block that another handle holds
    repeated: int  # came earlier in the list too
    misfits: int  # were skipped as no codes of the format


@dataclass(frozen=True)
class ValueLocation:
    """What `locate` found."""

    state: ValueState
    reached: bool  # the pool has come to it in its order
    position: int | None  # in the pool's order, from 0
    range: tuple[int, int] | None  # the one that covers it


@dataclass(frozen=True)
class RestoreReport:
    """The pool that `restore_pool` made."""

    name: str
    original_retired: bool  # if not, the two would issue the same values in the end


@dataclass(frozen=True)
class UpgradeReport:
    """What an upgrade found, before it changed anything."""

    store_due: bool  # the store is from an earlier release
    edition_due: bool  # so is the database's extension or plain edition, which is left as it is
