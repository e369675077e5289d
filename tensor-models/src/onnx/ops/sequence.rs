//! Sequences whose length is known on loading, as PyTorch writes for `split`, `unbind` and a list.
//!
//! A sequence is a node whose operands are its entries. The operators here look inside it, and so no
//! run ever needs the node itself.

use super::*;
use crate::build::invalid;
use crate::primitives::Value;
use crate::primitives::error::Result;
use crate::primitives::graph::{Graph, Kind};
use crate::primitives::primitive::nested::Body;
use crate::primitives::primitive::{Nested, Op};

struct Sequence;

impl Body for Sequence {
    fn name(&self) -> &'static str {
        "sequence"
    }

    fn arguments(&self) -> String {
        String::new()
    }

    fn run(&self, _: Vec<Value>) -> Result<Vec<Value>> {
        Err(lack("in a branch or a loop").into_error())
    }
}

fn is_sequence(op: &Op) -> bool {
    matches!(op, Op::Nested(nested) if nested.body::<Sequence>().is_some())
}

fn lack(place: impl std::fmt::Display) -> Stop {
    Stop::Lacks([format!("sequences that are outputs or that a run decides ({place})")].into())
}

/// Refuses a graph whose run would need a sequence.
pub(in crate::onnx) fn check(graph: Graph) -> Result<Graph> {
    match graph
        .nodes
        .iter()
        .find(|node| matches!(&node.kind, Kind::Call(call) if is_sequence(&call.op)))
    {
        Some(node) => Err(lack(format_args!("`{}`", node.name)).into_error()),
        None => Ok(graph),
    }
}

fn sequence<'a>(b: &'a Builder, entries: &[Wire<'a>]) -> Wire<'a> {
    // A call has at least one operand.
    let x = [&[b.scalar(0)], entries].concat();
    b.stated(crate::evaluate::call(Nested::new(Sequence)), &x, DType::Bool, Some(&[]))
}

fn entries(x: Wire<'_>) -> Many<'_> {
    x.call()
        .filter(|(call, _)| is_sequence(&call.op))
        .map(|(_, x)| x[1..].into())
        .ok_or(Stop::Later)
}

/// The position in an input, among so many `places`. A negative one counts back from `len`.
fn position(n: &Node<'_>, at: usize, len: usize, places: usize) -> Lowered<usize> {
    let given = n.optional(at).map_or(Ok(places as i64 - 1), single)?;
    let found = usize::try_from(if given < 0 { given + len as i64 } else { given }).ok();
    Ok(found
        .filter(|&found| found < places)
        .ok_or_else(|| invalid(format_args!("a sequence of {len} has no position {given}")))?)
}

fn split<'a>(n: &Node<'a>) -> Many<'a> {
    let (x, given) = (n.input(0)?, n.optional(1));
    let (axis, mut start) = (n.axis(x, 0)?, Int::default());
    let lens = match given {
        Some(lens) if lens.rank() > 0 => sizes(lens)?,
        _ => {
            let (size, len) =
                (x.size(axis).size().ok_or(Stop::Later)?, given.map_or(Ok(1), single::<i64>)?);
            require(
                len > 0 && size / len as usize <= 4096,
                format_args!("cannot split {size} entries by {len}"),
            )?;
            (0..size)
                .step_by(len as usize)
                .map(|start| (size - start).min(len as usize).into())
                .collect()
        }
    };
    let part = |len: Int| {
        let part = x.narrow(axis, &start, &len);
        start = n.b.size_from(n.b.scalar(&start + len));
        if given.is_none() && n.int("keepdims", 1) == 0 { part.squeeze(&[axis]) } else { part }
    };
    Ok(lens.into_iter().map(part).collect())
}

fn apply<'a>(n: &Node<'a>) -> One<'a> {
    let mut all = match &*n.proto.operator {
        "SequenceEmpty" => return Ok(sequence(n.b, &[])),
        "SequenceConstruct" => return Ok(sequence(n.b, &n.all()?)),
        "SplitToSequence" => return Ok(sequence(n.b, &split(n)?)),
        _ => entries(n.input(0)?)?,
    };
    let len = all.len();
    match &*n.proto.operator {
        "SequenceLength" => return Ok(n.b.scalar(len)),
        "SequenceAt" => return Ok(all[position(n, 1, len, len)?]),
        "SequenceInsert" => all.insert(position(n, 2, len, len + 1)?, n.input(1)?),
        "SequenceErase" => _ = all.remove(position(n, 1, len, len)?),
        _ if all.is_empty() => return Err(invalid("there is nothing to join").into()),
        _ if n.flag("new_axis") => {
            return Ok(n.b.stack(&all, axis(n.int("axis", 0), all[0].rank() + 1)?));
        }
        _ => return Ok(n.b.concat(&all, n.axis(all[0], 0)?)),
    }
    Ok(sequence(n.b, &all))
}

pub(super) fn operator<'a>(n: &Node<'a>) -> One<'a> {
    apply(n).map_err(|stop| if let Stop::Later = stop { lack(n.proto.label()) } else { stop })
}
