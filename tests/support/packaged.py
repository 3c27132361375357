"""What goes inside the language packages, and the README's first steps with one."""

import functools
import re
import tempfile
from pathlib import Path

from product import ROOT, run

_FOLDER = tempfile.TemporaryDirectory()  # noqa: SIM115, as it lasts until the tests end


@functools.cache
def native(target):
    folder = Path(_FOLDER.name, target)
    components = ["shared", "command", "python", "node", "dotnet"]
    run(ROOT / "scripts/build-native", target, folder, *components)
    return folder


def check_twice(*command, **options):
    """The README's programs print an ID and a number."""
    outputs = [run(*command, **options) for _ in range(2)]
    assert all(re.fullmatch(r"[0-9A-Z]{24} [1-9]\d{5}\n", output) for output in outputs), outputs
    assert len(set("".join(outputs).split())) == 4
