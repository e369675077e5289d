//! Seeded inputs, and their copies in the peers' types.

use tensor_core::prelude::*;
use tensor_core::shape::IntoShape;

/// Uniform values from -1 to 1.
pub fn random<S: Shape>(seed: u64, dims: impl IntoShape<Shape = S>) -> Tensor<f32, S> {
    Tensor::random_uniform(&mut Rng::new(seed), -1.0..1.0, dims)
}

pub fn for_ndarray<D: ndarray::Dimension, T: Element, S: Shape>(
    x: &Tensor<T, S>,
) -> ndarray::Array<T, D> {
    let array = ndarray::ArrayD::from_shape_vec(x.shape(), x.to_vec());
    array.and_then(ndarray::ArrayD::into_dimensionality).expect("the rank is `D`")
}

pub fn for_nalgebra<const R: usize, const C: usize>(
    x: &Tensor<f32, shape![R, C]>,
) -> nalgebra::SMatrix<f32, R, C> {
    nalgebra::SMatrix::from_row_slice(&x.to_vec())
}

pub fn for_candle<S: Shape>(x: &Tensor<f32, S>) -> candle_core::Tensor {
    candle_core::Tensor::from_vec(x.to_vec(), x.shape(), &candle_core::Device::Cpu)
        .expect("the values fill the shape")
}

pub fn for_python<S: Shape>(x: &Tensor<f32, S>) -> Tensor<f32, AnyShape> {
    x.clone().try_into_shape().expect("every shape fits `AnyShape`")
}

pub fn elements<S: Shape>(x: &Tensor<f32, S>) -> &[f32] {
    x.as_slice().expect("inputs are row-major")
}
