//! Shared ownership, also on targets with no atomic read-modify-write.

#[cfg(target_has_atomic = "ptr")]
pub(crate) use {alloc::sync::Arc, core::sync::atomic};
#[cfg(not(target_has_atomic = "ptr"))]
pub(crate) use {portable_atomic as atomic, portable_atomic_util::Arc};

pub(crate) use lock::Lock;

#[cfg(feature = "std")]
mod lock {
    use std::sync::{Mutex, PoisonError};

    /// A lock for a few instructions' work that leaves the value whole even if it panics.
    pub(crate) struct Lock<X>(Mutex<X>);

    impl<X> Lock<X> {
        pub(crate) fn new(value: X) -> Self {
            Self(Mutex::new(value))
        }

        pub(crate) fn with<R>(&self, work: impl FnOnce(&mut X) -> R) -> R {
            work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
        }
    }
}

#[cfg(not(feature = "std"))]
#[allow(unsafe_code)]
mod lock {
    use core::cell::UnsafeCell;

    use super::atomic::{AtomicBool, Ordering};

    /// The same lock where there is no operating system to wait in, so it spins.
    pub(crate) struct Lock<X> {
        held: AtomicBool,
        value: UnsafeCell<X>,
    }

    // SAFETY: `with` lends the value to one thread at a time.
    unsafe impl<X: Send> Sync for Lock<X> {}
    impl<X> core::panic::RefUnwindSafe for Lock<X> {}
    impl<X> core::panic::UnwindSafe for Lock<X> {}

    impl<X> Lock<X> {
        pub(crate) fn new(value: X) -> Self {
            Self { held: AtomicBool::new(false), value: UnsafeCell::new(value) }
        }

        pub(crate) fn with<R>(&self, work: impl FnOnce(&mut X) -> R) -> R {
            struct Release<'a>(&'a AtomicBool);
            impl Drop for Release<'_> {
                fn drop(&mut self) {
                    self.0.store(false, Ordering::Release);
                }
            }

            while self.held.swap(true, Ordering::Acquire) {
                core::hint::spin_loop();
            }
            let _release = Release(&self.held);
            // SAFETY: this call set `held`, so no other reaches the value until `_release` drops.
            work(unsafe { &mut *self.value.get() })
        }
    }
}
