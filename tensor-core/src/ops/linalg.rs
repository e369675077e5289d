//! Determinants, inverses, linear systems and Cholesky factors of small matrices.

use super::moments::is_half;
use crate::element::{Element, Float, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::linalg;
use crate::kernels::small::Flat;
use crate::primitives::sizes::{right_columns, square};
use crate::shape::{Dim, Matrices, SameShape, SameSize, Shape};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend, record};

/// The shape of a square matrix, or of a batch of them.
#[diagnostic::on_unimplemented(
    message = "shape `{Self}` is not a square matrix or a batch of them",
    label = "the last two axes must be the same dim"
)]
pub trait Square: Shape {
    /// The axes before the last two.
    type Batch: Shape;
}

#[diagnostic::do_not_recommend]
impl<S: Matrices<Rows: SameSize<S::Last>>> Square for S {
    type Batch = <S as Matrices>::Batch;
}

/// The shape of `b` in `a x = b`, where `a` has shape `S`.
#[diagnostic::on_unimplemented(
    message = "cannot solve a system of shape `{S}` for a right side of shape `{Self}`",
    note = "the right side is a vector, or has the matrix's batch axes and rows, and any number of columns"
)]
pub trait RightSide<S>: Shape {}

#[diagnostic::do_not_recommend]
impl<N: Dim, S: Shape<WithoutLast: SameShape<(N,)>>> RightSide<S> for (N,) {}

#[diagnostic::do_not_recommend]
impl<B: Matrices, S: Shape<WithoutLast: SameShape<B::WithoutLast>>> RightSide<S> for B {}

