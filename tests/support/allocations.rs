//! An allocator that counts, for the tests that hold the library to its allocations.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static COUNT: Cell<usize> = const { Cell::new(0) };
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
    static PEAK_BYTES: Cell<isize> = const { Cell::new(0) };
}

fn change_bytes(change: isize) {
    // A request that the system refuses is counted too, and can be of any size.
    LIVE_BYTES.set(LIVE_BYTES.get().saturating_add(change));
    PEAK_BYTES.set(PEAK_BYTES.get().max(LIVE_BYTES.get()));
}

/// The system's allocator, with counts for each thread so that tests can run side by side.
pub struct Counting;

// SAFETY: the system's allocator does the work, and the counters need no allocation.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        change_bytes(layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        change_bytes(-(layout.size() as isize));
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        change_bytes(size as isize - layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.realloc(pointer, layout, size) }
    }
}

/// Tests run side by side, so a buffer that one had dropped would hide another's allocation.
fn keep_no_buffers() {
    tensor_core::set_cache_limit(0);
}

/// The result of `work`, and how often it allocated on this thread.
pub fn count<R>(work: impl FnOnce() -> R) -> (R, usize) {
    keep_no_buffers();
    let before = COUNT.get();
    let result = work();
    (result, COUNT.get() - before)
}

/// The result of `work`, and the most bytes that it added to those in use on this thread. It starts
/// the count of [`live_bytes`] again.
pub fn peak_of<R>(work: impl FnOnce() -> R) -> (R, isize) {
    keep_no_buffers();
    LIVE_BYTES.set(0);
    PEAK_BYTES.set(0);
    (work(), PEAK_BYTES.get())
}

/// The bytes that this thread has allocated, less those it has freed.
#[must_use]
pub fn live_bytes() -> isize {
    keep_no_buffers();
    LIVE_BYTES.get()
}
