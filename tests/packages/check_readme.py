"""The README's first steps in each language, with the prebuilt packages, and their command."""

import json
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from dotnet_project import DOTNET
from manual import readme_step
from packaged import check_twice
from postgres_server import PostgresServer, installation
from product import idmint, run


@pytest.fixture
def install(packages, tmp_path):
    """Gives the README's command for a language, with its packages in build/dist."""

    def command_for(title, language, program_name, *targets):
        Path("build").mkdir()
        Path("build/dist").symlink_to(packages(language, "linux-x64", *targets))
        command, program = readme_step(title)
        Path(program_name).write_text(program)
        return command

    return command_for


def check_the_command(*command):
    """It is the same program, and finds the package's stores."""
    assert run(*command, "sql", "postgres") == idmint("sql", "postgres").stdout
    assert re.fullmatch(r"\d{6}\n", run(*command, "pool", "draw", "customers", "--store=pools.db"))
    with PostgresServer(installation("15")) as server:
        store = ["--store", server.uri(server.new_database())]
        run(*command, "pool", "create", "p", "--min=7", "--max=7", *store)
        assert run(*command, "pool", "draw", "p", *store) == "7\n"
        assert subprocess.run([*command, "pool", "draw", "p", *store]).returncode == 3

    # Stopped, it gives back what it has not written.
    many = ["pool", "draw", "customers", "--count=800000", "--store=pools.db"]
    with subprocess.Popen([*command, *many], stdout=subprocess.PIPE, bufsize=0) as drawing:
        written = drawing.stdout.read(7)
        drawing.terminate()
        assert drawing.wait(60) == -signal.SIGTERM
        written += drawing.stdout.read()
    status = idmint("pool", "status", "customers", "--json", "--store=pools.db").stdout
    assert int(json.loads(status)["remaining"]) == 900_000 - 3 - len(written.split())


def test_python(install):
    install("Python", "python", "first.py")
    run("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    run("venv/bin/python", "-m", "pip", "install", "--no-index", "-f", "build/dist", "idmint")
    check_twice("venv/bin/python", "first.py")
    check_the_command("venv/bin/idmint")


def test_node(install):
    install("Node", "node", "first.mjs", "win-x64")
    Path("package.json").write_text("{}")
    run("sh", "-c", "npm install ./build/dist/idmint-*.tgz --offline --no-audit")
    check_twice("node", "first.mjs")
    check_the_command("node_modules/.bin/idmint")


def test_csharp(install, tmp_path):
    # The package's folder is the only source, as on a machine with no network.
    Path("nuget.config").write_text(
        "<configuration><packageSources><clear/></packageSources></configuration>"
    )
    environment = os.environ | {"NUGET_PACKAGES": str(tmp_path / "cache")}
    run(DOTNET, 10, "new", "console", "--name", "First", "--output", ".", "--no-restore")
    command = install("C#", "dotnet", "Program.cs", "win-x64")
    run(DOTNET, 10, *shlex.split(command)[1:], env=environment)
    run(DOTNET, 10, "build", "--verbosity=quiet", "--output", "bin", env=environment)
    check_twice(DOTNET, 10, "bin/First.dll")
