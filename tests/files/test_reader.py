"""The list reader, seen through `pool exclude`: which numbers it finds, and what it refuses."""

import csv
import io
import json
import random
import re
from pathlib import Path

import pytest
from pool_commands import as_lines
from product import idmint

INPUTS = Path(__file__).parent / "inputs"
VALUES = [922840, 683353, 893067]
LIST = as_lines(VALUES)
TABLE = "name,no\nAl,922840\nBo,683353\nCy,893067\n"
BY_NAME = ["--column", "no"]


@pytest.fixture(autouse=True)
def far_pool():
    """No number here is in its range, so its dump lists them all as they were read."""
    idmint("pool", "create", "p", "--min", 10**17, "--max", 10**17 + 5)


def kept():
    dump = json.loads(idmint("pool", "dump", "p").stdout)
    return [int(number) for text in dump["outside"] for number in text.split()]


def feed(text, *options, status=0):
    data = text if isinstance(text, bytes) else text.encode()
    return idmint("pool", "exclude", "p", *options, input=data, status=status).stderr.decode()


SIX = [*VALUES, 993515, 205186, 493404]
TWENTY = [int(word) for word in (INPUTS / "psql_t.txt").read_text().split()]


@pytest.mark.parametrize(
    ("file", "options", "expected"),
    [
        ("bar_table.txt", ["--column", "2"], [100001, 100002]),
        ("bar_table.txt", ["--column", "customer_no"], [100001, 100002]),
        ("bar_on_the_right.txt", [], [482113, 907254, 118830]),
        ("bar_on_the_right.txt", ["--column", "order_no"], [482113, 907254, 118830]),
        ("formula_text.csv", [], [123, 124]),
        ("sqlplus.txt", [], [100001, 100002, 100003]),
        ("sqlplus.txt", ["--column", "customer_no"], [100001, 100002, 100003]),
        ("ssms.rpt", [], [100001, 100002]),
        ("psql_aligned_0rows.txt", [], []),
        ("psql_aligned_small.txt", [], TWENTY),
        ("psql_copy_null.tsv", [], VALUES),
        ("psql_created_at.csv", ["--column", "id"], [*TWENTY[:10], 1, 2]),
        ("psql_multicol.csv", ["--column", "customer_no"], SIX),
        ("psql_multicol.csv", ["--column", "2"], SIX),
        ("psql_null.csv", [], VALUES),
        ("psql_t.txt", [], TWENTY),
        ("sqlite_dot_mode.csv", [], [100001, 100005, 100011, 100020, 100024]),
    ],
)
def test_what_clients_wrote(file, options, expected):
    assert "row count is" not in feed("", *options, INPUTS / file)
    assert kept() == sorted(expected)


@pytest.mark.parametrize("options", [[], ["--column", "customer_no"], ["--column", "1"]])
@pytest.mark.parametrize("file", ["psql_expanded.txt", "psql_aligned_multicol.txt"])
def test_layouts_that_cannot_be_trusted_are_refused_with_advice(file, options):
    assert "--csv" in feed("", *options, INPUTS / file, status=1)
    assert kept() == []


