"""From a location to a driver and its connection string. No real driver is in reach."""

import pytest
from product import idmint, run

# It writes down the connection string, and fails.
DRIVER = """
#include <stdio.h>
short SQLAllocHandle(short kind, void *parent, void **out) { *out = "handle"; return 0; }
short SQLFreeHandle(short kind, void *handle) { return 0; }
short SQLSetEnvAttr(void) { return 0; }
short SQLDriverConnect(void *link, void *window, char *text) { puts(text); return -1; }
"""
ORACLES = "MySQL ODBC 9.1 ANSI Driver"
MICROSOFT = [f"ODBC Driver {number} for SQL Server" for number in (13, 18, 17)]


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    path = tmp_path_factory.mktemp("driver") / "driver.so"
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", path, input=DRIVER)
    return path


@pytest.fixture
def attempt(driver, tmp_path, monkeypatch):
    """attempt(location, *names) has drivers of those names installed, and no data source."""
    monkeypatch.setenv("ODBCSYSINI", str(tmp_path))
    monkeypatch.setenv("ODBCINI", str(tmp_path / "odbc.ini"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("ODBCINSTINI", raising=False)

    def result(location, *names):
        (tmp_path / "odbcinst.ini").write_text("".join(f"[{n}]\nDriver={driver}\n" for n in names))
        failed = idmint("pool", "list", "--time-limit=30s", "--store", location, status=None)
        assert failed.returncode in (1, 2) and "hunter2" not in failed.stderr
        return failed

    return result


@pytest.mark.parametrize(
    "location, expected",
    [
        (
            "sqlserver://me:hunter2%7D;Server=x@db.invalid/shop?Encrypt=strict",
            "DRIVER={ODBC Driver 18 for SQL Server};DATABASE={shop};UID={me};"
            "PWD={hunter2}};Server=x};Encrypt={strict};SERVER=tcp:db.invalid,1433",
        ),
        (
            "sqlserver://db.invalid:14/my%20shop?driver=FreeTDS",
            "DRIVER={FreeTDS};DATABASE={my shop};Encrypt=yes;SERVER=tcp:db.invalid,14",
        ),
        (
            "mysql://me@db.invalid:7/shop",
            "DRIVER={MariaDB Unicode};DATABASE={shop};UID={me};SERVER=db.invalid;PORT=7;"
            "READ_TIMEOUT=32;WRITE_TIMEOUT=32;SSLVERIFY=1",
        ),
        (
            f"mysql://db.invalid/shop?GET_SERVER_PUBLIC_KEY=1&driver={ORACLES}",
            f"DRIVER={{{ORACLES}}};DATABASE={{shop}};GET_SERVER_PUBLIC_KEY=1;SERVER=db.invalid;"
            "READTIMEOUT=32;WRITETIMEOUT=32;SSLMODE=VERIFY_IDENTITY",
        ),
        (
            f"mysql://localhost/shop?sslverify=1&driver={ORACLES}",
            f"DRIVER={{{ORACLES}}};DATABASE={{shop}};sslverify=1;SERVER=localhost;"
            "READTIMEOUT=32;WRITETIMEOUT=32;SSLMODE=VERIFY_IDENTITY",
        ),
        ("odbc:Driver=FreeTDS;PWD={a;b}", "Driver=FreeTDS;PWD={a;b}"),
    ],
)
def test_the_best_driver_gets_the_location(attempt, location, expected):
    names = [ORACLES, "FreeTDS", *MICROSOFT, "MariaDB Unicode"]
    assert attempt(location, *names).stdout == expected + "\n"


@pytest.mark.parametrize(
    "location, cause",
    [
        ("mysql://me:hunter2@db.invalid/shop", "odbc-mariadb"),
        ("sqlserver://me:hunter2@db.invalid/shop", "msodbcsql18"),
        ("odbc:DSN=none;PWD=hunter2", "cannot find the driver or data source"),
        ("odbc:Driver={none};PWD=hunter2", "cannot find the driver or data source"),
        ("odbc:", "needs DSN=NAME"),
        ("odbc:PWD=hunter2", "needs DSN=NAME"),
        ("odbc:DSN=a;PWD={hunter2", "setting 2"),
        ("odbc:DSN=a;PWD=x;hunter2", "setting 3"),
        ("odbc:DSN=a" + ";b=c" * 64, "more than 64 settings"),
        ("odbc:DSN=" + "a" * 8000, "longer than 8000 bytes"),
        ("mysql://me:hunter2@db.invalid", "name of a database"),
        ("mysql://me:hunter2@/shop", "needs one host"),
        ("mysql://me:hunter2@a.invalid,b.invalid/shop", "needs one host"),
        ("mysql://me:hunter2/shop", "needs a port"),
        ("mysql://me:hunter2@db.invalid:65536/shop", "needs a port"),
        ("mysql://me:hunter2/x@db.invalid/shop", "'@' after"),
        ("mysql://me:hunter2%@db.invalid/shop", "'%'"),
        ("mysql://me:hunter2%00@db.invalid/shop", "'%'"),
        ("mysql://db.invalid/shop?hunter2", "not NAME=VALUE"),
        ("mysql://db.invalid/shop?database=other", "among its settings"),
        ("sqlserver://db.invalid;database=shop;password=hunter2", "needs one host"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_location_reaches_no_driver(attempt, location, cause):
    failed = attempt(location, "FreeTDS")
    assert cause in failed.stderr and not failed.stdout
