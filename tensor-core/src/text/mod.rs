//! Operations on tensors of [`ByteString`]s. Most are methods; this module has what is not.
//!
//! ```
//! use tensor_core::prelude::*;
//!
//! let lines = tensor!["1.5 2", "4"];
//! let numbers = lines.split_whitespace().to_number::<f32>()?;
//! assert_eq!(numbers.sum(axis![1]), tensor![3.5, 4.0]);
//! # Ok::<(), tensor_core::Error>(())
//! ```

mod join;
mod number;
mod split;
mod unicode;

use alloc::vec::Vec;
use core::fmt;

pub use join::join;
pub use unicode::OnInvalid;

use crate::element::{ByteString, Element};
use crate::error::{Error, ErrorKind, Result};
use crate::ragged::nested::Nested;
use crate::ragged::{Ragged, RaggedShape};
use crate::shape::Shape;
use crate::storage::Storage;
use crate::tensor::{Tensor, TensorBase};

impl Nested<ByteString> {
    /// What `convert` makes of each string. Its refusal completes `element [3], "x", `.
    fn map_strings<U: Element, Why: fmt::Display>(
        &self,
        operation: &'static str,
        convert: impl Fn(&[u8]) -> Result<U, Why>,
    ) -> Result<Nested<U>> {
        let strings = self.values.elements_in_order();
        let mut converted = Vec::with_capacity(strings.len());
        for (at, string) in strings.iter().enumerate() {
            converted.push(convert(string).map_err(|why| self.refuse(operation, at, string, why))?);
        }
        let values = Tensor::from_vec(converted, self.values.sizes())?;
        Ok(self.with_values(values))
    }

    /// A new last axis, with the items that `cut` appends for each string.
    fn cut_strings<U: Element>(
        &self,
        operation: &'static str,
        cut: impl Fn(&[u8], &mut Vec<U>) -> Result<(), &'static str>,
    ) -> Result<Nested<U>> {
        let (mut items, mut splits) = (Vec::new(), alloc::vec![0]);
        for (at, string) in self.values.elements_in_order().iter().enumerate() {
            cut(string, &mut items).map_err(|why| self.refuse(operation, at, string, why))?;
            splits.push(items.len());
        }
        self.expanded(splits.into(), items)
    }

    #[cold]
    fn refuse(&self, operation: &str, at: usize, string: &[u8], why: impl fmt::Display) -> Error {
        // Enough to recognise, where a whole file was passed by mistake.
        const SHOWN: usize = 80;
        let (index, text) = (self.index_of(at), string[..string.len().min(SHOWN)].escape_ascii());
        let more = if string.len() > SHOWN { "..." } else { "" };
        let message = format_args!("{operation}: element {index:?}, \"{text}{more}\", {why}");
        Error::message(ErrorKind::Parse, message)
    }
}

impl<T: Element> Nested<T> {
    /// The index on every axis of the element at `at` in row-major order.
    fn index_of(&self, mut at: usize) -> Vec<usize> {
        let mut index = Vec::new();
        for size in self.inner().iter().rev() {
            index.push(at % size);
            at /= size;
        }
        for splits in self.splits.iter().rev() {
            let row = splits.partition_point(|&start| start <= at) - 1;
            index.push(at - splits[row]);
            at = row;
        }
        index.extend((self.rank() > 0).then_some(at));
        index.reverse();
        index
    }
}

/// Gives dense and ragged tensors of `$element` the methods that `$methods!(Kind)` declares.
macro_rules! on_both_kinds {
    ($element:ty, $bound:ident, $methods:ident) => {
        impl<S: $bound, K: $crate::Storage> $crate::TensorBase<$element, S, K> {
            $methods!(Tensor);
        }

        impl<S: RaggedShape> Ragged<$element, S> {
            $methods!(Ragged);
        }
    };
}
use on_both_kinds;

/// What lets one method body serve dense and ragged tensors.
trait Operand<T: Element> {
    /// The same kind and shape of tensor, with elements `U`.
    type Same<U: Element>;

    fn to_nested(&self) -> Nested<T>;
    /// `nested` must have the rows of this tensor.
    fn same<U: Element>(&self, nested: Nested<U>) -> Result<Self::Same<U>>;
}

impl<T: Element, S: Shape, K: Storage> Operand<T> for TensorBase<T, S, K> {
    type Same<U: Element> = Tensor<U, S>;

    fn to_nested(&self) -> Nested<T> {
        Nested::dense(self)
    }

    fn same<U: Element>(&self, nested: Nested<U>) -> Result<Tensor<U, S>> {
        nested.values.retyped("strings")
    }
}

impl<T: Element, S: RaggedShape> Operand<T> for Ragged<T, S> {
    type Same<U: Element> = Ragged<U, S>;

    fn to_nested(&self) -> Nested<T> {
        self.nested().clone()
    }

    fn same<U: Element>(&self, nested: Nested<U>) -> Result<Self::Same<U>> {
        Ok(self.around(nested.values))
    }
}
