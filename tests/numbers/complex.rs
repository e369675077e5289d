use tensor_core::Complex;
use tensor_core::prelude::*;

use crate::{Vector, uniform};

type Complex32 = Complex<f32>;
type Complex64 = Complex<f64>;

fn near(found: f64, expected: f64, tolerance: f64) -> bool {
    found == expected || expected.is_finite() && (found - expected).abs() <= tolerance
}

/// The textbook forms have range and digits to spare in f64, if the error is measured by the modulus.
#[test]
fn complex_f32_functions_hold_over_the_whole_range() {
    let mut parts = vec![0.0, 1e-45, 0.6, 0.8, 1.0, 89.0, 3e38];
    parts.extend(uniform(3, 14, -100.0, 88.0).into_iter().map(|x| x.exp() as f32));
    parts.extend(parts.clone().iter().map(|x| -x));
    let points: Vec<_> =
        parts.iter().flat_map(|&re| parts.iter().map(move |&im| Complex32::new(re, im))).collect();
    let z: Vector<Complex32> = points.clone().into_tensor();
    let others = z.reverse(..) * Complex32::I;
    let rows: [(&str, Vector<Complex32>, fn(Complex64, Complex64) -> Complex64); 14] = [
        ("abs", z.abs().cast(), |z, _| z.norm().into()),
        ("sign", z.sign(), |z, _| z / z.norm()),
        ("sqrt", z.sqrt(), |z, _| z.sqrt()),
        ("rsqrt", z.rsqrt(), |z, _| z.sqrt().inv()),
        ("recip", z.recip(), |z, _| z.inv()),
        ("exp", z.exp(), |z, _| z.exp()),
        ("ln", z.ln(), |z, _| z.ln()),
        ("sin", z.sin(), |z, _| z.sin()),
        ("cos", z.cos(), |z, _| z.cos()),
        ("sinh", z.sinh(), |z, _| z.sinh()),
        ("cosh", z.cosh(), |z, _| z.cosh()),
        ("log2", z.log2(), |z, _| z.log2()),
        ("log10", z.log10(), |z, _| z.log10()),
        ("div", &z / &others, |z, w| z / w),
    ];
    let wide = |z: Complex32| Complex64::new(z.re.into(), z.im.into());
    for (name, results, exact) in rows {
        for ((&z, w), found) in points.iter().zip(others.to_vec()).zip(results.to_vec()) {
            let expected = exact(wide(z), wide(w));
            let tolerance = 3e-7 * expected.norm() + 2e-45;
            let close = |x: f32, y: f64| near(x.into(), (y as f32).into(), tolerance);
            let close = close(found.re, expected.re) && close(found.im, expected.im);
            assert!(close || !expected.is_finite(), "{name}({z:e}) is {expected:e}, not {found:e}");
        }
    }
}

#[test]
fn the_small_part_of_a_result_keeps_its_digits() {
    let root = tensor![Complex<f32>: (-1e6, 1.0)].sqrt();
    assert_eq!(root, tensor![Complex<f32>: (5e-4, 1e3)]);
    // ln |1 + it| is t² / 2.
    assert_eq!(tensor![Complex<f32>: (1.0, 0.5f32.powi(20))].ln().real(), tensor![0.5f32.powi(41)]);
}

#[test]
fn complex_f64_functions_neither_overflow_nor_cancel_on_the_way() {
    let (c, max, infinity) = (Complex64::new, f64::MAX, f64::INFINITY);
    let z = |re, im| scalar(c(re, im));
    let (half, tiny) = (0.5f64.sqrt(), 5e-324);
    let cases = [
        (z(-1e20, -1.0).sqrt(), c(5e-11, -1e10)),
        (z(0.0, max).sqrt(), c(max.sqrt() * half, max.sqrt() * half)),
        (z(3.0 * tiny, 4.0 * tiny).sqrt(), c(2.0, 1.0) * tiny.sqrt()),
        (z(-infinity, 1.0).sqrt(), c(0.0, infinity)),
        (z(1.0, 1e-10).ln(), c(5e-21, 1e-10)),
        (z(max, max).ln(), c(max.ln() - half.ln(), 1f64.atan())),
        (z(max, -max).sign(), c(half, -half)),
        (z(tiny, tiny).sign(), c(half, half)),
        (z(infinity, 1.0).sign(), c(1.0, 0.0)),
        (z(max, max) / z(max, -max), c(0.0, 1.0)),
        (z(3.0 * tiny, tiny) / z(tiny, 2.0 * tiny), c(1.0, -1.0)),
        (z(1.0, 1.0) / z(infinity, infinity), c(0.0, 0.0)),
        (z(1000.0, 0.0).exp(), c(infinity, 0.0)),
        (z(710.0, 1e-300).exp(), c(infinity, 355f64.exp() * 1e-300 * 355f64.exp())),
        (z(0.0, -1000.0).sin(), c(0.0, -infinity)),
        (z(0.0, 0.0).pow(c(2.0, 0.0)), c(0.0, 0.0)),
        (z(0.0, 0.0).pow(c(0.0, 0.0)), c(1.0, 0.0)),
        (z(0.0, 1e-20).sigmoid(), c(0.5, 2.5e-21)),
    ];
    for (case, (found, expected)) in cases.into_iter().enumerate() {
        let (found, close) = (found.item(), |x, y: f64| near(x, y, 2e-15 * y.abs()));
        let close = close(found.re, expected.re) && close(found.im, expected.im);
        assert!(close, "case {case} is {expected:e}, not {found:e}");
    }
}

