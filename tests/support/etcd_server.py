"""A throw-away etcd cluster on loopback.

with EtcdCluster(etcd_program("debian"), size=3) as cluster:
    idmint("pool", "list", "--store", cluster.url())
    cluster.leader().kill()
"""

import base64
import contextlib
import http.client
import json
import os
import shutil
import signal
import ssl
import subprocess
import tempfile
from pathlib import Path

from product import run
from servers import Server, free_ports, wait_until

# conda-forge's is 3.4.16, which can lose a write. It has the etcdctl that Debian's package lacks.
PROGRAMS = {"debian": Path("/usr/bin/etcd"), "conda": Path.home() / ".cache/idmint/etcd/bin/etcd"}
ETCDCTL = PROGRAMS["conda"].with_name("etcdctl")
NO_ANSWER = (OSError, http.client.HTTPException)


def etcd_program(build):
    """The "debian" or the "conda" build, or None if it is not installed. $IDMINT_ETCD, where it
    is set, names a program to test in place of Debian's."""
    if build == "debian" and os.environ.get("IDMINT_ETCD"):
        return Path(os.environ["IDMINT_ETCD"])
    return PROGRAMS[build] if PROGRAMS[build].exists() else None


def encoded(text):
    return base64.b64encode(text.encode() if isinstance(text, str) else text).decode()


def make_certificate(directory, name, authority=None):
    """Writes NAME.pem and NAME.key: an authority's, or one for 127.0.0.1 that `authority` signs."""
    options = ["-subj", f"/O={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
    if authority:
        options += ["-CA", f"{authority}.pem", "-CAkey", f"{authority}.key"]
        options += ["-addext", "subjectAltName=IP:127.0.0.1"]
        options += ["-addext", "basicConstraints=critical,CA:FALSE"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"]
    command = ["openssl", "req", "-x509", "-days", "2", *key, *options]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)


class Member:
    def __init__(self, cluster, name, port, peer_port):
        self.cluster = cluster
        self.name = name
        self.port = port
        self.endpoint = f"127.0.0.1:{port}"
        self.peer_port = peer_port
        self.peer_url = f"http://127.0.0.1:{peer_port}"
        # A fault test may point this at a relay of its own before the cluster starts.
        self.advertised_peer_url = self.peer_url
        self.log = cluster.directory / f"{name}.log"
        self.process = None
        self.is_paused = False

    def identity(self) -> dict[str, object]:
        """The flags from which etcd derives the IDs of the member and of its cluster."""
        cluster = self.cluster
        peers = ",".join(f"{each.name}={each.advertised_peer_url}" for each in cluster.members)
        return {
            "name": self.name,
            "data-dir": cluster.directory / self.name,
            "initial-advertise-peer-urls": self.advertised_peer_url,
            "initial-cluster": peers,
            "initial-cluster-token": cluster.directory.name,
        }

    def start(self):
        """Starts it on the data that it has, if any, and does not wait."""
        cluster = self.cluster
        client_url = f"{'https' if cluster.tls else 'http'}://{self.endpoint}"
        settings = {
            **self.identity(),
            "listen-client-urls": client_url,
            "advertise-client-urls": client_url,
            "listen-peer-urls": self.peer_url,
            **cluster.settings,
        }
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [cluster.program, *(f"--{name}={value}" for name, value in settings.items())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={"ETCD_UNSUPPORTED_ARCH": "arm64"} if os.uname().machine == "aarch64" else {},
            )

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None
            self.is_paused = False

    def restart(self):
        self.kill()
        self.start()

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)
        self.is_paused = True

    def resume(self):
        self.process.send_signal(signal.SIGCONT)
        self.is_paused = False

    def request(self, method, timeout=30, token=None, **fields):
        """Calls the JSON gateway, as in request("kv/range", key=encoded("a"))."""
        if self.cluster.tls:
            context = self.cluster.client_context
            link = http.client.HTTPSConnection(self.endpoint, timeout=timeout, context=context)
        else:
            link = http.client.HTTPConnection(self.endpoint, timeout=timeout)
        with contextlib.closing(link):
            headers = {"Authorization": token} if token else {}
            link.request("POST", f"/v3/{method}", json.dumps(fields), headers)
            reply = link.getresponse()
            body = reply.read()
        if reply.status != 200:
            raise http.client.HTTPException(f"{reply.status}: {body}")
        return json.loads(body)

    def member_id(self):
        """In hexadecimal, as members name each other."""
        return format(int(self.request("maintenance/status")["header"]["member_id"]), "x")

    def leads(self):
        """Whether it takes itself for the leader, and a quorum is behind it."""
        if not self.process or self.is_paused:
            return False
        try:
            status = self.request("maintenance/status", timeout=2)
            if status.get("leader") != status["header"]["member_id"]:
                return False
            self.request("kv/range", timeout=2, key=encoded("any"))
        except NO_ANSWER:
            return False
        return True


