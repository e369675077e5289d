//! Powers, logarithms and the hyperbolic functions, in the manner of [`elementary`](super::elementary).
//! They need a fused multiply-add.

use core::f64::consts::{LN_2, LOG2_E, LOG10_E};

use super::elementary::{
    at_least, at_most, exponent_and_fraction, ln_1p, nearest_whole, normalized, polynomial,
    power_of_two, signed_like, two_to, unit_spaced, unless_special,
};
use super::ieee::Ieee;
use crate::element::cast;

/// `2^(n - less)` and `exp(r) - 1`, where `x = n ln 2 + r`.
#[inline(always)]
fn exp_parts<W: Ieee>(x: W, less: f64) -> (W, W) {
    let (n, bits) = nearest_whole::<W, true>(x, LOG2_E, W::BIAS - less);
    let r = n.times_plus::<true>(-W::LN_2.1, n.times_plus::<true>(-W::LN_2.0, x));
    (power_of_two(bits), polynomial::<W, true>(r, W::EXP).times_plus::<true>(r * r, r))
}

/// `x` itself where its square is lost beside 1, and elsewhere `y`.
#[inline(always)]
fn unless_tiny<W: Ieee>(y: W, x: W) -> W {
    if x.magnitude() < two_to(-2.0 * W::FRACTION_BITS as f64) { x } else { y }
}

#[inline(always)]
pub(super) fn exp_m1<W: Ieee>(x: W) -> W {
    // Half the result has a power of two that is still finite.
    let (scale, rest) = exp_parts(at_most(at_least(x, W::of(-50.0)), W::EXP_RANGE.1), 1.0);
    unless_tiny(scale.times_plus::<true>(rest, scale - W::of(0.5)) * W::of(2.0), x)
}

/// `(exp |x| - less) / 2`, which is finite a little beyond `exp`.
#[inline(always)]
fn half_exp<W: Ieee>(x: W, less: f64) -> W {
    let (scale, rest) = exp_parts(at_most(x.magnitude(), W::EXP_RANGE.1 + W::of(0.7)), 2.0);
    scale.times_plus::<true>(rest, scale - W::of(less / 4.0)) * W::of(2.0)
}

#[inline(always)]
pub(super) fn sinh<W: Ieee>(x: W) -> W {
    let (rising, half) = (half_exp(x, 1.0), W::of(0.5));
    let finite = at_most(rising, W::of(1e30));
    unless_tiny(signed_like((finite / (finite + half)).times_plus::<true>(half, rising), x), x)
}

#[inline(always)]
pub(super) fn cosh<W: Ieee>(x: W) -> W {
    let rising = half_exp(x, 0.0);
    rising + W::of(0.25) / rising
}

/// `ln(1 + near)`, or `ln(2 a)` where `a` is so large that the two agree and `near` may overflow.
#[inline(always)]
fn ln_of_about_twice<W: Ieee>(a: W, near: W) -> W {
    let (x, shift) = if a > W::of(unit_spaced::<W>()) { (a, W::of(LN_2)) } else { (near, W::ZERO) };
    ln_1p::<W, true>(x) + shift
}

#[inline(always)]
pub(super) fn asinh<W: Ieee>(x: W) -> W {
    let a = x.magnitude();
    let near = a + a * a / (W::ONE + a.times_plus::<true>(a, W::ONE).sqrt());
    signed_like(ln_of_about_twice(a, near), x)
}

#[inline(always)]
pub(super) fn acosh<W: Ieee>(x: W) -> W {
    let above = if x < W::ONE { W::of(f64::NAN) } else { x - W::ONE };
    ln_of_about_twice(x, above + above.times_plus::<true>(above, above + above).sqrt())
}

#[inline(always)]
pub(super) fn atanh<W: Ieee>(x: W) -> W {
    let a = x.magnitude();
    signed_like(ln_1p::<W, true>((a + a) / (W::ONE - a)) * W::of(0.5), x)
}

/// `n`, `f` and a small `rest`, such that `ln x = n ln 2 + f + rest` for a positive finite `x`.
#[inline(always)]
fn ln_parts<W: Ieee>(x: W) -> (W, W, W) {
    let (normal, shift) = normalized(x);
    let (n, f) = exponent_and_fraction(normal, shift);
    let s = f / (f + W::of(2.0));
    (n, f, polynomial::<W, true>(s * s, W::LN).times_plus::<true>(s * s, -f) * s)
}

