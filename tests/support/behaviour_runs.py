"""Runs the behaviours of tests/behaviours/pools.txt through a driver."""

import contextlib
import random
import string
from pathlib import Path

from behaviour_drivers import Package, Refusal, pairs
from behaviour_table import parse_action, read_table, with_values
from product import ROOT

TABLE = read_table(ROOT / "tests/behaviours/pools.txt", ["sqlite-extension", "postgres"])


def churn(driver, name, times, *in_use):
    """How often the value that was just released is the next one drawn."""
    in_use, chance, count = list(in_use), random.Random(1), 0
    for _ in range(times):
        released = in_use.pop(chance.randrange(len(in_use)))
        driver.release(name, released)
        (drawn,) = driver.draw(name, 1)
        assert drawn not in in_use
        in_use.append(drawn)
        count += drawn == released
    return count


def extend_often(driver, name, times):
    for number in range(1, times + 1):
        driver.extend(name, -number, -number)


def perform(driver, name, action):
    verb, numbers, options = parse_action(action)
    compound = {"churn": churn, "extend_often": extend_often}
    if verb in compound:
        return compound[verb](driver, name, *numbers)
    result = getattr(driver, verb)(name, *numbers, **options)
    if verb.startswith("exclude"):
        return [f"{key}={count}" for key, count in result.items() if int(count)]
    return result


def is_as_expected(result, expected):
    if isinstance(result, Refusal):
        kind, _, cause = expected.removeprefix("error ").partition(": ")
        return (
            expected.startswith("error ") and result.kind in (kind, None) and cause in str(result)
        )
    if not expected or expected.startswith("error "):
        return not expected
    if isinstance(result, dict):
        return all(str(result[key]) == value for key, value in pairs(expected.split()).items())
    if expected.startswith("at most "):
        return result <= int(expected.removeprefix("at most "))
    words = [str(word) for word in result] or ["nothing"]
    if expected.startswith("in any order "):
        return sorted(words) == sorted(expected.removeprefix("in any order ").split())
    if expected.startswith("not "):
        return words != expected.removeprefix("not ").split()
    return words == expected.split()


def failures(driver, title) -> list[str]:
    """A line for each step of the behaviour that went wrong."""
    # With no digit, which a message could be taken to name.
    name = "".join(random.Random(title).choices(string.ascii_lowercase, k=12))
    first_range, wrong = None, []
    for step in TABLE[title]:
        if step.action.startswith("name "):
            name = step.action.removeprefix("name ").strip('"')
            continue
        action = with_values(step.action, first_range)
        if action.startswith("create") and not step.result:
            first_range = parse_action(action)[1][-2:]
        actor = driver.library if action.startswith("library ") else driver
        try:
            result = perform(actor, name, action.removeprefix("library "))
        except Refusal as refusal:
            result = refusal
        expected = step.result_for(driver.name)
        if not is_as_expected(result, with_values(expected, first_range)):
            got = f"error {result.kind}: {result}" if isinstance(result, Refusal) else result
            wrong.append(f"pools.txt:{step.line}: {step.action} -> {expected}; got {got!s:.300}")
    return wrong


def check_package(*command, **options) -> None:
    """Runs every behaviour through a package's program, on a new store in the current folder."""
    with contextlib.closing(Package(command, Path("behaviours.db").resolve(), **options)) as driver:
        wrong = [line for title in TABLE for line in failures(driver, title)]
        assert not wrong, "\n".join(wrong)
