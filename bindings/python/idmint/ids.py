"""Making and reading IDs."""

import os
from datetime import timedelta
from operator import index
from pathlib import Path
from uuid import UUID

from idmint import _native
from idmint._arguments import PathText, Time, instant, milliseconds, optional_text, time_text, utf8
from idmint._calls import bytes_in, call, readable, time_in
from idmint._handle import Reopenable
from idmint.errors import InvalidError
from idmint.records import Fields as Fields
from idmint.records import GeneratorState


class Layout(_native.Layout, Reopenable):
    """A preset, settings or both, such as "24,epoch=2012-01-01"."""

    def __init__(self, text: str = "24") -> None:
        reply = Reopenable._open(self, "layout.open", layout=optional_text(text))
        self.length = int(reply["length"])

    def format(self, id: str, delimiter: str = "-") -> str:
        """The ID in groups, or plain with an empty delimiter."""
        between = optional_text(delimiter) or b""
        if 0 in between:
            raise InvalidError("a delimiter cannot hold a NUL")
        return _native.format(self, id, between)

    def bounds(self, start: Time, stop: Time) -> tuple[str, str]:
        """The IDs made from `start` until `stop` are those with low <= id < high."""
        return _native.bounds(self, instant(start), instant(stop))

    def backfill(self, time: Time, key: int) -> str:
        """The ID of an old row, which depends only on its time and its integer key."""
        return _native.backfill(self, instant(time), key)

    def candidates(self, text: str, *, most: int = 300, latest: Time | None = None) -> list[str]:
        """The IDs that a misheard or misread text could be, likeliest first.

        Those after `latest`, which is about now by default, count as unlikely.
        """
        limit = None if latest is None else time_text(latest)
        reply = call(self, "layout.candidates", id=utf8(text), most=index(most), latest=limit)
        return list(reply["ids"])

    def to_words(self, id: str) -> str:
        """The ID in the NATO alphabet."""
        return str(call(self, "layout.to_words", id=utf8(id))["text"])

    def to_uuid(self, id: str) -> UUID:
        """A version 8 UUID. UUIDs compare as their IDs do."""
        return UUID(_native.to_uuid(self, id))

    def from_uuid(self, uuid: UUID | str) -> str:
        """Undoes `to_uuid`."""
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
        Reopenable._open(
            self,
            "generator.open",
            layout=optional_text(layout),
            host_code=optional_text(host_code),
            hostname=optional_text(hostname),
            state_directory=optional_text(state_directory),
            largest_lead_ms=milliseconds(largest_lead),
            coarse_clock=bool(coarse_clock),
        )

    def new_many(self, count: int) -> list[str]:
        """New IDs, in ascending order."""
        return _native.new_many(self, count)

    def new_at(self, time: Time) -> str:
        """An ID for a given time. Only its random characters keep it apart within that tick."""
        return _native.new_at(self, instant(time))

    def new_many_at(self, time: Time, count: int) -> list[str]:
        """Distinct, ascending IDs for a given time."""
        return _native.new_many(self, count, instant(time))

    def set_clock(self, time: Time | None) -> None:
        """For tests: its clock stands at this time, until None gives it back the real one."""
        call(self, "generator.set_clock", time=None if time is None else time_text(time))

    def state(self) -> GeneratorState:
        """Where its mark is kept, who shares that, and the host code in use."""
        reply = call(self, "generator.state")
        return GeneratorState(
            reply["scope"],
            os.fsdecode(bytes_in(reply["directory"])) or None,
            readable(reply["fallback_cause"]) or None,
            timedelta(microseconds=int(reply["lead_microseconds"])),
            reply["host"],
            reply["claimed"],
            time_in(reply["claimed_until"]),
        )


def reset_state(layout: str | None = None, *, state_directory: PathText | None = None) -> int:
    """Starts again from the clock each mark that is damaged or far ahead, and counts them.

    Only chance then keeps new IDs apart from those that were made ahead of the clock.
    """
    members = {"layout": optional_text(layout), "state_directory": optional_text(state_directory)}
    return int(call(None, "state.reset", **members)["reset"])
