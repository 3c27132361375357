"""No SQL Server is in reach, so its script is only parsed, with SQLFluff's grammar of T-SQL."""

import re
import subprocess

import pytest
from product import ROOT, idmint, run


def parses(text):
    parser = run(ROOT / "scripts/pip-tool", "sqlfluff").strip() + "/bin/sqlfluff"
    command = [parser, "parse", "--dialect=tsql", "--templater=raw", "--format=none", "-"]
    return subprocess.run(command, input=text, text=True).returncode == 0


@pytest.mark.parametrize("kind", ["--code=A##", "--min=-9 --max=9"])
def test_the_script_and_the_routines_that_it_quotes(kind):
    idmint("pool", "create", name := f"p{len(kind)}", *kind.split())
    script = idmint("pool", "export", name, "-n2", "--format=sqlserver", "--default-for=a.b").stdout
    quoted = re.findall(r"(?:EXEC\(|REPLACE\(N)'((?:[^']|'')*)'", script)
    assert len(quoted) == 5
    assert parses(script + "".join(text.replace("''", "'") + "\nGO\n" for text in quoted))


def test_the_parser_can_refuse():
    assert parses("IF 1 = 1 THROW 50000, 'a', 1;\n") and not parses("IF 1 = 1 THROW 50000 'a';\n")
