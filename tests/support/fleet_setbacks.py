"""Stores that go back to an earlier state under a fleet."""

import contextlib
import sqlite3
from collections.abc import Callable
from functools import partial
from pathlib import Path

from fleet import Fleet
from product import run

# It notes the store's present state, and gives a function that returns to it.
Backup = Callable[[], Callable[[], None]]


class Setback:
    """A fault. `clients` says what becomes of them: "running", "stopped" for the while, or
    "replaced" by hosts with new state directories, so that none of their witnesses is left."""

    def __init__(self, fleet: Fleet, back_up: Backup, clients: str) -> None:
        self.fleet, self.back_up, self.clients = fleet, back_up, clients
        self.__name__ = f"{back_up.__name__}, {clients}"

    def __call__(self) -> None:
        fleet, hosts, before = self.fleet, self.fleet.running, self.fleet.setbacks()
        go_back = self.back_up()
        fleet.await_progress()
        assert fleet.setbacks() == before, "a false alarm"
        if self.clients != "running":
            for host in hosts:
                host.kill()
        go_back()
        if self.clients == "stopped":
            for host in hosts:
                host.start()
        if self.clients == "replaced":
            fleet.running = []
            fleet.add(len(hosts))
        fleet.await_progress()
        assert fleet.setbacks() > before, "the status does not show the setback"


class SqliteFile:
    def __init__(self, folder: Path) -> None:
        self.url, self.backup = folder / "pools.db", folder / "backup.db"

    def _copy(self, source: Path, target: Path) -> None:
        """Between two of the clients' calls, and in a process that has no lock to lose."""
        with contextlib.closing(sqlite3.connect(self.url, timeout=120)) as connection:
            connection.execute("BEGIN EXCLUSIVE")
            run("cp", source, target)

    def file_copied_back(self) -> Callable[[], None]:
        self._copy(self.url, self.backup)
        return partial(self._copy, self.backup, self.url)

    def file_moved_back(self) -> Callable[[], None]:
        """Without anything that lay beside it, as on a new machine."""
        self._copy(self.url, self.backup)

        def move() -> None:
            for beside in self.url.parent.glob("pools.db-*"):
                beside.unlink()
            self.backup.replace(self.url)

        return move
