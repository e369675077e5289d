//! Square systems and inverses.

use super::{SINGULAR, ensure};
use crate::element::{Element, Field, needs, op};
use crate::error::Result;
use crate::kernels::linalg;
use crate::kernels::small::Flat;
use crate::primitives::sizes::{right_columns, square};
use crate::shape::compute::Later;
use crate::shape::{RightSide, Shape, Square};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend, record};

/// # Linear algebra
///
/// Each takes a matrix of real or complex floats, or a batch of them on the last two axes, and computes
/// half precision in f32. Static shapes need no allocator.
impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The `x` for which `self.matmul(x)` is `b`: a vector for one matrix, or matrices with the same
    /// batch axes. It is quicker and more accurate than a product with the [`inverse`](Self::inverse).
    /// To solve with one matrix again and again, keep its [`lu`](Self::lu).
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
        T: needs::Field<op::solve>,
        S: Square,
    {
        lend!(b);
        self.solved(b)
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
    pub fn inverse<Batch: Shape>(&self) -> TensorBase<T, Later<Batch, S>, K::Owned>
    where
        T: needs::Field<op::inverse>,
        S: Square<Batch = Batch>,
    {
        in_f32!(T, wide = self => wide.try_inverse()?.cast());
        let mut result = 'found: {
            if const { matches!((S::LEN, S::SIZES), (Some(4), [2, 2])) } {
                let x = Flat::new(self.strided());
                let matrix = [*x.get(0), *x.get(1), *x.get(2), *x.get(3)];
                let inverse = match linalg::inverse_of_two(matrix) {
                    Some(inverse) => Some(inverse),
                    None => eliminated(matrix),
                };
                ensure(inverse.is_some(), "inverse", SINGULAR)?;
                break 'found TensorBase::build("inverse", S::SIZES, |out| {
                    out.extend_from_slice(&inverse.unwrap_or(matrix))
                })?;
            }
            if const { matches!((S::LEN, S::SIZES), (Some(9), [3, 3])) } {
                let x = Flat::new(self.strided());
                if let Some(inverse) =
                    linalg::inverse_of_three(core::array::from_fn(|at| *x.get(at)))
                {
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
}

/// The inverse of a 2 x 2 matrix whose formula would lose it. Out of line, it takes no registers from the
/// usual case.
#[cold]
#[inline(never)]
fn eliminated<T: Field>([a, b, c, d]: [T; 4]) -> Option<[T; 4]> {
    let matrix = crate::Inline::<T, (crate::Const<2>, crate::Const<2>)>::new([[a, b], [c, d]]);
    let [[a, b], [c, d]] = matrix.inverse_by_elimination().ok()?.into_array();
    Some([a, b, c, d])
}

impl<T: Field, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline(always)]
    pub(super) fn solved<R: Shape, L: OwnedStorage>(
        &self,
        b: &TensorBase<T, R, impl Storage>,
    ) -> Result<TensorBase<T, R, L>> {
        in_f32!(T, wide = self => wide.solved::<R, L>(&b.cast())?.cast());
        let (_, n) = square("solve", self.sizes())?;
        let columns = right_columns("solve", self.sizes(), b.sizes())?;
        let mut result = b.scratch::<L>("solve")?;
        self.solve_in_place("solve", n, result.make_mut(), columns)?;
        record!(result = Compute::<T>::call(Solve::System), self, b);
        Ok(result)
    }

    #[inline(always)]
    fn inverse_by_elimination(&self) -> Result<TensorBase<T, S, K::Owned>> {
        let (mut result, n) = self.identities("inverse")?;
        self.solve_in_place("inverse", n, result.make_mut(), n)?;
        Ok(result)
    }

    /// An identity matrix for each of these, and their size.
    #[inline(always)]
    pub(super) fn identities(
        &self,
        operation: &'static str,
    ) -> Result<(TensorBase<T, S, K::Owned>, usize)> {
        let (_, n) = square(operation, self.sizes())?;
        let result = TensorBase::build(operation, self.sizes(), |out| {
            let matrices = out.fill(T::ZERO).chunks_exact_mut((n * n).max(1));
            matrices.for_each(|matrix| (0..n).for_each(|k| matrix[k * n + k] = T::ONE));
        })?;
        Ok((result, n))
    }

    #[inline(always)]
    fn solve_in_place(
        &self,
        operation: &'static str,
        n: usize,
        b: &mut [T],
        columns: usize,
    ) -> Result<()> {
        let mut work = self.scratch::<K::Owned>(operation)?;
        let mut spare = self.two_rows(operation, n)?;
        ensure(
            linalg::solve(Self::extent([n; 2]), work.make_mut(), b, columns, spare.make_mut()),
            operation,
            SINGULAR,
        )
    }

    /// Room for the check that a matrix is not singular.
    #[inline(always)]
    #[allow(clippy::type_complexity)]
    pub(super) fn two_rows(
        &self,
        operation: &'static str,
        n: usize,
    ) -> Result<TensorBase<T, (crate::Const<2>, S::Last), K::Owned>> {
        super::zeros(operation, &[], &[2, n])
    }
}
