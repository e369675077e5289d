//! What all the values of one gradient or trace have in common.

use core::ops::Deref;

use crate::Value;
use crate::kernels::sync::Arc;
use crate::kernels::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

pub struct Recording {
    pub purpose: Purpose,
    open: AtomicBool,
    places: AtomicUsize,
    /// One more than the place in [`Escape::ALL`] of the first that spoils the recording.
    spoiled: AtomicUsize,
    /// Whether a gradient was taken inside.
    pub(crate) holds_gradient: AtomicBool,
    #[cfg(feature = "std")]
    pub(crate) watched: std::sync::Mutex<Watched>,
}

/// The values that a trace must name or find again. They hold the recording, so closing empties it.
#[cfg(feature = "std")]
#[derive(Default)]
pub(crate) struct Watched {
    /// The one that spoiled the trace.
    pub(crate) culprit: Option<Value>,
    /// The value and the axis that each symbol stands for.
    pub(crate) axes: alloc::vec::Vec<(Value, usize)>,
    /// The first of those whose size was read as a plain number.
    pub(crate) read: Option<usize>,
}

/// What a recording is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Gradient,
    Trace,
}

macro_rules! escapes {
    ($($(#[$doc:meta])* $name:ident $(= $read:literal)?,)*) => {
        /// A way in which something about a tracked tensor leaves the recording.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Escape { $($(#[$doc])* $name),* }

        impl Escape {
            const ALL: &[Self] = &[$(Self::$name),*];

            /// What read the elements into plain Rust, if that is how they left.
            pub fn read(self) -> Option<&'static str> {
                match self { $(Self::$name => None$(.or(Some($read)))?),* }
            }
        }
    };
}

escapes! {
    Item = "`item`",
    Index = "indexing",
    Get = "`get`",
    Iter = "`iter`",
    ToVec = "`to_vec`",
    AsSlice = "`as_slice`",
    AsMutSlice = "`as_mut_slice` or another write to an element",
    WriteTo = "`write_to`",
    Conversion = "a conversion to another type",
    /// Its result is a `bool`, and so a constant to a gradient.
    Comparison = "`==` or another comparison of whole tensors",
    /// A size that is not in its type was read, which only a trace minds.
    Size,
    /// It became a `View` or an `Inline`, which carry no trail.
    Untracked,
    /// A graph took it as a constant.
    Captured,
}

impl Recording {
    #[inline]
    pub fn is_open(&self) -> bool {
        self.open.load(Ordering::Relaxed)
    }

    #[inline]
    pub(super) fn next_place(&self) -> usize {
        self.places.fetch_add(1, Ordering::Relaxed)
    }

    pub(super) fn note(&self, escape: Escape, value: &Value) {
        // Masks and indices count as constants.
        let is_free =
            value.dtype().is_integer() || matches!(escape, Escape::Comparison | Escape::Size);
        if self.purpose == Purpose::Gradient && is_free {
            return;
        }
        let relaxed = Ordering::Relaxed;
        if self.spoiled.compare_exchange(0, escape as usize + 1, relaxed, relaxed).is_ok() {
            #[cfg(feature = "std")]
            self.watch(|watched| watched.culprit = Some(value.clone()));
        }
    }

    /// The first escape that would make the result wrong.
    pub fn escape(&self) -> Option<Escape> {
        Escape::ALL.get(self.spoiled.load(Ordering::Relaxed).wrapping_sub(1)).copied()
    }

    /// The value that [`escape`](Self::escape) took out of an open recording.
    #[cfg(feature = "std")]
    pub fn culprit(&self) -> Option<Value> {
        self.watch(|watched| watched.culprit.clone())?
    }

    /// Runs `work`, unless the recording is closed.
    #[cfg(feature = "std")]
    pub(crate) fn watch<R>(&self, work: impl FnOnce(&mut Watched) -> R) -> Option<R> {
        let mut watched = self.watched.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        self.is_open().then(|| work(&mut watched))
    }
}

/// Keeps a recording open. Afterwards the tensors that it tracked count as constants.
pub struct Session(pub(crate) Arc<Recording>);

impl Session {
    pub fn new(purpose: Purpose) -> Self {
        Self(Arc::new(Recording {
            purpose,
            open: AtomicBool::new(true),
            places: AtomicUsize::new(0),
            spoiled: AtomicUsize::new(0),
            holds_gradient: AtomicBool::new(false),
            #[cfg(feature = "std")]
            watched: Default::default(),
        }))
    }

    pub fn close(&self) {
        self.open.store(false, Ordering::Relaxed);
        #[cfg(feature = "std")]
        if let Ok(mut watched) = self.watched.lock() {
            *watched = Watched::default();
        }
    }
}

impl Deref for Session {
    type Target = Recording;

    #[inline]
    fn deref(&self) -> &Recording {
        &self.0
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.close();
    }
}
