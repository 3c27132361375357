"""The ODBC store on real servers: conformance, accounts, settings and formats.

With $IDMINT_TEST_ODBC set to the location of an empty database, `-k named` tests that one.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from etcd_server import make_certificate
from mariadb_server import MariaDBServer, MySQLServer
from postgres_server import PostgresServer, installation
from product import BUILD, ROOT, SANITIZED, idmint, lines, run
from store_client import Client, create_pool

LONG = bool(os.environ.get("IDMINT_LONG"))
LEVELS = ["READ-UNCOMMITTED", "READ-COMMITTED", "REPEATABLE-READ", "SERIALIZABLE"]
KINDS = {"mariadb": MariaDBServer} | ({} if SANITIZED else {"mysql": MySQLServer})
USUAL_LEVELS = {"mariadb": LEVELS[:1], "mysql": LEVELS[3:]}
PASSWORD = "hunter2;}{ =@/?%é"


@pytest.fixture(scope="module", params=KINDS)
def server(request):
    with KINDS[request.param](tcp=True, accounts=True) as running:
        running.kind = request.param
        yield running


@pytest.fixture
def database(server):
    return server.new_database()


@pytest.fixture
def setting(server):
    """setting(NAME, VALUE) changes the server until the test ends."""
    before = {}

    def change(name, value):
        before.setdefault(name, server.execute(f"SELECT @@global.{name}")[0][0])
        server.execute(f"SET GLOBAL {name} = {value if str(value).isdigit() else repr(value)}")

    yield change
    for name, value in before.items():
        change(name, value)


def conforms(location):
    """The variable for sanitizers also picks the smaller sizes."""
    variables = {"IDMINT_TEST_STORE": location} | ({} if LONG else {"IDMINT_SANITIZE": "yes"})
    run(BUILD / "tests/store_conformance", env=os.environ | variables)


def complaint(location, *command):
    failed = idmint("pool", *(command or ["list"]), "--store", location, status=None)
    assert failed.returncode in (1, 2) and "hunter2" not in failed.stderr and not failed.stdout
    return failed.stderr


def draw(location):
    return lines("pool", "draw", "p", "--store", location)


def test_conformance(server, setting):
    variable = "tx_isolation" if server.kind == "mariadb" else "transaction_isolation"
    for level in LEVELS if LONG else USUAL_LEVELS[server.kind]:
        setting(variable, level)
        database = server.new_database()
        conforms(server.url(database))
        # A driver could have chosen another level.
        server.execute(
            "CREATE TABLE seen (level TEXT); CREATE TRIGGER note AFTER INSERT ON idmint_heads "
            f"FOR EACH ROW INSERT INTO seen VALUES (@@session.{variable})",
            database,
        )
        create_pool(server.url(database))
        assert server.execute("SELECT level FROM seen", database) == [[level]]


if LONG:

    def test_threads_and_forked_children_share_pools(server, database):
        run(
            BUILD / "tests/pool_sharing",
            env=os.environ | {"IDMINT_TEST_STORE": server.url(database)},
        )


if not SANITIZED:

    @pytest.mark.parametrize("level", LEVELS if LONG else LEVELS[3:])
    def test_conformance_on_postgres(level):
        level = level.lower().replace("-", " ")
        settings = {"fsync": "on", "synchronous_commit": "on"}
        settings["default_transaction_isolation"] = level
        with PostgresServer(installation("15"), settings, tcp=True) as server:
            location = "odbc:Driver={PostgreSQL Unicode};Server=127.0.0.1;Database=postgres;"
            location += f"Port={server.port};UID=postgres"
            server.execute("CREATE ROLE anon; ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO anon")
            conforms(location)
            granted = "SELECT * FROM information_schema.table_privileges WHERE grantee = 'anon'"
            assert server.execute(granted) == []
            in_force = "current_setting('transaction_isolation')"
            server.execute(f"ALTER TABLE idmint_heads ADD level text DEFAULT {in_force}")
            create_pool(location)
            assert server.execute("SELECT level FROM idmint_heads WHERE pool = '70'") == [(level,)]
            server.execute("ALTER ROLE postgres SET synchronous_commit = off")
            assert "synchronous_commit" in complaint(location, "draw", "p")


if os.environ.get("IDMINT_TEST_ODBC"):

    def test_the_named_database():
        location = os.environ["IDMINT_TEST_ODBC"]
        assert lines("pool", "list", "--store", location) == [], "the database must be empty"
        conforms(location)
        suites = ["pool/test_commands.py", "claim/test_commands.py"]
        suites += [f"files/test_{name}.py" for name in ("dump", "exclude", "export", "release")]
        variables = os.environ | {"IDMINT_TEST_STORE": location}
        run(sys.executable, "-m", "pytest", *suites, cwd=ROOT / "tests", env=variables)


def test_reading_makes_no_tables_and_rivals_make_them_once(server, database):
    location = server.url(database)
    assert lines("pool", "list", "--store", location) == []
    assert f"no pool 'p' in the database '{database}'" in complaint(location, "draw", "p")
    assert server.execute("SHOW TABLES", database) == []
    names = ["P", "a", "b", "p", "q", "r"]
    with ThreadPoolExecutor(len(names)) as threads:
        list(threads.map(lambda name: create_pool(location, name), names))
    assert lines("pool", "list", "--store", location) == names


def test_a_pool_of_codes_keeps_its_format(server, database):
    store = ("--store", server.url(database))
    idmint("pool", "create", "p", "--code", "INV-##", *store)
    codes = lines("pool", "draw", "p", "-n", 100, *store)
    assert sorted(codes) == [f"INV-{number:02}" for number in range(100)]


def test_an_account_with_an_awkward_password_and_few_rights(server, database):
    server.execute(
        f"SET NAMES utf8mb4; CREATE USER {database} IDENTIFIED BY '{PASSWORD}';"
        f"GRANT SELECT, INSERT, UPDATE, DELETE ON {database}.* TO {database}"
    )
    location = server.url(database, f"{database}:{quote(PASSWORD, safe='')}")
    assert "CREATE command denied" in complaint(location, "create", "p", "--min=1", "--max=9")
    create_pool(server.url(database), "first")
    create_pool(location)
    braced = PASSWORD.replace("}", "}}")
    whole = f"odbc:Driver={{MariaDB Unicode}};Server=127.0.0.1;Port={server.port};"
    whole += f"Database={database};UID={database};PWD={{{braced}}}"
    assert draw(location) != draw(whole)
    assert "Access denied" in complaint(server.url(database, f"{database}:hunter2"))
    assert "withheld" in complaint(server.url(database, f"{database}:{database}"))
    assert "withheld" in complaint(whole.split("UID=")[0] + "UID=me PWD=hunter2")


def test_a_port_on_localhost_is_not_taken_for_the_socket(server, database, tmp_path, monkeypatch):
    for variable in ("MYSQL_UNIX_PORT", "MARIADB_UNIX_PORT"):
        monkeypatch.setenv(variable, str(tmp_path / "none"))
    create_pool(f"mariadb://root@localhost:{server.port}/{database}")
    assert draw(f"mysql://root@localhost/{database}?socket={server.socket}")


@pytest.mark.parametrize(
    "name, value",
    [
        ("innodb_flush_log_at_trx_commit", 0),
        ("innodb_flush_log_at_trx_commit", 2),
        ("read_only", 1),
    ],
)
def test_a_server_that_could_lose_a_commit_is_only_read(server, database, setting, name, value):
    location = server.url(database)
    create_pool(location)
    setting(name, value)
    assert name in complaint(location, "draw", "p")
    assert name in idmint("hosts", "claim", "--store", location, status=1).stderr
    assert '"used":"0"' in idmint("pool", "status", "p", "--json", "--store", location).stdout


def test_the_binary_log_must_be_synced_if_it_is_on(server, database, setting):
    setting("sync_binlog", 0)
    # By default only MySQL has it on.
    refusal = create_pool(server.url(database), status=int(server.kind == "mysql")).stderr
    assert ("sync_binlog = 1" in refusal) == (server.kind == "mysql")


def test_tables_must_be_innodb_whatever_the_default(server, database, setting):
    setting("default_storage_engine", "MyISAM")
    create_pool(server.url(database))
    assert draw(server.url(database))
    server.execute("ALTER TABLE idmint_pages ENGINE = MyISAM", database)
    assert "ENGINE = InnoDB" in complaint(server.url(database), "draw", "p")


def test_the_servers_defaults_for_sessions_change_nothing(server, database, setting):
    mode = "ORACLE,EMPTY_STRING_IS_NULL" if server.kind == "mariadb" else "ANSI"
    for name, value in {"sql_select_limit": 1, "sql_mode": mode, "autocommit": 0}.items():
        setting(name, value)
    for name in "pq":
        create_pool(server.url(database), name)
    assert draw(server.url(database)) != draw(server.url(database))
    assert lines("pool", "list", "--store", server.url(database)) == ["p", "q"]
    idmint("pool", "drop", "q", "--yes", "--forget", "--store", server.url(database))
    assert lines("pool", "list", "--store", server.url(database)) == ["p"]


def test_a_packet_that_is_too_small_is_named(server, database, setting, tmp_path):
    location = server.url(database)
    idmint("pool", "create", "p", "--min=1", "--max=99999999", "--store", location)
    (tmp_path / "used").write_text("".join(f"{value}\n" for value in range(1, 20_000)))
    setting("max_allowed_packet", 16384)
    assert "raise max_allowed_packet" in complaint(location, "exclude", "p", tmp_path / "used")
    assert draw(location)


def test_a_deadlock_that_has_only_a_number_is_tried_again(server, database):
    """That is how MySQL's own driver reports one. The variable outlasts the failed statement."""
    create_pool(server.url(database))
    server.execute(
        "DELIMITER //\nCREATE TRIGGER once BEFORE UPDATE ON idmint_heads FOR EACH ROW "
        "IF @failed IS NULL THEN SET @failed = 1; "
        "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1213; END IF",
        database,
    )
    assert draw(server.url(database))


