//! Convolution of images.

use super::bare::{Convolution, convolve, is_bare};
use super::check::assert_convolves;
use crate::element::{Element, Float, needs, op};
use crate::error::Result;
use crate::primitives::primitive::convolve::{Convolve, Forward, Side};
use crate::shape::message::Asserted;
use crate::shape::{Convolves, ConvolvesDepthwise, Shape, Sliding};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, TensorBase, lend};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// Images `[batch, height, width, channels]` convolved with a filter `[height, width, channels,
    /// outputs]`, which is not flipped. [`Window`](crate::Window) has the options, and
    /// [`conv2d_as`](Self::conv2d_as) the rule for groups of channels.
    ///
    /// ```
    /// use tensor_core::{VALID, prelude::*};
    ///
    /// let images = Tensor::<f32, shape![1, 9, 9, 2]>::ones();
    /// let filter = Tensor::<f32, shape![3, 3, 2, 8]>::ones();
    /// let features = images.conv2d(&filter, VALID.strides(dims![2, 2]));
    /// assert_eq!(features, Tensor::<f32, shape![1, 4, 4, 8]>::full(18.0));
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time ranks or channels do not fit, a size or step of the window is 0, or a
    /// `VALID` window is too large for the images.
    #[doc(alias = "convolution", alias = "correlate2d")]
    #[cfg_attr(target_os = "none", inline(always))]
    #[fallible]
    pub fn conv2d<F: IntoTensor<T>, W: Convolves<S, F::Shape>>(
        &self,
        filter: F,
        window: W,
    ) -> TensorBase<T, W::Output, K::With<F::Storage>>
    where
        T: needs::Float<op::conv2d>,
    {
        self.convolved::<_, F, _, false>(
            filter,
            window,
            const { assert_convolves::<S, F::Shape, _, _>(false) },
        )
    }

    /// A [`conv2d`](Self::conv2d) whose result the caller names, for any
    /// size and for generic code. Static sizes are checked when the program is built.
    ///
    /// If the images have several times the filter's channels, each such group feeds its own share of
    /// the outputs. The plain form allows that only where the channels are `None`.
    ///
    /// ```
    /// use tensor_core::{SAME, prelude::*};
    ///
    /// let images = Tensor::<f32, shape![1, 5, 5, 4]>::ones();
    /// let filter = Tensor::<f32, shape![3, 3, 2, 6]>::ones();
    /// let grouped: Tensor<f32, shape![1, 5, 5, 6]> = images.conv2d_as(&filter, SAME);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time sizes do not give `R`.
    #[cfg_attr(target_os = "none", inline(always))]
    #[fallible]
    pub fn conv2d_as<R: Shape, F: IntoTensor<T>>(
        &self,
        filter: F,
        window: impl Sliding,
    ) -> TensorBase<T, R, K::With<F::Storage>>
    where
        T: needs::Float<op::conv2d>,
    {
        self.convolved::<_, F, _, false>(
            filter,
            window,
            const { assert_convolves::<S, F::Shape, _, _>(false) },
        )
    }

    /// Each channel of images `[batch, height, width, channels]` convolved with its own filters, from
    /// `[height, width, channels, multiplier]`. The result has `channels * multiplier` channels.
    ///
    /// ```
    /// use tensor_core::{VALID, prelude::*};
    ///
    /// let pixel = tensor![[[[1.0, 10.0]]]];
    /// let filter = tensor![[[[1.0, 2.0], [3.0, 4.0]]]];
    /// assert_eq!(pixel.depthwise_conv2d(filter, VALID), tensor![[[[1.0, 2.0, 30.0, 40.0]]]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time ranks or channels do not fit, a size or step of the window is 0, or a
    /// `VALID` window is too large for the images.
    #[cfg_attr(target_os = "none", inline(always))]
    #[fallible]
    pub fn depthwise_conv2d<F: IntoTensor<T>, W: ConvolvesDepthwise<S, F::Shape>>(
        &self,
        filter: F,
        window: W,
    ) -> TensorBase<T, W::Output, K::With<F::Storage>>
    where
        T: needs::Float<op::depthwise_conv2d>,
    {
        self.convolved::<_, F, _, true>(
            filter,
            window,
            const { assert_convolves::<S, F::Shape, _, _>(true) },
        )
    }

    /// A [`depthwise_conv2d`](Self::depthwise_conv2d) whose result the caller names, for any
    /// size and for generic code. Static sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::{VALID, prelude::*};
    ///
    /// let line = Tensor::<f32, shape![1, 1, 5003, 2]>::ones();
    /// let filter = Tensor::<f32, shape![1, 3, 2, 1]>::ones();
    /// let smooth: Tensor<f32, shape![1, 1, 5001, 2]> = line.depthwise_conv2d_as(&filter, VALID);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time sizes do not give `R`.
    #[cfg_attr(target_os = "none", inline(always))]
    #[fallible]
    pub fn depthwise_conv2d_as<R: Shape, F: IntoTensor<T>>(
        &self,
        filter: F,
        window: impl Sliding,
    ) -> TensorBase<T, R, K::With<F::Storage>>
    where
        T: needs::Float<op::depthwise_conv2d>,
    {
        self.convolved::<_, F, _, true>(
            filter,
            window,
            const { assert_convolves::<S, F::Shape, _, _>(true) },
        )
    }
}

impl<T: Float, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline(always)]
    fn convolved<R: Shape, F: IntoTensor<T>, W: Sliding, const DEPTHWISE: bool>(
        &self,
        filter: F,
        window: W,
        _: Asserted<(W, R)>,
    ) -> Result<TensorBase<T, R, K::With<F::Storage>>> {
        lend!(filter);
        if const {
            is_bare::<T, R, K::With<F::Storage>>(
                Convolution::<S, F::Shape, W, R, DEPTHWISE>::GEOMETRY,
            )
        } && let Some(operands) = self.plain_with(filter)
        {
            let geometry = const { &Convolution::<S, F::Shape, W, R, DEPTHWISE>::GEOMETRY };
            return Ok(TensorBase::build_static(
                #[inline(always)]
                |out| convolve(geometry, out, operands),
            ));
        }
        let primitive =
            Convolve { options: window.options(), depthwise: DEPTHWISE, finds: Side::Result };
        TensorBase::evaluate::<Forward<T, DEPTHWISE>, _>(
            primitive,
            &[self.operand(), filter.operand()],
        )
    }
}
