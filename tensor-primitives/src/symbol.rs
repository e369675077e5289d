//! Where a run-time size came from, so that a trace can keep it symbolic.
//!
//! A dim is `Copy` and so cannot own a value. One taken from a traced tensor holds a number instead,
//! under which the trace keeps the tensor and the axis. Reading such a dim's size tells the trace, so
//! an operation that knows nothing of symbols fails it, and never freezes a size.

/// The origin of a dim's size. The default is none: the size is a plain number.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Symbol {
    /// The trace, counted from 1, and the entry in its list of axes.
    #[cfg(feature = "std")]
    key: [u32; 2],
}

impl Symbol {
    pub const NONE: Self = Self {
        #[cfg(feature = "std")]
        key: [0; 2],
    };

    /// Whether this stands for an axis in a trace that is still running.
    #[inline(always)]
    pub fn is_live(self) -> bool {
        #[cfg(feature = "std")]
        return self != Self::NONE && self.is_listed();
        #[cfg(not(feature = "std"))]
        false
    }

    /// Notes that the size was read as a plain number.
    #[inline(always)]
    pub fn read(self) {
        #[cfg(feature = "std")]
        if self != Self::NONE {
            self.mark_read();
        }
    }
}

#[cfg(feature = "std")]
mod traced {
    use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
    use std::vec::Vec;

    use super::Symbol;
    use crate::Value;
    use crate::record::{Purpose, Recording};

    /// The last number given to a trace, and the traces that have one.
    type Numbers = (u32, Vec<(u32, Weak<Recording>)>);

    fn numbers() -> MutexGuard<'static, Numbers> {
        static NUMBERS: Mutex<Numbers> = Mutex::new((0, Vec::new()));
        NUMBERS.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn number_of(trace: &Arc<Recording>) -> u32 {
        let (last, traces) = &mut *numbers();
        if let Some(known) = traces.iter().find(|known| known.1.as_ptr() == Arc::as_ptr(trace)) {
            return known.0;
        }
        traces.retain(|known| known.1.strong_count() > 0);
        *last = last.checked_add(1).unwrap_or(1);
        traces.push((*last, Arc::downgrade(trace)));
        *last
    }

    impl Symbol {
        /// The symbol for `axis` of `value`, which lasts as long as the innermost trace that it is in.
        pub fn new(value: &Value, axis: usize) -> Self {
            let listed = |trace: &Arc<Recording>| {
                let entry = trace.watch(|watched| {
                    watched.axes.push((value.clone(), axis));
                    watched.axes.len() - 1
                });
                Some(Self { key: [number_of(trace), entry?.try_into().ok()?] })
            };
            let trace = value.recordings().filter(|own| own.purpose == Purpose::Trace).last();
            trace.and_then(listed).unwrap_or(Self::NONE)
        }

        fn trace(self) -> Option<Arc<Recording>> {
            numbers().1.iter().find(|known| known.0 == self.key[0])?.1.upgrade()
        }

        /// The value and the axis that this stands for.
        pub fn origin(self) -> Option<(Value, usize)> {
            self.trace()?.watch(|watched| watched.axes.get(self.key[1] as usize).cloned())?
        }

        #[cold]
        pub(super) fn is_listed(self) -> bool {
            self.trace().is_some_and(|trace| trace.is_open())
        }

        #[cold]
        pub(super) fn mark_read(self) {
            if let Some(trace) = self.trace() {
                trace.watch(|watched| _ = watched.read.get_or_insert(self.key[1] as usize));
            }
        }
    }

    impl Recording {
        /// The value and the axis of the first symbol that was read as a plain number.
        pub fn size_read(&self) -> Option<(Value, usize)> {
            self.watch(|watched| watched.axes.get(watched.read?).cloned())?
        }
    }
}
