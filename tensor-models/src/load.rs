//! Telling the formats apart, and reading either to a graph that is ready to run.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::primitives::error::{Error, ErrorKind, Result};
use crate::primitives::graph::Graph;
use crate::{onnx, passes, tflite};

pub(crate) fn unreadable(error: io::Error) -> Error {
    Error::message(ErrorKind::Io, &error).caused_by(error)
}

/// The bytes of a file if it is TensorFlow Lite's. An ONNX file is never held in memory whole.
pub fn tflite_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    let (mut file, mut bytes) = (File::open(path).map_err(unreadable)?, Vec::new());
    file.by_ref().take(8).read_to_end(&mut bytes).map_err(unreadable)?;
    if !tflite::is_tflite(&bytes) && path.extension().is_none_or(|extension| extension != "tflite")
    {
        return Ok(None);
    }
    file.read_to_end(&mut bytes).map_err(unreadable).map(|_| Some(bytes))
}

/// The model in a file.
pub fn load(path: &Path) -> Result<Graph> {
    let read = |bytes: Option<Vec<u8>>| {
        bytes.map_or_else(|| onnx::open(path), |bytes| tflite::read(&bytes))
    };
    tflite_bytes(path)
        .and_then(read)
        .map(passes::optimize)
        .map_err(|error| error.context(path.display()))
}

/// The model in `bytes`.
pub fn decode(bytes: &[u8]) -> Result<Graph> {
    if tflite::is_tflite(bytes) { tflite::read(bytes) } else { onnx::read(bytes) }
        .map(passes::optimize)
}
