//! Pooling of images.

use super::conv::Plan;
use crate::element::{Element, Float, Real};
use crate::error::{Result, or_panic};
use crate::kernels::window::Window;
use crate::kernels::{Isa, Output, Strided, pool};
use crate::shape::image_sizes::assert_pools;
use crate::shape::{Dim, IntoDim, Pools, Shape, Sliding, Unset};
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

macro_rules! pools {
    ($($(#[$doc:meta])* $method:ident $try_method:ident $method_as:ident $try_method_as:ident [$bound:ident, $kernel:ident, $max:literal];)*) => {
        /// # Pooling
        ///
        /// Each takes images `[batch, height, width, channels]`, the window's height and width, and the
        /// options of a [`Window`](crate::Window). Unless those give strides, the windows lie side by
        /// side. Padding takes no part in a maximum or a mean.
        ///
        /// ```
        /// use tensor_core::{SAME, VALID, prelude::*};
        ///
        /// let x = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]].reshape(dims![1, 2, 3, 1]);
        /// assert_eq!(x.avg_pool2d(dims![2, 2], SAME), tensor![[[[3.0], [4.5]]]]);
        ///
        /// let dense = VALID.strides(dims![1, 1]);
        /// assert_eq!(x.max_pool2d(dims![2, 2], dense), tensor![[[[5.0], [6.0]]]]);
        /// assert_eq!(x.max_pool2d_as::<shape![1, 1, 1, 1]>(dims![2, 2], VALID).to_vec(), [5.0]);
        /// ```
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
                T: $bound,
            {
                or_panic(self.$try_method(size, window))
            }

            #[doc = concat!("[`", stringify!($method), "`](Self::", stringify!($method), ") with its error returned.")]
            #[inline]
            pub fn $try_method<H: IntoDim, X: IntoDim, W: Pools<S, (H::Dim, X::Dim)>>(
                &self,
                size: (H, X),
                window: W,
            ) -> Result<TensorBase<T, W::Output, K::Owned>>
            where
                T: $bound,
            {
                self.pooled::<_, _, _, _, $max>(size.0.into_dim(), size.1.into_dim(), window, pool::$kernel)
            }

            #[doc = concat!("[`", stringify!($method), "`](Self::", stringify!($method), ") with a result that the caller names, for")]
            /// any size and for generic code. Static sizes are checked when the program is built.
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
                T: $bound,
            {
                or_panic(self.$try_method_as(size, window))
            }

            #[doc = concat!("[`", stringify!($method_as), "`](Self::", stringify!($method_as), ") with its error returned.")]
            #[inline]
            pub fn $try_method_as<R: Shape>(
                &self,
                size: (impl IntoDim, impl IntoDim),
                window: impl Sliding<Dilations = Unset>,
            ) -> Result<TensorBase<T, R, K::Owned>>
            where
                T: $bound,
            {
                self.pooled::<R, _, _, _, $max>(size.0.into_dim(), size.1.into_dim(), window, pool::$kernel)
            }
        )*}
    };
}

pools! {
    /// The largest value of each channel in each window, or NaN if it holds one.
    #[doc(alias = "max_pool")]
    max_pool2d try_max_pool2d max_pool2d_as try_max_pool2d_as [Real, max_pool, true];
    /// The mean of each channel in each window.
    #[doc(alias = "avg_pool", alias = "average_pool")]
    avg_pool2d try_avg_pool2d avg_pool2d_as try_avg_pool2d_as [Float, avg_pool, false];
}

const fn name(max: bool) -> &'static str {
    if max { "max_pool2d" } else { "avg_pool2d" }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline(always)]
    fn pooled<R: Shape, H: Dim, X: Dim, W: Sliding, const MAX: bool>(
        &self,
        height: H,
        width: X,
        window: W,
        kernel: impl FnOnce(Isa, &mut Output<'_, T>, Strided<'_, T>, &Window),
    ) -> Result<TensorBase<T, R, K::Owned>> {
        const { assert_pools::<S, H, X, W, R>(name(MAX)) };
        let (size, options) = ([height.raw(), width.raw()], window.options());
        let plan = Plan::new(name(MAX), self.sizes(), size, size, options)?;
        let mut result = TensorBase::build(name(MAX), &plan.result, |out| {
            kernel(Isa::best(), out, self.strided(), &plan.window)
        })?;
        record!(result = Op::Pool2d { window: plan.window, same: options.same, max: MAX }, self);
        Ok(result)
    }
}
