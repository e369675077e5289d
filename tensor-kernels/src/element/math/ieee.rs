//! The two float formats: their bits, and the constants that their functions need.
//!
//! Each polynomial is listed from its constant term up. It is the minimax fit to the stated function,
//! weighted by how far an error in it moves the final result: Remez's exchange on 500 Chebyshev
//! points in 50-digit arithmetic, then rounded.

use core::num::Wrapping;
use core::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

use super::FloatMath;

/// An IEEE 754 binary format.
pub(super) trait Ieee: FloatMath {
    type Bits: Copy
        + Add<Output = Self::Bits>
        + Sub<Output = Self::Bits>
        + BitAnd<Output = Self::Bits>
        + BitXor<Output = Self::Bits>
        + PartialEq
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
    /// `pi / 2` as a sum.
    const QUARTER_TURN: [Self; 3];
    /// `log10(2)` as a sum.
    const LOG10_2: [Self; 2];
    /// `(sin(r) / r - 1) / r²` in `r²`, for `|r|` up to a little over `pi / 4`.
    const SIN: &[Self];
    /// `(cos(r) - 1) / r²`, likewise.
    const COS: &[Self];
    /// `(atan(t) / t - 1) / t²` in `t²`, for `|t| <= 1`.
    const ATAN: &[Self];
    /// `(asin(s) / s - 1) / s²` in `s²`, for `|s| <= 1/2`.
    const ASIN: &[Self];
    /// `(1 + 2x) exp(x²) erfc(x) - 1` in `(x - 3) / (x + 3)`, from 0 until the `erfc` underflows.
    const ERFC: &[Self];
    /// `lgamma(2 + t) / t`, for `|t| <= 1/2`.
    const LGAMMA: &[Self];
    /// `x` times what Stirling's formula leaves of `lgamma(x)`, in `1 / x²`, for `x >= 7.5`.
    const STIRLING: &[Self];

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
    const SIN: &[Self] = &[-0.16666654, 0.008332083, -0.00019504318];
    const COS: &[Self] = &[-0.5, 0.041666616, -0.0013886497, 2.4366487e-05];
    const ATAN: &[Self] = &[
        -0.33333153,
        0.19993773,
        -0.14211053,
        0.106659986,
        -0.07552205,
        0.043211784,
        -0.016367896,
        0.0029206877,
    ];
    const ASIN: &[Self] = &[0.16666754, 0.074952416, 0.045477092, 0.02414763, 0.042218514];
    const ERFC: &[Self] = &[
        0.2530081,
        -0.1356211,
        -0.04756597,
        0.12964356,
        -0.11921974,
        0.068351425,
        -0.024026314,
        0.0022283858,
        0.0022480083,
        -0.00015822439,
    ];
    const LGAMMA: &[Self] = &[
        0.42278433,
        0.32246703,
        -0.06735222,
        0.020581601,
        -0.007387427,
        0.0028790568,
        -0.0011778428,
        0.000569821,
        -0.00026984967,
    ];
    const STIRLING: &[Self] = &[0.083333254, -0.002760393];
    const QUARTER_TURN: [Self; 3] = [core::f32::consts::FRAC_PI_2, -4.371139e-08, -1.7151245e-15];
    const LOG10_2: [Self; 2] = [core::f32::consts::LOG10_2, -1.4320989e-08];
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
    const SIN: &[Self] = &[
        -0.16666666666666624,
        0.00833333333332004,
        -0.00019841269827855352,
        2.755731299960453e-06,
        -2.5050647783694425e-08,
        1.5890307919908678e-10,
    ];
    const COS: &[Self] = &[
        -0.5,
        0.041666666666666415,
        -0.0013888888888856014,
        2.480158728104905e-05,
        -2.7557312337460135e-07,
        2.087548430742929e-09,
        -1.1348501143853218e-11,
    ];
    const ATAN: &[Self] = &[
        -0.3333333333333307,
        0.1999999999995149,
        -0.14285714282576822,
        0.11111111007075508,
        -0.09090907003844709,
        0.07692279849040505,
        -0.06666404135727146,
        0.05880528272418026,
        -0.0525352056663495,
        0.04722328991423708,
        -0.04219196590758229,
        0.03664226830934442,
        -0.02990442294444737,
        0.021985545009064713,
        -0.013901210492570142,
        0.00719696330396572,
        -0.0028851552416404493,
        0.0008314054784954243,
        -0.00015217898629742095,
        1.3226891190291136e-05,
    ];
    const ASIN: &[Self] = &[
        0.16666666666665383,
        0.07500000000343024,
        0.0446428568234917,
        0.03038195933105039,
        0.022371753525944244,
        0.0173597710831631,
        0.01388459863022409,
        0.012173278500685017,
        0.006510856537716309,
        0.019573896596067224,
        -0.016294055311223136,
        0.03195894983963281,
    ];
    const ERFC: &[Self] = &[
        0.25300805826972966,
        -0.1356211061245806,
        -0.047562294353449754,
        0.12964515870269433,
        -0.1192736634153637,
        0.06830802734618673,
        -0.02377051491732543,
        0.002529391782176093,
        0.0018886903411420236,
        -0.0007798319840443701,
        -0.00010515964538918385,
        0.00012509786397319272,
        4.9486346775739544e-06,
        -2.0095667958542224e-05,
        -7.284722434029419e-07,
        3.461966618889276e-06,
        3.4979528957555124e-07,
        -6.02385837225876e-07,
        -1.31196704388879e-07,
        8.99781187910537e-08,
        3.248161207796857e-08,
        -7.920970245978241e-09,
        -3.965597993440809e-09,
    ];
    const LGAMMA: &[Self] = &[
        0.42278433509846713,
        0.3224670334241133,
        -0.06735230105319576,
        0.020580808427765964,
        -0.007385551028925169,
        0.002890510331841423,
        -0.0011927539013300986,
        0.0005096694951182602,
        -0.00022315497225216895,
        9.94579441248032e-05,
        -4.4923772008200175e-05,
        2.050354435871367e-05,
        -9.456078496079498e-06,
        4.393519385466499e-06,
        -1.9748275013727125e-06,
        8.999048033758574e-07,
        -5.80611092107107e-07,
        2.9770316683175117e-07,
    ];
    const STIRLING: &[Self] = &[
        0.08333333333333284,
        -0.0027777777770022732,
        0.0007936504399825955,
        -0.0005951686637655404,
        0.0008350587312804032,
        -0.0015998358286273306,
    ];
    const QUARTER_TURN: [Self; 3] =
        [core::f64::consts::FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];
    const LOG10_2: [Self; 2] = [core::f64::consts::LOG10_2, -2.8037281277851704e-18];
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
