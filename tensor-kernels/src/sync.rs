//! Shared ownership, also on targets with no atomic read-modify-write.

#[cfg(target_has_atomic = "ptr")]
pub use {alloc::sync::Arc, core::sync::atomic};
#[cfg(not(target_has_atomic = "ptr"))]
pub use {portable_atomic as atomic, portable_atomic_util::Arc};
