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
    cell.contains(|c: char| c.is_ascii_digit()) && (reads(cell, '.') || reads(cell, ','))
}

/// Whether `cell` is a numeral, `nan`, `inf` or a truth value.
pub(super) fn is_number(cell: &str) -> bool {
    cell.parse::<f64>().is_ok() || is_numeral(cell) || truth(cell).is_some()
}

pub(super) fn is_value(cell: &str) -> bool {
    is_number(cell) || is_missing(cell)
}

/// Whether `cell` could be a name. `1.5x` and a spreadsheet's `#DIV/0!` are faulty values instead.
pub(super) fn is_word(cell: &str) -> bool {
    let first = cell.chars().find(|c| c.is_alphanumeric());
    let failed = cell.starts_with('#') && cell.ends_with(['!', '?']);
    first.is_some_and(char::is_alphabetic) && !is_value(cell) && !failed
}

fn truth(cell: &str) -> Option<bool> {
    ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word)).map(|at| at == 1)
}

fn reads(cell: &str, decimal: char) -> bool {
    plain_spelling(cell, decimal).is_some_and(|plain| plain.parse::<f64>().is_ok())
}

fn other_mark(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// `cell` as Rust writes it, given its decimal mark, or `None` if its marks are out of place.
fn plain_spelling(cell: &str, decimal: char) -> Option<Cow<'_, str>> {
    let other = other_mark(decimal);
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
pub(super) struct Notation {
    pub(super) mark: char,
    /// Whether that is more than the custom for the delimiter.
    pub(super) settled: bool,
    /// Whether the other mark is known to stand between thousands.
    grouped: bool,
}

impl Notation {
    pub(super) fn new(decimal_comma: Option<bool>, delimiter: u8) -> Self {
        let mark = if decimal_comma.unwrap_or(delimiter == b';') { ',' } else { '.' };
        Self { mark, settled: decimal_comma.is_some(), grouped: decimal_comma.is_some() }
    }

    /// Takes note of a cell that is a number with one decimal mark and not with the other.
    pub(super) fn learn(&mut self, cell: &str) {
        let mark = if reads(cell, '.') { '.' } else { ',' };
        if reads(cell, '.') != reads(cell, ',') && (!self.settled || mark == self.mark) {
            (self.mark, self.settled) = (mark, true);
            self.grouped |= cell.contains(other_mark(mark));
        }
    }

    /// The value of `cell`, or what is wrong with it.
    pub(super) fn parse<T: Primitive>(&mut self, cell: &str) -> Result<T, String> {
        if cell.contains(other_mark(self.mark)) {
            self.learn(cell);
            if cell.contains(other_mark(self.mark)) && !self.grouped && is_numeral(cell) {
                let (cell, mark) = (shown(cell), self.mark);
                return Err(format!(
                    "{cell} is ambiguous, since the decimal mark seems to be {mark:?}; `Csv::decimal_comma` says which it is"
                ));
            }
        }
        self.settled = self.settled || cell.contains(self.mark);
        let plain = plain_spelling(cell, self.mark);
        let Some(value) = plain.and_then(|plain| exact(&plain, T::DTYPE)) else {
            let advice = if is_word(cell) { "; `Csv::columns` leaves out text" } else { "" };
            return Err(format!("{} is not a number{advice}", shown(cell)));
        };
        let overflowed = matches!(value, Exact::Double(x) if x.is_infinite()) && is_numeral(cell);
        let value = checked(value).filter(|_| !overflowed);
        value.ok_or_else(|| {
            let is_large = |x: f64| x.abs() >= (1u64 << 53) as f64 && checked::<T>(Exact::Double(x)).is_some();
            let may_be_rounded = plain_spelling(cell, self.mark).is_some_and(|plain| plain.parse().is_ok_and(is_large));
            let why = match T::DTYPE.is_integer() && may_be_rounded && cell.contains(['e', 'E']) {
                true => " for certain: from 2^53 on, a number with an exponent may have lost its last digits",
                false => "",
            };
            format!("{} cannot hold {}{why}", T::DTYPE, shown(cell))
        })
    }
}

/// The value of a number in Rust's spelling, rounded at most once on its way to `dtype`.
#[inline]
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
        // A float may have rounded a fraction away, or from 2^53 an integer. No integer type holds NaN.
        Ok(value)
            if dtype.is_integer()
                && (value.abs() >= (1u64 << 53) as f64 || has_fraction(plain)) =>
        {
            Some(Exact::Double(f64::NAN))
        }
        Ok(value) => Some(Exact::Double(value)),
        Err(_) => truth(plain).map(|truth| Exact::Unsigned(truth.into())),
    }
}

/// Whether a number in Rust's spelling has a digit other than 0 after its point, once its exponent has moved that.
fn has_fraction(plain: &str) -> bool {
    let (digits, exponent) = plain.split_once(['e', 'E']).unwrap_or((plain, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let point = (whole.len() as i64).saturating_add(exponent.parse().unwrap_or(i64::MIN));
    (0..)
        .zip(whole.bytes().chain(fraction.bytes()))
        .any(|(at, digit)| at >= point && matches!(digit, b'1'..=b'9'))
}

/// A cell in quotes, cut to a length that fits in a message.
pub(super) fn shown(cell: &str) -> String {
    match cell.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &cell[..end]),
        None => format!("{cell:?}"),
    }
}
