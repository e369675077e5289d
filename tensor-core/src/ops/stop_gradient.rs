//! Making a tensor a constant.

use crate::element::Element;
use crate::error::or_panic;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::tensor::{TensorBase, record};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// The same elements, as a constant that no gradient passes through. Nothing is copied.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let (_, dx) = value_and_grad(&scalar(3.0f32), |x| x * x.stop_gradient());
    /// assert_eq!(dx.item(), 3.0);
    /// ```
    #[doc(alias = "detach")]
    #[inline]
    pub fn stop_gradient(&self) -> Self {
        let mut result = or_panic(self.retyped("stop_gradient"));
        record!(result = Identity::StopGradient.call(), self);
        result
    }
}
