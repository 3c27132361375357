"""What is particular to the plain SQL edition: installing it, its permutation and its IDs."""

import csv
import json
import random
import re
from datetime import UTC, datetime, timedelta

import pytest
from postgres_editions import FULL, VERSIONS, Edition, at_once, plain_script, shuffled
from postgres_extension import built_versions, refused
from postgres_server import SUPERUSER
from product import ROOT, idmint, lines

SAMPLE = "D657BHF6ZI6EZ3A2"
LAYOUTS = [
    "16",
    "20",
    "24",
    "spoken,tail=12,prefix=t_",
    "25,check",
    "spoken",
    "public,prefix=Cus_,groups=11/4/5",
    "time=11,host=5,random=4,groups=3/7/10",
    "16, epoch=2012-01-01T10:00:00.25+02:00, unit=100ns, time=11",
    "16,reserved=a7,unit=ms,groups=6",
    "20,reserved=X,era,time=3,unit=hour,alphabet=crockford,check",
    "time=4,unit=day,random=5,epoch=1900-01-01",
    "time=12,host=12,random=12,unit=s,hash=funcular",
]


@pytest.fixture(scope="module", params=VERSIONS)
def edition(request, server_of):
    return Edition("plain", server_of(request.param))


def parsed(layout, ids):
    text = "".join(f"{id}\n" for id in ids)
    return [json.loads(line) for line in lines("parse", "--json", "--layout", layout, input=text)]


# ---- Installing ----


def test_running_it_again_keeps_everything(edition, fresh):
    role = fresh.server.new_role()
    fresh.create(1, 10**6)
    fresh.run("CREATE TABLE t (id text DEFAULT idmint_new(), n int DEFAULT idmint_draw('p'))")
    fresh.run(f"GRANT ALL ON t TO {role}; SELECT idmint_grant('p', '{role}')")
    insert = "INSERT INTO t DEFAULT VALUES RETURNING substr(id, 11, 2), n"
    host, first = fresh.row(insert)
    for user in (edition.owner, SUPERUSER, edition.owner):
        assert fresh.server.psql(plain_script(), fresh.database, user).stderr == ""
    same_host, second = fresh.another(role).row(insert)
    assert same_host == host and [first, second] == shuffled(1, 10**6, count=2)


def test_pgcrypto_and_the_functions_can_each_have_a_schema(edition):
    db = edition.new_session(install=False)
    db.run('CREATE SCHEMA "My Keys"; CREATE SCHEMA "Cry pto"')
    db.run('CREATE EXTENSION pgcrypto SCHEMA "Cry pto"; SET search_path = "My Keys"')
    at_once(
        lambda session: session.run('SET search_path = "My Keys";' + plain_script()),
        [db, db.another()],
    )
    db.create(1, 10**6)
    db.run("CREATE TABLE t (n int); SELECT idmint_adopt('p', 't', 'n')")
    inserted = db.another().column('INSERT INTO "My Keys".t DEFAULT VALUES RETURNING n')
    assert inserted == shuffled(1, 10**6, count=1)
    db.close()


def test_it_goes_into_no_schema_of_an_unsafe_name_or_of_another_role(fresh):
    role = fresh.server.new_role()
    admin = fresh.another(SUPERUSER)
    admin.run(f'CREATE SCHEMA "a$$b"; CREATE SCHEMA theirs AUTHORIZATION {role}')
    fresh.another(role).run("""CREATE FUNCTION theirs.idmint_new(layout text) RETURNS text
        RETURN idmint_internal.new_id(idmint_internal.read_layout(layout))""")
    admin.run(plain_script())
    assert admin.value("SELECT to_regproc('theirs.idmint_draw')") is None
    with refused("3F000", "a$$b"):
        admin.run('SET search_path = "a$$b";' + plain_script())


def test_a_superusers_installation_runs_as_the_databases_owner(edition):
    db = edition.new_session(install=False)
    db.server.psql(plain_script(), db.database)
    owners = "SELECT DISTINCT proowner::regrole::text FROM pg_proc WHERE prosecdef"
    assert db.column(owners) == [edition.owner]
    db.create()
    assert db.value("SELECT idmint_draw('p') > 0 AND length(idmint_new()) = 16")
    db.close()


def test_a_failure_is_short_and_leaves_nothing(edition):
    database = edition.server.new_database()
    result = edition.server.psql(plain_script(), database, edition.owner, check=False)
    assert result.returncode != 0 and "cannot install idmint: permission denied" in result.stderr
    assert len(result.stderr) < 400
    assert edition.server.execute("SELECT to_regnamespace('idmint')", database=database) == [
        (None,)
    ]


