"""Each script on its real database, through that database's own client."""

import contextlib
import os
import re
import select
import shutil
import subprocess
import uuid
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import mariadb_server
import psycopg2
import pytest
from postgres_server import PostgresServer, installation
from product import idmint, lines, run
from servers import wait_until

KEY = "000102030405060708090a0b0c0d0e0f"
LONG = bool(os.environ.get("IDMINT_LONG"))
NUMBERS = ["--min", -(2**63), "--max", -(2**63) + 99_999]
CODES = ["--code", "00######"]
# How each client can be told to meet an error. The first goes on, whatever happens.
WAYS = {
    "postgres": [
        "-vON_ERROR_ROLLBACK=on",
        "",
        "-vON_ERROR_STOP=1",
        "-vON_ERROR_ROLLBACK=on -1 -f-",
        "-vAUTOCOMMIT=off -vON_ERROR_ROLLBACK=on",
    ],
    "sqlite": ["", "-bail"],
    "mysql": ["", "--skip-force", "--init-command=SET/**/autocommit=0"],
}
HEADINGS = {"delete": "delete its row", "mark": "mark its row used", "left": "what is left"}


def only(*databases):
    """Not parametrize, with which pytest would start a server a second time."""
    return pytest.mark.left_out(lambda case: case["database"] not in databases)


class Database:
    def __init__(self, format, client):
        self.format, self.client, self.ways = format, client, WAYS[format]
        self.begin = "BEGIN IMMEDIATE;" if format == "sqlite" else "BEGIN;"

    def quoted(self, name):
        return f"`{name}`" if self.format == "mysql" else f'"{name}"'

    def command(self, way=""):
        return [*self.client[:-1], *way.split(), self.client[-1]]

    def run(self, script, way=""):
        return subprocess.run(
            self.command(way), input=script, capture_output=True, text=True, timeout=300
        )

    def errors(self, script, way=None):
        return self.run(script, self.ways[0] if way is None else way).stderr

    def words(self, script):
        result = self.run(script)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout.split()

    def new_table(self, number):
        name = f"Sale-{uuid.uuid4().hex}"
        self.words(f"CREATE TABLE {self.quoted(name)} (id integer PRIMARY KEY, number {number});")
        return name


@pytest.fixture(scope="module", params=["postgres", "sqlite", "mariadb", "mysql"])
def database(request, tmp_path_factory):
    if request.param == "postgres":
        if not installation("15"):
            pytest.skip("PostgreSQL 15 is not installed")
        with PostgresServer(installation("15")) as server:
            yield Database("postgres", [server.binaries / "psql", "-XqAt", server.uri()])
    elif request.param == "sqlite":
        if not shutil.which("sqlite3"):
            pytest.skip("the sqlite3 shell is not installed")
        setup = tmp_path_factory.mktemp("sqlite") / "setup"
        setup.write_text(".timeout 200000\nPRAGMA synchronous=OFF;\nPRAGMA trusted_schema=OFF;\n")
        yield Database("sqlite", ["sqlite3", "-batch", "-init", setup, setup.with_name("shop.db")])
    else:
        is_mysql = request.param == "mysql"
        kind = mariadb_server.MySQLServer if is_mysql else mariadb_server.MariaDBServer
        if not (kind.program and kind.client_program):
            pytest.skip(f"{request.param} is not installed")
        with kind(accounts=True) as server:
            yield Database("mysql", server.client)


class Pool:
    """A new pool, with the values that it will give and the table that it fills."""

    def __init__(self, database, kind=NUMBERS, table=None, most=1200):
        self.database, self.name = database, f"p{uuid.uuid4().hex}"
        for name in (self.name, f"{self.name}.twin"):
            idmint("pool", "create", name, *kind, "--key", KEY)
        self.values = lines("pool", "draw", f"{self.name}.twin", "-n", most)
        # A name that is only good in quotes.
        self.table_name = table or f"1-Order.{uuid.uuid4().hex}"
        self.table = database.quoted(self.table_name)

    def export(self, count, *options):
        options += ("--format", self.database.format, "--table", self.table_name, "-n", count)
        self.script = idmint("pool", "export", self.name, *options).stdout
        return self.script

    def load(self, count, *options):
        self.database.words(self.export(count, *options))
        return self.script

    def shown(self, what):
        """The statements that the script's first lines show."""
        shown = re.search(f"{HEADINGS.get(what, what)}.*:\n((?:--   .*\n)+)", self.script)[1]
        return re.sub("(?m)^--   ", "", shown)

    def free(self):
        """A missing table has no values."""
        query = f"SELECT Value FROM {self.table} WHERE NOT Used ORDER BY RowID;"
        return self.database.run(query).stdout.split()

    def take(self, count):
        return self.database.words(self.shown("delete") * count)

    def delete_up_to(self, row):
        self.database.words(f"DELETE FROM {self.table} WHERE RowID <= {row};")


