"""Runs each behaviour of pools.txt through each way to reach a pool."""

import contextlib
import os
import random
import string
from pathlib import Path

import pytest
from behaviour_drivers import Library, Postgres, Refusal, Sqlite, pairs
from behaviour_table import parse_action, read_table, with_values
from etcd_server import EtcdCluster, etcd_program
from mariadb_server import MariaDBServer
from postgres_editions import Edition, new_server
from product import SANITIZED
from servers import memory_or_disk
from sqlite_extension import Database

LIBRARY = ["library-sqlite", "library-etcd", "library-postgres"]
LIBRARY += ["library-odbc"] if os.environ.get("IDMINT_LONG") else []
SQL = ["sqlite-extension", "postgres-extension", "postgres-plain"]
TABLE = read_table(Path(__file__).with_name("pools.txt"), LIBRARY + SQL)


@pytest.fixture(scope="module")
def server():
    with new_server("15") as running:
        yield running


# The extensions' own tests run under sanitizers.
@pytest.fixture(scope="module", params=LIBRARY if SANITIZED else LIBRARY + SQL)
def driver(request, tmp_path_factory):
    name, path = request.param, tmp_path_factory.mktemp("store") / "pools.db"
    with contextlib.ExitStack() as stack:
        if name == "library-sqlite":
            made = Library(path)
        elif name == "library-etcd":
            cluster = EtcdCluster(etcd_program("debian"), parent=memory_or_disk())
            made = Library(stack.enter_context(cluster).url())
        elif name == "library-postgres":
            server = request.getfixturevalue("server")
            made = Library(server.uri(server.new_database()))
        elif name == "library-odbc":
            made = Library(stack.enter_context(MariaDBServer()).url())
        elif name == "sqlite-extension":
            made = Sqlite(Database(path), path)
        else:
            edition = Edition(name.removeprefix("postgres-"), request.getfixturevalue("server"))
            session = edition.new_session()
            made = Postgres(session.connection, session.uri)
        made.name = name
        yield made
        made.close()


def churn(driver, name, times, *in_use):
    """How often the value that was just released is the next one drawn."""
    in_use, chance, count = list(in_use), random.Random(1), 0
    for _ in range(times):
        released = in_use.pop(chance.randrange(len(in_use)))
        driver.release(name, released)
        (drawn,) = driver.draw(name, 1)
        assert drawn not in in_use
        in_use.append(drawn)
        count += drawn == released
    return count


def extend_often(driver, name, times):
    for number in range(1, times + 1):
        driver.extend(name, -number, -number)


def perform(driver, name, action):
    verb, numbers, options = parse_action(action)
    compound = {"churn": churn, "extend_often": extend_often}
    if verb in compound:
        return compound[verb](driver, name, *numbers)
    result = getattr(driver, verb)(name, *numbers, **options)
    if verb.startswith("exclude"):
        return [f"{key}={count}" for key, count in result.items() if int(count)]
    return result


def is_as_expected(result, expected):
    if isinstance(result, Refusal):
        kind, _, cause = expected.removeprefix("error ").partition(": ")
        return (
            expected.startswith("error ") and result.kind in (kind, None) and cause in str(result)
        )
    if not expected or expected.startswith("error "):
        return not expected
    if isinstance(result, dict):
        return all(str(result[key]) == value for key, value in pairs(expected.split()).items())
    if expected.startswith("at most "):
        return result <= int(expected.removeprefix("at most "))
    words = [str(word) for word in result] or ["nothing"]
    if expected.startswith("in any order "):
        return sorted(words) == sorted(expected.removeprefix("in any order ").split())
    if expected.startswith("not "):
        return words != expected.removeprefix("not ").split()
    return words == expected.split()


@pytest.mark.parametrize("title", TABLE)
def test_behaviour(driver, title):
    # With no digit, which a message could be taken to name.
    name = "".join(random.Random(title).choices(string.ascii_lowercase, k=12))
    first_range, wrong = None, []
    for step in TABLE[title]:
        if step.action.startswith("name "):
            name = step.action.removeprefix("name ").strip('"')
            continue
        action = with_values(step.action, first_range)
        if action.startswith("create") and not step.result:
            first_range = parse_action(action)[1][-2:]
        actor = driver.library if action.startswith("library ") else driver
        try:
            result = perform(actor, name, action.removeprefix("library "))
        except Refusal as refusal:
            result = refusal
        expected = step.result_for(driver.name)
        if not is_as_expected(result, with_values(expected, first_range)):
            got = f"error {result.kind}: {result}" if isinstance(result, Refusal) else result
            wrong.append(f"pools.txt:{step.line}: {step.action} -> {expected}; got {got!s:.300}")
    if wrong:
        pytest.fail("\n".join(wrong), pytrace=False)
