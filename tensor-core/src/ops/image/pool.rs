//! Pooling of images.

use super::bare::{Pooling, is_bare};
use super::check::assert_pools;
use crate::element::{Element, needs, op};
use crate::error::Result;
use crate::kernels::bare;
use crate::primitives::Compute;
use crate::primitives::primitive::pool::{self, Pool, Pooled};
use crate::shape::message::Asserted;
use crate::shape::{DimRepr, IntoDim, Pools, Shape, Sliding, Unset};
use crate::storage::Storage;
use crate::tensor::TensorBase;

/// # Pooling
///
/// Each takes images `[batch, height, width, channels]`, the window's height and width, and the
/// options of a [`Window`](crate::Window). Unless those give strides, the windows lie side by
/// side. Padding takes no part in a maximum or a mean.
impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The largest value of each channel in each window, or NaN if it holds one.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![[1, 2, 3], [4, 5, 6]].reshape(dims![1, 2, 3, 1]);
    /// assert_eq!(x.max_pool2d(dims![2, 2], VALID.strides(dims![1, 1])), tensor![[[[5], [6]]]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is not 4, a size or stride is 0, or a `VALID` window is too large for
    /// the images.
    #[doc(alias = "max_pool")]
    #[cfg_attr(target_os = "none", inline(always))]
    #[fallible]
    pub fn max_pool2d<H: IntoDim, X: IntoDim, W: Pools<S, (H::Dim, X::Dim)>>(
        &self,
        size: (H, X),
        window: W,
    ) -> TensorBase<T, W::Output, K::Owned>
    where
        T: needs::Real<op::max_pool2d>,
    {
        let checked = const { assert_pools::<S, _, _, _, _>("max_pool2d") };
        self.pooled::<pool::Max<T>, bare::Largest<T>, _, _, _, _>(
            size,
            window,
            checked,
            Pooled::Max,
        )
    }

    /// [`max_pool2d`](Self::max_pool2d) with a result that the caller names, for
    /// any size and for generic code. Static sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let line = Tensor::<f32, shape![1, 1, 10002, 1]>::ones();
    /// let peaks = line.max_pool2d_as::<shape![1, 1, 5001, 1]>(dims![1, 2], VALID);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time sizes do not give `R`.
    #[cfg_attr(target_os = "none", inline(always))]
    #[fallible]
    pub fn max_pool2d_as<R: Shape>(
        &self,
        size: (impl IntoDim, impl IntoDim),
        window: impl Sliding<Dilations = Unset>,
    ) -> TensorBase<T, R, K::Owned>
    where
        T: needs::Real<op::max_pool2d>,
    {
        let checked = const { assert_pools::<S, _, _, _, _>("max_pool2d") };
        self.pooled::<pool::Max<T>, bare::Largest<T>, _, _, _, _>(
            size,
            window,
            checked,
            Pooled::Max,
        )
    }

    /// The mean of each channel in each window.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]].reshape(dims![1, 2, 3, 1]);
    /// assert_eq!(x.avg_pool2d(dims![2, 2], SAME), tensor![[[[3.0], [4.5]]]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is not 4, a size or stride is 0, or a `VALID` window is too large for
    /// the images.
    #[doc(alias = "avg_pool", alias = "average_pool")]
    #[cfg_attr(target_os = "none", inline(always))]
    #[fallible]
    pub fn avg_pool2d<H: IntoDim, X: IntoDim, W: Pools<S, (H::Dim, X::Dim)>>(
        &self,
        size: (H, X),
        window: W,
    ) -> TensorBase<T, W::Output, K::Owned>
    where
        T: needs::Float<op::avg_pool2d>,
    {
        let checked = const { assert_pools::<S, _, _, _, _>("avg_pool2d") };
        self.pooled::<pool::Mean<T>, bare::Mean<T>, _, _, _, _>(size, window, checked, Pooled::Mean)
    }

    /// [`avg_pool2d`](Self::avg_pool2d) with a result that the caller names, for
    /// any size and for generic code. Static sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let line = Tensor::<f32, shape![1, 1, 10002, 1]>::ones();
    /// let means = line.avg_pool2d_as::<shape![1, 1, 5001, 1]>(dims![1, 2], VALID);
    /// ```
    ///
    /// # Panics
    ///
    /// As that does, and if run-time sizes do not give `R`.
    #[cfg_attr(target_os = "none", inline(always))]
    #[fallible]
    pub fn avg_pool2d_as<R: Shape>(
        &self,
        size: (impl IntoDim, impl IntoDim),
        window: impl Sliding<Dilations = Unset>,
    ) -> TensorBase<T, R, K::Owned>
    where
        T: needs::Float<op::avg_pool2d>,
    {
        let checked = const { assert_pools::<S, _, _, _, _>("avg_pool2d") };
        self.pooled::<pool::Mean<T>, bare::Mean<T>, _, _, _, _>(size, window, checked, Pooled::Mean)
    }

    #[inline(always)]
    fn pooled<Types, F: bare::Fold<Element = T>, R: Shape, H: IntoDim, X: IntoDim, W: Sliding>(
        &self,
        (height, width): (H, X),
        window: W,
        _: Asserted<(H, X, W, R)>,
        finds: Pooled,
    ) -> Result<TensorBase<T, R, K::Owned>>
    where
        Pool: Compute<Types, Out = T>,
    {
        if const { is_bare::<T, R, K::Owned>(Pooling::<S, H, X, W, R>::GEOMETRY) }
            && self.is_plain()
        {
            return Ok(self.pooled_barely::<F, R>(const { &Pooling::<S, H, X, W, R>::GEOMETRY }));
        }
        let (size, options) = ([height.into_dim().raw(), width.into_dim().raw()], window.options());
        TensorBase::evaluate(Pool { size, options, finds }, &[self.operand()])
    }
}
