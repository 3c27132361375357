"""Writes to etcd whose reply is lost, that arrive late, or that stop half way."""

import json
import threading

import pytest
from etcd_relay import Relay
from etcd_server import encoded
from product import idmint
from store_client import UNAVAILABLE, Client, StoreError, create_pool

# About a megabyte of pages, so that some go ahead of the commit.
MANY = 300_000
LARGE_EXCLUSION = f"exclude {MANY} 1000"


class Scene:
    """A client behind a relay, and a rival that reaches the same pool directly."""

    def __init__(self, cluster, prefix, relay, client, rival):
        self.cluster, self.prefix, self.relay = cluster, prefix, relay
        self.client, self.rival = client, rival

    def pages(self):
        return self.cluster.contents(f"/{self.prefix}/@pages/")

    def pool_key(self):
        (value,) = self.cluster.contents(f"/{self.prefix}/@pools/").values()
        return json.loads(value)

    def excluded(self):
        status = idmint("pool", "status", "p", "--json", "--store", self.cluster.url(self.prefix))
        return int(json.loads(status.stdout)["excluded"])

    def compact(self):
        member = self.cluster.members[0]
        for _ in range(2):
            reply = member.request("kv/put", key=encoded("other"), value=encoded("x"))
        member.request("kv/compaction", revision=reply["header"]["revision"])


@pytest.fixture
def scene(cluster, prefix):
    create_pool(cluster.url(prefix), size=10**9)
    with (
        Relay(cluster.members[0]) as relay,
        Client(cluster.url(prefix, [relay.endpoint])) as client,
        Client(cluster.url(prefix)) as rival,
    ):
        yield Scene(cluster, prefix, relay, client, rival)


def as_usual(deliver):
    return deliver()


def lose_reply(deliver):
    deliver()


def test_a_lost_reply_leaves_no_gap(scene):
    drawn = []

    def lose_reply_and_let_the_rival_draw(deliver):
        deliver()
        drawn.extend(scene.rival.ask("reserve 1") for _ in range(5))

    def time_out(deliver):
        deliver()
        return 503, b'{"code": 14, "message": "etcdserver: request timed out"}'

    for plan in (lose_reply, time_out, lose_reply_and_let_the_rival_draw):
        scene.relay.plans = [plan]
        drawn.append(scene.client.ask("reserve 1"))
    assert drawn == [0, 1, 3, 4, 5, 6, 7, 2]


def test_a_rivals_identical_write_is_not_taken_for_ones_own(scene):
    drawn = []
    scene.relay.plans = [lambda deliver: drawn.append(scene.rival.ask("reserve 1"))]
    drawn.append(scene.client.ask("reserve 1"))
    assert drawn == [0, 1]


def test_a_return_happens_once(scene):
    drawn, held_back = [], []

    def lose_reply_and_let_the_rival_take_them(deliver):
        deliver()
        drawn.append(scene.rival.ask("reserve 5"))

    assert scene.client.ask("reserve 10") == 0
    scene.relay.plans = [held_back.append, lose_reply_and_let_the_rival_take_them]
    scene.client.ask("give 5 5")
    held_back[0]()
    assert drawn == [5]
    assert scene.client.ask("reserve 1") == 10


def test_a_return_that_a_proxy_sends_twice_happens_once(scene):
    drawn = []

    def retry_unseen(deliver):
        deliver()
        drawn.append(scene.rival.ask("reserve 5"))
        return deliver()

    assert scene.client.ask("reserve 10") == 0
    scene.relay.plans = [retry_unseen]
    scene.client.ask("give 5 5")
    assert drawn == [5]
    assert scene.client.ask("reserve 1") == 10


def test_a_claim_whose_reply_was_lost_is_won(scene):
    scene.relay.plans = [lose_reply]
    assert scene.client.ask("claim 7") == 1
    scene.relay.plans = [lambda deliver: scene.rival.ask("claim 8") and None]
    assert scene.client.ask("claim 8") == 0


def test_a_write_that_cannot_be_traced_leaves_a_gap(scene):
    scene.relay.plans = [lambda deliver: deliver() and scene.compact()]
    with pytest.raises(StoreError, match="compacted") as failure:
        scene.client.ask("reserve 1")
    assert failure.value.status == UNAVAILABLE
    assert scene.client.ask("reserve 1") == 1


def test_a_release_that_cannot_be_traced_is_settled_by_the_pool(scene):
    scene.client.ask("reserve 10")
    scene.relay.plans = [lambda deliver: deliver() and scene.compact()]
    scene.client.ask("unuse 3")
    with pytest.raises(StoreError, match="has not issued"):
        scene.client.ask("unuse 3")


@pytest.mark.parametrize("scope", [[], ["--scope", "a"]], ids=["pool", "scope"])
@pytest.mark.parametrize("taker", ["draw", "exclude"])
def test_a_release_is_not_repeated_once_its_value_is_taken_again(scene, scope, taker):
    def run(verb, *more, through=None, **options):
        store = scene.cluster.url(scene.prefix, through)
        return idmint("pool", verb, "q", "--store", store, *more, **options)

    def take_it_and_lose_the_reply(deliver):
        deliver()
        run(taker, *scope, input="1\n")
        scene.compact()

    run("create", "--min", 1, "--max", 2, *["--scoped"] * bool(scope))
    run("exclude", *scope, input="1\n" * (taker == "exclude"))
    run("draw", *scope, "-n", 1 + (taker == "draw"))
    scene.relay.plans = [take_it_and_lose_the_reply]
    released = run("release", *scope, 1, through=[scene.relay.endpoint], status=None)
    assert "is exhausted" in run("draw", *scope, status=None).stderr
    assert "may have happened" in released.stderr


def test_a_compaction_between_reads_starts_the_operation_over(scene):
    scene.rival.ask("exclude 10 2")
    steps = iter([lambda: None, scene.compact])
    scene.relay.before_read = lambda: next(steps, lambda: None)()
    assert scene.client.ask("reserve 1") == 1
    assert next(steps, None) is None


def test_a_large_exclusion_outlasts_lost_replies(scene):
    scene.relay.plans = [lose_reply, as_usual] * 5
    assert scene.client.ask(LARGE_EXCLUSION) == MANY
    assert scene.excluded() == MANY and not scene.pool_key()["busy"]


def test_an_abandoned_change_is_cleared_and_cannot_come_back(scene):
    before = scene.pages()
    stalled, held_back = threading.Event(), []

    def stall(deliver):
        scene.client.process.kill()
        held_back.append(deliver)
        stalled.set()

    scene.relay.plans = [as_usual, stall]
    scene.client.send(LARGE_EXCLUSION)
    assert stalled.wait(120)
    assert scene.pool_key()["busy"] and len(scene.pages()) > len(before)
    assert scene.excluded() == 0
    assert scene.rival.ask("reserve 1") == 0
    assert b"succeeded" not in held_back[0]()[1]
    assert scene.pages() == before and scene.excluded() == 0


def test_replaced_pages_are_deleted(scene):
    scene.client.ask(LARGE_EXCLUSION)
    scene.client.ask(f"exclude {2 * MANY} 500")
    for _ in range(3):
        scene.client.ask(f"give {scene.client.ask('reserve 3')} 1")
    scene.client.ask("reserve 1")
    leaves = len(scene.pages()) - 2  # beside the record and one branch
    assert 2 * MANY / 8192 <= leaves < 2 * MANY / 8192 + 3
    assert scene.pool_key()["dead"] == []
