//! Memory that is kept for speed, and its bound.

#[cfg(feature = "alloc")]
pub(crate) mod blocks;
mod derived;
#[cfg(feature = "alloc")]
pub mod pages;
#[cfg(all(test, feature = "std", not(target_family = "wasm")))]
mod tests;

pub use derived::Derived;
#[cfg(feature = "alloc")]
pub(crate) use derived::Lines;

#[cfg(feature = "std")]
static LIMIT: core::sync::atomic::AtomicUsize = core::sync::atomic::AtomicUsize::new(64 << 20);

#[cfg(feature = "std")]
fn limit() -> usize {
    LIMIT.load(core::sync::atomic::Ordering::Relaxed)
}

/// Sets the most bytes that each of the process's two caches holds. It is 64 MiB at first.
///
/// One holds the buffers of large tensors that were dropped, so that new results need no fresh pages.
/// It shrinks to the limit at once. The other holds weights in the order that products and
/// convolutions read them, each until its tensor is changed or dropped. Neither changes a result.
///
/// ```
/// tensor_core::set_cache_limit(0);
/// ```
#[cfg(feature = "std")]
pub fn set_cache_limit(bytes: usize) {
    LIMIT.store(bytes, core::sync::atomic::Ordering::Relaxed);
    blocks::shrink(bytes);
}

/// Frees the buffers that are kept for new results, after work whose sizes will not come again.
#[cfg(feature = "std")]
#[inline]
pub fn free_spare_buffers() {
    blocks::shrink(0);
}
