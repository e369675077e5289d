//! What a reader is asked for: a type, conversion and limits.

use std::format;

use tensor_core_formats::MAX_HEADER_BYTES;

use crate::any_tensor::{AnyTensor, Expected};
use crate::element::{DType, Element};
use crate::error::{Error, ErrorKind, Result};
use crate::primitives::sizes::fits;
use crate::shape::{AnyShape, Shape};
use crate::storage::OwnedStorage;
use crate::tensor::TensorBase;

/// Compressed data may always expand to this many bytes.
const EXPANDED_BYTES: u64 = 1 << 30;
/// Beyond that it may expand this many times. Real arrays reach about 10, and a zip bomb 1,000.
const EXPANSION: u64 = 100;

/// What a file can be read into: a `Tensor`, an `Inline` or an [`AnyTensor`].
#[diagnostic::on_unimplemented(
    message = "a file cannot be read into `{Self}`",
    note = "ask for a `Tensor`, an `Inline` or an `AnyTensor`"
)]
pub trait Readable: Target {}

/// The private side of [`Readable`], which also seals it.
pub trait Target: Sized {
    const EXPECTED: Expected;

    fn from_any(any: AnyTensor) -> Result<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Element, S: Shape, K: OwnedStorage> Readable for TensorBase<T, S, K> {}

impl<T: Element, S: Shape, K: OwnedStorage> Target for TensorBase<T, S, K> {
    const EXPECTED: Expected = Expected::of::<T, S>();

    fn from_any(any: AnyTensor) -> Result<Self> {
        Self::share("read", any.try_into_tensor::<T, AnyShape>()?.parts())
    }
}

#[diagnostic::do_not_recommend]
impl Readable for AnyTensor {}

impl Target for AnyTensor {
    const EXPECTED: Expected = Expected { dtype: None, dims: None };

    fn from_any(any: AnyTensor) -> Result<Self> {
        Ok(any)
    }
}

/// Conversion and limits for reading. Each reader is also a method of this type.
///
/// ```no_run
/// # #[cfg(feature = "npy")] {
/// use tensor_core::{io::ReadOptions, prelude::*};
///
/// // The file may hold float64.
/// let x: Tensor<f32, shape![None, 3]> = ReadOptions::new().convert(true).read_npy("x.npy")?;
/// # }
/// # Ok::<(), tensor_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ReadOptions {
    convert: bool,
    pub(super) apply_orientation: bool,
    pub(super) ignore_extra_items: bool,
    pub(super) max_header_bytes: u64,
    max_expanded_bytes: Option<u64>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl ReadOptions {
    /// No conversion, and the default limits.
    pub const fn new() -> Self {
        Self {
            convert: false,
            apply_orientation: true,
            ignore_extra_items: false,
            max_header_bytes: MAX_HEADER_BYTES,
            max_expanded_bytes: None,
        }
    }

    /// Whether to convert elements to the type asked for, such as bf16 to f32.
    ///
    /// A float is rounded to the nearest. A value that the type cannot hold, such as 300 or 0.5 as a
    /// `u8`, is an error.
    pub const fn convert(self, convert: bool) -> Self {
        Self { convert, ..self }
    }

    /// Whether to turn an image upright as its orientation tag says, which is the default. `false`
    /// gives the pixels as they are stored, as TensorFlow does.
    pub const fn apply_orientation(self, apply: bool) -> Self {
        Self { apply_orientation: apply, ..self }
    }

    /// Whether a module may take only part of a file's items: the first two of six layers, some
    /// entries of a map, or nothing for an `Option` that is `None`. By default that is an error.
    pub const fn ignore_extra_items(self, ignore: bool) -> Self {
        Self { ignore_extra_items: ignore, ..self }
    }

    /// Sets the longest .npy or safetensors header. The default is 100 MB.
    pub const fn max_header_bytes(self, bytes: u64) -> Self {
        Self { max_header_bytes: bytes, ..self }
    }

    /// Sets the most that an .npz or an image may expand to, and the most that is read from a pipe.
    /// The default is 1 GiB or 100 times the file's size, whichever is more.
    pub const fn max_expanded_bytes(self, bytes: u64) -> Self {
        Self { max_expanded_bytes: Some(bytes), ..self }
    }

    pub(super) fn expansion_limit(&self, file_bytes: u64) -> u64 {
        self.max_expanded_bytes.unwrap_or(file_bytes.saturating_mul(EXPANSION).max(EXPANDED_BYTES))
    }

    pub(super) fn check_expansion(&self, file_bytes: u64, expanded: u64) -> Result<()> {
        let limit = self.expansion_limit(file_bytes);
        if expanded <= limit {
            return Ok(());
        }
        let message = format!(
            "it expands to {expanded} bytes, over the limit of {limit}; `ReadOptions::max_expanded_bytes` raises it"
        );
        Err(Error::message(ErrorKind::Limit, message))
    }

    /// The element type to read a file's tensor as, if it can be what is expected.
    pub(super) fn accept(
        &self,
        expected: Expected,
        found: DType,
        sizes: &[usize],
    ) -> Result<DType> {
        let wanted = expected.dtype.unwrap_or(found);
        let convertible = wanted != DType::String && found != DType::String;
        if !fits(expected.dims, sizes) || (wanted != found && !convertible) {
            return Err(expected.mismatch(found, sizes));
        }
        if wanted != found && !self.convert {
            let mismatch = expected.mismatch(found, sizes);
            let message = format!("{mismatch}; `ReadOptions::convert` converts it");
            return Err(Error::message(ErrorKind::DType, message));
        }
        Ok(wanted)
    }
}
