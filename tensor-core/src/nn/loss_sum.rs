//! A sum of losses that each count their own terms.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::{Add, Mul};

use super::{Mean, Tally};
use crate::element::Float;
use crate::error::Result;
use crate::grad::{Objective, sealed};
use crate::tensor::Tensor;

/// The sum of a [`Mean`] and other losses. Each part keeps its count, so the sum does not depend on how
/// the rows are divided among batches or ranks. A scalar tensor counts as a mean over the rows.
///
/// ```
/// use tensor_core::{nn::masked_mean, prelude::*};
///
/// let masked = masked_mean(&tensor![4.0, 100.0], &tensor![true, false]);
/// assert_eq!((masked * 0.5 + scalar(1.0)).item(), 3.0);
/// ```
#[doc(alias = "loss_weights")]
#[derive(Clone, Debug)]
#[must_use]
pub struct Losses<T: Float> {
    total: Tensor<T, ()>,
    /// Each with its count, unless that is the rows.
    parts: Vec<(Tensor<T, ()>, Option<f64>)>,
}

impl<T: Float> Losses<T> {
    /// The sum as a number.
    #[must_use]
    pub fn item(&self) -> T {
        self.total.item()
    }
}

impl<T: Float> From<Tensor<T, ()>> for Losses<T> {
    fn from(mean: Tensor<T, ()>) -> Self {
        Self { total: mean.clone(), parts: vec![(mean, None)] }
    }
}

impl<T: Float> From<Mean<T>> for Losses<T> {
    fn from(Mean { value, count }: Mean<T>) -> Self {
        Self { total: value.clone(), parts: vec![(value, Some(count))] }
    }
}

impl<T: Float, X: Into<Self>> Add<X> for Losses<T> {
    type Output = Self;

    fn add(mut self, other: X) -> Self {
        let other = other.into();
        self.parts.extend(other.parts);
        Self { total: self.total + other.total, parts: self.parts }
    }
}

impl<T: Float, X: Into<Losses<T>>> Add<X> for Mean<T> {
    type Output = Losses<T>;

    fn add(self, other: X) -> Losses<T> {
        Losses::from(self) + other
    }
}

impl<T: Float> Mul<f64> for Mean<T> {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { value: self.value * T::from_f64(factor), count: self.count }
    }
}

impl<T: Float> sealed::Sealed for Losses<T> {}

#[diagnostic::do_not_recommend]
impl<T: Float> Objective for Losses<T> {
    type Element = T;
    type Value = Self;

    fn into_value(self) -> Result<Self> {
        Ok(self)
    }

    fn loss(losses: &mut Self) -> &mut Tensor<T, ()> {
        &mut losses.total
    }
}

/// What a loss gives for one batch: a scalar float tensor, which is its mean over the rows, a [`Mean`],
/// or [`Losses`].
#[diagnostic::on_unimplemented(
    message = "a loss must give a scalar float `Tensor` or a `Mean`, not `{Self}`",
    note = "reduce it with `.mean(..)`, and add several losses up into one"
)]
pub trait BatchLoss {
    /// The loss's element type.
    type Element: Float;

    /// The means that it is the sum of, which are at least one.
    #[doc(hidden)]
    fn parts(self, rows: f64) -> Vec<Mean<Self::Element>>;
}

#[diagnostic::do_not_recommend]
impl<T: Float> BatchLoss for Tensor<T, ()> {
    type Element = T;

    fn parts(self, rows: f64) -> Vec<Mean<T>> {
        vec![Mean { value: self, count: rows }]
    }
}

#[diagnostic::do_not_recommend]
impl<T: Float> BatchLoss for Mean<T> {
    type Element = T;

    fn parts(self, _: f64) -> Vec<Self> {
        vec![self]
    }
}

#[diagnostic::do_not_recommend]
impl<T: Float> BatchLoss for Losses<T> {
    type Element = T;

    fn parts(self, rows: f64) -> Vec<Mean<T>> {
        self.parts
            .into_iter()
            .map(|(value, count)| Mean { value, count: count.unwrap_or(rows) })
            .collect()
    }
}

/// The tally of the sum of `parts`.
pub(super) fn tally_of<T: Float>(parts: &[Mean<T>]) -> Tally {
    let sums = parts.iter().flat_map(|part| [part.item().to_f64() * part.count, part.count]);
    Tally::new(Vec::from_iter(sums), |sums| {
        sums.chunks(2).map(|part| super::metrics::ratio(part[0], part[1])).sum()
    })
}
