//! Every row of the table of operations, value and slope, against formulas in f64.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LN_2, LOG2_E, LOG10_E, PI};

use tensor_core::DType;
use tensor_core::prelude::*;

use crate::{Vector, assert_relative, uniform, vector};

const INFINITY: f64 = f64::INFINITY;

/// A format's distance from 1 to the next number, its smallest normal number and its largest.
fn format<T: Float>() -> [f64; 3] {
    match T::DTYPE {
        DType::F16 => [f16::EPSILON, f16::MIN_POSITIVE, f16::MAX].map(f16::to_f64),
        DType::BF16 => [bf16::EPSILON, bf16::MIN_POSITIVE, bf16::MAX].map(bf16::to_f64),
        DType::F32 => [f32::EPSILON, f32::MIN_POSITIVE, f32::MAX].map(f64::from),
        _ => [f64::EPSILON, f64::MIN_POSITIVE, f64::MAX],
    }
}

/// A format's edges, and `count` numbers each of any magnitude and of those where functions bend.
fn arguments<T: Float>(count: usize) -> Vec<f64> {
    let [epsilon, smallest, largest] = format::<T>();
    let mut all = vec![0.0, smallest * epsilon, smallest, 0.5, 1.0, 2.0, 3.0, largest, INFINITY];
    all.extend(
        uniform(1, count, (smallest * epsilon).ln(), largest.ln()).into_iter().map(f64::exp),
    );
    all.extend([3.0, 40.0, 800.0].into_iter().flat_map(|top| uniform(2, count, 0.0, top)));
    all.into_iter().flat_map(|x| [x, -x]).map(|x| T::from_f64(x).to_f64()).collect()
}

/// Whether `found` is within a few units in the last place of what `exact` gives near `x`.
fn is_close<T: Float>(found: T, x: f64, exact: impl Fn(f64) -> f64) -> bool {
    let ([epsilon, smallest, _], found, expected) = (format::<T>(), found.to_f64(), exact(x));
    let rounded = T::from_f64(expected).to_f64();
    if !rounded.is_finite() || !found.is_finite() {
        return found == rounded || found.is_nan() && expected.is_nan();
    }
    // Halves are computed in f32, and rounded once for the value and once more for a slope from it.
    let wide = epsilon.min(f32::EPSILON.into());
    let moved = [-2.0, 2.0].map(|steps| (exact(x * (1.0 + steps * wide)) - expected).abs());
    let moved = moved.into_iter().filter(|x| x.is_finite()).fold(0.0, f64::max);
    let underflow = if epsilon > wide { 2.0 } else { 1024.0 } * smallest * epsilon;
    (found - expected).abs() <= (epsilon + 6.0 * wide) * expected.abs() + moved + underflow
}

fn sigmoid(x: f64) -> f64 {
    if x < 0.0 { x.exp() / (1.0 + x.exp()) } else { 1.0 / (1.0 + (-x).exp()) }
}

fn sigmoid_slope(x: f64) -> f64 {
    sigmoid(x) * sigmoid(-x)
}

/// A product whose limit is 0 where `decaying` is.
fn decayed(x: f64, decaying: f64) -> f64 {
    if decaying == 0.0 { 0.0 } else { x * decaying }
}

fn normal_cdf(x: f64) -> f64 {
    libm::erfc(-x * FRAC_1_SQRT_2) / 2.0
}

fn normal_pdf(x: f64) -> f64 {
    (-x * x / 2.0).exp() / (2.0 * PI).sqrt()
}

/// Twice the argument of the tanh in `gelu_tanh`, and its slope.
fn gate(x: f64) -> (f64, f64) {
    let scale = 2.0 * (2.0 / PI).sqrt();
    (scale * (x + 0.044715 * x * x * x), scale * (1.0 + 3.0 * 0.044715 * x * x))
}

