import os
import pty
import random
import subprocess
import time

import pytest
from pool_commands import as_lines, draw, draw_rest, exclude, remaining
from product import IDMINT, SANITIZED, idmint


def test_a_shop_moves_to_a_pool(name):
    highest, count = (109_999, 3000) if SANITIZED else (999_999, 300_000)
    numbers = range(100_000, highest + 1)
    in_use = random.Random(1).sample(numbers, count)
    idmint("pool", "create", name, "--min", numbers[0], "--max", highest)
    listing = f" customer_no \n-------------\n{as_lines(in_use)}({count} rows)\n\n"
    result = idmint("pool", "exclude", name, input=listing)
    assert result.stdout.split()[:2] == ["read", str(count)]
    assert "warning" not in result.stderr
    assert remaining(name) == len(numbers) - count
    assert sorted(draw_rest(name) + in_use) == list(numbers)
    idmint("pool", "draw", name, status=3)


def test_the_report_and_doing_it_again(pool):
    drawn = draw(pool, 2)
    fresh = [value for value in range(1, 7) if value not in drawn][:3]
    values = [*drawn, *fresh, fresh[0], 1001]
    same = {"read": 7, "issued": 2, "repeated": 1}
    assert exclude(pool, values) == {**same, "added": 3, "outside": 1}
    assert exclude(pool, values) == {**same, "known": 4}
    assert remaining(pool) == 995


def test_a_value_outside_is_kept_from_a_later_range(pool):
    exclude(pool, [1002])
    idmint("pool", "extend", pool, "--max", 1003)
    assert sorted(draw_rest(pool)) == [*range(1, 1002), 1003]


def test_one_bad_line_changes_nothing(pool):
    result = idmint("pool", "exclude", pool, input=as_lines([*range(1, 500), "5oo"]), status=1)
    assert "line 500" in result.stderr
    assert result.stdout == ""
    assert remaining(pool) == 1000


def test_an_empty_input_is_pointed_out(pool):
    assert "no values" in idmint("pool", "exclude", pool).stderr


def test_progress_shows_on_a_terminal_and_is_wiped(pool):
    screen, terminal = pty.openpty()
    command = [IDMINT, "pool", "exclude", pool]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": terminal}
    with subprocess.Popen(command, **pipes) as process:
        # More than a pipe holds, so the command is reading before the pause begins.
        for pause in (0.6, 0):
            process.stdin.write(b"1\n" * 200_000)
            process.stdin.flush()
            time.sleep(pause)
    assert process.returncode == 0
    os.write(terminal, b".")
    shown = b""
    while not shown.endswith(b"."):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"\ridmint: reading values: " in shown
    assert shown.endswith(b" \r.")


def test_a_dry_run_reports_and_excludes_nothing(pool):
    result = idmint("pool", "exclude", pool, "--dry-run", input=as_lines([1, 2]))
    assert "nothing was excluded" in result.stderr
    assert exclude(pool, [1, 2], "--dry-run") == {"read": 2, "added": 2}
    assert remaining(pool) == 1000


@pytest.mark.parametrize("verb", ["exclude", "release"])
@pytest.mark.parametrize(
    "kind",
    [["--min", 10**15, "--max", 10**15 + 99], ["--code", "10000000000000##"]],
    ids=["numbers", "codes"],
)
def test_long_numbers_that_a_spreadsheet_has_rounded_are_refused(name, kind, verb):
    idmint("pool", "create", name, *kind)
    whole = draw_rest(name)
    rounded = as_lines([value for value in whole if value % 10 == 0])
    assert "keeps only 15 digits" in idmint("pool", verb, name, input=rounded, status=1).stderr
    idmint("pool", verb, name, "--force", input=rounded)
    idmint("pool", verb, name, input=as_lines([value for value in whole if value % 10]))
