"""Codes: numbers as text that people handle."""

from datetime import date
from operator import index
from os import fsencode

from idmint import _native
from idmint._arguments import Day, day_text, key_text, utf8
from idmint._calls import call, date_in
from idmint._handle import Reopenable


class CodeFormat(Reopenable):
    """A pattern and its settings, such as "GIFT-****-????,check"."""

    def __init__(self, text: str) -> None:
        reply = Reopenable._open(self, "code_format.open", format=fsencode(text))
        self.text = text
        self.length, self.capacity = int(reply["length"]), int(reply["capacity"])
        # The codes of each number, which differ in their random places.
        self.variants: float = reply["variants"]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.text!r})"

    def write(self, number: int, on_date: Day | None = None) -> str:
        """The code of a number below `capacity`, with new random characters each time."""
        if on_date is None:
            return _native.code_write(self, number)
        reply = call(self, "code_format.write", value=index(number), date=day_text(on_date))
        return str(reply["text"])

    def read(self, code: str) -> int:
        """The number in a code. Ignores case, white space and delimiters.

        Random places are not part of the number: to accept a secret code, compare the whole result
        of `normalize` with the code that was stored.
        """
        return _native.code_read(self, code)

    def read_date(self, code: str) -> date | None:
        """The date in a code, with 1 for a month or a day that the format does not print."""
        return date_in(call(self, "code_format.date", code=utf8(code))["date"])

    def normalize(self, code: str) -> str:
        """Reads a code, and gives it as it was first written."""
        return _native.code_normalize(self, code)


class Hider(Reopenable):
    """Shows integer keys as codes, under a key of 16 bytes or 32 hexadecimal digits.

    It needs no store, and is no access check.
    """

    def __init__(self, format: str | CodeFormat, key: bytes | str) -> None:
        self.format = format if isinstance(format, CodeFormat) else CodeFormat(format)
        Reopenable._open(self, "hider.open", format=fsencode(self.format.text), key=key_text(key))

    def hide(self, number: int) -> str:
        """The code of a number, which is always the same."""
        return _native.code_write(self, number)

    def reveal(self, code: str) -> int:
        """The number of a code. Other text is a BadCodeError."""
        return _native.code_read(self, code)
