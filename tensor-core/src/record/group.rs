//! Which nodes of a trace run as one kernel.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use super::{Input, Node, Op, Purpose, Trail};
use crate::sync::atomic::Ordering;

/// The traced operands of a kernel. It is one word and moves by value, so that a group which is not
/// traced pays one test.
#[expect(clippy::box_collection)]
pub(crate) struct GroupInputs(Box<Vec<Trail>>);

impl GroupInputs {
    /// `inputs` with `trail`, if that is part of a trace.
    #[cold]
    #[inline(never)]
    pub(crate) fn with(inputs: Option<Self>, trail: Trail) -> Option<Self> {
        if trail.recording.purpose != Purpose::Trace {
            return inputs;
        }
        let mut inputs = inputs.unwrap_or_else(|| Self(Box::default()));
        inputs.0.push(trail);
        Some(inputs)
    }

    /// Notes that the nodes from `result` back to, but not including, these are one kernel.
    #[cold]
    #[inline(never)]
    pub(crate) fn mark(self, result: Option<Trail>) {
        let Some(result) = result.filter(|trail| trail.recording.purpose == Purpose::Trace) else {
            return;
        };
        let group = result.order + 1;
        let mut pending = vec![&*result];
        while let Some(node) = pending.pop() {
            let is_outside = matches!(node.op, Op::Source)
                || self.0.iter().any(|input| core::ptr::eq::<Node>(&**input, node));
            if !is_outside && node.group.swap(group, Ordering::Relaxed) != group {
                pending.extend(node.inputs.iter().filter_map(|input| match input {
                    Input::Tracked(trail) => Some(&**trail),
                    Input::Constant(_) => None,
                }));
            }
        }
    }
}
