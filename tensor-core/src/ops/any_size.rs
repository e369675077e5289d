//! The operations that `cargo check` can see through only on the size table.

use super::diagonal::assert_wide;
use super::extreme::assert_not_empty;
use super::linalg::shape::{Stated, assert_inner};
use super::linalg::thin::{Qr, Svd};
use super::narrow::assert_narrows;
use super::reshape::shape::assert_count;
use super::slice::shape::assert_slices;
use super::top_k::{Top, assert_enough};
use crate::element::{Element, needs, op};
use crate::primitives::route::Route;
use crate::shape::axis::NarrowAxis;
use crate::shape::{
    AxisOf, BroadcastsInto, IntoDim, Matrices, No, ReshapeAnySize, Sealed, Shape, ShapeParts,
    SliceOf, Thin,
};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, assert_single};

/// `reshape`, `slice`, `narrow`, `argmax`, `argmin`, `top_k`, `diag_part`, `qr`, `svd`, `svdvals` and
/// `item` for every shape that is not [`Concrete`](crate::shape::Concrete): one with a generic dim, or a
/// size off the size table.
///
/// A call falls through to this trait by itself when the prelude is imported. It does the same, and
/// checks static sizes when the program is built. To give a concrete shape a generic length or count,
/// name the trait, as in `AnySize::top_k(&x, Const::<K>)`.
///
/// Such a shape must be known where the call stands. In `let f = |w| x.matmul(w).reshape(..)` it is
/// not, so give the closure's parameter a type. A closure passed straight to `value_and_grad` or `map`
/// has one already.
#[declare(pub trait AnySize<T: Element, S: Shape, K: Storage>: Sealed)]
impl<T: Element, S: Shape, K: Storage> AnySize<T, S, K> for TensorBase<T, S, K> {
    /// See [`TensorBase::slice`].
    fn slice<I: SliceOf<S, No>>(
        &self,
        slice: I,
    ) -> TensorBase<T, I::Output, K::Part<'_, I::Output>> {
        const { assert_slices::<S, I, I::Output>() };
        self.sliced("slice", slice).map(Self::as_part)
    }

    /// See [`TensorBase::slice_mut`].
    fn slice_mut<I: SliceOf<S, No>>(&mut self, slice: I) -> crate::ViewMut<'_, T, I::Output>
    where
        K: OwnedStorage,
    {
        const { assert_slices::<S, I, I::Output>() };
        self.view_mut().into_slice(slice)
    }

    /// See [`TensorBase::assign_slice`].
    fn assign_slice<I: SliceOf<S, No>, V: IntoTensor<T>>(&mut self, slice: I, value: V)
    where
        K: OwnedStorage,
        V::Shape: BroadcastsInto<I::Output>,
    {
        const { assert_slices::<S, I, I::Output>() };
        self.write_slice::<I::Output, I, V>(slice, value)
    }

    /// See [`TensorBase::reshape`].
    fn reshape<D: ReshapeAnySize<S>>(&self, dims: D) -> TensorBase<T, D::Output, K::Owned> {
        const { assert_count::<S, D::Output>() };
        self.reshape_by(dims)
    }

    /// See [`TensorBase::argmax`].
    fn argmax<A: AxisOf<S>>(&self, axis: A) -> TensorBase<i64, A::Without, K::Owned>
    where
        T: needs::Real<op::argmax>,
    {
        const { assert_not_empty::<S, A>() };
        self.arg_extreme(axis, true)
    }

    /// See [`TensorBase::argmin`].
    fn argmin<A: AxisOf<S>>(&self, axis: A) -> TensorBase<i64, A::Without, K::Owned>
    where
        T: needs::Real<op::argmin>,
    {
        const { assert_not_empty::<S, A>() };
        self.arg_extreme(axis, false)
    }

    /// See [`TensorBase::item`].
    #[must_use]
    fn item(&self) -> T {
        const { assert_single::<S>() };
        self.only_element()
    }

    /// See [`TensorBase::narrow`].
    fn narrow<L: IntoDim, A: NarrowAxis<S>>(
        &self,
        start: usize,
        len: L,
        axis: A,
    ) -> TensorBase<T, A::Part<L::Dim>, K::Part<'_, A::Part<L::Dim>>> {
        const { assert_narrows::<S, A, L>() };
        self.narrowed(start, len, axis)
    }

    /// See [`TensorBase::top_k`].
    fn top_k<D: IntoDim>(&self, k: D) -> Top<T, S::WithLast<D::Dim>, K::Owned>
    where
        T: needs::Real<op::top_k>,
    {
        const { assert_enough::<S, D>() };
        self.largest(k)
    }

    /// See [`TensorBase::diag_part`]. The matrices must have no more rows than columns.
    fn diag_part(&self) -> TensorBase<T, S::WithoutLast, K::Owned>
    where
        S: Matrices,
    {
        const { assert_wide::<S>() };
        TensorBase::picked(Route::Diagonal, &[self.operand()])
    }

    /// See [`TensorBase::qr`]. The matrix must be tall or square; [`TensorBase::qr_as`] takes a wide one.
    fn qr(&self) -> Qr<T, S::Left, S::Upper, K::Owned>
    where
        T: needs::Field<op::qr>,
        S: Thin<Stated<<S as ShapeParts>::Last>>,
    {
        const { assert_inner::<S, S::Last>("qr") };
        self.qr_factors()
    }

    /// See [`TensorBase::svd`]. The matrix must be tall or square; [`TensorBase::svd_as`] takes a wide one.
    fn svd(&self) -> Svd<T, S::Left, S::Values, S::Right, K::Owned>
    where
        T: needs::Field<op::svd>,
        S: Thin<Stated<<S as ShapeParts>::Last>>,
    {
        const { assert_inner::<S, S::Last>("svd") };
        const { super::linalg::assert_not_dual::<T>() };
        self.svd_factors()
    }

    /// See [`TensorBase::svdvals`]. The matrix must be tall or square; [`TensorBase::svdvals_as`] takes
    /// a wide one.
    fn svdvals(&self) -> TensorBase<T::Real, S::Values, K::Owned>
    where
        T: needs::Field<op::svdvals>,
        S: Thin<Stated<<S as ShapeParts>::Last>>,
    {
        const { assert_inner::<S, S::Last>("svdvals") };
        const { super::linalg::assert_not_dual::<T>() };
        self.singular_values()
    }
}

impl<T: Element, S: Shape, K: Storage> Sealed for TensorBase<T, S, K> {}
