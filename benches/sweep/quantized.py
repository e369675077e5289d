"""The sweep's rows for layers in int8. Each library rounds its own way, so results are not compared."""

from collections.abc import Iterator

import numpy as np
from drawing import Array, Case, Draw, Onnx, Operand

SCALE, ZERO = np.array(0.05, np.float32), np.array(3, np.int8)


def layers(draw: Draw) -> Iterator[Case]:
    def weights(sizes: list[int]) -> Operand:
        return Operand(draw.rng.integers(-100, 100, sizes), "int8", weight=True)

    def picture(channels: int) -> Operand:
        side = max(7, int((draw.size(30_000, 300_000) / channels) ** 0.5))
        return draw.whole([1, side, side + draw.size(1, 9), channels], 100, "int8")

    def sliding(stride: int) -> dict[str, object]:
        return {"auto_pad": "SAME_UPPER", "strides": [stride] * 2}

    units: list[Array | None] = [SCALE, ZERO, np.array(0.001, np.float32), np.array(0, np.int8), SCALE, ZERO]
    order = [0, 2, 3, 1, 4, 5, 6, 7]
    m, k, n = draw.size(1, 300), draw.size(100, 1000), draw.size(40, 1000)
    pair, onnx = [draw.whole([m, k], 100, "int8"), weights([k, n])], Onnx("QLinearMatMul", {}, units, order)
    yield Case("quantized_dense", pair, None, None, onnx, is_compared=False)
    inputs, taps, stride = draw.size(8, 256), draw.pick([1, 3, 3]), draw.pick([1, 1, 2])
    pair = [picture(inputs), weights([taps, taps, inputs, draw.size(16, 128)])]
    onnx = Onnx("QLinearConv", sliding(stride), units, order)
    yield Case("quantized_conv2d", pair, None, None, onnx, [stride], True, is_compared=False)
    pair = [picture(inputs), weights([3, 3, inputs, 1])]
    onnx = Onnx("QLinearConv", sliding(stride) | {"group": inputs}, units, order)
    yield Case("quantized_depthwise_conv2d", pair, None, None, onnx, [stride], True, is_compared=False)
    stride, taps, theirs = draw.pick([1, 2, 2]), draw.pick([2, 3]), {"domain": "com.microsoft"}
    onnx = Onnx("QLinearAveragePool", sliding(stride) | theirs | {"kernel_shape": [taps] * 2}, [SCALE, ZERO] * 2)
    yield Case("quantized_avg_pool2d", [picture(inputs)], None, None, onnx, [stride, taps], True, is_compared=False)

    sizes = draw.sizes()
    pair = [draw.whole(sizes, 100, "int8") for _ in range(2)]
    yield Case(
        "quantized_sub", pair, lambda x, y: rounded((x - ZERO) * SCALE - (y - ZERO) * SCALE, 20), is_compared=False
    )
    yield Case(
        "requantize",
        [draw.whole(sizes, 100_000, "int32")],
        lambda x: rounded(x.astype(np.float32), 0.001),
        is_compared=False,
    )


def rounded(x: Array, factor: float) -> Array:
    return np.asarray(np.clip(np.rint(x * factor) + ZERO, -128, 127).astype(np.int8))
