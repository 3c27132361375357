"""Objects that own one of the library's handles. One that is collected lets go of it, in C.

Private attributes start with two underscores, here and in the subclasses, to leave every other name
to users' own subclasses.
"""

import copyreg
import sys
import warnings
from typing import Any, NoReturn, Self

from idmint import _native, _pickles
from idmint._calls import Member, Reply, open_handle, readable

_warnings: list[str] = []


class Handle(_native.Handle):
    def close(self) -> None:
        """Frees it. A pool gives back its block, and a store closes its pools."""
        # Once the interpreter is finalizing, a daemon thread never leaves its call.
        _native.close(self, not sys.is_finalizing())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Reopenable(Handle):
    """A handle that its arguments describe in full, so that a copy can open its own."""

    def _open(self, operation: str, **members: Member) -> Reply:
        reply = open_handle(self, operation, **members)
        self.__opening = operation, members
        if reply.get("at_risk"):
            _warn_once(reply["warning"])
        return reply

    def __reduce__(self) -> tuple[Any, ...]:
        # mypy 1.0 knows neither of these two.
        make = copyreg.__newobj__  # type: ignore[attr-defined]
        return make, (type(self),), self.__getstate__()  # type: ignore[attr-defined]

    def __setstate__(self, state: Any) -> None:
        attributes, slots = state if isinstance(state, tuple) else (state, {})
        vars(self).update(attributes)
        for name, value in slots.items():
            setattr(self, name, value)
        operation, members = self.__opening
        if isinstance(members, tuple):
            members = _pickles.members_of(operation, members)
        Reopenable._open(self, operation, **members)


def _warn_once(warning: str | None) -> None:
    """The library gives its text only once."""
    if warning:
        _warnings.append(readable(warning))
    for text in _warnings:
        warnings.warn(text, RuntimeWarning, stacklevel=4)
    # Only now, so that a program that makes the warning an error is refused every time.
    _warnings.clear()


class Connected(Handle):
    """A handle on a store, which a copy shares."""

    def __copy__(self) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be pickled; open one in each process")
