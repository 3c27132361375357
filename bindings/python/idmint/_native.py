"""Calling libidmint. Options are declared only as far as they are used: they carry their size."""

import operator
import os
import time
import weakref
from collections.abc import Callable
from ctypes import CDLL, Structure, byref, c_char, c_int, c_int64, c_uint64, c_void_p, sizeof
from threading import Thread, current_thread
from typing import Self

from idmint.errors import InvalidError, OutOfRangeError, error_for

try:
    library = CDLL("libidmint.so.1")
except OSError as failure:
    raise ImportError(f"{failure}; install idmint, or put its lib in $LD_LIBRARY_PATH") from None


class _Error(Structure):
    _fields_ = [("status", c_int), ("message", c_char * 508)]


class Sized(Structure):
    def __init__(self, **fields: object) -> None:
        super().__init__(size=sizeof(self), **fields)


def call(name: str, *arguments: object) -> None:
    """Calls a function whose last parameter is the error."""
    error = _Error()
    if status := getattr(library, name)(*arguments, byref(error)):
        raise error_for(status, error.message.decode(errors="replace"))


def c_text(value: str | os.PathLike[str] | None) -> bytes | None:
    encoded = None if value is None else os.fsencode(value)
    if encoded and b"\0" in encoded:
        raise InvalidError("a name, layout or path cannot hold a NUL")
    return encoded


def signed(value: int) -> c_int64:
    """ctypes would wrap a number that does not fit."""
    if not -(2**63) <= operator.index(value) < 2**63:
        raise OutOfRangeError(f"{value} does not fit in a signed 64-bit integer")
    return c_int64(value)


def unsigned(value: int) -> c_uint64:
    if not 0 <= operator.index(value) < 2**64:
        raise OutOfRangeError(f"{value} does not fit in an unsigned 64-bit integer")
    return c_uint64(value)


def _close_when_idle(
    close: Callable[[c_void_p], object], pointer: c_void_p, callers: list[Thread]
) -> None:
    """When a program ends, its daemon threads may be in the middle of a call."""
    while any(caller.is_alive() and caller is not current_thread() for caller in callers.copy()):
        time.sleep(0.001)
    close(pointer)


class Handle:
    """Owns a handle of the library until it is closed or collected, or the program ends."""

    def __init__(self, close: Callable[[c_void_p], object], opener: str, *arguments: object):
        self._pointer = c_void_p()
        call(opener, byref(self._pointer), *arguments)
        self._callers: list[Thread] = []
        self._finalizer = weakref.finalize(
            self, _close_when_idle, close, self._pointer, self._callers
        )

    @property
    def _handle(self) -> c_void_p:
        if not self._finalizer.alive:
            raise InvalidError(f"this {type(self).__name__} is closed")
        return self._pointer

    def _call(self, name: str, *arguments: object) -> None:
        """Calls a function whose first parameter is the handle."""
        self._callers.append(caller := current_thread())
        try:
            call(name, self._handle, *arguments)
        finally:
            self._callers.remove(caller)

    def close(self) -> None:
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
