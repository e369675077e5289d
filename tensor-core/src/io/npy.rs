//! NumPy's .npy files.

use std::format;
use std::io::{Read, Write};
use std::path::Path;
use std::vec::Vec;

use tensor_core_formats::{Array, npy};

use super::elements::{self, Elements, dtype_of};
use super::input::{Input, Measured, in_file, io_error, refused};
use super::{ReadOptions, Readable, atomic};
use crate::any_tensor::{AnyTensor, Expected};
use crate::error::{Error, ErrorKind, Result};

/// Reads an .npy file of any version, byte order and memory order.
///
/// ```
/// use tensor_core::{io, prelude::*};
///
/// # let path = std::env::temp_dir().join("tensor-core-doc-points.npy");
/// io::write_npy(&path, tensor![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])?;
/// let points: Tensor<f32, shape![None, 3]> = io::read_npy(&path)?;
/// assert_eq!(points[[1, 0]], 4.0);
/// # Ok::<(), tensor_core::Error>(())
/// ```
///
/// # Errors
///
/// If the file is unreadable, broken, pickled or structured, or its tensor does not fit `X`.
pub fn read_npy<X: Readable>(path: impl AsRef<Path>) -> Result<X> {
    ReadOptions::new().read_npy(path)
}

/// [`read_npy`] for a file's bytes.
///
/// ```
/// use tensor_core::{AnyTensor, io, prelude::*};
///
/// let any: AnyTensor = io::decode_npy(&io::encode_npy(tensor![1, 2, 3])?)?;
/// assert_eq!(any.shape(), [3]);
/// # Ok::<(), tensor_core::Error>(())
/// ```
pub fn decode_npy<X: Readable>(bytes: &[u8]) -> Result<X> {
    ReadOptions::new().decode_npy(bytes)
}

/// Writes an .npy file, atomically. Strings are written as NumPy's bytes type, `S`.
///
/// # Errors
///
/// If the file cannot be written, or NumPy could not give the tensor back: it has no bf16, and drops
/// zero bytes from the end of a string.
pub fn write_npy(path: impl AsRef<Path>, tensor: impl Into<AnyTensor>) -> Result<()> {
    let tensor = tensor.into();
    atomic::replace(path.as_ref(), &mut |file| write(&tensor, file))
}

/// The bytes that [`write_npy`] writes, with the same errors.
pub fn encode_npy(tensor: impl Into<AnyTensor>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write(&tensor.into(), &mut bytes).map(|()| bytes)
}

impl ReadOptions {
    /// [`read_npy`] with these options.
    pub fn read_npy<X: Readable>(&self, path: impl AsRef<Path>) -> Result<X> {
        in_file(path.as_ref(), |path| {
            let mut input = Input::open(path, self)?;
            X::from_any(self.npy(&mut input.stream, input.len, X::EXPECTED)?)
        })
    }

    /// [`decode_npy`] with these options.
    pub fn decode_npy<X: Readable>(&self, mut bytes: &[u8]) -> Result<X> {
        let len = bytes.len() as u64;
        X::from_any(self.npy(&mut bytes, len, X::EXPECTED)?)
    }

    fn npy(&self, reader: &mut dyn Read, len: u64, expected: Expected) -> Result<AnyTensor> {
        let array = &self.npy_header(reader, len)?;
        let dtype = self.accept(expected, dtype_of(array.scalar), &array.sizes)?;
        Elements { array, reader, measured: true }.read(dtype)
    }

    pub(super) fn npy_header(&self, reader: &mut dyn Read, len: u64) -> Result<Array> {
        npy::parse(&mut Measured { reader, len }, self.max_header_bytes).map_err(refused)
    }
}

pub(super) fn write(tensor: &AnyTensor, out: &mut dyn Write) -> Result<()> {
    let scalar = elements::writable_as(tensor)?;
    let header = npy::header(scalar, tensor.shape()).ok_or_else(|| {
        let message = format!("NumPy has no {}; cast to f32, or use safetensors", tensor.dtype());
        Error::message(ErrorKind::DType, message)
    })?;
    out.write_all(&header).and_then(|()| elements::write(tensor, scalar, out)).map_err(io_error)
}