FORMS = {
    "no last line end": (LIST.rstrip(), []),
    "CR": (LIST.replace("\n", "\r"), []),
    "BOM and CRLF": ("\ufeff" + LIST.replace("\n", "\r\n"), []),
    "padding": (" 922840\t\n\n\t683353\u00a0\n  \n+0893067\n", []),
    "quotes": ('"no"\n"922840"\n" 683353 "\n""\n"893067"\n', []),
    "NULL first": ("NULL\n\\N\nnull\n" + LIST, []),
    "floats": ("no\n922840.0\n683353.00\n893067.0\n", []),
    "dated title": ("Customers, as of 2024-05-01\n\nno\n" + LIST, []),
    "empty columns": ("Report;;\n;;\nno;;\n922840;;\n683353;;\n893067;;\n;;\n", []),
    "joined files": ("\ufeffno\n922840\n\ufeffno\n683353\n893067\n", []),
    "code fence": ("```csv\nno\n" + LIST + "```\n", []),
    "sqlcmd": ("no   \n-----\n" + LIST + " NULL\n\n(4 rows affected)\n", []),
    "sqlcmd, no name": ("     \n-----\n" + LIST + "\n(3 rows affected)\n", []),
    "sqlcmd -s,": (TABLE.replace("no\n", "no\n----,--\n") + "\n(3 rows affected)\n", BY_NAME),
    "underlined digits": (" col1\n------\n" + LIST + "(3 rows)\n", []),
    "named digits": ("col1\n" + LIST, ["--column", "COL1"]),
    "skipped digits": ("2024\n" + LIST, ["--skip", 1]),
    "mysql box": (
        "+--+\n| no |\n+--+\n| 922840 |\n| 683353 |\n| 893067 |\n| NULL |\n+--+\n"
        "4 rows in set (0.001 sec)\n",
        [],
    ),
    "mysql box, columns": (
        "+-+-+\n| a | no |\n+-+-+\n| x, y | 922840 |\n|  | 683353 |\n| z | 893067 |\n+-+-+\n",
        BY_NAME,
    ),
    "mysql --batch": ('name\tno\n5" disk\t922840\nNULL\t683353\n3"\t893067\nx\tNULL\n', BY_NAME),
    "DBeaver, with a NULL": ("no    |\n------+\n922840|\n      |\n683353|\n893067|\n", []),
    "full width": ("９２２８４０\n\u3000６８３３５３\u3000\n893067．０\n", []),
    "psql -A": (TABLE.replace(",", "|") + "(3 rows)\n", BY_NAME),
    "psql -A, NULLs at the edges": ("a|no|b\n|922840|\nx|683353|\n|893067|y\n", BY_NAME),
    "psql -At, NULLs first": ("|922840|x\n|683353|\n|893067|y\n", ["--column", "2"]),
    "psql -At, one full row": ("|922840|\nx|683353|\n|893067|\n", ["--column", "2"]),
    "psql -A, edges all NULL": (
        "a|no|b|c\n|922840|x|\n|683353|5|\n|893067|y|\n",
        ["--column", "2"],
    ),
    "a bar in the title": (
        "Shop | Report\n| a | no |\n| 7 | 922840 |\n| 8 | 683353 |\n| 9 | 893067 |\n",
        ["--column", "2"],
    ),
    "tight box, one column": ("|no|\n|--|\n|922840|\n|683353|\n|893067|\n", []),
    "pandas, bars": ("|no|\n0|922840|\n1|683353|\n2|893067|\n", ["--column", "2"]),
    "tight border": ("|a|no|\n|7|922840|\n||683353|\n|9|893067|\n", ["--column", "2"]),
    "indented border": (
        "  | a | no |\n  | 7 | 922840 |\n  | 8 | 683353 |\n  | 9 | 893067 |\n",
        ["--column", "2"],
    ),
    "mixed padding": (
        "| a | no |\n|:-|-:|\n|7|922840|\n| 8 |683353|\n|9|893067|\n",
        ["--column", "2"],
    ),
    "left border only": ("|a|no\n|-|-\n|7|922840\n|8|683353\n|9|893067\n", ["--column", "2"]),
    "psql timing": (LIST + "(3 rows)\n\nTime: 1234.512 ms (00:01.235)\nTime: 0,512 ms\n", []),
    "sqlite3 timer": (LIST + "Run Time: real 0.001 user 0.000104 sys 0.000000\n", []),
    "SQL*Plus spool": (
        "SQL> select no from t;\n\nNO\n--\n" + LIST + "\n3 rows selected.\n\n"
        "Elapsed: 00:00:00.01\nSQL> spool off\n",
        [],
    ),
    "Db2": ("NO\n--\n" + LIST + "\n  3 record(s) selected.\n", []),
    "empty results": (LIST + "3 rows in set\nEmpty set (0.001 sec)\nno rows selected\n", []),
    "like a remark": (TABLE.replace("Al", "Elapsed: 5").replace("Bo", "Time: 5 ms"), BY_NAME),
    "formulas, quoted": ('no\n"=""0922840"""\n="683353"\n=""\n893067\n', []),
    "formulas in columns": (
        'a,no\n"Al, Jr",="0922840"\n="7","=""683353"""\n"x,=""y",="893067"\n',
        BY_NAME,
    ),
    "semicolons": ("cost, net;no\n1,5;922840\n2,5;683353\n3;893067\n", BY_NAME),
    "Excel's sep": ("sep=;\n" + TABLE.replace(",", ";"), ["--column", "2"]),
    "details above": ("Report\nRows,3,exact\n\n" + TABLE, BY_NAME),
    "no header": (TABLE.removeprefix("name,no\n"), ["--column", "2"]),
    "name as words": ("Kunden NÜMMER \n" + LIST, ["--column", "kunden_nümmer"]),
    "broken header": ('"full\nname",no\n' + TABLE.removeprefix("name,no\n"), BY_NAME),
    "groups": ('no\n922,840\n"683,353"\n893067\n', ["--thousands", ","]),
    "groups, no header": ("922,840\n683,353\n893,067\n", ["--thousands", ","]),
    "groups, by number": ("922,840\n683,353\n893,067\n", ["--thousands", ",", "--column", 1]),
    "spaced groups": ("922 840\n683\u00a0353\n893\u202f067\n", ["--thousands", " "]),
    "Latin-1 elsewhere": (TABLE.replace("Al", "Zoë").encode("latin-1"), BY_NAME),
    "UTF-16": (TABLE.encode("utf-16"), [*BY_NAME, "--encoding", "UTF-16"]),
    "CP1252": (("nº\n" + LIST).encode("cp1252"), ["--column", "nº", "--encoding", "CP1252"]),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(form):
    text, options = FORMS[form]
    assert "warning" not in feed(text, *options)
    assert kept() == sorted(VALUES)


# The text, its options, the line to blame, and a part of the message.
DOUBTS = [
    *(
        (f"{header}{first}\n{LIST}", [], 1 + len(header.split()), first)
        for first in ("92284O", "O22840", "#922840", "No. 922840", "Customer 922840", "#REF!")
        for header in ("", "no\n")
    ),
    ("92284O\nno\n" + LIST, [], 1, "92284O"),
    ("5\nno\n" + LIST, BY_NAME, 1, "--skip 1"),
    ("Di,5\n" + TABLE, BY_NAME, 1, "--skip 1"),
    ("Di,C5\n" + TABLE.removeprefix("name,no\n"), ["--column", "2"], 1, "C5"),
    (TABLE, ["--column", "1"], 2, "'Al'"),
    ("one\ntwo\n", [], 2, "'two'"),
    (LIST + "total\n", [], 4, "not a whole number"),
    (LIST + "(922841 old)\n", [], 4, "not a whole number"),
    (LIST + "5\x006\n", [], 4, "5?6"),
    (LIST + "1.2E+05\n", [], 4, "scientific"),
    (LIST + "12,345\n", [], 4, "--thousands"),
    (LIST + '"12,345"\n', [], 4, "--thousands"),
    (LIST + "12.000\n", [], 4, "--thousands"),
    (LIST + "12.5\n", [], 4, "fraction"),
    (LIST + "12,34\n", ["--thousands", ","], 4, "groups of three"),
    (LIST + "1234,567\n", ["--thousands", ","], 4, "groups of three"),
    ("12,345\n", [], 1, "--thousands"),
    ("12,345\n\n-1,200.00\n", ["--column", "1"], 1, "--separator comma"),
    ("┌────┐\n│ no │\n├────┤\n│ 5  │\n└────┘\n", [], 1, "-csv"),
    ("\n", BY_NAME, 1, "no text"),
    ("no\n12,345\n", ["--column", "1"], 2, "--thousands"),
    (LIST + "9223372036854775808\n", [], 4, "64-bit"),
    (LIST + "18446744073709551621\n", [], 4, "64-bit"),
    (LIST + "9007199254740992.0\n", [], 4, "rounded"),
    (TABLE, [], 1, "--column"),
    (TABLE, ["--column", "id"], 1, "name,no"),
    (TABLE, ["--column", "3"], 1, "no column 3"),
    ("no,No\n1,2\n", BY_NAME, 1, "several columns are named"),
    (TABLE + "Di,12,345\n", BY_NAME, 5, "3 columns"),
    (TABLE + "5\n", BY_NAME, 5, "1 column"),
    (TABLE + '"Di,5\nEd,6\n', BY_NAME, 5, "does not close"),
    (TABLE + '"Di" Ed,5\n', BY_NAME, 5, "out of place"),
    (TABLE + '"Two\r\nlines",5\nEd,x\n', BY_NAME, 7, "'x'"),
    ('a\tno\n"x\t1\ny"\t2\n', BY_NAME, 2, "join several rows"),
    (LIST.encode("utf-16"), [], 1, "--encoding UTF-16"),
    (LIST.encode("utf-16-le"), [], 1, "--encoding UTF-16"),
    (LIST.encode("utf-16")[:-1], ["--encoding", "UTF-16"], 3, "not UTF-16"),
    *(
        (data, ["--encoding", encoding], 1, f"not {encoding} text")
        for data, encoding in [
            (b"922840\n683353\n", "UTF-16"),
            (b"no\r\n922840\r\n", "UTF-16BE"),
            (LIST.encode("utf-16-be"), "UTF-16LE"),
            (LIST.encode() * 1_000_000, "UTF-16"),
        ]
    ),
    ("   | 922840 | 7 |\n", ["--column", "2"], 1, "could be a border"),
    ("|7|922840|\n|8|683353|\n", ["--column", "2"], 1, "could be a border"),
    ("| a | no |\n" + "| 7 | 5 |\n" * 100 + "8 | 6\n", BY_NAME, 102, "lacks the border"),
    (LIST + '="1"&"2"\n', [], 4, "not a whole number"),
    (LIST + "=12+1\n", [], 4, "not a whole number"),
    (b"1\n2\n\xff\n", ["--encoding", "ASCII"], 3, "not ASCII"),
]


def test_doubts_name_their_line_and_change_nothing():
    for text, options, line, advice in DOUBTS:
        message = feed(text, *options, status=1)
        assert re.search(f"line {line}: .*{re.escape(advice)}", message), (text[:99], message)
    assert kept() == []


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("12,345\n13,400\n", ["--separator", "comma"]),
        ("a,b\n12,345\n13,400\n", []),
        ("12,345\n13,40\n", []),
    ],
)
def test_columns_that_are_known_not_to_be_groups_of_digits(text, options):
    feed(text, "--column", 1, *options)
    assert kept() == [12, 13]