def test_a_server_that_refuses_pgcrypto_is_told_what_to_allow(edition):
    db = edition.new_session(install=False)
    db.another(SUPERUSER).run("""
        CREATE FUNCTION refuse() RETURNS event_trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE 'not allow-listed' USING ERRCODE = '0A000'; END $$;
        CREATE EVENT TRIGGER allow_list ON ddl_command_start WHEN TAG IN ('CREATE EXTENSION')
        EXECUTE FUNCTION refuse()""")
    with refused("0A000", "add PGCRYPTO to the server parameter azure.extensions"):
        db.run(plain_script())
    db.close()


def test_it_stands_back_from_the_extension(edition):
    db = edition.new_session(install=False)
    if str(db.major) not in built_versions():
        pytest.skip("the extension is not built")
    superuser = db.another(SUPERUSER)
    superuser.run("CREATE EXTENSION idmint")
    with refused("42710", "has the idmint extension"):
        db.run(plain_script())
    superuser.run("DROP EXTENSION idmint")
    db.run(plain_script())
    db.close()


# ---- The permutation ----


def test_the_permutation_vectors(db):
    with (ROOT / "tests/shuffle/pool-permutation.tsv").open() as file:
        vectors = list(csv.DictReader(file, delimiter="\t"))
    assert len(vectors) > 200
    for vector in vectors:
        key = bytes.fromhex(vector["key"])
        low, high, index, value = (int(vector[name]) for name in ("min", "max", "index", "value"))
        assert db.row(
            "SELECT idmint_internal.permute(%s, %s, %s, %s), "
            "idmint_internal.unpermute(%s, %s, %s, ARRAY[%s]::bigint[], false)",
            *(key, low, high, index),
            *(key, low, high, value),
        ) == (value, [index])


def test_a_session_in_which_backslashes_escape(db):
    db.create()
    order = shuffled(1, FULL, count=2)
    db.run(
        "CREATE TABLE t (n int UNIQUE DEFAULT idmint_draw('p')); INSERT INTO t VALUES (%s)",
        order[0],
    )
    legacy = db.another()
    legacy.run("SET standard_conforming_strings = off")
    assert legacy.draw() == order[1:]
    assert legacy.value("SELECT idmint_floor('2012-01-01Z', '16,epoch=2012-01-01')")[0] == "0"
    assert legacy.value("SELECT idmint_format(%s)", f"{{{SAMPLE}}}") == "D657-BHF6-ZI6E-Z3A2"
    assert legacy.connection.notices == []


# ---- IDs ----


@pytest.mark.parametrize("layout", LAYOUTS)
def test_new_ids_ascend_and_the_library_reads_them_alike(db, layout):
    before = db.value("SELECT idmint_floor(clock_timestamp(), %s)", layout)
    ids = db.column("SELECT idmint_new(%s) FROM generate_series(1, 30)", layout)
    assert before <= ids[0] and ids == sorted(set(ids))
    read = "SELECT idmint_time(id, %s), idmint_format(id, %s) FROM unnest(%s) AS id"
    times, grouped = zip(*db.rows(read, layout, layout, ids), strict=True)
    assert list(times) == [datetime.fromisoformat(each["time"]) for each in parsed(layout, ids)]
    assert times[-1] <= datetime.now(UTC)
    assert list(grouped) == lines("convert", "--to", "grouped", "--layout", layout, *ids)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_ids_for_a_time_are_those_of_backfill(db, layout):
    chance = random.Random(layout)
    start = datetime(2013, 1, 1, tzinfo=UTC)
    rows = [
        (start + timedelta(microseconds=chance.randrange(10**15)), chance.randrange(32**5))
        for _ in range(20)
    ]
    table = "at,key\n" + "".join(f"{at.isoformat()},{key}\n" for at, key in rows)
    options = ["--layout", layout, "--time-column", "at", "--key-column", "key"]
    expected = [line.split(",")[1] for line in lines("backfill", *options, input=table)[1:]]
    assert [db.value("SELECT idmint_at(%s, %s, %s)", *row, layout) for row in rows] == expected


