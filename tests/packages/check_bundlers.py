"""The README's programs in bundlers and other runtimes, with no settings for idmint."""

import os
import re
import shutil
from pathlib import Path

import pytest
from manual import readme_step
from packaged import check_twice
from postgres_server import PostgresServer, installation
from product import ROOT, run


def tool(kind, name):
    return Path(run(ROOT / "scripts" / f"{kind}-tool", name).strip())


@pytest.fixture
def project(packages, empty_folder):
    (tarball,) = packages("node", "linux-x64", "win-x64").glob("idmint-*.tgz")
    Path("package.json").write_text("{}")
    run("npm", "install", "--offline", "--no-audit", tarball)
    Path("first.mjs").write_text(readme_step("Node")[1])


def test_esbuild(project, tmp_path_factory):
    esbuild = tool("npm", "bundlers") / ".bin/esbuild"
    run(esbuild, "first.mjs", "--bundle", "--platform=node", "--format=esm", "--outfile=out/a.mjs")
    check_twice("node", "out/a.mjs")
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    check_twice("node", Path("out/a.mjs").resolve(), cwd=elsewhere)
    shutil.rmtree("node_modules")
    with pytest.raises(AssertionError, match="Error: idmint cannot find .*--external:idmint"):
        run("node", "out/a.mjs")


# These download and build for minutes.
if os.environ.get("IDMINT_LONG"):

    def test_bun(project):
        bun = tool("npm", "runtimes") / "@oven/bun-linux-x64/bin/bun"
        check_twice(bun, "first.mjs")
        run(bun, "build", "first.mjs", "--target=bun", "--outfile=out/a.js")
        check_twice(bun, "out/a.js")

    def test_deno_with_narrow_rights(project, monkeypatch):
        monkeypatch.setenv("DENO_NO_UPDATE_CHECK", "1")
        deno = tool("npm", "runtimes") / "@deno/linux-x64-glibc/deno"
        rights = ["--allow-read=.", "--allow-ffi=node_modules/idmint", "--allow-env=IDMINT_*"]
        check_twice(deno, "run", *rights, "first.mjs")

    @pytest.mark.parametrize("bundler", ["--turbopack", "--webpack"])
    def test_next(project, monkeypatch, bundler):
        """Next.js runs a page's code as it builds."""
        monkeypatch.setenv("NEXT_TELEMETRY_DISABLED", "1")
        run("cp", "-a", f"{tool('npm', 'runtimes')}/.", "node_modules")
        Path("app").mkdir()
        Path("app/layout.js").write_text(
            "export default (p) => <html><body>{p.children}</body></html>"
        )
        imports, *steps, last = filter(None, readme_step("Node")[1].splitlines())
        result = last.replace("console.log(", "return Array.of(").replace(");", ").join(' ');")
        Path("app/page.js").write_text(
            f"{imports}\nexport default async function Page() {{ {''.join(steps)} {result} }}"
        )
        run("node_modules/.bin/next", "build", bundler)
        assert re.search(r">[0-9A-Z]{24} \d{6}<", Path(".next/server/app/index.html").read_text())

    def test_pyinstaller(packages, monkeypatch):
        python = tool("pip", "pyinstaller") / "bin/python"
        wheels = ["--no-index", "--find-links", packages("python", "linux-x64")]
        run("/usr/bin/python3", "-m", "pip", "install", *wheels, "--target=site", "idmint")
        Path("first.py").write_text(readme_step("Python")[1].replace('"pools.db"', ""))
        run(python, "-m", "PyInstaller", "first.py", env=os.environ | {"PYTHONPATH": "site"})
        shutil.rmtree("site")
        check_twice("dist/first/first")
        with PostgresServer(installation("15")) as server:
            monkeypatch.setenv("IDMINT_STORE", server.uri(server.new_database()))
            check_twice("dist/first/first")