def test_all_that_is_skipped_is_reported():
    message = feed("Report\n\nno\n--\n5\nNULL\n\\N\n(3 rows)\n")
    assert message == (
        "idmint: standard input: skipped a title (line 1: 'Report')\n"
        "idmint: standard input: skipped 1 header (line 3: 'no'), "
        "1 rule (line 4), 2 NULLs (from line 6), 1 empty line (line 2), "
        "1 row count (line 8: '(3 rows)')\n"
    )


def test_a_row_count_is_no_value_and_a_wrong_one_is_pointed_out():
    assert "row count is 300000 but 3" in feed(LIST + "(300000 rows)\n")
    assert kept() == sorted(VALUES)


def test_a_total_is_pointed_out():
    message = feed("", *BY_NAME, INPUTS / "total_row.csv")
    assert "line 4: 'Total' makes the last row look like a total" in message
    assert kept() == [270898, 320512, 591410]
    assert "warning" not in feed(TABLE + "Total,\n", *BY_NAME)


def test_the_ends_of_64_bits():
    ends = [-(2**63), -1, 0, 2**63 - 1]
    feed(as_lines(ends))
    assert kept() == ends


def test_limits():
    feed(TABLE + "x" * 15_000_000 + ",5\n", *BY_NAME)
    assert "line 5: a row may take" in feed(TABLE + "x" * 17_000_000, *BY_NAME, status=1)
    assert "16384 columns" in feed(TABLE + "x," * 20_000, *BY_NAME, status=1)


