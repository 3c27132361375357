"""What deployment.md and layouts.md say of containers, with namespaces standing in for them."""

import json
import os
import re
import shutil
import subprocess

import pytest
from postgres_server import PostgresServer, installation
from product import IDMINT, ROOT, idmint, lines

READ_ONLY = "for place in /tmp /dev/shm /var/lib ~root; do mount --bind -o ro $place $place; done"
TEN_YEARS = 10 * 365.25 * 86400


def contained(set_up, *arguments, state=None, status=0):
    if os.geteuid() != 0 or subprocess.run(["unshare", "-mu", "true"]).returncode != 0:
        pytest.skip("needs root and namespaces")
    dropped = ("IDMINT_STATE", "HOME", "TMPDIR", "XDG_STATE_HOME")
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    environment |= {"IDMINT_STATE": state} if state else {}
    command = ["unshare", "-mu", "sh", "-ec", f'{set_up}; exec "$@"', "sh", IDMINT, *arguments]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == status, result.stderr
    return result


def test_the_table_of_odds():
    page = (ROOT / "docs/advanced/layouts.md").read_text()
    rows = re.findall(r"^\| `(\d+)` \| (\S+) \| (\S+) \|$", page, re.MULTILINE)
    assert len(rows) == 4
    for layout, *stated in rows:
        options = ["--layout", layout, "--hosts=100", "--rate=100", "--years=10", "--json"]
        odds = json.loads(idmint("odds", *options).stdout)
        one_name = odds["shared_code_repeats_per_second"] * TEN_YEARS
        assert stated == [f"{odds['hashed']['steady_repeats']:.2g}", f"{one_name:.2g}"]


def test_containers_of_one_name_need_one_volume(tmp_path):
    # A tick of a day has 1,296 IDs, so that chance does not keep two hosts apart.
    new = ["new", "-n", "600", "--layout", "unit=day,time=4,host=2,random=2"]

    def distinct(*containers):
        outputs = [
            contained(f"hostname {name}", *new, state=tmp_path / volume)
            for name, volume in containers
        ]
        return len({id for output in outputs for id in output.stdout.split()})

    assert distinct(("web", "a"), ("web", "a"), ("web", "a")) == 1800
    assert distinct(("web1", "b"), ("web2", "c"), ("web3", "d")) == 1800
    assert distinct(("web", "e"), ("web", "f"), ("web", "g")) < 1800


def test_each_copy_of_a_store_in_an_image_starts_elsewhere(tmp_path):
    idmint("pool", "create", "p", "--min=1", f"--max={2**62}", "--store", tmp_path / "image.db")
    drawn = []
    for name in "ab":
        copy = shutil.copy(tmp_path / "image.db", tmp_path / f"{name}.db")
        apart = os.environ | {"IDMINT_STATE": str(tmp_path / name)}
        drawn += lines("pool", "draw", "p", "-n5", "--store", copy, env=apart)
    assert len(set(drawn)) == 10


def test_a_read_only_container(tmp_path):
    in_memory = contained(f"{READ_ONLY}; mount -t tmpfs none /dev/shm", "state", "--json")
    assert json.loads(in_memory.stdout)["directory"] == "/dev/shm/idmint-0"
    assert contained(READ_ONLY, "new").stderr == ""
    assert "warning" in contained(READ_ONLY, "new", "--layout=16").stderr
    assert "Read-only" in contained(READ_ONLY, "new", state="/tmp/state", status=1).stderr

    draw = ["pool", "draw", "p", "--store"]
    idmint("pool", "create", "p", "--min=7", "--max=7", "--store", tmp_path / "p.db")
    read_only = f"mount --bind -o ro {tmp_path} {tmp_path}"
    assert not contained(read_only, *draw, tmp_path / "p.db", state=tmp_path, status=1).stdout
    with PostgresServer(installation("15"), tcp=True) as server:
        idmint("pool", "create", "p", "--min=7", "--max=7", "--store", server.uri())
        assert contained(READ_ONLY, *draw, server.uri()).stdout == "7\n"