#[inline(always)]
pub(super) fn log2<W: Ieee>(x: W) -> W {
    let ((n, f, rest), scale) = (ln_parts(x), W::of(LOG2_E));
    unless_special(n + f.times_plus::<true>(scale, rest * scale), x)
}

/// A power of ten gives a whole number.
#[inline(always)]
pub(super) fn log10<W: Ieee>(x: W) -> W {
    let ((n, f, rest), scale, [high, low]) = (ln_parts(x), W::of(LOG10_E), W::LOG10_2);
    let small = f.times_plus::<true>(scale, rest.times_plus::<true>(scale, n * low));
    unless_special(n.times_plus::<true>(high, small), x)
}

#[inline(always)]
pub(super) fn hypot<W: Ieee>(a: W, b: W) -> W {
    length::<W, true>(a, b)
}

/// [`hypot`], which alone of these can do without a fused multiply-add.
#[inline(always)]
pub(super) fn length<W: Ieee, const FMA: bool>(a: W, b: W) -> W {
    let (a, b) = (a.magnitude(), b.magnitude());
    let larger = if a > b { a } else { b };
    // These keep the squares of the largest and the smallest numbers normal.
    let (up, down) = (two_to::<W>(0.7 * W::BIAS), two_to::<W>(-0.7 * W::BIAS));
    let scales = if larger > two_to(0.45 * W::BIAS) { (down, up) } else { (W::ONE, W::ONE) };
    let (scale, back) = if larger < two_to(-0.45 * W::BIAS) { (up, down) } else { scales };
    let (x, y) = (a * scale, b * scale);
    let length = x.times_plus::<FMA>(x, y * y).sqrt() * back;
    if (a == W::HIGHEST) | (b == W::HIGHEST) { W::HIGHEST } else { length }
}

/// Whether [`floor_mod`] can count the times that `b` goes into `a`.
#[inline(always)]
pub(super) fn has_small_quotient<W: Ieee>(a: W, b: W) -> bool {
    ((a / b).magnitude() < W::of(unit_spaced::<W>())) & (b.magnitude() < W::HIGHEST)
}

/// Exact, but for the one rounding of a result whose operands differ in sign.
#[inline(always)]
pub(super) fn floor_mod<W: Ieee>(a: W, b: W) -> W {
    // The quotient may have been rounded up to a whole number.
    let rest = (a / b).floor().times_plus::<true>(-b, a);
    let mended = if (rest < W::ZERO) != (b < W::ZERO) { rest + b } else { rest };
    if rest == W::ZERO { signed_like(W::ZERO, a) } else { mended }
}

/// IEEE 754's `pow`. A result that the format can hold is exact.
#[inline(always)]
pub(super) fn power<W: Ieee>(x: W, y: W) -> W {
    let a = x.magnitude();
    // Beyond this, every base but 1 leaves the range.
    let bounded: f64 = cast(at_most(at_least(y, W::of(-1e30)), W::of(1e30)));
    let size: W = match const { size_of::<W>() } {
        4 => cast(single_power(cast(a), bounded)),
        _ => cast(double_power(cast(a), bounded)),
    };
    let extreme = if (a == W::ZERO) == (y < W::ZERO) { W::HIGHEST } else { W::ZERO };
    let size = if (a == W::ZERO) | (a == W::HIGHEST) { extreme } else { size };
    let (whole, half) = (y.round_even() == y, y * W::of(0.5));
    let signed = if whole & (half.round_even() != half) { signed_like(size, x) } else { size };
    let undefined = !whole & (x < W::ZERO) & (a < W::HIGHEST) | x.is_nan() | y.is_nan();
    let result = if undefined { W::of(f64::NAN) } else { signed };
    if (y == W::ZERO) | (x == W::ONE) { W::ONE } else { result }
}

