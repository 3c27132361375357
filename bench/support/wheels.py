"""Installing the Python package from its wheel, and running programs that use it."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from product import BUILD, ROOT, run


@contextmanager
def installed_wheel() -> Iterator[Path]:
    """Gives a temporary folder. Takes the wheel from $IDMINT_DIST, or else builds it."""
    # In the build's folder, because /tmp may be in memory, where a sync costs nothing.
    with TemporaryDirectory(dir=BUILD) as folder:
        wheels = os.environ.get("IDMINT_DIST", folder)
        if wheels == folder:
            target = "linux-arm64" if os.uname().machine == "aarch64" else "linux-x64"
            run(ROOT / "bindings/python/build", folder, target)
        pip = [sys.executable, "-m", "pip", "install", "--no-index"]
        run(*pip, f"--find-links={wheels}", f"--target={folder}", "idmint")
        yield Path(folder)


def run_beside_wheel(folder: Path, group: str, program: str, *arguments: object) -> None:
    """Runs a program of bench/support in the Python that scripts/pip-tool makes for the group."""
    python = Path(run(ROOT / "scripts/pip-tool", group).strip(), "bin/python")
    subprocess.check_call(
        [python, "-B", Path(__file__).resolve().with_name(program), *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(folder), "IDMINT_STATE": str(folder / "state")},
        cwd=folder,
    )
