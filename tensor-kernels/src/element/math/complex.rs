//! Complex numbers. The functions are written once, in f64, which also gives f32 all its digits.
//!
//! The textbook forms, which num-complex has, cancel or overflow long before their results do.

use core::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, LOG10_E};

use num_complex::{Complex, Complex64};

use super::{Analytic, Arithmetic, circular};
use crate::element::cast;

/// Methods that call the functions of the same names below.
macro_rules! in_f64 {
    ($($name:ident $(<$fma:ident>)? ($($other:ident)?);)*) => {$(
        #[inline]
        fn $name $(<const $fma: bool>)? (self $(, $other: Self)?) -> Self {
            cast($name(cast(self) $(, cast($other))?))
        }
    )*};
}

macro_rules! complexes {
    ($($part:ty),*) => {$(
        impl Arithmetic for Complex<$part> {
            type Magnitude = $part;
            type Total = Self;
            type Running = Complex<<$part as Arithmetic>::Running>;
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
                super::powers::length::<$part, false>(self.re, self.im)
            }

            in_f64! {
                sign();
                round_even();
                power<FMA>(exponent);
            }

            #[inline(always)]
            fn per(self, count: usize) -> Self {
                self / count as $part
            }

            #[inline(always)]
            fn conj(self) -> Self {
                Complex::conj(&self)
            }

            #[inline(always)]
            fn is_in_range(self) -> bool {
                (self.re.abs() + self.im.abs()).is_normal()
            }

            #[inline]
            fn exponent(self) -> i32 {
                self.re.abs().max(self.im.abs()).exponent()
            }

            #[inline]
            fn shifted(self, exponent: i32) -> Self {
                Self::new(self.re.shifted(exponent), self.im.shifted(exponent))
            }
        }

        impl Analytic for Complex<$part> {
            in_f64! {
                over(divisor);
                sqrt();
                sin<FMA>();
                cos<FMA>();
                ln<FMA>();
                ln_1p<FMA>();
                tanh<FMA>();
                sigmoid<FMA>();
                tan<FMA>();
                asin<FMA>();
                acos<FMA>();
                atan<FMA>();
                sinh<FMA>();
                cosh<FMA>();
                asinh<FMA>();
                acosh<FMA>();
                atanh<FMA>();
                exp_m1<FMA>();
                log2<FMA>();
                log10<FMA>();
            }

            #[inline(always)]
            fn exp<const FMA: bool>(self) -> Self {
                let z: Complex64 = cast(self);
                cast(if FMA && has_plain_exp(z) { plain_exp(z) } else { exp(z) })
            }

            #[inline(always)]
            fn has_nan(self) -> bool {
                self.re.is_nan() | self.im.is_nan()
            }

            #[inline(always)]
            fn has_infinity(self) -> bool {
                self.re.is_infinite() | self.im.is_infinite()
            }
        }
    )*};
}

complexes!(f32, f64);

/// Whether `exp` of `z` is just the product of the real functions.
#[inline(always)]
pub fn has_plain_exp(z: Complex64) -> bool {
    cfg!(feature = "std") & (z.re.abs() < EXP_LIMIT) & circular::is_moderate(z.im)
}

/// That product, which needs a fused multiply-add.
#[inline(always)]
pub fn plain_exp(z: Complex64) -> Complex64 {
    Complex::new(circular::cos(z.im), circular::sin(z.im)) * Analytic::exp::<true>(z.re)
}

/// `z` times a power of four, and that factor: far enough from both ends of the range that sums of
/// its parts do not overflow, and their products keep their digits.
#[inline]
fn moderated(z: Complex64) -> (Complex64, f64) {
    let factor = match z.re.abs().max(z.im.abs()) {
        1e300.. => 0.25,
        ..1e-290 => (1u128 << 108) as f64,
        _ => 1.0,
    };
    (z * factor, factor)
}

#[inline]
fn sign(z: Complex64) -> Complex64 {
    let toward = |part: f64| if part.is_infinite() { part.signum() } else { part * 0.0 };
    let z = if z.is_infinite() { Complex::new(toward(z.re), toward(z.im)) } else { moderated(z).0 };
    if z == Complex64::ZERO { z } else { z / z.norm() }
}

