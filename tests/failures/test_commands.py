"""Each command, with its allocations and file calls failing in turn; see inject.h."""

import json
import os
import random
import re
import shutil
from pathlib import Path

import pytest
from product import BUILD, SANITIZED, idmint, lines

KEY = "00112233445566778899aabbccddeeff"
ID = "D657-BHF6-ZI6E-Z3A2"
SQLITE_KINDS = (2, 3)
FILES = {
    "key": KEY,
    "ids.csv": f'id,note\n{ID},"a, b"\n',
    "rows.csv": 'id,at\n1,"2024-07-01 12:00"\n',
    "hosts": "web-1\nweb-2\n",
    "used.csv": 'no,name\n5,"x"\n6,y\n',
}

# What these print depends on their input alone.
PLAIN = [
    f"parse --json {ID}",
    "convert --to uuid --file ids.csv --column id --encoding ASCII",
    f"candidates -n 2 {ID}",
    "bounds 2024-01-01 2024-02-01",
    "backfill --time-column at --key-column id --zone Europe/Berlin rows.csv",
    "odds --hosts 4 --rate 10 --years 1 --json",
    "hosts check --json hosts",
    "shuffle --min 1 --max 9999999 --key-file key -n 3",
    "sql postgres",
    "pool status orders --json",
    "pool locate orders 7",
    "pool list",
    "store upgrade",
    "pool dump orders",
]
MAKING_IDS = [
    "new -n 3",
    "state",
    "state reset --yes",
    "hosts claim",
    "hosts release",
    "hosts list",
]
CHANGING_POOLS = [
    "pool create other --min 1 --max 9",
    "pool draw orders -n 3 --pad",
    "pool set orders --warn-below 5",
    "pool extend orders --max 2000000",
    "pool exclude orders --column no --json used.csv",
    "pool release orders {drawn}",
    "pool export orders -n 3 --format csv",
    "pool setback orders",
    "pool restore other.json",
    "pool drop spare --yes",
]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A folder with the input files and a store, and the values drawn so far."""
    folder = tmp_path_factory.mktemp("template")
    store = ("--store", folder / "pools.db")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    for name in ("orders", "spare"):
        idmint("pool", "create", name, "--min", 1, "--max", 1 << 20, *store)
    dump = json.loads(idmint("pool", "dump", "spare", *store).stdout)
    (folder / "other.json").write_text(
        json.dumps(dump | {"name": "a_pool_with_a_rather_long_name"})
    )
    drawn = lines("pool", "draw", "orders", "-n", 3, *store)
    shutil.copy(folder / "pools.db", folder / "saved.db")
    return folder, drawn


def remove_witnesses():
    for path in [*Path().glob("pools.db-idmint-*"), *Path("../state").glob("witness-*")]:
        path.unlink()


def rewind():
    shutil.copy("saved.db", "pools.db")
    remove_witnesses()


@pytest.fixture(autouse=True)
def workplace(template, tmp_path, monkeypatch):
    shutil.copytree(template[0], tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    # The very file, since a copy would be a setback.
    os.remove("pools.db")
    os.link(template[0] / "pools.db", "pools.db")
    rewind()
    monkeypatch.setenv("IDMINT_STORE", "pools.db")
    monkeypatch.setenv("IDMINT_FAIL_COUNTS", "counts")
    monkeypatch.setenv("ASAN_OPTIONS", "exitcode=99:verify_asan_link_order=0")


def run(command, plan="0 0 0", status=0, **options):
    injector = BUILD / "tests" / "libfailures_inject.so"
    environment = os.environ | {"LD_PRELOAD": str(injector), "IDMINT_FAIL": plan}
    return idmint(*command.split(), status=status, env=environment, **options)


def chosen_plans(command, counts):
    """SQLite's calls are only sampled here, since the library's tests can go through them all."""
    chooser = random.Random(command)
    for kind, count in enumerate(counts):
        for lasting in (0, 1):
            most = 1 if SANITIZED else 3 if lasting or kind in SQLITE_KINDS else count
            for number in chooser.sample(range(1, count + 1), min(most, count)):
                yield f"{kind} {number} {lasting}"


def failing_runs(command, prepare=lambda: None):
    """Each run's result, after one in which nothing fails."""
    prepare()
    yield run(command)
    counts = [int(count) for count in Path("counts").read_text().split()]
    assert counts[0] > 0
    for plan in chosen_plans(command, counts):
        prepare()
        result = run(command, plan, status=None)
        result.args = (command, plan)
        assert result.returncode in (0, 1), result
        if result.returncode:
            assert re.search(
                "(?i)memory|input/output|i/o error|unable to open|readonly", result.stderr
            ), result
        assert not re.search("is damaged:|not valid|copied", result.stderr), result
        yield result


@pytest.mark.parametrize("command", PLAIN)
def test_success_means_the_whole_result(command):
    def without_clock(text):
        return re.sub(r'(years_left":)[^,]*', r"\1", text)

    first, *others = failing_runs(command)
    for result in others:
        assert result.returncode or without_clock(result.stdout) == without_clock(first.stdout), (
            result
        )
    assert SANITIZED or any(result.returncode for result in others)


@pytest.mark.parametrize("command", MAKING_IDS)
def test_ids_go_on_ascending(command):
    is_claim = command.startswith("hosts")
    run("hosts claim")
    ids = []
    for result in failing_runs(command):
        ids += result.stdout.split() if command.startswith("new") else []
        if is_claim:
            run("hosts claim")
        ids += run("new").stdout.split()
    assert len(set(ids)) == len(ids)
    assert is_claim or ids == sorted(ids)
    assert command == "hosts release" or len({made[10:12] for made in ids}) == 1


@pytest.mark.parametrize("command", CHANGING_POOLS)
def test_values_never_repeat(command, template):
    _, before = template
    listed = None
    for result in failing_runs(command.format(drawn=before[0]), rewind):
        # They would cover for a store that has lost the command's change.
        remove_witnesses()
        prints_values = command.split()[1] in ("draw", "export")
        during = re.findall(r"(\d+)\r?$", result.stdout, re.MULTILINE) if prints_values else []
        values = [
            int(value) for value in before + during + run("pool draw orders -n 9").stdout.split()
        ]
        assert len(set(values)) == len(values), result
        assert result.returncode or not prints_values or len(during) == 3, result
        if "restore" in command and not result.returncode:
            listed = listed or run("pool list").stdout
            assert run("pool list").stdout == listed, result


@pytest.mark.parametrize("command", [*PLAIN, "new", "state", "pool draw orders"])
def test_a_full_disk_under_the_output_is_an_error(command):
    with open("/dev/full", "w") as full:
        assert "No space left" in run(command, status=1, stdout=full).stderr
