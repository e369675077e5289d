//! An extended Kalman filter, for any sizes and any float type.
//!
//! A model comes as its value and its Jacobian at the state: `value_and_jacobian(&filter.state, f)`.
//! For a linear model `a`, that is `(a.matmul(filter.state), a)`.

use tensor_core::prelude::*;

pub type Vector<T, const N: usize> = Inline<T, shape![N]>;
pub type Matrix<T, const R: usize, const C: usize> = Inline<T, shape![R, C]>;

/// What is believed about `N` numbers.
pub struct Filter<T: Float, const N: usize> {
    pub state: Vector<T, N>,
    pub covariance: Matrix<T, N, N>,
}

impl<T: Float, const N: usize> Filter<T, N> {
    /// Moves one step on.
    #[inline(always)]
    pub fn predict(&mut self, motion: (Vector<T, N>, Matrix<T, N, N>), noise: &Matrix<T, N, N>) {
        let (state, f) = motion;
        self.covariance = f.matmul(&self.covariance).matmul(f.transpose()) + noise;
        self.state = state;
    }

    /// Corrects by a reading. `None` says that its covariance is singular, and changes nothing.
    #[inline(always)]
    pub fn update<const M: usize>(
        &mut self,
        (expected, h): (Vector<T, M>, Matrix<T, M, N>),
        reading: &Vector<T, M>,
        noise: &Matrix<T, M, M>,
    ) -> Option<()> {
        let cross = self.covariance.matmul(h.transpose());
        let gain = cross.matmul((h.matmul(&cross) + noise).try_inverse().ok()?);
        self.state += gain.matmul(reading - expected);
        self.covariance -= gain.matmul(h.matmul(&self.covariance));
        Some(())
    }
}
