"""The Python package, installed from its wheel."""

import _sqlite3
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from behaviour_runs import check_package
from etcd_server import EtcdCluster, etcd_program
from manual import blocks
from mariadb_server import MariaDBServer
from postgres_server import PostgresServer, installation
from product import IDMINT, ROOT, lines, run

PROGRAMS = Path(__file__).with_name("python")
NAMES = ("lifetime", "ids", "public_ids", "pools", "codes", "scopes", "concurrency", "processes")
TOPICS = [PROGRAMS / f"{name}.py" for name in NAMES]
LINUX = "manylinux_2_28_x86_64"
EXAMPLE_OUTPUT = r"[0-9A-Z]{24} [1-9]\d{5}\nmade at 20\d\d-.*\n"


@pytest.fixture(scope="module")
def wheels(packages):
    return packages("python", "linux-x64")


def install(wheels, platform, folder):
    wanted = ["--platform", platform, "--only-binary=:all:", "--no-index", "--find-links", wheels]
    run("/usr/bin/python3", "-m", "pip", "install", *wanted, "--target", folder, "idmint")
    return folder


@pytest.fixture(scope="module")
def python(wheels, tmp_path_factory):
    """Debian's Python, in an environment that has the wheel and the system's pytest."""
    folder = tmp_path_factory.mktemp("python")
    run("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", folder)
    source = ["--no-index", "--find-links", wheels]
    run(folder / "bin/python", "-m", "pip", "install", *source, "idmint")
    return folder / "bin/python"


def test_the_example(python):
    assert re.fullmatch(EXAMPLE_OUTPUT, run(python, ROOT / "examples/keys.py"))


@pytest.mark.parametrize("topic", TOPICS, ids=lambda topic: topic.stem)
def test_the_interface(python, topic):
    run(python, "-m", "pytest", topic)


def test_the_behaviours_of_pools(python):
    check_package(python, PROGRAMS / "behaviours.py")


def test_the_pickles_of_release_0_2_0(python):
    program = """import pickle, sys
layout, generator, format, hider, order = pickle.loads(open(sys.argv[1], "rb").read())
id = generator.new()
print(len(id), id[11:15], layout.format(id, "") == id, format.write(7), hider.hide(7))
print(pickle.loads(pickle.dumps(order)).value(7))"""
    found = run(python, "-c", program, PROGRAMS.with_name("from_0.2.0") / "objects.pickle")
    assert found.split() == ["20", "ABCD", "True", "INV-007", "INV-207", "28"]


def test_the_interface_on_windows(packages, tmp_path):
    package = install(packages("python", "win-x64"), "win_amd64", tmp_path / "windows")
    python = Path(run(ROOT / "scripts/conda-tool", "python-windows").strip(), "python.exe")
    environment = os.environ | {
        "PYTHONPATH": f"Z:{package};Z:{Path(pytest.__file__).parents[1]}",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONPYCACHEPREFIX": f"Z:{tmp_path}/compiled",
    }
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    options = ["--assert=plain", f"--basetemp=Z:{tmp_path}/tests", "-W", "ignore"]
    # Python is slow to start under Wine, so one way of spawning children stands for the three.
    options += ["-k", "not spawn-in_processes and not spawn-in_executor"]
    topics = [f"Z:{topic}" for topic in TOPICS]
    run(ROOT / "scripts/wine", python, "-m", "pytest", *options, *topics, env=environment)


def test_only_short_ids_warn_where_no_directory_can_be_used(python, tmp_path):
    run("cc", "-shared", "-fPIC", PROGRAMS / "read_only.c", "-o", tmp_path / "read_only.so")

    def outcome(calls, **environment):
        program = f"import idmint; {calls}; print(idmint.Generator().state())"
        command = [python, "-W", "always", "-c", program]
        return subprocess.run(command, capture_output=True, text=True, env=environment, check=True)

    read_only = {"HOME": tmp_path, "LD_PRELOAD": tmp_path / "read_only.so"}
    default = outcome("idmint.new()", **read_only)
    assert "scope='process'" in default.stdout and default.stderr == ""
    short = "idmint.new(); idmint.new('16'); idmint.new('20')"
    alone = outcome(short, **read_only)
    assert alone.stderr.count("RuntimeWarning") == 1
    assert "Read-only file system" in alone.stderr and "IDMINT_STATE" in alone.stderr
    assert outcome(short, HOME=tmp_path).stderr == ""
    strict = """import warnings; warnings.simplefilter("error")
for _ in "12":
    try: idmint.new("16")
    except RuntimeWarning: print("refused")
pass"""
    assert outcome(strict, **read_only).stdout.count("refused") == 2


def test_parsing_needs_only_the_stable_abi(python):
    program = """import datetime
del datetime.datetime_CAPI
import idmint
print(idmint.parse("D657BHF6ZI6EZ3A2").time)"""
    assert run(python, "-c", program) == "2012-05-21 15:24:08.821278+00:00\n"


