//! Chains of elementwise operations, and a copy.

use std::hint::black_box as opaque;

use ndarray::{Array1, Array2, Zip};
use tensor_core::prelude::*;

use super::inputs::{for_candle, for_ndarray, for_python, random};
use crate::formulas::fused;
use crate::harness::Bench;

pub fn rows(bench: &mut Bench) {
    multiply_add::<1000>(bench, "1e3");
    multiply_add::<1_000_000>(bench, "1e6");
    chain(bench);
    transposed_copy(bench);
}

fn multiply_add<const N: usize>(bench: &mut Bench, size: &str) {
    let Some(row) = bench.row(format!("a*b + c on {size}")) else { return };
    let ours = [1, 2, 3].map(|seed| random(seed, dims![N]));
    let arrays: [Array1<f32>; 3] = ours.each_ref().map(for_ndarray);
    bench.run(
        row.flops(2 * N)
            .ours(|| {
                let [a, b, c] = opaque(&ours);
                fused::multiply_add(a, b, c)
            })
            .peer("ndarray Zip", || {
                let [a, b, c] = opaque(&arrays);
                Zip::from(a).and(b).and(c).map_collect(|a, b, c| a * b + c)
            })
            .python("multiply_add", ours.each_ref().map(for_python))
            .target(&["ndarray Zip"], 1.0),
    );
}

fn chain(bench: &mut Bench) {
    let Some(row) = bench.row("tanh(a*b + c)*0.5 + relu(a) on 1e6") else { return };
    let ours = [1, 2, 3].map(|seed| random(seed, dims![1_000_000]));
    let arrays: [Array1<f32>; 3] = ours.each_ref().map(for_ndarray);
    let candle = ours.each_ref().map(for_candle);
    bench.run(
        row.ours(|| fused::chain(&ours[0], &ours[1], &ours[2]))
            .peer("ndarray", || {
                let zip = Zip::from(&arrays[0]).and(&arrays[1]).and(&arrays[2]);
                zip.map_collect(|a, b, c| (a * b + c).tanh() * 0.5 + a.max(0.0))
            })
            .peer("candle", || {
                let [a, b, c] = &candle;
                (((a * b)? + c)?.tanh()? * 0.5)? + a.relu()?
            })
            .python("chain", ours.each_ref().map(for_python))
            .target(&["ndarray"], 15.0)
            .target(&["XLA"], 1.3),
    );
}

fn transposed_copy(bench: &mut Bench) {
    let Some(row) = bench.row("transposed copy [1024,1024]") else { return };
    let x = random(1, dims![1024, 1024]);
    let (array, candle): (Array2<f32>, _) = (for_ndarray(&x), for_candle(&x));
    bench.run(
        row.ours(|| opaque(&x).transpose().to_vec())
            .peer("ndarray", || array.t().as_standard_layout().into_owned())
            .peer("candle", || candle.t()?.contiguous())
            .python("transposed_copy", [for_python(&x)])
            .target(&["candle"], 5.0)
            .target(&["XLA"], 1.2),
    );
}
