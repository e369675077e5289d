//! The table of gradients: for each primitive, how its result's gradient reaches its operands.

mod elementwise;
mod image;
mod layout;
mod product;
mod reduce;
mod scattered;

use alloc::format;
use alloc::string::String;

use super::backward::Step;
use super::custom;
use super::region::Region;
use super::values::{Wide, array, floats, inverse, permuted};
use crate::error::Result;
use crate::kernels::Isa;
use crate::kernels::functions::UnaryOp;
use crate::kernels::reduce::cumsum;
use crate::record::{Input, Node, Op, Pullback, Value};
use crate::tensor::contents::Contents;

/// Hands `g`, the gradient of the step's result, on to its operands.
pub(super) fn apply<W: Wide>(step: &mut Step<'_, W>, g: Contents<W>) -> Result<()> {
    let sizes = step.result_sizes();
    let tensor = |g: Contents<W>| array(g.with(sizes));
    match &step.node.op {
        // The classes of a `one_hot` are indices, and so constants.
        Op::Source | Op::StopGradient | Op::OneHot { .. } => Ok(()),
        Op::Custom(pullback) => pull_back(step, &g.into_value(sizes), pullback),
        Op::Unary(UnaryOp::Cast) => elementwise::cast(step, g),
        Op::Unary(op) => elementwise::unary(step, g, *op),
        Op::Binary(op) => elementwise::binary(step, g, *op),
        Op::Select => elementwise::select(step, &tensor(g)),
        Op::MatMul if step.sizes(0).len() == 2 && step.sizes(1).len() == 2 => {
            product::of_matrices(step, g.with(sizes).strided())
        }
        Op::MatMul => product::matmul(step, tensor(g)),
        Op::Reduce { op, axes, .. } => reduce::reduction(step, g, *op, axes),
        Op::Cumsum { axis, exclusive, reverse } => step.give_with(0, &|out| {
            cumsum(Isa::best(), out, g.with(sizes).strided(), *axis, *exclusive, !reverse)
        }),
        Op::Softmax { axis, log } => reduce::softmax(step, tensor(g), *axis, *log),
        Op::CrossEntropy => reduce::cross_entropy(step, g.with(sizes).strided()),
        Op::Reshape { .. } | Op::ExpandDims { .. } | Op::Squeeze { .. } | Op::Flatten { .. } => {
            step.give_contents(0, g.into_row_major(sizes), step.sizes(0))
        }
        Op::BroadcastTo | Op::BroadcastLike => step.give_contents(0, g, sizes),
        Op::Slice { items } => {
            layout::part(step, &tensor(g), Region::sliced(step.sizes(0), items)?)
        }
        Op::AssignSlice { items } => {
            layout::overwrite(step, tensor(g), &Region::sliced(step.sizes(0), items)?)
        }
        Op::Split { axis, start, .. } => {
            let region = Region::whole(step.sizes(0)).narrowed(*axis, *start, sizes[*axis]);
            layout::part(step, &tensor(g), region)
        }
        Op::Unstack { axis, index } => {
            layout::part(step, &tensor(g), Region::whole(step.sizes(0)).entry(*axis, *index))
        }
        Op::Stack { axis } | Op::Concat { axis } => layout::join(step, &tensor(g), *axis),
        Op::Reverse { axes } => layout::reverse(step, &tensor(g), axes),
        Op::Tile { multiples } => layout::tile(step, &tensor(g), multiples),
        Op::Pad { before, after, border } => layout::pad(step, tensor(g), [before, after], *border),
        Op::Conv2d { window, depthwise, .. } => {
            image::convolution(step, &tensor(g), window, *depthwise)
        }
        Op::Pool2d { window, max, .. } => image::pooling(step, &tensor(g), window, *max),
        Op::Resize { .. } => image::resizing(step, &tensor(g)),
        Op::Permute { order } => step.give(0, permuted(&tensor(g), &inverse(order))?),
        Op::Gather { axis, batch_dims } => scattered::gather(step, tensor(g), *axis, *batch_dims),
        Op::BooleanMask { axis } => scattered::mask(step, tensor(g), *axis),
        Op::Segments { op, links, .. } => scattered::segments(step, tensor(g), *op, links),
        Op::SparseMatMul { indices, sizes } => {
            scattered::sparse_matmul(step, tensor(g), indices, *sizes)
        }
        // Only a trace records it.
        Op::Shaped { .. } => Err(step.no_gradient()),
        Op::Opaque(_) | Op::ArgExtreme { .. } | Op::ArgWhere | Op::TopK { .. } => {
            Err(step.no_gradient())
        }
    }
}

/// What to call an operation that has no gradient.
#[inline]
pub(super) fn name(node: &Node) -> String {
    let from = node.inputs[0].value().dtype;
    match node.op {
        Op::Opaque(name) => name.into(),
        Op::Unary(UnaryOp::Cast) => format!("a cast from {from} to {}", node.value.dtype),
        _ if from.is_complex() => "an operation on complex numbers".into(),
        Op::Unary(op) => op.name().into(),
        Op::Binary(op) => op.name().into(),
        Op::ArgExtreme { largest, .. } => if largest { "argmax" } else { "argmin" }.into(),
        Op::ArgWhere => "argwhere".into(),
        Op::TopK { .. } => "an index from top_k".into(),
        _ => format!("an operation from {from} to {}", node.value.dtype),
    }
}

fn pull_back<W: Wide>(step: &mut Step<'_, W>, g: &Value, pullback: &Pullback) -> Result<()> {
    let gradients = pullback.0(g)?;
    custom::check(step.node.inputs.iter().map(Input::value), &gradients)?;
    for (operand, gradient) in gradients.iter().enumerate() {
        if step.wants(operand) {
            step.give(operand, array(floats(gradient)))?;
        } else if gradient.dtype.is_complex() && step.is_tracked(operand) {
            return Err(step.no_gradient());
        }
    }
    Ok(())
}
