//! Applying a function to each pair of elements, inlined for a small static shape and shared for a
//! large one.

use super::operand::{Operand, operands};
use crate::apart::apart;
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::functions::BinaryFn;
use crate::kernels::isa::NATIVE_FMA;
use crate::kernels::positions::Positions;
use crate::kernels::{Isa, Strided, map, small};
use crate::shape::{AnyShape, Shape, broadcast_sizes};
use crate::storage::{OwnedStorage, Storage, is_in_place, is_inlined, is_small_tensor};
use crate::tensor::{Broadcasted, IntoTensor, TensorBase, erases, record};

const fn all_static<A: Shape, B: Shape, R: Shape>() -> bool {
    A::LEN.is_some() && B::LEN.is_some() && R::LEN.is_some()
}

/// The sizes of shape `R` that `a` and `b` broadcast to.
#[inline(always)]
pub(crate) fn result_sizes<A: Shape, B: Shape, R: Shape>(
    operation: &'static str,
    a: &[usize],
    b: &[usize],
) -> Result<R::PerAxis<usize>> {
    let mut sizes = R::per_axis(a.len().max(b.len()));
    if const { all_static::<A, B, R>() } {
        sizes.copy_from_slice(R::SIZES);
    } else {
        broadcast_sizes(operation, (a, A::DIMS), (b, B::DIMS), &mut sizes)?;
    }
    Ok(sizes)
}

/// Checks that `other`, of shape `R`, broadcasts into `target`, of shape `S`, without growing it.
#[inline(always)]
pub(crate) fn check_target<S: Shape, R: Shape>(
    operation: &'static str,
    target: &[usize],
    other: &[usize],
) -> Result<()> {
    if const { S::LEN.is_none() || R::LEN.is_none() }
        && *result_sizes::<S, R, AnyShape>(operation, target, other)? != *target
    {
        let template = "cannot broadcast shape [] into a target of shape []";
        return Err(Error::new(ErrorKind::Shape, operation, template).shape(other).shape(target));
    }
    Ok(())
}

/// Checks the right operand of a function that refuses some, such as a zero divisor.
#[inline(always)]
pub(crate) fn check_operand<F: BinaryFn<T>, T: Element>(b: Strided<'_, T>) -> Result<()> {
    match F::REFUSAL {
        Some(why)
            if Positions::new(b.offset, b.sizes, b.strides)
                .any(|at| F::refuses(b.data[at].clone())) =>
        {
            Err(Error::new(ErrorKind::Value, F::OP.name(), why))
        }
        _ => Ok(()),
    }
}

#[inline(always)]
pub(crate) fn binary<
    F: BinaryFn<T>,
    T: Element,
    A: Shape,
    KA: Storage,
    B: Shape,
    KB: Storage,
    R: Shape,
    K: OwnedStorage,
>(
    a: Operand<'_, TensorBase<T, A, KA>>,
    b: Operand<'_, TensorBase<T, B, KB>>,
) -> Result<TensorBase<F::Out, R, K>> {
    apart(
        #[inline(always)]
        move || {
            if const {
                is_mapped::<A, R>()
                    && is_mapped::<B, R>()
                    && is_inlined::<R>()
                    && is_in_place::<F::Out, R, K>()
            } {
                return Pair(a, b).mapped::<F, R, K>();
            }
            if const { erases::<R, K>() && A::LEN.is_some() && B::LEN.is_some() } {
                return Pair(a.erased(), b.erased()).shared::<F, _, K>().map(TensorBase::restored);
            }
            Pair(a, b).general::<F, R, K>()
        },
    )
}

/// [`binary`] with its error as a panic.
#[inline(always)]
#[track_caller]
pub(crate) fn binary_or_panic<F: BinaryFn<T>, T: Element, R: Shape, K: OwnedStorage>(
    a: impl IntoTensor<T>,
    b: impl IntoTensor<T>,
) -> TensorBase<F::Out, R, K> {
    if const { is_small_tensor::<F::Out, R, K>() } {
        operands!(a, b);
        return or_panic(binary::<F, T, _, _, _, _, R, K>(a, b));
    }
    unless_small::<F, T, R, K>(a, b)
}

/// It takes the operands as they came, so that a long function does not fill with their drops.
#[inline]
#[track_caller]
fn unless_small<F: BinaryFn<T>, T: Element, R: Shape, K: OwnedStorage>(
    a: impl IntoTensor<T>,
    b: impl IntoTensor<T>,
) -> TensorBase<F::Out, R, K> {
    operands!(a, b);
    or_panic(binary::<F, T, _, _, _, _, R, K>(a, b))
}

