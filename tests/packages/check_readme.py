"""The README's first steps in each language, word for word, and twice."""

import os
import re
import shlex
from pathlib import Path

import pytest
from dotnet_project import DOTNET
from manual import readme_step
from product import run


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


def check_twice(*command, **options):
    outputs = [run(*command, **options) for _ in range(2)]
    assert all(re.fullmatch(r"[0-9A-Z]{24} [1-9]\d{5}\n", output) for output in outputs), outputs
    assert len(set("".join(outputs).split())) == 4


def test_python(install):
    run("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", "venv")
    run("venv/bin/python", "-m", *shlex.split(install("Python", "python", "first.py")))
    check_twice("venv/bin/python", "first.py")


def test_node(install):
    Path("package.json").write_text("{}")
    command = install("Node", "node", "first.mjs", "win-x64")
    run("sh", "-c", f"{command} --offline --no-audit")
    check_twice("node", "first.mjs")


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
