"""Keys for rows: time-ordered IDs, and pools that issue each integer of a range once.

A thin layer over libidmint. Threads may share every object, and a forked child may go on using it.
Closing an object waits for the calls that other threads are in, and later calls fail.
"""

from idmint.errors import (
    BadIdError,
    Error,
    ExhaustedError,
    ExistsError,
    InvalidError,
    NotFoundError,
    OutOfRangeError,
    RefusedError,
    UnavailableError,
)
from idmint.ids import Fields, Generator, Layout
from idmint.pools import ExcludeReport, Pool, PoolStatus, Store

__all__ = [
    "BadIdError",
    "Error",
    "ExcludeReport",
    "ExhaustedError",
    "ExistsError",
    "Fields",
    "Generator",
    "InvalidError",
    "Layout",
    "NotFoundError",
    "OutOfRangeError",
    "Pool",
    "PoolStatus",
    "RefusedError",
    "Store",
    "UnavailableError",
]
