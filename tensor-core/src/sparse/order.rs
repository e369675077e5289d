//! Sorting the entries, and moving axes.

use alloc::vec::Vec;

use super::{Indices, Sparse};
use crate::element::{Element, Number};
use crate::error::{Result, or_panic};
use crate::kernels::reduce::ReduceOp;
use crate::kernels::reduce::{Sum, reduce_segments};
use crate::shape::Shape;
use crate::tensor::{IntoTensor, Tensor, record};

impl Indices {
    /// The entries in row-major order of their indices. Repeated ones keep their order.
    #[inline]
    fn sorted_entries(&self) -> Vec<usize> {
        let mut entries: Vec<(&[i64], usize)> = self.iter().zip(0..).collect();
        entries.sort();
        entries.into_iter().map(|(_, entry)| entry).collect()
    }

    #[inline]
    fn select(&self, entries: &[usize]) -> Self {
        let flat = entries.iter().flat_map(|&entry| self.get(entry)).copied().collect();
        Self::trusted(flat, entries.len(), &self.sizes)
    }

    /// The indices with axis `i` taken from `axes[i]`, or of size 1 where that is `None`.
    #[inline]
    pub(super) fn with_axes(&self, axes: &[Option<usize>]) -> Self {
        let sizes: Vec<usize> =
            axes.iter().map(|axis| axis.map_or(1, |at| self.sizes[at])).collect();
        let moved =
            self.iter().flat_map(|index| axes.iter().map(|axis| axis.map_or(0, |at| index[at])));
        Self::trusted(moved.collect(), self.count(), &sizes)
    }

    /// The distinct indices in order, and for each entry which of them it has.
    #[inline]
    fn distinct(&self) -> (Self, Vec<usize>) {
        let (mut firsts, mut targets) = (Vec::new(), alloc::vec![0; self.count()]);
        for run in self.sorted_entries().chunk_by(|&a, &b| self.get(a) == self.get(b)) {
            run.iter().for_each(|&entry| targets[entry] = firsts.len());
            firsts.push(run[0]);
        }
        (self.select(&firsts), targets)
    }
}

impl<T: Element, S: Shape> Sparse<T, S> {
    /// The entries sorted into row-major order. Repeated ones stay, in their order.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Sparse::new([[1, 0], [0, 1]], [7, 5], dims![2, 2])?;
    /// assert_eq!(x.reorder().values(), tensor![5, 7]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    pub fn reorder(&self) -> Self {
        or_panic(self.sorted_by("reorder", &self.indices))
    }

    /// This tensor with its axes in reverse order, and its entries sorted again.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Sparse::from_dense([[0, 1, 2], [3, 0, 0]]);
    /// assert_eq!(x.transpose().to_dense(), tensor![[0, 3], [1, 0], [2, 0]]);
    /// ```
    pub fn transpose(&self) -> Sparse<T, S::Reversed> {
        let axes: Vec<_> = (0..self.rank()).rev().map(Some).collect();
        or_panic(self.sorted_by("transpose", &self.indices.with_axes(&axes)))
    }

    /// The entries in row-major order, with those that share an index added up.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let counts = Sparse::new([[2], [0], [2]], [1, 1, 1], dims![3])?.coalesce();
    /// assert_eq!(counts.to_dense(), tensor![1, 0, 2]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    #[doc(alias = "sum_duplicates")]
    pub fn coalesce(&self) -> Self
    where
        T: Number,
    {
        or_panic(Self::coalesced("coalesce", &self.indices, &self.values))
    }

    /// This tensor's values at other `indices`, sorted.
    fn sorted_by<R: Shape>(
        &self,
        operation: &'static str,
        indices: &Indices,
    ) -> Result<Sparse<T, R>> {
        let (entries, own) = (indices.sorted_entries(), self.value_slice());
        let mut values =
            entries.iter().map(|&at| own[at].clone()).collect::<Vec<_>>().into_tensor();
        record!(
            values = Segments::picking("sorting a sparse tensor", entries.iter().copied()),
            self.values
        );
        Sparse::assemble(operation, indices.select(&entries), values)
    }

    pub(super) fn coalesced(
        operation: &'static str,
        indices: &Indices,
        terms: &Tensor<T, (crate::shape::Dyn,)>,
    ) -> Result<Self>
    where
        T: Number,
    {
        let (distinct, targets) = indices.distinct();
        let mut values = Tensor::build(operation, &[distinct.count()], |out| {
            reduce_segments::<T, Sum>(out, &terms.elements_in_order(), &targets, T::ZERO);
        })?;
        record!(
            values =
                Segments::reducing("a sum of sparse entries", ReduceOp::Sum, targets.into_iter()),
            terms
        );
        Self::assemble(operation, distinct, values)
    }
}
