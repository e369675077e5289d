//! Losses in which rows count unequally, or not at all.

use alloc::vec::Vec;

use super::Tally;
use super::loss::{LAST, TargetsFor, binary_cross_entropies, cross_entropies, same_sizes};
use super::metrics::numbers;
use crate::element::{Float, Real};
use crate::error::{Error, ErrorKind, Result};
use crate::grad::{Objective, sealed};
use crate::ops::cross_entropy::{Label, LabelsFor};
use crate::ops::moments::is_half;
use crate::primitives::primitive::cross_entropy::check_labels;
use crate::shape::message::Message;
use crate::shape::{AnyShape, DimInfo, Shape};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, Tensor, TensorBase};

type Open<T> = Tensor<T, AnyShape>;

/// A mean that knows how much it is the mean of, so that it adds up rightly over batches and ranks.
///
/// It serves as the loss of [`fit`](super::fit) and of [`value_and_grad`](crate::value_and_grad), and as
/// a metric.
#[derive(Clone, Debug)]
#[must_use]
pub struct Mean<T: Float> {
    /// The mean, which is 0 if the count is.
    pub value: Tensor<T, ()>,
    /// What the sum was divided by.
    pub count: f64,
}

impl<T: Float> Mean<T> {
    /// The mean as a number.
    #[must_use]
    pub fn item(&self) -> T {
        self.value.item()
    }

    /// The sum of `terms` over `count`.
    fn of(terms: Open<impl Float>, count: f64) -> Self {
        let sum = terms.sum(..);
        Self { value: if count == 0.0 { sum } else { divided(sum, count) }.cast(), count }
    }
}

fn divided<W: Float>(sum: Tensor<W, ()>, count: f64) -> Tensor<W, ()> {
    sum / W::from_f64(count)
}

impl<T: Float> From<Mean<T>> for Tally {
    fn from(mean: Mean<T>) -> Self {
        Self::mean(mean.value.stop_gradient().item().to_f64() * mean.count, mean.count)
    }
}

impl<T: Float> sealed::Sealed for Mean<T> {}

#[diagnostic::do_not_recommend]
impl<T: Float> Objective for Mean<T> {
    type Element = T;
    type Value = Self;

    fn into_value(self) -> Result<Self> {
        Ok(self)
    }

    fn loss(mean: &mut Self) -> &mut Tensor<T, ()> {
        &mut mean.value
    }
}

/// The mean of those `values` at which `mask` is true. The others may be anything, even NaN.
///
/// ```
/// use tensor_core::{nn::masked_mean, prelude::*};
///
/// let mean = masked_mean(&tensor![1.0, 100.0, 3.0], &tensor![true, false, true]);
/// assert_eq!((mean.item(), mean.count), (2.0, 2.0));
/// ```
///
/// # Panics
///
/// If run-time sizes differ.
#[fallible]
pub fn masked_mean<T: Float, S: Shape, K: Storage, R: TargetsFor<S>, L: Storage>(
    values: &TensorBase<T, S, K>,
    mask: &TensorBase<bool, R, L>,
) -> Mean<T> {
    same_sizes("masked_mean", values.sizes(), mask.sizes())?;
    let terms = mask.to_tensor().into_shape::<AnyShape>().select(values.erased(), T::ZERO);
    let count = mask.iter().filter(|&&is_counted| is_counted).count() as f64;
    Ok(if const { is_half::<T>() } {
        Mean::of(terms.cast::<f32>(), count)
    } else {
        Mean::of(terms, count)
    })
}

/// Weights for a loss, by sample of shape `W` and by class, and a label to ignore. Its methods are the
/// losses and metrics of the same names.
///
/// As in Keras, the weighted terms are divided by the number that are not ignored, and a metric by
/// the sum of their weights.
///
/// ```
/// use tensor_core::{nn::Weighted, prelude::*};
///
/// let logits = tensor![[0.0, -100.0], [0.0, -100.0], [0.0, -100.0]];
/// let weighted = Weighted::new().classes([1.0, 3.0]).ignore(-1);
/// assert_eq!(weighted.sparse_cross_entropy(&logits, &tensor![0, 1, -1]).item(), 150.0);
/// ```
#[doc(
    alias = "sample_weight",
    alias = "class_weight",
    alias = "ignore_class",
    alias = "ignore_index"
)]
#[derive(Clone, Debug)]
#[must_use]
pub struct Weighted<W: Shape = ()> {
    samples: Tensor<f64, W>,
    classes: Option<Vec<f64>>,
    ignored: Option<i64>,
}

