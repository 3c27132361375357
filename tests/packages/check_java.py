"""The jar, alone and inside a Spring Boot application. The programs are in java/."""

import contextlib
import os
import re
import shutil
import sqlite3
import subprocess
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from behaviour_runs import check_package
from manual import readme_step
from packaged import check_twice
from postgres_server import PostgresServer, installation
from product import ROOT, idmint, lines, run

TARGETS = ["linux-arm64", "linux-musl-x64", "linux-musl-arm64", "win-x64", "osx-x64", "osx-arm64"]
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
LONG = bool(os.environ.get("IDMINT_LONG"))
DRAWS = 5001  # as in Scenarios.java


@pytest.fixture(scope="module")
def version():
    return lines("--version")[0].split()[1]


@pytest.fixture(scope="module")
def jar(packages, version):
    return packages("java", "linux-x64") / f"idmint-{version}.jar"


@pytest.fixture(scope="module")
def built(jar, tmp_path_factory):
    """One run of Maven makes the application's fat jar, and the classes of the other checks."""
    work = tmp_path_factory.mktemp("java")
    project = ROOT / "tests/packages/java"
    run(ROOT / "scripts/maven", "--file", project, f"-Djar={jar}", f"-Dwork={work}", "package")
    with zipfile.ZipFile(work / "shop-1.jar") as archive:
        (driver,) = (name for name in archive.namelist() if "/sqlite-jdbc-" in name)
        (work / "sqlite.jar").write_bytes(archive.read(driver))
    return work


@pytest.fixture
def command(jar, built):
    """command(option..., class, argument...) runs a check, with no Hibernate in reach."""

    def words(*rest, java="java"):
        return [java, *QUICK, "-cp", f"{jar}:{built}/classes:{built}/sqlite.jar", *rest]

    return words


@pytest.fixture(scope="module")
def recent_java():
    """One that has virtual threads: the system's, if it has such a one."""
    for release in Path("/usr/lib/jvm").glob("*/release"):
        if int(re.search(r'JAVA_VERSION="(\d+)', release.read_text())[1]) >= 21:
            return release.with_name("bin") / "java"
    return Path(run(ROOT / "scripts/conda-tool", "java25").strip(), "bin/java")


def test_the_jar_holds_each_library_with_its_licences(jar):
    names = zipfile.ZipFile(jar).namelist()
    for target in ["linux-x64", *(TARGETS if os.environ.get("IDMINT_DIST") else [])]:
        ending = {"linux": "so", "win": "dll", "osx": "dylib"}[target.split("-")[0]]
        for part in [f"idmint/idmint-{name}.{ending}" for name in ("java", "sqlite3")]:
            assert f"idmint/native/{target}/{part}" in names
        assert f"idmint/native/{target}/licenses/mbedtls.txt" in names
    assert "<optional>true" in jar.with_suffix(".pom").read_text()
    for kind, member in ("sources", "idmint/Pool.java"), ("javadoc", "idmint/idmint/Pool.html"):
        assert member in zipfile.ZipFile(jar.with_stem(f"{jar.stem}-{kind}")).namelist()


def run_the_readme(jar):
    """On the module path, as a module that needs no other jar."""
    _, program = readme_step("Java")
    Path("First.java").write_text(
        f"class First {{ public static void main(String[] words) {{ {program} }} }}"
    )
    module = ["--module-path", jar, "--add-modules", "idmint"]
    run("javac", *(f"-J{flag}" for flag in QUICK), *module, "First.java")
    check_twice("java", *QUICK, *module, "-cp", ".", "First")


def test_the_readme(jar):
    run_the_readme(jar)


@pytest.mark.left_out(not LONG, reason="it compiles the library again")
def test_maven_installs_from_a_clone(version, tmp_path):
    run("git", "clone", "--quiet", ROOT, "clone")
    # Under another version, which it removes again, so as to leave the user's own alone.
    pom = Path("clone/pom.xml")
    pom.write_text(pom.read_text().replace(f"<version>{version}<", "<version>0-check<", 1))
    installed = Path.home() / ".m2/repository/idmint/idmint/0-check"
    try:
        run(*readme_step("Java", "clone")[0].split())
        run_the_readme(installed / "idmint-0-check.jar")
    finally:
        shutil.rmtree(installed, ignore_errors=True)


def test_the_behaviours_of_pools(command):
    check_package(*command("checks.Behaviours"))


def test_the_vectors(command):
    counts = run(*command("checks.Vectors", ROOT / "tests")).split()
    assert len(counts) == 5 and min(map(int, counts)) > 20


def test_the_other_calls(command, version, recent_java):
    # The JVM's own checks of JNI print their complaints to the same output.
    for folder, java in ("17", "java"), ("recent", recent_java):
        Path(folder).mkdir()
        assert run(*command("-Xcheck:jni", "checks.Calls", java=java), cwd=folder) == f"{version}\n"


def create_shared():
    idmint("pool", "create", "shared", "--store=pools.db", "--min=0", "--max=99999")
    return ["pool", "draw", "shared", "--store=pools.db"]


