"""The verbs of tests/behaviours/pools.txt, for each way to reach a pool.

A verb gives None, a list or a dictionary, or raises Refusal. No driver decides anything.
"""

import json
import re
import sqlite3
import subprocess

import psycopg2
from postgres_editions import KEY
from product import BUILD
from sqlite_extension import series, shell

# What the table calls each kind of error: its idmint_status and its SQLSTATE.
ERRORS = {
    "invalid": ("1", "22023"),
    "bad-code": ("13", "22P02"),
    "too-large": ("3", "54000"),
    "out-of-range": (None, "22003"),
    "exhausted": ("4", "2200H"),
    "not-found": ("5", "42704"),
    "exists": ("6", "42710"),
    "unsafe": ("7", "55000"),
}
KINDS = {code: kind for kind, codes in ERRORS.items() for code in codes}


class Refusal(Exception):
    """SQLite has no kinds of error, so there `kind` is None."""

    def __init__(self, kind, message):
        super().__init__(message)
        self.kind = kind


def pairs(words):
    return dict(word.split("=") for word in words)


class Library:
    """The C library, on any store."""

    def __init__(self, store, command=(BUILD / "tests/behaviours_library",), **options):
        self.library = self
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen([*command, store], **pipes, **options)

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0

    def _call(self, verb, name, *values):
        words = [value if isinstance(value, str) else int(value) for value in values]
        print(verb, name, *words, sep="\t", file=self.process.stdin, flush=True)
        verdict, *words = self.process.stdout.readline().split()
        if verdict == "error":
            raise Refusal(KINDS.get(words[0], words[0]), " ".join(words[1:]))
        return words

    @staticmethod
    def _settings(warn_below=None, grow_to=None, never_grows=False):
        return warn_below or 0, warn_below == 0, grow_to is not None, grow_to or 0, never_grows

    def create(self, name, low, high, random_key=False, **settings):
        key = "-" if random_key else KEY
        self._call("create", name, low, high, "-", key, *self._settings(**settings))

    def create_codes(self, name, code_format, low="-", high="-"):
        self._call("create", name, low, high, code_format, KEY, *self._settings())

    def draw_code(self, name, count):
        return self._call("draw_code", name, count)

    def exclude_codes(self, name, *codes, skip_misfits=False):
        return pairs(self._call("exclude_codes", name, skip_misfits, *codes))

    def release_code(self, name, code):
        self._call("release_code", name, code)

    def locate_code(self, name, code):
        return self._call("locate_code", name, code)

    def drop(self, name):
        self._call("drop", name)

    def forget(self, name):
        self._call("forget", name)

    def setback(self, name):
        self._call("setback", name)

    def backup(self, name):
        self._call("backup", name)

    def restore(self, name):
        self._call("restore", name)

    def skip(self, name, count):
        self.reserve(name, count, count)

    def draw(self, name, count):
        return [int(value) for value in self._call("draw", name, count)]

    def watch(self, name, count):
        return self._call("watch", name, count)

    def reserve(self, name, count, use):
        self._call("reserve", name, count, use)

    def status(self, name):
        return pairs(self._call("status", name))

    def warn_below(self, name, level=0):
        self._call("configure", name, *self._settings(warn_below=level))

    def grow_to(self, name, limit=None):
        self._call("configure", name, *self._settings(grow_to=limit, never_grows=limit is None))

    def extend(self, name, *bounds):
        self._call("extend", name, *bounds)

    def exclude(self, name, *values, dry_run=False):
        return pairs(self._call("exclude", name, dry_run, *values))

    def release(self, name, *values):
        self._call("release", name, *values)

    def retire(self, name):
        self._call("retire", name)

    def locate(self, name, value):
        return self._call("locate", name, value)


class Package(Library):
    """A language's package, through a program that answers as tool_library.c does."""

    name = "package"

    def __init__(self, command, store, **options):
        super().__init__(store, command, **options)
        # Only C has batches. The packages' own checks cover their dumps.
        self.in_c = Library(store)
        for verb in ("reserve", "backup", "retire", "restore"):
            setattr(self, verb, getattr(self.in_c, verb))

    def close(self):
        super().close()
        self.in_c.close()


