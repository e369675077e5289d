//! A layer norm over the last axis, as one pass over each row.

use std::sync::Arc;

use super::{Group, Survey, slot};
use crate::kernels::functions::BinaryOp::{Add, Div, Mul, Sub};
use crate::kernels::functions::UnaryOp::{Sqrt, Square};
use crate::kernels::reduce::{ReduceOp, normalize};
use crate::kernels::{AnyBuffer, Isa, Strided};
use crate::passes::pattern::Patterns;
use crate::primitives::graph::{Graph, Kind};
use crate::primitives::primitive::{Op, Reduce, flagged};
use crate::primitives::{Value, allocate};

/// What a node is the mean of, along the last axis.
fn mean_of(graph: &Graph, at: usize) -> Option<usize> {
    match graph.op(at)? {
        (Op::Reduce(Reduce { op: ReduceOp::Mean, axes, keep: true }), &[x]) => {
            (flagged(axes) == [axes.len().checked_sub(1)?]).then_some(x)
        }
        _ => None,
    }
}

/// The group in which `quotient` is the centred rows over their deviation.
pub(super) fn find(survey: &Survey<'_>, quotient: usize) -> Option<Group> {
    let graph = survey.graph;
    let [centered, deviation] = graph.binary(quotient, Div)?;
    let ([x, mean], guarded) = (graph.binary(centered, Sub)?, graph.unary(deviation, Sqrt)?);
    let [variance, guard] =
        graph.either_way(guarded, Add).find(|&[_, guard]| graph.number(guard).is_some())?;
    let squares = mean_of(graph, variance)?;
    let is_square = graph.unary(squares, Square) == Some(centered)
        || graph.binary(squares, Mul) == Some([centered; 2]);
    let ty = &graph.nodes[x].ty;
    if mean_of(graph, mean)? != x
        || !is_square
        || graph.nodes[quotient].ty.dims.len() != ty.dims.len()
    {
        return None;
    }
    let mut members = vec![mean, centered, squares, variance, guarded, deviation, quotient];
    let mut operands = vec![x];
    let guard = slot(&mut operands, guard);
    let affine = [Mul, Add].map(|function| {
        let last = members[members.len() - 1];
        let next = survey.only_user(last)?;
        let [_, row] = graph.either_way(next, function).find(|&[own, _]| own == last)?;
        let node = &graph.nodes[row];
        (matches!(node.kind, Kind::Constant(_)) && node.ty.sizes == [ty.dims.last()?.size?]).then(
            || {
                members.push(next);
                slot(&mut operands, row)
            },
        )
    });
    let kernel = move |x: &mut [Value]| {
        let (rows, epsilon) = (
            x[0].operand().strided::<f32>(),
            *x[guard].operand().strided::<f32>().elements().next()?,
        );
        let width = &rows.sizes[rows.sizes.len() - 1..];
        let affine = [(affine[0], &[1.0]), (affine[1], &[0.0])].map(|(given, data)| match given {
            Some(at) => x[at].operand().strided(),
            None => Strided { data, offset: 0, sizes: width, strides: &[0] },
        });
        let buffer = allocate::<f32>("layer_norm", rows.sizes, &mut |out| {
            if out.remaining() > 0 {
                normalize(Isa::best(), out, rows, epsilon.into(), affine);
            }
            Ok(())
        });
        Some(Value::new(AnyBuffer::new(buffer.ok()?), rows.sizes))
    };
    Some(Group { members, operands, kernel: Arc::new(kernel) })
}
