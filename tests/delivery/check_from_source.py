"""Installing with pip and npm from a clone, which is gone by the time the package is used."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from manual import readme_step
from packaged import check_twice
from product import ROOT, idmint, run

PIP = ["venv/bin/python", "-m", "pip", "install", "--no-cache-dir"]


@pytest.fixture(scope="module")
def quick_compiler(tmp_path_factory):
    """Four builds for little more than the time of one."""
    compiler = tmp_path_factory.mktemp("compiler") / "cc"
    settings = f"CCACHE_DIR={compiler.parent} CCACHE_BASEDIR=${{PWD%%/build/*}} CCACHE_NOHASHDIR=1"
    compiler.write_text(f'#!/bin/sh\n{settings} exec ccache gcc "$@" -O0\n')
    compiler.chmod(0o755)
    return compiler


@pytest.fixture(autouse=True)
def clone(repository, quick_compiler, tmp_path, monkeypatch):
    """The tests run beside it, in an empty project."""
    run("git", "clone", "--quiet", repository, tmp_path / "clone")
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    run("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    Path("package.json").write_text("{}")
    if not os.environ.get("IDMINT_LONG"):
        monkeypatch.setenv("CC", str(quick_compiler))
        monkeypatch.setenv("SKBUILD_BUILD_DIR", "build/pip")
    return tmp_path / "clone"


def readme_install(title, clone):
    return readme_step(title, clone)[0].split()


def check_installed(clone, title, program, command):
    shutil.rmtree(clone)
    Path(program[-1]).write_text(readme_step(title)[1])
    check_twice(*program)
    assert run(*command, "sql", "postgres") == idmint("sql", "postgres").stdout
    with pytest.raises(AssertionError, match="/nonexistent/.s.PGSQL"):
        run(*command, "pool", "list", "--store", "postgresql:///none?host=/nonexistent")


@pytest.mark.parametrize("way", ["git", "folder", "sdist"])
def test_pip(clone, way):
    if way == "git":
        run("venv/bin/python", "-m", *readme_install("Python", clone))
    elif way == "folder":
        run(*PIP, clone)
    else:
        python = Path(run(ROOT / "scripts/pip-tool", "wheels").strip(), "bin/python")
        run(python, "-m", "build", "--sdist", "--no-isolation", "--outdir=.", clone)
        run(*PIP, *Path().glob("idmint-*.tar.gz"))
    check_installed(clone, "Python", ["venv/bin/python", "first.py"], ["venv/bin/idmint"])
    (extension,) = Path("venv").glob("**/idmint/databases/idmint_sqlite.so")
    assert len(run("sqlite3", ":memory:", f".load {extension}", "SELECT idmint_new()")) == 17


def test_npm(clone):
    run(*readme_install("Node", clone), "--no-audit")
    check_installed(clone, "Node", ["node", "first.mjs"], ["npx", "--no", "idmint"])
    assert len(run("node", "-p", "require('idmint/portable').newId()")) == 25
    script = run(
        "node", "-p", "require('./node_modules/idmint/bindings/node/native/postgres.json')"
    )
    assert "CREATE OR REPLACE FUNCTION" in script


def test_npm_has_the_version_of_the_library(clone):
    version = json.loads((clone / "package.json").read_text())["version"]
    assert idmint("--version").stdout == f"idmint {version}\n"


def path_without(*programs):
    Path("bin").mkdir()
    for program in Path("/usr/bin").iterdir():
        if program.name not in programs:
            Path("bin", program.name).symlink_to(program)
    return str(Path("bin").resolve())


def check_complaint(command, lack, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "CC"} | variables
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    complaint = " ".join((result.stdout + result.stderr).split())
    assert result.returncode != 0
    assert f"from source needs {lack}" in complaint and "apt install gcc" in complaint


def test_pip_names_a_missing_library(clone):
    check_complaint([*PIP, clone], "the library nettle", PKG_CONFIG_LIBDIR="/nonexistent")


@pytest.mark.parametrize(
    "hidden, lack",
    [
        (["cmake"], "CMake"),
        (["make", "gmake"], "make"),
        (["cc", "gcc", "clang"], "a C compiler"),
    ],
)
def test_what_npm_runs_names_a_missing_tool(clone, hidden, lack):
    check_complaint(
        [shutil.which("node"), clone / "bindings/node/prepare.js"],
        lack,
        PATH=path_without(*hidden),
        NODE_PATH=run(ROOT / "scripts/npm-tool", "headers").strip(),
    )
