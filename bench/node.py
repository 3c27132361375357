"""The npm package, installed in an empty folder, against Node's usual IDs."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

from measure import Comparison, report, size_factor
from product import ROOT, run

PEERS = {"randomUUID": "crypto.randomUUID()", "v7": "uuid's v7()", "nanoid": "nanoid()"}
PACKAGES = ["uuid", "nanoid", "sqids"]


def install(folder: Path) -> None:
    packages = Path(os.environ.get("IDMINT_DIST", folder)).resolve()
    if packages == folder:
        run(ROOT / "bindings/node/build", folder, "linux-x64")
    (tarball,) = packages.glob("idmint-*.tgz")
    run("npm", "install", "--offline", "--no-audit", "--prefix", folder, tarball, cwd=folder)
    peers = Path(run(ROOT / "scripts/npm-tool", "peers").strip())
    for name in PACKAGES:
        (folder / "node_modules" / name).symlink_to(peers / name)
    shutil.copy(ROOT / "bench/node.mjs", folder)


def main() -> None:
    count = max(1, round(50_000 * size_factor(__doc__)))
    # The newest nanoid needs a later Node than Debian's.
    node = Path(run(ROOT / "scripts/conda-tool", "node").strip(), "bin/node")
    # Beside the build, because /tmp may be in memory, where a sync costs nothing.
    (ROOT / "build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as scratch:
        install(Path(scratch))
        environment = {**os.environ, "IDMINT_STATE": f"{scratch}/state"}
        print(f"\nNode {run(node, '--version').strip()}, through the installed package")
        for name in PACKAGES:
            manifest = json.loads(Path(scratch, "node_modules", name, "package.json").read_text())
            print(f"  peer: {name} {manifest['version']}")
        output = run(node, "node.mjs", count, 31, cwd=scratch, env=environment)
    rounds = [json.loads(line) for line in output.splitlines()]

    def usual(name: str) -> float:
        return float(median(times[name] for times in rounds))

    def compare(ours: str, theirs: str) -> Comparison:
        ratio = median(times[ours] / times[theirs] for times in rounds)
        return Comparison(usual(ours), usual(theirs), ratio)

    fastest = min(PEERS, key=usual)
    for peer, name in PEERS.items():
        target = 2.5 if peer == fastest else None
        report("an ID", name, compare("newId", peer), target, as_speed=True)
    report("an ID by the coarse clock", PEERS[fastest], compare("coarse", fastest), as_speed=True)
    report("a portable ID", PEERS["v7"], compare("portable", "v7"), 1, as_speed=True)
    report("a hidden key", "sqids' encode()", compare("hide", "encode"), 5, as_speed=True)
    report("a revealed key", "sqids' decode()", compare("reveal", "decode"), as_speed=True)
    report("an awaited draw", "crypto.randomInt()", compare("draw", "randomInt"))
    report("drawSync", "crypto.randomInt()", compare("drawSync", "randomInt"))


if __name__ == "__main__":
    main()
