//! Scalar functions on the wide types: what the rows of the operation table are written in.
//!
//! They are inlined into loops that are compiled once per instruction set, so the float ones avoid
//! branches and calls, and the loops become vector code. `FMA` says whether that set has a fused
//! multiply-add.

mod circular;
mod complex;
mod elementary;
mod float;
mod float16;
pub mod formula;
mod ieee;
mod integer;
mod powers;
mod running;
mod special;
#[cfg(test)]
mod tests;

use core::any::Any;
use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Sub};

pub(crate) use complex::{has_plain_exp, plain_exp};
pub use float::{is_rare, is_rare_remainder};
pub(super) use float16::{f16_from_f32, f16_to_f32};
pub use running::{RunningSum, Scaled};

use super::{Castable, DType, cast};
use crate::derivatives::Derivative;

/// What every number has. Integers wrap.
pub trait Arithmetic: Castable + Copy + PartialEq + Send + Sync + 'static {
    type Magnitude;
    /// What the terms of a mean are summed in: 64 bits for an integer, otherwise `Self`.
    type Total: Arithmetic;
    /// What terms that come one at a time are summed in.
    type Running: RunningSum<Self>;
    const ZERO: Self;
    const ONE: Self;

    fn to_total(self) -> Self::Total;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn negate(self) -> Self;
    fn magnitude(self) -> Self::Magnitude;
    fn sign(self) -> Self;
    fn round_even(self) -> Self;
    /// A negative integer exponent gives an unspecified value; callers refuse it first.
    fn power<const FMA: bool>(self, exponent: Self) -> Self;
    /// A sum divided by the number of its terms. Integers round toward zero, and give 0 for none.
    fn per(self, count: usize) -> Self;

    #[inline(always)]
    fn conj(self) -> Self {
        self
    }

    #[inline(always)]
    fn is_negative(self) -> bool {
        false
    }

    /// Whether a product that came to this kept all its digits. That of integers counts as exact.
    #[inline(always)]
    fn is_in_range(self) -> bool {
        true
    }

    /// The power of two just above a finite float's magnitude, and otherwise 0.
    #[inline(always)]
    fn exponent(self) -> i32 {
        0
    }

    /// A float times 2 to the power of `exponent`.
    #[inline(always)]
    fn shifted(self, _exponent: i32) -> Self {
        self
    }

    /// `self * factor + term`, rounded once if `FMA`.
    #[inline(always)]
    fn times_plus<const FMA: bool>(self, factor: Self, term: Self) -> Self {
        self.times(factor).plus(term)
    }

    /// For a dual number, gives the result `_y` of the table's row `F` the slope that the row states.
    /// That of the steps which computed it can differ at a kink.
    fn mend_unary<F: Derivative<0>>(self, _y: &mut dyn Any) {}

    /// The same for a row of two operands.
    fn mend_binary<F: Derivative<0> + Derivative<1> + 'static>(
        self,
        _other: Self,
        _y: &mut dyn Any,
    ) {
    }
}

/// What integers and real floats have.
pub trait Ordered: Arithmetic<Magnitude = Self> + PartialOrd {
    /// The maximum of nothing: the smallest integer, or minus infinity.
    const LOWEST: Self;
    /// The minimum of nothing.
    const HIGHEST: Self;

    fn is_nan(self) -> bool;
    /// An integer divisor of zero gives an unspecified value; callers refuse it first.
    fn floor_div(self, divisor: Self) -> Self;
    fn floor_mod<const FMA: bool>(self, divisor: Self) -> Self;
    fn floor(self) -> Self;
    fn ceil(self) -> Self;
    /// The maximum, NaN if either is.
    fn larger(self, other: Self) -> Self;
    /// The minimum, NaN if either is.
    fn smaller(self, other: Self) -> Self;
}

/// What `bool` and the integers have.
pub trait BitMath:
    BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self> + Sized
{
}

impl BitMath for bool {}

/// What integers have. A negative shift gives an unspecified value; callers refuse it first.
pub trait Shift: BitMath {
    fn moved_up(self, places: Self) -> Self;
    fn moved_down(self, places: Self) -> Self;
}

