//! Elements as bytes in the machine's own order.
//!
//! All of this rests on `Primitive` being sealed: none of its types has padding, and every bit
//! pattern is a value of each but `bool`.
#![allow(unsafe_code)]

use core::slice;

use crate::element::{DType, Primitive};
use crate::shape::StaticShape;
use crate::tensor::Inline;

pub(crate) fn bytes_of<T: Primitive>(values: &[T]) -> &[u8] {
    // SAFETY: the values have no padding, so all of their bytes are initialised.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// The whole elements in `bytes`, uncopied, or `None` if they are not aligned or are bools other
/// than 0 and 1.
pub(crate) fn elements_of<T: Primitive>(bytes: &[u8]) -> Option<&[T]> {
    if T::DTYPE == DType::Bool && bytes.iter().any(|&byte| byte > 1) {
        return None;
    }
    let start = bytes.as_ptr().cast::<T>();
    match bytes.len() / size_of::<T>() {
        0 => Some(&[]),
        // SAFETY: the pointer is aligned, the elements lie inside `bytes`, and any bool is 0 or 1.
        len => start.is_aligned().then(|| unsafe { slice::from_raw_parts(start, len) }),
    }
}

/// Overwrites `values` with `bytes`, which are as long and may lie at any address. As in NumPy, a
/// bool is true for any byte but 0.
pub(crate) fn copy_from_bytes<T: Primitive>(values: &mut [T], bytes: &[u8]) {
    // SAFETY: the slice covers exactly `values`, and a bool gets only 0 or 1.
    let target =
        unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast::<u8>(), size_of_val(values)) };
    match T::DTYPE {
        DType::Bool => target.iter_mut().zip(bytes).for_each(|(to, &byte)| *to = byte.min(1)),
        _ => target.copy_from_slice(bytes),
    }
}

/// Turns each of `values` from one byte order to the other.
pub(crate) fn swap<T: Primitive>(values: &mut [T]) {
    // SAFETY: the slice covers exactly `values`, and a `bool`, being one byte, is left as it is.
    let bytes =
        unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values)) };
    swap_bytes::<T>(bytes);
}

const fn swap_bytes<T: Primitive>(mut bytes: &mut [u8]) {
    let unit = size_of::<T>() / if T::DTYPE.is_complex() { 2 } else { 1 };
    while let Some((number, rest)) = bytes.split_at_mut_checked(unit) {
        number.reverse();
        bytes = rest;
    }
}

/// What `include_tensor!` calls: an `Inline` of little-endian elements in row-major order.
///
/// # Safety
///
/// If `T` is `bool`, each byte must be 0 or 1. The macro sees to that, since a loop over a megabyte
/// would take the compiler's interpreter many seconds.
pub const unsafe fn inline_from_le_bytes<T: Primitive, S: StaticShape, const N: usize>(
    mut bytes: [u8; N],
) -> Inline<T, S> {
    assert!(size_of::<S::Array<T>>() == N);
    if cfg!(target_endian = "big") {
        swap_bytes::<T>(&mut bytes);
    }
    // SAFETY: the nested arrays are `N` bytes of `T`s, and the caller answers for the bools.
    Inline::new(unsafe { bytes.as_ptr().cast::<S::Array<T>>().read_unaligned() })
}
