"""What every throw-away server needs."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from product import BUILD


def wait_until(condition, what):
    """Gives the first true result of `condition`."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.02)
    return result


def free_ports(count):
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.socket()) for _ in range(count)]
        for probe in probes:
            probe.bind(("127.0.0.1", 0))
        return [probe.getsockname()[1] for probe in probes]


def memory_or_disk():
    """Where to keep data that need only outlast a process: in memory, where there is plenty."""
    roomy = os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > 2**32
    return "/dev/shm" if roomy else "/tmp"


def make_or_copy(data, make, program):
    """Fills a server's data folder. The build keeps what `make` made: a copy is much quicker."""
    version = subprocess.check_output([program, "--version"], text=True)
    number = re.search(r"\d+\.[\d.]+", version.removeprefix(str(program)))[0]
    kept = BUILD / "tests" / "servers" / f"{Path(program).name}-{number}-{os.geteuid()}"
    if kept.exists():
        subprocess.run(["cp", "-a", kept, data], check=True)
        return
    make()
    # Another test may get there first, or the build folder may be gone or read-only.
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        kept.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
            subprocess.run(["cp", "-a", data, scratch], check=True)
            Path(scratch, data.name).rename(kept)


class Server:
    """A `with` block calls start() and then close(), even where the start fails halfway."""

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception):
        self.close()
