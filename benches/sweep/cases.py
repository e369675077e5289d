"""The sweep's rows: how each draws its operands, and its form in NumPy, TensorFlow and ONNX."""

from collections.abc import Iterator
from typing import Any

import algebra
import gradients
import irregular
import numpy as np
import quantized
import rarer
import tensorflow as tf
from drawing import FLOATS, NUMBERS, Array, Case, Draw, Form, Onnx, Operand, causal_attention
from scipy import special


def elementwise(draw: Draw) -> Iterator[Case]:
    m, nn = tf.math, tf.nn
    unary: list[tuple[str, Form, Form, str | None]] = [
        ("abs", np.abs, tf.abs, "Abs"),
        ("negate", np.negative, tf.negative, "Neg"),
        ("sign", np.sign, tf.sign, "Sign"),
        ("square", np.square, tf.square, None),
        ("relu", lambda x: np.maximum(x, 0), nn.relu, "Relu"),
        ("relu6", lambda x: np.clip(x, 0, 6), nn.relu6, None),
        ("clip", lambda x: np.clip(x, 0, 1), lambda x: tf.clip_by_value(x, 0, 1), None),
    ]
    for name, numpy, tensorflow, onnx in unary:
        x = draw.floats(draw.sizes(), draw.pick(NUMBERS), -8, 8)
        yield Case(name, [x], numpy, tensorflow, Onnx(onnx) if onnx else None)
    floats: list[tuple[str, Form, Form, str | None, float, float]] = [
        ("sqrt", np.sqrt, tf.sqrt, "Sqrt", 0, 99),
        ("rsqrt", None, m.rsqrt, None, 0.01, 99),
        ("recip", np.reciprocal, m.reciprocal, "Reciprocal", 0.01, 99),
        ("exp", np.exp, tf.exp, "Exp", -9, 9),
        ("exp_m1", np.expm1, m.expm1, None, -9, 9),
        ("ln", np.log, m.log, "Log", 0.01, 99),
        ("ln_1p", np.log1p, m.log1p, None, 0, 99),
        ("log2", np.log2, None, None, 0.01, 99),
        ("log10", np.log10, None, None, 0.01, 99),
        ("sin", np.sin, tf.sin, "Sin", -99, 99),
        ("cos", np.cos, tf.cos, "Cos", -99, 99),
        ("tan", np.tan, tf.tan, "Tan", -1.5, 1.5),
        ("asin", np.arcsin, tf.asin, "Asin", -1, 1),
        ("acos", np.arccos, tf.acos, "Acos", -1, 1),
        ("atan", np.arctan, tf.atan, "Atan", -9, 9),
        ("sinh", np.sinh, tf.sinh, "Sinh", -9, 9),
        ("cosh", np.cosh, tf.cosh, "Cosh", -9, 9),
        ("tanh", np.tanh, tf.tanh, "Tanh", -9, 9),
        ("asinh", np.arcsinh, tf.asinh, "Asinh", -9, 9),
        ("acosh", np.arccosh, tf.acosh, "Acosh", 1, 9),
        ("atanh", np.arctanh, tf.atanh, "Atanh", -0.99, 0.99),
        ("erf", special.erf, m.erf, "Erf", -4, 4),
        ("erfc", special.erfc, m.erfc, None, -4, 4),
        ("lgamma", special.gammaln, m.lgamma, None, 0.01, 20),
        ("floor", np.floor, tf.floor, "Floor", -99, 99),
        ("ceil", np.ceil, m.ceil, "Ceil", -99, 99),
        ("round", np.rint, m.rint, "Round", -99, 99),
        ("trunc", np.trunc, None, None, -99, 99),
        ("sigmoid", special.expit, tf.sigmoid, "Sigmoid", -9, 9),
        ("gelu", None, nn.gelu, "Gelu", -9, 9),
        ("gelu_tanh", None, lambda x: nn.gelu(x, True), None, -9, 9),
        ("silu", lambda x: x / (1 + np.exp(-x)), nn.silu, None, -9, 9),
        ("softplus", None, nn.softplus, "Softplus", -9, 9),
        ("elu", None, nn.elu, "Elu", -9, 9),
        ("leaky_relu", None, nn.leaky_relu, None, -9, 9),
        ("cube", lambda x: x**3, lambda x: tf.pow(x, 3), None, -9, 9),
        ("is_nan", np.isnan, m.is_nan, "IsNaN", -9, 9),
        ("is_finite", np.isfinite, m.is_finite, None, -9, 9),
    ]
    for name, numpy, tensorflow, onnx, low, high in floats:
        x = draw.floats(draw.sizes(), draw.pick(FLOATS), low, high)
        yield Case(name, [x], numpy, tensorflow, Onnx(onnx) if onnx else None)
    binary: list[tuple[str, Form, Form, str | None, list[str]]] = [
        ("add", np.add, tf.add, "Add", NUMBERS),
        ("subtract", np.subtract, tf.subtract, "Sub", NUMBERS),
        ("multiply", np.multiply, tf.multiply, "Mul", NUMBERS),
        ("divide", np.divide, tf.divide, "Div", FLOATS),
        ("maximum", np.maximum, tf.maximum, "Max", NUMBERS),
        ("minimum", np.minimum, tf.minimum, "Min", NUMBERS),
        ("floor_div", None, m.floordiv, None, NUMBERS),
        ("floor_mod", np.mod, m.floormod, None, NUMBERS),
        ("less", np.less, tf.less, "Less", NUMBERS),
        ("equal", np.equal, tf.equal, "Equal", NUMBERS),
        ("pow", np.power, tf.pow, "Pow", FLOATS),
        ("atan2", np.arctan2, tf.atan2, None, FLOATS),
        ("hypot", np.hypot, None, None, FLOATS),
        ("logaddexp", np.logaddexp, None, None, FLOATS),
        ("copysign", np.copysign, None, None, FLOATS),
        ("add_row", np.add, tf.add, "Add", NUMBERS),
        ("multiply_column", np.multiply, tf.multiply, "Mul", NUMBERS),
        ("bitwise_xor", np.bitwise_xor, tf.bitwise.bitwise_xor, "BitwiseXor", ["int32"]),
    ]
    for name, numpy, tensorflow, onnx, dtypes in binary:
        sizes, dtype = draw.sizes(), draw.pick(dtypes)
        other = {"add_row": sizes[1:], "multiply_column": [sizes[0], 1]}.get(name, sizes)
        pair = [draw.floats(sizes, dtype, 0.1, 4), draw.floats(other, dtype, 0.1, 4, other != sizes)]
        yield Case(name, pair, numpy, tensorflow, Onnx(onnx) if onnx else None)

    sizes, dtype = draw.sizes(), draw.pick(NUMBERS)
    flags = [draw.whole(sizes, 2, "bool") for _ in range(2)]
    sides = [draw.floats(sizes, dtype), draw.floats(sizes, dtype), flags[0]]
    yield Case("select", sides, lambda a, b, c: np.where(c, a, b), lambda a, b, c: tf.where(c, a, b))
    yield Case("logical_and", flags, np.logical_and, tf.logical_and, Onnx("And"))
    yield Case("logical_not", flags[:1], np.logical_not, tf.logical_not, Onnx("Not"))
    for name, source, to, code in [
        ("cast_to_f16", "float32", "float16", 10),
        ("cast_from_f16", "float16", "float32", 1),
        ("cast_to_i32", "float32", "int32", 6),
    ]:
        x = draw.floats(draw.sizes(), source, -99, 99)
        yield Case(name, [x], lambda x: x.astype(to), lambda x: tf.cast(x, to), Onnx("Cast", {"to": code}))
    quantize = Onnx("QuantizeLinear", constants=[np.array(0.01, np.float32), np.array(3, np.int8)])
    yield Case("quantize", [draw.floats(draw.sizes(), "float32")], None, None, quantize)


