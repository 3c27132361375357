"""A throw-away PostgreSQL server on a private socket.

    with PostgresServer(installation("15")) as server:
        database = server.new_database()
        server.connect(database).cursor().execute("SELECT 1")

Under root the server runs as the user `postgres`, who must be able to read its installation.
"""

import atexit
import contextlib
import functools
import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import psycopg2
from servers import Server, free_ports, make_or_copy, memory_or_disk, wait_until

INSTALLATIONS = {
    "15": Path("/usr/lib/postgresql/15/bin"),
    "18": Path.home() / ".cache/idmint/postgresql18/bin",
}
SUPERUSER = "postgres"
AS_ROOT = os.geteuid() == 0
# Options of subprocess that make a program run as the server's user.
AS_SERVER_USER = {"user": "postgres", "group": "postgres", "extra_groups": []} if AS_ROOT else {}

# Crashes in tests end processes, not the machine, so what was written counts as on disk.
QUICK_SETTINGS = {"fsync": "off", "shared_buffers": "32MB", "jit": "off", "autovacuum": "off"}


def server_directory(parent="/tmp"):
    """A new folder that belongs to the server's user, with a path short enough for a socket."""
    directory = Path(tempfile.mkdtemp(prefix="idmint-pg-", dir=parent))
    if AS_ROOT:
        shutil.chown(directory, "postgres", "postgres")
    return directory


def _home_for(settings):
    """Memory, where there is plenty: a disk can take longer to delete a server than to test it.

    A caller that sets `fsync` either way cares about the disk, and gets one.
    """
    return "/tmp" if "fsync" in settings else memory_or_disk()


def _link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


@functools.cache
def installation(version):
    """The bin folder of version "15" or "18" where the server's user can run it, or None."""
    binaries = INSTALLATIONS[version]
    if not (binaries / "postgres").exists():
        return None
    if subprocess.run(["test", "-x", binaries / "postgres"], **AS_SERVER_USER).returncode == 0:
        return binaries
    folders = [binaries.parent / part for part in ("bin", "lib", "share")]
    return scratch_copy(folders)[0]


def scratch_copy(folders, ignore=None):
    """Copies of an installation's folders, bin first, that the server's user can run."""
    directory = server_directory()
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    prefix = Path(os.path.commonpath(folders))
    new_prefix = Path(f"{directory}/".ljust(len(str(prefix)), "p"))
    copies = [new_prefix / folder.relative_to(prefix) for folder in folders]
    for folder, copy in zip(folders, copies, strict=True):
        shutil.copytree(folder, copy, symlinks=True, ignore=ignore, copy_function=_link_or_copy)
    if (prefix / "conda-meta").exists():
        # Conda's programs do not look beside themselves, but take any prefix of the same length.
        for name in ("postgres", "initdb", "pg_config"):
            program = copies[0] / name
            code = program.read_bytes().replace(bytes(prefix), bytes(new_prefix))
            program.unlink()  # it is a link to the original
            program.write_bytes(code)
            program.chmod(0o755)
    return copies


