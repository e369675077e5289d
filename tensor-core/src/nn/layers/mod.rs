//! Layers: plain structs of parameters, each with a `forward` method.

mod attention;
mod batch_norm;
mod bias;
mod conv;
mod dense;
mod dropout;
mod embedding;
mod norm;
mod recurrent;

pub use attention::{AttentionMask, MultiHeadAttention};
pub use batch_norm::BatchNorm;
pub use bias::{LayerBias, NoBias};
pub use conv::{Conv1d, Conv2d, Conv2dTranspose};
pub use dense::{Dense, Linear};
pub use dropout::Dropout;
pub use embedding::Embedding;
pub use norm::{LayerNorm, RmsNorm};
pub use recurrent::{Gru, Lstm};

use crate::element::Float;
use crate::error::{Error, ErrorKind, Result};
use crate::random::Rng;
use crate::shape::{Const, SameShape, Shape, StaticShape};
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

/// A shape whose last axis can have `N` features.
#[diagnostic::on_unimplemented(
    message = "cannot normalise shape `{Self}` with a layer of {N} features",
    note = "the features are the last axis"
)]
pub trait Features<const N: usize>: Shape {}

#[diagnostic::do_not_recommend]
impl<S: Shape, const N: usize> Features<N> for S where (Const<N>,): SameShape<S::Row> {}

#[inline]
fn check_features(operation: &'static str, sizes: &[usize], features: usize) -> Result<()> {
    if sizes.last() == Some(&features) {
        return Ok(());
    }
    let template = "shape [] does not have {} features on its last axis";
    Err(Error::new(ErrorKind::Shape, operation, template).shape(sizes).number(features))
}

/// Declares kinds of setting, each with its defaults in Keras and PyTorch, its range, and that in words.
macro_rules! settings {
    ($($name:ident: $defaults:expr, $range:expr, $demand:literal;)*) => {$(
        pub struct $name;

        impl crate::structure::Limited for $name {
            const LIMITS: crate::structure::Limits =
                crate::structure::Limits { defaults: $defaults, range: $range, demand: $demand };
        }
    )*};
}
use settings;