@pytest.fixture
def pool(database):
    return Pool(database)


@pytest.mark.parametrize("kind, table", [(NUMBERS, None), (CODES, "a-" * 31 + "a")])
def test_takes_go_in_order_until_a_clear_error(database, kind, table):
    pool = Pool(database, kind, table)
    pool.load(6)
    delete, mark, left = map(pool.shown, HEADINGS)
    assert database.words(left + delete + mark + left) == ["6", *pool.values[:2], "4"]
    assert database.words((mark + delete) * 2 + left) == [*pool.values[2:6], "0"]
    kept = database.words(f"SELECT Value FROM {pool.table} ORDER BY RowID;")
    assert kept == [pool.values[index] for index in (1, 2, 4)]
    for take in (delete, mark):
        assert f"{pool.table_name} has no free value; load another export" in database.errors(take)


@pytest.mark.parametrize("form", ["delete", "mark"])
def test_a_take_is_part_of_the_callers_transaction(database, pool, form):
    pool.load(5)
    sales = database.quoted(database.new_table("bigint"))
    work = f"{database.begin} INSERT INTO {sales} VALUES (1, 1);\n{pool.shown(form) * 2}"
    count = f"SELECT count(*) FROM {sales};"
    taken = database.words(f"{work} ROLLBACK; {count} {work} COMMIT; {count}")
    # In SQLite nothing outlasts a rollback, so it cannot leave a gap.
    second = pool.values[:2] if database.format == "sqlite" else pool.values[2:4]
    assert taken == [*pool.values[:2], "0", *second, "1"]
    assert pool.take(1) == [pool.values[pool.values.index(second[1]) + 1]]


@only("postgres", "mariadb", "mysql")
def test_neither_a_take_nor_a_top_up_waits_for_an_open_transaction(database, pool):
    sales = database.new_table("bigint")
    pool.load(3, f"--default-for={sales}.number")
    sales = database.quoted(sales)
    work = f"BEGIN; INSERT INTO {sales} (id) VALUES (1); SELECT number FROM {sales};"
    unbuffered = "--unbuffered" if database.format == "mysql" else ""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(database.command(unbuffered), **pipes) as holder:
        print(work, file=holder.stdin, flush=True)
        assert select.select([holder.stdout], [], [], 60)[0]
        held = holder.stdout.readline().strip()
        others = [value for value in pool.values[:3] if value != held]
        assert database.words(pool.shown("mark") + pool.shown("delete")) == others
        pool.load(2, "--top-up")
        holder.communicate("ROLLBACK;\n")
    assert pool.free() == [held, *pool.values[3:5]]


def levels(database):
    names = ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"]
    settings = [f"SET SESSION TRANSACTION ISOLATION LEVEL {name};" for name in names]
    if database.format == "postgres":
        return ["", "SET default_transaction_isolation = 'repeatable read';"]
    return settings if database.format == "mysql" else [""]


def test_eight_sessions_with_rollbacks_and_top_ups_take_each_value_once(database):
    rounds = 400 if LONG else 12
    count = 8 * 7 * rounds
    for level in levels(database):
        pool = Pool(database, most=count + 100)
        sales = database.new_table("bigint UNIQUE")
        pool.load(count, f"--default-for={sales}.number")
        sales = database.quoted(sales)
        top_ups = [pool.export(50, "--top-up"), pool.export(50)]
        delete, mark = pool.shown("delete"), pool.shown("mark")

        def work(session, sales=sales, level=level, takes=(delete, mark)):
            script = level
            for turn in range(rounds):
                first, second = takes[:: 1 if (session + turn) % 2 else -1]
                insert = f"INSERT INTO {sales} (id) VALUES ({session * rounds + turn});\n"
                body = f"{database.begin}\n{first}{insert}{second}"
                script += f"{body}ROLLBACK;\n{body}COMMIT;\n{first}"
            return [word for index, word in enumerate(database.words(script)) if index % 5 > 1]

        with ThreadPoolExecutor(10) as sessions:
            taken = sessions.map(work, range(8))
            list(sessions.map(database.words, top_ups))
            taken = [value for values in taken for value in values]
        taken += database.words(f"SELECT number FROM {sales};")
        assert len(taken) == 8 * rounds * 4
        known = taken + pool.free()
        assert len(set(known)) == len(known) and set(known) <= set(pool.values)
        gaps = 8 * rounds * 3 * (database.format != "sqlite")
        assert database.words(pool.shown("left")) == [str(count + 100 - len(taken) - gaps)]


