"""The manual's own commands, for tests that run them."""

import re
import shlex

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
    return [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]


def readme_step(title, clone="."):
    """The command and the program that the README gives after a title in bold."""
    step = rf"^\*\*{re.escape(title)}\*\*[^`]*`([^`]*)`:?\n\n```\w+\n(.*?)^```"
    command, program = re.search(step, (ROOT / "README.md").read_text(), re.M | re.S).groups()
    return command.replace("$HOME/idmint", str(clone)), program


def steps_of(language, text):
    """Each command, and the output that the page shows, or None."""
    if language == "console":
        return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
    if language == "sql":
        return [(f"psql -At -v ON_ERROR_STOP=1 shop <<< {shlex.quote(text)}", None)]
    assert language == "sh", f"nothing runs a block of '{language}'"
    return [(line, None) for line in text.splitlines()]


def shape(output):
    """What is left of it once all that is random has been blotted out."""
    return re.sub(
        r"[A-Za-z0-9]+",
        lambda word: word[0] if re.search("[aeiou]", word[0]) else "x" * len(word[0]),
        output,
    )


def steps_in(text):
    return [step for block in blocks(text) for step in steps_of(*block)]
