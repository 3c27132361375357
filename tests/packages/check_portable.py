"""idmint/portable, from the installed npm package. The programs that use it are in portable/."""

import gzip
import html
import json
import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from product import ROOT, lines, run


def program(group, name):
    return Path(run(ROOT / "scripts/npm-tool", group).strip()) / ".bin" / name


@pytest.fixture(scope="module")
def project(packages, tmp_path_factory):
    (tarball,) = packages("node", "linux-x64").glob("idmint-*.tgz")
    folder = tmp_path_factory.mktemp("portable-project")
    run("npm", "install", "--offline", "--no-audit", "--prefix", folder, tarball, cwd=folder)
    shutil.copytree(Path(__file__).parent / "portable", folder, dirs_exist_ok=True)
    shutil.copy(ROOT / "tests/id/vectors.tsv", folder / "ids.tsv")
    for name in ("vectors.tsv", "dates.tsv"):
        shutil.copy(ROOT / "tests/code" / name, folder)
    return folder


def test_behaviour(project):
    output = run("node", "--test-reporter=tap", project / "portable.test.mjs")
    assert re.search(r"^# pass [1-9]", output, re.MULTILINE), output


@pytest.mark.parametrize(
    "condition", ["browser", "worker", "workerd", "edge-light", "react-native"]
)
def test_the_root_is_portable_where_no_addon_can_load(project, condition):
    script = """import('idmint').then((imported) => console.log(JSON.stringify(
        [imported, require('idmint')].map((one) => Object.keys(one).sort()))))"""
    found = json.loads(run("node", "--conditions", condition, "-e", script, cwd=project))
    assert found == [["IdmintError", "newId", "normalizeCode", "parseId"]] * 2


def test_it_is_under_5_kb_even_before_it_is_minified(project):
    script = "console.log(new URL(import.meta.resolve('idmint/portable')).pathname)"
    entry = Path(run("node", "--input-type=module", "-e", script, cwd=project).strip())
    source = b"".join(path.read_bytes() for path in sorted(entry.parent.glob("*.js")))
    assert all(name.startswith(b"./") for name in re.findall(rb'from "(.*)"', source))
    assert 2000 < len(gzip.compress(source)) < 5000


def test_types(project):
    copies = [shutil.copy(project / "usage.ts", project / f"usage.{x}ts") for x in "cm"]
    options = ["--strict", "--noEmit", "--module", "node16", "--lib", "es2020"]
    run(program("lint", "tsc"), *options, *copies)


def test_a_vite_build_with_no_settings_runs_in_chromium(project, tmp_path):
    run(ROOT / "scripts/install-packages", "browser")
    run(program("vite", "vite"), "build", cwd=project)
    handler = partial(SimpleHTTPRequestHandler, directory=project / "dist")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = run(
            "chromium-headless-shell",
            *["--no-sandbox"] * (os.geteuid() == 0),
            *("--disable-gpu", "--disable-background-networking", "--no-proxy-server"),
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            f"--user-data-dir={tmp_path}",
            "--dump-dom",
            f"http://127.0.0.1:{server.server_port}/",
        )
        server.shutdown()
    found = json.loads(html.unescape(re.search("<body>(.*)</body>", page, re.DOTALL)[1]))
    assert found["failed"] == [] and found["tried"] > 500
    assert len(set(found["made"])) == 1000
    assert [line.split()[0] for line in lines("parse", *found["made"])] == found["made"]
