//! Joining tensors along a new axis or one that they have.
//!
//! The result's shape is a parameter that a bound fixes. Spelt out in the return type of a free
//! function, it would report each mistake a second time.

pub(crate) mod shape;

use self::shape::assert_joins;
use crate::element::Element;
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::AxisVec;
use crate::kernels::join::join;
use crate::primitives::primitive::{Join, Primitive};
use crate::shape::list::ShapeList;
use crate::shape::new_axis::resolve_new_axis;
use crate::shape::sizes::printable;
use crate::shape::{AxisOf, ConcatAxis, DimInfo, NewAxis, Shape, Stack, resolve_axis};
use crate::storage::{OwnedStorage, Parts};
use crate::tensor::{TensorBase, TensorList};

/// The number of tensors in the list `L`.
type Len<T, L> = <<L as TensorList<T>>::Shapes as ShapeList>::Len;

/// Tensors of one shape, laid along a new first axis. Each element is copied once.
///
/// An array or a tuple gives that axis a static size, and a `Vec` or a slice gives `None`. Tensors
/// of rank 6 give [`AnyShape`](crate::AnyShape).
///
/// ```
/// use tensor_core::prelude::*;
///
/// let (a, b) = (tensor![1, 2], tensor![3, 4]);
/// assert_eq!(stack([&a, &b]), tensor![[1, 2], [3, 4]]);
/// let batch: Tensor<i32, shape![None, 2]> = stack(vec![&a, &b, &a]);
/// ```
///
/// # Panics
///
/// If run-time sizes differ, or the list is empty and its type leaves a size open.
#[doc(alias = "pack")]
#[inline]
#[fallible]
pub fn stack<T: Element, L: TensorList<T, Shapes: Stack<Part = S>>, S: Shape>(
    tensors: L,
) -> TensorBase<T, S::After<Len<T, L>>, L::Storage> {
    tensors.with_parts(|parts| stacked(parts, S::DIMS, 0))
}

/// [`stack`], with the new axis at `axis` of the result.
///
/// ```
/// use tensor_core::{prelude::*, stack_along};
///
/// assert_eq!(stack_along([tensor![1, 2], tensor![3, 4]], axis![-1]), tensor![[1, 3], [2, 4]]);
/// ```
///
/// # Panics
///
/// As [`stack`], and if an axis that is checked at run time is out of range.
#[inline]
#[fallible]
pub fn stack_along<T: Element, L, A, S: Shape, R: Shape>(
    tensors: L,
    axis: A,
) -> TensorBase<T, R, L::Storage>
where
    L: TensorList<T, Shapes: Stack<Part = S>>,
    A: NewAxis<S, With<Len<T, L>> = R>,
{
    tensors.with_parts(|parts| stacked(parts, S::DIMS, NewAxis::position(axis)))
}

/// Tensors joined along `axis`, the only axis in which they may differ. Each element is copied once.
///
/// ```
/// use tensor_core::prelude::*;
///
/// let (a, b) = (tensor![[1, 2], [3, 4]], tensor![[5], [6]]);
/// assert_eq!(concat((&a, &b), axis![1]), tensor![[1, 2, 5], [3, 4, 6]]);
/// let rows: Tensor<i32, shape![None, 2]> = concat(vec![&a, &a], axis![0]);
/// ```
///
/// # Panics
///
/// If run-time sizes of the other axes differ, the list is empty and its type leaves one of them
/// open, or an axis that is checked at run time is out of range.
#[doc(alias = "concatenate", alias = "cat", alias = "hstack", alias = "vstack")]
#[inline]
#[fallible]
pub fn concat<T: Element, L: TensorList<T>, A: ConcatAxis<L::Shapes, Output = R>, R: Shape>(
    tensors: L,
    axis: A,
) -> TensorBase<T, R, L::Storage> {
    tensors.with_parts(|parts| concatenated(parts, ConcatAxis::position(axis)))
}