def reductions(draw: Draw) -> Iterator[Case]:
    m = tf.math
    rows: list[tuple[str, Form, Form, str | None, list[str]]] = [
        ("sum", lambda x, axis: np.sum(x, axis, x.dtype), tf.reduce_sum, "ReduceSum", NUMBERS),
        ("mean", np.mean, tf.reduce_mean, "ReduceMean", FLOATS),
        ("max", np.max, tf.reduce_max, "ReduceMax", NUMBERS),
        ("min", np.min, tf.reduce_min, "ReduceMin", NUMBERS),
        ("prod", np.prod, tf.reduce_prod, "ReduceProd", FLOATS),
        ("variance", np.var, m.reduce_variance, None, FLOATS),
        ("std", np.std, m.reduce_std, None, FLOATS),
        ("norm", np.linalg.norm, m.reduce_euclidean_norm, "ReduceL2", FLOATS),
        ("logsumexp", None, tf.reduce_logsumexp, "ReduceLogSumExp", FLOATS),
        ("median", np.median, None, None, FLOATS),
        ("count_nonzero", np.count_nonzero, m.count_nonzero, None, NUMBERS),
        ("argmax", np.argmax, tf.argmax, "ArgMax", NUMBERS),
        ("argmin", np.argmin, tf.argmin, "ArgMin", NUMBERS),
        ("cumsum", lambda x, axis: np.cumsum(x, axis, x.dtype), tf.cumsum, None, NUMBERS),
        ("cumprod", np.cumprod, m.cumprod, None, FLOATS),
        ("diff", np.diff, None, None, NUMBERS),
        ("softmax", None, tf.nn.softmax, "Softmax", FLOATS),
        ("log_softmax", None, tf.nn.log_softmax, "LogSoftmax", FLOATS),
        ("sort", np.sort, None, None, NUMBERS),
        ("argsort", lambda x, axis: np.argsort(x, axis, kind="stable"), None, None, NUMBERS),
    ]
    for name, numpy, tensorflow, operator, dtypes in rows:
        axis, (low, high) = draw.pick([0, 1]), (0.99, 1.01) if "prod" in name else (-1, 1)
        onnx = Onnx(operator, {"axis": axis}) if operator else None
        if operator and operator.startswith("Reduce"):
            onnx = Onnx(operator, constants=[np.array([axis])])
        forms = [(lambda x, f=f: f(x, axis=axis)) if f else None for f in (numpy, tensorflow)]
        yield Case(name, [draw.floats(draw.sizes(), draw.pick(dtypes), low, high)], forms[0], forms[1], onnx, [axis])

    yield Case("sum_all", [draw.floats(draw.sizes(), draw.pick(FLOATS), 0)], np.sum, tf.reduce_sum, Onnx("ReduceSum"))
    none, every = (Operand(np.full(draw.sizes(), flag), "bool") for flag in (False, True))
    yield Case("any", [none], lambda x: x.any(1), lambda x: tf.reduce_any(x, 1))
    yield Case("all", [every], lambda x: x.all(0), lambda x: tf.reduce_all(x, 0))
    sizes, dtype = draw.sizes(), draw.pick(FLOATS)
    x, k = draw.floats(sizes, dtype), min(draw.size(1, 100), sizes[1])
    yield Case("top_k", [x], None, lambda x: m.top_k(x, k)[0], Onnx("TopK", constants=[np.array([k])]), [k])
    yield Case("vecdot", [x, draw.floats(sizes, dtype)], np.vecdot)
    affine = [draw.weights(sizes[1:], dtype) for _ in range(2)]
    yield Case("layer_norm", [x, *affine], layer_norm, None, Onnx("LayerNormalization"))
    entropy = tf.nn.sparse_softmax_cross_entropy_with_logits
    yield Case("cross_entropy", [x, draw.whole(sizes[:1], sizes[1])], None, lambda x, y: entropy(y, x))
    bins = draw.size(4, 1000)
    values = draw.floats(draw.sizes(), "float64")
    yield Case("histogram", [values], lambda x: np.histogram(x, bins, (-1, 1))[0], numbers=[bins])
    counted = draw.whole([draw.size(100_000, 1_000_000)], draw.size(10, 10_000), "int32")
    yield Case("bincount", [counted], np.bincount, m.bincount)
    yield Case("unique", [counted], None, lambda x: tf.unique(x)[0])


