import hashlib
import json
import os
import subprocess
from pathlib import Path

import pytest
from pool_commands import draw, draw_rest, exclude, figures, remaining
from product import IDMINT, idmint, lines

# Frozen: every later release must restore it.
VERSION_1 = (Path(__file__).parent / "dump_version_1.json").read_text()
KEY = json.loads(VERSION_1)["key"]


def sealed(document, **changes):
    """The text of a changed dump, with the checksum that the manual describes."""
    document = {**document, **changes}
    covered = {key: value for key, value in document.items() if key not in ("name", "checksum")}
    text = json.dumps(covered, sort_keys=True, separators=(",", ":"))
    return json.dumps({**document, "checksum": hashlib.sha256(text.encode()).hexdigest()})


@pytest.fixture
def document(name):
    return {**json.loads(VERSION_1), "name": name}


def indices(dump, *members):
    """All that these lists of a dump hold."""
    runs = [run.split("..") for member in members for run in " ".join(dump[member]).split()]
    return sorted(index for run in runs for index in range(int(run[0]), int(run[-1]) + 1))


def available(dump):
    """Its fresh indices, and those that were given back."""
    current = range(int(dump["cursor"]), int(dump["run_end"]))
    return sorted([*current, *indices(dump, "waiting")]), indices(dump, "unused", "deferred")


def dump_of(name, *options):
    return json.loads(idmint("pool", "dump", name, *options).stdout)


def test_version_1_restores_whole(name, document):
    idmint("pool", "restore", input=json.dumps(document))
    again = dump_of(name)
    changed = ("version", "cursor", "unused", "checksum")
    assert again.items() >= {k: v for k, v in document.items() if k not in changed}.items()
    assert (again["version"], *available(again)) == (3, [*range(10, 30)], [5, 6, 7])
    order = lines("shuffle", "--min", 1, "--max", 20, "--key", KEY)
    order += lines("shuffle", "--min", 101, "--max", 110, "--key", KEY)
    left = [index for index in (1, 5, 6, 7, *range(10, 30)) if index not in (12, 25)]
    idmint("pool", "set", name, "--no-grow")
    assert sorted(draw_rest(name)) == sorted(int(order[index]) for index in left)


def test_waiting_and_deferred_runs_outlast_a_dump(name, document, tmp_path):
    idmint("pool", "restore", input=json.dumps(document))
    drawn = draw(name, 3)
    idmint("pool", "setback", name)
    first = dump_of(name, "--retire")
    assert len(" ".join(first["waiting"]).split()) >= 2 and first["deferred"] == ["5..7"]

    # With no witness, so that only the dump tells what was drawn.
    other = ["--store", tmp_path / "other.db"]
    elsewhere = {"env": os.environ | {"IDMINT_STATE": str(tmp_path / "elsewhere")}}
    idmint("pool", "restore", *other, input=json.dumps(first), **elsewhere)
    second = dump_of(name, *other)
    assert available(second) == available(first)
    assert (first["setbacks"], second["setbacks"]) == ("2", "3")
    for member in ("lineage", "reused", "deferred", "released", "excluded", "outside", "ranges"):
        assert second[member] == first[member]
    rest = [int(line) for line in lines("pool", "draw", name, "-n", 19, *other, **elsewhere)]
    order = [int(line) for line in lines("shuffle", "--min", 1, "--max", 20, "--key", KEY)]
    assert rest[-4:] == [order[index] for index in (5, 6, 7, 1)]
    assert len(set(drawn + rest)) == 22


def test_a_pool_moves_to_another_store_and_back(pool, tmp_path):
    other = ["--store", tmp_path / "other.db"]
    drawn = draw(pool, 300)
    idmint("pool", "release", pool, *drawn[:3])
    in_use = [*sorted(set(range(1, 1001)) - set(drawn))[:250], 1001, -7, 5000]
    exclude(pool, in_use)
    idmint("pool", "extend", pool, "--max", 1100)
    before = figures(pool)

    dump = idmint("pool", "dump", pool, "--retire").stdout
    assert "retired" in idmint("pool", "draw", pool, status=1).stderr
    assert "warning" not in idmint("pool", "restore", *other, input=dump).stderr
    assert figures(pool, *other) == before
    drawn += draw(pool, 100, *other)

    idmint("pool", "drop", pool, "--yes")
    idmint("pool", "restore", input=idmint("pool", "dump", pool, "--retire", *other).stdout)
    rest = draw_rest(pool)
    assert sorted(rest[-3:]) == sorted(drawn[:3])
    assert sorted(drawn[3:] + rest + in_use) == [-7, *range(1, 1101), 5000]


