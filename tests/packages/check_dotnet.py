"""The NuGet package, installed in empty folders. The programs are in dotnet/."""

import contextlib
import os
import re
import shutil
import sqlite3
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from behaviour_runs import check_package
from dotnet_project import DOTNET, DotnetProject
from etcd_server import EtcdCluster, etcd_program
from postgres_server import PostgresServer, installation
from product import ROOT, idmint, lines, run

HERE = Path(__file__).parent / "dotnet"
EXAMPLE = ROOT / "examples/csharp"
TARGETS = ["linux-x64", "win-x64"]
OTHER_TARGETS = ["linux-arm64", "linux-musl-x64", "linux-musl-arm64", "osx-x64", "osx-arm64"]
DRAWS = 20_000  # as in Scenarios.cs


@pytest.fixture(scope="module")
def feed(packages):
    return packages("dotnet", *TARGETS)


@pytest.fixture(scope="module")
def published(feed, tmp_path_factory):
    """The folder of the checks when they are published for any runtime, and for each target."""
    project = DotnetProject(tmp_path_factory.mktemp("checks"), HERE.glob("checks/*"), feed, 8)
    folders = {"any": project.publish("any")}
    for target in TARGETS:
        folders[target] = project.publish(target, "--runtime", target, "--no-self-contained")
    shutil.copy(ROOT / "tests/code/vectors.tsv", folders["any"])
    return folders


@pytest.fixture(scope="module")
def example(feed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    project = DotnetProject(folder, EXAMPLE.glob("Keys.*"), feed, 10)
    project.settings |= {"IDMINT_STATE": f"{folder}/state", "IDMINT_STORE": f"{folder}/pools.db"}
    return project


@pytest.fixture(scope="module")
def servers():
    with (
        PostgresServer(installation("15")) as postgres,
        EtcdCluster(etcd_program("debian")) as etcd,
    ):
        yield {"postgres": postgres.uri(), "etcd": etcd.url("dotnet")}


@pytest.fixture
def checks(published):
    """checks(runtime, name, ...) runs a check on .NET 8 or 10, or on 10 under "wine"."""

    def output_of(runtime, *arguments, form="any"):
        program = [DOTNET, runtime]
        if runtime == "wine":
            tool = run(ROOT / "scripts/conda-tool", "dotnet-windows").strip()
            program = [ROOT / "scripts/wine", f"{tool}/dotnet/dotnet.exe"]
        *output, last = run(*program, published[form] / "Checks.dll", *arguments).splitlines()
        assert last == f"passed {8 if runtime == 8 else 10}"
        return output

    return output_of


@pytest.fixture
def own_sqlite(published, tmp_path, monkeypatch):
    """own_sqlite(runtime) gives the program a copy of SQLite under the name that its driver has."""

    def install(runtime):
        target, name = ("win-x64", "e_sqlite3.dll") if runtime == "wine" else ("linux-x64", "e.so")
        (shipped,) = published[target].glob("*sqlite*")
        monkeypatch.setenv("OWN_SQLITE", shutil.copy(shipped, str(tmp_path / name)))

    return install


def hide_from_the_loader(monkeypatch, folder, *libraries):
    """The loader gives up at the first file of a name, so an empty one hides the system's."""
    for library in libraries:
        (folder / library).touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder))


def test_the_package_holds_each_library_with_its_licences(feed):
    (package,) = feed.glob("Idmint.*.nupkg")
    assert package.name == f"Idmint.{lines('--version')[0].split()[1]}.nupkg"
    with zipfile.ZipFile(package) as archive:
        names = archive.namelist()
        assert b"<dependency " not in archive.read("Idmint.nuspec")
    for target in TARGETS + (OTHER_TARGETS if os.environ.get("IDMINT_DIST") else []):
        ending = {"linux": "so", "win": "dll", "osx": "dylib"}[target.split("-")[0]]
        assert f"runtimes/{target}/native/libidmint.{ending}" in names
        licences = " ".join(name for name in names if name.startswith(f"licenses/{target}/"))
        assert all(part in licences.lower() for part in ["idmint", "jansson", "mbedtls"])
    # They may land in one folder with a program's other files.
    assert all("idmint" in Path(name).name for name in names if name.startswith("runtimes/"))


