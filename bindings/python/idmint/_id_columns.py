"""A column of IDs: what the frameworks' modules share."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from idmint._arguments import Time, instant
from idmint._databases import _text
from idmint.errors import OutOfRangeError
from idmint.ids import Layout

DEFAULT_LAYOUT = "24"
# Columns that release 0.2.0 made with no layout named. Their IDs sort before any bound of "24", so
# taking one for the other would make a search for old rows find them all.
FORMER_LAYOUT = "20"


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


def is_in_former_layout(
    rows: Callable[[str], Any],
    vendor: str,
    quote: Callable[[str], str],
    names: tuple[str | None, str, str],
    writes: bool,
) -> bool | None:
    """By its declared width or its first IDs; None if the column is not found.

    `rows` runs a statement that has no parameters. `names` are a schema, a table and a column.
    """
    schema, table, column = names
    source = f"{quote(schema)}.{quote(table)}" if schema else quote(table)
    found = []
    if vendor == "postgresql":
        # An error would end the caller's transaction, so the right to read is asked for first.
        found = rows(
            "SELECT format_type(atttypid, atttypmod), "
            "has_column_privilege(attrelid, attnum, 'SELECT') FROM pg_attribute "
            f"WHERE attrelid = to_regclass({_text(source)}) AND attname = {_text(column)}"
        )
    elif vendor == "sqlite":
        if writes:
            # A transaction that reads before it writes fails at once, rather than wait for a lock.
            with suppress(Exception):
                rows(f"DELETE FROM {source} WHERE 0")
        found = rows(
            f"SELECT type, 1 FROM pragma_table_info({_text(table)}, {_text(schema)}) "
            f"WHERE name = {_text(column)} COLLATE NOCASE"
        )
    else:
        with suppress(Exception):
            return len(rows(f"SELECT min({quote(column)}) FROM {source}")[0][0] or "") == 20
    for kind, may_read in found:
        ids = rows(f"SELECT {quote(column)} FROM {source} LIMIT 100") if may_read else []
        return kind.endswith("(20)") or any(len(str(id)) == 20 for (id,) in ids)
    return None