/// The expected values are those of Python's cmath.
#[test]
#[allow(clippy::approx_constant)]
fn inverse_functions_keep_to_their_side_of_a_cut_and_keep_their_digits() {
    let z = tensor![Complex<f64>: (2.0, 0.0), (-2.0, -0.0), (-0.0, 3.0), (1e-20, -3e-20), (1.0, 1e-200), (-1e308, 1e307)];
    #[rustfmt::skip]
    let rows = [
        (z.asin(), [(1.5707963267948966, 1.3169578969248166), (-1.5707963267948966, -1.3169578969248166), (-0.0, 1.8184464592320668), (1e-20, -3e-20), (1.5707963267948966, 1e-100), (-1.4711276743037347, 709.8943309881527)]),
        (z.acos(), [(0.0, -1.3169578969248166), (3.141592653589793, 1.3169578969248166), (1.5707963267948966, -1.8184464592320668), (1.5707963267948966, 3e-20), (9.999999999999999e-101, -1e-100), (3.0419240010986313, -709.8943309881527)]),
        (z.atan(), [(1.1071487177940904, 0.0), (-1.1071487177940904, -0.0), (-1.5707963267948966, 0.34657359027997264), (1e-20, -3e-20), (0.7853981633974483, 5e-201), (-1.5707963267948966, 9.9009900990099e-310)]),
        (z.asinh(), [(1.4436354751788103, 0.0), (-1.4436354751788103, -0.0), (-1.762747174039086, 1.5707963267948966), (1e-20, -3e-20), (0.881373587019543, 7.071067811865475e-201), (-709.8943309881527, 0.09966865249116202)]),
        (z.acosh(), [(1.3169578969248166, 0.0), (1.3169578969248166, -3.141592653589793), (1.8184464592320668, 1.5707963267948966), (3e-20, -1.5707963267948966), (1e-100, 9.999999999999999e-101), (709.8943309881527, 3.0419240010986313)]),
        (z.atanh(), [(0.5493061443340549, 1.5707963267948966), (-0.5493061443340549, -1.5707963267948966), (-0.0, 1.2490457723982544), (1e-20, -3e-20), (230.60508288968455, 0.7853981633974483), (-9.9009900990099e-309, 1.5707963267948966)]),
    ];
    for (row, (found, expected)) in rows.into_iter().enumerate() {
        for (found, (re, im)) in found.iter().zip(expected) {
            let close = |x, y: f64| near(x, y, 2e-15 * y.abs() + 1e-320);
            assert!(
                close(found.re, re) && close(found.im, im),
                "row {row}: {found:e} for {re:e}, {im:e}"
            );
        }
    }
    let inside = tensor![Complex<f64>: (0.3, -0.8), (-1.2, 0.1)];
    assert_close!(inside.tan().atan(), inside);
    assert_close!(inside.exp_m1(), inside.exp() - Complex64::ONE);
    assert_close!(tensor![Complex<f64>: (0.0, 1e-10)].exp_m1().real(), [-5e-21], atol = 1e-35);
}

#[test]
fn either_part_makes_a_number_nan_or_infinite_and_parts_are_rounded_apart() {
    let z = tensor![Complex<f32>: (1.0, f32::NAN), (f32::INFINITY, 0.0), (3e38, 3e38)];
    assert_eq!(z.is_nan(), tensor![true, false, false]);
    assert_eq!(z.is_infinite(), tensor![false, true, false]);
    assert_eq!(z.is_finite(), tensor![false, false, true]);
    assert_eq!(tensor![Complex<f32>: (2.5, -1.5)].round(), tensor![Complex<f32>: (2.0, -2.0)]);
}
