use tensor_core::prelude::*;

use crate::assert_relative;

#[test]
fn a_range_never_holds_its_end() {
    fn check<T: Float>(start: f64, step: f64, steps: f64) {
        let [start, stop, step] = [start, start + step * steps, step].map(T::from_f64);
        let values = Tensor::range_by(start, stop, step).to_vec();
        let before = |x: &T| if step > T::ZERO { *x < stop } else { *x > stop };
        assert!(values.iter().all(before), "{start}, {stop}, {step}");
        assert!((values.len() as f64 - steps).abs() <= 1.0 && values[0] == start);
    }
    assert_eq!(Tensor::range(1.2..2.2f64).to_vec(), [1.2]);
    for tenths in -30..30 {
        for (step, steps) in [(1.0, 1.0), (0.1, 3.0), (-0.3, 7.0), (0.7, 12.0)] {
            check::<f16>(f64::from(tenths) / 10.0, step, steps);
            check::<f32>(f64::from(tenths) / 10.0, step, steps);
            check::<f64>(f64::from(tenths) / 10.0, step, steps);
        }
    }
}

#[test]
fn a_range_holds_its_start_whatever_the_step() {
    assert_eq!(Tensor::range_by(0.0, 1e-30, 1e30f32).to_vec(), [0.0]);
    assert_eq!(Tensor::range_by(1.0, 2.0, f32::INFINITY).to_vec(), [1.0]);
    assert!(Tensor::try_range(0.0..f32::INFINITY).is_err());
}

#[test]
fn the_ends_may_be_further_apart_than_the_largest_number() {
    assert_relative(&Tensor::range_by(-3e38, 3e38, 2.5e38f32), &[-3e38, -0.5e38, 2e38], 1e-6);
    let max = f64::MAX;
    assert_relative(
        &Tensor::linspace(-max, max, 5),
        &[-max, -max / 2.0, 0.0, max / 2.0, max],
        3e-16,
    );
}
