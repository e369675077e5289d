//! Real and complex floats under one bound, and the scalar functions that factoring needs of them.

use num_complex::Complex;

use crate::element::math::{Analytic, Arithmetic};
use crate::element::{Float, Fractional, Modulus};

/// A float or a complex number, as linear algebra takes them. Every `T: Float` is one.
#[diagnostic::on_unimplemented(
    message = "linear algebra needs float or complex elements, not `{Self}`",
    note = "convert first, as in `x.cast::<f32>()`"
)]
pub trait Field: Fractional + Modulus<Magnitude = <Self as Field>::Real> {
    /// The type of a singular value: the element itself, or that of a complex number's parts.
    type Real: Float;

    #[doc(hidden)]
    const IS_COMPLEX: bool;
    #[doc(hidden)]
    fn to_parts(x: Self) -> [Self::Real; 2];
    #[doc(hidden)]
    fn from_parts(parts: [Self::Real; 2]) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Float> Field for T {
    type Real = T;
    const IS_COMPLEX: bool = false;

    #[inline(always)]
    fn to_parts(x: T) -> [T; 2] {
        [x, T::ZERO]
    }

    #[inline(always)]
    fn from_parts([re, _]: [T; 2]) -> T {
        re
    }
}

macro_rules! complexes {
    ($($part:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Field for Complex<$part> {
            type Real = $part;
            const IS_COMPLEX: bool = true;

            #[inline(always)]
            fn to_parts(x: Self) -> [$part; 2] {
                [x.re, x.im]
            }

            #[inline(always)]
            fn from_parts([re, im]: [$part; 2]) -> Self {
                Self::new(re, im)
            }
        }
    )*};
}

complexes!(f32, f64);

#[inline(always)]
pub fn real<R: Float>(value: f64) -> R {
    <R as Float>::from_f64(value)
}

#[inline(always)]
pub fn lift<T: Field>(x: T::Real) -> T {
    T::from_parts([x, real(0.0)])
}

#[inline(always)]
pub fn nan<T: Field>() -> T {
    T::from_parts([real(f64::NAN); 2])
}

#[inline(always)]
pub fn re<T: Field>(x: T) -> T::Real {
    T::to_parts(x)[0]
}

#[inline(always)]
pub fn conj<T: Field>(x: T) -> T {
    T::narrow(Arithmetic::conj(x.widen()))
}

#[inline(always)]
pub fn scaled<T: Field>(x: T, factor: T::Real) -> T {
    let [re, im] = T::to_parts(x);
    T::from_parts([re * factor, im * factor])
}

/// `x` times 2 to the power of `exponent`.
#[inline(always)]
pub fn shifted<T: Field>(x: T, exponent: i32) -> T {
    if exponent == 0 { x } else { T::narrow(x.widen().shifted(exponent)) }
}

#[inline(always)]
pub fn exponent<T: Field>(x: T) -> i32 {
    x.widen().exponent()
}

/// A quotient that, unlike `/` on complex numbers, does not overflow on its way.
#[inline(always)]
pub fn over<T: Field>(x: T, divisor: T) -> T {
    T::narrow(x.widen().over(divisor.widen()))
}

#[inline(always)]
pub fn root<T: Field>(x: T) -> T {
    T::narrow(Analytic::sqrt(x.widen()))
}

/// `x` over its modulus, or 0.
#[inline(always)]
pub fn phase<T: Field>(x: T) -> T {
    T::narrow(x.widen().sign())
}

#[inline(always)]
pub fn abs<R: Float>(x: R) -> R {
    R::narrow(x.widen().magnitude())
}

/// The magnitude of the larger part, which is within a factor of √2 of the modulus.
#[inline(always)]
pub fn size<T: Field>(x: T) -> T::Real {
    let [re, im] = T::to_parts(x);
    if T::IS_COMPLEX { larger(abs(re), abs(im)) } else { abs(re) }
}

/// The square of the modulus.
#[inline(always)]
pub fn square<T: Field>(x: T) -> T::Real {
    let [re, im] = T::to_parts(x);
    if T::IS_COMPLEX { re * re + im * im } else { re * re }
}

#[inline(always)]
pub fn larger<R: Float>(a: R, b: R) -> R {
    if a > b { a } else { b }
}

/// The distance from 1 to the next number, and the smallest positive number with all its digits.
#[inline(always)]
pub fn precision<R: Float>() -> (R, R) {
    (R::EPSILON, R::MIN_POSITIVE)
}

/// Whether a sum of squares has neither overflowed nor lost digits to underflow.
#[inline(always)]
pub fn is_whole<R: Float>(squares: R) -> bool {
    let (epsilon, smallest) = precision::<R>();
    squares > smallest / epsilon && squares < epsilon / smallest
}

/// The largest [`size`], or `None` unless all the elements are finite.
#[inline(always)]
pub fn largest<T: Field>(elements: &[T]) -> Option<T::Real> {
    let start = (real(0.0), true);
    let (most, finite) = elements.iter().fold(start, |(most, finite), &x| {
        (larger(most, size(x)), finite & (x * T::ZERO == T::ZERO))
    });
    finite.then_some(most)
}

/// Brings `elements` to a size whose squares, and those of its rounding, are in range. Gives the power
/// of two that they were divided by, or `None` unless they are finite.
#[inline(always)]
pub fn moderate<T: Field>(elements: &mut [T]) -> Option<i32> {
    let most = largest(elements)?;
    if most > real(1e-3) && most < real(1e6) {
        return Some(0);
    }
    let shift = exponent(most);
    elements.iter_mut().for_each(|x| *x = shifted(*x, -shift));
    Some(shift)
}

/// The cosine and sine of the rotation that takes `(x, y)` to `(length, 0)`, and that length.
#[inline(always)]
pub fn rotation<T: Field>(x: T, y: T) -> (T, T, T::Real) {
    #[inline(always)]
    fn plainly<T: Field>(x: T, y: T) -> (T, T, T::Real) {
        let length = root(square(x) + square(y));
        let inverse = real::<T::Real>(1.0) / length;
        (scaled(x, inverse), scaled(y, inverse), length)
    }

    #[cold]
    fn rescaled<T: Field>(x: T, y: T) -> (T, T, T::Real) {
        if x == T::ZERO && y == T::ZERO {
            return (T::ONE, T::ZERO, real(0.0));
        }
        let shift = exponent(larger(size(x), size(y)));
        let (cosine, sine, length) = plainly(shifted(x, -shift), shifted(y, -shift));
        (cosine, sine, shifted(length, shift))
    }

    if is_whole(square(x) + square(y)) { plainly(x, y) } else { rescaled(x, y) }
}

/// Wilkinson's shift: the eigenvalue of `[[a, b], [b, c]]` that is nearer to `c`. `b` is not 0.
#[inline(always)]
pub fn nearer_eigenvalue<R: Float>(a: R, b: R, c: R) -> R {
    let slope = (a - c) / (b + b);
    let length = root(slope * slope + real(1.0));
    c - b / if slope < real(0.0) { slope - length } else { slope + length }
}