impl Weighted {
    /// Weights of 1.
    #[inline]
    pub fn new() -> Self {
        Self { samples: Tensor::ones(), classes: None, ignored: None }
    }
}

impl Default for Weighted {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

/// Runs a generic function in f32 if `$T` has half precision.
macro_rules! widened {
    ($T:ty, $this:ident.$loss:ident($($x:expr),*; $($rest:expr),*)) => {
        match const { is_half::<$T>() } {
            true => $this.$loss($($x.erased().cast::<f32>(),)* $($rest),*),
            false => $this.$loss($($x.erased(),)* $($rest),*),
        }
    };
}

impl<W: Shape> Weighted<W> {
    /// These settings with a weight for each sample. Its shape is the first axes of the labels', as
    /// `[batch]` or `[batch, steps]`.
    pub fn samples<U: Real, S: Shape, K: Storage>(
        &self,
        weights: &TensorBase<U, S, K>,
    ) -> Weighted<S> {
        let (samples, classes) = (weights.to_tensor().stop_gradient().cast(), self.classes.clone());
        Weighted { samples, classes, ignored: self.ignored }
    }

    /// Sets a weight for each class, in order.
    pub fn classes(self, weights: impl IntoIterator<Item = f64>) -> Self {
        Self { classes: Some(weights.into_iter().collect()), ..self }
    }

    /// Leaves out the terms whose label is `label`, which need not be a class.
    pub fn ignore(self, label: i64) -> Self {
        Self { ignored: Some(label), ..self }
    }

    /// The weighted [`sparse_cross_entropy`](super::sparse_cross_entropy).
    ///
    /// # Panics
    ///
    /// As that does, and if the weights do not fit or one is negative or not finite.
    #[fallible]
    pub fn sparse_cross_entropy<T: Float, S: Shape, K: Storage, I, R: Shape, L: Storage>(
        &self,
        logits: &TensorBase<T, S, K>,
        labels: &TensorBase<I, R, L>,
    ) -> Mean<T>
    where
        I: Label<R, Output: LabelsFor<S>>,
    {
        const { assert_leads(W::DIMS, R::DIMS) };
        let (terms, labels) = self.labelled("sparse_cross_entropy", logits.sizes(), labels)?;
        widened!(T, terms.sparse(logits; &labels))
    }

    /// The weighted [`accuracy`](super::accuracy).
    ///
    /// # Panics
    ///
    /// As [`sparse_cross_entropy`](Self::sparse_cross_entropy) does.
    #[fallible]
    pub fn accuracy<T: Real, S: Shape, K: Storage, I, R: Shape, L: Storage>(
        &self,
        scores: &TensorBase<T, S, K>,
        labels: &TensorBase<I, R, L>,
    ) -> Tally
    where
        I: Label<R, Output: LabelsFor<S>>,
    {
        const { assert_leads(W::DIMS, R::DIMS) };
        let (terms, labels) = self.labelled("accuracy", scores.sizes(), labels)?;
        let hits =
            scores.erased().stop_gradient().arg_extreme::<AnyShape>(LAST, true)?.equal(labels);
        Ok(Tally::mean(
            hits.select(&terms.weights, 0.0).sum(..).item(),
            terms.weights.sum(..).item(),
        ))
    }

    /// The weighted [`cross_entropy`](super::cross_entropy). A row's class is its likeliest target.
    ///
    /// # Panics
    ///
    /// As that does, and if the weights do not fit or one is negative or not finite.
    #[fallible]
    pub fn cross_entropy<T: Float, S: Shape, K: Storage, R: TargetsFor<S>, L: Storage>(
        &self,
        logits: &TensorBase<T, S, K>,
        targets: &TensorBase<T, R, L>,
    ) -> Mean<T> {
        const { assert_leads(W::DIMS, <R::WithoutLast as crate::shape::ShapeRepr>::DIMS) };
        same_sizes("cross_entropy", logits.sizes(), targets.sizes())?;
        let labels = targets.erased().stop_gradient().arg_extreme::<AnyShape>(LAST, true)?;
        let (terms, _) = self.labelled("cross_entropy", logits.sizes(), &labels)?;
        widened!(T, terms.dense(logits, targets;))
    }

