//! Sparse tensors as elements.

use alloc::vec::Vec;

use super::combine::{Combine, at};
use super::lengths::{Lengths, Split};
use super::pad::NoPad;
use super::slices::{Slicer, Slices};
use super::spec::{TensorKind, leaf, leaves};
use super::stack::batch_sizes;
use crate::element::Element;
use crate::error::Result;
use crate::shape::{Dim, Shape};
use crate::sparse::Sparse;
use crate::structure::{PartialShape, Path};

leaves! {
    [T: Element, S: Shape] Sparse<T, S> => leaf(TensorKind::Sparse, T::DTYPE, PartialShape::of::<S>());
}

/// As in TensorFlow, each `None` axis of the batch is as long as the longest element's.
#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape, B: Dim> Combine<B> for Sparse<T, S> {
    type Output = Sparse<T, S::After<B>>;

    fn combine(elements: Vec<Self>, path: &Path<'_>, _: &NoPad) -> Result<Self::Output> {
        let sizes = batch_sizes(&mut elements.iter().map(Self::shape), true, None)
            .map_err(|error| at(path, error))?;
        let (mut indices, mut values) = (Vec::new(), Vec::new());
        for (element, row) in elements.iter().zip(0..) {
            for entry in 0..element.entry_count() {
                indices.push(row);
                indices.extend(element.index_of(entry));
            }
            values.extend(element.values().to_vec());
        }
        Sparse::from_parts("batch", indices, values, &sizes)
    }
}

/// The value is a sparse tensor, whose entries may be in any order.
pub struct Entries;

#[diagnostic::do_not_recommend]
impl<T: Element, S: Split> Slices<Entries> for Sparse<T, S> {
    type Slice = Sparse<T, S::Rest>;
    type Lengths = S::First;

    fn slicer(self, path: &Path<'_>, lengths: &mut Lengths) -> Result<Slicer<Self::Slice>> {
        lengths.add(path, self.shape().first().copied())?;
        let row_of = |entry| (self.index_of(entry)[0] as usize, entry);
        let mut by_row: Vec<_> = (0..self.entry_count()).map(row_of).collect();
        by_row.sort_unstable();
        let values = self.values().to_vec();
        Ok(Slicer::new(move |index| {
            let rest = &by_row[by_row.partition_point(|&(row, _)| row < index)..];
            let entries =
                rest.iter().take_while(|&&(row, _)| row == index).map(|&(_, entry)| entry);
            let indices = entries.clone().flat_map(|entry| &self.index_of(entry)[1..]).copied();
            let values = entries.map(|entry| values[entry].clone());
            Sparse::from_parts("slice", indices.collect(), values.collect(), &self.shape()[1..])
        }))
    }
}
