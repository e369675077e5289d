//! Fits NIST's 27 nonlinear regression problems by Levenberg-Marquardt, with no derivative written by
//! hand: `cargo run --release --example curve_fit`.

use serde_json::Value;
use tensor_core::prelude::*;

type Vector<T, const N: usize> = Inline<T, shape![N]>;
type Column<T> = Tensor<T, shape![None]>;

/// The parameters near `start` that give the least sum of squared `residuals`.
fn levenberg_marquardt<const N: usize>(
    start: Vector<f64, N>,
    residuals: impl Fn(&Vector<Dual<f64, N>, N>) -> Column<Dual<f64, N>>,
) -> Vector<f64, N> {
    let (mut best, mut damping) = (start, 100.0_f64);
    let (mut errors, mut slopes) = value_and_jacobian(&best, &residuals);
    let mut units = Vector::<f64, N>::full(f64::MIN_POSITIVE);
    for _ in 0..5000 {
        // Each parameter is damped in its own units, which follow its column of the Jacobian.
        units = (units * 0.5).maximum(slopes.norm(axis![0]).to_inline());
        let brake = Inline::<f64, shape![N, N]>::eye() * damping.sqrt();
        let system: Tensor<f64, shape![None, N]> =
            block![[slopes.scale_columns(units.recip())], [brake]];
        let target = concat((&errors, &[0.0; N][..]), axis![0]);
        let trial = best - system.lstsq(target).to_inline() / units;

        let (new_errors, new_slopes) = value_and_jacobian(&trial, &residuals);
        if new_errors.norm(..).item() < errors.norm(..).item() {
            (best, errors, slopes, damping) = (trial, new_errors, new_slopes, damping / 3.0);
        } else if trial == best {
            break;
        } else {
            damping *= 2.0;
        }
    }
    best
}

fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().map_or(Vec::new(), |list| list.iter().filter_map(Value::as_f64).collect())
}

/// From each of the problem's starts, the correct digits in the worst parameter of `model`'s fit.
fn fit<const N: usize>(
    problem: &Value,
    model: fn([Dual<f64, N>; N], [Dual<f64, N>; 2]) -> Dual<f64, N>,
) -> [f64; 2] {
    let x = numbers(problem.get("x").unwrap_or(&problem["x1"]));
    let (x2, y) = (numbers(&problem["x2"]), numbers(&problem["y"]));
    let inputs = |i: usize| [x[i], x2.get(i).copied().unwrap_or(0.0)].map(Dual::constant);
    let parameters = |list| Vector::<f64, N>::new(numbers(list).try_into().expect("N numbers"));
    [0, 1].map(|start| {
        let found = levenberg_marquardt(parameters(&problem["starts"][start]), |b| {
            let residuals = (0..y.len()).map(|i| model(b.into_array(), inputs(i)) - y[i]);
            Vec::from_iter(residuals).into_tensor()
        });
        -(found / parameters(&problem["certified"]) - 1.0).abs().max(..).item().log10()
    })
}

/// The polynomial with these coefficients, from the constant up.
fn polynomial<T: Float>(coefficients: &[T], x: T) -> T {
    coefficients.iter().rfold(T::ZERO, |sum, &coefficient| sum * x + coefficient)
}

/// A ratio of polynomials. The lower one's constant is 1.
fn rational<T: Float, const N: usize>(b: [T; N], [x, _]: [T; 2]) -> T {
    let (upper, lower) = b.split_at(N.div_ceil(2));
    polynomial(upper, x) / (polynomial(lower, x) * x + T::ONE)
}

fn bell<T: Float>(x: T, center: T, width: T) -> T {
    (-((x - center) / width).powi(2)).exp()
}

fn wave<T: Float>(x: T, period: T, cosine: T, sine: T) -> T {
    cosine * (T::TAU * x / period).cos() + sine * (T::TAU * x / period).sin()
}

fn digits(name: &str, p: &Value) -> [f64; 2] {
    match name {
        "Bennett5" => fit(p, |[a, b, c], [x, _]| a * (b + x).powf(-c.recip())),
        "BoxBOD" | "Misra1a" => fit(p, |[a, b], [x, _]| -a * (-b * x).exp_m1()),
        "Chwirut1" | "Chwirut2" => fit(p, |[a, b, c], [x, _]| (-a * x).exp() / (b + c * x)),
        "DanWood" => fit(p, |[a, b], [x, _]| a * x.powf(b)),
        "ENSO" => fit::<9>(p, |b, [x, _]| {
            let yearly = wave(x, Dual::constant(12.0), b[1], b[2]);
            b[0] + yearly + wave(x, b[3], b[4], b[5]) + wave(x, b[6], b[7], b[8])
        }),
        "Eckerle4" => fit(p, |[a, b, c], [x, _]| a / b * bell(x, c, b * 2.0_f64.sqrt())),
        "Gauss1" | "Gauss2" | "Gauss3" => fit::<8>(p, |b, [x, _]| {
            b[0] * (-b[1] * x).exp() + b[2] * bell(x, b[3], b[4]) + b[5] * bell(x, b[6], b[7])
        }),
        "Hahn1" | "Thurber" => fit::<7>(p, rational),
        "Kirby2" => fit::<5>(p, rational),
        "Lanczos1" | "Lanczos2" | "Lanczos3" => {
            fit::<6>(p, |b, [x, _]| b.chunks(2).map(|b| b[0] * (-b[1] * x).exp()).sum())
        }
        "MGH09" => fit(p, |[a, b, c, d], [x, _]| a * x * (x + b) / (x * (x + c) + d)),
        "MGH10" => fit(p, |[a, b, c], [x, _]| a * (b / (x + c)).exp()),
        "MGH17" => fit(p, |[a, b, c, d, e], [x, _]| a + b * (-x * d).exp() + c * (-x * e).exp()),
        "Misra1b" => fit(p, |[a, b], [x, _]| a - a / (b * x / 2.0 + 1.0).powi(2)),
        "Misra1c" => fit(p, |[a, b], [x, _]| a - a / (b * x * 2.0 + 1.0).sqrt()),
        "Misra1d" => fit(p, |[a, b], [x, _]| a * b * x / (b * x + 1.0)),
        "Nelson" => fit(p, |[a, b, c], [x1, x2]| a - b * x1 * (-c * x2).exp()),
        "Rat42" => fit(p, |[a, b, c], [x, _]| a / ((b - c * x).exp() + 1.0)),
        "Rat43" => fit(p, |[a, b, c, d], [x, _]| a / ((b - c * x).exp() + 1.0).powf(d.recip())),
        "Roszman1" => {
            fit(p, |[a, b, c, d], [x, _]| a - b * x - (c / (x - d)).atan() / std::f64::consts::PI)
        }
        _ => panic!("there is no model for {name}"),
    }
}

/// Prints the digits of each run, and counts those that have six.
fn good_runs() -> usize {
    let problems = include_str!("../tests/data/nist/nonlinear.jsonl").lines().map(|line| {
        let problem: Value = serde_json::from_str(line).expect("a line of JSON");
        let name = problem["name"].as_str().expect("a name");
        let [first, second] = digits(name, &problem).map(|digits| digits.clamp(0.0, 11.0));
        println!("{name:10} {first:5.1} {second:5.1}");
        usize::from(first >= 6.0) + usize::from(second >= 6.0)
    });
    problems.sum()
}

fn main() {
    println!("The correct digits in the worst parameter, from each start:");
    println!("{} of 54 runs have six or more", good_runs());
}

#[test]
fn all_but_one_run_reach_the_certified_parameters() {
    assert!(good_runs() >= 53);
}
