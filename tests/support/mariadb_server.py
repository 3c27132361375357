"""A throw-away MariaDB or MySQL server, with the empty database `shop`.

with MySQLServer() as server:
    subprocess.run(server.client, input=b"SELECT 1")
    idmint("pool", "list", "--store", server.url(server.new_database()))
"""

import contextlib
import ctypes
import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from product import run
from servers import Server, free_ports, make_or_copy, memory_or_disk, wait_until

SERVER = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
CLIENT = shutil.which("mariadb")
MYSQL_SERVER = shutil.which("mysqld", path=Path.home() / ".cache/idmint/mysql/bin")
MYSQL_CLIENT = shutil.which("mysql", path=Path.home() / ".cache/idmint/mysql/bin")


class MariaDBServer(Server):
    """It listens on a private socket, and with `tcp` on loopback too. `settings` are options of the
    server, without the dashes. Only with `accounts` does it check who connects, since MariaDB needs
    a slow installation step for that; root then has no password."""

    program, client_program, dump_program = SERVER, CLIENT, "mariadb-dump"
    needs_accounts = False
    own_settings = {"innodb-log-file-size": "8M", "table-open-cache": 400}

    def __init__(self, settings=None, tcp=False, accounts=False, parent=None):
        self.process = None
        self.accounts = accounts or self.needs_accounts
        self.is_usual = not settings
        self.directory = Path(
            tempfile.mkdtemp(prefix="idmint-maria-", dir=parent or memory_or_disk())
        )
        self.data, self.log = self.directory / "data", self.directory / "log.err"
        self.socket = self.directory / "socket"
        self.port = free_ports(1)[0] if tcp else None
        self.settings = {
            "datadir": self.data,
            "tmpdir": self.directory,
            "log-error": self.log,
            "socket": self.socket,
            **({"user": "root"} if os.geteuid() == 0 else {}),
            **({"port": self.port, "bind-address": "127.0.0.1"} if tcp else {"skip-networking": 1}),
            **self.own_settings,
            **(settings or {}),
        }
        self._numbers = itertools.count()
        self._connect = [self.client_program, "--no-defaults", f"--socket={self.socket}"]
        self._connect += ["--user=root", "--batch", "--skip-column-names"]
        # With --force it goes on after an error, as it does for someone who types `source`.
        self.client = [*self._connect, "--force", "shop"]

    def _options(self):
        return ["--no-defaults", *(f"--{name}={value}" for name, value in self.settings.items())]

    def _install(self):
        script = ["mariadb-install-db", *self._options(), "--skip-test-db"]
        script += ["--auth-root-authentication-method=normal", "--skip-name-resolve"]
        subprocess.run(script, check=True, capture_output=True)

    def start(self):
        self.log.touch()
        if not self.accounts:
            self.data.mkdir()
            self.settings["skip-grant-tables"] = 1
        elif self.is_usual:
            make_or_copy(self.data, self._install, self.program)
        else:
            self._install()
        self._launch()
        self.execute("CREATE DATABASE shop", None)

    def _launch(self):
        self.process = subprocess.Popen([self.program, *self._options()], stdin=subprocess.DEVNULL)
        wait_until(self._answers, "the server answered")

    def _answers(self):
        assert self.process.poll() is None, f"the server ended:\n{self.log.read_text()}"
        return subprocess.run(self._connect, input=b"", capture_output=True).returncode == 0

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def crash_and_restart(self):
        assert self.accounts, "a server that was never installed cannot recover"
        self.kill()
        self._launch()

    def close(self):
        self.kill()
        shutil.rmtree(self.directory, ignore_errors=True)

    def execute(self, sql, database="shop"):
        """Gives the rows, as lists of text."""
        command = [*self._connect, *([database] if database else [])]
        done = subprocess.run(command, input=sql, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return [line.split("\t") for line in done.stdout.splitlines()]

    @contextlib.contextmanager
    def session(self):
        """Gives a function that runs an insert through a driver, and gives the key it reports."""
        driver = ctypes.CDLL("libmariadb.so.3")
        driver.mysql_init.restype = ctypes.c_void_p
        link = ctypes.c_void_p(driver.mysql_init(None))
        driver.mysql_real_connect(link, None, b"root", b"", b"shop", 0, bytes(self.socket), None)

        def insert(statement):
            assert driver.mysql_query(link, statement.encode()) == 0
            return driver.mysql_insert_id(link)

        yield insert
        driver.mysql_close(link)

    def dump(self, *arguments: str) -> str:
        program = Path(self.client_program).with_name(self.dump_program)
        return run(program, "--no-defaults", f"--socket={self.socket}", "--user=root", *arguments)

    def new_database(self, options=""):
        name = f"test{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return name

    def url(self, database="shop", user="root", port=None):
        """The store's location. `port` is that of a relay."""
        if port or self.port:
            return f"mysql://{user}@127.0.0.1:{port or self.port}/{database}"
        return f"mysql://{user}@localhost/{database}?socket={self.socket}"


class MySQLServer(MariaDBServer):
    """conda-forge's MySQL 8.4, from `scripts/conda-tool mysql`."""

    program, client_program, dump_program = MYSQL_SERVER, MYSQL_CLIENT, "mysqldump"
    needs_accounts = True
    own_settings = {"innodb-redo-log-capacity": "16M", "mysqlx": "OFF", "performance-schema": "OFF"}

    def _install(self):
        subprocess.run([self.program, *self._options(), "--initialize-insecure"], check=True)
