"""The rows of vectors.tsv and dates.tsv in tests/code, which its README describes."""

from collections import namedtuple
from pathlib import Path

Vector = namedtuple("Vector", "kind format key number text result")
DateVector = namedtuple("DateVector", "kind format date number text result")


def vectors(*kinds):
    return rows_of("vectors.tsv", Vector, kinds)


def date_vectors(*kinds):
    return rows_of("dates.tsv", DateVector, kinds)


def rows_of(name, row_type, kinds):
    text = (Path(__file__).parent.parent / "code" / name).read_text(encoding="utf-8")
    rows = [row_type(*line.split("\t")) for line in text.rstrip("\n").split("\n")[1:]]
    chosen = [row for row in rows if row.kind in kinds]
    assert {row.kind for row in chosen} == set(kinds)
    return chosen


def quotes(message, text):
    """Whether a message has any three characters of a `secret` row's text, past its fixed start."""
    rest = text.lstrip("'GIFT")
    return any(rest[at : at + 3] in message for at in range(len(rest) - 2))
