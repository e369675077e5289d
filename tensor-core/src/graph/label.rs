//! What an operation is called in a printed graph and in an error.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::kernels::pad::Border;
use crate::kernels::window::Window;
use crate::record::{Op, Size};
use crate::shape::Shaping;
use crate::shape::slice::SliceItem;

pub(super) struct Label {
    /// The method's name.
    pub(super) name: &'static str,
    /// The arguments that are not tensors.
    pub(super) arguments: Option<String>,
}

impl Label {
    #[inline]
    pub(super) fn of(op: &Op) -> Self {
        let plain = |name| Self { name, arguments: None };
        let with = |name, arguments| Self { name, arguments: Some(arguments) };
        let along = |name, axis: &usize| with(name, format!("axis={axis}"));
        let over = |name, axes: &[bool]| with(name, format!("axes={:?}", flagged(axes)));
        match op {
            Op::Source => plain("input"),
            Op::Opaque(name) | Op::Segments { name, .. } => plain(name),
            Op::SparseMatMul { .. } => plain("sparse_matmul"),
            Op::StopGradient => plain("stop_gradient"),
            Op::Custom(_) => plain("custom_gradient"),
            Op::CrossEntropy => plain("cross_entropy"),
            Op::Unary(op) => plain(op.name()),
            Op::Binary(op) => plain(op.name()),
            Op::Select => plain("select"),
            Op::MatMul => plain("matmul"),
            Op::Reduce { op, axes, keep: false } => over(op.name(), axes),
            Op::Reduce { op, axes, .. } => {
                with(op.name(), format!("axes={:?}, keep", flagged(axes)))
            }
            Op::ArgExtreme { axis, largest } => {
                along(if *largest { "argmax" } else { "argmin" }, axis)
            }
            Op::Softmax { axis, log } => along(if *log { "log_softmax" } else { "softmax" }, axis),
            Op::Reshape { request } => with("reshape", format!("{request:?}")),
            Op::Shaped { how: Shaping::Reshape, sizes } => with("reshape", list(sizes, size)),
            Op::Shaped { how: Shaping::Broadcast, sizes } => {
                with("broadcast_to", list(sizes, size))
            }
            Op::Shaped { how: Shaping::Prefix, sizes } => with("narrow", list(sizes, size)),
            Op::Permute { order } => with("permute", format!("{order:?}")),
            Op::Slice { items } => with("slice", list(items, slice_item)),
            Op::AssignSlice { items } => with("assign_slice", list(items, slice_item)),
            Op::Gather { axis, batch_dims: 0 } => along("gather", axis),
            Op::Gather { axis, batch_dims } => {
                with("gather", format!("axis={axis}, batch_dims={batch_dims}"))
            }
            Op::BooleanMask { axis } => along("boolean_mask", axis),
            Op::ArgWhere => plain("argwhere"),
            Op::OneHot { axis } => along("one_hot", axis),
            Op::TopK { k } => with("top_k", format!("k={k}")),
            Op::Cumsum { axis, exclusive, reverse } => {
                with("cumsum", format!("axis={axis}, exclusive={exclusive}, reverse={reverse}"))
            }
            Op::Stack { axis } => along("stack", axis),
            Op::Concat { axis } => along("concat", axis),
            Op::ExpandDims { axis } => along("expand_dims", axis),
            Op::Squeeze { axes } => over("squeeze", axes),
            Op::Flatten { axis } => along("flatten", axis),
            Op::Reverse { axes } => over("reverse", axes),
            Op::BroadcastTo => plain("broadcast_to"),
            Op::BroadcastLike => plain("broadcast_like"),
            Op::Split { axis, start, .. } => with("split", format!("axis={axis}, start={start}")),
            Op::Unstack { axis, index } => with("unstack", format!("axis={axis}, index={index}")),
            Op::Tile { multiples } => with("tile", format!("{multiples:?}")),
            Op::Pad { before, after, border } => {
                let border = match border {
                    Border::Constant => "",
                    Border::Reflect => ", reflect",
                    Border::Symmetric => ", symmetric",
                };
                with("pad", format!("before={before:?}, after={after:?}{border}"))
            }
            Op::Conv2d { window, same, depthwise } => {
                with(if *depthwise { "depthwise_conv2d" } else { "conv2d" }, sliding(window, *same))
            }
            Op::Pool2d { window, same, max } => {
                with(if *max { "max_pool2d" } else { "avg_pool2d" }, sliding(window, *same))
            }
            Op::Resize { size } => with("resize", format!("{size:?}")),
        }
    }
}

/// The axes whose flag is set.
#[inline]
pub(super) fn flagged(axes: &[bool]) -> Vec<usize> {
    (0..axes.len()).filter(|&axis| axes[axis]).collect()
}

fn list<X>(entries: &[X], show: fn(&X) -> String) -> String {
    format!("[{}]", entries.iter().map(show).collect::<Vec<_>>().join(", "))
}

#[inline]
fn size(size: &Size) -> String {
    match size {
        Size::Fixed(size) => size.to_string(),
        Size::Inferred => "-1".into(),
        Size::Of { operand, axis } => format!("${operand}.{axis}"),
    }
}

#[inline]
fn slice_item(item: &SliceItem) -> String {
    let bound = |bound: Option<isize>| bound.map(|bound| bound.to_string()).unwrap_or_default();
    match *item {
        SliceItem::Index(index) => index.to_string(),
        SliceItem::Range { start, stop, step: 1 } => format!("{}:{}", bound(start), bound(stop)),
        SliceItem::Range { start, stop, step } => {
            format!("{}:{}:{step}", bound(start), bound(stop))
        }
        SliceItem::First(len) => format!(":{len}"),
        SliceItem::NewAxis => "None".into(),
        SliceItem::Ellipsis => "...".into(),
    }
}

#[inline]
fn sliding(Window { kernel, strides, dilations, .. }: &Window, same: bool) -> String {
    let dilated =
        if *dilations == [1, 1] { String::new() } else { format!(", dilations={dilations:?}") };
    let padding = if same { "same" } else { "valid" };
    format!("window={kernel:?}, strides={strides:?}{dilated}, {padding}")
}
