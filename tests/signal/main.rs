//! Fourier transforms, frames, convolutions of sequences, and contractions.

mod contractions;
mod convolutions;
mod fourier;
mod frames;
mod gradients;

use tensor_core::prelude::*;
use tensor_workspace::allocations::Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

dim!(Batch);

fn random<S: Shape>(seed: u64, dims: S) -> Tensor<f64, S> {
    Tensor::random_uniform(&mut Rng::new(seed), -1.0..1.0, dims)
}

/// The result of `work`, which must not allocate.
#[track_caller]
fn unallocated<R>(work: impl FnOnce() -> R) -> R {
    let (result, allocations) = tensor_workspace::allocations::count(work);
    assert_eq!(allocations, 0);
    result
}

#[track_caller]
fn message<X>(result: tensor_core::Result<X>) -> String {
    result.err().expect("it should have been refused").to_string()
}
