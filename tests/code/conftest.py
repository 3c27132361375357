import pytest
from pool_commands import name

__all__ = ["name"]


@pytest.fixture(autouse=True)
def key_file(tmp_path, monkeypatch):
    """Each test runs in a folder that holds hide.key."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hide.key").write_text("000102030405060708090a0b0c0d0e0f")
