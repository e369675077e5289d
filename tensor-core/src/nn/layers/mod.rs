//! Layers: plain structs of parameters, each with a `forward` method.

mod conv;
mod dense;
mod dropout;
mod embedding;
mod layer_norm;

pub use conv::Conv2d;
pub use dense::Dense;
pub use dropout::{Dropout, Mode};
pub use embedding::Embedding;
pub use layer_norm::LayerNorm;

use crate::element::Float;
use crate::random::Rng;
use crate::shape::StaticShape;
use crate::tensor::Tensor;

/// Numbers drawn evenly from within `limit` of zero.
fn uniform<T: Float, S: StaticShape>(rng: &mut Rng, limit: f64) -> Tensor<T, S> {
    let range = T::from_f64(-limit)..T::from_f64(limit);
    Tensor::random_uniform(rng, range, S::from_sizes(S::SIZES))
}

/// Glorot and Bengio's initialiser, which keeps the variance of both values and gradients near 1.
fn glorot<T: Float, S: StaticShape>(rng: &mut Rng, inputs: usize, outputs: usize) -> Tensor<T, S> {
    uniform(rng, libm::sqrt(6.0 / (inputs + outputs).max(1) as f64))
}

/// A layer's number that no file holds. It has no `Default`, so that a layer cannot be made from a
/// file with another in its place unnoticed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting(f64);
