//! Results at the edges of the range, and where the plain formula would drift or cancel.

mod complex;
mod linalg;
mod losses;
mod narrow;
mod ranges;
mod sums;
mod table;

use tensor_core::prelude::*;

type Vector<T> = Tensor<T, shape![None]>;

fn vector<T: Float>(values: &[f64]) -> Vector<T> {
    values.iter().map(|&x| T::from_f64(x)).collect::<Vec<_>>().into_tensor()
}

/// Each element must be the expected one, or within this fraction of it.
#[track_caller]
fn assert_relative<T: Float, S: Shape>(found: &Tensor<T, S>, expected: &[f64], tolerance: f64) {
    let found: Vec<f64> = found.iter().map(|x| x.to_f64()).collect();
    assert_eq!(found.len(), expected.len());
    for (i, (&x, &y)) in found.iter().zip(expected).enumerate() {
        let close = x == y || y.is_finite() && (x - y).abs() <= tolerance * y.abs();
        assert!(close, "element {i} is {x:e}, not {y:e}");
    }
}

/// Seeded numbers in `low..high`.
fn uniform(seed: u64, count: usize, low: f64, high: f64) -> Vec<f64> {
    Tensor::random_uniform(&mut Rng::new(seed), low..high, dims![count]).to_vec()
}
