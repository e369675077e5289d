//! Working out, from the start of a file, where its table is and how it is written.
//!
//! A line is only ever skipped if it cannot be a row of the table. Anything doubtful is left in the
//! table, where it gives an error with its line and column.

use std::collections::BTreeMap;
use std::format;
use std::string::String;
use std::vec::Vec;

use csv::StringRecord;

use super::Csv;
use super::number::{Notation, evident_mark, is_numeral, is_value, shown};
use super::text::{Limits, Records};
use crate::error::{Error, ErrorKind, Result};

/// Later ones win a tie, since `1,5;2,5` has as many numerals between commas as between semicolons.
const DELIMITERS: [u8; 4] = [b',', b'|', b';', b'\t'];

/// The records that are looked at.
const SAMPLE_ROWS: usize = 200;

pub(super) struct Layout {
    pub(super) notation: Notation,
    pub(super) header: Option<Vec<String>>,
    /// Rows on this line and before it are not data.
    pub(super) last_skipped: u64,
    /// The number of columns.
    pub(super) width: usize,
}

struct Row {
    line: u64,
    /// The cells up to the last that is not empty.
    cells: StringRecord,
    /// The number of cells, with the empty ones at the end.
    len: usize,
}

impl Row {
    fn has_numeral(&self) -> bool {
        self.cells.iter().any(is_numeral)
    }

    /// Whether this is a title or column names: it has a word and no number.
    fn is_text(&self) -> bool {
        let is_word = |cell: &str| {
            let first = cell.chars().find(|c| c.is_alphanumeric());
            // `#DIV/0!` and `#NAME?` are a spreadsheet's failed values.
            let failed = cell.starts_with('#') && cell.ends_with(['!', '?']);
            first.is_some_and(char::is_alphabetic) && !is_value(cell) && !failed
        };
        !self.has_numeral() && self.cells.iter().any(is_word)
    }

    /// Whether this is a row of a table `width` wide, though perhaps a faulty one.
    fn is_data(&self, width: usize) -> bool {
        let all_values = self.cells.iter().all(is_value);
        all_values || (self.has_numeral() && self.cells.len() >= width)
    }
}

impl Layout {
    /// `sample` is whole lines from the start of the text.
    pub(super) fn of(sample: &[u8], options: &Csv) -> Result<Self> {
        if sample.contains(&0) {
            return Err(ambiguous("not a CSV file: it has zero bytes, so it is not text".into()));
        }
        // Excel's way to state the delimiter.
        let (stated, skipped) = match *sample {
            [b's', b'e', b'p', b'=', delimiter, b'\n', ..] => (Some(delimiter), 1),
            _ => (None, 0),
        };
        let skipped = options.skip_lines.max(skipped);
        let rows_by = |delimiter| rows_of(sample, delimiter, skipped, options.limits.columns);
        let delimiter =
            options.delimiter.or(stated).map_or_else(|| delimiter_of(sample, rows_by), Ok)?;
        let rows = rows_by(delimiter)?;
        if rows.is_empty() {
            return Err(ambiguous("the file has no rows".into()));
        }
        let start = match options.header {
            Some(header) => usize::from(header),
            None => data_start(&rows, delimiter, options)?,
        };
        let (above, data) = rows.split_at(start);
        let header = above.last().filter(|row| options.header.is_some() || !is_title(row, data));
        let width = match header {
            // A column with no name counts if the data fills it.
            Some(header) => usual_width(data).clamp(header.cells.len(), header.len),
            None => data
                .first()
                .map_or(0, |first| usual_width(data).clamp(first.cells.len(), first.len)),
        };
        let stated_mark = options.decimal_comma.map(|comma| if comma { ',' } else { '.' });
        let mut layout = Self {
            notation: Notation { mark: stated_mark, stated: stated_mark.is_some(), delimiter },
            header: header.map(|row| names(row, width.max(1))),
            last_skipped: above.last().map_or(skipped, |row| row.line),
            width: width.max(1),
        };
        // Only the columns that are read may speak: another may hold versions or dates.
        let columns = options.columns.resolve(&layout)?;
        let mut cells =
            data.iter().flat_map(|row| columns.iter().filter_map(|&at| row.cells.get(at)));
        layout.notation.mark = stated_mark.or_else(|| cells.find_map(evident_mark));
        Ok(layout)
    }
}

fn rows_of(sample: &[u8], delimiter: u8, skipped: u64, columns: usize) -> Result<Vec<Row>> {
    let limits = Limits { line_bytes: u64::MAX, columns };
    let (mut records, mut rows) = (Records::new(sample, delimiter, limits), Vec::new());
    while rows.len() < SAMPLE_ROWS && records.advance()? {
        if records.line > skipped {
            let cells = (0..records.filled()).map(|at| records.cell(at)).collect();
            rows.push(Row { line: records.line, cells, len: records.len() });
        }
    }
    Ok(rows)
}

