//! `exp`, `ln`, `tanh`, `sigmoid` and `erf`, within 4 ulp over their whole range.
//!
//! There are no calls, tables or conversions to integers here, and each `if` only picks between
//! values that are already computed. That is what lets a loop around them become vector code. None
//! depends on a multiply-add being fused.

use core::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::ieee::Ieee;

/// Horner's rule in `x²`, two coefficients at a time, which halves the chain of operations.
#[inline(always)]
pub(super) fn polynomial<W: Ieee, const FMA: bool>(x: W, coefficients: &[W]) -> W {
    let mut degree = (coefficients.len() - 1) & !1;
    let mut sum = coefficients[degree];
    if degree + 1 < coefficients.len() {
        sum = coefficients[degree + 1].times_plus::<FMA>(x, sum);
    }
    while degree > 0 {
        degree -= 2;
        let pair = coefficients[degree + 1].times_plus::<FMA>(x, coefficients[degree]);
        sum = sum.times_plus::<FMA>(x * x, pair);
    }
    sum
}

/// `x` or `limit`, whichever is lower; NaN stays.
#[inline(always)]
pub(super) fn at_most<W: Ieee>(x: W, limit: W) -> W {
    if x > limit { limit } else { x }
}

/// `x` or `limit`, whichever is higher; NaN stays.
#[inline(always)]
pub(super) fn at_least<W: Ieee>(x: W, limit: W) -> W {
    if x < limit { limit } else { x }
}

/// `magnitude`, which is not negative, with the sign of `x`.
#[inline(always)]
pub(super) fn signed_like<W: Ieee>(magnitude: W, x: W) -> W {
    W::with_bits(magnitude.bits() | (x.bits() & W::of(-0.0).bits()))
}

/// `x`, negated if the sign of `other` is set.
#[inline(always)]
pub(super) fn times_sign_of<W: Ieee>(x: W, other: W) -> W {
    W::with_bits(x.bits() ^ (other.bits() & W::of(-0.0).bits()))
}

/// Two to the whole part of a constant.
#[inline(always)]
pub(super) fn two_to<W: Ieee>(exponent: f64) -> W {
    W::of(f64::from_bits(((exponent as i64 + 1023) as u64) << 52))
}

/// `x`, or NaN if `other` is. A comparison's mask of ones is a NaN, so this needs no blend.
#[inline(always)]
pub(super) fn nan_with<W: Ieee>(x: W, other: W) -> W {
    let zeros = W::ZERO.bits();
    W::with_bits(x.bits() | if other.is_nan() { !zeros } else { zeros })
}

/// The power of two at which floats are one apart.
#[inline(always)]
pub(super) fn unit_spaced<W: Ieee>() -> f64 {
    (1u64 << W::FRACTION_BITS) as f64
}

/// The whole number nearest to `x * scale`, and bits that end in that number plus `bias`.
#[inline(always)]
pub(super) fn nearest_whole<W: Ieee, const FMA: bool>(x: W, scale: f64, bias: f64) -> (W, W::Bits) {
    let shift = W::of(1.5 * unit_spaced::<W>() + bias);
    let shifted = x.times_plus::<FMA>(W::of(scale), shift);
    (shifted - shift, shifted.bits())
}

/// The power of two whose stored exponent is the end of `bits`.
#[inline(always)]
pub(super) fn power_of_two<W: Ieee>(bits: W::Bits) -> W {
    W::with_bits(bits << W::FRACTION_BITS)
}

/// `scale * exp(r)`, for `|r| <= ln(2) / 2`.
#[inline(always)]
fn scaled_exp<W: Ieee, const FMA: bool>(r: W, scale: W) -> W {
    polynomial::<W, FMA>(r, W::EXP).times_plus::<FMA>(r * r, r).times_plus::<FMA>(scale, scale)
}

/// `exp` of NaN or of a number whose result is normal, as if `x` had first been rounded once more.
#[inline(always)]
fn exp_of_rounded<W: Ieee, const FMA: bool>(x: W) -> W {
    let (n, bits) = nearest_whole::<W, FMA>(x, LOG2_E, W::BIAS);
    scaled_exp::<W, FMA>(n.times_plus::<FMA>(W::of(-LN_2), x), power_of_two(bits))
}

#[inline(always)]
pub(super) fn decay<W: Ieee, const FMA: bool>(x: W) -> W {
    // At this limit the power of two has a stored exponent of 0, and so is zero.
    exp_of_rounded::<W, FMA>(at_least(x, W::of(-W::BIAS * LN_2)))
}

/// `exp` of NaN or a number in `EXP_RANGE`.
#[inline(always)]
fn exp_in_range<W: Ieee, const FMA: bool>(x: W) -> W {
    let (n, bits) = nearest_whole::<W, FMA>(x, LOG2_E, 2.0 * W::BIAS);
    let r = n.times_plus::<FMA>(-W::LN_2.1, n.times_plus::<FMA>(-W::LN_2.0, x));
    // `2^n` is applied in two halves, because at either end of the range it is not a normal number.
    let half = bits >> 1;
    scaled_exp::<W, FMA>(r, power_of_two(half)) * power_of_two(bits - half)
}

#[inline(always)]
pub(super) fn exp<W: Ieee, const FMA: bool>(x: W) -> W {
    exp_in_range::<W, FMA>(at_most(at_least(x, W::EXP_RANGE.0), W::EXP_RANGE.1))
}

#[inline(always)]
pub(super) fn sigmoid<W: Ieee, const FMA: bool>(x: W) -> W {
    // `exp(-x)` would overflow while the result is still a subnormal number.
    let small = exp_in_range::<W, FMA>(at_least(-x.magnitude(), W::EXP_RANGE.0));
    (if x < W::ZERO { small } else { W::ONE }) / (W::ONE + small)
}

