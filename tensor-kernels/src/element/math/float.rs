//! f32 and f64.

use libm::Libm;

use super::running::Compensated;
use super::{Analytic, Arithmetic, FloatMath, Ordered, elementary};

/// std's method, which becomes one instruction, or libm's function where there is no std.
macro_rules! intrinsic {
    ($t:ty, $std:ident, $libm:ident, $x:expr) => {
        core::cfg_select! {
            feature = "std" => <$t>::$std($x),
            _ => Libm::<$t>::$libm($x),
        }
    };
}

macro_rules! from_libm {
    ($($method:ident $libm:ident($($other:ident)?)),*) => {$(
        #[inline]
        fn $method(self $(, $other: Self)?) -> Self {
            Libm::<Self>::$libm(self $(, $other)?)
        }
    )*};
}

macro_rules! floats {
    ($($t:ty: $running:ty),*) => {$(
        impl Arithmetic for $t {
            type Magnitude = Self;
            type Total = Self;
            type Running = $running;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;

            #[inline(always)]
            fn to_total(self) -> Self {
                self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self - other
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self * other
            }

            #[inline(always)]
            fn round_even(self) -> Self {
                intrinsic!($t, round_ties_even, rint, self)
            }

            #[inline(always)]
            fn negate(self) -> Self {
                -self
            }

            #[inline(always)]
            fn magnitude(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn sign(self) -> Self {
                if self > 0.0 { 1.0 } else if self < 0.0 { -1.0 } else { self + 0.0 }
            }

            #[inline(always)]
            fn power(self, exponent: Self) -> Self {
                Libm::<$t>::pow(self, exponent)
            }

            #[inline(always)]
            fn per(self, count: usize) -> Self {
                self / count as Self
            }

            #[inline(always)]
            fn is_in_range(self) -> bool {
                self.is_normal()
            }

            #[inline]
            fn exponent(self) -> i32 {
                Libm::<$t>::frexp(self).1
            }

            #[inline]
            fn shifted(self, exponent: i32) -> Self {
                Libm::<$t>::scalbn(self, exponent)
            }

            // Only std has `mul_add`. Without it the default rounds twice, and is never slow.
            #[cfg(feature = "std")]
            #[inline(always)]
            fn times_plus<const FMA: bool>(self, factor: Self, term: Self) -> Self {
                if FMA { self.mul_add(factor, term) } else { self * factor + term }
            }
        }

        impl Ordered for $t {
            const LOWEST: Self = Self::NEG_INFINITY;
            const HIGHEST: Self = Self::INFINITY;

            #[inline(always)]
            fn is_nan(self) -> bool {
                <$t>::is_nan(self)
            }

            // The comparison alone is one instruction, and passes a NaN in `self` only.
            #[inline(always)]
            fn larger(self, other: Self) -> Self {
                elementary::nan_with(if other > self { other } else { self }, other)
            }

            #[inline(always)]
            fn smaller(self, other: Self) -> Self {
                elementary::nan_with(if other < self { other } else { self }, other)
            }

            #[inline(always)]
            fn floor_div(self, divisor: Self) -> Self {
                Ordered::floor(self / divisor)
            }

            #[inline(always)]
            fn floor_mod(self, divisor: Self) -> Self {
                let rest = self % divisor;
                if rest != 0.0 && (rest < 0.0) != (divisor < 0.0) { rest + divisor } else { rest }
            }

            #[inline(always)]
            fn floor(self) -> Self {
                intrinsic!($t, floor, floor, self)
            }

            #[inline(always)]
            fn ceil(self) -> Self {
                intrinsic!($t, ceil, ceil, self)
            }
        }

        impl Analytic for $t {
            #[inline(always)]
            fn over(self, divisor: Self) -> Self {
                self / divisor
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                intrinsic!($t, sqrt, sqrt, self)
            }

            #[inline(always)]
            fn sin(self) -> Self {
                Libm::<$t>::sin(self)
            }

            #[inline(always)]
            fn cos(self) -> Self {
                Libm::<$t>::cos(self)
            }

            #[inline(always)]
            fn exp<const FMA: bool>(self) -> Self {
                elementary::exp::<_, FMA>(self)
            }

            #[inline(always)]
            fn ln<const FMA: bool>(self) -> Self {
                elementary::ln::<_, FMA>(self)
            }

            #[inline(always)]
            fn ln_1p<const FMA: bool>(self) -> Self {
                elementary::ln_1p::<_, FMA>(self)
            }

            #[inline(always)]
            fn tanh<const FMA: bool>(self) -> Self {
                elementary::tanh::<_, FMA>(self)
            }

            #[inline(always)]
            fn sigmoid<const FMA: bool>(self) -> Self {
                elementary::sigmoid::<_, FMA>(self)
            }

            from_libm! {
                tan tan(), asin asin(), acos acos(), atan atan(), sinh sinh(), cosh cosh(),
                asinh asinh(), atanh atanh(), exp_m1 expm1(), log2 log2(), log10 log10()
            }

            // libm gives some negative numbers a result.
            #[inline]
            fn acosh(self) -> Self {
                if self < 1.0 { Self::NAN } else { Libm::<Self>::acosh(self) }
            }

            #[inline(always)]
            fn has_nan(self) -> bool {
                <$t>::is_nan(self)
            }

            #[inline(always)]
            fn has_infinity(self) -> bool {
                self.abs() == Self::INFINITY
            }
        }

        impl FloatMath for $t {
            #[inline(always)]
            fn erf<const FMA: bool>(self) -> Self {
                elementary::erf::<_, FMA>(self)
            }

            #[inline(always)]
            fn normal_cdf<const FMA: bool>(self) -> Self {
                elementary::normal_cdf::<_, FMA>(self)
            }

            #[inline(always)]
            fn decay<const FMA: bool>(self) -> Self {
                elementary::decay::<_, FMA>(self)
            }

            from_libm! {
                erfc erfc(), lgamma lgamma(), atan2 atan2(x), hypot hypot(other), copysign copysign(sign)
            }
        }
    )*};
}

floats!(f32: f64, f64: Compensated);
