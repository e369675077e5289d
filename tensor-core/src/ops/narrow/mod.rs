//! A run of positions along one axis.

pub(crate) mod shape;

use self::shape::NarrowLength;
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::shape::axis::NarrowAxis;
use crate::shape::message::Message;
use crate::shape::{AxisOf, Concrete, DimRepr, IntoDim, Origins, Shape, Shaping, resolve_axis};
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

/// These are for sizes on the size table and `None`. Other shapes get them from
/// [`AnySize`](crate::AnySize).
impl<T: Element, S: Concrete, K: Storage> TensorBase<T, S, K> {
    /// `len` positions along `axis`, from `start`. The axis takes the type of `len`, so a static
    /// length stays static at a run-time start. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (signal, at) = (tensor![1, 2, 3, 4, 5], 2);
    /// let window: Tensor<i32, shape![2]> = signal.narrow(at, Const::<2>, axis![0]);
    /// assert_eq!(window, tensor![3, 4]);
    /// ```
    ///
    /// # Panics
    ///
    /// If the positions go past the end, or an axis that is checked at run time is out of range.
    #[inline]
    #[fallible]
    pub fn narrow<L: IntoDim, A: NarrowAxis<S>>(
        &self,
        start: usize,
        len: L,
        axis: A,
    ) -> TensorBase<T, A::Part<L::Dim>, K::Part<'_, A::Part<L::Dim>>>
    where
        L::Dim: NarrowLength<A::Size, S>,
    {
        self.narrowed(start, len, axis)
    }
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    #[inline]
    pub(super) fn narrowed<L: IntoDim, A: NarrowAxis<S>>(
        &self,
        start: usize,
        len: L,
        axis: A,
    ) -> Result<TensorBase<T, A::Part<L::Dim>, K::Part<'_, A::Part<L::Dim>>>> {
        let (x, len, mut origins) = (self.strided(), len.into_dim(), Origins::default());
        let axis = resolve_axis("narrow", axis.position(), x.sizes)?;
        let len = if start == 0 { origins.take_dim(axis, len) } else { len.raw() };
        if start.checked_add(len).is_none_or(|stop| stop > x.sizes[axis]) {
            let template = "cannot take {} from position {} along axis {} of shape []";
            let error = Error::new(ErrorKind::Index, "narrow", template);
            return Err(error.number(len).number(start).number(axis).shape(x.sizes));
        }
        let mut result = self.part_at("narrow", axis, start, len)?;
        record!(
            result = {
                let (least, [start, stop]) =
                    (start + len, [start, start + len].map(slice::Edge::Front));
                Slice::Run { axis, start, stop, least, exact: false }.call()
            },
            self
        );
        result.sized_by(Shaping::Prefix, self, origins);
        Ok(Self::as_part(result))
    }

    /// `len` positions of `axis` from `start`, all of which must exist. Nothing is recorded.
    #[inline(always)]
    pub(crate) fn part_at<R: Shape>(
        &self,
        operation: &'static str,
        axis: usize,
        start: usize,
        len: usize,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let x = self.strided();
        let mut sizes = S::per_axis(x.sizes.len());
        sizes.copy_from_slice(x.sizes);
        sizes[axis] = len;
        // An empty part is never read, so its offset may be anything.
        let offset = x.offset.wrapping_add_signed(x.strides[axis].wrapping_mul(start as isize));
        self.restrided(operation, offset, &sizes, x.strides)
    }
}

#[track_caller]
pub(super) const fn assert_narrows<S: Shape, A: AxisOf<S>, L: IntoDim>() {
    if let (Some(len), Some(size)) = (L::Dim::INFO.size, A::Dim::INFO.size)
        && len > size
    {
        let message = Message::new("cannot narrow an axis of size ").number(size as i128);
        message.text(" in shape ").shape(S::DIMS).text(" to ").number(len as i128).fail();
    }
}
