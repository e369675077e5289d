"""The sweep's rows for decompositions, contractions and transforms."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy
import tensorflow as tf
from drawing import FLOATS, Array, Case, Draw, Form, Operand
from numpy import linalg


def factors(draw: Draw) -> Iterator[Case]:
    n, dtype, theirs = draw.size(30, 400), draw.pick(FLOATS), tf.linalg
    noise = draw.rng.uniform(-1, 1, [n, n]) / n
    square, sides = [Operand(noise + noise.T + np.eye(n), dtype)], draw.floats([n, draw.size(1, 50)], dtype)
    yield Case("cholesky", square, linalg.cholesky, theirs.cholesky)
    yield Case("inverse", square, linalg.inv, theirs.inv)
    yield Case("determinant", square, linalg.det, theirs.det)
    yield Case("solve", [*square, sides], linalg.solve, theirs.solve)
    yield Case("qr", square, linalg.qr, theirs.qr, shown=lambda pair: np.abs(pair[1]))
    yield Case("eigvalsh", square, linalg.eigvalsh, theirs.eigvalsh)
    yield Case("svdvals", square, linalg.svdvals, lambda x: theirs.svd(x, compute_uv=False))
    yield Case("eigh", square, linalg.eigh, theirs.eigh, shown=lambda pair: pair[0])
    yield Case("svd", square, lambda x: linalg.svd(x).S, lambda x: theirs.svd(x)[0])
    yield Case("pinv", square, linalg.pinv, theirs.pinv)
    yield Case("matrix_rank", square, linalg.matrix_rank, theirs.matrix_rank)
    yield Case("expm", square, scipy.linalg.expm, theirs.expm)
    yield Case("matrix_power", square, lambda x: linalg.matrix_power(x, 5))
    general = [Operand(noise + 2 * np.eye(n), dtype)]
    yield Case("slogdet", general, linalg.slogdet, theirs.slogdet, shown=lambda pair: pair[1])
    yield Case("eigvals", general, linalg.eigvals, theirs.eigvals, shown=lambda values: np.sort(np.real(values)))
    factor, solve = scipy.linalg.lu_factor, scipy.linalg.lu_solve
    yield Case("lu", [*general, sides], lambda x, _: factor(x), shown=lambda parts: solve(parts, sides.values))
    lower = [Operand(np.tril(general[0].values), dtype), sides]
    yield Case(
        "triangular_solve", lower, lambda x, y: scipy.linalg.solve_triangular(x, y, lower=True), theirs.triangular_solve
    )
    yield Case("cholesky_solve", lower, lambda x, y: scipy.linalg.cho_solve((x, True), y), theirs.cholesky_solve)
    tall = [draw.floats([4 * n, columns], dtype) for columns in (n // 2, 3)]
    yield Case("lstsq", tall, lambda x, y: linalg.lstsq(x, y)[0], lambda x, y: theirs.lstsq(x, y, fast=False))
    yield Case("matrix_norm", [draw.floats(draw.sizes(), dtype)], linalg.matrix_norm)
    i, j, k, m = (draw.size(8, 80) for _ in range(4))
    pair, axes = [draw.floats(sizes, dtype) for sizes in ([i, j, k], [k, i, m])], ([0, 2], [1, 0])
    yield Case("tensordot", pair, lambda x, y: np.tensordot(x, y, axes), lambda x, y: tf.tensordot(x, y, axes))
    pair, formula = [draw.floats(sizes, dtype) for sizes in ([i, j, k], [i, m, k])], "bij,bkj->bik"
    yield Case(
        "einsum", pair, lambda x, y: np.einsum(formula, x, y, optimize=True), lambda x, y: tf.einsum(formula, x, y)
    )


def joined(real: Array, imaginary: Array) -> Sequence[Array]:
    return [real + 1j * imaginary]


def transforms(draw: Draw) -> Iterator[Case]:
    fft, signal = scipy.fft, tf.signal

    def real() -> Operand:
        return draw.floats(draw.sizes(50_000, 300_000), draw.pick(FLOATS))

    def parts() -> list[Operand]:
        sizes, dtype = draw.sizes(50_000, 300_000), draw.pick(FLOATS)
        return [draw.floats(sizes, dtype, plain=True) for _ in range(2)]

    yield Case("rfft", [real()], fft.rfft, signal.rfft)
    yield Case("ihfft", [real()], fft.ihfft)
    yield Case("rfftn", [real()], fft.rfftn, signal.rfft2d)
    yield Case("fftshift", [real()], fft.fftshift, signal.fftshift)
    yield Case("complex", parts(), None, tf.complex)
    rows: list[tuple[str, Form, Form]] = [
        ("fft", fft.fft, signal.fft),
        ("ifft", fft.ifft, signal.ifft),
        ("fft2d", fft.fft2, signal.fft2d),
        ("complex_abs", np.abs, tf.abs),
        ("complex_multiply", lambda z: z * z, lambda z: z * z),
        ("complex_exp", np.exp, tf.exp),
        ("conj", np.conj, tf.math.conj),
        ("angle", np.angle, tf.math.angle),
        ("imag", lambda z: z.imag.copy(), tf.math.imag),
    ]
    for name, numpy, tensorflow in rows:
        yield Case(name, parts(), numpy, tensorflow, prepare=joined)
    pair = parts()
    length = 2 * (pair[0].values.shape[1] - 1)
    yield Case("irfft", pair, fft.irfft, signal.irfft, None, [length], prepare=joined)
    yield Case("hfft", pair, fft.hfft, None, None, [length], prepare=joined)
    samples, length = [draw.floats([draw.size(50_000, 300_000)], "float32")], 2 * draw.size(64, 512)
    step = length // draw.pick([2, 4])
    yield Case("frame", samples, None, lambda x: signal.frame(x, length, step), None, [length, step])
    yield Case("stft", samples, None, lambda x: signal.stft(x, length, step, length), None, [length, step])