/// With `|x| = r + n ln(2) / 2` and `c = r coth(r)`, `exp(2|x|)` is `2^n (c + r) / (c - r)`. So
/// `tanh |x| = (t + r) / (t + c)` with `t = (2^n - 1) (c + r) / 2`, and `c` needs very few terms.
#[inline(always)]
pub(super) fn tanh<W: Ieee, const FMA: bool>(x: W) -> W {
    let a = at_most(x.magnitude(), W::TANH_LIMIT);
    let (n, bits) = nearest_whole::<W, FMA>(a, 2.0 * LOG2_E, W::BIAS - 1.0);
    // One part of `ln 2` is enough: the error grows with `n`, and its effect shrinks much faster.
    let r = n.times_plus::<FMA>(W::of(-LN_2 / 2.0), a);
    let c = polynomial::<W, FMA>(r * r, W::TANH).times_plus::<FMA>(r * r, W::ONE);
    let (factor, sum) = (power_of_two::<W>(bits) - W::of(0.5), c + r);
    signed_like(factor.times_plus::<FMA>(sum, r) / factor.times_plus::<FMA>(sum, c), x)
}

/// A normal number and a `shift`, such that `x` is that number over `2^shift`.
#[inline(always)]
pub(super) fn normalized<W: Ieee>(x: W) -> (W, W) {
    let scaled = x * W::of(unit_spaced::<W>());
    if x < W::SMALLEST_NORMAL { (scaled, W::of(W::FRACTION_BITS as f64)) } else { (x, W::ZERO) }
}

/// `n` and `f`, such that `x / 2^shift = 2^n (1 + f)` for a positive normal `x`, with `1 + f` between
/// the square roots of 1/2 and 2.
#[inline(always)]
pub(super) fn exponent_and_fraction<W: Ieee>(x: W, shift: W) -> (W, W) {
    let low = W::of(FRAC_1_SQRT_2).bits();
    let exponent = (x.bits() + (W::ONE.bits() - low)) >> W::FRACTION_BITS;
    let f = W::with_bits(x.bits() + W::ONE.bits() - (exponent << W::FRACTION_BITS)) - W::ONE;
    let unit = unit_spaced::<W>();
    (W::with_bits(exponent | W::of(unit).bits()) - (W::of(unit + W::BIAS) + shift), f)
}

/// `ln(x / 2^shift) + small`, for a positive normal `x`.
#[inline(always)]
fn ln_of_normal<W: Ieee, const FMA: bool>(x: W, shift: W, small: W) -> W {
    let (n, f) = exponent_and_fraction(x, shift);
    // `ln(1 + f) = 2 atanh(s)`, whose first term `2s` is `f - s f`. That leaves `f`, which is exact, in front.
    let s = f / (f + W::of(2.0));
    let tail = polynomial::<W, FMA>(s * s, W::LN).times_plus::<FMA>(s * s, -f);
    let rest = tail.times_plus::<FMA>(s, n.times_plus::<FMA>(W::LN_2.1, small));
    n.times_plus::<FMA>(W::LN_2.0, f + rest)
}

/// The logarithm of `x`, given a finite `ln` that is right if `x` is positive and finite.
#[inline(always)]
pub(super) fn unless_special<W: Ieee>(ln: W, x: W) -> W {
    // Adding the exception keeps it off the long chain that computes `ln`.
    let special = if x < W::HIGHEST { W::ZERO } else { x };
    let special = if x == W::ZERO { W::LOWEST } else { special };
    ln + if x < W::ZERO { W::of(f64::NAN) } else { special }
}

#[inline(always)]
pub(super) fn ln<W: Ieee, const FMA: bool>(x: W) -> W {
    let (normal, shift) = normalized(x);
    unless_special(ln_of_normal::<W, FMA>(normal, shift, W::of(-0.0)), x)
}

#[inline(always)]
pub(super) fn ln_1p<W: Ieee, const FMA: bool>(x: W) -> W {
    // What rounding took from the sum comes back through the logarithm's slope.
    let sum = x + W::ONE;
    let lost = (x - (sum - W::ONE)) / sum;
    let lost = if lost.is_nan() { W::ZERO } else { lost };
    let ln = unless_special(ln_of_normal::<W, FMA>(sum, W::ZERO, lost), sum);
    if sum == W::ONE { x } else { ln }
}

#[inline(always)]
pub(super) fn erf<W: Ieee, const FMA: bool>(x: W) -> W {
    let a = at_most(x.magnitude(), W::ERF_LIMIT);
    let near = polynomial::<W, FMA>(a * a, W::ERF_NEAR).times_plus::<FMA>(a, a);
    let far = W::ONE - exp_of_rounded::<W, FMA>(polynomial::<W, FMA>(a - W::ONE, W::ERF_FAR));
    signed_like(if a < W::ONE { near } else { far }, x)
}

/// `(1 + erf(x / sqrt(2))) / 2` would cancel for a negative `x`, so this computes the tail beyond `|x|`.
/// Its error grows as if `x` had first been rounded once more.
#[inline(always)]
pub(super) fn normal_cdf<W: Ieee, const FMA: bool>(x: W) -> W {
    // Long before the limit, the density is zero.
    let a = at_most(x.magnitude(), W::of(64.0));
    let t = W::ONE / (a + W::of(4.0));
    let ratio = polynomial::<W, FMA>(a * t, W::NORMAL_TAIL) * t;
    let tail = exp::<W, FMA>(x * x * W::of(-0.5)) * ratio;
    if x < W::ZERO { tail } else { W::ONE - tail }
}
