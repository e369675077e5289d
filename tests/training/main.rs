//! Gradients, layers, optimisers and `fit`.

#[cfg(feature = "safetensors")]
mod checkpoints;
mod differences;
mod fit;
mod gradients;
#[cfg(feature = "safetensors")]
mod keras;
mod kernels;
mod layers;
mod losses;
mod memory;
mod modules;
mod nested;
mod optimizers;
#[cfg(feature = "safetensors")]
mod published;
mod ranks;
mod refusals;
mod rules;
mod scores;
mod threads;
mod variables;

use tensor_core::prelude::*;

/// Panics unless `got` is within `tolerance` of `want`, relative to 1 or to `want` if that is larger.
#[track_caller]
fn assert_close<T: Float, S: Shape>(got: &Tensor<T, S>, want: &[f64], tolerance: f64) {
    let got: Vec<f64> = got.to_vec().into_iter().map(T::to_f64).collect();
    let close = |(got, want): (&f64, &f64)| (got - want).abs() <= tolerance * want.abs().max(1.0);
    assert!(got.len() == want.len() && got.iter().zip(want).all(close), "{got:?} is not {want:?}");
}
