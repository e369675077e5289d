"""Runs a model through the run_model example, and through onnxruntime."""

import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as state

Arrays = dict[str, np.ndarray]

onnxruntime.set_default_logger_severity(4)

#: onnxruntime's errors share no base but `Exception`.
PEER_ERRORS = (RuntimeError, *(x for x in vars(state).values() if isinstance(x, type) and issubclass(x, Exception)))


class RefusedError(Exception):
    """The example exited with 1. Any other failure is a crash."""


class Runner:
    def __init__(self, program: str, folder: Path) -> None:
        self.program, self.folder = program, folder

    def call(self, model: onnx.ModelProto, *files: str) -> None:
        (self.folder / "model.onnx").write_bytes(model.SerializeToString())
        paths = [self.folder / name for name in ["model.onnx", *files]]
        done = subprocess.run([self.program, *paths], capture_output=True, text=True, timeout=120, check=False)
        if done.returncode == 1:
            raise RefusedError(done.stderr.strip().removeprefix(f"{paths[0]}: "))
        assert done.returncode == 0, f"it crashed with {done.returncode}: {done.stderr}"

    def run(self, model: onnx.ModelProto, inputs: Arrays) -> Arrays:
        np.savez(self.folder / "in.npz", **inputs)
        self.call(model, "in.npz", "out.npz")
        with np.load(self.folder / "out.npz") as outputs:
            return dict(outputs)

    def export(self, model: onnx.ModelProto) -> onnx.ModelProto:
        self.call(model, "out.onnx")
        return onnx.load(self.folder / "out.onnx")


def onnxruntime_results(model: onnx.ModelProto, inputs: Arrays) -> Arrays:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return dict(zip([y.name for y in model.graph.output], session.run(None, inputs), strict=True))


def compare(found: Arrays, expected: Arrays, rtol: float, atol: float) -> None:
    assert found.keys() == expected.keys()
    for name, want in expected.items():
        got = found[name]
        assert (got.dtype, got.shape) == (want.dtype, want.shape), f"{name} is {got.dtype}{got.shape}"
        if want.dtype.kind == "f":
            np.testing.assert_allclose(got, want, rtol=rtol, atol=atol, err_msg=name)
        else:
            np.testing.assert_array_equal(got, want, err_msg=name)
