"""A small shop, which check_django.py runs with nothing of idmint but the wheel."""

import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    execute_from_command_line(sys.argv)
