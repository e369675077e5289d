//! What one pass over a dataset tells the steps before it.

use crate::random::Rng;
use crate::sync::Arc;
use crate::sync::atomic::{AtomicBool, Ordering};

#[derive(Clone)]
pub(super) struct Pass {
    /// With a step's seed, this decides every random choice.
    epoch: u64,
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
        Self { epoch, stop: None }
    }

    /// The pass over the `index`th of the datasets that a step goes through in this one.
    #[inline]
    pub(super) fn inner(&self, index: u64) -> Self {
        Self { epoch: self.rng(index).bits(), stop: self.stop.clone() }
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
        Self { epoch: self.epoch, stop: Some(Arc::new(stop)) }
    }

    #[inline]
    pub(super) fn stop(&self) {
        if let Some(stop) = &self.stop {
            stop.raised.store(true, Ordering::Relaxed);
        }
    }
}
