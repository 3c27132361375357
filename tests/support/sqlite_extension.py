"""Databases that have the freshly built SQLite extension, from Python and from the shell."""

import contextlib
import sqlite3
import subprocess

from product import BUILD

EXTENSION = BUILD / "lib" / "idmint_sqlite"


class Database(sqlite3.Connection):
    """In autocommit mode, and with no syncs, unless the test asks otherwise."""

    def __init__(self, path, timeout=120, isolation_level=None):
        super().__init__(path, timeout=timeout, isolation_level=isolation_level, uri=True)
        self.path = path
        self.enable_load_extension(True)
        self.load_extension(str(EXTENSION))
        self.execute("PRAGMA synchronous = OFF")

    def rows(self, query, *values):
        return self.execute(query, values).fetchall()

    def column(self, query, *values):
        return [value for (value,) in self.rows(query, *values)]

    def value(self, query, *values):
        (value,) = self.column(query, *values)
        return value

    def call(self, function, *values):
        return self.value(f"SELECT idmint_{function}({', '.join('?' * len(values))})", *values)

    @contextlib.contextmanager
    def one_commit(self):
        self.execute("SAVEPOINT drawing")
        yield
        self.execute("RELEASE drawing")

    def draw(self, pool, count):
        with self.one_commit():
            return self.column(f"{series(count)} SELECT idmint_draw(?) FROM series", pool)

    def draw_the_rest(self, pool):
        values = []
        with self.one_commit(), refused("is exhausted"):
            while True:
                values.append(self.call("draw", pool))
        return values


def series(count):
    """Starts a statement that has the table series(n), with the rows 1..count."""
    return f"WITH series (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM series LIMIT {count})"


@contextlib.contextmanager
def refused(cause, code=None):
    """Expects an error with `cause` in its message and, if one is given, this primary code."""
    try:
        yield
    except sqlite3.Error as error:
        assert cause in str(error)
        assert code is None or error.sqlite_errorcode & 0xFF == code
    else:
        raise AssertionError(f"no error '{cause}'")


def shell(path, script, status=0):
    """Runs a script in the sqlite3 shell, which reports it if the database does not close."""
    result = subprocess.run(
        ["sqlite3", "-init", "/dev/null", "-batch", "-bail", path],
        input=f".load '{EXTENSION}'\nPRAGMA trusted_schema = ON;\n{script}\n",
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == status, result.stderr
    assert "sqlite3_close" not in result.stderr
    return result
