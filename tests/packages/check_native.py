"""The library that goes inside the packages, and the static command."""

import functools
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from packaged import native
from product import BUILD, IDMINT, ROOT, idmint, run

LINUX = ["linux-x64", "linux-arm64", "linux-musl-x64", "linux-musl-arm64"]
# Here, the first finds the system's SQLite and the second finds none.
RUNNABLE = ["linux-x64", "linux-musl-x64"]
SHIPPED_SQLITE = "idmint/idmint-sqlite3.so"


def copy_of(target, folder):
    return shutil.copytree(native(target), Path(folder).resolve())


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    """copies(target, count, *libraries) gives the lines of native/copies.c."""

    @functools.cache
    def program(target):
        path = tmp_path_factory.mktemp(target) / "copies"
        compiler = Path(run(ROOT / "scripts/native/toolchain", target).strip(), "bin/cc")
        source = ROOT / "tests/packages/native/copies.c"
        run(compiler, f"-I{ROOT}/include", source, "-ldl", "-lpthread", "-o", path)
        return path

    def lines(target, count, *libraries, store="pools.db", **variables):
        environment = {**os.environ, **variables}
        return run(program(target), store, count, *libraries, env=environment).splitlines()

    return lines


@pytest.fixture
def pool(empty_folder):
    idmint("pool", "create", "p", "--min=1", "--max=100000", "--store=pools.db")


def stand_in(name, source, *flags):
    """A library in the folder `system`, to be found before this machine's."""
    Path("system").mkdir()
    run(
        "cc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-o", f"system/{name}", *flags, input=source
    )
    return str(Path("system").resolve())


@pytest.mark.parametrize("target", LINUX)
def test_it_asks_only_for_what_old_systems_have(target):
    files = [file for file in native(target).rglob("*") if file.suffix in (".so", ".node")]
    files.append(native(target) / "idmint-command")
    assert len(files) == 9
    for file in files:
        listing = run("readelf", "--wide", "--dynamic", "--dyn-syms", file)
        needed = set(re.findall(r"NEEDED.*\[(.*)\]", listing))
        client = {"idmint-postgres.so": {"libpq.so.5"}, "idmint-etcd.so": {"libcurl.so.4"}}
        client["idmint-odbc.so"] = {"libodbc.so.2"}
        others = {name for name in needed if not re.match(r"lib(c|m|dl|pthread)\.|ld-", name)}
        assert others == client.get(file.name, set())
        versions = set(re.findall(r" UND \w+@(\S+)", listing))
        assert bool(versions) == ("musl" not in target)
        assert all(int(re.match(r"GLIBC_2\.(\d+)", name)[1]) <= 28 for name in versions)
        assert not re.search("STATIC_TLS|RUNPATH|RPATH", listing)


@pytest.mark.parametrize("target", LINUX)
def test_it_exports_what_the_system_build_does(target):
    def names(library):
        listing = run("readelf", "--wide", "--dyn-syms", library)
        return set(re.findall(r"GLOBAL +DEFAULT +\d+ (\w+)", listing))

    assert names(native(target) / "libidmint.so") == names(BUILD / "lib/libidmint.so")


@pytest.mark.parametrize("target", RUNNABLE)
@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_copies_draw_together_beside_an_idle_sqlite(copies, pool, target, mode):
    run("sqlite3", "pools.db", f"PRAGMA journal_mode = {mode}")
    idle = copy_of(target, "idle") / SHIPPED_SQLITE
    libraries = [copy_of(target, name) / "libidmint.so" for name in ("one", "two", "three")]
    values = copies(target, 40, idle, *libraries)
    assert [line for line in values if not line.isdigit()] == []
    assert len(set(values)) == len(values) == 240
    assert run("sqlite3", "pools.db", "PRAGMA integrity_check") == "ok\n"


def test_without_the_lock_file_only_a_second_sqlite_stops_it(copies, pool):
    Path("pools.db-idmint").mkdir()
    library = native("linux-x64") / "libidmint.so"
    assert all(line.isdigit() for line in copies("linux-x64", 1, library))
    refusal, _ = copies("linux-x64", 1, native("linux-x64") / SHIPPED_SQLITE, library)
    assert "-idmint" in refusal and "second copy of SQLite" in refusal


@pytest.mark.parametrize(
    "version, threads, used", [(3026000, 1, True), (3025003, 1, False), (3040001, 0, False)]
)
def test_an_unfit_sqlite_of_the_system_is_passed_over(copies, pool, version, threads, used):
    folder = copy_of("linux-x64", "package")
    source = f"""
        int puts(const char *), fflush(void *); void _exit(int);
        int sqlite3_libversion_number(void) {{ return {version}; }}
        int sqlite3_threadsafe(void) {{ return {threads}; }}
        int sqlite3_open_v2(void) {{ puts("used"); fflush(0); _exit(0); }}"""
    rest = ["-Wl,--no-as-needed", folder / SHIPPED_SQLITE, f"-Wl,-rpath,{folder}/idmint"]
    system = stand_in("libsqlite3.so.0", source, *rest)
    found = copies("linux-x64", 1, folder / "libidmint.so", LD_LIBRARY_PATH=system)
    assert found[0] == "used" if used else [line.isdigit() for line in found] == [True, True]


