//! Eigenvalues and eigenvectors.

use num_complex::Complex;

use super::{if_tracked, zeros};
use crate::element::{Element, Field, needs, op};
use crate::kernels::linalg;
use crate::primitives::sizes::square;
use crate::shape::compute::Later;
use crate::shape::{Shape, Square};
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The rising eigenvalues of each symmetric or Hermitian matrix, and their orthonormal vectors as
    /// columns. In each of those, the element of largest magnitude is positive.
    ///
    /// Only the lower triangle is read. A matrix that is not finite gives NaN.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let (values, vectors) = tensor![[41.0, 12.0], [12.0, 34.0]].eigh();
    /// assert_close!(values, [25.0, 50.0]);
    /// assert_close!(vectors, [[-0.6, 0.8], [0.8, 0.6]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are not square.
    #[doc(alias = "self_adjoint_eig", alias = "symmetric_eigen")]
    #[inline]
    #[fallible]
    #[allow(clippy::type_complexity)]
    pub fn eigh<Batch: Shape>(
        &self,
    ) -> (
        TensorBase<T::Real, Later<Batch, S::WithoutLast>, K::Owned>,
        TensorBase<T, Later<Batch, S>, K::Owned>,
    )
    where
        T: needs::Field<op::eigh>,
        S: Square<Batch = Batch>,
    {
        const { super::assert_not_dual::<T>() };
        in_f32!(T, wide = self => wide.try_eigh().map(|(values, v)| (values.cast(), v.cast()))?);
        if_tracked!(self: K, Eigh::<T>, "eigh" => 0, 1);
        let (batch, n) = square("eigh", self.sizes())?;
        let (mut values, mut v) = (zeros("eigh", batch, &[n])?, zeros("eigh", batch, &[n, n])?);
        self.with_room("eigh", [n; 2], |a, room| {
            linalg::eigh(Self::extent([n; 2]), a, values.make_mut(), v.make_mut(), room)
        })?;
        Ok((values, v))
    }

    /// The eigenvalues of [`eigh`](Self::eigh) alone, which takes less time.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_close!(tensor![[2.0, 1.0], [1.0, 2.0]].eigvalsh(), [1.0, 3.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are not square.
    #[doc(alias = "self_adjoint_eigvals")]
    #[inline]
    #[fallible]
    pub fn eigvalsh(&self) -> TensorBase<T::Real, S::WithoutLast, K::Owned>
    where
        T: needs::Field<op::eigvalsh>,
        S: Square,
    {
        const { super::assert_not_dual::<T>() };
        in_f32!(T, wide = self => wide.try_eigvalsh()?.cast());
        if_tracked!(self: K, Eigh::<T>, "eigvalsh" => 0);
        let (batch, n) = square("eigvalsh", self.sizes())?;
        let mut values = zeros("eigvalsh", batch, &[n])?;
        self.with_room("eigvalsh", [n; 2], |a, room| {
            linalg::eigh(Self::extent([n; 2]), a, values.make_mut(), &mut [], room)
        })?;
        Ok(values)
    }

    /// The complex eigenvalues of each square matrix, sorted by real and then imaginary part. Those of
    /// a real matrix are real, or come in pairs of exact conjugates. They have no gradient.
    ///
    /// A matrix that is not finite gives NaN. Half precision has no complex type, so generic code needs
    /// the bound `Complex<T>: Field<Real = T>`.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let values = tensor![[1.0, -2.0], [2.0, 1.0]].eigvals();
    /// assert_close!(values.real(), [1.0, 1.0]);
    /// assert_close!(values.imag(), [-2.0, 2.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are not square.
    #[doc(alias = "complex_eigenvalues")]
    #[inline]
    #[fallible]
    pub fn eigvals(&self) -> TensorBase<Complex<T::Real>, S::WithoutLast, K::Owned>
    where
        T: needs::Field<op::eigvals>,
        Complex<T::Real>: Field<Real = T::Real>,
        S: Square,
    {
        let (batch, n) = square("eigvals", self.sizes())?;
        let (mut work, mut values) = (
            self.scratch::<K::Owned>("eigvals")?,
            zeros::<_, _, K::Owned>("eigvals", batch, &[n])?,
        );
        let mut spare = zeros::<T, S::WithoutLast, K::Owned>("eigvals", batch, &[n])?;
        linalg::eigenvalues(
            Self::extent([n; 2]),
            work.make_mut(),
            spare.make_mut(),
            values.make_mut(),
        );
        record!(values = Compute::<(T, Complex<T::Real>)>::call(Eigenvalues), self);
        Ok(values)
    }
}