def test_dotnet_run_finds_the_modules_and_the_shipped_sqlite(
    example, servers, tmp_path, monkeypatch
):
    expected = r"[0-9A-Z]{24} [1-9]\d{5}\nmade at 20\d\d-.*\n"
    hide_from_the_loader(monkeypatch, tmp_path, "libsqlite3.so.0")
    assert re.fullmatch(expected, example.sdk("run"))
    for location in servers.values():
        example.settings["IDMINT_STORE"] = location
        assert re.fullmatch(expected, example.sdk("run", "--no-build"))


def test_ids_in_routes_and_json(feed, tmp_path):
    folder = DotnetProject(tmp_path, HERE.glob("web/*"), feed, 10).publish("web")
    host = Path(run(ROOT / "scripts/conda-tool", "aspnet").strip(), "lib/dotnet/dotnet")
    plain = "D657BHF6ZI6EZ3A2K9QXM4TB"
    assert run(host, folder / "Web.dll", "d657-bhf6-zi6e-z3a2-k9qx-m4tb").splitlines() == [
        *[f'200 "{plain}"'] * 3,
        f'200 {{"id":"{plain}","parent":null,"counts":{{"{plain}":1}}}}',
        *["400"] * 6,
    ]


def test_the_behaviours_of_pools(published):
    check_package(DOTNET, "10", published["any"] / "Checks.dll", "Behaviours.Serve")


@pytest.mark.parametrize("runtime", [8, 10, "wine"])
@pytest.mark.parametrize("group", ["Ids", "PublicIds", "Pools", "Codes", "Scopes", "Awaiting"])
def test_the_interface(checks, runtime, group):
    assert checks(runtime, group) == []


