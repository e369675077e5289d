//! What a traced function does that no tensor's trail shows: drawing random numbers, and writing to
//! a `Variable` from outside. A graph can repeat neither, so a trace watches its thread for them.

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "std"), expect(dead_code, reason = "only a trace reads one"))]
pub(crate) enum Effect {
    /// The named operation drew random numbers.
    Draw(&'static str),
    /// The named operation changed a `Variable` that outlives the trace.
    Write(&'static str),
}

pub(crate) use watch::Watch;

/// Tells the trace that this thread is in, if any, that `operation` draws random numbers.
#[inline]
pub(crate) fn note_draw(operation: &'static str) {
    Watch::current().note(Effect::Draw(operation));
}

#[cfg(feature = "std")]
mod watch {
    use std::cell::RefCell;
    use std::sync::{Arc, OnceLock};

    use super::Effect;

    /// The first effect of one trace, or nothing outside any. Its clones are equal, and no other is.
    #[derive(Clone, Default)]
    pub(crate) struct Watch(Option<Arc<OnceLock<Effect>>>);

    std::thread_local!(static CURRENT: RefCell<Watch> = const { RefCell::new(Watch(None)) });

    impl Watch {
        #[inline]
        pub(crate) fn new() -> Self {
            Self(Some(Arc::default()))
        }

        #[inline]
        pub(crate) fn current() -> Self {
            CURRENT.try_with(|current| current.borrow().clone()).unwrap_or_default()
        }

        /// Runs `work` with this as the thread's watch.
        pub(crate) fn over<R>(&self, work: impl FnOnce() -> R) -> R {
            struct Restore(Watch);

            impl Drop for Restore {
                fn drop(&mut self) {
                    CURRENT.set(core::mem::take(&mut self.0));
                }
            }

            let _outer = CURRENT.try_with(|current| Restore(current.replace(self.clone())));
            work()
        }

        #[inline]
        pub(crate) fn note(&self, effect: Effect) {
            if let Some(first) = &self.0 {
                first.get_or_init(|| effect);
            }
        }

        #[inline]
        pub(crate) fn first(&self) -> Option<Effect> {
            self.0.as_ref()?.get().copied()
        }
    }

    impl PartialEq for Watch {
        #[inline]
        fn eq(&self, other: &Self) -> bool {
            self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
        }
    }
}

/// There are no traces without `std`.
#[cfg(not(feature = "std"))]
mod watch {
    #[derive(PartialEq)]
    pub(crate) struct Watch;

    impl Watch {
        #[inline]
        pub(crate) fn current() -> Self {
            Self
        }

        #[cfg(feature = "alloc")]
        pub(crate) fn over<R>(&self, work: impl FnOnce() -> R) -> R {
            work()
        }

        #[inline]
        pub(crate) fn note(&self, _: super::Effect) {}
    }
}
