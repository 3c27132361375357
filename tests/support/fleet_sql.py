"""SQL sessions that draw from the pool "fleet" as an application would, through any fault."""

import contextlib
import itertools
import threading

import psycopg2

VALUES_IN_A_COMMIT = 40
PAUSE = 0.05


class SqlClient:
    """Keeps a value only if its commit was reported as safe: with no error, and no warning
    other than that of a setback."""

    def __init__(self, url, name, two_phase, synchronous_commit):
        self.name = name
        self.url, self.two_phase, self.synchronous_commit = url, two_phase, synchronous_commit
        self.values, self.commits = [], 0
        self.stopping, self.latest_error = threading.Event(), None
        self._numbers = itertools.count()

    def start(self):
        self.stopping.clear()
        self.thread = threading.Thread(target=self._run, daemon=True)
        self.thread.start()

    def _run(self):
        while not self.stopping.wait(PAUSE):
            try:
                with contextlib.closing(self._connect()) as connection:
                    self._serve(connection)
            except (psycopg2.OperationalError, psycopg2.InterfaceError) as error:
                self.latest_error = error
            except psycopg2.DatabaseError as error:
                # A broken connection has no SQLSTATE. No other error is a fault's doing.
                self.latest_error = error
                if error.pgcode:
                    raise

    def _connect(self):
        connection = psycopg2.connect(
            self.url,
            application_name=self.name,
            target_session_attrs="read-write",
            options=f"-c synchronous_commit={self.synchronous_commit}",
        )
        connection.autocommit = True
        return connection

    def _serve(self, connection):
        cursor = connection.cursor()
        while not self.stopping.wait(PAUSE):
            if self.two_phase:
                self._finish_prepared(cursor)
            connection.notices.clear()
            cursor.execute("BEGIN")
            cursor.execute(
                "SELECT idmint_draw('fleet') FROM generate_series(1, %s)", [VALUES_IN_A_COMMIT]
            )
            drawn = [value for (value,) in cursor.fetchall()]
            if self.two_phase:
                transaction = f"{self.name}/{next(self._numbers)}"
                cursor.execute("PREPARE TRANSACTION %s", [transaction])
                cursor.execute("COMMIT PREPARED %s", [transaction])
            else:
                cursor.execute("COMMIT")
            if all("set back" in notice for notice in connection.notices):
                self.values += drawn
                self.commits += 1

    def _finish_prepared(self, cursor):
        """What a fault left prepared would keep its locks for good."""
        cursor.execute("SELECT gid FROM pg_prepared_xacts WHERE gid LIKE %s", [f"{self.name}/%"])
        for (transaction,) in cursor.fetchall():
            # The session that prepared it may still be at it.
            with contextlib.suppress(psycopg2.errors.UndefinedObject):
                cursor.execute("COMMIT PREPARED %s", [transaction])

    def progress(self):
        assert self.thread.is_alive(), f"{self.name} ended: {self.latest_error}"
        return self.commits

    def stop(self):
        self.stopping.set()
        self.thread.join(60)


def sql_clients(url, edition):
    """One for each way to commit."""
    ways = itertools.product([("ordinary", False), ("two-phase", True)], ["on", "local"])
    return [
        SqlClient(url, f"{edition} {kind} {setting}", two_phase, setting)
        for (kind, two_phase), setting in ways
    ]
