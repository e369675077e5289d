//! Arithmetic on quantised numbers, with the bits of LiteRT's reference kernels.

#[cfg(feature = "alloc")]
mod floats;
mod pairwise;
mod rescale;
#[cfg(feature = "alloc")]
mod rows;
mod softmax;

pub use pairwise::{Pairing, Pairwise};
pub use rescale::{Levels, Multiplier, Scale, high_product, rounding_shift};
pub use softmax::Softmax;
#[cfg(feature = "alloc")]
pub use {
    floats::{add_product, convolution, floats_pay},
    rows::rescale_rows,
};

/// What the integers of a tensor mean: `q` stands for `(q - zero_point) * scale`.
///
/// ```
/// use tensor_core::Quantization;
///
/// const PIXELS: Quantization = Quantization::new(0.5, -128);
/// assert_eq!(PIXELS.quantize(10.0), -108);
/// assert_eq!(PIXELS.dequantize(-108), 10.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantization {
    /// The distance between the numbers that two neighbouring integers stand for.
    pub scale: f32,
    /// The integer that stands for 0.
    pub zero_point: i8,
}

impl Quantization {
    /// The two fields in order.
    #[inline]
    pub const fn new(scale: f32, zero_point: i8) -> Self {
        Self { scale, zero_point }
    }

    /// The integer nearest to `x`, within `i8`. Halves round away from zero, as in LiteRT, and NaN
    /// gives the zero point.
    #[inline]
    pub const fn quantize(self, x: f32) -> i8 {
        // The cast cuts towards zero and saturates, and doubling is exact.
        let halves = (x / self.scale * 2.0) as i32;
        Levels::all(self.zero_point).place(halves / 2 + halves % 2)
    }

    /// The number that `q` stands for.
    #[inline]
    pub const fn dequantize(self, q: i8) -> f32 {
        (q as i32 - self.zero_point as i32) as f32 * self.scale
    }
}

/// Turns the sum of some quantised numbers into their quantised sum or mean.
#[derive(Clone, Copy, Debug)]
pub struct Total {
    /// The sum of as many zeros.
    pub zero: i32,
    pub multiplier: Multiplier,
    pub output: Levels,
}

impl Total {
    #[inline]
    pub const fn sum(count: usize, input: Quantization, output: Quantization) -> Self {
        Self {
            zero: (input.zero_point as i32).wrapping_mul(count as i32),
            multiplier: Multiplier::new(input.scale as f64 / output.scale as f64),
            output: Levels::all(output.zero_point),
        }
    }

    /// The division by `count` is part of the multiplier, which keeps as many bits as it can.
    #[inline]
    pub const fn mean(count: usize, input: Quantization, output: Quantization) -> Self {
        let mut total = Self::sum(count, input, output);
        if count > 0 {
            let Multiplier { fraction, exponent } = total.multiplier;
            let (bits, room) = (count.ilog2() as i32, 31 + exponent);
            let bits = if bits < room { bits } else { room };
            let fraction = (((fraction as u128) << bits) / count as u128) as i32;
            total.multiplier = Multiplier { fraction, exponent: exponent - bits };
        }
        total
    }

    #[inline(always)]
    pub const fn apply(&self, sum: i32) -> i8 {
        self.output.place(self.multiplier.times(sum.wrapping_sub(self.zero)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantising_rounds_halves_away_from_zero_and_saturates() {
        let inputs = [0.25, -0.25, 0.249_999_99, 1.25, 1e30, f32::NEG_INFINITY, f32::NAN];
        assert_eq!(
            inputs.map(|x| Quantization::new(0.5, 3).quantize(x)),
            [4, 2, 3, 6, 127, -128, 3]
        );
    }

    #[test]
    fn a_mean_is_in_the_units_of_its_output() {
        let (input, output) = (Quantization::new(0.5, 10), Quantization::new(0.25, -3));
        // 1, 2 and 6 have the mean 3.
        assert_eq!(Total::mean(3, input, output).apply(12 + 14 + 22), 9);
        assert_eq!(Total::sum(3, input, output).apply(12 + 14 + 22), 33);
    }
}