class Sql:
    """What the SQL of SQLite and of PostgreSQL share. `library` is on the same database."""

    def __init__(self, connection, store):
        self.connection, self.library = connection, Library(store)

    def close(self):
        self.connection.close()
        self.library.close()

    def _records(self, query, *values):
        cursor = self.connection.cursor()
        try:
            cursor.execute(query.replace("?", self.placeholder), values)
            rows = cursor.fetchall()
        except sqlite3.Error as error:
            raise Refusal(None, str(error)) from None
        except psycopg2.Error as error:
            kind = KINDS.get(error.pgcode, error.pgcode)
            raise Refusal(kind, error.diag.message_primary) from None
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def _call(self, function, *values):
        query = f"SELECT idmint_{function}({', '.join('?' * len(values))}) AS result"
        return self._records(query, *values)[0]["result"]

    def create(self, name, low, high, warn_below=None, grow_to=None, random_key=False):
        self._call("pool_create", name, low, high, None if random_key else KEY, warn_below, grow_to)

    def create_codes(self, name, code_format, *bounds):
        self._call("code_pool_create", name, code_format, KEY, *bounds)

    def draw_code(self, name, count):
        return [self._call("draw_code", name) for _ in range(count)]

    def release_code(self, name, code):
        self._call("release_code", name, code)

    def drop(self, name):
        self._call("pool_drop", name)

    def forget(self, name):
        self._call("pool_drop", name, True)

    def setback(self, name):
        self._call("pool_setback", name)

    def status(self, name):
        remaining = self._call("remaining", name)
        (row,) = self._records(f"SELECT {self.columns} FROM idmint_pools WHERE name = ?", name)
        assert row["remaining"] == remaining
        return row | {
            "ranges": row["ranges"].replace(" ", ""),
            "grow_to": "off" if row["grow_to"] is None else row["grow_to"],
            "low": int(row["low"]),
            "retired": int(row["retired"]),
        }

    def warn_below(self, name, level=None):
        self._call("pool_warn_below", name, level)

    def grow_to(self, name, limit=None):
        self._call("pool_grow_to", name, limit)

    def extend(self, name, *bounds):
        self._call("pool_extend", name, *bounds)

    def release(self, name, *values):
        calls = ", ".join(f"idmint_release(?, {value})" for value in values)
        self._in_a_transaction(f"SELECT {calls}", *[name] * len(values))


class Sqlite(Sql):
    placeholder = "?"
    columns = "*, setbacks"

    def _in_a_transaction(self, query, *values):
        with self.connection:
            self.connection.execute("BEGIN")
            return self._records(query, *values)

    def draw(self, name, count):
        query = f"{series(count)} SELECT idmint_draw(?) AS value FROM series"
        return [row["value"] for row in self._in_a_transaction(query, name)]

    def watch(self, name, count):
        """Only the shell shows SQLite's log."""
        query = f"{series(count)} SELECT idmint_draw('{name}') FROM series"
        log = shell(self.connection.path, f".log stderr\nBEGIN; {query}; COMMIT;").stderr
        return re.findall(r"is low: (\d+)", log)

    def exclude(self, name, *values, dry_run=False):
        return json.loads(self._call("exclude", name, json.dumps(values), *["dry_run"] * dry_run))

    def exclude_codes(self, name, *codes, skip_misfits=False):
        options = ["skip_misfits"] * skip_misfits
        return json.loads(self._call("exclude", name, json.dumps(codes), *options))


class Postgres(Sql):
    placeholder = "%s"
    columns = "*"
    _in_a_transaction = Sql._records  # as every statement is

    def draw(self, name, count):
        query = "SELECT idmint_draw(?) AS value FROM generate_series(1, ?)"
        return [row["value"] for row in self._records(query, name, count)]

    def watch(self, name, count):
        self.connection.notices.clear()
        self.draw(name, count)
        return re.findall(r"is low: (\d+)", "".join(self.connection.notices))

    def exclude(self, name, *values, dry_run=False):
        query = "SELECT * FROM idmint_exclude(?, ?::bigint[], dry_run => ?)"
        return self._records(query, name, list(values), dry_run)[0]

    def exclude_codes(self, name, *codes, skip_misfits=False):
        query = "SELECT * FROM idmint_exclude(?, ?::text[], skip_misfits => ?)"
        return self._records(query, name, list(codes), skip_misfits)[0]
