"""Installing the PostgreSQL scripts of a release, from tests/old_scripts."""

import functools
import tarfile
from pathlib import Path

from postgres_server import SUPERUSER
from product import ROOT

# With the version of each one's extension.
RELEASES = {"0.1.0": "1.0", "0.2.0": "1.1"}


@functools.cache
def _script(kind: str, release: str) -> str:
    with tarfile.open(ROOT / f"tests/old_scripts/{release}.tar.xz") as archive:
        return archive.extractfile(f"{kind}.sql").read().decode()


def install_old(kind: str, db, release: str = "0.1.0") -> None:
    """Installs the "client", "plain" or "extension" kind. The extension runs on today's library."""
    if kind != "extension":
        db.run(_script(kind, release))
        return
    admin = db.another(SUPERUSER)
    shared = Path(admin.value("SELECT setting FROM pg_config WHERE name = 'SHAREDIR'"))
    script = shared / f"extension/idmint--{RELEASES[release]}.sql"
    script.write_text(_script(kind, release))
    script.chmod(0o644)
    admin.run(f"CREATE EXTENSION idmint VERSION '{RELEASES[release]}'")
