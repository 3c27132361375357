"""Builds a wheel for each target, with the library inside."""

import argparse
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

from wheel.wheelfile import WheelFile

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

PLATFORMS = {
    "linux-x64": "manylinux_2_28_x86_64",
    "linux-arm64": "manylinux_2_28_aarch64",
    "linux-musl-x64": "musllinux_1_2_x86_64",
    "linux-musl-arm64": "musllinux_1_2_aarch64",
    "win-x64": "win_amd64",
    "osx-x64": "macosx_11_0_x86_64",
    "osx-arm64": "macosx_11_0_arm64",
}

METADATA = """\
Metadata-Version: 2.1
Name: idmint
Version: {version}
Summary: Keys for rows: time-ordered IDs, and integers that never repeat.
License: MIT
Classifier: Typing :: Typed
Requires-Python: >=3.11
Description-Content-Type: text/markdown

{description}"""

WHEEL = """\
Wheel-Version: 1.0
Generator: idmint
Root-Is-Purelib: false
Tag: {tag}
"""


def folder_from(script: str, argument: str) -> Path:
    output = subprocess.check_output([ROOT / "scripts" / script, argument], text=True)
    return ROOT / output.strip()


def unix_headers(work: Path) -> Path:
    """This machine's. What the stable ABI uses of them is the same on every 64-bit Unix."""
    folder = Path(shutil.copytree(sysconfig.get_path("include"), work / "include"))
    # Debian's own pyconfig.h only chooses among the processors whose headers are installed.
    multiarch = Path("/usr/include", sysconfig.get_config_var("MULTIARCH"))
    shutil.copy(multiarch / Path(sysconfig.get_path("include")).name / "pyconfig.h", folder)
    return folder


def compile_module(target: str, native: Path, package: Path, work: Path) -> None:
    module = "_native.abi3.so"
    linking: list[str | Path]
    if target.startswith("win-"):
        python = folder_from("conda-tool", "python-windows")
        module, headers, linking = "_native.pyd", python / "include", [python / "libs/python3.lib"]
    elif target.startswith("osx-"):
        headers, linking = unix_headers(work), ["-Wl,-undefined,dynamic_lookup", "-Wl,-dead_strip"]
    else:
        headers, linking = unix_headers(work), [f"-Wl,--version-script={HERE}/native/exports.map"]
    flags = ["-shared", "-fPIC", "-fvisibility=hidden", "-O2", "-s", "-Wall", "-Wextra", "-Werror"]
    inputs = [*sorted(HERE.glob("native/*.c")), native / "libidmint.a"]
    subprocess.check_call(
        [native / "cc", *flags, "-isystem", headers, *inputs, *linking, "-o", work / module]
    )
    shutil.copy(work / module, package)


def build_wheel(target: str, version: str, out: Path, work: Path) -> None:
    native = folder_from("build-native", target)
    tag = f"cp311-abi3-{PLATFORMS[target]}"
    contents = work / "contents"
    package, about = contents / "idmint", contents / f"idmint-{version}.dist-info"

    shutil.copytree(HERE / "idmint", package, ignore=shutil.ignore_patterns("__pycache__"))
    compile_module(target, native, package, work)
    if (native / "idmint").is_dir():
        shutil.copytree(native / "idmint", package / "idmint")
    shutil.copytree(native / "databases", package / "databases")
    shutil.copytree(native / "licenses", about / "licenses")
    description = (ROOT / "docs/reference/python.md").read_text("utf-8")
    metadata = METADATA.format(version=version, description=description)
    (about / "METADATA").write_text(metadata, "utf-8")
    (about / "WHEEL").write_text(WHEEL.format(tag=tag))

    with WheelFile(out / f"idmint-{version}-{tag}.whl", "w") as wheel:
        wheel.write_files(str(contents))


def main() -> None:
    parser = argparse.ArgumentParser(prog="bindings/python/build", description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT_FOLDER")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=" ".join(PLATFORMS))
    chosen = parser.parse_args()
    if unknown := [target for target in chosen.targets if target not in PLATFORMS]:
        parser.error(f"{unknown[0]} is not one of {', '.join(PLATFORMS)}")
    (version,) = re.findall(r'IDMINT_VERSION "(.*)"', (ROOT / "include/idmint.h").read_text())
    chosen.out.mkdir(parents=True, exist_ok=True)
    for target in chosen.targets or PLATFORMS:
        with TemporaryDirectory() as work:
            build_wheel(target, version, chosen.out, Path(work))


if __name__ == "__main__":
    main()
