"""Codes: numbers as text that people handle."""

from collections.abc import Iterable

from idmint import _native
from idmint._arguments import c_text
from idmint._handle import Reopenable


class CodeFormat(Reopenable):
    """A pattern and its settings, such as "GIFT-****-????,check"."""

    def __init__(self, text: str) -> None:
        super().__init__(_native.code_format_open, c_text(text))
        self.text = text
        # `variants` counts the codes of each number, which differ in their random places.
        self.length, self.capacity, self.variants = _native.code_format_describe(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.text!r})"

    def write(self, number: int) -> str:
        """The code of a number below `capacity`, with new random characters each time."""
        return _native.code_write(self, number)

    def read(self, code: str) -> int:
        """The number in a code. Ignores case, white space and delimiters.

        Random places are not part of the number: to accept a secret code, compare the whole result
        of `normalize` with the code that was stored.
        """
        return _native.code_read(self, code)

    def normalize(self, code: str) -> str:
        """Reads a code, and gives it as it was first written."""
        return _native.code_normalize(self, code)


class Hider(Reopenable):
    """Shows integer keys as codes, under a key of 16 bytes or 32 hexadecimal digits.

    It needs no store, and is no access check.
    """

    def __init__(self, format: str | CodeFormat, key: bytes | str) -> None:
        self.format = format if isinstance(format, CodeFormat) else CodeFormat(format)
        super().__init__(_native.hider_open, c_text(self.format.text), key)

    def hide(self, number: int) -> str:
        return _native.hide(self, number)

    def reveal(self, code: str) -> int:
        return _native.reveal(self, code)


def read_codes(
    format: CodeFormat, codes: Iterable[object], skip_misfits: bool = False
) -> tuple[list[int], int]:
    """The numbers in the codes that a pool is given, and the count of those that were skipped."""
    if isinstance(codes, str):
        raise TypeError("a list of codes is needed, not one str")
    read = _native.code_recover if skip_misfits else _native.code_read
    numbers, misfits = [], 0
    for code in codes:
        # 40712846 could be a code with its check digit, or the number in one.
        if not isinstance(code, str):
            raise TypeError(f"the pool issues codes, so each must be a str, not {type(code)}")
        if (number := read(format, code)) is None:
            misfits += 1
        else:
            numbers.append(number)
    return numbers, misfits
