//! Rows, and Python's indexing applied to each row.

use alloc::vec::Vec;

use super::nested::{Nested, splits_of};
use super::shape::{HasRows, typed};
use super::{MaybeRagged, Ragged, RaggedShape};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::primitives::slice_item::{Run, Selection, SliceItem};
use crate::shape::{AnyShape, At, Axes, SliceOf};
use crate::tensor::{Tensor, record};

impl<T: Element, S: RaggedShape> Ragged<T, S> {
    /// One row. Its values are not copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(ragged![[3, 1, 4], [5]].row(1), tensor![5]);
    /// ```
    ///
    /// # Panics
    ///
    /// If there is no such row.
    #[fallible]
    pub fn row(&self, index: usize) -> MaybeRagged<T, S::Rest>
    where
        S: HasRows,
    {
        let index = SliceItem::Index(index.try_into().unwrap_or(isize::MAX));
        typed::<T, S::Rest>("row", self.nested.slice("row", &[index])?)
    }

    /// Each row in turn. A scalar of [`AnyShape`] has none.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert!(ragged![[3, 1, 4], [5]].rows().map(|row| row.len()).eq([3, 1]));
    /// ```
    pub fn rows(
        &self,
    ) -> impl DoubleEndedIterator<Item = MaybeRagged<T, S::Rest>> + ExactSizeIterator
    where
        S: HasRows,
    {
        (0..if self.rank() == 0 { 0 } else { self.row_count() }).map(|index| self.row(index))
    }

    /// The part that Python's `x[...]` selects. On a ragged axis, each row is sliced by its own
    /// length.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = ragged![[3, 1, 4], [5], [9, 2]];
    /// assert_eq!(x.slice(s![::2, -2:]), ragged![[1, 4], [9, 2]]);
    /// assert_eq!(x.slice(s![:, -1]), tensor![4, 5, 2]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an index is out of range for any row, or a check at run time finds too many indices or a
    /// step of 0.
    #[fallible]
    pub fn slice<I: SliceOf<S, Output: RaggedShape>>(&self, slice: I) -> MaybeRagged<T, I::Output> {
        typed::<T, I::Output>("slice", self.nested.slice("slice", slice.items())?)
    }
}

impl<T: Element> Nested<T> {
    /// These rows of the flat values, uncopied if they follow one another.
    pub(super) fn values_at(&self, rows: &[usize]) -> Result<Tensor<T, AnyShape>> {
        if rows.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
            let start = rows.first().copied().unwrap_or(0);
            return self.values.try_narrow(start, rows.len(), Axes((At::<0>,)));
        }
        let (values, len) =
            (self.values.elements_in_order(), self.inner().iter().product::<usize>());
        let mut result = Tensor::build("slice", &[&[rows.len()], self.inner()].concat(), |out| {
            for run in rows.chunk_by(|a, b| a + 1 == *b) {
                out.extend_from_slice(&values[run[0] * len..][..run.len() * len]);
            }
        })?;
        let sources = rows.iter().flat_map(|row| row * len..(row + 1) * len);
        record!(result = Segments::picking("selecting from ragged rows", sources), self.values);
        Ok(result)
    }

    fn slice(&self, operation: &'static str, items: &[SliceItem]) -> Result<Self> {
        if self.depth() == 0 {
            return Ok(self.with_values(self.values.try_slice_as(items)?));
        }
        // Only the rank matters here, and measuring every row would make `rows` quadratic.
        let unmeasured = alloc::vec![0; self.rank()];
        let mut items = match Selection::new(operation, items, &unmeasured) {
            Ok(plan) => plan.spelled_out(),
            Err(error) => {
                return Err(Selection::new(operation, items, &self.bounding(None))
                    .err()
                    .unwrap_or(error));
            }
        };
        // The whole tensor is the one row of a level above the first.
        let (first, mut rows, mut splits) = ([0, self.rows()], alloc::vec![0], Vec::new());
        let levels = core::iter::once(&first[..]).chain(self.splits.iter().map(|level| &level[..]));
        for (axis, level) in levels.enumerate() {
            for item in items.by_ref() {
                if item == SliceItem::NewAxis {
                    splits.push(splits_of(rows.iter().map(|_| 1)));
                    continue;
                }
                let runs = runs(operation, item, axis, level, &rows)?;
                if !matches!(item, SliceItem::Index(_)) {
                    splits.push(splits_of(runs.iter().map(|run| run.len)));
                }
                let positions = |Run { start, len, step }: Run| {
                    (0..len).map(move |i| start.wrapping_add_signed(i as isize * step))
                };
                rows = runs.into_iter().flat_map(positions).collect();
                break;
            }
        }
        let flat = if splits.is_empty() { SliceItem::Index(0) } else { SliceItem::ALL };
        let inner: Vec<SliceItem> = core::iter::once(flat).chain(items).collect();
        let values = self.values_at(&rows)?.try_slice_as(&inner)?;
        Ok(Self { splits: splits.into_iter().skip(1).collect(), values })
    }
}

/// What `item` selects from each of `rows`, as positions in the next level.
#[inline]
fn runs(
    operation: &'static str,
    item: SliceItem,
    axis: usize,
    splits: &[usize],
    rows: &[usize],
) -> Result<Vec<Run>> {
    if matches!(item, SliceItem::Range { step: 0, .. }) {
        return Err(
            Error::new(ErrorKind::Value, operation, "the step is 0 for axis {}").number(axis)
        );
    }
    let run = |&row: &usize| {
        let length = splits[row + 1] - splits[row];
        let run = item.run(length).ok_or_else(|| {
            let error = |template| Error::new(ErrorKind::Index, operation, template);
            let error = match item {
                SliceItem::Index(index) => {
                    error("index {} is out of range for axis {}, where row {} has length {}")
                        .number(index)
                }
                _ => error("too many are taken from axis {}, where row {} has length {}"),
            };
            error.number(axis).number(row).number(length)
        })?;
        Ok(Run { start: splits[row] + run.start, ..run })
    };
    rows.iter().map(run).collect()
}
