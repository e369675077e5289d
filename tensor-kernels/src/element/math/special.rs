//! `erfc` and `lgamma`, in the manner of [`elementary`](super::elementary). They need a fused
//! multiply-add.

use super::elementary::{at_least, at_most, exp, ln, polynomial};
use super::ieee::Ieee;

#[inline(always)]
pub(super) fn erfc<W: Ieee>(x: W) -> W {
    let (a, centre) = (at_most(x.magnitude(), W::of(28.0)), W::of(3.0));
    let excess = polynomial::<W, true>((a - centre) / (a + centre), W::ERFC);
    // What rounding took from the square comes back through the slope of `exp`.
    let excess = a.times_plus::<true>(-a, a * a).times_plus::<true>(excess + W::ONE, excess);
    let decay = exp::<W, true>(-(a * a));
    let tail = decay.times_plus::<true>(excess, decay) / (a + a + W::ONE);
    let near = W::ONE - polynomial::<W, true>(x * x, W::ERF_NEAR).times_plus::<true>(x, x);
    let far = if x < W::ZERO { W::of(2.0) - tail } else { tail };
    if a < W::of(0.25) { near } else { far }
}

/// Whether [`lgamma`] takes `x`.
#[inline(always)]
pub(super) fn is_positive<W: Ieee>(x: W) -> bool {
    x > W::ZERO
}

#[inline(always)]
pub(super) fn lgamma<W: Ieee>(x: W) -> W {
    const LARGE: f64 = 7.5;
    /// `ln(2 pi) / 2 - 1 / 2`
    const STIRLING_CONSTANT: f64 = 0.418_938_533_204_672_7;

    // A small `x` takes whole steps to `2 + t`, and each step is a factor of the gamma function.
    let t = x - x.round_even();
    let steps = x - t;
    let mut factors = if steps == W::ZERO { x.times_plus::<true>(x, x) } else { x };
    let mut falling = W::ONE;
    for step in 1..6 {
        falling = falling
            * if steps > W::of(f64::from(step + 1)) { x - W::of(step.into()) } else { W::ONE };
    }
    let (rises, large) = (steps < W::of(2.0), x >= W::of(LARGE));
    factors = if rises | large { factors } else { falling };
    let ln = ln::<W, true>(factors);
    let small =
        polynomial::<W, true>(t, W::LGAMMA).times_plus::<true>(t, if rises { -ln } else { ln });

    let inverse = W::ONE / at_least(x, W::of(LARGE));
    let series = polynomial::<W, true>(inverse * inverse, W::STIRLING);
    let rest = series.times_plus::<true>(inverse, W::of(STIRLING_CONSTANT));
    if large { (x - W::of(0.5)).times_plus::<true>(ln - W::ONE, rest) } else { small + W::ZERO }
}
