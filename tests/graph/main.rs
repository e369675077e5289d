//! Tracing a function to a graph, and running or exporting that.

mod effects;
mod escapes;
#[cfg(feature = "onnx")]
mod export;
#[cfg(all(feature = "onnx", feature = "npy"))]
mod models;
mod run;
mod text;

use std::hash::{DefaultHasher, Hasher};

use tensor_core::prelude::*;
use tensor_workspace::allocations::Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

dim!(Batch);
dim!(Seq);

/// Seeded values between -1 and 1. They are hashed and not drawn, so a trace takes them as constants.
fn random<S: Shape>(seed: u64, dims: S) -> Tensor<f32, S> {
    let mut hasher = DefaultHasher::new();
    Tensor::from_fn_of(dims, |_| {
        hasher.write_u64(seed);
        (hasher.finish() >> 40) as f32 / (1 << 23) as f32 - 1.0
    })
}

fn rows(count: usize) -> Tensor<f32, shape![Batch, 4]> {
    random(count as u64, dims![Batch::new(count), 4])
}
