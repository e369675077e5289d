//! Opening a file, and naming it in errors.

use std::boxed::Box;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;
use std::vec::Vec;

use tensor_core_formats::{Refusal, Source};

use super::ReadOptions;
use crate::error::{Error, ErrorKind, Result};

pub(super) trait Stream: Read + Seek + Send + Sync {}

impl<R: Read + Seek + Send + Sync> Stream for R {}

/// A file or a buffer, at its start.
pub(super) struct Input {
    pub(super) stream: Box<dyn Stream>,
    pub(super) len: u64,
}

impl Input {
    pub(super) fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let file = File::open(path).map_err(io_error)?;
        let metadata = file.metadata().map_err(io_error)?;
        if metadata.is_file() {
            return Ok(Self { stream: Box::new(file), len: metadata.len() });
        }
        // A pipe has no length to check a header against, until it has been read.
        let mut bytes = Vec::new();
        let most = options.expansion_limit(0).saturating_add(1);
        file.take(most).read_to_end(&mut bytes).map_err(io_error)?;
        options.check_expansion(0, bytes.len() as u64)?;
        Ok(Self::from_bytes(bytes))
    }

    pub(super) fn from_bytes(bytes: Vec<u8>) -> Self {
        Self { len: bytes.len() as u64, stream: Box::new(Cursor::new(bytes)) }
    }
}

/// A reader that claims `len` bytes, as the header parsers take it.
pub(super) struct Measured<'a> {
    pub(super) reader: &'a mut dyn Read,
    pub(super) len: u64,
}

impl Source for Measured<'_> {
    fn total(&self) -> u64 {
        self.len
    }

    fn next(&mut self, count: usize) -> Result<Vec<u8>, Refusal> {
        let mut bytes = Vec::new();
        read_exactly(self.reader, count, &mut bytes).map(|()| bytes)
    }
}

/// Replaces `bytes` with the next `count`. It grows only as they arrive, since `count` may be a lie.
pub(super) fn read_exactly(
    reader: &mut dyn Read,
    count: usize,
    bytes: &mut Vec<u8>,
) -> Result<(), Refusal> {
    bytes.clear();
    let truncated = || Refusal::Invalid("truncated: the data ends before its header says".into());
    match reader.take(count as u64).read_to_end(bytes) {
        Ok(read) if read == count => Ok(()),
        Ok(_) => Err(truncated()),
        Err(cause) => Err(match cause.kind() {
            io::ErrorKind::UnexpectedEof => truncated(),
            io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => {
                Refusal::Invalid(std::format!("corrupt data: {cause}"))
            }
            _ => Refusal::Io(std::format!("{cause}")),
        }),
    }
}

pub(super) fn refused(refusal: Refusal) -> Error {
    let kind = match refusal {
        Refusal::Invalid(_) => ErrorKind::Parse,
        Refusal::Limit(_) => ErrorKind::Limit,
        Refusal::Io(_) => ErrorKind::Io,
    };
    Error::message(kind, refusal.message())
}

pub(crate) fn io_error(cause: io::Error) -> Error {
    Error::message(ErrorKind::Io, &cause).caused_by(cause)
}

/// Runs `work`, and puts the path before its error.
pub(super) fn in_file<X>(path: &Path, work: impl FnOnce(&Path) -> Result<X>) -> Result<X> {
    work(path).map_err(|error| error.context(path.display()))
}
