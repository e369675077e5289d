//! Integer arithmetic, which wraps.

use super::{Arithmetic, BitMath, Ordered, RunningSum, Shift};

macro_rules! integers {
    ($total:ty: $($t:ty),*) => {$(
        impl Arithmetic for $t {
            type Magnitude = Self;
            type Total = $total;
            type Running = Self;
            const ZERO: Self = 0;
            const ONE: Self = 1;

            #[inline(always)]
            fn to_total(self) -> $total {
                self.into()
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            #[inline(always)]
            fn round_even(self) -> Self {
                self
            }

            #[inline(always)]
            fn negate(self) -> Self {
                self.wrapping_neg()
            }

            #[inline(always)]
            fn magnitude(self) -> Self {
                if Arithmetic::is_negative(self) { self.wrapping_neg() } else { self }
            }

            #[inline(always)]
            fn sign(self) -> Self {
                Self::from(self > 0).wrapping_sub(Self::from(Arithmetic::is_negative(self)))
            }

            #[inline]
            fn power<const FMA: bool>(self, exponent: Self) -> Self {
                let (mut result, mut base, mut rest): (Self, Self, Self) = (1, self, exponent);
                while rest > 0 {
                    if rest & 1 == 1 {
                        result = result.wrapping_mul(base);
                    }
                    base = base.wrapping_mul(base);
                    rest >>= 1;
                }
                result
            }

            #[inline]
            fn per(self, count: usize) -> Self {
                i128::from(self).checked_div(count as i128).unwrap_or(0) as Self
            }

            #[inline(always)]
            fn is_negative(self) -> bool {
                self < Self::ZERO
            }
        }

        impl BitMath for $t {}

        impl Shift for $t {
            #[inline(always)]
            fn moved_up(self, places: Self) -> Self {
                self.unbounded_shl(places.min(64) as u32)
            }

            #[inline(always)]
            fn moved_down(self, places: Self) -> Self {
                self.unbounded_shr(places.min(64) as u32)
            }
        }

        impl RunningSum<$t> for $t {
            const EMPTY: Self = 0;

            #[inline(always)]
            fn include(&mut self, term: Self) {
                *self = self.wrapping_add(term);
            }

            #[inline(always)]
            fn total(self) -> Self {
                self
            }
        }

        impl Ordered for $t {
            const LOWEST: Self = Self::MIN;
            const HIGHEST: Self = Self::MAX;

            #[inline(always)]
            fn is_nan(self) -> bool {
                false
            }

            #[inline(always)]
            fn larger(self, other: Self) -> Self {
                self.max(other)
            }

            #[inline(always)]
            fn smaller(self, other: Self) -> Self {
                self.min(other)
            }

            #[inline(always)]
            fn floor_div(self, divisor: Self) -> Self {
                // Only floats divide in vectors, and an f64 is too exact to round such a quotient to an integer.
                if const { Self::BITS <= 32 && !cfg!(target_os = "none") } {
                    let quotient = self as f64 / divisor as f64;
                    // The sum's last bits are the nearest integer.
                    let shift = 1.5 * (1u64 << 52) as f64;
                    let nearest = quotient + shift;
                    let floor = nearest.to_bits().wrapping_sub(u64::from(nearest - shift > quotient));
                    return if divisor == 0 { 0 } else { floor as Self };
                }
                if divisor == 0 {
                    return 0;
                }
                let adjusted = self.floor_mod::<false>(divisor) != self.wrapping_rem(divisor);
                self.wrapping_div(divisor).wrapping_sub(Self::from(adjusted))
            }

            #[inline(always)]
            fn floor_mod<const FMA: bool>(self, divisor: Self) -> Self {
                if const { Self::BITS <= 32 && !cfg!(target_os = "none") } {
                    let rest = self.wrapping_sub(Ordered::floor_div(self, divisor).wrapping_mul(divisor));
                    return if divisor == 0 { 0 } else { rest };
                }
                let rest = self.checked_rem(divisor).unwrap_or(0);
                let opposed = Arithmetic::is_negative(rest) != Arithmetic::is_negative(divisor);
                if rest != 0 && opposed { rest.wrapping_add(divisor) } else { rest }
            }

            #[inline(always)]
            fn floor(self) -> Self {
                self
            }

            #[inline(always)]
            fn ceil(self) -> Self {
                self
            }
        }
    )*};
}

integers!(i64: i8, i16, i32, i64);
integers!(u64: u8, u16, u32, u64);

#[test]
fn a_division_rounds_down_at_every_size() {
    fn check<T: Ordered + Into<i64> + crate::element::Primitive>(values: &[i64]) {
        let narrow = crate::element::cast::<i64, T>;
        for (a, b) in
            values.iter().flat_map(|&a| values.iter().map(move |&b| (narrow(a), narrow(b))))
        {
            let (x, y): (i64, i64) = (a.into(), b.into());
            let floor = (x * y.signum()).checked_div_euclid(y.abs()).unwrap_or(0);
            let rest = if y == 0 { 0 } else { x - floor * y };
            let found: (i64, i64) = (a.floor_div(b).into(), a.floor_mod::<false>(b).into());
            assert_eq!(found, (narrow(floor).into(), rest), "{x} by {y}");
        }
    }

    let rng = &mut crate::testing::Rng::new(3);
    let edges = (0..33).flat_map(|bits| [-1, 0, 1].map(|step| (1i64 << bits) + step));
    let drawn = (0..99).map(|bits| (rng.bits() >> (32 + bits % 32)) as i64);
    let values = std::vec::Vec::from_iter(edges.chain(drawn).flat_map(|x| [x, -x]));
    for check in [check::<i8>, check::<u8>, check::<i16>, check::<u16>, check::<i32>, check::<u32>]
    {
        check(&values);
    }
}
