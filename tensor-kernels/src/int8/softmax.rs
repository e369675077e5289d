//! The softmax in fixed point. A number "in Qn" has n bits before its point, and 31 - n after it.

use super::{Levels, Multiplier, Quantization, high_product, rounding_shift};
use crate::isa::{Isa, Vectorize};

#[derive(Clone, Copy, Debug)]
pub struct Softmax {
    /// From a difference of two inputs to Q5.
    pub multiplier: Multiplier,
    /// The largest difference that Q5 holds. An input further below the maximum counts as nothing.
    pub reach: i32,
}

impl Softmax {
    /// The units of every result.
    pub const OUTPUT: Quantization = Quantization::new(1.0 / 256.0, -128);

    /// For inputs of this `scale`.
    #[inline(always)]
    pub const fn new(scale: f64) -> Self {
        let multiplier = Multiplier::new(scale * (1 << 26) as f64);
        let bits = if multiplier.exponent > 0 { multiplier.exponent } else { 0 };
        Self { multiplier, reach: (31 << 26) >> bits }
    }

    /// Replaces `row` by its softmax.
    #[inline]
    pub fn apply(&self, row: &mut [i8]) {
        Self::apply_with(
            row,
            #[inline(always)]
            |below| self.power(below),
        );
    }

    /// The same for each row of `len`. With many elements, every power is worked out first.
    #[inline]
    pub fn apply_to_rows(&self, values: &mut [i8], len: usize) {
        if values.len() < 256 || cfg!(target_os = "none") {
            return values.chunks_mut(len).for_each(|row| self.apply(row));
        }
        let powers: [i32; 256] = core::array::from_fn(|below| self.power(below as u8));
        if len <= KEPT {
            return Isa::best().vectorize_narrowly(Rows(values, len, &powers));
        }
        values
            .chunks_mut(len)
            .for_each(|row| Self::apply_with(row, |below| powers[usize::from(below)]));
    }

    /// The power of an input that is so far `below` the maximum, in Q0.
    #[inline(always)]
    fn power(&self, below: u8) -> i32 {
        if i32::from(below) > self.reach {
            0
        } else {
            exp(self.multiplier.times(-i32::from(below)))
        }
    }

    #[inline(always)]
    fn apply_with(row: &mut [i8], power: impl Fn(u8) -> i32) {
        let max = row.iter().fold(i8::MIN, |max, &x| max.max(x));
        let power = |x: i8| power(max.wrapping_sub(x) as u8);
        let share =
            Share::of(row.iter().fold(0, |sum: u32, &x| sum.saturating_add(term(power(x)))));
        for x in row {
            *x = share.of_power(power(*x));
        }
    }
}

/// A power in Q12, where a row's sum is at least 1. It is at most 2^19.
#[inline(always)]
fn term(power: i32) -> u32 {
    rounding_shift(power, 12) as u32
}

/// One over a row's sum.
#[derive(Clone, Copy)]
struct Share {
    inverse: i32,
    bits: u32,
}

impl Share {
    #[inline(always)]
    fn of(sum: u32) -> Self {
        let zeros = sum.leading_zeros();
        match 35 - zeros {
            bits @ ..32 => Self {
                inverse: inverse_of_one_plus((sum.wrapping_shl(zeros) & !(1 << 31)) as i32),
                bits,
            },
            _ => Self { inverse: 0, bits: 0 },
        }
    }

    #[inline(always)]
    fn of_power(self, power: i32) -> i8 {
        Levels::all(Softmax::OUTPUT.zero_point)
            .place(rounding_shift(high_product(self.inverse, power), self.bits))
    }
}

/// The longest row whose powers are kept. Its sum cannot overflow.
const KEPT: usize = 2048;

/// Rows of a length up to [`KEPT`], and the power at each distance below the maximum.
struct Rows<'a>(&'a mut [i8], usize, &'a [i32; 256]);

impl Vectorize for Rows<'_> {
    type Output = ();

    #[inline(always)]
    fn run<const FMA: bool>(self) {
        let (Self(values, len, table), mut powers) = (self, [0; KEPT]);
        for row in values.chunks_mut(len) {
            let max = row.iter().fold(i8::MIN, |max, &x| max.max(x));
            powers
                .iter_mut()
                .zip(&*row)
                .for_each(|(power, &x)| *power = table[usize::from(max.wrapping_sub(x) as u8)]);
            let share = Share::of(powers[..row.len()].iter().map(|&power| term(power)).sum());
            row.iter_mut().zip(&powers).for_each(|(x, &power)| *x = share.of_power(power));
        }
    }
}

/// e^x in Q0, for x in Q5 that is not positive.
#[inline]
fn exp(x: i32) -> i32 {
    /// e^(-2^k) for k from -2 to 4.
    const POWERS: [i32; 7] = [1672461947, 1302514674, 790015084, 290630308, 39332535, 720401, 242];
    const QUARTER: i32 = 1 << 24;
    /// e^(-1/8), and 1/3.
    const CENTRE: i32 = 1895147668;
    const THIRD: i32 = 715827883;

    if x >= 0 {
        return i32::MAX;
    }
    // Taylor's series to the fourth power, for the part between -1/4 and 0.
    let part = (x & (QUARTER - 1)) - QUARTER;
    let t = (part << 5) + (1 << 28);
    let square = high_product(t, t);
    let higher = rounding_shift(high_product(square, square), 2) + high_product(square, t);
    let curve = rounding_shift(high_product(higher, THIRD) + square, 1);
    let mut result = CENTRE + high_product(CENTRE, t + curve);
    let quarters = part.wrapping_sub(x) >> 24;
    for (bit, &power) in POWERS.iter().enumerate() {
        if quarters >> bit & 1 == 1 {
            result = high_product(result, power);
        }
    }
    result
}

/// 1 / (1 + x) in Q0, for x in Q0 that is not negative, by three of Newton's steps in Q2.
#[inline]
fn inverse_of_one_plus(x: i32) -> i32 {
    let half = (x >> 1) + (1 << 30);
    // The best straight line: 48/17 - 32/17 * half.
    let mut inverse = 1515870810 + high_product(half, -1010580540);
    for _ in 0..3 {
        inverse += high_product(inverse, (1 << 29) - high_product(half, inverse)) * 4;
    }
    inverse.saturating_add(inverse)
}

#[test]
fn a_softmax_is_within_a_step_of_the_real_one_at_any_length() {
    for (scale, len) in [(0.1, 5), (0.003, 40), (7.0, 3), (1e-9, 2), (0.001, 9000)] {
        let row: std::vec::Vec<i8> = (0..len).map(|at: usize| (at * 37) as i8).collect();
        let power = |x: i8| (f64::from(x) * scale).exp();
        let (sum, mut found) = (row.iter().map(|&x| power(x)).sum::<f64>(), row.clone());
        Softmax::new(scale).apply(&mut found);
        for (x, found) in row.into_iter().zip(found) {
            assert!(found.abs_diff(Softmax::OUTPUT.quantize((power(x) / sum) as f32)) <= 1);
        }
    }
}
