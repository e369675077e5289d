//! Layer normalisation.

use super::Setting;
use crate::element::Float;
use crate::ops::moments::RowOf;
use crate::shape::{Const, Shape};
use crate::storage::Storage;
use crate::structure::Module;
use crate::tensor::{Tensor, TensorBase};

/// Gives the `N` features on the last axis a mean of 0 and a variance of 1, then scales and shifts
/// each.
///
/// ```
/// use tensor_core::{nn::LayerNorm, prelude::*};
///
/// let y = LayerNorm::<2>::new().epsilon(0.0).forward(&tensor![[1.0, 5.0], [8.0, 0.0]]);
/// assert_eq!(y, tensor![[-1.0, 1.0], [1.0, -1.0]]);
/// ```
#[doc(alias = "LayerNormalization")]
#[derive(Module, Clone, Debug, PartialEq)]
pub struct LayerNorm<const N: usize, T: Float = f32> {
    /// Each feature's scale.
    pub weight: Tensor<T, (Const<N>,)>,
    /// Each feature's shift.
    pub bias: Tensor<T, (Const<N>,)>,
    #[module(skip)]
    epsilon: Setting,
}

impl<const N: usize, T: Float> LayerNorm<N, T> {
    /// A layer with scales of 1, shifts of 0 and Keras's epsilon of 1e-3.
    #[must_use]
    pub fn new() -> Self {
        Self { weight: Tensor::ones(), bias: Tensor::zeros(), epsilon: Setting(1e-3) }
    }

    /// Sets what is added to each variance.
    #[must_use]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon: Setting(epsilon), ..self }
    }

    /// The layer's output. Half precision is normalised in f32.
    ///
    /// # Panics
    ///
    /// If the last axis is checked at run time and its size is not `N`.
    #[fallible]
    pub fn forward<S: Shape, K: Storage>(&self, x: &TensorBase<T, S, K>) -> Tensor<T, S>
    where
        (Const<N>,): RowOf<S>,
    {
        x.to_tensor().try_layer_norm(&self.weight, &self.bias, self.epsilon.0)
    }
}

impl<const N: usize, T: Float> Default for LayerNorm<N, T> {
    fn default() -> Self {
        Self::new()
    }
}
