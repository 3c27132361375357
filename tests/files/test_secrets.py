"""Passwords, keys and coming values stay out of messages, the process list and open files."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from pool_commands import figures
from product import BUILD, IDMINT, SANITIZED, idmint, lines

KEY = "f37fdae86d3446572300f681f3c80a44"
URL = "postgresql://me:hunter2@127.0.0.1:1/shop"
SECRETS = [
    URL,
    "mysql://me:it's a/b,c=hunter2@127.0.0.1:1",
    f"etcds://me:hunter2{'x' * 600}@127.0.0.1:1",
    "postgresql://me:12/hunter2@127.0.0.1:1",
    "postgresql:/me:hunter2@127.0.0.1:1",
    "postgresql://127.0.0.1:1/shop?user=me&password=hunter2",
    "host=127.0.0.1 password = 'a hunter2' port=1",
    "odbc:Server=127.0.0.1;PWD={a;hunter2};Port=1",
    KEY,
    f"0x{KEY.upper()}",
    KEY[:-1],
]
WRITERS = [("dump", "--retire"), ("export", "-n", 5, "--format", "csv")]


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IDMINT_STORE", str(tmp_path / "pools.db"))
    idmint("pool", "create", "p", "--min", 1, "--max", 1000)


def is_shown(text):
    return "hunter2" in text.lower() or KEY[:8] in text.lower()


def places():
    """Each command, with {} for its first or second argument and for each option's value."""
    needs = {
        "bounds": "2024-01-01 2024-02-01",
        "candidates": "D657BHF6ZI6EZ3A2",
        "convert": "--to plain",
        "shuffle": "--min 1 --max 9",
        "code": "--code ####",
        "hide": f"--code #### --key {'07' * 16}",
        "reveal": f"--code #### --key {'07' * 16}",
        "pool create": "--min 1 --max 9",
        "pool set": "--warn-below 1",
        "pool extend": "--max 2000",
        "pool export": "-n 1 --format sqlite",
    }
    yield from (["{}"], ["pool", "{}"], ["--sotre={}"], ["new", "--sotre={}"], ["new", "-k{}"])
    for name in re.findall(r"(?m)^  (\w+(?: \w+)?) +[A-Z]", idmint("--help").stdout):
        command = [*name.split(), *needs.get(name, "").split()]
        pool = ["p"] if name.startswith("pool") and name.split()[1] not in "list restore" else []
        yield [*command, "{}"]
        yield [*command, *pool, "{}"]
        for option in re.findall(
            r"(?m)^ +(?:-\w, )?(--[\w-]+)=", idmint(*name.split(), "-h").stdout
        ):
            if option not in ("--store", "--key") and name != "speed":
                yield [*command, *pool, option, "{}"]


@pytest.mark.parametrize(
    "secret", SECRETS[:1] if SANITIZED else SECRETS, ids=lambda text: text[:30]
)
def test_no_message_shows_a_misplaced_secret(secret):
    results = [idmint(*(word.format(secret) for word in place), status=None) for place in places()]
    assert sum("***" in result.stderr for result in results) > 30
    assert [result.stderr for result in results if is_shown(result.stderr)] == []


def test_a_message_keeps_all_but_the_secret():
    def complaint(*arguments):
        return idmint(*arguments, status=None).stderr.splitlines()[0].removeprefix("idmint: ")

    assert complaint("pool", "list", URL) == "unexpected argument 'postgresql://me:***'"
    assert complaint("pool", "list", f"--sotre={URL}") == "--sotre: unknown option"
    assert complaint("shuffle", "--min=1", "--max=9", "--key-file", KEY) == (
        "cannot open '***': No such file or directory"
    )
    for harmless in (
        "etcd://a:2379,b:2379/x",
        "mysql://me@[::1]:3306",
        f"tenant_{KEY}",
        f"{KEY}/a",
        "1,2024-03-15T10:20:30.5+01:00,al@example.com",
        r"C:\Users\al@corp\pools.db",
    ):
        assert complaint("pool", "list", harmless) == f"unexpected argument '{harmless}'"
    for secret in (f"\\x{KEY}", "app01:42hunter2@db", "mysql://app01:42:hunter2@db"):
        assert not is_shown(complaint("pool", "list", secret))
    assert not is_shown(complaint("parse", f"{'x' * 70}={KEY}"))
    assert complaint("parse", "me:hunter2@db").startswith("'me:***' is not an ID: '@' at")
    stray = complaint("pool", "list", "--store", "postgresql://me:a@b@127.0.0.1:1/shop")
    assert "'password='. Options follow '?'" in stray
    idmint("pool", "create", KEY, "--min=1", "--max=1")
    assert complaint("pool", "status", "--check").startswith(f"pool '{KEY}' is low")


@pytest.mark.parametrize("secret", SECRETS, ids=range(len(SECRETS)))
def test_the_process_list_shows_no_secret(secret):
    command = [IDMINT, "--store", secret, "shuffle", "--min=1", "--max=999999999", f"--key={KEY}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        first = process.stdout.readline().strip()
        listed = Path(f"/proc/{process.pid}/cmdline").read_text()
    assert "shuffle" in listed and not is_shown(listed)
    from_a_pipe = ("--min=1", "--max=999999999", "-n1", "--key-file", "/dev/stdin")
    assert lines("shuffle", *from_a_pipe, input=KEY) == [first]


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer[0])
def test_a_file_that_gets_a_dump_or_an_export_is_private(writer):
    with open("out", "w") as file:
        os.chmod("out", 0o666)
        idmint("pool", writer[0], "p", *writer[1:], stdout=file)
    assert os.stat("out").st_mode & 0o777 == 0o600 and os.stat("out").st_size > 0

    os.mkfifo("pipe")
    os.chmod("pipe", 0o666)
    with open("pipe", "rb+", buffering=0) as pipe:
        idmint("pool", "dump", "p", stdout=pipe)
    assert os.stat("pipe").st_mode & 0o777 == 0o666


@pytest.mark.skipif(os.getuid() != 0, reason="it needs a second user")
@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer[0])
def test_a_file_that_cannot_be_made_private_gets_nothing(writer):
    with tempfile.TemporaryDirectory() as folder, open("out", "w") as file:
        program, store = shutil.copy(IDMINT, folder), shutil.copy("pools.db", folder)
        shutil.copy(BUILD / "lib/libidmint.so.2", folder)
        for path in (folder, store):
            os.chown(path, 65534, 65534)
        command = [program, "pool", writer[0], "p", *map(str, writer[1:]), "--store", store]
        options = {"user": 65534, "cwd": folder, "env": os.environ | {"LD_LIBRARY_PATH": folder}}
        os.chmod("out", 0o644)
        refused = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, **options)
        assert refused.returncode == 1 and b"mode 600" in refused.stderr
        assert os.stat("out").st_size == 0 and figures("p", "--store", store) == figures("p")
        os.chmod("out", 0o600)
        subprocess.run(command, stdout=file, check=True, **options)