def test_three_class_loaders_draw_beside_the_command_and_the_sqlite_driver(command):
    draw = create_shared()
    words = []
    with ThreadPoolExecutor() as threads:
        program = threads.submit(run, *command("checks.Scenarios", "drawInLoaders"))
        while not program.done() and len(words) < 50_000:
            words += lines(*draw, "-n100") + lines("new", "-n100")
    each = len(words) // 2 + 3 * DRAWS
    words += program.result().split()
    assert len({word for word in words if len(word) == 24}) == each
    words += lines(*draw, "-n", 100_000 - each)
    assert sorted(int(word) for word in words if len(word) < 24) == list(range(100_000))


def test_a_class_loader_and_a_pool_are_collected(command):
    run(*command("-Djdk.lang.Process.launchMechanism=FORK", "checks.Scenarios", "collect"))


def test_a_wait_for_the_store_pins_no_carrier(command, recent_java):
    create_shared()
    one_carrier = [
        f"-Djdk.virtualThreadScheduler.{key}=1" for key in ("parallelism", "maxPoolSize")
    ]
    words = command(*one_carrier, "checks.Scenarios", "waitInVirtualThreads", java=recent_java)
    with subprocess.Popen(words, **PIPES) as program:
        assert program.stdout.readline() == "open\n"
        with contextlib.closing(sqlite3.connect("pools.db")) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            print(file=program.stdin, flush=True)
            assert program.stdout.readline() == "running\n"
        assert program.stdout.read() == "1000\n"


def test_it_unpacks_into_a_private_folder_and_removes_it(command):
    Path("unpacked").mkdir()
    words = command("-Didmint.tmpdir=unpacked", "checks.Scenarios", "unpack")
    assert run(*words, umask=0).split() == [str(0o40700)] * 2
    assert not list(Path("unpacked").iterdir())


@pytest.mark.parametrize("option", ["noexec", "ro"])
def test_a_folder_that_it_cannot_run_from_says_what_to_do(command, option):
    if os.geteuid() != 0 or subprocess.run(["unshare", "-m", "true"]).returncode != 0:
        pytest.skip("needs root and a mount namespace")
    Path("unpacked").mkdir()
    script = f'mount -t tmpfs -o {option} none unpacked; exec "$@"'
    words = command("-Didmint.tmpdir=unpacked", "checks.Scenarios", "unpack")
    output = run("unshare", "-m", "sh", "-ec", script, "sh", *words)
    assert output.count("start Java with -Didmint.tmpdir=FOLDER") == 2


SCHEMA = """
    CREATE TABLE customer (number int PRIMARY KEY);
    CREATE TABLE note (id uuid PRIMARY KEY);
    CREATE TABLE purchase (id varchar(24) PRIMARY KEY, number bigint NOT NULL, placed timestamptz,
        customer_number int, order_code text NOT NULL, UNIQUE (customer_number, order_code));
    INSERT INTO customer VALUES (7);
    INSERT INTO purchase SELECT n, 1000 + n, now(), 7, 'ORD-2030-' || 100 + n
        FROM generate_series(0, 89) n
"""


def test_two_instances_of_a_spring_boot_application(built):
    with PostgresServer(installation("15"), {"log_statement": "mod"}, tcp=True) as server:
        owner = server.new_role()
        database = server.new_database(owner)

        def sql(statement):
            return server.execute(statement, database=database, user=owner)

        sql(SCHEMA)
        # The driver sends a batch as one INSERT of many rows, which the server's log shows.
        address = f"jdbc:postgresql://{server.host}:{server.port}/{database}"
        words = [
            *["java", *QUICK, "-Duser.timezone=Asia/Tokyo", "-jar", built / "shop-1.jar"],
            f"--spring.datasource.url={address}?user={owner}&reWriteBatchedInserts=true",
            "--spring.jpa.properties.hibernate.jdbc.batch_size=16",
            "--spring.main.banner-mode=off",
            "--logging.level.root=off",
            f"--store={server.uri(database, owner)}",
        ]
        more = [*words, f"--declarations={address}?user= {owner} {server.new_role()}"]
        with subprocess.Popen(words, **PIPES) as one, subprocess.Popen(more, **PIPES) as other:
            for shop in one, other:
                assert (line := shop.stdout.readline()) == "started\n", line + shop.communicate()[0]
            for shop in one, other:
                shop.stdin.close()
        assert (one.returncode, other.returncode) == (0, 0)

        # An INSERT that Hibernate knows nothing of draws from the same pools.
        sql("INSERT INTO purchase (id, customer_number, placed) VALUES ('raw', 7, '2030-06-01')")
        counts = "count(*), count(DISTINCT number), count(*) FILTER (WHERE id ~ '^[0-9A-Z]{24}$')"
        found = sql(f"SELECT {counts} FROM purchase WHERE order_code ~ '^ORD-2030-[0-9]{{3}}$'")
        assert found == [(291, 291, 200)]
        assert sql("SELECT idmint_remaining('codes', '7', '2030-01-01')") == [(1000 - 291,)]
        assert sql("SELECT count(*) FROM customer") == [(3,)]
        batches = re.findall(r"execute .*insert into purchase .*\$80\)", server.log.read_text())
        assert len(batches) == 10


@pytest.mark.left_out(not LONG, reason="it runs Maven again, and many JVMs")
def test_the_benchmark_runs(jar, monkeypatch):
    monkeypatch.setenv("IDMINT_DIST", str(jar.parent))
    output = run(ROOT / "bench/python", ROOT / "bench/java.py", "--size=0.01")
    assert "times as fast as sqids" in output
