"""Each way to get idmint gives one that works without the checkout or its build folder."""

import os
import re
import shutil
import subprocess

import pytest
from product import ROOT, run

EXAMPLES = ROOT / "examples"
ID_AND_NUMBER = r"[0-9A-Z]{24} [1-9]\d{5}\n"


def check_command(idmint, postgres):
    assert re.fullmatch(r"[0-9A-Z]{24}\n", run(idmint, "new"))
    for store in ([], ["--store", postgres.uri(postgres.new_database())]):
        run(idmint, "pool", "create", "dice", "--min=1", "--max=6", *store)
        assert sorted(run(idmint, "pool", "draw", "dice", "-n6", *store).split()) == list("123456")


def check_example(program, postgres):
    assert re.fullmatch(ID_AND_NUMBER, run(program))
    through_module = os.environ | {"IDMINT_STORE": postgres.uri(postgres.new_database())}
    assert re.fullmatch(ID_AND_NUMBER, run(program, env=through_module))


def test_the_command_finds_its_library_and_modules(prefix, postgres):
    check_command(prefix / "bin/idmint", postgres)


def test_pkg_config(installed, postgres):
    flags = run("pkg-config", "--cflags", "--libs", "idmint").split()
    run("cc", "-std=c99", "-pedantic", "-Werror", EXAMPLES / "keys.c", "-o", "keys", *flags)
    check_example("./keys", postgres)


def test_the_static_library_offers_only_its_own_names(installed):
    symbols = run("nm", "--extern-only", "--defined-only", "-j", installed / "lib/libidmint.a")
    assert [name for name in symbols.split() if not name.startswith("idmint")] == []
    flags = run("pkg-config", "--static", "--cflags", "--libs", "idmint").split()
    flags[flags.index("-lidmint")] = "-l:libidmint.a"
    run("cc", EXAMPLES / "keys.c", "-o", "keys", *flags)
    assert "libidmint" not in run("ldd", "keys")
    assert re.fullmatch(ID_AND_NUMBER, run("./keys"))


def test_the_core_asks_only_for_nettle(tmp_path, monkeypatch):
    only = tmp_path / "pkgconfig"
    only.mkdir()
    shutil.copy(run("pkg-config", "--path", "nettle").strip(), only)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PKG_CONFIG_LIBDIR", str(only))
    parts = ["-DIDMINT_POOLS=OFF", "-DIDMINT_POSTGRES_EXTENSION=OFF"]
    run("cmake", "-S", ROOT, "-B", "build", "-DCMAKE_BUILD_TYPE=Debug", *parts)
    assert not re.search(
        "CSV_LIBRARY|SQLite_|Jansson_|Popt_", (tmp_path / "build/CMakeCache.txt").read_text()
    )
    run("cmake", "--build", "build", "--parallel", os.cpu_count())
    run("cmake", "--install", "build", "--prefix", "prefix")
    monkeypatch.setenv("PKG_CONFIG_PATH", "prefix/lib/pkgconfig")
    flags = run("pkg-config", "--cflags", "--libs", "idmint-core").split()
    run("cc", ROOT / "tests/delivery/core_program.c", "-o", "program", *flags)
    assert re.fullmatch(r"[0-9A-Z]{24} [1-6]\n", run("./program"))
    assert not re.search("sqlite|jansson", run("ldd", "program"))


def test_without_the_command_its_libraries_are_not_asked_for(tmp_path):
    parts = ["-DIDMINT_COMMAND=OFF", "-DIDMINT_SQLITE_EXTENSION=OFF"]
    run("cmake", "-S", ROOT, "-B", tmp_path, *parts)
    assert not re.search("CSV_LIBRARY|Popt_", (tmp_path / "CMakeCache.txt").read_text())
    targets = run("cmake", "--build", tmp_path, "--target", "help").split()
    assert "idmint_static" in targets and not {"idmint_cli", "idmint_sqlite"} & set(targets)


def test_find_package(installed, postgres):
    run("cmake", "-S", EXAMPLES, "-B", "build", f"-DCMAKE_PREFIX_PATH={installed}")
    run("cmake", "--build", "build")
    check_example("build/keys", postgres)


def test_fetch_content(repository, postgres, tmp_path):
    project = shutil.copytree(EXAMPLES, tmp_path / "project")
    with (project / "CMakeLists.txt").open("a") as file:
        file.write("install(TARGETS keys)\n")
    settings = [f"-DIDMINT_GIT={repository}", "-DCMAKE_INSTALL_RPATH=$ORIGIN/../lib"]
    run("cmake", "-S", project, "-B", project / "build", *settings)
    run("cmake", "--build", project / "build", "--parallel", os.cpu_count())
    check_example(project / "build/keys", postgres)
    run("cmake", "--install", project / "build", "--prefix", tmp_path / "prefix")
    shutil.rmtree(project)
    check_example(tmp_path / "prefix/bin/keys", postgres)


def test_debian_packages(delivered, postgres, tmp_path, monkeypatch):
    """They are unpacked, not installed, to leave the machine as it is."""
    needs = {}
    for package in delivered.glob("*.deb"):
        needs[package.name.split("_")[0]] = run("dpkg-deb", "--field", package, "Depends")
        run("dpkg-deb", "--extract", package, tmp_path / "root")
    assert "libpq5" in needs["idmint-store-postgres"]
    assert "libcurl" in needs["idmint-store-etcd"]
    assert "libodbc" in needs["idmint-store-odbc"]
    assert not re.search("libpq|libcurl|odbc|postgres", needs["idmint"] + needs["idmint-sqlite"])
    # A server of an earlier minor version may lack functions that the headers call.
    assert re.search(r"postgresql-15 \(>= 15\.\d+\)", needs["postgresql-15-idmint"])
    shared = tmp_path / "root/usr/share"
    assert (shared / "postgresql/15/extension/idmint.control").exists()
    assert all((shared / "doc" / package / "copyright").exists() for package in needs)
    (library,) = (tmp_path / "root/usr/lib").glob("*/libidmint.so.2")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(library.parent))
    check_command(tmp_path / "root/usr/bin/idmint", postgres)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_sudo_leaves_the_build_to_the_owner_of_the_checkout(repository, tmp_path):
    """Even where it fails, as it does here for want of a server."""
    clone = tmp_path / "clone"
    run("git", "clone", "--quiet", repository, clone)
    os.chown(clone, 1234, 1234)
    command = ["make", "-C", clone, "install-postgres", "CMAKE_FLAGS=-DPG_CONFIG=/bin/false"]
    result = subprocess.run(command, env=os.environ | {"SUDO_USER": "ann"}, capture_output=True)
    assert result.returncode != 0 and b"no pg_config with server headers" in result.stdout
    assert {file.lstat().st_uid for file in clone.glob("build/**/*")} == {1234}


def test_the_sqlite_example(installed):
    script = (EXAMPLES / "sqlite.sql").read_text()
    rows = run("sqlite3", "-bail", "-cmd", ".load idmint_sqlite", "shop.db", input=script)
    assert len(re.findall(r"^[0-9A-Z]{16}\|\d{6}\|20", rows, re.M)) == 2
    assert '"remaining":"899998"' in run(
        *["idmint", "pool", "status", "customers", "--json", "--store", "shop.db"]
    )


def test_man_pages(installed):
    pages = os.environ | {"MANPATH": f"{installed}/share/man", "MANWIDTH": "100"}
    assert "--warn-below" in run("man", "1", "idmint", env=pages)
    assert "idmint_draw" in run("man", "3", "idmint", env=pages)
