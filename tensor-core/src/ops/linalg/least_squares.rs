//! Least squares, the pseudo-inverse and the rank.

use super::{ensure, zeros};
use crate::element::{Element, Field, needs, op};
use crate::error::Result;
use crate::kernels::linalg;
use crate::primitives::sizes::{matrices, right_columns};
use crate::shape::{Matrices, RightSide, Shape};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The `x` that brings `self.matmul(x)` nearest to `b`, and the shortest if several do. `b` is a
    /// vector for one matrix, or matrices with the same batch axes. A matrix that is not finite gives NaN.
    ///
    /// Columns that are independent count as such whatever their units, so a polynomial fit keeps its
    /// small terms. With each column scaled to a like size, the least singular value must be more than
    /// rounding: above the largest, times the precision, times the longer side or `8 * (shorter + 2)`
    /// if that is less. Otherwise the singular values below that share are left out.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// let ones_and_times = tensor![[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]];
    /// assert_close!(ones_and_times.lstsq([1.0, 4.0, 4.0]), [1.5, 1.5]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit.
    #[doc(alias = "least_squares")]
    #[inline]
    #[fallible]
    pub fn lstsq<B: IntoTensor<T, Shape: RightSide<S, Solution = R>>, R: Shape>(
        &self,
        b: B,
    ) -> TensorBase<T, R, K::With<B::Storage>>
    where
        T: needs::Field<op::lstsq>,
    {
        const { super::assert_not_dual::<T>() };
        lend!(b);
        self.fitted(b)
    }

    /// The Moore-Penrose inverse of each matrix, from the singular values that
    /// [`matrix_rank`](Self::matrix_rank) counts. A matrix that is not finite gives NaN.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_close!(tensor![[1.0, 2.0]].pinv(), [[0.2], [0.4]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is below 2.
    #[doc(alias = "pseudo_inverse")]
    #[inline]
    #[fallible]
    pub fn pinv<R: Shape>(&self) -> TensorBase<T, R, K::Owned>
    where
        T: needs::Field<op::pinv>,
        S: Matrices<Transposed = R>,
    {
        const { super::assert_not_dual::<T>() };
        in_f32!(T, wide = self => wide.try_pinv()?.cast());
        let (batch, [m, n]) = matrices("pinv", self.sizes())?;
        let mut result = zeros::<T, R, K::Owned>("pinv", batch, &[n, m])?;
        self.with_room("pinv", [m, n], |a, room| {
            linalg::least_squares(
                Self::extent([m, n]),
                a,
                (None, m),
                result.make_mut(),
                false,
                room,
            )
        })?;
        record!(result = Compute::<T>::call(PseudoInverse { balanced: false }), self);
        Ok(result)
    }

    /// How many singular values of each matrix are more than rounding: above the largest, times the
    /// precision, times the longer side or 4,096 if that is less.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_eq!(tensor![[1.0, 2.0], [2.0, 4.0]].matrix_rank().item(), 1);
    /// ```
    ///
    /// # Panics
    ///
    /// If a run-time rank is below 2, or a matrix is not finite.
    #[inline]
    #[fallible]
    pub fn matrix_rank<R: Shape>(&self) -> TensorBase<i64, R, K::Owned>
    where
        T: needs::Field<op::matrix_rank>,
        S: Matrices<Batch = R>,
    {
        in_f32!(T, wide = self => wide.try_matrix_rank()?);
        let (batch, sizes) = matrices("matrix_rank", self.sizes())?;
        let mut result = zeros::<i64, R, K::Owned>("matrix_rank", batch, &[])?;
        let found = self.with_room("matrix_rank", sizes, |a, room| {
            linalg::rank(Self::extent(sizes), a, result.make_mut(), room)
        })?;
        ensure(found, "matrix_rank", "the matrix is not finite")?;
        record!(result = Compute::<T>::call(Rank), self);
        Ok(result)
    }
}

impl<T: Field, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline]
    fn fitted<R: Shape, L: OwnedStorage>(
        &self,
        b: &TensorBase<T, impl Shape, impl Storage>,
    ) -> Result<TensorBase<T, R, L>> {
        in_f32!(T, wide = self => wide.fitted::<R, L>(&b.cast())?.cast());
        let (batch, [m, n]) = matrices("lstsq", self.sizes())?;
        let columns = right_columns("lstsq", self.sizes(), b.sizes())?;
        #[cfg(feature = "alloc")]
        if const { <L as crate::storage::Kind>::TRACKS } && (self.is_tracked() || b.is_tracked()) {
            use crate::primitives::primitive::identity::Agreement;
            use crate::primitives::primitive::{Compute, MatMul, PseudoInverse};
            let axes = (0..batch.len()).map(|axis| [axis; 2]).collect();
            let agreement = Agreement { operation: "lstsq", axes, may_stretch: false };
            let inverse = Compute::<T>::call(PseudoInverse { balanced: true })
                .apply(&mut [self.untyped()])?;
            let inverse = agreement.of(inverse, &b.untyped())?;
            let product = Compute::<(T,)>::call(MatMul).apply(&mut [inverse, b.untyped()])?;
            return TensorBase::typed("lstsq", &product);
        }
        let mut x = zeros("lstsq", batch, &[n, columns][..b.sizes().len().min(2)])?;
        b.in_order("lstsq", |b| {
            self.with_room("lstsq", [m, n], |a, room| {
                linalg::least_squares(
                    Self::extent([m, n]),
                    a,
                    (Some(b), columns),
                    x.make_mut(),
                    true,
                    room,
                )
            })
        })??;
        Ok(x)
    }
}
