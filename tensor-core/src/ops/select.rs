//! Choosing between two tensors, element by element.

use super::binary::source;
use crate::element::Element;
use crate::error::Result;
use crate::primitives::primitive::Select;
use crate::shape::{Broadcast, Shape};
use crate::storage::{OwnedStorage, Storage, StorageRules, is_small};
use crate::tensor::{IntoTensor, TensorBase, lend, record};

type Branches<U, A, B> =
    <<A as IntoTensor<U>>::Shape as Broadcast<<B as IntoTensor<U>>::Shape>>::Output;

type Selected<U, S, K, A, B> = TensorBase<
    U,
    <S as Broadcast<Branches<U, A, B>>>::Output,
    <<K as StorageRules>::With<<A as IntoTensor<U>>::Storage> as StorageRules>::With<
        <B as IntoTensor<U>>::Storage,
    >,
>;

impl<S: Shape, K: Storage> TensorBase<bool, S, K> {
    /// The element of `if_true` where this tensor holds, and that of `if_false` elsewhere. All three
    /// broadcast.
    ///
    /// ```
    /// use tensor_core::prelude::*;
    ///
    /// let x = tensor![-2.0, 3.0];
    /// assert_eq!(x.greater(0.0).select(&x, &x * 0.5), tensor![-1.0, 3.0]);
    /// ```
    ///
    /// # Panics
    ///
    /// If run-time sizes do not broadcast.
    #[doc(alias = "where")]
    #[inline]
    #[fallible]
    pub fn select<U: Element, A: IntoTensor<U>, B: IntoTensor<U>>(
        &self,
        if_true: A,
        if_false: B,
    ) -> Selected<U, S, K, A, B>
    where
        A::Shape: Broadcast<B::Shape>,
        S: Broadcast<Branches<U, A, B>>,
    {
        lend!(if_true, if_false);
        choose(self, if_true, if_false)
    }
}

#[inline(always)]
fn choose<U: Element, C: Shape, A: Shape, B: Shape, R: Shape, K: OwnedStorage>(
    condition: &TensorBase<bool, C, impl Storage>,
    a: &TensorBase<U, A, impl Storage>,
    b: &TensorBase<U, B, impl Storage>,
) -> Result<TensorBase<U, R, K>> {
    if const { !(C::LEN.is_some() && A::LEN.is_some() && B::LEN.is_some() && is_small::<U, R, K>()) }
    {
        return TensorBase::evaluate::<U, _>(
            Select,
            &[condition.operand(), a.operand(), b.operand()],
        );
    }
    let mut result = TensorBase::build_in_place(|out| {
        let (condition, a, b) = (condition.flat(), a.flat(), b.flat());
        out.extend_with(out.remaining(), |i| match *condition.get(source::<C, R>(i)) {
            true => a.get(source::<A, R>(i)).clone(),
            false => b.get(source::<B, R>(i)).clone(),
        });
    });
    record!(result = Compute::<U>::call(Select), condition, a, b);
    Ok(result)
}
