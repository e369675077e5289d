//! Numbers in plain notation, converted side by side.
//!
//! One alone is a long chain of steps that each wait for the last. No branch here depends on a sign or a
//! short cell's length, which in a table are as good as random.

use core::ops::Range;
use std::vec;
use std::vec::Vec;

use crate::element::DType;
use crate::kernels::Isa;
use crate::kernels::isa::Vectorize;

/// The bytes of a cell, between its sign and its exponent, that count towards its value.
pub(super) const WINDOW: usize = 16;
/// The cells in one vector.
const LANES: usize = 4;
/// The cells that go through each step together.
const BATCH: usize = 64 * LANES;
/// A 1 in each byte.
const EACH: u64 = u64::MAX / 255;

pub(super) struct Decimals {
    /// Each cell as two words of its digits' values, with zeros before them. The first becomes their number.
    firsts: Vec<u64>,
    lasts: Vec<u64>,
    /// What that is divided by, with the cell's sign.
    scales: Vec<f64>,
    long: Vec<Long>,
    /// What [`convert`](Self::convert) found, which is NaN for a cell that it left in doubt.
    pub(super) values: Vec<f64>,
}

impl Default for Decimals {
    fn default() -> Self {
        let (firsts, lasts, scales) = (vec![0; BATCH], vec![0; BATCH], vec![0.0; BATCH]);
        Self { firsts, lasts, scales, long: Vec::new(), values: Vec::new() }
    }
}

impl Decimals {
    /// Finds the `values` of the `cells` of a `text`, in which each has a [`WINDOW`] before it and a byte
    /// after it, and says whether any is NaN. The others become a `dtype` as if they were rounded only once.
    #[inline]
    pub(super) fn convert(&mut self, text: &[u8], cells: &[Range<usize>], dtype: DType) -> bool {
        self.values.resize(cells.len().next_multiple_of(LANES), 0.0);
        let mut has_doubts = false;
        for (start, cells) in (0..).step_by(BATCH).zip(cells.chunks(BATCH)) {
            has_doubts |= self.convert_batch(start, text, cells, dtype);
        }
        has_doubts
    }

    /// The same for the `values` from `start` on.
    #[inline]
    fn convert_batch(
        &mut self,
        start: usize,
        text: &[u8],
        cells: &[Range<usize>],
        dtype: DType,
    ) -> bool {
        let Self { firsts, lasts, scales, long, values } = self;
        let (len, is_single) = (cells.len().next_multiple_of(LANES), dtype == DType::F32);
        let (firsts, lasts, scales) = (&mut firsts[..len], &mut lasts[..len], &mut scales[..len]);
        let values = &mut values[start..][..len];
        long.clear();
        let slots = firsts.iter_mut().zip(&mut *lasts).zip(&mut *scales);
        for (index, (((first, last), sign), cell)) in slots.zip(cells).enumerate() {
            let is_negative = text[cell.start] == b'-';
            *sign = f64::from_bits(1f64.to_bits() | u64::from(is_negative) << 63);
            let cell = cell.start + usize::from(is_negative)..cell.end;
            [*first, *last] = digits(text, cell.clone());
            // Of all that a number is written with, only a letter has this bit. So has a cell that is too long.
            if *last & (EACH * 0x40) != 0
                && !dtype.is_integer()
                && let Some((own, cell)) = Long::new(index, text, cell)
            {
                long.push(own);
                [*first, *last] = digits(text, cell);
            }
        }
        for at in cells.len()..len {
            (firsts[at], lasts[at], scales[at]) = (0, 0, 1.0);
        }
        let mut has_doubts =
            Isa::best().vectorize_narrowly(Convert(firsts, lasts, scales, values, is_single));
        for own in long {
            let value = own.value(firsts[own.index], scales[own.index], is_single);
            (values[own.index], has_doubts) =
                (value.unwrap_or(f64::NAN), has_doubts | value.is_none());
        }
        has_doubts
    }
}

struct Convert<'a>(&'a mut [u64], &'a mut [u64], &'a mut [f64], &'a mut [f64], bool);

impl Vectorize for Convert<'_> {
    type Output = bool;

    /// In one loop, the steps would be too many for the processor to overlap two vectors.
    #[inline(always)]
    fn run<const FMA: bool>(self) -> bool {
        let Self(firsts, lasts, scales, values, is_single) = self;
        for ((scale, first), last) in scales.iter_mut().zip(&mut *firsts).zip(&mut *lasts) {
            *scale *= take_point(first, last);
        }
        for (first, last) in firsts.iter_mut().zip(&*lasts) {
            *first = joined(*first) * 100_000_000 + joined(*last);
        }
        let (tie, mut doubts) = (if is_single { 0x1000_0000 } else { u64::MAX }, 0);
        for ((value, &digits), scale) in values.iter_mut().zip(&*firsts).zip(&*scales) {
            // From 2^52 on, an f64's last bits are an integer's. AVX2 has no other conversion.
            let shift = (1u64 << 52) as f64;
            // Both are exact, so the quotient is rounded once.
            let quotient = (f64::from_bits(shift.to_bits() | digits) - shift) / scale;
            // Halfway between two f32s, a second rounding may go the wrong way.
            let is_sure = (digits >> 52 == 0) & (quotient.to_bits() & 0x1fff_ffff != tie);
            *value = if is_sure { quotient } else { f64::NAN };
            doubts += u64::from(value.is_nan());
        }
        doubts != 0
    }
}