def test_a_time_of_no_kind_gives_the_commands_id(checks, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    time = "2024-02-01 00:00:00"
    (made,) = checks(8, "Scenarios.BackfillInTokyo", time, 42)
    command = ["backfill", "--time-column=1", "--key-column=2"]
    assert lines(*command, input=f"{time},42\n") == ["key,id", f"42,{made}"]


def test_a_connection_of_ones_own(checks):
    pools = (HERE.parent / "own_connection/pools.sql").read_text()
    with PostgresServer(installation("15")) as server:
        assert checks(8, "OwnConnection.Draw", server.uri(server.new_database()), pools) == []


def test_native_memory_is_flat(checks):
    assert checks(8, "Memory") == []


def test_nothing_stands_in_the_way_of_trimming(checks):
    assert checks(10, "Trimming") == []


@pytest.mark.parametrize("form", ["any", "linux-x64"])
def test_a_published_program_finds_its_files(
    checks, published, servers, form, tmp_path, monkeypatch
):
    def own_files(location):
        paths = map(Path, checks(8, "Scenarios.Reach", location, form=form))
        return " ".join(path.name for path in paths if path.is_relative_to(published[form]))

    for name, location in servers.items():
        assert f"idmint-{name}" in own_files(location)
    assert "sqlite" not in own_files("pools.db")
    hide_from_the_loader(monkeypatch, tmp_path, "libsqlite3.so.0")
    assert "sqlite" in own_files("pools.db")


def test_a_program_published_for_windows_finds_its_files(checks):
    assert any(
        "sqlite" in path for path in checks("wine", "Scenarios.Reach", "p.db", form="win-x64")
    )


def test_a_store_that_windows_lacks_says_so(checks):
    assert (
        "postgres store is not available" in checks("wine", "Scenarios.Refusal", "postgres://")[0]
    )


def test_a_store_that_cannot_be_loaded_says_why(checks, servers, tmp_path, monkeypatch):
    hide_from_the_loader(monkeypatch, tmp_path, "libpq.so.5", "libcurl.so.4")
    assert "needs libpq" in checks(8, "Scenarios.Refusal", servers["postgres"])[0]
    assert "needs libcurl" in checks(8, "Scenarios.Refusal", servers["etcd"])[0]


def assert_nothing_repeats(words, ids, values):
    assert len({word for word in words if len(word) == 24}) == ids
    rest = lines("pool", "draw", "shared", "--store=pools.db", "-n", 100_000 - values)
    assert sorted(int(word) for word in words + rest if len(word) < 24) == list(range(100_000))


def test_drawing_beside_the_command_and_other_copies(checks, published, tmp_path):
    idmint("pool", "create", "shared", "--store=pools.db", "--min=0", "--max=99999")
    copy = shutil.copytree(published["any"], tmp_path / "copy") / "Checks.dll"
    draw = ["pool", "draw", "shared", "--store=pools.db"]
    with ThreadPoolExecutor() as threads:
        programs = [
            threads.submit(checks, 8, "Scenarios.DrawBesideACopy", "pools.db", copy),
            threads.submit(checks, 10, "Scenarios.Draw", "pools.db"),
        ]
        output = [
            line for _ in range(40) for call in (["new"], draw) for line in lines(*call, "-n500")
        ]
        output += [line for program in programs for line in program.result()]
    assert_nothing_repeats(" ".join(output).split(), 4 * DRAWS, 4 * DRAWS)


def test_drawing_beside_other_copies_on_windows(checks, published, tmp_path):
    idmint("pool", "create", "shared", "--store=pools.db", "--min=0", "--max=99999")
    copy = shutil.copytree(published["any"], tmp_path / "copy") / "Checks.dll"
    calls = [["Scenarios.DrawBesideACopy", "pools.db", f"Z:{copy}"], ["Scenarios.Draw", "pools.db"]]
    with ThreadPoolExecutor() as threads:
        outputs = threads.map(lambda call: " ".join(checks("wine", *call)), calls)
    assert_nothing_repeats(" ".join(outputs).split(), 3 * DRAWS, 3 * DRAWS)


@pytest.mark.parametrize(
    "runtime, manner",
    [(8, manner) for manner in ["disposed", "open", "exit", "drawing", "collected", "unfinalized"]]
    + [(10, "open"), (10, "drawing"), ("wine", "open")],
)
def test_a_clean_exit_gives_back_the_block(checks, runtime, manner):
    idmint("pool", "create", "p", "--store=pools.db", "--min=1", "--max=10000")
    output = checks(runtime, "Scenarios.Leave", "pools.db", manner)
    rest = 10_000 - int(output[0]) - (20 if manner == "drawing" else 0)
    assert len(lines("pool", "draw", "p", "--store=pools.db", "-n", rest)) == rest
    assert "exhausted" in idmint("pool", "draw", "p", "--store=pools.db", status=None).stderr


@pytest.mark.parametrize("mode", ["wal", "delete"])
@pytest.mark.parametrize(
    "runtime, copy, store, refusals",
    [(8, "own", "app.db", 3), (8, "own", "pools.db", 0), (8, "same", "app.db", 0)]
    # Locks on Windows belong to a handle, so one copy cannot undo another's.
    + [("wine", "own", "app.db", 0)],
)
def test_beside_the_programs_own_sqlite(
    checks, own_sqlite, monkeypatch, runtime, copy, store, refusals, mode
):
    own_sqlite(runtime)
    if copy == "same":
        monkeypatch.setenv("OWN_SQLITE", "libsqlite3.so.0")
    idmint("pool", "create", "p", "--store", store, "--min=1", "--max=1000")
    output = checks(runtime, "Scenarios.BesideOwnSqlite", "app.db", mode, store)
    assert sum("its own copy of SQLite" in line for line in output) == refusals
    values = [line for line in output if line.isdigit()]
    assert len(set(values)) == len(values) == 6 - refusals
    with contextlib.closing(sqlite3.connect("app.db")) as connection:
        assert connection.execute("SELECT count(*) FROM orders").fetchone() == (3,)


@pytest.mark.parametrize(
    "layout, listener, prefix",
    [("16", "default", "error: "), ("20", "own", "heard "), ("24", "default", None)],
)
def test_no_directory_gets_one_warning_unless_ids_have_a_tail(published, layout, listener, prefix):
    if os.geteuid() != 0 or subprocess.run(["unshare", "-m", "true"]).returncode != 0:
        pytest.skip("needs root and a mount namespace")
    script = """for place in /tmp /dev/shm /var/lib ~root; do mount --bind -o ro $place $place; done
        { env -i "$@" 2>&1 >&3 | sed 's/^/error: /'; } 3>&1"""
    tool = run(ROOT / "scripts/conda-tool", "dotnet8").strip()
    program = [f"{tool}/lib/dotnet/dotnet", published["any"] / "Checks.dll"]
    call = [*program, "Scenarios.Scope", layout, listener]
    output = run("unshare", "-m", "sh", "-ec", script, "sh", *call).splitlines()
    if prefix:
        (warning,) = set(output) - {"Process", "passed 8"}
        assert warning.startswith(f"{prefix}idmint can use no state directory, so its IDs may")
        assert "$HOME" in warning
        output.remove(warning)
    assert output == ["Process", "passed 8"]


def test_the_benchmark_runs(feed, monkeypatch):
    monkeypatch.setenv("IDMINT_DIST", str(feed))
    output = run(ROOT / "bench/python", ROOT / "bench/dotnet.py", "--size=0.001")
    assert "times as fast as Guid.CreateVersion7" in output
