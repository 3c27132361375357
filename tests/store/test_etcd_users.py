"""etcd with authentication: a user's rights, and each way in which a token stops being good."""

import contextlib
import json
import time

import pytest
from etcd_relay import Relay
from etcd_server import EtcdCluster, encoded
from product import idmint, run
from store_client import UNAVAILABLE, Client, StoreError, create_pool

PASSWORD = "hunter2/@"


def location(endpoint):
    return f"etcd://app:hunter2%2F%40@{endpoint}/shop"


def token_setting(kind, folder, lifetime):
    if kind == "simple":
        return kind
    private, public = folder / "jwt.key", folder / "jwt.pub"
    run("openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", private)
    run("openssl", "ec", "-in", private, "-pubout", "-out", public)
    return f"jwt,pub-key={public},priv-key={private},sign-method=ES256,ttl={lifetime}"


@contextlib.contextmanager
def guarded_member(program, folder, kind="simple", lifetime="1h"):
    """It has the pool p under /shop, and the user app, who has rights to that prefix alone."""
    settings = {"bcrypt-cost": 4, "auth-token": token_setting(kind, folder, lifetime)}
    with EtcdCluster(program, settings=settings) as cluster:
        member = cluster.members[0]
        for name in ("root", "app"):
            member.request("auth/user/add", name=name, password=PASSWORD)
            member.request("auth/role/add", name=name)
            member.request("auth/user/grant", user=name, role=name)
        keys = {"permType": "READWRITE", "key": encoded("/shop/"), "range_end": encoded("/shop0")}
        member.request("auth/role/grant", name="app", perm=keys)
        member.request("auth/enable")
        create_pool(location(member.endpoint))
        yield member


def as_root(member, method, **fields):
    token = member.request("auth/authenticate", name="root", password=PASSWORD)["token"]
    member.request(method, token=token, **fields)


def test_a_refusal_names_its_cause_and_no_password(program, tmp_path):
    with guarded_member(program, tmp_path) as member:
        good = location(member.endpoint)
        for store, cause in [
            (f"{good}2", "permission denied"),
            (good.replace("%40", ""), "authentication failed"),
            (member.cluster.url("shop"), "user name is empty"),
        ]:
            message = idmint("pool", "list", "--store", store, status=1).stderr
            assert "refused" in message and cause in message and "hunter2" not in message


@pytest.mark.parametrize("kind", ["simple", "jwt"])
def test_a_client_outlasts_changes_to_the_users(program, kind, tmp_path):
    with (
        guarded_member(program, tmp_path, kind) as member,
        Client(location(member.endpoint), 20_000) as client,
    ):
        assert client.ask("reserve 1") == 0
        as_root(member, "auth/role/add", name="other")
        assert client.ask("reserve 1") == 1
        as_root(member, "auth/user/changepw", name="app", password=PASSWORD)
        assert client.ask("reserve 1") == 2
        as_root(member, "auth/disable")
        assert client.ask("reserve 1") == 3
        member.request("auth/enable")
        assert client.ask("reserve 1") == 4
        member.restart()
        assert client.ask("reserve 1") == 5

        as_root(member, "auth/user/changepw", name="app", password="another")
        with pytest.raises(StoreError, match="refused: .*authentication failed"):
            client.ask("reserve 1")


def test_a_token_from_before_a_restore_is_replaced(program, tmp_path):
    with (
        guarded_member(program, tmp_path) as member,
        Client(location(member.endpoint), 20_000) as client,
    ):
        snapshot = member.cluster.back_up(f"--user=root:{PASSWORD}")
        member.cluster.restore(snapshot)
        assert client.ask("claim 1") == 1


def test_authentication_can_be_turned_on_under_a_running_client(program, tmp_path):
    with guarded_member(program, tmp_path) as member:
        as_root(member, "auth/disable")
        with Client(location(member.endpoint)) as client:
            assert client.ask("reserve 1") == 0
            member.request("auth/enable")
            assert client.ask("reserve 1") == 1


def test_an_expired_token_is_replaced(program, tmp_path):
    with (
        guarded_member(program, tmp_path, "jwt", "1s") as member,
        Relay(member) as relay,
        Client(location(relay.endpoint)) as client,
    ):
        logins = relay.logins
        time.sleep(2.1)
        assert client.ask("reserve 1") == 0 and relay.logins > logins


# The HTTP status, gRPC code and message of each, as in etcd's rpctypes/error.go and auth/store.go.
REQUESTS_TO_LOG_IN = [
    (401, 16, "etcdserver: invalid auth token"),
    (400, 3, "etcdserver: revision of auth store is old"),
    (500, 2, "auth: revision in header is old"),
    (400, 3, "etcdserver: user name is empty"),
]


def refusal(status, code, message):
    return lambda deliver: (status, json.dumps({"code": code, "message": message}).encode())


def test_a_write_that_meets_an_old_token_applies_once(program, tmp_path):
    with (
        guarded_member(program, tmp_path) as member,
        Relay(member) as relay,
        Client(location(relay.endpoint)) as client,
    ):
        for index, answer in enumerate(REQUESTS_TO_LOG_IN):
            relay.plans, relay.logins = [refusal(*answer)], 0
            assert (client.ask("reserve 1"), relay.logins) == (index, 1), answer


def test_a_member_that_takes_no_token_costs_the_time_limit(program, tmp_path):
    with guarded_member(program, tmp_path) as member, Relay(member) as relay:
        relay.plans = [refusal(*REQUESTS_TO_LOG_IN[0])] * 100
        with Client(location(relay.endpoint), 3000) as client, pytest.raises(StoreError) as failure:
            client.ask("reserve 1")
        assert failure.value.status == UNAVAILABLE
        assert relay.plans, "it did not pause between rounds"
