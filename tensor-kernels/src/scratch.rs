//! Room for elements on the stack.
#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use super::Output;

/// Up to `N` elements. It costs nothing until it is filled.
#[repr(C)]
// A vector that straddles two lines of the cache costs about twice as much.
#[cfg_attr(not(target_os = "none"), repr(align(64)))]
pub struct Scratch<T, const N: usize> {
    /// First, so that whatever aligns the scratch aligns them.
    slots: [MaybeUninit<T>; N],
    /// The first `len` slots are initialised.
    len: usize,
}

impl<T, const N: usize> Scratch<T, N> {
    #[inline(always)]
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        // A struct literal lets the compiler merge the zero with the slots into one large memset.
        let mut scratch = MaybeUninit::<Self>::uninit();
        // SAFETY: `len` is the only field that must be initialised.
        unsafe {
            (&raw mut (*scratch.as_mut_ptr()).len).write(0);
            scratch.assume_init()
        }
    }

    #[inline(always)]
    pub fn values(&mut self) -> &mut [T] {
        // SAFETY: the first `len` slots exist and are initialised.
        unsafe { self.slots.get_unchecked_mut(..self.len).assume_init_mut() }
    }

    /// Replaces the contents with the `len` elements that `fill` writes.
    #[inline(always)]
    pub fn refill(&mut self, len: usize, fill: impl FnOnce(&mut Output<'_, T>)) -> &mut [T] {
        self.clear();
        Output::initialize(&mut self.slots[..len], fill);
        self.len = len;
        self.values()
    }

    /// Replaces the contents with `len` copies of `value`.
    #[inline(always)]
    pub fn filled(&mut self, len: usize, value: T) -> &mut [T]
    where
        T: Clone,
    {
        self.refill(
            len,
            #[inline(always)]
            |out| out.extend_with(len, |_| value.clone()),
        )
    }

    #[inline(always)]
    fn clear(&mut self) {
        let values: *mut [T] = self.values();
        self.len = 0;
        // SAFETY: they are initialised, and no longer counted.
        unsafe { values.drop_in_place() }
    }
}

impl<T, const N: usize> Drop for Scratch<T, N> {
    #[inline(always)]
    fn drop(&mut self) {
        self.clear();
    }
}

/// Runs `work` on `len` copies of `value`, in the place of a `Room` on the stack. It serves a size that
/// only a type can give.
#[inline(never)]
pub fn within<Room, T: Copy>(len: usize, value: T, work: &mut dyn FnMut(&mut [T])) {
    assert!(align_of::<T>() <= align_of::<Room>() && len <= size_of::<Room>() / size_of::<T>());
    let mut room = MaybeUninit::<Room>::uninit();
    // SAFETY: the room is aligned for `len` slots and holds them, and a slot may be uninitialised.
    let slots = unsafe { core::slice::from_raw_parts_mut(room.as_mut_ptr().cast(), len) };
    work(Output::new(slots).fill(value));
}