class EtcdCluster(Server):
    """With `tls`, clients need a certificate. `settings` are flags of etcd, without the dashes."""

    def __init__(self, program, size=1, tls=False, settings=None, parent=None):
        self.program = program
        self.tls = tls
        self.directory = Path(tempfile.mkdtemp(prefix="idmint-etcd-", dir=parent))
        # A lone member would spend a whole election timeout before it starts to serve.
        self.settings = {"heartbeat-interval": 10, "election-timeout": 100} if size == 1 else {}
        self.settings.update(settings or {})
        ports = free_ports(2 * size)
        self.members = [Member(self, f"member{i}", *ports[2 * i : 2 * i + 2]) for i in range(size)]
        if tls:
            self._make_certificates()

    def _make_certificates(self):
        folder = self.directory
        make_certificate(folder, "authority")
        make_certificate(folder, "server", "authority")
        make_certificate(folder, "client", "authority")
        self.settings |= {
            "cert-file": folder / "server.pem",
            "key-file": folder / "server.key",
            "trusted-ca-file": folder / "authority.pem",
            "client-cert-auth": "true",
        }
        self.client_context = ssl.create_default_context(cafile=folder / "authority.pem")
        self.client_context.load_cert_chain(folder / "client.pem", folder / "client.key")

    def start(self):
        for member in self.members:
            member.start()
        self.leader()

    def close(self):
        for member in self.members:
            member.kill()
        shutil.rmtree(self.directory, ignore_errors=True)

    def back_up(self, *options: str) -> Path:
        snapshot, member = self.directory / "snapshot.db", self.members[0]
        run(ETCDCTL, *options, f"--endpoints={member.endpoint}", "snapshot", "save", snapshot)
        return snapshot

    def restore(self, snapshot: Path) -> None:
        """Under the same names, URLs and token, and so with the same cluster ID."""
        for member in self.members:
            member.kill()
        for member in self.members:
            shutil.rmtree(self.directory / member.name)
            flags = [f"--{name}={value}" for name, value in member.identity().items()]
            run(ETCDCTL, "snapshot", "restore", snapshot, *flags)
        for member in self.members:
            member.start()

    def leader(self):
        """Waits until a member that is running leads, and gives it."""
        return wait_until(self._find_leader, "etcd elected a leader")

    def _find_leader(self):
        for member in self.members:
            if member.leads():
                return member
            ended = member.process and member.process.poll() is not None
            assert not ended, f"etcd ended:\n{member.log.read_text()[-4000:]}"
        return None

    def url(self, prefix="", endpoints=None):
        """The store's location, through all members unless other endpoints are given."""
        hosts = ",".join(endpoints or [member.endpoint for member in self.members])
        if not self.tls:
            return f"etcd://{hosts}/{prefix}"
        files = {"cacert": "authority.pem", "cert": "client.pem", "key": "client.key"}
        query = "&".join(f"{name}={self.directory / file}" for name, file in files.items())
        return f"etcds://{hosts}/{prefix}?{query}"

    def contents(self, prefix):
        """The keys that start with the prefix, and their values."""
        bounds = {"key": encoded(prefix), "range_end": encoded(prefix.encode() + b"\xff")}
        pairs = self.leader().request("kv/range", **bounds).get("kvs", [])
        return {
            base64.b64decode(pair["key"]).decode(): base64.b64decode(pair["value"])
            for pair in pairs
        }
