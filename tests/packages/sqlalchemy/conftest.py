"""check_sqlalchemy.py runs these files with the wheel, and names any server in $SHOP_HOST."""

import io
import itertools
import os
import shutil
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine, event

HOST = os.environ.get("SHOP_HOST")
numbers = itertools.count()


class Database:
    """The role of `owner` migrates. That of `server` has only the usual rights on its tables."""

    def __init__(self, folder):
        self.folder, name = folder, f"shop{os.getpid()}_{next(numbers)}"
        if HOST:
            self.owner, self.server = (self.engine(role, name) for role in ("shop", "server"))
            first = self.engine("shop", "postgres", isolation_level="AUTOCOMMIT")
            self.run(f"CREATE DATABASE {name}", engine=first)
            first.dispose()
            self.run(
                "ALTER DEFAULT PRIVILEGES GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO server"
            )
        else:
            self.owner = self.server = create_engine(f"sqlite:///{folder}/{name}.db?timeout=100")
            event.listen(self.owner, "connect", lambda db, _: db.execute("PRAGMA synchronous = 0"))
        self.config = Config(folder / "alembic.ini", stdout=io.StringIO())
        command.init(self.config, str(folder / "migrations"))
        shutil.copy(Path(__file__).with_name("env.py"), folder / "migrations")
        self.config.attributes.update(engine=self.owner, options={"render_as_batch": True})

    @staticmethod
    def engine(role, name, **options):
        return create_engine(f"postgresql+psycopg://{role}@/{name}?host={HOST}", **options)

    def run(self, *statements, engine=None):
        """Gives the last one's rows."""
        with (engine or self.owner).begin() as connection:
            for statement in statements:
                result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None

    def alembic(self, name, *arguments, **options):
        self.config.output_buffer = io.StringIO()
        getattr(command, name)(self.config, *arguments, **options)
        return self.config.output_buffer.getvalue()

    def autogenerate(self, metadata, **options):
        self.config.attributes["options"] |= {"target_metadata": metadata, **options}
        return Path(command.revision(self.config, autogenerate=True).path).read_text()

    def migrate(self, metadata, **options):
        """With no edit by hand, and so that nothing is left for another migration."""
        text = self.autogenerate(metadata, **options)
        self.alembic("upgrade", "head")
        self.alembic("check")
        return text


@pytest.fixture(scope="session")
def new_database(tmp_path_factory):
    made = []
    yield lambda: made.append(Database(tmp_path_factory.mktemp("shop"))) or made[-1]
    for database in made:
        database.owner.dispose()
        database.server.dispose()


@pytest.fixture
def database(new_database):
    return new_database()
