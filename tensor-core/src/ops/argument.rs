//! An operand that may lend its buffer to the result.

#[cfg(feature = "alloc")]
use crate::{element::Element, shape::Shape, storage::Storage, tensor::TensorBase};

/// An operand that is borrowed, or that was passed by value and may lend its buffer to the result.
pub(crate) enum Argument<'a, X> {
    Borrowed(&'a X),
    #[cfg_attr(not(feature = "alloc"), allow(dead_code))]
    Owned(&'a mut X),
}

impl<X> core::ops::Deref for Argument<'_, X> {
    type Target = X;

    #[inline(always)]
    fn deref(&self) -> &X {
        match self {
            Self::Borrowed(tensor) => tensor,
            Self::Owned(tensor) => tensor,
        }
    }
}

/// Rebinds each `impl IntoTensor` as an [`Argument`].
macro_rules! arguments {
    ($($operand:ident),+) => {$(
        let mut converted;
        let $operand = match IntoTensor::as_tensor(&$operand) {
            Some(tensor) => Argument::Borrowed(tensor),
            None => {
                converted = IntoTensor::into_tensor($operand);
                Argument::Owned(&mut converted)
            }
        };
    )+};
}
pub(crate) use arguments;

/// An operand, and its buffer if nothing else needs that. The operand then has no elements of its own.
#[cfg(feature = "alloc")]
pub(crate) struct Lent<'a, T> {
    pub(super) operand: crate::primitives::Operand<'a>,
    pub(super) spare: Option<crate::kernels::Buffer<T>>,
}

#[cfg(feature = "alloc")]
impl<T: Element, S: Shape, K: Storage> Argument<'_, TensorBase<T, S, K>> {
    /// Only drop an owned tensor afterwards.
    #[inline(always)]
    pub(super) fn lend(&mut self) -> Lent<'_, T> {
        let (parts, spare) = match self {
            Self::Borrowed(tensor) => (tensor.parts(), None),
            Self::Owned(tensor) => tensor.with_spare(true),
        };
        Lent { operand: parts.operand(S::DIMS), spare: spare.and_then(Option::take) }
    }
}
