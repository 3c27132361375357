"""The npm package, installed in an empty folder. The programs that use it are in node/."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from behaviour_runs import check_package
from etcd_server import EtcdCluster, etcd_program
from postgres_server import PostgresServer, installation
from product import ROOT, idmint, lines, run

TARGETS = ("linux-x64", "win-x64")


def tool(kind, name):
    return Path(run(ROOT / "scripts" / f"{kind}-tool", name).strip())


def node_of(kind):
    if kind == "windows":
        return [ROOT / "scripts/wine", tool("conda", "node-windows") / "node.exe"]
    return [tool("conda", "node") / "bin/node"] if kind == "newest" else ["node"]


@pytest.fixture(scope="session")
def installed(packages, tmp_path_factory):
    """A project with the package, a second copy of it named `twin`, and the programs."""
    (tarball,) = packages("node", *TARGETS).glob("idmint-*.tgz")
    folder = tmp_path_factory.mktemp("node-project")
    run("npm", "install", "--offline", "--no-audit", "--prefix", folder, tarball, cwd=folder)
    shutil.copytree(folder / "node_modules/idmint", folder / "node_modules/twin")
    shutil.copytree(Path(__file__).parent / "node", folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "tests/code/vectors.tsv", folder)
    return folder


def create_pool(store="pools.db"):
    idmint("pool", "create", "numbers", "--min", 1, "--max", 10**6, "--store", store)


def used():
    status = idmint("pool", "status", "numbers", "--json", "--store", "pools.db").stdout
    return int(json.loads(status)["used"])


def command_draws(store, times):
    return [lines("pool", "draw", "numbers", "--store", store)[0] for _ in range(times)]


def assert_distinct(values, count):
    assert len(values) == len(set(values)) == count


def output_of(*command):
    """Through a file, because Node cannot write to a pipe under Wine."""
    with tempfile.TemporaryFile("w+") as file:
        streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
        status = subprocess.run([str(word) for word in command], timeout=300, **streams).returncode
        file.seek(0)
        output = file.read()
    assert status == 0, output
    return output


def run_tests(*command):
    *node, program = command
    output = output_of(*node, "--expose-gc", "--test-reporter=tap", program)
    assert re.search(r"^# pass [1-9]", output, re.MULTILINE), output
    assert not re.search(r"# (SKIP|TODO)\b", output), output


def test_the_package_needs_nothing_and_has_its_licences(installed):
    package = installed / "node_modules/idmint"
    manifest = json.loads((package / "package.json").read_text())
    assert not [key for key in manifest if re.search("scripts|ependencies|gypfile", key)]
    targets = [path for path in (package / "bindings/node/native").iterdir() if path.is_dir()]
    assert len(targets) == (7 if os.environ.get("IDMINT_DIST") else len(TARGETS))
    for target in targets:
        assert (target / "idmint.node").exists()
        assert {"idmint", "jansson", "node-api-headers"} <= {
            path.stem for path in (target / "licenses").iterdir()
        }
    exported = run("nm", "-Dj", "--defined-only", targets[0].with_name("linux-x64") / "idmint.node")
    assert exported.split() == ["napi_register_module_v1", "node_api_module_get_api_version_v1"]


@pytest.mark.parametrize("topic", ["ids", "public_ids", "pools", "codes", "scopes", "lifetime"])
@pytest.mark.parametrize("node", ["system", "newest", "windows"])
def test_behaviour(installed, node, topic):
    run_tests(*node_of(node), installed / f"{topic}.test.mjs")


def test_the_event_loop_the_memory_and_a_sandbox(installed):
    run_tests("node", installed / "hosts.test.mjs")


def test_the_table_of_behaviours(installed):
    check_package("node", installed / "behaviours.mjs")


def test_pools_in_postgres(installed, monkeypatch):
    with PostgresServer(installation("15")) as server:
        monkeypatch.setenv("TEST_STORE", server.uri(server.new_database()))
        run_tests("node", installed / "pools.test.mjs")
        run_tests("node", installed / "codes.test.mjs")


def test_pools_in_etcd(installed, monkeypatch):
    with EtcdCluster(etcd_program("debian")) as cluster:
        monkeypatch.setenv("TEST_STORE", cluster.url("node"))
        run_tests("node", installed / "pools.test.mjs")
        run_tests("node", installed / "codes.test.mjs")


@pytest.mark.parametrize("node", ["system", "windows"])
def test_two_copies_in_each_of_two_processes(installed, node):
    create_pool()
    program = [*node_of(node), installed / "draw.cjs", "pools.db", 500, "end", "idmint", "twin"]
    with ThreadPoolExecutor() as threads:
        outputs = [threads.submit(output_of, *program) for _ in range(2)]
        # Wine's file locks are not those of a Linux program.
        values = command_draws("pools.db", 30 if node == "system" else 0)
    printed = [line for output in outputs for line in output.result().splitlines()]
    # Nor is its name for the file, so the pool seems to have moved there.
    warned = [line for line in printed if "IDMINT_SETBACK" in line or "--trace-warnings" in line]
    assert len(warned) == (2 if node == "windows" else 0)
    made = [line.split() for line in printed if line not in warned]
    assert_distinct([id for id, _ in made], 2000)
    assert_distinct(values + [value for _, value in made], 2000 + len(values))
    assert used() == 2000 + len(values)


def test_ids_ascend_with_the_commands(installed):
    script = ["node", "-p", "require('idmint').newId()"]
    ids = []
    for _ in range(3):
        ids += [run(*script, cwd=installed).strip(), *lines("new", "-n", 50000)]
    assert ids == sorted(set(ids))


@pytest.mark.parametrize(("ending", "status"), [("end", 0), ("exit", 0), ("throw", 1)])
def test_a_process_that_ends_gives_back_its_block(installed, ending, status):
    create_pool()
    program = ["node", installed / "draw.cjs", "pools.db", "100", ending, "idmint"]
    assert subprocess.run(program, capture_output=True, timeout=120).returncode == status
    assert used() == 100


@pytest.mark.parametrize("ending", ["end", "time-out", "terminate", "exit"])
def test_a_stalled_store_stops_nothing_else(installed, ending):
    create_pool()
    program = ["timeout", "60", "node", installed / "stalled.mjs", ending]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(program, **pipes) as node:
        assert node.stdout.readline() == "ready\n"
        with contextlib.closing(sqlite3.connect("pools.db")) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            print("locked", file=node.stdin, flush=True)
            assert node.stdout.readline() == "alive\n"
        outcomes = node.stdout.read().split()
    assert node.returncode == (7 if ending == "exit" else 0)
    if ending == "time-out":
        assert outcomes == ["IDMINT_UNAVAILABLE"] * 1000
    else:
        assert all(outcome.isdigit() for outcome in outcomes)
        assert_distinct(outcomes + command_draws("pools.db", 5), 5 if ending == "exit" else 1005)


@pytest.mark.parametrize("store", ["app.db", "pools.db"])
@pytest.mark.parametrize("mode", ["wal", "delete"])
@pytest.mark.parametrize("driver", ["better-sqlite3", "node:sqlite"])
def test_the_programs_own_sqlite_loses_nothing(installed, driver, mode, store):
    with contextlib.closing(sqlite3.connect("app.db")) as database:
        database.executescript(f"PRAGMA journal_mode = {mode}; CREATE TABLE orders (id INTEGER)")
    create_pool(store)
    built_in = driver == "node:sqlite"
    node = node_of("newest" if built_in else "system")
    module = driver if built_in else tool("npm", "sqlite") / driver
    with ThreadPoolExecutor() as threads:
        output = threads.submit(run, *node, installed / "host_sqlite.cjs", module, mode, store)
        values = []
        while not output.done():
            values += command_draws(store, 1)
    drawn = output.result().split()
    # conda's Node links SQLite as a shared library, which idmint then uses too.
    if store == "app.db" and not built_in:
        assert drawn == ["IDMINT_REFUSED:true"] * 61
    else:
        values += drawn
    assert_distinct([int(value) for value in values], len(values))
    with contextlib.closing(sqlite3.connect("app.db")) as database:
        assert database.execute("SELECT count(*) FROM orders").fetchall() == [(60,)]
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_platform_without_an_addon_is_named(installed):
    script = "Object.defineProperty(process, 'arch', { value: 's390x' }); require('idmint')"
    result = subprocess.run(["node", "-e", script], cwd=installed, capture_output=True, text=True)
    assert re.search("no addon for linux-s390x; it has them for .*linux-x64", result.stderr)


@pytest.mark.parametrize(("calls", "warnings"), [("newId()", 0), ("newId('16'); newId('20')", 1)])
def test_no_directory_gets_one_warning_unless_ids_have_a_tail(installed, tmp_path, calls, warnings):
    script = f"const {{ newId }} = require('idmint'); {calls}"
    read_only = tmp_path / "read_only.so"
    run("cc", "-shared", "-fPIC", Path(__file__).parent / "python/read_only.c", "-o", read_only)
    environment = {"PATH": os.environ["PATH"], "HOME": tmp_path, "LD_PRELOAD": read_only}
    result = subprocess.run(
        ["node", "-e", script], cwd=installed, env=environment, capture_output=True, text=True
    )
    assert (result.returncode, result.stderr.count("[IDMINT_NO_STATE]")) == (0, warnings), (
        result.stderr
    )


def test_types(installed):
    tools = tool("npm", "lint")
    copies = [shutil.copy(installed / "usage.ts", installed / f"usage.{x}ts") for x in "cm"]
    options = [
        "--strict",
        "--noEmit",
        "--skipLibCheck",
        "--module",
        "node16",
        "--lib",
        "es2022,dom",
    ]
    run(tools / ".bin/tsc", *options, *copies)


def test_the_types_declare_all_that_is_there(installed):
    script = """Object.values(require('idmint')).flatMap((thing) => [
        thing.name ?? 'version', ...Object.getOwnPropertyNames(thing.prototype ?? {})]).join(' ')"""
    declared = (installed / "node_modules/idmint/bindings/node/lib/index.d.ts").read_text()
    names = set(run("node", "-p", script, cwd=installed).split()) - {"name", "toString"}
    assert len(names) > 40
    assert not [
        name for name in names if not re.search(rf"\b{name}( ext| \{{| imp|[(<:])", declared)
    ]


def test_the_example_and_the_manual_run(installed):
    shutil.copy(ROOT / "examples/keys.mjs", installed)
    for _ in range(2):
        assert re.match(r"[0-9A-Z]{24} \d{6}\nmade at 2", run("node", installed / "keys.mjs"))
    blocks = re.findall(
        r"```js\n(.*?)```", (ROOT / "docs/reference/node.md").read_text(), re.DOTALL
    )
    assert blocks
    (installed / "manual.mjs").write_text("".join(blocks))
    run("node", installed / "manual.mjs")


def test_the_benchmark_runs(packages):
    environment = {**os.environ, "IDMINT_DIST": str(packages("node", *TARGETS))}
    benchmark = [ROOT / "bench/python", ROOT / "bench/node.py", "--size", 0.01]
    output = run(*benchmark, env=environment)
    assert "target 2.5" in output and "sqids" in output
