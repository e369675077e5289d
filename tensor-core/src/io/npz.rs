//! NumPy's .npz files: a zip archive of .npy files.

use std::boxed::Box;
use std::collections::BTreeMap;
use std::format;
use std::io::{BufReader, Read, Seek, Write};
use std::string::String;

use tensor_core_formats::Array;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::archive::{Contents, in_key};
use super::elements::{self, Elements};
use super::input::{Input, Stream, io_error};
use super::{ReadOptions, npy};
use crate::any_tensor::AnyTensor;
use crate::element::DType;
use crate::error::{Error, ErrorKind, Result};

pub(super) struct Npz {
    zip: ZipArchive<BufReader<Box<dyn Stream>>>,
    members: BTreeMap<String, usize>,
    options: ReadOptions,
}

impl Npz {
    pub(super) fn open(input: Input, options: ReadOptions) -> Result<Self> {
        let mut zip = ZipArchive::new(BufReader::new(input.stream)).map_err(zip_error)?;
        if zip.has_duplicate_names() {
            return Err(invalid("two members of the archive have the same name"));
        }
        let (mut members, mut expanded, mut has_npy) = (BTreeMap::new(), 0u64, false);
        for index in 0..zip.len() {
            let member = zip.by_index_raw(index).map_err(zip_error)?;
            let name = member.name().map_err(zip_error)?;
            if name.ends_with("data.pkl") {
                return Err(invalid(
                    "a PyTorch checkpoint is a pickle, which is never read because it can run code; save it as safetensors",
                ));
            }
            // The Finder adds the second kind when it zips a folder.
            if member.is_dir() || name.starts_with("__MACOSX/") {
                continue;
            }
            expanded = expanded.saturating_add(member.size());
            has_npy |= name.ends_with(".npy");
            let key = name.strip_suffix(".npy").unwrap_or(&name);
            if members.insert(key.into(), index).is_some() {
                return Err(invalid(format!("two members of the archive have the key {key:?}")));
            }
        }
        options.check_expansion(input.len, expanded)?;
        let first = members.keys().next().filter(|_| !has_npy).cloned();
        let mut npz = Self { zip, members, options };
        // NumPy also reads members that lack the extension.
        match first.filter(|key| npz.describe(key).is_err()) {
            Some(key) => Err(invalid(format!(
                "not an .npz file: it is a zip archive of other files, such as {key:?}"
            ))),
            None => Ok(npz),
        }
    }

    /// Parses a member's header, and gives `then` the reader that is left at its elements.
    fn member<X>(
        &mut self,
        key: &str,
        then: impl FnOnce(Array, &mut dyn Read) -> Result<X>,
    ) -> Result<X> {
        let mut member = self.zip.by_index(self.members[key]).map_err(zip_error)?;
        let len = member.size();
        let array = self.options.npy_header(&mut member, len)?;
        match len - array.offset - array.byte_count() as u64 {
            0 => then(array, &mut member),
            extra => Err(invalid(format!("the member expands to {extra} bytes beyond its array"))),
        }
    }
}

impl Contents for Npz {
    fn keys(&self) -> std::vec::Vec<String> {
        self.members.keys().cloned().collect()
    }

    fn describe(&mut self, key: &str) -> Result<Array> {
        self.member(key, |array, _| Ok(array))
    }

    fn read(&mut self, key: &str, dtype: DType) -> Result<AnyTensor> {
        self.member(key, |array, reader| {
            let tensor = Elements { array: &array, reader, measured: false }.read(dtype)?;
            // The checksum is compared only on a read at the end.
            match reader.read(&mut [0]) {
                Ok(0) => Ok(tensor),
                Ok(_) => Err(invalid("the member expands beyond the size that it states")),
                Err(cause) => Err(invalid(format!("corrupt data: {cause}"))),
            }
        })
    }
}

pub(super) fn write(
    tensors: &BTreeMap<String, AnyTensor>,
    compressed: bool,
    out: impl Write + Seek,
) -> Result<()> {
    let method = if compressed { CompressionMethod::Deflated } else { CompressionMethod::Stored };
    let mut zip = ZipWriter::new(out);
    for (key, tensor) in tensors {
        in_key(key, || {
            let width = elements::writable_as(tensor)?.width() as u64;
            let bytes = width.saturating_mul(tensor.shape().iter().product::<usize>() as u64);
            // Half of what 32 bits hold, since deflating can add to the size.
            let options = SimpleFileOptions::default()
                .compression_method(method)
                .large_file(bytes >= 1 << 31);
            zip.start_file(format!("{key}.npy"), options).map_err(zip_error)?;
            npy::write(tensor, &mut zip)
        })?;
    }
    zip.finish().map(drop).map_err(zip_error)
}

fn invalid(message: impl core::fmt::Display) -> Error {
    Error::message(ErrorKind::Parse, message)
}

fn zip_error(cause: ZipError) -> Error {
    match cause {
        ZipError::Io(cause) if cause.kind() != std::io::ErrorKind::UnexpectedEof => io_error(cause),
        ZipError::Io(_) | ZipError::InvalidArchive(_) => {
            invalid(format!("truncated or corrupt archive: {cause}"))
        }
        _ => invalid(cause),
    }
}
