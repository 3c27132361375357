"""Draws that race, or are stopped part way, on any store."""

import os
import resource
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from pool_commands import draw, draw_rest, remaining
from product import IDMINT, SANITIZED, idmint, lines

SIZE = 100_000 if SANITIZED else 1_000_000
STOPPING_SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


@pytest.fixture
def pool(name):
    idmint("pool", "create", name, "--min", 1, "--max", SIZE, "--warn-below", 0)
    return name


def start_draw(pool, *options):
    """A draw of everything, which has begun to write and cannot end until its pipe is read."""
    process = subprocess.Popen(
        [IDMINT, "pool", "draw", pool, "-n", str(SIZE), *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell ignores some of these in its background jobs, and nohup does too.
        preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in STOPPING_SIGNALS],
    )
    return process, os.read(process.stdout.fileno(), 1000)


def numbers(output):
    return [int(line) for line in output.splitlines()]


def assert_all_once(values):
    assert len(values) == len(set(values)) == SIZE
    assert (min(values), max(values)) == (1, SIZE)


def test_processes_empty_a_pool_exactly_once(pool):
    def empty(_):
        drawn = []
        while (result := idmint("pool", "draw", pool, "-n", SIZE // 40, status=None)).stdout:
            drawn += numbers(result.stdout)
        assert result.returncode == 3, result.stderr
        return drawn

    with ThreadPoolExecutor(4) as workers:
        assert_all_once([value for drawn in workers.map(empty, range(4)) for value in drawn])


def test_what_a_reader_that_left_never_got_is_given_back(pool):
    process, seen = start_draw(pool)
    process.stdout.close()
    assert process.communicate()[1] == b""
    assert process.returncode == 1
    # Only what lay in the pipe is gone: at most 16 pages, and what was read.
    assert SIZE - remaining(pool) <= (16 * resource.getpagesize() + 4096) // 4
    assert not set(numbers(seen)[:-1]) & set(draw(pool, SIZE // 2))


@pytest.mark.parametrize("number", STOPPING_SIGNALS)
def test_a_signal_loses_nothing(pool, number):
    process, output = start_draw(pool)
    process.send_signal(number)
    assert process.wait(timeout=300) == -number
    rest, errors = process.communicate()
    output += rest
    assert errors == b"" and output.endswith(b"\n")
    printed = numbers(output)
    assert remaining(pool) == SIZE - len(printed) > 0
    assert not set(printed) & set(draw(pool, 20_000))


def test_kill_9_loses_at_most_a_block_and_repeats_nothing(pool):
    process, output = start_draw(pool, "--block", "5000")
    process.kill()
    values = numbers(output + process.communicate()[0]) + draw_rest(pool)
    assert SIZE - 5000 <= len(values) == len(set(values))


def test_an_output_that_takes_nothing_loses_nothing(pool):
    with open("/dev/full", "w") as full:
        result = idmint("pool", "draw", pool, "-n", SIZE, stdout=full, status=1)
    assert "No space left" in result.stderr
    assert remaining(pool) == SIZE


@pytest.mark.parametrize(("room", "begun"), [(0, 0), (8000, 1000), (8001, 1001), (8007, 1001)])
def test_a_value_of_which_a_byte_was_written_stays_drawn(name, tmp_path, room, begun):
    limit = 1 << 26
    idmint("pool", "create", name, "--min", 1_000_000, "--max", 9_999_999)
    with open(tmp_path / "output", "ab") as output:
        output.truncate(limit - room)
        result = idmint(
            *("pool", "draw", name, "-n", 50_000),
            stdout=output,
            status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
    assert ("cut short" in result.stderr) == (room % 8 != 0)
    assert remaining(name) == 9_000_000 - begun
    assert f"position  {begun}" in lines("pool", "locate", name, draw(name, 1)[0])
