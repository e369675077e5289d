//! The scalar functions on dual numbers. Each takes its slope from its row of the operation table.

use core::any::{Any, TypeId};

use super::{Dual, for_duals};
use crate::derivatives::Derivative;
use crate::element::Float;
use crate::element::math::{Analytic, Arithmetic, FloatMath, Ordered, RunningSum};
use crate::functions;

/// Functions from those of the same name on the values, and the row that each is. One that names no
/// row has no slope.
macro_rules! rows {
    ($($name:ident $(<$fma:ident>)? ($($other:ident)?) $(= $op:ident)?;)*) => {$(
        #[inline(always)]
        fn $name $(<const $fma: bool>)? (self $(, $other: Self)?) -> Self {
            let y = self.value.$name $(::<$fma>)? ($($other.value)?);
            rows!(@chain self y [$($other)?] $($op)?)
        }
    )*};
    (@chain $x:ident $y:ident $other:tt) => { Self::fixed($y) };
    (@chain $x:ident $y:ident [] $op:ident) => { $x.through::<functions::$op>($y) };
    (@chain $x:ident $y:ident [$other:ident] $op:ident) => { $x.through_with::<functions::$op>($other, $y) };
}

for_duals! {
    Arithmetic {
        type Magnitude = Self;
        type Total = Self;
        type Running = Self;
        const ZERO: Self = Self::fixed(T::Wide::ZERO);
        const ONE: Self = Self::fixed(T::Wide::ONE);

        rows! {
            magnitude() = Abs;
            sign();
            round_even();
            power<FMA>(exponent) = Pow;
        }

        #[inline(always)]
        fn to_total(self) -> Self {
            self
        }

        #[inline(always)]
        fn plus(self, other: Self) -> Self {
            self.zip(other, self.value + other.value, |a, b| a + b)
        }

        #[inline(always)]
        fn minus(self, other: Self) -> Self {
            self.zip(other, self.value - other.value, |a, b| a - b)
        }

        #[inline(always)]
        fn times(self, other: Self) -> Self {
            self.zip(other, self.value * other.value, |a, b| a * other.value + self.value * b)
        }

        #[inline(always)]
        fn negate(self) -> Self {
            self.zip(self, -self.value, |own, _| -own)
        }

        #[inline(always)]
        fn per(self, count: usize) -> Self {
            self.zip(self, self.value.per(count), |own, _| own.per(count))
        }

        #[inline(always)]
        fn is_in_range(self) -> bool {
            self.value.is_in_range()
        }

        #[inline]
        fn exponent(self) -> i32 {
            self.value.exponent()
        }

        #[inline]
        fn shifted(self, exponent: i32) -> Self {
            self.zip(self, self.value.shifted(exponent), |own, _| own.shifted(exponent))
        }

        #[inline(always)]
        fn mend_unary<F: Derivative<0>>(self, y: &mut dyn Any) {
            if let Some(y) = y.downcast_mut::<Self>() {
                self.value.mend_unary::<F>(&mut y.value);
                *y = self.through::<F>(y.value);
            }
        }

        #[inline(always)]
        fn mend_binary<F: Derivative<0> + Derivative<1> + 'static>(self, other: Self, y: &mut dyn Any) {
            // The methods behind these rows give their slopes already.
            use functions::{Add, Atan2, Div, Hypot, Sub};
            let is = |row| TypeId::of::<F>() == row;
            if is(TypeId::of::<Add>()) | is(TypeId::of::<Sub>()) | is(TypeId::of::<Div>()) | is(TypeId::of::<Atan2>()) | is(TypeId::of::<Hypot>()) {
                return;
            }
            if let Some(y) = y.downcast_mut::<Self>() {
                self.value.mend_binary::<F>(other.value, &mut y.value);
                *y = self.through_with::<F>(other, y.value);
            }
        }
    }

    RunningSum<Self> {
        const EMPTY: Self = Self::fixed(T::Wide::ZERO);

        #[inline(always)]
        fn include(&mut self, term: Self) {
            *self += term;
        }

        #[inline(always)]
        fn total(self) -> Self {
            self
        }
    }

    Ordered {
        const LOWEST: Self = Self::fixed(T::Wide::LOWEST);
        const HIGHEST: Self = Self::fixed(T::Wide::HIGHEST);

        rows! {
            floor_div(divisor);
            floor_mod<FMA>(divisor) = FloorMod;
            floor();
            ceil();
            larger(other) = Maximum;
            smaller(other) = Minimum;
        }

        #[inline(always)]
        fn is_nan(self) -> bool {
            self.value.is_nan()
        }
    }

    Analytic {
        rows! {
            over(divisor) = Div;
            sqrt() = Sqrt;
            sin<FMA>() = Sin;
            cos<FMA>() = Cos;
            exp<FMA>() = Exp;
            ln<FMA>() = Ln;
            ln_1p<FMA>() = Ln1p;
            tanh<FMA>() = Tanh;
            sigmoid<FMA>() = Sigmoid;
            tan<FMA>() = Tan;
            asin<FMA>() = Asin;
            acos<FMA>() = Acos;
            atan<FMA>() = Atan;
            sinh<FMA>() = Sinh;
            cosh<FMA>() = Cosh;
            asinh<FMA>() = Asinh;
            acosh<FMA>() = Acosh;
            atanh<FMA>() = Atanh;
            log2<FMA>() = Log2;
            log10<FMA>() = Log10;
            exp_m1<FMA>() = ExpM1;
        }

        #[inline(always)]
        fn has_nan(self) -> bool {
            self.value.has_nan()
        }

        #[inline(always)]
        fn has_infinity(self) -> bool {
            self.value.has_infinity()
        }
    }

    FloatMath {
        rows! {
            times_no_nan(other) = MulNoNan;
            erf<FMA>() = Erf;
            decay<FMA>() = Exp;
            erfc<FMA>() = Erfc;
            lgamma<FMA>() = Lgamma;
            copysign(sign) = CopySign;
        }

        #[inline(always)]
        fn atan2<const FMA: bool>(self, x: Self) -> Self {
            let angle = self.value.atan2::<FMA>(x.value);
            match Self::square_of_length(self.value, x.value) {
                Some(square) => self.chained(x, angle, [x.value / square, -self.value / square]),
                None => self.through_with::<functions::Atan2>(x, angle),
            }
        }

        #[inline(always)]
        fn hypot<const FMA: bool>(self, other: Self) -> Self {
            let length = self.value.hypot::<FMA>(other.value);
            match Self::square_of_length(self.value, other.value) {
                Some(_) => self.chained(other, length, [self.value / length, other.value / length]),
                None => self.through_with::<functions::Hypot>(other, length),
            }
        }

        #[inline(always)]
        fn normal_cdf<const FMA: bool>(self) -> Self {
            let scaled = self * Self::of(core::f64::consts::FRAC_1_SQRT_2);
            let half = FloatMath::erf::<FMA>(scaled) * Self::of(0.5);
            Self { value: self.value.normal_cdf::<FMA>(), ..half }
        }
    }
}
