//! Softmax along an axis.

use crate::element::{Element, Float, needs, op};
use crate::error::Result;
use crate::primitives::primitive::Softmax;
use crate::shape::axis::{Exists, SoftmaxAxis};
use crate::shape::{Shape, resolve_axis};
use crate::storage::Storage;
use crate::tensor::TensorBase;

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// `exp(x) / sum(exp(x))` along `axis`, without overflow.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![[1000.0, 1000.0]].softmax(axis![-1]), tensor![[0.5, 0.5]]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[fallible]
    pub fn softmax<A: SoftmaxAxis<S>>(&self, axis: A) -> TensorBase<T, S, K::Owned>
    where
        T: needs::Float<op::softmax>,
    {
        let () = Exists::<S, A::Dim>::CHECKED;
        self.softmax_along("softmax", axis.position(), false)
    }

    /// The logarithm of [`softmax`](Self::softmax), accurate where that would round to zero.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// assert_eq!(tensor![0.0, -1000.0].log_softmax(axis![0]), tensor![0.0, -1000.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If an axis that is checked at run time is out of range.
    #[fallible]
    pub fn log_softmax<A: SoftmaxAxis<S>>(&self, axis: A) -> TensorBase<T, S, K::Owned>
    where
        T: needs::Float<op::log_softmax>,
    {
        let () = Exists::<S, A::Dim>::CHECKED;
        self.softmax_along("log_softmax", axis.position(), true)
    }

    fn softmax_along(
        &self,
        operation: &'static str,
        position: isize,
        log: bool,
    ) -> Result<TensorBase<T, S, K::Owned>>
    where
        T: Float,
    {
        let axis = resolve_axis(operation, position, self.sizes())?;
        TensorBase::evaluate::<T, _>(Softmax { axis, log }, &[self.operand()])
    }
}