/// The delimiter that sets the most numerals apart or, if there are none, that splits the most rows.
fn delimiter_of(sample: &[u8], rows_by: impl Fn(u8) -> Result<Vec<Row>>) -> Result<u8> {
    let scored = |delimiter: u8| {
        let rows = if sample.contains(&delimiter) { rows_by(delimiter)? } else { Vec::new() };
        let split = || rows.iter().filter(|row| row.len > 1);
        let numerals = split().flat_map(|row| &row.cells).filter(|cell| is_numeral(cell)).count();
        // With no row split there is one column, and the comma is the safe choice: any other
        // delimiter would make a comma further down pass for a decimal mark.
        Ok((delimiter, (numerals, split().count(), delimiter == b',' && split().count() == 0)))
    };
    let scores = DELIMITERS.into_iter().map(scored).collect::<Result<Vec<_>>>()?;
    Ok(scores.into_iter().max_by_key(|&(_, score)| score).map_or(b',', |(delimiter, _)| delimiter))
}

/// The most common number of filled cells among the rows that have numbers.
fn usual_width(rows: &[Row]) -> usize {
    let mut counts = BTreeMap::<usize, usize>::new();
    for row in rows.iter().filter(|row| row.has_numeral()) {
        *counts.entry(row.cells.len()).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(width, _)| width)
}

/// The number of rows above the data: those up to the last row of text before the first of data.
fn data_start(rows: &[Row], delimiter: u8, options: &Csv) -> Result<usize> {
    let width = usual_width(rows);
    let first_data = rows.iter().position(|row| row.is_data(width));
    let Some(last_text) = rows[..first_data.unwrap_or(1)].iter().rposition(Row::is_text) else {
        return check_not_numbered(rows).map(|()| 0);
    };
    let (text, data) = (&rows[last_text], &rows[last_text + 1..]);
    let line = text.line;
    // If an earlier row could be the header, this one could be data. A blank line sets apart a
    // title that is wider than the table, or that stands above the name of a single column.
    let could_be_header = |above: &&Row| {
        let (cells, apart) = (above.cells.len(), above.line + 1 < line);
        let wider = cells > text.cells.len().max(width);
        cells >= width && !(apart && !is_title(text, data) && (wider || cells == 1))
    };
    if let Some(above) = rows[..last_text].iter().rfind(could_be_header) {
        return Err(ambiguous(format!(
            "line {line}, column 1: {} is not a number, and line {} already looks like the header; `Csv::skip_lines` skips to the right one",
            shown(text.cells.get(0).unwrap_or_default()),
            above.line
        )));
    }
    let could_be_one = |row: &Row| is_numeral(&Vec::from_iter(&row.cells).join(","));
    let adjoins = data.first().is_some_and(|first| first.line == line + 1);
    let guessed = delimiter == b',' && options.delimiter.is_none();
    if guessed && adjoins && is_title(text, data) && data.iter().all(could_be_one) {
        return Err(ambiguous(format!(
            "line {}, column 2: ambiguous, since line {line} may be a title above several columns or the name of one whose numbers have commas; `Csv::delimiter` says which: a comma, or any other",
            line + 1
        )));
    }
    Ok(last_text + 1)
}

/// Whether the row of text just above `data` is a title, and so names no column.
fn is_title(row: &Row, data: &[Row]) -> bool {
    row.cells.len() == 1 && usual_width(data) > 1
}

/// pandas names columns 0, 1, 2 and so on by default, which above fractions is hardly data.
fn check_not_numbered(rows: &[Row]) -> Result<()> {
    let [first, second, ..] = rows else { return Ok(()) };
    let numbered = first.cells.iter().enumerate().all(|(at, cell)| cell == format!("{at}"));
    if numbered
        && first.cells.len() > 1
        && second.cells.iter().all(|cell| cell.contains(['.', ',']))
    {
        return Err(ambiguous(format!(
            "line {}, column 1: ambiguous, since the line counts from 0 and may number the columns; `Csv::header` says whether it does",
            first.line
        )));
    }
    Ok(())
}

fn names(header: &Row, width: usize) -> Vec<String> {
    let mut names: Vec<String> = header.cells.iter().map(String::from).collect();
    names.resize(width, String::new());
    // NumPy writes its header as a comment.
    if let Some(name) = names[0].strip_prefix("# ") {
        names[0] = name.into();
    }
    names
}

fn ambiguous(message: String) -> Error {
    Error::message(ErrorKind::Parse, message)
}
