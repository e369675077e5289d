//! What the `slope` column of the operation table is written in.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, PI};
use core::ops::{Add, Div, Mul, Neg, Sub};

use super::{FloatMath, GATE_CUBIC, GATE_SCALE};

/// A real number, or many. Each required function is the row of the table that has its name.
///
/// A formula may itself be differentiated. So each side of a [`pick`](Self::pick) must be right on
/// an interval, and not only at a point.
pub trait Formula:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The result of a comparison.
    type Mask: Copy;

    /// A constant.
    fn of(value: f64) -> Self;
    /// `then` where `mask` holds, and `otherwise` elsewhere.
    fn pick(mask: Self::Mask, then: Self, otherwise: Self) -> Self;
    fn less(self, other: Self) -> Self::Mask;
    fn less_equal(self, other: Self) -> Self::Mask;
    fn sign(self) -> Self;
    fn sin(self) -> Self;
    fn cos(self) -> Self;
    fn exp(self) -> Self;
    fn ln(self) -> Self;
    fn ln_1p(self) -> Self;
    fn sqrt(self) -> Self;
    fn sinh(self) -> Self;
    fn cosh(self) -> Self;
    fn hypot(self, other: Self) -> Self;
    fn sigmoid(self) -> Self;
    fn erf(self) -> Self;
    fn pow(self, exponent: Self) -> Self;
    fn mul_no_nan(self, other: Self) -> Self;
    /// It counts as a constant when the formula is differentiated.
    fn floor_div(self, divisor: Self) -> Self;

    /// The standard normal distribution function.
    #[inline(always)]
    fn normal_cdf(self) -> Self {
        ((self * Self::of(FRAC_1_SQRT_2)).erf() + Self::of(1.0)) * Self::of(0.5)
    }
}

/// 1 and 0 where `mask` holds, and 0 and 1 elsewhere.
#[inline(always)]
pub fn either<W: Formula>(mask: W::Mask) -> (W, W) {
    let (one, zero) = (W::of(1.0), W::of(0.0));
    (W::pick(mask, one, zero), W::pick(mask, zero, one))
}

/// The standard normal density.
#[inline(always)]
pub fn normal_pdf<W: Formula>(x: W) -> W {
    (x * x * W::of(-0.5)).exp() * W::of(FRAC_2_SQRT_PI * FRAC_1_SQRT_2 / 2.0)
}

/// The sigmoid `s` and its slope, which as `s (1 - s)` would cancel where `s` is near 1.
#[inline(always)]
pub fn logistic<W: Formula>(x: W) -> (W, W) {
    let negative = x.less(W::of(0.0));
    let decay = W::pick(negative, x, -x).exp();
    let larger = W::of(1.0) / (W::of(1.0) + decay);
    let smaller = decay * larger;
    (W::pick(negative, smaller, larger), smaller * larger)
}

/// The slope of `x * sigmoid(u)`, where `u` has the slope `rate`.
#[inline(always)]
pub fn gated_slope<W: Formula>(x: W, u: W, rate: W) -> W {
    let (gate, slope) = logistic(u);
    gate + slope.mul_no_nan(x * rate)
}

/// The slope of the tanh approximation of GELU.
#[inline(always)]
pub fn gelu_tanh_slope<W: Formula>(x: W) -> W {
    let (scale, cubic) = (W::of(GATE_SCALE), W::of(GATE_SCALE * GATE_CUBIC) * x * x);
    gated_slope(x, x * (scale + cubic), scale + W::of(3.0) * cubic)
}

/// The slopes of `a` to the power of `b`. As in TensorFlow, that by `b` is 0 unless `a` is positive.
#[inline(always)]
pub fn power_slopes<W: Formula>(a: W, b: W) -> (W, W) {
    let (zero, one) = (W::of(0.0), W::of(1.0));
    let positive = W::pick(a.less_equal(zero), one, a);
    // Below a half, `b - 1` is rounded, and its power may overflow before the slope does.
    let inside = W::pick(a.less(W::of(f64::INFINITY)), b, one);
    let divided = W::pick(a.less_equal(zero), one, inside).less(W::of(0.5));
    // The sum turns minus zero into zero, whose slope is the one from the right.
    let power = (a + zero).pow(W::pick(divided, b, b - one));
    (b.mul_no_nan(power) / W::pick(divided, a, one), a.pow(b).mul_no_nan(positive.ln()))
}

/// `1 - x²`, without cancelling near 1.
#[inline(always)]
pub fn one_less_square<W: Formula>(x: W) -> W {
    (W::of(1.0) - x) * (W::of(1.0) + x)
}

/// A power of two that moves the point `(a, b)` away from the ends of the range, and the point's
/// distance from the origin after that. At the origin it is 1, so that slopes there are 0.
#[inline(always)]
fn scaled_length<W: Formula>(a: W, b: W) -> (W, W) {
    let (square, one) = (a * a + b * b, W::of(1.0));
    let shrink = W::pick(square.less(W::of(f64::INFINITY)), one, W::of(0.5));
    let scale = W::pick(square.less(one), W::of((1u64 << 54) as f64), shrink);
    let length = (a * scale).hypot(b * scale);
    (scale, W::pick(length.less_equal(W::of(0.0)), one, length))
}

/// The slopes of `hypot`.
#[inline(always)]
pub fn length_slopes<W: Formula>(a: W, b: W) -> (W, W) {
    let (scale, length) = scaled_length(a, b);
    (a * scale / length, b * scale / length)
}

/// The slopes of `atan2`.
#[inline(always)]
pub fn angle_slopes<W: Formula>(y: W, x: W) -> (W, W) {
    let (scale, length) = scaled_length(y, x);
    (x * scale * scale / length / length, -y * scale * scale / length / length)
}

