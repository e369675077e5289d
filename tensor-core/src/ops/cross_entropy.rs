//! The cross-entropy of logits and class labels.

use crate::element::{DType, Element, Integer, needs, op};
use crate::kernels::cross_entropy::FEW_CLASSES;
use crate::primitives::primitive::cross_entropy::{CrossEntropy, check_labels};
use crate::shape::compute::rule;
use crate::shape::{Axes, Last, SameShape, Sealed, Shape};
use crate::storage::{Storage, is_in_place};
use crate::tensor::{IntoTensor, TensorBase, lend};

rule! {
    /// The element of class labels. It gives their shape `L`, so that wrong elements are the only error.
    #[diagnostic::on_unimplemented(
        message = "a sparse cross-entropy or an accuracy needs integer class labels, not `{Self}`",
        label = "not class numbers",
        note = "for one-hot or soft labels, use `nn::cross_entropy`, or take their `argmax(axis![-1])`"
    )]
    Label<L>: [Integer] for I -> Shape = L where I: Integer, L: Shape
}

/// The shape of the class labels for logits of shape `Logits`.
#[diagnostic::on_unimplemented(
    message = "labels of shape `{Self}` do not fit logits of shape `{Logits}`",
    label = "nothing is broadcast here",
    note = "there is one label for each row of logits, so the labels' shape is the logits' without its last axis",
    note = "for one-hot or soft labels, use `nn::cross_entropy`"
)]
pub trait LabelsFor<Logits>: Sealed {}

#[diagnostic::do_not_recommend]
impl<L: Shape, S: Shape<WithoutLast: SameShape<L>>> LabelsFor<S> for L {}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// For each row of logits, minus the log-softmax at its label. The classes are the last axis.
    ///
    /// [`nn::sparse_cross_entropy`](crate::nn::sparse_cross_entropy) is the mean of these.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let logits = tensor![[0.0, -100.0], [0.0, -100.0]];
    /// assert_eq!(logits.sparse_softmax_cross_entropy([0, 1]), tensor![0.0, 100.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If there is not one label for each row, or a label is not one of the classes.
    #[doc(alias = "sparse_softmax_cross_entropy_with_logits")]
    #[fallible]
    pub fn sparse_softmax_cross_entropy<
        I: Label<R::Shape, Output: LabelsFor<S>>,
        R: IntoTensor<I>,
    >(
        &self,
        labels: R,
    ) -> TensorBase<T, S::WithoutLast, K::With<R::Storage>>
    where
        T: needs::Float<op::sparse_softmax_cross_entropy>,
    {
        lend!(labels);
        // A label that an `i64` cannot hold is named as it was given.
        if const { matches!(I::DTYPE, DType::U64) } {
            check_labels("cross_entropy", self.sizes(), labels.strided())?;
        }
        let labels = labels.cast::<i64>();
        if const { is_in_place::<T, S, K::Owned>() && !matches!(S::SIZES, [.., ..=FEW_CLASSES]) } {
            // The primitive would allocate for rows this long.
            check_labels("cross_entropy", self.sizes(), labels.strided())?;
            let logs = self.try_log_softmax(Axes((Last,)))?;
            let picked: TensorBase<T, S::WithoutLast, K::With<R::Storage>> =
                logs.gathered(&labels, -1, labels.rank())?;
            return Ok(-picked);
        }
        TensorBase::evaluate::<T, _>(CrossEntropy::Losses, &[self.operand(), labels.operand()])
    }
}
