//! The operations that a node can stand for.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::Value;

use crate::axis_vec::AxisVec;
use crate::kernels::functions::{BinaryOp, UnaryOp};
use crate::kernels::pad::Border;
use crate::kernels::reduce::ReduceOp;
use crate::kernels::window::Window;
use crate::shape::slice::SliceItem;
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
    /// One entry for each axis of the operand, as the caller gave it, and one for each new axis.
    Slice {
        items: Vec<SliceItem>,
    },
    /// The operands are the target as it was, and the value before broadcasting. `items` are as above.
    AssignSlice {
        items: Vec<SliceItem>,
    },
    /// The second operand holds the indices, of any integer type, and all in range.
    Gather {
        axis: usize,
        batch_dims: usize,
    },
    /// The second operand is the mask, which covers the axes from `axis` on.
    BooleanMask {
        axis: usize,
    },
    /// The coordinates of the elements that are not zero, one to a row.
    ArgWhere,
    /// The operands are the classes and the scalars for on and off. The depth is the result's size
    /// along `axis`, and a class outside it, negative too, is all off.
    OneHot {
        axis: usize,
    },
    /// The `i32` indices of the largest along the last axis. Their values are a `Gather`.
    TopK {
        k: usize,
    },
    /// An operation on a ragged or sparse tensor, by name. Each element of the result is `op` of the
    /// operand's elements that `links` join to it, as `(from, to)` in row-major order, if any do.
    Segments {
        name: &'static str,
        op: ReduceOp,
        links: Vec<(usize, usize)>,
    },
    /// The operands are the entries of a sparse matrix and a dense tensor. `sizes` are the rows, the
    /// inner size and the columns.
    SparseMatMul {
        indices: Vec<[i64; 2]>,
        sizes: [usize; 3],
    },
    Cumsum {
        axis: usize,
        exclusive: bool,
        reverse: bool,
    },
    /// The sizes as the caller gave them, with -1 for an inferred one.
    Reshape {
        request: AxisVec<i128>,
    },
    /// The first operand brought to sizes that may be those of any operand's axes.
    /// Only a trace records it.
    Shaped {
        how: crate::shape::Shaping,
        sizes: Vec<Size>,
    },
    /// Axis `i` of the result is axis `order[i]` of the operand.
    Permute {
        order: AxisVec<usize>,
    },
    /// The operands along a new axis.
    Stack {
        axis: usize,
    },
    Concat {
        axis: usize,
    },
    ExpandDims {
        axis: usize,
    },
    /// One flag for each axis of the operand.
    Squeeze {
        axes: AxisVec<bool>,
    },
    /// The axes from `axis` on become one.
    Flatten {
        axis: usize,
    },
    Reverse {
        axes: AxisVec<bool>,
    },
    /// To the result's sizes, which the caller gave.
    BroadcastTo,
    /// To the sizes of the second operand, whose elements take no part.
    BroadcastLike,
    /// The part of the operand that begins at `start` along `axis`.
    Split {
        axis: usize,
        start: usize,
        #[cfg_attr(not(feature = "onnx"), allow(dead_code))]
        extent: Extent,
    },
    /// The entry `index` of `axis`, without that axis.
    Unstack {
        axis: usize,
        index: usize,
    },
    Tile {
        multiples: AxisVec<usize>,
    },
    /// The second operand is the scalar that `Border::Constant` fills with.
    Pad {
        before: AxisVec<usize>,
        after: AxisVec<usize>,
        border: Border,
    },
    /// The operands are NHWC images and an HWIO filter. `same` tells SAME padding from VALID.
    Conv2d {
        window: Window,
        same: bool,
        depthwise: bool,
    },
    /// The maximum if `max`, and otherwise the mean, of each window over NHWC images.
    Pool2d {
        window: Window,
        same: bool,
        max: bool,
    },
    /// Of NHWC images, bilinearly and to f32.
    Resize {
        size: [usize; 2],
    },
}

impl Op {
    /// Element `i` of the operand goes into element `targets[i]` of the result.
    pub(crate) fn segments(
        name: &'static str,
        op: ReduceOp,
        targets: impl Iterator<Item = usize>,
    ) -> Self {
        Self::Segments { name, op, links: targets.enumerate().collect() }
    }

    /// Element `i` of the result is element `sources[i]` of the operand, or else a constant.
    pub(crate) fn picks<P: Into<Option<usize>>>(
        name: &'static str,
        sources: impl IntoIterator<Item = P>,
    ) -> Self {
        let links =
            sources.into_iter().enumerate().filter_map(|(to, from)| Some((from.into()?, to)));
        Self::Segments { name, op: ReduceOp::Sum, links: links.collect() }
    }
}

/// How a part of a split follows the size of the axis that it was cut from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    /// It is one of `count` equal parts.
    Share { index: usize, count: usize },
    /// It keeps its size and its distance from the front.
    Front,
    /// It is the `-1`, and keeps its distance from both ends.
    Rest,
    /// It keeps its size and its distance from the back.
    Back,
}
