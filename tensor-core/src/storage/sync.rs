//! Shared ownership and a lock, with or without an operating system.

pub(crate) use lock::Lock;

pub(crate) use crate::kernels::sync::{Arc, atomic};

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
mod lock {
    use core::cell::RefCell;

    /// The same lock with no operating system. A critical section keeps interrupts out, where a spin
    /// lock would leave one waiting for the code that it interrupted.
    pub(crate) struct Lock<X>(critical_section::Mutex<RefCell<X>>);

    impl<X> core::panic::RefUnwindSafe for Lock<X> {}
    impl<X> core::panic::UnwindSafe for Lock<X> {}

    impl<X> Lock<X> {
        pub(crate) fn new(value: X) -> Self {
            Self(critical_section::Mutex::new(RefCell::new(value)))
        }

        pub(crate) fn with<R>(&self, work: impl FnOnce(&mut X) -> R) -> R {
            critical_section::with(|section| work(&mut self.0.borrow_ref_mut(section)))
        }
    }
}
