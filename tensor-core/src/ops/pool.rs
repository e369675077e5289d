//! Pooling of images.

use crate::element::{Element, needs, op};
use crate::error::{Result, or_panic};
use crate::primitives::Compute;
use crate::primitives::primitive::pool::{self, Pool, Pooled};
use crate::shape::image_sizes::assert_pools;
use crate::shape::message::Asserted;
use crate::shape::{DimRepr, IntoDim, Pools, Shape, Sliding, Unset};
use crate::storage::Storage;
use crate::tensor::TensorBase;

// The const assertion is an argument, because an error from inside a macro quotes its whole call.
macro_rules! pools {
    ($(
        $(#[$doc:meta])* $method:ident $try_method:ident [$bound:ident, $finds:ident, $check:expr];
        $(#[$as_doc:meta])* $method_as:ident $try_method_as:ident;
    )*) => {
        /// # Pooling
        ///
        /// Each takes images `[batch, height, width, channels]`, the window's height and width, and the
        /// options of a [`Window`](crate::Window). Unless those give strides, the windows lie side by
        /// side. Padding takes no part in a maximum or a mean.
        impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {$(
            $(#[$doc])*
            ///
            /// # Panics
            ///
            /// If a run-time rank is not 4, a size or stride is 0, or a `VALID` window is too large for
            /// the images.
            #[inline]
            #[track_caller]
            pub fn $method<H: IntoDim, X: IntoDim, W: Pools<S, (H::Dim, X::Dim)>>(
                &self,
                size: (H, X),
                window: W,
            ) -> TensorBase<T, W::Output, K::Owned>
            where
                T: needs::$bound<op::$method>,
            {
                or_panic(self.pooled::<pool::$finds<T>, _, _, _, _>(size, window, $check, Pooled::$finds))
            }

            #[doc = concat!("[`", stringify!($method), "`](Self::", stringify!($method), ") with its error returned.")]
            #[inline]
            pub fn $try_method<H: IntoDim, X: IntoDim, W: Pools<S, (H::Dim, X::Dim)>>(
                &self,
                size: (H, X),
                window: W,
            ) -> Result<TensorBase<T, W::Output, K::Owned>>
            where
                T: needs::$bound<op::$method>,
            {
                self.pooled::<pool::$finds<T>, _, _, _, _>(size, window, $check, Pooled::$finds)
            }

            #[doc = concat!("[`", stringify!($method), "`](Self::", stringify!($method), ") with a result that the caller names, for")]
            /// any size and for generic code. Static sizes are checked when the program is built.
            ///
            $(#[$as_doc])*
            ///
            /// # Panics
            ///
            /// As that does, and if run-time sizes do not give `R`.
            #[inline]
            #[track_caller]
            pub fn $method_as<R: Shape>(
                &self,
                size: (impl IntoDim, impl IntoDim),
                window: impl Sliding<Dilations = Unset>,
            ) -> TensorBase<T, R, K::Owned>
            where
                T: needs::$bound<op::$method>,
            {
                or_panic(self.pooled::<pool::$finds<T>, _, _, _, _>(size, window, $check, Pooled::$finds))
            }

            #[doc = concat!("[`", stringify!($method_as), "`](Self::", stringify!($method_as), ") with its error returned.")]
            #[inline]
            pub fn $try_method_as<R: Shape>(
                &self,
                size: (impl IntoDim, impl IntoDim),
                window: impl Sliding<Dilations = Unset>,
            ) -> Result<TensorBase<T, R, K::Owned>>
            where
                T: needs::$bound<op::$method>,
            {
                self.pooled::<pool::$finds<T>, _, _, _, _>(size, window, $check, Pooled::$finds)
            }
        )*}
    };
}

pools! {
    /// The largest value of each channel in each window, or NaN if it holds one.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![[1, 2, 3], [4, 5, 6]].reshape(dims![1, 2, 3, 1]);
    /// assert_eq!(x.max_pool2d(dims![2, 2], VALID.strides(dims![1, 1])), tensor![[[[5], [6]]]]);
    /// ```
    #[doc(alias = "max_pool")]
    max_pool2d try_max_pool2d
        [Real, Max, const { assert_pools::<S, _, _, _, _>(name(true)) }];
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let line = Tensor::<f32, shape![1, 1, 10002, 1]>::ones();
    /// let peaks = line.max_pool2d_as::<shape![1, 1, 5001, 1]>(dims![1, 2], VALID);
    /// ```
    max_pool2d_as try_max_pool2d_as;

    /// The mean of each channel in each window.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]].reshape(dims![1, 2, 3, 1]);
    /// assert_eq!(x.avg_pool2d(dims![2, 2], SAME), tensor![[[[3.0], [4.5]]]]);
    /// ```
    #[doc(alias = "avg_pool", alias = "average_pool")]
    avg_pool2d try_avg_pool2d
        [Float, Mean, const { assert_pools::<S, _, _, _, _>(name(false)) }];
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let line = Tensor::<f32, shape![1, 1, 10002, 1]>::ones();
    /// let means = line.avg_pool2d_as::<shape![1, 1, 5001, 1]>(dims![1, 2], VALID);
    /// ```
    avg_pool2d_as try_avg_pool2d_as;
}

const fn name(max: bool) -> &'static str {
    if max { "max_pool2d" } else { "avg_pool2d" }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline(always)]
    fn pooled<Types, R: Shape, H: IntoDim, X: IntoDim, W: Sliding>(
        &self,
        (height, width): (H, X),
        window: W,
        _: Asserted<(H, X, W, R)>,
        finds: Pooled,
    ) -> Result<TensorBase<T, R, K::Owned>>
    where
        Pool: Compute<Types, Out = T>,
    {
        let (size, options) = ([height.into_dim().raw(), width.into_dim().raw()], window.options());
        TensorBase::evaluate(Pool { size, options, finds }, &[self.operand()])
    }
}
