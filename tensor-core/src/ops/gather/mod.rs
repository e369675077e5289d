//! Picking entries by a tensor of indices.

#[cfg(feature = "alloc")]
mod mask;
pub(crate) mod shape;

use self::shape::assert_gathers;
use crate::element::{Element, Integer, needs, op};
use crate::error::Result;
use crate::primitives::primitive;
use crate::shape::{AnyShape, AxisOf, Const, DimRepr, Gather, IntoDim, Shape, resolve_axis};
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::{IntoTensor, TensorBase, lend};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The entries of `axis` at `indices`, whose axes take its place.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let table = tensor![[0.0, 0.5], [1.0, 1.5], [2.0, 2.5]];
    /// assert_eq!(table.gather([2, 0], axis![0]), tensor![[2.0, 2.5], [0.0, 0.5]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an index is negative or past the end, or an axis that is checked at run time is out of range.
    #[doc(alias = "take", alias = "index_select", alias = "embedding_lookup")]
    #[fallible]
    pub fn gather<U: needs::Index<op::gather>, I: IntoTensor<U>, A: Gather<S, I::Shape>>(
        &self,
        indices: I,
        axis: A,
    ) -> TensorBase<T, A::Output, K::With<I::Storage>> {
        self.try_gather_batched(indices, Const::<0>, axis)
    }

    /// A [`gather`](Self::gather) in which the first `batch_dims` axes are shared, so that each entry
    /// of them has its own indices. A `usize` for `batch_dims` gives [`AnyShape`].
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let scores = tensor![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(scores.gather_batched([2, 0], Const::<1>, axis![1]), tensor![3, 4]);
    /// ```
    ///
    /// # Panics
    ///
    /// As `gather` does, or if the shared axes differ at run time or do not come before `axis`.
    #[doc(alias = "take_along_axis", alias = "batch_dims")]
    #[fallible]
    pub fn gather_batched<
        U: needs::Index<op::gather>,
        I: IntoTensor<U>,
        B: IntoDim,
        A: Gather<S, I::Shape, B::Dim>,
    >(
        &self,
        indices: I,
        batch_dims: B,
        axis: A,
    ) -> TensorBase<T, A::Output, K::With<I::Storage>> {
        lend!(indices);
        self.gathered(indices, AxisOf::<AnyShape>::position(axis), batch_dims.into_dim().raw())
    }

    /// A [`gather`](Self::gather) whose result the caller names, for code that is generic over rank.
    /// Static sizes are checked when the program is built.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// fn ends<S: Shape>(x: &Tensor<i32, S>) -> Tensor<i32, S::WithLast<Const<2>>> {
    ///     x.gather_as([0, x.len_of(axis![-1]) as i64 - 1], axis![-1])
    /// }
    /// assert_eq!(ends(&tensor![[1, 2, 3]]), tensor![[1, 3]]);
    /// ```
    ///
    /// # Panics
    ///
    /// As `gather` does, or if the result does not have shape `R`.
    #[fallible]
    pub fn gather_as<R: Shape, U: needs::Index<op::gather>, I: IntoTensor<U>>(
        &self,
        indices: I,
        axis: impl AxisOf<AnyShape>,
    ) -> TensorBase<T, R, K::With<I::Storage>> {
        const { assert_gathers::<S, I::Shape, _, R>() }.about(&axis);
        lend!(indices);
        self.gathered(indices, axis.position(), 0)
    }

    pub(crate) fn gathered<U: Integer, I: Shape, L: Storage, R: Shape, O: OwnedStorage>(
        &self,
        indices: &TensorBase<U, I, L>,
        position: isize,
        batch_dims: usize,
    ) -> Result<TensorBase<T, R, O>> {
        let axis = resolve_axis("gather", position, self.sizes())?;
        TensorBase::evaluate::<(T, U), _>(
            primitive::Gather { axis, batch_dims },
            &[self.operand(), indices.operand()],
        )
    }
}
