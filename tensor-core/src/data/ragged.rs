//! Ragged tensors as elements.

use alloc::vec::Vec;

use super::combine::{Combine, at};
use super::lengths::{Lengths, Split};
use super::pad::NoPad;
use super::slices::{Slicer, Slices};
use super::spec::{TensorKind, leaf, leaves};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::ragged::nested::{Nested, lengths, splits_of};
use crate::ragged::shape::HasRows;
use crate::ragged::{MaybeRagged, Ragged, RaggedShape};
use crate::shape::{At, Axes, Dim};
use crate::structure::{PartialShape, Path};

leaves! {
    [T: Element, S: RaggedShape] Ragged<T, S> => leaf(TensorKind::Ragged, T::DTYPE, PartialShape::of::<S>());
}

/// Each element becomes a row, whatever its length.
#[diagnostic::do_not_recommend]
impl<T: Element, S: RaggedShape, B: Dim> Combine<B> for Ragged<T, S>
where
    S::After<B>: RaggedShape,
{
    type Output = Ragged<T, S::After<B>>;

    fn combine(elements: Vec<Self>, path: &Path<'_>, _: &NoPad) -> Result<Self::Output> {
        let rows = elements.iter().map(|element| element.nested().clone()).collect();
        stacked(rows).and_then(|all| Ragged::checked("batch", all)).map_err(|error| at(path, error))
    }
}

fn stacked<T: Element>(rows: Vec<Nested<T>>) -> Result<Nested<T>> {
    if rows.iter().any(|row| row.rank() != rows[0].rank() || row.rank() == 0) {
        let reason = "ragged tensors must all have the same rank, of at least 1";
        return Err(Error::new(ErrorKind::Shape, "batch", reason));
    }
    let depth = rows.iter().map(Nested::depth).max().unwrap_or(0);
    let rows: Vec<_> = rows.into_iter().map(|row| row.deepened(depth)).collect::<Result<_>>()?;
    let level = |level: usize| splits_of(rows.iter().flat_map(|row| lengths(&row.splits[level])));
    let splits =
        [splits_of(rows.iter().map(Nested::rows))].into_iter().chain((0..depth).map(level));
    let values: Vec<_> = rows.iter().map(|row| row.values.clone()).collect();
    Ok(Nested { splits: splits.collect(), values: crate::try_concat(values, Axes((At::<0>,)))? })
}

/// The value is a ragged tensor, whose slices are its rows.
pub struct Rows;

#[diagnostic::do_not_recommend]
impl<T: Element, S: RaggedShape + Split + HasRows> Slices<Rows> for Ragged<T, S>
where
    MaybeRagged<T, <S as RaggedShape>::Rest>: Send + 'static,
{
    type Slice = MaybeRagged<T, <S as RaggedShape>::Rest>;
    type Lengths = S::First;

    fn slicer(self, path: &Path<'_>, lengths: &mut Lengths) -> Result<Slicer<Self::Slice>> {
        lengths.add(path, (self.rank() > 0).then(|| self.row_count()))?;
        Ok(Slicer::new(move |index| self.try_row(index)))
    }
}
