"""Statements whose reply is lost, that arrive late or twice, and servers that stall."""

import contextlib
import os
import re
import select
import signal

import pytest
from mariadb_server import MariaDBServer
from pool_commands import status
from product import idmint
from relay import Relay
from store_client import UNAVAILABLE, Client, StoreError, create_pool

# About a megabyte of pages, so that they go in several statements.
MANY = 300_000
LARGE_EXCLUSION = f"exclude {MANY} 1000"
NEW_HEAD, NEW_PAGES = rb"UPDATE idmint_heads .*head = ", rb"INSERT INTO idmint_pages"


class Meddler(Relay):
    """The next request that has `pattern` goes to `plan`, with a function that delivers it and
    gives the reply. The plan returns a reply, or None to hang up."""

    pattern = plan = None

    def _forward(self, client, server):
        while True:
            source = select.select([client, server], [], [])[0][0]
            data = packet_from(source)
            if source is client and self.pattern and re.search(self.pattern, data):
                self.pattern = None
                source, data = server, self.plan(lambda sent=data: exchange(server, sent))
            if not data:
                return
            (server if source is client else client).sendall(data)


def packet_from(end):
    data, size = b"", 4
    while len(data) < size and (more := end.recv(size - len(data))):
        data += more
        size = 4 + int.from_bytes(data[:3], "little") if len(data) >= 4 else 4
    return data


def exchange(server, request):
    server.sendall(request)
    return packet_from(server)


class Scene:
    """A client behind a relay, and a rival that reaches the same pool directly and soon gives up
    waiting for a mark."""

    def __init__(self, server, stack):
        self.server, self.database = server, server.new_database()
        self.location = server.url(self.database)
        create_pool(self.location, size=10**9)
        self.relay = stack.enter_context(contextlib.closing(Meddler(server.port)))
        self.client = stack.enter_context(Client(server.url(self.database, port=self.relay.port)))
        self.rival = stack.enter_context(Client(self.location, time_limit=3000))

    def meddle(self, pattern, plan):
        self.relay.plan, self.relay.pattern = plan, pattern

    def pages(self):
        return int(self.server.execute("SELECT COUNT(*) FROM idmint_pages", self.database)[0][0])

    def count(self, name):
        return int(status("p", "--store", self.location)[name])


@pytest.fixture(scope="module")
def server():
    with MariaDBServer(tcp=True) as running:
        yield running


@pytest.fixture
def scene(server):
    with contextlib.ExitStack() as stack:
        yield Scene(server, stack)


def fails(client, line, cause=""):
    with pytest.raises(StoreError, match=cause or None) as failure:
        client.ask(line)
    assert failure.value.status == UNAVAILABLE


def test_a_lost_reply_leaves_a_gap(scene):
    scene.meddle(NEW_HEAD, lambda deliver: deliver() and None)
    fails(scene.client, "reserve 5")
    assert scene.client.ask("reserve 1") == 5


def test_the_loser_of_a_race_starts_again(scene):
    drawn = []
    scene.meddle(NEW_HEAD, lambda deliver: drawn.append(scene.rival.ask("reserve 1")) or deliver())
    drawn.append(scene.client.ask("reserve 1"))
    assert drawn == [0, 1]


@pytest.mark.parametrize("sent_twice", [False, True], ids=["reply lost", "sent twice by a proxy"])
def test_a_return_happens_once(scene, sent_twice):
    drawn = []

    def let_the_rival_take_them(deliver):
        deliver()
        drawn.append(scene.rival.ask("reserve 5"))
        return deliver() if sent_twice else None

    assert scene.client.ask("reserve 10") == 0
    scene.meddle(NEW_HEAD, let_the_rival_take_them)
    fails(scene.client, "give 5 5")
    assert drawn == [5]
    assert scene.client.ask("reserve 1") == 10


@pytest.mark.parametrize("arrives", [False, True], ids=["request lost", "reply lost"])
def test_a_release_settles_whether_it_happened(scene, arrives):
    scene.client.ask("reserve 10")
    scene.meddle(NEW_HEAD, lambda deliver: (arrives and deliver() and None) or None)
    scene.client.ask("unuse 3")
    assert scene.relay.pattern is None and scene.count("released") == 1


def test_a_release_is_not_repeated_once_its_value_is_drawn_again(scene):
    drawn = []
    scene.client.ask(f"reserve {10**9}")
    scene.meddle(NEW_HEAD, lambda deliver: deliver() and drawn.append(scene.rival.ask("reserve 1")))
    fails(scene.client, "unuse 3")
    assert drawn == [3] and scene.count("released") == 0


@pytest.mark.parametrize("stall_at", [NEW_PAGES, NEW_HEAD], ids=["pages", "head"])
def test_a_stalled_change_holds_nobody_up_for_long_and_starts_again(scene, stall_at):
    drawn = []
    scene.meddle(stall_at, lambda deliver: drawn.append(scene.rival.ask("reserve 1")) or deliver())
    assert scene.client.ask(LARGE_EXCLUSION) == MANY - 1
    assert drawn == [0] and scene.count("excluded") == MANY - 1
    # Beside the leaves are the record and one branch.
    assert scene.pages() == MANY // 8192 + 1 + 2
    idmint("pool", "drop", "p", "--yes", "--forget", "--store", scene.location)
    assert scene.pages() == 0


def test_what_a_dead_client_staged_is_cleared(scene):
    scene.meddle(NEW_HEAD, lambda deliver: None)
    fails(scene.client, LARGE_EXCLUSION)
    assert scene.pages() > 30 and scene.count("excluded") == 0
    assert scene.rival.ask("reserve 1") == 0
    assert scene.pages() == 1


def test_a_change_to_a_pool_that_is_forgotten_meanwhile_misses_its_successor(scene):
    def replace_the_pool(deliver):
        idmint("pool", "drop", "p", "--yes", "--forget", "--store", scene.location)
        create_pool(scene.location)
        return deliver()

    scene.meddle(NEW_PAGES, replace_the_pool)
    with pytest.raises(StoreError, match="another has taken its name"):
        scene.client.ask("exclude 10 2")
    assert scene.pages() == 1 and scene.count("remaining") == 1000


def test_a_connection_that_was_closed_while_idle_is_replaced_unseen(scene):
    query = f"SELECT id FROM information_schema.processlist WHERE db = '{scene.database}'"
    sessions = scene.server.execute(query)
    assert len(sessions) >= 2
    for (session,) in sessions:
        with contextlib.suppress(AssertionError):  # that of `pool create` may just have ended
            scene.server.execute(f"KILL {session}")
    assert [scene.rival.ask("reserve 1"), scene.client.ask("reserve 1")] == [0, 1]


def test_a_silent_server_meets_the_time_limit(scene):
    # This form sets none of the driver's own limits on reading.
    location = f"odbc:Driver=MariaDB Unicode;Server=127.0.0.1;Port={scene.server.port};"
    location += f"Database={scene.database}"
    with Client(location, time_limit=1500) as client:
        scene.server.process.send_signal(signal.SIGSTOP)
        try:
            # Its threads stop some time after the signal.
            os.waitid(os.P_PID, scene.server.process.pid, os.WSTOPPED | os.WNOWAIT)
            fails(client, "reserve 1", "did not answer within 1500 ms")
            opening = idmint("pool", "list", "--time-limit=100ms", "--store", location, status=1)
            assert "did not answer within 100 ms" in opening.stderr
        finally:
            scene.server.process.send_signal(signal.SIGCONT)
        assert client.ask("reserve 1") == 0
