"""What keeps the manual true to the product."""

import re

from manual import pages
from product import IDMINT, ROOT, run

DOCS = ROOT / "docs"


def links(text):
    return re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text)


def test_every_link_leads_somewhere_and_every_page_is_linked():
    linked = {ROOT / "README.md"}
    for page in [*pages(), ROOT / "CHANGELOG.md"]:
        for path, anchor in links(page.read_text()):
            target = (page.parent / (path or page.name)).resolve()
            assert target.exists(), f"{page.name}: {path}"
            if page.name == "README.md":
                linked.add(target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"
    assert linked >= set(pages())


def test_the_commands_page_is_its_help():
    made = run(ROOT / "scripts/command-reference", IDMINT)
    assert (DOCS / "reference/commands.md").read_text() == made, "run scripts/command-reference"


def test_each_message_in_troubleshooting_is_one_that_idmint_gives():
    folders = [ROOT / folder for folder in ("src", "cli", "postgres", "sqlite")]
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    source = re.sub(r'"\s+"', "", "".join(file.read_text() for file in files))
    cells = re.findall(r"^\| (.*?) \|", (DOCS / "troubleshooting.md").read_text(), re.M)
    messages = re.findall(r"`([^`]*)`", "".join(cell for cell in cells if cell.startswith("`")))
    assert len(messages) > 30
    assert [message for message in messages if message not in source] == []


def test_what_comes_before_production_is_short():
    readme = (ROOT / "README.md").read_text()
    row = re.search(r"^\| before production .*", readme, re.M)[0]
    needed = readme + "".join((ROOT / path).read_text() for path, _ in links(row))
    assert len(needed.split()) < 6000


def test_the_manual_is_short_and_leaves_earlier_releases_to_the_changelog():
    text = "".join(page.read_text() for page in pages() if page.name != "commands.md")
    assert len(text.split()) < 31000
    assert re.findall(r".*(?<!`sqids` )\b0\.[12]\.0\b.*", text) == []
