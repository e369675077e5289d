//! Where a run-time size came from, so that a trace can keep it symbolic.
//!
//! A dim is `Copy` and so cannot own a trail. One taken from a traced tensor holds a key into a
//! table instead, which the trace empties when it ends. Reading such a dim's size marks its entry,
//! so an operation that knows nothing of symbols fails the trace and never freezes a size.

/// The origin of a dim's size. The default is none: the size is a plain number.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Symbol {
    #[cfg(feature = "std")]
    key: usize,
}

impl Symbol {
    pub(crate) const NONE: Self = Self {
        #[cfg(feature = "std")]
        key: 0,
    };

    /// Whether this stands for an axis in a trace that is still running.
    #[inline(always)]
    pub(crate) fn is_live(self) -> bool {
        #[cfg(feature = "std")]
        return self != Self::NONE && self.is_listed();
        #[cfg(not(feature = "std"))]
        false
    }

    /// Notes that the size was read as a plain number.
    #[inline(always)]
    pub(crate) fn read(self) {
        #[cfg(feature = "std")]
        if self != Self::NONE {
            self.mark_read();
        }
    }
}

/// How an operand is brought to new sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shaping {
    Reshape,
    Broadcast,
    /// The first so many entries of each axis.
    Prefix,
}

/// What the sizes given to an operation stand for.
#[derive(Clone, Copy, Default)]
pub struct Origins {
    /// One for each axis. A dim beyond the sixth is read as a plain number.
    pub(crate) symbols: [Symbol; 6],
    /// The axis whose size was given as -1.
    pub(crate) inferred: Option<usize>,
}

impl Origins {
    /// Takes the symbols out of `dims`, whose sizes can then be read freely.
    #[inline(always)]
    pub(crate) fn take<S: super::Shape>(&mut self, mut dims: S) -> S::PerAxis<usize> {
        dims.swap_symbols(&mut self.symbols);
        dims.to_sizes()
    }

    /// The same for a single dim, which sizes `axis`.
    #[inline(always)]
    pub(crate) fn take_dim(&mut self, axis: usize, mut dim: impl super::Dim) -> usize {
        if let Some(symbol) = self.symbols.get_mut(axis) {
            dim.swap_symbol(symbol);
        }
        dim.raw()
    }

    #[inline(always)]
    pub(crate) fn has_symbols(&self) -> bool {
        self.symbols.iter().any(|symbol| symbol.is_live())
    }
}

#[cfg(feature = "std")]
mod table {
    use core::any::Any;
    use std::boxed::Box;
    use std::collections::BTreeMap;
    use std::sync::{Mutex, MutexGuard, PoisonError};
    use std::vec::Vec;

    use super::Symbol;

    struct Entry {
        owner: usize,
        was_read: bool,
        /// A trail and an axis, which this layer cannot name.
        origin: Box<dyn Any + Send>,
    }

    struct Table {
        /// Keys are never reused, so a dim that outlives its trace is a plain number.
        last_key: usize,
        entries: BTreeMap<usize, Entry>,
    }

    fn table() -> MutexGuard<'static, Table> {
        static TABLE: Mutex<Table> = Mutex::new(Table { last_key: 0, entries: BTreeMap::new() });
        TABLE.lock().unwrap_or_else(PoisonError::into_inner)
    }

    impl Symbol {
        /// A symbol that lasts until `owner` is released.
        pub(crate) fn new(owner: usize, origin: impl Any + Send) -> Self {
            let mut table = table();
            table.last_key += 1;
            let key = table.last_key;
            table.entries.insert(key, Entry { owner, was_read: false, origin: Box::new(origin) });
            Self { key }
        }

        pub(crate) fn origin<O: Any + Clone>(self) -> Option<O> {
            table().entries.get(&self.key)?.origin.downcast_ref().cloned()
        }

        #[cold]
        pub(super) fn is_listed(self) -> bool {
            table().entries.contains_key(&self.key)
        }

        #[cold]
        pub(super) fn mark_read(self) {
            if let Some(entry) = table().entries.get_mut(&self.key) {
                entry.was_read = true;
            }
        }

        /// Forgets the symbols of `owner`, and gives the origin of the first that was read.
        pub(crate) fn release<O: Any>(owner: usize) -> Option<O> {
            let owned = |_: &usize, entry: &mut Entry| entry.owner == owner;
            let released: Vec<_> = table().entries.extract_if(.., owned).collect();
            let (_, first) = released.into_iter().find(|(_, entry)| entry.was_read)?;
            first.origin.downcast().ok().map(|origin| *origin)
        }
    }
}
