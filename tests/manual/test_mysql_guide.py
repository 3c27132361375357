"""guides/mysql.md on both servers: a drawn primary key under load, dumped, and failed over."""

import os
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from manual import shape, steps_in
from mariadb_server import MariaDBServer, MySQLServer
from product import BUILD, ROOT, idmint
from servers import wait_until

SECTIONS = re.split("(?m)^## ", (ROOT / "docs/guides/mysql.md").read_text())[1:]
STORE, DEFAULT, CRON, INSERT, BACK_UP = map(steps_in, SECTIONS)
ROUNDS = 400 if os.environ.get("IDMINT_LONG") else 20
ADD = "INSERT INTO customer (name) VALUES ('Bo'); SELECT @customers_pool_last;\n"


def logging(kind, number):
    class Logging(kind):
        def _launch(self):
            # Here, so that the data is a copy of the usual one. That copy has its UUID too.
            (self.data / "auto.cnf").unlink(missing_ok=True)
            self.settings |= {"server-id": number, "log-bin": "binlog", "sync-binlog": 1}
            super()._launch()

    return Logging(tcp=True, accounts=True)


@pytest.fixture(scope="module", params=[MariaDBServer, MySQLServer], ids=["mariadb", "mysql"])
def server(request):
    with logging(request.param, 1) as running:
        yield running


