"""hosts claim, release and list, on $IDMINT_TEST_STORE or else on an SQLite file."""

import json
import os
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from product import IDMINT, idmint, lines


@pytest.fixture
def store(tmp_path):
    return os.environ.get("IDMINT_TEST_STORE") or tmp_path / "claims.db"


def on(directory):
    return {"env": {**os.environ, "IDMINT_STATE": str(directory)}}


# Each test has a host width, and so a code space, of its own.
def hosts(action, store, width, *more, **options):
    return idmint("hosts", action, "--store", store, "--layout", layout(width), *more, **options)


def layout(width):
    return f"time=11,host={width},random=3,alphabet=crockford"


def code_in_use(width, **options):
    return lines("new", "--layout", layout(width), **options)[0][11:-3]


def test_hosts_that_claim_at_once_get_different_codes(store, tmp_path):
    def claim(number):
        return hosts("claim", store, 2, **on(tmp_path / str(number))).stdout.strip()

    with ThreadPoolExecutor(8) as pool:
        codes = list(pool.map(claim, [*range(8), *range(8)]))
    assert codes[:8] == codes[8:] and len(set(codes)) == 8
    listed = hosts("list", store, 2, "--json", **on(tmp_path / "3")).stdout.splitlines()
    entries = [json.loads(line) for line in listed]
    assert [entry["host"] for entry in entries] == sorted(set(codes))
    assert [entry["host"] for entry in entries if entry["own"]] == [codes[3]]

    (tmp_path / "claims.db").unlink(missing_ok=True)
    assert [code_in_use(2, **on(tmp_path / str(number))) for number in range(8)] == codes[:8]


def test_a_claim_from_start_to_release(store, tmp_path):
    hashed = code_in_use(3)
    hosts("claim", store, 3, **on(tmp_path / "first"))
    claimed = hosts("claim", store, 3, "--for", "1h30m")
    code = claimed.stdout.strip()
    assert code_in_use(3) == code != hashed
    state = json.loads(idmint("state", "--layout", layout(3), "--json").stdout)
    assert state["claimed"] and state["claimed_until"] in claimed.stderr
    assert f"until {state['claimed_until']}  (own)" in hosts("list", store, 3).stdout
    assert lines("new", "--layout", layout(3), "--host", "abc")[0][11:14] == "ABC"

    hosts("claim", store, 3)
    assert "stays so" in hosts("claim", store, 3, "--for", "1d").stderr
    hosts("release", store, 3)
    assert "free since" in hosts("list", store, 3).stdout
    assert code_in_use(3) == hashed
    assert "holds no claim" in hosts("release", store, 3, status=1).stderr


def test_a_holders_name_stays_printable_text(tmp_path):
    store = tmp_path / "claims.db"
    code = hosts("claim", store, 2).stdout.strip()
    database = sqlite3.connect(store, isolation_level=None)
    database.execute("UPDATE idmint_claims SET hostname = ?", [b'\x1b\xff"own":0},{\\u0001'])
    database.close()
    shown = '??"own":0},{\\u0001'
    assert hosts("list", store, 2).stdout == f"{code}  {shown}  for good  (own)\n"
    assert json.loads(hosts("list", store, 2, "--json").stdout)["hostname"] == shown


def test_revoking_needs_the_operators_word(store, tmp_path):
    code = hosts("claim", store, 7, **on(tmp_path / "gone")).stdout.strip()
    assert "add --yes" in hosts("revoke", store, 7, code, status=2).stderr
    assert "for good" in hosts("list", store, 7).stdout
    end = hosts("revoke", store, 7, code.lower(), "--yes").stderr.split()[-1]
    assert f"until {end}" in hosts("list", store, 7).stdout


def test_a_copied_or_damaged_claim_stops_new_ids(store, state_directory, tmp_path):
    hosts("claim", store, 4)
    shutil.copytree(state_directory, tmp_path / "clone")
    refused = idmint("new", "--layout", layout(4), status=1, **on(tmp_path / "clone"))
    assert "copied from another host" in refused.stderr

    claim_file = state_directory / "hosts-32-4"
    contents = bytearray(claim_file.read_bytes())
    contents[32] ^= 1
    claim_file.write_bytes(contents)
    assert "is damaged" in idmint("new", "--layout", layout(4), status=1).stderr


def test_the_same_disk_under_another_host_name_is_refused(store):
    renamed = ["unshare", "-ru", "sh", "-c", 'hostname idmint-clone && exec "$@"', "-"]
    if subprocess.run([*renamed, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user cannot make a namespace with another host name")
    hosts("claim", store, 5)
    result = subprocess.run(
        [*renamed, IDMINT, "new", "--layout", layout(5)], capture_output=True, text=True
    )
    assert result.returncode == 1 and "copied from another host" in result.stderr


@pytest.mark.parametrize("duration", ["", "24", "0s", "-1h", "1.5h", "1w", "h", "40000d"])
def test_a_bad_duration_claims_nothing(store, duration):
    assert "--for" in hosts("claim", store, 6, f"--for={duration}", status=2).stderr
    assert hosts("list", store, 6).stdout == ""


def test_a_layout_needs_a_host_field(store):
    assert "no host field" in hosts("claim", store, 0, status=2).stderr
