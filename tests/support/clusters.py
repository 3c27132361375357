"""Stores behind relays, and the faults that each can be given."""

import contextlib
import itertools
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from functools import partial

from etcd_server import EtcdCluster
from postgres_extension import installation_with_extension
from postgres_server import AS_SERVER_USER, PostgresServer
from relay import Relay
from servers import Server, memory_or_disk, wait_until


class Cluster(Server):
    writes = None  # a pattern for the requests that change something

    def __init__(self):
        self.parts = contextlib.ExitStack()

    def close(self):
        self.parts.close()

    def relay(self, *arguments):
        return self.parts.enter_context(contextlib.closing(Relay(*arguments)))

    def replies_lost(self):
        def lost():
            return sum(relay.lost_replies for relay in self.relays)

        goal = lost() + 12
        for relay in self.relays:
            relay.lose_replies_to = self.writes
        wait_until(lambda: lost() >= goal, "replies were lost")
        for relay in self.relays:
            relay.lose_replies_to = None


class Etcd(Cluster):
    writes = rb"/v3/kv/txn[\s\S]*(put|Put)"

    def __init__(self, program):
        super().__init__()
        # A member that restarts replays its log from the last snapshot.
        settings = {"heartbeat-interval": 50, "election-timeout": 500, "snapshot-count": 5000}
        self.etcd = EtcdCluster(program, size=3, settings=settings, parent=memory_or_disk())
        self.isolated = self.isolated_id = None
        self.faults = [self.leader_killed, self.leader_paused, self.leader_cut_off]
        self.faults += [self.replies_lost]

    def start(self):
        for member in self.etcd.members:
            relay = self.relay(
                member.peer_port, lambda request, to=member: self._is_cut(request, to)
            )
            member.advertised_peer_url = f"http://127.0.0.1:{relay.port}"
        self.parts.enter_context(self.etcd)
        self.relays = [self.relay(member.port) for member in self.etcd.members]
        self.url = self.etcd.url(endpoints=[f"127.0.0.1:{relay.port}" for relay in self.relays])

    def _is_cut(self, request, to):
        sender = re.search(rb"X-Server-From: (\w+)", request)
        return to is self.isolated or (sender and int(sender[1], 16) == self.isolated_id)

    def leader_killed(self):
        leader = self.etcd.leader()
        leader.kill()
        self.etcd.leader()
        leader.start()

    def leader_paused(self):
        leader = self.etcd.leader()
        leader.pause()
        self.etcd.leader()
        leader.resume()

    def leader_cut_off(self):
        """From the other members, while clients still reach it."""
        leader = self.etcd.leader()
        self.isolated_id = int(leader.member_id(), 16)
        self.isolated = leader
        others = [member for member in self.etcd.members if member is not leader]
        wait_until(lambda: any(member.leads() for member in others), "another member led")
        time.sleep(0.5)
        self.isolated = self.isolated_id = None

    def snapshot_restored(self) -> Callable[[], None]:
        return partial(self.etcd.restore, self.etcd.back_up())


