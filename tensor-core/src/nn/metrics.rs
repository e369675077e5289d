//! Metrics that add up over batches, so that none depends on how the rows are divided.

use alloc::string::ToString;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::fmt;
use core::marker::PhantomData;
use core::ops::AddAssign;

use super::loss::{LAST, TargetsFor, same_sizes};
use super::weighted::{Mean, Weighted, assert_leads};
use crate::element::{Float, Real, cast};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::ops::cross_entropy::{Label, LabelsFor};
use crate::shape::{AnyShape, Dyn, Shape};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, Tensor, TensorBase};

/// A metric's state: sums that add up over batches and ranks, and the function that gives its value
/// from them. A metric of your own is a function that returns one.
///
/// ```
/// use tensor_core::nn::Tally;
///
/// let geometric_mean = |x: &[f64]| {
///     let sums = [x.iter().map(|x| x.log2()).sum(), x.len() as f64];
///     Tally::new(sums, |sums| (sums[0] / sums[1]).exp2())
/// };
/// let mut tally = geometric_mean(&[1.0, 4.0]);
/// tally += geometric_mean(&[16.0]);
/// assert_eq!(tally.value(), 4.0);
/// ```
#[doc(alias = "Metric")]
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Tally {
    pub(super) sums: Vec<f64>,
    /// `None` in the default, to which any other can be added.
    value: Option<fn(&[f64]) -> f64>,
    /// The number of classes, if the sums are a [`Confusion`]'s.
    classes: Option<usize>,
}

#[inline]
pub(super) fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

impl Tally {
    /// One batch's `sums`, and the metric's `value` for such sums.
    pub fn new(sums: impl Into<Vec<f64>>, value: fn(&[f64]) -> f64) -> Self {
        Self { sums: sums.into(), value: Some(value), classes: None }
    }

    /// A mean, whose value is `total / count`, or 0 if nothing was counted.
    #[inline]
    pub fn mean(total: f64, count: f64) -> Self {
        Self::new([total, count], |sums| ratio(sums[0], sums[1]))
    }

    /// The metric's value. It is NaN for the default, which has seen nothing.
    #[doc(alias = "result")]
    #[must_use]
    #[inline]
    pub fn value(&self) -> f64 {
        self.value.map_or(f64::NAN, |value| value(&self.sums))
    }

    /// The sums so far.
    #[must_use]
    #[inline]
    pub fn sums(&self) -> &[f64] {
        &self.sums
    }

