//! A reference-counted run of elements on the heap.
//!
//! An `Arc<[T]>` would do, except that it cannot take over a `Vec` uncopied, align its elements to a
//! cache line, or report a failed allocation.
#![allow(unsafe_code)]

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use core::marker::PhantomData;
use core::mem::ManuallyDrop;
use core::ptr::{self, NonNull};
use core::slice;

use crate::Output;
use crate::memory::Derived;
use crate::memory::blocks::{self, Block};
use crate::sync::atomic::{AtomicUsize, Ordering, fence};

/// A vector load that straddles two cache lines costs about twice as much.
const ALIGN: usize = 64;

pub(crate) struct Header {
    owners: AtomicUsize,
    home: Home,
    pub(crate) derived: Derived,
}

/// Where the elements are.
#[derive(Clone, Copy)]
enum Home {
    /// After the header, in a [`Block`] of this size.
    Block(usize),
    /// In the `Vec` that they came in, which has this capacity.
    Adopted(usize),
}

impl Header {
    #[inline(always)]
    fn new(home: Home) -> Self {
        Self { owners: AtomicUsize::new(1), home, derived: Derived::default() }
    }

    /// Whether the caller is the only owner. If so, the elements now count as changed.
    #[inline(always)]
    pub(crate) fn permits_writing(&self) -> bool {
        self.has_one_owner() && {
            self.derived.clear();
            true
        }
    }

    #[inline]
    pub(crate) fn add_owner(&self) {
        // Only leaked clones can count this high. Going on would wrap the count and free too early.
        if self.owners.fetch_add(1, Ordering::Relaxed) > isize::MAX as usize {
            self.owners.fetch_sub(1, Ordering::Relaxed);
            panic!("too many clones of one tensor");
        }
    }

    #[inline(always)]
    pub(crate) fn has_one_owner(&self) -> bool {
        self.owners.load(Ordering::Acquire) == 1
    }
}

/// `len` initialised elements, shared by the header's `owners`.
pub struct Buffer<T> {
    pub(crate) header: NonNull<Header>,
    pub(crate) data: NonNull<T>,
    pub(crate) len: usize,
    pub(crate) owns: PhantomData<T>,
}

// SAFETY: as for `Arc`: owners on several threads read the elements, and the last one drops them.
unsafe impl<T: Send + Sync> Send for Buffer<T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for Buffer<T> {}

