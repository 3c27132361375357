"""The manual's own commands, for tests that run them."""

import re

from product import ROOT


def sql_under(page, heading):
    """The statements of the first SQL block after a heading of docs/PAGE."""
    text = (ROOT / "docs" / page).read_text()
    block = re.search(rf"^#+ {re.escape(heading)}\n.*?^```sql\n(.*?)^```", text, re.M | re.S)[1]
    statements = re.findall(r"((?:\$\$.*?\$\$|.)*?)(?:;\n|\Z)", block, re.S)
    return [statement.strip() for statement in statements if statement.strip()]


def blocks(text):
    """The language and the text of each fenced block."""
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S)


def pages():
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def readme_step(title):
    """The command and the program that the README gives after a title in bold."""
    step = rf"^\*\*{re.escape(title)}\*\*[^`]*`([^`]*)`:?\n\n```\w+\n(.*?)^```"
    return re.search(step, (ROOT / "README.md").read_text(), re.M | re.S).groups()
