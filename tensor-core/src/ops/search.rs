//! Finding values in a vector.

use crate::element::{Element, Real, needs, op};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::functions::{And, Equal, Less};
use crate::primitives::primitive::Search;
use crate::shape::compute::rule;
use crate::shape::{AnyShape, Dim, SameShape, Sealed, Shape};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend};

/// A shape that may have rank 1.
#[diagnostic::on_unimplemented(
    message = "cannot search in shape `{Self}`, which is not a vector",
    note = "`flatten(..)` makes a vector of any tensor"
)]
pub trait Searched: Sealed {}

#[diagnostic::do_not_recommend]
impl<D: Dim> Searched for (D,) {}
#[diagnostic::do_not_recommend]
impl Searched for AnyShape {}

rule! {
    /// The shape of values that can be looked for in the last axis of shape `S`.
    #[diagnostic::on_unimplemented(
        message = "cannot search in shape `{S}` for values of shape `{Self}`",
        note = "a vector takes any values; otherwise the two shapes must agree but for their last axes"
    )]
    Sought<S> for V -> Shape = V where V: Shape, S: Lanes<V>
}

pub trait Lanes<V> {}

impl<D: Dim, V> Lanes<V> for (D,) {}
impl<V> Lanes<V> for AnyShape {}

macro_rules! batches {
    ($([$($dim:ident)*])*) => {$(
        impl<$($dim: Dim,)* D: Dim, V: Shape> Lanes<V> for ($($dim,)* D,) where ($($dim,)*): SameShape<V::WithoutLast> {}
    )*};
}

batches!([A] [A B] [A B C] [A B C E] [A B C E F]);

/// Where [`searchsorted`](TensorBase::searchsorted) puts a value among the elements that equal it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    /// Before them.
    #[default]
    Left,
    /// After them.
    Right,
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The position at which each of `values` would keep this vector in order. The vector must be
    /// sorted as by [`sort`](Self::sort); otherwise the positions mean nothing.
    ///
    /// A batch of vectors, along the last axis, takes a batch of values: each is looked for in its own.
    ///
    /// ```
    /// use tensor_core::{Side, prelude::*};
    ///
    /// let edges = tensor![1.0, 2.0, 4.0];
    /// assert_eq!(edges.searchsorted([2.0, 9.0], Side::Left), tensor![i64: 1, 3]);
    /// assert_eq!(edges.searchsorted([2.0, 9.0], Side::Right), tensor![i64: 2, 3]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes of the batch axes differ, or a run-time rank is 0.
    #[doc(alias = "digitize", alias = "bucketize")]
    #[fallible]
    pub fn searchsorted<V: IntoTensor<T>>(
        &self,
        values: V,
        side: Side,
    ) -> TensorBase<i64, V::Shape, K::With<V::Storage>>
    where
        T: needs::Real<op::searchsorted>,
        V::Shape: Sought<S>,
    {
        lend!(values);
        self.searched(values, side)
    }

    /// Whether each element equals one of the vector `set`, which may be in any order.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![1, 2, 3].is_in([3, 7, 1]), tensor![true, false, true]);
    /// ```
    ///
    /// # Panics
    ///
    /// If a shape of unknown rank is not a vector.
    #[doc(alias = "isin")]
    #[fallible]
    pub fn is_in<V: IntoTensor<T>>(&self, set: V) -> TensorBase<bool, S, K::With<V::Storage>>
    where
        T: needs::Real<op::is_in>,
        V::Shape: Searched,
    {
        lend!(set);
        if set.rank() != 1 {
            let template = "cannot search in shape [], which is not a vector";
            return Err(Error::new(ErrorKind::Shape, "is_in", template).shape(set.sizes()));
        }
        #[cfg(feature = "alloc")]
        if const { !crate::storage::is_small::<bool, S, K::With<V::Storage>>() }
            && self.operand().elements.is_on_heap()
            && !(self.is_tracked() || set.is_tracked())
        {
            let (x, set) = (self.strided(), set.strided());
            return TensorBase::build("is_in", x.sizes, |out| {
                crate::kernels::distinct::are_in(out, x, set)
            });
        }
        let sorted = set.sorted(crate::Direction::Ascending, 0)?;
        let place = |side| sorted.searched::<S, K::With<V::Storage>>(self, side);
        let found = place(Side::Left)?.with::<Less, K::With<V::Storage>>(&place(Side::Right)?)?;
        // NaN has a place in the order, but equals nothing.
        found.with::<And, _>(&self.with::<Equal, K::Owned>(self)?)
    }

    fn searched<R: Shape, L: OwnedStorage>(
        &self,
        values: &TensorBase<T, R, impl Storage>,
        side: Side,
    ) -> Result<TensorBase<i64, R, L>>
    where
        T: Real,
    {
        let search = Search { right: side == Side::Right };
        TensorBase::evaluate::<T, _>(search, &[self.operand(), values.operand()])
    }
}