    /// The weighted [`binary_cross_entropy`](super::binary_cross_entropy). An element's class is its
    /// target, rounded.
    ///
    /// # Panics
    ///
    /// As that does, and if the weights do not fit or one is negative or not finite.
    #[fallible]
    pub fn binary_cross_entropy<T: Float, S: Shape, K: Storage, R: TargetsFor<S>, L: Storage>(
        &self,
        logits: &TensorBase<T, S, K>,
        targets: &TensorBase<T, R, L>,
    ) -> Mean<T> {
        const { assert_leads(W::DIMS, R::DIMS) };
        same_sizes("binary_cross_entropy", logits.sizes(), targets.sizes())?;
        let terms = self.of_answers("binary_cross_entropy", targets)?;
        widened!(T, terms.binary(logits, targets;))
    }

    /// The weighted [`mean_squared_error`](super::mean_squared_error).
    ///
    /// # Panics
    ///
    /// As [`mean`](Self::mean) does, and if run-time sizes differ.
    #[fallible]
    pub fn mean_squared_error<T: Float, S: Shape, K: Storage, R: TargetsFor<S>, L: Storage>(
        &self,
        predictions: &TensorBase<T, S, K>,
        targets: &TensorBase<T, R, L>,
    ) -> Mean<T> {
        const { assert_leads(W::DIMS, R::DIMS) };
        same_sizes("mean_squared_error", predictions.sizes(), targets.sizes())?;
        let terms = self.unlabelled("mean_squared_error", targets.sizes())?;
        widened!(T, terms.squared(predictions, targets;))
    }

    /// The weighted mean of your own `losses`.
    ///
    /// # Panics
    ///
    /// If the samples' weights do not fit or one is negative or not finite, or there are classes'
    /// weights or an ignored label, which need labels.
    #[fallible]
    pub fn mean<T: Float, S: Shape, K: Storage>(&self, losses: &TensorBase<T, S, K>) -> Mean<T> {
        const { assert_leads(W::DIMS, S::DIMS) };
        let terms = self.unlabelled("mean", losses.sizes())?;
        widened!(T, terms.mean(losses;))
    }

    /// The sample's weight for each term of a loss of these `sizes`.
    fn by_sample(&self, operation: &'static str, sizes: &[usize]) -> Result<Vec<f64>> {
        let Some(rest) = sizes.strip_prefix(self.samples.sizes()) else {
            let template = "the samples' weights have shape [], which is not the first axes of []";
            return Err(Error::new(ErrorKind::Shape, operation, template)
                .shape(self.samples.sizes())
                .shape(sizes));
        };
        let samples = numbers(&self.samples);
        if !samples
            .iter()
            .chain(self.classes.iter().flatten())
            .all(|it| (0.0..f64::INFINITY).contains(it))
        {
            return Err(Error::new(
                ErrorKind::Value,
                operation,
                "a weight is negative or not finite",
            ));
        }
        let each = rest.iter().product();
        Ok(samples.into_iter().flat_map(|weight| core::iter::repeat_n(weight, each)).collect())
    }

    fn unlabelled(&self, operation: &'static str, sizes: &[usize]) -> Result<Terms> {
        if self.classes.is_some() || self.ignored.is_some() {
            let why = "it has no labels, and so takes only samples' weights; `masked_mean` leaves terms out";
            return Err(Error::new(ErrorKind::Value, operation, why));
        }
        let weights = self.by_sample(operation, sizes)?;
        Ok(Terms { count: weights.len(), weights: weights.into_tensor().with_sizes(sizes)? })
    }

