//! Operations whose result's size depends on the elements, and which so need an allocator.

use crate::element::Element;
use crate::error::or_panic;
use crate::primitives::primitive::{ArgWhere, BooleanMask};
use crate::shape::{AnyShape, AxisOf, Dyn, Mask, Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, Tensor, TensorBase, lend};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The entries where `mask` holds. The mask covers the axes from `axis` on, which become one.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![[1, -2], [-3, 4]];
    /// assert_eq!(x.boolean_mask(x.greater(0), axis![0]), tensor![1, 4]);
    /// assert_eq!(x.boolean_mask([false, true], axis![1]), tensor![[-2], [4]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes differ from the mask's, or an axis that is checked at run time is out of range.
    #[doc(alias = "compress", alias = "masked_select")]
    #[fallible]
    pub fn boolean_mask<M: IntoTensor<bool>, A: Mask<S, M::Shape>>(
        &self,
        mask: M,
        axis: A,
    ) -> Tensor<T, A::Output> {
        lend!(mask);
        let axis = resolve_axis("boolean_mask", AxisOf::<AnyShape>::position(axis), self.sizes())?;
        Tensor::evaluate::<T, _>(BooleanMask { axis }, &[self.operand(), mask.operand()])
    }

    /// The coordinates of each element that is true or not zero, one to a row, in row-major order.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let found: Tensor<i64, shape![None, 2]> = tensor![[0, 7], [9, 0]].greater(5).argwhere();
    /// assert_eq!(found, tensor![i64: [0, 1], [1, 0]]);
    /// ```
    #[doc(alias = "where", alias = "nonzero")]
    pub fn argwhere(&self) -> Tensor<i64, (Dyn, S::Rank)> {
        or_panic(Tensor::evaluate::<T, _>(ArgWhere, &[self.operand()]))
    }
}
