//! Losses, and accuracy. Each gives the mean over its batch. Half precision is computed in f32.

use crate::element::{Float, Real, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::ops::cross_entropy::{Label, LabelsFor};
use crate::ops::moments::is_half;
use crate::primitives::primitive::cross_entropy::check_labels;
use crate::shape::{AnyShape, Axes, Last, SameShape, Shape};
use crate::storage::Storage;
use crate::tensor::{Tensor, TensorBase};

pub(super) const LAST: Axes<(Last,)> = Axes((Last,));

/// The shape of the targets for predictions of shape `Predictions`.
#[diagnostic::on_unimplemented(
    message = "cannot take the loss of predictions `{Predictions}` and targets `{Self}`: the shapes must be the same",
    note = "a loss never broadcasts; `squeeze` removes an axis of size 1, and `sparse_cross_entropy` takes class numbers"
)]
pub trait TargetsFor<Predictions>: Shape {}

#[diagnostic::do_not_recommend]
impl<R: Shape, S: SameShape<R>> TargetsFor<S> for R {}

#[inline]
pub(super) fn same_sizes(
    operation: &'static str,
    predictions: &[usize],
    targets: &[usize],
) -> Result<()> {
    if predictions == targets {
        return Ok(());
    }
    let template = "predictions of shape [] and targets of shape [] differ, and never broadcast";
    Err(Error::new(ErrorKind::Shape, operation, template).shape(predictions).shape(targets))
}

/// A graph may run on other sizes. Each of these broadcasts to the other only if theirs are the same.
fn kept_alike<T: Float>([a, b]: [Tensor<T, AnyShape>; 2]) -> [Tensor<T, AnyShape>; 2] {
    match a.is_traced() || b.is_traced() {
        true => [a.broadcast_like(&b), b.broadcast_like(&a)],
        false => [a, b],
    }
}

/// The cross-entropy of each row.
pub(super) fn cross_entropies<T: Float>(
    logits: Tensor<T, AnyShape>,
    targets: Tensor<T, AnyShape>,
) -> Result<Tensor<T, AnyShape>> {
    let logs = logits.try_log_softmax(LAST)?;
    // A class that is masked by a logit of minus infinity adds nothing, and not a NaN.
    let masked = logs.equal(T::from_f64(f64::NEG_INFINITY)) & targets.equal(T::ZERO);
    Ok(-(masked.select(T::ZERO, logs) * targets).sum(LAST))
}

/// The binary cross-entropy of each element.
pub(super) fn binary_cross_entropies<T: Float>(
    logits: Tensor<T, AnyShape>,
    targets: Tensor<T, AnyShape>,
) -> Tensor<T, AnyShape> {
    // Both terms are positive, so nothing cancels, and one that has no weight may be infinite.
    let (if_no, if_yes) = (logits.softplus(), (-logits).softplus());
    if_yes.mul_no_nan(&targets) + if_no.mul_no_nan(-targets + T::ONE)
}

