"""Power cuts on a simulated disk break no promise, and each sync is needed for that."""

import functools
import os
import re
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "src"
PROGRAM = Path(os.environ.get("IDMINT_BUILD", SOURCE.parent / "build")) / "tests" / "power_cuts"
SCENARIOS = ["mark", "reset", "claim", "claim-wal", "pool", "pool-wal", "pool-wal-kept-open"]
SCENARIOS += ["sql", "sql-wal", "sql-scopes", "sql-released"]
BREACH = 1

# An indented call of the system's syncs, or of a function of ours that is named for one.
SYNC_CALL = re.compile(
    r"^\s.*\b(f?sync|fdatasync|msync|syncfs|os_flush\w*|(\w+_)?sync_\w+|\w+_and_sync|os_sync\w*)\("
)


def sync_sites():
    """Each line of the library that syncs, as FILE:LINE. The program is built for Linux."""
    return [
        f"{path.relative_to(SOURCE)}:{number}"
        for path in sorted(SOURCE.rglob("*.c"))
        if path.parent.name != "os" or path.name.startswith(("posix", "linux"))
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if SYNC_CALL.match(line)
    ]


@functools.cache
def run(scenario, *faults):
    return subprocess.run([PROGRAM, scenario, *faults], capture_output=True, text=True, check=False)


@functools.cache
def callers(scenario):
    """The places in the program from which the scenario synced, each with its lines."""
    assert run(scenario).returncode == 0, "the scenario fails even with every sync"
    places = re.findall(r"^caller (\S+)$", run(scenario).stdout, re.MULTILINE)
    command = ["addr2line", "--addresses", "--inlines", "--exe", PROGRAM, *places]
    blocks = re.split(r"^0x\w+$", subprocess.check_output(command, text=True), flags=re.MULTILINE)
    return dict(zip(places, blocks[1:], strict=True))


def is_breach(result):
    assert result.returncode in (0, BREACH), result.stderr
    if result.returncode == BREACH:
        print(result.stdout)
    return result.returncode == BREACH


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_no_cut_breaks_a_promise(scenario):
    result = run(scenario)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("site", sync_sites())
def test_a_cut_does_harm_without_this_sync(site):
    reached = False
    for scenario in SCENARIOS:
        places = [
            place
            for place, lines in callers(scenario).items()
            if re.search(rf"/src/{re.escape(site)}\b", lines)
        ]
        reached = reached or bool(places)
        if places and is_breach(run(scenario, *places)):
            return
    pytest.fail(
        f"no scenario {'needs' if reached else 'reaches'} the sync at src/{site}; "
        "add one to scenarios.c, or remove the sync"
    )


def test_the_search_for_syncs_finds_the_system_calls():
    """Otherwise a renaming could leave the test above with nothing to take out."""
    lines = "".join(lines for scenario in SCENARIOS for lines in callers(scenario).values())
    syncing = set(re.findall(r"/src/(os/\w+\.c):", lines))
    assert syncing
    assert syncing <= {site.split(":")[0] for site in sync_sites()}


# With a write-ahead log, FULL and EXTRA are the same.
@pytest.mark.parametrize(
    ("scenario", "level"),
    [("pool", "FULL"), ("pool", "NORMAL"), ("pool", "OFF"), ("claim", "OFF")]
    + [("pool-wal-kept-open", "NORMAL"), ("pool-wal-kept-open", "OFF"), ("pool-wal", "OFF")],
)
def test_a_cut_does_harm_with_a_weaker_sqlite(scenario, level):
    assert run(scenario).returncode == 0
    assert is_breach(run(scenario, f"sqlite={level}"))
