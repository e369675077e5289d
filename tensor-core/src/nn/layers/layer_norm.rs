//! Layer normalisation.

use super::Setting;
use crate::element::{Float, Repr};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::shape::{AnyShape, Axes, Const, Last, SameSize, Shape};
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
    #[track_caller]
    pub fn forward<S: Shape, K: Storage>(&self, x: &TensorBase<T, S, K>) -> Tensor<T, S>
    where
        S::Last: SameSize<Const<N>>,
    {
        or_panic(self.try_forward(x))
    }

    /// [`forward`](Self::forward) with its error returned.
    pub fn try_forward<S: Shape, K: Storage>(&self, x: &TensorBase<T, S, K>) -> Result<Tensor<T, S>>
    where
        S::Last: SameSize<Const<N>>,
    {
        if x.sizes().last() != Some(&N) {
            let template = "the last axis of shape [] does not have {} features";
            return Err(Error::new(ErrorKind::Shape, "LayerNorm", template)
                .shape(x.sizes())
                .number(N));
        }
        let (x, Setting(epsilon)) = (x.to_tensor().into_shape::<AnyShape>(), self.epsilon);
        let normal = match const { size_of::<T>() < size_of::<<T as Repr>::Wide>() } {
            true => normalized(&x.cast::<f32>(), epsilon).cast(),
            false => normalized(&x, epsilon),
        };
        let y = normal * &self.weight + &self.bias;
        Ok(y.retyped("LayerNorm")?.tracked_as(&y))
    }
}

impl<const N: usize, T: Float> Default for LayerNorm<N, T> {
    fn default() -> Self {
        Self::new()
    }
}

fn normalized<T: Float>(x: &Tensor<T, AnyShape>, epsilon: f64) -> Tensor<T, AnyShape> {
    let last = Axes((Last,)).keep();
    let centered = x - x.mean(last);
    let scale = (centered.square().mean(last) + T::from_f64(epsilon)).rsqrt();
    centered * scale
}
