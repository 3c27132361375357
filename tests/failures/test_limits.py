"""Input past each limit of docs/reference/limits.md is refused, under a cap on memory."""

import contextlib
import os
import resource
import subprocess
import threading

import pytest
from product import IDMINT, SANITIZED, idmint, lines

pytestmark = pytest.mark.left_out(SANITIZED, reason="a sanitizer cannot start with memory capped")

MIB = 1 << 20
BASE_MEMORY = 96 * MIB
MOST_LISTED = 100_000_000
ID = "D657BHF6ZI6EZ3A2"


@pytest.fixture(autouse=True)
def pool(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    idmint("pool", "create", "p", "--min", 1, "--max", 10**12)


def cap(memory):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory))


def refusal(*arguments, status=1, **options):
    return idmint(*arguments, status=status, preexec_fn=cap(BASE_MEMORY), **options).stderr


def refuse_endless(command, start, repeated, most_read, memory=BASE_MEMORY):
    """The message. The command must give up within `most_read` bytes, and the pipe's slack."""
    process = subprocess.Popen(
        [IDMINT, *command.split()],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        preexec_fn=cap(memory),
    )
    block = repeated * (MIB // len(repeated))
    messages = []
    listener = threading.Thread(target=lambda: messages.append(process.stderr.readall()))
    listener.start()
    with pytest.raises(BrokenPipeError), contextlib.closing(process.stdin):
        process.stdin.write(start)
        for _ in range(most_read // len(block) + 4):
            process.stdin.write(block)
    listener.join()
    assert process.wait() == 1
    return messages[0].decode()


@pytest.mark.parametrize(
    "command",
    [
        "parse --file",
        "hosts check",
        "backfill --time-column 1 --key-column 2",
        "pool exclude p",
        "pool restore",
        "shuffle --min 1 --max 2 --key-file",
    ],
)
def test_endless_zeros(command):
    message = refusal(*command.split(), "/dev/zero")
    assert any(cause in message for cause in ("16 MiB", "not plain text", "over 4096 bytes"))


@pytest.mark.parametrize(
    "command, start, repeated, most_read, message",
    [
        ("pool exclude p", b"1\n", b"2", 16 * MIB, "at most 16 MiB"),
        ("pool exclude p --column a", b'a,b\n1,"', b"text\n", 16 * MIB, "quote"),
        ("pool exclude p --encoding CP1252", b"1\n", b"\x80", 16 * MIB, "at most 16 MiB"),
        ("pool exclude p", b"", b"\n", 16 * MIB, "at most 16 MiB"),
        ("pool exclude p", b"", b"y\n", 0, "'y' has come 100000 times"),
        ("pool exclude p --column a", b"", b"b,c\n", 0, "'a'"),
        ("pool restore", b"", b"y\n", 0, "not valid JSON"),
        ("pool restore", b"", b" \n", 0, "over 64 KiB"),
        ("pool restore", b'{"key": "', b"0", 0, "over 64 KiB"),
        ("pool restore", b"[", b"1", 0, "over 64 KiB"),
        ("pool restore", b"[", b'{"":{}},', 0, "too many items"),
        ("pool restore", b'{"excluded": [', b'"1",', 0, "too many items"),
        ("pool restore", b"", b"[", 0, "depth"),
        ("pool restore", b"[", b'"' + b"1 " * 400 + b'",', BASE_MEMORY, "out of memory"),
    ],
    ids=lambda value: value[:20] if isinstance(value, bytes) else None,
)
def test_endless_text(command, start, repeated, most_read, message):
    assert message in refuse_endless(command, start, repeated, most_read)


def test_endless_values():
    memory = BASE_MEMORY + 8 * (1 << MOST_LISTED.bit_length())
    message = refuse_endless("pool exclude p", b"", b"1\n", 2 * MOST_LISTED, memory)
    assert f"line {MOST_LISTED + 1}: '1' is past the 100,000,000 values" in message


def test_endless_hosts():
    message = refuse_endless("hosts check", b"", b"a\n", 2_000_000, 2 * BASE_MEMORY)
    assert "at most 1000000 hosts" in message


@pytest.mark.parametrize("lowest", [1, -1])
def test_an_exclusion_takes_24_bytes_a_value(lowest):
    """So many that one more copy of them would not fit. A value below the range sorts first."""
    count = 3_000_000
    with open("values", "w") as values:
        subprocess.run(["seq", str(count - 1), "-1", "1"], stdout=values, check=True)
        values.write(f"{lowest}\n")
    spare_room = 8 * ((1 << 22) - count)
    idmint("pool", "exclude", "p", "values", preexec_fn=cap(16 * MIB + spare_room + 24 * count))


def test_a_dump_file_that_is_too_large():
    with open("dump", "w") as dump:
        dump.truncate((4 << 30) + 1)
    assert "at most 4 GiB" in refusal("pool", "restore", "dump")
    os.remove("dump")


def test_columns():
    def row(width):
        return ",".join(["1"] * width) + "\n"

    idmint("pool", "exclude", "p", "--column", 16384, input=row(16384))
    assert "16384 columns" in refusal(
        "pool", "exclude", "p", "--column", 1, input=row(2) + row(16385)
    )


def test_ranges():
    for top in range(10**12 + 1, 10**12 + 256):
        idmint("pool", "extend", "p", "--max", top)
    assert "256 ranges" in refusal("pool", "extend", "p", "--max", 10**13)
    dump = idmint("pool", "dump", "p").stdout
    idmint("pool", "restore", "--store", "other.db", input=dump)


def test_host_names():
    assert lines("hosts", "check", input="a" * 255)
    assert "up to 255" in refusal("hosts", "check", input="a" * 256)


def test_keys_of_old_rows():
    backfill = ("backfill", "--time-column", 1, "--key-column", 2)
    assert lines(*backfill, input=f"2024-01-01,{1:064}")
    assert "64" in refusal(*backfill, input=f"2024-01-01,{1:065}")


@pytest.mark.parametrize(
    "command, largest, past, message",
    [
        (["pool", "create", "--min=1", "--max=2"], "n" * 63, "n" * 64, "1 to 63"),
        (["pool", "create", "q", f"--max={2**63 - 1}", "--min"], 1, 0, str(2**63 - 1)),
        (["new", "--layout"], "16".ljust(1024), "16".ljust(1025), "1024 bytes"),
        (["new", "--layout"], "16,reserved=" + "A" * 49, "16,reserved=" + "A" * 50, "limit is 64"),
        (["new", "--layout"], "time=12", "time=13", "1 to 12"),
        (["new", "--delimiter"], "_" * 4, "_" * 5, "up to 4"),
        (["candidates", ID, "-n"], 1000, 1001, "1 to 1000"),
        (["hosts", "claim", "--for"], "36525d", "36526d", "100 years"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_arguments(command, largest, past, message):
    assert message in refusal(*command, past, status=None)
    idmint(*command, largest)


def test_paths(tmp_path, monkeypatch):
    def path(length):
        folder = tmp_path.joinpath(*["d" * 99] * ((length - len(str(tmp_path)) - 2) // 100))
        folder.mkdir(parents=True, exist_ok=True)
        return f"{folder}/".ljust(length, "f")

    create = ("pool", "create", "q", "--min=1", "--max=2", "--store")
    idmint(*create, path(504))
    assert "limit is 504" in refusal(*create, path(505), status=2)
    monkeypatch.setenv("IDMINT_STATE", path(3983))
    idmint("new")
    monkeypatch.setenv("IDMINT_STATE", path(3984))
    assert "limit is 3983" in refusal("new", status=2)