    /// The terms for `targets` that are any numbers.
    pub(super) fn of_values<T: Float>(
        &self,
        operation: &'static str,
        targets: &TensorBase<T, impl Shape, impl Storage>,
    ) -> Result<Terms> {
        self.unlabelled(operation, targets.sizes())
    }

    /// The terms for `targets` of yes and no, which are rounded to their classes.
    pub(super) fn of_answers<T: Float>(
        &self,
        operation: &'static str,
        targets: &TensorBase<T, impl Shape, impl Storage>,
    ) -> Result<Terms> {
        if self.classes.is_none() && self.ignored.is_none() {
            return self.unlabelled(operation, targets.sizes());
        }
        let labels = targets.erased().stop_gradient().round().cast::<i64>();
        Ok(self.labelled(operation, &[targets.sizes(), &[2]].concat(), &labels)?.0)
    }

    /// Also gives the labels, with class 0 for those that are ignored.
    pub(super) fn labelled<I: crate::Integer>(
        &self,
        operation: &'static str,
        scores: &[usize],
        labels: &TensorBase<I, impl Shape, impl Storage>,
    ) -> Result<(Terms, Open<i64>)> {
        let is_ignored =
            |label: &I| self.ignored.is_some_and(|it| i128::from(it) == (*label).into());
        let known = labels
            .erased()
            .stop_gradient()
            .map(|label| if is_ignored(&label) { I::ZERO } else { label });
        check_labels(operation, scores, known.strided())?;
        let classes = scores[labels.rank()];
        if let Some(weights) = self.classes.as_ref().filter(|weights| weights.len() != classes) {
            let error =
                Error::new(ErrorKind::Shape, operation, "there are {} classes, but weights for {}");
            return Err(error.number(classes).number(weights.len()));
        }
        let (mut weights, mut count) = (self.by_sample(operation, labels.sizes())?, 0);
        for (weight, label) in weights.iter_mut().zip(labels.iter()) {
            count += usize::from(!is_ignored(label));
            *weight *= match &self.classes {
                _ if is_ignored(label) => 0.0,
                Some(classes) => classes[Into::<i128>::into(*label) as usize],
                None => 1.0,
            };
        }
        Ok((
            Terms { weights: weights.into_tensor().with_sizes(labels.sizes())?, count },
            known.cast(),
        ))
    }
}

/// The weight of each term of a loss, and the number of terms that are not ignored.
pub(super) struct Terms {
    pub(super) weights: Open<f64>,
    count: usize,
}

impl Terms {
    fn mean<W: Float, T: Float>(&self, losses: Open<W>) -> Result<Mean<T>> {
        Ok(Mean::of(losses.mul_no_nan(self.weights.cast::<W>()), self.count as f64))
    }

    fn sparse<W: Float, T: Float>(&self, logits: Open<W>, labels: &Open<i64>) -> Result<Mean<T>> {
        self.mean(logits.try_sparse_softmax_cross_entropy(labels)?)
    }

    fn dense<W: Float, T: Float>(&self, logits: Open<W>, targets: Open<W>) -> Result<Mean<T>> {
        self.mean(cross_entropies(logits, targets)?)
    }

    fn binary<W: Float, T: Float>(&self, logits: Open<W>, targets: Open<W>) -> Result<Mean<T>> {
        self.mean(binary_cross_entropies(logits, targets))
    }

    fn squared<W: Float, T: Float>(
        &self,
        predictions: Open<W>,
        targets: Open<W>,
    ) -> Result<Mean<T>> {
        self.mean((predictions - targets).square())
    }
}

/// Stops the build unless `weights` can be the first axes of `terms`.
#[track_caller]
pub(super) const fn assert_leads(weights: Option<&[DimInfo]>, terms: Option<&[DimInfo]>) {
    let (Some(mut own), Some(mut other)) = (weights, terms) else { return };
    while let ([a, own_rest @ ..], [b, other_rest @ ..]) = (own, other) {
        if matches!((a.size, b.size), (Some(a), Some(b)) if a != b) {
            break;
        }
        (own, other) = (own_rest, other_rest);
    }
    if !own.is_empty() {
        let message = Message::new("the samples' weights have shape ").shape(weights);
        message.text(", which is not the first axes of ").shape(terms).fail();
    }
}
