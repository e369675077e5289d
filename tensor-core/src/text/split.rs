//! Cutting strings into pieces, along a new last axis.

use alloc::vec::Vec;

use super::{Operand, on_both_kinds};
use crate::element::ByteString;
use crate::ragged::shape::typed;
use crate::ragged::{MaybeRagged, Ragged, RaggedShape};

/// C's `isspace`, which unlike `u8::is_ascii_whitespace` includes the vertical tab.
#[inline]
pub(super) fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[inline]
pub(super) fn skip_spaces(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| is_space(byte)).count()..]
}

#[inline]
fn split_words(text: &[u8], mut splits: usize, words: &mut Vec<ByteString>) {
    // TensorFlow leaves a string whole, spaces and all, when no split is allowed.
    if splits == 0 {
        return words.push(text.into());
    }
    let mut rest = skip_spaces(text);
    while !rest.is_empty() {
        let end = rest.iter().position(is_space).filter(|_| splits > 0).unwrap_or(rest.len());
        words.push(rest[..end].into());
        rest = skip_spaces(&rest[end..]);
        splits = splits.saturating_sub(1);
    }
}

#[inline]
fn split(mut text: &[u8], separator: &[u8], splits: usize, pieces: &mut Vec<ByteString>) {
    if separator.is_empty() {
        return split_words(text, splits, pieces);
    }
    for _ in 0..splits {
        let is_separator = |window: &[u8]| window[0] == separator[0] && window == separator;
        let Some(at) = text.windows(separator.len()).position(is_separator) else { break };
        pieces.push(text[..at].into());
        text = &text[at + separator.len()..];
    }
    pieces.push(text.into());
}

macro_rules! methods {
    ($kind:ident) => {
        /// The pieces of each string between occurrences of `separator`, empty ones included, along
        /// a new last axis: a scalar gives a vector, and a vector a ragged tensor. An empty separator
        /// stands for runs of whitespace.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// assert_eq!(tensor!["a,,b", "c"].split_on(","), ragged![["a", "", "b"], ["c"]]);
        /// ```
        ///
        /// # Panics
        ///
        /// If there are too many rows to list, as an empty tensor can have.
        #[doc(alias = "split")]
        #[fallible]
        pub fn split_on(&self, separator: impl AsRef<[u8]>) -> MaybeRagged<ByteString, S::Longer> {
            self.try_split_at_most(usize::MAX, separator)
        }

        /// The words of each string, between runs of ASCII whitespace, along a new last axis.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// assert_eq!(" Gray\twolf".into_tensor().split_whitespace(), tensor!["Gray", "wolf"]);
        /// ```
        ///
        /// # Panics
        ///
        /// If there are too many rows to list, as an empty tensor can have.
        #[fallible]
        pub fn split_whitespace(&self) -> MaybeRagged<ByteString, S::Longer> {
            self.try_split_on("")
        }

        /// Like [`split_on`](Self::split_on), but after `splits` cuts the rest is one piece.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// assert_eq!(tensor!["k=a=b"].split_at_most(1, "="), ragged![["k", "a=b"]]);
        /// ```
        ///
        /// # Panics
        ///
        /// If there are too many rows to list, as an empty tensor can have.
        #[doc(alias = "maxsplit")]
        #[fallible]
        pub fn split_at_most(
            &self,
            splits: usize,
            separator: impl AsRef<[u8]>,
        ) -> MaybeRagged<ByteString, S::Longer> {
            let pieces = self.to_nested().cut_strings("split", |text, pieces| {
                split(text, separator.as_ref(), splits, pieces);
                Ok(())
            });
            pieces.and_then(|pieces| typed::<_, S::Longer>("split", pieces))
        }

        /// Each byte of each string as a string of its own, along a new last axis.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// assert_eq!(tensor!["hi", ""].bytes_split(), ragged![["h", "i"], []]);
        /// ```
        ///
        /// # Panics
        ///
        /// If there are too many rows to list, as an empty tensor can have.
        #[fallible]
        pub fn bytes_split(&self) -> MaybeRagged<ByteString, S::Longer> {
            let bytes = self.to_nested().cut_strings("bytes_split", |text, bytes| {
                bytes.extend(text.chunks(1).map(ByteString::from));
                Ok(())
            });
            bytes.and_then(|bytes| typed::<_, S::Longer>("bytes_split", bytes))
        }
    };
}

on_both_kinds!(ByteString, RaggedShape, methods);