def test_eight_sessions_empty_the_table_without_a_repeat(database, pool):
    pool.load(200)
    scripts = [f"{pool.shown(form)}" * 30 for form in ("delete", "mark")] * 4
    way = "--skip-force" if database.format == "mysql" else ""
    with ThreadPoolExecutor(8) as sessions:
        results = list(sessions.map(lambda script: database.run(script, way), scripts))
    taken = [value for result in results for value in result.stdout.split()]
    assert sorted(taken + pool.free()) == sorted(pool.values[:200])
    errors = re.findall("(?im)^.*error.*", "".join(result.stderr for result in results))
    assert errors and all("has no free value" in error for error in errors)


@pytest.mark.parametrize("kind, column", [(NUMBERS, "bigint"), (CODES, "varchar(8)")])
@pytest.mark.parametrize("by_option", [True, False])
@pytest.mark.left_out(lambda case: case["database"][0] == "m" and not case["by_option"])
def test_a_column_fills_itself(database, kind, column, by_option):
    pool = Pool(database, kind)
    name = database.new_table(f"{column} UNIQUE" + " NOT NULL" * (database.format != "sqlite"))
    sales = database.quoted(name)
    if by_option:
        for _ in range(2):
            pool.load(2, f"--default-for={name}.number")
    else:
        pool.load(4)
        recipe = pool.shown("To fill a column").replace("idmint_default", f"t{uuid.uuid4().hex}")
        database.words(recipe.replace("your_table", name).replace("your_column", "number"))
    # Before any trigger, MariaDB refuses an INSERT ... SELECT that leaves out such a column.
    selected = "SELECT 4, NULL" if database.format == "mysql" else "(id) SELECT 4"
    database.words(
        f"INSERT INTO {sales} (id) VALUES (1), (2); INSERT INTO {sales} VALUES (3, '0');"
        f"INSERT INTO {sales} {selected};"
    )
    assert "no free value" in database.errors(f"INSERT INTO {sales} (id) VALUES (5), (6);")
    numbers = database.words(f"SELECT number FROM {sales} ORDER BY id;")
    assert len(numbers) == 4 and numbers.pop(2) == "0"
    assert sorted(numbers + pool.free()) == sorted(pool.values[:4])


def test_a_default_that_cannot_work_changes_nothing(database):
    pool = Pool(database, CODES)
    name = database.new_table("bigint")
    targets = ["missing.number", f"{name}.missing", f"{name}.number", f"{name}.id"]
    if database.format == "sqlite":
        database.words("CREATE TABLE keyed (id PRIMARY KEY, number text) WITHOUT ROWID;")
        targets += ["keyed.number", database.new_table("text NOT NULL") + ".number"]
    for target in targets:
        errors = database.errors(pool.export(1, f"--default-for={target}"))
        assert re.search("a default needs|does not exist|is of type", errors), target
        assert database.errors(f"SELECT * FROM {pool.table};")
    database.words(f"INSERT INTO {database.quoted(name)} (id) VALUES (1);")


@pytest.mark.parametrize("highest, fits", [(2**31 - 1, "int"), (2**31, "bigint")])
def test_a_column_that_would_clip_a_number_is_refused(database, highest, fits):
    pool = Pool(database, ["--min=1", f"--max={highest}"], most=1)
    narrow = ["float(20)"]
    if database.format != "sqlite":
        narrow += ["varchar(6)", "decimal(11, 2)", "int" if fits == "bigint" else "smallint"]
    for column in narrow:
        script = pool.export(0, f"--default-for={database.new_table(column)}.number")
        assert "a default needs" in database.errors(script), column
    pool.load(1, f"--default-for={database.new_table(fits)}.number")
    assert pool.take(1) == pool.values


