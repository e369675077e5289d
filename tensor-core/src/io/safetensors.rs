//! Safetensors files.

use std::boxed::Box;
use std::collections::BTreeMap;
use std::format;
use std::io::{SeekFrom, Write};
use std::string::String;
use std::vec::Vec;

use tensor_core_formats::{Array, Refusal, safetensors};

use super::ReadOptions;
use super::archive::{Contents, in_key};
use super::elements::{self, Elements};
use super::input::{Input, Measured, Stream, io_error, refused};
use crate::any_tensor::AnyTensor;
use crate::element::DType;
use crate::error::{Error, ErrorKind, Result};

pub(super) struct Safetensors {
    stream: Box<dyn Stream>,
    tensors: BTreeMap<String, Result<Array, Refusal>>,
}

impl Safetensors {
    /// The tensors and the metadata.
    pub(super) fn open(
        Input { mut stream, len }: Input,
        options: ReadOptions,
    ) -> Result<(Self, BTreeMap<String, String>)> {
        let source = &mut Measured { reader: &mut stream, len };
        let expected = "a safetensors file or an .npz";
        let header =
            safetensors::parse(source, options.max_header_bytes, expected).map_err(refused)?;
        Ok((Self { stream, tensors: header.tensors }, header.metadata))
    }

    pub(super) fn contains(&self, key: &str) -> bool {
        self.tensors.contains_key(key)
    }
}

impl Contents for Safetensors {
    fn keys(&self) -> Vec<String> {
        self.tensors.keys().cloned().collect()
    }

    fn describe(&mut self, key: &str) -> Result<Array> {
        self.tensors[key].clone().map_err(refused)
    }

    fn read(&mut self, key: &str, dtype: DType) -> Result<AnyTensor> {
        let array = &self.describe(key)?;
        self.stream.seek(SeekFrom::Start(array.offset)).map_err(io_error)?;
        Elements { array, reader: &mut self.stream, measured: true }.read(dtype)
    }
}

pub(super) fn write(
    tensors: &BTreeMap<String, AnyTensor>,
    metadata: &BTreeMap<String, String>,
    out: &mut dyn Write,
) -> Result<()> {
    let mut entries = Vec::new();
    for (key, tensor) in tensors {
        let scalar = in_key(key, || {
            if key == safetensors::METADATA_KEY {
                return Err(Error::message(ErrorKind::Value, "safetensors reserves this key"));
            }
            let scalar = elements::writable_as(tensor)?;
            safetensors::dtype_name(scalar).map(|_| scalar).ok_or_else(|| {
                let message = format!("safetensors has no {}; .npz has", tensor.dtype());
                Error::message(ErrorKind::DType, message)
            })
        })?;
        entries.push((key.as_str(), scalar, tensor.shape()));
    }
    // The format allows no padding, so only this order keeps every tensor aligned.
    entries.sort_by_key(|&(_, scalar, _)| core::cmp::Reverse(scalar.width()));
    out.write_all(&safetensors::header(&entries, metadata)).map_err(io_error)?;
    entries
        .iter()
        .try_for_each(|&(key, scalar, _)| elements::write(&tensors[key], scalar, out))
        .map_err(io_error)
}