impl<T> Buffer<T> {
    /// `len` elements written by `fill`, or `None` if there is no memory for them.
    #[inline(never)]
    pub fn build(len: usize, fill: &mut dyn FnMut(&mut Output<'_, T>)) -> Option<Self> {
        const { assert!(align_of::<T>() <= ALIGN && align_of::<Header>() <= blocks::ALIGN) };
        // A header, padding and the elements. Aligning by hand is faster than asking the allocator to.
        let size = len.checked_mul(size_of::<T>())?.checked_add(size_of::<Header>() + ALIGN)?;
        let block = Block::new(size)?;
        let header = block.start().cast::<Header>();
        // SAFETY: the block has room for the header, then under `ALIGN` bytes, then the elements.
        let (data, slots) = unsafe {
            header.write(Header::new(Home::Block(block.size())));
            let end = header.add(1).cast::<u8>();
            let data = end.add(end.addr().get().wrapping_neg() % ALIGN).cast::<T>();
            (data, slice::from_raw_parts_mut(data.as_ptr().cast(), len))
        };
        Output::initialize(slots, fill);
        core::mem::forget(block);
        Some(Self { header, data, len, owns: PhantomData })
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[T] {
        // SAFETY: the elements are initialised, and change only through `get_mut` by a sole owner.
        unsafe { slice::from_raw_parts(self.data.as_ptr(), self.len) }
    }

    #[inline(always)]
    pub fn is_unique(&self) -> bool {
        self.header().has_one_owner()
    }

    /// The elements, if this is their only owner.
    #[inline(always)]
    pub fn get_mut(&mut self) -> Option<&mut [T]> {
        // SAFETY: there is no other owner, and none can be made while `self` is borrowed.
        self.header()
            .permits_writing()
            .then(|| unsafe { slice::from_raw_parts_mut(self.data.as_ptr(), self.len) })
    }

    /// This buffer under another name for its element type. Panics if `U` is not `T`.
    #[inline(always)]
    pub fn retyped<U: 'static>(self) -> Buffer<U>
    where
        T: 'static,
    {
        assert!(TypeId::of::<T>() == TypeId::of::<U>());
        let this = ManuallyDrop::new(self);
        Buffer { header: this.header, data: this.data.cast(), len: this.len, owns: PhantomData }
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: the header lives as long as any owner.
        unsafe { self.header.as_ref() }
    }

    /// Takes the fields by value, so that a small tensor which might hold a buffer stays in registers.
    /// The C calling convention says that it never unwinds, which spares each drop a landing pad.
    ///
    /// # Safety
    ///
    /// They must be those of a `Buffer<T>`, whose ownership the caller gives up.
    #[inline(never)]
    pub(crate) unsafe extern "C" fn release(header: NonNull<Header>, data: NonNull<T>, len: usize) {
        // SAFETY: the caller gives up one ownership, which has kept the header alive until now. The
        // last owner frees the memory in the way, and with the layout, that it was allocated.
        unsafe {
            // A sole owner, the usual case, skips the locked instruction.
            let owners = &header.as_ref().owners;
            if owners.load(Ordering::Acquire) != 1 && owners.fetch_sub(1, Ordering::Release) != 1 {
                return;
            }
            fence(Ordering::Acquire);
            match header.as_ref().home {
                Home::Adopted(capacity) => {
                    drop(Box::from_raw(header.as_ptr()));
                    drop(Vec::from_raw_parts(data.as_ptr(), len, capacity));
                }
                Home::Block(size) => {
                    ptr::drop_in_place(ptr::slice_from_raw_parts_mut(data.as_ptr(), len));
                    header.drop_in_place();
                    drop(Block::from_parts(header.cast(), size));
                }
            }
        }
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(values: Vec<T>) -> Self {
        let header = Box::new(Header::new(Home::Adopted(values.capacity())));
        let mut values = ManuallyDrop::new(values);
        let data = NonNull::new(values.as_mut_ptr()).unwrap_or(NonNull::dangling());
        Self { header: Box::leak(header).into(), data, len: values.len(), owns: PhantomData }
    }
}

impl<T> Clone for Buffer<T> {
    #[inline]
    fn clone(&self) -> Self {
        self.header().add_owner();
        Self { ..*self }
    }
}

impl<T> Drop for Buffer<T> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: this owner is gone afterwards.
        unsafe { Self::release(self.header, self.data, self.len) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sync::Arc;

    #[test]
    fn the_last_owner_drops_each_element_once() {
        let token = Arc::new(());
        let built = Buffer::build(3, &mut |out| out.extend_with(3, |_| token.clone())).unwrap();
        assert_eq!(built.as_slice().as_ptr().addr() % ALIGN, 0);
        for mut buffer in [built, Buffer::from(alloc::vec![token.clone(); 3])] {
            let (before, other) = (Arc::strong_count(&token), buffer.clone());
            assert!(buffer.get_mut().is_none());
            drop(other);
            assert_eq!(buffer.get_mut().unwrap().len(), 3);
            drop(buffer);
            assert_eq!(Arc::strong_count(&token), before - 3);
        }
    }

    #[test]
    fn an_impossible_size_is_refused() {
        assert!(Buffer::<u64>::build(usize::MAX / 4, &mut |_| ()).is_none());
    }

    #[test]
    #[cfg(panic = "unwind")]
    fn a_panic_while_filling_drops_what_was_written() {
        let token = Arc::new(());
        let attempt = || Buffer::build(3, &mut |out| out.push(token.clone())).is_some();
        assert!(std::panic::catch_unwind(attempt).is_err());
        assert_eq!(Arc::strong_count(&token), 1);
    }
}
