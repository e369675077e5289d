//! Checks on lists of sizes, at compile time and at run time.

use super::message::Message;
use super::{DimInfo, Shape};
use crate::error::Result;
use crate::kernels::AxisVec;
pub(crate) use crate::primitives::sizes::{check_fit, checked_len, misfit, printable, too_large};

pub(super) const fn or_zero(dim: DimInfo) -> usize {
    match dim.size {
        Some(size) => size,
        None => 0,
    }
}

pub(super) const fn static_len(dims: Option<&[DimInfo]>) -> Option<usize> {
    let Some(mut dims) = dims else { return None };
    let mut len = 1usize;
    while let [dim, rest @ ..] = dims {
        let Some(size) = dim.size else { return None };
        len = len.checked_mul(size).expect("the number of elements of this shape overflows usize");
        dims = rest;
    }
    Some(len)
}

pub(super) const fn static_strides<const RANK: usize>(sizes: &[usize]) -> [isize; RANK] {
    let mut strides = [1isize; RANK];
    let mut axis = RANK;
    while axis > 1 {
        axis -= 1;
        strides[axis - 1] = strides[axis].wrapping_mul(sizes[axis] as isize);
    }
    strides
}

/// Whether some tensor could have both shapes.
pub(crate) const fn may_match(a: Option<&[DimInfo]>, b: Option<&[DimInfo]>) -> bool {
    let (Some(mut a), Some(mut b)) = (a, b) else { return true };
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if matches!((x.size, y.size), (Some(x), Some(y)) if x != y) {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    a.len() == b.len()
}

/// Stops the build of a `try_into_shape` that could never succeed.
#[track_caller]
#[inline]
pub(crate) const fn assert_may_become(from: Option<&[DimInfo]>, to: Option<&[DimInfo]>) {
    if !may_match(from, to) {
        Message::new("try_into_shape: shape ").shape(from).text(" is never ").shape(to).fail();
    }
}

/// The lists in `parts`, one after another, as the sizes of a shape of type `R`.
#[inline(always)]
pub(crate) fn sizes_for<R: Shape>(
    operation: &'static str,
    parts: &[&[usize]],
) -> Result<R::PerAxis<usize>> {
    let (rank, all) = (parts.iter().map(|part| part.len()).sum(), parts.iter().copied().flatten());
    let mut sizes = R::per_axis(rank);
    if sizes.len() != rank {
        return Err(misfit(operation, R::DIMS, &all.copied().collect::<AxisVec<_>>()));
    }
    sizes.iter_mut().zip(all).for_each(|(place, &size)| *place = size);
    Ok(sizes)
}
