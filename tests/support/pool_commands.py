"""Short forms of the pool commands that these tests use around the one under test."""

import json
import os
import uuid

import pytest
from product import idmint, lines


@pytest.fixture
def name(tmp_path, monkeypatch):
    """An unused pool name, in the store $IDMINT_TEST_STORE or else in a scratch SQLite file."""
    store = os.environ.get("IDMINT_TEST_STORE") or str(tmp_path / "pools.db")
    monkeypatch.setenv("IDMINT_STORE", store)
    return f"files_{uuid.uuid4().hex}"


def as_lines(values):
    return "".join(f"{value}\n" for value in values)


def status(name, *options):
    return json.loads(idmint("pool", "status", name, "--json", *options).stdout)


def figures(name, *options):
    """The status, without what tells of setbacks."""
    return {key: value for key, value in status(name, *options).items() if "setback" not in key}


def remaining(name, *options):
    return int(status(name, *options)["remaining"])


def draw(name, count, *options):
    return [int(line) for line in lines("pool", "draw", name, "-n", count, *options)]


def draw_rest(name, *options):
    return draw(name, remaining(name, *options), *options)


def exclude(name, values, *options):
    """The counts that are not zero."""
    result = idmint("pool", "exclude", name, "--json", *options, input=as_lines(values))
    return {key: int(count) for key, count in json.loads(result.stdout).items() if count != "0"}
