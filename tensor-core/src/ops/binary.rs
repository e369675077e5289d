//! Applying a function to each pair of elements.

use super::argument::{Argument, arguments};
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::kernels::functions::BinaryFn;
use crate::kernels::isa::NATIVE_FMA;
use crate::kernels::small;
use crate::primitives::primitive::Binary;
use crate::primitives::primitive::binary::check_operand;
use crate::primitives::sizes::broadcast_sizes;
use crate::shape::{AnyShape, Shape, ShapeRepr};
use crate::storage::{OwnedStorage, Storage, is_small};
use crate::tensor::{IntoTensor, TensorBase, record};

/// Checks that `other`, of shape `R`, broadcasts into `target`, of shape `S`, without growing it.
#[inline(always)]
pub(crate) fn check_target<S: Shape, R: Shape>(
    operation: &'static str,
    target: &[usize],
    other: &[usize],
) -> Result<()> {
    if const { S::LEN.is_some() && R::LEN.is_some() } {
        return Ok(());
    }
    let mut sizes = AnyShape::per_axis(target.len().max(other.len()));
    broadcast_sizes(operation, (target, S::DIMS), (other, R::DIMS), &mut sizes)?;
    if *sizes != *target {
        let template = "cannot broadcast shape [] into a target of shape []";
        return Err(Error::new(ErrorKind::Shape, operation, template).shape(other).shape(target));
    }
    Ok(())
}

#[inline(always)]
#[cfg_attr(not(feature = "alloc"), expect(unused_mut))]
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
    mut a: Argument<'_, TensorBase<T, A, KA>>,
    mut b: Argument<'_, TensorBase<T, B, KB>>,
) -> Result<TensorBase<F::Out, R, K>> {
    if const { A::LEN.is_some() && B::LEN.is_some() && is_small::<F::Out, R, K>() } {
        if const { F::REFUSAL.is_some() } {
            check_operand::<T, F>(b.strided())?;
        }
        let mut result = TensorBase::build_apart(
            a.is_in_place() && b.is_in_place(),
            #[inline(always)]
            |out| {
                let (left, right) = (a.flat(), b.flat());
                small::fill::<Len<R>, _>(
                    out,
                    #[inline(always)]
                    |i| {
                        let (a, b) = (left.get(source::<A, R>(i)), right.get(source::<B, R>(i)));
                        F::apply::<NATIVE_FMA>(a.clone(), b.clone())
                    },
                );
            },
        );
        record!(result = Binary::scalar_call::<T, F>(), a, b);
        return Ok(result);
    }
    #[cfg(feature = "alloc")]
    if const { !crate::storage::is_in_place::<F::Out, R, K>() } {
        if const { matches!(F::OP, crate::kernels::functions::BinaryOp::Add) }
            && let Argument::Owned(own) = &mut a
        {
            own.give_way_to_sum(b.trail());
        }
        return TensorBase::from_computed(|found| match (&a, &b) {
            (Argument::Borrowed(a), Argument::Borrowed(b)) => {
                crate::primitives::compute::<(T, F), _>(
                    Binary(F::OP),
                    &[a.operand(), b.operand()],
                    R::DIMS,
                    found,
                )
            }
            _ => reusing::binary::<F, T>(&mut [a.lend(), b.lend()], R::DIMS, found),
        });
    }
    TensorBase::evaluate::<(T, F), _>(Binary(F::OP), &[a.operand(), b.operand()])
}

impl<T: Element, S: Shape, K: Storage> TensorBase<T, S, K> {
    /// `F` of this tensor and one that is known to broadcast into it.
    #[inline(always)]
    pub(crate) fn with<F: BinaryFn<T>, L: OwnedStorage>(
        &self,
        other: &TensorBase<T, impl Shape, impl Storage>,
    ) -> Result<TensorBase<F::Out, S, L>> {
        binary::<F, T, _, _, _, _, _, _>(Argument::Borrowed(self), Argument::Borrowed(other))
    }
}

/// [`binary`] with its error as a panic.
#[inline(always)]
#[track_caller]
pub(crate) fn binary_or_panic<F: BinaryFn<T>, T: Element, R: Shape, K: OwnedStorage>(
    a: impl IntoTensor<T>,
    b: impl IntoTensor<T>,
) -> TensorBase<F::Out, R, K> {
    if const { is_small::<F::Out, R, K>() && !cfg!(debug_assertions) } {
        arguments!(a, b);
        return or_panic(binary::<F, T, _, _, _, _, R, K>(a, b));
    }
    called::<F, T, R, K>(a, b)
}

