//! Complex numbers, through num-complex.

use num_complex::Complex;

use super::{Analytic, Arithmetic};

macro_rules! complexes {
    ($($part:ty),*) => {$(
        impl Arithmetic for Complex<$part> {
            type Magnitude = $part;
            type Total = Self;
            const ZERO: Self = Self::new(0.0, 0.0);
            const ONE: Self = Self::new(1.0, 0.0);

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
            fn negate(self) -> Self {
                -self
            }

            #[inline(always)]
            fn magnitude(self) -> $part {
                self.norm()
            }

            #[inline(always)]
            fn sign(self) -> Self {
                if self == Self::ZERO { self } else { self / self.norm() }
            }

            #[inline(always)]
            fn power(self, exponent: Self) -> Self {
                self.powc(exponent)
            }

            #[inline(always)]
            fn per(self, count: usize) -> Self {
                self / count as $part
            }

            #[inline(always)]
            fn conj(self) -> Self {
                Complex::conj(&self)
            }
        }

        impl Analytic for Complex<$part> {
            #[inline(always)]
            fn over(self, divisor: Self) -> Self {
                self / divisor
            }

            #[inline(always)]
            fn sqrt(self) -> Self {
                Complex::sqrt(self)
            }

            #[inline(always)]
            fn sin(self) -> Self {
                Complex::sin(self)
            }

            #[inline(always)]
            fn cos(self) -> Self {
                Complex::cos(self)
            }

            #[inline(always)]
            fn exp<const FMA: bool>(self) -> Self {
                Complex::exp(self)
            }

            #[inline(always)]
            fn ln<const FMA: bool>(self) -> Self {
                Complex::ln(self)
            }

            #[inline(always)]
            fn tanh<const FMA: bool>(self) -> Self {
                Complex::tanh(self)
            }

            #[inline(always)]
            fn ln_1p<const FMA: bool>(self) -> Self {
                Complex::ln(self + 1.0)
            }

            #[inline(always)]
            fn sigmoid<const FMA: bool>(self) -> Self {
                (Complex::exp(-self) + 1.0).inv()
            }
        }
    )*};
}

complexes!(f32, f64);
