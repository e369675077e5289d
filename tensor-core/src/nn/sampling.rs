//! Drawing classes from logits.

use alloc::vec::Vec;

use super::metrics::numbers;
use crate::element::Float;
use crate::error::{Error, ErrorKind, Result};
use crate::random::Rng;
use crate::shape::axis::Exists;
use crate::shape::{Axes, AxisOf, Last, Shape};
use crate::storage::Storage;
use crate::tensor::effects::note_draw;
use crate::tensor::{IntoTensor, Tensor, TensorBase};

/// Draws a class from each row of logits, as to generate text.
///
/// ```
/// use tensor_core::{nn::Sampler, prelude::*};
///
/// let (logits, rng) = (tensor![[0.0, 3.0, 2.9], [9.0, 0.0, 0.0]], &mut Rng::new(0));
/// let tokens: Tensor<i64, shape![2]> = Sampler::new().temperature(0.8).top_k(2).sample(&logits, rng);
/// assert!(tokens[0] != 0);
/// ```
#[doc(alias = "categorical", alias = "multinomial")]
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Sampler {
    temperature: f64,
    top_k: usize,
    top_p: f64,
}

impl Default for Sampler {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl Sampler {
    /// Draws each class with the probability that the softmax gives it.
    #[inline]
    pub const fn new() -> Self {
        Self { temperature: 1.0, top_k: usize::MAX, top_p: 1.0 }
    }

    /// Divides the logits by `temperature` first. At 0 the likeliest class is always taken.
    #[inline]
    pub const fn temperature(self, temperature: f64) -> Self {
        Self { temperature, ..self }
    }

    /// Draws only from the `k` likeliest classes.
    #[inline]
    pub const fn top_k(self, k: usize) -> Self {
        Self { top_k: k, ..self }
    }

    /// Draws only from the fewest of those left whose probabilities add up to `p`.
    #[doc(alias = "nucleus")]
    #[inline]
    pub const fn top_p(self, p: f64) -> Self {
        Self { top_p: p, ..self }
    }

    /// A class for each row. The classes are the last axis, and one whose logit is minus infinity is
    /// never drawn.
    ///
    /// # Panics
    ///
    /// If a row holds a NaN or has no class that can be drawn, the temperature is negative or not
    /// finite, `k` is 0, or `p` is not above 0 and at most 1.
    #[fallible]
    pub fn sample<T: Float, S: Shape, K: Storage>(
        &self,
        logits: &TensorBase<T, S, K>,
        rng: &mut Rng,
    ) -> Tensor<i64, S::WithoutLast> {
        let () = Exists::<S, <Axes<(Last,)> as crate::shape::AxesOf<S>>::Only>::CHECKED;
        let last = crate::shape::resolve_axis(
            "sample",
            AxisOf::<S>::position(Axes((Last,))),
            logits.sizes(),
        )?;
        note_draw("sample");
        let (rows, classes) = (&logits.sizes()[..last], logits.sizes()[last]);
        self.draw_each(&numbers(logits), [rows.iter().product(), classes], rng)?
            .into_tensor()
            .with_sizes(rows)
    }

    #[inline]
    fn draw_each(
        &self,
        logits: &[f64],
        [rows, classes]: [usize; 2],
        rng: &mut Rng,
    ) -> Result<Vec<i64>> {
        let refusal = |why| Error::new(ErrorKind::Value, "sample", why);
        if !(0.0..f64::INFINITY).contains(&self.temperature) {
            return Err(refusal("the temperature must be finite and not negative"));
        }
        if !(self.top_k > 0 && self.top_p > 0.0 && self.top_p <= 1.0) {
            return Err(refusal("top_k must be at least 1, and top_p above 0 and at most 1"));
        }
        let draw = |row: usize| {
            let class = self.draw(&logits[row * classes..][..classes], rng.unit());
            class.ok_or_else(|| {
                refusal("row {} holds a NaN, or no class that can be drawn").number(row)
            })
        };
        (0..rows).map(draw).collect()
    }

    /// The class that a `share` of the probability comes before.
    #[inline]
    fn draw(&self, logits: &[f64], share: f64) -> Option<i64> {
        let largest = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        if largest == f64::NEG_INFINITY || logits.iter().any(|logit| logit.is_nan()) {
            return None;
        }
        let odds = |&logit: &f64| {
            if logit == largest { 1.0 } else { libm::exp((logit - largest) / self.temperature) }
        };
        let mut classes: Vec<(i64, f64)> =
            (0..).zip(logits.iter().map(odds)).filter(|it| it.1 > 0.0).collect();
        let likelier = |a: &(i64, f64), b: &(i64, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        let top_k = if self.temperature == 0.0 { 1 } else { self.top_k };
        if top_k < classes.len() {
            classes.select_nth_unstable_by(top_k, likelier);
            classes.truncate(top_k);
        }
        // The order that the selection leaves may change with the compiler.
        if classes.len() == top_k || self.top_p < 1.0 {
            classes.sort_unstable_by(likelier);
        }
        let mut sum = 0.0;
        for (_, odds) in &mut classes {
            sum += *odds;
            *odds = sum;
        }
        let last = classes.partition_point(|it| it.1 < self.top_p * sum).min(classes.len() - 1);
        Some(classes[classes[..last].partition_point(|it| it.1 <= share * classes[last].1)].0)
    }
}