@pytest.mark.parametrize(
    "layout, text",
    [
        *(
            ("16", text)
            for text in ["d657-bhf6_zi6e.z3a2", " {\u201cD657\u2013BHF6\u00a0ZI6E/Z3A2\u201d} "]
        ),
        *(("16", text) for text in ["," * 16, SAMPLE + "!", SAMPLE + "0", "{" + SAMPLE, "Z" * 16]),
        ("16", SAMPLE.replace("I", "\u0131")),
        ("16,reserved=Y", SAMPLE),
        ("24", "\uff5b\uff44657\u30fc\uff22HF6\uff3fZI6E\uff0eZ3A\uff12\uff5d"),
        ("24", SAMPLE + "\uff01"),
        *((f"24,{other}", SAMPLE) for other in ["unit=ms", "check", "reserved=Z", "time=9,host=3"]),
        ("alphabet=crockford,time=4", "oIlZ"),
        ("alphabet=crockford,time=4", "000U"),
        *(("time=2,check", f"A7{last}") for last in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[::5]),
    ],
)
def test_text_is_read_as_the_library_reads_it(db, layout, text):
    result = idmint("convert", "--to", "grouped", "--layout", layout, "--", text, status=None)
    if result.returncode == 0:
        assert db.value("SELECT idmint_format(%s, %s)", text, layout) == result.stdout.strip()
    else:
        with refused("22P02", "is not an ID"):
            db.run("SELECT idmint_format(%s, %s)", text, layout)


@pytest.mark.parametrize(
    "layout",
    [
        *[
            "",
            "17",
            "16,",
            "time=10,16",
            "host=2",
            "time=13",
            "16,tail=13",
            "time",
            "16,era=1",
            "16,unit=week",
        ],
        *["16,epoch=01/02/2003", "16,groups=4/4", "spoken,reserved=U", "spoken,hash=funcular"],
        "25,reserved=" + "A" * 40,
    ],
)
def test_bad_layouts_are_refused_as_by_the_library(db, layout):
    idmint("new", "--layout", layout, status=2)
    with refused("22023", "bad layout"):
        db.run("SELECT idmint_new(%s)", layout)


@pytest.mark.parametrize(
    "call, sqlstate, cause",
    [
        ("idmint_floor('1969-12-31 23:59:59.999999Z')", "22003", "before the layout's epoch"),
        ("idmint_new('time=8,host=2,random=3')", "22003", "does not fit"),
        ("idmint_at(now(), 60466176)", "22003", "keys from 0 to 60466175"),
        ("idmint_at(now(), -1)", "22003", "does not fit"),
        ("idmint_floor('infinity')", "22003", "infinity"),
        ("idmint_time(repeat('Z', 12), 'time=12,unit=day')", "22008", "past the last"),
    ],
)
def test_what_does_not_fit_is_refused(db, call, sqlstate, cause):
    with refused(sqlstate, cause):
        db.run(f"SELECT {call}")


def test_the_edges_of_an_era(db):
    end = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=36**10)
    assert db.value("SELECT idmint_floor(%s)", end - timedelta.resolution) == "Z" * 10 + "00Z000"
    assert db.value("SELECT idmint_at(%s, 0)", end) == "0" * 10 + "00Y000"
    assert db.value("SELECT idmint_time('000000000000Y000')") == end


def test_sessions_share_the_mark_within_one_tick(fresh):
    query = "SELECT idmint_new('time=4,unit=day,random=3') FROM generate_series(1, 250)"
    made = at_once(lambda session: session.column(query), [fresh.another() for _ in range(4)])
    assert all(ids == sorted(ids) for ids in made) and len(set(sum(made, []))) == 1000


def test_ids_go_on_from_the_mark_when_the_clock_is_behind_it_and_after_a_crash(fresh):
    fresh.run("SELECT setval('idmint_internal.mark_us', 4e18::bigint)")
    ids = fresh.column("SELECT idmint_new() FROM generate_series(1, 1500)")
    fresh.server.restart(immediate=True)
    db = fresh.another()
    ids.append(db.value("SELECT idmint_new()"))
    assert ids == sorted(set(ids)) and db.value("SELECT idmint_time(%s)", ids[0]).year == 2096
    db.run("SELECT setval('idmint_internal.mark_us', 0)")
    assert db.value("SELECT idmint_time(idmint_new()) <= clock_timestamp()")


