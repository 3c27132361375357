"""The PostgreSQL store, as clients use it."""

import contextlib
import os
import select
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pgbouncer import pgbouncer
from postgres_editions import (
    FULL,
    KEY,
    VERSIONS,
    Edition,
    at_once,
    new_server,
    shuffled,
)
from postgres_server import SUPERUSER
from product import BUILD, SANITIZED, idmint, lines
from servers import wait_until

UNAVAILABLE = "failed 10 "
PATIENT, HASTY = 120000, 500

pytestmark = pytest.mark.skipif(
    not (BUILD / "lib/idmint/postgres.so").exists(), reason="the PostgreSQL store is not built"
)


@pytest.fixture(scope="module")
def server():
    with new_server("15", tcp=True) as server:
        yield server


def empty_database(server):
    return contextlib.closing(Edition(None, server).new_session(install=False))


def create(uri, name="p", high=FULL):
    idmint("pool", "create", name, "--min", 1, "--max", high, "--key", KEY, "--store", uri)


@pytest.fixture
def db(server):
    """The owner's session in a database with the pool `p` and no edition."""
    with empty_database(server) as session:
        create(session.uri)
        yield session


@contextlib.contextmanager
def client(uri, milliseconds=PATIENT):
    """Gives a function that passes a line to tool_client.c and returns its answer."""
    command = [BUILD / "tests/postgres_sql_client", uri, str(milliseconds)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as tool:

        def ask(line):
            print(line, file=tool.stdin, flush=True)
            return tool.stdout.readline().strip()

        yield ask
    assert tool.returncode == 0


def eventually_drawn(ask):
    """On a loaded machine, a short time limit can pass by itself."""
    for _ in range(200):
        if (answer := ask("draw")).isdigit():
            return int(answer)
    raise AssertionError(answer)


def conforms(uri, *arguments):
    """At the suite's smaller sizes, those for sanitizers, to keep the tests quick."""
    result = subprocess.run(
        [BUILD / "tests/store_conformance", *arguments],
        env={**os.environ, "IDMINT_TEST_STORE": uri, "IDMINT_SANITIZE": "yes"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0 and "OK ]" in result.stdout, result.stdout + result.stderr


# ---- What every store promises ----


def test_conformance(server):
    with empty_database(server) as db:
        # Neither of these may matter to a client.
        db.run(f"ALTER DATABASE {db.database} SET default_transaction_isolation = serializable")
        db.run(f"ALTER DATABASE {db.database} SET search_path = ''")
        conforms(db.uri)


@pytest.mark.left_out(SANITIZED, reason="a sanitizer sees nothing of what runs in the server")
@pytest.mark.parametrize("version", VERSIONS[1:])
def test_the_model_on_a_later_server(server_of, version):
    with empty_database(server_of(version)) as db:
        conforms(db.uri, "*model*")


@pytest.fixture
def pooler(db):
    """A URI that leads through pgbouncer in transaction mode."""
    with pgbouncer(db.server, db.database, [db.user]) as port:
        yield f"postgresql://{db.user}@127.0.0.1:{port}/shop"


def test_through_a_transaction_pooler(db, pooler):
    db.run("DROP SCHEMA idmint CASCADE")
    create(pooler)

    def work(_):
        with client(pooler) as ask:
            assert ask("release 1").startswith("failed 7 ")
            return [int(ask("draw")) for _ in range(25)]

    assert sorted(sum(at_once(work, range(6)), [])) == sorted(shuffled(1, FULL, count=150))
    assert db.value("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == 0


def test_clients_race_to_make_the_schema(server):
    with empty_database(server) as db:
        at_once(lambda name: create(db.uri, name), "abcdef")
        assert lines("pool", "list", "--store", db.uri) == list("abcdef")


def test_a_schema_made_beforehand_is_enough(server):
    database, role = server.new_database(), server.new_role()
    uri = server.uri(database, role)
    assert "create the schema idmint" in idmint("pool", "list", "--store", uri, status=1).stderr
    server.execute(f"CREATE SCHEMA idmint AUTHORIZATION {role}", database=database)
    create(uri)
    stranger = server.uri(database, server.new_role())
    assert "may not draw" in idmint("pool", "dump", "p", "--store", stranger, status=1).stderr


def test_a_drawer_is_told_that_it_needs_an_edition(db):
    role = db.server.new_role()
    db.run("SELECT idmint.set_drawer(current_user, 'p', %s, true)", role)
    uri = db.server.uri(db.database, role)
    assert "plain SQL edition" in idmint("pool", "draw", "p", "--store", uri, status=1).stderr


def test_a_pool_moves_to_and_from_sqlite(db, tmp_path):
    local = tmp_path / "pools.db"
    order = shuffled(1, FULL, count=6)
    idmint("pool", "exclude", "p", "--store", db.uri, input=f"{order[2]}\n")
    drawn = lines("pool", "draw", "p", "--store", db.uri)
    for source, target in [(db.uri, local), (local, db.uri)]:
        dump = idmint("pool", "dump", "p", "--retire", "--store", source).stdout
        idmint("pool", "drop", "p", "--yes", "--store", source)
        idmint("pool", "restore", "--store", target, input=dump)
        drawn += lines("pool", "draw", "p", "-n", 2, "--store", target)
    assert len({*map(int, drawn), order[2]}) == 6
    assert db.value("SELECT (idmint.load(current_user, 'p', true)).counts[5]") == FULL - 6


def test_growth_after_a_setback_leaves_out_a_value_that_was_outside(db):
    store = ("--store", db.uri)
    idmint("pool", "create", "q", "--min=1", "--max=100", "--grow-to=200", *store)
    idmint("pool", "exclude", "q", *store, input="101\n")
    idmint("pool", "setback", "q", *store)
    drawn = [line for size in (60, 139) for line in lines("pool", "draw", "q", "-n", size, *store)]
    assert sorted(map(int, drawn)) == [*range(1, 101), *range(102, 201)]


def test_a_vast_reservation_leaps(db):
    db.run("SELECT idmint.drop_pool(current_user, 'p', true)")
    create(db.uri, high=10**15)
    db.exclude_indices("SELECT 5")
    assert db.reserve(10**12) == [0, 5, 6, 10**12 - 5]
    assert db.reserve(1) == [10**12 + 1, 1]


# ---- Faults ----


def test_a_restart_goes_unnoticed(db):
    with client(db.uri) as ask:
        first = ask("draw")
        db.server.restart(immediate=True)
        assert ask(f"release {first}") == "done"
        db.server.stop()
        assert ask("draw").startswith(UNAVAILABLE)
        db.server.start()
        assert int(ask("draw")) != int(first)


def test_a_paused_server_meets_the_time_limit(db):
    with client(db.uri, HASTY) as ask:
        first = eventually_drawn(ask)
        with db.server.paused():
            # The first call has a connection, and the second waits for a new one.
            for _ in range(2):
                assert (
                    ask("draw") == f"{UNAVAILABLE}the PostgreSQL store did not answer within 500 ms"
                )
        assert eventually_drawn(ask) != first


def test_a_call_that_gave_up_does_not_stay_in_the_queue(db):
    db.run("BEGIN; SELECT idmint.open(current_user, 'p', NULL, 'halt')")
    with client(db.uri, HASTY) as ask:
        assert ask("draw").startswith(UNAVAILABLE)
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        wait_until(lambda: not db.value(waiting), "the call left the queue")
        db.run("COMMIT")
        eventually_drawn(ask)


def test_a_silent_host_is_passed_over(db):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hosts = f"127.0.0.1:{silent.getsockname()[1]},127.0.0.1:{db.server.port}"
        with client(f"postgresql://{db.user}@{hosts}/{db.database}", 2 * HASTY) as ask:
            eventually_drawn(ask)


@pytest.mark.left_out(SANITIZED, reason="a sanitizer must be the first to stand in for getaddrinfo")
def test_a_silent_address_of_a_name_is_passed_over(db, tmp_path, monkeypatch):
    (tmp_path / "hosts").write_text("127.0.0.2 db.test\n127.0.0.1 db.test\n")
    monkeypatch.setenv("LD_PRELOAD", "libnss_wrapper.so")
    monkeypatch.setenv("NSS_WRAPPER_HOSTS", str(tmp_path / "hosts"))
    # Without the stand-in, the name would go to a real resolver.
    assert not subprocess.run(["true"], capture_output=True).stderr, "install libnss-wrapper"
    uri = f"postgresql://{db.user}@db.test:{db.server.port}/{db.database}"
    with socket.create_server(("127.0.0.2", db.server.port)) as silent:
        assert lines("pool", "list", "--store", uri, "--time-limit", "3s") == ["p"]
        assert select.select([silent], [], [], 0)[0]


class ForgetfulRelay:
    """Passes connections on. Once told a word, it hangs up instead of answering a call with it."""

    def __init__(self, port):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.word = None
        self.sent = b""
        threading.Thread(target=self.serve, args=[port], daemon=True).start()

    def serve(self, port):
        while True:
            near, _ = self.listener.accept()
            with near, socket.create_connection(("127.0.0.1", port)) as far:
                self.relay(near, far)

    def relay(self, near, far):
        while data := (source := select.select([near, far], [], [])[0][0]).recv(65536):
            if source is near:
                self.sent += data
            elif self.word and self.word in self.sent:
                self.word = None
                while b"COMMIT" not in data:
                    data += far.recv(65536)
                return
            (far if source is near else near).sendall(data)

    def lose_answer_to(self, word):
        self.sent, self.word = b"", word


def test_a_lost_answer_leaves_a_gap_and_a_release_is_not_sent_again(db):
    relay = ForgetfulRelay(db.server.port)
    order = shuffled(1, FULL, count=3)
    with client(f"postgresql://{db.user}@127.0.0.1:{relay.port}/{db.database}") as ask:
        assert int(ask("draw")) == order[0]
        relay.lose_answer_to(b"idmint.reserve")
        assert int(ask("draw")) == order[2]
        relay.lose_answer_to(b"idmint.release")
        assert ask(f"release {order[0]}").startswith(UNAVAILABLE)
        assert relay.sent.count(b"idmint.release") == 1
    assert db.rows("SELECT first, count FROM idmint.returned") == [(0, 1)]


def test_a_block_that_no_standby_confirmed_is_not_used(db):
    waiting = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    db.run(f"ALTER DATABASE {db.database} SET synchronous_commit = off")
    db.run(f"ALTER DATABASE {db.database} SET client_min_messages = error")
    db.server.settings["synchronous_standby_names"] = "absent"
    try:
        db.server.restart()
        admin = db.another(SUPERUSER)
        with client(db.uri) as ask, ThreadPoolExecutor(1) as executor:
            answer = executor.submit(ask, "draw")
            while not answer.done():
                admin.run(waiting)
                time.sleep(0.01)
            assert "synchronous standby" in answer.result()
    finally:
        del db.server.settings["synchronous_standby_names"]
        db.server.restart()


def test_a_forked_child_leaves_the_parents_connection_alone(db):
    sessions = "SELECT pid FROM pg_stat_activity WHERE application_name = 'parent'"
    with client(f"{db.uri}?application_name=parent") as ask:
        ask("draw")
        (parent,) = db.column(sessions)
        assert ask("fork") == "done"
        assert int(ask("draw")) == shuffled(1, FULL, 2, 1)[0]
        assert parent in db.column(sessions)


@pytest.mark.parametrize(
    "form, cause",
    [
        ("postgresql://nobody:s3cret@{address}/postgres", '"nobody" does not exist'),
        ("postgres://{address}/absent?user=postgres&password=s3cret", '"absent" does not exist'),
        ("postgresql://nobody:s3cret%zz@{address}/postgres", "cannot be read"),
        ("postgresql://nobody:s3cret@{address}/postgres?colour=red", "the option 'colour'"),
        ("postgresql+psycopg://a:s3cret@{address}/a?schema=a&sslaccept=strict", "'sslaccept'"),
        ("postgresql://{address}/postgres?password=s3cret&secret=x", "cannot be read"),
        ("oracle+cx://nobody:s3cret@{address}/postgres", "'oracle://' is no known"),
        ("postgresql://127.0.0.1:s3cret/x@{address}/postgres", "%2F"),
        ("postgresql://127.0.0.1:s3cret/postgres", "port"),
        ("postgresql://postgres@{address}/postgres&password=s3cret", "withheld"),
    ],
)
def test_messages_name_the_cause_but_not_the_password(server, form, cause):
    uri = form.format(address=f"127.0.0.1:{server.port}")
    result = idmint("pool", "list", "--store", uri, status=None)
    assert result.returncode != 0 and cause in result.stderr and "s3cret" not in result.stderr


def test_the_urls_of_orms_work(db):
    values = []
    for uri in (
        f"{db.uri}?schema=public",
        f"{db.uri}?pgbouncer=true&application_name=a&connection_limit=1&connect_timeout=60",
        db.uri.replace("://", "+psycopg://"),
    ):
        values += idmint("pool", "draw", "p", "--store", uri).stdout.split()
    assert list(map(int, values)) == shuffled(1, FULL, 0, 3)


def test_a_damaged_row_is_refused(db):
    for name, damage in {
        "key": "key = 'short'",
        "empty": "maxes = '{}'",
        "null": "mins = '{NULL}'",
        "negative": "warn_below = -1",
        "version": f"permutation_version = {2**32 + 1}",
    }.items():
        create(db.uri, name)
        db.run(f"UPDATE idmint.pool SET {damage} WHERE name = %s", name)
        assert "did not write" in idmint("pool", "draw", name, "--store", db.uri, status=1).stderr
