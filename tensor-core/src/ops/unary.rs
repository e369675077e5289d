//! Applying a function to each element.

use crate::element::Element;
use crate::error::or_panic;
use crate::kernels::functions::UnaryFn;
use crate::kernels::isa::NATIVE_FMA;
use crate::kernels::small;
use crate::primitives::primitive::Unary;
use crate::shape::Shape;
use crate::storage::{Storage, is_small};
use crate::tensor::{TensorBase, record};
#[cfg(feature = "alloc")]
use crate::{
    kernels::functions::UnaryOp, primitives::primitive::fused::Pending,
    primitives::primitive::unary::keeps_type,
};

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn unary<F: UnaryFn<T>, T: Element, S: Shape, K: Storage>(
    x: &TensorBase<T, S, K>,
) -> TensorBase<F::Out, S, K::Owned> {
    if const { !is_small::<F::Out, S, K::Owned>() } {
        return evaluated::<F, T, S, K>(x);
    }
    let mut result = TensorBase::build_apart(
        x.is_in_place(),
        #[inline(always)]
        |out| {
            small::map(
                out,
                x.flat(),
                #[inline(always)]
                |x| F::apply::<NATIVE_FMA>(x.clone()),
            )
        },
    );
    record!(result = Unary::scalar_call::<T, F>(), x);
    result
}

#[inline]
fn evaluated<F: UnaryFn<T>, T: Element, S: Shape, K: Storage>(
    x: &TensorBase<T, S, K>,
) -> TensorBase<F::Out, S, K::Owned> {
    // Generic code often casts to the type that it has. Under a gradient the copy would be kept too.
    #[cfg(feature = "alloc")]
    if const { matches!(F::OP, UnaryOp::Cast) && keeps_type::<T, F::Out>() }
        && let Some(trail) = x.trail().filter(|trail| Pending::admits(trail))
        && const { !crate::storage::is_in_place::<F::Out, S, K::Owned>() }
        && x.operand().is_contiguous()
    {
        return or_panic(TensorBase::typed(F::OP.name(), trail));
    }
    or_panic(TensorBase::evaluate::<(T, F), _>(Unary(F::OP), &[x.operand()]))
}

/// [`unary`] on an operand passed by value, whose buffer the result may take.
#[inline(always)]
#[cfg_attr(not(feature = "alloc"), expect(unused_mut))]
pub(crate) fn unary_owned<F: UnaryFn<T>, T: Element, S: Shape, K: Storage>(
    mut x: TensorBase<T, S, K>,
) -> TensorBase<F::Out, S, K::Owned> {
    #[cfg(feature = "alloc")]
    if const { !crate::storage::is_in_place::<F::Out, S, K::Owned>() }
        && const { keeps_type::<T, F::Out>() }
        && let Some(mut buffer) = x.with_spare(false).1.and_then(Option::take)
    {
        let values = buffer.get_mut().expect("a spare buffer is unique");
        crate::kernels::map::unary_in_place::<T, F>(crate::kernels::Isa::best(), values);
        return or_panic(TensorBase::adopt(F::OP.name(), x.sizes(), buffer.retyped()));
    }
    unary::<F, T, S, K>(&x)
}
