//! The numbers of ordinary rows, without splitting them into strings. Whatever is in doubt is left to the
//! rules for single cells, which give the same numbers and all the errors.

use core::ops::Range;
use std::borrow::Cow;
use std::vec;
use std::vec::Vec;

use super::Csv;
use super::decimals::{Decimals, WINDOW};
use super::delimiter::DELIMITERS;
use super::layout::Layout;
use super::number::is_missing;
use super::records::padding;
use crate::element::{DType, Exact, Primitive, cast};
use crate::io::convert::checked;

pub(super) struct Ordinary {
    delimiter: u8,
    pub(super) dtype: DType,
    /// The file's columns that are read, in its order, and which of them each column of the result is.
    read: Vec<usize>,
    order: Vec<usize>,
    /// A [`WINDOW`] of zeros, the text with decimal points, and line ends. Places are counted in this.
    respelled: Vec<u8>,
    /// A bit for each of its bytes that may end a cell.
    stops: Vec<u8>,
    /// The cells that are read, row after row.
    cells: Vec<Range<usize>>,
    /// Where the line after each row starts.
    rows: Vec<usize>,
    decimals: Decimals,
}

impl Ordinary {
    pub(super) fn new(layout: &Layout, delimiter: u8, dtype: DType) -> Self {
        let mut read = layout.columns.clone();
        read.sort_unstable();
        read.dedup();
        let place = |column: &usize| read.partition_point(|other| other < column);
        let order = layout.columns.iter().map(place).collect();
        let (respelled, (stops, cells, rows, decimals)) = (vec![0; WINDOW], Default::default());
        Self { delimiter, dtype, read, order, respelled, stops, cells, rows, decimals }
    }

    /// Reads the lines that `text` starts with, while each is a whole row with a number and nothing
    /// unusual, and says whether there was one. If the text `is_cut`, its last line may go on.
    pub(super) fn read(
        &mut self,
        text: &[u8],
        is_cut: bool,
        layout: &mut Layout,
        options: &Csv,
    ) -> bool {
        let (delimiter, notation) = (self.delimiter, &mut layout.notation);
        self.rows.clear();
        let is_plain = DELIMITERS.contains(&delimiter) && char::from(delimiter) != notation.mark;
        if !is_plain || self.dtype == DType::String || self.read.is_empty() {
            return false;
        }
        self.respell(text, notation.mark);
        let (mut cells, columns) = (core::mem::take(&mut self.cells), layout.width);
        let (mut at, end) = (WINDOW, WINDOW + text.len());
        while at < end {
            let first = self.rows.len() * self.read.len();
            if cells.len() < first + columns {
                cells.resize(first + columns, 0..0);
            }
            let row = &mut cells[first..][..columns];
            match self.split(row, at, options.max_columns) {
                Some(next) if next < end || !is_cut => at = next,
                _ => break,
            }
            if self.read.len() < columns {
                self.read.iter().enumerate().for_each(|(to, &from)| row.swap(to, from));
            }
            self.rows.push(at);
        }
        self.cells = cells;

        let rows = self.rows.len();
        let has_doubts = self.decimals.convert(
            &self.respelled,
            &self.cells[..rows * self.read.len()],
            self.dtype,
        );
        if has_doubts || (!notation.settled && self.respelled.contains(&b'.')) {
            let is_sound =
                |row: &usize| self.settle(*row, text, &mut notation.settled, options).is_some();
            let sound = (0..rows).take_while(is_sound).count();
            self.rows.truncate(sound);
        }
        !self.rows.is_empty()
    }

    /// Adds the rows that were read to `values`, up to one that a `T` cannot hold. Gives their number, and
    /// that of their bytes.
    pub(super) fn push<T: Primitive>(&self, values: &mut Vec<T>) -> (usize, usize) {
        let width = self.order.len();
        let numbers = if self.order.iter().copied().eq(0..self.read.len()) {
            Cow::from(&self.decimals.values[..self.rows.len() * width])
        } else {
            let rows = self.decimals.values.chunks(self.read.len()).take(self.rows.len());
            rows.flat_map(|row| self.order.iter().map(|&at| row[at])).collect()
        };
        let fits = |number: &f64| checked::<T>(Exact::Double(*number)).is_some();
        let rows = match numbers.iter().fold(true, |all, number| all & fits(number)) {
            true => self.rows.len(),
            false => numbers.iter().take_while(|number| fits(number)).count() / width,
        };
        values.extend(numbers[..rows * width].iter().map(|&number| cast::<_, T>(number)));
        (rows, self.rows[..rows].last().map_or(0, |end| end - WINDOW))
    }

