"""Checks the files of writing.rs with NumPy and safetensors, and `inspect` on files that they write.

Usage: read_back.py FOLDER INSPECT
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "float32", "float64"]
EXPECTED: dict[str, np.ndarray] = {
    **{name: np.array([np.iinfo(name).min, np.iinfo(name).max], name) for name in INTEGERS},
    **{name: np.array([1.5, -2.0], name) for name in FLOATS},
    **{name: np.array([1.5 - 2j], name) for name in ("complex64", "complex128")},
    "bool": np.array([True, False]),
    "string": np.array([b"", b"a\0b", "été".encode()]),
    "scalar": np.array(7, np.int32),
    "empty": np.zeros((0, 3), np.float32),
    "transposed é": np.array([[1, 4], [2, 5], [3, 6]], np.int32),
}


def check_written(folder: Path) -> None:
    matrix = np.array([[1, 2, 3], [4, 5, 6]], np.float32)
    np.testing.assert_array_equal(np.load(folder / "matrix.npy"), matrix, strict=True)
    for name in ("all.npz", "all_compressed.npz"):
        with np.load(folder / name) as archive:
            assert set(archive) == set(EXPECTED), name
            for key, expected in EXPECTED.items():
                np.testing.assert_array_equal(archive[key], expected, strict=True)

    path = folder / "all.safetensors"
    keys = set(EXPECTED) - {"string", "complex128"}
    with safetensors.safe_open(path, "numpy") as file:
        assert set(file.keys()) == keys | {"bfloat16"}
        assert file.metadata() == {"note": 'line\n"quoted" \\ é'}
        for key in keys:
            np.testing.assert_array_equal(file.get_tensor(key), EXPECTED[key], strict=True)
    # NumPy has no bfloat16, which is the high half of a float32.
    halves = dict(safetensors.deserialize(path.read_bytes()))["bfloat16"]
    assert halves["dtype"] == "BF16"
    assert bytes(halves["data"]) == EXPECTED["float32"].view(np.uint16)[1::2].tobytes()


def inspected(inspect: str, path: Path) -> Any:
    return json.loads(subprocess.run([inspect, "--json", path], check=True, capture_output=True).stdout)


def check_entry(entry: dict[str, Any], array: np.ndarray) -> None:
    data = [complex(*pair) for pair in entry["data"]] if array.dtype.kind == "c" else entry["data"]
    found = np.array(data, entry["dtype"]).reshape(entry["shape"])
    np.testing.assert_array_equal(found, array.astype(array.dtype.name), strict=True)


def check_inspect(folder: Path, inspect: str) -> None:
    rng = np.random.default_rng(7)
    # More elements than one chunk of the reader holds.
    values = rng.uniform(0, 100, (7, 40, 31))
    arrays = {name: values.astype(name) for name in ["bool", *INTEGERS, *FLOATS]}
    swapped = {"complex128": values + 1j * values[::-1], **arrays}
    swapped = {name: np.asfortranarray(x.astype(x.dtype.newbyteorder(">"))) for name, x in swapped.items()}
    np.savez_compressed(folder / "theirs.npz", **swapped)
    safetensors.numpy.save_file(arrays, folder / "theirs.safetensors")
    for name, written in (("theirs.npz", swapped), ("theirs.safetensors", arrays)):
        entries = inspected(inspect, folder / name)["tensors"]
        for key, array in written.items():
            check_entry(entries[key], array)
    np.savetxt(folder / "theirs.csv", values[0], delimiter=",", header=",".join(["x"] * 31))
    check_entry(inspected(inspect, folder / "theirs.csv"), values[0])

    np.save(folder / "objects.npy", np.array([{}]))
    refusal = subprocess.run([inspect, folder / "objects.npy"], capture_output=True, text=True)
    assert refusal.returncode == 1 and "pickle" in refusal.stderr, refusal


if __name__ == "__main__":
    check_written(Path(sys.argv[1]))
    check_written(Path(__file__).parent.parent / "data/written")
    check_inspect(Path(sys.argv[1]), sys.argv[2])
    print("NumPy and safetensors agree")
