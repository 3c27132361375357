"""Naming a store, the default one, and finding the modules."""

import os
import shutil
import subprocess

import pytest
from product import BUILD, IDMINT, idmint, lines
from store_client import create_pool

CREATE = ("pool", "create", "p", "--min", 1, "--max", 9)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.chdir(tmp_path)


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "variables, expected",
    [
        ({}, "home/.local/share/idmint/pools.db"),
        ({"IDMINT_STORE": "", "XDG_DATA_HOME": "relative"}, "home/.local/share/idmint/pools.db"),
        ({"XDG_DATA_HOME": "{}/data"}, "data/idmint/pools.db"),
        ({"XDG_DATA_HOME": "{}/data", "IDMINT_STATE": "{}/a/b"}, "a/b/pools.db"),
        ({"IDMINT_STATE": "{}/a", "IDMINT_STORE": "named.db"}, "named.db"),
    ],
)
def test_the_default_store(tmp_path, monkeypatch, variables, expected):
    monkeypatch.delenv("IDMINT_STATE")
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(tmp_path))
    idmint(*CREATE, umask=0)
    assert files_under(tmp_path) == [expected]
    assert (tmp_path / expected).stat().st_mode & 0o777 == 0o600


def test_a_default_that_cannot_be_used_never_falls_back(tmp_path, state_directory):
    state_directory.write_text("")
    assert "is not a directory; name a store" in idmint(*CREATE, status=1).stderr
    assert files_under(tmp_path) == ["state"]


@pytest.mark.parametrize("dropped", [False, True])
def test_a_pool_is_not_made_again_in_the_other_default_store(tmp_path, state_directory, dropped):
    first, second = tmp_path / "home/.local/share/idmint/pools.db", state_directory / "pools.db"
    first.parent.mkdir(parents=True)
    create_pool(first)
    dump = idmint("pool", "dump", "p", "--retire", "--store", first).stdout
    if dropped:
        idmint("pool", "drop", "p", "--yes", "--store", first)
    message = idmint(*CREATE, "--if-not-exists", status=1).stderr
    assert f"'{first}'" in message and f"'{second}'" in message
    assert not second.exists()

    idmint("pool", "create", "other", "--min=1", "--max=9")
    idmint("pool", "restore", input=dump)
    assert "already exists" in idmint(*CREATE, status=1).stderr


def test_reading_creates_no_file(tmp_path):
    assert lines("pool", "list", "--store", "typo.db") == []
    failed = idmint("pool", "draw", "p", "--store", "typo.db", status=1)
    assert f"no pool 'p' in the store '{tmp_path}/typo.db'" in failed.stderr
    assert files_under(tmp_path) == []


@pytest.mark.parametrize("name", ["./:memory:", "./file:x?mode=memory", "it's a café.db"])
def test_a_path_is_only_a_path(tmp_path, name):
    create_pool(name)
    assert (tmp_path / name).stat().st_size > 0


@pytest.mark.parametrize(
    "location, cause",
    [
        ("oracle://me:hunter2@127.0.0.1/db", "'oracle://' is no known kind of store"),
        ("sqlite:///pools.db", "'sqlite://' is no known kind of store"),
        ("postgresql:/me:hunter2@127.0.0.1", "not understood"),
        ("me:hunter2@127.0.0.1/db", "not understood"),
        ("host=127.0.0.1 password=hunter2", "not understood"),
        (":memory:", "not understood"),
        ("", "empty"),
        (".", "is a directory"),
        ("/dev/null", "not a regular file"),
        ("absent/pools.db", "No such file or directory"),
        ("x/" * 252, "the limit is 504"),
    ],
    ids=range(11),
)
def test_a_bad_location_is_refused(tmp_path, location, cause):
    failed = create_pool(location, status=None)
    assert failed.returncode in (1, 2)
    assert cause in failed.stderr and "hunter2" not in failed.stderr
    assert files_under(tmp_path) == []


@pytest.mark.parametrize(
    "scheme, module", [("etcds", "etcd"), ("postgresql", "postgres"), ("mysql", "odbc")]
)
def test_a_module_that_is_missing_or_broken_is_named(tmp_path, scheme, module):
    (tmp_path / "lib/idmint").mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    shutil.copy(IDMINT, tmp_path / "bin")
    shutil.copy(BUILD / "lib/libidmint.so.2", tmp_path / "lib")

    def complaint():
        command = ["bin/idmint", "pool", "list", "--store", f"{scheme}://me:hunter2@127.0.0.1"]
        variables = {**os.environ, "LD_LIBRARY_PATH": "lib"}
        failed = subprocess.run(command, capture_output=True, text=True, env=variables)
        assert failed.returncode == 1 and "hunter2" not in failed.stderr
        return failed.stderr

    path = tmp_path / f"lib/idmint/{module}.so"
    assert f"the {module} store is not installed: there is no '{path}'" in complaint()
    path.write_text("")
    assert f"cannot load the {module} store, which needs lib" in complaint()
    assert f": {path}" in complaint()
