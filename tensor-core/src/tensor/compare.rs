//! Comparing whole tensors.

use super::{TensorBase, escape};
use crate::element::Element;
use crate::kernels::Strided;
use crate::shape::{SameShape, Shape};
use crate::storage::Storage;

/// Tensors are equal when their sizes and all their elements are. Nothing is broadcast.
impl<T: Element, S: Shape + SameShape<R>, K: Storage, R: Shape, L: Storage>
    PartialEq<TensorBase<T, R, L>> for TensorBase<T, S, K>
{
    fn eq(&self, other: &TensorBase<T, R, L>) -> bool {
        escape!(self, Comparison);
        escape!(other, Comparison);
        equal(self.strided(), other.strided())
    }
}

impl<T: Element + Eq, S: Shape, K: Storage> Eq for TensorBase<T, S, K> {}

/// A tensor of rank 0 is equal to its element.
impl<T: Element, K: Storage> PartialEq<T> for TensorBase<T, (), K> {
    fn eq(&self, other: &T) -> bool {
        self[[]] == *other
    }
}

/// This never applies. It gives `<` on a tensor an error that names the fix.
#[doc(hidden)]
impl<T: Element, S: Shape, K: Storage, U: Unordered> PartialOrd<U> for TensorBase<T, S, K>
where
    Self: PartialEq<U>,
{
    fn partial_cmp(&self, _: &U) -> Option<core::cmp::Ordering> {
        None
    }
}

#[diagnostic::on_unimplemented(
    message = "cannot compare a tensor by `<` or `>`",
    label = "tensors have no order",
    note = "`item()` gives a tensor's only element, as in `x.norm(..).item() < 1e-6`",
    note = "`less` and `greater` compare each element"
)]
pub trait Unordered {}

fn equal<T: PartialEq>(a: Strided<'_, T>, b: Strided<'_, T>) -> bool {
    a.sizes == b.sizes && a.elements().eq(b.elements())
}
