//! The operations that a node can stand for.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::Value;
use crate::axis_vec::AxisVec;
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::kernels::reduce::ReduceOp;
use crate::sync::Arc;

/// From the gradient of a result to that of each operand.
#[derive(Clone)]
pub(crate) struct Pullback(
    pub(crate) Arc<Box<dyn Fn(&Value) -> crate::error::Result<Vec<Value>> + Send + Sync>>,
);

impl core::fmt::Debug for Pullback {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str("..")
    }
}

/// One size of the result of [`Op::Shaped`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    Fixed(usize),
    Inferred,
    Of { operand: usize, axis: usize },
}

/// An operation, with the arguments that are not tensors. Axes are resolved to indices.
///
/// These are the primitives. Other operations are composed of them, and need no rule of their own.
#[derive(Clone, Debug)]
pub(crate) enum Op {
    /// Where a recording starts: a parameter, or an input of a trace.
    Source,
    /// An operation, by name, that has no gradient and cannot be exported.
    Opaque(&'static str),
    /// The operand unchanged. Only a trace records it.
    StopGradient,
    /// A function of the operands that brings its own gradient.
    Custom(Pullback),
    /// The operands are logits, with the classes last, and `i64` labels. One loss for each label.
    CrossEntropy,
    Unary(UnaryOp),
    /// The operands are as given, before broadcasting.
    Binary(BinaryOp),
    /// The operands are the condition, the value where it holds, and the other.
    Select,
    /// With vectors and batch axes as NumPy takes them.
    MatMul,
    Reduce {
        op: ReduceOp,
        axes: AxisVec<bool>,
        keep: bool,
    },
    ArgExtreme {
        axis: usize,
        largest: bool,
    },
    Softmax {
        axis: usize,
        log: bool,
    },
    /// The sizes as the caller gave them, with -1 for an inferred one.
    Reshape {
        request: AxisVec<i128>,
    },
    /// A reshape or a broadcast of the first operand, to sizes that may be those of any operand's
    /// axes. Only a trace records it.
    Shaped {
        broadcast: bool,
        sizes: Vec<Size>,
    },
    /// Axis `i` of the result is axis `order[i]` of the operand.
    Permute {
        order: AxisVec<usize>,
    },
}
