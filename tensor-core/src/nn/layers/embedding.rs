//! The table of learnt vectors.

use super::uniform;
use crate::element::{Float, Integer};
use crate::random::Rng;
use crate::shape::{Axes, Const, Last, NewAxis, Shape};
use crate::storage::Storage;
use crate::structure::Module;
use crate::tensor::{Tensor, TensorBase};

/// The shape `S` with `D` as a new last axis.
type Vectors<S, const D: usize> = <Axes<(Last,)> as NewAxis<S>>::With<Const<D>>;

/// A vector of `D` features for each of `N` tokens.
///
/// ```
/// use tensor_core::{nn::Embedding, prelude::*};
///
/// let words = Embedding::<1000, 16>::new(&mut Rng::new(0));
/// let vectors: Tensor<f32, shape![2, 3, 16]> = words.forward(&tensor![[5, 0, 9], [7, 7, 1]]);
/// assert_eq!(vectors.slice(s![0, 2]), words.weight.slice(s![9]));
/// ```
#[derive(Module, Clone, Debug, PartialEq)]
pub struct Embedding<const N: usize, const D: usize, T: Float = f32> {
    /// One row for each token.
    pub weight: Tensor<T, (Const<N>, Const<D>)>,
}

impl<const N: usize, const D: usize, T: Float> Embedding<N, D, T> {
    /// A table drawn evenly from within 0.05 of zero, as in Keras.
    #[must_use]
    pub fn new(rng: &mut Rng) -> Self {
        Self { weight: uniform(rng, 0.05) }
    }

    /// Each token's vector, on a new last axis.
    ///
    /// # Panics
    ///
    /// If a token is negative or not less than `N`.
    #[fallible]
    pub fn forward<I: Integer, S: Shape, K: Storage>(
        &self,
        tokens: &TensorBase<I, S, K>,
    ) -> Tensor<T, Vectors<S, D>>
    where
        Axes<(Last,)>: NewAxis<S>,
    {
        self.weight.gathered(tokens, 0, 0)
    }
}
