"""Django and SQLAlchemy with an ID and a pool's number in each row, against rows without."""

import json

from measure import size_factor
from postgres_extension import ExtensionServer, built_versions
from wheels import installed_wheel, run_beside_wheel


def main() -> None:
    size = size_factor(__doc__)
    with installed_wheel() as folder:

        def run(label: str, group: str, program: str, database: str) -> None:
            print(label, flush=True)
            run_beside_wheel(folder, group, f"{program}_inserts.py", database, size)

        def measure(label: str, engine: str, **database: str) -> None:
            database["ENGINE"] = f"django.db.backends.{engine}"
            run(f"Django, {label}", "django61", "django", json.dumps(database))
            on_server = "postgresql+psycopg://{USER}@/{NAME}?host={HOST}"
            url = (on_server if "HOST" in database else "sqlite:///{NAME}2").format(**database)
            run(f"SQLAlchemy, {label}", "sqlalchemy21", "sqlalchemy", url)

        measure("SQLite", "sqlite3", NAME=str(folder / "shop.db"))
        version = built_versions()[-1]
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
