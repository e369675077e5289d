//! Making ragged tensors.

use alloc::vec::Vec;

use super::nested::{Nested, Splits, splits_of};
use super::shape::HasRows;
use super::{Ragged, RaggedShape};
use crate::element::{ByteString, Element, Primitive};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::shape::{AnyShape, Dyn, SameShape, ShapeParts};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, TensorBase, lend};

/// What can stand where a ragged tensor is expected: a [`Ragged`] or a dense tensor, by value or by
/// reference, a `Vec` or a scalar.
#[diagnostic::on_unimplemented(
    message = "expected a ragged tensor, tensor or scalar of `{T}` elements, but found `{Self}`",
    note = "element types never mix by themselves; convert one side, as in `.cast::<{T}>()`"
)]
pub trait IntoRagged<T: Element> {
    /// The tensor's shape.
    type Shape: RaggedShape;

    /// Its type cannot be named outside this crate, which seals the trait.
    #[doc(hidden)]
    fn into_nested(self) -> Nested<T>;
}

macro_rules! sources {
    ($([$($generics:tt)*] $source:ty => $element:ty, $shape:ty, |$this:ident| $nested:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IntoRagged<$element> for $source {
            type Shape = $shape;

            #[inline]
            fn into_nested($this) -> Nested<$element> {
                $nested
            }
        }
    )*};
}

sources! {
    [T: Element, S: RaggedShape] Ragged<T, S> => T, S, |self| self.nested;
    [T: Element, S: RaggedShape] &Ragged<T, S> => T, S, |self| self.nested.clone();
    [T: Element, S: RaggedShape, K: Storage] TensorBase<T, S, K> => T, S, |self| Nested::dense(&self);
    [T: Element, S: RaggedShape, K: Storage] &TensorBase<T, S, K> => T, S, |self| Nested::dense(self);
    [T: Element] Vec<T> => T, (Dyn,), |self| Nested::dense(&self.into_tensor());
    [T: Primitive] T => T, (), |self| Nested::dense(&crate::scalar(self));
    [] &str => ByteString, (), |self| Nested::dense(&self.into_tensor());
}

/// The values `V` cut into `Rows` rows.
type Grouped<T, V, Rows> = Ragged<T, <<V as IntoRagged<T>>::Shape as RaggedShape>::Grouped<Rows>>;

// On one shape, so that `Ragged::from_row_splits(..)` needs no annotation.
impl<T: Element> Ragged<T, AnyShape> {
    /// Cuts the first axis of `values` into rows: row `i` is `splits[i]..splits[i + 1]`.
    /// Ragged values give one more ragged axis.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Ragged::from_row_splits(tensor![3, 1, 4], [0, 2, 2, 3])?;
    /// assert_eq!(x, ragged![[3, 1], [], [4]]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless the splits start at 0, never fall, and end at the number of values.
    pub fn from_row_splits<V, L>(values: V, splits: L) -> Result<Grouped<T, V, Dyn>>
    where
        V: IntoRagged<T, Shape: HasRows>,
        L: IntoTensor<i64, Shape: SameShape<(Dyn,)>>,
    {
        const OPERATION: &str = "from_row_splits";
        lend!(splits);
        let splits = splits.to_tensor().retyped::<(Dyn,)>(OPERATION)?.to_vec();
        if splits.first() != Some(&0) {
            return Err(Error::new(ErrorKind::Value, OPERATION, "the splits must start with 0"));
        }
        if let Some(row) = splits.windows(2).position(|pair| pair[1] < pair[0]) {
            return Err(Error::new(ErrorKind::Value, OPERATION, "row {} runs from {} back to {}")
                .number(row)
                .number(splits[row])
                .number(splits[row + 1]));
        }
        let lengths: Vec<i64> = splits.windows(2).map(|pair| pair[1] - pair[0]).collect();
        Ragged::checked(OPERATION, values.into_nested().grouped(OPERATION, &lengths)?)
    }

    /// Cuts the first axis of `values` into rows of these lengths. Their number keeps its type.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let points = tensor![[0, 0], [1, 1], [2, 4]];
    /// let paths: Ragged<i32, shape![2, None, 2]> = Ragged::from_row_lengths(points, [1, 2])?;
    /// assert_eq!(paths.row(1), tensor![[1, 1], [2, 4]]);
    /// # Ok::<(), tensor_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a length is negative, or they do not add up to the number of values.
    pub fn from_row_lengths<V, L>(
        values: V,
        lengths: L,
    ) -> Result<Grouped<T, V, <L::Shape as ShapeParts>::Last>>
    where
        V: IntoRagged<T, Shape: HasRows>,
        L: IntoTensor<i64, Shape: SameShape<(Dyn,)>>,
    {
        const OPERATION: &str = "from_row_lengths";
        lend!(lengths);
        let lengths = lengths.to_tensor().retyped::<(Dyn,)>(OPERATION)?.to_vec();
        Ragged::checked(OPERATION, values.into_nested().grouped(OPERATION, &lengths)?)
    }
}

impl<T: Element> Nested<T> {
    fn grouped(mut self, operation: &'static str, lengths: &[i64]) -> Result<Self> {
        if self.rank() == 0 {
            return Err(Error::new(ErrorKind::Shape, operation, "a scalar has no rows"));
        }
        self.splits.insert(0, checked_splits(operation, lengths, self.rows())?);
        Ok(self)
    }
}

#[inline]
fn checked_splits(operation: &'static str, lengths: &[i64], values: usize) -> Result<Splits> {
    if let Some(row) = lengths.iter().position(|&length| length < 0) {
        return Err(Error::new(ErrorKind::Value, operation, "row {} has the negative length {}")
            .number(row)
            .number(lengths[row]));
    }
    let total: i128 = lengths.iter().map(|&length| i128::from(length)).sum();
    if total != values as i128 {
        return Err(Error::new(ErrorKind::Shape, operation, "the rows need {} values, but got {}")
            .number(total)
            .number(values));
    }
    Ok(splits_of(lengths.iter().map(|&length| length as usize)))
}

/// Collects rows of any lengths.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let x: Ragged<i32, shape![None, None]> = (0..3).map(|n| 0..n).collect();
/// assert_eq!(x, ragged![[], [0], [0, 1]]);
/// ```
impl<T: Element, Row: IntoIterator<Item = T>> FromIterator<Row> for Ragged<T, (Dyn, Dyn)> {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let (mut values, mut splits) = (Vec::new(), alloc::vec![0]);
        for row in rows {
            values.extend(row);
            splits.push(values.len());
        }
        Self::fitted(Nested { splits: alloc::vec![splits.into()], ..values.into_nested() })
    }
}

/// What `ragged![]` calls.
pub fn literal<T: Element, S: RaggedShape, const N: usize>(
    values: [T; N],
    splits: &[&[usize]],
) -> Ragged<T, S> {
    let nested = splits.iter().rev().try_fold(Vec::from(values).into_nested(), |inner, splits| {
        let lengths: Vec<i64> = super::nested::lengths(splits).map(|n| n as i64).collect();
        inner.grouped("ragged", &lengths)
    });
    or_panic(nested.and_then(|nested| Ragged::checked("ragged", nested)))
}
