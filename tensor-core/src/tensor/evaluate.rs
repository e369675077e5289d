//! The two ways in which an operation makes its result: a small one inlines a loop, and any other
//! evaluates a primitive, in code that all shapes share.

use super::TensorBase;
use crate::element::Element;
use crate::error::Result;
use crate::primitives::{Compute, Operand};
#[cfg(feature = "alloc")]
use crate::primitives::{Computed, compute};
use crate::shape::Shape;
use crate::storage::{OwnedStorage, Storage};

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// This tensor as a primitive reads it.
    #[inline(always)]
    pub(crate) fn operand(&self) -> Operand<'_> {
        self.parts().operand(S::DIMS)
    }
}

impl<T: Element, S: Shape, K: OwnedStorage> TensorBase<T, S, K> {
    /// The result of `primitive` on operands of these `Types`, which is recorded if one is tracked.
    #[inline(always)]
    pub(crate) fn evaluate<Types, P: Compute<Types, Out = T>>(
        primitive: P,
        x: &[Operand<'_>],
    ) -> Result<Self> {
        #[cfg(feature = "alloc")]
        if const { !crate::storage::is_in_place::<T, S, K>() } {
            return compute(primitive, x, S::DIMS).map(Self::from_computed);
        }
        let (sizes, mut outcome) = (primitive.sizes(x)?, Ok(()));
        #[cfg_attr(not(feature = "alloc"), expect(unused_mut))]
        let mut result =
            Self::build(primitive.name(), &sizes, |out| outcome = primitive.fill(out, x, &sizes))?;
        #[cfg(feature = "alloc")]
        if x.iter().any(|operand| operand.trail.is_some()) {
            result.attach(|result| primitive.call().record(x, result));
        }
        outcome.map(|()| result)
    }

    /// Takes over a result whose sizes fit the shape.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn from_computed(Computed { sizes, buffer, trail }: Computed<T>) -> Self {
        debug_assert!(crate::primitives::sizes::fits(S::DIMS, &sizes));
        let sizes = if const { S::LEN.is_some() } { S::SIZES } else { &sizes };
        let mut result =
            Self { repr: K::adopt::<T, S>(sizes, buffer), storage: core::marker::PhantomData };
        result.set_trail(trail);
        result
    }
}
