//! Memory for packed operands.

use core::mem::MaybeUninit;

/// A cache line, so that no vector in a panel straddles two.
#[repr(C, align(64))]
struct Line([u8; 64]);

/// The bytes that are lent from the stack. Without an allocator there are no more.
pub(super) const ON_STACK: usize = if cfg!(feature = "alloc") { 16 << 10 } else { 2 << 10 };

/// Lends `len` uninitialised values to `work`.
pub(super) fn with<T>(len: usize, work: &mut dyn FnMut(*mut T)) {
    const { assert!(align_of::<T>() <= align_of::<Line>()) };
    let bytes = len * size_of::<T>();
    #[cfg(feature = "alloc")]
    if bytes > ON_STACK {
        return on_heap(bytes.div_ceil(size_of::<Line>()), &mut |lines| work(lines.cast()));
    }
    assert!(bytes <= ON_STACK);
    on_stack(&mut |lines| work(lines.cast()));
}

#[inline(never)]
fn on_stack(work: &mut dyn FnMut(*mut Line)) {
    work(MaybeUninit::<[Line; ON_STACK / size_of::<Line>()]>::uninit().as_mut_ptr().cast());
}

/// The buffer is out of its cell while in use, so a product that starts on this thread in the
/// meantime, from an epilogue or a stolen job, gets another.
#[cfg(feature = "std")]
fn on_heap(lines: usize, work: &mut dyn FnMut(*mut Line)) {
    use alloc::vec::Vec;
    use core::cell::Cell;

    std::thread_local!(static KEPT: Cell<Vec<Line>> = const { Cell::new(Vec::new()) });
    let mut buffer = KEPT.try_with(Cell::take).unwrap_or_default();
    if buffer.capacity() < lines {
        buffer = Vec::with_capacity(lines);
    }
    work(buffer.as_mut_ptr());
    // A thread that is ending has nowhere to keep it.
    let _ = KEPT.try_with(|kept| kept.set(buffer));
}

#[cfg(all(feature = "alloc", not(feature = "std")))]
fn on_heap(lines: usize, work: &mut dyn FnMut(*mut Line)) {
    work(alloc::vec::Vec::with_capacity(lines).as_mut_ptr());
}