@pytest.mark.parametrize(
    "change, cause",
    [
        ("UPDATE idmint_format SET version = 3", "have format 3"),
        ("UPDATE idmint_heads SET head = CONCAT('63', SUBSTR(head, 3), 'abcd')", "has format 99"),
        ("UPDATE idmint_heads SET head = 'other'", "damaged"),
        ("UPDATE idmint_heads SET next_page = -1", "damaged"),
        ("UPDATE idmint_pages SET contents = CONCAT('x', contents)", "damaged"),
        ("DELETE FROM idmint_pages", "damaged"),
    ],
)
def test_a_newer_or_damaged_pool_is_left_alone(server, database, change, cause):
    create_pool(server.url(database))
    contents = "SELECT * FROM idmint_heads; SELECT * FROM idmint_pages"
    before = server.execute(f"{change}; {contents}", database)
    assert cause in complaint(server.url(database), "draw", "p")
    assert server.execute(contents, database) == before


def test_a_message_that_quotes_a_row_does_not_show_the_key(server, database):
    create_pool(server.url(database), "first")
    server.execute(
        "DELIMITER //\nCREATE TRIGGER quote BEFORE INSERT ON idmint_pages FOR EACH ROW BEGIN "
        "SET @row = CONCAT('row ', LEFT(NEW.contents, 100)); "
        "SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = @row; END",
        database,
    )
    message = complaint(server.url(database), "create", "p", "--min=1", "--max=9")
    assert set(message.split("row ")[1].split()[0]) == {"."}


