"""Reads tests/behaviours/pools.txt, which describes its own notation."""

import functools
import json
import re
from dataclasses import dataclass, field

from postgres_editions import shuffled

POSITIONS = re.compile(r"\[(\d+)(?:\.\.(\d+))?(?: by (\d+))?(?: of (-?\d+)\.\.(-?\d+))?\]")


@dataclass
class Step:
    line: int
    action: str
    result: str
    differences: dict = field(default_factory=dict)

    def result_for(self, driver):
        own = [result for start, result in self.differences.items() if driver.startswith(start)]
        return own[0] if own else self.result


def read_table(path, drivers):
    """The steps of each behaviour, by its title."""
    table = {}
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        left, _, result = (part.strip() for part in line.partition("->"))
        if line.startswith("== "):
            assert line[3:] not in table, f"line {number} repeats a title"
            steps = table[line[3:]] = []
        elif not left or left.startswith("#"):
            continue
        elif line.startswith(" "):
            start = left.removeprefix("but ")
            assert any(name.startswith(start) for name in drivers), f"line {number}: no {start}"
            assert result != steps[-1].result, f"line {number} is no difference"
            steps[-1].differences[start] = result
        else:
            steps.append(Step(number, left, result))
    return table


@functools.cache
def _values_at(first, last, stride, low, high):
    return " ".join(map(str, shuffled(low, high, first, last - first + 1)[::stride]))


def with_values(text, first_range):
    """Puts the values in the place of each [POSITIONS]."""

    def values(match):
        first, last, stride, *bounds = (part and int(part) for part in match.groups())
        low, high = first_range if bounds[0] is None else bounds
        return _values_at(first, last or first, stride or 1, low, high)

    return POSITIONS.sub(values, text)


def parse_action(text):
    """The verb, its numbers and "texts", and its options: NAME=VALUE, or a bare word for true."""
    verb, *words = re.findall(r'"[^"]*"|\S+', text)
    numbers, options = [], {}
    for word in words:
        name, equals, value = word.partition("=")
        if word[0] == '"':
            numbers.append(word.strip('"'))
        elif word[0].isalpha():
            options[name] = json.loads(value) if equals else True
        else:
            numbers.append(int(word))
    return verb, numbers, options