def test_large_integers_are_strings(name):
    low, high = 2**63 - 10, 2**63 - 1
    idmint("pool", "create", name, "--min", low, "--max", high)
    exclude(name, [-(2**63)])
    dump = json.loads(idmint("pool", "dump", name).stdout)
    assert dump["ranges"] == [{"min": str(low), "max": str(high)}]
    idmint("pool", "restore", input=json.dumps({**dump, "name": f"{name}.copy"}))
    assert sorted(draw_rest(f"{name}.copy")) == [*range(low, high + 1)]


def test_a_name_that_exists_is_refused(pool):
    dump = idmint("pool", "dump", pool).stdout
    draw(pool, 10)
    assert "exists" in idmint("pool", "restore", input=dump, status=1).stderr
    assert remaining(pool) == 990


def test_an_old_backup_warns_and_repeats_nothing(pool):
    live = draw(pool, 100)
    dump = idmint("pool", "dump", pool).stdout
    live += draw(pool, 400)
    idmint("pool", "drop", pool, "--yes", "--forget")
    assert "without --retire" in idmint("pool", "restore", input=dump).stderr
    assert sorted(live + draw_rest(pool)) == list(range(1, 1001))


@pytest.mark.parametrize("excluded", [0, 5000])
def test_a_retired_pool_outlives_a_dump_that_failed(pool, excluded):
    exclude(pool, range(2000, 2000 + excluded))
    drawn = draw(pool, 10)
    with open("/dev/full", "w") as full:
        result = idmint("pool", "dump", pool, "--retire", stdout=full, status=1)
    assert "dump it again" in result.stderr
    dump = idmint("pool", "dump", pool).stdout
    idmint("pool", "drop", pool, "--yes")
    assert "warning" not in idmint("pool", "restore", input=dump).stderr
    assert sorted(drawn + draw_rest(pool)) == list(range(1, 1001))


