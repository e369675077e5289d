//! A real model. Its one peer is onnxruntime, so the row needs Python.

use minilm::{Batch, HIDDEN, MiniLm, Seq};
use tensor_core::prelude::*;

use super::inputs::for_python;
use crate::harness::Bench;

const TOKENS: usize = 128;
/// Six layers of four projections, a feed-forward pair four times as wide, and attention.
const FLOPS: usize = 6 * 2 * TOKENS * HIDDEN * (12 * HIDDEN + 2 * TOKENS);

pub fn rows(bench: &mut Bench) {
    for threads in [1, 2] {
        on_threads(bench, threads);
    }
}

fn on_threads(bench: &mut Bench, threads: usize) {
    let suffix = if threads == 1 { "" } else { ", two threads" };
    let Some(row) = bench.row(format!("all-MiniLM-L6-v2 on 128 tokens{suffix}")) else { return };
    let Some(weights) = bench.fetch("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors")
    else {
        return;
    };
    let model = MiniLm::load(weights).expect("the published weights load");
    let (one, tokens) = (1, TOKENS);
    let ids = Tensor::random_uniform(&mut Rng::new(1), 1000u32..30_000, dims![one, tokens]);
    let ids: Tensor<u32, shape![Batch, Seq]> = ids.try_into_shape().expect("the axes are open");
    let mask = ids.full_like(true);
    let embed = || model.embed(&ids, &mask);
    let row =
        if threads == 1 { row.flops(FLOPS).ours(embed) } else { row.ours_on_two_threads(&embed) };
    let inputs = [for_python(&ids.cast()), for_python(&tensor![threads as f32])];
    bench.run(row.python("minilm", inputs).target(&["onnxruntime"], 1.15));
}
