//! The largest elements of each row.

use crate::element::{Element, Real, needs, op};
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::gather::top_k;
use crate::kernels::positions::{Axis, Positions};
use crate::shape::enough::TopCount;
use crate::shape::message::Message;
use crate::shape::sizes::sizes_for;
use crate::shape::{Axes, AxisOf, Concrete, DimRepr, IntoDim, Last, Shape, resolve_axis};
use crate::storage::{Room, RoomFor, Storage};
use crate::tensor::{TensorBase, record};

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
    #[doc(alias = "topk", alias = "argsort")]
    #[inline]
    #[track_caller]
    pub fn top_k<D: IntoDim>(&self, k: D) -> Top<T, S::WithLast<D::Dim>, K::Owned>
    where
        T: needs::Real<op::top_k>,
        D::Dim: TopCount<S::Last, S>,
    {
        let _ = <RoomFor<T, S::WithLast<D::Dim>, K>>::LEN;
        or_panic(self.largest(k))
    }

    /// [`top_k`](Self::top_k) with its error returned.
    pub fn try_top_k<D: IntoDim>(&self, k: D) -> Result<Top<T, S::WithLast<D::Dim>, K::Owned>>
    where
        T: needs::Real<op::top_k>,
        D::Dim: TopCount<S::Last, S>,
    {
        let _ = <RoomFor<T, S::WithLast<D::Dim>, K>>::LEN;
        self.largest(k)
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline]
    pub(super) fn largest<D: IntoDim>(&self, k: D) -> Result<Top<T, S::WithLast<D::Dim>, K::Owned>>
    where
        T: Real,
    {
        let (x, k) = (self.strided(), k.into_dim().raw());
        let last = resolve_axis("top_k", AxisOf::<S>::position(Axes((Last,))), x.sizes)?;
        let row = Axis { size: x.sizes[last], stride: x.strides[last] };
        if k > row.size {
            let template = "cannot take {} from the last axis of shape []";
            return Err(Error::new(ErrorKind::Value, "top_k", template).number(k).shape(x.sizes));
        }
        let len = i32::try_from(row.size).map_err(|_| {
            let template = "the last axis of shape [] is too long for i32 indices";
            Error::new(ErrorKind::Limit, "top_k", template).shape(x.sizes)
        })?;

        let sizes = sizes_for::<S::WithLast<D::Dim>>("top_k", &[&x.sizes[..last], &[k]])?;
        let mut indices = TensorBase::build("top_k", &sizes, |out| {
            let rows = out.remaining().checked_div(k).unwrap_or(0);
            for start in Positions::new(x.offset, &x.sizes[..last], &x.strides[..last]).take(rows) {
                top_k(out, k, len, |i| x.data[row.step(start, i as usize)]);
            }
        })?;
        record!(indices = Op::TopK { k }, self);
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
