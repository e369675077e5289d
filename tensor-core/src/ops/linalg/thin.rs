//! The factors whose inner size is the smaller of a matrix's rows and columns: QR and the SVD.
#![allow(clippy::type_complexity, reason = "a result shows the shape of each factor")]

use super::shape::{Stated, assert_inner};
use super::{if_tracked, zeros};
use crate::element::{Element, Field, needs, op};
use crate::error::Result;
use crate::kernels::linalg;
use crate::primitives::sizes::matrices;
use crate::shape::{Concrete, Dim, Shape, Thin};
use crate::storage::Storage;
use crate::tensor::TensorBase;

/// `q` and `r`.
pub(crate) type Qr<T, Q, R, K> = (TensorBase<T, Q, K>, TensorBase<T, R, K>);
/// `u`, `s` and `v`.
pub(crate) type Svd<T, U, D, V, K> =
    (TensorBase<T, U, K>, TensorBase<<T as Field>::Real, D, K>, TensorBase<T, V, K>);

/// These are for sizes on the size table and `None`. The inner size of the factors is the smaller of
/// the rows and columns, or `None` if either is.
///
/// Other shapes get them from [`AnySize`](crate::AnySize), which takes the matrix to be tall or square.
/// An `_as` form states the inner size, for any shape.
impl<T: Element, S: Concrete, K: Storage> TensorBase<T, S, K> {
    /// For each matrix, `q` with orthonormal columns and an upper triangular `r` whose product it is.
    /// The diagonal of `r` is real and not negative.
    ///
    /// Keep them to solve, or to fit by least squares, again and again:
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// use tensor_core::Triangle;
    ///
    /// let (q, r) = inline![[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]].qr();
    /// assert_shape!(r, [2, 2]);
    /// let line = r.triangular_solve(q.transpose().matmul([1.0, 3.0, 5.0]), Triangle::Upper);
    /// assert_close!(line, [1.0, 2.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is below 2.
    #[inline]
    #[fallible]
    pub fn qr<Q: Shape, R: Shape>(&self) -> (TensorBase<T, Q, K::Owned>, TensorBase<T, R, K::Owned>)
    where
        T: needs::Field<op::qr>,
        S: Thin<Left = Q, Upper = R>,
    {
        self.qr_factors()
    }

    /// For each matrix, `u`, the falling singular values `s`, and `v`, so that it is `u * s` times the
    /// conjugate transpose of `v`. The columns of `u` and `v` are orthonormal, and in each of `v` the
    /// element of largest magnitude is positive. A matrix that is not finite gives NaN.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let a = tensor![[1.0, -4.0], [3.0, 2.0], [1.0, 1.0]];
    /// let (u, s, v) = a.svd();
    /// assert_close!((u * s).matmul(v.transpose()), a);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is below 2.
    #[inline]
    #[fallible]
    pub fn svd<U: Shape, D: Shape, V: Shape>(
        &self,
    ) -> (TensorBase<T, U, K::Owned>, TensorBase<T::Real, D, K::Owned>, TensorBase<T, V, K::Owned>)
    where
        T: needs::Field<op::svd>,
        S: Thin<Left = U, Values = D, Right = V>,
    {
        const { super::assert_not_dual::<T>() };
        self.svd_factors()
    }