/// Smith's method, which never squares the divisor's parts.
#[inline]
fn over(z: Complex64, divisor: Complex64) -> Complex64 {
    if divisor.im == 0.0 {
        return z / divisor.re;
    }
    if divisor.is_infinite() && z.is_finite() {
        return Complex64::ZERO;
    }
    let ((Complex { re: a, im: b }, above), (Complex { re: c, im: d }, below)) =
        (moderated(z), moderated(divisor));
    let quotient = if c.abs() >= d.abs() {
        let ratio = d / c;
        Complex::new(a + b * ratio, b - a * ratio) / (c + d * ratio)
    } else {
        let ratio = c / d;
        Complex::new(a * ratio + b, b * ratio - a) / (c * ratio + d)
    };
    quotient * (below / above)
}

/// The larger part of the root comes from a sum of positive terms, and the other from their product.
#[inline]
fn sqrt(z: Complex64) -> Complex64 {
    if z == Complex64::ZERO || z.im.is_infinite() {
        return Complex::new(z.im.abs(), z.im);
    }
    let (scaled, factor) = moderated(z);
    let larger = libm::sqrt((scaled.re.abs() + scaled.norm()) / 2.0) / libm::sqrt(factor);
    let smaller = z.im.abs() / (2.0 * larger);
    let (re, im) = if z.re < 0.0 { (smaller, larger) } else { (larger, smaller) };
    Complex::new(re, im.copysign(z.im))
}

/// Up to here `exp`, `sinh` and `cosh` are finite.
const EXP_LIMIT: f64 = 709.0;

/// `factor * exp(x)` for an `x` whose `exp` alone may overflow.
#[inline]
fn times_exp(factor: f64, x: f64) -> f64 {
    let root = libm::exp(x / 4.0);
    if factor == 0.0 { factor } else { factor * root * root * root * root }
}

#[inline]
fn exp(z: Complex64) -> Complex64 {
    match z.re {
        EXP_LIMIT.. => {
            Complex::new(times_exp(libm::cos(z.im), z.re), times_exp(libm::sin(z.im), z.re))
        }
        _ => z.exp(),
    }
}

/// `a cosh(y) + i b sinh(y)`
#[inline]
fn hyperbolic(a: f64, b: f64, y: f64) -> Complex64 {
    if y.abs() > EXP_LIMIT {
        return Complex::new(times_exp(a / 2.0, y.abs()), times_exp(b * y.signum() / 2.0, y.abs()));
    }
    Complex::new(a * libm::cosh(y), b * libm::sinh(y))
}

#[inline]
fn sin(z: Complex64) -> Complex64 {
    hyperbolic(libm::sin(z.re), libm::cos(z.re), z.im)
}

#[inline]
fn cos(z: Complex64) -> Complex64 {
    hyperbolic(libm::cos(z.re), -libm::sin(z.re), z.im)
}

#[inline]
fn ln(z: Complex64) -> Complex64 {
    let (scaled, factor) = moderated(z);
    let (x, y) = (z.re.abs(), z.im.abs());
    let (larger, smaller) = if x < y { (y, x) } else { (x, y) };
    let re = match scaled.norm() {
        // `|z|² - 1`, without rounding the modulus to 1.
        0.75..1.5 => 0.5 * libm::log1p((larger - 1.0) * (larger + 1.0) + smaller * smaller),
        modulus => libm::log(modulus) - libm::log(factor),
    };
    Complex::new(re, z.arg())
}

#[inline]
fn ln_1p(z: Complex64) -> Complex64 {
    let Complex { re: x, im: y } = z;
    let mut ln = ln(z + 1.0);
    if x.abs() < 0.5 && y.abs() < 0.5 {
        // `|1 + z|² - 1`, without forming the sum that would round `x` away.
        ln.re = 0.5 * libm::log1p(x * (2.0 + x) + y * y);
    }
    ln
}

#[inline]
fn power(z: Complex64, exponent: Complex64) -> Complex64 {
    match exponent {
        Complex64::ZERO => Complex64::ONE,
        // The whole product would multiply an infinite logarithm by zero.
        Complex { re, im: 0.0 } => exp(ln(z) * re),
        _ => exp(ln(z) * exponent),
    }
}

