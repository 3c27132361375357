"""The verbs of tests/behaviours/pools.txt, for each way to reach a pool.

A verb gives None, a list or a dictionary, or raises Refusal. No driver decides anything.
"""

import json
import re
import sqlite3
import subprocess

import psycopg2
from postgres_editions import KEY
from product import BUILD, idmint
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


def scope_word(scope, date, remaining, low):
    return f"{scope or ''}/{date or ''}/{remaining}/{int(low)}"


class Library:
    """The C library, on any store."""

    def __init__(self, store, command=(BUILD / "tests/behaviours_library",), **options):
        self.library = self
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen([*command, store], **pipes, **options)

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0

    def _call(self, verb, name, *values, **where):
        words = [value if isinstance(value, str) else int(value) for value in values]
        words += [f"{key}={value}" for key, value in where.items()]
        print(verb, name, *words, sep="\t", file=self.process.stdin, flush=True)
        verdict, *words = self.process.stdout.readline().split()
        if verdict == "error":
            raise Refusal(KINDS.get(words[0], words[0]), " ".join(words[1:]))
        return words

    @staticmethod
    def _settings(warn_below=None, grow_to=None, never_grows=False):
        return warn_below or 0, warn_below == 0, grow_to is not None, grow_to or 0, never_grows

    def create(self, name, low, high, random_key=False, scoped=False, **settings):
        key = "-" if random_key else KEY
        self._call(
            "create", name, low, high, "-", key, *self._settings(**settings), *["scoped=1"] * scoped
        )

    def create_codes(self, name, code_format, low="-", high="-", scoped=False):
        self._call(
            "create", name, low, high, code_format, KEY, *self._settings(), *["scoped=1"] * scoped
        )

    def draw_code(self, name, count, **where):
        return self._call("draw_code", name, count, **where)

    def exclude_codes(self, name, *codes, skip_misfits=False, **where):
        return pairs(self._call("exclude_codes", name, skip_misfits, *codes, **where))

    def release_code(self, name, code, **where):
        self._call("release_code", name, code, **where)

    def locate_code(self, name, code, **where):
        return self._call("locate_code", name, code, **where)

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

    def draw(self, name, count, **where):
        return [int(value) for value in self._call("draw", name, count, **where)]

    def watch(self, name, count, **where):
        return self._call("watch", name, count, **where)

    def reserve(self, name, count, use):
        self._call("reserve", name, count, use)

    def status(self, name, **where):
        return pairs(self._call("status", name, **where))

    def warn_below(self, name, level=0):
        self._call("configure", name, *self._settings(warn_below=level))

    def grow_to(self, name, limit=None):
        self._call("configure", name, *self._settings(grow_to=limit, never_grows=limit is None))

    def extend(self, name, *bounds):
        self._call("extend", name, *bounds)

    def exclude(self, name, *values, dry_run=False, **where):
        return pairs(self._call("exclude", name, dry_run, *values, **where))

    def release(self, name, *values, **where):
        self._call("release", name, *values, **where)

    def retire(self, name):
        self._call("retire", name)

    def locate(self, name, value, **where):
        return self._call("locate", name, value, **where)

    def scopes(self, name, low_only=False):
        return self._call("scopes", name, low_only)

    def drop_scope(self, name, forget=False, **where):
        self._call("drop_scope", name, forget, **where)


