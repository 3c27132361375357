"""What belongs to a whole server: its host code, its mark files, and its namespace of symbols."""

import contextlib
import re
import shutil
import socket

import psycopg2
import pytest
from postgres_extension import LIBRARIES, SCRIPTS, ExtensionServer, Session, refused
from product import idmint, lines, run
from servers import wait_until

CODE = "SELECT substr(idmint_new('25'), 13, 6)"


@pytest.fixture(scope="module")
def own_server(major):
    with ExtensionServer(major) as server:
        server.execute("CREATE EXTENSION idmint")
        yield server


def code_with_options(server, role, options):
    connection = psycopg2.connect(server.uri(user=role), options=options)
    with contextlib.closing(connection), connection.cursor() as cursor:
        cursor.execute(CODE)
        return cursor.fetchone()[0]


def test_connection_options_do_not_displace_the_administrators_code(major):
    server = ExtensionServer(major)
    with server:
        server.execute("CREATE EXTENSION idmint")
        role, other = server.new_role(), server.new_role()

        def expect(code):
            for options in ("", "-c idmint.host_code=ZZ", "-c idmint.host_code="):
                assert code_with_options(server, role, options) == code.rjust(6, "0")

        expect(server.execute(CODE)[0][0])
        server.settings["idmint.host_code"] = "F1"
        server.restart()
        expect("F1")
        admin = Session(server, "postgres")
        admin.run("LOAD 'idmint'")
        admin.run("ALTER SYSTEM SET idmint.host_code = 'K7'")
        admin.run("SELECT pg_reload_conf()")
        wait_until(lambda: admin.value(CODE) == "0000K7", "the setting was read")
        expect("K7")
        server.arguments = ["-c", "idmint.host_code=C2"]
        server.restart()
        expect("C2")
        for scope, code, expected in [
            ("DATABASE postgres", "D3", "D3"),
            (f"ROLE {role}", "R4", "R4"),
            (f"ROLE {other} IN DATABASE postgres", "X5", "R4"),
        ]:
            server.execute(f"ALTER {scope} SET idmint.host_code = '{code}'")
            expect(expected)
        assert code_with_options(server, "postgres", "-c idmint.host_code=S6") == "0000S6"


def test_each_data_directory_has_its_own_code(db, own_server):
    name = f"{socket.gethostname()}:{own_server.data}"
    (expected,) = lines("new", "--layout", "25", "--hostname", name)
    ((code,),) = own_server.execute(CODE)
    assert code == expected[12:18]
    assert len({code, db.value(CODE), lines("new", "--layout", "25")[0][12:18]}) == 3


def test_a_running_server_follows_a_claim(own_server, tmp_path):
    db = Session(own_server, "postgres")
    db.run("SELECT idmint_new()")
    folder = own_server.data / "idmint"
    options = ["--store", tmp_path / "store.db"]
    code = idmint("hosts", "claim", *options, env={"IDMINT_STATE": str(folder)}).stdout.strip()
    for file in folder.iterdir():  # as if the server's user had run the command
        shutil.chown(file, folder.owner())
    assert db.value("SELECT substr(idmint_new(), 11, 2)") == code
    assert db.value("SELECT claimed_until = 'infinity' FROM idmint_state()")


def test_ordinary_roles_make_a_limited_number_of_marks(own_server):
    admin = Session(own_server, "postgres")
    db = admin.another(own_server.new_role())
    new = "SELECT idmint_new('16,unit=s,epoch=2020-01-01T00:00:00.' || (100 + %s) || 'Z')"
    with refused("54000", "limit of 64"):
        for number in range(300):
            db.run(new, number)
    assert len(list((own_server.data / "idmint").glob("mark-*"))) == 64
    db.run(new, 0)
    db.run("SELECT idmint_new('spoken')")
    admin.run(new, 299)
    db.run(new, 299)


def test_the_library_exports_only_what_the_server_looks_up(major):
    script = "".join(path.read_text() for path in SCRIPTS.glob("idmint--*.sql"))
    called = set(re.findall(r"'MODULE_PATHNAME',\s+'(\w+)'", script))
    listing = run("nm", "--dynamic", "--defined-only", "-j", LIBRARIES / major / "idmint.so")
    described = {f"pg_finfo_{name}" for name in called}
    assert set(listing.split()) == {"_PG_init", "Pg_magic_func", *called, *described}