/// What real and complex floats have.
pub trait Analytic: Arithmetic {
    fn over(self, divisor: Self) -> Self;
    fn sqrt(self) -> Self;
    fn sin<const FMA: bool>(self) -> Self;
    fn cos<const FMA: bool>(self) -> Self;
    fn exp<const FMA: bool>(self) -> Self;
    fn ln<const FMA: bool>(self) -> Self;
    fn ln_1p<const FMA: bool>(self) -> Self;
    fn tanh<const FMA: bool>(self) -> Self;
    fn sigmoid<const FMA: bool>(self) -> Self;
    fn tan<const FMA: bool>(self) -> Self;
    fn asin<const FMA: bool>(self) -> Self;
    fn acos<const FMA: bool>(self) -> Self;
    fn atan<const FMA: bool>(self) -> Self;
    fn sinh<const FMA: bool>(self) -> Self;
    fn cosh<const FMA: bool>(self) -> Self;
    fn asinh<const FMA: bool>(self) -> Self;
    fn acosh<const FMA: bool>(self) -> Self;
    fn atanh<const FMA: bool>(self) -> Self;
    fn exp_m1<const FMA: bool>(self) -> Self;
    fn log2<const FMA: bool>(self) -> Self;
    fn log10<const FMA: bool>(self) -> Self;
    /// Whether either part is NaN.
    fn has_nan(self) -> bool;
    fn has_infinity(self) -> bool;

    /// A constant.
    #[inline(always)]
    fn of(value: f64) -> Self {
        cast(value)
    }
}

/// What f32 and f64 have.
pub trait FloatMath:
    Ordered
    + Analytic
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    fn erf<const FMA: bool>(self) -> Self;
    /// The standard normal distribution function.
    fn normal_cdf<const FMA: bool>(self) -> Self;
    /// A cheaper `exp` for a difference that is not positive, as in softmax. It may add as much
    /// error as rounding that difference did, and give zero for a subnormal result.
    fn decay<const FMA: bool>(self) -> Self;

    /// See [`mul_no_nan`].
    #[inline(always)]
    fn times_no_nan(self, other: Self) -> Self {
        if (self == Self::ZERO) | (other == Self::ZERO) { Self::ZERO } else { self * other }
    }

    fn erfc<const FMA: bool>(self) -> Self;
    fn lgamma<const FMA: bool>(self) -> Self;
    fn atan2<const FMA: bool>(self, x: Self) -> Self;
    fn hypot<const FMA: bool>(self, other: Self) -> Self;
    fn copysign(self, sign: Self) -> Self;
}

/// The number of the float type `dtype` that comes after `from` on the way to `to`.
#[inline]
pub fn next_after<W: FloatMath>(from: W, to: W, dtype: DType) -> W {
    if from == to || from.is_nan() || to.is_nan() {
        return if from == to { to } else { from + to };
    }
    // Magnitudes count up with their bits.
    let from = if from == W::ZERO { from.copysign(to) } else { from };
    let step = if from == W::ZERO || (from < to) == (from > W::ZERO) { 1 } else { -1 };
    macro_rules! stepped {
        ($t:ty) => {
            cast(<$t>::from_bits(cast::<W, $t>(from).to_bits().wrapping_add_signed(step as _)))
        };
    }
    match dtype {
        DType::F16 => stepped!(half::f16),
        DType::BF16 => stepped!(half::bf16),
        DType::F32 => stepped!(f32),
        _ => stepped!(f64),
    }
}

/// The product, or zero if either factor is.
#[inline(always)]
pub fn mul_no_nan<W: FloatMath>(a: W, b: W) -> W {
    a.times_no_nan(b)
}

/// `2 * sqrt(2 / pi)`
const GATE_SCALE: f64 = core::f64::consts::FRAC_2_SQRT_PI * core::f64::consts::SQRT_2;
/// From Hendrycks and Gimpel's approximation of GELU.
const GATE_CUBIC: f64 = 0.044715;

/// The factor of `x` in the tanh approximation of GELU, by `(1 + tanh u) / 2 = sigmoid(2u)`.
#[inline(always)]
pub fn gelu_gate<W: FloatMath, const FMA: bool>(x: W) -> W {
    (x * (W::of(GATE_SCALE) + W::of(GATE_SCALE * GATE_CUBIC) * x * x)).sigmoid::<FMA>()
}