def test_a_time_with_no_zone_gives_the_commands_id(python, monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    program = """import datetime, idmint
for time in ("2024-02-29 00:00", datetime.date(2024, 2, 29)):
    print(f"7,{idmint.backfill(time, 7)}")"""
    columns = ["--time-column", "time", "--key-column", "key"]
    _, row = lines("backfill", *columns, input="time,key\n2024-02-29 00:00,7\n")
    assert run(python, "-c", program).split() == [row, row]


def test_it_draws_beside_the_command_and_itself(python, monkeypatch):
    monkeypatch.setenv("IDMINT_STORE", "pools.db")
    lines("pool", "create", "shared", "--min", 1, "--max", 93000)
    in_python = """import idmint
with idmint.Pool(idmint.Store(), "shared", largest_block=1000) as pool:
    for _ in range(30000):
        print(idmint.new(), pool.draw())"""
    in_shell = 'for i in $(seq 30); do "$0" new -n 1000; "$0" pool draw shared -n 1000; done'
    commands = [[python, "-c", in_python]] * 2 + [["sh", "-ec", in_shell, IDMINT]]
    with ThreadPoolExecutor() as threads:
        words = " ".join(threads.map(lambda command: run(*command), commands)).split()
    assert len({word for word in words if len(word) == 24}) == 90000
    words += lines("pool", "draw", "shared", "-n", 3000)
    assert sorted(int(word) for word in words if len(word) < 24) == list(range(1, 93001))


def test_two_copies_in_one_process(python, wheels, tmp_path):
    twin = install(wheels, LINUX, tmp_path / "twin")
    assert run(python, PROGRAMS / "two_copies.py", twin) == "60600\n"


def test_the_wheel_needs_only_glibc_2_28_and_holds_its_licences(wheels, tmp_path):
    folder = install(wheels, LINUX, tmp_path / "wheel")
    module = folder / "idmint/_native.abi3.so"
    exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", module)
    assert exported.split() == ["PyInit__native"]
    needs = run("readelf", "--dynamic", "--version-info", module)
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", needs)) <= 28
    for library in re.findall(r"Shared library: \[(.*)\]", needs):
        assert re.match(r"(libc|libm|libdl|libpthread|ld-linux-x86-64)\.so", library)
    licences = {file.stem for file in folder.glob("*.dist-info/licenses/*")}
    assert licences >= {"idmint", "jansson", "mbedtls", "sqlite"}


def test_users_get_the_types(python):
    Path("program.py").write_text(
        "import idmint\nnumber: int = idmint.new()\n"
        "idmint.Pool(idmint.Store(), 'p').exclude([1], dry_run=True).issued + idmint.parse('').host"
    )
    command = ["/usr/bin/mypy", "--strict", "--python-executable", python, "program.py"]
    found = subprocess.run(command, capture_output=True, text=True).stdout
    assert re.findall(r"program.py:(\d): error", found) == ["2"], found


def python_with_its_own_sqlite(folder):
    """The environment for an sqlite3 that brings a renamed copy of SQLite, as wheels do."""
    system, own = b"libsqlite3.so.0", b"libownsql3.so.0"
    module = Path(_sqlite3.__file__)
    library = Path(run("cc", f"-print-file-name={system.decode()}").strip())
    folder.mkdir()
    for source, name in ((module, module.name), (library, own.decode())):
        (folder / name).write_bytes(source.read_bytes().replace(system, own))
    return os.environ | {"PYTHONPATH": str(folder), "LD_LIBRARY_PATH": str(folder)}


@pytest.mark.parametrize("file", ["pools.db", "app.db"])
@pytest.mark.parametrize("mode", ["wal", "delete"])
@pytest.mark.parametrize("sqlite", ["system", "own"])
def test_the_programs_sqlite_loses_nothing(python, sqlite, mode, file, tmp_path):
    environment = python_with_its_own_sqlite(tmp_path / "own") if sqlite == "own" else None
    refused = 20 if (sqlite, file) == ("own", "pools.db") else 0
    found = run(python, PROGRAMS / "own_sqlite.py", mode, file, env=environment)
    assert found == f"20 1000 1000 {refused}\n"


@pytest.mark.parametrize(
    ("start", "location", "client"),
    [
        (lambda: PostgresServer(installation("15")), PostgresServer.uri, "libpq.so.5"),
        (lambda: EtcdCluster(etcd_program("debian")), EtcdCluster.url, "libcurl.so.4"),
        (MariaDBServer, MariaDBServer.url, "libodbc.so.2"),
    ],
    ids=["postgres", "etcd", "odbc"],
)
def test_a_server_as_the_store(python, start, location, client, tmp_path, monkeypatch):
    program = """import idmint
store = idmint.Store()
store.create_pool("p", 1, 100)
pool = idmint.Pool(store, "p")
print(*(pool.draw() for _ in range(40)))"""
    with start() as server:
        monkeypatch.setenv("IDMINT_STORE", location(server))
        values = run(python, "-c", program).split() + lines("pool", "draw", "p", "-n", 60)
        assert sorted(map(int, values)) == list(range(1, 101))

        (tmp_path / client).touch()
        monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
        failure = subprocess.run([python, "-c", program], capture_output=True, text=True).stderr
        assert re.search(rf"idmint.errors.\w*Error: .*{client.split('.')[0]}", failure), failure


def test_the_benchmark(wheels):
    environment = os.environ | {"IDMINT_DIST": str(wheels)}
    found = run(ROOT / "bench/python", ROOT / "bench/python.py", "--size", 0.001, env=environment)
    assert found.count("; target") == 6


def test_the_manual(python):
    page = (ROOT / "docs/reference/python.md").read_text()
    program = "".join(text for _, text in blocks(page)) + "print(code)"
    assert re.fullmatch(r"ORD-2026-\d{5}\n", run(python, "-c", program))
