//! The same network and filter in nalgebra.

use nalgebra::{ArrayStorage, Matrix2, Matrix2x4, Matrix4, SMatrix, SVector, Vector2, Vector4};
use tensor_core::prelude::*;

use crate::{kalman, network};

/// nalgebra stores columns, so the same bytes are the transposed matrix, which suits `w * x`.
const fn columns<const R: usize, const C: usize>(rows: [[f32; R]; C]) -> SMatrix<f32, R, C> {
    SMatrix::from_array_storage(ArrayStorage(rows))
}

static W1: SMatrix<f32, 32, 64> = columns(network::W1.into_array());
static B1: SVector<f32, 32> = columns([network::B1.into_array()]);
static W2: SMatrix<f32, 10, 32> = columns(network::W2.into_array());
static B2: SVector<f32, 10> = columns([network::B2.into_array()]);

#[inline(never)]
pub fn logits(image: &SVector<f32, 64>) -> SVector<f32, 10> {
    // `f32::max` would be a call on this processor.
    let features = (&W1 * image + &B1).map(|x| if x < 0.0 { 0.0 } else { x });
    &W2 * features + &B2
}

pub struct Model {
    transition: Matrix4<f32>,
    observation: Matrix2x4<f32>,
    process_noise: Matrix4<f32>,
    reading_noise: Matrix2<f32>,
}

impl From<&kalman::Model> for Model {
    fn from(model: &kalman::Model) -> Self {
        fn matrix<const R: usize, const C: usize>(
            x: Inline<f32, shape![R, C]>,
        ) -> SMatrix<f32, R, C> {
            columns(x.into_array()).transpose()
        }
        Self {
            transition: matrix(model.transition),
            observation: matrix(model.observation),
            process_noise: matrix(model.process_noise),
            reading_noise: matrix(model.reading_noise),
        }
    }
}

pub struct Estimate {
    pub state: Vector4<f32>,
    pub covariance: Matrix4<f32>,
}

#[inline(never)]
pub fn step(model: &Model, estimate: &mut Estimate, reading: &Vector2<f32>) -> Option<()> {
    let Model { transition, observation, process_noise, reading_noise } = model;
    let state = transition * estimate.state;
    let covariance = transition * estimate.covariance * transition.transpose() + process_noise;
    *estimate = Estimate { state, covariance };

    let cross = covariance * observation.transpose();
    let spread = observation * cross + reading_noise;
    let gain = cross * spread.try_inverse()?;
    estimate.state = state + gain * (reading - observation * state);
    estimate.covariance = covariance - gain * (observation * covariance);
    Some(())
}
