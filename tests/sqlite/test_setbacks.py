"""A rollback leaves a gap and is no setback. Any other way of going back is one."""

import contextlib
import json
import random
import shutil

import pytest
from product import idmint
from sqlite_extension import Database, refused, series, shell

SETBACKS = "SELECT sum(setbacks) FROM idmint_pools"
INSERT = "INSERT INTO customer DEFAULT VALUES RETURNING number;"


@pytest.fixture(params=["delete", "wal", "memory", "shared", "shared file"])
def connections(request, path):
    shared = f"file:{path}?cache=shared"
    place = {"memory": ":memory:", "shared": shared + "&mode=memory", "shared file": shared}
    place = place.get(request.param, path)
    opened = [Database(place) for _ in range(1 if place == ":memory:" else 3)]
    if request.param == "wal":
        opened[0].execute("PRAGMA journal_mode = wal")
    yield opened
    for each in opened:
        each.close()


def test_seeded_transactions_never_show_a_value_twice(connections):
    chance, shown, first = random.Random(1), [], connections[0]
    first.call("pool_create", "p", 1, 20, None, None, 100000)
    first.execute("CREATE TABLE t (v INT DEFAULT (idmint_draw('p')), w CHECK (w < 4))")
    for each in connections:
        each.create_function("show", 1, shown.append)
    for _ in range(150):
        database, depth = chance.choice(connections), 0
        database.execute(chance.choice(["BEGIN", "SAVEPOINT outermost", ""]))
        for _ in range(chance.randrange(8)):
            action = chance.choice(
                ["draw", "insert", "SAVEPOINT", "RELEASE", "ROLLBACK TO", "grow"]
            )
            if action == "draw":
                shown.append(database.call("draw", "p"))
            elif action == "insert":
                rows = f"{series(chance.randrange(6))} INSERT INTO t (w) SELECT n FROM series"
                with contextlib.suppress(database.IntegrityError):
                    database.rows(f"{rows} RETURNING show(v)")
            elif action == "grow" and chance.random() < 0.1:
                low = -chance.randrange(10**9)
                database.call("pool_extend", "p", low, low + 9)
            elif action == "SAVEPOINT" or (depth and action != "grow"):
                database.execute(f"{action} point")
                depth += {"SAVEPOINT": 1, "RELEASE": -1}.get(action, 0)
        chance.choice([database.commit, database.rollback])()
        assert database.value(SETBACKS) == 0
    first.call("pool_grow_to", "p", None)
    shown += first.draw_the_rest("p")
    assert len(shown) == len(set(shown)) > 300
    assert first.value(SETBACKS) == 0


@pytest.mark.parametrize("connections", ["wal", "shared"], indirect=True)
def test_rollbacks_over_more_pools_than_a_connection_keeps_open(connections):
    first, last, names = connections[0], connections[-1], [f"p{n}" for n in range(34)]
    for name in names:
        first.call("pool_create", name, 1, 5)
    first.execute("BEGIN")
    shown = [(name, first.call("draw", name)) for name in names * 3]
    first.execute("ROLLBACK")
    shown += [(name, value) for name in names for value in last.draw_the_rest(name)]
    assert len(set(shown)) == len(shown) == 5 * len(names)
    assert last.value(SETBACKS) == 0


def test_a_rollback_of_a_released_value(connections):
    first, last = connections[0], connections[-1]
    first.call("pool_create", "p", 1, 10)
    for value in first.draw_the_rest("p"):
        first.call("release", "p", value)
    first.execute("BEGIN")
    shown = first.draw("p", 4)
    with refused("must be"):
        first.call("release", "p", "a mistake, after which the pool is opened again")
    shown += first.draw("p", 2)
    first.execute("ROLLBACK")
    assert sorted(shown + last.draw_the_rest("p")) == [*range(1, 11)]
    assert last.value(SETBACKS) == 0


def test_a_reader_of_an_older_snapshot_sees_no_setback(shop, path):
    shop.executescript("PRAGMA journal_mode = wal; BEGIN; SELECT * FROM customer")
    Database(path).call("draw", "numbers")
    assert shop.value(SETBACKS) == 0


