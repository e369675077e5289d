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
        match self.places() {
            Some(places) => sorted_by_place(&places, self.flat(), &self.sizes),
            None => {
                let mut entries: Vec<(&[i64], usize)> = self.iter().zip(0..).collect();
                entries.sort();
                entries.into_iter().map(|(_, entry)| entry).collect()
            }
        }
    }

    #[inline]
    fn select(&self, entries: &[usize]) -> Self {
        let (all, rank) = (self.flat(), self.sizes.len());
        let mut flat = alloc::vec![0; entries.len() * rank];
        for axis in 0..rank {
            let pairs = flat.chunks_exact_mut(rank).zip(entries);
            pairs.for_each(|(index, &entry)| index[axis] = all[entry * rank + axis]);
        }
        Self::trusted(flat, entries.len(), &self.sizes)
    }

    /// The indices with axis `i` taken from `axes[i]`, or of size 1 where that is `None`.
    #[inline]
    pub(super) fn with_axes(&self, axes: &[Option<usize>]) -> Self {
        let sizes: Vec<usize> =
            axes.iter().map(|axis| axis.map_or(1, |at| self.sizes[at])).collect();
        let mut moved = alloc::vec![0; self.count() * axes.len()];
        for (to, from) in axes.iter().enumerate().filter_map(|(to, &from)| Some((to, from?))) {
            let pairs =
                moved.chunks_exact_mut(axes.len()).zip(self.flat().chunks_exact(self.sizes.len()));
            pairs.for_each(|(moved, index)| moved[to] = index[from]);
        }
        Self::trusted(moved, self.count(), &sizes)
    }

    /// The distinct indices in order, and for each entry which of them it has.
    #[inline]
    fn distinct(&self) -> (Self, Vec<usize>) {
        let (mut firsts, mut targets) =
            (Vec::with_capacity(self.count()), alloc::vec![0; self.count()]);
        let (all, rank) = (self.flat(), self.sizes.len());
        let differ = |a: usize, b: usize| {
            (0..rank).fold(false, |any, axis| any | (all[a * rank + axis] != all[b * rank + axis]))
        };
        for entry in self.sorted_entries() {
            if firsts.last().is_none_or(|&first| differ(first, entry)) {
                firsts.push(entry);
            }
            targets[entry] = firsts.len() - 1;
        }
        (self.select(&firsts), targets)
    }
}

/// The entries in the order of their `places`. Equal ones keep theirs.
#[inline]
fn sorted_by_place(places: &[usize], indices: &[i64], sizes: &[usize]) -> Vec<usize> {
    let descents = places.windows(2).filter(|pair| pair[0] > pair[1]).count();
    // The standard sort merges a few runs quickly.
    if descents < 4 || sizes[0] > 4 * places.len() {
        let mut entries = Vec::from_iter(0..places.len());
        entries.sort_by_key(|&entry| places[entry]);
        return entries;
    }
    // Counting puts each entry in its row, which for a transposed matrix is then in order.
    let rows = indices.chunks_exact(sizes.len()).map(|index| index[0] as usize);
    let (mut ends, mut entries) = (alloc::vec![0; sizes[0] + 1], alloc::vec![0; places.len()]);
    rows.clone().for_each(|row| ends[row + 1] += 1);
    (1..ends.len()).for_each(|row| ends[row] += ends[row - 1]);
    for (entry, row) in rows.enumerate() {
        entries[ends[row]] = entry;
        ends[row] += 1;
    }
    ends.iter().fold(0, |start, &end| {
        if !entries[start..end].is_sorted_by_key(|&entry| places[entry]) {
            entries[start..end].sort_by_key(|&entry| places[entry]);
        }
        end
    });
    entries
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

#[test]
fn entries_in_any_order_sort_stably_by_place() {
    let rng = &mut crate::Rng::new(3);
    for (rows, count) in [(1, 50), (7, 300), (40, 60), (5000, 60), (9, 3), (9, 0)] {
        let indices = Vec::from_iter((0..2 * count).map(|at| rng.below([rows, 6][at % 2]) as i64));
        let places =
            Vec::from_iter(indices.chunks(2).map(|index| (index[0] * 6 + index[1]) as usize));
        let mut want = Vec::from_iter(0..count);
        want.sort_by_key(|&entry| places[entry]);
        assert_eq!(sorted_by_place(&places, &indices, &[rows as usize, 6]), want);
    }
}
