"""What holds for every command."""

import re

import pytest
from product import idmint

COMMANDS = re.findall(r"^  (?!idmint)([a-z]+(?: [a-z]+)?)  ", idmint("--help").stdout, re.M)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_fits_a_terminal(command):
    text = idmint(*command.split(), "--help").stdout
    assert f"idmint {command}" in text.split("Examples:\n")[1]
    assert max(map(len, text.splitlines())) <= 100


@pytest.mark.parametrize("command", COMMANDS)
def test_an_unknown_flag_is_bad_usage(command):
    result = idmint(*command.split(), "--colour", status=2)
    assert "--colour: unknown option" in result.stderr
    assert result.stdout == ""


def test_an_unknown_command_is_named():
    assert "no command 'mint'" in idmint("mint", status=2).stderr


def test_the_store_may_come_before_the_command(tmp_path):
    idmint("--store", tmp_path / "a.db", "pool", "create", "p", "--min=1", "--max=9")
    assert idmint(f"--store={tmp_path}/a.db", "pool", "list").stdout == "p\n"
    assert idmint("pool", "list").stdout == ""


@pytest.mark.parametrize("variable", ["POSIXLY_CORRECT", "POSIX_ME_HARDER"])
def test_options_may_follow_arguments_in_any_environment(monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    idmint("pool", "create", "p", "--min", 7, "--max", 8)
    assert sorted(idmint("pool", "draw", "p", "-n", 2).stdout.split()) == ["7", "8"]


def test_a_failed_write_is_an_error():
    with open("/dev/full", "w") as full:
        assert "No space left" in idmint("--version", stdout=full, status=1).stderr


def test_the_last_of_a_repeated_option_counts():
    """Under the sanitizers this also finds a leak of the others."""
    made = idmint("new", "-n", 5, "--layout", 20, "-n", 3, "--layout", 16, "-n", 2).stdout
    assert [len(each) for each in made.split()] == [16, 16]


def test_paths_reach_the_library_byte_for_byte(tmp_path, monkeypatch):
    odd = tmp_path / 'a"\\u0041\t\udce9'
    monkeypatch.setenv("IDMINT_STATE", str(odd))
    assert b'a"\\u0041\t\xe9\n' in idmint("state", input=b"").stdout
    assert "not UTF-8" in idmint("state", "--json", status=1).stderr
    idmint("pool", "create", "p", "--min=1", "--max=9", "--store", odd / "a.db")
    assert idmint("pool", "list", "--store", odd / "a.db").stdout == "p\n"
