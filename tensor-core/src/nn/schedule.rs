//! Learning rates that change as training goes on.

use alloc::boxed::Box;
use core::f64::consts::PI;
use core::fmt;

use crate::storage::sync::Arc;

/// A learning rate for each step, counted from 0. A plain number converts to a constant one.
///
/// ```
/// use tensor_core::nn::Schedule;
///
/// let schedule = Schedule::cosine(0.5, 100).warmup(10);
/// assert_eq!([0, 9, 60, 110].map(|step| schedule.at(step)), [0.05, 0.5, 0.25, 0.0]);
/// ```
#[derive(Clone)]
pub struct Schedule(Arc<Box<dyn Fn(u64) -> f64 + Send + Sync>>);

impl Schedule {
    /// Any function of the step.
    #[must_use]
    pub fn new(rate: impl Fn(u64) -> f64 + Send + Sync + 'static) -> Self {
        Self(Arc::new(Box::new(rate)))
    }

    /// Half a cosine wave from `initial` down to 0, which it reaches after `steps`.
    #[must_use]
    #[inline]
    pub fn cosine(initial: f64, steps: u64) -> Self {
        Self::new(move |step| match step < steps {
            true => initial * 0.5 * (1.0 + libm::cos(PI * step as f64 / steps as f64)),
            false => 0.0,
        })
    }

    /// A smooth decay from `initial`, by `factor` in every so many `steps`.
    #[must_use]
    #[inline]
    pub fn exponential(initial: f64, factor: f64, steps: u64) -> Self {
        Self::new(move |step| initial * libm::pow(factor, step as f64 / steps as f64))
    }

    /// This schedule after `steps` more that rise evenly to its first rate.
    #[must_use]
    #[inline]
    pub fn warmup(self, steps: u64) -> Self {
        Self::new(move |step| match step.checked_sub(steps) {
            Some(later) => self.at(later),
            None => self.at(0) * (step + 1) as f64 / steps as f64,
        })
    }

    /// The rate at `step`.
    #[must_use]
    #[inline]
    pub fn at(&self, step: u64) -> f64 {
        self.0(step)
    }
}

impl From<f64> for Schedule {
    #[inline]
    fn from(rate: f64) -> Self {
        Self::new(move |_| rate)
    }
}

impl fmt::Debug for Schedule {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schedule").field("first", &self.at(0)).finish_non_exhaustive()
    }
}
