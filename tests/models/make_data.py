"""Writes the small models of tests/data/onnx, and onnxruntime's results for one input of each."""

from pathlib import Path

import numpy as np
import onnx
from runner import onnxruntime_results

FOLDER = Path(__file__).parents[1] / "data/onnx"

IMAGES = """
images (float[BATCH, 3, 16, 16] image) => (float[BATCH, 5] scores) {
    a = Conv <pads = [1, 1, 1, 1], strides = [2, 2]> (image, filter, bias)
    b = BatchNormalization(a, gain, shift, mean, variance)
    c = Relu(b)
    d = MaxPool <kernel_shape = [3, 3], pads = [1, 1, 1, 1], strides = [2, 2]> (c)
    e = Flatten(d)
    f = Gemm <transB = 1> (e, dense)
    scores = Softmax(f)
}
"""
TOKENS = """
tokens (int64[batch_size, sequence_length] ids, float[batch_size, sequence_length] mask)
    => (float[batch_size, sequence_length, 4] states, int64[?, 1] found) {
    a = Gather(table, ids)
    last = Constant <value_ints = [-1]> ()
    b = Unsqueeze(mask, last)
    states = Mul(a, b)
    c = ReduceMax <axes = [1], keepdims = 0> (mask)
    d = NonZero(c)
    found = Transpose(d)
}
"""


def model(text: str, **shapes: int | tuple[int, ...]) -> onnx.ModelProto:
    rng = np.random.default_rng(0)
    parsed = onnx.parser.parse_model('<ir_version: 8, opset_import: ["" : 17]>' + text)
    for name, shape in shapes.items():
        weight = rng.uniform(0.5 if name == "variance" else -1, 1, shape).astype(np.float32)
        parsed.graph.initializer.append(onnx.numpy_helper.from_array(weight, name))
    return parsed


if __name__ == "__main__":
    rows = dict.fromkeys(["bias", "gain", "shift", "mean", "variance"], 4)
    for name, batch in [("fixed", "1"), ("batched", "batch")]:
        images = model(IMAGES.replace("BATCH", batch), filter=(4, 3, 3, 3), dense=(5, 64), **rows)
        onnx.save(images, FOLDER / f"{name}.onnx")
    onnx.save(model(TOKENS, table=(10, 4)), FOLDER / "tokens.onnx")
    image = np.random.default_rng(1).uniform(-0.1, 0.1, (1, 3, 16, 16)).astype(np.float32)
    np.save(FOLDER / "image.npy", image)
    np.save(FOLDER / "scores.npy", onnxruntime_results(images, {"image": image})["scores"])
