"""Servers that have the freshly built extension, without touching the real installation.

PostgreSQL finds its libraries and scripts relative to its own program, so a scratch copy of the
installation, with the extension added, is all it takes.
"""

import contextlib
import functools
import io
import shutil
import struct
import subprocess
from pathlib import Path

import psycopg2
from postgres_server import SUPERUSER, PostgresServer, scratch_copy
from product import BUILD

LIBRARIES = BUILD / "lib" / "postgres"
SCRIPTS = BUILD / "postgres" / "native"


def _folder(major, question):
    pg_config = (LIBRARIES / major / "built-for").read_text()
    return Path(subprocess.check_output([pg_config, f"--{question}"], text=True).strip())


@functools.cache
def built_versions():
    """The major versions, such as "15", for which there are both the extension and a server."""
    majors = sorted(library.parent.name for library in LIBRARIES.glob("*/idmint.so"))
    return [major for major in majors if (_folder(major, "bindir") / "postgres").exists()]


@functools.cache
def installation_with_extension(major):
    """The bin folder of the copy."""
    folders = [_folder(major, question) for question in ("bindir", "pkglibdir", "sharedir")]
    # An installed idmint is left out, or adding ours would write through the link to it.
    unwanted = shutil.ignore_patterns("idmint*", "bitcode", "man", "doc", "terminfo")
    binaries, libraries, shared = scratch_copy(folders, unwanted)
    for source, target in [
        (LIBRARIES / major / "idmint.so", libraries),
        *((script, shared / "extension") for script in SCRIPTS.glob("idmint--*.sql")),
        (SCRIPTS / "idmint.control", shared / "extension"),
    ]:
        Path(shutil.copy(source, target)).chmod(0o644)
    return binaries


class Session:
    """One connection, in autocommit mode."""

    def __init__(self, server, database, user=SUPERUSER):
        self.server = server
        self.database = database
        self.connection = server.connect(database, user)
        self.cursor = self.connection.cursor()
        self.major = self.connection.server_version // 10000

    def another(self, user=SUPERUSER):
        return Session(self.server, self.database, user)

    def run(self, statement, *values):
        self.cursor.execute(statement, values or None)

    def rows(self, query, *values):
        self.run(query, *values)
        return self.cursor.fetchall()

    def row(self, query, *values):
        (row,) = self.rows(query, *values)
        return row

    def column(self, query, *values):
        return [value for (value,) in self.rows(query, *values)]

    def value(self, query, *values):
        (value,) = self.row(query, *values)
        return value


class ExtensionServer(PostgresServer):
    def __init__(self, major, settings=None):
        super().__init__(installation_with_extension(major), settings)

    def new_session(self, options="", extension=True):
        """A session in a new database."""
        session = Session(self, self.new_database(options=options))
        if extension:
            session.run("CREATE EXTENSION idmint")
        return session


@contextlib.contextmanager
def refused(sqlstate, cause=""):
    """Expects the server to raise this SQLSTATE, with `cause` in the message."""
    try:
        yield
    except psycopg2.Error as error:
        assert error.pgcode == sqlstate and cause in error.pgerror, f"{error.pgcode}: {error}"
    else:
        raise AssertionError(f"no error {sqlstate}")


def plan(db, query, *values):
    return "\n".join(db.column("EXPLAIN " + query, *values))


def binary_copy(field):
    row = struct.pack("!hi", 1, len(field)) + field
    return io.BytesIO(b"PGCOPY\n\xff\r\n\0" + bytes(8) + row + b"\xff\xff")
