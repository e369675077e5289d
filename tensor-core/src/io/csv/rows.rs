//! Reading a table a row at a time.

use core::fmt::{self, Display};
use core::marker::PhantomData;
use std::boxed::Box;
use std::format;
use std::io::{BufRead, BufReader, Chain, Cursor, Read};
use std::path::{Path, PathBuf};
use std::string::String;
use std::vec::Vec;

use super::Csv;
use super::layout::Layout;
use super::number::{is_missing, shown};
use super::text::{Records, Text};
use crate::element::{Exact, Primitive};
use crate::error::{Error, ErrorKind, Result};
use crate::io::convert::checked;
use crate::io::input::io_error;

/// The layout is worked out from this many lines, if they come within the number of bytes below.
const SAMPLE_LINES: u64 = 400;
const SAMPLE_BYTES: usize = 1 << 18;
/// However long they are, this many lines are looked at: a title, a header and some data.
const FEWEST_LINES: u64 = 4;

pub(super) struct Table {
    records: Records<Chain<Cursor<Vec<u8>>, BufReader<Text>>>,
    layout: Layout,
    columns: Vec<usize>,
    missing: Option<f64>,
    /// Whether the current row is the first, and might be a header that was not recognised.
    may_be_header: bool,
    started: bool,
}

impl Table {
    pub(super) fn new(source: Box<dyn Read + Send>, options: &Csv) -> Result<Self> {
        let mut text = BufReader::new(Text::new(source)?);
        let (mut sample, mut lines) = (Vec::new(), 0u64);
        while {
            let counted = lines.saturating_sub(options.skip_lines);
            counted < FEWEST_LINES || (counted < SAMPLE_LINES && sample.len() < SAMPLE_BYTES)
        } {
            let mut line = (&mut text).take(options.limits.line_bytes.saturating_add(1));
            let len = line.read_until(b'\n', &mut sample).map_err(io_error)?;
            lines += 1;
            if len == 0 || sample.last() != Some(&b'\n') {
                break;
            }
        }
        let layout = Layout::of(&sample, options)?;
        let text = Cursor::new(sample).chain(text);
        Ok(Self {
            records: Records::new(text, layout.notation.delimiter, options.limits),
            columns: options.columns.resolve(&layout)?,
            missing: options.missing,
            may_be_header: layout.header.is_none() && options.header.is_none(),
            started: false,
            layout,
        })
    }

    /// The number of columns that are read.
    pub(super) fn width(&self) -> usize {
        self.columns.len()
    }

    /// Moves to the next row of data, if there is one.
    pub(super) fn advance(&mut self) -> Result<bool> {
        self.may_be_header &= !core::mem::replace(&mut self.started, true);
        while self.records.advance()? {
            if self.records.line > self.layout.last_skipped {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the numbers of the current row to `values`.
    pub(super) fn push_row<T: Primitive>(&mut self, values: &mut Vec<T>) -> Result<()> {
        self.check_width()?;
        for &column in &self.columns {
            let cell = self.records.cell(column);
            let value = self.layout.notation.parse(&cell).or_else(|cause| match self.missing {
                _ if !is_missing(&cell) => Err(cause),
                Some(value) => checked(Exact::Double(value))
                    .ok_or_else(|| format!("{} cannot hold {value}, the missing value", T::DTYPE)),
                None => {
                    Err(format!("the value is missing ({}); `Csv::missing` fills it", shown(&cell)))
                }
            });
            values.push(value.map_err(|cause| self.error(column, cause))?);
        }
        Ok(())
    }

    fn check_width(&self) -> Result<()> {
        let (width, len, filled) = (self.layout.width, self.records.len(), self.records.filled());
        if len >= width && filled <= width {
            return Ok(());
        }
        let cells = if len < width { len } else { filled };
        let first = shown(&self.records.cell(0));
        let cause = format!(
            "the row that starts with {first} has {cells} cells, but the table has {width} columns"
        );
        Err(self.error(cells.min(width), cause))
    }

    #[cold]
    fn error(&self, column: usize, cause: impl Display) -> Error {
        let name = self.layout.header.as_ref().and_then(|names| names.get(column));
        let name = name.map(|name| format!(" ({})", shown(name))).unwrap_or_default();
        let advice = match self.may_be_header {
            true => {
                "; if this line is a header or a title, say so with `Csv::header` or `Csv::skip_lines`"
            }
            false => "",
        };
        let (line, column) = (self.records.line, column + 1);
        Error::message(
            ErrorKind::Parse,
            format!("line {line}, column {column}{name}: {cause}{advice}"),
        )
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
        Some(self.table.columns.iter().map(|&column| names[column].clone()).collect())
    }

    /// The number of values in each row.
    #[must_use]
    pub fn width(&self) -> usize {
        self.table.width()
    }

    /// The line, counted from 1, on which the last row given starts.
    #[must_use]
    pub fn line(&self) -> u64 {
        self.table.records.line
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
