"""The Python libraries' forms of the benchmark's rows. A row asks for one by its function's name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
import onnxruntime
import tensorflow as tf
from huggingface_hub import hf_hub_download

Array = npt.NDArray[np.float32]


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


def session(model: bytes | str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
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


def sum_axis_0(x: Array) -> list[Contender]:
    return [numpy(lambda x: x.sum(0), x), tensorflow(lambda x: tf.reduce_sum(x, 0), x)]


def sum_axis_1(x: Array) -> list[Contender]:
    return [numpy(lambda x: x.sum(1), x), tensorflow(lambda x: tf.reduce_sum(x, 1), x)]


def convolution(image: Array, weights: Array) -> list[Contender]:
    channels_first = [image.transpose(0, 3, 1, 2).copy(), weights.transpose(3, 2, 0, 1).copy()]
    runtime = onnx_operator("Conv", *channels_first)
    runtime.arrange = lambda result: result.transpose(0, 2, 3, 1)
    return [runtime, tensorflow(lambda x, w: tf.nn.conv2d(x, w, 1, "VALID"), image, weights)]


def minilm(tokens: Array) -> list[Contender]:
    run = session(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")).run
    ids = tokens.astype(np.int64)
    feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}

    def embed() -> Array:
        mean = run(None, feed)[0].mean(1)
        return mean / np.linalg.norm(mean)

    return [Contender("onnxruntime", embed)]
