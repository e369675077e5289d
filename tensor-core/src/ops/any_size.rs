//! The operations that `cargo check` can see through only on the size table.

use super::extreme::assert_not_empty;
use crate::element::{Element, Real};
use crate::error::{Result, or_panic};
use crate::shape::reshape::assert_count;
use crate::shape::slice::assert_slices;
use crate::shape::{AxisOf, BroadcastsInto, No, ReshapeAnySize, Sealed, Shape, SliceOf};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase};

/// `reshape`, `slice`, `argmax` and `argmin` for every shape that is not
/// [`Concrete`](crate::shape::Concrete): one with a generic dim, or a size off the size table.
///
/// A call falls through to this trait by itself when the prelude is imported. It does the same, and
/// checks static sizes when the program is built.
///
/// Such a shape must be known where the call stands. In `let f = |w| x.matmul(w).reshape(..)` it is
/// not, so give the closure's parameter a type. A closure passed straight to `value_and_grad` or `map`
/// has one already.
pub trait AnySize<T: Element, S: Shape, K: Storage>: Sealed {
    /// See [`TensorBase::try_reshape`].
    fn try_reshape<D: ReshapeAnySize<S>>(
        &self,
        dims: D,
    ) -> Result<TensorBase<T, D::Output, K::Owned>>;

    /// See [`TensorBase::try_argmax`].
    fn try_argmax<A: AxisOf<S>>(&self, axis: A) -> Result<TensorBase<i64, A::Without, K::Owned>>
    where
        T: Real;

    /// See [`TensorBase::try_argmin`].
    fn try_argmin<A: AxisOf<S>>(&self, axis: A) -> Result<TensorBase<i64, A::Without, K::Owned>>
    where
        T: Real;

    /// See [`TensorBase::try_slice`].
    fn try_slice<I: SliceOf<S, No>>(
        &self,
        slice: I,
    ) -> Result<TensorBase<T, I::Output, K::Viewed<'_>>>;

    /// See [`TensorBase::try_assign_slice`].
    fn try_assign_slice<I: SliceOf<S, No>, V: IntoTensor<T>>(
        &mut self,
        slice: I,
        value: V,
    ) -> Result<()>
    where
        K: OwnedStorage,
        V::Shape: BroadcastsInto<I::Output>;

    /// See [`TensorBase::slice`].
    #[track_caller]
    fn slice<I: SliceOf<S, No>>(&self, slice: I) -> TensorBase<T, I::Output, K::Viewed<'_>>;

    /// See [`TensorBase::assign_slice`].
    #[track_caller]
    fn assign_slice<I: SliceOf<S, No>, V: IntoTensor<T>>(&mut self, slice: I, value: V)
    where
        K: OwnedStorage,
        V::Shape: BroadcastsInto<I::Output>;

    /// See [`TensorBase::reshape`].
    #[track_caller]
    fn reshape<D: ReshapeAnySize<S>>(&self, dims: D) -> TensorBase<T, D::Output, K::Owned>;

    /// See [`TensorBase::argmax`].
    #[track_caller]
    fn argmax<A: AxisOf<S>>(&self, axis: A) -> TensorBase<i64, A::Without, K::Owned>
    where
        T: Real;

    /// See [`TensorBase::argmin`].
    #[track_caller]
    fn argmin<A: AxisOf<S>>(&self, axis: A) -> TensorBase<i64, A::Without, K::Owned>
    where
        T: Real;
}

impl<T: Element, S: Shape, K: Storage> Sealed for TensorBase<T, S, K> {}

impl<T: Element, S: Shape, K: Storage> AnySize<T, S, K> for TensorBase<T, S, K> {
    #[inline]
    fn try_slice<I: SliceOf<S, No>>(
        &self,
        slice: I,
    ) -> Result<TensorBase<T, I::Output, K::Viewed<'_>>> {
        const { assert_slices::<S, I, I::Output>() };
        self.sliced("slice", slice)
    }

    #[inline]
    fn slice<I: SliceOf<S, No>>(&self, slice: I) -> TensorBase<T, I::Output, K::Viewed<'_>> {
        const { assert_slices::<S, I, I::Output>() };
        or_panic(self.sliced("slice", slice))
    }

    #[inline]
    fn try_assign_slice<I: SliceOf<S, No>, V: IntoTensor<T>>(
        &mut self,
        slice: I,
        value: V,
    ) -> Result<()>
    where
        K: OwnedStorage,
        V::Shape: BroadcastsInto<I::Output>,
    {
        const { assert_slices::<S, I, I::Output>() };
        self.write_slice::<I::Output, I, V>(slice, value)
    }

    #[inline]
    fn assign_slice<I: SliceOf<S, No>, V: IntoTensor<T>>(&mut self, slice: I, value: V)
    where
        K: OwnedStorage,
        V::Shape: BroadcastsInto<I::Output>,
    {
        const { assert_slices::<S, I, I::Output>() };
        or_panic(self.write_slice::<I::Output, I, V>(slice, value))
    }

    #[inline]
    fn try_reshape<D: ReshapeAnySize<S>>(
        &self,
        dims: D,
    ) -> Result<TensorBase<T, D::Output, K::Owned>> {
        const { assert_count::<S, D::Output>() };
        self.reshape_by(dims)
    }

    #[inline]
    fn reshape<D: ReshapeAnySize<S>>(&self, dims: D) -> TensorBase<T, D::Output, K::Owned> {
        const { assert_count::<S, D::Output>() };
        or_panic(self.reshape_by(dims))
    }

    #[inline]
    fn try_argmax<A: AxisOf<S>>(&self, axis: A) -> Result<TensorBase<i64, A::Without, K::Owned>>
    where
        T: Real,
    {
        const { assert_not_empty::<S, A>() };
        self.arg_extreme(axis, true)
    }

    #[inline]
    fn argmax<A: AxisOf<S>>(&self, axis: A) -> TensorBase<i64, A::Without, K::Owned>
    where
        T: Real,
    {
        const { assert_not_empty::<S, A>() };
        or_panic(self.arg_extreme(axis, true))
    }

    #[inline]
    fn try_argmin<A: AxisOf<S>>(&self, axis: A) -> Result<TensorBase<i64, A::Without, K::Owned>>
    where
        T: Real,
    {
        const { assert_not_empty::<S, A>() };
        self.arg_extreme(axis, false)
    }

    #[inline]
    fn argmin<A: AxisOf<S>>(&self, axis: A) -> TensorBase<i64, A::Without, K::Owned>
    where
        T: Real,
    {
        const { assert_not_empty::<S, A>() };
        or_panic(self.arg_extreme(axis, false))
    }
}
