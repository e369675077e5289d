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
                if divisor == 0 {
                    return 0;
                }
                let adjusted = self.floor_mod::<false>(divisor) != self.wrapping_rem(divisor);
                self.wrapping_div(divisor).wrapping_sub(Self::from(adjusted))
            }

            #[inline(always)]
            fn floor_mod<const FMA: bool>(self, divisor: Self) -> Self {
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
