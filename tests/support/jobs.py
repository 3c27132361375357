"""What the tests of the manual's jobs share. IDMINT_LONG=1 runs them at full size."""

import contextlib
import os
import threading
import time

import psycopg2.errors
from postgres_editions import at_once

LONG = bool(os.environ.get("IDMINT_LONG"))


def run_patiently(db, statements):
    for statement in statements:
        while True:
            with contextlib.suppress(psycopg2.errors.LockNotAvailable):
                db.run(statement)
                break
            time.sleep(0.2)


def timed(action, *arguments):
    start = time.monotonic()
    result = action(*arguments)
    return time.monotonic() - start, result


def beside(main, *loops):
    """Repeats each of the loops in a thread until `main` has ended. An error in any is raised."""
    ended = threading.Event()

    def work(action):
        try:
            action()
            while action is not main and not ended.is_set():
                action()
        finally:
            ended.set()

    at_once(work, [main, *loops])