/// Kahan's form, which cancels nowhere, and its limit where `sinh` would overflow.
#[inline]
fn tanh(Complex { re: x, im: y }: Complex64) -> Complex64 {
    let tan = libm::tan(y);
    let secant_squared = 1.0 + tan * tan;
    if x.abs() > 20.0 {
        return Complex::new(x.signum(), 4.0 * tan / secant_squared * libm::exp(-2.0 * x.abs()));
    }
    let (sinh, cosh) = (libm::sinh(x), libm::cosh(x));
    Complex::new(secant_squared * sinh * cosh, tan) / (1.0 + secant_squared * sinh * sinh)
}

#[inline]
fn sigmoid(z: Complex64) -> Complex64 {
    if z.re.abs() < 1.0 {
        // The poles lie here, where `1 + exp(-z)` cancels.
        return (tanh(z / 2.0) + 1.0) / 2.0;
    }
    let small = exp(if z.re < 0.0 { z } else { -z });
    over(if z.re < 0.0 { small } else { Complex64::ONE }, small + 1.0)
}

#[inline]
fn round_even(z: Complex64) -> Complex64 {
    Complex::new(libm::rint(z.re), libm::rint(z.im))
}

#[inline]
fn exp_m1(z: Complex64) -> Complex64 {
    let mut result = exp(z) - 1.0;
    if z.re.abs() < 1.0 {
        let half = libm::sin(z.im / 2.0);
        result.re = libm::expm1(z.re) * libm::cos(z.im) - 2.0 * half * half;
    }
    result
}

#[inline]
fn log2(z: Complex64) -> Complex64 {
    ln(z) * LOG2_E
}

#[inline]
fn log10(z: Complex64) -> Complex64 {
    ln(z) * LOG10_E
}

/// An odd circular function is its hyperbolic twin between two of these, signs of zeros included.
#[inline]
fn swapped(z: Complex64) -> Complex64 {
    Complex::new(z.im, z.re)
}

#[inline]
fn tan(z: Complex64) -> Complex64 {
    swapped(tanh(swapped(z)))
}

#[inline]
fn sinh(z: Complex64) -> Complex64 {
    swapped(sin(swapped(z)))
}

#[inline]
fn cosh(z: Complex64) -> Complex64 {
    cos(Complex::new(-z.im, z.re))
}

/// Whether 1 is nothing beside `z`, whose square may overflow.
#[inline]
fn is_huge(z: Complex64) -> bool {
    z.re.abs() > 1e150 || z.im.abs() > 1e150
}

/// Kahan's form. Like those below, it takes the side of a cut from the sign of a zero.
#[inline]
fn acosh(z: Complex64) -> Complex64 {
    if is_huge(z) {
        return ln(z) + LN_2;
    }
    let (less, more) = (sqrt(z - 1.0), sqrt(z + 1.0));
    let re = libm::asinh(less.re * more.re + less.im * more.im);
    Complex::new(re, 2.0 * libm::atan2(less.im, more.re))
}

#[inline]
fn acos(z: Complex64) -> Complex64 {
    let turned = acosh(z);
    Complex::new(turned.im.abs(), -turned.re.copysign(z.im))
}

#[inline]
fn asin(z: Complex64) -> Complex64 {
    let cosine = match is_huge(z) {
        true => z.im.abs(),
        false => (sqrt(Complex::new(1.0 - z.re, -z.im)) * sqrt(z + 1.0)).re,
    };
    Complex::new(libm::atan2(z.re, cosine), acosh(z).re.copysign(z.im))
}

#[inline]
fn asinh(z: Complex64) -> Complex64 {
    swapped(asin(swapped(z)))
}

#[inline]
fn atanh(z: Complex64) -> Complex64 {
    let (x, y) = (z.re.abs(), z.im);
    if is_huge(z) {
        let im = if y.is_nan() { y } else { FRAC_PI_2.copysign(y) };
        let re = if z.is_infinite() { 0.0 } else { over(Complex64::ONE, z).re };
        return Complex::new(re.copysign(z.re), im);
    }
    let (re, across) = match x == 1.0 && y.abs() < 1e-150 {
        true => ((LN_2 - libm::log(y.abs())) / 2.0, 0.0),
        false => {
            let gap = (1.0 - x) * (1.0 - x) + y * y;
            (libm::log1p(4.0 * x / gap) / 4.0, (1.0 - x) * (1.0 + x) - y * y)
        }
    };
    Complex::new(re.copysign(z.re), libm::atan2(2.0 * y, across) / 2.0)
}

#[inline]
fn atan(z: Complex64) -> Complex64 {
    swapped(atanh(swapped(z)))
}