/// `2 atanh(s) / (s ln 2)` in `s²`, to 37 bits.
const LOG2: &[f64] = &[
    2.885390081790142,
    0.9617966732836345,
    0.5770835945145235,
    0.41167221690430794,
    0.34073835442094924,
];
/// `(2^r - 1) / r` for `|r| <= 1/2`, to 32 bits.
const EXP2: &[f64] = &[
    0.6931471805537103,
    0.2402265092232817,
    0.05550410928724552,
    0.009618056672669207,
    0.0013333454590574274,
    0.00015461446495793234,
    1.5310069401140492e-05,
];
/// `(2 atanh(s) - 2s - 2s³/3) / s⁵` in `s²`.
const LN_TAIL: &[f64] = &[
    0.3999999999999998,
    0.285714285714451,
    0.2222222221753951,
    0.1818181886994107,
    0.15384556896461712,
    0.13336316440338997,
    0.11674838356220806,
    0.11988847971233406,
];

/// A power of a positive f32, with the digits to round to an f32.
#[inline(always)]
fn single_power(a: f64, y: f64) -> f64 {
    let (n, f) = exponent_and_fraction(a, 0.0);
    let s = f / (f + 2.0);
    let z = y * fused(polynomial::<f64, true>(s * s, LOG2), s, n);
    let z = at_most(at_least(z, -160.0), 130.0);
    let (n, bits) = nearest_whole::<f64, true>(z, 1.0, <f64 as Ieee>::BIAS);
    fused(polynomial::<f64, true>(z - n, EXP2), z - n, 1.0) * power_of_two::<f64>(bits)
}

#[inline(always)]
fn fused(a: f64, b: f64, c: f64) -> f64 {
    super::Arithmetic::times_plus::<true>(a, b, c)
}

/// A product, and what rounding took from it.
#[inline(always)]
fn exact_product(a: f64, b: f64) -> (f64, f64) {
    (a * b, fused(a, b, -(a * b)))
}

/// The same for a sum whose first term is zero or the larger.
#[inline(always)]
fn exact_sum(large: f64, small: f64) -> (f64, f64) {
    (large + small, small - ((large + small) - large))
}

/// A power of a positive f64. Its logarithm is kept in two parts, since `y` may multiply that by
/// 700 before `exp` turns the absolute error into a relative one.
#[inline(always)]
fn double_power(a: f64, y: f64) -> f64 {
    const TWO_THIRDS: (f64, f64) = (2.0 / 3.0, 3.700743415417188e-17);
    let ln_2 = <f64 as Ieee>::LN_2;
    let (normal, shift) = normalized(a);
    let (n, f) = exponent_and_fraction(normal, shift);
    let (below, below_low) = exact_sum(2.0, f);
    let inverse = 1.0 / below;
    let s = f * inverse;
    let s_low = fused(-s, below_low, fused(-s, below, f)) * inverse;

    let (square, square_low) = exact_product(s, s);
    let (cube, cube_low) = exact_product(square, s);
    let (third, third_low) = exact_product(cube, TWO_THIRDS.0);
    let third_low = fused(fused(square_low, s, cube_low), TWO_THIRDS.0, third_low);
    let factor = fused(polynomial::<f64, true>(square, LN_TAIL), square, TWO_THIRDS.1);
    let slope = fused(fused(square, square, square), 2.0, 2.0);
    let tail = fused(factor, cube, fused(s_low, slope, third_low));
    let (near, near_low) = exact_sum(s + s, third);
    let (ln, ln_low) = exact_sum(n * ln_2.0, near);
    let (ln, ln_low) = exact_sum(ln, fused(n, ln_2.1, ln_low + near_low + tail));

    let (z, z_low) = exact_product(ln, y);
    let (low, high) = <f64 as Ieee>::EXP_RANGE;
    let inside = at_most(at_least(z, low), high);
    let z_low = if inside == z { fused(ln_low, y, z_low) } else { 0.0 };
    let (n, bits) = nearest_whole::<f64, true>(inside, LOG2_E, 2.0 * <f64 as Ieee>::BIAS);
    let (r, r_low) = exact_sum(fused(n, -ln_2.0, inside), fused(n, -ln_2.1, z_low));
    let (first, first_low) = exact_sum(1.0, r);
    let curve = polynomial::<f64, true>(r, <f64 as Ieee>::EXP);
    let exp = first + fused(curve, r * r, fused(r_low, first, first_low));
    exp * power_of_two::<f64>(bits >> 1) * power_of_two::<f64>(bits - (bits >> 1))
}
