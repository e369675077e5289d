//! Lengths, and UTF-8 to and from code points.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::{Operand, on_both_kinds};
use crate::element::ByteString;
use crate::error::{Error, ErrorKind, Result};
use crate::ragged::nested::{Nested, spans};
use crate::ragged::shape::{HasRows, typed};
use crate::ragged::{MaybeRagged, Ragged, RaggedShape};
use crate::shape::Shape;
use crate::storage::Storage;
use crate::tensor::{Tensor, TensorBase, escape};

/// What to do with bytes that are not UTF-8, or a number that is not a character.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OnInvalid {
    /// Put U+FFFD in its place.
    #[default]
    Replace,
    /// Leave it out.
    Ignore,
    /// Give an error that names the element.
    #[doc(alias = "strict")]
    Fail,
}

#[inline]
fn decode(text: &[u8], invalid: OnInvalid, codes: &mut Vec<i32>) -> Result<(), &'static str> {
    for chunk in text.utf8_chunks() {
        codes.extend(chunk.valid().chars().map(|character| character as i32));
        match invalid {
            _ if chunk.invalid().is_empty() => {}
            OnInvalid::Replace => codes.push(char::REPLACEMENT_CHARACTER as i32),
            OnInvalid::Ignore => {}
            OnInvalid::Fail => return Err("is not valid UTF-8"),
        }
    }
    Ok(())
}

impl Nested<ByteString> {
    #[inline]
    fn measure(&self, length: impl Fn(&[u8]) -> usize) -> Result<Nested<i32>> {
        self.map_strings("length", |text| i32::try_from(length(text)).map_err(|_| "is too long"))
    }
}

impl Nested<i32> {
    /// One string for each row of the last axis.
    #[inline]
    fn encode(&self, invalid: OnInvalid) -> Result<Nested<ByteString>> {
        escape!(self.values, Conversion);
        let codes = self.values.elements_in_order();
        let encode = |row: Range<usize>| {
            let mut text = String::with_capacity(row.len());
            for at in row {
                match (char::from_u32(codes[at] as u32), invalid) {
                    (Some(character), _) => text.push(character),
                    (None, OnInvalid::Replace) => text.push(char::REPLACEMENT_CHARACTER),
                    (None, OnInvalid::Ignore) => {}
                    (None, OnInvalid::Fail) => {
                        let template = "element [], {}, is not a Unicode scalar value";
                        return Err(Error::new(ErrorKind::Value, "unicode_encode", template)
                            .shape(&self.index_of(at))
                            .number(codes[at]));
                    }
                }
            }
            Ok(ByteString::from(text))
        };
        let mut splits = self.splits.clone();
        let values = match (self.values.sizes(), &splits[..]) {
            ([], _) => {
                let template = "a scalar has no axis of code points";
                return Err(Error::new(ErrorKind::Shape, "unicode_encode", template));
            }
            ([_], [.., last]) => {
                let strings = spans(last).map(encode).collect::<Result<_>>()?;
                let values = Tensor::from_vec(strings, [last.len() - 1])?;
                splits.pop();
                values
            }
            ([outer @ .., length], _) => {
                let mut strings = Tensor::filled("unicode_encode", outer, ByteString::default())?;
                for (row, string) in strings.make_mut().iter_mut().enumerate() {
                    *string = encode(row * length..(row + 1) * length)?;
                }
                strings
            }
        };
        Ok(Nested { splits, values })
    }
}

macro_rules! lengths {
    ($kind:ident) => {
        /// The number of bytes in each string.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// assert_eq!(tensor!["naïve", ""].byte_lengths(), tensor![6, 0]);
        /// ```
        ///
        /// # Panics
        ///
        /// If one exceeds `i32::MAX`.
        #[doc(alias = "length")]
        #[fallible]
        pub fn byte_lengths(&self) -> $kind<i32, S> {
            self.to_nested().measure(<[u8]>::len).and_then(|lengths| self.same(lengths))
        }

        /// The number of UTF-8 characters in each string: its bytes that are not continuations.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// assert_eq!(tensor!["naïve", ""].char_lengths(), tensor![5, 0]);
        /// ```
        ///
        /// # Panics
        ///
        /// If one exceeds `i32::MAX`.
        #[doc(alias = "length")]
        #[fallible]
        pub fn char_lengths(&self) -> $kind<i32, S> {
            let count = |text: &[u8]| text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
            self.to_nested().measure(count).and_then(|lengths| self.same(lengths))
        }
    };
}

