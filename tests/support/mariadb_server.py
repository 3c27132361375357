"""A throw-away MariaDB server on a private socket, with one empty database."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from servers import Server, wait_until

SERVER = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
CLIENT = shutil.which("mariadb")


class MariaDBServer(Server):
    """It has no accounts, and so needs no installation step; only this user can reach it."""

    process = None

    def start(self):
        self.directory = Path(tempfile.mkdtemp(prefix="idmint-maria-", dir="/tmp"))
        data, self.log = self.directory / "data", self.directory / "log"
        self.log.touch()
        (data / "shop").mkdir(parents=True)
        place = ["--no-defaults", f"--socket={self.directory}/socket"]
        # With --force it goes on after an error, as it does for someone who types `source`.
        self.client = [CLIENT, *place, "--batch", "--skip-column-names", "--force", "shop"]
        options = [
            f"--datadir={data}",
            f"--tmpdir={self.directory}",
            f"--log-error={self.log}",
            "--skip-networking",
            "--skip-grant-tables",
            "--innodb-log-file-size=8M",
            "--innodb-flush-log-at-trx-commit=0",
            *(["--user=root"] if os.geteuid() == 0 else []),
        ]
        self.process = subprocess.Popen([SERVER, *place, *options], stdin=subprocess.DEVNULL)
        wait_until(self._answers, "MariaDB answered")

    def _answers(self):
        assert self.process.poll() is None, f"MariaDB ended:\n{self.log.read_text()}"
        return subprocess.run(self.client, input=b"", capture_output=True).returncode == 0

    def close(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        shutil.rmtree(self.directory, ignore_errors=True)
