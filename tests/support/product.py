"""Where the built product is, and running its command line."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("IDMINT_BUILD", ROOT / "build"))
IDMINT = BUILD / "bin" / "idmint"
VERSION = re.findall(r'IDMINT_VERSION "(.*)"', (ROOT / "include/idmint.h").read_text())[0]
SANITIZED = bool(os.environ.get("IDMINT_SANITIZE"))


def idmint(*arguments, status=0, input="", **options):
    """Runs idmint and checks its exit status, unless that is None. Bytes in give bytes out."""
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(
        [IDMINT, *map(str, arguments)],
        input=input,
        stderr=subprocess.PIPE,
        text=isinstance(input, str),
        timeout=300,
        **options,
    )
    assert status in (None, result.returncode), f"exit {result.returncode}: {result.stderr}"
    return result


def lines(*arguments, **options):
    return idmint(*arguments, **options).stdout.splitlines()


def run(*command, **options):
    """Runs any program, which must succeed, and gives its output."""
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, timeout=900, **options)
    assert result.returncode == 0, f"{words}: {result.stdout[-4000:]}{result.stderr[-4000:]}"
    return result.stdout
