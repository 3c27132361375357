import contextlib

import pytest
from postgres_editions import Edition, PoolSession, new_server, usual_editions
from postgres_extension import built_versions


@pytest.fixture(scope="module")
def server_of():
    """Gives the server of a version, which is started on first use."""
    servers = {}
    with contextlib.ExitStack() as stack:

        def server_of(version):
            if version not in servers:
                servers[version] = stack.enter_context(new_server(version))
            return servers[version]

        yield server_of


@pytest.fixture(scope="module", params=usual_editions("plain", "extension"))
def edition(request, server_of):
    kind, version = request.param.split("-")
    if kind == "extension" and version not in built_versions():
        pytest.skip(f"the extension is not built for PostgreSQL {version}")
    return Edition(kind, server_of(version), version)


@pytest.fixture(scope="module")
def shared_database(edition):
    with contextlib.closing(edition.new_session()) as session:
        return session.database


@pytest.fixture
def db(edition, shared_database):
    """The owner's session in a database with no pool `p` and no table `t`."""
    with contextlib.closing(PoolSession(edition.server, shared_database, edition.owner)) as session:
        # Not through the view, which takes a new session longer than most tests do.
        session.run("""DROP TABLE IF EXISTS t;
                       DO $$ BEGIN IF to_regclass('idmint.pool') IS NOT NULL THEN
                           PERFORM idmint.drop_pool(current_user, name, true) FROM idmint.pool;
                       END IF; END $$""")
        session.connection.notices.clear()
        yield session


@pytest.fixture
def fresh(edition):
    """The owner's session in a database of the test's own."""
    with contextlib.closing(edition.new_session()) as session:
        yield session
