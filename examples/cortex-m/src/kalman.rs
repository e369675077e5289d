//! A Kalman filter that tracks position and velocity in a plane from noisy positions.

use tensor_core::prelude::*;

type Matrix<const R: usize, const C: usize> = Inline<f32, shape![R, C]>;

/// How the target moves, and how it is seen.
pub struct Model {
    pub transition: Matrix<4, 4>,
    pub observation: Matrix<2, 4>,
    pub process_noise: Matrix<4, 4>,
    pub reading_noise: Matrix<2, 2>,
}

/// What is believed about the target.
pub struct Estimate {
    pub state: Inline<f32, shape![4]>,
    pub covariance: Matrix<4, 4>,
}

/// Moves the estimate one step on, and corrects it by a reading. `None` says that the reading's
/// covariance is singular, and leaves the prediction uncorrected.
#[inline(never)]
pub fn step(
    model: &Model,
    estimate: &mut Estimate,
    reading: &Inline<f32, shape![2]>,
) -> Option<()> {
    let Model { transition, observation, process_noise, reading_noise } = model;
    let state = transition.matmul(&estimate.state);
    let moved = transition.matmul(&estimate.covariance).matmul(transition.transpose());
    let covariance = (moved + process_noise).to_inline();
    *estimate = Estimate { state, covariance };

    let cross = covariance.matmul(observation.transpose());
    let spread = observation.matmul(&cross) + reading_noise;
    let gain = cross.matmul(spread.try_inverse().ok()?).to_inline();
    estimate.state = state + gain.matmul(reading - observation.matmul(state));
    estimate.covariance = covariance - gain.matmul(observation.matmul(covariance));
    Some(())
}
