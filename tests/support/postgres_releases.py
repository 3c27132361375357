"""Installing the PostgreSQL scripts of a release, from tests/old_scripts."""

import functools
import tarfile
from pathlib import Path

from postgres_server import SUPERUSER
from product import BUILD, ROOT, VERSION, idmint

EXTENSION_VERSIONS = {"0.1.0": "1.0", "0.2.0": "1.1", "0.3.0": "1.2"}
RELEASES = [release for release in EXTENSION_VERSIONS if release != VERSION]


def current_scripts() -> dict[str, str]:
    """This build's script of each kind."""
    embedded = (BUILD / "src/store/postgres/embedded/schema/install.sql.inc").read_text()
    block = bytes.fromhex(embedded.replace("0x", "").replace(",", "")).decode()
    extension = BUILD / f"postgres/native/idmint--{EXTENSION_VERSIONS[VERSION]}.sql"
    return {
        "client": f"DO $install$ BEGIN\n{block}; END $install$",
        "plain": idmint("sql", "postgres").stdout,
        "extension": extension.read_text(),
    }


@functools.cache
def released_script(kind: str, release: str) -> str:
    with tarfile.open(ROOT / f"tests/old_scripts/{release}.tar.xz") as archive:
        return archive.extractfile(f"{kind}.sql").read().decode()


def install_old(kind: str, db, release: str = "0.1.0") -> None:
    """Installs the "client", "plain" or "extension" kind. The extension runs on today's library."""
    if kind != "extension":
        db.run(released_script(kind, release))
        return
    admin = db.another(SUPERUSER)
    shared = Path(admin.value("SELECT setting FROM pg_config WHERE name = 'SHAREDIR'"))
    script = shared / f"extension/idmint--{EXTENSION_VERSIONS[release]}.sql"
    script.write_text(released_script(kind, release))
    script.chmod(0o644)
    admin.run(f"CREATE EXTENSION idmint VERSION '{EXTENSION_VERSIONS[release]}'")
