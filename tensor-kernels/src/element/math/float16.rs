//! f16 to and from f32, in code that vectorises. The `half` crate's conversions are a call each.

use half::f16;

/// The bits of an f32's fraction that an f16 lacks.
const DROPPED: u32 = 13;
/// The difference between the formats' exponent biases, in place in an f32.
const REBIAS: u32 = (127 - 15) << 23;
const SMALLEST_NORMAL: f32 = 1.0 / 16384.0;

#[inline(always)]
pub fn f16_to_f32(x: f16) -> f32 {
    let bits = u32::from(x.to_bits());
    let (sign, rest) = ((bits & 0x8000) << 16, bits & 0x7fff);
    let normal = (rest << DROPPED) + REBIAS;
    // Read with the smallest exponent, a subnormal gains a leading 1, which is then subtracted.
    let subnormal = (f32::from_bits(normal + (1 << 23)) - SMALLEST_NORMAL).to_bits();
    let finite = if rest < 0x0400 { subnormal } else { normal };
    // A NaN becomes quiet and keeps its other bits, as in the processor's conversions.
    let quiet = if rest > 0x7c00 { 1 << 22 } else { 0 };
    f32::from_bits(sign | quiet | if rest < 0x7c00 { finite } else { normal + REBIAS })
}

/// Rounds to the nearest f16, ties to the even one.
#[inline(always)]
pub fn f16_from_f32(x: f32) -> f16 {
    let (sign, size) = ((x.to_bits() >> 16) & 0x8000, x.abs());
    let below_half = (1 << (DROPPED - 1)) - 1;
    let odd = (size.to_bits() >> DROPPED) & 1;
    let normal = (size.to_bits() + below_half + odd).wrapping_sub(REBIAS) >> DROPPED;
    // Above 0.5, f32s are as far apart as subnormal f16s, so the addition does the rounding.
    let subnormal = (size + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
    let number = if size < SMALLEST_NORMAL { subnormal } else { normal.min(0x7c00) };
    f16::from_bits(
        (sign | if x.is_nan() { 0x7e00 | (size.to_bits() >> DROPPED) & 0x3ff } else { number })
            as u16,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_f16_and_the_ties_beside_it_convert_as_in_the_half_crate() {
        for x in (0..=u16::MAX).map(f16::from_bits) {
            let wide = f16_to_f32(x);
            if x.is_nan() {
                assert!(wide.is_nan() && f16_from_f32(wide).is_nan());
                continue;
            }
            assert_eq!(wide.to_bits(), x.to_f32().to_bits());
            let tie =
                wide.midpoint(f16::from_bits(x.to_bits() + 1).to_f32().clamp(-65536.0, 65536.0));
            for y in [wide, wide * 1e30, wide * 1e-9, tie, tie.next_up(), tie.next_down()] {
                assert!(
                    y.is_nan() || f16_from_f32(y).to_bits() == f16::from_f32(y).to_bits(),
                    "{y:e}"
                );
            }
        }
    }
}
