//! Convolution of images.

use crate::element::{Element, Float, needs, op};
use crate::error::{Result, or_panic};
use crate::primitives::primitive::convolve::{Convolve, Forward, Side};
use crate::shape::image_sizes::assert_convolves;
use crate::shape::message::Asserted;
use crate::shape::{Convolves, ConvolvesDepthwise, Shape, Sliding};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, TensorBase, lend};

// The const assertion is an argument, because an error from inside a macro quotes its whole call.
macro_rules! convolutions {
    ($(
        $(#[$doc:meta])* $method:ident $try_method:ident [$rule:ident, $depthwise:literal, $check:expr];
        $(#[$as_doc:meta])* $method_as:ident $try_method_as:ident;
    )*) => {
        impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {$(
            $(#[$doc])*
            ///
            /// # Panics
            ///
            /// If run-time ranks or channels do not fit, a size or step of the window is 0, or a
            /// `VALID` window is too large for the images.
            #[inline]
            #[track_caller]
            pub fn $method<F: IntoTensor<T>, W: $rule<S, F::Shape>>(
                &self,
                filter: F,
                window: W,
            ) -> TensorBase<T, W::Output, K::With<F::Storage>>
            where
                T: needs::Float<op::$method>,
            {
                or_panic(self.convolved::<_, F, _, $depthwise>(filter, window, $check))
            }

            #[doc = concat!("[`", stringify!($method), "`](Self::", stringify!($method), ") with its error returned.")]
            #[inline]
            pub fn $try_method<F: IntoTensor<T>, W: $rule<S, F::Shape>>(
                &self,
                filter: F,
                window: W,
            ) -> Result<TensorBase<T, W::Output, K::With<F::Storage>>>
            where
                T: needs::Float<op::$method>,
            {
                self.convolved::<_, F, _, $depthwise>(filter, window, $check)
            }

            #[doc = concat!("A [`", stringify!($method), "`](Self::", stringify!($method), ") whose result the caller names, for any")]
            /// size and for generic code. Static sizes are checked when the program is built.
            ///
            $(#[$as_doc])*
            ///
            /// # Panics
            ///
            /// As that does, and if run-time sizes do not give `R`.
            #[inline]
            #[track_caller]
            pub fn $method_as<R: Shape, F: IntoTensor<T>>(
                &self,
                filter: F,
                window: impl Sliding,
            ) -> TensorBase<T, R, K::With<F::Storage>>
            where
                T: needs::Float<op::$method>,
            {
                or_panic(self.convolved::<_, F, _, $depthwise>(filter, window, $check))
            }

            #[doc = concat!("[`", stringify!($method_as), "`](Self::", stringify!($method_as), ") with its error returned.")]
            #[inline]
            pub fn $try_method_as<R: Shape, F: IntoTensor<T>>(
                &self,
                filter: F,
                window: impl Sliding,
            ) -> Result<TensorBase<T, R, K::With<F::Storage>>>
            where
                T: needs::Float<op::$method>,
            {
                self.convolved::<_, F, _, $depthwise>(filter, window, $check)
            }
        )*}
    };
}

convolutions! {
    /// Images `[batch, height, width, channels]` convolved with a filter `[height, width, channels,
    /// outputs]`, which is not flipped. [`Window`](crate::Window) has the options.
    ///
    /// ```
    /// use tensor_core::{VALID, prelude::*};
    ///
    /// let images = Tensor::<f32, shape![1, 9, 9, 2]>::ones();
    /// let filter = Tensor::<f32, shape![3, 3, 2, 8]>::ones();
    /// let features = images.conv2d(&filter, VALID.strides(dims![2, 2]));
    /// assert_eq!(features, Tensor::<f32, shape![1, 4, 4, 8]>::full(18.0));
    /// ```
    #[doc(alias = "convolution", alias = "correlate2d")]
    conv2d try_conv2d [Convolves, false, const { assert_convolves::<S, F::Shape, _, _>(false) }];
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
    conv2d_as try_conv2d_as;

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
    depthwise_conv2d try_depthwise_conv2d
        [ConvolvesDepthwise, true, const { assert_convolves::<S, F::Shape, _, _>(true) }];
    /// ```
    /// use tensor_core::{VALID, prelude::*};
    ///
    /// let line = Tensor::<f32, shape![1, 1, 5003, 2]>::ones();
    /// let filter = Tensor::<f32, shape![1, 3, 2, 1]>::ones();
    /// let smooth: Tensor<f32, shape![1, 1, 5001, 2]> = line.depthwise_conv2d_as(&filter, VALID);
    /// ```
    depthwise_conv2d_as try_depthwise_conv2d_as;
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
        let primitive =
            Convolve { options: window.options(), depthwise: DEPTHWISE, finds: Side::Result };
        TensorBase::evaluate::<Forward<T, DEPTHWISE>, _>(
            primitive,
            &[self.operand(), filter.operand()],
        )
    }
}
