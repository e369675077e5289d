"""Writes the bad files in this folder, and the images beside it. Needs NumPy and Pillow."""

import io
import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

HERE = Path(__file__).parent


def npy_header(count: int) -> bytes:
    out = io.BytesIO()
    np.lib.format.write_array_header_1_0(out, {"descr": "|u1", "fortran_order": False, "shape": (count,)})
    return out.getvalue()


def write_zip(name: str, member: str, content: bytes, stated_size: int | None = None) -> None:
    with zipfile.ZipFile(HERE / name, "w") as archive:
        info = zipfile.ZipInfo(member)
        archive.writestr(info, content, zipfile.ZIP_DEFLATED)
        if stated_size is not None:
            info.file_size = stated_size


def png_chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


write_zip("claims_terabytes.npz", "x.npy", npy_header(2**42), 128 + 2**42)
write_zip("claims_a_gigabyte.npz", "x.npy", npy_header(10**9) + bytes(1000), 128 + 10**9)
write_zip("expands_past_its_array.npz", "x.npy", npy_header(4) + bytes(2**21))
write_zip("expands_past_its_size.npz", "x.npy", npy_header(4) + bytes(2**21), 128 + 4)
write_zip("torch.pt", "archive/data.pkl", b"\x80\x02}q\x00.")
write_zip("model.keras", "config.json", b"{}")
(HERE / "claims_30000_square.png").write_bytes(
    b"\x89PNG\r\n\x1a\n"
    + png_chunk(b"IHDR", struct.pack(">IIBBBBB", 30000, 30000, 8, 0, 0, 0, 0))
    + png_chunk(b"IDAT", zlib.compress(bytes(100)))
    + png_chunk(b"IEND", b"")
)

images = HERE.parent / "images"
palette = Image.frombytes("P", (3, 2), bytes([0, 1, 2, 2, 1, 0]))
palette.putpalette([255, 0, 0, 0, 255, 0, 0, 0, 255])
palette.save(images / "palette.png")
Image.fromarray(np.array([[0, 258, 65535]], np.uint16)).save(images / "grey16.png")
Image.new("RGB", (16, 8), (200, 100, 50)).save(images / "orange.jpg", quality=95)
stripes = Image.frombytes("RGB", (19, 17), bytes(i * 7 % 256 for i in range(19 * 17 * 3)))
stripes.save(images / "progressive.jpg", progressive=True, quality=30)
