use std::vec::Vec;

use num_complex::{Complex32, Complex64};

use super::ieee::Ieee;
use super::*;
use crate::element::cast;
use crate::testing::Rng;

/// A function in both formats, without and with FMA, and libm's in f64.
struct Function {
    name: &'static str,
    single: [fn(f32) -> f32; 2],
    double: [fn(f64) -> f64; 2],
    reference: fn(f64) -> f64,
}

macro_rules! function {
    ($name:ident, $reference:expr) => {
        Function {
            name: stringify!($name),
            single: [elementary::$name::<_, false>, elementary::$name::<_, true>],
            double: [elementary::$name::<_, false>, elementary::$name::<_, true>],
            reference: $reference,
        }
    };
}

const EXP: Function = function!(exp, libm::exp);
const LN: Function = function!(ln, libm::log);
const LN_1P: Function = function!(ln_1p, libm::log1p);
const TANH: Function = function!(tanh, libm::tanh);
const ERF: Function = function!(erf, libm::erf);
const SIGMOID: Function =
    function!(sigmoid, |x| { if x < -40.0 { libm::exp(x) } else { 1.0 / (1.0 + libm::exp(-x)) } });

/// Panics unless `got` is within 4 units in its format's last place. NaN, infinities and the signs
/// of zeros must match.
fn assert_close<W: Ieee>(name: &str, x: W, got: W, want: f64) {
    let (x, got, rounded): (f64, f64, f64) = (cast(x), cast(got), cast(W::of(want)));
    let binade = f64::from_bits(want.to_bits() & f64::INFINITY.to_bits());
    let ulp = binade.max(cast(W::SMALLEST_NORMAL)) / (1u64 << W::FRACTION_BITS) as f64;
    let close = match rounded {
        _ if want.is_nan() => got.is_nan(),
        _ if rounded.is_infinite() || want == 0.0 && x == 0.0 => got.to_bits() == rounded.to_bits(),
        _ => (got - want).abs() <= 4.0 * ulp,
    };
    assert!(close, "{name}({x:e}) is {want:e}, not {got:e}");
}

/// The edges of a format, any bit patterns, and numbers at the scales where the functions bend.
fn arguments<W: Ieee>(from_bits: fn(u64) -> W) -> Vec<W> {
    let rng = &mut Rng::new(30);
    let largest = W::with_bits(W::HIGHEST.bits() - from_bits(1).bits());
    let edges =
        [W::ZERO, from_bits(1), W::SMALLEST_NORMAL, W::ONE, largest, W::HIGHEST, W::of(f64::NAN)];
    let mut all: Vec<W> = edges.into_iter().flat_map(|x| [x, -x]).collect();
    for _ in 0..3000 {
        all.extend([from_bits(rng.bits()), from_bits(rng.bits() % (1 << W::FRACTION_BITS))]);
        all.extend(
            [0.01, 0.5, 2.0, 7.0, 25.0, 110.0, 750.0].map(|top| W::of(rng.uniform(-top, top))),
        );
    }
    all
}

#[test]
fn f32_functions_are_within_4_ulp_of_libm_in_f64() {
    for x in arguments(|bits| f32::from_bits(bits as u32)) {
        for f in [EXP, LN, LN_1P, TANH, SIGMOID, ERF] {
            let want = (f.reference)(x.into());
            f.single.iter().for_each(|ours| assert_close(f.name, x, ours(x), want));
        }
    }
}

#[test]
fn f64_functions_are_within_4_ulp_of_libm() {
    for x in arguments(f64::from_bits) {
        for f in [EXP, LN, LN_1P, TANH, SIGMOID, ERF] {
            let want = (f.reference)(x);
            f.double.iter().for_each(|ours| assert_close(f.name, x, ours(x), want));
        }
    }
}

