//! The headers of .npy and safetensors files, for the run-time readers and `include_tensor!` alike.
//!
//! A parser is given the file's length and checks every claim against it, so that a header which
//! parses describes only bytes that exist.
#![no_std]

extern crate alloc;

mod cursor;
pub mod npy;
pub mod safetensors;

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

pub use tensor_core_tables::MAX_RANK;

/// The default limit on a header's length, which is that of the reference safetensors reader.
pub const MAX_HEADER_BYTES: u64 = 100_000_000;

/// Why a file is not read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It is broken, or holds something other than a tensor.
    Invalid(String),
    /// It is over a limit.
    Limit(String),
    /// It could not be read.
    Io(String),
}

impl Refusal {
    /// The cause, for the user.
    #[must_use]
    pub fn message(&self) -> &str {
        let (Self::Invalid(message) | Self::Limit(message) | Self::Io(message)) = self;
        message
    }
}

macro_rules! invalid {
    ($($message:tt)*) => { $crate::Refusal::Invalid(alloc::format!($($message)*)) };
}
use invalid;

/// A file, read from its start.
pub trait Source {
    /// The length of the whole file.
    fn total(&self) -> u64;
    /// The next `count` bytes, which the parser has checked against `total`.
    fn next(&mut self, count: usize) -> Result<Vec<u8>, Refusal>;
}

/// How one element is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    BF16,
    F32,
    F64,
    Complex64,
    Complex128,
    /// A string of bytes, padded with zeros to this many.
    Bytes(usize),
    /// A string of UTF-32, padded with zeros to this many bytes.
    Unicode(usize),
}

/// Each type of a fixed width, with its code in .npy and its name in safetensors.
const NAMES: [(Scalar, Option<&str>, Option<&str>); 15] = [
    (Scalar::Bool, Some("b1"), Some("BOOL")),
    (Scalar::I8, Some("i1"), Some("I8")),
    (Scalar::I16, Some("i2"), Some("I16")),
    (Scalar::I32, Some("i4"), Some("I32")),
    (Scalar::I64, Some("i8"), Some("I64")),
    (Scalar::U8, Some("u1"), Some("U8")),
    (Scalar::U16, Some("u2"), Some("U16")),
    (Scalar::U32, Some("u4"), Some("U32")),
    (Scalar::U64, Some("u8"), Some("U64")),
    (Scalar::F16, Some("f2"), Some("F16")),
    (Scalar::BF16, None, Some("BF16")),
    (Scalar::F32, Some("f4"), Some("F32")),
    (Scalar::F64, Some("f8"), Some("F64")),
    (Scalar::Complex64, Some("c8"), Some("C64")),
    (Scalar::Complex128, Some("c16"), None),
];

impl Scalar {
    /// The bytes in one element.
    #[must_use]
    pub const fn width(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::BF16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::Complex64 => 8,
            Self::Complex128 => 16,
            Self::Bytes(width) | Self::Unicode(width) => width,
        }
    }

    /// Turns whole elements from one byte order to the other.
    pub fn swap(self, bytes: &mut [u8]) {
        let unit = match self {
            Self::Complex64 | Self::Complex128 => self.width() / 2,
            Self::Unicode(_) => 4,
            Self::Bytes(_) => 1,
            _ => self.width(),
        };
        bytes.chunks_exact_mut(unit).for_each(<[u8]>::reverse);
    }
}

/// One tensor in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    /// The type of its elements.
    pub scalar: Scalar,
    /// Whether the high byte of a number comes first.
    pub big_endian: bool,
    /// Whether the first axis varies fastest.
    pub fortran_order: bool,
    /// The size of each axis. Their product, times the element's width, fits in an `isize`.
    pub sizes: Vec<usize>,
    /// Where its elements start in the file.
    pub offset: u64,
}

