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
    assert_within(4.0, name, x, got, want);
}

fn assert_within<W: Ieee>(ulps: f64, name: &str, x: W, got: W, want: f64) {
    let (x, got, rounded): (f64, f64, f64) = (cast(x), cast(got), cast(W::of(want)));
    let binade = f64::from_bits(want.to_bits() & f64::INFINITY.to_bits());
    let ulp = binade.max(cast(W::SMALLEST_NORMAL)) / (1u64 << W::FRACTION_BITS) as f64;
    let close = match rounded {
        _ if want.is_nan() => got.is_nan(),
        _ if rounded.is_infinite() || want == 0.0 && x == 0.0 => got.to_bits() == rounded.to_bits(),
        _ => (got - want).abs() <= ulps * ulp,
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

/// Holds the functions that need a fused multiply-add to libm's in f64.
fn check_fused_functions<W: Ieee>(all: &[W]) {
    macro_rules! check {
        ($($ulps:literal $name:ident $reference:expr),*) => {$(
            for &x in all {
                assert_within($ulps, stringify!($name), x, x.$name::<true>(), $reference(cast::<W, f64>(x)));
            }
        )*};
    }
    check! {
        4.0 sin libm::sin, 4.0 cos libm::cos, 4.0 tan libm::tan, 4.0 asin libm::asin, 4.0 acos libm::acos,
        4.0 atan libm::atan, 4.0 sinh libm::sinh, 4.0 cosh libm::cosh, 4.0 asinh libm::asinh,
        4.0 acosh |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }, 4.0 atanh libm::atanh,
        4.0 exp_m1 libm::expm1, 4.0 log2 libm::log2, 4.0 log10 libm::log10, 8.0 erfc libm::erfc

    }
    for x in all.iter().map(|x| x.magnitude()) {
        assert_within(12.0, "lgamma", x, x.lgamma::<true>(), libm::lgamma(cast(x)));
    }
    let edges = all[..14].iter().copied().chain([0.5, 2.0, 3.0, -2.0, -3.0].map(W::of));
    let pairs = edges.clone().flat_map(|a| edges.clone().map(move |b| (a, b)));
    let others = [1, 2, 3, 5].into_iter().flat_map(|gap| all.iter().zip(&all[gap..]));
    let near_one = all.iter().map(|&y| (W::ONE + W::of(0.4) * y.sin::<false>(), y * W::of(3.0)));
    for (a, b) in pairs.chain(others.map(|(&a, &b)| (a, b))).chain(near_one) {
        let (x, y): (f64, f64) = (cast(a), cast(b));
        let name = |name| std::format!("{name} with {y:e} of ");
        assert_within(1.0, &name("pow"), a, a.power::<true>(b), libm::pow(x, y));
        assert_within(4.0, &name("atan2"), a, a.atan2::<true>(b), libm::atan2(x, y));
        assert_within(2.0, &name("hypot"), a, a.hypot::<true>(b), libm::hypot(x, y));
        let [fused, plain] = [a.floor_mod::<true>(b), a.floor_mod::<false>(b)];
        assert!(fused.bits() == plain.bits() || fused.is_nan() && plain.is_nan(), "{x:e} % {y:e}");
    }
}

#[test]
fn functions_that_need_a_fused_multiply_add_keep_their_bounds() {
    // The arguments of the circular functions are hardest beside the multiples of a quarter turn.
    fn with_turns<W: Ieee>(mut all: Vec<W>) -> Vec<W> {
        let turns = (0..3000).map(|i| f64::from(i * i / 200 + i) * core::f64::consts::FRAC_PI_2);
        all.extend(turns.map(W::of));
        all
    }
    check_fused_functions(&with_turns(arguments(|bits| f32::from_bits(bits as u32))));
    check_fused_functions(&with_turns(arguments(f64::from_bits)));
}

#[test]
fn whole_powers_and_their_logarithms_are_exact() {
    fn check<W: Ieee>() {
        for base in 2..200u64 {
            let powers =
                (0..64).map_while(|exponent| Some((exponent, base.checked_pow(exponent)?)));
            for (exponent, power) in powers.filter(|&(_, power)| power >> W::FRACTION_BITS == 0) {
                let [x, y, z]: [W; 3] = [cast(base), cast(exponent), cast(power)];
                assert!(x.power::<true>(y) == z, "{base}^{exponent}");
                assert!(exponent != 2 || z.power::<true>(W::of(0.5)) == x, "the root of {power}");
                assert!(base != 2 || z.log2::<true>() == y, "log2 of {power}");
            }
        }
        for exponent in -37..=38 {
            let power = W::of(std::format!("1e{exponent}").parse().unwrap());
            assert!(power.log10::<true>() == cast(exponent), "log10 of 1e{exponent}");
        }
        assert!(W::ZERO.cos::<true>() == W::ONE && W::ZERO.cosh::<true>() == W::ONE);
        assert!(W::ONE.lgamma::<true>() == W::ZERO && W::of(2.0).lgamma::<true>() == W::ZERO);
    }
    check::<f32>();
    check::<f64>();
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
