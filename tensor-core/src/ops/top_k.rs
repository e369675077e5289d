//! The largest elements of each row.

use super::narrow::shape::TopCount;
use crate::element::{Element, Real, needs, op};
use crate::error::Result;
use crate::primitives::primitive::TopK;
use crate::shape::message::Message;
use crate::shape::{Axes, AxisOf, Concrete, DimRepr, IntoDim, Last, Shape, resolve_axis};
use crate::storage::{InlineLen, InlineLenOf, Storage};
use crate::tensor::TensorBase;

/// The values and the indices.
pub(super) type Top<T, S, K> = (TensorBase<T, S, K>, TensorBase<i32, S, K>);

/// These are for sizes on the size table and `None`. Other shapes get them from
/// [`AnySize`](crate::AnySize).
impl<T: Element, S: Concrete, K: Storage> TensorBase<T, S, K> {
    /// The `k` largest elements along the last axis, the largest first, and their indices. NaN is the
    /// largest, and the earlier of equals comes first.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (values, indices) = tensor![3, 9, 1, 9].top_k(Const::<3>);
    /// assert_eq!((values, indices), (tensor![9, 9, 3], tensor![1, 3, 0]));
    /// ```
    ///
    /// # Panics
    ///
    /// If the axis turns out to have fewer than `k` elements at run time.
    #[doc(alias = "topk")]
    #[fallible]
    pub fn top_k<D: IntoDim>(&self, k: D) -> Top<T, S::WithLast<D::Dim>, K::Owned>
    where
        T: needs::Real<op::top_k>,
        D::Dim: TopCount<S::Last, S>,
    {
        let _ = <InlineLenOf<T, S::WithLast<D::Dim>, K>>::LEN;
        self.largest(k)
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    pub(super) fn largest<D: IntoDim>(&self, k: D) -> Result<Top<T, S::WithLast<D::Dim>, K::Owned>>
    where
        T: Real,
    {
        let last = resolve_axis("top_k", AxisOf::<S>::position(Axes((Last,))), self.sizes())?;
        let indices = TensorBase::evaluate::<T, _>(TopK(k.into_dim().raw()), &[self.operand()])?;
        Ok((self.gathered(&indices, -1, last)?, indices))
    }
}

#[track_caller]
pub(super) const fn assert_enough<S: Shape, D: IntoDim>() {
    if let (Some(k), Some(size)) = (D::Dim::INFO.size, S::Last::INFO.size)
        && k > size
    {
        let message = Message::new("top_k: cannot take ").number(k as i128);
        message.text(" from the last axis of shape ").shape(S::DIMS).fail();
    }
}
