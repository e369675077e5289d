//! A hint that spares a large result most of its page faults.

/// Asks Linux to back a large new allocation with huge pages, as NumPy does.
///
/// The allocator takes such memory fresh from the system, and a fault for every 4 KiB then costs
/// several times the arithmetic. Only huge pages that lie wholly inside are asked for, so no more
/// memory is used.
#[inline(always)]
pub fn prefer_huge(start: *mut u8, bytes: usize) {
    #[cfg(all(target_os = "linux", feature = "std", not(miri)))]
    if bytes >= 4 << 20 {
        advise(start, bytes);
    }
    let _ = (start, bytes);
}

#[cfg(all(target_os = "linux", feature = "std", not(miri)))]
#[allow(unsafe_code)]
#[cold]
fn advise(start: *mut u8, bytes: usize) {
    use core::ffi::{c_int, c_void};

    const HUGE_PAGE: usize = 2 << 20;
    const MADV_HUGEPAGE: c_int = 14;
    unsafe extern "C" {
        fn madvise(start: *mut c_void, len: usize, advice: c_int) -> c_int;
    }

    let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
    let len = (bytes - skipped) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: this advice changes neither the contents of memory nor access to it. A kernel without
    // huge pages returns an error, which needs no answer.
    unsafe { madvise(start.wrapping_add(skipped).cast(), len, MADV_HUGEPAGE) };
}