class PostgresServer(Server):
    """`settings` go into postgresql.conf. With `tcp`, it also listens on 127.0.0.1."""

    def __init__(self, binaries, settings=None, tcp=False):
        self.binaries = Path(binaries)
        self.directory = server_directory(_home_for(settings or {}))
        self.data = self.directory / "data"
        self.log = self.directory / "log"
        self.host = "127.0.0.1" if tcp else str(self.directory)
        self.port = free_ports(1)[0] if tcp else 5432
        self.process = None
        self.arguments = []  # for the next start
        self.settings = {
            **QUICK_SETTINGS,
            "listen_addresses": "127.0.0.1" if tcp else "",
            "port": self.port,
            "unix_socket_directories": self.directory,
            **(settings or {}),
        }
        self._numbers = itertools.count(1)

    def _as_server(self):
        # The sanitizers' and libfaketime's preloads are not for the server.
        environment = {"PATH": os.environ["PATH"], "LC_ALL": "C"}
        return {"cwd": self.directory, "env": environment, **AS_SERVER_USER}

    def _run_initdb(self):
        options = ["--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C", "--wal-segsize=1"]
        result = subprocess.run(
            [self.binaries / "initdb", *options, "-U", SUPERUSER, self.data],
            capture_output=True,
            text=True,
            **self._as_server(),
        )
        assert result.returncode == 0, result.stderr

    def upgrade_from(self, old):
        """Stops the other server, and takes over its data with pg_upgrade."""
        old.stop()
        as_server = {"cwd": self.directory, "check": True, **AS_SERVER_USER}
        options = ["--no-sync", "--encoding=UTF8", "--locale=C", "--wal-segsize=1", "-U", SUPERUSER]
        subprocess.run([self.binaries / "initdb", *options, self.data], **as_server)
        places = ["-b", old.binaries, "-B", self.binaries, "-d", old.data, "-D", self.data]
        subprocess.run([self.binaries / "pg_upgrade", "-N", "-U", SUPERUSER, *places], **as_server)

    def start(self):
        """Starts it, on the data that is there already if any, and waits until it answers."""
        if not self.data.exists():
            make_or_copy(self.data, self._run_initdb, self.binaries / "postgres")
        settings = {"max_wal_size": "1GB", **self.settings}
        lines = [f"{name} = '{value}'\n" for name, value in settings.items()]
        (self.data / "postgresql.conf").write_text("".join(lines))
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [self.binaries / "postgres", "-D", self.data, *self.arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **self._as_server(),
            )
        wait_until(self._answers, "PostgreSQL answered")

    def _answers(self):
        assert self.process.poll() is None, f"PostgreSQL ended:\n{self.log.read_text()}"
        try:
            self.connect().close()
        except psycopg2.OperationalError:
            return False
        return True

    def stop(self, immediate=False):
        """An immediate stop writes nothing more, and the next start recovers as after a crash."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT if immediate else signal.SIGINT)
            self.process.wait(120)
            self.process = None

    def restart(self, immediate=False):
        self.stop(immediate)
        self.start()

    def close(self):
        self.stop(immediate=True)
        shutil.rmtree(self.directory, ignore_errors=True)

    @contextlib.contextmanager
    def paused(self):
        """Freezes the server and all its sessions, so that clients get no answer."""
        server = self.process.pid
        os.kill(server, signal.SIGSTOP)
        children = Path(f"/proc/{server}/task/{server}/children").read_text().split()
        try:
            _signal_all(children, signal.SIGSTOP)
            yield
        finally:
            _signal_all([*children, server], signal.SIGCONT)

    def crash_with_unflushed_log(self, action):
        """Gives the result of `action`, after a crash that loses what it did not itself flush."""
        writers = self.execute(
            "SELECT pid FROM pg_stat_activity "
            "WHERE backend_type IN ('walwriter', 'background writer')"
        )
        stopped = [process for (process,) in writers]
        _signal_all(stopped, signal.SIGSTOP)
        try:
            return action()
        finally:
            # They find the order to quit waiting for them.
            _signal_all(stopped, signal.SIGQUIT)
            self.process.send_signal(signal.SIGQUIT)
            _signal_all(stopped, signal.SIGCONT)
            self.restart(immediate=True)

    def uri(self, database="postgres", user=SUPERUSER):
        return f"postgresql://{user}@{quote(self.host, safe='')}:{self.port}/{database}"

    def connect(self, database="postgres", user=SUPERUSER):
        """A psycopg2 connection in autocommit mode."""
        connection = psycopg2.connect(host=self.host, port=self.port, dbname=database, user=user)
        connection.autocommit = True
        return connection

    def execute(self, statement, parameters=None, database="postgres", user=SUPERUSER):
        """Runs a statement in a session of its own, and gives its rows if it has any."""
        with contextlib.closing(self.connect(database, user)) as connection:
            cursor = connection.cursor()
            cursor.execute(statement, parameters)
            return cursor.fetchall() if cursor.description else None

    def new_role(self):
        """The name of a new role that can log in and has no other right."""
        name = f"role_{next(self._numbers)}"
        self.execute(f"CREATE ROLE {name} LOGIN")
        return name

    def new_database(self, owner=SUPERUSER, template=None, options=""):
        name = f"database_{next(self._numbers)}"
        if template:
            options += f" TEMPLATE {template}"
        elif self.settings["fsync"] == "off":
            # It takes a quarter of the time. A test's own template is copied as users copy theirs.
            options += " STRATEGY file_copy"
        self.execute(f"CREATE DATABASE {name} OWNER {owner} {options}")
        return name

    def run(self, program, *arguments, input=None, check=True):
        """Runs a client program of this installation, such as pg_dump."""
        result = subprocess.run(
            [self.binaries / program, *map(str, arguments)],
            input=input,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == 0 or not check, result.stderr
        return result

    def psql(self, script, database="postgres", user=SUPERUSER, check=True):
        """Runs a script, which stops at its first error."""
        options = ["-X", "-q", "-A", "-t", "-v", "ON_ERROR_STOP=1", self.uri(database, user)]
        return self.run("psql", *options, input=script, check=check)


def _signal_all(processes, number):
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(process), number)
