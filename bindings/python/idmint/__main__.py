"""Runs the command, which is the C program in this package."""

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("idmint-command")
    if sys.platform == "win32":
        import subprocess

        # There, exec would return to the shell while the program still runs.
        sys.exit(subprocess.call([f"{program}.exe", *sys.argv[1:]]))
    os.execv(program, ["idmint", *sys.argv[1:]])


if __name__ == "__main__":
    main()
