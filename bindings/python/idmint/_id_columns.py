"""Searching a column of IDs: what the frameworks' modules share."""

from datetime import UTC, datetime, timedelta

from idmint._arguments import Time, instant
from idmint.errors import OutOfRangeError
from idmint.ids import Layout

# Web applications run on hosts that come and go, and in "16" forty of those often share a code.
DEFAULT_LAYOUT = "20"


def first_id_at(layout: Layout, time: Time) -> str:
    """The IDs made at `time` or later are those that are at least this text, for any time.

    It takes the column to hold IDs of the present era.
    """
    now = datetime.now(UTC)
    is_past = instant(time) <= instant(now)
    try:
        return layout.bounds(time, now)[0] if is_past else layout.bounds(now, time)[1]
    except OutOfRangeError:
        return "" if is_past else "z" * (layout.length + 1)


def first_id_after(layout: Layout, time: Time) -> str:
    seconds, nanoseconds = instant(time)
    after = timedelta(seconds=seconds, microseconds=nanoseconds // 1000 + 1)
    try:
        return first_id_at(layout, datetime.fromtimestamp(0, UTC) + after)
    except OverflowError:
        return first_id_at(layout, time)
