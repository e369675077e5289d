"""The Python libraries' forms of the benchmark's rows. A row asks for one by its function's name."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
import onnxruntime
import pandas
import tensorflow as tf
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from threadpoolctl import ThreadpoolController

Array = npt.NDArray[np.float32]
RESNET = str(Path(__file__).parents[2] / "examples/classify/resnet18.onnx")


@dataclass
class Contender:
    name: str
    call: Callable[[], Any]
    #: Brings a result into tensor-core's layout to be checked. It is not timed.
    arrange: Callable[[Array], Array] = lambda result: result


def numpy(function: Callable[..., Array], *inputs: Array) -> Contender:
    return Contender("NumPy", lambda: function(*inputs))


def tensorflow(function: Callable[..., Any], *inputs: Array) -> Contender:
    """An eager call, which is the quickest way to run one built-in operation."""
    tensors = [tf.constant(x) for x in inputs]
    return Contender("TensorFlow", lambda: function(*tensors))


def xla(function: Callable[..., Any], *inputs: Array) -> Contender:
    """A compiled concrete function, which skips the look-up of a trace on each call."""
    tensors = [tf.constant(x) for x in inputs]
    compiled = tf.function(function, jit_compile=True, autograph=False)
    concrete = compiled.get_concrete_function(*tensors)
    return Contender("XLA", lambda: concrete(*tensors))


def session(model: bytes | str, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    # Its threads would otherwise spin on through the next contender's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def onnx_operator(operator: str, x: Array, *weights: Array) -> Contender:
    """A model of one node. Its weights are constants, which onnxruntime prepares in advance."""
    constants = [onnx.numpy_helper.from_array(w, f"w{i}") for i, w in enumerate(weights)]
    node = onnx.helper.make_node(operator, ["x", *(w.name for w in constants)], ["y"])
    source = onnx.helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, x.shape)
    result = onnx.helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)
    graph = onnx.helper.make_graph([node], operator, [source], [result], constants)
    opset = onnx.helper.make_opsetid("", 17)
    model = onnx.helper.make_model(graph, opset_imports=[opset], ir_version=8)
    run = session(model.SerializeToString()).run
    return Contender("onnxruntime", lambda: run(None, {"x": x})[0])


def solve(a: Array, b: Array) -> list[Contender]:
    return [numpy(np.linalg.solve, a, b)]


def cholesky(a: Array) -> list[Contender]:
    return [numpy(np.linalg.cholesky, a)]


def qr(a: Array) -> list[Contender]:
    return [Contender("NumPy", lambda: np.linalg.qr(a).R, np.abs)]


def sort(x: Array) -> list[Contender]:
    return [numpy(np.sort, x)]


def argsort(x: Array) -> list[Contender]:
    return [Contender("NumPy", lambda: np.argsort(x), lambda positions: x[positions.astype(np.int64)])]


def median(x: Array) -> list[Contender]:
    return [Contender("NumPy", lambda: np.median(x))]


def copy_rows(x: Array) -> list[Contender]:
    def each_to_the_next(x: Array) -> Array:
        result = x.copy()
        for i in range(1, len(x)):
            result[i] = result[i - 1]
        return result

    return [numpy(each_to_the_next, x)]


def power(x: Array) -> list[Contender]:
    def repeated(x: Any) -> Any:
        result = x
        for _ in range(100):
            result = x @ result
        return result

    return [numpy(repeated, x), xla(repeated, x)]


def matmul(a: Array, b: Array) -> list[Contender]:
    return [numpy(np.matmul, a, b), tensorflow(tf.matmul, a, b)]


def matmul_left_transposed(a: Array, b: Array) -> list[Contender]:
    return [numpy(np.matmul, a.T, b)]


def matmul_right_transposed(a: Array, b: Array) -> list[Contender]:
    return [numpy(np.matmul, a, b.T)]


def multiply_add(*inputs: Array) -> list[Contender]:
    def formula(a: Any, b: Any, c: Any) -> Any:
        result = a * b
        result += c
        return result

    return [numpy(formula, *inputs), xla(formula, *inputs)]


def chain(*inputs: Array) -> list[Contender]:
    def in_place(a: Array, b: Array, c: Array) -> Array:
        result = a * b
        result += c
        np.tanh(result, out=result)
        result *= 0.5
        result += np.maximum(a, 0)
        return result

    def formula(a: Any, b: Any, c: Any) -> Any:
        return tf.tanh(a * b + c) * 0.5 + tf.nn.relu(a)

    return [numpy(in_place, *inputs), xla(formula, *inputs)]


def transposed_copy(x: Array) -> list[Contender]:
    return [numpy(np.ascontiguousarray, x.T), tensorflow(tf.transpose, x), xla(tf.transpose, x)]


def softmax(x: Array) -> list[Contender]:
    return [tensorflow(tf.nn.softmax, x), xla(tf.nn.softmax, x), onnx_operator("Softmax", x)]


def layer_norm(*inputs: Array) -> list[Contender]:
    def formula(x: Any, scale: Any, shift: Any) -> Any:
        mean, variance = tf.nn.moments(x, [-1], keepdims=True)
        return (x - mean) * tf.math.rsqrt(variance + 1e-5) * scale + shift

    return [xla(formula, *inputs), onnx_operator("LayerNormalization", *inputs)]


def read_csv() -> list[Contender]:
    path = Path(tempfile.gettempdir(), f"tensor-core-peers-{os.getppid()}.csv")
    return [Contender("pandas", lambda: pandas.read_csv(path, dtype=np.float32))]


def products_of_distilgpt2() -> list[Contender]:
    """Only the products with the weights, for 16 tokens on two threads."""
    weights = load_file(hf_hub_download("distilbert/distilgpt2", "model.safetensors"))
    matrices = [w for key, w in weights.items() if ".c_" in key and w.ndim == 2]
    pairs = [(np.ones(len(w), np.float32), w) for w in [*matrices, weights["transformer.wte.weight"].T]]
    pools = ThreadpoolController()

    def products() -> Array:
        with pools.limit(limits=2, user_api="blas"):
            for x, w in pairs * 16:
                x @ w
        return np.zeros(0, np.float32)

    return [Contender("NumPy's products", products)]


def sum_axis_0(x: Array) -> list[Contender]:
    return [numpy(lambda x: x.sum(0), x), tensorflow(lambda x: tf.reduce_sum(x, 0), x)]


def sum_axis_1(x: Array) -> list[Contender]:
    return [numpy(lambda x: x.sum(1), x), tensorflow(lambda x: tf.reduce_sum(x, 1), x)]


def convolution(image: Array, weights: Array) -> list[Contender]:
    channels_first = [image.transpose(0, 3, 1, 2).copy(), weights.transpose(3, 2, 0, 1).copy()]
    runtime = onnx_operator("Conv", *channels_first)
    runtime.arrange = lambda result: result.transpose(0, 2, 3, 1)
    return [runtime, tensorflow(lambda x, w: tf.nn.conv2d(x, w, 1, "VALID"), image, weights)]


def training(loss: Callable[[list[Any]], Any], start: list[Array]) -> list[Contender]:
    """Steps of gradient descent as one graph, with and without XLA. Each has taken two already."""

    def contender(name: str, jit_compile: bool) -> Contender:
        variables = [tf.Variable(x) for x in start]

        def step() -> Any:
            with tf.GradientTape() as tape:
                value = loss(variables)
            for variable, gradient in zip(variables, tape.gradient(value, variables), strict=True):
                if gradient is not None:
                    variable.assign_sub(0.01 * tf.convert_to_tensor(gradient))
            return value

        concrete = tf.function(step, jit_compile=jit_compile, autograph=False).get_concrete_function()
        for _ in range(2):
            concrete()
        return Contender(name, lambda: concrete().numpy())

    return [contender("TensorFlow", False), contender("XLA", True)]


def zeros_and_ones(size: int, *values: int) -> list[Array]:
    return [np.full(size, value, np.float32) for value in values]


def cross_entropy(labels: Array, logits: Any) -> Any:
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels.astype(np.int32), logits))


def convnet_step(images: Array, labels: Array, first: Array, second: Array, output: Array) -> list[Contender]:
    def block(x: Any, weight: Any, bias: Any, gain: Any, shift: Any, mean: Any, variance: Any) -> Any:
        x = tf.nn.bias_add(tf.nn.conv2d(x, weight, 1, "SAME"), bias)
        x, own_mean, own_variance = tf.compat.v1.nn.fused_batch_norm(x, gain, shift, epsilon=1e-3)
        mean.assign(0.99 * mean + 0.01 * own_mean)
        variance.assign(0.99 * variance + 0.01 * own_variance)
        return tf.nn.max_pool2d(tf.nn.relu(x), 2, 2, "VALID")

    # A variable, so that no compiler takes the batch for a constant.
    batch = tf.Variable(images, trainable=False)

    def loss(p: list[Any]) -> Any:
        x = block(block(batch, *p[:6]), *p[6:12])
        return cross_entropy(labels, tf.reshape(x, [len(images), -1]) @ p[12] + p[13])

    blocks = [x for w in (first, second) for x in (w, *zeros_and_ones(w.shape[-1], 0, 1, 0, 0, 1))]
    return training(loss, [*blocks, output, *zeros_and_ones(output.shape[-1], 0)])


def transformer_step(
    tokens: Array, following: Array, table: Array, positions: Array, output: Array, *weights: Array
) -> list[Contender]:
    width, _, heads, depth = weights[0].shape
    count, steps = tokens.shape
    mask = np.triu(np.full([steps, steps], -1e9, np.float32), 1)

    def norm(x: Any, gain: Any, shift: Any) -> Any:
        mean, variance = tf.nn.moments(x, [-1], keepdims=True)
        return (x - mean) * tf.math.rsqrt(variance + 1e-3) * gain + shift

    def dense(x: Any, weight: Any, bias: Any) -> Any:
        return tf.nn.bias_add(x @ weight, bias)

    def block(x: Any, p: list[Any]) -> Any:
        projected = tf.reshape(dense(x, *p[0:2]), [count, steps, 3, heads, depth])
        queries, keys, values = tf.unstack(tf.transpose(projected, [2, 0, 3, 1, 4]))
        scores = tf.matmul(queries * depth**-0.5, keys, transpose_b=True) + mask
        mixed = tf.reshape(tf.transpose(tf.nn.softmax(scores) @ values, [0, 2, 1, 3]), [-1, width])
        x = norm(dense(mixed, *p[2:4]) + x, *p[8:10])
        return norm(dense(tf.nn.gelu(dense(x, *p[4:6])), *p[6:8]) + x, *p[10:12])

    batch = tf.Variable(tokens.astype(np.int32), trainable=False)

    def loss(p: list[Any]) -> Any:
        x = tf.reshape(tf.gather(p[0], batch) + p[1], [-1, width])
        for first in range(4, len(p), 12):
            x = block(x, p[first : first + 12])
        return cross_entropy(following.ravel(), dense(x, *p[2:4]))

    start = [table, positions, output, *zeros_and_ones(output.shape[-1], 0)]
    for first in range(0, len(weights), 4):
        projections, mixing, up, down = weights[first : first + 4]
        for weight in (projections.reshape(width, -1), mixing.reshape(-1, width), up, down):
            start += [weight, *zeros_and_ones(weight.shape[-1], 0)]
        start += zeros_and_ones(width, 1, 0, 1, 0)
    return training(loss, start)


def minilm(tokens: Array, threads: Array) -> list[Contender]:
    run = session(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), int(threads[0])).run
    ids = tokens.astype(np.int64)
    feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}

    def embed() -> Array:
        mean = run(None, feed)[0].mean(1)
        return mean / np.linalg.norm(mean)

    return [Contender("onnxruntime", embed)]


def loaded_minilm(tokens: Array) -> list[Contender]:
    run = session(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")).run
    ids = tokens.astype(np.int64)
    feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
    return [Contender("onnxruntime", lambda: run(None, feed)[0])]


def loaded_resnet(images: Array, threads: Array) -> list[Contender]:
    run = session(RESNET, int(threads[0])).run
    return [Contender("onnxruntime", lambda: run(None, {"image": images})[0])]


def loading(path: str) -> list[Contender]:
    return [Contender("onnxruntime", lambda: np.ones(len(session(path).get_outputs()), np.float32))]


def load_minilm() -> list[Contender]:
    return loading(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))


def load_resnet() -> list[Contender]:
    return loading(RESNET)
