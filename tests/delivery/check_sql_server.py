"""No SQL Server is in reach, so its script is only parsed, with SQLFluff's grammar of T-SQL."""

import re
import subprocess

from product import ROOT, idmint, run


def parses(text):
    parser = run(ROOT / "scripts/pip-tool", "sqlfluff").strip() + "/bin/sqlfluff"
    command = [parser, "parse", "--dialect=tsql", "--templater=raw", "-"]
    done = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True)
    print(done.stdout.partition("parsing violations")[2])
    return done.returncode == 0


def test_the_script_and_the_routines_that_it_quotes():
    idmint("pool", "create", "p", "--code=A##")
    script = idmint("pool", "export", "p", "-n2", "--format=sqlserver", "--default-for=a.b").stdout
    quoted = re.findall(r"(?:EXEC\(|REPLACE\(N)'((?:[^']|'')*)'", script)
    assert len(quoted) == 5
    assert parses(script + "".join(text.replace("''", "'") + "\nGO\n" for text in quoted))


def test_the_parser_can_refuse():
    assert not parses("SELECT * FROM a LIMIT 1 FOR UPDATE;\n")