def test_a_restored_store_queues_no_value_again(database, pool):
    """A pool with the same key gives what a restored one would, if nothing told it."""
    pool.load(6)
    assert pool.take(3) == pool.values[:3]
    twin = Pool(database, table=pool.table_name)
    twin.load(8, "--top-up", "--take-over")
    assert pool.free() == pool.values[3:8]
    again = f"INSERT INTO {pool.table} (RowID, Value) VALUES (99, {pool.values[4]});"
    assert re.search("(?i)duplicate|unique", database.errors(again))


@only("postgres", "mariadb", "mysql")
def test_a_table_that_failed_takes_have_emptied_says_so_and_takes_a_top_up(database, pool):
    sales = database.new_table("bigint")
    pool.load(2, f"--default-for={sales}.number")
    too_many = f"INSERT INTO {database.quoted(sales)} (id) VALUES (1), (2), (3);\n"
    assert database.errors(too_many * 3).count("no free value") == 3
    fresh = "/*!80000 SET information_schema_stats_expiry = 0 */;"
    assert database.words(fresh + pool.shown("left")) == ["0"]
    pool.load(2, "--top-up")
    assert pool.take(2) == pool.values[2:4]


@only("postgres")
def test_a_top_up_clears_away_the_rows_of_takes_that_were_rolled_back(database, pool):
    pool.load(1100)
    take = pool.shown("delete").replace(";", " FROM generate_series(1, 1051);")
    database.words(f"BEGIN; {take} ROLLBACK;")
    pool.load(1, "--top-up")
    assert pool.free() == pool.values[50:1101]
    assert pool.take(1) == pool.values[1051:1052]


@only("mariadb", "mysql")
def test_another_server_skips_half_of_the_rows_wherever_they_start(database, pool):
    pool.load(100, "--first-row=9001")
    database.words("SET GLOBAL server_id = @@server_id + 1;")
    assert pool.take(1)[0] in pool.values[50:76]


@only("mariadb", "mysql")
@pytest.mark.parametrize("name", ["auto_increment_increment", "innodb_flush_log_at_trx_commit"])
def test_a_server_that_could_repeat_unnoticed_is_refused(database, pool, name):
    sales = database.new_table("bigint")
    pool.load(2, f"--default-for={sales}.number")
    top_up = pool.export(1, "--top-up")
    database.words(f"SET GLOBAL {name} = 2;")
    try:
        for work in (pool.shown("delete"), f"INSERT INTO `{sales}` (id) VALUES (1);", top_up):
            assert f"{name} = 1" in database.errors(work)
    finally:
        database.words(f"SET GLOBAL {name} = 1;")
    database.words(top_up)
    assert pool.free() == pool.values[:3]
    assert pool.take(3) == pool.values[:3]


@only("mariadb", "mysql")
def test_the_sessions_mode_and_last_key_are_neither_minded_nor_changed(database, pool):
    mode = "ANSI" if "mysql" in Path(database.client[0]).name else "ORACLE,EMPTY_STRING_IS_NULL"
    script = pool.export(1, f"--default-for={database.new_table('bigint')}.number")
    show = "SELECT @@sql_mode, LAST_INSERT_ID();\n"
    start = f"SET sql_mode = '{mode}'; DO LAST_INSERT_ID(7);"
    words = database.words(start + show + script + pool.shown("delete") + show)
    assert words[2] == pool.values[0] and words[:2] == words[3:]


def test_no_way_of_running_a_script_again_brings_values_back(database, pool):
    first, second, third = pool.export(1050), *(pool.export(50, "--top-up") for _ in range(2))
    database.words(third + first + second)
    order = pool.values[1100:1150] + pool.values[:1100]
    for taken in (1000, 1150):
        pool.delete_up_to(taken)
        for way in database.ways:
            for script in (first, second):
                assert "already loaded" in database.errors(script, way), way
            assert pool.free() == order[taken:], way
    cascade = " CASCADE" * (database.format == "postgres")
    assert database.run(f"DROP TABLE {pool.table}{cascade};").returncode == 0
    assert "already loaded" in database.errors(third)
    assert pool.free() == []
    pool.load(2)
    assert database.words(pool.shown("delete")) == pool.values[1150:1151]


def test_one_script_in_several_sessions_at_once_loads_at_most_once(database, pool):
    pool.load(0)
    script = pool.export(20)
    with ThreadPoolExecutor(4) as sessions:
        list(sessions.map(database.errors, [script] * 4))
    database.errors(script)
    assert pool.free() == pool.values[:20]


