//! What stands above the data, by the rules in docs/files.md. A line is skipped only if it cannot
//! be a row of the table.

use std::collections::BTreeMap;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use super::number::{Notation, is_number, is_numeral, is_value, is_word, shown};
use super::records::{Row, sample_rows};
use super::{Columns, Csv, refusal};
use crate::error::{Error, ErrorKind, Result};

pub(super) struct Layout {
    pub(super) notation: Notation,
    pub(super) header: Option<Vec<String>>,
    /// Rows on this line and before it are not data.
    pub(super) last_skipped: u64,
    /// The number of columns in the file.
    pub(super) width: usize,
    /// The position of each column that is read.
    pub(super) columns: Vec<usize>,
}

impl Layout {
    /// `sample` is whole lines from the start of the text.
    pub(super) fn of(sample: &[u8], delimiter: u8, options: &Csv) -> Result<Self> {
        let mut rows = sample_rows(sample, delimiter, options)?;
        let usual = most_common(with_numbers(&rows), |row| row.filled);
        let comments = Vec::from_iter(rows.extract_if(.., |row| row.is_comment(usual)));
        let text = if options.header.is_none() { last_text(&rows, usual)? } else { None };
        let (text, mut data) = text.map_or((None, &rows[..]), |at| (rows.get(at), &rows[at + 1..]));
        let first = data.first().or(text).ok_or_else(no_rows)?;

        // One cell above several is a title, unless those may be one number, such as 1,5.
        let may_be_one = options.delimiter.is_none() && b", ".contains(&delimiter);
        let may_be_one = may_be_one && is_numeral(&Vec::from_iter(first.cells()).join(","));
        let adjoins = |row: &Row| row.line + 1 == first.line;
        let text_header = text.filter(|row| {
            row.filled > 1 || usual < 2 || lacks_a_name(row, first) || (may_be_one && adjoins(row))
        });
        // NumPy writes its header as a comment.
        let comment = comments.iter().rfind(|row| row.line < first.line);
        let comment = comment
            .filter(|row| row.filled == usual.max(first.filled) && first.cells().any(is_number));
        if let (Some(true), None, Some(comment), true) =
            (options.header, text_header, comment, first.has_word())
        {
            let cause = format!(
                "this line or the comment on line {} may be the header; `Csv::skip_lines` skips the comment, and without `Csv::header` it is the header",
                comment.line
            );
            return Err(refusal(first.line, 0, cause));
        }
        let mut header = text_header.or(comment).filter(|_| options.header != Some(false));
        let first_is_header = match (options.header, &options.columns) {
            (Some(false), _) => false,
            (Some(true), _) | (_, Columns::Named(_)) => header.is_none(),
            _ => !text_header.is_some_and(adjoins) && numbers_are_names(data)?,
        };
        if first_is_header {
            (header, data) = (Some(first), data.get(1..).unwrap_or_default());
        }

        // Bare delimiters below a header are missing values, and below a title only set it apart.
        let last_skipped = header.map_or(text.map_or(0, |_| first.line - 1), |row| row.line);
        Self::below(header, last_skipped, data, delimiter, options)
    }

    /// The layout of the rows `data`, below a `header` if there is one.
    pub(super) fn below(
        header: Option<&Row>,
        last_skipped: u64,
        data: &[Row],
        delimiter: u8,
        options: &Csv,
    ) -> Result<Self> {
        // An empty cell at the end of the top row is a column if another row fills it.
        let top = header.or(data.first()).ok_or_else(no_rows)?;
        let unnamed =
            usize::from(header.is_some() && data.iter().take(1).any(|row| lacks_a_name(top, row)));
        let most = data.iter().map(|row| row.filled).max().unwrap_or(0);
        let width = most.clamp(top.filled + unnamed, top.len() + unnamed);
        let name = |at: usize| top.cell(at.wrapping_sub(unnamed)).into();
        let header = header.map(|_| Vec::from_iter((0..width).map(name)));
        let columns = options.columns.resolve(header.as_deref(), width)?;
        // Only the columns that are read show the decimal mark: another may hold versions or dates.
        let mut notation = Notation::new(options.decimal_comma, delimiter);
        data.iter().for_each(|row| columns.iter().for_each(|&at| notation.learn(row.cell(at))));
        Ok(Self { notation, header, last_skipped, width, columns })
    }
}