def layer_norm(x: Array, gain: Array, bias: Array) -> Any:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * gain + bias


def movement(draw: Draw) -> Iterator[Case]:
    def matrix(sizes: list[int] | None = None, dtype: str | None = None) -> Operand:
        return draw.floats(sizes or draw.sizes(), dtype or draw.pick(NUMBERS))

    stored = Operand(matrix().values, draw.pick(FLOATS), "transposed")
    yield Case("copy", [stored], np.ascontiguousarray, tf.identity, Onnx("Identity"))
    for name, order in [("channels_first", [0, 3, 1, 2]), ("channels_last", [0, 2, 3, 1])]:
        channels = draw.size(3, 128)
        side = int((draw.size(200_000, 1_500_000) / channels) ** 0.5)
        sizes = [1, side, side, channels] if name == "channels_first" else [1, channels, side, side]
        x = draw.floats(sizes, draw.pick(FLOATS), plain=True)
        onnx = Onnx("Transpose", {"perm": order})
        yield Case(name, [x], lambda x: x.transpose(order).copy(), lambda x: tf.transpose(x, order), onnx)
    a, n, k = draw.pick([0, 1]), draw.size(2, 4), draw.size(2, 4)
    yield Case("reverse", [matrix()], lambda x: np.flip(x, a).copy(), lambda x: tf.reverse(x, [a]), None, [a])
    yield Case("roll", [matrix()], lambda x: np.roll(x, n, a), lambda x: tf.roll(x, n, a), None, [a, n])
    small = matrix(draw.sizes(50_000, 200_000))
    yield Case("repeat", [small], lambda x: np.repeat(x, n, a), lambda x: tf.repeat(x, n, a), None, [a, n])
    onnx = Onnx("Tile", constants=[np.array([n, k])])
    yield Case("tile", [small], lambda x: np.tile(x, [n, k]), lambda x: tf.tile(x, [n, k]), onnx, [n, k])
    widths, onnx = [[n, k], [k, n]], Onnx("Pad", constants=[np.array([n, k, k, n])])
    yield Case("pad", [matrix()], lambda x: np.pad(x, widths), lambda x: tf.pad(x, widths), onnx, [n, k])
    yield Case("tril", [matrix()], np.tril, lambda x: tf.linalg.band_part(x, -1, 0), Onnx("Trilu", {"upper": 0}))
    sizes, dtype, a = draw.sizes(), draw.pick(NUMBERS), draw.pick([0, 1])
    pair, onnx = [matrix(sizes, dtype), matrix(sizes, dtype)], Onnx("Concat", {"axis": a})
    yield Case("concat", pair, lambda *x: np.concatenate(x, a), lambda *x: tf.concat(x, a), onnx, [a])
    a = draw.pick([0, 1, 2])
    yield Case("stack", pair, lambda *x: np.stack(x, a), lambda *x: tf.stack(x, a), None, [a])
    rows, onnx = draw.size(50_000, 300_000), Onnx("Concat", {"axis": 1})
    columns = [draw.floats([rows, draw.size(1, 6)], dtype, plain=True) for _ in range(3)]
    yield Case("concat_columns", columns, lambda *x: np.concatenate(x, 1), lambda *x: tf.concat(x, 1), onnx)

    sizes, dtype, a = draw.sizes(), draw.pick(NUMBERS), draw.pick([0, 1])
    x, picks = matrix(sizes, dtype), draw.whole([sizes[a]], sizes[a])
    onnx = Onnx("Gather", {"axis": a})
    yield Case("gather", [x, picks], lambda x, i: x.take(i, a), lambda x, i: tf.gather(x, i, axis=a), onnx, [a])
    onnx = Onnx("GatherElements", {"axis": a})
    each = [x, draw.whole(sizes, sizes[a])]
    yield Case("take_along_axis", each, lambda x, i: np.take_along_axis(x, i, a), None, onnx, [a])
    count, length = draw.size(100_000, 1_000_000), draw.size(1000, 1_000_000)
    vector = draw.floats([length], dtype)
    yield Case("gather_elements", [vector, draw.whole([count], length)], np.take, tf.gather, Onnx("Gather"))
    places = Operand(draw.rng.integers(sizes, size=[count // 4, 2]), "int64")
    yield Case("gather_nd", [x, places], lambda x, i: x[i[:, 0], i[:, 1]], tf.gather_nd, Onnx("GatherND"))
    updates, onnx = draw.floats([count // 4], dtype), Onnx("ScatterND", {"reduction": "add"})
    yield Case("scatter_nd_add", [x, places, updates], None, tf.tensor_scatter_nd_add, onnx)
    flags = draw.whole([length], 2, "bool")
    yield Case("boolean_mask", [vector, flags], lambda x, keep: x[keep], tf.boolean_mask, Onnx("Compress"))
    yield Case("argwhere", [draw.whole(draw.sizes(), 2, "bool")], np.argwhere, tf.where)
    n = draw.size(2, sizes[0])
    segments = [x, draw.whole(sizes[:1], n)]
    yield Case("segment_sum", segments, None, lambda x, i: tf.math.unsorted_segment_sum(x, i, n), None, [n])
    searched = [Operand(np.sort(vector.values), dtype), draw.floats([count // 8], dtype)]
    yield Case("searchsorted", searched, np.searchsorted, tf.searchsorted)
    yield Case("one_hot", [draw.whole([count // 32], 40, "int32")], None, lambda x: tf.one_hot(x, 40))


def products(draw: Draw) -> Iterator[Case]:
    for _ in range(3):
        (m, k, n), dtype = (draw.size(40, 700) for _ in range(3)), draw.pick(FLOATS)
        yield Case(
            "matmul", [draw.floats([m, k], dtype), draw.floats([k, n], dtype)], np.matmul, tf.matmul, Onnx("MatMul")
        )
    (m, k, n), dtype = (draw.size(3, 64) for _ in range(3)), draw.pick(FLOATS)
    batch = [draw.floats([400_000 // (k * (m + n)), *own], dtype) for own in ([m, k], [k, n])]
    yield Case("batch_matmul", batch, np.matmul, tf.matmul, Onnx("MatMul"))
    k, n, dtype = draw.size(400, 3000), draw.size(400, 3000), draw.pick(FLOATS)
    pair = [draw.floats([k], dtype), draw.weights([k, n], dtype)]
    yield Case("vector_times_matrix", pair, np.matmul, None, Onnx("MatMul"))
    yield Case(
        "matrix_times_vector", [draw.floats([n, k], dtype), pair[0]], np.matmul, tf.linalg.matvec, Onnx("MatMul")
    )
    yield Case("outer", [pair[0], draw.floats([n // 4], dtype)], np.outer)
    for name, narrow in [("f16", "float16"), ("bf16", "bfloat16"), ("i8", "int8")]:
        matrix = Operand(draw.rng.integers(-100, 100, [k, n]), narrow)
        wide = matrix.values.astype(np.float32)
        yield Case(f"vector_times_{name}", [draw.floats([k], "float32"), matrix], lambda x, _: x @ wide)
    m, k, n = (draw.size(40, 500) for _ in range(3))
    pair = [draw.whole([m, k], 100, "int8"), Operand(draw.whole([k, n], 100).values, "int8", weight=True)]
    yield Case("widening_matmul", pair, None, None, Onnx("MatMulInteger"))
    sizes = [1, draw.size(2, 12), draw.size(64, 600), draw.pick([32, 48, 64, 128])]
    heads = [draw.floats(sizes, "float32", plain=True) for _ in range(3)]
    yield Case("attention", heads, None, causal_attention, Onnx("Attention", {"is_causal": 1}))


def images(draw: Draw) -> Iterator[Case]:
    def picture(channels: int, elements: int) -> Operand:
        side = max(7, int((elements / channels) ** 0.5))
        return draw.floats([1, side, side + draw.size(1, 9), channels], "float32", plain=True)

    def sliding(operator: str, stride: int, **more: Any) -> Onnx:
        return Onnx(operator, {"auto_pad": "SAME_UPPER", "strides": [stride] * 2, **more})

    for name in ["conv2d", "conv2d", "conv2d", "first_convolution"]:
        first = name != "conv2d"
        inputs, taps = (3, draw.pick([3, 5, 7])) if first else (draw.size(16, 512), draw.pick([1, 3, 3, 5]))
        s, filters = draw.pick([1, 1, 2]), draw.weights([taps, taps, inputs, draw.size(16, 256)], "float32")
        pair = [picture(inputs, draw.size(30_000, 150_000)), filters]
        yield Case(name, pair, None, lambda x, w: tf.nn.conv2d(x, w, s, "SAME"), sliding("Conv", s), [s], True)
    channels, s, taps = draw.size(8, 512), draw.pick([1, 1, 2]), draw.pick([3, 3, 5])
    x, onnx = picture(channels, draw.size(100_000, 800_000)), sliding("Conv", s, group=channels)
    pair, depthwise = [x, draw.weights([taps, taps, channels, 1], "float32")], tf.nn.depthwise_conv2d
    yield Case("depthwise_conv2d", pair, None, lambda x, w: depthwise(x, w, [1, s, s, 1], "SAME"), onnx, [s], True)
    for name, pool, operator in [
        ("max_pool2d", tf.nn.max_pool2d, "MaxPool"),
        ("avg_pool2d", tf.nn.avg_pool2d, "AveragePool"),
    ]:
        x, s, taps = picture(draw.size(3, 256), draw.size(100_000, 800_000)), draw.pick([1, 2, 2]), draw.pick([2, 3])
        onnx = sliding(operator, s, kernel_shape=[taps] * 2)
        yield Case(name, [x], None, lambda x: pool(x, taps, s, "SAME"), onnx, [s, taps], True)
    x = picture(draw.pick([1, 3, 3, 32]), draw.size(100_000, 800_000))
    size = [int(own * draw.rng.uniform(0.4, 2)) for own in x.values.shape[1:3]]
    onnx = Onnx("Resize", {"mode": "linear"}, [None, None, np.array([1, x.values.shape[3], *size])])
    yield Case("resize", [x], None, lambda x: tf.image.resize(x, size), onnx, size, True)
    channels = draw.size(4, 128)
    signal = draw.floats([1, 100_000 // channels, channels], "float32", plain=True)
    pair = [signal, draw.weights([draw.size(2, 9), channels, draw.size(8, 128)], "float32")]
    yield Case("conv1d", pair, None, lambda x, w: tf.nn.conv1d(x, w, 1, "SAME"))


def cases(seed: int) -> Iterator[Case]:
    """Each case must be finished with before the next is drawn, since its forms share their variables."""
    common = [elementwise, reductions, movement, products, images]
    others = [
        rarer.elementwise,
        rarer.movement,
        algebra.factors,
        algebra.transforms,
        irregular.containers,
        irregular.text,
        quantized.layers,
        gradients.of_matrices,
        gradients.of_indexing,
        gradients.of_layers,
    ]
    for index, family in enumerate(common + others):
        yield from family(Draw(1000 * seed + index))
