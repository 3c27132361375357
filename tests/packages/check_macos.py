"""What is built for macOS cannot be run here, so these read what its loader would."""

import struct

import pytest
from packaged import native

LOAD_DYLIB, SEGMENT, CODE_SIGNATURE, BUILD_VERSION = 0xC, 0x19, 0x1D, 0x32


def load_commands(image):
    magic, _, _, _, count = struct.unpack_from("<5I", image)
    assert magic == 0xFEEDFACF
    start = 32
    for _ in range(count):
        kind, size = struct.unpack_from("<2I", image, start)
        yield kind, image[start : start + size]
        start += size


def room_after(commands):
    """Between the load commands and the first section."""
    (text,) = [c for kind, c in commands if kind == SEGMENT and c[8:15] == b"__TEXT\0"]
    starts = [struct.unpack_from("<I", text, at + 48)[0] for at in range(72, len(text), 80)]
    return min(starts) - 32 - sum(len(command) for _, command in commands)


@pytest.mark.parametrize("target", ["osx-x64", "osx-arm64"])
@pytest.mark.parametrize(
    "file",
    [
        "libidmint.dylib",
        "idmint.node",
        "_native.abi3.so",
        "idmint-command",
        "idmint/idmint-sqlite3.dylib",
        "databases/idmint_sqlite.dylib",
    ],
)
def test_the_loader_would_take_it_and_codesign_has_room(target, file):
    image = (native(target) / file).read_bytes()
    commands = list(load_commands(image))
    needed = {command[24:].rstrip(b"\0") for kind, command in commands if kind == LOAD_DYLIB}
    assert needed - {b"/usr/lib/libiconv.2.dylib"} == {b"/usr/lib/libSystem.B.dylib"}
    assert b"/usr/lib/libsqlite3" not in image, "Apple's SQLite can crash after a fork"
    (least_version,) = struct.unpack_from("<I", dict(commands)[BUILD_VERSION], 12)
    assert least_version == 11 << 16
    assert room_after(commands) >= 1024
    if target == "osx-arm64":
        assert CODE_SIGNATURE in dict(commands), "Apple's processors run only signed code"
