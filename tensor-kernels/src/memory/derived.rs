//! Copies of a buffer's elements in the order that a kernel reads them.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

/// A cache line, so that no vector straddles two.
#[cfg(feature = "alloc")]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// Aligned memory that starts out uninitialised.
#[cfg(feature = "alloc")]
pub struct Lines(Vec<Line>);

#[cfg(feature = "alloc")]
impl Lines {
    pub fn new(bytes: usize) -> Self {
        Self(Vec::with_capacity(bytes.div_ceil(size_of::<Line>())))
    }

    pub fn as_ptr<T>(&self) -> *const T {
        self.0.as_ptr().cast()
    }

    pub fn as_mut_ptr<T>(&mut self) -> *mut T {
        self.0.as_mut_ptr().cast()
    }
}

/// What has been derived from a buffer since it last changed. Without `std`, nothing is kept.
#[derive(Default)]
pub struct Derived(#[cfg(feature = "std")] std::sync::OnceLock<alloc::boxed::Box<cache::Entries>>);

#[cfg(all(feature = "alloc", not(feature = "std")))]
impl Derived {
    #[inline(always)]
    pub(crate) fn clear(&self) {}

    #[inline(always)]
    pub(crate) fn get(&self, _: &[usize], _: usize, _: &dyn Fn() -> Lines) -> Option<&Lines> {
        None
    }
}

#[cfg(feature = "std")]
mod cache {
    use alloc::sync::Arc;
    use core::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Mutex, MutexGuard, PoisonError};

    use super::{Derived, Lines, Vec};
    use crate::memory::limit;

    /// The requests after which a buffer counts as weights. A training step makes fewer between changes.
    const OFTEN: u8 = 3;
    /// The most layouts of one buffer that are remembered.
    const MOST: usize = 32;

    static HELD: AtomicUsize = AtomicUsize::new(0);

    pub struct Entry {
        key: Vec<usize>,
        requests: u8,
        copy: Option<Arc<Lines>>,
        /// The part of [`HELD`] that is this entry's.
        bytes: usize,
    }

    impl Drop for Entry {
        fn drop(&mut self) {
            HELD.fetch_sub(self.bytes, Ordering::Relaxed);
        }
    }

    pub type Entries = Mutex<Vec<Entry>>;

    fn lock(entries: &Entries) -> MutexGuard<'_, Vec<Entry>> {
        entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    impl Derived {
        /// Forgets everything, before the buffer changes.
        #[inline(always)]
        pub(crate) fn clear(&self) {
            #[cold]
            fn clear(entries: &Entries) {
                lock(entries).clear();
            }
            self.0.get().inspect(|entries| clear(entries));
        }

        /// The copy that `key` describes in full, if it is asked for often and there is room for its
        /// `bytes`. `make` runs under a lock, and must not wait for other threads.
        pub(crate) fn get(
            &self,
            key: &[usize],
            bytes: usize,
            make: &dyn Fn() -> Lines,
        ) -> Option<Arc<Lines>> {
            let mut entries = lock(self.0.get_or_init(Default::default));
            let Some(entry) = entries.iter_mut().find(|entry| entry.key == key) else {
                if entries.len() < MOST {
                    entries.push(Entry { key: key.to_vec(), requests: 1, copy: None, bytes: 0 });
                }
                return None;
            };
            entry.requests = OFTEN.min(entry.requests + 1);
            if entry.requests == OFTEN && entry.copy.is_none() {
                let reserve = |held: usize| held.checked_add(bytes).filter(|&all| all <= limit());
                HELD.fetch_update(Ordering::Relaxed, Ordering::Relaxed, reserve).ok()?;
                entry.bytes += bytes;
                entry.copy = Some(Arc::new(make()));
            }
            entry.copy.clone()
        }
    }
}
