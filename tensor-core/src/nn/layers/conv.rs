//! The convolutional layers.

use super::bias::{LayerBias, Vector};
use super::glorot;
use crate::element::Float;
use crate::error::Result;
use crate::ops::image::check::assert_convolves;
use crate::ops::image::conv1d::assert_slides;
use crate::ops::image::window::VALID;
use crate::random::Rng;
use crate::shape::{Const, Convolves, ConvolvesBack, ConvolvesSequences, Dim, Dyn, IntoDim, Shape};
use crate::storage::Storage;
use crate::structure::{Module, Stored};
use crate::tensor::{Tensor, TensorBase};

const FILTERS: Stored = Stored::new("weight", &[&[3], &[2], &[0], &[1]]);
const LINE_FILTERS: Stored = Stored::new("weight", &[&[2], &[1], &[0]]);

type Filters<const H: usize, const W: usize, const I: usize, const O: usize> =
    (Const<H>, Const<W>, Const<I>, Const<O>);
type LineFilters<const W: usize, const I: usize, const O: usize> = (Const<W>, Const<I>, Const<O>);

/// Channels that are not in the type may be any number of groups.
fn with_open_channels<T: Float, S: Shape>(
    x: &TensorBase<T, S, impl Storage>,
) -> Result<Tensor<T, S::WithLast<Dyn>>> {
    let x = x.to_tensor();
    Ok(x.retyped("grouped")?.tracked_as(&x))
}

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
pub struct Conv2d<
    const H: usize,
    const W: usize,
    const I: usize,
    const O: usize,
    T: Float = f32,
    B = Vector<T, O>,
> {
    /// The filters.
    #[module(__stored = FILTERS)]
    pub weight: Tensor<T, Filters<H, W, I, O>>,
    /// One for each filter, or [`NoBias`](super::NoBias).
    pub bias: B,
}

impl<const H: usize, const W: usize, const I: usize, const O: usize, T: Float, B: LayerBias<T, O>>
    Conv2d<H, W, I, O, T, B>
{
    /// A layer with Glorot-uniform weights and a bias of zeros.
    #[must_use]
    pub fn new(rng: &mut Rng) -> Self {
        Self { weight: glorot(rng, H * W * I, H * W * O), bias: B::zeros() }
    }

    /// The layer's output, with the padding, strides and dilations of `window`.
    ///
    /// # Panics
    ///
    /// As [`conv2d`](TensorBase::conv2d) does.
    #[fallible]
    pub fn forward<S: Shape, K: Storage, V: Convolves<S, Filters<H, W, I, O>>>(
        &self,
        images: &TensorBase<T, S, K>,
        window: V,
    ) -> Tensor<T, V::Output> {
        self.bias.added_to(images.try_conv2d(&self.weight, window)?)
    }

    /// The output for images whose channels are several groups of `I`, each of which feeds its own
    /// share of the filters. With an `I` of 1, it is a depthwise convolution.
    ///
    /// ```
    /// use tensor_core::{nn::Conv2d, prelude::*};
    ///
    /// let (layer, images) = (Conv2d::<3, 3, 2, 8>::new(&mut Rng::new(0)), Tensor::<f32, shape![1, 5, 5, 4]>::ones());
    /// let y: Tensor<f32, shape![1, 5, 5, 8]> = layer.grouped(&images, SAME);
    /// ```
    ///
    /// # Panics
    ///
    /// As [`conv2d_as`](TensorBase::conv2d_as) does.
    #[doc(alias = "groups", alias = "DepthwiseConv2D")]
    #[fallible]
    pub fn grouped<S: Shape, K: Storage, V: Convolves<S::WithLast<Dyn>, Filters<H, W, I, O>>>(
        &self,
        images: &TensorBase<T, S, K>,
        window: V,
    ) -> Tensor<T, V::Output> {
        const { assert_convolves::<S, Filters<H, W, I, O>, V, V::Output>(false) };
        self.bias.added_to(with_open_channels(images)?.try_conv2d(&self.weight, window)?)
    }
}

/// `O` filters of `W` steps along sequences `[batch, steps, I]`, each with a bias.
///
/// ```
/// use tensor_core::{nn::Conv1d, prelude::*};
///
/// let (layer, x) = (Conv1d::<3, 2, 8>::new(&mut Rng::new(0)), Tensor::<f32, shape![5, 9, 2]>::ones());
/// let y: Tensor<f32, shape![5, 4, 8]> = layer.forward(&x, VALID.stride(Const::<2>));
/// ```
#[derive(Module, Clone, Debug, PartialEq)]
pub struct Conv1d<const W: usize, const I: usize, const O: usize, T: Float = f32, B = Vector<T, O>>
{
    /// The filters.
    #[module(__stored = LINE_FILTERS)]
    pub weight: Tensor<T, LineFilters<W, I, O>>,
    /// One for each filter, or [`NoBias`](super::NoBias).
    pub bias: B,
}

