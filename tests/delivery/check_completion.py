"""Completion, typed into real shells on a terminal."""

import os

import pytest
from product import IDMINT, ROOT, run

OFFERED = {
    "idmint p": "parse pool",
    "idmint st": "state store",
    "idmint --v": "--version",
    "~/idmint pool dr": "draw drop",
    "idmint pool draw x --pa": "--pad",
    "idmint state --j": "--json",
    "idmint state reset --y": "--yes",
    "idmint new --layout 2": "20 25",
    "idmint new --layout=s": "--layout=spoken",
    "idmint convert --to w": "words",
    "idmint pool export x --format s": "spreadsheet sqlite sqlserver",
    "idmint backfill --date-order d": "dmy",
    "idmint pool release x --fo": "--force",
    "idmint hosts check l": "list.csv",
    "idmint parse --file=l": "--file=list.csv",
}
# Each makes Tab put every choice into the line, and ! move the line to a file.
STARTUP = {
    "bash": f"""source {ROOT}/packaging/completion.bash
        bind 'TAB: insert-completions'
        bind -x '"!": echo "$READLINE_LINE" >> ~/lines; READLINE_LINE='""",
    "zsh": """fpath=(~ $fpath); autoload compinit; compinit -u -D
        insert_all() { compstate[insert]=all }
        complete_all() { comppostfuncs=(insert_all); zle complete-word }
        record() { print -r -- $BUFFER >> ~/lines; BUFFER= }
        zle -N complete_all; zle -N record; bindkey '^I' complete_all '!' record""",
}


@pytest.mark.parametrize("shell", STARTUP)
def test_tab(shell, tmp_path):
    (tmp_path / f".{shell}rc").write_text(STARTUP[shell])
    (tmp_path / "_idmint").symlink_to(ROOT / "packaging/completion.zsh")
    (tmp_path / "idmint").symlink_to(IDMINT)
    (tmp_path / "work").mkdir()
    (tmp_path / "work/list.csv").touch()
    environment = {"HOME": tmp_path, "PATH": f"{tmp_path}:{os.environ['PATH']}", "TERM": "xterm"}
    keys = "".join(f"{typed}\t!" for typed in OFFERED) + "exit\n"
    terminal = ["script", "--quiet", "--command", f"{shell} -i", "/dev/null"]
    run(*terminal, input=keys, cwd=tmp_path / "work", env=environment)
    lines = zip(OFFERED, (tmp_path / "lines").read_text().splitlines(), strict=True)
    found = {typed: " ".join(sorted(line.split()[typed.count(" ") :])) for typed, line in lines}
    assert found == OFFERED
