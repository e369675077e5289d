"""Holds the loader to onnxruntime on whole networks, and on forms that ONNX's own cases leave out."""

import itertools
import runpy
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from runner import Arrays, RefusedError, Runner, compare, onnxruntime_results

ROOT = Path(__file__).parents[2]
Case = tuple[str, onnx.ModelProto, Arrays]
rng = np.random.default_rng(0)


def floats(*shape: int) -> np.ndarray:
    return rng.uniform(-1, 1, shape).astype(np.float32)


def integers(dtype: type, *shape: int) -> np.ndarray:
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


def one_node(operator: str, x: np.ndarray, others: list, outputs: int = 1, **attributes: object) -> Case:
    """A model whose first operand is an input with every size open but the channels, and that input."""
    stored = [onnx.numpy_helper.from_array(np.asarray(w), f"w{at}") for at, w in enumerate(others) if w is not None]
    names = ["" if w is None else f"w{at}" for at, w in enumerate(others)]
    results = [f"y{at}" for at in range(outputs)]
    node = onnx.helper.make_node(operator, ["x", *names], results, **attributes)
    sizes = [size if axis == 1 else f"axis{axis}" for axis, size in enumerate(x.shape)]
    source = onnx.helper.make_tensor_value_info("x", onnx.helper.np_dtype_to_tensor_dtype(x.dtype), sizes)
    graph = onnx.helper.make_graph([node], operator, [source], [onnx.ValueInfoProto(name=y) for y in results], stored)
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 19)], ir_version=9)
    return f"{operator} {x.shape} {attributes}", model, {"x": x}


def windows() -> Iterator[Case]:
    for axes, group, stride, dilation in itertools.product([1, 2, 3], [1, 2, 4], [1, 3], [1, 2]):
        x, kernel = floats(2, 4, *[9, 8, 7][:axes]), [3, 2, 3][:axes]
        steps = {"strides": [stride] * axes, "dilations": [dilation] * axes, "pads": [1] * axes + [0] * axes}
        yield one_node("Conv", x, [floats(8, 4 // group, *kernel), floats(8)], group=group, **steps)
        added = [stride - 1] * axes
        yield one_node("ConvTranspose", x, [floats(4, 3, *kernel)], group=group, output_padding=added, **steps)
        ceil = {"kernel_shape": kernel, "ceil_mode": group % 2}
        yield one_node("MaxPool", x, [], **ceil, **steps)
        yield one_node("AveragePool", x, [], count_include_pad=group // 4, **ceil, **steps)


def recurrent() -> Iterator[Case]:
    layers = [("RNN", 1, {}), ("GRU", 3, {}), ("GRU", 3, {"linear_before_reset": 1}), ("LSTM", 4, {"clip": 0.7})]
    for (operator, gates, options), lengths in itertools.product(layers, [None, np.int32([40, 1, 17])]):
        weights = [floats(2, gates * 5, 4), floats(2, gates * 5, 5) / 2, floats(2, gates * 10), lengths, floats(2, 3, 5)]
        weights += [floats(2, 3, 5), floats(2, 15)] if gates == 4 else []
        options = {"direction": "bidirectional", "hidden_size": 5, **options}
        yield one_node(operator, floats(40, 3, 4), weights, 2 + (gates == 4), **options)


def quantised() -> Iterator[Case]:
    x, zero, scale = integers(np.uint8, 2, 4, 6, 5), np.uint8(120), np.float32(0.02)
    yield one_node("MatMulInteger", x, [integers(np.uint8, 5, 7), zero, integers(np.uint8, 7)])
    yield one_node("MatMulInteger", integers(np.uint8, 3, 2100) // 8, [integers(np.uint8, 2100, 7) // 8, zero * 0])
    yield one_node("ConvInteger", x, [integers(np.uint8, 6, 2, 3, 3), zero, np.uint8(3)], group=2, pads=[1] * 4)
    filters = [integers(np.uint8, 6, 4, 3, 3), abs(floats(6)) / 100, np.full(6, 128, np.uint8)]
    yield one_node("QLinearConv", x, [scale, zero, *filters, scale * 4, zero, np.int32(range(6))], pads=[1] * 4)


def others() -> Iterator[Case]:
    x = floats(2, 3, 6, 5)
    for equation, shape in [("bchw,bcwk->bhk", (2, 3, 5, 4)), ("...hw,wh", (5, 6)), ("bchw,cc->wb", (3, 3))]:
        yield one_node("Einsum", x, [floats(*shape)], equation=equation)
    for mode in ["constant", "reflect", "edge"]:
        yield one_node("Pad", x, [np.int64([0, 0, 2, -1, 0, 0, 1, 3])], mode=mode)
    for reduction in ["none", "add", "mul", "max"]:
        yield one_node("ScatterND", x, [np.int64([[1, -1], [0, 2]]), floats(2, 6, 5)], reduction=reduction)
    yield one_node("GatherND", x, [np.int64([[[2, -1]], [[0, 3]]])], batch_dims=1)
    yield one_node("STFT", floats(2, 40, 1), [np.int64(5), floats(16)])
    yield one_node("DFT", floats(2, 9, 2), [], inverse=1)


def networks() -> Iterator[Case]:
    ids = rng.integers(1000, 30000, (2, 9))
    tokens = {"input_ids": ids, "attention_mask": np.int64(np.arange(9) < [[9], [4]]), "token_type_ids": 0 * ids}
    yield "MiniLM", onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")), tokens
    resnet = runpy.run_path(str(ROOT / "examples/classify/make_model.py"))["resnet18"]()
    for dim in resnet.graph.input[0].type.tensor_type.shape.dim[2:]:
        dim.dim_param = "side"
    yield "ResNet-18", resnet, {"image": floats(1, 3, 40, 33)}


if __name__ == "__main__":
    failures, count = [], 0
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(sys.argv[1], Path(folder))
        for name, model, inputs in itertools.chain(windows(), recurrent(), quantised(), others(), networks()):
            count += 1
            try:
                compare(runner.run(model, inputs), onnxruntime_results(model, inputs), 0, 1e-4)
            except (AssertionError, RefusedError) as error:
                failures.append(f"{name}: {str(error)[:400]}")
    print(f"{count - len(failures)} of {count} models agree with onnxruntime")
    sys.exit("\n".join(failures) or None)