/// It takes the operands as they came, so that a long function does not fill with their drops.
#[inline]
#[track_caller]
fn called<F: BinaryFn<T>, T: Element, R: Shape, K: OwnedStorage>(
    a: impl IntoTensor<T>,
    b: impl IntoTensor<T>,
) -> TensorBase<F::Out, R, K> {
    arguments!(a, b);
    or_panic(binary::<F, T, _, _, _, _, R, K>(a, b))
}

/// The row-major index in the static shape `A` of element `index` of the shape `R` that it is
/// broadcast to.
#[inline(always)]
pub(super) fn source<A: Shape, R: Shape>(index: usize) -> usize {
    if const { matches!((A::LEN, R::LEN), (Some(own), Some(len)) if own == len) } {
        index
    } else if const { matches!(A::LEN, Some(1)) } {
        0
    } else if const { matches!(R::LEN, Some(..=small::MAPPED)) } {
        usize::from(const { &small::sources(A::SIZES, R::SIZES, R::LEN) }[index])
    } else {
        match const { small::period(A::SIZES, R::SIZES) } {
            0 => small::source(A::SIZES, R::SIZES, index),
            period => index % period,
        }
    }
}

/// The length of a static shape, for the kernels.
pub(super) struct Len<S>(S);

impl<S: Shape> crate::kernels::unrolled::Count for Len<S> {
    const COUNT: usize = if let Some(len) = S::LEN { len } else { 0 };
}

#[cfg(feature = "alloc")]
pub(crate) mod reusing {
    use super::super::argument::Lent;
    use super::{Binary, BinaryFn, Element, Result, check_operand};
    use crate::kernels::AnySlice;
    use crate::primitives::primitive::binary::overwrite;
    use crate::primitives::primitive::unary::keeps_type;
    use crate::primitives::sizes::{Dims, fits};
    use crate::primitives::{Compute, Computed, Found, Operand, Value, compute, record_whole};

    /// The result on the heap, in the buffer of an operand if one is spare and fits.
    #[inline(never)]
    pub(crate) fn binary<F: BinaryFn<T>, T: Element>(
        lent: &mut [Lent<'_, T>; 2],
        dims: Dims,
        found: Found<'_>,
    ) -> Result<Computed<F::Out>> {
        if const { keeps_type::<T, F::Out>() } {
            let is_tracked = lent.iter().any(|side| side.operand.trail.is_some());
            for side in 0..2 {
                let (own, other) = (&lent[side], &lent[1 - side]);
                let sizes = own.operand.sizes;
                // A recording keeps a tracked operand as its trail, and would take any other's elements.
                let is_needed = is_tracked && !own.operand.trail.is_some_and(Value::is_tracked);
                if own.spare.is_none()
                    || is_needed
                    || !fits(dims, sizes)
                    || !other.operand.broadcasts_to(sizes)
                {
                    continue;
                }
                let mut buffer = lent[side].spare.take().expect("it was just found");
                let other = lent[1 - side].whole();
                if const { F::REFUSAL.is_some() } {
                    let own =
                        Operand { elements: AnySlice::of_buffer(&buffer), ..lent[side].operand };
                    check_operand::<T, F>(if side == 0 { other } else { own }.strided())?;
                }
                overwrite::<T, F>(
                    buffer.get_mut().expect("a spare buffer is unique"),
                    &other,
                    sizes,
                    side == 0,
                );
                found.set(sizes);
                let trail = is_tracked.then(|| {
                    let (call, x) =
                        (Compute::<(T, F)>::call(Binary(F::OP)), lent.each_ref().map(Lent::whole));
                    record_whole(&call, &x, AnySlice::of_buffer(&buffer), sizes, dims)
                });
                return Ok(Computed { buffer: buffer.retyped(), trail: trail.flatten() });
            }
        }
        compute::<(T, F), _>(Binary(F::OP), &[lent[0].whole(), lent[1].whole()], dims, found)
    }

    impl<T: Element> Lent<'_, T> {
        #[inline(always)]
        fn whole(&self) -> Operand<'_> {
            Operand {
                elements: self.spare.as_ref().map_or(self.operand.elements, AnySlice::of_buffer),
                ..self.operand
            }
        }
    }
}
