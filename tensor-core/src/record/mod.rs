//! The recorder, which gradients, traces and export share.
//!
//! A tracked tensor carries a [`Trail`]: the node that made it, and through that the nodes before.
//! It travels in the value, and not in a thread-local tape, so it follows any control flow and
//! crosses threads.

mod group;
mod op;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Deref;
use core::panic::{RefUnwindSafe, UnwindSafe};

pub(crate) use group::GroupInputs;
pub(crate) use op::{Extent, Op, Pullback, Size};

use crate::axis_vec::AxisVec;
use crate::buffer::AnyBuffer;
use crate::element::DType;
use crate::shape::DimInfo;
use crate::sync::Arc;
use crate::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// What all the nodes of one gradient or trace have in common.
pub(crate) struct Recording {
    pub(crate) purpose: Purpose,
    /// Greater than that of every recording that began before.
    pub(crate) serial: usize,
    open: AtomicBool,
    nodes: AtomicUsize,
    /// One bit for each kind of [`Escape`] that has happened.
    escapes: AtomicUsize,
    /// The first escape from a trace.
    #[cfg(feature = "std")]
    pub(crate) culprit: std::sync::OnceLock<Culprit>,
}

/// What a recording is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// What no gradient passes through, such as a mask, is left out.
    Gradient,
    #[cfg_attr(not(feature = "std"), allow(dead_code))]
    Trace,
}

/// Keeps a recording open. Once it is dropped, the tensors that it tracked count as constants, so
/// one that outlives its gradient does not keep every later step in memory.
pub(crate) struct Session(pub(crate) Arc<Recording>);

impl Session {
    pub(crate) fn new(purpose: Purpose) -> Self {
        static BEGUN: AtomicUsize = AtomicUsize::new(0);
        Self(Arc::new(Recording {
            purpose,
            serial: BEGUN.fetch_add(1, Ordering::Relaxed),
            open: AtomicBool::new(true),
            nodes: AtomicUsize::new(0),
            escapes: AtomicUsize::new(0),
            #[cfg(feature = "std")]
            culprit: std::sync::OnceLock::new(),
        }))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.0.open.store(false, Ordering::Relaxed);
    }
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
    /// A later recording, which was open at the same time, took it as a constant or a source.
    Nested,
}

/// A tensor that left a trace, and how. It holds no trail, which would make a cycle.
#[cfg(feature = "std")]
pub(crate) struct Culprit {
    pub(crate) escape: Escape,
    pub(crate) op: Op,
    pub(crate) order: usize,
    pub(crate) dtype: DType,
    pub(crate) rank: usize,
    pub(crate) dims: Option<&'static [DimInfo]>,
}

impl Recording {
    pub(crate) fn is_open(&self) -> bool {
        self.open.load(Ordering::Relaxed)
    }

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
    pub(crate) buffer: AnyBuffer,
    pub(crate) placement: Placement,
}

/// The offset and strides of elements in their buffer, unless they are all of it in row-major order.
pub(crate) type Placement = Option<Box<(usize, AxisVec<isize>)>>;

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
    /// Greater than that of every tracked input, all of which are from the same recording.
    pub(crate) order: usize,
    /// The same for all the nodes of one fused kernel, and 0 outside any.
    pub(crate) group: AtomicUsize,
    pub(crate) recording: Arc<Recording>,
}

/// The history of a tracked tensor.
#[derive(Clone)]
pub struct Trail(Arc<Node>);

// All that can change in a node or a recording is atomic.
impl UnwindSafe for Trail {}
impl RefUnwindSafe for Trail {}

impl Trail {
    /// Drops it out of line.
    #[inline(never)]
    pub(crate) fn release(self) {}

    /// Says what the type of a node that was just made has to say about its axes.
    #[cold]
    pub(crate) fn describe(&mut self, dims: Option<&'static [DimInfo]>) {
        if let Some(node) = Arc::get_mut(&mut self.0) {
            node.dims = dims;
        }
    }

    pub(crate) fn new(
        recording: Arc<Recording>,
        op: Op,
        inputs: Vec<Input>,
        value: Value,
        dims: Option<&'static [DimInfo]>,
    ) -> Self {
        let order = recording.nodes.fetch_add(1, Ordering::Relaxed);
        let group = AtomicUsize::new(0);
        Self(Arc::new(Node { op, inputs, value, dims, order, group, recording }))
    }
}

impl Node {
    /// Notes that something about this node's result left the recording.
    #[cold]
    pub(crate) fn escape(&self, escape: Escape) {
        self.recording.note(escape);
        #[cfg(feature = "std")]
        if self.recording.purpose == Purpose::Trace {
            let Self { order, dims, value: Value { dtype, ref sizes, .. }, .. } = *self;
            let culprit =
                || Culprit { escape, op: self.op.clone(), order, dtype, rank: sizes.len(), dims };
            self.recording.culprit.get_or_init(culprit);
        }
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
        while let Some(mut input) = pending.pop() {
            // `Arc::into_inner` would copy the whole node.
            if let Input::Tracked(Trail(node)) = &mut input
                && let Some(node) = Arc::get_mut(node)
            {
                pending.append(&mut node.inputs);
            }
        }
    }
}