/// A cell with an exponent, or with more digits than a [`WINDOW`].
struct Long {
    index: usize,
    exponent: i32,
    is_cut: bool,
}

impl Long {
    /// That of a `cell` without its sign, and the part of it that counts.
    #[inline(always)]
    fn new(index: usize, text: &[u8], cell: Range<usize>) -> Option<(Self, Range<usize>)> {
        let digit = |byte: u8| byte.is_ascii_digit().then(|| i32::from(byte - b'0'));
        // A comma lies between the two signs.
        let sign =
            |byte: u8| ((byte == b'+') | (byte == b'-')).then(|| i32::from(b',') - i32::from(byte));
        let (exponent, len) = match text[cell.clone()] {
            [.., b'e' | b'E', own, tens, ones] => {
                (sign(own)? * (10 * digit(tens)? + digit(ones)?), 4)
            }
            [.., b'e' | b'E', tens @ b'0'..=b'9', ones] => (10 * digit(tens)? + digit(ones)?, 3),
            [.., b'e' | b'E', own, ones] => (sign(own)? * digit(ones)?, 3),
            [.., b'e' | b'E', ones] => (digit(ones)?, 2),
            [] => return None,
            _ => (0, 0),
        };
        let end = cell.end - len;
        let kept = cell.start..end.min(cell.start + WINDOW);
        let is_cut = kept.end < end;
        let [first, last] = if is_cut { digits(text, kept.end..end) } else { [0; 2] };
        (marks(first) | marks(last) == 0).then_some((Self { index, exponent, is_cut }, kept))
    }

    /// Its value, given that of the `digits` that count, and the `scale` that their point gave.
    #[inline(always)]
    fn value(&self, digits: u64, scale: f64, is_single: bool) -> Option<f64> {
        /// The powers of ten that an f64 holds exactly.
        const TENS: [f64; 23] = {
            let (mut tens, mut at) = ([1.0; 23], 1);
            while at < tens.len() {
                (tens[at], at) = (10.0 * tens[at - 1], at + 1);
            }
            tens
        };
        let ten = |power: i32| TENS.get(power.max(0) as usize);
        let (up, down) = (*ten(self.exponent)?, scale.abs() * ten(-self.exponent)?);
        let (is_exact, digits) = (digits >> 53 == 0, digits as i64 as f64);
        let value = if is_single {
            // The true value lies between these, whatever was cut off after a point, or rounded here.
            let unit = up / down;
            let (low, high) = (digits * unit, (digits + f64::from(u8::from(self.is_cut))) * unit);
            let is_sure = (low * (1.0 - 1e-15)) as f32 == (high * (1.0 + 1e-15)) as f32;
            (is_sure && (!self.is_cut || scale.abs() > 1.0)).then_some(low)?
        } else {
            (is_exact && !self.is_cut && down <= 1e22).then_some(())?;
            if up > down { digits * (up / down) } else { digits / (down / up) }
        };
        Some(value.copysign(scale))
    }
}

/// A `cell` of the `text` as two words, or else words that are no number.
#[inline(always)]
fn digits(text: &[u8], cell: Range<usize>) -> [u64; 2] {
    const KEPT: &[u8] = [[0; WINDOW], [u8::MAX; WINDOW]].as_flattened();
    let (window, len) = (&text[cell.end - WINDOW..cell.end], cell.end - cell.start);
    if !(1..=WINDOW).contains(&len) || !window[WINDOW - 1].is_ascii_digit() {
        return [u64::MAX; 2];
    }
    let word = |bytes: &[u8]| bytes.first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
    let kept =
        |at: usize| (word(&window[at..]) ^ (EACH * u64::from(b'0'))) & word(&KEPT[len + at..]);
    [kept(0), kept(8)]
}

/// A 1 in each byte of a `word` that is no digit's value.
#[inline(always)]
fn marks(word: u64) -> u64 {
    ((word | word.wrapping_add(EACH * 0x76)) >> 7) & EACH
}

