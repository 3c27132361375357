"""What the checks of the language packages share. `make test` leaves them out: they cross-build."""

import os
from pathlib import Path

import pytest
from product import ROOT, run

# The checks change directory.
if "IDMINT_DIST" in os.environ:
    os.environ["IDMINT_DIST"] = os.path.abspath(os.environ["IDMINT_DIST"])
os.environ["ID_VECTORS"] = str(ROOT / "tests/id/vectors.tsv")


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    """packages(language, *targets) is a folder with the language's packages for those targets.

    It is $IDMINT_DIST, which `make dist` filled, or else they are built, once.
    """
    built = {}

    def folder_for(language, *targets):
        if os.environ.get("IDMINT_DIST"):
            return Path(os.environ["IDMINT_DIST"]).resolve()
        if (language, targets) not in built:
            folder = tmp_path_factory.mktemp(f"{language}-packages")
            run(ROOT / "bindings" / language / "build", folder, *targets)
            built[language, targets] = folder
        return built[language, targets]

    return folder_for


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    """A package must work with no library but its own, far from the source."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
