//! Sums, and the functions that reduce each row.

use std::hint::black_box as opaque;

use ndarray::{Array1, Array2, Axis, Zip};
use tensor_core::prelude::*;

use super::inputs::{for_candle, for_ndarray, for_python, random};
use crate::formulas::fused;
use crate::harness::Bench;

pub fn rows(bench: &mut Bench) {
    softmax(bench, "written out", fused::softmax);
    softmax(bench, "called", |x| x.softmax(axis![1]));
    layer_norm(bench);
    sum(bench, 0, |x| x.sum(axis![0]));
    sum(bench, 1, |x| x.sum(axis![1]));
}

type Scores = Tensor<f32, shape![512, 1024]>;

fn softmax(bench: &mut Bench, form: &str, ours: fn(&Scores) -> Scores) {
    let Some(row) = bench.row(format!("softmax [512,1024], {form}")) else { return };
    let x = random(1, dims![512, 1024]) * 8.0;
    let candle = for_candle(&x);
    bench.run(
        row.ours(|| ours(opaque(&x)))
            .peer("candle", || candle_nn::ops::softmax_last_dim(&candle))
            .python("softmax", [for_python(&x)])
            .target(&["candle"], 4.0)
            .target(&["TensorFlow"], 1.3)
            .target(&["onnxruntime"], 1.0),
    );
}

fn layer_norm(bench: &mut Bench) {
    let Some(row) = bench.row("layer norm [512,1024], written out") else { return };
    let x = random(1, dims![512, 1024]);
    let [scale, shift] = [2, 3].map(|seed| random(seed, dims![1024]));
    let arrays = (for_ndarray(&x), for_ndarray(&scale), for_ndarray(&shift));
    let candle = [for_candle(&x), for_candle(&scale), for_candle(&shift)];
    bench.run(
        row.flops(7 * 512 * 1024)
            .ours(|| fused::layer_norm(opaque(&x), &scale, &shift))
            .peer("candle", || candle_nn::ops::layer_norm(&candle[0], &candle[1], &candle[2], 1e-5))
            .peer("ndarray by hand", || layer_norm_by_hand(&arrays.0, &arrays.1, &arrays.2))
            .python("layer_norm", [for_python(&x), for_python(&scale), for_python(&shift)])
            .target(&["candle"], 2.0)
            .target(&["ndarray by hand"], 1.2),
    );
}

/// Row by row in the result's memory, with ndarray's unrolled `sum` and `dot`.
fn layer_norm_by_hand(x: &Array2<f32>, scale: &Array1<f32>, shift: &Array1<f32>) -> Array2<f32> {
    let (mut result, len) = (Array2::uninit(x.dim()), x.ncols() as f32);
    for (row, mut out) in x.rows().into_iter().zip(result.rows_mut()) {
        let mean = row.sum() / len;
        Zip::from(&row).map_assign_into(&mut out, |x| x - mean);
        // SAFETY: the row was just written.
        let out = unsafe { out.assume_init() };
        let factor = (out.dot(&out) / len + 1e-5).sqrt().recip();
        Zip::from(out).and(scale).and(shift).for_each(|y, a, b| *y = *y * factor * a + b);
    }
    // SAFETY: every row has been written.
    unsafe { result.assume_init() }
}

type Square = Tensor<f32, shape![1024, 1024]>;

fn sum(bench: &mut Bench, axis: usize, ours: fn(&Square) -> Tensor<f32, shape![1024]>) {
    let Some(row) = bench.row(format!("sum [1024,1024] on axis {axis}")) else { return };
    let x = random(1, dims![1024, 1024]);
    let (array, candle): (Array2<f32>, _) = (for_ndarray(&x), for_candle(&x));
    bench.run(
        row.flops(1024 * 1024)
            .ours(|| ours(opaque(&x)))
            .peer("ndarray", || opaque(&array).sum_axis(Axis(axis)))
            .peer("candle", || candle.sum(axis))
            .python(["sum_axis_0", "sum_axis_1"][axis], [for_python(&x)])
            .target(&["ndarray", "candle"], 1.0),
    );
}
