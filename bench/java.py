"""The jar under JMH, against Java's own UUIDs and the usual libraries."""

import json
import os
import tempfile
from pathlib import Path
from statistics import median

from measure import Comparison, report, size_factor
from product import BUILD, ROOT, run

# Their work, its name in Bench.java, and the target.
PEERS = [
    ("UUID.randomUUID()", "idRandomUuid", 3),
    ("hypersistence-tsid", "idTsid", 1),
    ("ulid-creator, monotonic", "idMonotonicUlid", 1),
    ("uuid-creator's UUIDv7", "idUuid7", 1),
]


def build(folder: Path) -> None:
    packages = Path(os.environ.get("IDMINT_DIST", folder)).resolve()
    if "IDMINT_DIST" not in os.environ:
        run(ROOT / "bindings/java/build", packages, "linux-x64")
    (jar,) = packages.glob("idmint-*[0-9].jar")
    run(ROOT / "scripts/maven", "--file", ROOT / "bench/java", f"-Djar={jar}", f"-Dwork={folder}")


def measure(folder: Path, names: str, threads: int, size: float) -> dict[str, float]:
    """Nanoseconds for each call, over all threads, in the median round."""
    span, results = f"{max(1, round(200 * size))}ms", folder / "results.json"
    path = f"{folder}/classes:{folder}/dependency/*"
    rounds = ["-f", 1, "-wi", 10, "-w", span, "-i", 10, "-r", span, "-t", threads, "-foe", "true"]
    output = ["-tu", "ns", "-rf", "json", "-rff", results]
    # Compiling in the foreground ends within the warm-up, even on a busy machine.
    run("java", "-Xbatch", "-cp", path, "org.openjdk.jmh.Main", names, *rounds, *output)
    return {
        each["benchmark"].rpartition(".")[2]: 1 / median(each["primaryMetric"]["rawData"][0])
        for each in json.loads(results.read_text())
    }


def show(label: str, ours: float, other: str, theirs: float, target: int | None) -> None:
    report(label, other, Comparison(ours, theirs, ours / theirs), target, as_speed=True)


def main() -> None:
    size = size_factor(__doc__)
    print("\nJava:", run("java", "--version").splitlines()[0])
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        build(Path(name))
        jars = sorted(jar.stem for jar in Path(name, "dependency").iterdir())
        print("  on the class path:", ", ".join(jars))
        one = measure(Path(name), "Bench", 1, size)
        two = measure(Path(name), "Bench.id", 2, size)
    for label, found in ("an ID as a string", one), ("the same on two threads", two):
        for other, theirs, target in PEERS:
            show(label, found["id"], other, found[theirs], target)
    show("an ID with the coarse clock", one["idCoarse"], PEERS[0][0], one["idRandomUuid"], None)
    show("hiding a key", one["hide"], "sqids", one["hideSqids"], 5)


if __name__ == "__main__":
    main()
