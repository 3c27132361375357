"""Databases that have the extension or the plain SQL edition, behind one interface."""

import functools
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from postgres_extension import ExtensionServer, Session, built_versions
from postgres_server import SUPERUSER, PostgresServer, installation
from product import SANITIZED, idmint, lines

KEY = "000102030405060708090a0b0c0d0e0f"
# The plain edition is at its quickest on a range of this size, which needs no cycle-walking.
FULL = 2**20
# Sanitizers see nothing of what runs in the server.
VERSIONS = ["15"] if SANITIZED else ["15", "18"]


def every_edition(*kinds):
    """A sanitizer's build has no extension."""
    built = [kind for kind in kinds if not (SANITIZED and kind == "extension")]
    return [f"{kind}-{version}" for version in VERSIONS for kind in built]


def usual_editions(*kinds):
    """Each kind on one server, as little depends on the version. IDMINT_LONG gives them all."""
    if SANITIZED or os.environ.get("IDMINT_LONG"):
        return every_edition(*kinds)
    newest = max(built_versions(), default=VERSIONS[0])
    return [f"{kind}-{newest if kind == 'extension' else VERSIONS[0]}" for kind in kinds]


def extension_only(reason):
    return pytest.mark.left_out(lambda case: "extension" not in case["edition"], reason=reason)


@functools.cache
def plain_script():
    return idmint("sql", "postgres").stdout


def shuffled(low, high, start=0, count=None):
    """The order of a range under KEY, from the C library."""
    options = ["--start", start] + ([] if count is None else ["-n", count])
    return [
        int(line) for line in lines("shuffle", "--min", low, "--max", high, "--key", KEY, *options)
    ]


def new_server(version, **options):
    """It can load the extension, where that has been built."""
    if installation(version) is None:
        pytest.skip(f"PostgreSQL {version} is not installed")
    if version in built_versions() and not options:
        return ExtensionServer(version)
    return PostgresServer(installation(version), **options)


class Edition:
    def __init__(self, kind, server, version=None):
        self.kind = kind
        self.version = version
        self.server = server
        self.owner = server.new_role()

    def install(self, database):
        if self.kind == "plain":
            self.server.psql(plain_script(), database, self.owner)
        else:
            self.server.execute("CREATE EXTENSION idmint", database=database)

    def new_session(self, install=True):
        """In a new database, as its owner, who is no superuser."""
        database = self.server.new_database(self.owner)
        if install:
            self.install(database)
        return PoolSession(self.server, database, self.owner)


def column_types(edition):
    """The types in which a column can hold IDs."""
    texts = ['text COLLATE "C"', "text", "varchar(30)", "char(24)"]
    return texts + ["idmint"] * (edition.kind == "extension")


class PoolSession(Session):
    """The calls here are on the pool `p`."""

    def __init__(self, server, database, user):
        super().__init__(server, database, user)
        self.user = user
        self.uri = server.uri(database, user)
        self.others = []

    def another(self, user=None):
        self.others.append(PoolSession(self.server, self.database, user or self.user))
        return self.others[-1]

    def close(self):
        for other in self.others:
            other.close()
        self.connection.close()

    def create(self, low=1, high=FULL, settings=""):
        self.run(f"SELECT idmint_pool_create('p', %s, %s, %s {settings})", low, high, KEY)

    def create_with_few_left(self, count, settings=""):
        """Makes a pool of 1..FULL, and gives the values that are left, in their order."""
        self.create(settings=settings)
        self.skip_to(FULL - count)
        return shuffled(1, FULL, FULL - count)

    def skip_to(self, position):
        self.run("""SELECT setval('idmint."pool:p"', %s)""", position)

    def reserve(self, most=10**9, name="p"):
        """As a client does. Gives the runs, each as its first index and its count."""
        call = "idmint.reserve(current_user, %s, NULL, false, 1, %s, 0, '{0,0,0,0}', '{}')"
        return self.value(f"SELECT runs FROM {call}", name, most)

    def release_indices(self, indices):
        self.run("SELECT idmint.release_indices(current_user, 'p', NULL, %s)", list(indices))

    def exclude_indices(self, query):
        pool = "idmint.open(current_user, 'p', NULL, 'draw')"
        self.run(f"SELECT idmint.exclude({pool}, idmint.set_of(ARRAY({query})), '{{}}', false)")

    def draw(self, count=1):
        return self.column("SELECT idmint_draw('p') FROM generate_series(1, %s)", count)

    def remaining(self):
        return self.value("SELECT idmint_remaining('p')")

    def exclude(self, values, **flags):
        """The counts that are not zero."""
        named = "".join(f", {flag} => {value}" for flag, value in flags.items())
        counts = self.row(f"SELECT * FROM idmint_exclude('p', %s::bigint[]{named})", values)
        names = [column.name for column in self.cursor.description]
        return {name: count for name, count in zip(names, counts, strict=True) if count}

    def release(self, value):
        self.run("SELECT idmint_release('p', %s)", value)

    def waiting_for(self, action, *arguments):
        """Starts a call of this session in a thread. Gives its future once it waits for a lock."""
        process = self.connection.get_backend_pid()
        executor = ThreadPoolExecutor(1)
        future = executor.submit(action, *arguments)
        executor.shutdown(wait=False)
        await_lock_wait(self.server, future.done, f"pid = {process}")
        return future


def await_lock_wait(server, has_ended, condition="true"):
    watcher = Session(server, "postgres", SUPERUSER)
    while not watcher.value(f"SELECT count(*) FROM pg_locks WHERE NOT granted AND {condition}"):
        assert not has_ended(), "it did not wait"
        time.sleep(0.01)
    watcher.connection.close()


def at_once(action, sessions):
    """The results of `action` for each session, from a thread each."""
    with ThreadPoolExecutor(len(sessions)) as executor:
        return list(executor.map(action, sessions))