macro_rules! decoding {
    ($kind:ident) => {
        /// The code points of each UTF-8 string along a new last axis, with U+FFFD for bad bytes.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// let codes = tensor!["aΩ", "b"].unicode_decode();
        /// assert_eq!(codes, ragged![[97, 937], [98]]);
        /// assert_eq!(codes.unicode_encode(), tensor!["aΩ", "b"]);
        /// ```
        ///
        /// # Panics
        ///
        /// If there are too many rows to list, as an empty tensor can have.
        #[fallible]
        pub fn unicode_decode(&self) -> MaybeRagged<i32, S::Longer> {
            self.unicode_decode_with(OnInvalid::Replace)
        }

        /// [`unicode_decode`](Self::unicode_decode) with a choice of what bad bytes do.
        ///
        /// ```
        /// use tensor_core::{prelude::*, text::OnInvalid};
        ///
        /// let text = scalar(ByteString::from(&b"a\xffb"[..]));
        /// assert_eq!(text.unicode_decode_with(OnInvalid::Ignore)?, tensor![97, 98]);
        /// assert!(text.unicode_decode_with(OnInvalid::Fail).is_err());
        /// # Ok::<(), tensor_core::Error>(())
        /// ```
        ///
        /// # Errors
        ///
        /// With [`OnInvalid::Fail`], if a string is not UTF-8. Also if there are too many rows to list.
        pub fn unicode_decode_with(
            &self,
            invalid: OnInvalid,
        ) -> Result<MaybeRagged<i32, S::Longer>> {
            let decode = |text: &[u8], codes: &mut Vec<i32>| decode(text, invalid, codes);
            let codes = self.to_nested().cut_strings("unicode_decode", decode)?;
            typed::<_, S::Longer>("unicode_decode", codes)
        }
    };
}

on_both_kinds!(ByteString, Shape, lengths);
on_both_kinds!(ByteString, RaggedShape, decoding);

macro_rules! encoding {
    ($result:ty, [$($bounds:tt)*], $finish:expr) => {
        /// The UTF-8 string of each row of code points along the last axis, with U+FFFD for a
        /// number that is not a character.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// assert_eq!(tensor![[104, 105], [937, 33]].unicode_encode(), tensor!["hi", "Ω!"]);
        /// ```
        ///
        /// # Panics
        ///
        /// If a rank that is known only at run time is 0, or the result does not fit in memory.
        #[fallible]
        pub fn unicode_encode(&self) -> $result
        where
            $($bounds)*
        {
            self.unicode_encode_with(OnInvalid::Replace)
        }

        /// [`unicode_encode`](Self::unicode_encode) with a choice of what a bad number does.
        ///
        /// ```
        /// use tensor_core::{prelude::*, text::OnInvalid};
        ///
        /// assert_eq!(tensor![[104, -1, 105]].unicode_encode_with(OnInvalid::Ignore)?, tensor!["hi"]);
        /// # Ok::<(), tensor_core::Error>(())
        /// ```
        ///
        /// # Errors
        ///
        /// On a scalar, and with [`OnInvalid::Fail`] on a number that is not a character.
        pub fn unicode_encode_with(&self, invalid: OnInvalid) -> Result<$result>
        where
            $($bounds)*
        {
            $finish("unicode_encode", self.to_nested().encode(invalid)?)
        }
    };
}

impl<S: Shape, K: Storage> TensorBase<i32, S, K> {
    encoding!(Tensor<ByteString, S::WithoutLast>, [S: HasRows], |operation, strings: Nested<_>| {
        strings.values.retyped(operation)
    });
}

impl<S: RaggedShape> Ragged<i32, S> {
    encoding!(
        MaybeRagged<ByteString, S::WithoutLast>,
        [S: HasRows, S::WithoutLast: RaggedShape],
        typed::<_, S::WithoutLast>
    );
}
