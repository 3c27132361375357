"""Waiting for a store without blocking an event loop."""

from typing import TYPE_CHECKING

from idmint import _native

if TYPE_CHECKING:
    import asyncio


class Turns:
    """Lets a loop's tasks use a pool one at a time, as the library would make their threads do.

    A crowd of tasks then takes one of the loop's threads and not all of them, and most find their
    value in the block that the first has fetched.
    """

    def __init__(self) -> None:
        self._latest: tuple[asyncio.AbstractEventLoop, asyncio.Lock] | None = None

    async def draw(self, pool: _native.Pool, count: int) -> list[int]:
        # Imported late, because it takes longer than all the rest of the package.
        import asyncio

        loop, latest = asyncio.get_running_loop(), self._latest
        if latest is None or latest[0] is not loop:
            latest = self._latest = loop, asyncio.Lock()
        # Taken before the wait, so that all who wait through an outage fail with the first.
        ticket = _native.ticket()
        async with latest[1]:
            if count == 1 and (value := _native.try_draw(pool)) is not None:
                return [value]
            # If the task is cancelled, what its thread draws is dropped: a gap, never a repeat.
            return await asyncio.to_thread(_native.draw_many, pool, count, ticket)
