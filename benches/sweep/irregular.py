"""The sweep's rows for ragged and sparse tensors, and for text. SciPy's count as NumPy's."""

import operator
from collections.abc import Callable, Iterator, Sequence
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
        ("min", lambda x: tf.reduce_min(x, 1)),
        ("prod", lambda x: tf.reduce_prod(x, 1)),
        ("sum_columns", lambda x: tf.reduce_sum(x, 0)),
        ("slice", lambda x: x[:, 1:]),
    ]
    for name, form in rows:
        yield Case(
            f"ragged_{name}", pair, None, form, prepare=lambda *x: [tf.RaggedTensor.from_row_lengths(*x)], shown=values
        )

    cut, cut_off = tf.RaggedTensor.from_row_lengths, tf.RaggedTensor.from_tensor
    others: list[tuple[str, Callable[..., Sequence[Any]], Form]] = [
        ("any", lambda *x: [cut(*x) > 0.9], lambda x: tf.reduce_any(x, 1)),
        ("all", lambda *x: [cut(*x) < 0.9], lambda x: tf.reduce_all(x, 1)),
        ("from_row_lengths", lambda *x: x, cut),
        ("from_padded", lambda *x: [cut(*x).to_tensor()], lambda x: cut_off(x, padding=0)),
        ("from_prefixes", lambda *x: [cut(*x).to_tensor(), x[1]], cut_off),
    ]
    for name, prepare, form in others:
        yield Case(f"ragged_{name}", pair, None, form, prepare=prepare, shown=values)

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
        ("sum_columns", [first], lambda x: x.sum(0), lambda x: tf.sparse.reduce_sum(x, 0)),
        ("sum_sparse", [first], None, lambda x: tf.sparse.reduce_sum(x, 0, output_is_sparse=True)),
        ("scale", [first], lambda x: x * 2, lambda x: x * 2),
    ]
    for name, operands, numpy, form in forms:
        yield Case(
            f"sparse_{name}", operands, numpy, form, prepare=lambda *x: [*map(sparse.csr_array, x)], shown=values
        )
    pair = [first, draw.floats([sizes[1], draw.size(1, 64)], "float32", plain=True)]
    product = tf.sparse.sparse_dense_matmul
    yield Case("sparse_matmul", pair, lambda x, y: x @ y, product, prepare=lambda x, y: [sparse.csr_array(x), y])
    yield Case(
        "sparse_add_dense", [first, second], operator.add, tf.sparse.add, prepare=lambda x, y: [sparse.csr_array(x), y]
    )
    places = np.stack(np.nonzero(first.values), 1)[draw.rng.permutation(np.count_nonzero(first.values))]
    pair = [draw.floats([len(places)], "float32"), Operand(places, "int64")]
    for name in ["sparse_reorder", "sparse_coalesce"]:
        yield Case(
            name,
            pair,
            lambda x: x.tocsr(),
            tf.sparse.reorder,
            prepare=lambda x, at: [sparse.coo_array((x, at.T))],
            shown=values,
        )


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
        ("join", lambda x: tf.strings.join([x, x], " ")),
        ("split_at_most", lambda x: tf.strings.split(x, " ", 2)),
    ]
    for name, form in rows:
        yield Case(name, lines, None, form, prepare=as_strings, shown=values)
    yield Case(
        "unicode_encode",
        lines,
        None,
        lambda x: tf.strings.unicode_encode(x, "UTF-8"),
        prepare=lambda *x: [tf.strings.unicode_decode(*as_strings(*x), "UTF-8")],
        shown=values,
    )
    numbers = as_operands([f"{x:.5f}" for x in draw.rng.uniform(-99, 99, 30_000)])
    yield Case("to_number", numbers, None, tf.strings.to_number, prepare=as_strings)
