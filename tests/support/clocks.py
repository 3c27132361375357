"""Running a program on a false clock."""

from pathlib import Path

import pytest
from product import SANITIZED


def false_clock(**settings):
    """The variables that load libfaketime, with its settings. Skips the test where it cannot."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if SANITIZED or not library:
        pytest.skip("needs libfaketime, which cannot be loaded ahead of a sanitizer")
    return {"LD_PRELOAD": str(library), **settings}