impl<const W: usize, const I: usize, const O: usize, T: Float, B: LayerBias<T, O>>
    Conv1d<W, I, O, T, B>
{
    /// A layer with Glorot-uniform weights and a bias of zeros.
    #[must_use]
    pub fn new(rng: &mut Rng) -> Self {
        Self { weight: glorot(rng, W * I, W * O), bias: B::zeros() }
    }

    /// The layer's output, with the padding, stride and dilation of `window`.
    ///
    /// # Panics
    ///
    /// As [`conv1d`](TensorBase::conv1d) does.
    #[fallible]
    pub fn forward<S: Shape, K: Storage, V: ConvolvesSequences<S, LineFilters<W, I, O>>>(
        &self,
        sequences: &TensorBase<T, S, K>,
        window: V,
    ) -> Tensor<T, V::Output> {
        self.bias.added_to(sequences.try_conv1d(&self.weight, window)?)
    }

    /// The output for channels in groups of `I`, as in [`Conv2d::grouped`].
    ///
    /// # Panics
    ///
    /// As [`conv1d_as`](TensorBase::conv1d_as) does.
    #[fallible]
    pub fn grouped<S: Shape, K: Storage, V>(
        &self,
        sequences: &TensorBase<T, S, K>,
        window: V,
    ) -> Tensor<T, V::Output>
    where
        V: ConvolvesSequences<S::WithLast<Dyn>, LineFilters<W, I, O>>,
    {
        const { assert_slides::<S, LineFilters<W, I, O>, V, V::Output>() };
        self.bias.added_to(with_open_channels(sequences)?.try_conv1d(&self.weight, window)?)
    }

    /// The output in which each step sees only itself and earlier ones, `dilation` steps apart.
    ///
    /// # Panics
    ///
    /// If `dilation` is 0.
    #[fallible]
    pub fn causal<N: Dim, L: Dim, K: Storage>(
        &self,
        sequences: &TensorBase<T, (N, L, Const<I>), K>,
        dilation: usize,
    ) -> Tensor<T, (N, L, Const<O>)> {
        let reach = W.saturating_sub(1).saturating_mul(dilation);
        let window = VALID.padded((reach.into_dim(),), (Const::<0>,)).dilation(dilation);
        self.bias.added_to(sequences.try_conv1d_as(&self.weight, window)?)
    }
}

/// The transpose of a convolution, which enlarges NHWC images: each pixel of `I` channels adds a patch
/// of `H` by `W` pixels with `O`.
///
/// ```
/// use tensor_core::{nn::Conv2dTranspose, prelude::*};
///
/// let layer = Conv2dTranspose::<3, 3, 16, 1>::new(&mut Rng::new(0));
/// let images = Tensor::<f32, shape![5, 4, 4, 16]>::ones();
/// let y: Tensor<f32, shape![5, 8, 8, 1]> = layer.forward(&images, dims![8, 8], SAME.strides(dims![2, 2]));
/// ```
#[doc(alias = "ConvTranspose2d")]
#[derive(Module, Clone, Debug, PartialEq)]
pub struct Conv2dTranspose<
    const H: usize,
    const W: usize,
    const I: usize,
    const O: usize,
    T: Float = f32,
    B = Vector<T, O>,
> {
    /// The filters, with the outputs before the inputs, as in Keras.
    #[module(__stored = FILTERS)]
    pub weight: Tensor<T, Filters<H, W, O, I>>,
    /// One for each output channel, or [`NoBias`](super::NoBias).
    pub bias: B,
}

impl<const H: usize, const W: usize, const I: usize, const O: usize, T: Float, B: LayerBias<T, O>>
    Conv2dTranspose<H, W, I, O, T, B>
{
    /// A layer with Glorot-uniform weights and a bias of zeros.
    #[must_use]
    pub fn new(rng: &mut Rng) -> Self {
        Self { weight: glorot(rng, H * W * I, H * W * O), bias: B::zeros() }
    }

    /// Images of the height and width `size`, which `window` would convolve to those of `images`.
    ///
    /// # Panics
    ///
    /// As [`conv2d_transpose`](TensorBase::conv2d_transpose) does.
    #[fallible]
    pub fn forward<S: Shape, K: Storage, Y: IntoDim, X: IntoDim, V>(
        &self,
        images: &TensorBase<T, S, K>,
        size: (Y, X),
        window: V,
    ) -> Tensor<T, V::Output>
    where
        V: ConvolvesBack<S, Filters<H, W, O, I>, Y::Dim, X::Dim>,
    {
        self.bias.added_to(images.try_conv2d_transpose(&self.weight, size, window)?)
    }
}
