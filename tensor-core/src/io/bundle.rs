//! Writing a file of named tensors.

use std::collections::BTreeMap;
use std::format;
use std::path::Path;
use std::string::{String, ToString};

use super::atomic;
use crate::any_tensor::AnyTensor;
use crate::error::{Error, ErrorKind, Result};

/// Named tensors to write as safetensors or .npz. It shares the elements of each `Tensor`.
///
/// The same contents always give the same bytes. See [`Archive`](super::Archive) for an example.
#[derive(Clone, Debug, Default)]
#[must_use = "a bundle does nothing until it is written"]
pub struct Bundle {
    tensors: BTreeMap<String, AnyTensor>,
    metadata: BTreeMap<String, String>,
    /// The metadata that modules add. An .npz goes without.
    pub(super) layouts: BTreeMap<String, String>,
    repeated: Option<String>,
}

impl Bundle {
    /// An empty bundle.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a tensor. A key that is added twice is an error when the bundle is written.
    pub fn tensor(mut self, key: impl Into<String>, tensor: impl Into<AnyTensor>) -> Self {
        self.insert(key.into(), tensor.into());
        self
    }

    /// Sets one entry of a safetensors file's free-form text.
    pub fn metadata(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.metadata.insert(key.into(), value.to_string());
        self
    }

    pub(super) fn insert(&mut self, key: String, tensor: AnyTensor) {
        if self.tensors.insert(key.clone(), tensor).is_some() {
            self.repeated = Some(key);
        }
    }

    fn tensors(&self) -> Result<&BTreeMap<String, AnyTensor>> {
        match &self.repeated {
            Some(key) => {
                Err(Error::message(ErrorKind::Value, format!("two tensors have the key {key:?}")))
            }
            None => Ok(&self.tensors),
        }
    }
}

#[cfg(feature = "safetensors")]
impl Bundle {
    fn all_metadata(&self) -> BTreeMap<String, String> {
        self.layouts.clone().into_iter().chain(self.metadata.clone()).collect()
    }

    /// Writes a safetensors file, atomically.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, a key is repeated, or a tensor holds strings or complex128.
    pub fn write_safetensors(&self, path: impl AsRef<Path>) -> Result<()> {
        atomic::replace(path.as_ref(), &mut |file| {
            super::safetensors::write(self.tensors()?, &self.all_metadata(), file)
        })
    }

    /// The bytes that [`write_safetensors`](Self::write_safetensors) writes, with the same errors.
    pub fn encode_safetensors(&self) -> Result<std::vec::Vec<u8>> {
        let mut bytes = std::vec::Vec::new();
        super::safetensors::write(self.tensors()?, &self.all_metadata(), &mut bytes).map(|()| bytes)
    }
}

#[cfg(feature = "npz")]
impl Bundle {
    /// Writes an .npz file as `numpy.savez` does, atomically.
    ///
    /// # Errors
    ///
    /// As for [`write_npy`](super::write_npy), and if a key is repeated or there is metadata, for
    /// which the format has no place.
    pub fn write_npz(&self, path: impl AsRef<Path>) -> Result<()> {
        self.npz(path.as_ref(), false)
    }

    /// [`write_npz`](Self::write_npz), deflated as by `numpy.savez_compressed`.
    pub fn write_npz_compressed(&self, path: impl AsRef<Path>) -> Result<()> {
        self.npz(path.as_ref(), true)
    }

    fn npz(&self, path: &Path, compressed: bool) -> Result<()> {
        atomic::replace(path, &mut |file| {
            if !self.metadata.is_empty() {
                return Err(Error::message(ErrorKind::Value, "an .npz cannot hold metadata"));
            }
            super::npz::write(self.tensors()?, compressed, file)
        })
    }
}

/// Collects named tensors, such as those from [`Archive::read_all`](super::Archive::read_all).
impl<K: Into<String>, X: Into<AnyTensor>> FromIterator<(K, X)> for Bundle {
    fn from_iter<I: IntoIterator<Item = (K, X)>>(tensors: I) -> Self {
        tensors.into_iter().fold(Self::new(), |bundle, (key, tensor)| bundle.tensor(key, tensor))
    }
}