macro_rules! losses {
    ($($(#[$doc:meta])* $name:ident |$x:ident, $targets:ident| $loss:expr;)*) => {$(
        $(#[$doc])*
        ///
        /// # Panics
        ///
        /// If run-time sizes differ.
        #[fallible]
        pub fn $name<T: needs::Float<op::$name>, S: Shape, K: Storage, R: TargetsFor<S>, L: Storage>(
            $x: &TensorBase<T, S, K>,
            $targets: &TensorBase<T, R, L>,
        ) -> Tensor<T, ()> {
            fn loss<T: Float>($x: Tensor<T, AnyShape>, $targets: Tensor<T, AnyShape>) -> Result<Tensor<T, ()>> {
                let [$x, $targets] = kept_alike([$x, $targets]);
                $loss
            }
            same_sizes(stringify!($name), $x.sizes(), $targets.sizes())?;
            match const { is_half::<T>() } {
                true => Ok(loss($x.erased().cast::<f32>(), $targets.erased().cast())?.cast()),
                false => loss($x.erased(), $targets.erased()),
            }
        }
    )*};
}

losses! {
    /// The mean of the squared differences.
    ///
    /// ```
    /// use tensor_core::{nn, prelude::*};
    ///
    /// assert_eq!(nn::mean_squared_error(&tensor![1.0, 5.0], &tensor![1.0, 3.0]).item(), 2.0);
    /// ```
    #[doc(alias = "mse")]
    mean_squared_error |predictions, targets| {
        (predictions - targets).mean_square(..)
    };

    /// The mean cross-entropy of rows of logits and of probabilities, with the classes last.
    ///
    /// ```
    /// use tensor_core::{nn, prelude::*};
    ///
    /// assert_eq!(nn::cross_entropy(&tensor![[0.0, -80.0]], &tensor![[0.75, 0.25]]).item(), 20.0);
    /// ```
    #[doc(alias = "categorical_crossentropy")]
    cross_entropy |logits, targets| {
        cross_entropies(logits, targets)?.try_mean(..)
    };

    /// The mean cross-entropy of logits and the probabilities of a yes, element by element.
    ///
    /// ```
    /// use tensor_core::{nn, prelude::*};
    ///
    /// let loss = nn::binary_cross_entropy(&tensor![100.0, 100.0], &tensor![1.0, 0.0]);
    /// assert_eq!(loss.item(), 50.0);
    /// ```
    binary_cross_entropy |logits, targets| {
        binary_cross_entropies(logits, targets).try_mean(..)
    };
}

/// The mean cross-entropy of rows of logits, with the classes last, and each row's class.
///
/// ```
/// use tensor_core::{nn, prelude::*};
///
/// let logits = tensor![[0.0, -100.0], [0.0, -100.0]];
/// assert_eq!(nn::sparse_cross_entropy(&logits, &tensor![0, 1]).item(), 50.0);
/// ```
///
/// # Panics
///
/// If there is not one label for each row, or a label is not one of the classes.
#[doc(alias = "sparse_categorical_crossentropy")]
#[fallible]
pub fn sparse_cross_entropy<T, S: Shape, K: Storage, I, R: Shape, L: Storage>(
    logits: &TensorBase<T, S, K>,
    labels: &TensorBase<I, R, L>,
) -> Tensor<T, ()>
where
    T: needs::Float<op::sparse_cross_entropy>,
    I: Label<R, Output: LabelsFor<S>>,
{
    let logits = logits.to_tensor();
    Ok(match const { is_half::<T>() } {
        true => logits.cast::<f32>().try_sparse_softmax_cross_entropy(labels)?.mean(..).cast(),
        false => logits.try_sparse_softmax_cross_entropy(labels)?.mean(..),
    })
}

/// The share of rows whose largest score is at their label. The classes are the last axis.
///
/// ```
/// use tensor_core::{nn, prelude::*};
///
/// assert_eq!(nn::accuracy(&tensor![[0.1, 0.9], [0.8, 0.2]], &tensor![1, 1]).item(), 0.5);
/// ```
///
/// # Panics
///
/// If there is not one label for each row, or a label is not one of the classes.
#[fallible]
pub fn accuracy<T: Real, S: Shape, K: Storage, I, R: Shape, L: Storage>(
    scores: &TensorBase<T, S, K>,
    labels: &TensorBase<I, R, L>,
) -> Tensor<f32, ()>
where
    I: Label<R, Output: LabelsFor<S>>,
{
    check_labels("accuracy", scores.sizes(), labels.strided())?;
    share_right(scores.erased(), labels.erased().cast())
}

/// [`accuracy`], compiled once for all shapes.
#[inline(never)]
pub(crate) fn share_right<T: Real>(
    scores: Tensor<T, AnyShape>,
    labels: Tensor<i64, AnyShape>,
) -> Result<Tensor<f32, ()>> {
    Ok(scores.arg_extreme::<AnyShape>(LAST, true)?.equal(labels).cast::<f32>().mean(..))
}
