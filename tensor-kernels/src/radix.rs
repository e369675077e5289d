//! A stable sort of many numbers by their digits, lowest first.

use alloc::vec::Vec;

use crate::element::{DType, Real, cast};

/// The width of a digit. Its counts fit the first-level cache.
const BITS: u32 = 11;

/// A key that is in the order of the numbers. NaN is the largest, and the two zeros are equal.
#[inline(always)]
pub fn key<T: Real>(x: T) -> u64 {
    let of_float = |bits: u64, sign: u64, is_nan: bool| {
        let magnitude = if is_nan { sign - 1 } else { bits & (sign - 1) };
        if bits & sign != 0 && !is_nan { sign - magnitude } else { sign + magnitude }
    };
    match T::DTYPE {
        DType::U64 => cast(x),
        _ if T::DTYPE.is_integer() => cast::<T, i64>(x) as u64 ^ 1 << 63,
        DType::F16 | DType::BF16 | DType::F32 => {
            let x: f32 = cast(x);
            of_float(x.to_bits().into(), 1 << 31, x.is_nan())
        }
        _ => {
            let x: f64 = cast(x);
            of_float(x.to_bits(), 1 << 63, x.is_nan())
        }
    }
}

/// `items` in the order of their keys. It takes one pass for each digit in which they differ.
pub fn sorted<X: Copy>(mut items: Vec<X>, key: impl Fn(X) -> u64) -> Vec<X> {
    let widen = |(low, high): (u64, u64), &item| (low.min(key(item)), high.max(key(item)));
    let (low, high) = items.iter().fold((u64::MAX, 0), widen);
    let passes = (u64::BITS - high.saturating_sub(low).leading_zeros()).div_ceil(BITS);
    let digit =
        |key: u64, pass: usize| ((key - low) >> (pass as u32 * BITS)) as usize % (1 << BITS);
    let mut counts = alloc::vec![[0_usize; 1 << BITS]; passes as usize];
    for key in items.iter().map(|&item| key(item)) {
        counts.iter_mut().enumerate().for_each(|(pass, counts)| counts[digit(key, pass)] += 1);
    }
    let mut spare = items.clone();
    for (pass, places) in counts.iter_mut().enumerate() {
        places.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
        for &item in &items {
            let place = &mut places[digit(key(item), pass)];
            spare[*place] = item;
            *place += 1;
        }
        core::mem::swap(&mut items, &mut spare);
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_ascending<T: Real>(values: &[T]) {
        let backwards = (0..values.len()).rev().collect();
        assert_eq!(sorted(backwards, |at| key(values[at])), Vec::from_iter(0..values.len()));
    }

    #[test]
    fn keys_follow_each_type_from_end_to_end() {
        assert_ascending(&[
            f32::NEG_INFINITY,
            f32::MIN,
            -1e-45,
            0.0,
            1e-45,
            f32::INFINITY,
            -f32::NAN,
        ]);
        assert_ascending(&[f64::NEG_INFINITY, -1.0, -5e-324, 0.0, 1.0, 1.0 + 3e-16, f64::NAN]);
        assert_ascending(&[i64::MIN, -1, 0, 1, i64::MAX - 1, i64::MAX]);
        assert_ascending(&[0, 1 << 63, u64::MAX - 1, u64::MAX]);
        assert_ascending(&[i8::MIN, -1, 0, i8::MAX]);
        assert_ascending::<u8>(&[]);
    }

    #[test]
    fn equal_numbers_keep_their_order() {
        let values = [f32::NAN, 0.0, -f32::NAN, -0.0, 0.0, -1.0];
        assert_eq!(sorted((0..6).collect(), |at: usize| key(values[at])), [5, 1, 3, 4, 0, 2]);
    }
}
