//! Checks on lists of sizes, at compile time and at run time.

use super::message::Message;
use super::{DimInfo, Shape};
use crate::apart::apart;
use crate::axis_vec::AxisVec;
use crate::error::{Error, ErrorKind, OPEN_SIZE, Result};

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

/// The number of elements.
///
/// The product of the sizes other than 0 must fit in an `isize` even where the tensor is empty, so
/// that no stride or partial product overflows later.
#[inline]
pub(crate) fn checked_len(operation: &'static str, sizes: &[usize]) -> Result<usize> {
    let (mut span, mut len) = (1usize, 1usize);
    for &size in sizes {
        span = span.saturating_mul(size.max(1));
        len = len.wrapping_mul(size);
    }
    if span <= isize::MAX as usize {
        Ok(len)
    } else {
        Err(apart(move || too_large(operation, sizes)))
    }
}

#[cold]
pub(crate) fn too_large(operation: &'static str, sizes: &[usize]) -> Error {
    Error::new(ErrorKind::Limit, operation, "shape [] has too many elements to hold").shape(sizes)
}

/// Whether `sizes` fit a shape's type.
#[inline(always)]
pub(crate) fn fits(dims: Option<&[DimInfo]>, sizes: &[usize]) -> bool {
    dims.is_none_or(|dims| {
        dims.len() == sizes.len()
            && dims.iter().zip(sizes).all(|(dim, &size)| dim.size.is_none_or(|own| own == size))
    })
}

/// Checks that `sizes` fit a shape's type.
#[inline(always)]
pub(crate) fn check_fit(
    operation: &'static str,
    dims: Option<&[DimInfo]>,
    sizes: &[usize],
) -> Result<()> {
    if fits(dims, sizes) { Ok(()) } else { Err(apart(move || misfit(operation, dims, sizes))) }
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
        return Err(apart(|| misfit(operation, R::DIMS, &all.copied().collect::<AxisVec<_>>())));
    }
    sizes.iter_mut().zip(all).for_each(|(place, &size)| *place = size);
    Ok(sizes)
}

#[cold]
fn misfit(operation: &'static str, dims: Option<&[DimInfo]>, sizes: &[usize]) -> Error {
    Error::new(ErrorKind::Shape, operation, "expected shape [], but found []")
        .shape(&printable(dims))
        .shape(sizes)
}

/// A shape's type in the form that `Error::shape` prints, with `None` for each open size.
pub(crate) fn printable(dims: Option<&[DimInfo]>) -> AxisVec<i128> {
    dims.unwrap_or_default()
        .iter()
        .map(|dim| dim.size.map_or(OPEN_SIZE, |size| size as i128))
        .collect()
}
