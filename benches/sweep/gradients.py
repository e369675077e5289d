"""The sweep's rows for gradients: the value of a weighted sum of an operation's result, and its gradient."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf
from drawing import Case, Draw, Operand, causal_attention

Forward = Callable[[Any, Any, Any], Any]


def gradient(draw: Draw, name: str, forward: Forward, operands: list[Operand], *numbers: int) -> Case:
    """`forward` takes two parameters and indices. Those that `operands` lacks are single elements."""
    operands = [*operands, *[draw.floats([1], "float32"), draw.whole([1], 1)][len(operands) - 1 :]]
    result = forward(*(tf.constant(x.values.astype(x.dtype)) for x in operands))

    def both(a: Any, b: Any, indices: Any, weights: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch([a, b])
            loss = tf.reduce_sum(tf.reshape(forward(a, b, indices), [-1]) * weights)
        found = tape.gradient(loss, [a, b])
        return [*(tf.convert_to_tensor(own) for own in found if own is not None), loss]

    operands.append(draw.floats([int(tf.size(result))], "float32"))
    return Case(f"gradient_of_{name}", operands, None, numbers=[*numbers], shown=lambda x: x[0].numpy(), graph=both)


def of_matrices(draw: Draw) -> Iterator[Case]:
    m, axis, count = tf.math, 0, 0
    forms: dict[str, Forward] = {
        "tanh": lambda a, *_: m.tanh(a),
        "gelu": lambda a, *_: tf.nn.gelu(a),
        "softplus": lambda a, *_: m.softplus(a),
        "lgamma": lambda a, *_: m.lgamma(a),
        "leaky_relu": lambda a, *_: tf.nn.leaky_relu(a, 0.2),
        "divide": lambda a, b, _: a / b,
        "pow": lambda a, b, _: a**b,
        "atan2": lambda a, b, _: m.atan2(a, b),
        "maximum": lambda a, b, _: m.maximum(a, b),
        "multiply_row": lambda a, b, _: a * b,
        "mean": lambda a, *_: m.reduce_mean(a, axis),
        "max": lambda a, *_: m.reduce_max(a, axis),
        "prod": lambda a, *_: m.reduce_prod(a, axis),
        "std": lambda a, *_: m.reduce_std(a, axis),
        "norm": lambda a, *_: tf.norm(a, axis=axis),
        "logsumexp": lambda a, *_: m.reduce_logsumexp(a, axis),
        "softmax": lambda a, *_: tf.nn.softmax(a, axis),
        "cumsum": lambda a, *_: m.cumsum(a, axis),
        "cumprod": lambda a, *_: m.cumprod(a, axis),
        "sort": lambda a, *_: tf.sort(a, axis),
        "roll": lambda a, *_: tf.roll(a, count, axis),
        "repeat": lambda a, *_: tf.repeat(a, count, axis),
        "tile": lambda a, *_: tf.tile(a, [count, 2]),
        "tril": lambda a, *_: tf.linalg.band_part(a, -1, 0),
        "slice": lambda a, *_: a[1:, ::2],
        "pad_reflect": lambda a, *_: tf.pad(a, [[count, 2], [2, count]], "REFLECT"),
        "concat": lambda a, b, _: tf.concat([a, b], axis),
    }
    for name, forward in forms.items():
        sizes, axis, count = draw.sizes(50_000, 600_000), draw.pick([0, 1]), draw.size(2, 5)
        low, high = (0.95, 1.05) if "prod" in name else (0.1, 4) if name in ("lgamma", "divide", "pow") else (-1, 1)
        operands = [draw.floats(sizes, "float32", low, high)]
        if name in ("divide", "pow", "atan2", "maximum", "concat", "multiply_row"):
            operands.append(draw.floats(sizes[1:] if name == "multiply_row" else sizes, "float32", low, high))
        yield gradient(draw, name, forward, operands, axis, count)


def of_indexing(draw: Draw) -> Iterator[Case]:
    def picking(name: str, forward: Forward, indices: Operand, *numbers: int) -> Case:
        updates = draw.floats([len(indices.values) if name == "scatter_nd_update" else 1], "float32")
        return gradient(draw, name, forward, [draw.floats(sizes, "float32"), updates, indices], *numbers)

    sizes, axis = draw.sizes(50_000, 600_000), draw.pick([0, 1])
    yield picking("gather", lambda a, _, i: tf.gather(a, i, axis=axis), draw.whole([sizes[axis]], sizes[axis]), axis)
    sizes = draw.sizes(50_000, 600_000)
    yield picking("take_along_axis", lambda a, _, i: tf.gather(a, i, batch_dims=1), draw.whole(sizes, sizes[1]))
    segments = draw.size(2, sizes[0])
    rows = draw.whole(sizes[:1], segments)
    yield picking("segment_sum", lambda a, _, i: tf.math.unsorted_segment_sum(a, i, segments), rows, segments)
    places = draw.rng.permutation(sizes[0] * sizes[1])[: draw.size(10_000, 40_000)]
    coordinates = Operand(np.stack(np.unravel_index(places, sizes), 1), "int64")
    yield picking("gather_nd", lambda a, _, i: tf.gather_nd(a, i), coordinates)
    yield picking("scatter_nd_update", lambda a, b, i: tf.tensor_scatter_nd_update(a, i, b), coordinates)


def of_layers(draw: Draw) -> Iterator[Case]:
    def pictures(channels: int) -> Operand:
        count = draw.size(1, 16)
        side = max(7, int((draw.size(50_000, 400_000) / channels / count) ** 0.5))
        return draw.floats([count, side, side + draw.size(1, 9), channels], "float32", plain=True)

    for name, batch, most in [("matmul", [], 700), ("batch_matmul", [draw.size(8, 200)], 100)]:
        rows, depth, columns = (draw.size(most // 10, most) for _ in range(3))
        pair = [draw.floats([*batch, *sizes], "float32") for sizes in ([rows, depth], [depth, columns])]
        yield gradient(draw, name, lambda a, b, _: a @ b, pair)
    sizes = [draw.size(2, 12), draw.size(64, 400), draw.pick([32, 48, 64])]
    pair = [draw.floats(sizes, "float32", plain=True) for _ in range(2)]
    yield gradient(draw, "attention", lambda a, b, _: causal_attention(a, b, b), pair)

    inputs, s, taps = draw.size(3, 128), draw.pick([1, 1, 2]), draw.pick([1, 3, 3, 5])
    pair = [pictures(inputs), draw.weights([taps, taps, inputs, draw.size(8, 128)], "float32")]
    yield gradient(draw, "conv2d", lambda a, b, _: tf.nn.conv2d(a, b, s, "SAME"), pair, s)
    inputs, s, taps = draw.size(3, 256), draw.pick([1, 1, 2]), draw.pick([3, 3, 5])
    pair = [pictures(inputs), draw.weights([taps, taps, inputs, draw.pick([1, 1, 2])], "float32")]
    yield gradient(
        draw, "depthwise_conv2d", lambda a, b, _: tf.nn.depthwise_conv2d(a, b, [1, s, s, 1], "SAME"), pair, s
    )
    for name, pool in [("max_pool2d", tf.nn.max_pool2d), ("avg_pool2d", tf.nn.avg_pool2d)]:
        x, s, taps = pictures(draw.size(1, 256)), draw.pick([1, 2, 2]), draw.pick([2, 3])
        yield gradient(draw, name, lambda a, *_: pool(a, taps, s, "SAME"), [x], s, taps)
    x = pictures(draw.pick([1, 3, 32]))
    size = [int(own * draw.rng.uniform(0.4, 2)) for own in x.values.shape[1:3]]
    yield gradient(draw, "resize", lambda a, *_: tf.image.resize(a, size), [x], *size)
