//! A sparse matrix times a dense one.

use super::Sparse;
use crate::element::math::Arithmetic;
use crate::element::{Element, Number};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::AxisVec;
use crate::kernels::Output;
use crate::primitives::Call;
use crate::primitives::primitive::sparse_matmul::accumulate;
use crate::shape::{Dyn, MatMul, SameShape, Shape};
use crate::storage::sync::Arc;
use crate::tensor::{IntoTensor, Tensor, lend, record};

#[diagnostic::on_unimplemented(
    message = "cannot matmul a sparse tensor of shape `{Self}`: it must have two axes"
)]
pub trait Matrix {}

#[diagnostic::do_not_recommend]
impl<S: SameShape<(Dyn, Dyn)>> Matrix for S {}

impl<T: Element, S: Shape> Sparse<T, S> {
    /// This matrix times a dense vector, matrix or batch of matrices.
    ///
    /// The entries may be in any order, and repeated ones add up. Half precision accumulates in f32.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let swap = Sparse::from_dense([[0, 1], [1, 0]]);
    /// assert_eq!(swap.matmul([[1, 2, 3], [4, 5, 6]]), tensor![[4, 5, 6], [1, 2, 3]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not fit.
    #[doc(alias = "sparse_dense_matmul")]
    #[fallible]
    pub fn matmul<R: IntoTensor<T>>(&self, dense: R) -> Tensor<T, <S as MatMul<R::Shape>>::Output>
    where
        T: Number,
        S: Matrix + MatMul<R::Shape>,
    {
        lend!(dense);
        let (sizes, columns) = result_sizes(self.shape(), dense.sizes())?;
        let product = Product {
            indices: self.indices.flat().as_chunks().0,
            values: &self.value_slice(),
            sizes: [self.shape()[0], self.shape()[1], columns],
        };
        let mut result =
            Tensor::build("matmul", &sizes, |out| product.fill(out, &dense.elements_in_order()))?;
        let Product { indices, sizes, .. } = product;
        record!(
            result = Call::unrepeatable(SparseMatMul {
                indices: Arc::new(indices.into()),
                sizes,
                finds: 2
            }),
            self.values,
            dense
        );
        Ok(result)
    }
}

/// The sizes of the product, and its number of columns.
#[inline]
fn result_sizes(sparse: &[usize], dense: &[usize]) -> Result<(AxisVec<usize>, usize)> {
    let refuse = |why| Error::new(ErrorKind::Shape, "matmul", why).shape(sparse).shape(dense);
    let (&[rows, inner], Some(&last)) = (sparse, dense.last()) else {
        return Err(refuse(
            "cannot multiply shapes [] and []: the sparse one needs two axes, and the dense one at least one",
        ));
    };
    let axis = dense.len().saturating_sub(2);
    if dense[axis] != inner {
        let why = "cannot multiply shapes [] and []: the inner sizes {} and {} differ";
        return Err(refuse(why).number(inner).number(dense[axis]));
    }
    let mut sizes = AxisVec::from(dense);
    sizes[axis] = rows;
    Ok((sizes, if dense.len() == 1 { 1 } else { last }))
}

struct Product<'a, T> {
    indices: &'a [[i64; 2]],
    values: &'a [T],
    /// The rows, the inner size and the columns.
    sizes: [usize; 3],
}

impl<T: Number> Product<'_, T> {
    fn fill(&self, out: &mut Output<'_, T>, dense: &[T]) {
        let zero = <T::Wide as Arithmetic>::ZERO;
        if let Some(out) = out.downcast::<T::Wide>() {
            return self.accumulate(out.fill(zero), dense);
        }
        let mut sums = alloc::vec![zero; out.remaining()];
        self.accumulate(&mut sums, dense);
        out.extend_with(sums.len(), |at| T::narrow(sums[at]));
    }

    fn accumulate(&self, sums: &mut [T::Wide], dense: &[T]) {
        accumulate(sums, (self.indices, self.values, false), dense, self.sizes);
    }
}
