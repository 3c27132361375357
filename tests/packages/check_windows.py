"""The library for Windows, under Wine: the C tests, restarts, and the usual directories."""

import os
import re
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest
from mariadb_server import MariaDBServer
from product import ROOT, run

WINE = ROOT / "scripts/wine"
BOOT_KEY = r"HKCU\Software\idmint-boot"
CEILING_AHEAD = 3_000_000


@pytest.fixture(scope="module")
def programs():
    return Path(run(ROOT / "scripts/build-native", "--tests", "win-x64").strip()) / "tests"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A Windows machine of the test's own."""
    monkeypatch.setenv("WINEPREFIX", str(tmp_path / "machine"))
    yield tmp_path / "machine"
    run(WINE, "--power-off")


class Outcome(NamedTuple):
    id: str
    lead: int
    directory: str


@pytest.fixture
def probe(programs, monkeypatch):
    """probe(NAME=value) runs system/tool_probe.c. Wine sets some variables itself, so cmd does."""
    monkeypatch.delenv("IDMINT_STATE", raising=False)
    monkeypatch.delenv("IDMINT_STORE", raising=False)

    def outcome(**variables):
        settings = "".join(f"set {name}={value}&& " for name, value in variables.items())
        program = on_windows(programs / "system_probe.exe")
        id, lead, directory, *value = run(WINE, "cmd", "/c", settings + program).splitlines()
        assert value == (["7"] if "IDMINT_TEST_DRAW" in variables else [])
        return Outcome(id, int(lead), directory)

    return outcome


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


def lose_the_mark_but_not_the_ceiling(directory):
    """What a power cut can do, since only the ceiling is synced."""
    (mark,) = directory.glob("mark-*")
    with mark.open("r+b") as file:
        file.seek(16)
        file.write(struct.pack("<Q", 0))


def test_the_c_tests(programs):
    names = (programs / "list").read_text().split()
    assert {"system_processes.exe", "system_windows.exe", "claim_claims.exe"} <= set(names)
    environment = {name: value for name, value in os.environ.items() if name != "IDMINT_STATE"}

    def failure_of(name):
        command = [WINE, programs / name]
        result = subprocess.run(
            command, capture_output=True, text=True, cwd=ROOT, env=environment, timeout=900
        )
        passed = result.returncode == 0 and re.search(r"PASSED +\] [1-9]", result.stderr)
        return "" if passed else f"{name}: {result.stdout[-2000:]}{result.stderr[-2000:]}"

    with ThreadPoolExecutor(2) as threads:
        assert not "".join(threads.map(failure_of, names))


def test_the_odbc_store(programs):
    """Wine passes ODBC calls on to this machine's driver."""
    with MariaDBServer(tcp=True) as server:
        variables = os.environ | {"IDMINT_TEST_STORE": server.url()}
        tests = "*" if os.environ.get("IDMINT_LONG") else "one_rival_wins_each_race"
        output = run(WINE, programs / "store_conformance.exe", tests, env=variables)
        assert "OK ] one_rival_wins_each_race" in output
        assert server.execute("SELECT 1 FROM idmint_claims")


def test_only_a_restart_moves_the_mark_to_the_ceiling(probe, machine, tmp_path):
    state = {"IDMINT_STATE": on_windows(tmp_path / "state")}
    before = [probe(**state) for _ in range(2)]
    assert before[0].id < before[1].id and before[1].lead < 1000
    run(WINE, "--power-off")
    lose_the_mark_but_not_the_ceiling(tmp_path / "state")
    after = probe(**state)
    assert after.id > before[1].id and after.lead >= CEILING_AHEAD


def test_a_boot_id_that_was_imported_into_the_registry_is_not_trusted(probe, machine, tmp_path):
    run(WINE, "reg", "add", BOOT_KEY, "/v", "id", "/t", "REG_QWORD", "/d", "12345")
    state = {"IDMINT_STATE": on_windows(tmp_path / "state")}
    probe(**state)
    lose_the_mark_but_not_the_ceiling(tmp_path / "state")
    assert probe(**state).lead >= CEILING_AHEAD


def test_the_usual_directories(probe, tmp_path):
    profile, common = tmp_path / "Zoë 山田", tmp_path / "ProgramData"
    common.mkdir()
    places = {"LOCALAPPDATA": on_windows(profile), "ProgramData": on_windows(common)}
    assert probe(**places, IDMINT_TEST_DRAW=1).directory == on_windows(profile / "idmint/state")
    assert (profile / "idmint/pools.db").exists()
    (common / "idmint").mkdir()
    assert probe(**places).directory == on_windows(common / "idmint")


def test_an_account_with_no_profile_shares_a_private_folder(probe, machine, tmp_path):
    common, nowhere = tmp_path / "ProgramData", on_windows(tmp_path / "file")
    common.mkdir()
    (tmp_path / "file").touch()
    folders = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Explorer\User Shell Folders"
    run(WINE, "reg", "add", folders, "/f", "/v", "Local AppData", "/d", nowhere)
    places = {"LOCALAPPDATA": nowhere, "ProgramData": on_windows(common)}
    first, second = probe(**places), probe(**places)
    (folder,) = common.glob("idmint-S-1-5-*")
    assert first.directory == second.directory == on_windows(folder) and first.id < second.id

    folder.chmod(0o777)
    (tmp_path / "temp").mkdir()
    elsewhere = probe(**places, TEMP=on_windows(tmp_path / "temp"))
    assert elsewhere.directory == on_windows(tmp_path / "temp" / folder.name)


@pytest.mark.parametrize("name", ["данные", "x" * 120 + "\\" + "y" * 150], ids=["short", "long"])
def test_a_path_on_a_file_server(probe, machine, tmp_path, name):
    run(WINE, "cmd", "/c", "exit")
    (machine / "dosdevices/unc/server").mkdir(parents=True)
    (tmp_path / "share").mkdir()
    (machine / "dosdevices/unc/server/share").symlink_to(tmp_path / "share")
    probe(IDMINT_STATE=rf"\\server\share\{name}", IDMINT_TEST_DRAW=1)
    assert (tmp_path / "share" / name.replace("\\", "/") / "pools.db").exists()
