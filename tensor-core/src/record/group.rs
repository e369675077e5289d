//! Which nodes of a trace run as one kernel.

use alloc::vec;

use super::{Input, Node, Op, Purpose, Trail};
use crate::sync::atomic::Ordering;

/// Notes that the nodes from `result` back to, but not including, `inputs` are one kernel.
#[inline]
pub(crate) fn mark_group(result: &Trail, inputs: &[&Trail]) {
    if result.recording.purpose == Purpose::Trace {
        mark(result, inputs);
    }
}

#[cold]
fn mark(result: &Node, inputs: &[&Trail]) {
    let group = result.order + 1;
    let mut pending = vec![result];
    while let Some(node) = pending.pop() {
        let is_outside = matches!(node.op, Op::Source)
            || inputs.iter().any(|input| core::ptr::eq::<Node>(&***input, node));
        if !is_outside && node.group.swap(group, Ordering::Relaxed) != group {
            pending.extend(node.inputs.iter().filter_map(|input| match input {
                Input::Tracked(trail) => Some(&**trail),
                Input::Constant(_) => None,
            }));
        }
    }
}
