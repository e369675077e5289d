//! Elements held as nested arrays: an `Inline`, and without an allocator a `Tensor` too.

use core::mem::MaybeUninit;
use core::slice;

use super::layout::static_row_major;
use super::{Fixed, InlineLen, Kind, Owner, Parts};
use crate::element::{Element, Repr};
use crate::error::Result;
use crate::kernels::Output;
use crate::shape::message::Message;
use crate::shape::{Shape, ShapeRepr};

type Array<T, S> = <S as ShapeRepr>::Array<<T as Repr>::Plain>;

/// The number of `T`s in an `Array<T, S>`. It stops the build unless the array is exactly those,
/// which every `unsafe` block here relies on.
#[track_caller]
const fn len<T: Element, S: Shape>() -> usize {
    let Some(len) = S::LEN else {
        let advice = match cfg!(feature = "alloc") {
            true => {
                " is not static, so it cannot be `Inline`; start from `.view()` or `.to_tensor()`"
            }
            false => " is not static, so holding it needs the `alloc` feature",
        };
        Message::new("shape ").shape(S::DIMS).text(advice).fail()
    };
    assert!(size_of::<T::Plain>() == size_of::<T>(), "an `Inline` cannot hold strings");
    assert!(size_of::<Array<T, S>>() == len * size_of::<T>());
    len
}

/// One constant for all uses, so that a wrong shape is reported once.
pub struct Len<T, S>(T, S);

impl<T: Element, S: Shape> InlineLen for Len<T, S> {
    const LEN: usize = len::<T, S>();
}

/// The compiler adds a note for each use of a constant that failed, so this is the only one here.
#[inline(always)]
const fn count<T: Element, S: Shape>() -> usize {
    Len::<T, S>::LEN
}

macro_rules! held_as_array {
    ($kind:ty) => {
        impl Kind for $kind {
            type Repr<T: Element, S: Shape> = Array<T, S>;

            const IN_PLACE_BYTES: usize = usize::MAX;

            #[inline(always)]
            fn parts<T: Element, S: Shape>(array: &Array<T, S>) -> Parts<'_, T> {
                let len = count::<T, S>();
                // SAFETY: the array is `len` initialised `T`s, since `Plain` is `T` when their sizes agree.
                let data = unsafe { slice::from_raw_parts((&raw const *array).cast(), len) };
                static_row_major::<T, S>(data).into()
            }

            #[inline(always)]
            unsafe fn refer<T: Element, S: Shape>(
                operation: &'static str,
                parts: Parts<'_, T>,
            ) -> Result<Array<T, S>> {
                Self::share::<T, S>(operation, parts)
            }
        }

        impl Owner for $kind {
            type InlineLen<T: Element, S: Shape> = Len<T, S>;

            #[inline(always)]
            fn build<T: Element, S: Shape>(
                _: &'static str,
                _: &[usize],
                fill: impl FnOnce(&mut Output<'_, T>),
            ) -> Result<Array<T, S>> {
                Ok(Self::build_in_place::<T, S>(fill))
            }

            #[inline(always)]
            fn build_in_place<T: Element, S: Shape>(
                fill: impl FnOnce(&mut Output<'_, T>),
            ) -> Array<T, S> {
                let mut array = MaybeUninit::<Array<T, S>>::uninit();
                // SAFETY: the array has room for `len` `T`s, and the slots may be uninitialised.
                let slots = unsafe {
                    slice::from_raw_parts_mut(array.as_mut_ptr().cast(), count::<T, S>())
                };
                Output::initialize(slots, fill);
                // SAFETY: `initialize` returned, so every slot is filled.
                unsafe { array.assume_init() }
            }

            #[inline(always)]
            fn make_mut<T: Element, S: Shape>(array: &mut Array<T, S>) -> &mut [T] {
                // SAFETY: as in `parts`, and the borrow is exclusive.
                unsafe { slice::from_raw_parts_mut((&raw mut *array).cast(), count::<T, S>()) }
            }
        }
    };
}

held_as_array!(Fixed);
#[cfg(not(feature = "alloc"))]
held_as_array!(super::Shared);
