//! tensor-core against itself: more threads, odd and run-time sizes, fusion, and more data.

use std::hint::black_box as opaque;

use tensor_core::VALID;
use tensor_core::prelude::*;

use super::images::{DEVIATION, MEAN, frames, image_and_filter};
use super::inputs::random;
use crate::formulas::{eager, fused};
use crate::harness::{Bench, Values, peak_bytes};

type Matrix = Tensor<f32, shape![None, None]>;

/// A rate counts as a cliff below this share of its neighbour's.
const NO_CLIFF: f64 = 0.75;

pub fn rows(bench: &mut Bench) {
    threads(bench);
    odd_sizes(bench);
    run_time_axes::<64>(bench);
    run_time_axes::<256>(bench);
    fusion(bench);
    ten_times(bench);
}

fn matrix(rows: usize, columns: usize) -> Matrix {
    random(1, dims![rows, columns])
}

fn vectors(len: usize) -> [Tensor<f32, shape![None]>; 3] {
    [1, 2, 3].map(|seed| random(seed, dims![len]))
}

fn threads(bench: &mut Bench) {
    fn check<R: Values>(bench: &mut Bench, name: &str, target: f64, work: impl Fn() -> R + Sync) {
        if let Some(row) = bench.row(format!("threads: {name}")) {
            bench.run(row.on_two_threads(&work).target(&["one thread"], target));
        }
    }
    let (image, filter) = image_and_filter();
    check(bench, "conv2d", 1.7, || image.conv2d(&filter, VALID));
    for (n, target) in [(1024, 1.7), (256, 1.0), (64, 1.0)] {
        let x = matrix(n, n);
        check(bench, &format!("matmul {n}"), target, || opaque(&x).matmul(&x));
    }
    for (len, size) in [(1_000_000, "1e6"), (100_000, "1e5"), (1000, "1e3")] {
        let [a, b, c] = vectors(len);
        check(bench, &format!("tanh chain on {size}"), 1.0, || fused::chain(opaque(&a), &b, &c));
    }
}

fn odd_sizes(bench: &mut Bench) {
    /// `work` on a square of each odd size, against its neighbour. Its cost is that size to `power`.
    fn check<R: Values>(bench: &mut Bench, name: &str, power: i32, work: fn(&Matrix) -> R) {
        for (odd, even) in [(65, 64), (127, 128), (129, 128), (1000, 1024)] {
            let Some(row) = bench.row(format!("odd size: {name} {odd} against {even}")) else {
                continue;
            };
            let (x, y) = (matrix(odd, odd), matrix(even, even));
            bench.run(
                row.ours(|| work(opaque(&x)))
                    .scaled("neighbour", (odd as f64 / even as f64).powi(power), || work(&y))
                    .target(&["neighbour"], NO_CLIFF),
            );
        }
    }
    check(bench, "matmul", 3, |x| x.matmul(x));
    check(bench, "softmax", 2, fused::softmax);
    check(bench, "sum on axis 0,", 2, |x| x.sum(axis![0]));
    check(bench, "sum on axis 1,", 2, |x| x.sum(axis![1]));
    check(bench, "transposed copy", 2, |x| x.transpose().to_vec());
}

fn run_time_axes<const N: usize>(bench: &mut Bench) {
    let (fixed, open) = (random(1, dims![N, N]), matrix(N, N));
    macro_rules! check {
        ($name:literal, |$x:ident| $work:expr) => {
            if let Some(row) = bench.row(format!("`None` axes: {} {N}", $name)) {
                let row = row.ours(|| {
                    let $x = opaque(&open);
                    $work
                });
                let row = row.peer("static", || {
                    let $x = opaque(&fixed);
                    $work
                });
                bench.run(row.target(&["static"], NO_CLIFF));
            }
        };
    }
    check!("matmul", |x| x.matmul(x));
    check!("softmax", |x| fused::softmax(x));
    check!("add", |x| x + x);
}

fn fusion(bench: &mut Bench) {
    macro_rules! check {
        ($name:expr, $function:ident($($argument:expr),*)) => {
            if let Some(row) = bench.row(format!("fused: {}", $name)) {
                bench.run(
                    row.ours(|| fused::$function($(opaque($argument)),*))
                        .peer("eager", || eager::$function($(opaque($argument)),*))
                        .target(&["eager"], 1.0),
                );
            }
        };
    }
    for (len, size) in [(16, "16"), (1000, "1e3"), (1_000_000, "1e6")] {
        let [a, b, c] = &vectors(len);
        check!(format!("a*b + c on {size}"), multiply_add(a, b, c));
        check!(format!("tanh chain on {size}"), chain(a, b, c));
    }
    for (rows, columns) in [(32, 10), (128, 128), (512, 1024), (64, 4096)] {
        let (x, [scale, shift, _]) = (&matrix(rows, columns), &vectors(columns));
        check!(format!("softmax [{rows},{columns}]"), softmax(x));
        check!(format!("layer norm [{rows},{columns}]"), layer_norm(x, scale, shift));
    }
    for (m, k, n) in [(1, 64, 10), (32, 64, 64), (128, 384, 1536)] {
        let (x, w, [b, ..]) = (&matrix(m, k), &matrix(k, n), &vectors(n));
        check!(format!("dense [{m},{k}] x [{k},{n}]"), dense(x, w, b));
    }
    let [mean, deviation] = &[MEAN, DEVIATION].map(|values| Inline::new(values).to_tensor());
    let frames = &frames(2)[..];
    check!("normalise 2 frames", normalise(frames, mean, deviation));
}

fn ten_times(bench: &mut Bench) {
    /// `work` on `input(10)` against ten times `work` on `input(1)`.
    fn check<X, R: Values>(
        bench: &mut Bench,
        name: &str,
        input: impl Fn(usize) -> X,
        work: impl Fn(&X) -> R,
    ) {
        let Some(row) = bench.row(format!("ten times the data: {name}")) else { return };
        let (small, large) = (input(1), input(10));
        let row = row.ours(|| work(&large)).scaled("10 small calls", 10.0, || work(&small));
        let growth = peak_bytes(|| work(&large)) as f64 / peak_bytes(|| work(&small)) as f64;
        bench.run(row.note(format!("peak memory {growth:.1} times")));
    }
    let (weights, (_, filter)) = (matrix(384, 1536), image_and_filter());
    check(bench, "[1280,384] x [384,1536]", |n| matrix(128 * n, 384), |x| x.matmul(&weights));
    let images = |n: usize| random(1, dims![n, 50, 50, 100]);
    check(bench, "conv2d [10,50,50,100]", images, |x| x.conv2d(&filter, VALID));
    check(bench, "softmax [5120,1024]", |n| matrix(512 * n, 1024), fused::softmax);
    let operands = |n| vectors(1_000_000 * n);
    check(bench, "tanh chain on 1e7", operands, |[a, b, c]| fused::chain(a, b, c));
}