    #[inline]
    pub(super) fn add(&mut self, other: Self) -> Result<()> {
        match (self.value, other.value) {
            (None, _) => *self = other,
            (_, None) => {}
            _ if self.sums.len() == other.sums.len() => {
                self.sums.iter_mut().zip(other.sums).for_each(|(sum, term)| *sum += term);
            }
            _ => {
                let error = Error::new(ErrorKind::Shape, "Tally", "cannot add {} sums to {}");
                return Err(error.number(other.sums.len()).number(self.sums.len()));
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn confusion(&self) -> Option<Confusion> {
        self.classes.map(|_| Confusion(self.clone()))
    }
}

/// Panics if the two have different numbers of sums.
impl<X: Into<Self>> AddAssign<X> for Tally {
    #[track_caller]
    fn add_assign(&mut self, other: X) {
        or_panic(self.add(other.into()));
    }
}

/// What a metric gives for one batch: a [`Tally`], a [`Confusion`], a [`Mean`], or its mean over the
/// rows as a number or a scalar tensor. `How` is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the value of a metric",
    note = "give a number or a scalar tensor, which is the mean over the batch, or a `Tally`"
)]
pub trait Measure<How> {
    #[doc(hidden)]
    fn tally(self, rows: f64) -> Tally;
}

/// The value is a mean over the rows, in `U`.
pub struct Averaged<U>(PhantomData<U>);

/// The value says itself what it has counted.
pub struct Summed;

#[diagnostic::do_not_recommend]
impl<U: Real, V: IntoTensor<U, Shape = ()>> Measure<Averaged<U>> for V {
    fn tally(self, rows: f64) -> Tally {
        Tally::mean(rows * cast::<U, f64>(self.into_tensor().item()), rows)
    }
}

macro_rules! summed {
    ($([$($generics:tt)*] $value:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Measure<Summed> for $value {
            #[inline]
            fn tally(self, _: f64) -> Tally {
                self.into()
            }
        }
    )*};
}

summed!([] Tally, [] Confusion, [T: Float] Mean<T>);

/// The elements as plain numbers. A metric has no gradient.
pub(super) fn numbers<T: Real, S: Shape, K: Storage>(x: &TensorBase<T, S, K>) -> Vec<f64> {
    x.erased().stop_gradient().cast::<f64>().to_vec()
}

macro_rules! metrics {
    ($($(#[$doc:meta])* $name:ident [$weights:ident] |$x:ident, $targets:ident| $term:expr, $value:expr;)*) => {$(
        $(#[$doc])*
        ///
        /// # Panics
        ///
        /// If run-time sizes differ.
        #[fallible]
        pub fn $name<T: Float, S: Shape, K: Storage, R: TargetsFor<S>, L: Storage>(
            $x: &TensorBase<T, S, K>,
            $targets: &TensorBase<T, R, L>,
        ) -> Tally {
            $name::tally(&Weighted::new(), $x, $targets)
        }

        mod $name {
            use super::*;

            pub(super) fn tally<T: Float>(
                weighted: &Weighted<impl Shape>,
                $x: &TensorBase<T, impl Shape, impl Storage>,
                $targets: &TensorBase<T, impl Shape, impl Storage>,
            ) -> Result<Tally> {
                same_sizes(stringify!($name), $x.sizes(), $targets.sizes())?;
                let weights = weighted.$weights(stringify!($name), $targets)?.weights.to_vec();
                let mut sums = [0.0; 2];
                let terms = numbers($x).into_iter().zip(numbers($targets)).zip(weights);
                for (($x, $targets), weight) in terms.filter(|(_, weight)| *weight > 0.0) {
                    let term: [f64; 2] = $term;
                    sums = [sums[0] + weight * term[0], sums[1] + weight * term[1]];
                }
                Ok(Tally::new(sums, |sums| $value(ratio(sums[0], sums[1]))))
            }
        }

        impl<W: Shape> Weighted<W> {
            #[doc = concat!("The weighted [`", stringify!($name), "`](super::", stringify!($name), "()).")]
            ///
            /// # Panics
            ///
            /// As that does, and if the weights do not fit or one is negative or not finite.
            #[fallible]
            pub fn $name<T: Float, S: Shape, K: Storage, R: TargetsFor<S>, L: Storage>(
                &self,
                $x: &TensorBase<T, S, K>,
                $targets: &TensorBase<T, R, L>,
            ) -> Tally {
                const { assert_leads(W::DIMS, R::DIMS) };
                $name::tally(self, $x, $targets)
            }
        }
    )*};
}

/// Whether a yes was said and meant, and whether each was.
#[inline]
fn answers(logit: f64, target: f64) -> [f64; 3] {
    let (said, meant) = (logit > 0.0, target > 0.5);
    [said && meant, said, meant].map(f64::from)
}

metrics! {
    /// The root of the mean of the squared differences.
    ///
    /// ```
    /// use tensor_core::{nn::root_mean_squared_error, prelude::*};
    ///
    /// let mut error = root_mean_squared_error(&tensor![1.0, 1.0, 1.0], &tensor![1.0, 1.0, 1.0]);
    /// error += root_mean_squared_error(&tensor![10.0], &tensor![0.0]);
    /// assert_eq!(error.value(), 5.0);
    /// ```
    #[doc(alias = "rmse")]
    root_mean_squared_error [of_values] |predictions, targets| [(predictions - targets) * (predictions - targets), 1.0], libm::sqrt;

    /// The share of logits that are positive just where their target is a yes, which is above one half.
    binary_accuracy [of_answers] |logits, targets| [f64::from((logits > 0.0) == (targets > 0.5)), 1.0], f64::from;

    /// The share of the positive logits whose target is a yes, or 0 if there are none. For another
    /// threshold, subtract its logit.
    precision [of_answers] |logits, targets| { let [both, said, _] = answers(logits, targets); [both, said] }, f64::from;

    /// The share of the targets of yes whose logit is positive, or 0 if there are none.
    recall [of_answers] |logits, targets| { let [both, _, meant] = answers(logits, targets); [both, meant] }, f64::from;
}

/// The share of rows in which fewer than `k` scores are above that of the label, which is not NaN. The
/// classes are the last axis.
///
/// ```
/// use tensor_core::{nn::top_k_accuracy, prelude::*};
///
/// let scores = tensor![[0.5, 0.3, 0.2], [0.5, 0.3, 0.2]];
/// assert_eq!(top_k_accuracy(&scores, &tensor![1, 2], 2).value(), 0.5);
/// ```
///
/// # Panics
///
/// If there is not one label for each row, or a label is not one of the classes.
#[doc(alias = "SparseTopKCategoricalAccuracy")]
#[fallible]
pub fn top_k_accuracy<T: Real, S: Shape, K: Storage, I, R: Shape, L: Storage>(
    scores: &TensorBase<T, S, K>,
    labels: &TensorBase<I, R, L>,
    k: usize,
) -> Tally
where
    I: Label<R, Output: LabelsFor<S>>,
{
    Weighted::new().try_top_k_accuracy(scores, labels, k)
}

/// How often each label was taken for each class. As a metric, its value is the accuracy.
///
/// It adds up with `+=`, and prints as a table with a row for each label.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Confusion(Tally);

/// Counts each row's label against the class of its largest score. The classes are the last axis.
///
/// ```
/// use tensor_core::{nn::confusion_matrix, prelude::*};
///
/// let confusion = confusion_matrix(&tensor![[0.9, 0.1], [0.8, 0.2], [0.3, 0.7]], &tensor![0, 1, 1]);
/// assert_eq!(confusion.counts(), tensor![u64: [1, 0], [1, 1]]);
/// assert_eq!((confusion.precision(0), confusion.recall(0)), (0.5, 1.0));
/// ```
///
/// # Panics
///
/// If there is not one label for each row, or a label is not one of the classes.
#[fallible]
pub fn confusion_matrix<T: Real, S: Shape, K: Storage, I, R: Shape, L: Storage>(
    scores: &TensorBase<T, S, K>,
    labels: &TensorBase<I, R, L>,
) -> Confusion
where
    I: Label<R, Output: LabelsFor<S>>,
{
    Weighted::new().try_confusion_matrix(scores, labels)
}

impl<W: Shape> Weighted<W> {
    /// The weighted [`top_k_accuracy`].
    ///
    /// # Panics
    ///
    /// As that does, and if the weights do not fit or one is negative or not finite.
    #[fallible]
    pub fn top_k_accuracy<T: Real, S: Shape, K: Storage, I, R: Shape, L: Storage>(
        &self,
        scores: &TensorBase<T, S, K>,
        labels: &TensorBase<I, R, L>,
        k: usize,
    ) -> Tally
    where
        I: Label<R, Output: LabelsFor<S>>,
    {
        const { assert_leads(W::DIMS, R::DIMS) };
        let (terms, labels) = self.labelled("top_k_accuracy", scores.sizes(), labels)?;
        let (classes, scores, weights) =
            (scores.sizes()[labels.rank()], numbers(scores), terms.weights.to_vec());
        let hits = scores.chunks(classes.max(1)).zip(labels.iter()).map(|(row, &label)| {
            let own = row[label as usize];
            !own.is_nan() && row.iter().filter(|&&other| other > own || other.is_nan()).count() < k
        });
        let total = hits.zip(&weights).map(|(is_hit, weight)| f64::from(is_hit) * weight).sum();
        Ok(Tally::mean(total, weights.iter().sum()))
    }

    /// The [`confusion_matrix`] in which each row counts for its weight.
    ///
    /// # Panics
    ///
    /// As that does, and if the weights do not fit or one is negative or not finite.
    #[fallible]
    pub fn confusion_matrix<T: Real, S: Shape, K: Storage, I, R: Shape, L: Storage>(
        &self,
        scores: &TensorBase<T, S, K>,
        labels: &TensorBase<I, R, L>,
    ) -> Confusion
    where
        I: Label<R, Output: LabelsFor<S>>,
    {
        const { assert_leads(W::DIMS, R::DIMS) };
        let (terms, labels) = self.labelled("confusion_matrix", scores.sizes(), labels)?;
        let classes = scores.sizes()[labels.rank()];
        let guesses = scores.erased().stop_gradient().arg_extreme::<AnyShape>(LAST, true)?;
        let mut sums =
            Tensor::<f64, (Dyn, Dyn)>::filled("confusion_matrix", &[classes; 2], 0.0)?.to_vec();
        for ((&label, &guess), weight) in
            labels.iter().zip(guesses.iter()).zip(terms.weights.iter())
        {
            sums[label as usize * classes + guess as usize] += weight;
        }
        let accuracy = |sums: &[f64]| {
            ratio(sums.iter().step_by(sums.len().isqrt() + 1).sum(), sums.iter().sum())
        };
        Ok(Confusion(Tally { classes: Some(classes), ..Tally::new(sums, accuracy) }))
    }
}

impl Confusion {
    /// The number of classes.
    #[must_use]
    #[inline]
    pub fn classes(&self) -> usize {
        self.0.classes.unwrap_or(0)
    }

    /// The counts, by label and then by guess. Weighted ones are rounded.
    #[inline]
    pub fn counts(&self) -> Tensor<u64, (Dyn, Dyn)> {
        let counts = self.0.sums.iter().map(|&count| libm::round(count) as u64).collect();
        or_panic(Tensor::from_vec(counts, (self.classes(), self.classes())))
    }

    /// The share of all rows that were guessed right.
    #[must_use]
    #[inline]
    pub fn accuracy(&self) -> f64 {
        self.0.value()
    }

    /// The share of the guesses of `class` that were right, or 0 if there were none.
    ///
    /// # Panics
    ///
    /// If there is no such class.
    #[must_use]
    #[inline]
    #[track_caller]
    pub fn precision(&self, class: usize) -> f64 {
        ratio(self.row(class)[class], (0..self.classes()).map(|label| self.row(label)[class]).sum())
    }

    /// The share of the rows of `class` that were guessed right, or 0 if there were none.
    ///
    /// # Panics
    ///
    /// If there is no such class.
    #[must_use]
    #[inline]
    #[track_caller]
    pub fn recall(&self, class: usize) -> f64 {
        ratio(self.row(class)[class], self.row(class).iter().sum())
    }

    #[inline]
    #[track_caller]
    fn row(&self, label: usize) -> &[f64] {
        let classes = self.classes();
        assert!(label < classes, "{label} is not one of the {classes} classes");
        &self.0.sums[label * classes..][..classes]
    }

    /// The table under the classes' `names`. A class beyond them has its number.
    pub fn table<'a>(&'a self, names: &'a [impl fmt::Display]) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            let classes = 0..self.classes();
            let name =
                |class: usize| names.get(class).map_or(class.to_string(), ToString::to_string);
            let mut rows =
                vec![["".into()].into_iter().chain(classes.clone().map(name)).collect::<Vec<_>>()];
            for label in classes {
                let counts = self.row(label).iter().map(|count| format!("{count}"));
                rows.push([name(label)].into_iter().chain(counts).collect());
            }
            let width = rows.iter().flatten().map(|cell| cell.chars().count()).max().unwrap_or(0);
            let lines = rows.iter().map(|row| {
                row.iter().map(|cell| format!("{cell:>width$}")).collect::<Vec<_>>().join("  ")
            });
            f.write_str(&lines.collect::<Vec<_>>().join("\n"))
        })
    }
}

impl fmt::Display for Confusion {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table(&[""; 0]).fmt(f)
    }
}

/// Panics if the two have different numbers of classes.
impl AddAssign for Confusion {
    #[inline]
    #[track_caller]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl From<Confusion> for Tally {
    #[inline]
    fn from(confusion: Confusion) -> Self {
        confusion.0
    }
}
