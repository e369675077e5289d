//! An operand that may lend its buffer to the result.

use crate::element::Element;
use crate::shape::Shape;
use crate::storage::Storage;
use crate::tensor::{Erased, TensorBase};

/// An operand that is borrowed, or that was passed by value and may lend its buffer to the result.
pub(crate) enum Operand<'a, X> {
    Borrowed(&'a X),
    #[cfg_attr(not(feature = "alloc"), allow(dead_code))]
    Owned(&'a mut X),
}

impl<X> core::ops::Deref for Operand<'_, X> {
    type Target = X;

    #[inline(always)]
    fn deref(&self) -> &X {
        match self {
            Self::Borrowed(tensor) => tensor,
            Self::Owned(tensor) => tensor,
        }
    }
}

impl<'a, T: Element, S: Shape, K: Storage> Operand<'a, TensorBase<T, S, K>> {
    #[inline(always)]
    pub(super) fn erased(self) -> Operand<'a, TensorBase<T, Erased<S, K>, K>> {
        match self {
            Self::Borrowed(tensor) => Operand::Borrowed(tensor.erased()),
            Self::Owned(tensor) => Operand::Owned(tensor.erased_mut()),
        }
    }
}

/// Rebinds each `impl IntoTensor` as an [`Operand`].
macro_rules! operands {
    ($($operand:ident),+) => {$(
        let mut converted;
        let $operand = match IntoTensor::as_tensor(&$operand) {
            Some(tensor) => Operand::Borrowed(tensor),
            None => {
                converted = IntoTensor::into_tensor($operand);
                Operand::Owned(&mut converted)
            }
        };
    )+};
}
pub(crate) use operands;

#[cfg(feature = "alloc")]
impl<T: Element, S: Shape, K: Storage> Operand<'_, TensorBase<T, S, K>> {
    /// The operand's buffer, if a result of elements `U` and these sizes can be computed in it.
    #[inline(always)]
    pub(crate) fn donate<U: Element>(
        &mut self,
        sizes: &[usize],
    ) -> Option<crate::storage::Buffer<T>> {
        match self {
            Self::Owned(tensor) if U::DTYPE == T::DTYPE && tensor.sizes() == sizes => {
                tensor.take_buffer()
            }
            _ => None,
        }
    }
}
