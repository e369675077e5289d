//! The steps that only move elements.

use super::loops::{Access, copy, each_run};
use super::{Generator, refusal, width};
use crate::evaluate::elements;
use crate::kernels::{AnyBuffer, Buffer};
use crate::primitives::Value;
use crate::primitives::error::Result;
use crate::primitives::graph::{Graph, Node};
use crate::primitives::primitive::{Gather, Op, Pad, Rearrange};

/// What a view makes of row-major operands of these sizes. Only its layout means anything.
fn layout(op: &Op, sizes: &[&[usize]]) -> Result<Value> {
    let stand_in = |sizes: &&[usize]| {
        Value::new(AnyBuffer::new(Buffer::from(vec![0u8; sizes.iter().product()])), sizes)
    };
    if sizes.iter().any(|sizes| sizes.iter().product::<usize>() > super::MOST_BYTES) {
        return Err(crate::limits::exceeded("its operand is too large"));
    }
    let x: Vec<_> = sizes.iter().map(stand_in).collect();
    match op {
        Op::Broadcast(op) => op.rearrange(&x),
        Op::Permute(op) => op.rearrange(&x),
        Op::Slice(op) => op.rearrange(&x),
        _ => Err(refusal("it is no view")),
    }
}

/// Whether the result of `node` is all the elements of its first operand, in the same order.
pub(super) fn keeps_order(op: &Op, node: &Node, graph: &Graph) -> bool {
    let sizes: Vec<_> = node.operands.iter().map(|&at| &graph.nodes[at].ty.sizes[..]).collect();
    let len = |sizes: &[usize]| sizes.iter().product::<usize>();
    sizes.first().is_some_and(|sizes| len(sizes) == len(&node.ty.sizes))
        && graph.nodes[node.operands[0]].ty.dtype == node.ty.dtype
        && match op {
            Op::Reshape(_) | Op::Identity(_) => true,
            Op::Broadcast(_) | Op::Permute(_) | Op::Slice(_) => {
                layout(op, &sizes).is_ok_and(|view| view.operand().is_contiguous())
            }
            _ => false,
        }
}

impl Generator<'_> {
    pub(super) fn view(&mut self, op: &Op, x: &[usize]) -> Result<String> {
        let view = layout(op, &x.iter().map(|&x| self.sizes(x)).collect::<Vec<_>>())?;
        let (mut from, out) = (self.read("x", x[0])?, self.write(&[])?);
        (from.offset, from.strides) = (view.operand().offset, view.operand().strides.to_vec());
        copy(self.sizes(self.now), &out, &from, width(self.dtype(x[0]))?)
    }

    pub(super) fn join(&mut self, axis: usize, parts: &[usize]) -> Result<String> {
        let (mut out, mut code) = (self.write(&[])?, String::new());
        for (index, &part) in parts.iter().enumerate() {
            let mut sizes = self.sizes(part).to_vec();
            if sizes.len() < out.strides.len() {
                sizes.insert(axis, 1);
            }
            let from = Access::whole(&self.read(&format!("x{index}"), part)?.name, &sizes);
            code += &copy(&sizes, &out, &from, width(self.dtype(part))?)?;
            out = out.skipping(axis, sizes[axis]);
        }
        Ok(code)
    }

    /// The operand is copied to the middle, and then the border grows around it, an axis at a time.
    pub(super) fn pad(&mut self, pad: &Pad, x: &[usize]) -> Result<String> {
        let (from, fill, out) = (self.read("x", x[0])?, self.read("fill", x[1])?, self.write(&[])?);
        let (mut sizes, width) = (self.sizes(x[0]).to_vec(), width(self.dtype(x[0]))?);
        let mut done = (0..sizes.len()).fold(out, |out, axis| out.skipping(axis, pad.before[axis]));
        let mut code = copy(&sizes, &done, &from, width)? + "let mirror = out;";
        for axis in (0..sizes.len()).rev() {
            let (size, before, after) = (sizes[axis], pad.before[axis], pad.after[axis]);
            done.offset = done.offset.wrapping_add_signed(-done.strides[axis] * before as isize);
            let edge = pad.border.mirrored(0);
            if edge.is_some_and(|edge| before.max(after) > size.saturating_sub(edge)) {
                return Err(refusal(format_args!("an axis of size {size} is too short to mirror")));
            }
            for (start, len) in
                [(0, before), (before + size, after)].into_iter().filter(|side| side.1 > 0)
            {
                sizes[axis] = len;
                let source = edge.map_or(fill.clone().stretched(&[], sizes.len()), |edge| {
                    let first = if start == 0 { 2 * before - 1 + edge } else { start - 1 - edge };
                    let mut source = done.clone().skipping(axis, first);
                    (source.name, source.strides[axis]) = ("mirror".into(), -source.strides[axis]);
                    source
                });
                code += &copy(&sizes, &done.clone().skipping(axis, start), &source, width)?;
            }
            sizes[axis] = before + size + after;
        }
        Ok(code)
    }

    /// The indices must be constants, since the code has no way to report one that is out of range.
    pub(super) fn gather(&mut self, gather: &Gather, x: &[usize]) -> Result<String> {
        let (indices, sizes) = (elements::<i64>(self.value(x[1])?)?, self.sizes(x[0]));
        let (before, size) = (sizes[..gather.axis].iter().product(), sizes[gather.axis]);
        let run: usize = sizes[gather.axis + 1..].iter().product();
        if gather.batch_dims > 0 || indices.iter().any(|&index| !(0..size as i64).contains(&index))
        {
            return Err(refusal(format_args!(
                "it has batch axes, or an index outside an axis of size {size}"
            )));
        }
        let starts: Vec<_> = indices
            .iter()
            .flat_map(|&index| ((index as usize * run) as u32).to_le_bytes())
            .collect();
        let starts = self.store(&starts, 4)?;
        self.point("start", "u32", starts);
        let (mut from, mut out, loops) =
            (self.read("x", x[0])?, self.write(&[])?, [before, indices.len()]);
        (from.strides, out.strides) =
            (vec![(size * run) as isize, 0], vec![(indices.len() * run) as isize, run as isize]);
        let start = Access::whole("start", &loops[1..]).stretched(&loops[1..], 2);
        let body = format!("out.copy_from_nonoverlapping(x.add(*start as usize), {run});");
        each_run(&loops, &[(&out, run), (&from, size * run), (&start, 1)], &body)
    }
}
