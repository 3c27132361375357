"""The README's commands and the SQL example, as a newcomer would run them."""

import re

from postgres_extension import ExtensionServer, built_versions
from product import ROOT, run


def test_make_run_goes_on_where_it_stopped():
    outputs = [run("make", "-C", ROOT, "run") for _ in range(2)]
    assert all(len(re.findall(r"^(?:\w{4}-){3}\w{4}$", text, re.M)) == 3 for text in outputs)
    assert len({n for text in outputs for n in re.findall(r"^\d{6}$", text, re.M)}) == 12
    assert len(re.findall(r"^ORD-\d{4}-\d{5}$", outputs[0], re.M)) == 4
    assert len({code for text in outputs for code in re.findall(r"^GIFT-.*", text, re.M)}) == 6


def test_the_sql_example():
    with ExtensionServer(built_versions()[0]) as server:
        script = (ROOT / "examples/postgres.sql").read_text()
        rows = server.psql(script, server.new_database()).stdout
        assert re.search(r"^[0-9A-Z]{16}\|\d{6}", rows, re.M)
