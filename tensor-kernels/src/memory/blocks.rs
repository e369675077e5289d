//! Allocations, of which the large ones are used again.
//!
//! An allocator hands large blocks back to the system, and a new result then takes a page fault for
//! every 4 KiB, which costs several times its arithmetic.
#![allow(unsafe_code)]

use alloc::alloc::{Layout, alloc, dealloc};
use core::ptr::NonNull;

use super::pages;

/// The alignment of every block.
pub const ALIGN: usize = 8;

/// Uninitialised bytes, which are freed or kept when this is dropped.
pub struct Block {
    start: NonNull<u8>,
    size: usize,
}

impl Block {
    /// At least `size` bytes, which must not be zero.
    #[inline]
    pub fn new(size: usize) -> Option<Self> {
        assert!(size > 0);
        #[cfg(feature = "std")]
        if size >= kept::LARGE
            && let Some(block) = kept::take(size)
        {
            return Some(block);
        }
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc(Layout::from_size_align(size, ALIGN).ok()?) })?;
        pages::prefer_huge(start.as_ptr(), size);
        Some(Self { start, size })
    }

    #[inline(always)]
    pub fn start(&self) -> NonNull<u8> {
        self.start
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.size
    }

    /// # Safety
    ///
    /// The parts must be those of a block that was forgotten, and are used only this once.
    #[inline(always)]
    pub unsafe fn from_parts(start: NonNull<u8>, size: usize) -> Self {
        Self { start, size }
    }

    /// # Safety
    ///
    /// The block must not be used or dropped afterwards.
    #[inline]
    unsafe fn free(&self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { dealloc(self.start.as_ptr(), Layout::from_size_align_unchecked(self.size, ALIGN)) }
    }
}

impl Drop for Block {
    #[inline]
    fn drop(&mut self) {
        #[cfg(feature = "std")]
        if self.size >= kept::LARGE && kept::keep(self) {
            return;
        }
        // SAFETY: it is being dropped, and nothing has taken it over.
        unsafe { self.free() }
    }
}

#[cfg(feature = "std")]
pub(super) use kept::shrink;

#[cfg(feature = "std")]
mod kept {
    use core::mem::ManuallyDrop;
    use std::sync::{Mutex, PoisonError};

    use arrayvec::ArrayVec;

    use super::Block;
    use crate::memory::limit;

    /// The size from which glibc's allocator may give memory back.
    pub const LARGE: usize = 64 << 10;

    struct Spare {
        /// The oldest come first.
        blocks: ArrayVec<ManuallyDrop<Block>, 256>,
        bytes: usize,
    }

    // SAFETY: a block is plain memory, which only its holder can reach.
    unsafe impl Send for Spare {}

    /// Nothing but `shrink` waits for this lock, so a forked process cannot hang on it.
    static SPARE: Mutex<Spare> = Mutex::new(Spare { blocks: ArrayVec::new_const(), bytes: 0 });

    impl Spare {
        fn remove(&mut self, at: usize) -> ManuallyDrop<Block> {
            self.bytes -= self.blocks[at].size;
            self.blocks.remove(at)
        }

        fn shrink_to(&mut self, bytes: usize, count: usize) {
            while self.bytes > bytes || self.blocks.len() > count {
                // SAFETY: it has left the list, and is never dropped.
                unsafe { self.remove(0).free() }
            }
        }
    }

    /// The newest block that is little larger than `size`, which is the likeliest to be in a cache.
    pub fn take(size: usize) -> Option<Block> {
        let mut spare = SPARE.try_lock().ok()?;
        let fits =
            |block: &ManuallyDrop<Block>| block.size >= size && block.size - size <= size / 8;
        let at = spare.blocks.iter().rposition(fits)?;
        Some(ManuallyDrop::into_inner(spare.remove(at)))
    }

    /// Takes over a block that is being dropped, if there is room.
    pub fn keep(&Block { start, size }: &Block) -> bool {
        let (Ok(mut spare), Some(room)) = (SPARE.try_lock(), limit().checked_sub(size)) else {
            return false;
        };
        let count = spare.blocks.capacity() - 1;
        spare.shrink_to(room, count);
        spare.blocks.push(ManuallyDrop::new(Block { start, size }));
        spare.bytes += size;
        true
    }

    pub fn shrink(bytes: usize) {
        SPARE.lock().unwrap_or_else(PoisonError::into_inner).shrink_to(bytes, usize::MAX);
    }
}
