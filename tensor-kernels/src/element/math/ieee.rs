//! The two float formats: their bits, and the constants that [`elementary`](super::elementary) needs.
//!
//! Each polynomial is listed from its constant term up. It is the minimax fit to the stated function,
//! weighted by how far an error in it moves the final result: Remez's exchange on 500 Chebyshev
//! points in 50-digit arithmetic, then rounded.

use core::num::Wrapping;
use core::ops::{Add, BitAnd, BitOr, Not, Shl, Shr, Sub};

use super::FloatMath;

/// An IEEE 754 binary format.
pub(super) trait Ieee: FloatMath {
    type Bits: Copy
        + Add<Output = Self::Bits>
        + Sub<Output = Self::Bits>
        + BitAnd<Output = Self::Bits>
        + BitOr<Output = Self::Bits>
        + Not<Output = Self::Bits>
        + Shl<usize, Output = Self::Bits>
        + Shr<usize, Output = Self::Bits>;

    /// The stored bits of the significand.
    const FRACTION_BITS: usize;
    /// The stored exponent of 1.
    const BIAS: f64;
    const SMALLEST_NORMAL: Self;
    /// `ln 2` as a sum. The first part is short enough that its product with any exponent is exact.
    const LN_2: (Self, Self);
    /// `exp` rounds to zero at the first of these, and overflows at the second.
    const EXP_RANGE: (Self, Self);
    /// From here on `tanh` rounds to 1.
    const TANH_LIMIT: Self;
    /// From here on `erf` rounds to 1.
    const ERF_LIMIT: Self;
    /// `(exp(r) - 1 - r) / r²`, for `|r| <= ln(2) / 2`.
    const EXP: &[Self];
    /// `(2 atanh(s) / s - 2) / s²` in `s²`, for `|s| <= 3 - 2 sqrt(2)`.
    const LN: &[Self];
    /// `(r coth(r) - 1) / r²` in `r²`, for `|r| <= ln(2) / 4`.
    const TANH: &[Self];
    /// `erf(x) / x - 1` in `x²`, for `|x| <= 1`.
    const ERF_NEAR: &[Self];
    /// `ln(1 - erf(x))` in `x - 1`, for `x` from 1 to [`ERF_LIMIT`](Self::ERF_LIMIT).
    const ERF_FAR: &[Self];
    /// `(x + 4) exp(x² / 2) erfc(x / sqrt(2)) / 2` in `x / (x + 4)`, from 0 until the `erfc` underflows.
    const NORMAL_TAIL: &[Self];

    fn bits(self) -> Self::Bits;
    fn with_bits(bits: Self::Bits) -> Self;
}

macro_rules! layout {
    ($bits:ty) => {
        type Bits = Wrapping<$bits>;
        const FRACTION_BITS: usize = Self::MANTISSA_DIGITS as usize - 1;
        const BIAS: f64 = (Self::MAX_EXP - 1) as f64;
        const SMALLEST_NORMAL: Self = Self::MIN_POSITIVE;

        #[inline(always)]
        fn bits(self) -> Self::Bits {
            Wrapping(self.to_bits())
        }

        #[inline(always)]
        fn with_bits(bits: Self::Bits) -> Self {
            Self::from_bits(bits.0)
        }
    };
}

impl Ieee for f32 {
    layout!(u32);
    const LN_2: (Self, Self) = (0.69311523, 3.1946183e-5);
    const EXP_RANGE: (Self, Self) = (-105.0, 89.0);
    const TANH_LIMIT: Self = 10.0;
    const ERF_LIMIT: Self = 4.0;
    const TANH: &[Self] = &[0.3333325, -0.02213387];
    const EXP: &[Self] = &[0.49999997, 0.16666543, 0.041667197, 0.008366568, 0.0013882775];
    const LN: &[Self] = &[0.66666776, 0.39977497, 0.2987307];
    const ERF_NEAR: &[Self] =
        &[0.12837912, -0.37612325, 0.1128018, -0.026711311, 0.004917552, -0.00056314253];
    const ERF_FAR: &[Self] =
        &[-1.8496056, -2.6389585, -0.84322697, -0.04102587, 0.009025966, -0.0011504075];
    const NORMAL_TAIL: &[Self] = &[
        2.0,
        -4.3830714,
        5.2336607,
        -3.1900358,
        0.2826741,
        0.7505569,
        -0.15371528,
        -0.2586291,
        0.11786094,
    ];
}

impl Ieee for f64 {
    layout!(u64);
    const LN_2: (Self, Self) = (0.6931471803691238, 1.9082149292705877e-10);
    const EXP_RANGE: (Self, Self) = (-746.0, 710.0);
    const TANH_LIMIT: Self = 20.0;
    const ERF_LIMIT: Self = 6.0;
    const TANH: &[Self] = &[
        0.33333333333333204,
        -0.022222222221607798,
        0.0021164020223429576,
        -0.0002116339255232135,
        2.118691787193252e-05,
    ];
    const EXP: &[Self] = &[
        0.5000000000000006,
        0.16666666666666588,
        0.041666666666576535,
        0.008333333333389523,
        0.0013888888931683013,
        0.0001984126971922562,
        2.4801505092872968e-05,
        2.755740712870947e-06,
        2.762612174317349e-07,
        2.5053993736061207e-08,
    ];
    const LN: &[Self] = &[
        0.6666666666666735,
        0.399999999994111,
        0.28571428743260335,
        0.22222198476251231,
        0.18183569725124826,
        0.15313903641168627,
        0.14797503594145237,
    ];
    const ERF_NEAR: &[Self] = &[
        0.12837916709551256,
        -0.3761263890318352,
        0.11283791670944184,
        -0.026866170643111285,
        0.0052239776061170935,
        -0.0008548325929252699,
        0.00012055293575169437,
        -1.4924712270802138e-05,
        1.6447131209219374e-06,
        -1.6206311144941542e-07,
        1.3710969713754624e-08,
        -7.779449587825871e-10,
    ];
    const ERF_FAR: &[Self] = &[
        -1.8496055099332485,
        -2.6389675142347255,
        -0.8431072563621703,
        -0.04156109796701426,
        0.01003382455368464,
        -0.0019778972387196397,
        0.00023730018951852256,
        2.634130994002311e-05,
        -2.728645079872443e-05,
        9.793611582653789e-06,
        -2.2562955996657773e-06,
        2.973638485394968e-07,
        7.813376238747593e-09,
        -1.3829299265614835e-08,
        3.198157593805629e-09,
        -3.625657564806518e-10,
        1.7400563346647172e-11,
    ];
    const NORMAL_TAIL: &[Self] = &[
        2.0,
        -4.383076486423045,
        5.233847027178282,
        -3.1923040552118795,
        0.29539573789376916,
        0.7160316075156397,
        -0.12029739054056253,
        -0.21805840851067754,
        -0.0005283176504070331,
        0.06254753937510495,
        0.05859780085387467,
        -0.12552111416087516,
        0.26872775784293146,
        -0.5715612601577038,
        0.8848271517046186,
        -1.0372610768434536,
        0.9189207773077208,
        -0.5805207603047601,
        0.24185517927218972,
        -0.05907261046398962,
        0.006393181546130704,
    ];
}