@only("mariadb", "mysql")
def test_a_script_whose_rows_another_run_has_just_dropped_can_be_run_again(database, pool):
    script = pool.export(2)
    loading = re.search(r"idmint_loading_\w+", script)[0]
    disturbed = script.replace("  START TRANSACTION;", f"TRUNCATE {loading}; START TRANSACTION;")
    assert "rows of this export are missing" in database.errors(disturbed)
    database.words(script)
    assert pool.take(2) == pool.values[:2]


def test_a_script_that_was_cut_short_shows_nothing_until_it_is_run_whole(database, pool):
    for turn, way in enumerate(database.ways):
        script = pool.export(5)
        rows_end = script.index(";\n", script.index("Value) VALUES\n")) + 2
        # Inside a number, where every statement is whole, and with a row missing.
        gap = re.sub(r"(?m)^\(2,.*\n", "", script)
        for broken in (script[: rows_end - 6], script[:rows_end], gap):
            errors = database.errors(broken, way)
            assert pool.free() == pool.values[: 5 * turn], way
        assert "rows of this export are missing" in errors
        assert "ERROR" not in database.errors(script, way).upper(), way
        assert pool.free() == pool.values[: 5 * turn + 5], way


def test_a_second_run_that_is_cut_anywhere_brings_nothing_back(database, pool):
    script = pool.load(3)
    pool.delete_up_to(3)
    start = script.index("Value) VALUES\n")
    cuts = [start + gap.start() for gap in re.finditer(r"[\s;]", script[start:])]
    assert len(cuts) > 200
    for cut in cuts[:: 1 if LONG else 41]:
        database.errors(script[:cut] + ";\nCOMMIT;\n")
    assert "already loaded" in database.errors(script)
    assert pool.free() == []


def test_rows_start_at_the_first_row_unless_the_table_has_got_further(database, pool):
    pool.load(2, "--first-row=11")
    pool.load(1, "--first-row=21")
    pool.load(1, "--first-row=12")
    rows = database.words(f"SELECT RowID FROM {pool.table} ORDER BY RowID;")
    assert rows == ["11", "12", "21", "22"]


def test_another_pool_cannot_fill_the_table_by_accident(database, pool):
    pool.load(2)
    other = Pool(database, ["--min=1", "--max=5000"], pool.table_name)
    for options in ([], ["--top-up"], ["--first-row=3"]):
        assert "see --table and --take-over" in database.errors(other.export(1, *options))
    codes = Pool(database, CODES, pool.table_name)
    assert "holds another type" in database.errors(codes.export(1, "--take-over"))
    other.load(1, "--take-over")
    other.load(1)
    assert "--take-over" in database.errors(pool.export(1))
    assert pool.free() == pool.values[:2] + other.values[3:5]


@pytest.mark.parametrize("option", ["--top-up", "--first-row=4"])
def test_a_table_from_the_first_release_is_topped_up_and_can_get_the_routines(database, option):
    """The files are that release's scripts for the table `old`, of 1..3."""
    pool = Pool(database, table=f"old{uuid.uuid4().hex}")
    old = (Path(__file__).parent / f"export_0.1.0/{database.format}.sql").read_text()
    old = re.sub(r"\bold\b", pool.table_name, old).replace("_loading_", f"_{pool.table_name[:9]}")
    database.words(old)
    pool.delete_up_to(1)
    rest = pool.free()
    assert len(rest) == 2
    assert "--take-over" in database.errors(pool.export(1))
    codes = Pool(database, CODES, pool.table_name)
    assert "holds another type" in database.errors(codes.export(1, option))
    top_up = pool.load(1, option)
    pool.load(1)
    takes = pool.shown("delete") + pool.shown("mark")
    assert database.words(takes * 2) == rest + pool.values[1:3]
    assert "already loaded" in database.errors(top_up)
    assert "already exists" in database.errors(old, "") or database.format == "sqlite"
    assert pool.free() == []


@pytest.mark.parametrize("taken", [1, 3])
def test_after_a_top_up_the_first_releases_script_brings_nothing_back(database, taken):
    pool = Pool(database, table=f"old{uuid.uuid4().hex}")
    old = (Path(__file__).parent / f"export_0.1.0/{database.format}.sql").read_text()
    old = re.sub(r"\bold\b", pool.table_name, old).replace("_loading_", f"_{pool.table_name[:9]}")
    database.words(old)
    pool.delete_up_to(taken)
    rest = pool.free()
    pool.load(1, "--top-up")
    pool.load(0)
    assert pool.take(len(rest) + 1) == rest + pool.values[:1]
    for way in database.ways:
        database.errors(old, way)
        assert "no free value" in database.errors(pool.shown("delete")), way


