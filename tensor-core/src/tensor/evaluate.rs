//! The two ways in which an operation makes its result: a small one inlines a loop, and any other
//! evaluates a primitive, in code that all shapes share.

use super::TensorBase;
use crate::element::Element;
use crate::error::Result;
use crate::primitives::{Compute, Operand};
#[cfg(feature = "alloc")]
use crate::primitives::{Computed, Found, compute, sizes::Sizes};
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
            return Self::from_computed(|found| compute(primitive, x, S::DIMS, found));
        }
        let (sizes, mut outcome) = (primitive.sizes(x)?, Ok(()));
        #[cfg_attr(not(feature = "alloc"), expect(unused_mut))]
        let mut result =
            Self::build(primitive.name(), &sizes, |out| outcome = primitive.fill(out, x, &sizes))?;
        #[cfg(feature = "alloc")]
        if x.iter().any(|operand| operand.trail.is_some()) {
            result.attach(|result| primitive.call().record(x, &result.operand()));
        }
        outcome.map(|()| result)
    }

    /// Takes over a result that fits the shape. `compute` gives its sizes unless they are static.
    #[cfg(feature = "alloc")]
    #[inline(always)]
    pub(crate) fn from_computed(
        compute: impl FnOnce(Found<'_>) -> Result<Computed<T>>,
    ) -> Result<Self> {
        if const { S::LEN.is_some() } {
            Ok(Self::taking(compute(Found::Array(&mut []))?, S::SIZES))
        } else if const { S::RANK.is_some() } {
            let sizes = &mut *S::per_axis(0);
            Ok(Self::taking(compute(Found::Array(sizes))?, sizes))
        } else {
            let sizes = &mut Sizes::new();
            Ok(Self::taking(compute(Found::List(sizes))?, sizes))
        }
    }

    #[cfg(feature = "alloc")]
    #[inline(always)]
    fn taking(Computed { buffer, trail }: Computed<T>, sizes: &[usize]) -> Self {
        let mut result =
            Self { repr: K::adopt::<T, S>(sizes, buffer), storage: core::marker::PhantomData };
        result.set_trail(trail);
        result
    }
}