def follow(server, steps, folder):
    """Runs the steps against a server, and gives the words that they print."""
    options = f"--no-defaults --socket={server.socket} --user=root"
    dump = Path(server.client_program).with_name(server.dump_program)
    script = f'mysql() {{ command {server.client_program} {options} "$@"; }}\n'
    script += f'mysqldump() {{ command {dump} {options} "$@"; }}\n'
    script += "\n".join(command for command, _ in [STORE[0], *steps])
    done = subprocess.run(
        [
            "bash",
            "-eo",
            "pipefail",
            "-c",
            re.sub(r"mysql://\S*", shlex.quote(server.url()), script),
        ],
        cwd=folder,
        env=os.environ | {"PATH": f"{BUILD}/bin:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert shape(done.stdout) == shape("".join(shown for _, shown in steps))
    # The store itself says so when it was set back.
    assert all("set back" in line or "setback" in line for line in done.stderr.splitlines())
    return done.stdout.split()


@pytest.fixture
def shop(server, tmp_path):
    server.execute("DROP DATABASE shop; CREATE DATABASE shop", None)
    follow(server, STORE + DEFAULT + CRON, tmp_path)
    return server


def column(server, query):
    return [row[0] for row in server.execute(query)]


def left(server):
    return int(column(server, "SELECT Remaining FROM customers_pool_left")[0])


def test_sixteen_sessions_learn_their_keys_while_cron_tops_up(shop, tmp_path):
    follow(shop, CRON, tmp_path)
    assert left(shop) == 10_000
    (key,) = follow(shop, INSERT, tmp_path)
    assert column(shop, f"SELECT length(ref) FROM customer WHERE id = {key}") == ["16"]
    with shop.session() as insert:
        reported = insert("INSERT INTO customer (name) VALUES ('Bo')")
    assert column(shop, "SELECT id FROM customer WHERE name = 'Bo'") == [str(reported)]
    assert left(shop) == 9998
    shop.execute("INSERT INTO customer (name) VALUES " + ",".join(["('Bo')"] * 4900))

    def work(session):
        level = ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"][session % 3]
        script = f"SET SESSION TRANSACTION ISOLATION LEVEL {level};"
        add = ADD.replace("Bo", str(session))
        return column(
            shop, script + f"BEGIN; {add} ROLLBACK; BEGIN; {add * 2} COMMIT; {add}" * ROUNDS
        )

    with ThreadPoolExecutor(16) as threads:
        sessions = [threads.submit(work, session) for session in range(16)]
        while not all(session.done() for session in sessions):
            follow(shop, CRON, tmp_path)
    follow(shop, CRON, tmp_path)
    learnt = [session.result() for session in sessions]
    assert len({key for keys in learnt for key in keys}) == 16 * 4 * ROUNDS
    kept = [[key, str(n)] for n, keys in enumerate(learnt) for i, key in enumerate(keys) if i % 4]
    stored = shop.execute("SELECT id, name FROM customer WHERE name NOT IN ('Ada', 'Bo')")
    assert sorted(stored) == sorted(kept) and left(shop) >= 5000


def test_a_default_dump_goes_on_without_a_repeat(shop, tmp_path):
    taken = column(shop, ADD * 100)
    follow(shop, BACK_UP[:1], tmp_path)
    taken += column(shop, ADD * 500)
    follow(shop, BACK_UP[1:2], tmp_path)
    with ThreadPoolExecutor(8) as threads:
        scripts = [f"BEGIN; {ADD * 5} ROLLBACK; {ADD * 20}"] * 8
        taken += sum(threads.map(lambda script: column(shop, script), scripts), [])
    assert 2200 < left(shop) < 5000
    follow(shop, CRON, tmp_path)
    taken += follow(shop, INSERT, tmp_path)
    assert left(shop) > 10_000 and len(set(taken)) == 801

    # A top-up ahead of the first take leaves out all the rows of the dump.
    follow(shop, BACK_UP[1:], tmp_path)
    assert left(shop) == 10_000 and len(set(taken + column(shop, ADD * 50))) == 851


def test_a_restart_skips_nothing_but_a_copy_of_the_files_does(shop):
    shop.execute(ADD)
    shop.kill()
    backup = shutil.copytree(shop.data, shop.directory / "backup", copy_function=shutil.copy)
    type(shop).__base__._launch(shop)
    taken = column(shop, ADD * 10)
    assert left(shop) == 9989
    shop.kill()
    shutil.rmtree(shop.data)
    backup.rename(shop.data)
    shop._launch()
    assert len(set(taken + column(shop, ADD * 10))) == 20


def test_a_lagging_replica_has_the_same_keys_and_is_promoted_without_a_repeat(server, tmp_path):
    is_mysql = isinstance(server, MySQLServer)
    server.execute("DROP DATABASE shop; CREATE DATABASE shop", None)
    file, place, *_ = server.execute(f"SHOW {'BINARY LOG' if is_mysql else 'MASTER'} STATUS")[0]
    source = f"CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = {server.port}, "
    source += f"MASTER_USER = 'root', MASTER_LOG_FILE = '{file}', MASTER_LOG_POS = {place};"
    if is_mysql:
        source = source.replace("MASTER_", "SOURCE_").replace("MASTER", "REPLICATION SOURCE")
    with logging(type(server).__base__, 2) as replica:
        replica.execute(source + "START REPLICA")
        follow(server, STORE + DEFAULT + CRON, tmp_path)
        taken = column(server, f"{ADD * 50} BEGIN; {ADD * 5} ROLLBACK; {ADD * 50}")
        server.execute("CREATE TABLE caught_up (id int)")
        wait_until(lambda: replica.execute("SHOW TABLES LIKE 'caught%'"), "the replica caught up")
        keys = "SELECT id FROM customer ORDER BY id"
        assert column(replica, keys) == column(server, keys)
        replica.execute("STOP REPLICA")
        taken += column(server, ADD * 300) + column(replica, ADD * 300)
        follow(replica, CRON, tmp_path)
        taken += follow(replica, INSERT, tmp_path)
        assert len(set(taken)) == 706 and left(replica) > 10_000


def test_statement_logging_and_a_missing_right(server):
    database = server.new_database()
    server.execute("CREATE TABLE sale (id int PRIMARY KEY)", database)
    server.execute(f"CREATE USER maker@localhost; GRANT ALL ON {database}.* TO maker@localhost")
    idmint("pool", "create", name := type(server).__base__.__name__, "--min=1", "--max=99")
    export = ("pool", "export", name, "-n3", "--format=mysql", "--default-for=sale.id")
    script, logged = idmint(*export).stdout, "SET binlog_format = 'STATEMENT';\n"

    def errors(sql, user="root"):
        client = [*server.client[:-2], f"--user={user}", database]
        return subprocess.run(client, input=sql, capture_output=True, text=True).stderr

    insert = "INSERT INTO sale VALUES (NULL);"
    assert "SUPER" in errors(script, "maker")
    assert "set binlog_format to ROW" in errors(logged + script)
    assert errors(script) == ""
    assert "already loaded" in errors(script)
    assert "set binlog_format to ROW" in errors(logged + insert)
    assert errors(insert * 3) == "" and "no free value" in errors(insert)
