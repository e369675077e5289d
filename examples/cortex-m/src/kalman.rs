//! Tracks position and velocity in a plane from noisy positions.

use crate::filter::{Filter, Matrix, Vector};

/// How the target moves, and how it is seen.
pub struct Model {
    pub transition: Matrix<f32, 4, 4>,
    pub observation: Matrix<f32, 2, 4>,
    pub process_noise: Matrix<f32, 4, 4>,
    pub reading_noise: Matrix<f32, 2, 2>,
}

/// What is believed about the target.
pub type Estimate = Filter<f32, 4>;

/// Moves the estimate one step on, and corrects it by a reading. `None` says that the reading's
/// covariance is singular, and leaves the prediction uncorrected.
#[inline(never)]
pub fn step(model: &Model, estimate: &mut Estimate, reading: &Vector<f32, 2>) -> Option<()> {
    let Model { transition, observation, process_noise, reading_noise } = model;
    estimate.predict((transition.matmul(&estimate.state), *transition), process_noise);
    estimate.update((observation.matmul(&estimate.state), *observation), reading, reading_noise)
}
