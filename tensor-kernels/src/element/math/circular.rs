//! The circular functions and their inverses, in the manner of [`elementary`](super::elementary).
//! They need a fused multiply-add.

use core::f64::consts::FRAC_2_PI;

use super::elementary::{nearest_whole, polynomial, signed_like, times_sign_of, two_to};
use super::ieee::Ieee;

/// Whether three parts of a quarter turn are enough to reduce `x`.
#[inline(always)]
pub(super) fn is_moderate<W: Ieee>(x: W) -> bool {
    x.magnitude() < two_to(W::FRACTION_BITS as f64 / 2.0 + 5.0)
}

/// The sine and cosine of what is left of `|x|` after whole quarter turns, and bits that end in the
/// number of those.
#[inline(always)]
fn reduced<W: Ieee>(x: W) -> (W, W, W::Bits) {
    let a = x.magnitude();
    let (n, turns) = nearest_whole::<W, true>(a, FRAC_2_PI, 0.0);
    let [high, middle, low] = W::QUARTER_TURN;
    let r = n.times_plus::<true>(-middle, n.times_plus::<true>(-high, a));
    let r = n.times_plus::<true>(-low, r);
    let sin = polynomial::<W, true>(r * r, W::SIN).times_plus::<true>(r * r * r, r);
    (sin, polynomial::<W, true>(r * r, W::COS).times_plus::<true>(r * r, W::ONE), turns)
}

/// Whether the bit at `place` is set, as a sign.
#[inline(always)]
fn bit<W: Ieee>(bits: W::Bits, place: usize) -> W {
    W::with_bits(bits << (8 * size_of::<W>() - 1 - place))
}

#[inline(always)]
fn is_odd<W: Ieee>(turns: W::Bits) -> bool {
    bit::<W>(turns, 0).bits() != W::ZERO.bits()
}

#[inline(always)]
pub(super) fn sin<W: Ieee>(x: W) -> W {
    let (sin, cos, turns) = reduced(x);
    times_sign_of(times_sign_of(if is_odd::<W>(turns) { cos } else { sin }, bit(turns, 1)), x)
}

#[inline(always)]
pub(super) fn cos<W: Ieee>(x: W) -> W {
    let (sin, cos, turns) = reduced(x);
    times_sign_of(if is_odd::<W>(turns) { -sin } else { cos }, bit(turns, 1))
}

#[inline(always)]
pub(super) fn tan<W: Ieee>(x: W) -> W {
    let (sin, cos, turns) = reduced(x);
    let (above, below) = if is_odd::<W>(turns) { (-cos, sin) } else { (sin, cos) };
    times_sign_of(above / below, x)
}

/// So many quarter turns, plus `angle`.
#[inline(always)]
fn turned<W: Ieee>(turns: W, angle: W) -> W {
    let [high, middle, _] = W::QUARTER_TURN;
    turns.times_plus::<true>(high, turns.times_plus::<true>(middle, angle))
}

/// `asin |x|` up to a half, and beyond that `acos |x| / 2`, with which of the two it is.
#[inline(always)]
fn small_arc<W: Ieee>(x: W) -> (W, bool) {
    let (a, half) = (x.magnitude(), W::of(0.5));
    let beyond = a > half;
    let square = if beyond { a.times_plus::<true>(-half, half) } else { a * a };
    let root = square.sqrt();
    let sine = if beyond { root } else { a };
    (polynomial::<W, true>(square, W::ASIN).times_plus::<true>(square * sine, sine), beyond)
}

#[inline(always)]
pub(super) fn asin<W: Ieee>(x: W) -> W {
    let (arc, beyond) = small_arc(x);
    signed_like(if beyond { turned(W::ONE, -(arc + arc)) } else { arc }, x)
}

#[inline(always)]
pub(super) fn acos<W: Ieee>(x: W) -> W {
    let (arc, beyond) = small_arc(x);
    let turns = if x < W::ZERO { W::of(2.0) } else { W::ZERO };
    let (turns, arc) = if beyond { (turns, arc + arc) } else { (W::ONE, -arc) };
    turned(turns, times_sign_of(arc, x))
}

#[inline(always)]
pub(super) fn atan<W: Ieee>(x: W) -> W {
    atan2(x, W::ONE)
}

#[inline(always)]
pub(super) fn atan2<W: Ieee>(y: W, x: W) -> W {
    let (rise, run) = (y.magnitude(), x.magnitude());
    let steep = rise > run;
    let ratio = (if steep { run } else { rise }) / (if steep { rise } else { run });
    // Two zeros lie along the axis, and two infinities on the diagonal.
    let tie = if rise == W::ZERO { W::ZERO } else { W::ONE };
    let t = if rise == run { tie } else { ratio };
    let arc = polynomial::<W, true>(t * t, W::ATAN).times_plus::<true>(t * t * t, t);
    let turns = W::ONE - times_sign_of(W::ONE, x);
    let (turns, arc) = if steep { (W::ONE, -arc) } else { (turns, arc) };
    signed_like(turned(turns, times_sign_of(arc, x)), y)
}
