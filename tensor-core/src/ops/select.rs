//! Choosing between two tensors, element by element.

use super::binary::result_sizes;
use crate::element::Element;
use crate::error::{Result, or_panic};
use crate::kernels::small::Flat;
use crate::kernels::{Isa, Strided, map};
use crate::shape::{Broadcast, Shape};
use crate::storage::{OwnedStorage, Storage, StorageRules, is_inlined};
use crate::tensor::{Broadcasted, IntoTensor, TensorBase, lend, record};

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
    #[track_caller]
    pub fn select<U: Element, A: IntoTensor<U>, B: IntoTensor<U>>(
        &self,
        if_true: A,
        if_false: B,
    ) -> Selected<U, S, K, A, B>
    where
        A::Shape: Broadcast<B::Shape>,
        S: Broadcast<Branches<U, A, B>>,
    {
        or_panic(self.try_select(if_true, if_false))
    }

    /// [`select`](Self::select) with its error returned.
    #[inline]
    pub fn try_select<U: Element, A: IntoTensor<U>, B: IntoTensor<U>>(
        &self,
        if_true: A,
        if_false: B,
    ) -> Result<Selected<U, S, K, A, B>>
    where
        A::Shape: Broadcast<B::Shape>,
        S: Broadcast<Branches<U, A, B>>,
    {
        lend!(if_true, if_false);
        let branches = result_sizes::<A::Shape, B::Shape, Branches<U, A, B>>(
            "select",
            if_true.sizes(),
            if_false.sizes(),
        )?;
        let sizes = result_sizes::<
            S,
            Branches<U, A, B>,
            <S as Broadcast<Branches<U, A, B>>>::Output,
        >("select", self.sizes(), &branches)?;
        let mut result = choose(&sizes, self.strided(), if_true.strided(), if_false.strided())?;
        record!(result = Op::Select, self, if_true, if_false);
        Ok(result)
    }
}

#[inline(always)]
fn choose<U: Element, R: Shape, K: OwnedStorage>(
    sizes: &[usize],
    condition: Strided<'_, bool>,
    a: Strided<'_, U>,
    b: Strided<'_, U>,
) -> Result<TensorBase<U, R, K>> {
    let rank = sizes.len();
    let strides = (
        Broadcasted::<R>::new(condition, rank),
        Broadcasted::<R>::new(a, rank),
        Broadcasted::<R>::new(b, rank),
    );
    let (condition, a, b) =
        (strides.0.of(condition, sizes), strides.1.of(a, sizes), strides.2.of(b, sizes));
    TensorBase::build("select", sizes, |out| {
        if const { is_inlined::<R>() } {
            let (condition, a, b) = (Flat::new(condition), Flat::new(a), Flat::new(b));
            out.extend_with(out.remaining(), |i| {
                if *condition.get(i) { a.get(i) } else { b.get(i) }.clone()
            });
        } else {
            map::select(Isa::best(), out, condition, a, b);
        }
    })
}