def test_files_and_options_that_cannot_be_used(tmp_path):
    assert "cannot open" in feed("", tmp_path / "missing", status=1)
    assert "cannot read" in feed("", tmp_path, status=1)
    for option in ("--encoding=x", "--column=0", "--separator=x", "--skip=-1", "--thousands=5"):
        feed(LIST, option, status=2)


@pytest.mark.parametrize("seed", range(6))
def test_random_tables_that_span_many_reads(seed):
    chance = random.Random(seed)
    values = chance.sample(range(-(10**9), 10**9), 8000)
    text = io.StringIO(newline="")
    separator, encoding = ",;\t"[seed % 3], ("utf-8", "utf-16")[seed % 2]
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(["a", "no", "b"])
    letters = 'ab1 ,;|"é😀' + ("" if separator == "\t" else "\t\n")
    for value in values:
        a, b = ("".join(chance.choices(letters, k=chance.randrange(12))) for _ in "ab")
        writer.writerow([a, value, b])
    options = [*BY_NAME, "--encoding", encoding]
    feed(text.getvalue().encode(encoding), *options)
    assert kept() == sorted(values)

    writer.writerow(["a", "x", "b"])
    last_line = text.getvalue().count("\n")
    assert f"line {last_line}: 'x'" in feed(text.getvalue().encode(encoding), *options, status=1)
