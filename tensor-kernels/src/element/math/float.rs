//! f32 and f64.

use core::any::Any;

use libm::Libm;

use super::ieee::Ieee;
use super::running::Compensated;
use super::{Analytic, Arithmetic, FloatMath, Ordered, circular, elementary, powers, special};
use crate::functions::UnaryOp;

/// std's method, which becomes one instruction, or libm's function where there is no std.
macro_rules! intrinsic {
    ($t:ty, $std:ident, $libm:ident, $x:expr) => {
        core::cfg_select! {
            feature = "std" => <$t>::$std($x),
            _ => Libm::<$t>::$libm($x),
        }
    };
}

/// Whether `times_plus` can round once at all.
const FUSES: bool = cfg!(feature = "std");

/// Methods that are our own code where there is a fused multiply-add, and libm's where there is none
/// or the argument fails a test. [`is_rare`] repeats each test.
macro_rules! ours_or_libms {
    ($($module:ident::$method:ident($($other:ident)?) $(if $test:ident)?, $libm:ident;)*) => {$(
        #[inline(always)]
        fn $method<const FMA: bool>(self $(, $other: Self)?) -> Self {
            match FMA && FUSES $(&& $module::$test(self))? {
                true => $module::$method(self $(, $other)?),
                false => Libm::<Self>::$libm(self $(, $other)?),
            }
        }
    )*};
}

/// Whether `op` of `x` is a call of libm, which keeps a loop from becoming vector code. In a loop
/// that leaves such elements for later, the compiler sees that the call is never made.
#[inline(always)]
pub fn is_rare(op: UnaryOp, x: &dyn Any) -> bool {
    #[inline(always)]
    fn test<W: Ieee>(op: UnaryOp, x: &dyn Any) -> bool {
        match (op, x.downcast_ref::<W>()) {
            (UnaryOp::Sin | UnaryOp::Cos | UnaryOp::Tan, Some(&x)) => !circular::is_moderate(x),
            (UnaryOp::Lgamma, Some(&x)) => !special::is_positive(x),
            _ => false,
        }
    }
    test::<f32>(op, x) | test::<f64>(op, x)
}

/// The same for the operands of `floor_mod`.
#[inline(always)]
pub fn is_rare_remainder(a: &dyn Any, b: &dyn Any) -> bool {
    #[inline(always)]
    fn test<W: Ieee>(a: &dyn Any, b: &dyn Any) -> bool {
        matches!((a.downcast_ref::<W>(), b.downcast_ref()), (Some(&a), Some(&b)) if !powers::has_small_quotient(a, b))
    }
    test::<f32>(a, b) | test::<f64>(a, b)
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
            fn power<const FMA: bool>(self, exponent: Self) -> Self {
                if FMA && FUSES { powers::power(self, exponent) } else { Libm::<$t>::pow(self, exponent) }
            }

            #[inline(always)]
            fn per(self, count: usize) -> Self {
                self / count as Self
            }

            #[inline(always)]
            fn is_in_range(self) -> bool {
                (self.abs() >= Self::MIN_POSITIVE) & (self.abs() <= Self::MAX)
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
            fn floor_mod<const FMA: bool>(self, divisor: Self) -> Self {
                if FMA && FUSES && powers::has_small_quotient(self, divisor) {
                    return powers::floor_mod(self, divisor);
                }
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

            ours_or_libms! {
                circular::sin() if is_moderate, sin;
                circular::cos() if is_moderate, cos;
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

            ours_or_libms! {
                circular::tan() if is_moderate, tan;
                circular::asin(), asin;
                circular::acos(), acos;
                circular::atan(), atan;
                powers::sinh(), sinh;
                powers::cosh(), cosh;
                powers::asinh(), asinh;
                powers::atanh(), atanh;
                powers::exp_m1(), expm1;
                powers::log2(), log2;
                powers::log10(), log10;
            }

            #[inline(always)]
            fn acosh<const FMA: bool>(self) -> Self {
                match FMA && FUSES {
                    true => powers::acosh(self),
                    // libm gives some negative numbers a result.
                    false if self < 1.0 => Self::NAN,
                    false => Libm::<Self>::acosh(self),
                }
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

            ours_or_libms! {
                circular::atan2(x), atan2;
                powers::hypot(other), hypot;
                special::erfc(), erfc;
                special::lgamma() if is_positive, lgamma;
            }

            #[inline(always)]
            fn copysign(self, sign: Self) -> Self {
                <$t>::copysign(self, sign)
            }
        }
    )*};
}

floats!(f32: f64, f64: Compensated);
