//! An ordinary row's numbers, in one pass over its line. Whatever is in doubt is left to the rules for
//! single cells, which give the same numbers and all the errors.

use std::vec;
use std::vec::Vec;

use super::Csv;
use super::delimiter::DELIMITERS;
use super::layout::Layout;
use super::number::is_missing;
use super::records::padding;
use crate::element::DType;

pub(super) struct Ordinary {
    delimiter: u8,
    pub(super) dtype: DType,
    is_read: Vec<bool>,
    /// One for each column of the file, of which those that are read hold the last row's.
    pub(super) numbers: Vec<f64>,
    /// The line with decimal points, and zeros after it.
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
        let is_plain = DELIMITERS.contains(&delimiter) && char::from(delimiter) != notation.mark;
        if !is_plain || self.dtype == DType::String {
            return None;
        }
        self.respelled.clear();
        self.respelled.extend_from_slice(line);
        if notation.mark == ',' {
            for byte in &mut self.respelled {
                *byte ^= if matches!(*byte, b',' | b'.') { b',' ^ b'.' } else { 0 };
            }
        }
        self.respelled.extend_from_slice(&[0; 32]);
        let spelled = &self.respelled[..];
        let (mut at, mut has_number, mut has_mark) = (0, false, notation.settled);
        for (number, &is_read) in self.numbers.iter_mut().zip(&self.is_read) {
            // A bare number's end is found apart from its value, so that the next cell waits for neither.
            let len = before(delimiter, spelled.get(at..)?).min(line.len().checked_sub(at)?);
            if is_read
                && let Some((value, own)) = short(&spelled[at..], self.dtype)
                && own == len
            {
                has_mark = has_mark || spelled[at..at + len].contains(&b'.');
                (*number, has_number, at) = (value, true, at + len + 1);
                continue;
            }
            at += padding(&line[at..], delimiter);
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
    if let Some(found) = short(text, dtype) {
        return Some(found);
    }
    let (value, len) = match dtype {
        DType::F32 => fast_float2::parse_partial::<f32, _>(text).map(|(x, len)| (x.into(), len)),
        _ => fast_float2::parse_partial::<f64, _>(text),
    }
    .ok()?;
    let is_exact =
        !dtype.is_integer() || (len <= 15 && value.abs() < 1e15 && (value != 0.0 || len == 1));
    (is_exact && !value.is_infinite()).then_some((value, len))
}

/// The same for a [`short_decimal`].
#[inline(always)]
fn short(text: &[u8], dtype: DType) -> Option<(f64, usize)> {
    // Halfway between two f32s, a second rounding may go the wrong way.
    let is_tie = |value: f64| dtype == DType::F32 && value.to_bits() & 0x1fff_ffff == 0x1000_0000;
    short_decimal(text.first_chunk()?).filter(|&(value, _)| !is_tie(value))
}

/// The bytes before the first `delimiter` in the next 16, or else more than a [`short_decimal`] has.
#[inline(always)]
fn before(delimiter: u8, text: &[u8]) -> usize {
    const EACH: u128 = u128::MAX / 255;
    let others = text.first_chunk().map_or(0, |&bytes| u128::from_le_bytes(bytes))
        ^ (EACH * u128::from(delimiter));
    match others.wrapping_sub(EACH) & !others & (EACH * 0x80) {
        0 => 32,
        found => found.trailing_zeros() as usize / 8,
    }
}

/// A number of up to 7 digits before a point and 15 in all, with no exponent. No branch depends on a
/// sign or a length, which in a table are as good as random.
#[inline(always)]
fn short_decimal(text: &[u8; 32]) -> Option<(f64, usize)> {
    const TENS: [u64; 16] = {
        let (mut tens, mut at) = ([1; 16], 1);
        while at < 16 {
            (tens[at], at) = (10 * tens[at - 1], at + 1);
        }
        tens
    };
    let is_negative = text[0] == b'-';
    let (whole, before) = digits(text, is_negative.into());
    let point = usize::from(is_negative) + before;
    let has_point = text[point] == b'.';
    // Without a point this starts at what is no digit.
    let first = point + usize::from(has_point);
    let (mut fraction, mut after) = digits(text, first);
    if after == 8 {
        let (more, count) = digits(text, first + 8);
        (fraction, after) = (fraction * TENS[count] + more, 8 + count);
    }
    let end = first + after;
    if !(1..8).contains(&before) || before + after > 15 || text[end] | 0x20 == b'e' {
        return None;
    }
    // Both are exact, so the quotient is rounded once.
    let value = (whole * TENS[after] + fraction) as i64 as f64 / TENS[after] as i64 as f64;
    Some((f64::from_bits(value.to_bits() | u64::from(is_negative) << 63), end))
}

/// The number that up to 8 digits make from `start` on, and how many they are.
#[inline(always)]
fn digits(text: &[u8; 32], start: usize) -> (u64, usize) {
    const EACH: u64 = u64::MAX / 255;
    let bytes = text[start..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
    let values = bytes ^ (EACH * u64::from(b'0'));
    let others = (values | values.wrapping_add(EACH * 0x76)) & (EACH * 0x80);
    let count = others.trailing_zeros() / 8;
    // With the last digit on top, neighbours are joined in pairs, three times over.
    let ones = values.unbounded_shl(64 - 8 * count);
    let pairs = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    ((fours * 10_000 + (fours >> 32)) & 0xffff_ffff, count as usize)
}

#[test]
fn a_number_has_the_value_and_the_length_that_the_standard_library_reads() {
    use std::string::String;

    let rng = &mut crate::Rng::new(5);
    let mut digits = |most: u64| {
        String::from_iter((0..rng.below(most)).map(|_| char::from(b'0' + rng.below(10) as u8)))
    };
    let drawn = (0..20_000).map(|at| {
        let [sign, point, end] =
            [["", "-"][at % 2], [".", ".", ""][at % 3], ["", "", "", "", "e2"][at % 5]];
        std::format!("{sign}{}1{point}{}{end}", digits(10), digits(18))
    });
    // The last is rounded to a tie between two f32s on its way through an f64.
    for cell in drawn
        .chain(["-0", "0.", "9999999.99999999", "8388608.5", "1.00000661611557"].map(String::from))
    {
        let text = std::format!("{cell},{:32}", 7);
        let read = |dtype| leading(text.as_bytes(), dtype).unwrap();
        let ((single, _), (double, len)) = (read(DType::F32), read(DType::F64));
        assert_eq!((single as f32).to_bits(), cell.parse::<f32>().unwrap().to_bits(), "{cell}");
        assert_eq!(
            (double.to_bits(), len),
            (cell.parse::<f64>().unwrap().to_bits(), cell.len()),
            "{cell}"
        );
    }
}
