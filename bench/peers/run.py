"""idmint against other generators, each in a program of its own.

For each empty line of input, a program times its tasks for about a millisecond each, and prints
lines of task, name and nanoseconds, and then an empty line. The programs take these short turns on
one processor, so that all of them meet the same noise.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from chart import Bar, dot_chart, short_time
from measure import nanoseconds_each, size_factor
from product import BUILD, IDMINT, ROOT, run
from table import print_table

HERE = Path(__file__).parent
BUILT = BUILD / "peers"
BOUNCY_CASTLE = "1.87"
ROUNDS = 2000
COMMAND_ROUNDS = 9
TASKS = {
    "one": "one ID a call, to text",
    "batch": "an ID in a batch, to text",
    "parse": "parsing an ID",
    "permute": "a value of a shuffled million",
    "shuffle": "the same as a line from a command",
}

Timings = dict[str, list[float]]  # by name, the nanoseconds of each round


def build() -> list[list[object]]:
    """Takes each peer from its language's registry, and gives the command of each program."""
    shutil.copytree(HERE / "uuid", BUILT / "uuid", dirs_exist_ok=True)
    run("cargo", "build", "--release", cwd=BUILT / "uuid")
    run("go", "build", "-buildvcs=false", "-o", BUILT / "go", cwd=HERE / "go")
    artifact = f"-Dartifact=org.bouncycastle:bcprov-jdk18on:{BOUNCY_CASTLE}"
    copy = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy"
    run(ROOT / "scripts/maven", copy, artifact, f"-DoutputDirectory={BUILT}", cwd=BUILT)
    jar = BUILT / f"bcprov-jdk18on-{BOUNCY_CASTLE}.jar"
    run("javac", "-cp", jar, "-d", BUILT, HERE / "Peer.java")
    library = BUILD / "lib"
    run(
        *("cc", "-O2", "-o", BUILT / "c", HERE / "peer.c", f"-I{ROOT}/include"),
        *(f"-L{library}", f"-Wl,-rpath,{library}", "-lidmint"),
    )
    return [
        [BUILT / "c"],
        [BUILT / "uuid" / "target" / "release" / "peer"],
        [BUILT / "go"],
        # Compiling in the foreground ends within the warm-up, and takes no other program's turn.
        ["java", "-Xbatch", "-cp", f"{jar}:{BUILT}", "Peer"],
    ]


def full_names() -> dict[str, str]:
    """By the name that its program prints, each peer with the version that is built."""

    def version(name: str, text: str) -> str:
        return str(re.findall(rf"{name}\D+([\d.]+)", text)[0])

    crates, modules = (BUILT / "uuid/Cargo.lock").read_text(), (HERE / "go/go.mod").read_text()
    return {
        "idmint": "idmint",
        "uuid": "Rust uuid " + version('name = "uuid"', crates),
        "xid": "Go xid " + version("rs/xid", modules),
        "ulid": "Go ulid " + version("oklog/ulid/v2", modules),
        "ff1": "Bouncy Castle " + BOUNCY_CASTLE,
        "shuf": "GNU shuf " + version("shuf", run("shuf", "--version")),
    }


def time_programs(programs: list[list[object]], rounds: int) -> dict[str, Timings]:
    timings: dict[str, Timings] = defaultdict(lambda: defaultdict(list))
    with ExitStack() as stack:
        state = stack.enter_context(tempfile.TemporaryDirectory(dir="/var/tmp"))
        running = [
            stack.enter_context(
                subprocess.Popen(
                    [str(word) for word in program],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=os.environ | {"IDMINT_STATE": state},
                )
            )
            for program in programs
        ]
        for process in running * rounds:
            assert process.stdin and process.stdout
            print(file=process.stdin, flush=True)
            for line in iter(process.stdout.readline, "\n"):
                task, name, nanoseconds = line.split("\t")
                timings[task][name].append(float(nanoseconds))
    return timings


def time_commands(count: int) -> Timings:
    commands = {
        "idmint": [str(IDMINT), "shuffle", "--min=1", f"--max={count}"],
        "shuf": ["shuf", f"--input-range=1-{count}"],
    }
    timings: Timings = defaultdict(list)
    for name, command in [*commands.items()] * COMMAND_ROUNDS:
        run_once = partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)
        timings[name].append(nanoseconds_each(run_once, count))
    return timings


def main() -> None:
    size = size_factor(__doc__)
    programs, names = build(), full_names()
    print(
        run("rustc", "--version"), run("go", "version"), run("javac", "--version"), sep="", end=""
    )
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    timings = time_programs(programs, max(1, round(ROUNDS * size)))
    timings["shuffle"] = time_commands(max(1, round(1e6 * size)))
    rows, groups = [], {}
    for task, title in TASKS.items():
        ours = timings[task]["idmint"]
        groups[title] = [Bar(names[name], median(times)) for name, times in timings[task].items()]
        for name, times in timings[task].items():
            lead = median(their / our for our, their in zip(ours, times, strict=True))
            rows.append([title, names[name], short_time(median(times)), f"{lead:.2f}"])
    print_table(["work", "by", "time", "times idmint's time"], rows)
    chart = BUILD / "charts" / "peers.svg"
    dot_chart(chart, "idmint and its peers", "The scale is logarithmic; left is better.", groups)
    print(f"\nThe chart is {chart}.")


if __name__ == "__main__":
    main()