@pytest.mark.parametrize(
    ("saving", "restoring", "cause"),
    [
        (".backup '{copy}'", ".restore '{copy}'", "witnessed"),
        ("VACUUM INTO '{copy}';", shutil.copyfile, "witnessed"),
        ("VACUUM INTO '{copy}';", shutil.move, "moved"),
        (".once '{copy}'\n.dump", None, "moved"),
    ],
)
@pytest.mark.usefixtures("journal")
def test_a_database_that_has_gone_back(shop, path, tmp_path, saving, restoring, cause):
    shop.close()
    copy = tmp_path / "copy"
    shown = shell(path, f"{INSERT}\n{saving.format(copy=copy)}\n{INSERT}").stdout.split()
    if callable(restoring):
        restoring(copy, path)
    elif restoring:
        shell(path, restoring.format(copy=copy))
    else:
        path = tmp_path / "loaded.db"
        shell(path, copy.read_text())
    results = [shell(path, f".log stderr\n{INSERT * 2}") for _ in range(2)]
    assert [result.stderr.count("was set back") for result in results] == [1, 0]
    database = Database(path)
    shown = [*map(int, shown + "".join(result.stdout for result in results).split())]
    assert sorted(shown + database.draw_the_rest("numbers")) == [*range(1, 1001)]
    status = "setbacks, setback_cause, setback_time BETWEEN date('now', '-1 day') AND datetime()"
    assert database.rows(f"SELECT {status} FROM idmint_pools") == [(1, cause, 1)]


def test_the_backup_interface_under_open_connections(connections):
    first, last, copy = connections[0], connections[-1], Database(":memory:")
    first.call("pool_create", "p", 1, 50)
    first.backup(copy)
    shown = first.draw("p", 10)
    copy.backup(first)
    assert sorted(shown + last.draw_the_rest("p")) == [*range(1, 51)]
    assert last.value(SETBACKS) == 1


def test_vacuum_and_a_deleted_witness_are_no_setback_but_a_declared_one_is(shop, path):
    shown = [shop.value(INSERT)]
    shop.execute("VACUUM")
    path.with_name("shop.db-idmint-numbers").unlink()
    shown.append(shop.value(INSERT))
    status = "SELECT setbacks, setback_cause, setback_time NOT NULL FROM idmint_pools"
    assert shop.rows(status) == [(0, None, 0)]
    shop.call("pool_setback", "numbers")
    assert shop.rows(status) == [(1, "declared", 1)]
    assert sorted(shown + shop.draw_the_rest("numbers")) == [*range(1, 1001)]


def test_a_pool_that_is_forgotten_leaves_no_witness_beside_the_database(path):
    shell(path, "SELECT idmint_pool_create('p', 1, 9); SELECT idmint_draw('p');")
    assert len([*path.parent.glob("*-idmint-p")]) == 1
    shell(path, "SELECT idmint_pool_drop('p', true);")
    assert not [*path.parent.glob("*-idmint-p")]


@pytest.mark.parametrize(("committed", "undone"), [(0, 1), (390, 211)])
def test_rollbacks_keep_a_pool_away_from_what_no_witness_saw(
    path, tmp_path, state_directory, committed, undone
):
    """They undo the setback itself, or the step from one run into the next."""
    old, copy = Database(path), Database(tmp_path / "copy.db")
    old.call("pool_create", "p", 1, 1000)
    old.backup(copy)
    lost = old.draw("p", 160)
    next(state_directory.glob("witness-*")).unlink()
    shown = copy.draw("p", committed)
    for count in [undone] + [1] * 5:
        copy.execute("BEGIN")
        shown += copy.draw("p", count)
        copy.execute("ROLLBACK")
    shown += copy.draw("p", 610 - len(shown))
    dump = json.loads(idmint("pool", "dump", "p", "--store", copy.path).stdout)
    assert len(" ".join(dump["waiting"]).split()) == 1
    assert not {*lost} & {*shown}
    assert sorted(shown + copy.draw_the_rest("p")) == [*range(1, 1001)]
    assert copy.value(SETBACKS) == 1
