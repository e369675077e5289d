//! Operations whose result's size depends on the elements, and which so need an allocator.

use alloc::vec::Vec;

use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::gather::{gather, unravel};
use crate::kernels::positions::Positions;
use crate::shape::sizes::sizes_for;
use crate::shape::{AnyShape, AxisOf, Dyn, Mask, Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::{IntoTensor, Tensor, TensorBase, lend, record};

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
    #[track_caller]
    pub fn boolean_mask<M: IntoTensor<bool>, A: Mask<S, M::Shape>>(
        &self,
        mask: M,
        axis: A,
    ) -> Tensor<T, A::Output> {
        or_panic(self.try_boolean_mask(mask, axis))
    }

    /// [`boolean_mask`](Self::boolean_mask) with its error returned.
    pub fn try_boolean_mask<M: IntoTensor<bool>, A: Mask<S, M::Shape>>(
        &self,
        mask: M,
        axis: A,
    ) -> Result<Tensor<T, A::Output>> {
        const OPERATION: &str = "boolean_mask";
        lend!(mask);
        let (x, flags) = (self.strided(), mask.strided());
        let axis = resolve_axis(OPERATION, AxisOf::<AnyShape>::position(axis), x.sizes)?;
        if flags.sizes.is_empty() || !x.sizes[axis..].starts_with(flags.sizes) {
            let template = "cannot mask shape [] with a mask of shape [] from axis {}";
            let error = Error::new(ErrorKind::Shape, OPERATION, template);
            return Err(error.shape(x.sizes).shape(flags.sizes).number(axis));
        }
        let end = axis + flags.sizes.len();
        let picks: Vec<usize> = Positions::new(0, flags.sizes, &x.strides[axis..end])
            .zip(flags.elements())
            .filter_map(|(distance, &flag)| flag.then_some(distance))
            .collect();
        let parts = [&x.sizes[..axis], &[picks.len()], &x.sizes[end..]];
        let mut result =
            Tensor::build(OPERATION, &sizes_for::<A::Output>(OPERATION, &parts)?, |out| {
                gather(out, x, axis..end, |_| picks.iter().copied());
            })?;
        record!(result = Op::BooleanMask { axis }, self, mask);
        Ok(result)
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
        let (x, zero) = (self.strided(), T::default());
        let found = || x.elements().enumerate().filter(|(_, element)| **element != zero);
        let rank = x.sizes.len();
        let mut result = or_panic(Tensor::build("argwhere", &[found().count(), rank], |out| {
            let rows = out.fill(0).chunks_exact_mut(rank.max(1));
            rows.zip(found()).for_each(|(row, (index, _))| unravel(index, x.sizes, row));
        }));
        record!(result = Op::ArgWhere, self);
        result
    }
}
