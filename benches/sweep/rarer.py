"""The sweep's rows for the operations on dense tensors that fewer programs use."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from drawing import FLOATS, NUMBERS, Array, Case, Draw, Form, Onnx, Operand
from scipy import special


def elementwise(draw: Draw) -> Iterator[Case]:
    m, bits = tf.math, tf.bitwise
    rows: list[tuple[str, int, Form, Form, str | None, list[str]]] = [
        ("is_infinite", 1, np.isinf, m.is_inf, "IsInf", FLOATS),
        ("is_sign_negative", 1, np.signbit, None, None, FLOATS),
        ("bitwise_not", 1, np.invert, bits.invert, "BitwiseNot", ["int32"]),
        ("map", 1, lambda x: x * x + x, None, None, NUMBERS),
        ("all_close", 1, lambda x: np.allclose(x, x), None, None, FLOATS),
        ("less_equal", 2, np.less_equal, tf.less_equal, "LessOrEqual", NUMBERS),
        ("greater", 2, np.greater, tf.greater, "Greater", NUMBERS),
        ("greater_equal", 2, np.greater_equal, tf.greater_equal, "GreaterOrEqual", NUMBERS),
        ("not_equal", 2, np.not_equal, tf.not_equal, None, NUMBERS),
        ("next_after", 2, np.nextafter, m.nextafter, None, FLOATS),
        ("mul_no_nan", 2, None, m.multiply_no_nan, None, FLOATS),
        ("add_assign", 2, lambda x, y: x.copy().__iadd__(y), None, None, NUMBERS),
        ("bitwise_and", 2, np.bitwise_and, bits.bitwise_and, "BitwiseAnd", ["int32"]),
        ("bitwise_or", 2, np.bitwise_or, bits.bitwise_or, "BitwiseOr", ["int32"]),
        ("true_div", 2, np.true_divide, tf.truediv, None, ["int32"]),
    ]
    for name, count, numpy, tensorflow, operator, dtypes in rows:
        sizes, dtype = draw.sizes(), draw.pick(dtypes)
        operands = [draw.floats(sizes, dtype, 0.1, 4) for _ in range(count)]
        yield Case(name, operands, numpy, tensorflow, Onnx(operator) if operator else None)
    sizes = draw.sizes()
    pair = [draw.floats(sizes, "int32"), draw.whole(sizes, 16, "int32")]
    yield Case("shift_left", pair, np.left_shift, bits.left_shift)
    yield Case("shift_right", pair, np.right_shift, bits.right_shift)
    yield Case("is_in", [pair[0], draw.whole([draw.size(10, 1000)], 1000, "int32")], np.isin)
    counted = draw.whole([draw.size(100_000, 1_000_000)], draw.size(10, 10_000), "int32")
    yield Case("unique_with_counts", [counted], None, lambda x: tf.unique_with_counts(x)[1])
    axis = draw.pick([0, 1])
    for name, numpy in [
        ("quantile", lambda x: np.quantile(x, 0.3, axis)),
        ("p_norm", lambda x: np.linalg.norm(x, 3, axis)),
        ("sort_descending", lambda x: np.flip(np.sort(x, axis), axis)),
        ("cumsum_reversed", lambda x: np.flip(np.cumsum(np.flip(x, axis), axis), axis)),
    ]:
        yield Case(name, [draw.floats(draw.sizes(), draw.pick(FLOATS))], numpy, numbers=[axis])

    sizes, scale, zero = draw.sizes(), np.array(0.05, np.float32), np.array(3, np.int8)
    pair = [draw.whole(sizes, 100, "int8") for _ in range(2)]
    yield Case("dequantize", pair[:1], None, None, Onnx("DequantizeLinear", constants=[scale / 5, zero]))

    def quantized(x: Array) -> Any:
        return np.clip(np.rint(x / scale) + zero, -128, 127).astype(np.int8)

    add, multiply = (
        lambda x, y, f=f: quantized(f((x - zero) * scale, (y - zero) * scale)) for f in (np.add, np.multiply)
    )
    yield Case("quantized_add", pair, add, is_compared=False)
    yield Case("quantized_mul", pair, multiply, is_compared=False)
    yield Case("quantized_softmax", pair[:1], lambda x: quantized(special.softmax(x * scale, -1)), is_compared=False)


def movement(draw: Draw) -> Iterator[Case]:
    def matrix(sizes: list[int] | None = None, dtype: str | None = None) -> Operand:
        return draw.floats(sizes or draw.sizes(), dtype or draw.pick(NUMBERS))

    def assigned(x: Array, y: Array) -> Array:
        copy = x.copy()
        copy[:, ::2] = y
        return copy

    yield Case("triu", [matrix()], np.triu, lambda x: tf.linalg.band_part(x, 0, -1), Onnx("Trilu", {"upper": 1}))
    side = draw.size(4, 100)
    yield Case("diag", [matrix([500_000 // side**2, side])], None, tf.linalg.diag)
    stack = matrix([1_000_000 // side**2, side, side])
    yield Case("diag_part", [stack], lambda x: np.linalg.diagonal(x).copy(), tf.linalg.diag_part)
    yield Case("trace", [stack], np.linalg.trace, tf.linalg.trace)
    count, dtype = draw.size(30_000, 300_000), draw.pick(NUMBERS)
    yield Case("cross", [matrix([count, 3], dtype) for _ in range(2)], np.cross, tf.linalg.cross)
    sizes, dtype = draw.sizes(), draw.pick(NUMBERS)
    x, line = matrix(sizes, dtype), draw.floats(draw.pick([[sizes[0], 1], sizes[1:]]), dtype, plain=True)
    yield Case(
        "broadcast", [line, x], lambda x, _: np.broadcast_to(x, sizes).copy(), lambda x, _: tf.broadcast_to(x, sizes)
    )
    yield Case("assign_slice", [x, matrix([sizes[0], (sizes[1] + 1) // 2], dtype)], assigned)
    axis, n, k = draw.pick([0, 1]), draw.size(2, 4), draw.size(2, 4)
    widths = [[n, k], [k, n]]
    yield Case(
        "pad_reflect", [x], lambda x: np.pad(x, widths, "reflect"), lambda x: tf.pad(x, widths, "REFLECT"), None, [n, k]
    )
    pair = [x, draw.whole([sizes[axis]], 3)]
    yield Case(
        "repeat_each", pair, lambda x, n: np.repeat(x, n, axis), lambda x, n: tf.repeat(x, n, axis), None, [axis]
    )
    pair = [x, draw.whole([sizes[0], sizes[1] // 2], sizes[1])]
    yield Case(
        "gather_batched", pair, lambda x, i: np.take_along_axis(x, i, 1), lambda x, i: tf.gather(x, i, batch_dims=1)
    )
    flat = draw.rng.permutation(sizes[0] * sizes[1])[: draw.size(20_000, 90_000)]
    places = Operand(np.stack(np.unravel_index(flat, sizes), 1), "int64")
    operands = [x, places, draw.floats([len(flat)], dtype)]
    yield Case("scatter_nd_update", operands, None, tf.tensor_scatter_nd_update, Onnx("ScatterND"))
    channels = draw.pick([1, 3, 3, 16])
    picture = draw.floats([draw.size(200, 600) // channels + 40, draw.size(200, 600), channels], dtype, plain=True)
    yield Case("flip_left_right", [picture], lambda x: x[:, ::-1].copy(), tf.image.flip_left_right)
    yield Case("rot90", [picture], lambda x: np.rot90(x).copy(), tf.image.rot90)
    lines = [draw.floats([size], dtype) for size in sizes]
    yield Case("meshgrid", lines, np.meshgrid, tf.meshgrid, shown=lambda grids: grids[0])

    # The operand of these rows gives only the type.
    sizes, dtype, rng, side = draw.sizes(), draw.pick(FLOATS), np.random.default_rng(1), draw.size(300, 1200)
    one, count = [draw.floats([1], dtype)], sizes[0] * sizes[1]
    yield Case("full", one, lambda _: np.ones(sizes, dtype), lambda _: tf.ones(sizes, dtype), None, sizes)
    yield Case("eye", one, lambda _: np.eye(side, dtype=dtype), lambda _: tf.eye(side, dtype=dtype), None, [side])
    yield Case("range", one, lambda _: np.arange(count), lambda _: tf.range(count, dtype=tf.int64), None, [count])
    draws: list[tuple[str, Any, Any]] = [
        ("uniform", rng.random, tf.random.uniform),
        ("normal", rng.standard_normal, tf.random.normal),
    ]
    for name, ours, theirs in draws:
        numpy, tensorflow = (lambda _, f=f: f(sizes, dtype=dtype) for f in (ours, theirs))
        yield Case(f"random_{name}", one, numpy, tensorflow, None, sizes, is_compared=False)

    side, stride, inputs, outputs = draw.size(12, 40), draw.pick([1, 2, 2]), draw.size(16, 128), draw.size(8, 64)
    pair = [
        draw.floats([1, side, side, inputs], "float32", plain=True),
        draw.weights([3, 3, outputs, inputs], "float32"),
    ]
    shape = [1, side * stride, side * stride, outputs]
    yield Case(
        "conv2d_transpose",
        pair,
        None,
        lambda x, w: tf.nn.conv2d_transpose(x, w, shape, stride),
        None,
        [stride, side * stride],
    )
