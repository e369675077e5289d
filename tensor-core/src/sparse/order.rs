//! Sorting the entries, and moving axes.

use alloc::vec::Vec;

use super::{Indices, Sparse};
use crate::element::{Element, Number};
use crate::error::{Result, or_panic};
use crate::kernels::reduce::{ReduceOp, sum_segments};
use crate::shape::Shape;
use crate::tensor::{Tensor, record};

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

    /// The indices in that order, and the entry that each comes from.
    #[inline]
    fn sorted(&self) -> (Self, Vec<usize>) {
        let entries = self.sorted_entries();
        (self.select(&entries), entries)
    }

    #[inline]
    fn select(&self, entries: &[usize]) -> Self {
        Self::built(entries.len(), &self.sizes, |out| {
            match (self.sizes.len(), self.flat().as_chunks::<2>().0) {
                (2, pairs) => out.extend_with_groups(entries.len(), |at| pairs[entries[at]]),
                _ => entries.iter().flat_map(|&entry| self.get(entry)).for_each(|&at| out.push(at)),
            }
        })
    }

    /// The transposed indices of a matrix in row-major order, and the entry that each comes from, if its
    /// rows are in order and its columns not too many to count.
    #[inline]
    fn by_columns(&self) -> Option<(Self, Vec<usize>)> {
        let (&[rows, columns], pairs) = (&*self.sizes, self.flat().as_chunks::<2>().0) else {
            return None;
        };
        if columns / 4 > pairs.len() {
            return None;
        }
        let (mut ends, mut last, mut descends) = (alloc::vec![0; columns + 1], 0, false);
        for &[row, column] in pairs {
            ends[column as usize + 1] += 1;
            (last, descends) = (row, descends | (row < last));
        }
        if descends {
            return None;
        }
        (1..ends.len()).for_each(|column| ends[column] += ends[column - 1]);
        let mut entries = alloc::vec![0; pairs.len()];
        for (entry, &[_, column]) in pairs.iter().enumerate() {
            entries[ends[column as usize]] = entry;
            ends[column as usize] += 1;
        }
        let turned = |at: usize| [pairs[entries[at]][1], pairs[entries[at]][0]];
        let indices = Self::built(pairs.len(), &[columns, rows], |out| {
            out.extend_with_groups(pairs.len(), turned)
        });
        Some((indices, entries))
    }

    /// [`distinct`](Self::distinct) of these indices followed by the `others`, if each are in order and
    /// repeat none.
    #[inline]
    pub(super) fn merged(&self, others: &Self) -> Option<(Self, Vec<usize>)> {
        let [a, b] = [self, others].map(|own| own.places().filter(|places| ascend(places)));
        let (a, b) = (a?, b?);
        let mut targets = alloc::vec![0; a.len() + b.len()];
        let (left, right) = targets.split_at_mut(a.len());
        let (mut i, mut j, mut count) = (0, 0, 0);
        // Which comes next cannot be foreseen, so there is no branch: the later one is written again.
        while i < a.len() && j < b.len() {
            (left[i], right[j]) = (count, count);
            (i, j, count) =
                (i + usize::from(a[i] <= b[j]), j + usize::from(b[j] <= a[i]), count + 1);
        }
        for target in left[i..].iter_mut().chain(&mut right[j..]) {
            (*target, count) = (count, count + 1);
        }
        let indices = Self::built(count, &self.sizes, |out| {
            let (table, rank) = (out.fill(0), self.sizes.len());
            for (own, targets) in [(self, &*left), (others, &*right)] {
                if let (2, (table, _)) = (rank, table.as_chunks_mut::<2>()) {
                    own.flat()
                        .as_chunks()
                        .0
                        .iter()
                        .zip(targets)
                        .for_each(|(&index, &to)| table[to] = index);
                    continue;
                }
                own.iter()
                    .zip(targets)
                    .for_each(|(index, &to)| table[to * rank..][..rank].copy_from_slice(index));
            }
        });
        Some((indices, targets))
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
    pub(super) fn distinct(&self) -> (Self, Vec<usize>) {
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

/// Whether each place is above the one before.
#[inline]
fn ascend(places: &[usize]) -> bool {
    places.iter().zip(places.iter().skip(1)).fold(true, |all, (a, b)| all & (a < b))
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
        or_panic(self.moved("reorder", self.indices.sorted()))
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
        let sorted =
            self.indices.by_columns().unwrap_or_else(|| self.indices.with_axes(&axes).sorted());
        or_panic(self.moved("transpose", sorted))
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
        or_panic(Self::coalesced("coalesce", self.indices.distinct(), &self.values))
    }

    /// The values of these `entries`, at other `indices`.
    fn moved<R: Shape>(
        &self,
        operation: &'static str,
        (indices, entries): (Indices, Vec<usize>),
    ) -> Result<Sparse<T, R>> {
        let own = &*self.value_slice();
        let mut values = Tensor::build(operation, &[entries.len()], |out| {
            out.extend_with(entries.len(), |at| own[entries[at]].clone())
        })?;
        record!(
            values = Segments::picking("sorting a sparse tensor", entries.iter().copied()),
            self.values
        );
        Sparse::assemble(operation, indices, values)
    }

    /// The sum of the `terms` at each of the `distinct` indices, which their `targets` name.
    pub(super) fn coalesced(
        operation: &'static str,
        (distinct, targets): (Indices, Vec<usize>),
        terms: &Tensor<T, (crate::shape::Dyn,)>,
    ) -> Result<Self>
    where
        T: Number,
    {
        let mut values = Tensor::build(operation, &[distinct.count()], |out| {
            sum_segments(out, &terms.elements_in_order(), &targets, |&at| at);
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
