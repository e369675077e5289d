//! Reordering axes.

use crate::element::Element;
use crate::error::{Result, or_panic};
use crate::shape::Shape;
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// This tensor with its axes in reverse order. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1, 2, 3], [4, 5, 6]].transpose(), tensor![[1, 4], [2, 5], [3, 6]]);
    /// ```
    #[inline]
    pub fn transpose(&self) -> TensorBase<T, S::Reversed, K::Viewed<'_>> {
        let rank = self.rank();
        or_panic(self.reordered("transpose", |axis| rank - 1 - axis))
    }

    /// The tensor whose axis `i` is axis `source(i)` of this one. `source` must be a permutation.
    #[inline(always)]
    pub(crate) fn reordered<R: Shape>(
        &self,
        operation: &'static str,
        source: impl Fn(usize) -> usize,
    ) -> Result<TensorBase<T, R, K::Viewed<'_>>> {
        let (x, rank) = (self.strided(), self.rank());
        let (mut sizes, mut strides) = (S::per_axis(rank), S::per_axis(rank));
        for axis in 0..rank {
            (sizes[axis], strides[axis]) = (x.sizes[source(axis)], x.strides[source(axis)]);
        }
        let mut result = self.restrided(operation, x.offset, &sizes, &strides)?;
        record!(result = Op::Permute { order: (0..rank).map(source).collect() }, self);
        Ok(result)
    }
}
