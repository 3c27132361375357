"""Where the mark goes without a home. Each test has a read-only machine of its own."""

import json
import os
import subprocess

import pytest
from product import BUILD, run

# The working directory keeps the build in reach once /tmp is covered.
MACHINE = """
for place in /tmp /dev/shm /var/lib /mnt; do mount -t tmpfs none $place; done
cp bin/idmint /mnt; cp -P lib/libidmint.so* /mnt
mkdir /mnt/home; chown 7001 /mnt/home
printf 'homed:x:7001:7001::/mnt/home:/bin/sh\\n' >/mnt/passwd
mount --bind /mnt/passwd /etc/passwd
as() {
    user=$1; shift
    setpriv --reuid $user --regid $user --clear-groups env -i LD_LIBRARY_PATH=/mnt "$@"
}
state() { as "$@" /mnt/idmint state --json; }
"""


def on_a_machine(script):
    if os.geteuid() != 0 or subprocess.run(["unshare", "-m", "true"]).returncode != 0:
        pytest.skip("needs root and a mount namespace")
    return run("unshare", "-m", "sh", "-ec", MACHINE + script, cwd=BUILD)


def places(script):
    states = map(json.loads, on_a_machine(script).splitlines())
    return [(state["scope"], state["directory"]) for state in states]


def test_the_accounts_home_stands_in():
    found = places("state 7001; state 7001 HOME=/mnt/home; state 7001 HOME=/ XDG_STATE_HOME=/")
    assert found == [("user", "/mnt/home/.local/state/idmint")] * 3


def test_processes_without_a_home_share_a_folder_and_never_repeat():
    found = places("state 7002; state 7002 HOME=/; state 7002 TMPDIR=/mnt")
    assert found == [("temporary", "/dev/shm/idmint-7002")] * 3
    new = "as 7002 /mnt/idmint new -n 300000 --layout time=7,unit=s,random=5"
    ids = on_a_machine(f"{new} >/mnt/a & {new} >/mnt/b; wait; cat /mnt/a /mnt/b").split()
    assert len(set(ids)) == 600000


@pytest.mark.parametrize(
    "spoil",
    [
        "as 7003 mkdir -m 777 $folder",
        "mkdir -m 700 $folder",
        "as 7002 mkdir -m 770 $folder",
        "as 7002 mkdir -m 700 /mnt/own; as 7002 ln -s /mnt/own $folder",
        "as 7002 touch $folder",
    ],
)
def test_a_folder_that_is_not_private_is_passed_over_for_good(spoil):
    script = f"folder=/dev/shm/idmint-7002; {spoil}; state 7002; rm -d $folder; state 7002"
    assert places(script) == [("temporary", "/tmp/idmint-7002")] * 2


def test_with_nowhere_to_write_ids_still_come():
    shut = "chmod 755 /tmp /dev/shm; "
    assert places(shut + "state 7002 TMPDIR=/mnt; state 7002") == [
        ("temporary", "/mnt/idmint-7002"),
        ("process", ""),
    ]
    assert "only chance" in on_a_machine(shut + "as 7002 /mnt/idmint new --layout 16 2>&1")


def test_a_reset_finds_the_folder_and_a_claim_refuses_it():
    said = on_a_machine("""
        state 7002; for mark in /dev/shm/idmint-7002/mark-*; do : >$mark; done
        as 7002 /mnt/idmint state reset --yes 2>&1
        ! as 7002 /mnt/idmint hosts claim --store /mnt/claims.db 2>&1""")
    assert "1 mark was reset" in said and "no lasting state directory" in said


def test_a_claim_in_a_home_that_cannot_be_written_is_not_passed_over():
    said = on_a_machine("""
        as 7001 /mnt/idmint hosts claim --store /mnt/claims.db
        chmod -R a-w /mnt/home; ! as 7001 /mnt/idmint new 2>&1""")
    assert "Permission denied" in said


def test_a_package_is_warned_once_and_only_of_a_risk():
    script = "chmod 755 /tmp /dev/shm; cp tests/ops_warnings /mnt; "
    script += "as 7002 /mnt/ops_warnings 24 16 16"
    safe, first, second = map(json.loads, on_a_machine(script).splitlines())
    assert (safe["at_risk"], safe["warning"]) == (False, None)
    assert first["fallback_cause"] in first["warning"] and "set IDMINT_STATE" in first["warning"]
    assert (second["at_risk"], second["warning"]) == (True, None)
