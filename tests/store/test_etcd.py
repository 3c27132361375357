"""The etcd store on real servers: conformance, locations, TLS and failover."""

import json
import os
import subprocess
import time

import pytest
from etcd_relay import Relay
from etcd_server import EtcdCluster, encoded, make_certificate
from product import BUILD, idmint, lines
from servers import free_ports
from store_client import UNAVAILABLE, Client, StoreError, create_pool


def complaint(location):
    failed = idmint("pool", "list", "--store", location, status=None)
    assert failed.returncode in (1, 2) and "hunter2" not in failed.stderr
    return failed.stderr


def test_conformance(program):
    with EtcdCluster(program) as own:
        variables = {**os.environ, "IDMINT_TEST_STORE": own.url()}
        subprocess.run([BUILD / "tests/store_conformance"], env=variables, check=True)


def test_prefixes_keep_stores_apart(cluster, prefix):
    locations = [cluster.url(name) for name in ("", prefix, f"{prefix}/pools/", f"{prefix}2")]
    for number, location in enumerate(locations):
        create_pool(location, f"p{number}")
    for number, location in enumerate(locations):
        assert lines("pool", "list", "--store", location) == [f"p{number}"]
    assert list(cluster.contents("/idmint/@pools/")) == ["/idmint/@pools/p0"]
    idmint("pool", "drop", "p1", "--yes", "--forget", "--store", locations[1])
    assert list(cluster.contents(f"/{prefix}/@")) == [f"/{prefix}/@pools/p1"]


def test_a_long_list_comes_whole(cluster, prefix):
    create_pool(cluster.url(prefix))
    value = encoded(cluster.contents(f"/{prefix}/@pools/")[f"/{prefix}/@pools/p"])
    names = [f"p{number:04}" for number in range(1200)]
    puts = [{"key": encoded(f"/{prefix}/@pools/{name}"), "value": value} for name in names]
    for first in range(0, len(puts), 100):
        batch = [{"request_put": put} for put in puts[first : first + 100]]
        cluster.members[0].request("kv/txn", success=batch)
    assert lines("pool", "list", "--store", cluster.url(prefix)) == ["p", *names]


@pytest.mark.parametrize(
    "value, cause",
    [(json.dumps({"version": 3}), "has format 3"), ("other", "is not as idmint wrote it")],
)
def test_a_newer_or_foreign_value_is_left_alone(cluster, prefix, value, cause):
    key = f"/{prefix}/@pools/p"
    cluster.members[0].request("kv/put", key=encoded(key), value=encoded(value))
    assert cause in create_pool(cluster.url(prefix), status=1).stderr
    assert cause in idmint("pool", "draw", "p", "--store", cluster.url(prefix), status=1).stderr
    assert cluster.contents(f"/{prefix}/") == {key: value.encode()}


@pytest.mark.parametrize(
    "location, cause",
    [
        ("etcd://", "endpoint 1"),
        ("etcd://127.0.0.1:1,", "endpoint 2"),
        ("etcd://127.0.0.1:99999", "endpoint 1"),
        ("etcd://127.0.0.1:0", "endpoint 1"),
        ("etcd://[abc]:1", "endpoint 1"),
        ("etcd://127.0.0.1:1, 127.0.0.1:2", "endpoint 2"),
        ("etcd://http://127.0.0.1:1", "endpoint 1"),
        ("etcd://me:hunter2", "endpoint 1"),
        ("etcd://me:1/hunter2@127.0.0.1:1", "%2F"),
        ("etcd://hunter2@127.0.0.1:1", "USER:PASSWORD"),
        ("etcd://127.0.0.1:1/a b", "key prefix"),
        ("etcd://127.0.0.1:1?cacert=x", "write etcds://"),
        ("etcds://127.0.0.1:1?password=hunter2", "cacert=FILE"),
        ("etcds://127.0.0.1:1?cert=no%20such.pem", "'no such.pem' in the etcd setting cert"),
        ("etcds://127.0.0.1:1?cert=9%%41%4%00.pem", "'9%A%4%00.pem' in the etcd setting cert"),
        ("etcd://" + "127.0.0.1:1," * 32 + "127.0.0.1:1", "at most 32"),
    ],
    ids=range(16),
)
def test_a_bad_location_is_refused(program, location, cause):
    assert cause in complaint(location)


def test_dead_endpoints(cluster, prefix):
    dead = [f"127.0.0.1:{port}" for port in free_ports(2)]
    create_pool(cluster.url(prefix, [*dead, cluster.members[0].endpoint]))
    assert lines("pool", "list", "--store", cluster.url(prefix)) == ["p"]
    assert f"cannot reach etcd at http://{dead[1]} or the other" in complaint(cluster.url("", dead))
    peer = cluster.members[0].peer_url.replace("http", "etcd")
    assert "not a reply from etcd's JSON gateway" in complaint(peer)


def test_no_proxy_is_used(cluster, prefix, monkeypatch):
    with Relay(cluster.members[0]) as proxy:
        for name in ("http_proxy", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, f"http://{proxy.endpoint}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        create_pool(cluster.url(prefix))
    assert proxy.requests == 0


def test_tls_with_client_certificates(program, monkeypatch):
    with EtcdCluster(program, tls=True) as secure:
        create_pool(secure.url())
        with Client(secure.url()) as client:
            assert [client.ask(line) for line in ("reserve 1", "fork", "reserve 1")] == [0, 1, 2]

        monkeypatch.chdir(secure.directory)
        make_certificate(secure.directory, "other")
        start = f"etcds://{secure.members[0].endpoint}"
        own = "cert=client.pem&key=client.key"
        assert lines("pool", "list", "--store", f"{start}?cacert=authority.pem&{own}") == ["p"]
        assert "certificate" in complaint(f"{start}?{own}")
        assert "certificate" in complaint(f"{start}?cacert=other.pem&{own}")
        assert "cannot reach" in complaint(f"{start}?cacert=authority.pem")
        assert "cannot reach" in complaint(
            f"{start}?cacert=authority.pem&cert=other.pem&key=other.key"
        )
        assert "cannot reach" in complaint(start.replace("etcds", "etcd"))


def test_a_silent_server_costs_the_time_limit(cluster, prefix):
    create_pool(cluster.url(prefix))
    member = cluster.members[0]
    with Client(cluster.url(prefix), 3000) as client:
        member.pause()
        began = time.monotonic()
        try:
            with pytest.raises(StoreError, match="time limit of 3000 ms") as failure:
                client.ask("reserve 1")
            hasty = ("pool", "list", "--store", cluster.url(prefix), "--time-limit", "50ms")
            assert "time limit of 50 ms" in idmint(*hasty, status=1).stderr
        finally:
            member.resume()
        assert failure.value.status == UNAVAILABLE and time.monotonic() - began >= 3


def test_draws_go_on_when_the_leader_is_killed_or_paused(program):
    with EtcdCluster(
        program, 3, settings={"heartbeat-interval": 50, "election-timeout": 500}
    ) as trio:
        create_pool(trio.url())
        drawn = []
        for fault, cure in (("kill", "start"), ("pause", "resume")):
            leader = trio.leader()
            others = [member.endpoint for member in trio.members if member is not leader]
            with Client(trio.url("", [leader.endpoint, *others])) as client:
                drawn.append(client.ask("reserve 1"))
                getattr(leader, fault)()
                drawn.append(client.ask("reserve 1"))
                getattr(leader, cure)()
        assert drawn == [0, 1, 2, 3]
