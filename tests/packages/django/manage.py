"""A small shop, which check_frameworks.py runs with nothing but the wheel and Django."""

import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    execute_from_command_line(sys.argv)
