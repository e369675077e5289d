//! The tables of a FlatBuffer, read field by field. Every offset is checked as it is followed.

use flatbuffers::{InvalidFlatbuffer, Verifier, VerifierOptions, field_index_to_field_offset};

use crate::primitives::error::{Error, ErrorKind, Result};

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::message(ErrorKind::Parse, format_args!("the file is damaged: {cause}"))
}

/// A number as a file stores it.
pub(super) trait Stored: Sized {
    /// From exactly its size in bytes.
    fn read(bytes: &[u8]) -> Self;
}

macro_rules! stored {
    ($($t:ty),*) => {$(
        impl Stored for $t {
            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("the caller cuts it to size"))
            }
        }
    )*};
}

stored!(i8, u8, i16, i32, u32, i64, u64, half::f16, f32);

pub(super) fn numbers<T: Stored>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>()).map(T::read).collect()
}

/// A table, whose fields are known by their places in the schema. One that is absent has no fields.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    file: &'a [u8],
    at: Option<usize>,
}

impl<'a> Table<'a> {
    pub(super) fn root(file: &'a [u8]) -> Result<Self> {
        Self { file, at: None }.pointed_from(0)
    }

    pub(super) fn exists(self) -> bool {
        self.at.is_some()
    }

    /// Any bytes of the file.
    pub(super) fn span(self, at: usize, len: usize) -> Result<&'a [u8]> {
        let bytes = self.file.get(at..).and_then(|rest| rest.get(..len));
        bytes.ok_or_else(|| self.cut_short())
    }

    fn cut_short(self) -> Error {
        damaged(format_args!(
            "it refers to data past its {} bytes, so it may be truncated",
            self.file.len()
        ))
    }

    fn follow(self, at: usize) -> Result<usize> {
        Ok(at.saturating_add(u32::read(self.span(at, 4)?) as usize))
    }

    fn pointed_from(self, at: usize) -> Result<Self> {
        Ok(Self { at: Some(self.follow(at)?), ..self })
    }

    fn field(self, index: u16) -> Result<Option<usize>> {
        let Some(at) = self.at else { return Ok(None) };
        let options = VerifierOptions::default();
        let mut verifier = Verifier::new(&options, self.file);
        let table = verifier.visit_table(at);
        let found = table.and_then(|mut table| table.deref(field_index_to_field_offset(index)));
        found.map_err(|cause| match cause {
            InvalidFlatbuffer::RangeOutOfBounds { .. } => self.cut_short(),
            _ => damaged(format_args!("there is no table at byte {at}")),
        })
    }

    pub(super) fn number<T: Stored>(self, index: u16, default: T) -> Result<T> {
        self.field(index)?.map_or(Ok(default), |at| self.span(at, size_of::<T>()).map(T::read))
    }

    pub(super) fn flag(self, index: u16) -> Result<bool> {
        Ok(self.number(index, 0u8)? != 0)
    }

    pub(super) fn table(self, index: u16) -> Result<Self> {
        self.field(index)?.map_or(Ok(Self { at: None, ..self }), |at| self.pointed_from(at))
    }

    /// Where the entries of a vector start, and their bytes.
    fn vector(self, index: u16, width: usize) -> Result<(usize, &'a [u8])> {
        let Some(field) = self.field(index)? else { return Ok((0, &[])) };
        let at = self.follow(field)?;
        let len = u32::read(self.span(at, 4)?) as usize;
        Ok((at + 4, self.span(at + 4, len.saturating_mul(width))?))
    }

    pub(super) fn bytes(self, index: u16) -> Result<&'a [u8]> {
        Ok(self.vector(index, 1)?.1)
    }

    /// At most the first 200 bytes of a string.
    pub(super) fn text(self, index: u16) -> Result<String> {
        let bytes = self.bytes(index)?;
        Ok(String::from_utf8_lossy(&bytes[..bytes.len().min(200)]).replace(char::is_control, " "))
    }

    pub(super) fn numbers<T: Stored>(self, index: u16) -> Result<Vec<T>> {
        Ok(numbers(self.vector(index, size_of::<T>())?.1))
    }

    pub(super) fn tables(self, index: u16) -> Result<Vec<Self>> {
        let (start, bytes) = self.vector(index, 4)?;
        (0..bytes.len()).step_by(4).map(|at| self.pointed_from(start + at)).collect()
    }
}
