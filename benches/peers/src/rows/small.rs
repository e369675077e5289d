//! Static shapes of a few elements, where any overhead shows.

use std::hint::black_box as opaque;

use ndarray::{Array1, Array2};
use tensor_core::prelude::*;

use super::inputs::{elements, for_nalgebra, for_ndarray, for_python, random};
use super::matmul::gemm_into;
use crate::formulas::fused;
use crate::harness::Bench;

pub fn rows(bench: &mut Bench) {
    matmul_4(bench);
    dense(bench);
    square::<8, 64>(bench);
    square::<16, 256>(bench);
    power(bench);
}

fn matmul_4(bench: &mut Bench) {
    let [a, b] = [1, 2].map(|seed| random(seed, dims![4, 4]));
    if let Some(row) = bench.row("`Inline` matmul 4") {
        let inline = [&a, &b].map(Tensor::to_inline);
        let glam = [&a, &b].map(|x| glam::Mat4::from_cols_slice(elements(x)).transpose());
        let nalgebra = [&a, &b].map(for_nalgebra);
        bench.run(
            row.flops(2 * 64)
                .ours(|| opaque(&inline[0]).matmul(opaque(&inline[1])))
                .peer("glam", || *opaque(&glam[0]) * *opaque(&glam[1]))
                .peer("nalgebra", || opaque(&nalgebra[0]) * opaque(&nalgebra[1]))
                .target(&["glam", "nalgebra"], 1.0),
        );
    }
    if let Some(row) = bench.row("`Tensor` matmul 4") {
        let arrays: [Array2<f32>; 2] = [&a, &b].map(for_ndarray);
        bench.run(
            row.flops(2 * 64)
                .ours(|| opaque(&a).matmul(opaque(&b)))
                .peer("ndarray", || opaque(&arrays[0]).dot(opaque(&arrays[1])))
                .target(&["ndarray"], 10.0),
        );
    }
}

#[function]
fn inline_dense(
    x: &Inline<f32, shape![3, 2]>,
    w: &Inline<f32, shape![2, 2]>,
    b: &Inline<f32, shape![2]>,
) -> Inline<f32, shape![3, 2]> {
    (x.matmul(w) + b).relu()
}

fn dense(bench: &mut Bench) {
    let (x, w, b) = (random(1, dims![3, 2]), random(2, dims![2, 2]), random(3, dims![2]));
    if let Some(row) = bench.row("`Inline` relu([3,2] x [2,2] + b)") {
        let ours = (x.to_inline(), w.to_inline(), b.to_inline());
        let bias = nalgebra::RowVector2::from_row_slice(elements(&b));
        let theirs = (for_nalgebra(&x), for_nalgebra(&w), bias);
        bench.run(
            row.flops(30)
                .ours(|| {
                    let (x, w, b) = opaque(&ours);
                    inline_dense(x, w, b)
                })
                .peer("nalgebra", || {
                    let (x, w, b) = opaque(&theirs);
                    (x * w).map_with_location(|_, column, y| (y + b[column]).max(0.0))
                })
                .target(&["nalgebra"], 1.0),
        );
    }
    if let Some(row) = bench.row("`Tensor` relu([3,2] x [2,2] + b)") {
        let theirs: (Array2<f32>, Array2<f32>, Array1<f32>) =
            (for_ndarray(&x), for_ndarray(&w), for_ndarray(&b));
        bench.run(
            row.flops(30)
                .ours(|| fused::dense(opaque(&x), opaque(&w), opaque(&b)))
                .peer("ndarray", || {
                    let (x, w, b) = opaque(&theirs);
                    (x.dot(w) + b).mapv_into(|y| y.max(0.0))
                })
                .target(&["ndarray"], 10.0),
        );
    }
}

/// gemm's product of two `N` by `N` matrices, on the stack.
fn gemm_square<const N: usize, const LEN: usize>(a: &[f32], b: &[f32]) -> [f32; LEN] {
    let mut c = [const { std::mem::MaybeUninit::uninit() }; LEN];
    gemm_into(&mut c, [N, N, N], (a, false), (b, false));
    // SAFETY: gemm has written every element.
    c.map(|value| unsafe { value.assume_init() })
}

fn square<const N: usize, const LEN: usize>(bench: &mut Bench) {
    let Some(row) = bench.row(format!("`Inline` matmul {N}")) else { return };
    let [a, b] = [1, 2].map(|seed| random(seed, dims![N, N]));
    let (inline, nalgebra) = ([&a, &b].map(Tensor::to_inline), [&a, &b].map(for_nalgebra));
    let (a, b) = (elements(&a), elements(&b));
    bench.run(
        row.flops(2 * N * N * N)
            .ours(|| opaque(&inline[0]).matmul(opaque(&inline[1])))
            .peer("nalgebra", || opaque(&nalgebra[0]) * opaque(&nalgebra[1]))
            .peer("gemm", || gemm_square::<N, LEN>(opaque(a), opaque(b)))
            .target(&["nalgebra", "gemm"], 1.5),
    );
}

#[function]
fn hundredth_power(x: &Inline<f32, shape![10, 10]>) -> Inline<f32, shape![10, 10]> {
    let mut power = *x;
    for _ in 0..100 {
        power = x.matmul(&power);
    }
    power
}

/// Each product needs the last. The rows of `x` sum to 1, so its powers stay normal numbers.
fn power(bench: &mut Bench) {
    let Some(row) = bench.row("100 matmuls of 10 x 10") else { return };
    let x = random(1, dims![10, 10]).softmax(axis![-1]);
    let (inline, nalgebra, flat) = (x.to_inline(), for_nalgebra(&x), elements(&x));
    let first: [f32; 100] = flat.try_into().expect("10 x 10");
    bench.run(
        row.flops(100 * 2 * 1000)
            .ours(|| hundredth_power(opaque(&inline)))
            .peer("nalgebra", || {
                let x = opaque(&nalgebra);
                (0..100).fold(*x, |power, _| x * power)
            })
            .peer("gemm", || (0..100).fold(first, |power, _| gemm_square::<10, 100>(flat, &power)))
            .python("power", [for_python(&x)])
            .target(&["nalgebra", "gemm"], 1.5),
    );
}
