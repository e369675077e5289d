"""A row of the sweep, and the drawing of its operands from a seed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt
import tensorflow as tf

Array = npt.NDArray[Any]
Form = Callable[..., Any] | None
FLOATS = ["float32", "float32", "float64"]
NUMBERS = [*FLOATS, "int32"]


@dataclass
class Operand:
    values: Array
    dtype: str
    #: Stored as it is, with its last two axes exchanged, or with gaps between its rows.
    layout: str = "contiguous"
    #: Whether ONNX holds it as a constant, which onnxruntime may prepare in advance.
    weight: bool = False


@dataclass
class Onnx:
    operator: str
    attributes: dict[str, Any] = field(default_factory=dict)
    #: Inputs after the operands. An empty name stands for `None`.
    constants: list[Array | None] = field(default_factory=list)
    #: The place of each input among the operands and then the constants, if it is not its own.
    order: list[int] | None = None


def causal_attention(queries: Any, keys: Any, values: Any) -> Any:
    scores = tf.matmul(queries * queries.shape[-1] ** -0.5, keys, transpose_b=True)
    seen = tf.linalg.band_part(tf.ones(scores.shape[-2:], tf.bool), -1, 0)
    return tf.matmul(tf.nn.softmax(tf.where(seen, scores, -np.inf)), values)


def unchanged(*operands: Any) -> Sequence[Any]:
    return operands


@dataclass
class Case:
    name: str
    operands: list[Operand]
    numpy: Form
    tensorflow: Form = None
    onnx: Onnx | None = None
    numbers: list[int] = field(default_factory=list)
    #: Whether onnxruntime takes images and filters with their channels first, which is not timed.
    images: bool = False
    #: Makes the peers' operands of the arrays, and `shown` what to compare of their result. Neither is timed.
    prepare: Callable[..., Sequence[Any]] = unchanged
    shown: Callable[[Any], Any] = np.asarray
    #: Random numbers, and results that each library rounds its own way, are not compared.
    is_compared: bool = True
    #: A form of several steps, which TensorFlow runs as a `tf.function`.
    graph: Form = None


class Draw:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def size(self, low: int, high: int) -> int:
        return int(np.exp(self.rng.uniform(np.log(low), np.log(high + 1))))

    def pick(self, options: list[Any]) -> Any:
        return options[self.rng.integers(len(options))]

    def sizes(self, low: int = 100_000, high: int = 1_500_000) -> list[int]:
        columns = self.size(8, 8000)
        return [max(8, self.size(low, high) // columns), columns]

    def floats(self, sizes: list[int], dtype: str, low: float = -1, high: float = 1, plain: bool = False) -> Operand:
        values = self.rng.uniform(low, high, sizes)
        values = np.ceil(values * 1000) if dtype == "int32" else values
        layouts = ["contiguous"] if plain or len(sizes) < 2 else ["contiguous"] * 3 + ["transposed", "sliced"]
        return Operand(values, dtype, self.pick(layouts))

    def whole(self, sizes: list[int], below: int, dtype: str = "int64") -> Operand:
        return Operand(self.rng.integers(below, size=sizes), dtype)

    def weights(self, sizes: list[int], dtype: str) -> Operand:
        return Operand(self.rng.uniform(-1, 1, sizes), dtype, weight=True)
