//! Taking some rows of a batch, and joining batches.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt::Display;
#[cfg(feature = "std")]
use core::hash::{BuildHasher, Hash};
use core::ops::Range;
#[cfg(feature = "std")]
use std::collections::HashMap;

use super::lengths::{Length, Split};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::ops::join::concatenated;
use crate::shape::{Dim, Shape, Yes};
use crate::structure::{map_types, tuples};
use crate::tensor::Tensor;

/// A batch of any number of rows: a `Tensor` whose first size is not in its type, or a tuple, `Option`,
/// map or batched `#[derive(Structure)]` struct of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a batch whose number of rows can change",
    note = "each tensor needs a first axis of `None` or of a run-time name, as `batch(32)` gives and `batch(Exactly::<32>)` does not"
)]
pub trait RowWise: Sized {
    /// The part `rows` of a batch that has `count` of them.
    ///
    /// # Errors
    ///
    /// If a tensor has another number of rows, or `rows` are not among them.
    fn take_rows(&self, rows: Range<usize>, count: usize) -> Result<Self>;

    /// The rows of all the `batches`, in order.
    ///
    /// # Errors
    ///
    /// If there are none, or they differ in more than their numbers of rows.
    fn join_rows(batches: &[&Self]) -> Result<Self>;
}

#[inline]
fn unlike() -> Error {
    Error::new(ErrorKind::Shape, "join_rows", "there are no batches, or they have other parts")
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape + Split<First = Length<D>>, D: Dim<Open = Yes>> RowWise for Tensor<T, S> {
    fn take_rows(&self, rows: Range<usize>, count: usize) -> Result<Self> {
        if self.sizes().first() != Some(&count) || rows.start > rows.end || rows.end > count {
            let template = "cannot take rows {} to {} of {} from a tensor of shape []";
            let error = Error::new(ErrorKind::Shape, "take_rows", template).number(rows.start);
            return Err(error.number(rows.end).number(count).shape(self.sizes()));
        }
        self.part_at("take_rows", 0, rows.start, rows.len())
    }

    fn join_rows(batches: &[&Self]) -> Result<Self> {
        let parts: Vec<_> = batches.iter().map(|batch| batch.parts()).collect();
        if parts.is_empty() { Err(unlike()) } else { concatenated(&parts, 0) }
    }
}

/// [`RowWise::join_rows`] of one `part` of each batch.
pub fn join_parts<B, X: RowWise>(batches: &[&B], part: impl Fn(&B) -> Option<&X>) -> Result<X> {
    let parts: Option<Vec<&X>> = batches.iter().map(|batch| part(batch)).collect();
    X::join_rows(&parts.ok_or_else(unlike)?)
}

#[diagnostic::do_not_recommend]
impl<X: RowWise> RowWise for Option<X> {
    fn take_rows(&self, rows: Range<usize>, count: usize) -> Result<Self> {
        self.as_ref().map(|batch| batch.take_rows(rows, count)).transpose()
    }

    fn join_rows(batches: &[&Self]) -> Result<Self> {
        match batches.iter().any(|batch| batch.is_some()) {
            true => join_parts(batches, Option::as_ref).map(Some),
            false => Ok(None),
        }
    }
}

macro_rules! tuple {
    ($($item:ident $at:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<$($item: RowWise),*> RowWise for ($($item,)*) {
            fn take_rows(&self, rows: Range<usize>, count: usize) -> Result<Self> {
                Ok(($(self.$at.take_rows(rows.clone(), count)?,)*))
            }

            fn join_rows(batches: &[&Self]) -> Result<Self> {
                Ok(($(join_parts(batches, |batch| Some(&batch.$at))?,)*))
            }
        }
    };
}

tuples!(tuple);

macro_rules! map {
    ([$($generics:tt)*] [$($bounds:tt)*] $map:ident [$($hasher:ident)?]) => {
        #[diagnostic::do_not_recommend]
        impl<K: Ord + Display + Clone $($bounds)*, X: RowWise, $($generics)*> RowWise
            for $map<K, X, $($hasher)?>
        {
            fn take_rows(&self, rows: Range<usize>, count: usize) -> Result<Self> {
                let part = |(key, x): (&K, &X)| Ok((key.clone(), x.take_rows(rows.clone(), count)?));
                self.iter().map(part).collect()
            }

            fn join_rows(batches: &[&Self]) -> Result<Self> {
                let fullest = batches.iter().max_by_key(|batch| batch.len()).ok_or_else(unlike)?;
                let part = |key: &K| Ok((key.clone(), join_parts(batches, |batch| batch.get(key))?));
                fullest.keys().map(part).collect()
            }
        }
    };
}

map_types!(map);
