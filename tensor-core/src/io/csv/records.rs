//! Lines as rows of cells.

use std::format;
use std::io::BufRead;
use std::string::String;
use std::vec::Vec;

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::number::{is_numeral, is_word};
use super::{Csv, refusal};
use crate::error::{Error, ErrorKind, Result};
use crate::io::input::io_error;
use crate::io::lines::Lines;

#[derive(Clone, Default)]
pub(super) struct Row {
    /// The line on which it starts.
    pub(super) line: u64,
    /// The first byte of that line.
    pub(super) lead: u8,
    /// Whether the line starts with `#` and a space, which the first cell lacks.
    pub(super) is_remark: bool,
    /// The number of cells up to the last that is not empty.
    pub(super) filled: usize,
    text: String,
    ends: Vec<usize>,
}

impl Row {
    #[inline]
    fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
        self.filled = if cell.is_empty() { self.filled } else { self.len() };
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// A cell without its quotes and the spaces around it. One beyond the last is empty.
    #[inline]
    pub(super) fn cell(&self, at: usize) -> &str {
        let start = self.ends.get(at.wrapping_sub(1)).map_or(0, |&end| end);
        self.ends.get(at).map_or("", |&end| &self.text[start..end])
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.filled).map(|at| self.cell(at))
    }

    pub(super) fn has_word(&self) -> bool {
        self.cells().any(is_word)
    }

    /// Whether it has `width` cells, apart from empty ones after them.
    pub(super) fn fits(&self, width: usize) -> bool {
        (self.filled..=self.len()).contains(&width)
    }

    /// A cell may start with `#` too, as `#N/A` and `#ff0000` do.
    pub(super) fn is_comment(&self, width: usize) -> bool {
        self.is_remark || (self.lead == b'#' && !self.fits(width) && !self.cells().any(is_numeral))
    }
}

/// The number of spaces that `text` starts with, and of tabs unless they stand between cells.
#[inline]
pub(super) fn padding(text: &[u8], delimiter: u8) -> usize {
    text.iter().take_while(|&&byte| byte == b' ' || (byte == b'\t' && delimiter != byte)).count()
}

/// The rows of `sample` that are not empty. A quote that is open at its end may close after it.
pub(super) fn sample_rows(sample: &[u8], delimiter: u8, options: &Csv) -> Result<Vec<Row>> {
    let (mut records, mut rows) = (Records::new(sample, delimiter, options), Vec::new());
    loop {
        match records.advance().and_then(|found| found.then(|| records.split()).transpose()) {
            Ok(Some(())) => rows.extend((records.row.filled > 0).then(|| records.row.clone())),
            Err(error) if rows.is_empty() || error.kind() == ErrorKind::Limit => return Err(error),
            _ => return Ok(rows),
        }
    }
}

/// The rows of UTF-8 text, without blank lines and those that are to be skipped.
pub(super) struct Records<R> {
    pub(super) lines: Lines<R>,
    parser: csv_core::Reader,
    delimiter: u8,
    pub(super) options: Csv,
    pub(super) line: Vec<u8>,
    cell: Vec<u8>,
    pub(super) row: Row,
}

impl<R: BufRead> Records<R> {
    pub(super) fn new(text: R, delimiter: u8, options: &Csv) -> Self {
        let lines = Lines::new(text, options.max_line_bytes);
        let parser = ReaderBuilder::new().delimiter(delimiter).build();
        let (line, cell, row) = Default::default();
        Self { lines, parser, delimiter, options: options.clone(), line, cell, row }
    }

    /// Moves to the first line of the next row, if there is one. The row has no cells until it is split.
    pub(super) fn advance(&mut self) -> Result<bool> {
        loop {
            self.row.line = self.lines.number + 1;
            if !self.next_line(0)? {
                return Ok(false);
            }
            if let Some(&lead) = self.line.get(padding(&self.line, self.delimiter))
                && self.row.line > self.options.skip_lines
            {
                self.row.lead = lead;
                return Ok(true);
            }
        }
    }

    /// Up to `len` of the bytes after the row, and the options, unless lines must first be rewritten.
    pub(super) fn ahead(&mut self, len: usize) -> Result<Option<(&[u8], &Csv)>> {
        let text = self.lines.buffer().map_err(io_error)?;
        let len = self.options.max_line_bytes.min(len.min(text.len()) as u64) as usize;
        Ok((self.delimiter != b' ').then_some((&text[..len], &self.options)))
    }

    /// Finds the row's cells.
    pub(super) fn split(&mut self) -> Result<()> {
        self.row.text.clear();
        self.row.ends.clear();
        self.row.filled = 0;
        let mut at = padding(&self.line, self.delimiter);
        self.row.is_remark = matches!(self.line[at..], [b'#'] | [b'#', b' ', ..]);
        at += usize::from(self.row.is_remark);
        while at <= self.line.len() {
            if self.row.len() == self.options.max_columns {
                return Err(self.over_limit(self.row.len() as u64, "columns", "max_columns"));
            }
            // Skipping padding makes a run of spaces one delimiter, and a quote after it a quote.
            at = self.push_cell(at + padding(&self.line[at..], self.delimiter))?;
        }
        Ok(())
    }

    /// Adds the cell that starts `at` a byte of the line, and gives the start of the next.
    fn push_cell(&mut self, mut at: usize) -> Result<usize> {
        let (line, column, mut piece) = (self.lines.number, self.row.len(), [0; 64]);
        let open_quote = || refusal(line, column, "a quote is not closed");
        self.cell.clear();
        loop {
            let input = if at < self.line.len() { &self.line[at..] } else { b"\n" };
            let (outcome, read, written) = self.parser.read_field(input, &mut piece);
            self.cell.extend(&piece[..written]);
            at += read;
            match outcome {
                ReadFieldResult::Field { .. } => break,
                _ if at <= self.line.len() => {}
                _ if self.row.is_remark => break self.parser.reset(),
                _ if self.next_line(self.row.text.len() + self.cell.len())? => at = 0,
                _ => return Err(open_quote()),
            }
        }
        // Otherwise two stray quotes would make one cell of all the rows between them.
        if self.lines.number > line && !self.line[..at - 1].trim_ascii_end().ends_with(b"\"") {
            return Err(open_quote());
        }
        self.row.push(str::from_utf8(&self.cell).unwrap_or("\u{fffd}").trim());
        Ok(at)
    }

    /// Reads a line, if there is one, for a row that has `held` bytes so far.
    fn next_line(&mut self, held: usize) -> Result<bool> {
        self.line.clear();
        let found = self.lines.append(&mut self.line).map_err(io_error)?.is_some();
        if (held + self.line.len()) as u64 > self.options.max_line_bytes {
            return Err(self.over_limit(self.options.max_line_bytes, "bytes", "max_line_bytes"));
        }
        if self.delimiter == b' ' {
            self.line.truncate(self.line.trim_ascii_end().len());
            self.line.iter_mut().filter(|byte| **byte == b'\t').for_each(|tab| *tab = b' ');
        }
        Ok(found)
    }

    fn over_limit(&self, limit: u64, unit: &str, method: &str) -> Error {
        let line = self.row.line;
        let message = format!(
            "line {line} is over the limit of {limit} {unit}, or has a quote that is not closed; `Csv::{method}` raises it"
        );
        Error::message(ErrorKind::Limit, message)
    }
}
