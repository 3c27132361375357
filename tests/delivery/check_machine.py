"""The state directory that the Debian package makes, in a mount namespace with its own /var/lib."""

import json
import os
import subprocess

import pytest
from product import ROOT, run

# The users need not be able to reach the prefix, so it is copied to where they can.
SCRIPT = """
    mount -t tmpfs -o mode=755 none /var/lib
    echo idmint:x:4000: > /var/lib/group
    mount --bind /var/lib/group /etc/group
    getent group idmint > /dev/null
    sh "$1/packaging/postinst" configure
    cp -r "$2" /var/lib/prefix
    chmod -R a+rX /var/lib/prefix
    install -d -m 1777 /var/lib/home
    umask 077
    as() {
        user=$1 groups=$2
        shift 2
        HOME=/var/lib/home setpriv --reuid "$user" --regid "$user" --groups "$groups" \
            /var/lib/prefix/bin/idmint "$@"
    }
    as 4001 4000 new -n 20000 > first &
    as 4002 4000 new -n 20000 > second
    wait $!
    for user in "4001 4000" "4002 4000" "4003 4003"; do as $user state --json; done
"""


def test_members_of_the_group_share_one_mark(prefix, tmp_path):
    probe = ["unshare", "--mount", "mount", "-t", "tmpfs", "none", tmp_path]
    if subprocess.run(probe, capture_output=True).returncode != 0:
        pytest.skip("needs root, and the right to make a mount namespace")
    shell = ["unshare", "--mount", "sh", "-ec", SCRIPT, "sh", ROOT, prefix]
    output = run(*shell, cwd=tmp_path, env={"PATH": os.environ["PATH"]})
    shared, own = ("machine", "/var/lib/idmint"), ("user", "/var/lib/home/.local/state/idmint")
    states = map(json.loads, output.splitlines())
    assert [(state["scope"], state["directory"]) for state in states] == [shared, shared, own]
    ids = [id for name in ("first", "second") for id in (tmp_path / name).read_text().split()]
    assert len(set(ids)) == 40000
