"""The Python and C# packages, built and installed, beside the command."""

import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from product import ROOT, lines, run

HERE = Path(__file__).parent
VERSION = lines("--version")[0].split()[1]
EXAMPLE_OUTPUT = r"[0-9A-Z]{16} [1-9]\d{5}\nmade at 20\d\d-.*\n"


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    run(ROOT / "scripts/build-bindings", "python", folder)
    run("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", folder)
    wheel = folder / f"idmint-{VERSION}-py3-none-any.whl"
    run(folder / "bin/python", "-m", "pip", "install", "--no-index", wheel)
    return folder / "bin/python"


@pytest.fixture(scope="module")
def dotnet(tmp_path_factory):
    """The commands that run the example and the checks, both built on the package."""
    folder = tmp_path_factory.mktemp("dotnet")
    run(ROOT / "scripts/build-bindings", "dotnet", folder)
    assert (folder / f"Idmint.{VERSION}.nupkg").exists()
    commands = []
    for source in (ROOT / "examples/csharp/Keys.cs", HERE / "Checks.cs"):
        project = folder / source.stem
        project.mkdir()
        for file in (source, ROOT / "examples/csharp/Keys.csproj"):
            shutil.copy(file, project)
        # A cache of its own, which cannot hold an older package of this version.
        cache = os.environ | {"NUGET_PACKAGES": str(folder / "cache")}
        build = ["build", project, "--source", folder, "--output", project / "out"]
        run(ROOT / "scripts/dotnet", *build, env=cache)
        commands.append([ROOT / "scripts/dotnet", project / "out/Keys.dll"])
    return commands


def test_python(installed, python):
    assert re.fullmatch(EXAMPLE_OUTPUT, run(python, ROOT / "examples/keys.py"))
    run(python, "-m", "pytest", HERE / "python_package.py")


def test_csharp(installed, dotnet):
    example, checks = dotnet
    assert re.fullmatch(EXAMPLE_OUTPUT, run(*example))
    assert run(*checks) == "passed\n"


def test_both_draw_beside_the_command(installed, python, dotnet):
    run(*["idmint", "pool", "create", "shared", "--min", "1", "--max", "303000"])
    in_python = """import idmint
with idmint.Generator() as ids, idmint.Pool(idmint.Store(), "shared", largest_block=1000) as pool:
    for _ in range(100000):
        print(ids.new(), pool.draw())"""
    in_shell = "for i in $(seq 100); do idmint new -n 1000; idmint pool draw shared -n 1000; done"
    commands = [[python, "-c", in_python], [*dotnet[1], "draw"], ["sh", "-ec", in_shell]]
    with ThreadPoolExecutor() as threads:
        words = " ".join(threads.map(lambda command: run(*command), commands)).split()
    assert len({word for word in words if len(word) == 16}) == 300000
    words += run(*["idmint", "pool", "draw", "shared", "-n", "3000"]).split()
    assert sorted(int(word) for word in words if len(word) < 16) == list(range(1, 303001))
