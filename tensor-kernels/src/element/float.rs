//! What `f32` has by itself, for code that is generic over [`Float`].
//!
//! A bound brings its supertraits' methods along, so these traits need no import. They stay out of
//! the prelude, where they would clash on `f32` with other crates' traits of the same methods.

use core::f64::consts;

use half::{bf16, f16};

use super::math::{Analytic, Arithmetic};
use super::{Dual, Float, sealed};
use crate::functions::{self, BinaryFn, UnaryFn};
use crate::isa::NATIVE_FMA;

macro_rules! constants {
    ([$($limit:ident)*] [$($number:ident)*]) => {
        /// The constants of every [`Float`], as in `T::PI`.
        pub trait FloatConstants: sealed::Sealed {
            $(#[doc = concat!("As [`f32::", stringify!($limit), "`].")] const $limit: Self;)*
            $(#[doc = concat!("As [`core::f32::consts::", stringify!($number), "`].")] const $number: Self;)*
        }

        constants!(@one f16, [$($limit)*] [$($number = f16::from_f64_const(consts::$number))*]);
        constants!(@one bf16, [$($limit)*] [$($number = bf16::from_f64_const(consts::$number))*]);
        constants!(@one f32, [$($limit)*] [$($number = core::f32::consts::$number)*]);
        constants!(@one f64, [$($limit)*] [$($number = consts::$number)*]);

        impl<T: Float, const N: usize, const M: usize> FloatConstants for Dual<T, N, M> {
            $(const $limit: Self = Self::fixed(T::Wide::$limit);)*
            $(const $number: Self = Self::fixed(T::Wide::$number);)*
        }
    };
    (@one $t:ty, [$($limit:ident)*] [$($number:ident = $value:expr)*]) => {
        impl FloatConstants for $t {
            $(const $limit: Self = <$t>::$limit;)*
            $(const $number: Self = $value;)*
        }
    };
}

constants! {
    [EPSILON MIN_POSITIVE MIN MAX INFINITY NEG_INFINITY NAN]
    [PI TAU E FRAC_PI_2 FRAC_PI_4 FRAC_1_PI SQRT_2 FRAC_1_SQRT_2 LN_2 LN_10]
}

/// Declares the methods, with bodies in terms of `T: Float`. A dual number also has them by itself,
/// since a closure that is given one has no bound to bring them.
macro_rules! methods {
    ($($name:ident($x:ident $(, $other:ident: $of:ty)*) -> $out:ty = $body:expr;)*) => {
        /// The methods of every [`Float`], as in `x.sqrt()`. Each does what `f32`'s does, up to rounding.
        ///
        /// ```
        /// use tensor_core::prelude::*;
        ///
        /// fn degrees<T: Float>(x: T, y: T) -> T {
        ///     y.atan2(x) * T::from_f64(180.0) / T::PI
        /// }
        /// assert_eq!(degrees(0.0_f64, 2.0), 90.0);
        /// ```
        #[allow(clippy::wrong_self_convention, reason = "these are the signatures of `f32`")]
        pub trait FloatMethods: FloatConstants + Sized {$(
            #[doc = concat!("As `f32::", stringify!($name), "`.")]
            #[must_use]
            fn $name(self $(, $other: $of)*) -> $out;
        )*}

        impl<T: Float> FloatMethods for T {$(
            #[inline(always)]
            fn $name(self $(, $other: $of)*) -> $out {
                let $x = self;
                $body
            }
        )*}

        impl<T: Float, const N: usize, const M: usize> Dual<T, N, M> {$(
            #[doc = concat!("As `f32::", stringify!($name), "`.")]
            #[must_use]
            #[inline(always)]
            pub fn $name(self $(, $other: $of)*) -> $out {
                FloatMethods::$name(self $(, $other)*)
            }
        )*}
    };
}

/// A row of the operation table.
macro_rules! row {
    ($op:ident, $x:expr) => {
        <functions::$op as UnaryFn<T>>::apply::<NATIVE_FMA>($x)
    };
    ($op:ident, $a:expr, $b:expr) => {
        <functions::$op as BinaryFn<T>>::apply::<NATIVE_FMA>($a, $b)
    };
}

methods! {
    abs(x) -> Self = row!(Abs, x);
    signum(x) -> Self = if x.is_nan() { x } else { T::ONE.copysign(x) };
    copysign(x, sign: Self) -> Self = if x.is_sign_negative() == sign.is_sign_negative() { x } else { -x };
    recip(x) -> Self = row!(Recip, x);
    mul_add(x, a: Self, b: Self) -> Self = T::narrow(x.widen().times_plus::<NATIVE_FMA>(a.widen(), b.widen()));
    rem_euclid(x, divisor: Self) -> Self = row!(FloorMod, x, divisor.abs());

    floor(x) -> Self = row!(Floor, x);
    ceil(x) -> Self = row!(Ceil, x);
    trunc(x) -> Self = row!(Trunc, x);
    fract(x) -> Self = x - x.trunc();
    round(x) -> Self = if x.fract().abs() == T::from_f64(0.5) { x.trunc() + x.signum() } else { x.round_ties_even() };
    round_ties_even(x) -> Self = row!(Round, x);

    max(x, other: Self) -> Self = if x < other || x.is_nan() { other } else { x };
    min(x, other: Self) -> Self = if x > other || x.is_nan() { other } else { x };
    clamp(x, min: Self, max: Self) -> Self = {
        assert!(min <= max, "clamp: the bounds are out of order, or NaN");
        if x < min { min } else if x > max { max } else { x }
    };

    sqrt(x) -> Self = row!(Sqrt, x);
    cbrt(x) -> Self = cube_root(x);
    hypot(x, other: Self) -> Self = row!(Hypot, x, other);
    powf(x, exponent: Self) -> Self = row!(Pow, x, exponent);
    powi(x, exponent: i32) -> Self = T::narrow(whole_power(x.widen(), exponent));
    exp(x) -> Self = row!(Exp, x);
    exp2(x) -> Self = T::from_f64(2.0).powf(x);
    exp_m1(x) -> Self = row!(ExpM1, x);
    ln(x) -> Self = row!(Ln, x);
    ln_1p(x) -> Self = row!(Ln1p, x);
    log(x, base: Self) -> Self = x.ln() / base.ln();
    log2(x) -> Self = row!(Log2, x);
    log10(x) -> Self = row!(Log10, x);

    sin(x) -> Self = row!(Sin, x);
    cos(x) -> Self = row!(Cos, x);
    sin_cos(x) -> (Self, Self) = (x.sin(), x.cos());
    tan(x) -> Self = row!(Tan, x);
    asin(x) -> Self = row!(Asin, x);
    acos(x) -> Self = row!(Acos, x);
    atan(x) -> Self = row!(Atan, x);
    atan2(y, x: Self) -> Self = row!(Atan2, y, x);
    sinh(x) -> Self = row!(Sinh, x);
    cosh(x) -> Self = row!(Cosh, x);
    tanh(x) -> Self = row!(Tanh, x);
    asinh(x) -> Self = row!(Asinh, x);
    acosh(x) -> Self = row!(Acosh, x);
    atanh(x) -> Self = row!(Atanh, x);
    to_degrees(x) -> Self = x * T::from_f64(180.0 / consts::PI);
    to_radians(x) -> Self = x * T::from_f64(consts::PI / 180.0);

    is_nan(x) -> bool = row!(IsNan, x);
    is_finite(x) -> bool = row!(IsFinite, x);
    is_infinite(x) -> bool = row!(IsInfinite, x);
    is_normal(x) -> bool = x.is_finite() && x.abs() >= T::MIN_POSITIVE;
    is_sign_negative(x) -> bool = row!(IsSignNegative, x);
    is_sign_positive(x) -> bool = !x.is_sign_negative();
}

#[inline(always)]
fn whole_power<W: Analytic>(mut base: W, exponent: i32) -> W {
    let mut rest = exponent.unsigned_abs();
    let mut power = if rest & 1 == 1 { base } else { W::ONE };
    while rest > 1 {
        (base, rest) = (base.times(base), rest >> 1);
        power = if rest & 1 == 1 { power.times(base) } else { power };
    }
    if exponent < 0 { W::ONE.over(power) } else { power }
}

/// A third is rounded, and a step of Newton's method mends what that does to the power.
#[inline]
fn cube_root<T: Float>(x: T) -> T {
    let root = x.abs().powf(T::from_f64(1.0 / 3.0)).copysign(x);
    if root.is_normal() { root + (x / root / root - root) / T::from_f64(3.0) } else { root }
}
