//! The recorder, which gradients, traces and export share.
//!
//! A tracked tensor carries a [`Trail`]: the node that made it, and through that the nodes before.
//! It travels in the value, and not in a thread-local tape, so it follows any control flow and
//! crosses threads.

mod op;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::ops::Deref;
use core::panic::{RefUnwindSafe, UnwindSafe};

pub(crate) use op::Op;

use crate::axis_vec::AxisVec;
use crate::element::DType;
use crate::shape::DimInfo;
use crate::sync::Arc;
use crate::sync::atomic::{AtomicUsize, Ordering};

/// What all the nodes of one gradient or trace have in common.
#[derive(Default)]
pub(crate) struct Recording {
    nodes: AtomicUsize,
    /// One bit for each kind of [`Escape`] that has happened.
    escapes: AtomicUsize,
}

/// A way in which something about a tracked tensor leaves the recording.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Escape {
    /// Its elements were read into plain Rust.
    Value,
    /// A size that is not in its type was.
    Size,
    /// It became a `View` or an `Inline`, which carry no trail.
    Untracked,
}

impl Recording {
    #[cold]
    pub(crate) fn note(&self, escape: Escape) {
        self.escapes.fetch_or(1 << escape as usize, Ordering::Relaxed);
    }

    pub(crate) fn has(&self, escape: Escape) -> bool {
        self.escapes.load(Ordering::Relaxed) & 1 << escape as usize != 0
    }
}

/// An untracked tensor of any element type and shape.
pub(crate) struct Value {
    pub(crate) dtype: DType,
    pub(crate) sizes: AxisVec<usize>,
    /// A `Tensor<T, AnyShape>`, which this layer cannot name.
    pub(crate) tensor: Box<dyn Any + Send + Sync>,
}

/// An operand of a node.
pub(crate) enum Input {
    Tracked(Trail),
    Constant(Value),
}

impl Input {
    pub(crate) fn value(&self) -> &Value {
        match self {
            Self::Tracked(trail) => &trail.value,
            Self::Constant(value) => value,
        }
    }
}

/// One recorded operation.
pub struct Node {
    pub(crate) op: Op,
    pub(crate) inputs: Vec<Input>,
    pub(crate) value: Value,
    /// What the result's type says about its axes.
    pub(crate) dims: Option<&'static [DimInfo]>,
    /// Greater than that of every input from the same recording.
    pub(crate) order: usize,
    pub(crate) recording: Arc<Recording>,
}

/// The history of a tracked tensor.
#[derive(Clone)]
pub struct Trail(Arc<Node>);

// Nodes never change, and a recording's counters are atomic.
impl UnwindSafe for Trail {}
impl RefUnwindSafe for Trail {}

impl Trail {
    pub(crate) fn new(
        recording: Arc<Recording>,
        op: Op,
        inputs: Vec<Input>,
        value: Value,
        dims: Option<&'static [DimInfo]>,
    ) -> Self {
        let order = recording.nodes.fetch_add(1, Ordering::Relaxed);
        Self(Arc::new(Node { op, inputs, value, dims, order, recording }))
    }
}

impl Deref for Trail {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

/// Drops in a loop, because a million nested drops would overflow the stack.
impl Drop for Node {
    fn drop(&mut self) {
        let mut pending = core::mem::take(&mut self.inputs);
        while let Some(input) = pending.pop() {
            if let Input::Tracked(Trail(node)) = input
                && let Some(mut node) = Arc::into_inner(node)
            {
                pending.append(&mut node.inputs);
            }
        }
    }
}
