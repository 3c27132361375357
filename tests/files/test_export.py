import re
import signal
import subprocess

import pytest
from pool_commands import draw, draw_rest, exclude, remaining
from product import IDMINT, idmint, lines

KEY = "000102030405060708090a0b0c0d0e0f"


def export_csv(name, *options):
    header, *rows = lines("pool", "export", name, "--format", "csv", *options)
    assert header == "RowID,Value"
    return [tuple(map(int, row.split(","))) for row in rows]


@pytest.mark.parametrize("lowest", [-(2**63), -1200, 2**63 - 2500])
def test_rows_are_the_pools_draws_in_order(name, lowest):
    for each in (name, f"{name}.twin"):
        idmint("pool", "create", each, "--min", lowest, "--max", lowest + 2499, "--key", KEY)
    rows = export_csv(name, "-n", 2001) + export_csv(name, "-n", 499, "--first-row", 2002)
    assert rows == list(enumerate(draw(f"{name}.twin", 2500), 1))


def test_exported_values_count_as_drawn_and_excluded_ones_stay_out(pool):
    exclude(pool, range(1, 101))
    exported = [value for _, value in export_csv(pool, "-n", 300)]
    assert sorted(exported + draw_rest(pool)) == list(range(101, 1001))
    assert idmint("pool", "export", pool, "-n1", "--format", "csv", status=3).stdout == ""


def test_a_refused_export_writes_and_draws_nothing(pool):
    for options, status in [
        (["--format", "csv", "-n", 1001], 3),
        ([], 2),
        (["--format", "oracle"], 2),
        (["--format", "csv", "--first-row", 0], 2),
        (["--format", "csv", "--first-row", 2**63 - 999], 2),
        (["--format", "sqlite", "--table", "SQLite_numbers"], 2),
        (["--format", "postgres", "--table", "idmint_exports"], 2),
        (["--format", "sqlite", "--table", "sqlite"], 2),
        (["--format", "mysql", "--table", "a" + "-" * 51], 2),
        (["--format", "csv", "--default-for", "a.b"], 2),
        (["--format", "csv", "--top-up"], 2),
        (["--format", "mysql", "--top-up", "--default-for", "a.b"], 2),
        (["--format", "spreadsheet", "--take-over"], 2),
        *(
            (["--format", "postgres", "--default-for", column], 2)
            for column in ("", "a", "a.", ".b", "a.b.c", 'a.b"', "a" * 64 + ".b", "a." + "b" * 64)
        ),
        *(
            (["--format", "mysql", "--table", table], 2)
            for table in ('a"b', "a`; DROP TABLE b", "a\nb", "$(a)", "", "a" * 64)
        ),
    ]:
        count = [] if "-n" in options else ["-n", 1000]
        assert idmint("pool", "export", pool, *count, *options, status=status).stdout == ""
    assert remaining(pool) == 1000


def test_a_pool_whose_name_sqlite_keeps_needs_a_table():
    idmint("pool", "create", "sqlite", "--min", 1, "--max", 9)
    export = ("pool", "export", "sqlite", "-n", 9, "--format", "sqlite")
    assert "name another table" in idmint(*export, status=2).stderr
    assert idmint(*export, "--table", "numbers").stdout.count("\n(") == 9


def test_an_export_needs_a_count(pool):
    refused = idmint("pool", "export", pool, "--format", "csv", status=2)
    assert "with -n" in refused.stderr and refused.stdout == ""
    assert remaining(pool) == 1000


def test_a_top_up_for_cron_draws_only_when_the_table_is_low(pool):
    export = ("pool", "export", pool, "-n5", "--format=sqlite", "--top-up", "--if-below=10")
    for left in ("10\n", "Remaining\r\n-----\r\n  11\r\n(1 rows affected)\r\n"):
        done = idmint(*export, input=left)
        assert done.stdout == done.stderr == ""
    for failed in ("", "NULL\n", "-1\n"):
        assert idmint(*export, input=failed, status=2).stdout == ""
    assert remaining(pool) == 1000
    assert idmint(*export, input="9\n").stdout.count("\n(") == 5


