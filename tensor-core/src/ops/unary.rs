//! Applying a function to each element, inlined for a small static shape and shared for a large one.

use super::operand::Operand;
use crate::element::Element;
use crate::error::or_panic;
use crate::kernels::functions::UnaryFn;
use crate::kernels::isa::NATIVE_FMA;
use crate::kernels::{Isa, Output, map, small};
use crate::shape::Shape;
use crate::storage::{Storage, is_in_place, is_inlined, is_small_tensor};
use crate::tensor::{TensorBase, erases, record};

#[inline(always)]
pub(crate) fn unary<F: UnaryFn<T>, T: Element, S: Shape, K: Storage>(
    x: &TensorBase<T, S, K>,
) -> TensorBase<F::Out, S, K::Owned> {
    if const { is_small_tensor::<F::Out, S, K::Owned>() } {
        return unary_as::<F, T, S, K, S>(x);
    }
    any_unary::<F, T, S, K>(x)
}

#[inline]
fn any_unary<F: UnaryFn<T>, T: Element, S: Shape, K: Storage>(
    x: &TensorBase<T, S, K>,
) -> TensorBase<F::Out, S, K::Owned> {
    if const { erases::<S, K::Owned>() } {
        return TensorBase::restored(shared_unary::<F, T, _, K, _>(x.erased()));
    }
    unary_as::<F, T, S, K, S>(x)
}

#[inline(never)]
fn shared_unary<F: UnaryFn<T>, T: Element, S: Shape, K: Storage, R: Shape>(
    x: &TensorBase<T, S, K>,
) -> TensorBase<F::Out, R, K::Owned> {
    unary_as::<F, T, S, K, R>(x)
}

#[inline(always)]
fn unary_as<F: UnaryFn<T>, T: Element, S: Shape, K: Storage, R: Shape>(
    x: &TensorBase<T, S, K>,
) -> TensorBase<F::Out, R, K::Owned> {
    let elements = x.strided();
    let fill = filling(
        #[inline(always)]
        |out| {
            if const { is_inlined::<S>() } {
                small::map(
                    out,
                    x.flat(),
                    #[inline(always)]
                    |x| F::apply::<NATIVE_FMA>(x.clone()),
                );
            } else {
                map::unary::<T, F>(Isa::best(), out, elements);
            }
        },
    );
    let mut result = if const { S::LEN.is_some() && is_in_place::<F::Out, R, K::Owned>() } {
        TensorBase::build_in_place(fill)
    } else {
        or_panic(TensorBase::build(F::OP.name(), elements.sizes, fill))
    };
    record!(result = Op::Unary(F::OP), x);
    result
}

/// `fill` itself. A closure takes an attribute only as an argument.
#[inline(always)]
fn filling<T, F: FnOnce(&mut Output<'_, T>)>(fill: F) -> F {
    fill
}

/// [`unary`] on an operand passed by value.
#[inline(always)]
#[cfg_attr(not(feature = "alloc"), allow(unused_mut))]
pub(crate) fn unary_owned<F: UnaryFn<T>, T: Element, S: Shape, K: Storage>(
    mut x: TensorBase<T, S, K>,
) -> TensorBase<F::Out, S, K::Owned> {
    #[cfg(feature = "alloc")]
    if const { !is_inlined::<S>() } {
        let sizes = S::from_sizes(x.sizes()).to_sizes();
        if let Some(mut buffer) = Operand::Owned(&mut x).donate::<F::Out>(&sizes) {
            map::unary_in_place::<T, F>(
                Isa::best(),
                buffer.get_mut().expect("a donated buffer is unique"),
            );
            return or_panic(TensorBase::adopt(F::OP.name(), &sizes, buffer.retyped()));
        }
    }
    unary::<F, T, S, K>(&x)
}
