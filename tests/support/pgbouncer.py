"""PgBouncer in transaction mode, before a throw-away server."""

import contextlib
import os
import shutil
import socket
import subprocess

import pytest
from postgres_server import AS_SERVER_USER
from servers import free_ports, wait_until


@contextlib.contextmanager
def pgbouncer(server, database, users):
    """Gives its port on 127.0.0.1. It calls the database `shop`, and has two sessions a user."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("pgbouncer is not installed")
    port = free_ports(1)[0]
    (server.directory / "users").write_text("".join(f'"{user}" ""\n' for user in users))
    (server.directory / "pooler.ini").write_text(
        f"[databases]\nshop = host={server.host} port={server.port} dbname={database}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        "auth_type = trust\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 2\n"
    )
    with subprocess.Popen(
        [program, "-q", "pooler.ini"], cwd=server.directory, **AS_SERVER_USER
    ) as process:

        def listens():
            assert process.poll() is None
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            wait_until(listens, "PgBouncer listened")
            yield port
        finally:
            process.kill()