def test_retiring_while_others_draw_repeats_nothing(pool, tmp_path):
    command = [IDMINT, "pool", "draw", pool, "-n", "50"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    drawers = [subprocess.Popen(command, **pipes) for _ in range(6)]
    dump = idmint("pool", "dump", pool, "--retire").stdout
    drawn = [int(word) for drawer in drawers for word in drawer.communicate()[0].split()]
    other = ["--store", tmp_path / "other.db"]
    idmint("pool", "restore", *other, input=dump)
    drawn += draw_rest(pool, *other)
    assert len(drawn) == len(set(drawn))


def span(low, high):
    return {"min": str(low), "max": str(high)}


INCONSISTENCIES = [
    ({"version": 4, "cursor": None}, "newer release"),
    ({"permutation": 2}, "upgrade idmint"),
    ({"permutation": 0}, "permutation"),
    ({"format": "other"}, "not a pool's dump"),
    ({"name": "a b"}, "name"),
    ({"retired": "no"}, "retired"),
    ({"key": KEY[:-1]}, "key"),
    ({"key": KEY + "0"}, "key"),
    ({"ranges": []}, "ranges"),
    ({"ranges": [span(i, i) for i in range(257)]}, "ranges"),
    ({"ranges": [span(1, 20), span(20, 40)]}, "damaged"),
    ({"ranges": [span(40, 1)]}, "damaged"),
    ({"ranges": [span(0, 2**63 - 1)]}, "damaged"),
    ({"ranges": [span(1, 2**63)]}, "max"),
    ({"warn_below": "-1"}, "warn_below"),
    ({"warn_below": str(2**63)}, "warn_below"),
    ({"grow_to": 5}, "grow_to"),
    ({"cursor": 10}, "cursor"),
    ({"cursor": "31"}, "cursor 31 is past the end"),
    ({"excluded": ["30"]}, "excluded index 30 is past the end"),
    *(({"excluded": bad}, "excluded") for bad in (["9 8"], ["9", "9"], ["-1"], ["1..2"], [9], "")),
    ({"excluded": ["6"]}, "6 is both unused and excluded"),
    ({"excluded": ["1"]}, "1 is both released and excluded"),
    ({"outside": ["-5 105"]}, "105 is within 101..110"),
    ({"outside": ["60 50"]}, "outside"),
    ({"unused": ["9..10"]}, "unused is fresh too"),
    *(({"unused": [bad]}, "unused") for bad in ("7..5", "5..7 7", "5..", "5 ", "", f"5..{2**64}")),
    ({"released": ["11"]}, "released is fresh too"),
    ({"released": ["7..8"]}, "released is fresh too, or is listed twice"),
]
VERSION_3 = {"version": 3, "lineage": "-7", "steps": "4", "reused": "0", "setbacks": "1"}
VERSION_3 |= {"cursor": "20", "run_end": "25", "waiting": ["26..29 10..14"], "deferred": ["8..9"]}
INCONSISTENCIES_OF_VERSION_3 = [
    ({"run_end": "19"}, "run_end"),
    ({"run_end": "31"}, "fresh indices go past the end"),
    ({"waiting": ["26..30"]}, "waiting indices go past the end"),
    *(({"waiting": [bad]}, "waiting is fresh too") for bad in ("24..26", "10..14 14", "10 10")),
    ({"waiting": [f"0..{2**63 - 1}"] * 2}, "waiting"),
    *(({"waiting": bad}, "waiting") for bad in (["14..10"], ["10.."], ["-1"], [10], "")),
    ({"waiting": ["7..7"]}, "unused is fresh too"),
    *(({"deferred": [bad]}, "deferred is fresh too") for bad in ("9..10", "20", "7..8")),
    ({"deferred": ["1"]}, "released is fresh too"),
    ({"deferred": ["3"]}, "3 is both deferred and excluded"),
    ({"deferred": ["9 8"]}, "deferred"),
    ({"deferred": ["30"]}, "deferred indices go past the end"),
    ({"lineage": str(2**63)}, "lineage"),
    *(({count: "-1"}, count) for count in ("steps", "reused", "setbacks")),
    *(({count: str(2**63 - 1)}, "past 2^62") for count in ("steps", "reused", "setbacks")),
]


def refusal(text):
    message = idmint("pool", "restore", input=text, status=1).stderr
    assert KEY[4:12] not in message
    return message


def test_every_inconsistency_is_refused(name, document):
    for changes, cause in INCONSISTENCIES:
        assert cause in refusal(sealed(document, **changes)), changes
    for missing in document:
        assert missing in refusal(json.dumps({k: v for k, v in document.items() if k != missing}))
    assert name not in idmint("pool", "list").stdout
    idmint("pool", "restore", input=sealed(document, cursor="11"))


def test_every_inconsistency_of_version_3_is_refused(name, document):
    document |= VERSION_3
    for changes, cause in INCONSISTENCIES_OF_VERSION_3:
        assert cause in refusal(sealed(document, **changes)), changes
    for missing in VERSION_3:
        assert missing in refusal(sealed({k: v for k, v in document.items() if k != missing}))
    assert name not in idmint("pool", "list").stdout
    idmint("pool", "restore", input=sealed(document))


def test_damage_that_leaves_a_sound_state_is_caught_by_the_checksum(document):
    for changes in ({"cursor": "9"}, {"key": KEY[:-1] + "0"}, {"excluded": []}, {"more": 1}):
        assert "checksum" in refusal(json.dumps({**document, **changes}))


def test_text_that_is_not_one_dump(name):
    assert "cut short" in refusal("")
    assert "cut short" in refusal(VERSION_1[: VERSION_1.index(KEY) + 14])
    assert "not valid JSON" in refusal(VERSION_1 * 2)
    assert "duplicate" in refusal(VERSION_1.replace("{", '{"cursor": "0",', 1))
    assert "not valid JSON" in refusal("[" * 100_000)
    assert "not a pool's dump" in refusal("[]")


def test_a_dump_as_windows_saves_it(name, document, tmp_path):
    file = tmp_path / "dump.json"
    text = json.dumps(document, indent=4).replace("\n", "\r\n")
    file.write_bytes(text.encode("utf-16"))
    assert "--encoding UTF-16" in idmint("pool", "restore", file, status=1).stderr
    idmint("pool", "restore", file, "--encoding", "UTF-16")
    idmint("pool", "drop", name, "--yes")
    file.write_bytes(text.encode("utf-8-sig"))
    idmint("pool", "restore", file)
