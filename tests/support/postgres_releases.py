"""The PostgreSQL scripts of each release, put together from git's history as its build did."""

import functools
import re
import subprocess
from pathlib import Path

import pytest
from postgres_server import SUPERUSER
from product import ROOT

# The commit, the folder of the SQL, and the version of the extension.
RELEASES = {
    "0.1.0": ("d0c639d", "src/store/postgres/sql", "1.0"),
    "0.2.0": ("628c025", "postgres", "1.1"),
}


def _file(commit: str, path: str) -> str:
    shown = subprocess.run(["git", "-C", ROOT, "show", f"{commit}:{path}"], capture_output=True)
    if shown.returncode != 0:
        pytest.skip(f"this needs a git checkout that has commit {commit}")
    return shown.stdout.decode()


@functools.cache
def _assembled(release: str, name: str) -> str:
    commit, folder, _ = RELEASES[release]
    text = _file(commit, f"{folder}/{name}")
    text = re.sub(r"\\ir ([\w/]+\.sql)", lambda line: _assembled(release, line[1]), text)
    return text.replace("@code_version@", str(list(RELEASES).index(release) + 1))


@functools.cache
def _script(kind: str, release: str) -> str:
    if release == "0.1.0" and kind == "extension":
        parts = ("start", "type", "ids", "pools")
        texts = [_file(RELEASES[release][0], f"ext/postgres/sql/{part}.sql") for part in parts]
        return "\n".join([*texts, _assembled(release, "pools.sql")])
    if release == "0.1.0":
        return _assembled(release, f"{kind}.sql")
    if kind == "client":
        block = _assembled(release, "schema/install.sql")
        return f"DO $install$ DECLARE upgrading boolean := false; BEGIN\n{block}; END $install$"
    if kind == "plain":
        return _assembled(release, "plain/edition.sql")
    text = _assembled(release, "extension/sql/install.sql")
    return text.replace("CREATE FUNCTION idmint_", "CREATE OR REPLACE FUNCTION idmint_")


def install_old(kind: str, db, release: str = "0.1.0") -> None:
    """Installs the "client", "plain" or "extension" kind. The extension runs on today's library."""
    if kind != "extension":
        db.run(_script(kind, release))
        return
    admin = db.another(SUPERUSER)
    version = RELEASES[release][2]
    shared = Path(admin.value("SELECT setting FROM pg_config WHERE name = 'SHAREDIR'"))
    script = shared / f"extension/idmint--{version}.sql"
    script.write_text(_script(kind, release).replace("@managing@", "idmint_plpgsql"))
    script.chmod(0o644)
    admin.run(f"CREATE EXTENSION idmint VERSION '{version}'")
