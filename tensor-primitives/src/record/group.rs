//! Which values of a trace come from one kernel.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use super::Purpose;
use crate::Value;
use crate::kernels::sync::atomic::Ordering;

/// The traced operands of a kernel. It is one word and moves by value, so that a group which is not
/// traced pays one test.
#[expect(clippy::box_collection)]
pub struct GroupInputs(Box<Vec<Value>>);

impl GroupInputs {
    /// `inputs` with `trail`, if that is part of a trace.
    #[cold]
    #[inline(never)]
    pub fn with(inputs: Option<Self>, trail: Value) -> Option<Self> {
        if !trail.is_tracked_for(Purpose::Trace) {
            return inputs;
        }
        let mut inputs = inputs.unwrap_or_else(|| Self(Box::default()));
        inputs.0.push(trail);
        Some(inputs)
    }

    /// Notes that the values from `result` back to, but not including, these are one kernel.
    #[cold]
    #[inline(never)]
    pub fn mark(self, result: Option<Value>) {
        let Some(result) = result else { return };
        let trace = result.recordings().find(|own| own.purpose == Purpose::Trace);
        let Some((trace, place)) = trace.and_then(|own| Some((own, result.place_in(own)?))) else {
            return;
        };
        let mut pending = vec![&result];
        while let Some(value) = pending.pop() {
            if let Some(origin) = value.origin()
                && value.place_in(trace).is_some()
                && !origin.is_source()
                && !self.0.iter().any(|input| input.is(value))
                && origin.group.swap(place + 1, Ordering::Relaxed) != place + 1
            {
                pending.extend(&origin.inputs);
            }
        }
    }
}