pub(super) fn no_rows() -> Error {
    Error::message(ErrorKind::Parse, "the file has no rows")
}

pub(super) fn with_numbers(rows: &[Row]) -> impl Iterator<Item = &Row> {
    rows.iter().filter(|row| !row.is_remark && row.cells().any(is_number))
}

/// The most common `size` of the `rows`, or 0 if there are none.
pub(super) fn most_common<'a>(
    rows: impl Iterator<Item = &'a Row>,
    size: fn(&Row) -> usize,
) -> usize {
    let mut counts = BTreeMap::<usize, usize>::new();
    for row in rows {
        *counts.entry(size(row)).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(size, _)| size)
}

/// R quotes its row names, and gives their column no name.
fn lacks_a_name(header: &Row, row: &Row) -> bool {
    header.lead == b'"' && row.lead == b'"' && row.filled == header.len() + 1
}

fn has_numbers(rows: &[Row], column: usize) -> bool {
    rows.iter().any(|row| is_number(row.cell(column)))
}

/// The last row above the data that has no numeral, and is short or has a word above numbers.
fn last_text(rows: &[Row], width: usize) -> Result<Option<usize>> {
    let (mut last, mut full_line) = (None, None);
    for (at, row) in rows.iter().enumerate() {
        let names = |column| is_word(row.cell(column)) && has_numbers(&rows[at..], column);
        let is_no_data = row.len() < width || (width, at) == (0, 0) || (0..row.filled).any(names);
        full_line = full_line.filter(|_| rows[at - 1].line + 1 == row.line);
        if row.has_word() && is_no_data && !row.cells().any(is_numeral) {
            if let Some(line) = full_line {
                let cell = shown(row.cell(0));
                let cause = format!(
                    "{cell} is not a number, and line {line} already looks like the header; `Csv::skip_lines` skips to the right one"
                );
                return Err(refusal(row.line, 0, cause));
            }
            (last, full_line) = (Some(at), (row.filled >= width).then_some(row.line));
        } else if !row.has_word() || row.filled >= width {
            break;
        }
    }
    Ok(last)
}

/// Whether the first of `rows`, which could be data, is a header.
fn numbers_are_names(rows: &[Row]) -> Result<bool> {
    let [first, next, ..] = rows else { return Ok(false) };
    let numerals = Vec::from_iter((0..first.filled).filter(|&at| is_numeral(first.cell(at))));
    let all = |test: &dyn Fn(&str, &str) -> bool| {
        !numerals.is_empty() && numerals.iter().all(|&at| test(first.cell(at), next.cell(at)))
    };
    let is_year = |cell: &str| matches!(cell.parse(), Ok(1900..=2100));
    let years = all(&|cell, below| is_year(cell) && !is_year(below));
    let over_fractions =
        all(&|cell, below| !cell.contains(['.', ',']) && below.contains(['.', ',']));
    let counts = numerals.iter().zip(0..).all(|(&at, count)| first.cell(at) == count.to_string());
    let counts = counts && !numerals.is_empty();
    let label = (0..first.filled).find(|&at| !is_value(first.cell(at)) && has_numbers(rows, at));
    let (several, has_word) = (numerals.len() > 1, first.has_word());

    // pandas numbers the columns that have no name, and gives its index an empty one.
    let has_index = first.cell(0).is_empty() && (next.cell(0) == "0" || over_fractions);
    let sign = match label {
        _ if counts && (has_index || (several && label.is_some())) => return Ok(true),
        Some(at) => &format!("{} is not a number", shown(first.cell(at))),
        None if counts && (several || over_fractions || !has_word) => "it may number the columns",
        None if years || (several && has_word && over_fractions) => "it is unlike the next",
        None if has_word && first.filled == 1 => "it has no value",
        None => return Ok(false),
    };
    let cause = format!(
        "this line may not be data, since {sign}; `Csv::header` says whether it is the header, and `Csv::skip_lines` skips a title"
    );
    Err(refusal(first.line, label.unwrap_or(0), cause))
}
