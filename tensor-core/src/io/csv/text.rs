//! The layout of a table that is read as strings. Any cell may be data, so no number is a clue.

use std::format;
use std::string::String;
use std::vec::Vec;

use super::delimiter::{DELIMITERS, both_split};
use super::layout::{Layout, most_common, no_rows};
use super::records::{Row, sample_rows};
use super::{Columns, Csv};
use crate::error::{Error, ErrorKind, Result};

fn doubt(message: impl core::fmt::Display) -> Error {
    Error::message(ErrorKind::Parse, message)
}

/// The delimiter and the layout. `sample` is whole lines from the start of the text.
pub(super) fn layout_of(sample: &[u8], options: &Csv) -> Result<(u8, Layout)> {
    let names = match (&options.columns, options.header) {
        (Columns::Named(names), None | Some(true)) => &names[..],
        (_, Some(_)) => &[],
        (_, None) => {
            return Err(doubt(
                "to read strings, name the columns with `Csv::columns`, or say with `Csv::header` whether the first row does",
            ));
        }
    };
    let is_header = |row: &Row| {
        let has =
            |name: &String| row.cells().any(|cell| cell.to_lowercase() == name.to_lowercase());
        !names.is_empty() && names.iter().all(has)
    };
    let mut splits = Vec::new();
    for &delimiter in options.delimiter.as_ref().map_or(DELIMITERS, core::slice::from_ref) {
        match sample_rows(sample, delimiter, options) {
            Err(error) if splits.is_empty() => return Err(error),
            rows => splits.push((delimiter, rows.unwrap_or_default())),
        }
    }
    // The names show the header, and so the delimiter too.
    let named = splits.iter().filter_map(|(delimiter, rows)| {
        let at = rows.iter().position(is_header)?;
        Some((*delimiter, &rows[at], &rows[at + 1..]))
    });
    // Spaces come last, since a title may have a name among its words.
    if let Some((delimiter, header, data)) =
        named.min_by_key(|&(delimiter, header, _)| (delimiter == b' ', header.line))
    {
        return Ok((
            delimiter,
            Layout::below(Some(header), header.line, data, delimiter, options)?,
        ));
    }

    let (delimiter, rows) = splitting(&splits)?;
    let width = most_common(rows.iter().filter(|row| !row.is_remark), Row::len);
    let at = rows.iter().position(|row| !row.is_comment(width) || row.fits(width));
    let rows = &rows[at.ok_or_else(no_rows)?..];
    refuse_remark(&rows[0], width)?;
    let (header, data) = match options.header {
        Some(false) => (None, rows),
        _ => (Some(&rows[0]), &rows[1..]),
    };
    let last_skipped = header.map_or(0, |header| header.line);
    Ok((delimiter, Layout::below(header, last_skipped, data, delimiter, options)?))
}

/// The one mark that splits most rows, or else the one that splits all of them alike.
fn splitting(splits: &[(u8, Vec<Row>)]) -> Result<(u8, &[Row])> {
    let data = |at: usize| splits[at].1.iter().filter(|row| !row.is_remark);
    let width = |at: usize| most_common(data(at), Row::len);
    let mut found =
        Vec::from_iter((0..splits.len()).filter(|&at| splits[at].0 != b' ' && width(at) > 1));
    if let [one, other, ..] = found[..] {
        found.retain(|&at| {
            let width = width(at);
            data(at).all(|row| row.len() == width)
        });
        if found.len() != 1 {
            return Err(both_split([splits[one].0, splits[other].0]));
        }
    }
    let (delimiter, rows) = &splits[found.first().copied().unwrap_or(0)];
    Ok((*delimiter, rows))
}

/// A comment that is as wide as the table may as well be a row of it.
pub(super) fn refuse_remark(row: &Row, width: usize) -> Result<()> {
    if row.is_remark && row.fits(width) {
        let line = row.line;
        return Err(doubt(format!(
            "line {line} may be a comment or a row; quote its first cell if it is a row, and `Csv::skip_lines` skips one at the top"
        )));
    }
    Ok(())
}
