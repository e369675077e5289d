"""Runs the built example on a folder of a few images: stripes that lie, and stripes that stand."""

import struct
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path

SIDE = 32


def stripes(path: Path, width: int, standing: bool) -> None:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    rows = (bytes([0] + [(x if standing else y) // width % 2 * 255 for x in range(SIDE)]) for y in range(SIDE))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", SIDE, SIDE, 8, 0, 0, 0, 0))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"".join(rows))) + chunk(b"IEND", b""))


with tempfile.TemporaryDirectory() as folder:
    for name in "lie", "stand":
        # The first of each is held out.
        for at, width in enumerate([3, 2, 4, 5]):
            stripes(Path(folder, name, f"{at}.png"), width, name == "stand")
    run = subprocess.run([sys.argv[1], folder, "--size", str(SIDE)], check=True, stdout=subprocess.PIPE, text=True)
    lines = run.stdout.splitlines()
    print(lines[0], *lines[-5:], sep="\n")
    assert "11,186,112 frozen" in lines[0]
    assert [line.split() for line in lines[-4:-2]] == [["lie", "1", "0"], ["stand", "0", "1"]]
