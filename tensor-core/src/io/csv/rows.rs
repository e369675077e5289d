//! Reading a table a row at a time.

use core::fmt::{self, Display};
use core::marker::PhantomData;
use std::boxed::Box;
use std::format;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

use encoding_rs_io::DecodeReaderBytesBuilder;
use tensor_core_formats::{look_alike, not_a};

use super::delimiter::delimiter_of;
use super::layout::Layout;
use super::number::{is_missing, shown};
use super::ordinary::Ordinary;
use super::records::Records;
use super::{Csv, text};
use crate::element::{ByteString, DType, Exact, Primitive};
use crate::error::{Error, ErrorKind, Result};
use crate::io::convert::checked;
use crate::io::input::{io_error, refused};
use crate::io::lines::Lines;

/// The layout is worked out from this many lines, if they come within the number of bytes below.
const SAMPLE_LINES: usize = 200;
const SAMPLE_BYTES: usize = 1 << 18;
/// However long they are, this many lines are looked at: a title, a header and some data.
const FEWEST_LINES: usize = 4;
/// Rows are read ahead in blocks of about this size, which stay in the first-level cache.
const AHEAD_BYTES: usize = 2 << 10;

pub(super) struct Table {
    records: Records<Box<dyn BufRead + Send>>,
    layout: Layout,
    ordinary: Ordinary,
    /// Whether that holds the row that `records` is at, which is then not split.
    is_ordinary: bool,
    /// The rows of bare delimiters still to be given before the row that `records` is at.
    empty_rows: u64,
    /// The line on which the current row starts.
    line: u64,
}

impl Table {
    pub(super) fn new(source: Box<dyn Read + Send>, options: &Csv, dtype: DType) -> Result<Self> {
        let (mut source, mut options) =
            (BufReader::with_capacity(1 << 16, source), options.clone());
        let start = source.fill_buf().map_err(io_error)?;
        let foreign = refused(not_a("a CSV file", start));
        if look_alike(start).is_some() {
            return Err(foreign);
        }
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(source);
        let mut lines = Lines::new(BufReader::with_capacity(1 << 16, text), options.max_line_bytes);
        let (mut sample, mut count) = (Vec::new(), 0);
        while (count < FEWEST_LINES || (count < SAMPLE_LINES && sample.len() < SAMPLE_BYTES))
            && let (start, Some(_)) = (sample.len(), lines.append(&mut sample).map_err(io_error)?)
        {
            let is_row = !matches!(sample[start..], [] | [b'#', b' ', ..]);
            count += usize::from(is_row && lines.number > options.skip_lines);
            sample.push(b'\n');
        }
        if sample.contains(&0) {
            return Err(foreign);
        }
        // Excel's way to state the delimiter.
        if let [b's', b'e', b'p', b'=', delimiter, b'\n', ..] = sample[..] {
            options.delimiter.get_or_insert(delimiter);
            options.skip_lines = options.skip_lines.max(1);
        }
        let (delimiter, layout) = if dtype == DType::String {
            text::layout_of(&sample, &options)?
        } else {
            let delimiter =
                options.delimiter.map_or_else(|| delimiter_of(&sample, &options), Ok)?;
            (delimiter, Layout::of(&sample, delimiter, &options)?)
        };
        let text: Box<dyn BufRead + Send> = Box::new(Cursor::new(sample).chain(lines.reader));
        let records = Records::new(text, delimiter, &options);
        let ordinary = Ordinary::new(&layout, delimiter, dtype);
        Ok(Self { records, layout, ordinary, is_ordinary: false, empty_rows: 0, line: 0 })
    }

    /// The number of columns that are read.
    pub(super) fn width(&self) -> usize {
        self.layout.columns.len()
    }

    /// Moves to the next row of data, if there is one. Bare delimiters after the last are none.
    pub(super) fn advance(&mut self) -> Result<bool> {
        if self.empty_rows > 0 {
            self.empty_rows -= 1;
            self.line = if self.empty_rows > 0 { self.line + 1 } else { self.records.row.line };
            return Ok(true);
        }
        while self.records.advance()? {
            let Records { row, line, options, .. } = &self.records;
            let is_below = row.line > self.layout.last_skipped;
            self.is_ordinary =
                is_below && self.ordinary.read(line, false, &mut self.layout, options);
            if !self.is_ordinary {
                self.records.split()?;
            }
            let row = &self.records.row;
            if is_below && self.ordinary.dtype == DType::String {
                text::refuse_remark(row, self.layout.width)?;
            }
            if self.is_ordinary || (is_below && !row.is_comment(self.layout.width)) {
                self.line = if self.empty_rows == 0 { row.line } else { self.line };
                // A lone `""` is how a missing value is written in a table of one column.
                if self.is_ordinary || row.filled > 0 || row.len() == 1 {
                    return Ok(true);
                }
                self.empty_rows += 1;
            }
        }
        self.empty_rows = 0;
        Ok(false)
    }

