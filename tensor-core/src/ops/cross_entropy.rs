//! The cross-entropy of logits and class labels.

use crate::element::{Element, Float, Integer, needs, op};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::cross_entropy::{self, FEW_CLASSES};
use crate::kernels::{Isa, Output, Strided, reduce};
use crate::shape::compute::rule;
use crate::shape::{SameShape, Sealed, Shape};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, TensorBase, lend, record};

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
    #[track_caller]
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
        or_panic(self.try_sparse_softmax_cross_entropy(labels))
    }

    /// [`sparse_softmax_cross_entropy`](Self::sparse_softmax_cross_entropy) with its error returned.
    pub fn try_sparse_softmax_cross_entropy<
        I: Label<R::Shape, Output: LabelsFor<S>>,
        R: IntoTensor<I>,
    >(
        &self,
        labels: R,
    ) -> Result<TensorBase<T, S::WithoutLast, K::With<R::Storage>>>
    where
        T: needs::Float<op::sparse_softmax_cross_entropy>,
    {
        lend!(labels);
        check_labels("cross_entropy", self.sizes(), labels.strided())?;
        let labels = labels.cast::<i64>();
        let mut result = if self.sizes()[labels.rank()] <= FEW_CLASSES {
            TensorBase::build("cross_entropy", labels.sizes(), |out| {
                cross_entropy::losses(Isa::best(), out, self.strided(), labels.strided())
            })?
        } else {
            let logs = TensorBase::<T, S, K::Owned>::build("cross_entropy", self.sizes(), |out| {
                reduce::softmax(Isa::best(), out, self.strided(), labels.rank(), true)
            })?;
            TensorBase::build("cross_entropy", labels.sizes(), |out| {
                losses(out, logs.strided(), labels.strided())
            })?
        };
        record!(result = Op::CrossEntropy, self, labels);
        Ok(result)
    }
}

/// Checks that each row of logits with these sizes has one label, which names one of its classes.
pub(crate) fn check_labels<I: Integer>(
    operation: &'static str,
    logits: &[usize],
    labels: Strided<'_, I>,
) -> Result<()> {
    let Some((&classes, _)) = logits.split_last().filter(|(_, rows)| *rows == labels.sizes) else {
        let template = "labels of shape [] do not fit logits of shape []: each row needs one";
        return Err(Error::new(ErrorKind::Shape, operation, template)
            .shape(labels.sizes)
            .shape(logits));
    };
    match labels.elements().copied().find(|&label| !(0..classes as i128).contains(&label.into())) {
        None => Ok(()),
        Some(label) => {
            let template = "the label {} is not one of the {} classes";
            Err(Error::new(ErrorKind::Index, operation, template).number(label).number(classes))
        }
    }
}

/// `logs` is the log-softmax, in row-major order.
fn losses<T: Float>(out: &mut Output<'_, T>, logs: Strided<'_, T>, labels: Strided<'_, i64>) {
    let classes = logs.sizes[labels.sizes.len()];
    for (row, label) in labels.elements().copied().enumerate() {
        out.push(T::ZERO - logs.data[logs.offset + row * classes + label as usize]);
    }
}
