//! The tensors of a file, and of the files beside it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use prost::encoding::{WireType, decode_varint};

use super::damaged;
use super::proto::{Field, Message, Stored};
use super::source::Source;
use crate::evaluate::with_type;
use crate::kernels::AnyBuffer;
use crate::kernels::element::{DType, Primitive};
use crate::limits;
use crate::load::unreadable;
use crate::primitives::error::{Error, ErrorKind, Result};
use crate::primitives::{Value, allocate};

#[derive(Default)]
pub(super) struct Tensor {
    pub name: String,
    pub element: i64,
    /// `None` for an element type that we lack.
    pub value: Option<Value>,
}

/// The type with this number in `TensorProto.DataType`, or the name of one that we lack.
pub(super) fn dtype(number: i64) -> Result<DType, String> {
    use DType::*;
    const NARROW: [&str; 10] = [
        "float8e4m3fn",
        "float8e4m3fnuz",
        "float8e5m2",
        "float8e5m2fnuz",
        "uint4",
        "int4",
        "float4e2m1",
        "float8e8m0",
        "uint2",
        "int2",
    ];
    let name = match number {
        1..=7 => return Ok([F32, U8, I8, U16, I16, I32, I64][number as usize - 1]),
        9..=13 => return Ok([Bool, F16, F64, U32, U64][number as usize - 9]),
        16 => return Ok(BF16),
        8 => "string".into(),
        14 => "complex64".into(),
        15 => "complex128".into(),
        17..=26 => NARROW[number as usize - 17].into(),
        _ => format!("number {number}"),
    };
    Err(format!("the element type {name}"))
}

/// An element as ONNX stores it.
trait Little: Primitive {
    fn from_bytes(bytes: &[u8]) -> Self;
}

macro_rules! little {
    ($($t:ty),*) => {$(
        impl Little for $t {
            #[inline(always)]
            fn from_bytes(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("it has the element's size"))
            }
        }
    )*};
}

little!(i8, i16, i32, i64, u8, u16, u32, u64, half::f16, half::bf16, f32, f64);

impl Little for bool {
    fn from_bytes(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }
}

pub(super) fn width(dtype: DType) -> usize {
    with_type!(dtype, T => size_of::<T>(), 0)
}

/// A tensor from little-endian bytes, which pass through a small buffer.
pub(super) fn decoded(dtype: DType, sizes: &[usize], bytes: &mut dyn Read) -> Result<Value> {
    fn typed<T: Little>(sizes: &[usize], bytes: &mut dyn Read) -> Result<Value> {
        let buffer = allocate::<T>("load", sizes, &mut |out| {
            let mut chunk = vec![0; out.remaining().min(1 << 14) * size_of::<T>()];
            while out.remaining() > 0 {
                let count = out.remaining().min(1 << 14);
                let chunk = &mut chunk[..count * size_of::<T>()];
                if let Err(error) = bytes.read_exact(chunk) {
                    out.extend_with(out.remaining(), |_| T::ZERO);
                    return Err(unreadable(error));
                }
                let mut elements = chunk.chunks_exact(size_of::<T>());
                out.extend_with(count, |_| elements.next().map_or(T::ZERO, T::from_bytes));
            }
            Ok(())
        })?;
        Ok(Value::new(AnyBuffer::new(buffer), sizes))
    }
    with_type!(dtype, T => typed::<T>(sizes, bytes), Err(damaged("a tensor holds no numbers")))
}

impl Field for Tensor {
    fn merge(&mut self, wire: WireType, source: &mut Source<'_>) -> Result<()> {
        let mut stored = Stored::default();
        stored.read_nested(wire, source)?;
        source.hold(512)?;
        let value =
            dtype(stored.element).ok().map(|dtype| value(&stored, dtype, source)).transpose();
        let value =
            value.map_err(|error| error.context(format_args!("the tensor `{}`", stored.name)))?;
        *self = Self { name: stored.name, element: stored.element, value };
        Ok(())
    }
}

