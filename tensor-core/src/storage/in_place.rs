//! A few elements held without an allocation.

use core::marker::PhantomData;
use core::mem::{MaybeUninit, needs_drop};
use core::slice;

use crate::kernels::Output;

/// One cache line.
pub(super) const BYTES: usize = 64;

/// Up to 64 bytes of elements that need no drop.
pub(crate) struct InPlace<T> {
    words: MaybeUninit<[u64; BYTES / 8]>,
    /// The number of initialised elements at the front.
    len: usize,
    element: PhantomData<T>,
}

impl<T> InPlace<T> {
    /// Not a constant, whose uninitialised bytes would be copied.
    #[inline(always)]
    pub(super) fn empty() -> Self {
        let mut place = MaybeUninit::<Self>::uninit();
        // SAFETY: no other field needs a value.
        unsafe {
            (&raw mut (*place.as_mut_ptr()).len).write(0);
            place.assume_init()
        }
    }

    pub(crate) const fn holds(len: usize) -> bool {
        !needs_drop::<T>()
            && align_of::<T>() <= align_of::<u64>()
            && len.saturating_mul(size_of::<T>()) <= BYTES
    }

    #[inline(always)]
    pub(crate) fn build(len: usize, fill: impl FnOnce(&mut Output<'_, T>)) -> Self {
        assert!(Self::holds(len));
        let mut place = Self::empty();
        // SAFETY: `holds` checked the room and the alignment, and the slots may be uninitialised.
        let slots = unsafe { slice::from_raw_parts_mut(place.words.as_mut_ptr().cast(), len) };
        Output::initialize(slots, fill);
        place.len = len;
        place
    }

    #[inline(always)]
    pub(crate) fn as_slice(&self) -> &[T] {
        // SAFETY: `build` initialised the first `len` elements.
        unsafe { slice::from_raw_parts(self.words.as_ptr().cast(), self.len) }
    }

    #[inline(always)]
    pub(super) fn as_mut_slice(&mut self) -> &mut [T] {
        // SAFETY: as above, and the borrow is exclusive.
        unsafe { slice::from_raw_parts_mut(self.words.as_mut_ptr().cast(), self.len) }
    }
}

/// Copies the bytes: every element type that needs no drop is `Copy`.
impl<T> Clone for InPlace<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}
