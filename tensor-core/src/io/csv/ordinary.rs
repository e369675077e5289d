//! An ordinary row's numbers, in one pass over its line. Whatever is in doubt is left to the rules for
//! single cells, which give the same numbers and all the errors.

use std::vec;
use std::vec::Vec;

use super::Csv;
use super::layout::Layout;
use super::number::is_missing;
use super::records::padding;
use crate::element::DType;

pub(super) struct Ordinary {
    delimiter: u8,
    dtype: DType,
    is_read: Vec<bool>,
    /// One for each column of the file, of which those that are read hold the last row's.
    pub(super) numbers: Vec<f64>,
    /// A line with decimal commas, as it would be with points.
    respelled: Vec<u8>,
}

impl Ordinary {
    pub(super) fn new(layout: &Layout, delimiter: u8, dtype: DType) -> Self {
        let (mut is_read, numbers) = (vec![false; layout.width], vec![0.0; layout.width]);
        layout.columns.iter().for_each(|&column| is_read[column] = true);
        Self { delimiter, dtype, is_read, numbers, respelled: Vec::new() }
    }

    /// Reads `line`, if it is a whole row with a number and nothing unusual.
    pub(super) fn read(&mut self, line: &[u8], layout: &mut Layout, options: &Csv) -> Option<()> {
        let (delimiter, notation) = (self.delimiter, &mut layout.notation);
        let is_plain = b",;\t| ".contains(&delimiter) && char::from(delimiter) != notation.mark;
        if !is_plain || self.dtype == DType::String {
            return None;
        }
        let mut spelled = line;
        if notation.mark == ',' {
            self.respelled.clear();
            self.respelled.extend(line.iter().map(|&byte| match byte {
                b',' => b'.',
                b'.' => b',',
                _ => byte,
            }));
            spelled = &self.respelled;
        }
        let (mut at, mut has_number, mut has_mark) = (0, false, notation.settled);
        for (number, &is_read) in self.numbers.iter_mut().zip(&self.is_read) {
            at += padding(line.get(at..)?, delimiter);
            let is_quoted = line.get(at) == Some(&b'"');
            at += usize::from(is_quoted);
            if is_read && let Some((value, len)) = leading(&spelled[at..], self.dtype) {
                has_mark = has_mark || spelled[at..at + len].contains(&b'.');
                (*number, has_number) = (value, true);
                at += len;
            } else {
                let end = if is_quoted { b'"' } else { delimiter };
                let cell = line[at..].split(|&byte| byte == end).next()?;
                if is_read {
                    let is_missing = is_missing(str::from_utf8(cell).ok()?.trim());
                    *number = options.missing.filter(|_| is_missing)?;
                }
                at += cell.len();
            }
            if is_quoted {
                at += (line.get(at) == Some(&b'"')).then_some(1)?;
            }
            if line.get(at).is_some_and(|&byte| byte != delimiter) {
                at += padding(&line[at..], delimiter);
                line.get(at).is_none_or(|&byte| byte == delimiter).then_some(())?;
            }
            at += 1;
        }
        let rest = line.get(at..).unwrap_or_default();
        let is_whole = rest.iter().all(|&byte| byte == delimiter)
            && self.numbers.len() + rest.len() < options.max_columns;
        (has_number && is_whole).then(|| notation.settled = has_mark)
    }
}

/// The number that `text` starts with and its length, unless it may have overflowed or lost digits.
#[inline]
fn leading(text: &[u8], dtype: DType) -> Option<(f64, usize)> {
    let (value, len) = match dtype {
        DType::F32 => fast_float2::parse_partial::<f32, _>(text).map(|(x, len)| (x.into(), len)),
        _ => fast_float2::parse_partial::<f64, _>(text),
    }
    .ok()?;
    let limit = if dtype.is_integer() { (1u64 << 53) as f64 } else { f64::INFINITY };
    (value.abs() < limit || value.is_nan()).then_some((value, len))
}
