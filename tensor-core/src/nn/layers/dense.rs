//! The fully connected layer.

use core::ops::{Deref, DerefMut};

use super::bias::{LayerBias, Vector};
use super::glorot;
use crate::element::Float;
use crate::random::Rng;
use crate::shape::{Const, MatMul, Shape};
use crate::storage::Storage;
use crate::structure::{Module, Stored};
use crate::tensor::{Tensor, TensorBase};

const WEIGHT: Stored = Stored::new("weight", &[&[1], &[0]]);

/// `x.matmul(weight) + bias`, from `I` features on the last axis to `O`.
///
/// PyTorch stores the transpose of this weight. For its files, use [`Linear`] or `#[module(pytorch)]`.
///
/// ```
/// use tensor_core::{nn::Dense, prelude::*};
///
/// let layer = Dense::<3, 2>::new(&mut Rng::new(0));
/// let y: Tensor<f32, shape![5, 2]> = layer.forward(&Tensor::<f32, shape![5, 3]>::ones());
/// ```
#[derive(Module, Clone, Debug, PartialEq)]
pub struct Dense<const I: usize, const O: usize, T: Float = f32, B = Vector<T, O>> {
    /// One row for each input.
    #[module(__stored = WEIGHT)]
    pub weight: Tensor<T, (Const<I>, Const<O>)>,
    /// One for each output, or [`NoBias`](super::NoBias).
    pub bias: B,
}

impl<const I: usize, const O: usize, T: Float, B: LayerBias<T, O>> Dense<I, O, T, B> {
    /// A layer with Glorot-uniform weights and a bias of zeros.
    #[must_use]
    pub fn new(rng: &mut Rng) -> Self {
        Self { weight: glorot(rng, I, O), bias: B::zeros() }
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
        self.bias.added_to(x.try_matmul(&self.weight)?)
    }
}

/// A [`Dense`] that files hold as PyTorch's `Linear`, with one row of weights for each output. It
/// dereferences to the `Dense`.
///
/// ```
/// # #[cfg(feature = "safetensors")] {
/// use tensor_core::{io, nn::Linear, prelude::*};
///
/// let file = io::Bundle::new().tensor("weight", tensor![[1.0, 2.0], [0.0, 0.0]]).tensor("bias", tensor![0.0, 0.5]);
/// let layer: Linear<2, 2> = io::Archive::from_bytes(file.encode_safetensors()?)?.read_module("")?;
/// assert_eq!(layer.forward(&tensor![1.0, 10.0]), tensor![21.0, 0.5]);
/// # }
/// # Ok::<(), tensor_core::Error>(())
/// ```
#[derive(Module, Clone, Debug, PartialEq)]
pub struct Linear<const I: usize, const O: usize, T: Float = f32, B = Vector<T, O>>(
    #[module(rename = "", pytorch)] pub Dense<I, O, T, B>,
);

impl<const I: usize, const O: usize, T: Float, B: LayerBias<T, O>> Linear<I, O, T, B> {
    /// [`Dense::new`].
    #[must_use]
    pub fn new(rng: &mut Rng) -> Self {
        Self(Dense::new(rng))
    }
}

impl<const I: usize, const O: usize, T: Float, B> Deref for Linear<I, O, T, B> {
    type Target = Dense<I, O, T, B>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const I: usize, const O: usize, T: Float, B> DerefMut for Linear<I, O, T, B> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
