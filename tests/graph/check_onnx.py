"""Checks exported models, and compares onnxruntime's results with the ones saved beside them."""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

MODELS = ["dense", "convolutional", "attention", "operations"]
TOLERANCE = 1e-5


def difference(theirs: np.ndarray, ours: np.ndarray) -> float:
    """The largest absolute difference of floats, and infinity for any other kind of mismatch."""
    if (theirs.dtype, theirs.shape) != (ours.dtype, ours.shape):
        return np.inf
    if ours.dtype.kind != "f":
        return 0.0 if np.array_equal(theirs, ours) else np.inf
    return float(np.nan_to_num(np.abs(theirs - ours), nan=np.inf).max(initial=0.0))


def check(folder: Path) -> list[str]:
    """A description of each output that differs."""
    model = folder / "model.onnx"
    onnx.checker.check_model(model, full_check=True)
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    inputs, outputs = session.get_inputs(), session.get_outputs()
    cases = sorted((case for case in folder.iterdir() if case.is_dir()), key=lambda c: int(c.name))
    assert len(cases) == 3, f"{folder} needs three batch sizes"
    assert inputs[0].shape[0] == "Batch", f"{model} has no symbolic batch axis"

    failures, largest = [], 0.0
    for case in cases:
        assert len(list(case.glob("output_*.npy"))) == len(outputs), f"{model} lacks outputs"
        feed = {port.name: np.load(case / f"input_{i}.npy") for i, port in enumerate(inputs)}
        for i, (port, theirs) in enumerate(zip(outputs, session.run(None, feed))):
            ours = np.load(case / f"output_{i}.npy")
            error = difference(theirs, ours)
            largest = max(largest, error)
            if error > TOLERANCE:
                failures.append(f"{folder.name}, batch {case.name}, {port.name}:\n{theirs}\n{ours}")
    batches = ", ".join(case.name for case in cases)
    print(f"{folder.name}: {len(outputs)} outputs at batches {batches} differ by {largest:.1e}")
    return failures


if __name__ == "__main__":
    found = [failure for name in MODELS for failure in check(Path(sys.argv[1]) / name)]
    sys.exit("\n".join(found) or None)
