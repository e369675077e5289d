//! Every library's results in one form, and their comparison.

use tensor_core::prelude::*;

/// A result, as its elements in row-major order.
pub trait Values {
    fn values(&self) -> Vec<f32>;
}

/// Any result, with the function that gives the values to compare. That is not timed.
pub struct Checked<R>(pub R, pub fn(&R) -> Vec<f32>);

impl<R> Values for Checked<R> {
    fn values(&self) -> Vec<f32> {
        self.1(&self.0)
    }
}

impl<S: Shape, K: Storage> Values for TensorBase<f32, S, K> {
    fn values(&self) -> Vec<f32> {
        self.to_vec()
    }
}

impl Values for f32 {
    fn values(&self) -> Vec<f32> {
        vec![*self]
    }
}

impl Values for Vec<f32> {
    fn values(&self) -> Vec<f32> {
        self.clone()
    }
}

impl<const N: usize> Values for [f32; N] {
    fn values(&self) -> Vec<f32> {
        self.to_vec()
    }
}

impl<D: ndarray::Dimension> Values for ndarray::Array<f32, D> {
    fn values(&self) -> Vec<f32> {
        self.iter().copied().collect()
    }
}

impl<const R: usize, const C: usize> Values for nalgebra::SMatrix<f32, R, C> {
    fn values(&self) -> Vec<f32> {
        self.transpose().as_slice().to_vec()
    }
}

impl Values for glam::Mat4 {
    fn values(&self) -> Vec<f32> {
        self.transpose().to_cols_array().to_vec()
    }
}

impl Values for candle_core::Result<candle_core::Tensor> {
    fn values(&self) -> Vec<f32> {
        let tensor = self.as_ref().expect("candle computes the row");
        tensor.flatten_all().and_then(|flat| flat.to_vec1()).expect("the result is f32")
    }
}

/// How `theirs` differs from `ours` by more than `tolerance` times the largest value, if it does.
/// With no tolerance the bits must be the same.
pub fn difference(ours: &[f32], theirs: &[f32], tolerance: f32) -> Option<String> {
    if ours.len() != theirs.len() {
        return Some(format!("{} values against our {}", theirs.len(), ours.len()));
    }
    let limit = tolerance * ours.iter().fold(0.0, |largest, x| x.abs().max(largest));
    let agree = |(a, b): (&f32, &f32)| match tolerance {
        0.0 => a.to_bits() == b.to_bits(),
        _ => (a - b).abs() <= limit,
    };
    let at = ours.iter().zip(theirs).position(|pair| !agree(pair))?;
    Some(format!("value {at} is {} against our {}", theirs[at], ours[at]))
}
