"""Clients of one store, and the record of all that they received."""

import itertools
import json
import os
import signal
import subprocess
from array import array
from collections import defaultdict

from clocks import false_clock
from product import BUILD, idmint
from servers import wait_until

POOL_SIZE = 10**9
# With no random field, two holders of one code in one millisecond make the same ID.
LAYOUT, ID_LENGTH = "time=9,unit=ms,host=1", 10
# Of the 36. The others are claimed for good, so that these soon pass from host to host.
FREE_CODES = 5
LARGEST_BLOCK = 1000  # as in tests/faults/tool_client.c


def count_repeats(values):
    seen, repeats = bytearray(POOL_SIZE // 8 + 1), 0
    for value in values:
        assert 1 <= value <= POOL_SIZE
        repeats += seen[value >> 3] >> (value & 7) & 1
        seen[value >> 3] |= 1 << (value & 7)
    return repeats


class Client:
    """One host: a state directory and a clock, on which a process may be started many times."""

    def __init__(self, folder, store, seeds, clock):
        self.folder, self.store, self.seeds = folder, store, seeds
        folder.mkdir()
        self.values, self.ids, self.log = folder / "values", folder / "ids", folder / "log"
        self.values.touch()
        self.ids.touch()
        self.set_clock(clock)
        self.start()

    def set_clock(self, seconds):
        (self.folder / "new-clock").write_text(f"{seconds:+}\n")
        (self.folder / "new-clock").replace(self.folder / "clock")

    def start(self):
        environment = os.environ | false_clock(
            FAKETIME_TIMESTAMP_FILE=str(self.folder / "clock"),
            FAKETIME_CACHE_DURATION="0",
            FAKETIME_DONT_FAKE_MONOTONIC="1",
        )
        environment["IDMINT_STATE"] = str(self.folder / "state")
        program = BUILD / "tests/faults_client"
        command = [program, self.store, LAYOUT, self.values, self.ids, str(next(self.seeds))]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

    def progress(self):
        assert self.process.poll() is None, self.account()
        return self.values.stat().st_size // 8, self.ids.stat().st_size

    def account(self):
        return f"host {self.folder}, exit {self.process.poll()}:\n{self.log.read_text()[-2000:]}"

    def signal(self, number):
        self.process.send_signal(number)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Fleet:
    def __init__(self, folder, store):
        self.folder, self.store = folder, store
        folder.mkdir()
        self.hosts, self.running, self._seeds = [], [], itertools.count()
        self.sessions, self._sharing = [], []
        idmint("pool", "create", "fleet", "--min", 1, "--max", POOL_SIZE, "--store", store)
        for code in range(FREE_CODES, 36):
            environment = os.environ | {"IDMINT_STATE": str(folder / f"idle{code}")}
            idmint("hosts", "claim", "--layout", LAYOUT, "--store", store, env=environment)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for client in self.hosts:
            client.kill()
        for session in self.sessions:
            session.stopping.set()

    def add(self, count=1, clock=0):
        for _ in range(count):
            folder = self.folder / str(len(self.hosts))
            self.hosts.append(Client(folder, self.store, self._seeds, clock))
            self.running.append(self.hosts[-1])

    def add_sessions(self, sessions, shares_pool):
        """SQL sessions. Those that do not share the clients' pool all draw from one other."""
        for session in sessions:
            session.start()
        self.sessions += sessions
        self._sharing += sessions if shares_pool else []

    def stop(self):
        for session in self.sessions:
            session.stop()
        for client in self.running:
            client.signal(signal.SIGTERM)
        for client in self.running:
            assert client.process.wait(60) == 0, client.account()
        self.running = []

    def received(self):
        in_files = sum(client.values.stat().st_size // 8 for client in self.hosts)
        return in_files + sum(len(session.values) for session in self.sessions)

    def await_progress(self, values=2 * LARGEST_BLOCK):
        """Until each client has made IDs and drawn more than the block that it could have held,
        and each session has committed."""
        commits = {session: session.progress() for session in self.sessions}
        for client, before in [(client, client.progress()) for client in self.running]:

            def went_on(client=client, before=before):
                now = client.progress()
                return now[0] >= before[0] + values and now[1] > before[1]

            try:
                wait_until(went_on, "a client went on")
            except AssertionError as failure:
                raise AssertionError(f"{failure}; {client.account()}") from None
        wait_until(lambda: all(s.progress() > n for s, n in commits.items()), "sessions went on")

    def values(self):
        """All that came from the clients' pool."""
        for client in self.hosts:
            data = client.values.read_bytes()
            yield from array("q", data[: len(data) // 8 * 8])
        for session in self._sharing:
            yield from session.values

    def _values_apart(self):
        return [value for s in self.sessions if s not in self._sharing for value in s.values]

    def repeated_values(self):
        return count_repeats(self.values()) + count_repeats(self._values_apart())

    def _status(self, figure: str) -> int:
        status = idmint("pool", "status", "fleet", "--json", "--store", self.store).stdout
        return int(json.loads(status)[figure])

    def setbacks(self) -> int:
        return self._status("setbacks")

    def gaps(self):
        """In the clients' pool."""
        return self._status("used") - self.received() + len(self._values_apart())

    def check_ids(self):
        """The number of IDs, of those that repeat, and of codes that several hosts have used."""
        ids, holders = [], defaultdict(set)
        for client in self.hosts:
            text = client.ids.read_text()
            for start in range(0, len(text) - ID_LENGTH + 1, ID_LENGTH):
                ids.append(text[start : start + ID_LENGTH])
                holders[ids[-1][-1]].add(client)
        return len(ids), len(ids) - len(set(ids)), sum(len(h) > 1 for h in holders.values())
