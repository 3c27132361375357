"""An SQLite store that is restored, moved or copied, as the command meets it."""

import os
import shutil
import subprocess

import pytest
from pool_commands import draw, draw_rest, remaining, status
from product import idmint

SIZE = 10000


class Machine:
    """A state directory, and a folder with a store."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch, self.count = folder, monkeypatch, 0
        self.move()

    def move(self):
        """Goes on with nothing of what was there."""
        self.count += 1
        self.store = self.folder / f"data{self.count}" / "pools.db"
        self.store.parent.mkdir()
        self.monkeypatch.setenv("IDMINT_STORE", str(self.store))
        self.lose_state()

    def lose_state(self):
        self.count += 1
        self.state = self.folder / f"state{self.count}"
        self.monkeypatch.setenv("IDMINT_STATE", str(self.state))

    def witnesses(self):
        return [*self.state.glob("witness-*"), *self.store.parent.glob("pools.db-idmint-p")]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    made = Machine(tmp_path, monkeypatch)
    idmint("pool", "create", "p", "--min", 1, "--max", SIZE)
    return made


def draw_after_setback(count, cause, setbacks=1):
    """The status shows it before and after, and only the first draw speaks of it."""
    assert (status("p")["setbacks"], status("p")["setback_cause"]) == (str(setbacks), cause)
    first, second = (idmint("pool", "draw", "p", "-n", each) for each in (1, count - 1))
    assert "pool 'p' was set back" in first.stderr
    assert "set back" not in second.stderr
    assert f"setbacks    {setbacks} (the latest: {cause}" in idmint("pool", "status", "p").stdout
    return [int(line) for line in (first.stdout + second.stdout).split()]


def assert_distinct(values):
    assert len(set(values)) == len(values)


@pytest.mark.parametrize("survivor", ["state directory", "beside the store"])
def test_a_file_that_is_copied_over_goes_on_exactly(machine, survivor):
    drawn = draw("p", 10)
    backup = machine.store.read_bytes()
    for setbacks in (1, 2, 3):
        drawn += draw("p", 2500)
        machine.store.write_bytes(backup)
        machine.witnesses()[survivor == "state directory"].unlink()
        assert remaining("p") == SIZE - len(drawn)
        drawn += draw_after_setback(3, "witnessed", setbacks)
    assert sorted(drawn + draw_rest("p")) == list(range(1, SIZE + 1))


def test_a_fifth_lost_and_a_fifth_drawn_on_another_machine(machine):
    drawn = draw("p", SIZE // 2)
    backup = machine.store.read_bytes()
    drawn += draw("p", SIZE // 5)
    machine.move()
    machine.store.write_bytes(backup)
    assert_distinct(drawn + draw_after_setback(SIZE // 5, "moved"))


def test_ten_restores_of_a_dump_on_new_machines(machine):
    drawn = []
    for _ in range(10):
        dump = idmint("pool", "dump", "p").stdout
        drawn += draw("p", SIZE // 1000)
        machine.move()
        idmint("pool", "restore", input=dump)
    assert (status("p")["setbacks"], status("p")["setback_cause"]) == ("10", "restored")
    assert_distinct(drawn + draw("p", SIZE // 2))


def test_a_dump_that_is_restored_twice_issues_nothing_twice(machine, tmp_path):
    dump = idmint("pool", "dump", "p", "--retire").stdout
    drawn = []
    for store in (tmp_path / "one.db", tmp_path / "two.db"):
        idmint("pool", "restore", "--store", store, input=dump)
        drawn += draw("p", SIZE // 2, "--store", store)
    assert_distinct(drawn)


def test_a_pool_that_retires_takes_along_what_its_witness_saw(machine):
    backup = machine.store.read_bytes()
    drawn = draw("p", SIZE * 7 // 10)
    machine.store.write_bytes(backup)
    dump = idmint("pool", "dump", "p", "--retire").stdout
    machine.move()
    idmint("pool", "restore", input=dump)
    assert sorted(drawn + draw_rest("p")) == list(range(1, SIZE + 1))


def test_all_names_of_a_store_share_the_witness_beside_it(machine, tmp_path):
    backup, link = machine.store.read_bytes(), tmp_path / "link.db"
    link.symlink_to(machine.store)
    drawn = draw("p", 10)
    machine.store.write_bytes(backup)
    machine.lose_state()
    assert_distinct(drawn + draw("p", 10, "--store", link))


def test_a_store_that_is_moved_loses_nothing(machine):
    drawn = draw("p", 100)
    old = machine.store
    machine.move()
    subprocess.run(["cp", "-a", old, machine.store], check=True)
    drawn += draw_after_setback(5, "moved")
    assert sorted(drawn + draw_rest("p")) == list(range(1, SIZE + 1))


def test_renaming_is_no_setback(machine):
    draw("p", 100)
    old = machine.store
    machine.move()
    old.rename(machine.store)
    assert idmint("pool", "draw", "p").stderr == ""
    assert status("p")["setbacks"] == "0"


@pytest.mark.parametrize("witness", [True, False])
def test_growth_that_was_lost_repeats_nothing(machine, witness):
    idmint("pool", "set", "p", "--grow-to", 100 * SIZE)
    drawn = draw("p", SIZE - 10)
    backup = machine.store.read_bytes()
    drawn += draw("p", SIZE // 5)
    if not witness:
        machine.move()
    machine.store.write_bytes(backup)
    for _ in range(20):
        drawn += draw("p", SIZE // 5)
    assert_distinct(drawn)


def test_a_range_that_was_lost_comes_back_as_it_was(machine):
    backup = machine.store.read_bytes()
    idmint("pool", "extend", "p", "--max", SIZE + 500)
    drawn = draw("p", SIZE + 100)
    machine.store.write_bytes(backup)
    idmint("pool", "extend", "p", "--max", SIZE + 900)
    assert sorted(drawn + draw_rest("p")) == list(range(1, SIZE + 901))


def test_a_machine_that_went_back_whole_needs_a_word(machine):
    drawn = draw("p", 10)
    snapshot = {path: path.read_bytes() for path in [machine.store, *machine.witnesses()]}
    drawn += draw("p", SIZE // 5)
    for path, contents in snapshot.items():
        path.write_bytes(contents)
    assert status("p")["setbacks"] == "0"
    assert "name a pool" in idmint("pool", "setback", status=2).stderr
    idmint("pool", "setback", "--all")
    assert status("p")["setback_cause"] == "declared"
    assert_distinct(drawn + draw("p", SIZE // 5))


def test_a_status_leaves_a_backup_as_it_is(machine, tmp_path):
    backup = tmp_path / "backup.db"
    shutil.copy(machine.store, backup)
    before = backup.read_bytes()
    draw("p", 10)
    assert status("p", "--store", backup)["setbacks"] == "1"
    assert backup.read_bytes() == before
    assert idmint("pool", "draw", "p").stderr == ""


def flip_a_bit(path):
    contents = bytearray(path.read_bytes())
    contents[-12] ^= 1
    path.write_bytes(contents)


def replace_with(make):
    return lambda path: (path.unlink(), make(path))


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(b"\xff" * 100000),
        flip_a_bit,
        replace_with(os.mkdir),
        replace_with(os.mkfifo),
        replace_with(lambda path: path.symlink_to("pools.db")),
    ],
)
def test_a_damaged_witness_changes_nothing(machine, damage):
    drawn = draw("p", 10)
    assert len(machine.witnesses()) == 2
    for path in machine.witnesses():
        damage(path)
    result = idmint("pool", "draw", "p")
    assert result.stderr == ""
    assert sorted([*drawn, int(result.stdout), *draw_rest("p")]) == list(range(1, SIZE + 1))


def test_a_witness_of_a_later_release_is_left_alone(machine):
    draw("p", 1)
    witness = machine.witnesses()[0]
    later = witness.read_bytes().replace(b"witness\n\x01", b"witness\n\x02")
    witness.write_bytes(later)
    draw("p", 1)
    assert witness.read_bytes() == later


def test_old_witnesses_are_removed(machine):
    machine.state.mkdir(exist_ok=True)
    old = [machine.state / f"witness-{number:016x}" for number in range(1100)]
    for age, path in enumerate(old):
        path.touch()
        os.utime(path, (0, 1_000_000 - age))
    draw("p", 1)
    assert [path for path in old if path.exists()] == old[:768]
    idmint("pool", "drop", "p", "--yes", "--forget")
    assert list(machine.store.parent.iterdir()) == [machine.store]
