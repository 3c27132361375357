"""Keys for rows: time-ordered IDs, and pools that issue each integer of a range once.

Threads may share every object, and a forked child may go on using it. Calls on an object that is
closed fail; closing a store or a pool first waits for the calls that other threads are in.
"""

from idmint._calls import call as _call
from idmint.codes import CodeFormat, Hider
from idmint.errors import (
    BadCodeError,
    BadIdError,
    DamagedError,
    Error,
    ExhaustedError,
    ExistsError,
    InvalidError,
    NotFoundError,
    OutOfRangeError,
    RefusedError,
    TooNewError,
    UnavailableError,
)
from idmint.ids import Generator, Layout
from idmint.ids import reset_state as reset_state
from idmint.permutation import Permutation
from idmint.permutation import new_key as new_key
from idmint.pools import Pool, Store
from idmint.pools import after_snapshot as after_snapshot
from idmint.records import (
    Claim,
    ExcludeReport,
    Fields,
    GeneratorState,
    Left,
    PoolStatus,
    RestoreReport,
    ScopeStatus,
    UpgradeReport,
    ValueLocation,
)
from idmint.shared import backfill as backfill
from idmint.shared import bounds as bounds
from idmint.shared import candidates as candidates
from idmint.shared import format as format
from idmint.shared import from_uuid as from_uuid
from idmint.shared import new as new
from idmint.shared import new_at as new_at
from idmint.shared import new_many as new_many
from idmint.shared import parse as parse
from idmint.shared import set_clock as set_clock
from idmint.shared import set_generator as set_generator
from idmint.shared import to_uuid as to_uuid
from idmint.shared import to_words as to_words

__version__: str = _call(None, "version")["version"]

# No functions: `from idmint import *` must not hide the built-in `format`, or a program's `parse`.
__all__ = [
    "BadCodeError",
    "BadIdError",
    "Claim",
    "CodeFormat",
    "DamagedError",
    "Error",
    "ExcludeReport",
    "ExhaustedError",
    "ExistsError",
    "Fields",
    "Generator",
    "GeneratorState",
    "Hider",
    "InvalidError",
    "Layout",
    "Left",
    "NotFoundError",
    "OutOfRangeError",
    "Permutation",
    "Pool",
    "PoolStatus",
    "RefusedError",
    "RestoreReport",
    "ScopeStatus",
    "Store",
    "TooNewError",
    "UnavailableError",
    "UpgradeReport",
    "ValueLocation",
]