#[test]
fn f64_functions_are_within_4_ulp_of_50_digit_values_at_their_seams() {
    // From mpmath.
    #[expect(clippy::approx_constant, reason = "the seams lie beside such constants")]
    let cases = [
        (EXP, -744.0, 1e-323),
        (EXP, -0.3466, 0.7070881069410189),
        (EXP, 0.3466, 1.4142509118505286),
        (EXP, 709.78, 1.7928227943945155e+308),
        (LN, 5e-324, -744.4400719213812),
        (LN, 0.7071, -0.346583180371942),
        (LN, 1.0001, 9.999500033329732e-05),
        (LN, 1.4143, 0.34663470904431704),
        (LN_1P, -0.999, -6.907755278982136),
        (LN_1P, 1e-10, 9.999999999500001e-11),
        (LN_1P, 0.41, 0.3435897043900769),
        (LN_1P, 3000000000000000.0, 35.6373886835788),
        (TANH, 1e-09, 1e-09),
        (TANH, 0.1734, 0.17168274553941867),
        (TANH, 0.52, 0.477700012168498),
        (TANH, 17.0, 0.9999999999999966),
        (SIGMOID, -740.0, 4.2e-322),
        (SIGMOID, -36.5, 1.4068617124461467e-16),
        (SIGMOID, -0.35, 0.4133824210826699),
        (SIGMOID, 2.0, 0.8807970779778824),
        (ERF, 1e-300, 1.1283791670955126e-300),
        (ERF, 0.999, 0.8422852702064969),
        (ERF, 1.001, 0.8431154854780762),
        (ERF, 5.5, 0.9999999999999927),
    ];
    for (f, x, want) in cases {
        f.double.iter().for_each(|ours| assert_close(f.name, x, ours(x), want));
    }
}

#[test]
fn saturating_functions_reach_their_limits_exactly() {
    fn check<W: FloatMath>() {
        let (low, high) = (W::LOWEST, W::HIGHEST);
        assert!(low.exp::<false>() == W::ZERO && W::ZERO.exp::<false>() == W::ONE);
        assert!(low.tanh::<false>() == -W::ONE && high.tanh::<false>() == W::ONE);
        assert!(low.erf::<false>() == -W::ONE && high.erf::<false>() == W::ONE);
        assert!(low.sigmoid::<false>() == W::ZERO && high.sigmoid::<false>() == W::ONE);
        assert!(W::ONE.ln::<false>() == W::ZERO);
    }
    check::<f32>();
    check::<f64>();
}

#[test]
#[cfg(feature = "std")]
fn times_plus_rounds_once_only_with_fma() {
    let x = 1.0 + f32::EPSILON;
    let product = x * x;
    assert_eq!(x.times_plus::<true>(x, -product), f32::EPSILON * f32::EPSILON);
    assert_eq!(x.times_plus::<false>(x, -product), 0.0);
}

#[test]
fn complex_functions_match_their_textbook_forms_at_ordinary_sizes() {
    let rng = &mut Rng::new(31);
    for _ in 0..300 {
        let [z, w] =
            [(); 2].map(|()| Complex64::new(rng.uniform(-2.0, 2.0), rng.uniform(-2.0, 2.0)));
        let pairs = [
            (z.over(w), z / w),
            (Analytic::tanh::<false>(z), z.sinh() / z.cosh()),
            (z.ln_1p::<false>(), Complex64::ln(z + 1.0)),
            (z.sigmoid::<false>(), 1.0 / (1.0 + Complex64::exp(-z))),
        ];
        for (got, want) in pairs {
            assert!((got - want).norm() <= 1e-13 * want.norm(), "{got} is not {want} at {z}");
        }
    }
}

#[test]
fn complex_functions_survive_sizes_that_overflow_or_cancel_in_the_textbook_forms() {
    let c = Complex32::new;
    for scale in [2f32.powi(100), 2f32.powi(-100)] {
        assert_eq!((c(3.0, 1.0) * scale).over(c(1.0, 1.0) * scale), c(2.0, -1.0));
    }
    assert_eq!(c(1.0, -1.0).over(c(0.0, 0.0)), c(f32::INFINITY, f32::NEG_INFINITY));
    assert_eq!(Analytic::tanh::<false>(c(-200.0, 1.0)), c(-1.0, 0.0));
    assert_eq!(c(-200.0, 1.0).sigmoid::<false>(), c(0.0, 0.0));
    assert_eq!(c(1e-12, 2e-12).ln_1p::<false>(), c(1e-12, 2e-12));
}
