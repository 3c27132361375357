"""Faults in stores and clients leave gaps, and never a repeat. `make faults` runs it at length."""

import itertools
import os
import random
import signal
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

import pytest
from clusters import Etcd, MySQL, Postgres
from etcd_server import etcd_program
from fleet import Fleet
from fleet_failovers import LIBRARY, RETIREMENT, Failovers
from fleet_setbacks import Setback, SqliteFile
from mariadb_server import MariaDBServer, MySQLServer
from postgres_server import PostgresServer, installation
from product import SANITIZED, idmint, run

pytestmark = pytest.mark.left_out(SANITIZED, reason="libfaketime does not load beside a sanitizer")

SEED = int(os.environ.get("IDMINT_SEED", "1"))
# For each store. Faults are dealt in whole rounds, each of which has every kind once.
LEAST_FAULTS = int(os.environ.get("IDMINT_FAULTS", "1"))
# Without a witness the guarantee covers 32, and each loses far less here than it allows.
LEAST_SETBACKS = min(LEAST_FAULTS // 5 + 1, 24)
# Several times what a busy machine needs. A run that gets here is checked, and then fails.
MOST_SECONDS = 600 + 10 * LEAST_FAULTS


class ClientFaults:
    def __init__(self, fleet, chance):
        self.fleet, self.chance = fleet, chance
        self.faults = [self.client_killed, self.host_lost, self.client_paused, self.clock_wrong]

    def _victim(self):
        return self.chance.choice(self.fleet.running)

    def client_killed(self):
        victim = self._victim()
        victim.kill()
        victim.start()

    def host_lost(self, clock=0):
        """With its state directory; a new host takes its place."""
        victim = self._victim()
        victim.kill()
        self.fleet.running.remove(victim)
        self.fleet.add(clock=clock)

    def client_paused(self):
        """Past its claim, while a new host looks for a code."""
        victim = self._victim()
        victim.signal(signal.SIGSTOP)
        time.sleep(1.2)
        self.fleet.running.remove(victim)
        self.host_lost()
        self.fleet.await_progress()
        self.fleet.running.append(victim)
        victim.signal(signal.SIGCONT)

    def clock_wrong(self):
        """One clock steps. To a new host's, which is ahead, all claims seem to have run out."""
        self._victim().set_clock(self.chance.choice([-3600, -2, 2]))
        self.host_lost(clock=2)
        time.sleep(1.2)
        for client in self.fleet.running:
            client.set_clock(0)


def deal(faults, fleet, chance, least=LEAST_FAULTS):
    """Gives the seconds from each fault's start until all had gone on, by the fault's name."""
    fleet.add(4)
    fleet.await_progress()
    seconds, deadline = defaultdict(list), time.monotonic() + MOST_SECONDS
    for dealt in itertools.count(0, len(faults)):
        if dealt >= least or time.monotonic() > deadline:
            break
        for fault in chance.sample(faults, len(faults)):
            started = time.monotonic()
            try:
                fault()
                fleet.await_progress()
            except AssertionError as failure:
                failure.add_note(f"at {fault.__name__}, after {dealt} faults with seed {SEED}")
                raise
            seconds[fault.__name__].append(time.monotonic() - started)
    fleet.stop()
    return seconds


def check(store, fleet, seconds, repeats_in_moves=0):
    """Prints the store's figures for the table in docs/internals/testing.md."""
    repeats, gaps = fleet.repeated_values(), fleet.gaps()
    ids, repeated_ids, shared_codes = fleet.check_ids()
    dealt = sum(map(len, seconds.values()))
    row = [dealt, fleet.received(), repeats + repeats_in_moves, gaps, ids, repeated_ids]
    print(f"\n| store, seed {SEED} | faults | values | repeats | gaps | IDs | repeats |")
    print(f"| {store} | {' | '.join(f'{figure:,}' for figure in row)} |")
    print(f"  {sum(map(sum, seconds.values())):.0f} s; {shared_codes} codes had several holders")
    for name, times in sorted(seconds.items()):
        print(f"  {name:26} {len(times):3} times; all went on after {median(times):.1f} s")
    assert (repeats, repeats_in_moves, repeated_ids) == (0, 0, 0)
    assert gaps >= 0
    assert shared_codes > 0
    assert dealt >= LEAST_FAULTS, f"time ran out after {MOST_SECONDS} s"


def check_setbacks(store: str, fleet: Fleet, ways: list[tuple], chance: random.Random) -> None:
    """They come after the other faults: claims go back too, so IDs may repeat from here on."""
    before, false_alarms = fleet.received(), fleet.setbacks()
    seconds = deal([Setback(fleet, *way) for way in ways], fleet, chance, LEAST_SETBACKS)
    dealt, repeats = sum(map(len, seconds.values())), fleet.repeated_values()
    noticed = fleet.setbacks() - false_alarms
    print("\n| store | setbacks | on record | values | repeats |")
    print(f"| {store} | {dealt} | {noticed} | {fleet.received() - before:,} | {repeats} |")
    print(f"  {sum(map(sum, seconds.values())):.0f} s")
    assert repeats == 0
    assert LEAST_SETBACKS <= dealt <= noticed <= 2 * dealt


def test_nothing_repeats_on_sqlite(tmp_path: Path) -> None:
    file = SqliteFile(tmp_path)
    ways = [(file.file_copied_back, clients) for clients in ("running", "stopped", "replaced")]
    ways += [(file.file_moved_back, "replaced")]
    with Fleet(tmp_path / "fleet", file.url) as fleet:
        check_setbacks("SQLite", fleet, ways, random.Random(SEED))


def test_nothing_repeats_on_etcd(tmp_path):
    chance = random.Random(SEED)
    with Etcd(etcd_program("debian")) as cluster, Fleet(tmp_path / "fleet", cluster.url) as fleet:
        faults = cluster.faults + ClientFaults(fleet, chance).faults
        check("etcd 3.4", fleet, deal(faults, fleet, chance))
        assert fleet.setbacks() == 0
        ways = [(cluster.snapshot_restored, clients) for clients in ("running", "replaced")]
        check_setbacks("etcd 3.4", fleet, ways, chance)


def test_nothing_repeats_on_postgres(tmp_path):
    chance = random.Random(SEED)
    with Postgres() as cluster, Fleet(tmp_path / "fleet", cluster.url) as fleet:
        failovers = Failovers(cluster, fleet)
        faults = cluster.faults + failovers.faults + ClientFaults(fleet, chance).faults
        seconds = deal(faults, fleet, chance)
        commits = Counter({session.name: session.commits for session in fleet.sessions})
        print(
            f"\n{commits.total():,} safe commits, {failovers.cancelled.total():,} cancelled waits"
        )
        for name in sorted(commits | failovers.cancelled):
            print(f"  {name:26} {commits[name]:7,} commits; {failovers.cancelled[name]} cancelled")
        check("PostgreSQL 15", fleet, seconds, failovers.repeats_in_moves)
        assert set(failovers.cancelled) == {*commits, LIBRARY, RETIREMENT}
        # A server cannot tell these from a recovery that lost something.
        recoveries = [cluster.crashed, *failovers.faults]
        assert fleet.setbacks() == sum(len(seconds[fault.__name__]) for fault in recoveries)

        cluster.become_asynchronous()
        for session in fleet.sessions:
            session.start()
        ways = [(cluster.lagging_standby_promoted, clients) for clients in ("running", "replaced")]
        check_setbacks("PostgreSQL 15", fleet, ways, chance)


ODBC_SERVERS = {"MariaDB": MariaDBServer} | ({"MySQL": MySQLServer} if LEAST_FAULTS > 1 else {})


@pytest.mark.parametrize("name", ODBC_SERVERS)
def test_nothing_repeats_on_odbc(tmp_path, name):
    chance = random.Random(SEED)
    with MySQL(ODBC_SERVERS[name]) as cluster, Fleet(tmp_path / "fleet", cluster.url) as fleet:
        faults = cluster.faults + ClientFaults(fleet, chance).faults
        check(name, fleet, deal(faults, fleet, chance))
        assert fleet.setbacks() == 0
        ways = [(cluster.dump_loaded, "running"), (cluster.replica_promoted, "replaced")]
        if LEAST_FAULTS > 1:
            ways += [(cluster.dump_loaded, "replaced"), (cluster.replica_promoted, "running")]
        check_setbacks(name, fleet, ways if name == "MariaDB" else ways[::2], chance)


def test_the_check_finds_the_repeats_of_a_setback_that_leaves_no_sign(tmp_path: Path) -> None:
    """A server's files are copied while it is shut down, and put back for hosts with no witness."""
    with (
        PostgresServer(installation("15")) as server,
        Fleet(tmp_path / "fleet", server.uri()) as fleet,
    ):

        def repeats_after_drawing() -> int:
            fleet.add(2)
            fleet.await_progress()
            fleet.stop()
            return fleet.repeated_values()

        backup = server.directory / "backup"
        server.stop()
        run("cp", "-a", server.data, backup)
        server.start()
        assert repeats_after_drawing() == 0
        server.stop()
        server.data = backup
        server.start()
        repeats = repeats_after_drawing()
        print(f"\nwith no sign and no witness: {repeats:,} repeats until the setback was declared")
        idmint("pool", "setback", "fleet", "--store", fleet.store)
        assert repeats_after_drawing() == repeats > 0
