"""Checks exported models, and compares onnxruntime's results with the ones saved beside them.

onnxruntime runs with its default options, and so with its whole optimiser.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnx.utils
import onnxruntime

NETWORKS = ["dense", "convolutional", "attention", "normalised", "sequences", "causal", "operations"]

# Relative and absolute.
Tolerance = tuple[float, float]
Arrays = dict[str, np.ndarray]


def agree(theirs: np.ndarray, ours: np.ndarray, tolerance: Tolerance) -> bool:
    if (theirs.dtype, theirs.shape) != (ours.dtype, ours.shape):
        return False
    if ours.dtype.kind != "f":
        return np.array_equal(theirs, ours)
    rtol, atol = tolerance
    return np.allclose(theirs, ours, rtol=rtol, atol=atol, equal_nan=True)


def load(case: Path, stem: str, ports: list[onnx.ValueInfoProto]) -> Arrays:
    assert len(list(case.glob(f"{stem}_*.npy"))) == len(ports), f"{case} has other {stem}s"
    return {port.name: np.load(case / f"{stem}_{i}.npy") for i, port in enumerate(ports)}


def compare(model: onnx.ModelProto, cases: list[tuple[Arrays, Arrays]], tolerance: Tolerance) -> list[str]:
    """A description of each output that differs."""
    session = onnxruntime.InferenceSession(model.SerializeToString())
    failures = []
    for feed, expected in cases:
        sizes = [x.shape for x in feed.values()]
        for port, theirs in zip(model.graph.output, session.run(None, feed), strict=True):
            if not agree(theirs, expected[port.name], tolerance):
                failures.append(f"{port.name} of {sizes}:\n{theirs!r}\n{expected[port.name]!r}")
    return failures


def check(folder: Path, tolerance: Tolerance, at_edges: bool = False) -> list[str]:
    model = onnx.load(folder / "model.onnx")
    onnx.checker.check_model(model, full_check=True)
    inputs, outputs = list(model.graph.input), list(model.graph.output)
    cases = [(load(c, "input", inputs), load(c, "output", outputs)) for c in sorted(folder.glob("[0-9]*"))]
    assert len(cases) > 1, f"{folder} needs several cases"
    models = [model]
    if at_edges:
        # The optimiser leaves alone a node that several others read, so each output also runs alone.
        extractor = onnx.utils.Extractor(model)
        models += [extractor.extract_model([x.name for x in inputs], [y.name]) for y in outputs]
    elif folder.name in NETWORKS:
        assert inputs[0].type.tensor_type.shape.dim[0].dim_param == "Batch", f"{folder} has a fixed batch"
    failures = [f"{folder.name}, {failure}" for part in models for failure in compare(part, cases, tolerance)]
    print(f"{folder.name}: {len(outputs)} outputs in {len(cases)} cases, {len(failures)} wrong")
    return failures


if __name__ == "__main__":
    root = Path(sys.argv[1])
    found = [failure for name in NETWORKS for failure in check(root / name, (0.0, 1e-5))]
    for folder in sorted((root / "edges").iterdir()):
        found += check(folder, (1e-5, 0.0), at_edges=True)
    for folder in sorted((root / "gradients").iterdir()):
        found += check(folder, (1e-5, 1e-5))
    sys.exit("\n".join(found) or None)
