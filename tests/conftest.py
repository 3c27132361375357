import os

import pytest

LEFT_OUT = pytest.StashKey[list]()


def pytest_configure(config):
    config.addinivalue_line(
        "markers",
        "left_out(condition, reason): deselects a test that does not apply, where skipif would fail"
        " in CI. The condition may be a function of the dictionary of the test's parameters.",
    )


def is_left_out(item):
    conditions = [mark.args[0] for mark in item.iter_markers("left_out")]
    return any(each(item.callspec.params) if callable(each) else each for each in conditions)


def pytest_collection_modifyitems(config, items):
    config.stash[LEFT_OUT] = [item for item in items if is_left_out(item)]
    config.hook.pytest_deselected(items=config.stash[LEFT_OUT])
    items[:] = [item for item in items if not is_left_out(item)]


def pytest_sessionfinish(session, exitstatus):
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and session.config.stash.get(LEFT_OUT, []):
        session.exitstatus = pytest.ExitCode.OK


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    if report.skipped and os.environ.get("IDMINT_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped, which IDMINT_NO_SKIPS forbids: {report.longrepr}"
        # Pytest does not count a failure that has this.
        vars(report).pop("wasxfail", None)


# A whole file can be skipped too.
pytest_make_collect_report = pytest_runtest_makereport


@pytest.fixture(scope="session", autouse=True)
def shared_state_directory(tmp_path_factory):
    """For what a fixture of a whole module starts, before any test has a directory of its own."""
    os.environ["IDMINT_STATE"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(autouse=True)
def state_directory(tmp_path, monkeypatch):
    """Keeps each test away from the user's own marks, witnesses and pools."""
    directory = tmp_path / "state"
    monkeypatch.setenv("IDMINT_STATE", str(directory))
    monkeypatch.delenv("IDMINT_STORE", raising=False)
    # By default a sanitizer exits with 1, which a test may expect of the command itself.
    for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"):
        monkeypatch.setenv(variable, "exitcode=99")
    return directory
