"""IDs for the public: the vectors, and prefixes on every way of making an ID."""

import os
from datetime import UTC, datetime
from pathlib import Path

import idmint

LONGEST = "public,prefix=" + "x" * 43 + "_"


def answer(call, layout, text, key):
    calls = {
        "at": lambda: idmint.Layout(layout).backfill(text, int(key)),
        "time": lambda: f"{idmint.parse(text, layout).time:%Y-%m-%dT%H:%M:%S.%fZ}",
        "format": lambda: idmint.Layout(layout).format(text),
        "words": lambda: idmint.Layout(layout).to_words(text),
        "to_uuid": lambda: str(idmint.Layout(layout).to_uuid(text)),
        "from_uuid": lambda: idmint.Layout(layout).from_uuid(text),
    }
    try:
        return calls[call]()
    except idmint.Error:
        return "-"


def test_the_vectors():
    _, *lines = Path(os.environ["ID_VECTORS"]).read_text("utf-8").splitlines()
    assert len(lines) > 100
    for *question, result in (line.split("\t") for line in lines):
        assert answer(*question) == result, question


def test_every_id_has_the_longest_prefix_whole():
    generator, now = idmint.Generator(LONGEST), datetime.now(UTC)
    ids = [idmint.new(LONGEST), generator.new(), *generator.new_many(40), generator.new_at(now)]
    ids += [*generator.new_many_at(now, 2), *generator.layout.bounds("2026-01-01", "2027-01-01")]
    ids += generator.layout.candidates(ids[0][:-1])
    assert ids.count(ids[0]) == 2
    for id in ids:
        assert len(id) == 64 and generator.layout.format(id.upper(), "") == id