def test_a_full_disk_costs_no_values(pool):
    with open("/dev/full", "w") as full:
        idmint("pool", "export", pool, "-n", 1000, "--format", "csv", stdout=full, status=1)
    assert remaining(pool) == 1000


@pytest.mark.parametrize("by_signal", [False, True])
def test_an_export_that_is_cut_short_gives_back_only_what_nobody_saw(name, by_signal):
    idmint("pool", "create", name, "--min", 1, "--max", 200_000)
    command = [IDMINT, "pool", "export", name, "-n200000", "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        seen = [process.stdout.readline() for _ in range(1500)]
        if by_signal:
            process.terminate()
            process.wait()
            seen += process.stdout.readlines()
    assert process.returncode == (-signal.SIGTERM if by_signal else 1)
    assert seen[-1].endswith("\n")
    rest = draw_rest(name)
    assert len(rest) > 100_000
    assert not {int(row.split(",")[1]) for row in seen[1:]} & set(rest)


def test_the_sql_server_script_says_that_it_is_untried_and_keeps_to_the_row_limit(name):
    idmint("pool", "create", name, "--min", 1, "--max", 2500)
    script = idmint("pool", "export", name, "-n", 2500, "--format", "sqlserver").stdout
    assert "has not been run on SQL Server" in script
    inserts = [batch for batch in script.split("\nGO\n") if batch.startswith("INSERT")]
    assert [batch.count("\n(") for batch in inserts] == [1000, 1000, 500]


def test_only_one_sql_server_batch_can_change_the_table(pool):
    """A client goes on with the next batch after an error."""
    script = idmint("pool", "export", pool, "-n9", "--format=sqlserver", "--default-for=a.b").stdout
    batches = re.sub("(?m)^--.*", "", script).split("\nGO\n")
    (batch,) = [batch for batch in batches if f"{pool}_pool" in batch]
    steps = ["XACT_ABORT ON", "BEGIN TRAN", "already loaded", f"INTO [{pool}_pool]", "\nCOMMIT;"]
    assert sorted(steps, key=batch.index) == steps


@pytest.mark.parametrize("format, cell", [("csv", '"{}"'), ("spreadsheet", '"=""{}"""')])
@pytest.mark.parametrize("pattern", ["0###", "###" + "-A" * 61 + "---"])
def test_codes_are_text_that_exclude_reads_back(name, tmp_path, format, cell, pattern):
    for each in (name, f"{name}.twin", f"{name}.other"):
        idmint("pool", "create", each, "--code", pattern, "--key", KEY)
    result = idmint("pool", "export", name, "-n", 1000, "--format", format)
    codes = lines("pool", "draw", f"{name}.twin", "-n", 1000)
    rows = [f"{row},{cell.format(code)}" for row, code in enumerate(codes, 1)]
    assert result.stdout.splitlines() == ["RowID,Value", *rows]
    assert ("--format spreadsheet" in result.stderr) == (format == "csv")
    (file := tmp_path / "codes.csv").write_text(result.stdout)
    idmint("pool", "exclude", f"{name}.other", file, "--column", "Value")
    assert remaining(f"{name}.other") == 0


def test_a_spreadsheet_gets_neither_a_formula_nor_a_number_to_round(name):
    idmint("pool", "create", name, "--code=-A#")
    assert "formula" in idmint("pool", "export", name, "-n1", "--format=csv", status=2).stderr
    assert '1,"=""-A' in idmint("pool", "export", name, "-n1", "--format=spreadsheet").stdout
    idmint("pool", "create", f"{name}.long", "--min", 2**63 - 1, "--max", 2**63 - 1)
    _, row = lines("pool", "export", f"{name}.long", "-n1", "--format=spreadsheet")
    assert row == f'1,"=""{2**63 - 1}"""'
