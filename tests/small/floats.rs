use tensor_core::prelude::*;

/// Each method in generic code against `f64`'s own.
macro_rules! agree {
    ($($method:ident($($other:ident)?))*) => {$({
        fn generic<T: Float>(x: T, _y: T) -> T {
            $(let $other = _y;)?
            x.$method($($other)?)
        }
        for (x, _y) in VALUES.into_iter().flat_map(|x| VALUES.map(|y| (x, y))) {
            $(let $other = _y;)?
            let (got, want) = (generic(x, _y), x.$method($($other)?));
            let is_close = got == want || (got - want).abs() <= 1e-14 * want.abs();
            assert!(is_close || got.is_nan() && want.is_nan(), "{}({x}, {_y}) = {got}", stringify!($method));
        }
    })*};
}

const VALUES: [f64; 12] = [
    0.0,
    -0.0,
    0.3,
    -0.5,
    1.0,
    2.5,
    -3.5,
    64.0,
    -1e100,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

#[test]
fn generic_methods_agree_with_those_of_f64() {
    agree! {
        abs() signum() copysign(y) recip() floor() ceil() trunc() fract() round() round_ties_even()
        max(y) min(y) sqrt() cbrt() hypot(y) powf(y) exp() exp2() exp_m1() ln() ln_1p() log(y) log2()
        log10() sin() cos() tan() asin() acos() atan() atan2(y) sinh() cosh() tanh() asinh() acosh()
        atanh() to_degrees() to_radians() rem_euclid(y)
    }
}

#[test]
fn generic_code_has_operators_powers_and_constants() {
    fn mixed<T: Float>() -> [f64; 5] {
        let two = T::ONE + T::ONE;
        let mut x = two.powi(5);
        x += two.powi(-2).mul_add(two, T::ONE);
        let total: T = [two, two].into_iter().sum();
        [x, -x % total, x.clamp(T::ZERO, two), T::PI, T::EPSILON].map(T::to_f64)
    }
    assert_eq!(mixed::<f64>(), [33.5, -1.5, 2.0, std::f64::consts::PI, f64::EPSILON]);
    assert_eq!(mixed::<Dual<f64, 2>>(), mixed::<f64>());
    assert_eq!(mixed::<f16>(), [33.5, -1.5, 2.0, 3.140625, 1.0 / 1024.0]);
}

#[test]
fn the_prelude_leaves_another_traits_methods_unambiguous() {
    trait Mine {
        fn cbrt(self) -> u8;
    }
    impl Mine for f16 {
        fn cbrt(self) -> u8 {
            7
        }
    }
    assert_eq!((f16::ONE.cbrt(), 9.0_f32.sqrt()), (7, 3.0));
}
