//! Complex numbers, through num-complex.

use libm::Libm;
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
            // Smith's method: squaring the divisor's parts would overflow or underflow far too soon.
            #[inline]
            fn over(self, divisor: Self) -> Self {
                let (Self { re: a, im: b }, Self { re: c, im: d }) = (self, divisor);
                if d == 0.0 {
                    Self::new(a / c, b / c)
                } else if c.abs() >= d.abs() {
                    let ratio = d / c;
                    Self::new(a + b * ratio, b - a * ratio) / (c + d * ratio)
                } else {
                    let ratio = c / d;
                    Self::new(a * ratio + b, b * ratio - a) / (c * ratio + d)
                }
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

            // Kahan's form, which cancels nowhere, and its limit where `sinh` would overflow.
            #[inline]
            fn tanh<const FMA: bool>(self) -> Self {
                let Self { re: x, im: y } = self;
                let tan = Libm::<$part>::tan(y);
                let secant_squared = 1.0 + tan * tan;
                if x.abs() > 20.0 {
                    let decay = Libm::<$part>::exp(-2.0 * x.abs());
                    return Self::new(x.signum(), 4.0 * tan / secant_squared * decay);
                }
                let (sinh, cosh) = (Libm::<$part>::sinh(x), Libm::<$part>::cosh(x));
                Self::new(secant_squared * sinh * cosh, tan) / (1.0 + secant_squared * sinh * sinh)
            }

            #[inline]
            fn ln_1p<const FMA: bool>(self) -> Self {
                let Self { re: x, im: y } = self;
                let mut ln = Complex::ln(self + 1.0);
                if x.abs() < 0.5 && y.abs() < 0.5 {
                    // `|1 + z|² - 1`, without forming the sum that would round `x` away.
                    ln.re = 0.5 * Libm::<$part>::log1p(x * (2.0 + x) + y * y);
                }
                ln
            }

            #[inline]
            fn sigmoid<const FMA: bool>(self) -> Self {
                let small = Complex::exp(if self.re < 0.0 { self } else { -self });
                (if self.re < 0.0 { small } else { Self::ONE }).over(small + 1.0)
            }
        }
    )*};
}

complexes!(f32, f64);
