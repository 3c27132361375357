"""The rows of tests/code/vectors.tsv, which its README describes."""

from collections import namedtuple
from pathlib import Path

Vector = namedtuple("Vector", "kind format key number text result")


def vectors(*kinds):
    text = (Path(__file__).parent.parent / "code" / "vectors.tsv").read_text(encoding="utf-8")
    rows = [Vector(*line.split("\t")) for line in text.rstrip("\n").split("\n")[1:]]
    chosen = [row for row in rows if row.kind in kinds]
    assert {row.kind for row in chosen} == set(kinds)
    return chosen


def quotes(message, text):
    """Whether a message has any three characters of a `secret` row's text, past its fixed start."""
    rest = text.lstrip("'GIFT")
    return any(rest[at : at + 3] in message for at in range(len(rest) - 2))