fn sign(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

type Unary<T> = (&'static str, fn(&Vector<T>) -> Vector<T>, fn(f64) -> f64, Option<fn(f64) -> f64>);

fn unary_rows<T: Float>() -> Vec<Unary<T>> {
    macro_rules! rows {
        ($($method:ident: $value:expr, $slope:expr;)*) => {
            vec![$((stringify!($method), |x| x.$method(), $value, $slope)),*]
        };
    }
    rows! {
        negate: |x| -x, Some(|_| -1.0);
        abs: f64::abs, Some(sign);
        sign: sign, Some(|_| 0.0);
        square: |x| x * x, Some(|x| 2.0 * x);
        sqrt: f64::sqrt, Some(|x| 0.5 / x.sqrt());
        rsqrt: |x| 1.0 / x.sqrt(), Some(|x| -0.5 / x.sqrt() / x);
        recip: f64::recip, Some(|x| -1.0 / x / x);
        exp: f64::exp, Some(f64::exp);
        ln: f64::ln, Some(f64::recip);
        ln_1p: f64::ln_1p, Some(|x| 1.0 / (1.0 + x));
        sin: f64::sin, Some(f64::cos);
        cos: f64::cos, Some(|x| -x.sin());
        tanh: f64::tanh, Some(|x| x.cosh().recip().powi(2));
        sigmoid: sigmoid, Some(sigmoid_slope);
        erf: libm::erf, Some(|x| FRAC_2_SQRT_PI * (-x * x).exp());
        // TensorFlow's NaN at minus infinity is in the conformance corpus.
        gelu: |x| x * normal_cdf(x), Some(|x| normal_cdf(x) + decayed(x, normal_pdf(x)));
        gelu_tanh: |x| decayed(x, sigmoid(gate(x).0)),
            Some(|x| sigmoid(gate(x).0) + decayed(x * gate(x).1, sigmoid_slope(gate(x).0)));
        silu: |x| decayed(x, sigmoid(x)), Some(|x| sigmoid(x) + decayed(x, sigmoid_slope(x)));
        softplus: |x| x.max(0.0) + (-x.abs()).exp().ln_1p(), Some(sigmoid);
        relu: |x| x.max(0.0), Some(|x| f64::from(x > 0.0));
        relu6: |x| x.clamp(0.0, 6.0), Some(|x| f64::from(x > 0.0 && x < 6.0));
        elu: |x| if x < 0.0 { x.exp_m1() } else { x }, Some(|x| x.min(0.0).exp());
        tan: f64::tan, Some(|x| 1.0 + x.tan().powi(2));
        asin: f64::asin, Some(|x| x.mul_add(-x, 1.0).sqrt().recip());
        acos: f64::acos, Some(|x| -x.mul_add(-x, 1.0).sqrt().recip());
        atan: f64::atan, Some(|x| if x.abs() > 1e20 { 1.0 / x / x } else { 1.0 / (1.0 + x * x) });
        sinh: f64::sinh, Some(f64::cosh);
        cosh: f64::cosh, Some(f64::sinh);
        asinh: |x| if x.abs() > 1e20 { (x.abs().ln() + LN_2).copysign(x) } else { x.asinh() },
            Some(|x| x.hypot(1.0).recip());
        acosh: |x| if x > 1e20 { x.ln() + LN_2 } else { x.acosh() },
            Some(|x| if x > 1e20 { 1.0 / x } else { x.mul_add(x, -1.0).sqrt().recip() });
        atanh: |x| (x.ln_1p() - (-x).ln_1p()) / 2.0, Some(|x| x.mul_add(-x, 1.0).recip());
        exp_m1: f64::exp_m1, Some(f64::exp);
        log2: f64::log2, Some(|x| LOG2_E / x);
        log10: f64::log10, Some(|x| LOG10_E / x);
        erfc: libm::erfc, Some(|x| -FRAC_2_SQRT_PI * (-x * x).exp());
        lgamma: libm::lgamma, None;
        trunc: f64::trunc, None;
        floor: f64::floor, None;
        ceil: f64::ceil, None;
        round: f64::round_ties_even, None;
        conj: |x| x, Some(|_| 1.0);
    }
}

fn sweep_unary<T: Float>() -> Vec<String> {
    let (points, mut wrong) = (arguments::<T>(200), Vec::new());
    let x = vector::<T>(&points);
    for (name, function, value, slope) in unary_rows::<T>() {
        let mut check = |what: &str, found: Vector<T>, exact: fn(f64) -> f64| {
            let mut pairs = points.iter().zip(found.to_vec());
            // Outside a function's domain, its slope is not defined.
            let defined = |x: f64| what == "value" || !value(x).is_nan();
            if let Some((x, y)) = pairs.find(|&(&x, y)| defined(x) && !is_close(y, x, exact)) {
                wrong.push(format!(
                    "{} {name}({x:e}): {what} {y:?}, not {:e}",
                    T::DTYPE,
                    exact(*x)
                ));
            }
        };
        check("value", function(&x), value);
        if let Some(slope) = slope {
            check("slope", value_and_grad(&x, |x| function(x).sum(..)).1, slope);
        }
        assert!(function(&vector(&[f64::NAN])).is_nan().all(..).item(), "{name} loses a NaN");
    }
    wrong
}

#[test]
fn every_function_of_one_operand_and_its_slope_hold_over_the_whole_range() {
    let sweeps = [sweep_unary::<f16>, sweep_unary::<bf16>, sweep_unary::<f32>, sweep_unary::<f64>];
    let wrong = sweeps.map(|sweep| sweep()).concat();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn floor_mod(a: f64, b: f64) -> f64 {
    if a % b != 0.0 && (a < 0.0) != (b < 0.0) { a % b + b } else { a % b }
}

/// The floor of the quotient as it is rounded, in f32 or in f64.
fn floor_div<T: Float>(a: f64, b: f64) -> f64 {
    if T::DTYPE == DType::F64 { a / b } else { f64::from((a / b) as f32) }.floor()
}

fn power_slope(a: f64, b: f64) -> f64 {
    let slope = decayed(b, (a + 0.0).powf(b - 1.0));
    if slope.is_infinite() && a > 0.0 && a < 1.0 { b * a.powf(b) / a } else { slope }
}

/// The slope of `hypot` by `a`, which counts as 0 at the origin and at infinity.
fn cosine(a: f64, b: f64) -> f64 {
    let unit = a.abs().max(b.abs());
    if unit == 0.0 || unit == INFINITY { 0.0 } else { a / unit / (a / unit).hypot(b / unit) }
}

/// The slope of `atan2` by `a`, likewise.
fn turn(a: f64, b: f64) -> f64 {
    let unit = a.abs().max(b.abs());
    if unit == 0.0 || unit == INFINITY {
        return 0.0;
    }
    let rest = (a / unit).powi(2) + (b / unit).powi(2);
    if unit < 1.0 { b * 1e20 / unit / rest / (unit * 1e20) } else { b / unit / rest / unit }
}

/// The difference as it is rounded, in f32 or in f64.
fn gap<T: Float>(a: f64, b: f64) -> f64 {
    let gap = if a == b { 0.0 } else { a - b };
    if T::DTYPE == DType::F64 { gap } else { f64::from(gap as f32) }
}

type Exact = fn(f64, f64) -> f64;
type Binary<T> = (&'static str, fn(&Vector<T>, &Vector<T>) -> Vector<T>, Exact, Option<[Exact; 2]>);

fn binary_rows<T: Float>() -> Vec<Binary<T>> {
    macro_rules! rows {
        ($($method:ident: $value:expr, $slopes:expr;)*) => {
            vec![$((stringify!($method), |a, b| a.$method(b).unwrap(), $value, $slopes)),*]
        };
    }
    rows! {
        try_add: |a, b| a + b, Some([|_, _| 1.0, |_, _| 1.0]);
        try_sub: |a, b| a - b, Some([|_, _| 1.0, |_, _| -1.0]);
        try_mul: |a, b| a * b, Some([|_, b| b, |a, _| a]);
        try_mul_no_nan: |a, b| if a == 0.0 { 0.0 } else { decayed(a, b) }, Some([|_, b| b, |a, _| a]);
        try_div: |a, b| a / b, Some([|_, b| 1.0 / b, |a, b| -a / b / b]);
        try_floor_div: floor_div::<T>, None;
        try_floor_mod: floor_mod, Some([|_, _| 1.0, |a, b| -floor_div::<T>(a, b)]);
        try_pow: f64::powf, Some([
            |a, b| if b == 0.0 { 0.0 } else { power_slope(a, b) },
            |a, b| if a > 0.0 && a != 1.0 { decayed(a.ln(), a.powf(b)) } else { 0.0 },
        ]);
        try_maximum: f64::max, Some([|a, b| f64::from(a >= b), |a, b| f64::from(a < b)]);
        try_minimum: f64::min, Some([|a, b| f64::from(a <= b), |a, b| f64::from(a > b)]);
        try_atan2: f64::atan2, Some([turn, |a, b| -turn(b, a)]);
        try_hypot: f64::hypot, Some([cosine, |a, b| cosine(b, a)]);
        try_logaddexp: |a, b| a.max(b) + (-gap::<T>(a, b).abs()).exp().ln_1p(),
            Some([|a, b| sigmoid(gap::<T>(a, b)), |a, b| sigmoid(gap::<T>(b, a))]);
        try_copysign: f64::copysign, Some([|a, b| sign(a) * b.signum(), |_, _| 0.0]);
        try_leaky_relu: |a, b| if a > 0.0 { a } else if a == 0.0 { 0.0 } else { decayed(a, b) },
            Some([|a, b| if a > 0.0 { 1.0 } else { b }, |a, _| a.min(0.0)]);
    }
}

fn sweep_binary<T: Float>() -> Vec<String> {
    let (points, mut wrong) = (arguments::<T>(10), Vec::new());
    let (a, b): (Vec<f64>, Vec<f64>) =
        points.iter().flat_map(|&a| points.iter().map(move |&b| (a, b))).unzip();
    let operands = (vector::<T>(&a), vector::<T>(&b));
    for (name, function, value, slopes) in binary_rows::<T>() {
        let mut check = |what: &str, found: Vector<T>, exact: Exact| {
            let is_wrong = |&((&a, &b), y): &((&f64, &f64), T)| {
                let defined = what == "value" || !value(a, b).is_nan();
                // Only these are moved by the rounding of an operand: a power takes 1 from `b`, and
                // the logarithm of a sum near 1 cancels.
                let moves = name == "try_pow" || (name, what) == ("try_logaddexp", "value");
                let near = |moved: f64| exact(a, if moves { moved } else { b });
                defined && !is_close(y, b, near)
            };
            for ((&a, &b), y) in a.iter().zip(&b).zip(found.to_vec()).filter(is_wrong).take(3) {
                let expected = exact(a, b);
                wrong.push(format!(
                    "{} {name}({a:e}, {b:e}): {what} {y:?}, not {expected:e}",
                    T::DTYPE
                ));
            }
        };
        check("value", function(&operands.0, &operands.1), value);
        if let Some([left, right]) = slopes {
            let (_, found) = value_and_grad(&operands, |(a, b)| function(a, b).sum(..));
            check("left slope", found.0, left);
            check("right slope", found.1, right);
        }
    }
    wrong
}

#[test]
fn every_function_of_two_operands_and_its_slopes_hold_over_the_whole_range() {
    let sweeps =
        [sweep_binary::<f16>, sweep_binary::<bf16>, sweep_binary::<f32>, sweep_binary::<f64>];
    let wrong = sweeps.map(|sweep| sweep()).concat();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn slope(x: f32, function: impl Fn(&Tensor<f32, shape![]>) -> Tensor<f32, shape![]>) -> f32 {
    value_and_grad(&scalar(x), function).1.item()
}

#[test]
fn slopes_reach_their_limits() {
    assert_eq!(slope(0.0, |x| x.pow(0.0)), 0.0);
    assert_eq!(slope(2e7, |x| x.silu()), 1.0);
    assert_eq!(slope(1e20, |x| x.gelu_tanh()), 1.0);
}

#[test]
fn a_zero_wins_over_an_infinite_slope_or_gradient() {
    let guarded = |x: &Tensor<f32, shape![2]>| x.greater(0.0).select(x.sqrt(), 0.0).sum(..);
    assert_eq!(value_and_grad(&tensor![-1.0, 4.0], guarded).1, tensor![0.0, 0.25]);
    assert_eq!(slope(-1.0, |x| x.relu().sqrt()), 0.0);

    let rows = tensor![[0.0, 0.0], [3.0, 4.0]];
    let by_norm = value_and_grad(&rows, |x| x.norm(axis![1]).sum(..)).1;
    let written_out = value_and_grad(&rows, |x| (x * x).sum(axis![1]).sqrt().sum(..)).1;
    assert_relative(&by_norm, &[0.0, 0.0, 0.6, 0.8], 2e-7);
    assert_relative(&written_out, &[0.0, 0.0, 0.6, 0.8], 2e-7);
}

#[test]
fn a_small_gradient_tames_a_slope_that_would_overflow() {
    let p = 1e-40f32;
    assert_relative(&scalar(slope(p, |p| p * p.ln())), &[f64::from(p).ln() + 1.0], 1e-6);
}

#[test]
fn the_slope_of_lgamma_is_digamma_on_both_sides_of_zero() {
    const EULER: f64 = 0.5772156649015329;
    let (half, harmonic) = (-EULER - 2.0 * LN_2, (1..100).map(|k| 1.0 / f64::from(k)).sum::<f64>());
    let x = [1.0, 0.5, 100.0, 0.25, -0.75, -2.5, 1e-20, 1e35, INFINITY];
    let quarter = -EULER - PI / 2.0 - 3.0 * LN_2;
    let expected = [
        [-EULER, half, harmonic - EULER, quarter, quarter + 4.0 / 3.0].as_slice(),
        &[half + 2.0 + 2.0 / 3.0 + 0.4, -1e20, 1e35f64.ln(), INFINITY],
    ]
    .concat();
    assert_relative(
        &value_and_grad(&vector::<f64>(&x), |x| x.lgamma().sum(..)).1,
        &expected,
        2e-15,
    );
    assert_relative(&value_and_grad(&vector::<f32>(&x), |x| x.lgamma().sum(..)).1, &expected, 1e-6);
}

#[test]
fn next_after_takes_one_step_in_the_elements_own_type() {
    fn check<T: Float>() {
        let [epsilon, smallest, largest] = format::<T>();
        let from = vector::<T>(&[1.0, 1.0, -1.0, 0.0, -0.0, largest, INFINITY, 2.0]);
        let to = vector::<T>(&[2.0, -2.0, 0.0, -1.0, 1.0, INFINITY, 0.0, 2.0]);
        let (below, least) = (1.0 - epsilon / 2.0, smallest * epsilon);
        let expected = [1.0 + epsilon, below, -below, -least, least, INFINITY, largest, 2.0];
        assert_relative(&from.next_after(&to), &expected, 0.0);
        assert!(from.next_after(T::from_f64(f64::NAN)).is_nan().all(..).item());
    }
    [check::<f16>, check::<bf16>, check::<f32>, check::<f64>].iter().for_each(|check| check());
}

#[test]
fn signs_of_zeros_and_infinities_are_seen_and_kept() {
    let x = tensor![0.0, -0.0, f32::NEG_INFINITY, f32::MAX];
    assert_eq!(x.is_sign_negative(), tensor![false, true, true, false]);
    assert_eq!(x.is_infinite(), tensor![false, false, true, false]);
    let z = x.reverse(..).complex(&x);
    assert!(z.imag().iter().zip(x.iter()).all(|(a, b)| a.to_bits() == b.to_bits()));
    assert_eq!(z.real(), x.reverse(..));
    assert_eq!(z.angle()[1], -std::f32::consts::PI);
}

#[test]
fn integers_have_rusts_bitwise_operators_and_any_shift_that_is_not_negative() {
    fn low_bits<T: tensor_core::Integer>(x: &Tensor<T, shape![2]>) -> Tensor<T, shape![2]> {
        x & !(x >> T::ONE << T::ONE)
    }
    let mut x = tensor![i8: 0b0110, -127];
    assert_eq!(low_bits(&x), tensor![i8: 0, 1]);
    assert_eq!((&x | 3, &x ^ [4, -1]), (tensor![i8: 7, -125], tensor![i8: 2, 126]));
    assert_eq!((&x << [8, 7], &x >> 127), (tensor![i8: 0, -128], tensor![i8: 0, -1]));
    assert_eq!(tensor![u64: 1, 1] << [63, 1 << 32], tensor![u64: 1 << 63, 0]);
    assert_eq!(x.try_shl_assign([1, -1]).unwrap_err().to_string(), "shl: a shift is negative");
    x &= 7;
    x <<= 1;
    assert_eq!(x, tensor![i8: 12, 2]);
    assert_eq!(!(tensor![true, false] ^ true), tensor![true, false]);
}