@pytest.mark.parametrize("unit, coarse", [("s", "time=6"), ("ms", "time=9"), ("day", "time=4")])
def test_a_layout_that_runs_ahead_takes_no_other_along(fresh, unit, coarse):
    anyone, coarse = fresh.another(fresh.server.new_role()), f"{coarse},unit={unit}"
    ids = anyone.column("SELECT idmint_new(%s) FROM generate_series(1, 3600)", coarse)
    assert ids == sorted(set(ids))
    is_timely = "SELECT idmint_time(idmint_new(%s), %s) <= clock_timestamp()"
    for other in (f"{coarse},random=3", f"{coarse},random=9"):
        assert fresh.value(is_timely, other, other)
    assert fresh.rows("SELECT * FROM idmint.wide_rights()") == []


def test_a_layout_with_a_mark_of_its_own_goes_on_from_the_shared_one(fresh):
    fresh.run("SELECT setval('idmint_internal.mark_s', 4e18::bigint)")
    layout = "time=7,unit=s"
    assert fresh.value("SELECT idmint_time(idmint_new(%s), %s)", layout, layout).year == 2096


def test_a_failed_call_leaves_the_mark_unlocked(db):
    db.run("BEGIN READ ONLY")
    with refused("25006"):
        db.run("SELECT idmint_new()")
    db.run("ROLLBACK")
    assert db.value("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == 0


def test_the_host_code_can_be_set(db):
    db.run("SET idmint.host_code = 'k'")
    assert db.row("SELECT substr(idmint_new(), 11, 2), substr(idmint_new('20'), 12, 4)") == (
        "0K",
        "000K",
    )
    db.run("SET idmint.host_code = 'ABC'")
    with refused("22023", "idmint.host_code"):
        db.run("SELECT idmint_new()")


def test_a_copy_has_a_host_code_of_its_own_unless_the_owner_set_one(edition, fresh):
    server, host = fresh.server, "SELECT substr(idmint_new('time=11,host=12'), 12)"

    def codes_with_copies():
        restored = server.new_database()
        server.psql(server.run("pg_dump", server.uri(fresh.database)).stdout, restored)
        copied = server.new_database(template=fresh.database)
        databases = [fresh.database, fresh.database, copied, restored]
        return {server.execute(host, database=database)[0] for database in databases}

    fresh.close()
    assert len(codes_with_copies()) == 3
    server.execute("SELECT idmint_set_host_code('K7')", database=fresh.database)
    assert codes_with_copies() == {("K7".zfill(12),)}


def test_only_the_owner_sets_the_databases_host_code(fresh):
    clerk = fresh.another(fresh.server.new_role())
    host = "SELECT substr(idmint_new(), 11, 2)"
    clerk.run("SET idmint.host_code = 'ZZ'")
    assert clerk.value(host) == "ZZ"
    fresh.run("SELECT idmint_set_host_code('1'); SELECT idmint_set_host_code('k7')")
    fresh.run(plain_script())
    assert clerk.value(host) == "K7"
    for attempt in ("SELECT idmint_set_host_code('ZZ')", "DELETE FROM idmint_internal.host_code"):
        with refused("42501"):
            clerk.run(attempt)
    for code in ("ABC", "K-", "'"):
        with refused("22023", "the host code is"):
            fresh.run("SELECT idmint_set_host_code(%s)", code)
    assert clerk.value(host) == "K7"
    fresh.run("SELECT idmint_set_host_code('ABC', '20')")
    assert clerk.value("SELECT substr(idmint_new('20'), 12, 4)") == "0ABC"
    fresh.run("SELECT idmint_set_host_code(NULL)")
    assert clerk.value(host) == "ZZ"


@pytest.mark.parametrize(
    "locale, pair", [("cs", ["CH", "CI"]), ("da", ["AA", "AB"]), ("et", ["0Y", "0Z"])]
)
def test_the_documented_column_keeps_time_order(db, locale, pair):
    ids = [f"D657BHF6{characters}00Z000" for characters in pair]
    db.run(f'CREATE TABLE t (id text COLLATE "C", local text COLLATE "{locale}-x-icu")')
    db.run("INSERT INTO t SELECT id, id FROM unnest(%s) AS id", ids)
    assert db.column("SELECT id FROM t ORDER BY id") == ids
    assert db.column("SELECT id FROM t ORDER BY idmint_time(local)") == ids
    assert db.column("SELECT id FROM t ORDER BY local") != ids


def test_the_manuals_examples_run(fresh):
    page = (ROOT / "docs/reference/postgres-sql.md").read_text()
    examples = re.findall(r"```sql\n(.*?)```", page, re.DOTALL)
    script = "".join(one for one in examples if not re.search("idmint_(uninstall|hider)", one))
    assert "2|0|1|0|0" in fresh.server.psql(script, fresh.database, fresh.user).stdout