def test_a_table_and_default_from_the_second_release_go_on_and_are_renewed(database):
    """The files are that release's scripts for `old_pool`, with six values of 100000..999999."""
    pool = Pool(database, table="old_pool")
    old = (Path(__file__).parent / f"export_0.2.0/{database.format}.sql").read_text()
    database.words("CREATE TABLE old_sale (id integer PRIMARY KEY, number bigint);" + old)
    values, insert = pool.free(), "INSERT INTO old_sale (id) VALUES ({}), ({});".format
    database.words(insert(1, 2))
    top_up = pool.export(2, "--top-up", "--take-over")
    if database.format == "mysql":
        for script in (top_up, pool.export(0, "--top-up", "--take-over")):
            assert "load an export with -n 0" in database.errors(script)
        assert len(pool.free()) == 4
        pool.load(0, "--take-over", "--default-for=old_sale.number")
    database.words(top_up + insert(3, 4))
    if database.format != "sqlite":
        lost = database.words(f"BEGIN; {pool.shown('delete')} ROLLBACK;")
        values.remove(*lost)
        values += pool.values[2:3]
        pool.load(1, "--top-up")
    pool.load(0, "--default-for=old_sale.number")
    assert database.words(pool.shown("left")) == ["4"]
    taken = database.words(insert(5, 6) + "SELECT number FROM old_sale;") + pool.take(2)
    assert sorted(taken) == sorted(values + pool.values[:2])
    if database.format == "mysql":
        database.words("DROP PROCEDURE old_pool_take;")
        pool.load(2, "--top-up")
        database.words(insert(7, 8))


@only("postgres")
def test_default_privileges_show_no_coming_value(database, pool):
    database.words("CREATE ROLE anon; CREATE SCHEMA open; GRANT USAGE ON SCHEMA open TO anon;")
    grants = "ALTER DEFAULT PRIVILEGES IN SCHEMA open GRANT ALL ON TABLES TO anon, PUBLIC;"
    database.words(f"{grants} SET search_path = open;\n{pool.export(2)}")
    rights = "SELECT relname FROM pg_class WHERE relnamespace = 'open'::regnamespace AND "
    rights += "has_table_privilege('anon', oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE');"
    assert database.words(rights) == []
    take = f"SET search_path = open; SET ROLE anon; {pool.shown('delete')}"
    assert "permission denied" in database.errors(take)
    (giver,) = database.words(
        f"SELECT tgfoid::regproc FROM pg_trigger WHERE tgrelid = 'open.{pool.table}'::regclass;"
    )
    own = "SET ROLE anon; CREATE TEMP TABLE own (id int); CREATE TRIGGER own BEFORE UPDATE ON own "
    database.words(f"{own} EXECUTE FUNCTION {giver}(); UPDATE own SET id = 1;")
    database.words(f"GRANT SELECT, UPDATE, DELETE ON open.{pool.table} TO anon;")
    assert database.words(take) == pool.values[:1]


@only("postgres")
def test_the_owner_tops_up_a_table_that_an_administrator_has_renewed(database):
    pool = Pool(database, table="old_pool")
    database.words("CREATE ROLE shop; CREATE SCHEMA shop AUTHORIZATION shop;")
    old = (Path(__file__).parent / "export_0.2.0/postgres.sql").read_text()
    as_owner = "SET ROLE shop; SET search_path = shop;"
    database.words(f"{as_owner} CREATE TABLE old_sale (number bigint);\n{old}")
    database.words(f"SET search_path = shop;\n{pool.export(0, '--take-over')}")
    script = pool.export(1, "--top-up") + pool.shown("delete") * 7 + pool.shown("left")
    assert database.words(f"{as_owner}\n{script}")[6:] == [pool.values[0], "0"]


@only("postgres")
def test_a_take_that_row_security_stops_leaves_the_other_values(database, pool):
    pool.load(3)
    database.words(f"CREATE ROLE hidden; GRANT ALL ON {pool.table} TO hidden;")
    database.words(f"ALTER TABLE {pool.table} ENABLE ROW LEVEL SECURITY;")
    assert "row-level security" in database.errors(f"SET ROLE hidden; {pool.shown('delete')}")
    assert pool.take(2) == pool.values[1:3]