/// A [`concat`](concat()) whose result the caller names, for any size and for generic code. Static
/// sizes are checked when the program is built.
///
/// ```
/// use tensor_core::{concat_as, prelude::*};
///
/// let x = Tensor::<u8, shape![5000]>::zeros();
/// let y: Tensor<u8, shape![15000]> = concat_as([&x, &x, &x], axis![0]);
/// ```
///
/// # Panics
///
/// As [`concat`](concat()), and if run-time sizes do not give `R`.
#[inline]
#[fallible]
pub fn concat_as<R: Shape, T: Element, L: TensorList<T>, A: AxisOf<R>>(
    tensors: L,
    axis: A,
) -> TensorBase<T, R, L::Storage> {
    const { assert_joins::<L::Shapes, R, A>("concat") };
    tensors.with_parts(|parts| concatenated(parts, AxisOf::position(axis)))
}

/// `dims` is what the type says about each part.
#[inline(always)]
pub(super) fn stacked<T: Element, R: Shape, K: OwnedStorage>(
    parts: &[Parts<'_, T>],
    dims: Option<&[DimInfo]>,
    position: isize,
) -> Result<TensorBase<T, R, K>> {
    let sizes: AxisVec<usize> = match parts.first() {
        Some(first) => first.elements.sizes.into(),
        None => sizes_of_type("stack", dims, None)?,
    };
    joined(Join { axis: resolve_new_axis("stack", position, &sizes)?, stacks: true }, parts, sizes)
}

#[inline(always)]
pub(crate) fn concatenated<T: Element, R: Shape, K: OwnedStorage>(
    parts: &[Parts<'_, T>],
    position: isize,
) -> Result<TensorBase<T, R, K>> {
    let sizes: AxisVec<usize> = match parts.first() {
        Some(first) => first.elements.sizes.into(),
        None => sizes_of_type("concat", R::DIMS, Some(position))?,
    };
    joined(Join { axis: resolve_axis("concat", position, &sizes)?, stacks: false }, parts, sizes)
}

/// The sizes that an empty list takes from its type, with 0 at `position`.
#[cold]
#[inline]
fn sizes_of_type(
    operation: &'static str,
    dims: Option<&[DimInfo]>,
    position: Option<isize>,
) -> Result<AxisVec<usize>> {
    let Some(dims) = dims else {
        let template = "the list is empty, so the result's rank is unknown";
        return Err(Error::new(ErrorKind::Shape, operation, template));
    };
    let joined = position.map(|position| position.rem_euclid(dims.len().max(1) as isize) as usize);
    let size =
        |(axis, dim): (usize, &DimInfo)| if Some(axis) == joined { Some(0) } else { dim.size };
    dims.iter().enumerate().map(size).collect::<Option<_>>().ok_or_else(|| {
        let template = "the list is empty, so nothing gives the open sizes of []";
        Error::new(ErrorKind::Shape, operation, template).shape(&printable(Some(dims)))
    })
}

/// `sizes` are those of a part, and matter only if there is none.
#[inline(always)]
fn joined<T: Element, R: Shape, K: OwnedStorage>(
    how: Join,
    parts: &[Parts<'_, T>],
    mut sizes: AxisVec<usize>,
) -> Result<TensorBase<T, R, K>> {
    if !parts.is_empty() {
        sizes = how.joined(parts.iter().map(|part| part.elements.sizes))?;
    } else if how.stacks {
        sizes.insert(how.axis, 0);
    }
    let may_allocate = const { !crate::storage::is_in_place::<T, R, K>() };
    #[cfg_attr(not(feature = "alloc"), expect(unused_mut))]
    let mut result = TensorBase::build(how.name(), &sizes, |out| {
        join(out, parts.iter().map(|part| part.elements), &sizes, how.axis, may_allocate)
    })?;
    #[cfg(feature = "alloc")]
    if parts.iter().any(|part| part.trail.is_some()) {
        result.attach(|result| record(how, parts, &result.operand()));
    }
    Ok(result)
}

#[cfg(feature = "alloc")]
#[cold]
fn record<T: Element>(
    how: Join,
    parts: &[Parts<'_, T>],
    result: &crate::primitives::Operand<'_>,
) -> Option<crate::primitives::Value> {
    let operands: alloc::vec::Vec<_> = parts.iter().map(|part| part.operand(None)).collect();
    crate::primitives::Compute::<T>::call(how).record(&operands, result)
}
