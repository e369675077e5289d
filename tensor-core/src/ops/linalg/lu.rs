//! An LU factorisation that is kept.

use core::fmt;

use super::{SINGULAR, ensure, is_followed, zeros};
use crate::element::{Element, Field, needs, op};
use crate::kernels::linalg;
use crate::ops::moments::is_half;
use crate::primitives::sizes::{right_columns, square};
use crate::shape::{RightSide, Shape, Square};
use crate::storage::{OwnedStorage, Shared, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend};

/// A square matrix, or a batch of them, factored by [`lu`](TensorBase::lu). Each
/// [`solve`](Self::solve) then costs about as much as a product with it.
///
/// That of an `Inline` has the storage [`Fixed`](crate::storage::Fixed).
#[derive(Clone)]
pub struct Lu<T: Element, S: Shape, K: OwnedStorage = Shared> {
    /// For a gradient or a trace, and for half precision, whose factors would lose too many digits.
    matrix: TensorBase<T, S, K>,
    factors: TensorBase<T, S, K>,
    /// For each row, the power of two that it was divided by, and the row that it was exchanged with.
    rows: [TensorBase<i32, S::WithoutLast, K>; 2],
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The factors that [`solve`](Self::solve) finds, to solve with again.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let lu = inline![[2.0, 1.0], [1.0, 1.0]].lu();
    /// assert_close!(lu.solve([4.0, 3.0]), [1.0, 2.0]);
    /// assert_close!(lu.solve([[1.0], [0.0]]), [[1.0], [-1.0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are not square, or a matrix is singular, as for [`solve`](Self::solve).
    #[doc(alias = "lu_factor")]
    #[inline]
    #[fallible]
    pub fn lu(&self) -> Lu<T, S, K::Owned>
    where
        T: needs::Field<op::lu>,
        S: Square,
    {
        let (batch, n) = square("lu", self.sizes())?;
        let (mut factors, mut spare) = (self.scratch::<K::Owned>("lu")?, self.two_rows("lu", n)?);
        let mut rows: [TensorBase<i32, _, K::Owned>; 2] =
            [zeros("lu", batch, &[n])?, zeros("lu", batch, &[n])?];
        if const { is_half::<T>() } {
            self.cast::<f32>().try_lu()?;
        } else {
            let rows = rows.each_mut().map(TensorBase::make_mut);
            ensure(
                linalg::lu(Self::extent([n; 2]), factors.make_mut(), rows, spare.make_mut()),
                "lu",
                SINGULAR,
            )?;
        }
        Ok(Lu { matrix: self.owned("lu")?, factors, rows })
    }
}

impl<T: Field, S: Shape, K: OwnedStorage> Lu<T, S, K> {
    /// The matrix's [`solve`](TensorBase::solve). In half precision, or inside a gradient or a trace
    /// that follows either side, it factors the matrix again.
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit.
    #[doc(alias = "lu_solve")]
    #[inline]
    #[fallible]
    pub fn solve<B: IntoTensor<T, Shape: RightSide<S>>>(
        &self,
        b: B,
    ) -> TensorBase<T, B::Shape, K::With<B::Storage>> {
        lend!(b);
        let Self { matrix, factors, rows: [shifts, partners] } = self;
        if is_half::<T>() || is_followed(matrix) || is_followed(b) {
            return matrix.solved(b);
        }
        let columns = right_columns("solve", matrix.sizes(), b.sizes())?;
        let extent = TensorBase::<T, S, K>::extent([square("solve", matrix.sizes())?.1; 2]);
        let mut result = b.scratch::<K::With<B::Storage>>("solve")?;
        let rows = [shifts, partners]
            .map(|rows| rows.strided().as_slice().expect("`lu` wrote them in order"));
        factors
            .in_order("solve", |a| linalg::lu_solve(extent, a, rows, result.make_mut(), columns))?;
        Ok(result)
    }
}

impl<T: Element, S: Shape, K: OwnedStorage> fmt::Debug for Lu<T, S, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lu").field("matrix", &self.matrix).finish_non_exhaustive()
    }
}