/// The shares of `exp(a)` and `exp(b)` in their sum. Equal infinities have half each.
#[inline(always)]
pub fn shares<W: Formula>(a: W, b: W) -> (W, W) {
    let gap = a - b;
    let gap = W::pick(gap.less_equal(W::of(f64::INFINITY)), gap, W::of(0.0));
    (gap.sigmoid(), (-gap).sigmoid())
}

/// The slope of `lgamma`. Its recurrence leads to where the asymptotic series holds, and each term is
/// taken less its value at the function's positive root, so that nothing cancels there.
pub fn digamma<W: Formula>(x: W) -> W {
    const ROOT: f64 = 1.4616321449683622;
    const STEPS: u8 = 10;
    /// `B(2k) / 2k` for the Bernoulli numbers `B`, from `k = 7` down.
    const SERIES: [f64; 7] =
        [1. / 12., -691. / 32760., 1. / 132., -1. / 240., 1. / 252., -1. / 120., 1. / 12.];
    let (zero, one, far_root) = (W::of(0.0), W::of(1.0), ROOT + f64::from(STEPS));
    let z = W::pick(x.less(zero), one - x, x);
    let finite = W::pick(W::of(1e30).less(z), W::of(1e30), z);
    let (gap, far) = (finite - W::of(ROOT), finite + W::of(STEPS.into()));

    let (mut tail, mut at_root) = (zero, 0.0);
    let (mut sum, inverse_square) = (gap / far * W::of(0.5 / far_root), one / far / far);
    for coefficient in SERIES {
        at_root = (at_root + coefficient) / (far_root * far_root);
        tail = tail * inverse_square + W::of(coefficient) * inverse_square;
    }
    for step in (0..STEPS).rev().map(f64::from) {
        sum = sum + gap / (finite + W::of(step)) / W::of(ROOT + step);
    }
    let positive = sum + (W::of(at_root) - tail) + ((z - W::of(ROOT)) / W::of(far_root)).ln_1p();

    let angle = (x - (x + W::of(0.5)).floor_div(one)) * W::of(PI);
    W::pick(x.less(zero), positive - W::of(PI) * angle.cos() / angle.sin(), positive)
}

/// One element of a vector loop.
///
/// A division waits for the next step, so that a gradient can be multiplied in before it: the
/// slope of `ln` overflows at a subnormal `x`, where the gradient of `x * ln(x)` does not. Every
/// other denominator is the constant 1, which the compiler drops.
#[derive(Clone, Copy)]
pub struct Lane<W, const FMA: bool> {
    numerator: W,
    denominator: W,
}

impl<W: FloatMath, const FMA: bool> Lane<W, FMA> {
    #[inline(always)]
    pub fn new(value: W) -> Self {
        Self { numerator: value, denominator: W::ONE }
    }

    #[inline(always)]
    pub fn get(self) -> W {
        self.numerator / self.denominator
    }

    /// This slope times `gradient`, or zero if either is.
    #[inline(always)]
    pub fn chain(self, gradient: W) -> W {
        let Self { numerator, denominator } = self;
        let flat = (numerator == W::ZERO) | (denominator.magnitude() == W::HIGHEST);
        if flat | (gradient == W::ZERO) { W::ZERO } else { gradient * numerator / denominator }
    }
}

/// Functions of lanes, from functions of their values.
macro_rules! lifted {
    ($($name:ident($x:ident $(, $other:ident)?) = $value:expr;)*) => {$(
        #[inline(always)]
        fn $name(self $(, $other: Self)?) -> Self {
            let $x = self.get();
            $(let $other = $other.get();)?
            Self::new($value)
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident: $name:ident $operands:tt = $value:expr;)*) => {$(
        impl<W: FloatMath, const FMA: bool> $operator for Lane<W, FMA> {
            type Output = Self;

            lifted!($name $operands = $value;);
        }
    )*};
}

operators! {
    Add: add(a, b) = a + b;
    Sub: sub(a, b) = a - b;
    Mul: mul(a, b) = a * b;
    Neg: neg(x) = -x;
}

impl<W: FloatMath, const FMA: bool> Div for Lane<W, FMA> {
    type Output = Self;

    #[inline(always)]
    fn div(self, divisor: Self) -> Self {
        Self { numerator: self.get(), denominator: divisor.get() }
    }
}

impl<W: FloatMath, const FMA: bool> Formula for Lane<W, FMA> {
    type Mask = bool;

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::new(W::of(value))
    }

    #[inline(always)]
    fn pick(mask: bool, then: Self, otherwise: Self) -> Self {
        let (then, otherwise) = (then.get(), otherwise.get());
        Self::new(if mask { then } else { otherwise })
    }

    #[inline(always)]
    fn less(self, other: Self) -> bool {
        self.get() < other.get()
    }

    #[inline(always)]
    fn less_equal(self, other: Self) -> bool {
        self.get() <= other.get()
    }

    lifted! {
        sign(x) = x.sign();
        sin(x) = x.sin::<FMA>();
        cos(x) = x.cos::<FMA>();
        exp(x) = x.exp::<FMA>();
        ln(x) = x.ln::<FMA>();
        ln_1p(x) = x.ln_1p::<FMA>();
        sqrt(x) = x.sqrt();
        sinh(x) = x.sinh::<FMA>();
        cosh(x) = x.cosh::<FMA>();
        hypot(a, b) = a.hypot::<FMA>(b);
        sigmoid(x) = x.sigmoid::<FMA>();
        erf(x) = x.erf::<FMA>();
        normal_cdf(x) = x.normal_cdf::<FMA>();
        pow(a, b) = a.power::<FMA>(b);
        mul_no_nan(a, b) = super::mul_no_nan(a, b);
        floor_div(a, b) = a.floor_div(b);
    }
}
