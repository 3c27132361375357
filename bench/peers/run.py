"""idmint against other generators, each in a program of its own.

For each empty line of input, a program times its tasks for about a millisecond each, and prints
lines of task, name and nanoseconds, and then an empty line. The programs take these short turns on
one processor, so that all of them meet the same noise.
"""

import os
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
from product import BUILD, IDMINT, ROOT
from table import print_table, verdict

HERE = Path(__file__).parent
BUILT = BUILD / "peers"
BOUNCY_CASTLE = "/usr/share/java/bcprov.jar"
ROUNDS = 3000
COMMAND_ROUNDS = 9
TASKS = {
    "one": ("one ID a call, to text", 2.2),
    "batch": ("an ID in a batch, to text", 50),
    "parse": ("parsing an ID", 3),
    "permute": ("a value of a shuffled million", None),
    "shuffle": ("the same as a line from a command", None),
}

Timings = dict[str, list[float]]  # by name, the nanoseconds of each round


def run(*command: object, **environment: str) -> str:
    words = [str(word) for word in command]
    return subprocess.check_output(words, text=True, env=os.environ | environment)


def build() -> list[list[object]]:
    """Builds from Debian's packages alone, and gives the command of each program."""
    shutil.copytree(HERE / "uuid", BUILT / "uuid", dirs_exist_ok=True)
    run(
        *("cargo", "build", "--quiet", "--release", "--offline"),
        *("--manifest-path", BUILT / "uuid" / "Cargo.toml"),
        *("--config", "source.crates-io.replace-with='debian'"),
        *("--config", "source.debian.directory='/usr/share/cargo/registry'"),
        RUSTFLAGS="--cfg uuid_unstable",
    )
    go_settings = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode"}
    run("go", "build", "-o", BUILT / "go", HERE / "peer.go", **go_settings)
    run("javac", "-cp", BOUNCY_CASTLE, "-d", BUILT, HERE / "Peer.java")
    library = BUILD / "lib"
    run(
        *("cc", "-O2", "-o", BUILT / "c", HERE / "peer.c", f"-I{ROOT}/include"),
        *(f"-L{library}", f"-Wl,-rpath,{library}", "-lidmint", "-luuid"),
    )
    return [
        [BUILT / "c"],
        [BUILT / "uuid" / "target" / "release" / "peer"],
        [BUILT / "go"],
        ["java", "-cp", f"{BOUNCY_CASTLE}:{BUILT}", "Peer"],
    ]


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
        "shuf -i": ["shuf", f"--input-range=1-{count}"],
    }
    timings: Timings = defaultdict(list)
    for name, command in [*commands.items()] * COMMAND_ROUNDS:
        run_once = partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)
        timings[name].append(nanoseconds_each(run_once, count))
    return timings


def lead_over_fastest(ours: list[float], peers: Timings) -> float:
    return min(
        median(their / our for our, their in zip(ours, times, strict=True))
        for name, times in peers.items()
        if name != "idmint"
    )


def lead_when_quiet(timings: Timings) -> float:
    """At the tenth percentiles. A neighbour on the same core slows dense code the most."""
    quiet = {name: [sorted(times)[len(times) // 10]] for name, times in timings.items()}
    return lead_over_fastest(quiet["idmint"], quiet)


def main() -> None:
    size = size_factor(__doc__)
    programs = build()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    timings = time_programs(programs, max(1, round(ROUNDS * size)))
    timings["shuffle"] = time_commands(max(1, round(1e6 * size)))
    found = {task: {name: median(times) for name, times in timings[task].items()} for task in TASKS}
    rows = []
    for task, (title, target) in TASKS.items():
        peers = sorted((each, name) for name, each in found[task].items() if name != "idmint")
        lead = lead_over_fastest(timings[task]["idmint"], timings[task])
        listed = ", ".join(f"{name} {short_time(each)}" for each, name in peers)
        goal = f"{target} {verdict(lead >= target)}" if target else ""
        leads = [f"{lead:.3g}", f"{lead_when_quiet(timings[task]):.3g}"]
        rows.append([title, short_time(found[task]["idmint"]), listed, *leads, goal])
    print_table(
        ["work", "idmint", "peers", "times as fast as the fastest", "when quiet", "target"], rows
    )
    lead = lead_over_fastest(timings["batch"]["idmint"], timings["one"])
    print(f"\nA batch is {lead:.0f} times as fast as the fastest peer's single calls.")
    chart = BUILD / "charts" / "peers.svg"
    groups = {TASKS[task][0]: [Bar(*bar) for bar in found[task].items()] for task in TASKS}
    dot_chart(chart, "idmint and its peers", "The scale is logarithmic; left is better.", groups)
    print(f"The chart is {chart}.")


if __name__ == "__main__":
    main()
