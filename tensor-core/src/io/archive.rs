//! Reading a file of named tensors.

use core::fmt;
use std::boxed::Box;
use std::collections::BTreeMap;
use std::format;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

use tensor_core_formats::Array;

use super::elements::dtype_of;
use super::input::{Input, in_file, io_error};
use super::{ReadOptions, Readable};
use crate::any_tensor::{AnyTensor, Expected};
use crate::element::DType;
use crate::error::{Error, ErrorKind, Result};

/// One format of named tensors. A `key` is always one of `keys`.
pub(super) trait Contents: Send + Sync {
    /// In sorted order.
    fn keys(&self) -> Vec<String>;
    fn describe(&mut self, key: &str) -> Result<Array>;
    fn read(&mut self, key: &str, dtype: DType) -> Result<AnyTensor>;
}

/// An open safetensors or .npz file. Tensors are read one at a time, when asked for.
///
/// ```
/// # #[cfg(feature = "safetensors")] {
/// use tensor_core::io::{Archive, Bundle};
/// use tensor_core::prelude::*;
///
/// # let path = std::env::temp_dir().join("tensor-core-doc-archive.safetensors");
/// Bundle::new().tensor("bias", tensor![0.5, 1.5]).metadata("step", 7).write_safetensors(&path)?;
///
/// let mut file = Archive::open(&path)?;
/// let bias: Tensor<f32, shape![2]> = file.read("bias")?;
/// assert_eq!((bias[[1]], &file.metadata()["step"][..]), (1.5, "7"));
/// # }
/// # Ok::<(), tensor_core::Error>(())
/// ```
pub struct Archive {
    contents: Box<dyn Contents>,
    keys: Vec<String>,
    metadata: BTreeMap<String, String>,
    pub(super) options: ReadOptions,
    path: Option<PathBuf>,
}

impl ReadOptions {
    /// [`Archive::open`] with these options.
    pub fn open_archive(&self, path: impl AsRef<Path>) -> Result<Archive> {
        in_file(path.as_ref(), |path| {
            #[cfg(feature = "safetensors")]
            if super::shards::Shards::is_index(path) {
                let (shards, metadata) = super::shards::Shards::open(path, *self)?;
                return Ok(Archive::of(Box::new(shards), metadata, *self, Some(path)));
            }
            Archive::new(Input::open(path, self)?, *self, Some(path))
        })
    }

    /// [`Archive::from_bytes`] with these options.
    pub fn archive_from_bytes(&self, bytes: impl Into<Vec<u8>>) -> Result<Archive> {
        Archive::new(Input::from_bytes(bytes.into()), *self, None)
    }
}

impl Archive {
    /// Opens a file, whose first bytes say which format it has. A name that ends in `.index.json` is
    /// the index of safetensors in shards, which lie beside it and are read as one file.
    ///
    /// # Errors
    ///
    /// If the file is unreadable, broken or over a limit, or the feature for its format is off.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        ReadOptions::new().open_archive(path)
    }

    /// [`open`](Self::open) for a file's bytes.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        ReadOptions::new().archive_from_bytes(bytes)
    }

    fn new(mut input: Input, options: ReadOptions, path: Option<&Path>) -> Result<Self> {
        let mut start = Vec::new();
        input.stream.as_mut().take(4).read_to_end(&mut start).map_err(io_error)?;
        input.stream.rewind().map_err(io_error)?;
        let is_zip = matches!(&start[..], b"PK\x03\x04" | b"PK\x05\x06");
        let (contents, metadata): (Box<dyn Contents>, _) = match is_zip {
            #[cfg(feature = "npz")]
            true => (Box::new(super::npz::Npz::open(input, options)?), BTreeMap::new()),
            #[cfg(feature = "safetensors")]
            false => {
                let (contents, metadata) = super::safetensors::Safetensors::open(input, options)?;
                (Box::new(contents), metadata)
            }
            #[cfg(not(feature = "npz"))]
            true => {
                return Err(Error::message(ErrorKind::Parse, "a zip needs the feature `npz`"));
            }
            #[cfg(not(feature = "safetensors"))]
            false => {
                let message = "not an .npz file; safetensors needs the feature `safetensors`";
                return Err(Error::message(ErrorKind::Parse, message));
            }
        };
        Ok(Self::of(contents, metadata, options, path))
    }

    fn of(
        contents: Box<dyn Contents>,
        metadata: BTreeMap<String, String>,
        options: ReadOptions,
        path: Option<&Path>,
    ) -> Self {
        Self { keys: contents.keys(), contents, metadata, options, path: path.map(Into::into) }
    }

    /// The names of the tensors, sorted.
    #[must_use]
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// The text that a safetensors file carries. An .npz has none.
    #[must_use]
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.metadata
    }

    /// Reads one tensor.
    ///
    /// # Errors
    ///
    /// If there is no such key, its tensor does not fit `X`, or its data is broken.
    pub fn read<X: Readable>(&mut self, key: &str) -> Result<X> {
        let tensor = self.read_any(key, X::EXPECTED).and_then(X::from_any);
        tensor.map_err(|error| self.named(error))
    }

    /// Reads every tensor.
    ///
    /// # Errors
    ///
    /// If one is broken or of an unsupported type.
    pub fn read_all(&mut self) -> Result<BTreeMap<String, AnyTensor>> {
        self.keys.clone().into_iter().map(|key| self.read(&key).map(|any| (key, any))).collect()
    }

    pub(super) fn contains(&self, key: &str) -> bool {
        self.keys.binary_search_by(|own| own.as_str().cmp(key)).is_ok()
    }

    /// The element type to read `key` as, if its header fits what is expected.
    pub(super) fn check(&mut self, key: &str, expected: Expected) -> Result<DType> {
        in_key(key, || {
            if !self.contains(key) {
                let message = format!("missing; expected {expected}{}", self.hint(key));
                return Err(Error::message(ErrorKind::Index, message));
            }
            let array = self.contents.describe(key)?;
            self.options.accept(expected, dtype_of(array.scalar), &array.sizes)
        })
    }

    /// The sizes of `key`, if it is there and of a known type.
    pub(super) fn sizes(&mut self, key: &str) -> Option<Vec<usize>> {
        self.contains(key).then(|| self.contents.describe(key).ok())?.map(|array| array.sizes)
    }

    pub(super) fn read_any(&mut self, key: &str, expected: Expected) -> Result<AnyTensor> {
        let dtype = self.check(key, expected)?;
        in_key(key, || self.contents.read(key, dtype))
    }

    /// Names the key that shares the longest start and end with one that is missing.
    fn hint(&self, key: &str) -> String {
        let likeness = |other: &&String| {
            let start = key.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
            let end =
                key.bytes().rev().zip(other.bytes().rev()).take_while(|(a, b)| a == b).count();
            start + end
        };
        match self.keys.iter().rev().max_by_key(likeness) {
            Some(nearest) => format!(" (the nearest key is {nearest:?})"),
            None => " (the file has no tensors)".into(),
        }
    }

    /// Puts the file's path before `error`.
    pub(super) fn named(&self, error: Error) -> Error {
        match &self.path {
            Some(path) => error.context(path.display()),
            None => error,
        }
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive").field("path", &self.path).field("keys", &self.keys).finish()
    }
}

/// Runs `work`, and puts the key before its error.
pub(super) fn in_key<X>(key: &str, work: impl FnOnce() -> Result<X>) -> Result<X> {
    work().map_err(|error| error.context(format_args!("key {key:?}")))
}
