//! Loading ONNX models. `.ci/steps/models` holds the operators to ONNX's own cases.

mod fuzz;
mod included;
mod passes;
mod refusals;
mod running;
mod samples;
mod writer;

use tensor_core::prelude::*;
use tensor_workspace::allocations::Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

type Any = Tensor<f32, AnyShape>;

fn random(seed: u64, sizes: &[usize]) -> Any {
    let len: usize = sizes.iter().product();
    Tensor::random_uniform(&mut Rng::new(seed), -1.0f32..1.0, dims![len]).reshape(sizes)
}

#[track_caller]
fn assert_close<S: Shape, R: Shape>(found: &Tensor<f32, S>, expected: &Tensor<f32, R>) {
    let is_close = |(a, b): (f32, f32)| (a - b).abs() <= 2e-5 * (1.0 + b.abs());
    assert_eq!(found.shape(), expected.shape());
    assert!(found.to_vec().into_iter().zip(expected.to_vec()).all(is_close), "{found}\n{expected}");
}
