//! The elements that follow a header, read and written a chunk at a time, so that a file's bytes
//! and its tensor are never in memory together.

use std::format;
use std::io::{self, Read, Write};
use std::string::String;
use std::vec::Vec;

use tensor_core_formats::{Array, MAX_RANK, Scalar};

use super::convert::{CHUNK, convert};
use super::input::{read_exactly, refused};
use super::plain;
use crate::any_tensor::{AnyTensor, primitives, with_dtype, with_tensor};
use crate::element::{ByteString, DType, Element, Primitive};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::Strided;
use crate::shape::AnyShape;
use crate::shape::sizes::too_large;
use crate::tensor::Tensor;

macro_rules! names_agree {
    ($($variant:ident $t:ty),*) => {
        pub(super) fn dtype_of(scalar: Scalar) -> DType {
            match scalar {
                $(Scalar::$variant => DType::$variant,)*
                Scalar::Bytes(_) | Scalar::Unicode(_) => DType::String,
            }
        }

        /// How `tensor` is written. Strings are padded to the longest.
        fn scalar_of(tensor: &AnyTensor) -> Scalar {
            match tensor {
                $(AnyTensor::$variant(_) => Scalar::$variant,)*
                AnyTensor::String(x) => {
                    Scalar::Bytes(x.strided().elements().fold(1, |most, text| text.len().max(most)))
                }
            }
        }
    };
}
primitives!(names_agree!());

/// The elements of `array`, which `reader` is at the start of.
pub(super) struct Elements<'a> {
    pub(super) array: &'a Array,
    pub(super) reader: &'a mut dyn Read,
    /// Whether the bytes are known to exist. A zip's member has only a header's word for its length.
    pub(super) measured: bool,
}

impl Elements<'_> {
    /// Reads them as `dtype`, which must be `String` exactly if theirs is.
    pub(super) fn read(mut self, dtype: DType) -> Result<AnyTensor> {
        with_dtype!(dtype, T => self.numbers::<T>(), self.strings())
    }

    fn numbers<T: Primitive>(&mut self) -> Result<AnyTensor> {
        let (found, mut bytes) = (dtype_of(self.array.scalar), Vec::new());
        self.collect::<T>(&mut |this, values, first| {
            this.next_chunk(values.len(), &mut bytes)?;
            convert(found, &bytes, values, first)
        })
    }

    fn strings(&mut self) -> Result<AnyTensor> {
        let (scalar, mut bytes) = (self.array.scalar, Vec::new());
        self.collect::<ByteString>(&mut |this, values, first| {
            for (value, index) in values.iter_mut().zip(first..) {
                this.next_chunk(1, &mut bytes)?;
                *value = unpadded(scalar, &bytes).ok_or_else(|| {
                    Error::message(ErrorKind::Parse, format!("string {index} is not valid Unicode"))
                })?;
            }
            Ok(())
        })
    }

    /// Reads `count` elements into `bytes`, in this machine's byte order.
    fn next_chunk(&mut self, count: usize, bytes: &mut Vec<u8>) -> Result<()> {
        let scalar = self.array.scalar;
        read_exactly(self.reader, count * scalar.width(), bytes).map_err(refused)?;
        if self.array.big_endian != cfg!(target_endian = "big") {
            scalar.swap(bytes);
        }
        Ok(())
    }

    /// A tensor of what `fill` writes into each chunk, given the index of its first element.
    fn collect<T: Element>(
        &mut self,
        fill: &mut dyn FnMut(&mut Self, &mut [T], usize) -> Result<()>,
    ) -> Result<AnyTensor> {
        let array = self.array;
        let (sizes, count) = (&array.sizes[..], array.count());
        let mut tensor: Tensor<T, AnyShape>;
        if self.measured {
            let mut outcome = Ok(());
            tensor = Tensor::build("read", sizes, |out| {
                let mut chunks = out.fill(T::default()).chunks_mut(CHUNK).enumerate();
                outcome = chunks.try_for_each(|(at, values)| fill(self, values, at * CHUNK));
            })?;
            outcome?;
        } else {
            let mut values = Vec::new();
            for first in (0..count).step_by(CHUNK) {
                if first == values.capacity() {
                    let more = first.max(CHUNK).min(count - first);
                    values.try_reserve_exact(more).map_err(|_| too_large("read", sizes))?;
                }
                values.resize(count.min(first + CHUNK), T::default());
                fill(self, &mut values[first..], first)?;
            }
            tensor = Tensor::adopt("read", sizes, values.into())?;
        }
        if array.fortran_order {
            let stored = tensor.strided().data;
            tensor = Tensor::build("read", sizes, |out| {
                array.fortran_indices().for_each(|at| out.push(stored[at].clone()));
            })?;
        }
        Ok(AnyTensor::new(tensor))
    }
}

fn unpadded(scalar: Scalar, bytes: &[u8]) -> Option<ByteString> {
    if let Scalar::Unicode(_) = scalar {
        let points = bytes.as_chunks().0.iter().map(|&point| u32::from_ne_bytes(point));
        let text = points.map(char::from_u32).collect::<Option<String>>()?;
        return Some(text.trim_end_matches('\0').into());
    }
    Some(bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)].into())
}

/// How `tensor` is written, if a reader would get it back as it is.
pub(super) fn writable_as(tensor: &AnyTensor) -> Result<Scalar> {
    if tensor.shape().len() > MAX_RANK {
        return Err(Error::message(ErrorKind::Limit, format!("a shape has over {MAX_RANK} axes")));
    }
    if let AnyTensor::String(x) = tensor
        && let Some(at) = x.strided().elements().position(|text| text.ends_with(&[0]))
    {
        let message = format!("string {at} ends in a zero byte, which would be read as padding");
        return Err(Error::message(ErrorKind::Value, message));
    }
    Ok(scalar_of(tensor))
}

/// Writes the elements as `scalar`, little-endian and in row-major order.
pub(super) fn write(tensor: &AnyTensor, scalar: Scalar, out: &mut dyn Write) -> io::Result<()> {
    with_tensor!(
        tensor,
        x => write_numbers(x.strided(), out),
        x.strided().elements().try_for_each(|text| {
            out.write_all(text)?;
            io::copy(&mut io::repeat(0).take((scalar.width() - text.len()) as u64), out).map(drop)
        })
    )
}

fn write_numbers<T: Primitive>(x: Strided<'_, T>, out: &mut dyn Write) -> io::Result<()> {
    if let (Some(values), true) = (x.as_slice(), cfg!(target_endian = "little")) {
        return out.write_all(plain::bytes_of(values));
    }
    let (mut values, mut chunk) = (x.elements(), Vec::new());
    loop {
        chunk.clear();
        chunk.extend(values.by_ref().take(CHUNK));
        if chunk.is_empty() {
            return Ok(());
        }
        if cfg!(target_endian = "big") {
            plain::swap(&mut chunk);
        }
        out.write_all(plain::bytes_of::<T>(&chunk))?;
    }
}