/// # Linear algebra
///
/// Each takes a square matrix, or a batch of them on the last two axes, and computes half
/// precision in f32. Static shapes need no allocator. They are meant for small matrices, and have no
/// gradient.
impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The determinant of each matrix.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_close!(tensor![[1.0, 2.0], [3.0, 4.0]].determinant(), -2.0);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are not square.
    #[doc(alias = "det")]
    #[inline]
    #[fallible]
    pub fn determinant<R: Shape>(&self) -> TensorBase<T, R, K::Owned>
    where
        T: needs::Float<op::determinant>,
        S: Square<Batch = R>,
    {
        let (batch, n) = square("determinant", self.sizes())?;
        let mut work = self.scratch::<K::Owned>("determinant")?;
        let mut result = if const { is_half::<T>() } {
            work.cast::<f32>().determinants::<R>(batch, n)?.cast()
        } else {
            work.determinants(batch, n)?
        };
        record!(result = Compute::<T>::call(Determinant), self);
        Ok(result)
    }

    /// The `x` for which `self.matmul(x)` is `b`: a vector, or matrices with the same batch axes. It
    /// is quicker and more accurate than a product with the [`inverse`](Self::inverse).
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_close!(tensor![[2.0, 1.0], [1.0, 1.0]].solve([4.0, 3.0]), [1.0, 2.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit, or a matrix is singular: a pivot is 0, or no more than the
    /// rounding that has reached it.
    #[inline]
    #[fallible]
    pub fn solve<B: IntoTensor<T, Shape: RightSide<S>>>(
        &self,
        b: B,
    ) -> TensorBase<T, B::Shape, K::With<B::Storage>>
    where
        T: needs::Float<op::solve>,
        S: Square,
    {
        lend!(b);
        let (columns, n) = (right_columns(self.sizes(), b.sizes())?, self.sizes()[self.rank() - 1]);
        let mut result = b.scratch("solve")?;
        self.solve_in_place("solve", n, &mut result, columns)?;
        record!(result = Compute::<T>::call(Solve::System), self, b);
        Ok(result)
    }

    /// The inverse of each matrix.
    ///
    /// ```
    /// # use tensor_core::prelude::*;
    /// assert_close!(tensor![[2.0, 1.0], [1.0, 1.0]].inverse(), [[1.0, -1.0], [-1.0, 2.0]]);
    /// assert!(inline![[1.0, 2.0], [2.0, 4.0]].try_inverse().is_err());
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes are not square, or a matrix is singular, as for [`solve`](Self::solve).
    #[doc(alias = "inv")]
    #[inline]
    #[fallible]
    pub fn inverse(&self) -> TensorBase<T, S, K::Owned>
    where
        T: needs::Float<op::inverse>,
        S: Square,
    {
        let mut result = 'found: {
            if const { matches!((S::LEN, S::SIZES), (Some(4), [2, 2])) && !is_half::<T>() } {
                let x = Flat::new(self.strided());
                let matrix = [*x.get(0), *x.get(1), *x.get(2), *x.get(3)];
                if let Some(inverse) = linalg::inverse_of_two(matrix) {
                    break 'found TensorBase::build("inverse", S::SIZES, |out| {
                        out.extend_from_slice(&inverse)
                    })?;
                }
                core::hint::cold_path();
            }
            self.inverse_by_elimination()?
        };
        record!(result = Compute::<T>::call(Solve::Inverse), self);
        Ok(result)
    }

    #[inline(always)]
    fn inverse_by_elimination(&self) -> Result<TensorBase<T, S, K::Owned>>
    where
        T: Float,
    {
        let (_, n) = square("inverse", self.sizes())?;
        let mut result = TensorBase::build("inverse", self.sizes(), |out| {
            let matrices = out.fill(T::ZERO).chunks_exact_mut((n * n).max(1));
            matrices.for_each(|matrix| (0..n).for_each(|k| matrix[k * n + k] = T::ONE));
        })?;
        self.solve_in_place("inverse", n, &mut result, n)?;
        Ok(result)
    }

    /// For each matrix, the lower triangular `l` for which `l` times its transpose is that matrix. Only
    /// the lower triangle is read.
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
    pub fn cholesky(&self) -> TensorBase<T, S, K::Owned>
    where
        T: needs::Float<op::cholesky>,
        S: Square,
    {
        let (_, n) = square("cholesky", self.sizes())?;
        let work = self.scratch::<K::Owned>("cholesky")?;
        let mut result = match const { is_half::<T>() } {
            true => work.cast::<f32>().factored(n)?.cast(),
            false => work.factored(n)?,
        };
        record!(result = Compute::<T>::call(Cholesky), self);
        Ok(result)
    }

    /// An untracked tensor of the same elements, to be changed.
    #[inline(always)]
    fn scratch<L: OwnedStorage>(&self, operation: &'static str) -> Result<TensorBase<T, S, L>> {
        TensorBase::share(operation, self.parts())
    }

    #[inline(always)]
    fn solve_in_place<R: Shape, L: OwnedStorage>(
        &self,
        operation: &'static str,
        n: usize,
        b: &mut TensorBase<T, R, L>,
        columns: usize,
    ) -> Result<()>
    where
        T: Float,
    {
        let work = self.scratch::<K::Owned>(operation)?;
        if const { !is_half::<T>() } {
            return work.solve_each(operation, n, b.make_mut(), columns);
        }
        let mut wide = b.cast::<f32>();
        work.cast::<f32>().solve_each(operation, n, wide.make_mut(), columns)?;
        *b = wide.cast();
        Ok(())
    }
}

/// The kernels on each matrix of an untracked tensor of f32 or f64, which they overwrite.
impl<T: Float, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    #[inline(always)]
    fn determinants<R: Shape>(&mut self, batch: &[usize], n: usize) -> Result<TensorBase<T, R, K>> {
        let work = self.make_mut();
        TensorBase::build("determinant", batch, |out| {
            out.extend_with(out.remaining(), |i| linalg::determinant(nth(work, i, n * n), n))
        })
    }

    #[inline(always)]
    fn factored(mut self, n: usize) -> Result<Self> {
        if self.make_mut().chunks_exact_mut((n * n).max(1)).all(|a| linalg::cholesky(a, n)) {
            return Ok(self);
        }
        Err(Error::new(ErrorKind::Value, "cholesky", "the matrix is not positive definite"))
    }

    #[inline(always)]
    fn solve_each(
        mut self,
        operation: &'static str,
        n: usize,
        b: &mut [T],
        columns: usize,
    ) -> Result<()> {
        let mut spare = self.clone();
        let spare = spare.make_mut();
        for (i, a) in self.make_mut().chunks_exact_mut((n * n).max(1)).enumerate() {
            if !linalg::solve(a, n, nth(b, i, n * columns), columns, spare) {
                return Err(Error::new(ErrorKind::Value, operation, "the matrix is singular"));
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn nth<T>(matrices: &mut [T], index: usize, len: usize) -> &mut [T] {
    &mut matrices[index * len..][..len]
}
