"""The Python package, installed from its wheel, against the standard library and its peers."""

from measure import size_factor
from wheels import installed_wheel, run_beside_wheel


def main() -> None:
    size = size_factor(__doc__)
    with installed_wheel() as folder:
        run_beside_wheel(folder, "peers", "python_calls.py", size)


if __name__ == "__main__":
    main()
