//! A file as prost's decoders read it, without holding it in memory.

use std::io::{self, Read, Seek, SeekFrom};

use prost::bytes::Buf;

use super::damaged;
use super::tensor::Folder;
use crate::limits;
use crate::load::unreadable;
use crate::primitives::error::Result;

const CHUNK: usize = 1 << 16;

pub trait Input: Read + Seek {}
impl<T: Read + Seek> Input for T {}

pub(super) struct Source<'f> {
    input: &'f mut dyn Input,
    len: u64,
    position: u64,
    /// The bytes from `start`, which include those at `position` unless that is the end.
    window: Vec<u8>,
    start: u64,
    /// A `Buf` cannot fail, so a failed read gives zeros and is reported afterwards.
    failure: Option<io::Error>,
    /// The memory that the messages so far take.
    held: usize,
    pub depth: usize,
    pub folder: Folder,
}

impl<'f> Source<'f> {
    pub fn new(input: &'f mut dyn Input, folder: Folder) -> Result<Self> {
        let len = input.seek(SeekFrom::End(0)).map_err(unreadable)?;
        let window = Vec::new();
        let mut source = Self {
            input,
            len,
            position: 0,
            window,
            start: 0,
            failure: None,
            held: 0,
            depth: 0,
            folder,
        };
        source.advance(0);
        Ok(source)
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    /// Counts `bytes` more of memory against the limit.
    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        self.held = self.held.saturating_add(bytes);
        if self.held <= limits::STRUCTURE_BYTES {
            return Ok(());
        }
        let limit = limits::STRUCTURE_BYTES >> 20;
        Err(limits::exceeded(format_args!(
            "apart from its weights, the model takes over {limit} MiB"
        )))
    }

    /// Where a field that starts with its length ends.
    pub fn end_of_field(&mut self) -> Result<u64> {
        let len = prost::encoding::decode_varint(self).map_err(damaged)?;
        let end = self.position.checked_add(len).filter(|&end| end <= self.len);
        end.ok_or_else(|| damaged("a field runs past the end of the file"))
    }

    pub fn skip_to(&mut self, position: u64) {
        self.position = position;
        self.advance(0);
    }

    /// The file, to read from `position`.
    pub fn at(&mut self, position: u64) -> Result<&mut dyn Input> {
        self.input.seek(SeekFrom::Start(position)).map_err(unreadable)?;
        Ok(self.input)
    }

    /// The bytes from `position` to `end`, if they are in memory.
    pub fn at_hand(&self, position: u64, end: u64) -> Option<&[u8]> {
        let [first, last] =
            [position, end].map(|at| usize::try_from(at.checked_sub(self.start)?).ok());
        self.window.get(first?..last?)
    }

    pub fn check(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), |error| Err(unreadable(error)))
    }
}

impl Buf for Source<'_> {
    fn remaining(&self) -> usize {
        (self.len - self.position).try_into().unwrap_or(usize::MAX)
    }

    fn chunk(&self) -> &[u8] {
        &self.window[(self.position - self.start) as usize..]
    }

    fn advance(&mut self, count: usize) {
        self.position = (self.position + count as u64).min(self.len);
        if (self.start..self.start + self.window.len() as u64).contains(&self.position) {
            return;
        }
        self.start = self.position;
        self.window.resize(self.remaining().min(CHUNK), 0);
        let sought = self.input.seek(SeekFrom::Start(self.start));
        if let Err(error) = sought.and_then(|_| self.input.read_exact(&mut self.window)) {
            self.window.fill(0);
            self.failure.get_or_insert(error);
        }
    }
}