    /// Makes `respelled` and `stops` from a `text` with this decimal `mark`.
    fn respell(&mut self, text: &[u8], mark: char) {
        self.respelled.truncate(WINDOW);
        self.respelled.reserve(text.len() + 32);
        self.respelled.extend_from_slice(text);
        if mark == ',' {
            for byte in &mut self.respelled {
                *byte ^= if matches!(*byte, b',' | b'.') { b',' ^ b'.' } else { 0 };
            }
        }
        self.respelled.extend_from_slice(&[b'\n'; 32]);
        let delimiter = self.delimiter;
        let is_stop =
            |byte: u8| (byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r');
        self.stops.clear();
        let mut flags = [0; 256];
        for part in self.respelled.chunks(flags.len()) {
            flags.iter_mut().zip(part).for_each(|(flag, &byte)| *flag = u8::from(is_stop(byte)));
            // The product gathers the low bit of each byte in its top byte.
            let gathered = |&flags: &[u8; 8]| {
                (u64::from_le_bytes(flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
            };
            self.stops.extend(flags[..part.len()].as_chunks().0.iter().map(gathered));
        }
        self.stops.extend_from_slice(&[0; 8]);
    }

    /// Finds all the `cells` of the line that starts `at`, and gives the start of the next.
    #[inline(never)]
    fn split(
        &self,
        cells: &mut [Range<usize>],
        mut at: usize,
        max_columns: usize,
    ) -> Option<usize> {
        let width = cells.len();
        let (delimiter, text, stops) = (self.delimiter, &self.respelled[..], &self.stops[..]);
        let ends_line = |at: usize| matches!(text[at], b'\n' | b'\r');
        if text[at + padding(&text[at..], delimiter)] == b'#' {
            return None;
        }
        let mut end = delimiter;
        for cell in cells {
            (end == delimiter).then_some(())?;
            *cell = at..next_stop(stops, at)?;
            at = cell.end;
            if text[cell.start] <= b'"' {
                (*cell, at) = dressed(text, stops, cell.start, delimiter)?;
            }
            (end, at) = (text[at], at + 1);
        }
        let mut columns = width;
        while text[at - 1] == delimiter {
            (at, columns) = (at + 1, columns + 1);
        }
        let is_whole = ends_line(at - 1) && columns <= max_columns;
        is_whole.then(|| at + usize::from(text[at - 1..=at] == *b"\r\n"))
    }

    /// Finds the numbers of a `row` that are in doubt, and whether any has a decimal mark.
    fn settle(
        &mut self,
        row: usize,
        text: &[u8],
        is_settled: &mut bool,
        options: &Csv,
    ) -> Option<()> {
        let (first, mut has_number, mut has_mark) = (row * self.read.len(), false, *is_settled);
        for (number, cell) in
            self.decimals.values[first..].iter_mut().zip(&self.cells[first..][..self.read.len()])
        {
            let spelled = &self.respelled[cell.clone()];
            if let Some(value) =
                if number.is_nan() { any_number(spelled, self.dtype) } else { Some(*number) }
            {
                (*number, has_number, has_mark) =
                    (value, true, has_mark || spelled.contains(&b'.'));
            } else {
                let written = str::from_utf8(&text[cell.start - WINDOW..cell.end - WINDOW]).ok()?;
                *number = options.missing.filter(|_| is_missing(written.trim()))?;
            }
        }
        has_number.then(|| *is_settled = has_mark)
    }
}

/// The cell that starts `at` padding or a quote, without them, and where they end.
#[inline]
fn dressed(text: &[u8], stops: &[u8], at: usize, delimiter: u8) -> Option<(Range<usize>, usize)> {
    let start = at + padding(&text[at..], delimiter);
    let mut end = next_stop(stops, start)?;
    if text[start] != b'"' {
        return Some((start..end, end));
    }
    while end == start || text[end] == delimiter {
        end = next_stop(stops, end + 1)?;
    }
    (text[end] == b'"').then(|| (start + 1..end, end + 1 + padding(&text[end + 1..], delimiter)))
}

/// The number in `cell`, unless it may have overflowed or lost digits.
#[inline]
fn any_number(cell: &[u8], dtype: DType) -> Option<f64> {
    let cell = cell.trim_ascii_end();
    let value = match dtype {
        DType::F32 => fast_float2::parse::<f32, _>(cell).ok()?.into(),
        _ => fast_float2::parse::<f64, _>(cell).ok()?,
    };
    let is_exact = !dtype.is_integer()
        || (cell.len() <= 15 && value.abs() < 1e15 && (value != 0.0 || cell.len() == 1));
    (is_exact && !value.is_infinite()).then_some(value)
}

/// The first bit of `stops` that is set, from `at` on.
#[inline(always)]
fn next_stop(stops: &[u8], mut at: usize) -> Option<usize> {
    loop {
        match u64::from_le_bytes(*stops.get(at / 8..)?.first_chunk()?) >> (at % 8) {
            0 => at += 56,
            bits => return Some(at + bits.trailing_zeros() as usize),
        }
    }
}