struct Pair<'a, 'b, T: Element, A: Shape, KA: Storage, B: Shape, KB: Storage>(
    Operand<'a, TensorBase<T, A, KA>>,
    Operand<'b, TensorBase<T, B, KB>>,
);

impl<T: Element, A: Shape, KA: Storage, B: Shape, KB: Storage> Pair<'_, '_, T, A, KA, B, KB> {
    #[inline(never)]
    fn shared<F: BinaryFn<T>, R: Shape, K: OwnedStorage>(self) -> Result<TensorBase<F::Out, R, K>> {
        self.general::<F, R, K>()
    }

    #[inline(always)]
    #[cfg_attr(not(feature = "alloc"), allow(unused_mut))]
    fn general<F: BinaryFn<T>, R: Shape, K: OwnedStorage>(
        self,
    ) -> Result<TensorBase<F::Out, R, K>> {
        let Self(mut a, mut b) = self;
        let operation = F::OP.name();
        let found = result_sizes::<A, B, R>(operation, a.sizes(), b.sizes())?;
        // The optimiser loses track of a copy of static sizes, and a small loop then does not unroll.
        let sizes: &[usize] = if const { all_static::<A, B, R>() } { R::SIZES } else { &found };
        check_operand::<F, T>(b.strided())?;
        let (left, right) = (
            Broadcasted::<R>::new(a.strided(), sizes.len()),
            Broadcasted::<R>::new(b.strided(), sizes.len()),
        );

        #[cfg(feature = "alloc")]
        if const { !is_inlined::<R>() } && !a.is_tracked() && !b.is_tracked() {
            if let Some(buffer) = a.donate::<F::Out>(sizes) {
                return TensorBase::adopt(
                    operation,
                    sizes,
                    reuse::<F, T>(buffer, right.of(b.strided(), sizes), true),
                );
            }
            if let Some(buffer) = b.donate::<F::Out>(sizes) {
                return TensorBase::adopt(
                    operation,
                    sizes,
                    reuse::<F, T>(buffer, left.of(a.strided(), sizes), false),
                );
            }
        }

        let (left, right) = (left.of(a.strided(), sizes), right.of(b.strided(), sizes));
        let mut result = TensorBase::build(
            operation,
            sizes,
            #[inline(always)]
            |out| {
                if const { is_inlined::<R>() } {
                    small::zip(
                        out,
                        left,
                        right,
                        #[inline(always)]
                        |a, b| F::apply::<NATIVE_FMA>(a.clone(), b.clone()),
                    );
                } else {
                    map::binary::<T, F>(Isa::best(), out, left, right);
                }
            },
        )?;
        record!(result = Op::Binary(F::OP), a, b);
        Ok(result)
    }

    /// [`binary`] for a result in place, with the broadcast worked out at compile time.
    #[inline(always)]
    fn mapped<F: BinaryFn<T>, R: Shape, K: OwnedStorage>(self) -> Result<TensorBase<F::Out, R, K>> {
        let Self(a, b) = self;
        if const { F::REFUSAL.is_some() } {
            check_operand::<F, T>(b.strided())?;
        }
        let mut result = TensorBase::build_in_place(
            #[inline(always)]
            |out| {
                let (left, right) = (a.flat(), b.flat());
                out.extend_with(
                    out.remaining(),
                    #[inline(always)]
                    |i| {
                        let (a, b) = (left.get(source::<A, R>(i)), right.get(source::<B, R>(i)));
                        F::apply::<NATIVE_FMA>(a.clone(), b.clone())
                    },
                );
            },
        );
        record!(result = Op::Binary(F::OP), a, b);
        Ok(result)
    }
}

/// Whether [`source`] serves for these static shapes.
const fn is_mapped<A: Shape, R: Shape>() -> bool {
    matches!((A::LEN, R::LEN), (Some(own), Some(len)) if own == len || own == 1 || len <= small::MAPPED)
}

/// The row-major index in shape `A` of element `index` of the shape `R` that it is broadcast to.
#[inline(always)]
fn source<A: Shape, R: Shape>(index: usize) -> usize {
    if const { matches!((A::LEN, R::LEN), (Some(own), Some(len)) if own == len) } {
        index
    } else if const { matches!(A::LEN, Some(1)) } {
        0
    } else {
        usize::from(const { &small::sources(A::SIZES, R::SIZES, R::LEN) }[index])
    }
}

#[cfg(feature = "alloc")]
fn reuse<F: BinaryFn<T>, T: Element>(
    mut buffer: crate::storage::Buffer<T>,
    other: Strided<'_, T>,
    buffer_is_left: bool,
) -> crate::storage::Buffer<F::Out> {
    let target = buffer.get_mut().expect("a donated buffer is unique");
    map::binary_in_place::<T, F>(Isa::best(), target, other, buffer_is_left);
    buffer.retyped()
}
