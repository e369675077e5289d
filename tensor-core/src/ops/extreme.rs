//! Where the largest and smallest elements are.

use crate::element::{Element, Real, needs, op};
use crate::error::Result;
use crate::primitives::primitive::ArgExtreme;
use crate::shape::axis::{ArgmaxAxis, NonEmpty};
use crate::shape::message::Message;
use crate::shape::{AxisOf, Concrete, DimRepr, Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::TensorBase;

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline]
    pub(crate) fn arg_extreme<R: Shape>(
        &self,
        axis: impl AxisOf<S>,
        largest: bool,
    ) -> Result<TensorBase<i64, R, K::Owned>>
    where
        T: Real,
    {
        let axis =
            resolve_axis(if largest { "argmax" } else { "argmin" }, axis.position(), self.sizes())?;
        TensorBase::evaluate::<T, _>(ArgExtreme { axis, largest }, &[self.operand()])
    }
}

/// These are for sizes on the size table and `None`. Other shapes get them from
/// [`AnySize`](super::AnySize).
impl<T: Element, S: Concrete, K: Storage> TensorBase<T, S, K> {
    /// The index of the largest element along `axis`: the first NaN, or else the first of equals.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1, 9, 9], [7, 2, 3]].argmax(axis![-1]), tensor![i64: 1, 0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or empty.
    #[inline]
    #[fallible]
    pub fn argmax<A: ArgmaxAxis<S>>(&self, axis: A) -> TensorBase<i64, A::Output, K::Owned>
    where
        T: needs::Real<op::argmax>,
        A::Output: NonEmpty<A, S>,
    {
        self.arg_extreme(axis, true)
    }

    /// The index of the smallest element along `axis`: the first NaN, or else the first of equals.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![3.0, 1.0, 2.0].argmin(axis![0]).item(), 1);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range or empty.
    #[inline]
    #[fallible]
    pub fn argmin<A: ArgmaxAxis<S>>(&self, axis: A) -> TensorBase<i64, A::Output, K::Owned>
    where
        T: needs::Real<op::argmin>,
        A::Output: NonEmpty<A, S>,
    {
        self.arg_extreme(axis, false)
    }
}

#[track_caller]
pub(super) const fn assert_not_empty<S: Shape, A: AxisOf<S>>() {
    if matches!(A::Dim::INFO.size, Some(0)) {
        Message::new("cannot take an argmax or argmin over an empty axis of shape ")
            .shape(S::DIMS)
            .fail();
    }
}