@contextlib.contextmanager
def waiting(database: Database, *call: object) -> Iterator[Future]:
    """Starts a call, and gives it once it has ended or waits for a lock in PostgreSQL."""
    waiters = "SELECT pid FROM pg_locks WHERE NOT granted;"
    with ThreadPoolExecutor() as threads:
        work = threads.submit(*call)
        wait_until(lambda: work.done() or database.words(waiters), "the call waited")
        yield work


@only("postgres")
def test_a_renewal_lets_an_insert_that_it_waits_for_take(database, pool):
    sales = database.new_table("bigint")
    pool.load(1, f"--default-for={sales}.number")
    with contextlib.closing(psycopg2.connect(database.client[-1])) as session:
        session.cursor().execute(f'INSERT INTO "{sales}" VALUES (1, 1)')
        with waiting(database, pool.load, 0, f"--default-for={sales}.number") as renewal, session:
            session.cursor().execute(f'INSERT INTO "{sales}" VALUES (2)')
    renewal.result()


@only("postgres")
def test_takes_do_not_fail_a_top_up_where_reads_are_repeatable(database, pool):
    pool.load(1100)
    start, ending = pool.export(1, "--top-up").split("DO $load$")
    take = pool.shown("delete").replace(";", " FROM generate_series(1, 1100);")
    with contextlib.closing(psycopg2.connect(database.client[-1])) as session:
        session.autocommit = True
        session.cursor().execute("SET default_transaction_isolation = 'repeatable read'")
        session.cursor().execute(start)
        database.words(take)
        session.cursor().execute(f"DO $load${ending}")
    assert pool.take(1) == pool.values[1100:1101]


@only("postgres")
def test_a_take_without_the_tables_trigger_fails(database, pool):
    pool.load(2)
    take, disable = pool.shown("delete"), f"ALTER TABLE {pool.table} DISABLE TRIGGER USER;"
    for script in (disable + take, take + disable + take):
        assert "trigger" in database.errors(f"BEGIN; {script} ROLLBACK;")
    assert database.words(f"SET session_replication_role = replica; {take}") == pool.values[1:2]


@only("postgres")
def test_a_copy_a_loaded_dump_a_promoted_server_and_a_crashed_one_go_on_elsewhere(database):
    with PostgresServer(installation("15")) as server:
        own = Database("postgres", [server.binaries / "psql", "-XqAt", server.uri()])
        pool = Pool(own)
        pool.load(1000)
        copy = server.new_database(template="postgres")
        assert server.psql(pool.shown("delete"), copy).stdout.strip() in pool.values[500:751]
        dump = run(server.binaries / "pg_dump", "--clean", server.uri())
        taken = pool.take(20)
        own.words(dump)
        undone = f"BEGIN; {pool.shown('delete') * 10} ROLLBACK;"
        taken += own.words(undone * 2)
        (left,) = own.words(pool.shown("left"))
        assert len(set(taken)) == 40 and 229 <= int(left) <= 481
        server.restart()
        taken += pool.take(1)
        assert own.words(pool.shown("left")) == [str(int(left) - 1)]

        server.stop()
        backup = server.directory / "backup"
        run("cp", "-a", server.data, backup)
        server.start()
        taken += pool.take(20)
        server.stop()
        shutil.rmtree(server.data)
        backup.rename(server.data)
        (server.data / "standby.signal").touch()
        server.start()
        own.words("SELECT pg_promote();")
        taken += pool.take(1)
        taken += server.crash_with_unflushed_log(lambda: own.words(undone))
        assert len(set(taken + pool.take(1))) == 73

        own.words(dump)
        with contextlib.closing(server.connect()) as session:
            session.cursor().execute(pool.export(2, "--top-up").removesuffix("COMMIT;\n"))
            with waiting(own, pool.take, 2) as take:
                session.cursor().execute("COMMIT")
        assert take.result() == pool.values[1000:1002]


@only("postgres")
def test_another_search_path_finds_the_same_table_and_list(database, pool):
    script = pool.load(2, "--take-over")
    database.words("CREATE SCHEMA own;")
    assert "already loaded" in database.errors(f"SET search_path = own, public;\n{script}")
    take = pool.shown("delete").replace("SELECT ", "SELECT public.")
    assert database.words(f"SET search_path = own; {take}") == pool.values[:1]
