//! Which byte stands between cells, by the rules in docs/files.md.

use std::format;
use std::vec::Vec;

use super::layout::{most_common, with_numbers};
use super::number::{is_number, is_value};
use super::records::{Row, sample_rows};
use super::{Columns, Csv};
use crate::error::{Error, ErrorKind, Result};

/// Those that are tried, the first of which wins a tie.
pub(super) const DELIMITERS: &[u8] = b",;\t| ";

pub(super) fn both_split(delimiters: [u8; 2]) -> Error {
    let [one, other] = delimiters.map(char::from);
    let message = format!("{one:?} and {other:?} both split the rows; `Csv::delimiter` says which");
    Error::message(ErrorKind::Parse, message)
}

pub(super) fn delimiter_of(sample: &[u8], options: &Csv) -> Result<u8> {
    let mut ranked = Vec::new();
    // The first wins a tie, so that in a single column a comma further down is no decimal mark.
    for &delimiter in DELIMITERS {
        let is_mark = delimiter != b' ';
        let rows = match sample_rows(sample, delimiter, options) {
            Err(error) if is_mark && error.kind() == ErrorKind::Limit => return Err(error),
            rows => rows.unwrap_or_default(),
        };
        let width = most_common(with_numbers(&rows), Row::len);
        let last = with_numbers(&rows).last();
        let is_unlike_last = |row: &Row| {
            !row.cells().any(is_number) || (row.has_word() && !last.is_some_and(Row::has_word))
        };
        // Cut at its decimal commas, `3;5,5;9` has no number either.
        let holds_numbers = |cell: &str| cell.split([';', '\t', '|', ' ']).all(is_value);
        let is_header = |row: &Row| {
            row.len() == width && is_unlike_last(row) && !row.cells().all(holds_numbers)
        };
        let splits_data = width > 1;
        let splits_header = splits_data && is_mark && rows.iter().any(is_header);
        let leaves_numbers = splits_data && last.is_some_and(|row| row.cells().all(is_value));
        // Where no delimiter splits the data, this picks the one whose error is given.
        let splits_any = rows.first().is_some_and(|row| !splits_data && row.len() > 1);
        ranked.push(((splits_data, splits_header, leaves_numbers, is_mark, splits_any), delimiter));
    }
    ranked.sort_by_key(|&(rank, _)| core::cmp::Reverse(rank));
    let ((best, one), (next, other)) = (ranked[0], ranked[1]);
    let ((_, has_header, ..), (other_splits_data, ..)) = (best, next);
    // A column that is not read need not hold numbers.
    let is_unproven = !has_header && matches!(options.columns, Columns::At(_));
    if other_splits_data && other != b' ' && (best == next || is_unproven) {
        return Err(both_split([one, other]));
    }
    if one == b',' && !has_header && options.decimal_comma == Some(true) {
        let rows = sample_rows(sample, b';', options).unwrap_or_default();
        let is_one_number = |row: &Row| {
            row.len() == 1
                && row.lead != b'"'
                && is_value(row.cell(0))
                && row.cell(0).matches(',').count() < 2
        };
        let mut data =
            rows.iter().filter(|row| !row.is_remark).skip_while(|row| row.has_word()).peekable();
        if data.peek().is_some() && data.all(is_one_number) {
            return Ok(b';');
        }
    }
    Ok(one)
}
