"""The library's statuses as exceptions."""


class Error(Exception):
    """Any failure. `status` is the idmint_status."""

    status: int = 0


class InvalidError(Error, ValueError):
    """A bad argument, layout, name or time."""

    status = 1


class BadIdError(Error, ValueError):
    """The text is not an ID of this layout."""

    status = 2


class OutOfRangeError(Error, ValueError):
    """A time, key or value does not fit."""

    status = 3


class ExhaustedError(Error):
    """The pool has too few values left."""

    status = 4


class NotFoundError(Error, LookupError):
    """There is no such pool, claim or store."""

    status = 5


class ExistsError(Error):
    """The name is taken."""

    status = 6


class RefusedError(Error):
    """Doing it could issue something twice."""

    status = 7


class DamagedError(Error):
    """A state file, store or dump is not what idmint wrote."""

    status = 8


class TooNewError(Error):
    """A state file, store or dump was written by a later release."""

    status = 9


class UnavailableError(Error):
    """The store is busy or out of reach. The call may be tried again."""

    status = 10


class BadCodeError(Error, ValueError):
    """The text is not a code of this format."""

    status = 13


def error_for(status: int, message: str) -> Error:
    kind = next((kind for kind in Error.__subclasses__() if kind.status == status), Error)
    error = kind(message)
    error.status = status
    return error
