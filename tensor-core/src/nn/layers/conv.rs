//! The convolutional layer.

use super::glorot;
use crate::element::Float;
use crate::kernels::functions::Add;
use crate::ops::argument::Argument;
use crate::ops::binary::binary;
use crate::random::Rng;
use crate::shape::{Const, Convolves, Shape};
use crate::storage::Storage;
use crate::structure::Module;
use crate::tensor::{Tensor, TensorBase};

/// `O` filters of `H` by `W` pixels over NHWC images with `I` channels, each with a bias.
///
/// ```
/// use tensor_core::{nn::Conv2d, prelude::*};
///
/// let layer = Conv2d::<3, 3, 1, 16>::new(&mut Rng::new(0));
/// let images = Tensor::<f32, shape![5, 8, 8, 1]>::ones();
/// let y: Tensor<f32, shape![5, 4, 4, 16]> = layer.forward(&images, SAME.strides(dims![2, 2]));
/// ```
#[derive(Module, Clone, Debug, PartialEq)]
pub struct Conv2d<const H: usize, const W: usize, const I: usize, const O: usize, T: Float = f32> {
    /// The filters.
    pub weight: Tensor<T, (Const<H>, Const<W>, Const<I>, Const<O>)>,
    /// One for each filter.
    pub bias: Tensor<T, (Const<O>,)>,
}

impl<const H: usize, const W: usize, const I: usize, const O: usize, T: Float>
    Conv2d<H, W, I, O, T>
{
    /// A layer with Glorot-uniform weights and a bias of zeros.
    #[must_use]
    pub fn new(rng: &mut Rng) -> Self {
        Self { weight: glorot(rng, H * W * I, H * W * O), bias: Tensor::zeros() }
    }

    /// The layer's output, with the padding, strides and dilations of `window`.
    ///
    /// # Panics
    ///
    /// As [`conv2d`](TensorBase::conv2d) does.
    #[fallible]
    pub fn forward<
        S: Shape,
        K: Storage,
        V: Convolves<S, (Const<H>, Const<W>, Const<I>, Const<O>)>,
    >(
        &self,
        images: &TensorBase<T, S, K>,
        window: V,
    ) -> Tensor<T, V::Output> {
        // `+` would need a bound that says what the convolution has already seen to.
        let mut sums = images.try_conv2d(&self.weight, window)?;
        binary::<Add, T, _, _, _, _, _, _>(
            Argument::Owned(&mut sums),
            Argument::Borrowed(&self.bias),
        )
    }
}
