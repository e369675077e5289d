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

fn equal<T: PartialEq>(a: Strided<'_, T>, b: Strided<'_, T>) -> bool {
    a.sizes == b.sizes && a.elements().eq(b.elements())
}
