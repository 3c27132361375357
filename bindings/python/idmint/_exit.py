"""Giving back blocks when the program ends, or a child of `multiprocessing` does."""

import os
import threading
import weakref
from functools import cache

from idmint import _native
from idmint._calls import call
from idmint._handle import Handle

_THREAD_NAME = "idmint give-back"
_AFTER_OTHER_FINALIZERS = -1000

# The parent of this interpreter's stores. Others in the process may outlive it.
STORES = Handle()
_native.open(STORES, None, b"", None, None)
_finalizers: list[weakref.finalize] = []


def give_back_at_exit() -> None:
    """Call this for each new store."""
    # Not atexit itself: these run newest first among all of the program's finalizers, so before
    # that of a TemporaryDirectory in which the store lies.
    _finalizers[:], former = [weakref.finalize(STORES, _give_back)], _finalizers[:]
    for finalizer in former:
        finalizer.detach()
    _watch_children()


def _give_back() -> None:
    _give_back_once(os.getpid())


@cache
def _give_back_once(process: int) -> None:
    """A second try would double the wait for a store that is out of reach."""
    call(STORES, "exit")


@cache
def _watch_children() -> None:
    """They end without atexit."""
    # Imported late, because a program that only makes IDs should not wait for it.
    from multiprocessing import util

    def watch(_: object = None) -> None:
        util.Finalize(None, _end_child, exitpriority=_AFTER_OTHER_FINALIZERS)

    watch()
    # A child starts by forgetting every finalizer.
    util.register_after_fork(_end_child, watch)


def _end_child() -> None:
    """A child's threads run on after its finalizers, and would be slow without blocks."""
    from multiprocessing import parent_process

    if parent_process() is None:
        return
    threads = [
        thread
        for thread in {*threading.enumerate()} - {threading.current_thread()}
        if thread.is_alive() and not thread.daemon and thread.name != _THREAD_NAME
    ]

    def give_back_last() -> None:
        for thread in threads:
            thread.join()
        _give_back()

    if threads:
        threading.Thread(target=give_back_last, name=_THREAD_NAME, daemon=False).start()
    else:
        _give_back()