    /// The singular values of [`svd`](Self::svd) alone, which takes less time.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_close!(tensor![[3.0, 0.0, 0.0], [0.0, 0.0, -4.0]].svdvals(), [4.0, 3.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is below 2.
    #[doc(alias = "singular_values")]
    #[inline]
    #[fallible]
    pub fn svdvals<D: Shape>(&self) -> TensorBase<T::Real, D, K::Owned>
    where
        T: needs::Field<op::svdvals>,
        S: Thin<Values = D>,
    {
        const { super::assert_not_dual::<T>() };
        self.singular_values()
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// [`qr`](Self::qr) with the inner size stated: the smaller of the rows and columns.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// fn of_wide<const M: usize, const N: usize>(a: &Inline<f32, shape![M, N]>) -> Inline<f32, shape![M, M]> {
    ///     a.qr_as::<Const<M>>().0
    /// }
    /// assert_close!(of_wide(&inline![[-2.0, 1.0]]), [[-1.0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes give another inner size.
    #[inline]
    #[fallible]
    pub fn qr_as<D: Dim>(
        &self,
    ) -> (TensorBase<T, S::Left, K::Owned>, TensorBase<T, S::Upper, K::Owned>)
    where
        T: needs::Field<op::qr>,
        S: Thin<Stated<D>>,
    {
        const { assert_inner::<S, D>("qr") };
        self.qr_factors()
    }

    /// [`svd`](Self::svd) with the inner size stated, as for [`qr_as`](Self::qr_as).
    ///
    /// # Panics
    ///
    /// If run-time sizes give another inner size.
    #[inline]
    #[fallible]
    pub fn svd_as<D: Dim>(
        &self,
    ) -> (
        TensorBase<T, S::Left, K::Owned>,
        TensorBase<T::Real, S::Values, K::Owned>,
        TensorBase<T, S::Right, K::Owned>,
    )
    where
        T: needs::Field<op::svd>,
        S: Thin<Stated<D>>,
    {
        const { assert_inner::<S, D>("svd") };
        const { super::assert_not_dual::<T>() };
        self.svd_factors()
    }

    /// [`svdvals`](Self::svdvals) with their number stated, as for [`qr_as`](Self::qr_as).
    ///
    /// # Panics
    ///
    /// If run-time sizes give another number.
    #[inline]
    #[fallible]
    pub fn svdvals_as<D: Dim>(&self) -> TensorBase<T::Real, S::Values, K::Owned>
    where
        T: needs::Field<op::svdvals>,
        S: Thin<Stated<D>>,
    {
        const { assert_inner::<S, D>("svdvals") };
        const { super::assert_not_dual::<T>() };
        self.singular_values()
    }
}

impl<T: Field, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline]
    pub(crate) fn qr_factors<Q: Shape, R: Shape>(&self) -> Result<Qr<T, Q, R, K::Owned>> {
        in_f32!(T, wide = self => wide.qr_factors::<Q, R>().map(|(q, r)| (q.cast(), r.cast()))?);
        if_tracked!(self: K, Qr::<T>, "qr" => 0, 1);
        let (batch, [m, n]) = matrices("qr", self.sizes())?;
        let (mut q, mut r) =
            (zeros("qr", batch, &[m, m.min(n)])?, zeros("qr", batch, &[m.min(n), n])?);
        self.with_room("qr", [m, n], |a, room| {
            linalg::qr(Self::extent([m, n]), a, q.make_mut(), r.make_mut(), room)
        })?;
        Ok((q, r))
    }

    #[inline]
    pub(crate) fn svd_factors<U: Shape, D: Shape, V: Shape>(
        &self,
    ) -> Result<Svd<T, U, D, V, K::Owned>> {
        in_f32!(T, wide = self => wide.svd_factors::<U, D, V>().map(|(u, s, v)| (u.cast(), s.cast(), v.cast()))?);
        if_tracked!(self: K, Svd::<T>, "svd" => 1, 0, 2);
        let (batch, [m, n]) = matrices("svd", self.sizes())?;
        let (k, extent) = (m.min(n), Self::extent([m, n]));
        let (mut u, mut s, mut v) = (
            zeros("svd", batch, &[m, k])?,
            zeros("svd", batch, &[k])?,
            zeros("svd", batch, &[n, k])?,
        );
        let results = (u.make_mut(), s.make_mut(), v.make_mut());
        self.with_room("svd", [m, n], |a, room| linalg::svd(extent, a, results, room))?;
        Ok((u, s, v))
    }

    #[inline]
    pub(crate) fn singular_values<D: Shape>(&self) -> Result<TensorBase<T::Real, D, K::Owned>> {
        in_f32!(T, wide = self => wide.singular_values::<D>()?.cast());
        if_tracked!(self: K, Svd::<T>, "svdvals" => 0);
        let (batch, [m, n]) = matrices("svdvals", self.sizes())?;
        let mut s = zeros("svdvals", batch, &[m.min(n)])?;
        self.with_room("svdvals", [m, n], |a, room| {
            linalg::svd(Self::extent([m, n]), a, (&mut [], s.make_mut(), &mut []), room)
        })?;
        Ok(s)
    }
}
