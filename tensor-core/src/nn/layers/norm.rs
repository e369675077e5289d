//! Normalisation of each row by itself.

use super::{Features, check_features, settings};
use crate::element::Float;
use crate::error::{Result, or_panic};
use crate::kernels::functions::Mul;
use crate::ops::moments::{RowOf, is_half};
use crate::shape::{Axes, Const, Last, Shape};
use crate::storage::Storage;
use crate::structure::{Module, Setting};
use crate::tensor::{Tensor, TensorBase};

settings! {
    Epsilon: Some([1e-3, 1e-5]), 0.0..f64::INFINITY, "epsilon must be finite and not negative";
    RmsEpsilon: Some([1e-6; 2]), 0.0..f64::INFINITY, "epsilon must be finite and not negative";
}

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
    epsilon: Setting<Epsilon>,
}

impl<const N: usize, T: Float> LayerNorm<N, T> {
    /// A layer with scales of 1, shifts of 0 and Keras's epsilon of 1e-3.
    #[must_use]
    pub fn new() -> Self {
        Self { weight: Tensor::ones(), bias: Tensor::zeros(), epsilon: Setting::unchosen() }
    }

    /// Sets what is added to each variance.
    ///
    /// # Panics
    ///
    /// If it is negative or not finite.
    #[must_use]
    #[track_caller]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon: or_panic(Setting::chosen("LayerNorm", epsilon)), ..self }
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
        x.to_tensor().try_layer_norm(&self.weight, &self.bias, self.epsilon.value)
    }
}

impl<const N: usize, T: Float> Default for LayerNorm<N, T> {
    fn default() -> Self {
        Self::new()
    }
}

/// Divides the `N` features on the last axis by their root mean square, then scales each.
///
/// ```
/// use tensor_core::{nn::RmsNorm, prelude::*};
///
/// assert_close!(RmsNorm::<2>::new().forward(&tensor![[1.0, -7.0]]), [[0.2, -1.4]]);
/// ```
#[doc(alias = "RMSNormalization", alias = "RMSNorm")]
#[derive(Module, Clone, Debug, PartialEq)]
pub struct RmsNorm<const N: usize, T: Float = f32> {
    /// Each feature's scale.
    pub weight: Tensor<T, (Const<N>,)>,
    epsilon: Setting<RmsEpsilon>,
}

impl<const N: usize, T: Float> RmsNorm<N, T> {
    /// A layer with scales of 1 and Keras's epsilon of 1e-6.
    #[must_use]
    pub fn new() -> Self {
        Self { weight: Tensor::ones(), epsilon: Setting::unchosen() }
    }

    /// Sets what is added to each mean square.
    ///
    /// # Panics
    ///
    /// If it is negative or not finite.
    #[must_use]
    #[track_caller]
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon: or_panic(Setting::chosen("RmsNorm", epsilon)), ..self }
    }

    /// The layer's output. Half precision is normalised in f32.
    ///
    /// # Panics
    ///
    /// If the last axis is checked at run time and its size is not `N`.
    #[fallible]
    pub fn forward<S: Features<N>, K: Storage>(&self, x: &TensorBase<T, S, K>) -> Tensor<T, S> {
        fn normalised<W: Float, S: Shape>(x: Tensor<W, S>, epsilon: f64) -> Result<Tensor<W, S>> {
            let squares = x.mean_square(Axes((Last,)).keep())?;
            x.with::<Mul, _>(&(squares + W::from_f64(epsilon)).rsqrt())
        }
        check_features("RmsNorm", x.sizes(), N)?;
        let y = match const { is_half::<T>() } {
            true => normalised(x.to_tensor().cast::<f32>(), self.epsilon.value)?.cast(),
            false => normalised(x.to_tensor(), self.epsilon.value)?,
        };
        y.with::<Mul, _>(&self.weight)
    }
}

impl<const N: usize, T: Float> Default for RmsNorm<N, T> {
    fn default() -> Self {
        Self::new()
    }
}
