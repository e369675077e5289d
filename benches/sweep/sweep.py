"""Times tensor-core's operations beside those of Python's and Rust's libraries, on operands drawn from a seed.

    pip install numpy scipy tensorflow onnx onnxruntime
    python benches/sweep/sweep.py --seed 1 2 3

The worst rows come first. docs/performance.md has the method.
"""

import argparse
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

# Each library reads its variable when it starts.
for variable in ["OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "RAYON_NUM", "TF_NUM_INTRAOP", "TF_NUM_INTEROP"]:
    os.environ[f"{variable}_THREADS"] = "1"
os.environ.update(CUDA_VISIBLE_DEVICES="", TF_CPP_MIN_LOG_LEVEL="3")

import numpy as np
import onnx
import onnxruntime
import tensorflow as tf
from cases import cases
from drawing import Array, Case, Onnx, Operand, unchanged
from onnxruntime.capi import onnxruntime_pybind11_state as refusals
from scipy import sparse

#: Makes so many calls, and gives their seconds.
Timer = Callable[[int], float]


def stored(x: Operand) -> Array:
    """The memory that the operand is a view of."""
    values = x.values.astype("float32" if x.dtype == "bfloat16" else x.dtype)
    if x.layout == "sliced":
        return np.pad(values, [(0, 0)] * (values.ndim - 1) + [(1, 2)])
    return np.ascontiguousarray(values.mT if x.layout == "transposed" else values)


def viewed(memory: Any, x: Operand) -> Any:
    if x.layout == "transposed":
        return memory.mT if isinstance(memory, np.ndarray) else tf.linalg.matrix_transpose(memory)
    return memory[..., 1:-2] if x.layout == "sliced" else memory


def onnx_call(case: Case, form: Onnx) -> Callable[[], Any] | None:
    """A model of the operator, after whatever turns the memory into its operands, if onnxruntime runs it."""
    nodes: list[Any] = []
    constants: dict[str, Array] = {"from": np.array([1]), "to": np.array([-2]), "last": np.array([-1])}
    feed: dict[str, Array] = {}
    names = []
    for index, x in enumerate(case.operands):
        name, memory = f"x{index}", stored(x)
        if case.images:
            order = (0, 3, 1, 2) if not x.weight else (2, 3, 0, 1) if "group" in form.attributes else (3, 2, 0, 1)
            memory = memory.transpose(order).copy()
        if form.operator == "MatMul" and index == 1 and memory.ndim == 1:
            # onnxruntime's optimiser drops a Transpose before a product with a vector, but not with a column.
            memory = memory[:, None]
        (constants if x.weight else feed)[name] = memory
        names.append(name if x.layout == "contiguous" else f"{name}_view")
        if x.layout == "transposed":
            order_of_axes = [*range(memory.ndim - 2), memory.ndim - 1, memory.ndim - 2]
            nodes.append(onnx.helper.make_node("Transpose", [name], names[-1:], perm=order_of_axes))
        elif x.layout == "sliced":
            nodes.append(onnx.helper.make_node("Slice", [name, "from", "to", "last"], names[-1:]))
    for index, constant in enumerate(form.constants):
        names.append("" if constant is None else f"c{index}")
        constants.update({} if constant is None else {names[-1]: constant})
    names = [names[at] for at in form.order] if form.order else names
    outputs = ["y", "positions"] if form.operator == "TopK" else ["y"]
    nodes.append(onnx.helper.make_node(form.operator, names, outputs, **form.attributes))
    code = onnx.helper.np_dtype_to_tensor_dtype
    inputs = [onnx.helper.make_tensor_value_info(name, code(x.dtype), x.shape) for name, x in feed.items()]
    weights = [onnx.numpy_helper.from_array(x, name) for name, x in constants.items()]
    graph = onnx.helper.make_graph(nodes, case.name, inputs, [onnx.ValueInfoProto(name="y")], weights)
    opset = onnx.helper.make_opsetid("", 23 if form.operator == "Attention" else 20)
    model = onnx.helper.make_model(
        graph, opset_imports=[opset, onnx.helper.make_opsetid("com.microsoft", 1)], ir_version=10
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        run = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"]).run
    except (refusals.NotImplemented, refusals.InvalidGraph):
        return None
    return lambda: run(None, feed)[0]


def for_tensorflow(x: Any) -> Any:
    if sparse.issparse(x):
        entries = x.tocoo()
        return tf.SparseTensor(np.stack(entries.coords, 1), entries.data, entries.shape)
    return tf.constant(x) if isinstance(x, np.ndarray) else x


def peers(case: Case) -> dict[str, Callable[[], Any]]:
    found: dict[str, Callable[[], Any]] = {}
    numpy, tensorflow = case.numpy, case.tensorflow
    if numpy:
        views = case.prepare(*(viewed(stored(x), x) for x in case.operands))
        found["NumPy"] = lambda: numpy(*views)
    if tensorflow:
        tensors = [tf.constant(stored(x)) for x in case.operands]
        found["TensorFlow"] = lambda: tensorflow(*map(viewed, tensors, case.operands))
        if case.prepare is not unchanged:
            prepared = [for_tensorflow(x) for x in case.prepare(*map(stored, case.operands))]
            found["TensorFlow"] = lambda: tensorflow(*prepared)
    if graph := case.graph:
        memory = [tf.constant(stored(x)) for x in case.operands]
        traced = tf.function(lambda *x: graph(*map(viewed, x, case.operands)), autograph=False)
        found["tf.function"] = partial(traced.get_concrete_function(*memory), *memory)
    if case.onnx and (call := onnx_call(case, case.onnx)):
        found["onnxruntime"] = call
    return found


def timer(call: Callable[[], Any]) -> Timer:
    def repeat(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return time.perf_counter() - start

    return repeat


def best_times(timers: dict[str, Timer], seconds: float) -> dict[str, float]:
    """Each one's seconds a call in its best batch. They take turns, and one far behind drops out."""
    best = {name: min(each(1), each(1)) for name, each in timers.items()}
    start, rounds = time.perf_counter(), 0
    while rounds < 3 or time.perf_counter() - start < seconds:
        fastest_peer = min(own for name, own in best.items() if name != "ours")
        for name, each in timers.items():
            if name == "ours" or best[name] < 4 * fastest_peer:
                each(1)
                calls = math.ceil(1e-3 / best[name])
                best[name] = min(best[name], each(calls) / calls)
        rounds += 1
    return best


class Rust:
    """The other end of benches/peers/src/bin/sweep."""

    def __init__(self, command: list[str]) -> None:
        child = subprocess.Popen([*command, "--serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdin and child.stdout
        self.requests, self.answers = child.stdin, child.stdout
        self.instructions = self.answers.readline().decode().strip()

    def send(self, words: list[object], payload: bytes = b"") -> None:
        self.requests.write(" ".join(map(str, words)).encode() + b"\n" + payload)
        self.requests.flush()

    def load(self, case: Case) -> dict[str, Array]:
        """The result of ours, and of each Rust peer."""
        for x in case.operands:
            memory = stored(x)
            self.send(["array", x.dtype, x.layout, *memory.shape], memory.astype(np.float64).tobytes())
        self.send(["load", case.name, *case.numbers])
        results = {}
        for _ in range(int(self.answers.readline())):
            name, count = self.answers.readline().decode().split()
            results[name] = np.frombuffer(self.answers.read(8 * int(count)))
        return results

    def time(self, contender: str, calls: int) -> float:
        self.send(["time", contender, calls])
        return float(self.answers.readline())


def agrees(ours: Array, theirs: Any, channels_first: bool) -> bool:
    theirs = np.real(np.moveaxis(theirs, 1, 3) if channels_first else theirs).astype(np.float64).ravel()
    return bool(ours.shape == theirs.shape and np.abs(ours - theirs).max() <= 1e-3 * np.abs(ours).max())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="run only the rows of these names")
    parser.add_argument("--seed", type=int, nargs="+", default=[1])
    parser.add_argument("--seconds", type=float, default=0.3, help="the time to spend on each row")
    parser.add_argument("--program", help="the Rust side, built already")
    options = parser.parse_args()
    manifest = Path(__file__).parents[1] / "peers/Cargo.toml"
    cargo = ["cargo", "run", "--release", "--manifest-path", str(manifest), "--bin", "sweep", "--"]
    rust = Rust([options.program] if options.program else cargo)

    trivial = Case("negate", [Operand(np.ones(1), "float32")], np.negative, tf.negative, Onnx("Neg"), graph=tf.negative)
    dispatch = {name: min(timer(call)(20) / 20 for _ in range(200)) for name, call in peers(trivial).items()}
    print("Dispatch, which is not counted:", ", ".join(f"{name} {own * 1e6:.1f} µs" for name, own in dispatch.items()))
    differences = 0
    for seed in options.seed:
        rows = []
        for case in cases(seed):
            if options.names and case.name not in options.names:
                continue
            results, calls = rust.load(case), peers(case)
            timers: dict[str, Timer] = {name: partial(rust.time, name) for name in results}
            timers |= {name: timer(call) for name, call in calls.items()}
            ours = results.pop("ours")
            results |= {name: case.shown(call()) for name, call in calls.items()}
            wrong = [
                name
                for name, result in results.items()
                if case.is_compared and not agrees(ours, result, case.images and name == "onnxruntime")
            ]
            times = best_times(timers, options.seconds)
            theirs, peer = min((max(times[name] - dispatch.get(name, 0), times[name] / 2), name) for name in results)
            operands = ", ".join(
                f"{list(x.values.shape)} {x.layout}".removesuffix(" contiguous") for x in case.operands
            )
            work = " ".join([case.name, case.operands[0].dtype, operands, *map(str, case.numbers)])
            remark = f" **differs from {', '.join(wrong)}**" if wrong else ""
            rows.append((theirs / times["ours"], f"{times['ours'] * 1e6:.0f} µs | {peer} | {work}{remark}"))
            differences += len(wrong)
        print(
            f"\n## Seed {seed}, {rust.instructions}\n\n| ratio | ours | fastest peer | work |\n| ---: | ---: | --- | --- |"
        )
        for ratio, rest in sorted(rows):
            print(f"| {ratio:.2f} | {rest} |")
        for kind, wanted in [("operations", False), ("gradients", True)]:
            if ratios := [ratio for ratio, rest in rows if ("gradient_of_" in rest) == wanted]:
                mean, short = statistics.geometric_mean(ratios), sum(ratio < 0.8 for ratio in ratios)
                print(f"\nGeometric mean of {len(ratios)} {kind}: {mean:.2f}. Below 0.8: {short}.")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
