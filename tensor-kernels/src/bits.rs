//! Elements as the unsigned integers of their size, so that code which only moves them is compiled once
//! for each size, and not for each type.
#![allow(unsafe_code)]

use core::any::TypeId;
use core::slice;

use crate::element::Element;
use crate::{Output, Strided};

/// Whether `T`s are moved as bytes, by loops for particular strides. On a microcontroller, those would not
/// repay their code. Every element that needs no drop is plain bytes, with no padding.
#[inline(always)]
pub(crate) const fn is_plain<T>() -> bool {
    !core::mem::needs_drop::<T>() && !cfg!(target_os = "none")
}

/// Whether `T`s are moved as `B`s.
pub(crate) const fn moves_as<T: Element, B>() -> bool {
    is_plain::<T>() && size_of::<T>() == size_of::<B>() && align_of::<T>() == align_of::<B>()
}

/// Calls `$function::<$t, B>`, where `B` is the integer that `$t` [`moves_as`], or else `$t`.
macro_rules! with_bits {
    ($function:ident::<$t:ty>($($argument:expr),*)) => {
        $crate::bits::with_bits!(@ $function $t, ($($argument),*), u8 u16 u32 u64)
    };
    (@ $function:ident $t:ty, $arguments:tt, $($bits:ty)*) => {
        $(if const { $crate::bits::moves_as::<$t, $bits>() } { $function::<$t, $bits> $arguments } else)* {
            $function::<$t, $t> $arguments
        }
    };
}
pub(crate) use with_bits;

/// # Safety
///
/// One type must be the other or [move as](moves_as) it, and the `values` must be valid as `B`s.
#[inline(always)]
pub(crate) unsafe fn slice_as<T: Element, B: Element>(values: &[T]) -> &[B] {
    debug_assert!(moves_as::<T, B>() || TypeId::of::<T>() == TypeId::of::<B>());
    // SAFETY: the caller's promise.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
}

/// # Safety
///
/// As for [`slice_as`].
#[inline(always)]
pub(crate) unsafe fn strided_as<T: Element, B: Element>(x: Strided<'_, T>) -> Strided<'_, B> {
    // SAFETY: the caller's promise.
    let data = unsafe { slice_as(x.data) };
    Strided { data, offset: x.offset, sizes: x.sizes, strides: x.strides }
}

/// Fills the next `count` slots of `out` as `B`s.
///
/// # Safety
///
/// `T` must be `B` or [move as](moves_as) it, and `fill` may write only the bits of `T`s.
#[inline(always)]
pub(crate) unsafe fn fill_as<T: Element, B: Element>(
    out: &mut Output<'_, T>,
    count: usize,
    fill: impl FnOnce(&mut Output<'_, B>),
) {
    // SAFETY: the slots have the same layout, and `initialize` returns only once all are written.
    unsafe {
        let slots = out.spare()[..count].as_mut_ptr();
        Output::initialize(slice::from_raw_parts_mut(slots.cast(), count), fill);
        out.advance(count);
    }
}
