//! The element of a string tensor.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Deref;

use smallvec::SmallVec;

use super::{DType, Element, Repr};

/// A string of bytes, UTF-8 or not. Its length is not an axis of the tensor that holds it. Up to 16
/// bytes need no allocation.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ByteString(SmallVec<[u8; 16]>);

impl ByteString {
    /// The bytes as text, if they are UTF-8.
    ///
    /// ```
    /// use tensor_core::ByteString;
    ///
    /// assert_eq!(ByteString::from("é").to_str(), Some("é"));
    /// assert_eq!(ByteString::from(b"\xff").to_str(), None);
    /// ```
    #[must_use]
    pub fn to_str(&self) -> Option<&str> {
        core::str::from_utf8(self).ok()
    }
}

/// The derived one would copy byte by byte.
impl Clone for ByteString {
    #[inline]
    fn clone(&self) -> Self {
        self[..].into()
    }
}

impl super::sealed::Sealed for ByteString {}

impl Repr for ByteString {
    type Wide = Self;
    type Plain = core::convert::Infallible;
    type Class = super::Owning;

    fn widen(self) -> Self {
        self
    }

    fn narrow(wide: Self) -> Self {
        wide
    }

    #[inline]
    fn digest(&self) -> u64 {
        let absorb = |word: u64, &byte: &u8| (word ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        self.iter().fold(self.len() as u64, absorb)
    }
}

impl Element for ByteString {
    const DTYPE: DType = DType::String;
}

impl Deref for ByteString {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for ByteString {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl From<&[u8]> for ByteString {
    #[inline]
    fn from(bytes: &[u8]) -> Self {
        Self(SmallVec::from_slice(bytes))
    }
}

impl<const N: usize> From<&[u8; N]> for ByteString {
    fn from(bytes: &[u8; N]) -> Self {
        bytes[..].into()
    }
}

impl From<Vec<u8>> for ByteString {
    fn from(mut bytes: Vec<u8>) -> Self {
        bytes.shrink_to_fit();
        Self(bytes.into())
    }
}

impl From<&str> for ByteString {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<String> for ByteString {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

impl From<ByteString> for Vec<u8> {
    fn from(string: ByteString) -> Self {
        string.0.into_vec()
    }
}

impl PartialEq<&str> for ByteString {
    fn eq(&self, text: &&str) -> bool {
        **self == *text.as_bytes()
    }
}

impl fmt::Debug for ByteString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "b\"{}\"", self.0.escape_ascii())
    }
}

/// Prints as Python's `bytes` do: `b'caf\xc3\xa9'`.
impl fmt::Display for ByteString {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        super::write_bytes(f, self)
    }
}
