//! What one pass over a dataset tells the steps before it.

use crate::random::Rng;
use crate::storage::sync::Arc;
use crate::storage::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone)]
pub(super) struct Pass {
    /// With a step's seed, this decides every random choice.
    epoch: u64,
    /// A later step that divides the elements by position, and so needs one order in every epoch.
    pub(super) divided_by: Option<&'static str>,
    stop: Option<Arc<Stop>>,
}

/// Set when the iterator that owns a thread is dropped. Sources then end, so that a thread busy in
/// a step that gives nothing, such as a filter, comes back.
pub(super) struct Stop {
    raised: AtomicBool,
    outer: Pass,
}

impl Pass {
    #[inline]
    pub(super) fn new(epoch: u64) -> Self {
        Self { epoch, divided_by: None, stop: None }
    }

    /// The pass over the `index`th of the datasets that a step goes through in this one.
    #[inline]
    pub(super) fn inner(&self, index: u64) -> Self {
        Self { epoch: self.rng(index).bits(), ..self.clone() }
    }

    /// The pass for a step that gives the same in every epoch.
    #[inline]
    pub(super) fn frozen(&self) -> Self {
        Self { epoch: 0, divided_by: None, ..self.clone() }
    }

    #[inline]
    pub(super) fn divided_by(&self, step: Option<&'static str>) -> Self {
        Self { divided_by: self.divided_by.or(step), ..self.clone() }
    }

    #[inline]
    pub(super) fn rng(&self, seed: u64) -> Rng {
        // Hashing the seed first keeps (seed, epoch + 1) apart from (seed + 1, epoch).
        Rng::new(Rng::new(seed).bits() ^ self.epoch)
    }

    #[inline]
    pub(super) fn is_stopped(&self) -> bool {
        self.stop
            .as_ref()
            .is_some_and(|stop| stop.raised.load(Ordering::Relaxed) || stop.outer.is_stopped())
    }
}

#[cfg(feature = "std")]
impl Pass {
    /// This pass, with a stop of its own.
    #[inline]
    pub(super) fn stoppable(&self) -> Self {
        let stop = Stop { raised: AtomicBool::new(false), outer: self.clone() };
        Self { stop: Some(Arc::new(stop)), ..*self }
    }

    #[inline]
    pub(super) fn stop(&self) {
        if let Some(stop) = &self.stop {
            stop.raised.store(true, Ordering::Relaxed);
        }
    }
}
