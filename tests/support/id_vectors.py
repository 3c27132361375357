"""The frozen IDs of tests/id/vectors.tsv, which its README describes."""

from collections import namedtuple

from product import ROOT

PATH = ROOT / "tests/id/vectors.tsv"
Vector = namedtuple("Vector", "call layout text key result")


def wrong_answers(answer, calls=None):
    """The rows, of these calls or all, for which answer(row) is wrong. It gives "-" to refuse."""
    rows = [Vector(*line.split("\t")) for line in PATH.read_text("utf-8").splitlines()[1:]]
    rows = [row for row in rows if calls is None or row.call in calls]
    assert len(rows) > 100
    return [(row, found) for row in rows if (found := answer(row)) != row.result]