def test_its_files_may_lie_in_one_folder_and_a_missing_one_is_named(copies, pool):
    folder = copy_of("linux-musl-x64", "package")
    (folder / SHIPPED_SQLITE).rename(folder / "idmint-sqlite3.so")
    shutil.rmtree(folder / "idmint")
    assert copies("linux-musl-x64", 1, folder / "libidmint.so")[0].isdigit()
    (folder / "idmint-sqlite3.so").unlink()
    complaint, _ = copies("linux-musl-x64", 1, folder / "libidmint.so")
    assert "idmint-sqlite3.so is not beside the library" in complaint


POSTGRES, ETCD = "postgresql:///none?host=/nonexistent", "etcd://127.0.0.1:1"


@pytest.mark.parametrize(
    "store, advice", [(POSTGRES, "libpq 14 or later (install libpq5"), (ETCD, "install libcurl4")]
)
def test_a_missing_client_library_is_named(copies, store, advice):
    library = native("linux-musl-x64") / "libidmint.so"
    assert advice in copies("linux-musl-x64", 1, library, store=store)[0]


def test_an_old_libpq_is_named(copies):
    system = stand_in("libpq.so.5", "void PQfinish(void) {}")
    library = native("linux-x64") / "libidmint.so"
    complaint, _ = copies("linux-x64", 1, library, store=POSTGRES, LD_LIBRARY_PATH=system)
    assert "needs libpq 14 or later" in complaint and "undefined symbol: PQ" in complaint


def test_an_old_libcurl_is_named(copies):
    source = """#include <curl/curl.h>
        curl_version_info_data *curl_version_info(CURLversion age) {
            static curl_version_info_data old = {.version = "7.81.0", .version_num = 0x075100};
            return &old; }"""
    older = stand_in("older.so", source) + "/older.so"
    library = native("linux-x64") / "libidmint.so"
    complaint, _ = copies("linux-x64", 1, library, store=ETCD, LD_PRELOAD=older)
    assert "needs libcurl 7.87 or later, and this system has 7.81.0" in complaint


# Of tests/released. The SQLite extension is no part of what is checked here.
WITH_NO_SERVER = "(sqlite and not sqlite_extension) or dump or marks or claim"


def run_tests_on(build, *selection):
    variables = {**os.environ, "IDMINT_BUILD": str(Path(build).resolve())}
    run(sys.executable, "-m", "pytest", *selection, cwd=ROOT, env=variables)


def test_it_opens_what_releases_stored_in_every_kind_of_store():
    copy_of("linux-x64", "lib")
    Path("lib/libidmint.so.2").symlink_to("libidmint.so")
    Path("bin").mkdir()
    shutil.copy(IDMINT, "bin")
    assert str(Path.cwd()) in run("ldd", "bin/idmint")
    chosen = f"{WITH_NO_SERVER} or etcd or (postgres and 15 and none)"
    run_tests_on(".", "tests/released", "-k", chosen)


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    if os.environ.get("IDMINT_DIST"):
        return Path(os.environ["IDMINT_DIST"]).resolve()
    folder = tmp_path_factory.mktemp("commands")
    run(ROOT / "scripts/build-command", folder)
    return folder


def test_the_static_command_passes_the_commands_tests(commands):
    (command,) = commands.glob("idmint-*-linux-x64")
    assert "no dynamic section" in run("readelf", "--dynamic", command)
    Path("bin").mkdir()
    shutil.copy(command, "bin/idmint")
    files = ["cli/test_frame", "cli/test_parse", "cli/test_by_time", "files/test_reader"]
    run_tests_on(".", *(f"tests/{name}.py" for name in files))
    run_tests_on(".", "tests/released", "-k", WITH_NO_SERVER)


@pytest.mark.parametrize("processor, emulator", [("x64", []), ("arm64", ["qemu-aarch64"])])
def test_the_static_command_draws_and_names_the_stores_that_it_lacks(
    commands, pool, processor, emulator
):
    command = [*emulator, *commands.glob(f"idmint-*-linux-{processor}")]
    values = run(*command, "pool", "draw", "p", "--count=500", "--store=pools.db").split()
    values += idmint("pool", "draw", "p", "--count=500", "--store=pools.db").stdout.split()
    assert len(set(values)) == 1000
    shuffle = ["shuffle", "--min=1", "--max=5000", "--key", "0123456789abcdef" * 2]
    assert run(*command, *shuffle) == idmint(*shuffle).stdout
    for store in (POSTGRES, ETCD):
        with pytest.raises(AssertionError, match="the static command has only SQLite stores"):
            run(*command, "pool", "list", "--store", store)


def test_the_static_command_comes_with_its_licences(commands):
    (archive,) = commands.glob("idmint-*-licenses.tar.gz")
    names = {Path(line).name for line in run("tar", "--list", "--file", archive).split()}
    parts = ["idmint", "mbedtls", "jansson", "sqlite", "popt", "musl", "zig"]
    assert names >= {f"{part}.txt" for part in parts}


def test_the_script_for_postgres_is_there_as_a_file(commands):
    assert (commands / "idmint.sql").read_text() == idmint("sql", "postgres").stdout
