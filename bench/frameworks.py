"""Django and SQLAlchemy with an ID and a pool's number in each row, against rows without."""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import size_factor
from postgres_extension import ExtensionServer, built_versions
from product import BUILD, ROOT
from wheels import install_wheel


def main() -> None:
    size = size_factor(__doc__)
    # In the build's folder, because /tmp may be in memory, where a sync costs nothing.
    with TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        install_wheel(folder)
        environment = os.environ | {"PYTHONPATH": name, "IDMINT_STATE": str(folder / "state")}

        def run(label: str, group: str, program: str, database: str) -> None:
            print(label, flush=True)
            tools = subprocess.check_output([ROOT / "scripts/pip-tool", group], text=True).strip()
            command = [f"{tools}/bin/python", "-B", f"{ROOT}/bench/support/{program}_inserts.py"]
            subprocess.check_call([*command, database, str(size)], env=environment, cwd=folder)

        def measure(label: str, engine: str, **database: str) -> None:
            database["ENGINE"] = f"django.db.backends.{engine}"
            run(f"Django, {label}", "django61", "django", json.dumps(database))
            on_server = "postgresql+psycopg://{USER}@/{NAME}?host={HOST}"
            url = (on_server if "HOST" in database else "sqlite:///{NAME}2").format(**database)
            run(f"SQLAlchemy, {label}", "sqlalchemy21", "sqlalchemy", url)

        measure("SQLite", "sqlite3", NAME=str(folder / "shop.db"))
        version = built_versions()[0]
        with ExtensionServer(version, {"fsync": "on"}) as server:
            owner = server.new_role()
            for edition in ("plain SQL edition", "extension"):
                database = server.new_database(owner)
                if edition == "extension":
                    server.execute("CREATE EXTENSION idmint", database=database)
                label = f"PostgreSQL {version}, {edition}"
                measure(label, "postgresql", NAME=database, USER=owner, HOST=server.host)


if __name__ == "__main__":
    main()
