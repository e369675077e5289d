//! Class numbers as rows of flags.

use crate::element::{Element, needs, op};
use crate::primitives::Operand;
use crate::primitives::primitive::OneHot;
use crate::shape::new_axis::resolve_new_axis;
use crate::shape::{Axes, DimRepr, IntoDim, Last, NewAxis, Shape};
use crate::storage::{InlineLen, InlineLenOf, Storage};
use crate::tensor::TensorBase;

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// A new last axis of size `depth`, which is 1 at each element's value and 0 elsewhere. A value
    /// outside `0..depth` gives all zeros.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![2, -1].one_hot(Const::<3>), tensor![[0.0, 0.0, 1.0], [0.0, 0.0, 0.0]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If the result does not fit in memory.
    #[fallible]
    pub fn one_hot<D: IntoDim>(
        &self,
        depth: D,
    ) -> TensorBase<f32, <Axes<(Last,)> as NewAxis<S>>::With<D::Dim>, K::Owned>
    where
        T: needs::Integer<op::one_hot>,
        Axes<(Last,)>: NewAxis<S>,
    {
        let _ = <InlineLenOf<f32, <Axes<(Last,)> as NewAxis<S>>::With<D::Dim>, K>>::LEN;
        self.try_one_hot_with(depth, 1.0, 0.0, Axes((Last,)))
    }

    /// [`one_hot`](Self::one_hot) with any two values for 1 and 0, and the new axis at `axis`.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let flags = tensor![1, 1, 0].one_hot_with(Const::<2>, true, false, axis![0]);
    /// assert_eq!(flags, tensor![[false, false, true], [true, true, false]]);
    /// ```
    ///
    /// # Panics
    ///
    /// As `one_hot` does, or if an axis that is checked at run time is out of range.
    #[fallible]
    pub fn one_hot_with<D: IntoDim, U: Element, A: NewAxis<S>>(
        &self,
        depth: D,
        on: U,
        off: U,
        axis: A,
    ) -> TensorBase<U, A::With<D::Dim>, K::Owned>
    where
        T: needs::Integer<op::one_hot>,
    {
        let axis = resolve_new_axis("one_hot", axis.position(), self.sizes())?;
        let x = [self.operand(), Operand::scalar(&on), Operand::scalar(&off)];
        TensorBase::evaluate::<(T, U), _>(OneHot { axis, depth: depth.into_dim().raw() }, &x)
    }
}
