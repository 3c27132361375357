"""The order in which a pool issues a range, without a store."""

import operator
from collections.abc import Iterable

from idmint import _native
from idmint._arguments import key_text
from idmint._calls import call
from idmint._handle import Reopenable


def new_key() -> bytes:
    """A fresh key for a pool or a permutation."""
    return bytes.fromhex(call(None, "key.new")["key"])


class Permutation(Reopenable):
    """The order of min..max, both included, under a key of 16 bytes or 32 hexadecimal digits."""

    def __init__(self, key: bytes | str, min: int, max: int) -> None:
        min, max = operator.index(min), operator.index(max)
        Reopenable._open(self, "permutation.open", key=key_text(key), min=min, max=max)

    def value(self, index: int) -> int:
        """The value at an index, counted from 0."""
        return self.values((index,))[0]

    def index(self, value: int) -> int:
        """Undoes `value`."""
        return self.indices((value,))[0]

    def values(self, indices: Iterable[int]) -> list[int]:
        """The value at each index."""
        return _native.permute(self, indices, False)

    def indices(self, values: Iterable[int]) -> list[int]:
        """The index of each value."""
        return _native.permute(self, values, True)