fn value(stored: &Stored, dtype: DType, source: &mut Source<'_>) -> Result<Value> {
    let dims = &stored.dims;
    let span = dims.iter().fold(1, |span: i64, &size| span.saturating_mul(size.max(1)));
    if dims.len() > limits::RANK {
        return Err(limits::exceeded(format_args!("it has more than {} axes", limits::RANK)));
    } else if dims.iter().any(|&size| size < 0) {
        return Err(damaged(format_args!("it has the sizes {dims:?}")));
    } else if span > limits::ELEMENTS as i64 {
        let message =
            format_args!("the sizes {dims:?} make more than {} elements", limits::ELEMENTS);
        return Err(limits::exceeded(message));
    }
    let sizes: Vec<_> = dims.iter().map(|&size| size as usize).collect();
    let len = sizes.iter().product::<usize>() as u64 * width(dtype) as u64;
    let misfit =
        |found| damaged(format_args!("{dtype}{sizes:?} takes {len} bytes, but it has {found}"));
    if stored.location == 1 {
        return source.folder.read(stored, dtype, &sizes, len);
    } else if let ([span], []) = (&stored.bytes.0[..], &stored.varints.0[..]) {
        if span.end - span.start != len {
            return Err(misfit(span.end - span.start));
        }
        return match source.at_hand(span.start, span.end) {
            Some(mut bytes) => decoded(dtype, &sizes, &mut bytes),
            None => decoded(dtype, &sizes, source.at(span.start)?),
        };
    }
    let (mut bytes, end) = (Vec::new(), source.position());
    for span in &stored.bytes.0 {
        source.skip_to(span.start);
        let start = bytes.len();
        bytes.resize(start + (span.end - span.start) as usize, 0);
        prost::bytes::Buf::copy_to_slice(source, &mut bytes[start..]);
    }
    for span in &stored.varints.0 {
        source.skip_to(span.start);
        while source.position() < span.end && bytes.len() as u64 <= len {
            bytes.extend(&decode_varint(source).map_err(damaged)?.to_le_bytes()[..width(dtype)]);
        }
    }
    source.skip_to(end);
    if bytes.len() as u64 != len {
        return Err(misfit(bytes.len() as u64));
    }
    decoded(dtype, &sizes, &mut &bytes[..])
}

/// The files beside a model, which may hold its weights.
#[derive(Default)]
pub(super) struct Folder {
    /// `None` for a model that came from memory.
    model: Option<PathBuf>,
    /// The bytes read from each file.
    taken: HashMap<PathBuf, u64>,
    /// Tied weights name one place twice.
    read: HashMap<(PathBuf, u64, DType, Vec<usize>), Value>,
}

impl Folder {
    pub fn of(model: &Path) -> Self {
        Self { model: Some(model.into()), ..Self::default() }
    }

    /// The file at `location`, unless that leaves the model's folder. A model that is itself a link,
    /// as in the cache of a model hub, may have its data linked to the same folder.
    fn resolve(&self, location: &str) -> Result<PathBuf> {
        let refuse = |why| {
            Error::message(ErrorKind::Value, format_args!("its data is in `{location}`, {why}"))
        };
        let model =
            self.model.as_ref().ok_or_else(|| refuse("and a model in memory has no folder"))?;
        let leaves = || refuse("which leaves the model's folder");
        let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(location).components().all(is_plain) {
            return Err(leaves());
        }
        let real = |path: &Path| {
            path.canonicalize().map_err(|error| unreadable(error).context(path.display()))
        };
        let folder = real(&model.with_file_name("."))?;
        let (file, model) = (real(&folder.join(location))?, real(model)?);
        if !file.starts_with(&folder) && file.parent() != model.parent() {
            return Err(leaves());
        }
        if file.is_file() { Ok(file) } else { Err(refuse("which is not a file")) }
    }

    fn read(&mut self, stored: &Stored, dtype: DType, sizes: &[usize], len: u64) -> Result<Value> {
        let entry =
            |key| stored.external.iter().find(|entry| entry.key == key).map(|entry| &*entry.value);
        let number = |key| entry(key).map(|text| text.parse::<u64>().map_err(damaged)).transpose();
        let path = self.resolve(entry("location").unwrap_or_default())?;
        let key = (path, number("offset")?.unwrap_or(0), dtype, sizes.to_vec());
        if let Some(value) = self.read.get(&key) {
            return Ok(value.clone());
        }
        let (path, offset) = (&key.0, key.1);
        let mut file =
            File::open(path).map_err(|error| unreadable(error).context(path.display()))?;
        let (size, taken) = (
            file.metadata().map_err(unreadable)?.len(),
            self.taken.entry(path.clone()).or_default(),
        );
        *taken += len;
        if offset.saturating_add(len) > size || number("length")?.is_some_and(|own| own != len) {
            let path = path.display();
            return Err(damaged(format_args!(
                "its {len} bytes are not at offset {offset} of {path}"
            )));
        } else if *taken > 2 * size {
            return Err(damaged(format_args!("the tensors in {} overlap", path.display())));
        }
        file.seek(SeekFrom::Start(offset)).map_err(unreadable)?;
        let value = decoded(dtype, sizes, &mut file)?;
        self.read.insert(key, value.clone());
        Ok(value)
    }
}