impl Array {
    /// A little-endian array in row-major order, if its sizes can be held.
    fn new(scalar: Scalar, sizes: &[u64], offset: u64) -> Result<Self, Refusal> {
        // An axis of size 0 does not excuse the others, whose product becomes a stride.
        let span = sizes
            .iter()
            .fold(scalar.width().max(1) as u64, |span, &size| span.saturating_mul(size.max(1)));
        if span > isize::MAX as u64 {
            let message = format!("the size of shape {sizes:?} overflows: no memory can hold it");
            return Err(Refusal::Limit(message));
        }
        let sizes = sizes.iter().map(|&size| size as usize).collect();
        Ok(Self { scalar, big_endian: false, fortran_order: false, sizes, offset })
    }

    /// The number of elements.
    #[must_use]
    pub fn count(&self) -> usize {
        self.sizes.iter().product()
    }

    /// The number of bytes that the elements take in the file.
    #[must_use]
    pub fn byte_count(&self) -> usize {
        self.count() * self.scalar.width()
    }

    /// For each element in row-major order, its index in a file of Fortran order.
    pub fn fortran_indices(&self) -> impl Iterator<Item = usize> {
        let count = self.count();
        (0..count).map(move |mut rest| {
            let (mut index, mut stride) = (0, count);
            for &size in self.sizes.iter().rev() {
                stride /= size;
                index += rest % size * stride;
                rest /= size;
            }
            index
        })
    }
}

/// The length of a header that claims `len` bytes and starts at `start`, if it may be read.
fn header_len(source: &dyn Source, start: u64, len: u64, limit: u64) -> Result<usize, Refusal> {
    let left = source.total() - start;
    if len > left {
        return Err(invalid!("truncated: the header claims {len} bytes, but only {left} follow"));
    }
    usize::try_from(len).ok().filter(|_| len <= limit).ok_or_else(|| {
        Refusal::Limit(format!(
            "the header has {len} bytes, over the limit of {limit}; `ReadOptions::max_header_bytes` raises it"
        ))
    })
}

/// The bytes at a file's start that tell its format.
const SIGNATURE_BYTES: u64 = 16;

/// [`not_a`] for a source that has been read as far as `start`.
fn other_format(expected: &str, start: &[u8], source: &mut dyn Source) -> Refusal {
    let more = source.next(source.total().min(SIGNATURE_BYTES) as usize - start.len());
    not_a(expected, &[start, &more.unwrap_or_default()].concat())
}

/// The refusal of a file that begins with `start` and is not `expected`, such as "an .npy file".
#[must_use]
pub fn not_a(expected: &str, start: &[u8]) -> Refusal {
    let shown = start[..start.len().min(SIGNATURE_BYTES as usize)].escape_ascii();
    match look_alike(start) {
        Some(what) => invalid!("not {expected}: it is {what}"),
        None => invalid!("not {expected}: it starts with \"{shown}\""),
    }
}

/// What a file that is often mistaken for another really is, judged by its first bytes.
#[must_use]
pub fn look_alike(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        [b'G', b'G', b'U', b'F', 0..=9, ..] => "a GGUF model",
        [_, _, _, 0, b'T', b'F', b'L', b'3', ..] => "a TFLite model",
        [_, _, _, _, 0, 0, 0, 0, b'{', ..] => "a safetensors file",
        [0x80, 2..=5, ..] => "a Python pickle, which is never read because it can run code",
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
            "a zip archive, such as an .npz or .xlsx"
        }
        [0x1f, 0x8b, 8, ..] => "compressed with gzip",
        [0x89, b'H', b'D', b'F', ..] => "an HDF5 file",
        [0x89, b'P', b'N', b'G', ..] | [0xff, 0xd8, 0xff, ..] => "an image",
        [b'{' | b'[', b'"' | b'{' | b'[' | b'\n' | b'\r', ..] => "JSON",
        _ if start.starts_with(npy::MAGIC) => "an .npy file",
        _ if start.starts_with(b"version https:") => "a Git LFS pointer to the real file",
        _ if start.starts_with(b"<!") || start.starts_with(b"<html") => "a web page",
        _ => return None,
    })
}
