//! The fully connected layer.

use super::glorot;
use crate::element::Float;
use crate::random::Rng;
use crate::shape::{Const, MatMul, Shape};
use crate::storage::Storage;
use crate::structure::Module;
use crate::tensor::{Tensor, TensorBase};

/// `x.matmul(weight) + bias`, from `I` features on the last axis to `O`.
///
/// ```
/// use tensor_core::{nn::Dense, prelude::*};
///
/// let layer = Dense::<3, 2>::new(&mut Rng::new(0));
/// let y: Tensor<f32, shape![5, 2]> = layer.forward(&Tensor::<f32, shape![5, 3]>::ones());
/// ```
#[doc(alias = "Linear")]
#[derive(Module, Clone, Debug, PartialEq)]
pub struct Dense<const I: usize, const O: usize, T: Float = f32> {
    /// One row for each input.
    pub weight: Tensor<T, (Const<I>, Const<O>)>,
    /// One for each output.
    pub bias: Tensor<T, (Const<O>,)>,
}

impl<const I: usize, const O: usize, T: Float> Dense<I, O, T> {
    /// A layer with Glorot-uniform weights and a bias of zeros.
    #[must_use]
    pub fn new(rng: &mut Rng) -> Self {
        Self { weight: glorot(rng, I, O), bias: Tensor::zeros() }
    }

    /// The layer's output.
    ///
    /// # Panics
    ///
    /// If the last axis is checked at run time and its size is not `I`.
    #[fallible]
    pub fn forward<S, K: Storage>(
        &self,
        x: &TensorBase<T, S, K>,
    ) -> Tensor<T, S::WithLast<Const<O>>>
    where
        S: Shape + MatMul<(Const<I>, Const<O>), Output = S::WithLast<Const<O>>>,
    {
        Ok(x.try_matmul(&self.weight)? + &self.bias)
    }
}
