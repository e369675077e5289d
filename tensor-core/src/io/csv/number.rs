//! One cell as a number.

use std::borrow::Cow;
use std::format;
use std::string::String;

use crate::element::{DType, Exact, Primitive};
use crate::io::convert::checked;

/// Marks that only ever stand between thousands: apostrophes, and spaces that do not break.
const GROUPING: [char; 4] = ['\'', '\u{2019}', '\u{a0}', '\u{202f}'];
const SIGNS: [char; 3] = ['-', '+', '\u{2212}'];

/// What programs write for a value that is missing.
const MISSING: [&str; 9] = ["", "na", "n/a", "#n/a", "null", "none", "?", "-", "."];

pub(super) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether `cell` is digits in some country's notation.
pub(super) fn is_numeral(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
        && ['.', ','].into_iter().any(|mark| {
            plain_spelling(cell, mark).is_some_and(|plain| plain.parse::<f64>().is_ok())
        })
}

/// Whether `cell` stands for a value, which no column's name does.
pub(super) fn is_value(cell: &str) -> bool {
    is_numeral(cell) || cell.parse::<f64>().is_ok() || truth(cell).is_some() || is_missing(cell)
}

fn truth(cell: &str) -> Option<bool> {
    [false, true]
        .into_iter()
        .find(|&truth| cell.eq_ignore_ascii_case(if truth { "true" } else { "false" }))
}

/// The decimal mark that `cell` must have, if it is a number with one mark and not the other.
pub(super) fn evident_mark(cell: &str) -> Option<char> {
    let reads = |mark| plain_spelling(cell, mark).is_some_and(|plain| plain.parse::<f64>().is_ok());
    match (reads('.'), reads(',')) {
        (true, false) => Some('.'),
        (false, true) => Some(','),
        _ => None,
    }
}

/// `cell` as Rust writes it, given its decimal mark, or `None` if its marks are out of place.
fn plain_spelling(cell: &str, decimal: char) -> Option<Cow<'_, str>> {
    let other = if decimal == '.' { ',' } else { '.' };
    let groups = |c: char| c == other || GROUPING.contains(&c);
    if cell.is_ascii() && !cell.contains([',', '\'', other]) {
        return Some(cell.into());
    }
    let unsigned = cell.strip_prefix(SIGNS).unwrap_or(cell);
    let sign = if cell.starts_with(['-', '\u{2212}']) { "-" } else { "" };
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, ""));
    let mut parts = whole.split(groups);
    let lead = parts.next()?;
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let well_grouped = (1..=3).contains(&lead.len())
        && digits(lead)
        && !lead.starts_with('0')
        && parts.all(|part| part.len() == 3 && digits(part));
    if (lead.len() < whole.len() && !well_grouped) || unsigned.starts_with(SIGNS) {
        return None;
    }
    let point = if whole.len() < unsigned.len() { "." } else { "" };
    Some(format!("{sign}{}{point}{fraction}", whole.replace(groups, "")).into())
}

/// What is known of a file's decimal mark.
#[derive(Clone, Copy, Debug)]
pub(super) struct Notation {
    pub(super) mark: Option<char>,
    /// Whether the caller gave the mark, so that the other one surely groups thousands.
    pub(super) stated: bool,
    pub(super) delimiter: u8,
}

impl Notation {
    /// The value of `cell`, or what is wrong with it.
    pub(super) fn parse<T: Primitive>(&mut self, cell: &str) -> Result<T, String> {
        let plain = self.plain(cell)?;
        let value = exact(&plain, T::DTYPE).ok_or_else(|| not_a_number(cell))?;
        let overflowed = matches!(value, Exact::Double(x) if x.is_infinite())
            && plain.contains(|c: char| c.is_ascii_digit());
        let value = checked(value).filter(|_| !overflowed);
        value.ok_or_else(|| format!("{} cannot hold {}", T::DTYPE, shown(cell)))
    }

    fn plain<'c>(&mut self, cell: &'c str) -> Result<Cow<'c, str>, String> {
        let (has_point, has_comma) = (cell.contains('.'), cell.contains(','));
        let foreign = if self.mark == Some(',') { has_point } else { has_comma };
        let settled = self.stated || (self.mark.is_some() && !foreign) || !(has_point || has_comma);
        if !settled && is_numeral(cell) {
            // With no evidence, a mark is taken as decimal only where that is the format's custom.
            let customary = match self.delimiter {
                b';' => has_comma.then_some(','),
                _ => has_point.then_some('.'),
            };
            match (self.mark, evident_mark(cell)) {
                (None, Some(mark)) => self.mark = Some(mark),
                (None, None) if customary.is_some() => self.mark = customary,
                (Some(mark), Some(evident)) if mark == evident => {}
                (Some(mark), Some(_)) => {
                    return Err(format!(
                        "{} does not have the decimal mark {mark:?} that other cells have",
                        shown(cell)
                    ));
                }
                _ => {
                    return Err(format!(
                        "{} is ambiguous, since its mark may be decimal or stand between thousands; `Csv::decimal_comma` says which",
                        shown(cell)
                    ));
                }
            }
        }
        plain_spelling(cell, self.mark.unwrap_or('.')).ok_or_else(|| not_a_number(cell))
    }
}

/// The value of a number in Rust's spelling, rounded at most once on its way to `dtype`.
fn exact(plain: &str, dtype: DType) -> Option<Exact> {
    if dtype.is_integer() {
        // 12.0 is an integer, at sizes too where a float would round it.
        let whole = match plain.split_once('.') {
            Some((whole, zeros)) if zeros.bytes().all(|byte| byte == b'0') => whole,
            _ => plain,
        };
        if let Ok(value) =
            whole.parse().map(Exact::Signed).or_else(|_| whole.parse().map(Exact::Unsigned))
        {
            return Some(value);
        }
    }
    if dtype == DType::F32
        && let Ok(value) = plain.parse::<f32>()
        && value.is_finite()
    {
        return Some(Exact::Single(value));
    }
    match plain.parse::<f64>() {
        // From 2^53 a float may have rounded the integer that was written. No integer type holds NaN.
        Ok(value) if dtype.is_integer() && value.abs() >= (1u64 << 53) as f64 => {
            Some(Exact::Double(f64::NAN))
        }
        Ok(value) => Some(Exact::Double(value)),
        Err(_) => truth(plain).map(|truth| Exact::Unsigned(truth.into())),
    }
}

fn not_a_number(cell: &str) -> String {
    let spaced = cell.contains(' ') && cell.split_whitespace().all(is_numeral);
    let advice = match () {
        () if spaced => "; if spaces separate the columns, say so with `Csv::delimiter`",
        () if cell.contains('\n') => "; a quote may be left open",
        () if !cell.contains(char::is_numeric) => "; `Csv::columns` leaves out columns of text",
        () => "",
    };
    format!("{} is not a number{advice}", shown(cell))
}

/// A cell in quotes, cut to a length that fits in a message.
pub(super) fn shown(cell: &str) -> String {
    match cell.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &cell[..end]),
        None => format!("{cell:?}"),
    }
}
