//! From a sum in 32 bits to 8 bits in other units.

/// `a * b / 2^31`, with halves rounded up. The two must not both be `i32::MIN`.
#[inline(always)]
pub const fn high_product(a: i32, b: i32) -> i32 {
    ((a as i64 * b as i64 + (1 << 30)) >> 31) as i32
}

/// `x / 2^bits` for up to 31 bits, with halves rounded away from zero.
#[inline(always)]
pub const fn rounding_shift(x: i32, bits: u32) -> i32 {
    let half = 1u32.wrapping_shl(bits) >> 1;
    let size = (x.unsigned_abs() + half).wrapping_shr(bits) as i32;
    if x < 0 { size.wrapping_neg() } else { size }
}

/// A factor that turns an integer into another.
pub trait Scale: Copy {
    fn apply(self, sum: i32) -> i32;

    /// The same with no branch, as far as any [`Levels`] can tell.
    fn apply_in_lane(self, sum: i32) -> i32;
}

/// The factor `fraction / 2^31 * 2^exponent`. Its product is rounded twice, after each part.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Multiplier {
    pub fraction: i32,
    /// From -31 to 30.
    pub exponent: i32,
}

impl Multiplier {
    /// The nearest to `factor`. One that is not 0 has a fraction of at least a half.
    #[inline(always)]
    pub const fn new(factor: f64) -> Self {
        let bits = factor.to_bits();
        let mantissa = bits & ((1 << 52) - 1) | 1 << 52;
        let rounded = (mantissa + (1 << 21)) >> 22;
        let carry = (rounded >> 31) as i32;
        let (size, exponent) = match ((bits >> 52) & 0x7ff) as i32 - 1022 + carry {
            ..-31 => (0, 0),
            31.. => (i32::MAX, 30),
            exponent => ((rounded >> carry) as i32, exponent),
        };
        Self { fraction: if bits >> 63 == 1 { -size } else { size }, exponent }
    }

    #[inline(always)]
    pub const fn times(self, x: i32) -> i32 {
        let Self { fraction, exponent } = self;
        if exponent > 0 {
            return high_product(x.saturating_mul(1i32.wrapping_shl(exponent as u32)), fraction);
        }
        rounding_shift(high_product(x, fraction), exponent.unsigned_abs())
    }
}

impl Scale for Multiplier {
    #[inline(always)]
    fn apply(self, sum: i32) -> i32 {
        self.times(sum)
    }

    #[inline(always)]
    fn apply_in_lane(self, sum: i32) -> i32 {
        let (up, down) = (self.exponent.max(0) as u32, (-self.exponent).max(0) as u32);
        let raised = sum.wrapping_shl(up);
        let raised = if raised.wrapping_shr(up) == sum { raised } else { sum >> 31 ^ i32::MAX };
        rounding_shift(high_product(raised, self.fraction), down)
    }
}

/// `(sum as f64 * self).round()`, which is the rule of a dense layer.
impl Scale for f64 {
    /// The top 32 bits of the mantissa nearly always decide, and need no floating point.
    #[inline(always)]
    fn apply(self, sum: i32) -> i32 {
        let (bits, size) = (self.to_bits(), sum.unsigned_abs());
        let product = u64::from(size) * u64::from((bits >> 21) as u32 | 1 << 31);
        // The top word of `product`, shifted right by this, counts halves.
        let shift = 1021u32.wrapping_sub((bits >> 52) as u32);
        // The other bits, and the rounding to a double, add no more than `size` to `product`.
        if shift > 31 || (product as u32).checked_add(size).is_none() {
            return in_doubles(sum, self);
        }
        let rounded = ((((product >> 32) as u32 >> shift) + 1) >> 1) as i32;
        if sum < 0 { -rounded } else { rounded }
    }

    #[inline(always)]
    fn apply_in_lane(self, sum: i32) -> i32 {
        let product = f64::from(sum) * self;
        let size = if product.abs() > 512.0 { 512.0 } else { product.abs() };
        // The last bits of a double near 2^52 are the nearest whole number, or the even one of two.
        let shifted = size + 4_503_599_627_370_496.0;
        let is_tie = size - (shifted - 4_503_599_627_370_496.0) == 0.5;
        let rounded = if size.is_nan() { 0 } else { shifted.to_bits() as i32 + i32::from(is_tie) };
        if product < 0.0 { -rounded } else { rounded }
    }
}

#[cold]
#[inline]
fn in_doubles(sum: i32, factor: f64) -> i32 {
    let halves = (f64::from(sum) * factor * 2.0) as i32;
    halves / 2 + halves % 2
}

/// The integers that a result may take, and the one that stands for 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Levels {
    pub zero_point: i8,
    pub min: i8,
    pub max: i8,
}

impl Levels {
    #[inline(always)]
    pub const fn all(zero_point: i8) -> Self {
        Self { zero_point, min: i8::MIN, max: i8::MAX }
    }

    /// Those that stand for the numbers from `min` to `max`.
    #[inline]
    pub const fn between(units: super::Quantization, [min, max]: [f32; 2]) -> Self {
        Self { zero_point: units.zero_point, min: units.quantize(min), max: units.quantize(max) }
    }

    /// The level that is `steps` from zero, or the nearest.
    #[inline(always)]
    pub const fn place(self, steps: i32) -> i8 {
        let zero = self.zero_point as i32;
        let (min, max) = (self.min as i32 - zero, self.max as i32 - zero);
        let steps = if steps < min { min } else { steps };
        ((if steps > max { max } else { steps }) + zero) as i8
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Rng;

    #[test]
    fn a_multiplier_rounds_after_its_fraction_and_after_its_exponent() {
        let quarter = Multiplier::new(0.25);
        assert_eq!(quarter, Multiplier { fraction: 1 << 30, exponent: -1 });
        // 5 / 2 gives 3, and 3 / 2 gives 2.
        assert_eq!([5, -5, 6, -6].map(|x| quarter.times(x)), [2, -1, 2, -2]);
        assert!([i32::MAX, 1 << 29].iter().all(|&x| Multiplier::new(4.0).times(x) > 1 << 29));
        assert_eq!(Multiplier::new(1.0 - 1e-12), Multiplier::new(1.0));
        assert_eq!([3.0, -0.75, 1e-12, 0.0].map(|by| Multiplier::new(by).times(8)), [24, -6, 0, 0]);
    }

    #[test]
    fn a_double_scales_as_its_own_product_rounds() {
        let rng = &mut Rng::new(1);
        for _ in 0..20_000 {
            // Small ratios put many products on a half, or next to one.
            let divisor = 1 + rng.below(300) as i32;
            let unit = rng.pick(&[1, 2, 64, 4096]);
            let factor = (1 + rng.below(5)) as f64 / f64::from(divisor * unit);
            let near_half = (rng.below(500) as i32 - 250) * divisor * unit / 2;
            for sum in [near_half, near_half + 1, rng.below(1 << 20) as i32 - (1 << 19)] {
                let want = (f64::from(sum) * factor).round() as i32;
                assert_eq!(factor.apply(sum), want, "{sum} * {factor}");
                assert_eq!(factor.apply_in_lane(sum), want.clamp(-512, 512), "{sum} * {factor}");
                for multiplier in [factor, factor * 1e5].map(Multiplier::new) {
                    assert_eq!(multiplier.apply_in_lane(sum), multiplier.apply(sum));
                }
            }
        }
    }
}
