//! Sums of products over named indices.
//!
//! Every form multiplies two operands at a time. Operands held in place go through plain loops, and
//! all others through permutes and a matmul.

#[cfg(feature = "alloc")]
mod matmuls;
pub mod plumbing;
#[cfg(feature = "alloc")]
mod run_time;
pub(crate) mod tensordot;

#[cfg(feature = "alloc")]
pub use run_time::{einsum, try_einsum};

use crate::element::Number;
use crate::error::Result;
use crate::kernels::Strided;
use crate::kernels::contract::{Index, contract};
use crate::shape::Shape;
use crate::storage::{OwnedStorage, Storage};
use crate::tensor::TensorBase;

/// The index of an ellipsis's last axis. Those before it count up from here.
const UNLETTERED: u8 = 128;

/// The sum of products of one operand or two, each with its indices, over those that are not `kept`.
#[inline]
fn product<T: Number, A: Shape, B: Shape, R: Shape, K: OwnedStorage>(
    operation: &'static str,
    a: (&TensorBase<T, A, impl Storage>, &[u8]),
    b: Option<(&TensorBase<T, B, impl Storage>, &[u8])>,
    kept: &[u8],
) -> Result<TensorBase<T, R, K>> {
    #[cfg(feature = "alloc")]
    {
        use crate::storage::is_in_place;
        if const { !(is_in_place::<T, A, K>() && is_in_place::<T, B, K>() && is_in_place::<T, R, K>()) }
            || const { <K as crate::storage::Kind>::TRACKS }
                && (a.0.is_tracked() || b.is_some_and(|b| b.0.is_tracked()))
        {
            let b = b.map(|b| (b.0.untyped(), b.1));
            let value = matmuls::product::<T>(operation, (a.0.untyped(), a.1), b, kept)?;
            #[cfg_attr(not(feature = "std"), expect(unused_mut))]
            let mut result = TensorBase::typed(operation, &value)?;
            #[cfg(feature = "std")]
            if result.is_traced() {
                result.narrowed_from(&value.operand());
            }
            return Ok(result);
        }
    }
    let one = (Strided { data: &[T::ONE], offset: 0, sizes: &[], strides: &[] }, &[][..]);
    let (a, b) = ((a.0.strided(), a.1), b.map_or(one, |b| (b.0.strided(), b.1)));
    check(operation, &[(a.0.sizes, a.1), (b.0.sizes, b.1)])?;
    let (indices, count) =
        loops([(a.0.sizes, a.0.strides, a.1), (b.0.sizes, b.0.strides, b.1)], kept);
    let (kept, summed) = indices[..count].split_at(kept.len());
    let sizes = indices.map(|index| index.size);
    TensorBase::build(operation, &sizes[..kept.len()], |out| {
        contract(out, [a.0.data, b.0.data], [a.0.offset, b.0.offset], kept, summed);
    })
}

/// The indices of two typed operands with the `kept` ones first, and their number.
#[inline]
fn loops(operands: [(&[usize], &[isize], &[u8]); 2], kept: &[u8]) -> ([Index; 12], usize) {
    let (mut names, mut indices, mut count) = ([0; 12], [Index::default(); 12], kept.len());
    names[..count].copy_from_slice(kept);
    for (side, (sizes, strides, own)) in operands.into_iter().enumerate() {
        for (axis, name) in own.iter().enumerate() {
            let at = names[..count].iter().position(|known| known == name).unwrap_or(count);
            (names[at], indices[at].size, count) = (*name, sizes[axis], count.max(at + 1));
            indices[at].strides[side] = indices[at].strides[side].wrapping_add(strides[axis]);
        }
    }
    (indices, count)
}

/// Checks that each operand has an axis for each of its indices, and each index one size.
#[inline]
fn check(operation: &'static str, operands: &[(&[usize], &[u8])]) -> Result<()> {
    use crate::error::{Error, ErrorKind};

    let refuse = |template| Error::new(ErrorKind::Shape, operation, template);
    if let Some((sizes, own)) = operands.iter().find(|(sizes, own)| sizes.len() != own.len()) {
        return Err(refuse("shape [] does not have {} axes, as its term does")
            .shape(sizes)
            .number(own.len()));
    }
    let axes = || {
        operands.iter().flat_map(|&(sizes, own)| (0..own.len()).map(move |at| (own[at], sizes, at)))
    };
    let axes = || axes().filter(|&(index, sizes, axis)| index < UNLETTERED || sizes[axis] != 1);
    for (index, sizes, axis) in axes() {
        if let Some(other) =
            axes().find(|other| other.0 == index && other.1[other.2] != sizes[axis])
        {
            let error = refuse("axis {} of shape [] and axis {} of shape [] must have one size");
            return Err(error.number(axis).shape(sizes).number(other.2).shape(other.1));
        }
    }
    Ok(())
}
