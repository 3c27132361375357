"""These checks build and install the committed tree again, so `make test` leaves them out."""

import os
import shutil

import pytest
from postgres_server import PostgresServer, installation
from product import ROOT, run


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git URL whose branch main is this checkout's HEAD."""
    folder = tmp_path_factory.mktemp("repository")
    run("git", "init", "--quiet", "--bare", "--initial-branch=main", folder)
    run("git", "-C", folder, "fetch", "--quiet", "--update-shallow", ROOT, "HEAD:main")
    return f"file://{folder}"


@pytest.fixture(scope="session")
def delivered(repository, tmp_path_factory):
    """What `make install` and `make package` give from a clone, with clang. The clone is gone."""
    folder = tmp_path_factory.mktemp("delivered")
    clone = folder / "clone"
    run("git", "clone", "--quiet", repository, clone)
    flags = "CMAKE_FLAGS=-DCMAKE_C_COMPILER=clang -DIDMINT_WERROR=ON"
    places = ["PREFIX=/opt/idmint", f"DESTDIR={folder}/staged"]
    # In the folder that the packages are built in, so that the tree is compiled once.
    run("make", "-C", clone, "install", "BUILD=build/package", flags, *places)
    run("make", "-C", clone, "package")
    for package in clone.glob("build/package/*.deb"):
        shutil.move(package, folder)
    shutil.rmtree(clone)
    return folder


@pytest.fixture(scope="session")
def prefix(delivered):
    """Installed through DESTDIR, and then moved."""
    return (delivered / "staged/opt/idmint").rename(delivered / "prefix")


@pytest.fixture
def installed(prefix, monkeypatch, tmp_path):
    """The environment of someone who uses that prefix."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{prefix}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("PKG_CONFIG_PATH", f"{prefix}/lib/pkgconfig")
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{prefix}/lib")
    return prefix


@pytest.fixture(scope="session")
def postgres():
    with PostgresServer(installation("15")) as server:
        yield server