class Postgres(Cluster):
    """A primary and a standby, which swap places at a failover."""

    writes = rb"idmint\.(reserve|give_back|swap_claim)"

    def __init__(self):
        super().__init__()
        self.lagging = False
        self.faults = [self.crashed, self.replies_lost]

    def start(self):
        settings = {"synchronous_standby_names": "*"}
        settings |= {"wal_keep_size": "256MB", "wal_retrieve_retry_interval": "50ms"}
        # A session that waits for the standby stays after its client has given up.
        settings |= {"max_prepared_transactions": 20, "max_connections": 300}
        binaries = installation_with_extension("15")
        servers = [PostgresServer(binaries, settings, tcp=True) for _ in range(2)]
        for server in servers:
            self.parts.callback(server.close)
        self.primary, self.standby = servers
        self.replication = self.relay(0, lambda _: self.lagging)
        self.primary.start()
        self._rebuild_standby()
        self.relays = [self.relay(server.port) for server in servers]
        self.url = self.url_of("postgres")

    def url_of(self, database):
        hosts = ",".join(f"127.0.0.1:{relay.port}" for relay in self.relays)
        return f"postgresql://postgres@{hosts}/{database}"

    def _rebuild_standby(self):
        standby = self.standby
        shutil.rmtree(standby.data, ignore_errors=True)
        self.replication.target_port = self.primary.port
        copy = [standby.binaries / "pg_basebackup", "--no-sync", "--checkpoint=fast"]
        copy += ["--no-manifest", "--wal-method=fetch", "-D", standby.data]
        subprocess.run([*copy, "-d", self.primary.uri()], cwd="/", check=True, **AS_SERVER_USER)
        (standby.data / "standby.signal").touch()
        source = f"host=127.0.0.1 port={self.replication.port} user=postgres"
        standby.settings["primary_conninfo"] = source
        standby.start()
        self._await_streaming()

    def _is_streaming(self):
        return self.primary.execute("SELECT 1 FROM pg_stat_replication WHERE state = 'streaming'")

    def _await_streaming(self):
        wait_until(self._is_streaming, "the standby streamed")

    def crashed(self):
        self.primary.restart(immediate=True)
        self._await_streaming()

    def cut_standby_off(self):
        """From here on, the primary has commits that the standby lacks."""
        self.lagging = True
        wait_until(lambda: not self._is_streaming(), "the standby was away")

    def promote_standby(self):
        self.primary.stop(immediate=True)
        self.standby.execute("SELECT pg_promote(wait => false)")
        wait_until(
            lambda: self.standby.execute("SELECT 1 WHERE NOT pg_is_in_recovery()"),
            "the standby was promoted",
        )
        self.lagging = False
        self.primary, self.standby = self.standby, self.primary
        self._rebuild_standby()

    def become_asynchronous(self) -> None:
        for server in (self.standby, self.primary):
            server.settings["synchronous_standby_names"] = ""
            server.restart()
        self._await_streaming()

    def lagging_standby_promoted(self) -> Callable[[], None]:
        self.cut_standby_off()

        def promote() -> None:
            reached = 'SELECT last_value FROM idmint."pool:fleet"'
            assert self.standby.execute(reached) < self.primary.execute(reached), "nothing is lost"
            self.promote_standby()

        return promote


class MySQL(Cluster):
    """One server, MariaDB or MySQL, with the binary log on."""

    writes = rb"(UPDATE|INSERT INTO|DELETE FROM) idmint_"

    def __init__(self, kind):
        super().__init__()
        self.kind, self.server_ids = kind, itertools.count(1)
        self.faults = [self.crashed, self.replies_lost, self.server_paused]

    def _new_server(self) -> Server:
        server = self.kind(tcp=True, accounts=True)
        # These do not bear on the installation, so the build's copy of one will do.
        server.settings |= {"log-bin": "binary", "sync-binlog": 1, "max-connect-errors": 10**6}
        server.settings["server-id"] = next(self.server_ids)
        return self.parts.enter_context(server)

    def start(self):
        self.server = self._new_server()
        self.relays = [self.relay(self.server.port)]
        self.url = self.server.url(port=self.relays[0].port)

    def crashed(self):
        self.server.crash_and_restart()

    def server_paused(self):
        """Past the clients' time limit, so that statements take effect after they have given up."""
        self.server.process.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        self.server.process.send_signal(signal.SIGCONT)

    def dump_loaded(self) -> Callable[[], None]:
        """Clients are cut off meanwhile, since a missing table would end them."""
        dump, relay = self.server.dump("shop"), self.relays[0]

        def load() -> None:
            relay.blocks = lambda _: True
            self.server.execute(dump)
            relay.blocks = lambda _: False

        return load

    def replica_promoted(self) -> Callable[[], None]:
        """In MariaDB's words. The replica follows the primary for a moment, and then lags."""
        primary, replica = self.server, self._new_server()
        source = f"MASTER_HOST = '127.0.0.1', MASTER_PORT = {primary.port}, MASTER_USER = 'root'"
        replica.execute(f"CHANGE MASTER TO {source}; {primary.dump('--master-data', 'shop')}")
        file, position = primary.execute("SHOW MASTER STATUS")[0][:2]
        waited = replica.execute(f"START SLAVE; SELECT MASTER_POS_WAIT('{file}', {position}, 120)")
        assert int(waited[0][0]) >= 0
        replica.execute("STOP SLAVE")

        def promote() -> None:
            primary.close()
            replica.execute("RESET SLAVE ALL")
            self.server, self.relays[0].target_port = replica, replica.port

        return promote
