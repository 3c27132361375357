"""Django's inserts and loaddata with an IdField and a PoolField, against those without."""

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
    tools = subprocess.check_output([ROOT / "scripts/pip-tool", "django61"], text=True).strip()
    # In the build's folder, because /tmp may be in memory, where a sync costs nothing.
    with TemporaryDirectory(dir=BUILD) as name:
        folder = Path(name)
        install_wheel(folder)
        environment = os.environ | {"PYTHONPATH": name, "IDMINT_STATE": str(folder / "state")}

        def measure(label: str, engine: str, **database: str) -> None:
            print(label, flush=True)
            database["ENGINE"] = f"django.db.backends.{engine}"
            program = [f"{tools}/bin/python", "-B", f"{ROOT}/bench/support/django_inserts.py"]
            arguments = [json.dumps(database), str(size)]
            subprocess.check_call([*program, *arguments], env=environment, cwd=folder)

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
