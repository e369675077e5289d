//! Matrix products.

use std::hint::black_box as opaque;
use std::mem::MaybeUninit;

use tensor_core::prelude::*;

use super::inputs::{elements, for_candle, for_python, random};
use crate::harness::Bench;

pub fn rows(bench: &mut Bench) {
    plain::<32, 32, 32>(bench, 1.1);
    plain::<64, 64, 64>(bench, 1.1);
    plain::<1, 784, 128>(bench, 1.1);
    plain::<256, 256, 256>(bench, 1.0);
    plain::<1024, 1024, 1024>(bench, 1.0);
    plain::<128, 384, 1536>(bench, 1.0);
    transposed::<256, 256, 256>(bench);
    transposed::<1024, 1024, 1024>(bench);
    transposed::<128, 384, 1536>(bench);
    batch(bench);
}

/// A row-major matrix, and whether it is the transpose of the operand.
type Operand<'a> = (&'a [f32], bool);

/// Fills `c` with gemm's product of an `[m, k]` and a `[k, n]` operand.
#[inline]
pub fn gemm_into(c: &mut [MaybeUninit<f32>], [m, k, n]: [usize; 3], a: Operand, b: Operand) {
    assert!(a.0.len() == m * k && b.0.len() == k * n && c.len() == m * n);
    let strides = |transposed, rows, columns| match transposed {
        true => (rows as isize, 1),
        false => (1, columns as isize),
    };
    let ((a_columns, a_rows), (b_columns, b_rows)) = (strides(a.1, m, k), strides(b.1, k, n));
    // SAFETY: the lengths were checked, and `c` is not read.
    #[rustfmt::skip]
    unsafe {
        gemm::gemm(
            m, n, k, c.as_mut_ptr().cast::<f32>(), 1, n as isize, false,
            a.0.as_ptr(), a_columns, a_rows, b.0.as_ptr(), b_columns, b_rows,
            0.0, 1.0, false, false, false, gemm::Parallelism::None,
        );
    };
}

fn gemm(sizes @ [m, _, n]: [usize; 3], a: Operand, b: Operand) -> Vec<f32> {
    let mut c = Box::new_uninit_slice(m * n);
    gemm_into(&mut c, sizes, opaque(a), opaque(b));
    // SAFETY: gemm has written every element.
    unsafe { c.assume_init() }.into()
}

fn name([m, k, n]: [usize; 3]) -> String {
    if m == k && k == n { format!("matmul {m}") } else { format!("matmul [{m},{k}] x [{k},{n}]") }
}

fn plain<const M: usize, const K: usize, const N: usize>(bench: &mut Bench, target: f64) {
    let Some(row) = bench.row(name([M, K, N])) else { return };
    let (a, b) = (random(1, dims![M, K]), random(2, dims![K, N]));
    let (left, right) = ((elements(&a), false), (elements(&b), false));
    bench.run(
        row.flops(2 * M * K * N)
            .ours(|| opaque(&a).matmul(opaque(&b)))
            .peer("gemm", || gemm([M, K, N], left, right))
            .python("matmul", [for_python(&a), for_python(&b)])
            .target(&["gemm"], target),
    );
}

fn transposed<const M: usize, const K: usize, const N: usize>(bench: &mut Bench) {
    if let Some(row) = bench.row(name([M, K, N]) + ", left transposed") {
        let (a, b) = (random(1, dims![K, M]), random(2, dims![K, N]));
        bench.run(
            row.flops(2 * M * K * N)
                .ours(|| opaque(&a).transpose().matmul(opaque(&b)))
                .peer("gemm", || gemm([M, K, N], (elements(&a), true), (elements(&b), false)))
                .python("matmul_left_transposed", [for_python(&a), for_python(&b)])
                .target(&["gemm"], 1.0),
        );
    }
    if let Some(row) = bench.row(name([M, K, N]) + ", right transposed") {
        let (a, b) = (random(1, dims![M, K]), random(2, dims![N, K]));
        bench.run(
            row.flops(2 * M * K * N)
                .ours(|| opaque(&a).matmul(opaque(&b).transpose()))
                .peer("gemm", || gemm([M, K, N], (elements(&a), false), (elements(&b), true)))
                .python("matmul_right_transposed", [for_python(&a), for_python(&b)])
                .target(&["gemm"], 1.0),
        );
    }
}

fn batch(bench: &mut Bench) {
    let Some(row) = bench.row("10,000 matmuls of 3 x 3 in one batch") else { return };
    let [a, b] = [1, 2].map(|seed| random(seed, dims![10_000, 3, 3]));
    let candle = [&a, &b].map(for_candle);
    bench.run(
        row.flops(10_000 * 2 * 27)
            .ours(|| opaque(&a).matmul(opaque(&b)))
            .peer("candle", || candle[0].matmul(&candle[1]))
            .python("matmul", [&a, &b].map(for_python))
            .target(&["candle"], 10.0),
    );
}
