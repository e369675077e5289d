//! Reductions, running totals and ranking.

use super::*;
use crate::primitives::primitive::{ArgExtreme, Cumprod, Cumsum, Sort};

pub(super) fn reduce<'a>(n: &Node<'a>) -> One<'a> {
    let (input, list) = (n.input(0)?, n.list("axes", 1)?.unwrap_or_default());
    let mut reduced = axes(&list, input.rank())?;
    if reduced.is_empty() && !n.flag("noop_with_empty_axes") {
        reduced = input.axes_from(0);
    }
    reduced.sort_unstable();
    reduced.dedup();
    let x = input.widened();
    let real = |x: Wire<'a>| if x.dtype().is_float() { x } else { x.cast(DType::F64) };
    let result = match &n.proto.operator["Reduce".len()..] {
        "L1" => x.abs().sum(&reduced),
        "L2" => real(x).square().sum(&reduced).sqrt(),
        "LogSum" => real(x.sum(&reduced)).ln(),
        "LogSumExp" => {
            let most = real(x).reduce(ReduceOp::Max, &reduced);
            let shift = most.abs().less(f64::INFINITY).select(most, 0.0);
            (real(x) - shift).exp().sum(&reduced).ln() + shift
        }
        "Max" => {
            x.reduce(if x.dtype() == DType::Bool { ReduceOp::Any } else { ReduceOp::Max }, &reduced)
        }
        "Min" => {
            x.reduce(if x.dtype() == DType::Bool { ReduceOp::All } else { ReduceOp::Min }, &reduced)
        }
        "Mean" => x.mean(&reduced),
        "Prod" => x.reduce(ReduceOp::Prod, &reduced),
        "SumSquare" => x.square().sum(&reduced),
        _ => x.sum(&reduced),
    };
    let result = result.cast(input.dtype());
    Ok(if n.int("keepdims", 1) != 0 { result } else { result.squeeze(&reduced) })
}

pub(super) fn position<'a>(n: &Node<'a>) -> One<'a> {
    let x = n.input(0)?;
    let axis = n.axis(x, 0)?;
    let first =
        |x: Wire<'a>| x.apply(ArgExtreme { axis, largest: n.proto.operator == "ArgMax" }, &[]);
    let found = match n.flag("select_last_index") {
        true => n.b.scalar(x.size(axis) - 1) - first(x.reversed(&[axis])),
        false => first(x),
    };
    Ok(if n.int("keepdims", 1) != 0 { found.unsqueeze(&[axis]) } else { found })
}

pub(super) fn running<'a>(n: &Node<'a>) -> One<'a> {
    let x = n.input(0)?;
    let (axis, exclusive, reverse) =
        (axis(single(n.input(1)?)?, x.rank())?, n.flag("exclusive"), n.flag("reverse"));
    Ok(match n.proto.operator == "CumSum" {
        true => x.apply(Cumsum { axis, exclusive, reverse }, &[]),
        false => x.apply(Cumprod { axis, exclusive, reverse }, &[]),
    })
}

pub(super) fn top_k<'a>(n: &Node<'a>) -> Many<'a> {
    let x = n.input(0)?;
    let (axis, descending) = (n.axis(x, -1)?, n.int("largest", 1) != 0);
    let k = n.optional(1).map_or_else(|| n.int("k", 0).into(), |k| n.b.size_from(k));
    let order = x.apply(Sort { axis, descending, may_allocate: true }, &[]).narrow(axis, 0, k);
    Ok(vec![index::take_along(x, axis, order), order])
}
