"""Making and reading IDs."""

import os
import warnings
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, get_args
from uuid import UUID

from idmint import _native
from idmint._arguments import PathText, Time, instant, milliseconds, optional_text
from idmint._handle import Reopenable
from idmint.records import Fields as Fields
from idmint.records import GeneratorState, Scope

_CLOCK_ALLOWANCE = timedelta(days=1)
_has_warned = False


class Layout(_native.Layout, Reopenable):
    """A preset, settings or both, such as "24,epoch=2012-01-01"."""

    def __init__(self, text: str = "24") -> None:
        Reopenable.__init__(self, _native.layout_open, optional_text(text))
        self.length: int = _native.layout_length(self)

    def format(self, id: str, delimiter: str = "-") -> str:
        """The ID in groups, or plain with an empty delimiter."""
        return _native.format(self, id, optional_text(delimiter))

    def bounds(self, start: Time, stop: Time) -> tuple[str, str]:
        """The IDs made from `start` until `stop` are those with low <= id < high."""
        return _native.bounds(self, instant(start), instant(stop))

    def backfill(self, time: Time, key: int) -> str:
        """The ID of an old row, which depends only on its time and its integer key."""
        return _native.backfill(self, instant(time), key)

    def candidates(self, text: str, *, most: int = 200, latest: Time | None = None) -> list[str]:
        """The IDs that a misheard or misread text could be, likeliest first.

        Those after `latest`, which is about now by default, count as unlikely.
        """
        limit = datetime.now(UTC) + _CLOCK_ALLOWANCE if latest is None else latest
        return _native.candidates(self, text, most, instant(limit))

    def to_words(self, id: str) -> str:
        """The ID in the NATO alphabet."""
        return _native.to_words(self, id)

    def to_uuid(self, id: str) -> UUID:
        """A version 8 UUID. UUIDs compare as their IDs do."""
        return UUID(_native.to_uuid(self, id))

    def from_uuid(self, uuid: UUID | str) -> str:
        return _native.from_uuid(self, str(uuid) if isinstance(uuid, UUID) else uuid)


class Generator(_native.Generator, Reopenable):
    """Makes IDs that ascend, among all who share a state directory.

    An ID more than `largest_lead` ahead of the clock is an error. `coarse_clock` reads a faster
    clock, which lags by a few milliseconds.
    """

    def __init__(
        self,
        layout: str = "24",
        *,
        host_code: str | None = None,
        hostname: str | None = None,
        state_directory: PathText | None = None,
        largest_lead: timedelta | None = None,
        coarse_clock: bool = False,
    ) -> None:
        self.layout = Layout(layout)
        if state_directory:
            # A copy must share the mark, whatever the working directory is by then.
            state_directory = Path(os.fsdecode(state_directory)).absolute()
        texts = map(optional_text, (layout, host_code, hostname, state_directory))
        lead = milliseconds(largest_lead)
        Reopenable.__init__(self, _native.generator_open, *texts, lead, coarse_clock)
        _warn_once_if_at_risk(self)

    def __setstate__(self, state: Any) -> None:
        Reopenable.__setstate__(self, state)
        _warn_once_if_at_risk(self)

    def new_many(self, count: int) -> list[str]:
        return _native.new_many(self, count)

    def new_at(self, time: Time) -> str:
        """An ID for a given time. Only its random characters keep it apart within that tick."""
        return _native.new_at(self, instant(time))

    def new_many_at(self, time: Time, count: int) -> list[str]:
        """Distinct, ascending IDs for a given time."""
        return _native.new_many(self, count, instant(time))

    def state(self) -> GeneratorState:
        scope, directory, cause, lead, host_code, claimed, until, _ = _native.generator_state(self)
        return GeneratorState(
            get_args(Scope)[scope],
            os.fsdecode(directory) or None,
            cause.decode(errors="replace") or None,
            timedelta(microseconds=lead),
            host_code,
            bool(claimed),
            until,
        )


def _warn_once_if_at_risk(generator: Generator) -> None:
    global _has_warned
    *_, at_risk = _native.generator_state(generator)
    if _has_warned or not at_risk:
        return
    cause = Generator.state(generator).fallback_cause
    warnings.warn(
        f"idmint can use no state directory, so its IDs may repeat those of other processes "
        f"({cause}); set IDMINT_STATE to a directory that they share",
        RuntimeWarning,
        stacklevel=3,
    )
    # Only now, so that a program that makes the warning an error is refused every time.
    _has_warned = True


def reset_state(layout: str | None = None, *, state_directory: PathText | None = None) -> int:
    """Starts again from the clock each mark that is damaged or far ahead, and counts them.

    Only chance then keeps new IDs apart from those that were made ahead of the clock.
    """
    return _native.state_reset(optional_text(layout), optional_text(state_directory))
