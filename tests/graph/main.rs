//! Tracing a function to a graph, and exporting that.

mod escapes;
#[cfg(feature = "onnx")]
mod export;
#[cfg(all(feature = "onnx", feature = "npy"))]
mod models;
mod text;

use tensor_core::prelude::*;

dim!(Batch);
dim!(Seq);

/// Seeded values between -1 and 1.
fn random<S: Shape>(seed: u64, dims: S) -> Tensor<f32, S> {
    Tensor::random_uniform(&mut Rng::new(seed), -1.0..1.0, dims)
}

fn rows(count: usize) -> Tensor<f32, shape![Batch, 4]> {
    random(count as u64, dims![Batch::new(count), 4])
}
