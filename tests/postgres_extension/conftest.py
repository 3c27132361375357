import pytest
from postgres_extension import ExtensionServer, Session, built_versions


@pytest.fixture(scope="session", params=built_versions() or [None])
def major(request):
    if not request.param:
        pytest.skip("the extension is not built: it needs server headers, and no sanitizer")
    return request.param


@pytest.fixture(scope="session")
def server(major):
    settings = {"max_prepared_transactions": 2, "search_path": "scratch, public"}
    with ExtensionServer(major, settings) as server:
        yield server


@pytest.fixture
def db(server):
    """A session in a database that holds only the extension. Making a new one takes far longer."""
    session = Session(server, "postgres")
    session.run("""DROP SCHEMA IF EXISTS scratch, idmint CASCADE;
                   CREATE SCHEMA scratch;
                   GRANT USAGE ON SCHEMA scratch TO PUBLIC;
                   CREATE EXTENSION IF NOT EXISTS idmint SCHEMA public""")
    session.connection.notices.clear()
    yield session
    session.run("""ROLLBACK; RESET ROLE;
                   SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                   WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()""")
    session.connection.close()
