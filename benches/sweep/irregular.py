"""The sweep's rows for ragged and sparse tensors, and for text. SciPy's count as NumPy's."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from drawing import Array, Case, Draw, Form, Operand
from scipy import sparse


def values(x: Any) -> Any:
    """The stored values of a ragged or sparse tensor, or the lengths of its strings."""
    stored = x.data if sparse.issparse(x) else getattr(x, "values", x)
    return tf.strings.length(stored) if tf.is_tensor(stored) and stored.dtype == tf.string else stored


def containers(draw: Draw) -> Iterator[Case]:
    longest = draw.size(4, 200)
    lengths = 1 + draw.rng.integers(longest, size=draw.size(200_000, 1_000_000) // longest)
    pair = [draw.floats([int(lengths.sum())], "float32"), Operand(lengths, "int64")]
    rows: list[tuple[str, Form]] = [
        ("sum", lambda x: tf.reduce_sum(x, 1)),
        ("mean", lambda x: tf.reduce_mean(x, 1)),
        ("max", lambda x: tf.reduce_max(x, 1)),
        ("exp", tf.exp),
        ("add", lambda x: x + x),
        ("to_dense", lambda x: x.to_tensor()),
    ]
    for name, form in rows:
        yield Case(
            f"ragged_{name}", pair, None, form, prepare=lambda *x: [tf.RaggedTensor.from_row_lengths(*x)], shown=values
        )

    sizes, share = [draw.size(500, 2000), draw.size(500, 2000)], 1 / draw.size(10, 100)
    first, second = (
        Operand(draw.rng.uniform(1, 2, sizes) * (draw.rng.random(sizes) < share), "float32") for _ in range(2)
    )
    yield Case("sparse_from_dense", [first], sparse.coo_array, tf.sparse.from_dense, shown=values)
    forms: list[tuple[str, list[Operand], Form, Form]] = [
        ("to_dense", [first], lambda x: x.toarray(), tf.sparse.to_dense),
        ("sum", [first], lambda x: x.sum(1), lambda x: tf.sparse.reduce_sum(x, 1)),
        ("transpose", [first], lambda x: x.T.tocsr(), tf.sparse.transpose),
        ("add", [first, second], lambda x, y: x + y, tf.sparse.add),
    ]
    for name, operands, numpy, form in forms:
        yield Case(
            f"sparse_{name}", operands, numpy, form, prepare=lambda *x: [*map(sparse.csr_array, x)], shown=values
        )
    pair = [first, draw.floats([sizes[1], draw.size(1, 64)], "float32", plain=True)]
    product = tf.sparse.sparse_dense_matmul
    yield Case("sparse_matmul", pair, lambda x, y: x @ y, product, prepare=lambda x, y: [sparse.csr_array(x), y])


def as_operands(strings: list[str]) -> list[Operand]:
    encoded = [string.encode() for string in strings]
    every = np.frombuffer(b"".join(encoded), np.uint8)
    return [Operand(every, "int32"), Operand(np.array([*map(len, encoded)]), "int64")]


def as_strings(every: Array, lengths: Array) -> Sequence[Any]:
    return [tf.constant([part.tobytes() for part in np.split(every.astype(np.uint8), np.cumsum(lengths)[:-1])])]


def text(draw: Draw) -> Iterator[Case]:
    letters, length = list("abcdefghé世   "), draw.size(10, 200)
    lines = as_operands(["".join(draw.rng.choice(letters, length)) for _ in range(300_000 // length)])
    rows: list[tuple[str, Form]] = [
        ("byte_lengths", tf.strings.length),
        ("char_lengths", lambda x: tf.strings.length(x, "UTF8_CHAR")),
        ("split_whitespace", tf.strings.split),
        ("split_on", lambda x: tf.strings.split(x, " ")),
        ("bytes_split", tf.strings.bytes_split),
        ("unicode_decode", lambda x: tf.strings.unicode_decode(x, "UTF-8")),
    ]
    for name, form in rows:
        yield Case(name, lines, None, form, prepare=as_strings, shown=values)
    numbers = as_operands([f"{x:.5f}" for x in draw.rng.uniform(-99, 99, 30_000)])
    yield Case("to_number", numbers, None, tf.strings.to_number, prepare=as_strings)