def test_a_forked_child_gets_a_connection_of_its_own(server, database):
    create_pool(server.url(database))
    with Client(server.url(database)) as client:
        assert [client.ask(line) for line in ("reserve 1", "fork", "reserve 1")] == [0, 1, 2]


@pytest.mark.left_out(lambda case: SANITIZED or case["server"] != "mariadb")
def test_a_fork_does_not_catch_another_thread_inside_the_driver(server, database):
    idmint("pool", "create", "p", "--min=1", f"--max={2**40}", "--store", server.url(database))
    assert run(BUILD / "tests/store_forks", server.url(database), 2000 if LONG else 60) == "0\n"


def test_tls_is_not_given_up_in_silence(tmp_path):
    for name, authority in [("authority", None), ("other", None), ("server", "authority")]:
        make_certificate(tmp_path, name, authority)
    files = {"ssl-cert": tmp_path / "server.pem", "ssl-key": tmp_path / "server.key"}
    checked, other = (f"?sslca={tmp_path}/{n}.pem" for n in ("authority", "other"))
    with MariaDBServer(files, tcp=True) as secure, MariaDBServer(tcp=True) as plain:
        create_pool(secure.url() + checked)
        assert "SSL" in complaint(secure.url() + other)
        for words in (checked, "?sslverify=1"):
            assert "SSL is required" in complaint(plain.url() + words)
        # The same server, under a name that idmint does not take for this machine's.
        remote = plain.url().replace("127.0.0.1", "127.1")
        assert "SSL is required" in complaint(remote) and "sslverify=0" in complaint(remote)
        create_pool(remote + "?sslverify=0")
        assert "SSL" in complaint(secure.url().replace("127.0.0.1", "127.1"))
        for words in ("ssl-mode=REQUIRED", "sslverify=true", "forcetls=1"):
            assert "sslverify=1" in complaint(f"{plain.url()}?{words}")
