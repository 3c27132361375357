"""The library for Windows, under Wine: the C tests, restarts, and the usual directories."""

import os
import re
import shutil
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest
from mariadb_server import MariaDBServer
from packaged import native
from product import ROOT, idmint, run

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


def test_the_command_prints_the_script():
    command = [WINE, native("win-x64") / "idmint-command.exe"]
    for words in (["sql", "postgres"], ["sql", "postgres", "--replace-extension"], ["--version"]):
        assert subprocess.check_output([*command, *words]) == idmint(*words, input=b"").stdout
    with pytest.raises(AssertionError, match="on Windows the command has only"):
        run(*command, "new")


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
    """Apps from the Microsoft Store each have their own AppData/Local, but not LocalLow."""
    data, common = tmp_path / "Zoë 山田", tmp_path / "ProgramData"
    (data / "Local").mkdir(parents=True)
    common.mkdir()
    places = {"LOCALAPPDATA": on_windows(data / "Local"), "ProgramData": on_windows(common)}
    own = on_windows(data / "LocalLow/idmint/state")
    assert probe(**places, IDMINT_TEST_DRAW=1).directory == own
    assert (data / "LocalLow/idmint/pools.db").is_file()
    assert (data / "Local/idmint/pools.db").is_dir(), "an earlier release cannot open that"
    (data / "Local/idmint/state").mkdir()  # as an earlier release does that runs only now
    assert probe(**places).directory == own
    (common / "idmint").mkdir()
    assert probe(**places).directory == on_windows(common / "idmint")
    if os.geteuid() != 0:
        pytest.skip("needs root, to give the folder to another user")
    (common / "idmint").chmod(0o777)
    os.chown(common / "idmint", 4001, 4001)
    assert probe(**places).directory == own


def test_the_directories_of_earlier_releases_stay_in_use(probe, tmp_path):
    former = tmp_path / "Local/idmint"
    (former / "state").mkdir(parents=True)
    (former / "pools.db").touch()
    places = {"LOCALAPPDATA": on_windows(former.parent), "IDMINT_TEST_DRAW": 1}
    assert probe(**places).directory == on_windows(former / "state")
    assert (former / "pools.db").stat().st_size and not (tmp_path / "LocalLow").exists()
    shutil.copytree(former, tmp_path / "LocalLow/idmint")
    with pytest.raises(AssertionError, match="there are two default stores"):
        probe(**places)


def test_an_account_with_no_profile_shares_a_private_folder(probe, machine, tmp_path):
    common, nowhere = tmp_path / "ProgramData", on_windows(tmp_path / "file/Local")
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
