//! Cutting a tensor into equal parts along an axis, and what every way to cut one shares.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

pub(crate) mod shape;
mod sizes;
mod unstack;

use super::join::shape::assert_joins;
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
#[cfg(feature = "alloc")]
use crate::shape::Dyn;
use crate::shape::axis::SplitAxis;
use crate::shape::list::Repeated;
use crate::shape::message::Asserted;
use crate::shape::{AxisOf, Const, EqualParts, Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

/// The shape of each part when `S` is split along `A` into `N`.
type EqualPart<S, A, const N: usize> =
    <A as SplitAxis<S>>::Part<<<A as SplitAxis<S>>::Size as EqualParts<Const<N>, S>>::Part>;

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// `N` equal parts along `axis`. A pattern gives `N`. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let [left, right] = tensor![[1, 2, 3, 4]].split(axis![-1]);
    /// assert_eq!((left, right), (tensor![[1, 2]], tensor![[3, 4]]));
    /// ```
    ///
    /// # Panics
    ///
    /// If `N` does not divide a run-time size, or an axis that is checked at run time is out of range.
    #[doc(alias = "chunk")]
    #[inline]
    #[fallible]
    pub fn split<const N: usize, A: SplitAxis<S, Size: EqualParts<Const<N>, S>>>(
        &self,
        axis: A,
    ) -> [TensorBase<T, EqualPart<S, A, N>, K::Viewed<'_>>; N] {
        const { assert_splits::<S, A, EqualPart<S, A, N>, N>() };
        self.equal_parts(axis.position())
    }

    /// A [`split`](Self::split) into parts whose shape the caller names, for any size and for generic
    /// code. Static sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = Tensor::<u8, shape![10002]>::zeros();
    /// let [first, second] = x.split_as::<shape![5001], 2>(axis![0]);
    /// ```
    ///
    /// # Panics
    ///
    /// As [`split`](Self::split), and if run-time sizes do not give `R`.
    #[inline]
    #[fallible]
    pub fn split_as<R: Shape, const N: usize>(
        &self,
        axis: impl SplitAxis<S>,
    ) -> [TensorBase<T, R, K::Viewed<'_>>; N] {
        const { assert_splits::<S, _, R, N>() }.about(&axis);
        self.equal_parts(axis.position())
    }

    /// A [`split`](Self::split) into a number of equal parts that is known only at run time.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2, 3, 4].split_vec(2, axis![0])[1].to_vec(), [3, 4]);
    /// ```
    ///
    /// # Panics
    ///
    /// If `count` is 0 or does not divide the size, or an axis that is checked at run time is out of range.
    #[cfg(feature = "alloc")]
    #[must_use]
    #[fallible]
    pub fn split_vec<A: SplitAxis<S>>(
        &self,
        count: usize,
        axis: A,
    ) -> Vec<TensorBase<T, A::Part<Dyn>, K::Part<'_, A::Part<Dyn>>>> {
        let axis = resolve_axis("split", axis.position(), self.sizes())?;
        check_divides(self.sizes(), axis, count)?;
        try_vec("split", count, |index| self.equal_part(axis, index, count).map(Self::as_part))
    }

    #[inline(always)]
    fn equal_parts<R: Shape, const N: usize>(
        &self,
        position: isize,
    ) -> Result<[TensorBase<T, R, K::Viewed<'_>>; N]> {
        let axis = resolve_axis("split", position, self.sizes())?;
        check_divides(self.sizes(), axis, N)?;
        try_array(|index| self.equal_part(axis, index, N))
    }

    #[inline(always)]
    fn equal_part<R: Shape>(
        &self,
        axis: usize,
        index: usize,
        count: usize,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let len = self.sizes()[axis] / count;
        let start = index * len;
        let mut result = self.part_at("split", axis, start, len)?;
        record!(result = Slice::Share { axis, index, count }.call(), self);
        Ok(result)
    }
}

#[track_caller]
const fn assert_splits<S: Shape, A: AxisOf<S>, R: Shape, const N: usize>() -> Asserted<A> {
    assert!(N > 0, "cannot split into 0 parts");
    assert_joins::<Repeated<R, Const<N>>, S, A>("split")
}

#[inline]
fn check_divides(sizes: &[usize], axis: usize, count: usize) -> Result<()> {
    if count > 0 && sizes[axis].is_multiple_of(count) {
        return Ok(());
    }
    let template = "cannot split axis {} of shape [] into {} equal parts";
    Err(Error::new(ErrorKind::Shape, "split", template).number(axis).shape(sizes).number(count))
}

/// The parts have one shape, so if the first can be made, all can.
#[inline(always)]
pub(super) fn try_array<X, const N: usize>(part: impl Fn(usize) -> Result<X>) -> Result<[X; N]> {
    let mut first = if N > 0 { Some(part(0)?) } else { None };
    Ok(core::array::from_fn(|index| first.take().unwrap_or_else(|| or_panic(part(index)))))
}

/// An empty tensor can have more parts than memory holds.
#[cfg(feature = "alloc")]
pub(super) fn try_vec<X>(
    operation: &'static str,
    count: usize,
    mut part: impl FnMut(usize) -> Result<X>,
) -> Result<Vec<X>> {
    let mut parts = Vec::new();
    parts.try_reserve_exact(count).map_err(|_| {
        Error::new(ErrorKind::Limit, operation, "{} parts are too many to hold").number(count)
    })?;
    for index in 0..count {
        parts.push(part(index)?);
    }
    Ok(parts)
}
