//! Cholesky factors, and systems whose matrix is triangular.

use super::{SINGULAR, ensure};
use crate::element::{Element, Field, needs, op};
use crate::error::Result;
use crate::kernels::linalg::{self, Triangular};
use crate::primitives::sizes::{right_columns, square};
use crate::shape::compute::Later;
use crate::shape::{RightSide, Shape, Square};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend, record};

/// The part of a matrix that [`triangular_solve`](TensorBase::triangular_solve) reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Triangle {
    /// The diagonal and what is below it.
    Lower,
    /// The diagonal and what is above it.
    Upper,
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// For each matrix, the lower triangular `l` for which `l` times its conjugate transpose is that
    /// matrix. Only the lower triangle is read. Keep `l` to [`cholesky_solve`](Self::cholesky_solve) with it.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_close!(tensor![[4.0, 2.0], [2.0, 10.0]].cholesky(), [[2.0, 0.0], [1.0, 3.0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are not square, or a matrix is not positive definite by more than rounding.
    #[inline]
    #[fallible]
    pub fn cholesky<Batch: Shape>(&self) -> TensorBase<T, Later<Batch, S>, K::Owned>
    where
        T: needs::Field<op::cholesky>,
        S: Square<Batch = Batch>,
    {
        in_f32!(T, wide = self => wide.try_cholesky()?.cast());
        let (_, n) = square("cholesky", self.sizes())?;
        let mut result = self.scratch::<K::Owned>("cholesky")?;
        let found = linalg::cholesky(Self::extent([n; 2]), result.make_mut());
        ensure(found, "cholesky", "the matrix is not positive definite")?;
        record!(result = Compute::<T>::call(Cholesky), self);
        Ok(result)
    }

    /// [`solve`](Self::solve) for the matrix whose [`cholesky`](Self::cholesky) factor this is.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let factor = tensor![[4.0, 2.0], [2.0, 10.0]].cholesky();
    /// assert_close!(factor.cholesky_solve([6.0, 12.0]), [1.0, 1.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit, or the diagonal has a zero.
    #[doc(alias = "cho_solve")]
    #[inline]
    #[fallible]
    pub fn cholesky_solve<B: IntoTensor<T, Shape: RightSide<S>>>(
        &self,
        b: B,
    ) -> TensorBase<T, B::Shape, K::With<B::Storage>>
    where
        T: needs::Field<op::cholesky_solve>,
        S: Square,
    {
        lend!(b);
        self.substituted_twice(b)
    }

    /// [`solve`](Self::solve) for a triangular matrix. The rest of it is not read.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// use tensor_core::Triangle;
    ///
    /// let a = tensor![[2.0, 0.0], [1.0, 3.0]];
    /// assert_close!(a.triangular_solve([2.0, 7.0], Triangle::Lower), [1.0, 2.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit, or the diagonal has a zero.
    #[doc(alias = "solve_triangular")]
    #[inline]
    #[fallible]
    pub fn triangular_solve<B: IntoTensor<T, Shape: RightSide<S>>>(
        &self,
        b: B,
        triangle: Triangle,
    ) -> TensorBase<T, B::Shape, K::With<B::Storage>>
    where
        T: needs::Field<op::triangular_solve>,
        S: Square,
    {
        lend!(b);
        self.substituted(
            "triangular_solve",
            Triangular { lower: triangle == Triangle::Lower, ..Triangular::LOWER },
            b,
        )
    }
}

impl<T: Field, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline(always)]
    fn substituted_twice<R: Shape, L: OwnedStorage>(
        &self,
        b: &TensorBase<T, R, impl Storage>,
    ) -> Result<TensorBase<T, R, L>> {
        in_f32!(T, wide = self => wide.substituted_twice::<R, L>(&b.cast())?.cast());
        let halfway = self.substituted::<R, L>("cholesky_solve", Triangular::LOWER, b)?;
        self.substituted(
            "cholesky_solve",
            Triangular { adjoint: true, ..Triangular::LOWER },
            &halfway,
        )
    }

    #[inline(always)]
    fn substituted<R: Shape, L: OwnedStorage>(
        &self,
        operation: &'static str,
        how: Triangular,
        b: &TensorBase<T, R, impl Storage>,
    ) -> Result<TensorBase<T, R, L>> {
        in_f32!(T, wide = self => wide.substituted::<R, L>(operation, how, &b.cast())?.cast());
        let (_, n) = square(operation, self.sizes())?;
        let columns = right_columns(operation, self.sizes(), b.sizes())?;
        let mut result = b.scratch::<L>(operation)?;
        let found = self.in_order(
            operation,
            #[inline(always)]
            |a| linalg::triangular_solve(Self::extent([n; 2]), how, a, result.make_mut(), columns),
        )?;
        ensure(found, operation, SINGULAR)?;
        record!(result = Compute::<T>::call(Solve::Triangular(how)), self, b);
        Ok(result)
    }
}
