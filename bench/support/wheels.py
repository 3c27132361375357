"""Installing the Python package from its wheel."""

import os
import subprocess
import sys
from pathlib import Path

from product import ROOT


def install_wheel(folder: Path) -> None:
    """Takes the wheel from $IDMINT_DIST, or else builds it."""
    wheels = os.environ.get("IDMINT_DIST", folder)
    if wheels == folder:
        target = "linux-arm64" if os.uname().machine == "aarch64" else "linux-x64"
        subprocess.check_call([ROOT / "bindings/python/build", folder, target])
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--root-user-action=ignore"]
    subprocess.check_call([*pip, "--no-index", f"--find-links={wheels}", f"-t{folder}", "idmint"])
