//! The firmware's filter, on the host.

#[allow(clippy::op_ref, clippy::needless_borrows_for_generic_args)]
#[path = "../../examples/cortex-m/src/filter.rs"]
mod filter;

use filter::{Filter, Matrix, Vector};
use tensor_core::prelude::*;
use tensor_workspace::allocations::count;

fn coast<T: Float>(x: &Vector<T, 4>) -> Vector<T, 4> {
    inline![x[0] + x[2], x[1] + x[3], x[2], x[3]]
}

fn range_and_bearing<T: Float>(x: &Vector<T, 4>) -> Vector<T, 2> {
    inline![x[0].hypot(x[1]), x[1].atan2(x[0])]
}

fn track<T: Float>() -> Vector<f64, 4> {
    let small = T::from_f64(1e-4);
    let mut truth: Vector<T, 4> = inline![10.0, 5.0, -0.25, 0.5].cast();
    let mut filter =
        Filter { state: inline![9.0, 6.0, 0.0, 0.0].cast(), covariance: Matrix::eye() };
    for _ in 0..40 {
        truth = coast(&truth);
        filter
            .predict(value_and_jacobian(&filter.state, coast), &(Matrix::<T, 4, 4>::eye() * small));
        let sensor = value_and_jacobian(&filter.state, range_and_bearing);
        filter
            .update(sensor, &range_and_bearing(&truth), &(Matrix::<T, 2, 2>::eye() * small))
            .unwrap();
    }
    filter.state.cast()
}

#[test]
fn the_extended_filter_finds_a_target_and_its_speed_with_no_allocation() {
    let (found, allocations) = count(|| [track::<f32>(), track::<f64>()]);
    found.iter().for_each(|state| assert_close!(state, [0.0, 25.0, -0.25, 0.5], atol = 0.01));
    assert_eq!(allocations, 0);
}