/// Closes these 16 digits over their point, and gives the power of ten that they are then too large by.
/// That is NaN if they have anything else in them.
#[inline(always)]
fn take_point(first: &mut u64, last: &mut u64) -> f64 {
    let (early, late) = (marks(*first), marks(*last));
    let point = early + late;
    // A point becomes zero, and anything else is left where `others` sees it.
    let whole_bytes = |marks: u64| (marks << 8).wrapping_sub(marks);
    let blanked =
        |word: u64, marks: u64| word ^ (whole_bytes(marks) & (EACH * u64::from(b'.' ^ b'0')));
    let (a, b) = (blanked(*first, early), blanked(*last, late));
    let others = (a & whole_bytes(early)) | (b & whole_bytes(late));
    let is_number = others | (point & (point.wrapping_sub(1) | !EACH)) == 0;

    let moved = |word: u64, marks: u64, has_point: bool| {
        if has_point { word & marks.wrapping_sub(1) } else { 0 }
    };
    let (from_a, from_b) = (moved(a, early, point != 0), moved(b, late, late != 0));
    (*first, *last) = ((a ^ from_a) | from_a << 8, (b ^ from_b) | from_b << 8 | from_a >> 56);

    let factor = |places: u64, factor: f64| if places == 0 { 1.0 } else { factor };
    let scale = (factor(early, 1e8) * factor(point & 0xffff_ffff, 1e4))
        * (factor(point & 0xffff_0000_ffff, 1e2) * factor(point & 0x00ff_00ff_00ff_00ff, 1e1));
    if is_number { scale } else { f64::NAN }
}

/// The number that 8 digits make, of which the last is on top. Neighbours are joined in pairs, three times over.
#[inline(always)]
fn joined(ones: u64) -> u64 {
    let pairs = ones.wrapping_mul(10).wrapping_add(ones >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    ((fours & 0xffff) * 10_000 + (fours >> 32)) & 0xffff_ffff
}

#[cfg(test)]
mod tests {
    use std::format;
    use std::string::String;

    use super::*;

    fn read(cells: &[String], dtype: DType) -> Vec<f64> {
        let (mut text, mut decimals) = (String::from("-.1234567-1234.56"), Decimals::default());
        let places = Vec::from_iter(cells.iter().map(|cell| {
            text += &format!("{cell},");
            text.len() - 1 - cell.len()..text.len() - 1
        }));
        let has_doubts = decimals.convert(text.as_bytes(), &places, dtype);
        assert!(has_doubts || !decimals.values.iter().any(|x| x.is_nan()));
        decimals.values
    }

    #[test]
    fn a_number_has_the_value_that_the_standard_library_reads() {
        let rng = &mut crate::Rng::new(5);
        let cells = Vec::from_iter((0..60_000).map(|at| {
            let len = 1 + rng.below(24);
            let mut cell =
                String::from_iter((0..len).map(|_| char::from(b'0' + rng.below(10) as u8)));
            cell.insert_str(rng.below(len) as usize, [".", ".", ""][at % 3]);
            let power = rng.below(60) as i64 - 30;
            let exponent = if at % 7 < 4 { format!("e{power:+03}") } else { format!("e{power}") };
            format!("{}{cell}{}", ["", "-"][at % 2], if at % 5 < 2 { &exponent } else { "" })
        }));
        let (doubles, singles) = (read(&cells, DType::F64), read(&cells, DType::F32));
        for ((cell, double), &single) in cells.iter().zip(doubles).zip(&singles) {
            let may_doubt = cell.len() > 15 || cell.contains('e');
            let is_right = double.to_bits() == cell.parse::<f64>().unwrap().to_bits();
            assert!(is_right || (double.is_nan() && may_doubt), "{cell}");
            let is_right = (single as f32).to_bits() == cell.parse::<f32>().unwrap().to_bits();
            assert!(is_right || single.is_nan(), "{cell}");
        }
        assert!(singles.iter().filter(|x| x.is_nan()).count() < cells.len() / 3);
    }

    #[test]
    fn a_number_at_or_beside_a_tie_between_two_f32s_is_right_or_in_doubt() {
        let rng = &mut crate::Rng::new(6);
        let cells = Vec::from_iter((0..20_000).map(|at| {
            let low = f32::from_bits(0x3000_0000 + rng.below(0x2000_0000) as u32);
            let (tie, places) = (f64::from(low).midpoint(low.next_up().into()), at % 22);
            let written = format!("{tie:.places$e}");
            let (digits, exponent) = written.split_once('e').unwrap();
            match at % 3 {
                0 => format!("{tie:.places$}"),
                _ => format!("{digits}E{:+03}", exponent.parse::<i32>().unwrap()),
            }
        }));
        for (cell, single) in cells.iter().zip(read(&cells, DType::F32)) {
            assert!(single.is_nan() || single as f32 == cell.parse::<f32>().unwrap(), "{cell}");
        }
    }

    #[test]
    fn anything_else_is_left_in_doubt() {
        let short = "|-|.|-.|5.|1e|e+05|-e-05|.e+05|1e+0x|1e-|1e--|1ee1|e1|1e*05|1e+01e+01|+1|--1|1-1| 1|1 |1.2.3|1..2|1,5|é1|1/2|1:2";
        let long = "1.2345678.9|9007199254740993|0.12345678901234567x8|0.123456789012345.6|12345678901234567.5";
        let cells = Vec::from_iter(short.split('|').chain(long.split('|')).map(String::from));
        for dtype in [DType::F32, DType::F64, DType::I64] {
            for (cell, value) in cells.iter().zip(read(&cells, dtype)) {
                assert!(value.is_nan(), "{cell}");
            }
        }
    }
}
