"""new, state, state reset and speed."""

import json
import os
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from clocks import false_clock
from product import BUILD, SANITIZED, idmint, lines


def time_of(id):
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=int(id[:10], 36))


on_a_false_clock = pytest.mark.left_out(SANITIZED, reason="libfaketime must be loaded first")


def clock(setting):
    """Options that run a command under libfaketime."""
    return {"env": os.environ | false_clock(FAKETIME=setting, TZ="UTC")}


def state(**options):
    return json.loads(idmint("state", "--json", **options).stdout)


def test_ids_ascend_within_and_between_runs():
    before = datetime.now(UTC)
    ids = lines("new") + lines("new", "-n", 10000) + lines("new", "-n", 0) + lines("new")
    assert len(ids) == 10002 and ids == sorted(set(ids))
    pattern = re.compile(r"[0-9A-Z]{10}" + state()["host"] + r"Z[0-9A-Z]{11}")
    assert all(map(pattern.fullmatch, ids))
    assert before <= time_of(ids[0]) <= datetime.now(UTC)


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        (["--layout", "25", "--delimiter", "-"], r"(\w{5}-){4}\w{5}"),
        (["--layout", "spoken", "--delimiter", " "], r"([^ILOU]{5} ){3}[^ILOU]{5}"),
        (["--layout", "16,hash=funcular", "--hostname", "localhost"], r"\w{10}2TZ\w{3}"),
        (["--at", "2012-05-21 17:24:08.821278+02", "--host", "6e"], r"D657BHF6ZI6EZ\w{11}"),
        (["--delimiter", "-"], r"(\w{4}-){5}\w{4}"),
        (["--layout", "16"], r"\w{12}Z\w{3}"),
    ],
)
def test_options_shape_the_ids(arguments, pattern):
    ids = lines("new", "-n", 20, *arguments)
    assert len(set(ids)) == 20 and all(re.fullmatch(pattern, id) for id in ids)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-n", "-1"], 2, "-n must be"),
        (["--layout", "17"], 2, "bad layout"),
        (["--host", "ABC"], 2, "has 3 characters"),
        (["--host", "A!"], 2, "'!'"),
        (["--host", "AB", "--hostname", "web"], 2, "not both"),
        (["--delimiter", "X"], 2, "delimiter"),
        (["--max-lead", "soon"], 2, "--max-lead"),
        (["--at", "yesterday"], 2, "--at"),
        (["--at", "1969-12-31"], 1, "before the layout's epoch"),
        (["--layout=16", "--at", "2020-01-01", "-n", "46657"], 1, "room for 46656"),
        (["--layout", "time=8,host=2,random=3"], 1, "time field is full"),
    ],
)
def test_bad_requests_print_no_id(arguments, status, message):
    result = idmint("new", *arguments, status=status)
    assert message in result.stderr and result.stdout == ""


@pytest.mark.parametrize(("layout", "count"), [(16, 30000), (16, 46656), (24, 100000)])
def test_a_long_series_for_one_time_ascends_and_leaves_the_mark(layout, count):
    ids = lines("new", "--layout", layout, "--at", "2080-01-01", "-n", count)
    assert len(ids) == count and ids == sorted(set(ids))
    assert state()["lead_microseconds"] == "0"


def test_a_failed_write_ends_the_run():
    with open("/dev/full", "w") as full:
        assert "cannot write" in idmint("new", "-n", 10**15, stdout=full, status=1).stderr


@on_a_false_clock
def test_the_clock_is_set_back():
    first = lines("new")
    result = idmint("new", "-n", 100000, **clock("-8h"))
    ids = first + result.stdout.splitlines()
    assert ids == sorted(set(ids))
    assert "8.0 hours ahead" in result.stderr


@on_a_false_clock
def test_the_clock_is_frozen():
    frozen = clock("2030-01-01 00:00:00")
    ids = lines("new", "-n", 25000, **frozen) + lines("new", "-n", 25000, **frozen)
    assert ids == sorted(set(ids))
    assert time_of(ids[-1]) - datetime(2030, 1, 1, tzinfo=UTC) < timedelta(microseconds=100)


@on_a_false_clock
def test_the_way_back_from_a_clock_that_was_ahead():
    ahead = lines("new", **clock("+50d"))[0]
    result = idmint("new")
    assert result.stdout > ahead and "50.0 days ahead" in result.stderr
    assert "lead       50.0 days" in idmint("state").stdout
    assert "more than was allowed" in idmint("new", "--max-lead", "1m", status=1).stderr

    idmint("state", "reset", status=2)
    assert int(state()["lead_microseconds"]) > 49 * 86400e6
    assert "1 mark was reset" in idmint("state", "reset", "--yes").stderr
    result = idmint("new", "--max-lead", "1m")
    assert time_of(result.stdout) <= datetime.now(UTC) and result.stderr == ""
    assert "nothing to reset" in idmint("state", "reset", "--yes").stderr


def test_a_damaged_mark_is_kept_until_a_reset(state_directory):
    mark = state_directory / state()["mark"]
    mark.write_text("junk")
    assert "is damaged" in idmint("new", status=1).stderr
    assert mark.read_text() == "junk"
    idmint("state", "reset", "--yes")
    assert len(lines("new")) == 1


@pytest.mark.left_out(os.access("/var/lib/idmint", os.W_OK), reason="that one would be used")
def test_the_default_directory_and_its_fallback(tmp_path, monkeypatch):
    monkeypatch.delenv("IDMINT_STATE")
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert state()["directory"] == f"{tmp_path}/.local/state/idmint"
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    assert state()["directory"] == f"{tmp_path}/idmint"

    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    assert state()["directory"] == f"{tmp_path}/.local/state/idmint"
    monkeypatch.setenv("IDMINT_STATE", str(tmp_path / "file"))
    assert "not a directory" in idmint("new", status=1).stderr


LOAD_AND_UNLOAD = """
import _ctypes, ctypes, os, sys
for _ in range(3):
    library = ctypes.CDLL(sys.argv[1])
    generator, id = ctypes.c_void_p(), ctypes.create_string_buffer(65)
    assert library.idmint_generator_open(ctypes.byref(generator), None, None) == 0
    assert library.idmint_new(generator, id, ctypes.c_size_t(65), None) == 0
    print(id.value.decode(), flush=True)
    library.idmint_generator_close(generator)
    _ctypes.dlclose(library._handle)
    if os.fork() == 0:
        os._exit(0)
    assert os.wait()[1] == 0
"""


@pytest.mark.left_out(SANITIZED, reason="Python cannot load a sanitized library")
def test_a_program_may_unload_the_library_and_fork():
    command = [sys.executable, "-c", LOAD_AND_UNLOAD, BUILD / "lib" / "libidmint.so"]
    ids = subprocess.run(command, check=True, capture_output=True).stdout.split()
    assert len(ids) == 3 and ids == sorted(set(ids))


def test_speed_leaves_no_trace(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    report = idmint("speed").stdout
    assert len(re.findall(r" [1-9]\d* a second", report)) == 4
    first, last = re.findall(r"(?:first|last) +(\w{24})\n", report)
    assert first < last and "1970-01-01T00:00:00" in report
    assert list(tmp_path.iterdir()) == []