    /// Adds the numbers of the current row to `values`.
    pub(super) fn push_row<T: Primitive>(&mut self, values: &mut Vec<T>) -> Result<()> {
        if self.is_ordinary && self.empty_rows == 0 {
            if self.ordinary.push(values).0 == 1 {
                return Ok(());
            }
            self.records.split()?;
        }
        self.check_width()?;
        let row = &self.records.row;
        let missing = self.records.options.missing;
        for &column in &self.layout.columns {
            let cell = if self.empty_rows > 0 { "" } else { row.cell(column) };
            let value = self.layout.notation.parse(cell).or_else(|cause| match missing {
                _ if !is_missing(cell) => Err(cause),
                Some(value) => checked(Exact::Double(value))
                    .ok_or_else(|| format!("{} cannot hold {value}, the missing value", T::DTYPE)),
                None => Err(format!("{} is a missing value; `Csv::missing` fills it", shown(cell))),
            });
            values.push(value.map_err(|cause| self.error(column, cause))?);
        }
        Ok(())
    }

    /// [`push_row`](Self::push_row), and then the same for some of the ordinary rows that follow, which
    /// take less time together. Gives the number of rows.
    pub(super) fn push_rows<T: Primitive>(&mut self, values: &mut Vec<T>) -> Result<usize> {
        self.push_row(values)?;
        // Little is read at first, since all that follows an unusual row is read in vain.
        let (mut count, mut reach) = (1, 2 * (self.records.line.len() + 2));
        while self.is_ordinary
            && self.empty_rows == 0
            && reach <= 2 * AHEAD_BYTES
            && let Some((text, options)) = self.records.ahead(reach)?
            && self.ordinary.read(text, true, &mut self.layout, options)
        {
            let (rows, bytes) = self.ordinary.push(values);
            self.records.lines.skip(rows as u64, bytes);
            count += rows;
            if 2 * bytes < reach {
                break;
            }
            reach *= if reach < AHEAD_BYTES { 2 } else { 1 };
        }
        Ok(count)
    }

    /// Adds the cells of the current row to `values`, as they are written.
    pub(super) fn push_text(&mut self, values: &mut Vec<ByteString>) -> Result<()> {
        self.check_width()?;
        for &column in &self.layout.columns {
            let cell = if self.empty_rows > 0 { "" } else { self.records.row.cell(column) };
            // Two such cells could differ in the file, and be equal here.
            if cell.contains(char::REPLACEMENT_CHARACTER) {
                return Err(self.error(column, format!("{} is not UTF-8", shown(cell))));
            }
            values.push(cell.into());
        }
        Ok(())
    }

    fn check_width(&self) -> Result<()> {
        let (row, width) = (&self.records.row, self.layout.width);
        if self.empty_rows > 0 || row.fits(width) {
            return Ok(());
        }
        let cells = if row.len() < width { row.len() } else { row.filled };
        let cause = format!(
            "the row that starts with {} has {cells} cells, but the table has {width}; if the layout is ambiguous, `Csv::delimiter` or `Csv::skip_lines` settles it",
            shown(row.cell(0))
        );
        Err(self.error(cells.min(width), cause))
    }

    #[cold]
    fn error(&self, column: usize, cause: impl Display) -> Error {
        let name = self.layout.header.as_ref().and_then(|names| names.get(column));
        let name = name.map(|name| format!(" ({})", shown(name))).unwrap_or_default();
        let (line, column) = (self.line, column + 1);
        Error::message(ErrorKind::Parse, format!("line {line}, column {column}{name}: {cause}"))
    }
}

/// The rows of a CSV file, from [`Csv::rows`].
///
/// A bad row is an `Err` with the file, the line and the column, and the rows after it still come.
/// A failure to read ends the rows.
pub struct CsvRows<T> {
    table: Table,
    path: PathBuf,
    failed: bool,
    element: PhantomData<T>,
}

impl<T> CsvRows<T> {
    pub(super) fn new(table: Table, path: &Path) -> Self {
        Self { table, path: path.into(), failed: false, element: PhantomData }
    }

    /// The names of the columns that are read, if the file has a header.
    #[must_use]
    pub fn header(&self) -> Option<Vec<String>> {
        let names = self.table.layout.header.as_ref()?;
        Some(self.table.layout.columns.iter().map(|&column| names[column].clone()).collect())
    }

    /// The number of values in each row.
    #[must_use]
    pub fn width(&self) -> usize {
        self.table.width()
    }

    /// The line, counted from 1, on which the last row given starts.
    #[must_use]
    pub fn line(&self) -> u64 {
        self.table.line
    }
}

impl<T: Primitive> Iterator for CsvRows<T> {
    type Item = Result<Vec<T>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        let mut row = Vec::with_capacity(self.width());
        let outcome = match self.table.advance() {
            Ok(true) => self.table.push_row(&mut row),
            Ok(false) => return None,
            Err(error) => {
                self.failed = true;
                Err(error)
            }
        };
        Some(outcome.map(|()| row).map_err(|error| error.context(self.path.display())))
    }
}

impl<T> fmt::Debug for CsvRows<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CsvRows").field("path", &self.path).field("line", &self.line()).finish()
    }
}