class Command:
    """The command, on an SQLite store. Its errors have no kinds."""

    name = "command"

    def __init__(self, store):
        self.store, self.library = store, Library(store)

    def close(self):
        self.library.close()

    def _run(self, verb, name, *values, listed=(), **options):
        flags = [
            f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}")
            for key, value in options.items()
            if value is not False
        ]
        arguments = ["pool", verb, "--store", self.store, *flags, "--", name, *values]
        result = idmint(*arguments, input="".join(f"{each}\n" for each in listed), status=None)
        if result.returncode:
            raise Refusal(None, result.stderr)
        return result

    def _json(self, *arguments, **options):
        printed = self._run(*arguments, json=True, **options).stdout
        return [json.loads(line) for line in printed.splitlines()]

    def create(self, name, low, high, **settings):
        self._run("create", name, min=low, max=high, key=KEY, **settings)

    def create_codes(self, name, code_format, **settings):
        self._run("create", name, code=code_format, key=KEY, **settings)

    def draw(self, name, count, **where):
        return self._run("draw", name, count=count, **where).stdout.split()

    def watch(self, name, count, **where):
        warned = self._run("draw", name, count=count, block=1, **where).stderr
        return re.findall(r"is low, with (\d+)", warned)

    def status(self, name, **where):
        (status,) = self._json("status", name, **where)
        return {
            key: int(value) if value in (False, True) else value for key, value in status.items()
        }

    def exclude(self, name, *values, **options):
        (counts,) = self._json("exclude", name, listed=values, **options)
        return counts | {"read": 0}

    def release(self, name, *values, **where):
        self._run("release", name, *values, **where)

    def locate(self, name, value, **where):
        (found,) = self._json("locate", name, value, **where)
        return [found["state"], f"position={found['position']}", f"reached={found['reached']:d}"]

    draw_code, exclude_codes, release_code, locate_code = draw, exclude, release, locate

    def scopes(self, name, low_only=False):
        return [scope_word(**each) for each in self._json("scopes", name, low=low_only)]

    def drop(self, name, **options):
        self._run("drop", name, yes=True, **options)

    drop_scope = drop

    def extend(self, name, high):
        self._run("extend", name, max=high)

    def setback(self, name):
        self._run("setback", name)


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

    def _create(self, function, *values, scoped):
        marks = ["?"] * len(values) + [self.scoped] * scoped
        self._records(f"SELECT idmint_{function}({', '.join(marks)})", *values)

    def create(
        self, name, low, high, warn_below=None, grow_to=None, random_key=False, scoped=False
    ):
        key = None if random_key else KEY
        self._create("pool_create", name, low, high, key, warn_below, grow_to, scoped=scoped)

    def create_codes(self, name, code_format, *bounds, scoped=False):
        self._create("code_pool_create", name, code_format, KEY, *bounds, scoped=scoped)

    def draw_code(self, name, count, scope=None, date=None):
        where = () if scope is date is None else (scope, date)
        return [self._call("draw_code", name, *where) for _ in range(count)]

    def release_code(self, name, code, scope=None):
        self._call("release_code", name, code, scope)

    def scopes(self, name, low_only=False):
        query = "SELECT scope, on_date AS date, remaining, low FROM idmint_scopes(?, ?)"
        return [scope_word(**row) for row in self._records(query, name, low_only)]

    def drop_scope(self, name, scope=None, date=None, forget=False):
        self._call("scope_drop", name, scope, date, forget)

    def drop(self, name):
        self._call("pool_drop", name)

    def forget(self, name):
        self._call("pool_drop", name, True)

    def setback(self, name):
        self._call("pool_setback", name)

    def status(self, name, scope=None, date=None):
        if scope or date:
            return {"remaining": self._call("remaining", name, scope, date)}
        rows = self._records(f"SELECT {self.columns} FROM idmint_pools WHERE name = ?", name)
        if not rows or not rows[0]["scoped"]:
            assert self._call("remaining", name) == rows[0]["remaining"]
        (row,) = rows
        return row | {
            "ranges": row["ranges"].replace(" ", ""),
            "grow_to": "off" if row["grow_to"] is None else row["grow_to"],
            "low": int(row["low"]),
            "scoped": int(row["scoped"]),
            "retired": int(row["retired"]),
        }

    def warn_below(self, name, level=None):
        self._call("pool_warn_below", name, level)

    def grow_to(self, name, limit=None):
        self._call("pool_grow_to", name, limit)

    def extend(self, name, *bounds):
        self._call("pool_extend", name, *bounds)

    def release(self, name, *values, scope=None):
        calls = ", ".join(f"idmint_release(?, {value}, ?)" for value in values)
        self._in_a_transaction(f"SELECT {calls}", *[name, scope] * len(values))


class Sqlite(Sql):
    placeholder = "?"
    columns = "*, setbacks, scoped, scopes"
    scoped = "'scoped'"

    def _in_a_transaction(self, query, *values):
        with self.connection:
            self.connection.execute("BEGIN")
            return self._records(query, *values)

    def draw(self, name, count, scope=None):
        query = f"{series(count)} SELECT idmint_draw(?, ?) AS value FROM series"
        return [row["value"] for row in self._in_a_transaction(query, name, scope)]

    def watch(self, name, count, scope=""):
        """Only the shell shows SQLite's log."""
        query = f"{series(count)} SELECT idmint_draw('{name}', nullif('{scope}', '')) FROM series"
        log = shell(self.connection.path, f".log stderr\nBEGIN; {query}; COMMIT;").stderr
        return re.findall(r"is low: (\d+)", log)

    def exclude(self, name, *values, scope=None, **words):
        return json.loads(self._call("exclude", name, json.dumps(values), *words, "scope", scope))

    exclude_codes = exclude


class Postgres(Sql):
    placeholder = "%s"
    columns = "*"
    scoped = "scoped => true"
    _in_a_transaction = Sql._records  # as every statement is

    def draw(self, name, count, scope=None):
        marks = "?" if scope is None else "?, ?"
        query = f"SELECT idmint_draw({marks}) AS value FROM generate_series(1, ?)"
        values = [value for value in (name, scope, count) if value is not None]
        return [row["value"] for row in self._records(query, *values)]

    def watch(self, name, count, scope=None):
        self.connection.notices.clear()
        self.draw(name, count, scope)
        return re.findall(r"is low: (\d+)", "".join(self.connection.notices))

    def exclude(self, name, *values, dry_run=False, scope=None):
        query = "SELECT * FROM idmint_exclude(?, ?::bigint[], dry_run => ?, scope => ?)"
        return self._records(query, name, list(values), dry_run, scope)[0]

    def exclude_codes(self, name, *codes, skip_misfits=False, scope=None):
        query = "SELECT * FROM idmint_exclude(?, ?::text[], skip_misfits => ?, scope => ?)"
        return self._records(query, name, list(codes), skip_misfits, scope)[0]
