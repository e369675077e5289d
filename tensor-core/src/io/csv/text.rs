//! A file's bytes as UTF-8 lines that end in `\n`, and those as records with their line numbers.

use std::borrow::Cow;
use std::boxed::Box;
use std::format;
use std::io::{self, BufRead, Cursor, Read};
use std::string::String;
use std::vec::Vec;

use csv::{ByteRecord, ReaderBuilder};

use crate::error::{Error, ErrorKind, Result};
use crate::io::input::io_error;

const BLOCK_BYTES: u64 = 1 << 16;

/// Drops a byte order mark, decodes UTF-16, and makes every line end in one `\n`. The csv crate
/// counts no other line end, and reads no other encoding.
pub(super) struct Text {
    source: Box<dyn Read + Send>,
    /// How two bytes make a unit of UTF-16, if that is the encoding.
    utf16: Option<fn([u8; 2]) -> u16>,
    ready: Cursor<Vec<u8>>,
    /// The last byte of the source that has been made ready.
    last: u8,
}

impl Text {
    pub(super) fn new(mut source: Box<dyn Read + Send>) -> Result<Self> {
        let mut start = Vec::new();
        source.as_mut().take(3).read_to_end(&mut start).map_err(io_error)?;
        let (mark, utf16): (usize, Option<fn([u8; 2]) -> u16>) = match start[..] {
            [0xef, 0xbb, 0xbf] => (3, None),
            [0xff, 0xfe, ..] => (2, Some(u16::from_le_bytes)),
            [0xfe, 0xff, ..] => (2, Some(u16::from_be_bytes)),
            _ => (0, None),
        };
        let source = Box::new(Cursor::new(start.split_off(mark)).chain(source));
        Ok(Self { source, utf16, ready: Cursor::default(), last: b'\n' })
    }

    /// Makes the next block ready, which is empty only at the end.
    fn refill(&mut self) -> io::Result<()> {
        let mut block = Vec::new();
        self.source.as_mut().take(BLOCK_BYTES).read_to_end(&mut block)?;
        let at_end = (block.len() as u64) < BLOCK_BYTES;
        if let Some(unit) = self.utf16 {
            // A pair of surrogates split between blocks is lost, but none is part of a number.
            let units: Vec<u16> = block.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
            block = String::from_utf16_lossy(&units).into_bytes();
        }
        block.retain_mut(|byte| {
            let follows_return = core::mem::replace(&mut self.last, *byte) == b'\r';
            let keep = !(follows_return && *byte == b'\n');
            *byte = if *byte == b'\r' { b'\n' } else { *byte };
            keep
        });
        if at_end && !matches!(core::mem::replace(&mut self.last, b'\n'), b'\n' | b'\r') {
            block.push(b'\n');
        }
        self.ready = Cursor::new(block);
        Ok(())
    }
}

impl Read for Text {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.fill_buf()?.is_empty() {
            self.refill()?;
        }
        self.ready.read(buffer)
    }
}

/// The most that one record may have. A cell takes several times the memory of its text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub(super) line_bytes: u64,
    pub(super) columns: usize,
}

/// A text that ends early once it has given so many bytes or delimiters, since the csv crate sets
/// no limit on a record.
struct Rationed<R> {
    text: io::Take<R>,
    delimiter: u8,
    delimiters: usize,
}

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = if self.delimiters == 0 { 0 } else { self.text.read(buffer)? };
        let given = buffer[..len].iter().filter(|&&byte| byte == self.delimiter).count();
        self.delimiters = self.delimiters.saturating_sub(given);
        Ok(len)
    }
}

/// The records of a text that are not blank.
pub(super) struct Records<R> {
    reader: csv::Reader<Rationed<R>>,
    record: ByteRecord,
    limits: Limits,
    /// The line on which the current record starts.
    pub(super) line: u64,
}

impl<R: Read> Records<R> {
    pub(super) fn new(text: R, delimiter: u8, limits: Limits) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).flexible(true);
        let mut reader =
            builder.from_reader(Rationed { text: text.take(0), delimiter, delimiters: 0 });
        // Otherwise it takes the first record for a header, and keeps two copies of that.
        reader.set_byte_headers(ByteRecord::new());
        Self { reader, record: ByteRecord::new(), limits, line: 0 }
    }

    /// Moves to the next record, if there is one.
    pub(super) fn advance(&mut self) -> Result<bool> {
        loop {
            let Limits { line_bytes, columns } = self.limits;
            // The csv crate reads ahead, by less than a block.
            let ration = self.reader.get_mut();
            ration.text.set_limit(line_bytes.saturating_add(BLOCK_BYTES));
            ration.delimiters = columns.saturating_add(BLOCK_BYTES as usize);
            let earliest = self.reader.position().line();
            let found = self.reader.read_byte_record(&mut self.record);
            let found = found.map_err(|cause| io_error(cause.into()))?;
            // The reader's own position for a record is that of the empty lines before it.
            let breaks = self.record.as_slice().iter().filter(|&&byte| byte == b'\n').count();
            let end = self.reader.position().line();
            self.line = end.saturating_sub(1 + breaks as u64).max(earliest);
            let ration = self.reader.get_ref();
            let over = |limit, unit, method| {
                let message = format!(
                    "line {earliest} is over the limit of {limit} {unit}, or has a quote that is not closed; `Csv::{method}` raises it"
                );
                Err(Error::message(ErrorKind::Limit, message))
            };
            if ration.text.limit() == 0 || self.record.as_slice().len() as u64 > line_bytes {
                return over(line_bytes, "bytes", "max_line_bytes");
            }
            if ration.delimiters == 0 || self.record.len() > columns {
                return over(columns as u64, "columns", "max_columns");
            }
            // A lone `""` is how a missing value is written in a table of one column.
            let lone_quotes = self.record.len() == 1 && self.record.as_slice().is_empty();
            if !found || lone_quotes || self.filled() > 0 {
                return Ok(found);
            }
        }
    }

    /// The number of cells.
    pub(super) fn len(&self) -> usize {
        self.record.len()
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn filled(&self) -> usize {
        (0..self.len()).rposition(|column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// A cell without the spaces around it.
    pub(super) fn cell(&self, column: usize) -> Cow<'_, str> {
        fn trim(cell: &str) -> &str {
            let cell = cell.trim_matches(|c: char| c != '\n' && c.is_whitespace());
            // Quotes that follow a space are not quotes to the csv crate.
            cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
        }
        match String::from_utf8_lossy(self.record.get(column).unwrap_or_default()) {
            Cow::Borrowed(cell) => trim(cell).into(),
            Cow::Owned(cell) => String::from(trim(&cell)).into(),
        }
    }
}
