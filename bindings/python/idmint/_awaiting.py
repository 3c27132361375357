"""Waiting for a store without blocking an event loop."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from idmint import _native

if TYPE_CHECKING:
    import asyncio

_Value = TypeVar("_Value")


class Turns:
    """Lets a loop's tasks use a pool one at a time, as the library would make their threads do.

    A crowd of tasks then takes one of the loop's threads and not all of them, and most find their
    value in the block that the first has fetched.
    """

    def __init__(self) -> None:
        self._latest: tuple[asyncio.AbstractEventLoop, asyncio.Lock] | None = None

    async def draw(
        self, waiting: Callable[[int], list[_Value]], at_once: Callable[[], _Value | None] | None
    ) -> list[_Value]:
        """`waiting` gets a ticket, and runs on a thread unless `at_once` gives the one value."""
        # Imported late, because it takes longer than all the rest of the package.
        import asyncio

        loop, latest = asyncio.get_running_loop(), self._latest
        if latest is None or latest[0] is not loop:
            latest = self._latest = loop, asyncio.Lock()
        # Taken before the wait, so that all who wait through an outage fail with the first.
        ticket = _native.ticket()
        async with latest[1]:
            if at_once and (value := at_once()) is not None:
                return [value]
            # If the task is cancelled, what its thread draws is dropped: a gap, never a repeat.
            return await asyncio.to_thread(waiting, ticket)
